//! The strategy `RollingUpdate`: moves clusters towards the goal as fast as their health allows.
//!
//! A strategy only calls [`ClusterPlan::proceed`] on the clusters that may move now. The steps after it do the rest.

use super::assess::{Blocked, ClusterPlan, Next, Rollout};
use super::context::POLL;
use super::{NeedsReads, confined, health, last_good, newcomers};
use crate::rollout::{self, Candidate, Change, Health};

/// `wanted` is the number of clusters that the placement asks for.
pub fn advance(rollout: &Rollout, clusters: &mut [ClusterPlan], wanted: usize) -> Result<(), NeedsReads> {
    let context = rollout.context;
    if rollout.schedule.rollback.is_none() && last_good::is_rollout_under_way(rollout, clusters) {
        newcomers::redirect(rollout, clusters)?;
    }
    let candidates: Vec<Candidate> = clusters.iter().map(|cluster| candidate(rollout, cluster)).collect();
    for (cluster, is_admitted) in clusters.iter_mut().zip(rollout::admit(&candidates, wanted, &context.rolling)) {
        if is_admitted {
            cluster.proceed(rollout);
        } else if matches!(cluster.next, Next::Move(_) | Next::Withdraw) {
            context.requeue_after(POLL);
        }
    }
    Ok(())
}

fn candidate(rollout: &Rollout, cluster: &ClusterPlan) -> Candidate {
    let target = cluster.entry.target.as_ref();
    let revision = target.and_then(|target| target.unready_on.or(target.revision));
    // `ReportDiff` hides a cluster's health. One that may be down counts as unavailable when that ends.
    let may_be_down =
        target.is_some_and(|target| target.unready_on.is_some()) && !rollout.context.strategy.only_reports();
    let is_starting = target.is_some_and(|target| target.is_starting);
    let is_gone = !cluster.entry.state.is_picked() && !cluster.view.has_live_works();
    let is_left_behind = rollout.schedule.rollback.is_some()
        && cluster.entry.state.is_picked()
        && rollout.is_good(rollout.goal.number)
        && cluster.revision().is_none_or(|number| number > rollout.goal.number);
    // Nothing but time can show whether such a version works, so it gets that time. A rollback does not wait.
    let is_soaking = cluster.health == Health::Pending
        && cluster.problem.is_none()
        && rollout.schedule.rollback.is_none()
        && target.is_some_and(|target| health::is_in_untracked_period(rollout.context, cluster.view, target));
    let (change, health) = match &cluster.next {
        // A dead cluster never finishes its removal, and must not keep another from taking its place.
        _ if is_gone && cluster.view.member.is_away(rollout.context.now) => (Change::Remove, Health::Away),
        // Nor must one that is left out, whose stock agent keeps its Works for good.
        Next::Blocked(_) if confined::is_left_out(rollout.context, cluster.view) => (Change::Remove, Health::Away),
        Next::Blocked(Blocked::ByStrategy(_)) if target.is_none() => (Change::AddLater, cluster.health),
        // A cluster that cannot go back may be the one that has failed, and must not keep the others from a good revision.
        Next::Blocked(_) if is_left_behind && cluster.health != Health::Ready => (Change::None, Health::Away),
        Next::Move(_) if target.is_none() => (Change::Add, cluster.health),
        Next::Move(_) if is_soaking => (Change::None, Health::Pending),
        // A newcomer's pods take time to start, and that is no reason to let it have the latest revision at once.
        Next::Move(_) if is_starting && cluster.health == Health::Failing => (Change::Update, Health::Degraded),
        Next::Move(_) => (Change::Update, cluster.health),
        Next::Withdraw => (Change::Remove, cluster.health),
        Next::Nothing | Next::Blocked(_) => (Change::None, cluster.health),
    };
    let health = if may_be_down && health == Health::Ready { Health::Degraded } else { health };
    let is_replacement = cluster.entry.replaces.is_some();
    Candidate { change, health, revision, since: target.map(|target| target.since.0), is_replacement }
}
