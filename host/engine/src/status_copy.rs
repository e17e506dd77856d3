//! `statusReportingScope: NamespaceAccessible`: the copy of a placement's status that its namespace gets.

use std::sync::Arc;

use leeway_api::condition::Condition;
use leeway_api::placement::{ClusterStatus, Placement, PlacementStatus, ResourceIdentifier, StatusReportingScope};
use leeway_api::selector::ResourceSelector;
use leeway_api::status_copy::SYNCED;
use leeway_api::work::PatchDetail;

use crate::kinds;

const WITHHELD: &str = "(withheld, as it may tell of objects outside this namespace)";

/// A ResourcePlacement is in its namespace already.
pub fn is_asked_for(placement: &Placement) -> bool {
    placement.spec.status_reporting_scope == StatusReportingScope::NamespaceAccessible
        && placement.metadata.namespace.is_none()
}

/// Where the copy belongs. None if there is to be none.
pub fn namespace_of(placement: &Placement) -> Option<&str> {
    // A copy blocks its owner's deletion in the foreground, so it must not come back meanwhile.
    let is_wanted = is_asked_for(placement) && placement.metadata.deletion_timestamp.is_none();
    reported_namespace(placement).or_else(|| named_namespace(placement)).filter(|_| is_wanted)
}

/// Says what is wrong with the selectors of a placement that asks for a copy.
pub fn check(placement: &Placement) -> Result<(), String> {
    if !is_asked_for(placement) {
        return Ok(());
    }
    if named_namespace(placement).is_none() {
        return Err("statusReportingScope NamespaceAccessible needs one Namespace selector, with a name".into());
    }
    match left_namespace(placement) {
        Some(name) => Err(format!(
            "statusReportingScope NamespaceAccessible keeps the placement to the namespace {name}; select that again, \
             and make another placement for the other"
        )),
        None => Ok(()),
    }
}

/// The namespace that has the copy, if the placement has been edited to select another.
pub fn left_namespace(placement: &Placement) -> Option<&str> {
    reported_namespace(placement).filter(|name| is_asked_for(placement) && named_namespace(placement) != Some(name))
}

fn named_namespace(placement: &Placement) -> Option<&str> {
    let mut selectors = placement.spec.resource_selectors.iter().filter(|it| it.kind().is_namespace());
    match (selectors.next(), selectors.next()) {
        (Some(only), None) if !only.name.is_empty() => Some(&only.name),
        _ => None,
    }
}

fn reported_namespace(placement: &Placement) -> Option<&str> {
    placement.status.selected_resources.iter().find(|it| is_namespace(it)).map(|it| it.name.as_str())
}

fn is_namespace(object: &ResourceIdentifier) -> bool {
    object.group.is_empty() && object.kind == "Namespace"
}

/// What the readers of the namespace may see. They learn which other objects the placement has and how each is doing,
/// but not what is in them. Any message can quote such an object, except one about an object of their own.
pub fn for_namespace(placement: &Placement, namespace: &str) -> PlacementStatus {
    let mut status = placement.status.clone();
    status.conditions.retain(|it| it.type_ != SYNCED);
    let is_outside = |it: &ResourceIdentifier| it.namespace != namespace && !(is_namespace(it) && it.name == namespace);
    // A selector counts before its objects are listed, and a cluster may still have what is no longer selected.
    let stays_inside = |selector: &ResourceSelector| {
        let is_listed =
            status.selected_resources.iter().any(|it| it.group == selector.group && it.kind == selector.kind);
        is_listed || selector.kind().is_namespace() || kinds::is_namespaced(&selector.kind()) == Some(true)
    };
    let PlacementStatus { placement_statuses, selected_resources, .. } = &placement.status;
    let mut named = placement_statuses.iter().flat_map(objects_of).chain(selected_resources);
    if placement.spec.resource_selectors.iter().all(stays_inside) && !named.any(is_outside) {
        return status;
    }
    status.conditions.iter_mut().for_each(withhold_message);
    for cluster in &mut status.placement_statuses {
        Arc::make_mut(&mut cluster.conditions).iter_mut().for_each(withhold_message);
        for failed in cluster.failed_placements.iter_mut().filter(|it| is_outside(&it.resource)) {
            withhold_message(&mut failed.condition);
        }
        for drifted in cluster.drifted_placements.iter_mut().filter(|it| is_outside(&it.resource)) {
            drifted.observed_drifts.iter_mut().for_each(withhold_values);
        }
        for diffed in cluster.diffed_placements.iter_mut().filter(|it| is_outside(&it.resource)) {
            diffed.observed_diffs.iter_mut().for_each(withhold_values);
        }
    }
    status
}

fn objects_of(cluster: &ClusterStatus) -> impl Iterator<Item = &ResourceIdentifier> {
    (cluster.failed_placements.iter().map(|it| &it.resource))
        .chain(cluster.drifted_placements.iter().map(|it| &it.resource))
        .chain(cluster.diffed_placements.iter().map(|it| &it.resource))
}

fn withhold_message(condition: &mut Condition) {
    if !condition.message.is_empty() {
        WITHHELD.clone_into(&mut condition.message);
    }
}

/// A short word, since a trimmed status has little room to grow.
fn withhold_values(detail: &mut PatchDetail) {
    for value in [&mut detail.value_in_hub, &mut detail.value_in_member].into_iter().flatten() {
        "(omitted)".clone_into(value);
    }
}
