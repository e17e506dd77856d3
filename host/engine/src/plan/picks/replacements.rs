//! A drained cluster stays picked until [`disruption`](crate::plan::disruption) takes the placement off it. `PickN`
//! meanwhile picks one more to take its place.

use std::cmp::Reverse;

use leeway_api::drain;
use leeway_api::placement::{PlacementPolicy, PlacementType};
use leeway_api::removal::Reason;
use leeway_api::schedule::{ClusterState, Schedule};

use crate::pick::{self, Candidate, Rejection, Verdict};
use crate::plan::context::Context;

/// Why no drain moves a placement with this policy, if none does.
pub fn why_pinned(policy: &PlacementPolicy) -> Option<&'static str> {
    if policy.placement_type == PlacementType::PickFixed {
        Some("PickFixed names the cluster; take it out of clusterNames")
    } else if pick::tolerates(policy, &drain::cordon()) {
        Some("the placement tolerates the cordon")
    } else {
        None
    }
}

/// Ends each replacement that has taken its place, or is not needed since the drain was called off.
pub fn follow_drains(context: &Context, schedule: &mut Schedule) {
    let policy = context.placement.spec.policy();
    let is_pinned = why_pinned(&policy).is_some();
    let must_go = |name: &str| !is_pinned && context.cluster(name).is_some_and(|it| it.member.is_drained());
    let pairs = schedule.clusters.iter().filter_map(|(name, entry)| Some((name.clone(), entry.replaces.clone()?)));
    for (replacement, drained) in pairs.collect::<Vec<_>>() {
        let is_picked = schedule.clusters.get(&drained).is_some_and(|entry| entry.state.is_picked());
        let is_there = is_picked && context.cluster(&drained).is_some();
        if is_there && must_go(&drained) {
            continue;
        }
        let staying = schedule.clusters.iter().filter(|(name, entry)| entry.state.is_picked() && !must_go(name));
        let is_surplus = pick::wanted(&policy).is_some_and(|wanted| staying.count() > wanted);
        let Some(entry) = schedule.clusters.get_mut(&replacement) else { continue };
        // One that is drained in turn goes as any drained cluster does.
        if is_there && is_surplus && !must_go(&replacement) {
            // A restored member is no longer drained, and nobody has called that off.
            let is_restored = schedule.placement_uid != context.uid();
            entry.state = ClusterState::Unscheduled;
            entry.unpicked_because = Some(if is_restored { Reason::Unrequested } else { Reason::Evicted });
        }
        entry.replaces = None;
    }
}

/// Changes the verdict on each drained cluster that has the placement, unless there is no place left for it. Returns
/// the new replacements, each with the cluster that it is for.
pub fn keep_drained(
    schedule: &Schedule,
    policy: &PlacementPolicy,
    candidates: &[Candidate],
    verdicts: &mut [Verdict],
) -> Vec<(String, String)> {
    let name = |index: usize| &candidates[index].cluster.name;
    let entry = |index: usize| schedule.clusters.get(name(index));
    let is_bound = |index: usize| entry(index).is_some_and(|entry| entry.state == ClusterState::Bound);
    let drained: Vec<usize> =
        (0..verdicts.len()).filter(|it| verdicts[*it] == Err(Rejection::Draining) && is_bound(*it)).collect();
    if drained.is_empty() {
        return Vec::new();
    }
    let picked: Vec<usize> = (0..verdicts.len()).filter(|index| verdicts[*index].is_ok()).collect();
    let mut vacancies = pick::wanted(policy).map_or(usize::MAX, |wanted| wanted.saturating_sub(picked.len()));
    // As a rule these are picked just now. After a lost schedule, a replacement is among those that were picked before.
    let is_free = |index: &usize| entry(*index).is_none_or(|entry| entry.replaces.is_none());
    let mut newest_last: Vec<usize> = picked.iter().copied().filter(is_free).collect();
    newest_last.sort_by_key(|index| Reverse(candidates[*index].tenure));
    let mut pairs = Vec::new();
    for index in drained {
        let replaces_it = |other: &usize| entry(*other).is_some_and(|it| it.replaces.as_ref() == Some(name(index)));
        // A replacement that is drained in turn takes no place, least of all that of the cluster which still serves.
        if is_free(&index) && !picked.iter().any(replaces_it) {
            // A cluster that the placement was short of anyway is no replacement.
            if vacancies > 0 {
                vacancies -= 1;
            } else if let Some(newest) = newest_last.pop() {
                pairs.push((name(newest).clone(), name(index).clone()));
            } else {
                continue;
            }
        }
        verdicts[index] = Ok(candidates[index].score);
    }
    pairs
}
