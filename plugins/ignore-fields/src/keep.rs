//! Gives the desired object the member's values for the ignored fields, so that an apply leaves them as they are.

use leeway_sdk::path::{Path, Step};
use leeway_sdk::{align, object, pointer};
use serde_json::Value;

/// Ignored fields.
#[derive(Default)]
pub struct Fields {
    /// JSON pointers into the live object. They may name map keys that it lacks.
    in_live: Vec<String>,
    /// JSON pointers into the desired object, for list items that the member lacks.
    missing_items: Vec<String>,
}

impl Fields {
    pub fn in_live(paths: impl IntoIterator<Item = String>) -> Self {
        Self { in_live: paths.into_iter().filter(|path| may_stay(path)).collect(), missing_items: Vec::new() }
    }

    /// What the path finds on either side. An index counts in the manifest, if that has such an item.
    pub fn at(path: &Path, desired: &Value, live: &Value) -> Self {
        let is_live_only =
            |found: &String| align::counterpart(live, desired, found).is_none_or(|own| desired.pointer(&own).is_none());
        let in_desired = path.find(desired);
        let is_settled = !in_desired.is_empty() && path.steps().iter().all(|step| matches!(step, Step::Key(_)));
        let live_only = path.find(live).into_iter().filter(|found| !is_settled && is_live_only(found));
        let shared = in_desired.iter().filter_map(|found| align::counterpart(desired, live, found));
        let mut fields = Self::in_live(shared.chain(live_only).flat_map(|found| key_by_key(found, desired, live)));

        // A field of an item that is missing altogether is not left out: the item is new, and needs its first values.
        let is_missing_item = |found: &String| {
            let in_live = |path| align::counterpart(desired, live, path).is_some();
            !in_live(found) && found.rsplit_once('/').is_some_and(|(list, _)| in_live(list))
        };
        fields.missing_items = in_desired.into_iter().filter(is_missing_item).collect();
        fields
    }

    pub fn is_empty(&self) -> bool {
        self.in_live.is_empty() && self.missing_items.is_empty()
    }

    pub fn cover(&self, path: &str) -> bool {
        self.in_live.iter().any(|field| pointer::is_within(path, field))
    }

    pub fn extend(&mut self, other: Self) {
        self.in_live.extend(other.in_live);
        self.missing_items.extend(other.missing_items);
    }

    /// The object as it should now be, and the paths that are left to the member.
    pub fn keep(mut self, desired: &Value, live: &Value) -> (Value, Vec<String>) {
        let mut kept = desired.clone();
        if object::is(live, "", "Secret") {
            // The server would write these over `data`.
            if let Some(strings) = kept.get_mut("stringData").and_then(Value::as_object_mut) {
                strings.retain(|key, _| !self.cover(&pointer::child("/data", key)));
            }
        }
        pointer::sort(&mut self.in_live);
        let absent = self.in_live.iter().filter(|path| live.pointer(path).is_none());
        self.missing_items.extend(absent.filter_map(|path| align::counterpart(live, desired, path)));
        pointer::remove_all(&mut kept, self.missing_items);
        self.in_live
            .retain(|path| live.pointer(path).is_none_or(|value| align::graft(live, &mut kept, path, value.clone())));
        (kept, self.in_live)
    }
}

/// Labels and annotations are taken one by one, since some of them are bookkeeping.
fn key_by_key(path: String, desired: &Value, live: &Value) -> Vec<String> {
    if path != "/metadata/labels" && path != "/metadata/annotations" {
        return vec![path];
    }
    let maps = [desired, live].into_iter().filter_map(|object| object.pointer(&path)?.as_object());
    maps.flat_map(|map| map.keys()).map(|key| pointer::child(&path, key)).collect()
}

/// Not identity, owners or bookkeeping. Some of the last holds a Secret's values, and so comes masked.
fn may_stay(path: &str) -> bool {
    const BOOKKEEPING: [&str; 3] =
        ["leeway.dev/", "kubernetes-fleet.io/", "kubectl.kubernetes.io/last-applied-configuration"];

    let segments: Vec<_> = pointer::segments(path).collect();
    match segments.iter().map(AsRef::as_ref).collect::<Vec<&str>>()[..] {
        ["metadata", "labels" | "annotations", key] => !BOOKKEEPING.iter().any(|prefix| key.starts_with(prefix)),
        ["metadata", "finalizers", ..] => true,
        ["apiVersion" | "kind" | "metadata" | "status", ..] => false,
        _ => true,
    }
}
