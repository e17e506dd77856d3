//! For each cluster in the schedule: what it has, how that is doing, and what it should move to. Nothing here decides
//! whether it moves.

use std::sync::Arc;

use jiff::Timestamp;
use leeway_api::condition::to_the_second;
use leeway_api::schedule::{ClusterEntry, ClusterState, Schedule, Target};
use leeway_api::strategy::ApplyStrategy;

use super::NeedsReads;
use super::context::{ClusterView, Context};
use super::departures::Departures;
use super::health::{self, Version};
use super::inherited::Comparisons;
use super::output::{Output, lost_by_stock_agent};
use super::reads::all;
use super::revisions::Latest;
use crate::removal::Reason;
use crate::removal::guard::{self, Held, History};
use crate::revision::{Hold, Revision};
use crate::rollout::Health;

/// A placement once its picks, its latest revision and its departures are settled.
pub struct Rollout<'a> {
    pub context: &'a Context<'a>,
    pub schedule: &'a Schedule,
    pub latest: &'a Latest,
    pub departures: &'a Departures,
    pub comparisons: Comparisons,
}

pub struct ClusterPlan<'a> {
    pub view: ClusterView<'a>,
    pub entry: ClusterEntry,
    /// What its target renders. None if that cannot be rendered as it was, and the manifests then stay as they are.
    pub current: Option<Arc<Output>>,
    /// What the latest revision renders for a picked cluster.
    pub latest: Option<Arc<Output>>,
    pub health: Health,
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
    revision: i64,
    output: Arc<Output>,
    strategy: ApplyStrategy,
    /// The cluster's history of removals after the move, for the mass-removal guard.
    removals: History,
}

pub enum Blocked {
    /// The latest revision cannot be delivered there.
    Failed(Hold),
    MassRemoval(Held),
    /// The member's stock agent would delete what should be released.
    StockAgent(leeway_api::ObjectId),
    /// A newer revision is about to be cut.
    RevisionPending,
    /// The rollout strategy has it wait, with why. Status shows those words.
    ByStrategy(String),
}

impl<'a> Rollout<'a> {
    pub fn new(context: &'a Context, schedule: &'a Schedule, latest: &'a Latest, departures: &'a Departures) -> Self {
        Self { context, schedule, latest, departures, comparisons: Comparisons::default() }
    }

