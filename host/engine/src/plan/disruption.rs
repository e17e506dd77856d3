//! Takes the placement off single clusters at a user's request, outside its rollout.
//!
//! | Step | Decides |
//! |---|---|
//! | [`evictions`] | The verdict on each new eviction |
//! | [`drains`] | Whether a drained cluster can go yet |
//! | [`budget`] | How many clusters must stay available |
//!
//! It runs after the strategy, so a cluster that has just been given something new does not count as available. It
//! changes only the schedule, and the next plan deletes the Works.

mod budget;
mod drains;
pub mod evictions;

use evictions::EvictionOp;
use jiff::SignedDuration;
use leeway_api::ObjectId;
use leeway_api::drain::{self, Report};
use leeway_api::removal::Reason;
use leeway_api::schedule::{ClusterState, Schedule};

use super::NeedsReads;
use super::assess::{ClusterPlan, Rollout};
use super::context::Context;
use super::output::lost_by_stock_agent;
use crate::removal::guard;
use crate::rollout::Health;

#[derive(Default)]
pub struct Disruptions {
    /// The clusters that lose the placement.
    pub evicted: Vec<String>,
    /// See [`Schedule::evictions`].
    executed: Vec<String>,
    verdicts: Vec<EvictionOp>,
    /// For each drained cluster that has the placement.
    pub drains: Vec<(String, Report)>,
}

/// Judges requests one at a time, so that each sees what the earlier ones have taken.
struct Judge<'a> {
    rollout: &'a Rollout<'a>,
    clusters: &'a [ClusterPlan<'a>],
    decided: Disruptions,
}

/// What a disruption budget says of one cluster.
enum Allowance {
    NoBudget,
    /// With why, as for the next.
    Allowed(String),
    Refused(String),
}

pub fn decide(rollout: &Rollout, clusters: &[ClusterPlan]) -> Result<Disruptions, NeedsReads> {
    let mut judge = Judge { rollout, clusters, decided: Disruptions::default() };
    evictions::judge_all(&mut judge)?;
    drains::judge_all(&mut judge)?;
    Ok(judge.decided)
}

impl Disruptions {
    /// Returns the writes to evictions, which may be made once the schedule is stored.
    pub fn record(self, context: &Context, schedule: &mut Schedule) -> Vec<EvictionOp> {
        for name in self.evicted {
            let Some(entry) = schedule.clusters.get_mut(&name) else { continue };
            entry.state = ClusterState::Withdrawing;
            entry.replaces = None;
            // A cluster that was on its way out keeps its reason, and so what that releases.
            entry.unpicked_because.get_or_insert(Reason::Evicted);
            context.requeue_after(SignedDuration::ZERO);
        }
        schedule.evictions = self.executed;
        self.verdicts
    }
}

impl Judge<'_> {
    fn is_going(&self, cluster: &ClusterPlan) -> bool {
        let name = cluster.view.name();
        cluster.entry.state == ClusterState::Withdrawing || self.decided.evicted.iter().any(|it| it == name)
    }

    /// How many clusters would be available without this one.
    fn available_beside(&self, cluster: &ClusterPlan) -> usize {
        let others = self.clusters.iter().filter(|other| other.view.name() != cluster.view.name());
        others.filter(|other| other.health == Health::Ready && !self.is_going(other)).count()
    }

    fn allowance(&self, cluster: &ClusterPlan) -> Result<Allowance, NeedsReads> {
        let Rollout { context, schedule, .. } = *self.rollout;
        // KubeFleet's API has no budget for a ResourcePlacement.
        let budget = if context.id.namespace.is_some() { None } else { context.reads.disruption_budget()? };
        let Some(budget) = budget else { return Ok(Allowance::NoBudget) };
        if cluster.view.removes_nothing(&context.strategy) {
            return Ok(Allowance::Allowed("the placement only reports differences".into()));
        }
        if cluster.problem.as_ref().is_some_and(|problem| problem.is_failure) {
            return Ok(Allowance::Allowed("the placement has failed there, so its budget does not count".into()));
        }
        let required = match budget::required(budget, &schedule.policy) {
            Ok(required) => required,
            Err(problem) => return Ok(Allowance::Refused(problem.into())),
        };
        let left = self.available_beside(cluster);
        let count = format!("the disruption budget needs {required} available clusters, and this leaves {left}");
        Ok(if left >= required { Allowance::Allowed(count) } else { Allowance::Refused(count) })
    }

    /// What a pause or the removal rules have against it.
    fn obstacle(&self, cluster: &ClusterPlan) -> Option<String> {
        let (context, view) = (self.rollout.context, cluster.view);
        let reason = cluster.entry.unpicked_because.unwrap_or(Reason::Evicted);
        if context.controls.is_paused {
            return Some(format!("the rollout is paused; to go on, run: {}", context.id.rollout_command("resume")));
        }
        if let Some(id) = lost_by_stock_agent(context, view, reason).first() {
            return Some(stock_agent_would_delete(id));
        }
        if let Some(problem) = context.unloaded_policy(view) {
            return Some(problem);
        }
        if !reason.may_delete() || (view.member.is_drained() && drain::approves_removals(&view.member.object)) {
            return None;
        }
        // With the Works' UIDs in its token, an approval does not serve again after the cluster has come back.
        let removed = view.placed().map(|(work, object)| (object.id(), work.uid())).collect();
        let held = self.rollout.guard(cluster, &guard::Change { removed, staying: 0, added: 0 }).err()?;
        Some(held.message(&context.id.kubectl_name()))
    }
}

fn stock_agent_would_delete(id: &ObjectId) -> String {
    format!("{id} should be released, and the member's stock agent would delete it")
}
