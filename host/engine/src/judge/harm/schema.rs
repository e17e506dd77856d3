//! Finds what the member's own objects would lose to a CRD's new schema, by which the server prunes them.

use std::sync::LazyLock;

use leeway_api::Kind;
use leeway_sandbox::answer::Action;
use leeway_sdk::pointer;
use serde_json::{Value, json};

use crate::judge::Case;

const PRESERVES: &str = "x-kubernetes-preserve-unknown-fields";

/// A write that changes the schema by which a CRD's objects are stored.
pub struct SchemaChange<'a> {
    /// The objects to check, and the version at which to list them.
    pub kind: Kind,
    pub plural: &'a str,
    pub version: &'a str,
    old: &'a Value,
    new: Vec<&'a Value>,
}

impl<'a> SchemaChange<'a> {
    pub fn of(case: Case<'a>, action: &'a Action) -> Option<Self> {
        let live = case.live.filter(|_| case.wanted.id.kind.is_crd())?;
        Self::between(&live["spec"], &action.body()?["spec"])
    }

    fn between(old: &'a Value, new: &'a Value) -> Option<Self> {
        let schema = |version: &'a Value| &version["schema"]["openAPIV3Schema"];
        let served = old["versions"].as_array()?.iter().filter(|version| version["served"] == true);
        let listed = served.max_by_key(|version| version["storage"] == true)?;
        // With no webhook to convert them, objects are stored in another version field by field.
        let is_copied = new["conversion"]["strategy"] != "Webhook";
        let prunes = |version: &&Value| version["name"] == listed["name"] || (is_copied && version["storage"] == true);
        let schemas = new["versions"].as_array()?.iter().filter(prunes).map(schema);
        let changed: Vec<&Value> = schemas.filter(|new| *new != schema(listed)).collect();
        if changed.is_empty() {
            return None;
        }
        Some(Self {
            kind: Kind::new(old["group"].as_str()?, old["names"]["kind"].as_str()?),
            plural: old["names"]["plural"].as_str()?,
            version: listed["name"].as_str()?,
            old: schema(listed),
            new: changed,
        })
    }

    /// What it would take from this object, if anything.
    pub fn harm_to(&self, object: &Value) -> Option<String> {
        let (path, id) = (self.new.iter().find_map(|new| lost(object, self.old, Some(new), ""))?, crate::id_of(object));
        Some(format!(
            "the manifest's schema would prune {path} from {id}; keep the field, or take it out of that object"
        ))
    }
}

/// The path of something in `value` that the schema `new` prunes. With no schema, all of it is pruned.
fn lost(value: &Value, old: &Value, new: Option<&Value>, path: &str) -> Option<String> {
    // The server fills a default in again on every read, so nobody could take one out.
    if old["default"] == *value {
        return None;
    }
    match value {
        Value::Object(fields) => {
            let is_a_resource = path.is_empty() || new.is_some_and(|new| new["x-kubernetes-embedded-resource"] == true);
            let is_content = |name: &str| match name {
                "apiVersion" | "kind" | "metadata" => !is_a_resource,
                // Its controller writes that again.
                "status" => !path.is_empty(),
                _ => true,
            };
            fields.iter().filter(|(name, _)| is_content(name)).find_map(|(name, value)| {
                let (old, new) = (field(old, name).unwrap_or(&Value::Null), new.and_then(|new| field(new, name)));
                lost(value, old, new, &pointer::child(path, name))
            })
        }
        Value::Array(items) => {
            let new = new.map(|new| new.get("items").or(anything_in(new)).unwrap_or(&Value::Null));
            items.iter().enumerate().find_map(|(at, item)| lost(item, &old["items"], new, &format!("{path}/{at}")))
        }
        _ => new.is_none().then(|| path.to_owned()),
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
    fn a_value_is_lost_if_the_new_schema_has_no_place_for_it_and_it_is_no_default() {
        let (text, value) = (json!({"type": "string"}), json!({"size": "s", "disks": [{"name": "a"}]}));
        let disks = |item: Value| json!({"type": "array", "items": item});
        let with_default = object(json!({"size": {"default": "s"}}));
        for (old, new, expected) in [
            (&Value::Null, object(json!({"size": text, "disks": disks(object(json!({"name": text})))})), None),
            (&Value::Null, json!({PRESERVES: true}), None),
            (&Value::Null, json!({"additionalProperties": {PRESERVES: true}}), None),
            (&Value::Null, object(json!({"disks": {PRESERVES: true}})), Some("/spec/size")),
            (&with_default, object(json!({"disks": {PRESERVES: true}})), None),
            (&Value::Null, object(json!({"size": text, "disks": text})), Some("/spec/disks/0/name")),
            (
                &Value::Null,
                json!({PRESERVES: true, "properties": {"disks": disks(json!({}))}}),
                Some("/spec/disks/0/name"),
            ),
        ] {
            assert_eq!(lost(&value, old, Some(&new), "/spec").as_deref(), expected, "{new}");
        }
    }

    #[test]
    fn storing_in_a_narrower_version_prunes_unless_a_webhook_converts() {
        let stored_in = |name: &str, strategy: &str| {
            let versions = [("v1", json!({})), ("v2", json!({"notes": {}}))].map(|(version, fields)| {
                let schema = json!({"openAPIV3Schema": object(fields)});
                json!({"name": version, "served": true, "storage": version == name, "schema": schema})
            });
            let names = json!({"kind": "Note", "plural": "notes"});
            json!({"group": "example.com", "names": names, "versions": versions, "conversion": {"strategy": strategy}})
        };
        let prunes = |to: &str, strategy: &str, note: Value| {
            SchemaChange::between(&stored_in("v2", strategy), &stored_in(to, strategy))?.harm_to(&note)
        };
        assert!(prunes("v1", "None", json!({"notes": "mine"})).unwrap().contains("prune /notes"));
        assert_eq!(prunes("v1", "None", json!({"kind": "Note", "status": {"phase": "Read"}})), None);
        assert_eq!(prunes("v1", "Webhook", json!({"notes": "mine"})), None);
        assert_eq!(prunes("v2", "None", json!({"notes": "mine"})), None);
    }
}
