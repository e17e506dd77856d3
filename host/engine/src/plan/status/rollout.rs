//! What a placement's status says of its rollout as a whole: its phase, and what users have asked of it.

use leeway_api::condition::{self, Condition};
use leeway_api::progress::{self, Phase};
use leeway_api::schedule::{RecordState, Rollback};

use crate::controls;
use crate::pick::Picked;
use crate::plan::assess::{Blocked, ClusterPlan, Next, Rollout};
use crate::plan::context::{Context, RETRY_REFRESH};
use crate::plan::progress::Progress;
use crate::plan::revisions::Delay;
use crate::plan::strategy::Step;

pub fn conditions(rollout: &Rollout, clusters: &[ClusterPlan], step: &Step, picked: &Picked) -> Vec<Condition> {
    let context = rollout.context;
    let (phase, message) = Summary::new(rollout, clusters).phase(step, picked);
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
            say(true, progress::AUTO_ROLLBACK, format!("revision {failed} failed on {cluster}: {failure}. {next}"))
        }
    }
}

/// `latest` is none for a placement that cannot be scheduled.
fn refreshed(context: &Context, can_answer: bool, latest: Option<i64>) -> Option<Condition> {
    let (asked, earlier) = (controls::refresh(context.placement), &context.placement.status.conditions);
    if asked > progress::refreshed(earlier) {
        if can_answer && context.is_refreshed {
            let found = latest.map_or("no revision".into(), |number| format!("revision {number}"));
            let message = format!("{found} was the latest at refresh {asked}");
            return Some(context.condition(progress::REFRESHED, true, "Refreshed", &message));
        }
        context.requeue_after(RETRY_REFRESH);
    }
    let answer = condition::find(earlier, progress::REFRESHED)?;
    Some(context.condition(progress::REFRESHED, true, "Refreshed", &answer.message))
}

struct Summary<'a> {
    rollout: &'a Rollout<'a>,
    /// The picked ones.
    clusters: Vec<(&'a ClusterPlan<'a>, Progress)>,
    ready: usize,
}

impl<'a> Summary<'a> {
    fn new(rollout: &'a Rollout, clusters: &'a [ClusterPlan]) -> Self {
        let picked = clusters.iter().filter(|cluster| cluster.entry.state.is_picked());
        let clusters: Vec<_> = picked.map(|cluster| (cluster, Progress::of(rollout, cluster))).collect();
        let ready = clusters.iter().filter(|(_, progress)| *progress == Progress::Ready).count();
        Self { rollout, clusters, ready }
    }

    /// The first cluster that is so, and its cause.
    fn first(&self, is: impl Fn(&Progress) -> bool) -> Option<String> {
        let (cluster, progress) = self.clusters.iter().find(|(_, progress)| is(progress))?;
        let cause = match (&cluster.next, progress.cause()) {
            (_, Some(cause)) => cause,
            (Next::Blocked(Blocked::ByStrategy(why)), None) => why,
            _ => "it waits for its turn",
        };
        Some(format!("{}: {cause}", cluster.view.name()))
    }

    fn phase(&self, step: &Step, picked: &Picked) -> (Phase, String) {
        let Rollout { context, schedule, latest, goal, .. } = *self.rollout;
        let of_goal = |phase, words: &str| (phase, format!("revision {} {words}", goal.number));
        let of_latest = |phase, words: &str| (phase, format!("revision {} {words}", latest.number));
        let counted = |phase, cause: &str| {
            of_goal(phase, &format!("is ready on {} of {} clusters; {cause}", self.ready, self.clusters.len()))
        };
        if let Some(problem) = &goal.problem {
            return (Phase::Stalled, problem.clone());
        }
        let is_rollback = schedule.rollback.is_some();
        match &latest.delay {
            _ if is_rollback => {}
            Some(Delay::Brief) => return of_latest(Phase::RollingOut, "is about to be followed by another"),
            Some(Delay::Rename(other)) => {
                return of_latest(Phase::Stalled, &format!("waits, as {other} has its overrides"));
            }
            None => {}
        }

        let run = step.run.as_ref().or(schedule.run.as_ref()).filter(|_| !is_rollback);
        let is_running = run.is_some_and(|run| run.state == RecordState::Started);
        // How the clusters fare on what they have says nothing about an edit that they lack.
        let is_unreleased = !is_rollback && (goal.number != latest.number || goal.strategy != context.strategy);
        if is_unreleased && (context.controls.is_paused || !is_running) {
            return match &step.wait {
                _ if context.controls.is_paused => of_latest(Phase::Paused, "waits, since the rollout is paused"),
                Some((phase, words)) if !is_running => of_latest(*phase, words),
                _ => of_latest(Phase::Waiting, "waits for a staged run"),
            };
        }
        if let Some(cause) = self.first(|it| matches!(it, Progress::Failed(_))) {
            return of_goal(Phase::Failed, &format!("failed on {cause}"));
        }
        if let Some(cause) = self.first(|it| matches!(it, Progress::Unrendered(_))) {
            return of_goal(Phase::Failed, &format!("cannot be delivered to {cause}"));
        }

        let has_clusters =
            picked.clusters.len() >= picked.wanted && (self.ready > 0 || schedule.policy.number_of_clusters == Some(0));
        if self.ready == self.clusters.len() && has_clusters && !is_running {
            let state = if goal.strategy.only_reports() { "is compared with" } else { "is ready on" };
            let phase = if goal.number == latest.number && latest.delay.is_none() {
                Phase::Complete
            } else {
                Phase::RolledBack
            };
            return of_goal(phase, &format!("{state} {0} of {0} clusters", self.ready));
        }
        let pending = self.first(|it| matches!(it, Progress::Pending(_)));
        let behind = self.first(|it| *it == Progress::Behind);
        if context.controls.is_paused && !is_rollback && (behind.is_some() || is_running) {
            return counted(Phase::Paused, "the rollout is paused");
        }
        if let Some((phase, words)) = &step.wait {
            return of_goal(*phase, words);
        }
        if let Some(cause) = pending {
            return counted(Phase::RollingOut, &cause);
        }
        let is_left_to_users = context.controls.is_staged && context.controls.staged_strategy.is_none() && !is_rollback;
        if is_left_to_users && behind.is_some() && run.is_none_or(|run| run.state == RecordState::Failed) {
            return of_goal(Phase::Waiting, "waits for a staged run");
        }
        let stalled = self.first(|it| matches!(it, Progress::Stalled(_)));
        let has_passed = run.is_some_and(|run| is_running && run.stages.iter().all(|stage| stage.ended.is_some()));
        if has_passed && stalled.is_none() {
            return counted(Phase::RollingOut, "the run withdraws it from the clusters that are no longer picked");
        }
        let cause =
            stalled.or_else(|| self.first(|it| matches!(it, Progress::Away | Progress::LeftToMember(_)))).or(behind);
        let lacking = || format!("it has picked {} of {} clusters", picked.clusters.len(), picked.wanted.max(1));
        counted(Phase::Stalled, &cause.unwrap_or_else(lacking))
    }
}
