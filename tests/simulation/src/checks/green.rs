//! A cluster's status is green only for what the member has confirmed.

use leeway_api::condition;
use leeway_api::placement::{ClusterStatus, Placement, PlacementStatus};
use leeway_api::work::conditions;
use leeway_engine::Object;

use super::evidence::{Content, Evidence};
use super::{Violation, expected, works_on};
use crate::catalog::{CLUSTERS, PLACEMENTS};
use crate::world::World;

/// `status` has just been planned from the controller's caches.
pub fn green_is_true(world: &World, index: usize, status: &PlacementStatus) -> Result<(), Violation> {
    let caches = &world.controller.caches;
    let Some((_, placement)) = &caches.placements[index] else { return Ok(()) };
    for (cluster, (name, _)) in CLUSTERS.iter().enumerate().filter(|(cluster, _)| !world.members[*cluster].has_lied) {
        let said = status.placement_statuses.iter().find(|it| it.cluster_name == *name);
        let Some(said) = said.filter(|it| condition::is_true(&it.conditions, conditions::AVAILABLE)) else { continue };
        let named = named_contents(world, index, placement, cluster, said);
        let confirmed: Vec<&Object> =
            works_on(caches, index, cluster).flat_map(|(_, it)| it.confirmed.iter()).collect();
        let is_confirmed =
            |content: &Content| content.is_whole && content.objects.iter().all(|it| confirmed.contains(&it));
        let has_moved_on = works_on(caches, index, cluster).any(|(key, seen)| {
            world
                .hub
                .works
                .get(key)
                .is_some_and(|now| now.view.uid() == seen.view.uid() && now.written_at != seen.written_at)
        });
        if has_moved_on || !named.iter().any(is_confirmed) {
            let detail = format!("{} on {name}, at the index {:?}", PLACEMENTS[index], said.observed_resource_index);
            return Err(Violation::new("status is never green for a revision that a cluster lacks", detail));
        }
    }
    Ok(())
}

/// What a cluster's status may be speaking of. That is what the hub holds, but for a run or a rollback, where it is a
/// revision with the index that it names.
fn named_contents(
    world: &World,
    index: usize,
    placement: &Placement,
    cluster: usize,
    said: &ClusterStatus,
) -> Vec<Content> {
    let plan = world.controller.last_plan(index);
    let seen = (index == 0).then(|| Evidence::of(plan, &world.checks.revisions, &world.members));
    let Some(seen) = seen.filter(|seen| seen.controls().is_staged() || seen.schedule.rollback.is_some()) else {
        return vec![Content::new(expected(&plan.caches, placement, cluster), &plan.caches.policies)];
    };
    let named = seen
        .schedule
        .revisions
        .iter()
        .filter(|it| said.observed_resource_index.as_deref() == Some(&it.resource_index.to_string()));
    named.filter_map(|stored| seen.content(stored.number, cluster)).collect()
}
