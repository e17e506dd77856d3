//! Field ownership as `managedFields` records it, and the fields that a server did not keep.

use leeway_api::Kind;
use leeway_sdk::pointer;
use serde_json::{Map, Value};

/// The `managedFields` with what `manager` wrote by create or patch moved into its apply entry; none if it wrote nothing
/// that way. Without this, a later apply would conflict with its own fields, and never remove those that it omits.
pub fn fold_updates_into_apply(live: &Value, manager: &str) -> Option<Value> {
    let entries = live["metadata"]["managedFields"].as_array()?.iter().cloned();
    let (ours, mut others): (Vec<Value>, Vec<Value>) = entries.partition(|entry| is_of(entry, manager));
    let mut folded = ours.iter().find(|entry| entry["operation"] == "Update")?.clone();
    folded["operation"] = "Apply".into();
    for entry in &ours {
        json_patch::merge(&mut folded["fieldsV1"], &entry["fieldsV1"]);
    }
    others.push(folded);
    Some(others.into())
}

/// The `managedFields` in which `manager` alone owns the fields that it set and `desired` lacks; none if that is so
/// already. An apply removes a field only if nobody else owns it, and whoever made an adopted object still does.
pub fn take_departing_fields(live: &Value, desired: &Value, manager: &str) -> Option<Value> {
    let entries = live["metadata"]["managedFields"].as_array()?;
    let mut edited = entries.clone();
    for ours in entries.iter().filter(|entry| is_of(entry, manager)) {
        let others = edited.iter_mut().filter(|entry| entry["manager"] != manager && entry["subresource"].is_null());
        for theirs in others.filter_map(|entry| entry.get_mut("fieldsV1")?.as_object_mut()) {
            disown(theirs, &ours["fieldsV1"], desired);
        }
    }
    (edited != *entries).then(|| edited.into())
}

/// The `managedFields` with every entry at the object's own API version; none if they all are.
pub fn at_own_version(live: &Value) -> Option<Value> {
    let entries = live["metadata"]["managedFields"].as_array()?;
    let mut edited = entries.clone();
    edited.iter_mut().for_each(|entry| entry["apiVersion"] = live["apiVersion"].clone());
    (edited != *entries).then(|| edited.into())
}

fn is_of(entry: &Value, manager: &str) -> bool {
    entry["manager"] == manager && entry["subresource"].is_null()
}

/// Takes out of the FieldsV1 set `theirs` each member of `ours` that `desired` lacks.
fn disown(theirs: &mut Map<String, Value>, ours: &Value, desired: &Value) {
    for (member, beneath) in ours.as_object().into_iter().flatten().filter(|(member, _)| *member != ".") {
        let Some(Value::Object(shared)) = theirs.get_mut(member) else { continue };
        let wanted = resolve(member, desired);
        // Others may have added keys or items to a map or a list, so that goes only once it is empty.
        let is_whole = !member.starts_with("f:") || shared.is_empty();
        if wanted.is_some() || !is_whole {
            disown(shared, beneath, wanted.unwrap_or(&Value::Null));
        }
        if wanted.is_none() && (is_whole || shared.keys().all(|key| key == ".")) {
            theirs.remove(member);
        }
    }
}

/// Finds what a member of a FieldsV1 set names in a manifest, which may leave a list key such as `protocol` unsaid.
fn resolve<'a>(member: &str, manifest: &'a Value) -> Option<&'a Value> {
    let (form, text) = member.split_once(':')?;
    if form == "f" {
        return manifest.get(text).filter(|value| !value.is_null());
    }
    let named: Value = serde_json::from_str(text).ok()?;
    manifest.as_array()?.iter().find(|item| match (form, &named) {
        ("k", Value::Object(keys)) => keys.iter().all(|(key, value)| item.get(key).is_none_or(|given| given == value)),
        _ => **item == named,
    })
}

/// The paths that `sent` sets and the server's answer lacks, as when a feature gate is off.
pub fn dropped(kind: &Kind, sent: &Value, answer: &Value) -> Vec<String> {
    let is_content = |field: &str| match field {
        "metadata" | "status" => false,
        "stringData" => !kind.is_secret(),
        "rules" => !leeway_sdk::object::is_aggregated_role(answer),
        _ => true,
    };
    let content = sent.as_object().into_iter().flatten().filter(|(field, _)| is_content(field));
    content.flat_map(|(field, value)| missing(value, &answer[field], &pointer::child("", field))).collect()
}

fn missing(sent: &Value, answer: &Value, path: &str) -> Vec<String> {
    match (sent, answer) {
        (_, Value::Null) if !is_zero(sent) => vec![path.to_owned()],
        (Value::Object(fields), Value::Object(_)) => {
            fields.iter().flat_map(|(key, value)| missing(value, &answer[key], &pointer::child(path, key))).collect()
        }
        (Value::Array(items), Value::Array(kept)) => {
            let of_item = |(index, item): (usize, &Value)| {
                // The server merges lists with what others added, so an item may be anywhere.
                let candidates = kept.get(index).into_iter().chain(kept).filter(|other| other["name"] == item["name"]);
                let mut losses = candidates.map(|other| missing(item, other, &format!("{path}/{index}")));
                let first = losses.next().unwrap_or_default();
                if first.is_empty() || losses.any(|loss| loss.is_empty()) { Vec::new() } else { first }
            };
            items.iter().enumerate().flat_map(of_item).collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a server may leave the value out and mean the same.
fn is_zero(value: &Value) -> bool {
    match value {
        Value::Object(fields) => fields.values().all(is_zero),
        Value::Array(items) => items.is_empty(),
        other => other.is_null() || other == false || other == 0 || other == "",
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_left_the_manifest_is_taken_from_other_managers() {
        let item = |name: &str| (format!(r#"k:{{"name":"{name}"}}"#), json!({".": {}, "f:name": {}}));
        let env = |names: &[&str]| json!({"f:env": names.iter().copied().map(item).collect::<Value>()});
        let live = json!({"metadata": {"managedFields": [
            {"manager": "us", "fieldsV1": env(&["KEEP", "DEBUG"])},
            {"manager": "kubectl", "fieldsV1": env(&["KEEP", "DEBUG", "LOCAL"])},
        ]}});
        let taken = |desired: Value| take_departing_fields(&live, &desired, "us").map(|all| all[1]["fieldsV1"].clone());
        assert_eq!(taken(json!({"env": [{"name": "KEEP"}, {"name": "DEBUG"}]})), None);
        assert_eq!(taken(json!({"env": [{"name": "KEEP"}]})), Some(env(&["KEEP", "LOCAL"])));
        assert_eq!(taken(json!({})), Some(env(&["LOCAL"])));
    }

    #[test]
    fn a_dropped_field_is_found_past_an_injected_item_and_an_empty_one_is_not() {
        let app = json!({"name": "app", "stdin": false, "resources": {}, "resizePolicy": [{"resourceName": "cpu"}]});
        let sent =
            json!({"metadata": {"name": "web"}, "spec": {"containers": [app], "resources": {"limits": {"cpu": 1}}}});
        let answer = json!({"spec": {"containers": [{"name": "proxy"}, {"name": "app"}]}});
        let kind = Kind::new("", "Pod");
        assert_eq!(dropped(&kind, &sent, &answer), ["/spec/containers/0/resizePolicy", "/spec/resources"]);
        assert!(dropped(&kind, &sent, &sent).is_empty());
    }
}
