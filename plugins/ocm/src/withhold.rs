//! Leaves ignored fields out of an apply, without losing them.
//!
//! The server deletes a field that its only manager stops sending, and overwrites an atomic list or map as a whole. In
//! both cases the apply has to carry the member's own value.

use leeway_sdk::fields::{self, Managed};
use leeway_sdk::{Result, align, object, pointer};
use serde_json::Value;

use crate::select::Rule;

/// The ignored fields, as JSON pointers into each side.
#[derive(Default)]
pub struct Ignored {
    pub in_desired: Vec<String>,
    /// Also names the map keys that the member lacks.
    pub in_live: Vec<String>,
}

impl Ignored {
    pub fn by(rule: &Rule, desired: &Value, live: &Value) -> Result<Self> {
        let mut in_desired = rule.select(desired)?;
        let mut in_live: Vec<_> =
            in_desired.iter().filter_map(|path| align::counterpart(desired, live, path)).collect();
        // A field stays ignored after it leaves the manifest.
        let is_live_only =
            |path: &String| align::counterpart(live, desired, path).is_none_or(|own| desired.pointer(&own).is_none());
        in_live.extend(rule.select_leniently(live).into_iter().filter(is_live_only));
        in_live.retain(|path| is_content(path));

        // The server moves `stringData` into `data`, so a key that is ignored in one is ignored in both.
        if object::is(desired, "", "Secret") {
            for key in desired["stringData"].as_object().into_iter().flat_map(|map| map.keys()) {
                let (written, stored) = (pointer::child("/stringData", key), pointer::child("/data", key));
                if in_live.iter().any(|path| pointer::is_within(&written, path) || pointer::is_within(&stored, path)) {
                    in_desired.push(written);
                    in_live.push(stored);
                }
            }
        }
        Ok(Self { in_desired, in_live })
    }

    pub fn extend(&mut self, other: Self) {
        self.in_desired.extend(other.in_desired);
        self.in_live.extend(other.in_live);
    }

    /// The body for `manager` to apply.
    pub fn withheld_from(mut self, desired: &Value, live: &Value, manager: &str) -> Value {
        let (ours, theirs) = fields::managed(live).into_iter().partition(|field| field.manager == manager);
        let managers = Managers { ours, theirs };
        let mut body = desired.clone();
        let mut omitted = self.in_desired;
        let mut added = Vec::new();
        pointer::sort(&mut self.in_live);
        for path in &self.in_live {
            let Some(value) = live.pointer(path).and_then(|value| managers.to_carry(path, value)) else { continue };
            // In place where possible, since removals would change which items pair up by position.
            match align::counterpart(live, desired, path).and_then(|own| Some((body.pointer_mut(&own)?, own))) {
                Some((place, own)) => {
                    *place = value;
                    omitted.retain(|path| !pointer::is_within(path, &own));
                    if omitted.iter().any(|path| pointer::is_within(&own, path)) {
                        added.push((path, place.clone()));
                    }
                }
                None => added.push((path, value)),
            }
        }
        pointer::remove_all(&mut body, omitted);
        for (path, value) in added {
            align::graft(live, &mut body, path, value);
        }
        body
    }
}

/// A wildcard may also select what the server and the host keep on a live object.
fn is_content(path: &str) -> bool {
    let mut segments = pointer::segments(path);
    match segments.next().as_deref() {
        Some("metadata") => matches!(segments.next().as_deref(), Some("labels" | "annotations" | "finalizers")),
        _ => true,
    }
}

struct Managers<'a> {
    ours: Vec<Managed<'a>>,
    theirs: Vec<Managed<'a>>,
}

impl Managers<'_> {
    /// What must be sent of the live value at `path` for it to stay as it is.
    fn to_carry(&self, path: &str, value: &Value) -> Option<Value> {
        let all = || self.ours.iter().chain(&self.theirs);
        if all().any(|field| field.path != path && pointer::is_within(path, &field.path) && self.is_atomic(&field.path))
        {
            return Some(value.clone());
        }
        let is_ours_alone = |field: &Managed| self.theirs.iter().all(|other| other.path != field.path);
        let at_risk = self.ours.iter().any(|field| pointer::is_within(&field.path, path) && is_ours_alone(field));
        self.our_part(path, value).filter(|_| at_risk)
    }

    /// Leaves out what only others manage, which we would otherwise come to own.
    fn our_part(&self, path: &str, value: &Value) -> Option<Value> {
        self.ours.iter().find(|field| pointer::is_within(&field.path, path))?;
        let part = |key: &str, child| self.our_part(&pointer::child(path, key), child);
        Some(match value {
            _ if self.is_atomic(path) => value.clone(),
            Value::Object(map) => map.iter().filter_map(|(key, child)| Some((key, part(key, child)?))).collect(),
            Value::Array(items) => {
                (0_usize..).zip(items).filter_map(|(at, item)| part(&at.to_string(), item)).collect()
            }
            _ => value.clone(),
        })
    }

    /// Whether a value is managed as a whole, and not part by part.
    fn is_atomic(&self, path: &str) -> bool {
        let within = || self.ours.iter().chain(&self.theirs).filter(|field| pointer::is_within(&field.path, path));
        within().next().is_some() && within().all(|field| field.path == path && !field.is_container)
    }
}
