//! A rollout's phase, with a sentence that names what is in its way.

use leeway_api::progress::{self, Phase};
use leeway_api::schedule::{ClusterState, RecordState, RunRecord};

use crate::pick::Picked;
use crate::plan::assess::{Blocked, ClusterPlan, Next, Rollout};
use crate::plan::progress::Progress;
use crate::plan::revisions::Delay;
use crate::plan::strategy::Step;
use crate::removal::guard::first_few;

type Finding = (Phase, String);

/// The first of these that holds is the phase.
pub fn of(rollout: &Rollout, plans: &[ClusterPlan], step: &Step, picked: &Picked) -> Finding {
    let summary = Summary::new(rollout, plans, step, picked);
    (summary.obstacle())
        .or_else(|| summary.unreleased_edit())
        .or_else(|| summary.failure())
        .or_else(|| summary.completion())
        .or_else(|| summary.wait())
        .unwrap_or_else(|| summary.stall())
}

struct Summary<'a> {
    rollout: &'a Rollout<'a>,
    plans: &'a [ClusterPlan<'a>],
    step: &'a Step,
    picked: &'a Picked,
    /// Of the picked clusters.
    progress: Vec<(&'a ClusterPlan<'a>, Progress)>,
    ready: usize,
    is_rollback: bool,
    /// The staged run that is under way.
    run: Option<&'a RunRecord>,
}

impl<'a> Summary<'a> {
    fn new(rollout: &'a Rollout, plans: &'a [ClusterPlan], step: &'a Step, picked: &'a Picked) -> Self {
        let clusters = plans.iter().filter(|cluster| cluster.entry.state.is_picked());
        let progress: Vec<_> = clusters.map(|cluster| (cluster, Progress::of(rollout, cluster))).collect();
        let ready = progress.iter().filter(|(_, progress)| *progress == Progress::Ready).count();
        let run = step.run.as_ref().or(rollout.schedule.run.as_ref()).filter(|run| run.state == RecordState::Started);
        Self { rollout, plans, step, picked, progress, ready, is_rollback: rollout.schedule.rollback.is_some(), run }
    }

    /// What keeps the hub itself from going on.
    fn obstacle(&self) -> Option<Finding> {
        let Rollout { context, latest, goal, .. } = *self.rollout;
        if let Some(problem) = &goal.problem {
            return Some((Phase::Stalled, problem.clone()));
        }
        if let Some(failure) = context.staged_failure.filter(|_| self.run.is_some()) {
            return Some(self.of_goal(Phase::Stalled, &format!("waits, since its run cannot be written: {failure}")));
        }
        Some(match latest.delay.as_ref().filter(|_| !self.is_rollback)? {
            Delay::Brief => self.of_latest(Phase::RollingOut, "is about to be followed by another"),
            Delay::Rename(other) => self.of_latest(Phase::Stalled, &format!("waits, as {other} has its overrides")),
        })
    }

    /// How the clusters fare on the last run's revision says nothing about an edit that they lack.
    fn unreleased_edit(&self) -> Option<Finding> {
        let Rollout { context, latest, goal, .. } = *self.rollout;
        if self.is_rollback || (goal.number == latest.number && goal.strategy == context.strategy) {
            return None;
        }
        let (phase, mut words) = if context.controls.is_paused {
            (Phase::Paused, "waits, since the rollout is paused".into())
        } else if self.run.is_none() {
            self.step.wait.clone().unwrap_or((Phase::Waiting, "waits for a staged run".into()))
        } else {
            return None;
        };
        if goal.number != latest.number && goal.strategy == context.strategy && self.is_ready() {
            words += &progress::meanwhile(goal.number);
        }
        Some(self.of_latest(phase, &words))
    }

    /// Whether the placement has all its clusters, each is ready on the goal, and no run is under way.
    fn is_ready(&self) -> bool {
        let has_clusters = self.picked.clusters.len() >= self.picked.wanted
            && (self.ready > 0 || self.rollout.schedule.policy.number_of_clusters == Some(0));
        has_clusters && self.ready == self.progress.len() && self.run.is_none()
    }

    fn failure(&self) -> Option<Finding> {
        let failed = self.first(|it| matches!(it, Progress::Failed(_))).map(|cause| format!("failed on {cause}"));
        let unrendered = || self.first(|it| matches!(it, Progress::Unrendered(_)));
        let words = failed.or_else(|| Some(format!("cannot be delivered to {}", unrendered()?)))?;
        Some(self.of_goal(Phase::Failed, &words))
    }

