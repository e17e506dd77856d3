//! The objects that have left the selection. Each stays on every cluster until the hub knows why it left.

mod reasons;

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use jiff::SignedDuration;
use leeway_api::ObjectId;
use leeway_api::schedule::{self, Schedule};
pub use reasons::goes_with_a_crd;

use super::context::{Context, POLL, QUIET};
use super::reads::all;
use super::{Memory, NeedsReads, revisions};
use crate::Object;
use crate::envelope::Item;
use crate::removal::{Reason, key_of};
use crate::revision::Revision;
use crate::select::Selection;

/// Deletions are judged together, so that the guard sees their whole size. If they never pause, they go after this long.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_secs(60);
/// How many are kept only because a rollback could bring their objects back. An object with none is then released.
const MOST_FOR_ROLLBACKS: usize = 2000;

#[derive(Default)]
pub struct Departures {
    /// See [`key_of`].
    by_key: BTreeMap<String, Departure>,
    /// Whether this plan has asked the server why.
    pub were_asked_about: bool,
}

#[derive(Clone, Debug)]
pub struct Departure {
    /// The last revision that had the object.
    pub revision: i64,
    pub uid: String,
    pub deletes_volumes: bool,
    /// None until it is confirmed.
    pub reason: Option<Reason>,
    pub was_deleted: bool,
}

impl Departures {
    pub fn of(schedule: &Schedule, context: &Context) -> Self {
        // After a restore the placement is another object, and a user's request was made of the one before.
        let is_restored = schedule.placement_uid != context.uid();
        let mut by_key = BTreeMap::new();
        for group in schedule.departures.iter().cloned() {
            let schedule::Departures { revision, reason, deletes_volumes, were_deleted, objects } = group;
            let reason = if is_restored { Some(Reason::Unrequested) } else { reason };
            let departure = |uid| Departure { revision, uid, deletes_volumes, reason, was_deleted: were_deleted };
            by_key.extend(objects.into_iter().map(|(key, uid)| (key, departure(uid))));
        }
        Self { by_key, were_asked_about: false }
    }

    pub fn get(&self, id: &ObjectId) -> Option<&Departure> {
        self.by_key.get(&key_of(id))
    }

    /// Takes in what a new revision lacks of the one before, which comes with its number.
    pub fn note_cut(&mut self, context: &Context, previous: Option<(i64, &Arc<Revision>)>, new: &Revision) {
        for source in new.sources.values() {
            self.by_key.remove(&source.key);
        }
        let Some((revision, previous)) = previous else { return };
        for (_, source) in previous.sources.iter().filter(|(id, _)| !new.sources.contains_key(id)) {
            let (uid, deletes_volumes) = (source.provenance.uid.clone(), source.provenance.deletes_volumes);
            let reason = context.orphans.contains(&uid).then_some(Reason::Abandoned);
            let departure = Departure { revision, uid, deletes_volumes, reason, was_deleted: false };
            self.by_key.insert(source.key.clone(), departure);
        }
    }

    /// A rollback undoes the deletions that came after its revision. What it then takes away, or brings back for a while,
    /// goes because of the rollback, and so no data goes with it.
    pub fn undo_since(&mut self, revision: i64) {
        let undone = self.by_key.values_mut().filter(|departure| departure.revision >= revision);
        for departure in undone.filter(|departure| departure.reason.is_some_and(Reason::is_a_users)) {
            departure.reason = Some(Reason::RolledBack);
            departure.deletes_volumes = false;
        }
    }

