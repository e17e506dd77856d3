//! Drains. A drained cluster loses the placement as soon as it can, and until then status says what it waits for.

use leeway_api::condition::shortened;
use leeway_api::drain::{self, Report};
use leeway_api::schedule::ClusterState;

use super::{Allowance, Judge};
use crate::pick;
use crate::plan::assess::{Blocked, ClusterPlan, Next};
use crate::plan::context::POLL;
use crate::plan::progress::Progress;
use crate::plan::{NeedsReads, picks, status};
use crate::removal::guard;
use crate::rollout::{self, Health};

const REMOVING: &str = "its objects are being removed";
/// Of an agent's words.
const LONGEST_CAUSE: usize = 300;

pub(super) fn judge_all(judge: &mut Judge) -> Result<(), NeedsReads> {
    let clusters = judge.clusters;
    for cluster in clusters.iter().filter(|cluster| cluster.view.member.is_drained()) {
        let report = match cluster.entry.state {
            _ if judge.is_going(cluster) => departure(judge, cluster),
            ClusterState::Unscheduled => unpicked(judge, cluster),
            _ => match wait(judge, cluster)? {
                Some(report) => report,
                None => {
                    judge.decided.evicted.push(cluster.view.name().to_owned());
                    Report::Leaves(REMOVING.into())
                }
            },
        };
        // No watch tells of an edited budget, or of a member that falls silent.
        judge.rollout.context.requeue_after(POLL);
        judge.decided.drains.push((cluster.view.name().to_owned(), report));
    }
    Ok(())
}

/// What a picked cluster waits for. None if it can go now.
fn wait(judge: &Judge, cluster: &ClusterPlan) -> Result<Option<Report>, NeedsReads> {
    let (context, name) = (judge.rollout.context, cluster.view.name());
    let policy = &judge.rollout.schedule.policy;
    if let Some(why) = picks::why_pinned(policy) {
        return Ok(Some(Report::Stays(why.into())));
    }
    let replacement = replacement_of(judge, cluster);
    let obstacle = judge.obstacle(cluster).or_else(|| mass_withdrawal(judge)).map(Report::Stays);
    if let Some(report) = obstacle.or_else(|| wait_for_replacement(judge, cluster, replacement?)) {
        return Ok(Some(report));
    }
    let is_spare = |wanted| {
        cluster.entry.replaces.is_some()
            && (cluster.health != Health::Ready || judge.available_beside(cluster) >= wanted)
    };
    match judge.allowance(cluster)? {
        Allowance::Refused(why) => return Ok(Some(waits_for_others(judge, why))),
        // Only a budget can say that the placement may do with fewer clusters than it asks for.
        Allowance::NoBudget if replacement.is_none() && !pick::wanted(policy).is_none_or(is_spare) => {
            return Ok(Some(Report::Stays("no other cluster can take its place".into())));
        }
        Allowance::NoBudget | Allowance::Allowed(_) => {}
    }
    // Nothing is withdrawn on the word of a cache. The member may have been uncordoned a moment ago.
    let fresh =
        context.reads.member(name)?.filter(|fresh| fresh.metadata.uid == cluster.view.member.object.metadata.uid);
    let is_current = fresh.is_some_and(drain::is_drained) && context.reads.is_placement_current()?;
    Ok((!is_current).then(|| Report::Leaves("the hub is reading the latest edits".into())))
}

/// One that is drained in turn counts only if it serves and the cluster does not.
fn replacement_of<'a>(judge: &Judge<'a>, cluster: &ClusterPlan) -> Option<&'a ClusterPlan<'a>> {
    let is_ready = |cluster: &ClusterPlan| cluster.health == Health::Ready;
    let named = judge.clusters.iter().filter(|other| other.entry.replaces.as_deref() == Some(cluster.view.name()));
    let usable = named.filter(|other| !other.view.member.is_drained() || (is_ready(other) && !is_ready(cluster)));
    usable.max_by_key(|other| is_ready(other))
}

/// A wait ends by itself only while some cluster is becoming ready, or is losing its objects.
fn waits_for_others(judge: &Judge, why: String) -> Report {
    let is_moving = |other: &ClusterPlan| {
        if judge.is_going(other) {
            return matches!(departure(judge, other), Report::Leaves(_));
        }
        other.entry.state.is_picked() && matches!(Progress::of(judge.rollout, other), Progress::Pending(_))
    };
    if judge.clusters.iter().any(is_moving) { Report::Leaves(why) } else { Report::Stays(why) }
}

