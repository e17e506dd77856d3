//! A cluster that is picked during a rollout starts at the last good revision, and then waits its turn like any other.
//! Neither that nor a rollback may give it what later edits have kept from it.

use std::collections::HashSet;
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::schedule::ClusterState;

use super::assess::{Blocked, ClusterPlan, Next, Rollout};
use super::output::Output;
use super::reads::all;
use super::{NeedsReads, revoked};
use crate::render::targeting::fits_cluster;
use crate::revision::Revision;
use crate::{Cluster, Object};

const WAITS: &str = "the cluster is new, and waits for the rollout to succeed on the others";

pub fn redirect(rollout: &Rollout, clusters: &mut [ClusterPlan]) -> Result<(), NeedsReads> {
    let last_good = rollout.schedule.last_good;
    let holders = holders(clusters.iter());
    all(clusters.iter_mut().filter(|cluster| is_newcomer(cluster)).map(|cluster| {
        let next = last_good.map(|number| towards(rollout, cluster, number, &holders)).transpose()?.flatten();
        cluster.next = next.unwrap_or_else(|| Next::Blocked(Blocked::ByStrategy(WAITS.into())));
        Ok(())
    }))?;
    Ok(())
}

pub fn is_newcomer(cluster: &ClusterPlan) -> bool {
    cluster.entry.target.is_none() && matches!(cluster.next, Next::Move(_))
}

pub fn holders<'a>(clusters: impl Iterator<Item = &'a ClusterPlan<'a>>) -> Vec<Arc<Cluster>> {
    let holders = clusters.filter(|cluster| cluster.entry.state == ClusterState::Bound);
    holders.map(|cluster| cluster.view.member.cluster.clone()).collect()
}

/// None if the revision is lost, or does not suit the cluster.
pub fn towards(
    rollout: &Rollout,
    cluster: &ClusterPlan,
    number: i64,
    holders: &[Arc<Cluster>],
) -> Result<Option<Next>, NeedsReads> {
    let Some(revision) = rollout.revision(number)? else { return Ok(None) };
    let Ok(output) = Output::of(rollout, cluster.view, revision, &rollout.goal.strategy)? else { return Ok(None) };
    let suits = mismatch(rollout, cluster, &output, holders)?.is_none();
    Ok(suits.then(|| rollout.next_towards(cluster, number, output.into())))
}

/// Keeps a rollback, or a run that goes back, from each cluster that never had its revision and that it does not suit.
pub fn confine(rollout: &Rollout, clusters: &mut [ClusterPlan]) -> Result<(), NeedsReads> {
    let goal = rollout.goal.number;
    let came_later = |cluster: &ClusterPlan| cluster.entry.target.as_ref().is_none_or(|it| it.earliest > Some(goal));
    let holders = holders(clusters.iter().filter(|cluster| !came_later(cluster)));
    all(clusters.iter_mut().filter(|it| came_later(it) && matches!(it.next, Next::Move(_))).map(|cluster| {
        if let Some(output) = &cluster.wanted
            && let Some(why) = mismatch(rollout, cluster, output, &holders)?
        {
            cluster.hold(&format!("it never had revision {goal}, which {why}, so it waits for a new release"));
        }
        Ok(())
    }))?;
    Ok(())
}

/// Why an older revision's output may not go to a cluster that has never had it. `holders` are those that have.
fn mismatch(
    rollout: &Rollout,
    cluster: &ClusterPlan,
    older: &Output,
    holders: &[Arc<Cluster>],
) -> Result<Option<String>, NeedsReads> {
    let (latest, facts) = (rollout.latest, &cluster.view.member.cluster);
    if latest.delay.is_some() {
        return Ok(Some("may have what an edit under way withholds from it".into()));
    }
    let wanted = rollout.context.reads.render(&latest.revision, facts)?.items.iter().map(|item| item.object.id());
    let allowed: HashSet<&ObjectId> = wanted.chain(cluster.view.placed().map(|(_, object)| object.id())).collect();
    for id in older.objects().map(Object::id).filter(|id| !allowed.contains(id)) {
        if !was_meant_for_it(rollout, facts, id)? {
            return Ok(Some(format!("would give it {id}")));
        }
    }
    if let Some(id) = revoked::regained(rollout, cluster.view, older) {
        return Ok(Some(format!("would give it a revoked right, by {id}")));
    }
    let lacks_settings = lacks_own_settings(facts, holders, &older.revision, &latest.revision);
    Ok(lacks_settings.then(|| "lacks an override or a policy that is aimed at it".into()))
}

/// Whether the object was deleted on the hub, and the cluster would have had it until then. Older workloads may need it.
fn was_meant_for_it(rollout: &Rollout, cluster: &Arc<Cluster>, id: &ObjectId) -> Result<bool, NeedsReads> {
    let Some(departure) = rollout.departures.get(id).filter(|it| it.was_deleted) else { return Ok(false) };
    let Some(last) = rollout.revision(departure.revision)? else { return Ok(false) };
    Ok(rollout.context.reads.render(last, cluster)?.items.iter().any(|item| item.object.id() == id))
}

/// Whether an override or a policy has changed that is aimed at this cluster and at none that has the placement. It is
/// then no part of what is being rolled out, but how this cluster is meant to be set up.
fn lacks_own_settings(cluster: &Cluster, holders: &[Arc<Cluster>], older: &Revision, latest: &Revision) -> bool {
    let is_its_own = |fits: &dyn Fn(&Cluster) -> bool| fits(cluster) && !holders.iter().any(|holder| fits(holder));
    let overrides = latest.overrides.iter().filter(|given| !older.overrides.contains(given));
    let mut selectors = overrides.flat_map(|given| given.cluster_selectors.iter().flatten());
    let mut policies = latest.policies.iter().filter(|policy| !older.policies.contains(policy));
    selectors.any(|selector| is_its_own(&|cluster| fits_cluster(selector, cluster)))
        || policies.any(|policy| is_its_own(&|cluster| policy.version.matches_cluster(cluster)))
}
