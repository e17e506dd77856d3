//! When a rollback begins and ends. It is then delivered like any other revision, as the [`goal`](super::goal).

use leeway_api::schedule::{ApprovalState, Rollback, RollbackCause, RunRecord, Schedule};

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
    let Rollout { context, schedule, .. } = *rollout;
    let controls = &context.controls;
    // Whoever pauses a rollout may want to look at its failure.
    if !controls.auto_rollback || controls.is_paused || schedule.rollback.is_some() {
        return None;
    }
    let to = schedule.last_good?;
    let mut suspects = clusters.iter().filter(|cluster| cluster.entry.state.is_picked() && cluster.is_suspect(rollout));
    suspects.find_map(|cluster| {
        let revision = cluster.revision().filter(|it| schedule.revision(*it).is_some_and(|it| !it.was_taken_back))?;
        let cause =
            RollbackCause { revision, cluster: cluster.view.name().to_owned(), failure: failure(rollout, cluster)? };
        Some(Rollback { to, cause: Some(cause) })
    })
}

/// A failure on an earlier revision than the goal counts only if the goal, which may mend it, is stages away.
fn failure(rollout: &Rollout, cluster: &ClusterPlan) -> Option<String> {
    let waits_for_stage = |run: &RunRecord| {
        let has_begun = run.stages.iter().any(|it| it.opened.is_some() || it.before == ApprovalState::Asked);
        let is_closed = run.stage_of(cluster.view.name()).is_some_and(|stage| stage.opened.is_none());
        has_begun && is_closed && !run.has_ended() && cluster.revision() < Some(run.revision)
    };
    match Progress::of(rollout, cluster) {
        Progress::Failed(failure) => Some(failure),
        Progress::Behind if rollout.schedule.run.as_ref().is_some_and(waits_for_stage) => {
            cluster.problem.as_ref().filter(|it| it.is_failure).map(|it| it.message.clone())
        }
        _ => None,
    }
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
