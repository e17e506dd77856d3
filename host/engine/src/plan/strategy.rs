//! Chooses what moves clusters in this plan, and lets a pause or a rollback have its say first.

use std::cmp::Ordering;

use jiff::SignedDuration;
use leeway_api::progress::Phase;
use leeway_api::schedule::{Good, Rollback, RunRecord, Schedule};

use super::assess::{ClusterPlan, Rollout};
use super::{NeedsReads, last_good, newcomers, rollback, rolling, staged};

const PAUSED: &str = "the rollout is paused";

/// What a strategy has to say and to remember, beside the clusters that it has moved.
#[derive(Default)]
pub struct Step {
    /// What the rollout waits for, if that is not a cluster. The words follow "revision N".
    pub wait: Option<(Phase, String)>,
    /// Set if the goal has proved good.
    pub good: Option<Good>,
    pub rollback: Option<Rollback>,
    /// The run as it now stands, or one that follows it.
    pub run: Option<RunRecord>,
    /// The clusters that an eviction or a drain takes after the strategy's turn.
    pub evicted: Vec<String>,
}

/// `wanted` is the number of clusters that the placement asks for.
pub fn advance(rollout: &Rollout, clusters: &mut [ClusterPlan], wanted: usize) -> Result<Step, NeedsReads> {
    let controls = &rollout.context.controls;
    if let Some(problem) = &rollout.goal.problem {
        clusters.iter_mut().for_each(|cluster| cluster.hold(problem));
        return Ok(Step::default());
    }
    if let Some(rollback) = rollback::automatic(rollout, clusters) {
        clusters.iter_mut().for_each(|cluster| cluster.hold("the revision has failed, and is rolled back"));
        rollout.context.requeue_after(SignedDuration::ZERO);
        return Ok(Step { rollback: Some(rollback), ..Step::default() });
    }
    if rollout.goal.goes_back {
        newcomers::confine(rollout, clusters)?;
    }
    let is_rollback = rollout.schedule.rollback.is_some();
    if controls.is_staged && !is_rollback {
        return staged::advance(rollout, clusters);
    }
    if controls.is_staged {
        staged::confine_rollback(rollout, clusters);
    }
    let is_good = last_good::is_proven(rollout, clusters) && last_good::has_lasted(rollout);
    if controls.is_paused {
        // A rollback is nothing new, and is what a user who has paused a bad rollout does next.
        let may_move = |cluster: &ClusterPlan| is_rollback && follows_rollback(rollout, cluster);
        clusters.iter_mut().filter(|cluster| !may_move(cluster)).for_each(|cluster| cluster.hold(PAUSED));
    }
    rolling::advance(rollout, clusters, wanted)?;
    // A staged rollback opens no stage, so it leaves the revision as partial and as unapproved as it was.
    let strategy = rollout.goal.strategy.clone();
    let good = is_good.then(|| Good {
        stages: Vec::new(),
        is_partial: controls.is_staged,
        lacks_approval: controls.is_staged,
        strategy,
    });
    Ok(Step { good, ..Step::default() })
}

/// Whether the cluster has a later revision than the rollback's, or a user's earlier undo took it too far back.
fn follows_rollback(rollout: &Rollout, cluster: &ClusterPlan) -> bool {
    let Some(target) = cluster.entry.target.as_ref().filter(|_| cluster.entry.state.is_picked()) else { return false };
    match target.revision.cmp(&Some(rollout.goal.number)) {
        Ordering::Greater => true,
        Ordering::Equal => false,
        Ordering::Less => target.is_rollback && rollout.context.controls.rollback_to.is_some(),
    }
}

impl Step {
    /// `goal` is the number of the revision that the step was about.
    pub fn record(self, schedule: &mut Schedule, goal: i64) {
        if let Some(good) = self.good {
            last_good::record(schedule, goal, good);
        }
        if let Some(rollback) = self.rollback {
            rollback::begin(schedule, rollback);
        }
        if let Some(run) = self.run {
            staged::make_current(schedule, run);
        }
    }
}
