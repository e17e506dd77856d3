//! The strategy `RollingUpdate`: moves clusters towards the latest revision as fast as their health allows.
//!
//! A strategy only calls [`ClusterPlan::proceed`] on the clusters that may move now. The steps after it do the rest.

mod newcomers;

use leeway_api::schedule::ClusterState;

use super::NeedsReads;
use super::assess::{Blocked, ClusterPlan, Next, Rollout};
use super::context::POLL;
use crate::rollout::{self, Candidate, Change, Health};

/// `wanted` is the number of clusters that the placement asks for. Returns the last good revision.
pub fn advance(rollout: &Rollout, clusters: &mut [ClusterPlan], wanted: usize) -> Result<Option<i64>, NeedsReads> {
    let context = rollout.context;
    let last_good = if is_proven(rollout, clusters) { Some(rollout.latest.number) } else { rollout.schedule.last_good };
    if last_good != Some(rollout.latest.number) && is_under_way(rollout, clusters) {
        newcomers::redirect(rollout, clusters, last_good)?;
    }
    let candidates: Vec<Candidate> = clusters.iter().map(|cluster| candidate(rollout, cluster)).collect();
    for (cluster, is_admitted) in clusters.iter_mut().zip(rollout::admit(&candidates, wanted, &context.rolling)) {
        if is_admitted {
            cluster.proceed(context.now, last_good);
        } else if matches!(cluster.next, Next::Move(_) | Next::Withdraw) {
            context.requeue_after(POLL);
        }
    }
    Ok(last_good)
}

fn candidate(rollout: &Rollout, cluster: &ClusterPlan) -> Candidate {
    let target = cluster.entry.target.as_ref();
    // `ReportDiff` hides how a cluster is doing. Those that a rollout had reached may be down, and so resume first.
    let resumes = target.is_some_and(|it| it.strategy.only_reports()) && is_on_trial(rollout, cluster);
    let revision = target.filter(|_| !resumes).and_then(|target| target.revision);
    let is_gone = !cluster.entry.state.is_picked() && !cluster.view.has_live_works();
    let (change, health) = match &cluster.next {
        // A dead cluster never finishes its removal, and must not keep another from taking its place.
        _ if is_gone && cluster.view.member.is_away(rollout.context.now) => (Change::Remove, Health::Away),
        // It waits for the rollout, so the rollout must not wait for it.
        Next::Blocked(Blocked::AwaitingRollout) => (Change::None, Health::Away),
        Next::Move(_) if target.is_none() => (Change::Add, cluster.health),
        Next::Move(_) if newcomers::is_starting(rollout, cluster) => (Change::Update, Health::Degraded),
        Next::Move(_) => (Change::Update, cluster.health),
        Next::Withdraw => (Change::Remove, cluster.health),
        Next::Nothing | Next::Blocked(_) => (Change::None, cluster.health),
    };
    Candidate { change, health, revision }
}

/// The picked clusters that have the placement and are within reach.
fn holders<'a>(rollout: &'a Rollout, clusters: &'a [ClusterPlan]) -> impl Iterator<Item = &'a ClusterPlan<'a>> {
    let is_holder =
        |cluster: &&ClusterPlan| cluster.entry.state == ClusterState::Bound && cluster.health != Health::Away;
    clusters.iter().filter(is_holder).filter(|_| !rollout.context.strategy.only_reports())
}

/// Whether the cluster was ready before, and so has put a revision that is not yet good to the test.
fn is_on_trial(rollout: &Rollout, cluster: &ClusterPlan) -> bool {
    cluster.entry.target.as_ref().is_some_and(|target| target.was_ready && target.revision > rollout.schedule.last_good)
}

/// Whether the latest revision has reached every cluster that it can, and most of those that it changed are ready again.
fn is_proven(rollout: &Rollout, clusters: &[ClusterPlan]) -> bool {
    let (mut ready, mut passed, mut failed) = (0, 0, 0);
    for cluster in holders(rollout, clusters) {
        if matches!(cluster.next, Next::Move(_) | Next::Blocked(Blocked::Delayed)) {
            return false;
        }
        let has_latest = cluster.entry.target.as_ref().is_some_and(|it| it.revision == Some(rollout.latest.number));
        let is_ready = has_latest && cluster.health == Health::Ready;
        ready += usize::from(is_ready);
        if is_on_trial(rollout, cluster) {
            passed += usize::from(is_ready);
            failed += usize::from(!is_ready);
        }
    }
    ready > 0 && (failed == 0 || passed > failed)
}

/// Whether some cluster is waiting for the latest revision, or has stopped being ready on the way to it.
fn is_under_way(rollout: &Rollout, clusters: &[ClusterPlan]) -> bool {
    holders(rollout, clusters).any(|cluster| {
        matches!(cluster.next, Next::Move(_)) || (is_on_trial(rollout, cluster) && cluster.health != Health::Ready)
    })
}
