//! What a placement's status says of its rollout as a whole: its phase, and what users have asked of it.

use leeway_api::condition::{self, Condition};
use leeway_api::progress::{self, Phase};
use leeway_api::schedule::Rollback;

use super::phase;
use crate::controls;
use crate::pick::Picked;
use crate::plan::assess::{ClusterPlan, Rollout};
use crate::plan::context::{Context, RETRY_REFRESH};
use crate::plan::revisions::Delay;
use crate::plan::strategy::Step;

pub fn conditions(rollout: &Rollout, clusters: &[ClusterPlan], step: &Step, picked: &Picked) -> Vec<Condition> {
    let context = rollout.context;
    let (phase, message) = phase::of(rollout, clusters, step, picked);
    let progressing = context.condition(progress::PROGRESSING, phase == Phase::RollingOut, &phase.reason(), &message);
    let is_settled = !matches!(rollout.latest.delay, Some(Delay::Brief));
    let rollback = step.rollback.as_ref().or(rollout.schedule.rollback.as_ref());
    let rolled_back = rollback.map(|rollback| rolled_back(context, rollback, rollout.goal.problem.as_deref()));
    [Some(progressing), paused(context), rolled_back, refreshed(context, is_settled, Some(rollout.latest.number))]
        .into_iter()
        .flatten()
        .collect()
}

/// For a placement that cannot be scheduled. `is_known` is false while the hub cannot tell whether that will last.
pub fn without_delivery(context: &Context, is_known: bool) -> Vec<Condition> {
    let rollback = context.schedule.and_then(|schedule| schedule.rollback.as_ref());
    let rolled_back =
        rollback.and(condition::find(&context.placement.status.conditions, progress::ROLLED_BACK)).cloned();
    [paused(context), rolled_back, refreshed(context, is_known, None)].into_iter().flatten().collect()
}

fn paused(context: &Context) -> Option<Condition> {
    let message = format!("no cluster gets anything new; to go on, run: {}", context.id.rollout_command("resume"));
    context.controls.is_paused.then(|| context.condition(progress::PAUSED, true, "Paused", &message))
}

fn rolled_back(context: &Context, Rollback { to, cause }: &Rollback, problem: Option<&str>) -> Condition {
    let resume = context.id.rollout_command("resume");
    let say = |truth: bool, reason, message: String| context.condition(progress::ROLLED_BACK, truth, reason, &message);
    match (problem, cause) {
        (Some(problem), _) => {
            say(false, "RollbackRefused", format!("{problem}; nothing moves until you run: {resume}"))
        }
        (None, None) => say(true, "Undone", format!("revision {to} is delivered until you run: {resume}")),
        (None, Some(cause)) => {
            let (failed, cluster, failure) =
                (cause.revision, &cause.cluster, condition::shortened(&cause.failure, 600));
            let next = format!("Revision {to} is delivered until the next release; to try again, run: {resume}");
            say(
                true,
                progress::AUTO_ROLLBACK,
                progress::about(failed, &format!("failed on {cluster}: {failure}. {next}")),
            )
        }
    }
}

/// `latest` is none for a placement that cannot be scheduled.
fn refreshed(context: &Context, can_answer: bool, latest: Option<i64>) -> Option<Condition> {
    let (asked, earlier) = (controls::refresh(context.placement), &context.placement.status.conditions);
    if asked > progress::refreshed(earlier) {
        if can_answer && context.is_refreshed {
            return Some(context.condition(progress::REFRESHED, true, "Refreshed", &progress::answer(asked, latest)));
        }
        context.requeue_after(RETRY_REFRESH);
    }
    // Taking the annotation off starts the count again.
    let answer = condition::find(earlier, progress::REFRESHED).filter(|_| asked > 0)?;
    Some(context.condition(progress::REFRESHED, true, "Refreshed", &answer.message))
}
