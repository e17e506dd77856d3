//! The `drift` hook: whether to apply, and what.

use leeway_sdk::drift::{Action, Difference, Request};
use leeway_sdk::prelude::*;
use leeway_sdk::{object, pointer};

use crate::select::Condition;
use crate::withhold::Ignored;
use crate::{Ocm, compare, hash};

impl Drift for Ocm {
    fn drift(&self, request: &Request) -> Result<drift::Answer> {
        // From the manifest, so that a value which another policy tolerates does not pass for a new version.
        let hash = self.hash(&request.manifest)?;
        let mut body = cleaned(request.desired());

        let (differences, skip) = match &request.live {
            None => (vec![Difference::missing_object()], false),
            Some(live) => {
                let same_version = hash.is_some() && hash.as_deref() == hash::stored(live);
                let mut ignored = Ignored::default();
                for rule in &self.ignore_fields {
                    if rule.condition == Condition::OnSpokePresent || same_version {
                        ignored.extend(Ignored::by(rule, &body, live)?);
                    }
                }
                let differences = compare::differences(request, &body, live, &ignored);
                body = ignored.withheld_from(&body, live, &self.field_manager);
                let skip = same_version && differences.is_empty() && !request.needs_stamp();
                (differences, skip)
            }
        };

        let action = if skip { Action::None } else { self.apply(body, hash, request) };
        Ok(drift::Verdict::Decide(request.permitted(differences, action)).into())
    }
}

impl Ocm {
    /// Names the manifest without its `OnSpokePresent` fields. With no rules there is none, and no skip.
    fn hash(&self, manifest: &Value) -> Result<Option<String>> {
        if self.ignore_fields.is_empty() {
            return Ok(None);
        }
        let mut reduced = cleaned(manifest);
        if let Some(rule) = self.rule(Condition::OnSpokePresent) {
            let selected = rule.select(&reduced)?;
            pointer::remove_all(&mut reduced, selected);
        }
        Ok(Some(hash::of(reduced, &self.field_manager)))
    }

    fn apply(&self, mut body: Value, hash: Option<String>, request: &Request) -> Action {
        request.stamp(&mut body);
        if let Some(hash) = hash {
            hash::store(&mut body, &hash);
        }
        Action::Apply { body, field_manager: self.field_manager.clone(), force: self.force }
    }
}

/// The object without what belongs to the server or the host.
fn cleaned(object: &Value) -> Value {
    let mut cleaned = object.clone();
    for field in ["uid", "resourceVersion", "managedFields", "ownerReferences"] {
        pointer::remove(&mut cleaned, &pointer::child("/metadata", field));
    }
    if object::is_aggregated_role(object) {
        pointer::remove(&mut cleaned, "/rules");
    }
    drop_null_timestamps(&mut cleaned);
    cleaned
}

/// Sending one would raise the object's generation on every apply.
fn drop_null_timestamps(value: &mut Value) {
    if value.pointer("/metadata/creationTimestamp").is_some_and(Value::is_null) {
        pointer::remove(value, "/metadata/creationTimestamp");
    }
    for child in value.as_object_mut().into_iter().flat_map(|map| map.values_mut()) {
        match child {
            Value::Array(items) => items.iter_mut().for_each(drop_null_timestamps),
            _ => drop_null_timestamps(child),
        }
    }
}
