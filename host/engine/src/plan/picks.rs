//! Brings the schedule's clusters up to date with the placement's policy and the fleet.

mod replacements;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use leeway_api::placement::PlacementPolicy;
use leeway_api::schedule::{ClusterEntry, ClusterState, PickReason, Schedule, Target};
pub use replacements::why_pinned;

use super::context::{ClusterView, Context};
use super::{Snapshot, confined};
use crate::confinement::Confinement;
use crate::pick::{self, Candidate, Picked, Rejection, Tenure, Verdict};
use crate::removal::guard::History;
use crate::removal::{Provenance, Reason};
use crate::snapshots;

pub struct Picks<'a> {
    pub picked: Picked,
    /// The nearest misses first, and then by name. Under `PickFixed`, only the clusters that it names.
    pub unpicked: Vec<(&'a str, Rejection)>,
}

pub fn update<'a>(context: &Context<'a>, confinement: &Confinement, schedule: &mut Schedule) -> Picks<'a> {
    let policy = context.placement.spec.policy();
    let criteria = pick::criteria(&policy);
    reconcile_with_works(context, schedule);
    release_confined(context, schedule);
    replacements::follow_drains(context, schedule);

    let candidates = candidates(context, confinement, schedule, &policy, &criteria);
    let mut verdicts = pick::pick(&policy, &candidates);
    let replaced = replacements::keep_drained(schedule, &policy, &candidates, &mut verdicts);
    for (member, verdict) in context.members.iter().zip(&verdicts).filter(|(member, _)| !member.is_leaving()) {
        let cluster = context.view_of(member);
        let entry = match (schedule.clusters.get(member.name()), verdict) {
            (Some(entry), Ok(_)) if entry.state.is_picked() && entry.criteria_hash == criteria => continue,
            (entry, Ok(score)) => {
                let entry = entry.cloned().unwrap_or_else(|| new_entry(cluster));
                ClusterEntry {
                    state: if entry.target.is_some() { ClusterState::Bound } else { ClusterState::Scheduled },
                    picked_because: policy.placement_type.into(),
                    score: *score,
                    criteria_hash: criteria.clone(),
                    unpicked_because: None,
                    ..entry
                }
            }
            (Some(entry), Err(_)) if entry.state.is_picked() => {
                let unpicked_because = Some(why_unpicked(context, schedule, cluster));
                ClusterEntry { state: ClusterState::Unscheduled, unpicked_because, replaces: None, ..entry.clone() }
            }
            (_, Err(_)) => continue,
        };
        schedule.clusters.insert(member.name().to_owned(), entry);
    }
    for (replacement, drained) in replaced {
        schedule.clusters.entry(replacement).and_modify(|entry| entry.replaces = Some(drained));
    }
    schedule.clusters.retain(|name, entry| entry.state.is_picked() || context.works.contains_key(name));

    if snapshots::snapshotted(&schedule.policy) != snapshots::snapshotted(&policy) {
        schedule.policy_index += 1;
    }
    schedule.policy.clone_from(&policy);
    context.uid().clone_into(&mut schedule.placement_uid);
    Picks { picked: Picked::of(&policy, &verdicts), unpicked: unpicked(context, verdicts) }
}

/// Takes the placement off each cluster that its confinement leaves out. That deletes nothing there, so it waits for no
/// strategy, which is the tenant's to pause.
fn release_confined(context: &Context, schedule: &mut Schedule) {
    for (name, entry) in &mut schedule.clusters {
        let is_left_out = context.cluster(name).is_some_and(|cluster| confined::is_left_out(context, cluster));
        if is_left_out && entry.state != ClusterState::Withdrawing {
            entry.state = ClusterState::Withdrawing;
            entry.unpicked_because = Some(Reason::Confined);
            entry.replaces = None;
        }
    }
}

/// One for each member. `criteria` are the policy's.
fn candidates<'a>(
    context: &Context<'a>,
    confinement: &Confinement,
    schedule: &'a Schedule,
    policy: &PlacementPolicy,
    criteria: &str,
) -> Vec<Candidate<'a>> {
    let earlier_criteria = pick::criteria(&schedule.policy);
    let follows_drains = why_pinned(policy).is_none();
    let candidate = |cluster: ClusterView<'a>| {
        let member = cluster.member;
        let entry = schedule.clusters.get(member.name());
        let held = entry.filter(|entry| entry.state.is_picked() || cluster.has_live_works());
        let bar = if member.is_leaving() {
            Some(Rejection::Leaving)
        } else if !confinement.admits(&member.cluster) {
            Some(Rejection::Confined)
        } else if member.is_drained() && follows_drains {
            Some(Rejection::Draining)
        } else if entry.is_some_and(is_evicted) {
            Some(Rejection::Evicted)
        } else if held.is_none() && !member.is_eligible(context.now) {
            Some(Rejection::Unreachable)
        } else {
            None
        };
        Candidate {
            bar,
            lacks_namespace: context.id.namespace.as_ref().is_some_and(|name| member.lacks_namespace(name)),
            earlier: held.filter(|entry| entry.criteria_hash == earlier_criteria).map(|_| &schedule.policy),
            score: held.and_then(|entry| entry.score),
            ..Candidate::new(&member.cluster, &member.object, tenure(held, criteria))
        }
    };
    context.members.iter().map(|member| candidate(context.view_of(member))).collect()
}

