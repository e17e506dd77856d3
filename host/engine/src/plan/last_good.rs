//! The last good revision: the newest that reached every cluster it could, and left most of those it changed ready.

use leeway_api::schedule::ClusterState;

use super::assess::{Blocked, ClusterPlan, Next, Rollout};
use crate::rollout::Health;

pub fn find(rollout: &Rollout, clusters: &[ClusterPlan]) -> Option<i64> {
    if is_proven(rollout, clusters) { Some(rollout.latest.number) } else { rollout.schedule.last_good }
}

/// Whether some cluster is waiting for the latest revision, or has stopped being ready on the way to it.
pub fn is_rollout_under_way(rollout: &Rollout, clusters: &[ClusterPlan]) -> bool {
    let is_behind = |cluster: &ClusterPlan| {
        let has_failed = cluster.is_on_trial(rollout) && cluster.health != Health::Ready;
        has_failed || matches!(cluster.next, Next::Move(_))
    };
    find(rollout, clusters) != Some(rollout.latest.number) && holders(rollout, clusters).any(is_behind)
}

fn is_proven(rollout: &Rollout, clusters: &[ClusterPlan]) -> bool {
    let (mut ready, mut passed, mut failed) = (0, 0, 0);
    for cluster in holders(rollout, clusters) {
        if matches!(cluster.next, Next::Move(_) | Next::Blocked(Blocked::RevisionPending)) {
            return false;
        }
        let has_latest = cluster.entry.target.as_ref().is_some_and(|it| it.revision == Some(rollout.latest.number));
        let is_ready = has_latest && cluster.health == Health::Ready;
        ready += usize::from(is_ready);
        if cluster.is_on_trial(rollout) {
            passed += usize::from(is_ready);
            failed += usize::from(!is_ready);
        }
    }
    ready > 0 && (failed == 0 || passed > failed)
}

/// The picked clusters that run the placement and are within reach. Under `ReportDiff` none runs it.
fn holders<'a>(rollout: &'a Rollout, clusters: &'a [ClusterPlan]) -> impl Iterator<Item = &'a ClusterPlan<'a>> {
    let is_applied = !rollout.context.strategy.only_reports();
    clusters.iter().filter(move |it| is_applied && it.entry.state == ClusterState::Bound && it.health != Health::Away)
}