    pub fn assess(&self) -> Result<Vec<ClusterPlan<'a>>, NeedsReads> {
        let context = self.context;
        let entries = self.schedule.clusters.iter();
        let clusters: Vec<_> = entries.filter_map(|(name, entry)| Some((context.cluster(name)?, entry))).collect();
        let picked = clusters.iter().filter(|(_, entry)| entry.state.is_picked());
        all(picked.map(|(view, _)| context.reads.render(&self.latest.revision, &view.member.cluster)))?;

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
        let Self { context, latest, .. } = self;
        plan.next = match Output::of(self, plan.view, &latest.revision, &context.strategy)? {
            Err(hold) => Next::Blocked(Blocked::Failed(hold)),
            Ok(output) => {
                let output = plan.latest.insert(output.into()).clone();
                plan.catch_up(self, &output);
                self.next_towards(plan, latest.number, output)
            }
        };
        if plan.current.is_none() {
            plan.current = self.render_target(plan)?;
        }
        if latest.delay.is_some() {
            plan.next = Next::Blocked(Blocked::RevisionPending);
        }
        let version = if matches!(plan.next, Next::Nothing) { Version::Current } else { Version::Outdated };
        plan.health = match &plan.entry.target {
            None => Health::Pending,
            // The Works are about to change, so what is reported of them no longer counts.
            Some(_) if plan.view.has_live_works() && plan.has_unwritten_target() => Health::Pending,
            Some(target) => health::of_cluster(context, plan.view, target.since.0, version),
        };
        if let Some(target) = &mut plan.entry.target {
            target.is_starting &= plan.health != Health::Ready;
        }
        Ok(())
    }

    /// What it takes to bring a cluster to a revision, of which this is the output.
    pub fn next_towards(&self, plan: &ClusterPlan, revision: i64, output: Arc<Output>) -> Next {
        let context = self.context;
        let mut strategy = context.strategy.clone();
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
        Ok(output.ok().filter(|output| output.digest == target.digest).map(Arc::new))
    }

    /// None if it is lost.
    pub fn revision(&self, number: i64) -> Result<Option<&'a Arc<Revision>>, NeedsReads> {
        if number == self.latest.number {
            return Ok(Some(&self.latest.revision));
        }
        Ok(self.schedule.revision(number).map(|stored| self.context.reads.revision(stored)).transpose()?.flatten())
    }

    fn assess_unpicked(&self, plan: &mut ClusterPlan) {
        let (context, view, reason) = (self.context, plan.view, plan.withdrawal_reason());
        plan.next = if !view.has_live_works() {
            Next::Nothing
        } else if let Some(id) = lost_by_stock_agent(context, view, reason).first() {
            Next::Blocked(Blocked::StockAgent((*id).clone()))
        } else if let Some(problem) = context.unloaded_policy(view) {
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
            let since = plan.entry.target.as_ref().map_or(Timestamp::UNIX_EPOCH, |target| target.since.0);
            plan.health = health::of_cluster(context, view, since, Version::Outdated);
        }
    }

    fn guard(&self, plan: &ClusterPlan, change: &guard::Change) -> Result<History, Held> {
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

impl<'a> ClusterPlan<'a> {
    fn new(context: &Context, view: ClusterView<'a>, mut entry: ClusterEntry) -> Self {
        // What makes Leeway write less reaches every cluster at once.
        if let Some(target) = &mut entry.target {
            if context.strategy.only_reports() && !target.strategy.only_reports() {
                let health = health::of_cluster(context, view, target.since.0, Version::Current);
                target.unready_on = (health != Health::Ready).then(|| target.revision.unwrap_or(0));
            }
            target.strategy = context.strategy.clone().no_bolder_than(&target.strategy);
        }
        Self { view, entry, current: None, latest: None, health: Health::Pending, next: Next::Nothing }
    }

    /// Gives the cluster the latest revision if that changes nothing there, which takes no rollout.
    fn catch_up(&mut self, rollout: &Rollout, output: &Arc<Output>) {
        let is_on_trial = self.is_on_trial(rollout);
        let Some(target) = &mut self.entry.target else { return };
        // A held namespace keeps the old target's manifests, so Works that match the output prove nothing then.
        if target.digest == output.digest || (output.holds.is_empty() && output.is_delivered(self.view)) {
            // A cluster that a revision does not change is no evidence for it.
            if target.revision.replace(rollout.latest.number) != Some(rollout.latest.number) {
                target.was_ready = is_on_trial;
            }
            target.digest.clone_from(&output.digest);
            self.current = Some(output.clone());
        }
    }

    fn has_unwritten_target(&self) -> bool {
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

    /// Takes the next step, whatever the budget. The schedule records it before any Work changes.
    pub fn proceed(&mut self, rollout: &Rollout) {
        match std::mem::replace(&mut self.next, Next::Nothing) {
            Next::Move(Move { revision, output, strategy, removals }) => {
                let is_applied = !strategy.only_reports();
                // Under `ReportDiff` a cluster goes on running what it had.
                let running = self.entry.target.as_ref().filter(|_| !is_applied);
                self.entry.target = Some(Target {
                    revision: Some(revision),
                    digest: output.digest.clone(),
                    strategy,
                    since: running.map_or_else(|| to_the_second(rollout.context.now), |it| it.since.clone()),
                    was_ready: self.is_on_trial(rollout) || (is_applied && self.health == Health::Ready),
                    is_starting: self.entry.target.is_none() && revision < rollout.latest.number,
                    unready_on: running.and_then(|it| it.unready_on),
                });
                self.entry.state = ClusterState::Bound;
                self.entry.removals = removals;
                self.current = Some(output);
                self.health = Health::Pending;
            }
            Next::Withdraw => self.entry.state = ClusterState::Withdrawing,
            other => self.next = other,
        }
    }
}
