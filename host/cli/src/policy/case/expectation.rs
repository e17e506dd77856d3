//! A case's `expect`: whether it is well formed, and whether an outcome meets it.

use anyhow::{Context, Result, bail};
use leeway_sandbox::HookName;
use serde_json::{Map, Value};

use crate::input::Origin;
use crate::policy::outcome;

/// These decide nothing, so they are compared only in a case that states them.
const OPTIONAL: [&str; 3] = ["name", "reasons", "warnings"];

pub fn check(hook: HookName, expect: &Value, origin: &Origin) -> Result<()> {
    let per_cluster = expect.as_object().filter(|_| hook == HookName::Render);
    let known = outcome::keys_of(hook);
    for expect in per_cluster.map_or(vec![expect], |clusters| clusters.values().collect()) {
        let advice = if per_cluster.is_some() { " for each cluster" } else { "" };
        let keys = expect.as_object().with_context(|| format!("{origin}: expect must hold a map{advice}"))?.keys();
        if let Some(key) = keys.map(String::as_str).find(|key| *key != "error" && !known.contains(key)) {
            bail!("{}: expect: unknown field {key}; {hook} has {} and error", origin.at_key([key]), known.join(", "));
        }
    }
    Ok(())
}

/// The expectation and the outcome in forms that are equal if the one meets the other. Clusters that do are left out.
pub fn compared(hook: HookName, expect: &Value, outcome: &Value) -> (Value, Value) {
    if hook != HookName::Render {
        return compared_keys(expect, outcome);
    }
    let clusters = |value: &Value| value.as_object().cloned().unwrap_or_default();
    let (mut expected, mut found): (Map<_, _>, Map<_, _>) = (clusters(expect), clusters(outcome));
    for name in clusters(expect).keys().filter(|name| outcome.get(name).is_some()) {
        (expected[name], found[name]) = compared_keys(&expect[name], &outcome[name]);
        if expected[name] == found[name] {
            expected.remove(name);
            found.remove(name);
        }
    }
    (expected.into(), found.into())
}

fn compared_keys(expect: &Value, outcome: &Value) -> (Value, Value) {
    let mut found = outcome.clone();
    for key in OPTIONAL.into_iter().filter(|key| expect.get(key).is_none()) {
        found[key] = Value::Null;
    }
    if let (Some(part), Some(error)) = (expect["error"].as_str(), outcome["error"].as_str())
        && error.contains(part)
    {
        found["error"] = part.into();
    }
    (outcome::of([expect.clone()]), outcome::of([found]))
}
