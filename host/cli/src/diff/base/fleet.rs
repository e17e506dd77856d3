//! What changes in the fleet itself, beside the objects that clusters get.

use std::collections::{BTreeMap, HashSet};

use leeway_api::placement::Placement;
use leeway_api::{ObjectId, keys};
use leeway_engine::pick::Filter;
use leeway_engine::removal::guard::first_few;
use serde::Serialize;
use serde_json::{Value, json};

use super::change::Cause;
use super::fields;
use super::tally::Group;
use crate::preview::Preview;

#[derive(Serialize)]
pub struct FleetChange {
    pub kind: &'static str,
    pub name: String,
    pub change: Verb,
    /// What changed, with no values: a policy's settings may be meant for a Secret.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Added,
    Changed,
    Removed,
}

/// Clusters and placements that come or go, and what changes how objects are applied without changing any of them.
pub fn changes(base: &Preview, new: &Preview) -> Vec<FleetChange> {
    let [before, after] = [base, new].map(settings);
    let change =
        |(kind, name): &(&'static str, String), change, paths| FleetChange { kind, name: name.clone(), change, paths };
    let gone = before.keys().filter(|key| !after.contains_key(*key));
    let mut changes: Vec<FleetChange> = gone.map(|key| change(key, Verb::Removed, Vec::new())).collect();
    for (key, now) in &after {
        let Some(earlier) = before.get(key) else {
            changes.push(change(key, Verb::Added, Vec::new()));
            continue;
        };
        if earlier != now {
            let paths =
                fields::differences(&earlier.to_string(), &now.to_string()).into_iter().map(|it| it.path).collect();
            changes.push(change(key, Verb::Changed, paths));
        }
    }
    changes
}

/// By kind and name, the part of each fleet object whose effect rendering does not show.
fn settings(preview: &Preview) -> BTreeMap<(&'static str, String), Value> {
    let clusters = preview.clusters.iter().map(|cluster| (("MemberCluster", cluster.name.clone()), Value::Null));
    let placements = preview.fleet.placements.iter().map(|placement: &Placement| {
        let mut annotations = placement.metadata.annotations.clone().unwrap_or_default();
        annotations.retain(|key, _| {
            key.starts_with("leeway.dev/") && ![keys::REFRESH, keys::DRIFT_REQUESTS].contains(&key.as_str())
        });
        let mut strategy = placement.spec.strategy();
        strategy.apply_strategy.get_or_insert_default();
        strategy.rolling_update.get_or_insert_default();
        strategy.delete_strategy.get_or_insert_default();
        let id = placement.id();
        ((id.kind(), id.to_string()), json!({"metadata": {"annotations": annotations}, "spec": {"strategy": strategy}}))
    });
    let on_members = preview.chain.custom().iter().filter(|policy| policy.descriptor().runs_on_members);
    let policies = on_members.map(|policy| {
        let mut spec = json!(policy.version.spec);
        // A path into the settings could name a list item by a value.
        spec["settings"] = spec["settings"].to_string().into();
        (("WasmPolicy", policy.name().to_owned()), json!({"spec": spec}))
    });
    clusters.chain(placements).chain(policies).collect()
}

/// The placements that keep clusters which they would not pick today.
pub fn kept_clusters(new: &Preview) -> Vec<String> {
    let mut notes = Vec::new();
    for route in &new.routes {
        let filter = Filter::of(&route.policy);
        let kept = new.clusters.iter().filter(|cluster| route.picks(&cluster.name) && !filter.fits_labels(cluster));
        let names = first_few(kept.map(|cluster| &cluster.name));
        if !names.is_empty() {
            notes.push(route.titled(&format!("it stays on {names}, since a changed label never unpicks a cluster")));
        }
    }
    notes
}

/// The objects that were edited in vain, such as by a new tag where an override sets the image.
pub fn hidden_edits(base: &Preview, new: &Preview, groups: &[Group]) -> Option<String> {
    let entries = groups.iter().flat_map(|group| &group.entries);
    let effective = entries.filter(|entry| entry.is_removal() || entry.causes.changed.contains(&Cause::Source));
    let mut seen: HashSet<&ObjectId> = effective.map(|entry| &entry.object).collect();
    let mut hidden = Vec::new();
    for route in &new.routes {
        let earlier = base.route(route.placement.as_ref()).filter(|it| !it.picked().is_disjoint(route.picked()));
        for object in route.items.iter().flatten().map(|item| &item.object) {
            let before = earlier.and_then(|earlier| earlier.source(object.id()));
            if before.is_some_and(|before| before.object != *object) && seen.insert(object.id()) {
                hidden.push(object.id());
            }
        }
    }
    let names = first_few(hidden.iter());
    (!hidden.is_empty()).then(|| format!("overrides or policies keep every cluster from getting the edit to {names}"))
}
