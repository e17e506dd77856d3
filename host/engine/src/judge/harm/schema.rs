//! Compares two forms of a CRD. The server prunes stored objects by the new one's schema.

use std::sync::LazyLock;

use leeway_sdk::pointer;
use serde_json::{Value, json};

const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";

/// A path that objects can have under the CRD spec `old`, and would lose under `new`.
pub(super) fn narrowed(old: &Value, new: &Value) -> Option<String> {
    let (before, after) = (old["versions"].as_array()?, new["versions"].as_array()?);
    let compare =
        |old: &Value, new: &Value| pruned(&old["schema"]["openAPIV3Schema"], &new["schema"]["openAPIV3Schema"], "");
    let in_a_version = before.iter().find_map(|old| compare(old, after.iter().find(|new| new["name"] == old["name"])?));
    // With no webhook to convert them, objects are stored in another version field by field.
    let in_storage = || {
        let is_stored = |version: &&Value| version["storage"] == true;
        compare(before.iter().find(is_stored)?, after.iter().find(is_stored)?)
    };
    if new["conversion"]["strategy"] == "Webhook" { in_a_version } else { in_a_version.or_else(in_storage) }
}

fn pruned(old: &Value, new: &Value, path: &str) -> Option<String> {
    if old == new {
        return None;
    }
    match new["type"].as_str() {
        Some("string" | "integer" | "number" | "boolean") => None,
        None if new["x-kubernetes-int-or-string"] == true => None,
        Some("array") if new[PRESERVES] == true => None,
        Some("array") => pruned(old.get("items").or(anything_in(old))?, &new["items"], &pointer::child(path, "*")),
        _ => {
            // The server keeps these whatever the schema says.
            let is_the_servers = |name: &str| path.is_empty() && ["apiVersion", "kind", "metadata"].contains(&name);
            let declared = [old, new].into_iter().filter_map(|schema| schema["properties"].as_object()).flatten();
            let mut names: Vec<&str> = declared.map(|(name, _)| name.as_str()).chain(["*"]).collect();
            names.sort_unstable();
            names.dedup();
            names.into_iter().filter(|name| !is_the_servers(name)).find_map(|name| {
                let (old, path) = (field(old, name)?, pointer::child(path, name));
                field(new, name).map_or_else(|| Some(path.clone()), |new| pruned(old, new, &path))
            })
        }
    }
}

/// The schema of an object's field; none if the field is pruned.
fn field<'a>(schema: &'a Value, name: &str) -> Option<&'a Value> {
    schema["properties"].get(name).or(schema.get("additionalProperties")).or(anything_in(schema))
}

/// The schema of what a schema does not declare, if it keeps that.
fn anything_in(schema: &Value) -> Option<&Value> {
    static ANYTHING: LazyLock<Value> = LazyLock::new(|| json!({PRESERVES: true}));
    (schema[PRESERVES] == true).then(|| &*ANYTHING)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn object(properties: Value) -> Value {
        json!({"type": "object", "properties": properties})
    }

    #[test]
    fn a_schema_prunes_what_it_drops_and_what_it_newly_declares_a_shape_for() {
        let (text, anything) = (json!({"type": "string"}), json!({PRESERVES: true}));
        let (narrow, wide) = (object(json!({"size": text})), object(json!({"size": text, "notes": text})));
        let open = |properties: Value| json!({"type": "object", PRESERVES: true, "properties": properties});
        let list = |items: &Value| json!({"type": "array", "items": items});
        let map = |values: &Value| json!({"type": "object", "additionalProperties": values});
        for (old, new, lost) in [
            (&wide, &narrow, Some("/spec/notes")),
            (&list(&wide), &list(&narrow), Some("/spec/*/notes")),
            (&map(&wide), &map(&narrow), Some("/spec/*/notes")),
            (&map(&text), &wide, Some("/spec/*")),
            (&anything, &open(json!({"disk": narrow})), Some("/spec/disk/*")),
            (&anything, &open(json!({"size": text})), None),
            (&narrow, &wide, None),
            (&wide, &anything, None),
        ] {
            assert_eq!(pruned(old, new, "/spec").as_deref(), lost, "from {old} to {new}");
        }
    }

    #[test]
    fn storing_in_a_narrower_version_prunes_unless_a_webhook_converts() {
        let stored_in = |name: &str, strategy: &str| {
            let versions = [("v1", json!({})), ("v2", json!({"notes": {}}))].map(|(version, fields)| {
                json!({"name": version, "storage": version == name, "schema": {"openAPIV3Schema": object(fields)}})
            });
            json!({"versions": versions, "conversion": {"strategy": strategy}})
        };
        assert_eq!(narrowed(&stored_in("v2", "None"), &stored_in("v1", "None")).unwrap(), "/notes");
        assert_eq!(narrowed(&stored_in("v1", "None"), &stored_in("v2", "None")), None);
        assert_eq!(narrowed(&stored_in("v2", "Webhook"), &stored_in("v1", "Webhook")), None);
    }
}
