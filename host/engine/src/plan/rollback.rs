//! When a rollback begins and ends. It is then delivered like any other revision, as the [`goal`](super::goal).

use leeway_api::schedule::{Rollback, RollbackCause, Schedule};

use super::assess::{ClusterPlan, Rollout};
use super::context::Context;
use super::progress::Progress;

/// Follows the placement's annotations, and ends an automatic rollback once there is something else to try.
pub fn update(context: &Context, schedule: &mut Schedule) {
    let controls = &context.controls;
    if let Some(to) = controls.rollback_to {
        return begin(schedule, Rollback { to, cause: None });
    }
    let latest = schedule.latest().map_or(0, |latest| latest.number);
    let tried = schedule.run.as_ref().map_or(0, |run| run.latest);
    // Where users start the runs, an edit releases nothing. Their next run ends the rollback.
    let edits_roll_out = !controls.is_staged || controls.staged_strategy.is_some();
    let is_over = |cause: &RollbackCause| {
        controls.retry == Some(cause.revision) || (edits_roll_out && latest > cause.revision.max(tried))
    };
    schedule.rollback.take_if(|rollback| rollback.cause.as_ref().is_none_or(is_over));
}

/// The rollback that a failure calls for, under `leeway.dev/auto-rollback`.
pub fn automatic(rollout: &Rollout, clusters: &[ClusterPlan]) -> Option<Rollback> {
    let Rollout { context, schedule, goal, .. } = *rollout;
    let controls = &context.controls;
    // Whoever pauses a rollout may want to look at its failure.
    if !controls.auto_rollback || controls.is_paused || schedule.rollback.is_some() {
        return None;
    }
    if schedule.revision(goal.number)?.was_taken_back {
        return None;
    }
    let to = schedule.last_good?;
    let mut suspects = clusters.iter().filter(|cluster| cluster.entry.state.is_picked() && cluster.is_suspect(rollout));
    suspects.find_map(|cluster| {
        let Progress::Failed(failure) = Progress::of(rollout, cluster) else { return None };
        let cause = RollbackCause { revision: goal.number, cluster: cluster.view.name().to_owned(), failure };
        Some(Rollback { to, cause: Some(cause) })
    })
}

/// It ends the staged run that is under way.
pub fn begin(schedule: &mut Schedule, rollback: Rollback) {
    if let Some(failed) = rollback.cause.as_ref().and_then(|cause| schedule.revision_mut(cause.revision)) {
        failed.was_taken_back = true;
    }
    if let Some(run) = &mut schedule.run {
        let failure = rollback.cause.as_ref().map(|cause| format!(", as on {}: {}", cause.cluster, cause.failure));
        run.fail(&format!("the placement was rolled back to revision {}{}", rollback.to, failure.unwrap_or_default()));
    }
    schedule.rollback = Some(rollback);
}
