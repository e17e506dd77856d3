//! When a rolling update's revision is good: it has reached every cluster it could, and left most of those it changed
//! ready.

use leeway_api::schedule::{ClusterState, Good, Schedule};
use leeway_api::{condition, progress};

use super::assess::{Blocked, ClusterPlan, Next, Rollout};
use super::context::QUIET;
use crate::rollout::Health;

pub fn record(schedule: &mut Schedule, number: i64, mut good: Good) {
    forget_after(schedule, number);
    schedule.last_good = Some(number);
    let Some(stored) = schedule.revision_mut(number) else { return };
    if let Some(earlier) = stored.good.take() {
        good.stages.extend(earlier.stages);
        good.is_partial &= earlier.is_partial;
        good.lacks_approval &= earlier.lacks_approval;
    }
    good.stages.sort();
    good.stages.dedup();
    stored.good = Some(good);
}

/// For a goal that goes back. Once it has changed a cluster, no later revision may come back unasked.
pub fn note_going_back(schedule: &mut Schedule, goal: i64) {
    let mut targets = schedule.clusters.values().filter_map(|entry| entry.target.as_ref());
    if targets.any(|target| target.is_rollback && target.revision == Some(goal)) {
        forget_after(schedule, goal);
    }
}

fn forget_after(schedule: &mut Schedule, number: i64) {
    schedule.revisions.iter_mut().filter(|later| later.number > number).for_each(|later| later.good = None);
    if schedule.last_good > Some(number) {
        schedule.last_good = schedule.revisions.iter().find(|stored| stored.good.is_some()).map(|stored| stored.number);
    }
}

/// A revision that is followed at once has only a part of one `kubectl apply`, and is nothing to go back to. A user who
/// asks about a revision has finished writing it.
pub fn has_lasted(rollout: &Rollout) -> bool {
    let Rollout { context, schedule, goal, .. } = *rollout;
    let created = schedule.revision(goal.number).map_or(context.now, |stored| stored.created.0);
    let answer = condition::find(&context.placement.status.conditions, progress::REFRESHED);
    let was_asked_about = context.is_refreshed || answer.and_then(progress::revision_of) == Some(goal.number);
    schedule.last_good.is_none() || was_asked_about || context.has_elapsed(QUIET, created)
}

/// Whether some cluster is waiting for the goal, or has stopped being ready on the way to it.
pub fn is_rollout_under_way(rollout: &Rollout, clusters: &[ClusterPlan]) -> bool {
    let is_behind = |cluster: &ClusterPlan| {
        let has_failed = cluster.is_on_trial(rollout) && cluster.health != Health::Ready;
        has_failed || matches!(cluster.next, Next::Move(_))
    };
    let is_good = rollout.schedule.last_good == Some(rollout.goal.number) || is_proven(rollout, clusters);
    !is_good && holders(rollout, clusters).any(is_behind)
}

pub fn is_proven(rollout: &Rollout, clusters: &[ClusterPlan]) -> bool {
    let (mut ready, mut passed, mut failed) = (0, 0, 0);
    for cluster in holders(rollout, clusters) {
        if matches!(cluster.next, Next::Move(_) | Next::Blocked(Blocked::RevisionPending)) {
            return false;
        }
        let is_ready = cluster.revision() == Some(rollout.goal.number) && cluster.health == Health::Ready;
        // A good revision is not taken back, so none is good while a cluster could yet fail on it.
        if rollout.context.controls.auto_rollback && cluster.is_suspect(rollout) && !is_ready {
            return false;
        }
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
