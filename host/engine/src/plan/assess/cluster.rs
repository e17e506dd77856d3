//! One cluster in a plan, and the steps that a strategy can have it take.

use std::sync::Arc;

use leeway_api::condition::to_the_second;
use leeway_api::schedule::{ClusterEntry, ClusterState, Target};
use leeway_api::strategy::ApplyStrategy;

use super::Rollout;
use crate::plan::context::{ClusterView, Context};
use crate::plan::health::{self, Problem, Version};
use crate::plan::output::Output;
use crate::removal::Reason;
use crate::removal::guard::{Held, History};
use crate::revision::Hold;
use crate::rollout::Health;

pub struct ClusterPlan<'a> {
    pub view: ClusterView<'a>,
    pub entry: ClusterEntry,
    /// What its target renders. None if that cannot be rendered as it was, and the manifests then stay as they are.
    pub current: Option<Arc<Output>>,
    /// What the goal renders for a picked cluster.
    pub wanted: Option<Arc<Output>>,
    pub health: Health,
    /// What its agent says is wrong with its target.
    pub problem: Option<Problem>,
    pub next: Next,
}

/// What has yet to happen to a cluster. A strategy takes a `Move` or a `Withdraw`, or leaves it waiting.
pub enum Next {
    Nothing,
    Move(Move),
    Withdraw,
    Blocked(Blocked),
}

pub struct Move {
    pub(super) revision: i64,
    pub(super) output: Arc<Output>,
    pub(super) strategy: ApplyStrategy,
    /// The cluster's history of removals after the move, for the mass-removal guard.
    pub(super) removals: History,
}

pub enum Blocked {
    /// The goal cannot be delivered there.
    Failed(Hold),
    MassRemoval(Held),
    /// The member's stock agent would delete what should be released.
    StockAgent(leeway_api::ObjectId),
    /// A newer revision is about to be cut.
    RevisionPending,
    /// The rollout strategy has it wait, with why. Status shows those words.
    ByStrategy(String),
}

pub fn position_of(clusters: &[ClusterPlan], name: &str) -> Option<usize> {
    clusters.binary_search_by(|cluster| cluster.view.name().cmp(name)).ok()
}

impl<'a> ClusterPlan<'a> {
    pub(super) fn new(context: &Context, view: ClusterView<'a>, mut entry: ClusterEntry) -> Self {
        // What makes Leeway write less reaches every cluster at once.
        if let Some(target) = &mut entry.target {
            if context.strategy.only_reports() && !target.strategy.only_reports() {
                let health = health::of_cluster(context, view, Some(target), Version::Current);
                target.unready_on = (health != Health::Ready).then(|| target.revision.unwrap_or(0));
            }
            target.strategy = context.strategy.clone().no_bolder_than(&target.strategy);
        }
        Self { view, entry, current: None, wanted: None, health: Health::Pending, problem: None, next: Next::Nothing }
    }

    /// The number of its target's revision.
    pub fn revision(&self) -> Option<i64> {
        self.entry.target.as_ref()?.revision
    }

    /// The last good revision that it has been given.
    fn last_good(&self, rollout: &Rollout) -> Option<i64> {
        let target = self.entry.target.as_ref()?;
        target.revision.filter(|number| rollout.is_good(*number)).or(target.came_from)
    }

    pub fn has_goal(&self, rollout: &Rollout) -> bool {
        self.revision() == Some(rollout.goal.number) && matches!(self.next, Next::Nothing)
    }

    /// Gives the cluster the goal if that changes nothing there, which takes no rollout.
    pub fn catch_up(&mut self, rollout: &Rollout) {
        let (is_on_trial, is_suspect) = (self.is_on_trial(rollout), self.is_suspect(rollout));
        let last_good = self.last_good(rollout);
        let (Some(target), Some(output)) = (&mut self.entry.target, &self.wanted) else { return };
        // A held namespace keeps the old target's manifests, so Works that match the output prove nothing then.
        if target.digest == output.digest || (output.holds.is_empty() && output.is_delivered(self.view)) {
            // A cluster that a revision does not change is no evidence for it.
            if target.revision.replace(rollout.goal.number) != Some(rollout.goal.number) {
                target.was_ready = is_on_trial;
                target.was_sound = is_suspect;
                target.came_from = last_good;
                target.is_rollback &= rollout.goal.goes_back;
            }
            target.digest.clone_from(&output.digest);
            self.current = Some(output.clone());
        }
    }

