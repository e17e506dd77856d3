//! For each cluster in the schedule: what it has, how that is doing, and what it should move to. Nothing here decides
//! whether it moves.

mod cluster;

use std::sync::Arc;

pub use cluster::{Blocked, ClusterPlan, Move, Next, position_of};
use leeway_api::schedule::{ClusterState, Schedule};

use super::NeedsReads;
use super::context::Context;
use super::departures::Departures;
use super::goal::Goal;
use super::health::{self, Version};
use super::inherited::Comparisons;
use super::output::{Output, Removals, lost_by_stock_agent};
use super::reads::all;
use super::revisions::Latest;
use super::revoked;
use crate::removal::Reason;
use crate::removal::guard::{self, Held, History};
use crate::revision::{Hold, Revision, Stage};
use crate::rollout::Health;

/// A placement once its picks, its goal and its departures are settled.
pub struct Rollout<'a> {
    pub context: &'a Context<'a>,
    pub schedule: &'a Schedule,
    pub latest: &'a Latest,
    pub goal: &'a Goal,
    pub departures: &'a Departures,
    pub comparisons: Comparisons,
}

impl<'a> Rollout<'a> {
    pub fn new(
        context: &'a Context,
        schedule: &'a Schedule,
        latest: &'a Latest,
        goal: &'a Goal,
        departures: &'a Departures,
    ) -> Self {
        Self { context, schedule, latest, goal, departures, comparisons: Comparisons::default() }
    }

    /// The plans are in the order of the clusters' names.
    pub fn assess(&self) -> Result<Vec<ClusterPlan<'a>>, NeedsReads> {
        let context = self.context;
        let entries = self.schedule.clusters.iter();
        let clusters: Vec<_> = entries.filter_map(|(name, entry)| Some((context.cluster(name)?, entry))).collect();
        // The warnings are about the latest revision, and a planned run's status names its overrides.
        let planned = self.schedule.other_runs.iter().filter(|run| !run.has_ended());
        let planned = all(planned.map(|run| self.revision(run.revision)))?;
        for revision in planned.into_iter().flatten().chain([&self.latest.revision, &self.goal.revision]) {
            let picked = clusters.iter().filter(|(_, entry)| entry.state.is_picked());
            all(picked.map(|(view, _)| context.reads.render(revision, &view.member.cluster)))?;
        }

