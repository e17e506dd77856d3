//! Finds the differences outside the ignored fields.

use leeway_sdk::drift::{Difference, Request};
use leeway_sdk::{align, merge_patch, pointer};
use serde_json::Value;

use crate::withhold::Ignored;

/// Starts from the differences so far: `fleet` has a dry run, and knows defaults and quantities.
pub fn differences(request: &Request, desired: &Value, live: &Value, ignored: &Ignored) -> Vec<Difference> {
    let mut remains = desired.clone();
    pointer::remove_all(&mut remains, ignored.in_desired.clone());
    let Some(previous) = &request.previous else { return not_contained(&remains, live) };

    // Only a map or list that holds an ignored field can differ because of it, and only if the member lacks that field:
    // a missing map is reported whole, and a missing item shifts the rest of its list.
    let is_in_sync = |path: &str| {
        let wanted = align::counterpart(live, &remains, path).and_then(|own| remains.pointer(&own));
        wanted.is_some_and(|wanted| not_contained(wanted, live.pointer(path).unwrap_or(&Value::Null)).is_empty())
    };
    let shifted_lists = ignored.in_desired.iter().filter(|path| align::counterpart(desired, live, path).is_none());
    let shifted_lists = shifted_lists.filter_map(|item| align::counterpart(desired, live, item.rsplit_once('/')?.0));
    let excused: Vec<String> = shifted_lists.filter(|list| is_in_sync(list)).chain(ignored.in_live.clone()).collect();

    let is_excused = |path: &str| {
        let holds_ignored = ignored.in_live.iter().any(|field| pointer::is_within(field, path));
        excused.iter().any(|field| pointer::is_within(path, field))
            || (holds_ignored && live.pointer(path).is_none() && is_in_sync(path))
    };
    previous.differences.iter().filter(|difference| !is_excused(&difference.path)).cloned().collect()
}

/// What `wanted` sets and `live` does not have. Lists must be of one length.
fn not_contained(wanted: &Value, live: &Value) -> Vec<Difference> {
    let mut found = Vec::new();
    walk(wanted, Some(live), "", &mut found);
    found
}

fn walk(wanted: &Value, live: Option<&Value>, path: &str, found: &mut Vec<Difference>) {
    match (wanted, live) {
        (Value::Null, _) => {}
        (Value::Object(map), None | Some(Value::Null | Value::Object(_))) => {
            for (key, child) in map {
                walk(child, live.and_then(|live| live.get(key)), &pointer::child(path, key), found);
            }
        }
        (Value::Array(items), None | Some(Value::Null)) if items.is_empty() => {}
        (Value::Array(items), Some(Value::Array(others))) if items.len() == others.len() => {
            for (index, (item, other)) in items.iter().zip(others).enumerate() {
                walk(item, Some(other), &format!("{path}/{index}"), found);
            }
        }
        (_, Some(live)) if merge_patch::equal(wanted, live) => {}
        _ => found.push(Difference::new(path, Some(wanted), live)),
    }
}