    /// Once deletions have paused, finds out from the server why each object left.
    pub fn confirm(
        &mut self,
        context: &Context,
        selection: &Selection,
        schedule: &Schedule,
        memory: &Memory,
    ) -> Result<(), NeedsReads> {
        let mut revisions: Vec<i64> =
            self.by_key.values().filter(|it| it.reason.is_none()).map(|it| it.revision).collect();
        revisions.sort_unstable();
        revisions.dedup();
        let Some(oldest) = revisions.first() else { return Ok(()) };
        let next = schedule.revisions.iter().rev().find(|revision| revision.number > *oldest);
        let is_overdue = || next.is_none_or(|next| context.has_elapsed(LONGEST_WAIT, next.created.0));
        if !(memory.shrank_at.is_none_or(|at| context.has_elapsed(QUIET, at)) || is_overdue()) {
            return Ok(());
        }
        self.were_asked_about = true;

        let load = |number: &i64| schedule.revision(*number).map(|stored| context.reads.revision(stored)).transpose();
        let loaded = all(revisions.iter().map(load))?;
        let mut answers = Vec::new();
        for (number, revision) in revisions.into_iter().zip(loaded) {
            let is_open = |departure: &Departure| departure.reason.is_none() && departure.revision == number;
            let Some(revision) = revision.flatten() else {
                // Without the revision, nothing says which objects these are.
                let lost = self.by_key.iter().filter(|(_, departure)| is_open(departure));
                answers.extend(lost.map(|(key, _)| Ok((key.clone(), Some((Reason::Unrequested, false))))));
                continue;
            };
            for item in &revision.items {
                let key = &revision.sources[item.object.id()].key;
                if self.by_key.get(key).is_some_and(is_open) {
                    answers.push(confirm_one(context, selection, revision, item).map(|answer| (key.clone(), answer)));
                }
            }
        }
        for (key, answer) in all(answers)? {
            match answer.zip(self.by_key.get_mut(&key)) {
                Some(((reason, deletes_volumes), departure)) => {
                    departure.reason = Some(reason);
                    departure.was_deleted = reason == Reason::Deleted;
                    departure.deletes_volumes = deletes_volumes;
                }
                None => context.requeue_after(POLL),
            }
        }
        Ok(())
    }

    /// Keeps each departure for as long as some cluster has the object, or may yet be given it. `history` is how
    /// many revisions are kept.
    pub fn put_into(mut self, schedule: &mut Schedule, context: &Context, history: usize) -> Result<(), NeedsReads> {
        if self.by_key.is_empty() {
            schedule.departures.clear();
            return Ok(());
        }
        let works = context.works.values().flatten();
        let placed: HashSet<&ObjectId> = works.flat_map(|work| &work.objects).map(Object::id).collect();
        let mut wanted: HashSet<String> = placed.into_iter().map(key_of).collect();
        // The Works of a cluster that is away say all that it has. Its revision need not be read.
        let is_near = |name: &str| context.cluster(name).is_some_and(|cluster| !cluster.member.is_away(context.now));
        let entries = schedule.clusters.iter().filter(|(name, entry)| entry.state.is_picked() && is_near(name));
        let targets = entries.filter_map(|(_, entry)| entry.target.as_ref()?.revision);
        let numbers: HashSet<i64> = targets.chain(schedule.last_good).chain(schedule.pinned()).collect();
        let older = schedule.revisions.iter().skip(1).filter(|revision| numbers.contains(&revision.number));
        for revision in all(older.map(|stored| context.reads.revision(stored)))?.into_iter().flatten() {
            wanted.extend(revision.sources.values().map(|source| source.key.clone()));
        }
        let oldest = schedule.revisions.iter().take(history).next_back().map_or(0, |stored| stored.number);
        let oldest = revisions::previous_good(schedule, history).map_or(oldest, |number| number.min(oldest));
        let mut recent: Vec<_> = self.by_key.iter().filter(|(_, departure)| departure.revision >= oldest).collect();
        recent.sort_by_key(|(_, departure)| Reverse(departure.revision));
        wanted.extend(recent.into_iter().take(MOST_FOR_ROLLBACKS).map(|(key, _)| key.clone()));
        self.by_key.retain(|key, _| wanted.contains(key));

        let mut groups: BTreeMap<_, BTreeMap<String, String>> = BTreeMap::new();
        for (key, Departure { revision, uid, deletes_volumes, reason, was_deleted }) in self.by_key {
            groups.entry((revision, reason, deletes_volumes, was_deleted)).or_default().insert(key, uid);
        }
        let group = |((revision, reason, deletes_volumes, were_deleted), objects)| schedule::Departures {
            revision,
            reason,
            deletes_volumes,
            were_deleted,
            objects,
        };
        schedule.departures = groups.into_iter().map(group).collect();
        Ok(())
    }
}

/// Why an item of the revision left, and whether that may delete a volume. None if the server has not said.
fn confirm_one(
    context: &Context,
    selection: &Selection,
    revision: &Revision,
    item: &Item,
) -> Result<Option<(Reason, bool)>, NeedsReads> {
    let Some(mut reason) = reasons::find(context, selection, revision, item)? else { return Ok(None) };
    // This holds for a cluster too that learns of the departure only after `ReportDiff` has ended.
    if context.strategy.only_reports() && reason.may_delete() {
        reason = Reason::Unrequested;
    }
    if !revision.sources[item.object.id()].provenance.deletes_volumes {
        return Ok(Some((reason, false)));
    }
    let is_deletable = context.reads.is_still_deletable(&item.object, item.envelope.as_deref())?;
    Ok(is_deletable.map(|is_deletable| (reason, is_deletable)))
}
