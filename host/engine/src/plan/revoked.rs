//! Keeps a tenant from getting back, by way of an earlier revision, a right that has been revoked since.
//!
//! Admission cannot see to this: an undo, a run and an automatic rollback all name no object.

use leeway_api::ObjectId;

use super::assess::Rollout;
use super::context::ClusterView;
use super::output::Output;
use super::revisions::Delay;
use crate::{Object, grants};

/// A Role or RoleBinding in a ResourcePlacement's output that grants more than both the latest revision and the cluster do.
pub fn regained<'a>(rollout: &Rollout, cluster: ClusterView, output: &'a Output) -> Option<&'a ObjectId> {
    let Rollout { context, latest, .. } = *rollout;
    // A tenant can keep a rename going, and the latest revision then has what the hub has since lost.
    let on_hub = Some(&latest.revision).filter(|_| !matches!(latest.delay, Some(Delay::Rename(_))));
    if context.id.namespace.is_none() || on_hub.is_some_and(|revision| revision.digest == output.revision.digest) {
        return None;
    }
    let rendered = on_hub.and_then(|revision| context.reads.render(revision, &cluster.member.cluster).ok());
    let wanted = rendered.into_iter().flat_map(|rendered| &rendered.items).map(|item| &item.object);
    let applied = cluster.placed().filter(|(work, _)| !work.strategy.only_reports()).map(|(_, object)| object);
    let in_force: Vec<&Object> = wanted.chain(applied).filter(|object| grants::is_rbac(object)).collect();
    let is_regained = |object: &&Object| !in_force.iter().any(|other| grants::covers(other, object));
    output.objects().filter(|object| grants::is_rbac(object)).find(is_regained).map(Object::id)
}
