//! Decides when a revision is cut, and which are kept.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use jiff::SignedDuration;
use leeway_api::ObjectId;
use leeway_api::condition::to_the_second;
use leeway_api::overrides::{Override, PlacementScope};
use leeway_api::placement::PlacementId;
use leeway_api::schedule::{RevisionRef, Schedule};

use super::context::{Context, POLL, QUIET};
use super::departures::Departures;
use super::{Decision, Memory, NeedsReads, Read};
use crate::Object;
use crate::revision::{Inputs, ItemSource, Revision};
use crate::select::Selection;

/// How long an edit waits for the deletions around it to stop. After that it goes ahead, and they follow.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(3);
/// The same for an edit that waits for the edits around it.
const LONGEST_GATHERING: SignedDuration = SignedDuration::from_secs(30);
/// Each revision is stored whole, so a large placement is cut less often.
const BYTES_PER_SECOND: usize = 2 << 20;

/// The newest revision, which may have been cut in this plan.
pub struct Latest {
    pub number: i64,
    pub revision: Arc<Revision>,
    /// Set if the hub holds something newer. No cluster moves meanwhile, since that may take back what this one gives.
    pub delay: Option<Delay>,
}

impl Latest {
    /// The revision of that number. None if it is lost, or is no longer kept.
    pub fn or_stored<'a>(
        &'a self,
        context: &Context<'a>,
        schedule: &Schedule,
        number: i64,
    ) -> Result<Option<&'a Arc<Revision>>, NeedsReads> {
        if number == self.number {
            return Ok(Some(&self.revision));
        }
        Ok(schedule.revision(number).map(|stored| context.reads.revision(stored)).transpose()?.flatten())
    }
}

pub enum Delay {
    Brief,
    /// A placement that is renamed loses its overrides before it is deleted. Its objects must not change in between,
    /// or their pods would be replaced twice. This names the placement that takes its place.
    Rename(PlacementId),
}

/// The inner error says how the placement is over its budget.
pub fn update(
    context: &Context,
    selection: &Selection,
    schedule: &mut Schedule,
    departures: &mut Departures,
    decision: &mut Decision,
) -> Result<Result<Latest, String>, NeedsReads> {
    let stored = schedule.latest().cloned();
    let previous = stored.as_ref().map(|stored| context.reads.revision(stored)).transpose()?.flatten();
    let inputs = Inputs {
        placement: context.placement,
        selection,
        overrides: context.overrides,
        unreadable_overrides: context.unreadable_overrides,
        policies: context.policies,
        previous,
        key: context.key,
    };
    let memory = &mut decision.memory;
    let draft = match memory.draft.clone().filter(|draft| draft.fingerprint == inputs.fingerprint()) {
        Some(draft) => draft,
        None => match inputs.draft() {
            Ok(draft) => Arc::new(draft),
            Err(problem) => return Ok(Err(problem)),
        },
    };
    let before = memory.draft.replace(draft.clone());
    if before.as_ref().is_none_or(|before| before.revision.digest != draft.revision.digest) {
        memory.edited_at = Some(context.now);
    }
    if before.as_ref().map(|draft| &draft.revision).or(previous).is_some_and(|before| shrinks(before, &draft.revision))
    {
        memory.shrank_at = Some(context.now);
    }

    if let Some((stored, previous)) = stored.as_ref().zip(previous) {
        if previous.digest == draft.revision.digest {
            memory.changed_since = None;
            return Ok(Ok(Latest { number: stored.number, revision: draft.revision.clone(), delay: None }));
        }
        let delay = delay(context, stored, previous, &draft.revision, memory)?;
        if delay.is_some() {
            return Ok(Ok(Latest { number: stored.number, revision: previous.clone(), delay }));
        }
    }
    let has_same_objects = previous.is_some_and(|it| it.selection_digest == draft.revision.selection_digest);
    // Each kind has its own watch, so a Secret can be seen before the earlier override that keeps it off a cluster.
    if !has_same_objects {
        context.reads.confirm_restrictions()?;
    }
    memory.changed_since = None;
    departures.note_cut(context, stored.as_ref().map(|stored| stored.number).zip(previous), &draft.revision);
    let number = add(context, schedule, &draft.revision, has_same_objects);
    decision.revision = Some(draft.revision.clone());
    Ok(Ok(Latest { number, revision: draft.revision.clone(), delay: None }))
}

fn add(context: &Context, schedule: &mut Schedule, revision: &Revision, has_same_objects: bool) -> i64 {
    let mut number = schedule.latest().map_or(1, |latest| latest.number + 1);
    // A schedule that was built again counts from 1. What a user asked of an earlier revision is not about this one.
    while [context.controls.rollback_to, context.controls.retry].contains(&Some(number)) {
        number += 1;
    }
    let resource_index = match schedule.latest() {
        Some(latest) if has_same_objects => latest.resource_index,
        _ => schedule.next_resource_index,
    };
    schedule.next_resource_index = resource_index + 1;
    let stored = RevisionRef {
        number,
        digest: revision.digest.clone(),
        resource_index,
        created: to_the_second(context.now),
        modules: revision.modules(),
        override_snapshots: Vec::new(),
        good: None,
        was_taken_back: false,
    };
    schedule.revisions.insert(0, stored);
    number
}