/// None once the replacement is ready, or if the rollout's bounds have it come after the drained cluster has gone.
fn wait_for_replacement(judge: &Judge, cluster: &ClusterPlan, replacement: &ClusterPlan) -> Option<Report> {
    let (context, name) = (judge.rollout.context, replacement.view.name());
    if judge.is_going(replacement) {
        return Some(Report::Leaves(format!("its replacement {name} was evicted")));
    }
    if replacement.health == Health::Ready {
        return None;
    }
    let wanted = pick::wanted(&judge.rollout.schedule.policy).unwrap_or(0);
    let has_nothing = replacement.entry.target.is_none();
    if has_nothing
        && matches!(replacement.next, Next::Move(_))
        && rollout::resolve(&context.rolling.max_surge, wanted) == Some(0)
    {
        return match rollout::resolve(&context.rolling.max_unavailable, wanted).unwrap_or(0) {
            0 => Some(Report::Stays("the placement's maxSurge and maxUnavailable are both 0".into())),
            most if judge.available_beside(cluster) + most >= wanted => None,
            _ => Some(waits_for_others(judge, "it waits for other clusters to become available".into())),
        };
    }
    let stuck = |cause: &str| Report::Stays(format!("its replacement {name}: {}", shortened(cause, LONGEST_CAUSE)));
    let failure = replacement.problem.as_ref().filter(|problem| problem.is_failure);
    Some(match (&replacement.next, Progress::of(judge.rollout, replacement), failure) {
        (_, _, Some(failure)) => stuck(&failure.message),
        (Next::Blocked(Blocked::ByStrategy(why)), ..) if has_nothing => stuck(why),
        (_, progress @ (Progress::Away | Progress::Unrendered(_) | Progress::Stalled(_)), _) => {
            stuck(progress.cause().unwrap_or_default())
        }
        (_, Progress::Behind, _) if has_nothing => {
            waits_for_others(judge, format!("its replacement {name} waits for its turn in the rollout"))
        }
        _ => waits_for_others(judge, format!("it waits for its replacement {name} to be ready")),
    })
}

/// Drains that are in force together count as one withdrawal.
fn mass_withdrawal(judge: &Judge) -> Option<String> {
    let context = judge.rollout.context;
    let holders = judge.clusters.iter().filter(|cluster| !cluster.view.works.is_empty());
    let drained =
        holders.clone().filter(|it| it.view.member.is_drained() && !it.view.removes_nothing(&context.strategy));
    let held = guard::check_withdrawal(drained.count(), holders.count(), &context.placement.metadata).err()?;
    Some(held.message(&context.id.kubectl_name()))
}

/// A cluster that an edit had unpicked already goes when its rollout says.
fn unpicked(judge: &Judge, cluster: &ClusterPlan) -> Report {
    match &cluster.next {
        Next::Blocked(Blocked::ByStrategy(why)) => Report::Stays(why.clone()),
        Next::Blocked(Blocked::MassRemoval(held)) => {
            Report::Stays(held.message(&judge.rollout.context.id.kubectl_name()))
        }
        Next::Blocked(_) => removal(cluster),
        _ => waits_for_others(judge, "it is no longer picked, and waits for the rollout".into()),
    }
}

fn departure(judge: &Judge, cluster: &ClusterPlan) -> Report {
    if cluster.view.member.is_away(judge.rollout.context.now) { Report::out_of_reach() } else { removal(cluster) }
}

fn removal(cluster: &ClusterPlan) -> Report {
    let held = match &cluster.next {
        Next::Blocked(Blocked::Failed(hold)) if !cluster.entry.state.is_picked() => Some(hold.message.clone()),
        Next::Blocked(Blocked::StockAgent(id)) => Some(super::stock_agent_would_delete(id)),
        _ => status::held_by_applier(cluster.view),
    };
    match (held, status::awaited_by_applier(cluster.view)) {
        (Some(why), _) => Report::Stays(shortened(&why, LONGEST_CAUSE)),
        (None, Some(awaited)) => Report::Leaves(format!("{REMOVING}; on {}", shortened(&awaited, LONGEST_CAUSE))),
        (None, None) => Report::Leaves(REMOVING.into()),
    }
}
