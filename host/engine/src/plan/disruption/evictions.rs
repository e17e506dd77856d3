//! Evictions. Each is judged once, and the verdict is final.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use leeway_api::condition::Observation;
use leeway_api::eviction::{EXECUTED, Eviction, EvictionStatus, VALID};
use leeway_api::placement::PlacementType;

use super::{Allowance, Judge};
use crate::plan::NeedsReads;
use crate::plan::assess::position_of;
use crate::plan::context::{Context, RETRY_REFRESH};
use crate::select::Unselected;

/// Whoever asked has stopped waiting by then. The eviction may even be from a version that ignored them.
const LIFETIME: SignedDuration = SignedDuration::from_mins(10);
const BEING_REMOVED: &str = "the placement is being removed from the cluster";

#[derive(Debug)]
pub enum EvictionOp {
    /// Holds only if the eviction has not changed since.
    SetStatus(Arc<Eviction>, EvictionStatus),
    /// Sets [`keys::JUDGED`](leeway_api::keys::JUDGED).
    Mark(Arc<Eviction>),
}

/// Each with why.
enum Verdict {
    Invalid(String),
    NotExecuted(String),
    Executed(String),
}

/// For the evictions of a placement that does not exist, or is being deleted.
pub fn without_placement(evictions: &[Arc<Eviction>], now: Timestamp) -> Vec<EvictionOp> {
    let verdict = |eviction: &Eviction| {
        let name = &eviction.spec.placement_name;
        Verdict::Invalid(format!("there is no ClusterResourcePlacement {name}, or it is being deleted"))
    };
    let verdicts = open(evictions).map(|eviction| write(eviction, verdict(eviction), now));
    marks(evictions).chain(verdicts).collect()
}

/// For those of a placement that cannot be scheduled. They wait if that may end by itself.
pub(in crate::plan) fn without_delivery(context: &Context, problem: &Unselected) -> Vec<EvictionOp> {
    let is_final =
        |eviction: &&Arc<Eviction>| !matches!(problem, Unselected::Pending(_)) || was_executed(context, eviction);
    let verdict = |eviction: &Eviction| match was_executed(context, eviction) {
        true => Verdict::Executed(BEING_REMOVED.into()),
        false => Verdict::NotExecuted(format!("the placement cannot be scheduled: {}", problem.message())),
    };
    let verdicts = open(context.evictions).filter(is_final).map(|it| write(it, verdict(it), context.now));
    marks(context.evictions).chain(verdicts).collect()
}

pub(super) fn judge_all(judge: &mut Judge) -> Result<(), NeedsReads> {
    let context = judge.rollout.context;
    judge.decided.verdicts.extend(marks(context.evictions));
    let mut waiting: Vec<&Arc<Eviction>> = open(context.evictions).collect();
    waiting.sort_by_key(|eviction| (&eviction.metadata.creation_timestamp, eviction.name()));
    for eviction in waiting {
        let verdict = match was_executed(context, eviction) {
            true => Verdict::Executed(BEING_REMOVED.into()),
            false if is_current(context, eviction)? => judge_one(judge, eviction)?,
            false => {
                context.requeue_after(RETRY_REFRESH);
                continue;
            }
        };
        if matches!(verdict, Verdict::Executed(_)) {
            judge.decided.executed.push(eviction.uid().to_owned());
        }
        judge.decided.verdicts.push(write(eviction, verdict, context.now));
    }
    Ok(())
}

fn judge_one(judge: &mut Judge, eviction: &Eviction) -> Result<Verdict, NeedsReads> {
    let (rollout, name) = (judge.rollout, &eviction.spec.cluster_name);
    let created = eviction.metadata.creation_timestamp.as_ref().map_or(Timestamp::UNIX_EPOCH, |time| time.0);
    if eviction.is_marked() {
        return Ok(Verdict::Invalid("it is a copy of one that was judged, as after a restore; create another".into()));
    }
    if rollout.schedule.policy.placement_type == PlacementType::PickFixed {
        return Ok(Verdict::Invalid("the placement is PickFixed; take the cluster out of its clusterNames".into()));
    }
    let Some(cluster) = position_of(judge.clusters, name).map(|index| &judge.clusters[index]) else {
        return Ok(Verdict::Invalid(format!("the placement is not on {name}")));
    };
    if judge.is_going(cluster) {
        return Ok(Verdict::Executed(BEING_REMOVED.into()));
    }
    let refusal = if rollout.context.now.duration_since(created) > LIFETIME {
        Some(format!("no hub judged it within {LIFETIME:#}; create another"))
    } else if cluster.view.works.is_empty() {
        Some(format!("{name} has been given nothing of the placement yet"))
    } else {
        judge.obstacle(cluster)
    };
    let why = match refusal.map_or_else(|| judge.allowance(cluster), |why| Ok(Allowance::Refused(why)))? {
        Allowance::Refused(why) => return Ok(Verdict::NotExecuted(why)),
        Allowance::Allowed(why) => why,
        Allowance::NoBudget => "the placement has no disruption budget".into(),
    };
    judge.decided.evicted.push(name.clone());
    Ok(Verdict::Executed(why))
}

/// The schedule is written before the verdict, so a crash between the two must not evict twice.
fn was_executed(context: &Context, eviction: &Eviction) -> bool {
    context.schedule.is_some_and(|schedule| schedule.evictions.iter().any(|uid| uid == eviction.uid()))
}

/// Whether the server has the placement and the eviction as the caches do.
fn is_current(context: &Context, eviction: &Eviction) -> Result<bool, NeedsReads> {
    let fresh = context.reads.eviction(eviction.name())?;
    Ok(fresh.is_some_and(|it| it.uid() == eviction.uid() && !it.has_verdict())
        && context.reads.is_placement_current()?)
}

fn open(evictions: &[Arc<Eviction>]) -> impl Iterator<Item = &Arc<Eviction>> {
    evictions.iter().filter(|eviction| !eviction.has_verdict() && eviction.metadata.deletion_timestamp.is_none())
}

fn marks(evictions: &[Arc<Eviction>]) -> impl Iterator<Item = EvictionOp> {
    evictions.iter().filter(|it| it.has_verdict() && !it.is_marked()).cloned().map(EvictionOp::Mark)
}

fn write(eviction: &Arc<Eviction>, verdict: Verdict, time: Timestamp) -> EvictionOp {
    let seen = Observation { generation: eviction.metadata.generation, time };
    let say = |kind: &str, holds: bool, reason: &str, why: &str| {
        seen.condition(kind, holds, &format!("ClusterResourcePlacementEviction{reason}"), why)
    };
    let conditions = match verdict {
        Verdict::Invalid(why) => vec![say(VALID, false, "Invalid", &why)],
        Verdict::NotExecuted(why) => vec![say(VALID, true, "Valid", ""), say(EXECUTED, false, "NotExecuted", &why)],
        Verdict::Executed(why) => vec![say(VALID, true, "Valid", ""), say(EXECUTED, true, "Executed", &why)],
    };
    EvictionOp::SetStatus(eviction.clone(), EvictionStatus { conditions })
}