/// Status names a revision's override snapshots for as long as a cluster has it, and the overrides move on.
pub fn note_override_snapshots(context: &Context, schedule: &mut Schedule, latest: &Latest) {
    let Some(stored) = schedule.revision_mut(latest.number).filter(|_| latest.delay.is_none()) else { return };
    let overrides = &latest.revision.overrides;
    stored.override_snapshots.resize(overrides.len(), String::new());
    for (given, recorded) in overrides.iter().zip(&mut stored.override_snapshots) {
        if let Some(name) = context.override_snapshots.get(&given.id) {
            recorded.clone_from(name);
        }
    }
}

/// Whether an object or an override has left.
fn shrinks(before: &Revision, after: &Revision) -> bool {
    before.digest != after.digest
        && (before.sources.keys().any(|id| !after.sources.contains_key(id))
            || lost_overrides(before, after).next().is_some())
}

fn lost_overrides<'a>(before: &'a Revision, after: &'a Revision) -> impl Iterator<Item = &'a Arc<Override>> {
    before.overrides.iter().filter(|given| after.overrides.iter().all(|kept| kept.id != given.id))
}

fn delay(
    context: &Context,
    stored: &RevisionRef,
    previous: &Revision,
    draft: &Revision,
    memory: &mut Memory,
) -> Result<Option<Delay>, NeedsReads> {
    let changed_since = *memory.changed_since.get_or_insert(context.now);
    // An orphaning, or a permission that was taken back, is known only to this process until a revision has it.
    let protects_data = |(id, source): (&ObjectId, &ItemSource)| {
        let is_revoked = || draft.sources.get(id).is_some_and(|now| !now.provenance.deletes_volumes);
        context.orphans.contains(&source.provenance.uid) || (source.provenance.deletes_volumes && is_revoked())
    };
    if previous.sources.iter().any(protects_data) {
        return Ok(None);
    }
    if let Some(successor) = successor(context, previous, draft)? {
        context.requeue_after(POLL);
        return Ok(Some(Delay::Rename(successor)));
    }
    let is_quiet = memory.shrank_at.is_none_or(|at| context.has_elapsed(QUIET, at));
    let pause = SignedDuration::from_secs((draft.size() / BYTES_PER_SECOND) as i64);
    // What goes through stages, or is judged as a whole, must be all of one `kubectl apply` and not a part.
    let gathers = context.controls.is_staged || context.controls.auto_rollback;
    let is_gathered = !gathers
        || memory.edited_at.is_none_or(|at| context.has_elapsed(QUIET, at))
        || context.has_elapsed(LONGEST_GATHERING, changed_since);
    let is_due = is_gathered
        && (is_quiet || context.has_elapsed(LONGEST_WAIT, changed_since))
        && (pause.is_zero() || context.has_elapsed(pause, stored.created.0.min(changed_since)));
    Ok((!is_due).then_some(Delay::Brief))
}

/// The placement that a lost override names now, if it wants any of the same objects on the same cluster.
fn successor(context: &Context, previous: &Revision, draft: &Revision) -> Result<Option<PlacementId>, NeedsReads> {
    for lost in lost_overrides(previous, draft) {
        let moved = context.other_overrides.iter().find(|given| given.id == lost.id);
        let Some(other) = moved.and_then(|given| placement_named_by(given)) else { continue };
        // A tenant that moves its override to a placement of its own must not hold up one that it shares with others.
        if other.namespace != context.id.namespace {
            continue;
        }
        let theirs = context.reads.server.works_of.get(&other).ok_or_else(|| Read::WorksOf(other.clone()))?;
        for (name, works) in theirs {
            let wanted: HashSet<&ObjectId> = works.iter().flat_map(|work| &work.objects).map(Object::id).collect();
            let mut ours = context.cluster(name).into_iter().flat_map(|cluster| cluster.placed());
            if ours.any(|(_, object)| !object.id().kind.is_namespace() && wanted.contains(object.id())) {
                return Ok(Some(other));
            }
        }
    }
    Ok(None)
}

fn placement_named_by(given: &Override) -> Option<PlacementId> {
    let reference = given.placement.as_ref()?;
    let namespace = given.id.namespace.clone().filter(|_| reference.scope == PlacementScope::Namespaced);
    Some(PlacementId { namespace, name: reference.name.clone() })
}

/// `revisionHistoryLimit`, or as many revisions like the latest as the placement has room for.
pub fn history_limit(context: &Context, latest: &Revision) -> usize {
    (context.history_bytes / latest.size().max(1)).min(context.placement.spec.history_limit()).max(1)
}

/// What `undo` goes back to once the latest revision is good. A burst of edits must not push it out of the history.
pub fn previous_good(schedule: &Schedule, limit: usize) -> Option<i64> {
    let mut good = schedule.revisions.iter().filter(|stored| stored.good.is_some());
    good.nth(1).filter(|_| limit > 1).map(|stored| stored.number)
}

/// Keeps the newest revisions up to the limit, and any older one that is still needed.
pub fn prune(schedule: &mut Schedule, limit: usize) {
    if schedule.revisions.len() <= limit {
        return;
    }
    let targets = schedule.clusters.values().filter_map(|entry| entry.target.as_ref()?.revision);
    let unconfirmed = schedule.departures.iter().filter(|group| group.reason.is_none()).map(|group| group.revision);
    let needed: BTreeSet<i64> = targets
        .chain(unconfirmed)
        .chain(schedule.last_good)
        .chain(schedule.pinned())
        .chain(previous_good(schedule, limit))
        .collect();
    let older = schedule.revisions.split_off(limit);
    schedule.revisions.extend(older.into_iter().filter(|revision| needed.contains(&revision.number)));
}