    fn completion(&self) -> Option<Finding> {
        let Rollout { context, latest, goal, .. } = *self.rollout;
        if !self.is_ready() {
            return None;
        }
        let is_latest = goal.number == latest.number && latest.delay.is_none();
        if is_latest && goal.strategy != context.strategy {
            return Some(self.counted(Phase::Stalled, &["its applyStrategy waits for the rollback to end"]));
        }
        if !self.step.evicted.is_empty() {
            let going = format!("it is being taken off {}", first_few(self.step.evicted.iter()));
            return Some(self.counted(Phase::RollingOut, &[&going]));
        }
        if let Some(problem) = context.refused_policy.filter(|_| !self.is_rollback) {
            return Some(self.counted(Phase::Stalled, &[problem]));
        }
        let leavers = self.plans.iter().filter(|plan| plan.entry.state == ClusterState::Unscheduled);
        let leavers = first_few(leavers.map(|plan| plan.view.name()));
        let leaving = format!("it has yet to be withdrawn from {leavers}");
        let mut remarks = Vec::new();
        if goal.strategy.only_reports() {
            remarks.push("it is only compared there");
        }
        if !leavers.is_empty() {
            remarks.push(&leaving);
        }
        Some(self.counted(if is_latest { Phase::Complete } else { Phase::RolledBack }, &remarks))
    }

    /// What will end by itself, or by a step that users have kept for themselves.
    fn wait(&self) -> Option<Finding> {
        let controls = &self.rollout.context.controls;
        let behind = self.first(|it| *it == Progress::Behind);
        if controls.is_paused && !self.is_rollback && (behind.is_some() || self.run.is_some()) {
            return Some(self.counted(Phase::Paused, &["the rollout is paused"]));
        }
        if let Some((phase, words)) = &self.step.wait {
            return Some(self.of_goal(*phase, words));
        }
        if let Some(cause) = self.first(|it| matches!(it, Progress::Pending(_))) {
            return Some(self.counted(Phase::RollingOut, &[&cause]));
        }
        let users_start_runs = controls.is_staged && controls.staged_strategy.is_none() && !self.is_rollback;
        if let Some(cause) = behind.filter(|_| users_start_runs && self.run.is_none()) {
            return Some(self.of_goal(Phase::Waiting, &format!("waits for a staged run; {cause}")));
        }
        let is_going = |plan: &ClusterPlan| plan.entry.state == ClusterState::Withdrawing;
        let is_in_last_stage = self.run.is_some_and(|run| run.stages.iter().all(|stage| stage.ended.is_some()));
        (is_in_last_stage && self.plans.iter().any(is_going))
            .then(|| self.counted(Phase::RollingOut, &["its run withdraws it from the clusters that are not picked"]))
    }

    fn stall(&self) -> Finding {
        let is_held = |plan: &&ClusterPlan| matches!(plan.next, Next::Blocked(Blocked::MassRemoval(_)));
        let held = || self.plans.iter().find(is_held).map(|plan| format!("{}: its removal is held", plan.view.name()));
        let cause = (self.first(|it| matches!(it, Progress::Stalled(_))))
            .or_else(|| self.first(|it| matches!(it, Progress::Away | Progress::LeftToMember(_))))
            .or_else(|| self.first(|it| *it == Progress::Behind))
            .or_else(held);
        let (have, wanted) = (self.picked.clusters.len(), self.picked.wanted.max(1));
        self.counted(Phase::Stalled, &[&cause.unwrap_or_else(|| format!("it has picked {have} of {wanted} clusters"))])
    }

    /// The first cluster that is so, and its cause.
    fn first(&self, is: impl Fn(&Progress) -> bool) -> Option<String> {
        let (cluster, progress) = self.progress.iter().find(|(_, progress)| is(progress))?;
        let cause = match (&cluster.next, progress.cause()) {
            (_, Some(cause)) => cause,
            (Next::Blocked(Blocked::ByStrategy(why)), None) => why,
            _ => "it waits for its turn",
        };
        Some(format!("{}: {cause}", cluster.view.name()))
    }

    fn of_goal(&self, phase: Phase, words: &str) -> Finding {
        (phase, progress::about(self.rollout.goal.number, words))
    }

    fn of_latest(&self, phase: Phase, words: &str) -> Finding {
        (phase, progress::about(self.rollout.latest.number, words))
    }

    fn counted(&self, phase: Phase, remarks: &[&str]) -> Finding {
        let counts = progress::counts(self.ready, self.progress.len());
        self.of_goal(phase, &[&[counts.as_str()], remarks].concat().join("; "))
    }
}