    pub(super) fn has_unwritten_target(&self) -> bool {
        let (Some(current), Some(target)) = (&self.current, &self.entry.target) else { return false };
        let strategy = self.view.strategy_for_works(&target.strategy);
        !current.is_delivered(self.view) || self.view.live_works().any(|work| work.strategy != strategy)
    }

    pub fn withdrawal_reason(&self) -> Reason {
        self.entry.unpicked_because.unwrap_or(Reason::Unrequested)
    }

    /// Whether the cluster was ready, and has since been given a revision that is not yet good.
    pub fn is_on_trial(&self, rollout: &Rollout) -> bool {
        let target = self.entry.target.as_ref();
        target.is_some_and(|target| target.was_ready && target.revision > rollout.schedule.last_good)
    }

    /// Whether a failure of the cluster would be the fault of a revision that is not yet good.
    pub fn is_suspect(&self, rollout: &Rollout) -> bool {
        let was_sound = self.entry.target.as_ref().is_some_and(|target| target.was_sound);
        was_sound && self.revision().is_some_and(|number| !rollout.is_good(number))
    }

    /// Whether its target had worked, and has been unavailable for less than `unavailablePeriodSeconds`.
    pub fn is_relapsing(&self) -> bool {
        self.problem.is_some() && self.health == Health::Pending
    }

    /// Keeps it from taking its next step, if it has one.
    pub fn hold(&mut self, why: &str) {
        // One that is to be withdrawn must not count as ready in the budget.
        if matches!(self.next, Next::Withdraw) {
            self.health = Health::Pending;
        }
        if matches!(self.next, Next::Move(_) | Next::Withdraw) {
            self.wait(why);
        }
    }

    pub fn wait(&mut self, why: &str) {
        self.next = Next::Blocked(Blocked::ByStrategy(why.to_owned()));
    }

    /// Takes the next step, whatever the budget. The schedule records it before any Work changes.
    pub fn proceed(&mut self, rollout: &Rollout) {
        match std::mem::replace(&mut self.next, Next::Nothing) {
            Next::Move(Move { revision, output, strategy, removals }) => {
                let is_applied = !strategy.only_reports();
                // Under `ReportDiff` a cluster goes on running what it had.
                let running = self.entry.target.as_ref().filter(|_| !is_applied);
                let is_sound = self.entry.target.is_some() && !self.problem.as_ref().is_some_and(|it| it.is_failure);
                self.entry.target = Some(Target {
                    revision: Some(revision),
                    digest: output.digest.clone(),
                    strategy,
                    since: running.map_or_else(|| to_the_second(rollout.context.now), |it| it.since.clone()),
                    was_ready: self.is_on_trial(rollout) || (is_applied && self.health == Health::Ready),
                    was_sound: self.is_suspect(rollout) || (is_applied && is_sound),
                    came_from: self.last_good(rollout),
                    earliest: self.entry.target.as_ref().map_or(Some(revision), |it| it.earliest.min(Some(revision))),
                    is_rollback: rollout.goal.goes_back,
                    is_starting: self.entry.target.is_none() && revision != rollout.goal.number,
                    unready_on: running.and_then(|it| it.unready_on),
                });
                self.entry.state = ClusterState::Bound;
                self.entry.removals = removals;
                self.current = Some(output);
                self.health = Health::Pending;
                self.problem = None;
            }
            Next::Withdraw => self.entry.state = ClusterState::Withdrawing,
            other => self.next = other,
        }
    }
}