        let mut plans = all(clusters.into_iter().map(|(view, entry)| {
            let mut plan = ClusterPlan::new(context, view, entry.clone());
            if entry.state.is_picked() {
                self.assess_picked(&mut plan)?;
            } else {
                self.assess_unpicked(&mut plan);
            }
            Ok(plan)
        }))?;
        self.guard_withdrawals(&mut plans);
        Ok(plans)
    }

    fn assess_picked(&self, plan: &mut ClusterPlan) -> Result<(), NeedsReads> {
        let Self { context, schedule, latest, goal, .. } = self;
        let is_staged = context.controls.is_staged;
        plan.next = match Output::of(self, plan.view, &goal.revision, &goal.strategy)? {
            Err(hold) => Next::Blocked(Blocked::Failed(hold)),
            Ok(output) => {
                let output = plan.wanted.insert(output.into()).clone();
                // In a staged placement, even a revision that changes nothing waits for the cluster's stage.
                if !is_staged || plan.revision().is_none_or(|number| number == goal.number) {
                    plan.catch_up(self);
                }
                self.next_towards(plan, goal.number, output)
            }
        };
        if goal.goes_back && matches!(plan.next, Next::Blocked(Blocked::MassRemoval(_))) {
            self.go_back_without_removing(plan)?;
        }
        if plan.current.is_none() {
            plan.current = self.render_target(plan)?;
        }
        if latest.delay.is_some() && !is_staged && schedule.rollback.is_none() {
            plan.next = Next::Blocked(Blocked::RevisionPending);
        }
        let version = if matches!(plan.next, Next::Nothing) { Version::Current } else { Version::Outdated };
        plan.health = match &plan.entry.target {
            None => Health::Pending,
            // The Works are about to change, so what is reported of them no longer counts.
            Some(_) if plan.view.has_live_works() && plan.has_unwritten_target() => Health::Pending,
            Some(target) => {
                plan.problem = health::problem(context, plan.view, target);
                health::of_cluster(context, plan.view, Some(target), version)
            }
        };
        if let Some(target) = &mut plan.entry.target {
            target.is_starting &= plan.health != Health::Ready;
        }
        Ok(())
    }

    /// A rollback whose removals wait for approval still takes the rest back, such as a bad image.
    fn go_back_without_removing(&self, plan: &mut ClusterPlan) -> Result<(), NeedsReads> {
        let goal = self.goal;
        let Ok(output) = Output::with(self, plan.view, &goal.revision, &goal.strategy, Removals::Wait)? else {
            return Ok(());
        };
        let output = Arc::new(output);
        if plan.entry.target.as_ref().is_some_and(|target| target.digest == output.digest) {
            plan.current = Some(output);
        } else if let next @ Next::Move(_) = self.next_towards(plan, goal.number, output) {
            plan.next = next;
        }
        Ok(())
    }

    /// What it takes to bring a cluster to a revision, of which this is the output.
    pub fn next_towards(&self, plan: &ClusterPlan, revision: i64, output: Arc<Output>) -> Next {
        let context = self.context;
        let mut strategy = self.goal.strategy.clone();
        if let Some(target) = &plan.entry.target {
            // One edit may both narrow the selection and allow more. Works that still hold what it left out get nothing
            // bolder than they have.
            if !output.kept.is_empty() {
                strategy = strategy.no_bolder_than(&target.strategy);
            }
            let has_it = target.digest == output.digest || output.is_delivered(plan.view);
            if has_it && target.strategy == strategy {
                return Next::Nothing;
            }
            // An applier of 0.1 would remove the objects of a held namespace if they were missing from a new Work.
            if let Some(hold) = output.holds.first().filter(|_| !has_it && !plan.view.has_live_works()) {
                return Next::Blocked(Blocked::Failed(hold.clone()));
            }
        }
        if let Some(problem) = context.unloaded_policy(plan.view) {
            return Next::Blocked(Blocked::Failed(Hold::of_render(problem)));
        }
        if let Some(id) = revoked::regained(self, plan.view, &output) {
            let problem = format!("{id} grants more in revision {revision} than on the hub; first restore it there");
            return Next::Blocked(Blocked::Failed(Hold { stage: Stage::WorkSynchronized, message: problem }));
        }
        let placed = plan.view.placed().count();
        let deletable = output.removed.iter().filter(|(_, request)| request.reason.may_delete());
        let staying = placed.saturating_sub(output.removed.len());
        let change = guard::Change {
            removed: deletable.map(|(id, request)| (id, request.uid.as_str())).collect(),
            staying,
            added: output.objects().count().saturating_sub(staying),
        };
        match self.guard(plan, &change) {
            Ok(removals) => Next::Move(Move { revision, output, strategy, removals }),
            Err(held) => Next::Blocked(Blocked::MassRemoval(held)),
        }
    }

    fn render_target(&self, plan: &ClusterPlan) -> Result<Option<Arc<Output>>, NeedsReads> {
        // Each member that is away could be at another revision, and reading them all would serve none.
        let Some(target) = plan.entry.target.as_ref().filter(|_| !plan.view.member.is_away(self.context.now)) else {
            return Ok(None);
        };
        let Some(revision) = target.revision.map(|number| self.revision(number)).transpose()?.flatten() else {
            return Ok(None);
        };
        let output = Output::of(self, plan.view, revision, &target.strategy)?;
        Ok(output.ok().filter(|output| output.stands_for(&target.digest)).map(Arc::new))
    }

    /// None if it is lost.
    pub fn revision(&self, number: i64) -> Result<Option<&'a Arc<Revision>>, NeedsReads> {
        self.latest.or_stored(self.context, self.schedule, number)
    }

    pub fn is_good(&self, number: i64) -> bool {
        self.schedule.last_good == Some(number) || self.schedule.good(number).is_some()
    }

    fn assess_unpicked(&self, plan: &mut ClusterPlan) {
        let (context, view, reason) = (self.context, plan.view, plan.withdrawal_reason());
        plan.next = if !view.has_live_works() {
            Next::Nothing
        } else if let Some(id) = lost_by_stock_agent(context, view, reason).first() {
            Next::Blocked(Blocked::StockAgent((*id).clone()))
        } else if let Some(problem) = context.unloaded_policy(view).filter(|_| reason != Reason::Confined) {
            Next::Blocked(Blocked::Failed(Hold::of_render(problem)))
        } else if plan.entry.state == ClusterState::Withdrawing {
            Next::Nothing
        } else {
            let removed = view.placed().filter(|_| reason.may_delete()).map(|(_, object)| (object.id(), "")).collect();
            match self.guard(plan, &guard::Change { removed, staying: 0, added: 0 }) {
                Ok(_) => Next::Withdraw,
                Err(held) => Next::Blocked(Blocked::MassRemoval(held)),
            }
        };
        // A cluster whose withdrawal is blocked must not count as ready in the budget.
        if matches!(plan.next, Next::Withdraw) {
            plan.health = health::of_cluster(context, view, plan.entry.target.as_ref(), Version::Outdated);
        }
    }

    pub fn guard(&self, plan: &ClusterPlan, change: &guard::Change) -> Result<History, Held> {
        if plan.view.removes_nothing(&self.context.strategy) {
            return Ok(plan.entry.removals.clone());
        }
        guard::check(change, &plan.entry.removals, &self.context.placement.metadata, self.context.now)
    }

    fn guard_withdrawals(&self, plans: &mut [ClusterPlan]) {
        let deletes = |plan: &ClusterPlan| {
            matches!(plan.next, Next::Withdraw)
                && plan.withdrawal_reason().may_delete()
                && !plan.view.removes_nothing(&self.context.strategy)
        };
        let holding = plans.iter().filter(|plan| plan.view.has_live_works()).count();
        let withdrawn = plans.iter().filter(|plan| deletes(plan)).count();
        if let Err(held) = guard::check_withdrawal(withdrawn, holding, &self.context.placement.metadata) {
            for plan in plans.iter_mut().filter(|plan| deletes(plan)) {
                plan.next = Next::Blocked(Blocked::MassRemoval(held.clone()));
                plan.health = Health::Pending;
            }
        }
    }
}
