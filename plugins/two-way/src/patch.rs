//! Merges a manifest onto a live object, and reads a patch as differences.

use leeway_sdk::drift::Difference;
use leeway_sdk::pointer;
use serde_json::Value;

/// As in RFC 7386, except that a list loses the null members of its maps unless it replaces a map.
pub fn merged(live: &Value, intent: &Value) -> Value {
    match intent {
        Value::Object(entries) => {
            let mut map = live.as_object().cloned().unwrap_or_default();
            for (key, value) in entries {
                let old = map.remove(key).unwrap_or_default();
                if !value.is_null() {
                    map.insert(key.clone(), merged(&old, value));
                }
            }
            map.into()
        }
        Value::Array(items) if !live.is_object() => items.iter().map(|item| merged(&Value::Null, item)).collect(),
        _ => intent.clone(),
    }
}

/// One for each value that the patch sets or deletes. A list is one value.
pub fn differences(patch: &Value, live: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    walk(patch, Some(live), "", &mut found);
    found
}

fn walk(patch: &Value, live: Option<&Value>, path: &str, found: &mut Vec<Difference>) {
    for (key, wanted) in patch.as_object().into_iter().flatten() {
        let (path, live) = (pointer::child(path, key), live.and_then(|live| live.get(key)));
        if wanted.as_object().is_some_and(|map| !map.is_empty()) && live.is_none_or(Value::is_object) {
            walk(wanted, live, &path, found);
        } else {
            found.push(Difference::new(path, Some(wanted).filter(|wanted| !wanted.is_null()), live));
        }
    }
}
