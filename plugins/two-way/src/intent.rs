//! The part of a manifest that a patch may set.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use leeway_sdk::object;
use serde_json::{Map, Value, json};

/// What a create sends besides.
pub const IDENTITY: [&str; 4] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"];

/// Labels, annotations and every top-level key but `status`, without the ignored paths.
pub fn of(desired: &Value, ignore_paths: &[Vec<String>]) -> Value {
    let mut intent = desired.as_object().cloned().unwrap_or_default();
    intent.retain(|key, _| !matches!(key.as_str(), "apiVersion" | "kind" | "metadata" | "status"));
    if object::is_aggregated_role(desired) {
        intent.remove("rules");
    }
    // A null in place of either map would also delete the marks by which Leeway knows the object.
    for key in ["labels", "annotations"] {
        if let Some(map) = desired["metadata"][key].as_object().filter(|map| !map.is_empty()) {
            intent.entry("metadata").or_insert_with(|| json!({}))[key] = map.clone().into();
        }
    }

    let mut intent = without(intent, ignore_paths);
    if object::is(desired, "", "Secret") && intent.contains_key("stringData") {
        intent = without(with_string_data_folded(intent), ignore_paths);
    }
    intent.into()
}

fn without(mut map: Map<String, Value>, paths: &[Vec<String>]) -> Map<String, Value> {
    for path in paths {
        omit(&mut map, path);
    }
    map
}

/// Also removes the maps that this empties, but none that the author wrote empty. Returns whether it removed anything.
fn omit(map: &mut Map<String, Value>, path: &[String]) -> bool {
    let Some((key, rest)) = path.split_first() else { return false };
    let goes = match map.get_mut(key) {
        Some(Value::Object(child)) if !rest.is_empty() => omit(child, rest) && child.is_empty(),
        // A null would delete the ignored field along with its parent.
        Some(child) => rest.is_empty() || child.is_null(),
        None => false,
    };
    goes && map.remove(key).is_some()
}

/// The server stores `stringData` in `data`, so as written it would differ for ever.
fn with_string_data_folded(mut secret: Map<String, Value>) -> Map<String, Value> {
    let Some(strings) = secret["stringData"].as_object() else { return secret };
    let encode = |(key, value): (&String, &Value)| Some((key.clone(), STANDARD.encode(value.as_str()?).into()));
    // What is not text stays for the server to refuse.
    let Some(encoded) = strings.iter().map(encode).collect::<Option<Map<_, _>>>() else { return secret };
    secret.remove("stringData");
    match secret.get_mut("data") {
        Some(Value::Object(data)) => data.extend(encoded),
        _ if encoded.is_empty() => {}
        _ => drop(secret.insert("data".into(), encoded.into())),
    }
    secret
}