fn tenure(entry: Option<&ClusterEntry>, criteria: &str) -> Tenure {
    match entry {
        None => Tenure::New,
        Some(entry) if entry.criteria_hash.is_empty() => Tenure::Unrecorded,
        Some(entry) if entry.criteria_hash != criteria => Tenure::Holding,
        Some(entry) if entry.state == ClusterState::Bound => Tenure::Bound,
        Some(entry) if entry.state == ClusterState::Scheduled => Tenure::Scheduled,
        Some(_) => Tenure::Leaving,
    }
}

/// Picking such a cluster again would stop the removal that the eviction asked for.
fn is_evicted(entry: &ClusterEntry) -> bool {
    entry.state == ClusterState::Withdrawing && entry.unpicked_because == Some(Reason::Evicted)
}

fn unpicked<'a>(context: &Context<'a>, verdicts: Vec<Verdict>) -> Vec<(&'a str, Rejection)> {
    let Snapshot { members, placement, .. } = **context;
    let rejected = members.iter().zip(verdicts).filter_map(|(member, verdict)| Some((member.name(), verdict.err()?)));
    let named = placement.spec.policy.iter().flat_map(|policy| &policy.cluster_names);
    let missing = named.filter(|name| members.binary_search_by(|member| member.name().cmp(name)).is_err());
    let mut unpicked: Vec<_> = rejected.filter(|(_, why)| *why != Rejection::NotNamed).collect();
    unpicked.extend(missing.map(|name| (name.as_str(), Rejection::Missing)));
    unpicked.sort_by(|(_, left), (_, right)| left.cmp(right));
    unpicked
}

/// Drops the entries of members that are gone, and adds one for each cluster that has Works and no entry.
fn reconcile_with_works(context: &Context, schedule: &mut Schedule) {
    schedule.clusters.retain(|name, entry| match context.cluster(name) {
        // If it is picked again, it is a newcomer like any other.
        Some(cluster) if is_evicted(entry) && cluster.works.is_empty() => false,
        Some(cluster) => cluster.member.uid().starts_with(&entry.member_uid),
        // In a partial restore, a MemberCluster may come back to its Works.
        None => context.works.contains_key(name),
    });
    for name in context.works.keys() {
        if !schedule.clusters.contains_key(name)
            && let Some(cluster) = context.cluster(name)
        {
            // Works that are on their way out count against the surge until they are gone.
            let leaving = || ClusterEntry { state: ClusterState::Withdrawing, ..new_entry(cluster) };
            schedule.clusters.insert(name.clone(), found(cluster).unwrap_or_else(leaving));
        }
    }
    // An entry that was rebuilt from its Works comes with a reason, which must not outlast its being picked.
    for entry in schedule.clusters.values_mut().filter(|entry| entry.state.is_picked()) {
        entry.unpicked_because = None;
    }
    if schedule.placement_uid != context.uid() {
        for reason in schedule.clusters.values_mut().filter_map(|entry| entry.unpicked_because.as_mut()) {
            *reason = Reason::Unrequested;
        }
    }
}

/// The entry for a cluster whose Works the schedule does not account for. None if it has no live Work.
pub fn found(cluster: ClusterView) -> Option<ClusterEntry> {
    let strategy = cluster.live_works().next()?.strategy.clone();
    let since = Time(Timestamp::UNIX_EPOCH);
    Some(ClusterEntry {
        state: ClusterState::Unscheduled,
        unpicked_because: Some(Reason::Unrequested),
        target: Some(Target {
            revision: None,
            digest: String::new(),
            strategy,
            since,
            was_ready: false,
            was_sound: false,
            came_from: None,
            earliest: None,
            is_rollback: false,
            is_starting: false,
            unready_on: None,
        }),
        ..new_entry(cluster)
    })
}

fn new_entry(cluster: ClusterView) -> ClusterEntry {
    ClusterEntry {
        state: ClusterState::Scheduled,
        member_uid: Provenance::shorten(cluster.member.uid()),
        picked_because: PickReason::Found,
        score: None,
        replaces: None,
        criteria_hash: String::new(),
        unpicked_because: None,
        target: None,
        removals: History::default(),
    }
}

/// `schedule` still has the policy that the cluster was last picked by.
fn why_unpicked(context: &Context, schedule: &Schedule, cluster: ClusterView) -> Reason {
    if schedule.placement_uid != context.uid() {
        // The placement was restored.
        return Reason::Unrequested;
    }
    match pick::why_unpicked(&schedule.policy, &context.placement.spec.policy(), &cluster.member.cluster) {
        Reason::Unrequested if cluster.member.is_drained() => Reason::Evicted,
        reason => reason,
    }
}
