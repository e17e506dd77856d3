//! Deletes or releases the objects that a Work no longer wants. No garbage collector is relied on.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use leeway_api::{Kind, ObjectId, keys};
use leeway_engine::judge::{self, Judge};
use leeway_engine::kinds;
use leeway_engine::ownership::{self, Standing};
use leeway_engine::removal::{Held, Reason, Reasons, key_of};
use leeway_sandbox::HookName;
use leeway_sandbox::answer::Removal;
use serde_json::Value;

use super::inspect::{Trouble, call_policies};
use super::ledger::{Entries, Ledger};
use super::pass::Pass;
use super::write::conditional;
use crate::server::{Error, Resource, Served};
use crate::work::WorkView;

const AT_ONCE: usize = 8;
/// A stock hub moves an object between Works with no word of it. This gives the other Work time to arrive.
const TIME_TO_MOVE: Duration = Duration::from_secs(3);

/// What could not be removed yet.
#[derive(Default)]
pub struct Left {
    /// Why, for status.
    pub held: Vec<String>,
    /// Whether to look again soon, since no watch covers these objects.
    pub is_waiting: bool,
}

enum Fate {
    /// It is gone, or is not ours.
    Gone,
    /// It stays, and is no longer ours.
    Released,
    Held(String),
    Waiting,
}

/// Whether a deleted Work is to be let go with nothing done on the member.
pub fn leaves_everything(work: &WorkView) -> bool {
    let is_unexplained =
        work.annotation(keys::CONTENT_HASH).is_some() && work.annotation(keys::DELETED_BECAUSE).is_none();
    // Our hub says why it deletes a Work. If someone else did, the hub will write it again.
    // One that only reports deletes nothing, but under Abandon it still gives up what it once applied.
    is_unexplained || (work.strategy.only_reports() && work.recorded(keys::DELETED_BECAUSE) != Some(Reason::Abandoned))
}

/// Strikes off each entry that is not wanted, once its object is deleted or released.
pub async fn remove(pass: &Pass<'_>, entries: &mut Entries, wanted: &HashSet<&ObjectId>) -> Result<Left, Error> {
    let mut left = Left::default();
    if entries.keys().all(|id| wanted.contains(id)) {
        return Ok(left);
    }
    let works = pass.applier.works.in_namespace(pass.work.namespace());
    let mut unwanted = with_reasons(pass.work, &works, entries.keys().filter(|id| !wanted.contains(id)));
    confirm_with_hub(pass).await?;

    let is_unexplained = |id: &ObjectId, reason: Reason| {
        reason == Reason::Unknown && pass.applier.others_wanting(id, pass.work).is_empty()
    };
    let unexplained: Vec<&ObjectId> =
        unwanted.iter().filter(|(id, reason)| is_unexplained(id, *reason)).map(|(id, _)| id).collect();
    let siblings =
        works.iter().filter(|other| other.placement == pass.work.placement && other.name() != pass.work.name());
    let total = entries.len() + siblings.map(|other| other.objects.len()).sum::<usize>();
    // The hub has guarded the removals that it explains. A stock hub deletes a Work only with its placement or cluster.
    let guard = Held::of(&unexplained, total, &pass.work.metadata).filter(|_| !pass.work.is_deleted());
    left.is_waiting = !unexplained.is_empty() && pass.generation_seen.elapsed() < TIME_TO_MOVE;
    if guard.is_some() || left.is_waiting {
        let target = match pass.work.placement.as_ref().filter(|_| pass.work.annotation(keys::CONTENT_HASH).is_some()) {
            Some(placement) => placement.kubectl_name(),
            None => format!("-n {} work/{}", pass.work.namespace(), pass.work.name()),
        };
        left.held.extend(guard.map(|held| held.message(&target)));
        // A Namespace would take the held objects with it.
        unwanted.clear();
    }

    // What holds other objects goes last, so that their fate is known.
    let mut waves: BTreeMap<_, Vec<(ObjectId, Reason)>> = BTreeMap::new();
    for (id, reason) in unwanted {
        waves
            .entry((id.kind.is_namespace(), id.kind.is_crd(), Reverse(kinds::wave(&id.kind)), id.kind.clone()))
            .or_default()
            .push((id, reason));
    }
    let mut released = Vec::new();
    for ((.., kind), wave) in waves {
        // The waves before may have taken long enough for the removal to be taken back.
        if kind.is_data() {
            confirm_with_hub(pass).await?;
        }
        let served = pass.applier.member.catalog.find_fresh(&kind).await;
        let remover = Remover { pass, works: &works, served: &served, entries, released: &released };
        let fates: Vec<_> =
            stream::iter(wave).map(|(id, reason)| remover.settle(id, reason)).buffer_unordered(AT_ONCE).collect().await;
        for (id, fate) in fates {
            match fate {
                Ok(Fate::Gone) => drop(entries.remove(&id)),
                Ok(Fate::Released) => released.extend(entries.remove_entry(&id).map(|(id, _)| id)),
                Ok(Fate::Held(why)) => left.held.push(format!("{id}: {why}")),
                Ok(Fate::Waiting) | Err(Trouble::Server(Error::Stale)) => left.is_waiting = true,
                Err(Trouble::Server(error @ Error::Unreachable(_))) => return Err(error),
                Err(error) => {
                    left.held.push(format!("{id}: {error}"));
                    left.is_waiting = true;
                }
            }
        }
    }
    left.held.sort();
    Ok(left)
}

/// An object that moved on and was then dropped has its reason on the Work that it moved to.
fn with_reasons<'a>(
    work: &WorkView,
    works: &[Arc<WorkView>],
    ids: impl Iterator<Item = &'a ObjectId>,
) -> Vec<(ObjectId, Reason)> {
    let mut reasons: Reasons = work.recorded(keys::REMOVALS).unwrap_or_default();
    for sibling in works.iter().filter(|other| other.placement == work.placement && other.name() != work.name()) {
        for (key, later) in sibling.recorded::<Reasons>(keys::REMOVALS).unwrap_or_default() {
            reasons.entry(key).and_modify(|reason| *reason = if *reason == Reason::Moved { later } else { *reason });
        }
    }
    let of_the_rest: Option<Reason> = work.recorded(keys::DELETED_BECAUSE).filter(|_| work.is_deleted());
    let is_in_spec = |id: &ObjectId| work.objects.iter().any(|object| object.id() == id);
    let reason_of = |id| match (of_the_rest, reasons.get(&key_of(id))) {
        (Some(Reason::Abandoned), _) => Reason::Abandoned,
        // With the whole placement going, there is no Work to wait for.
        (Some(rest), Some(Reason::Moved)) if rest != Reason::Unknown => rest,
        (_, Some(reason)) => *reason,
        (Some(rest), None) if is_in_spec(id) => rest,
        (_, None) => Reason::Unknown,
    };
    ids.map(|id| (id.clone(), reason_of(id))).collect()
}

/// Nothing is removed on the word of a cache.
async fn confirm_with_hub(pass: &Pass<'_>) -> Result<(), Error> {
    let Pass { applier, work, .. } = pass;
    applier.member.verify(true).await?;
    let fresh = applier.agent.hub.at(applier.works.resource(), work.namespace(), work.name()).get().await?;
    let fresh = fresh.as_ref().map(WorkView::read).transpose()?.flatten();
    let is_same = |fresh: &WorkView| {
        (fresh.uid(), fresh.metadata.generation, fresh.annotations())
            == (work.uid(), work.metadata.generation, work.annotations())
    };
    fresh.filter(is_same).map(drop).ok_or(Error::Stale)
}

/// Removes objects of one kind.
struct Remover<'a> {
    pass: &'a Pass<'a>,
    works: &'a [Arc<WorkView>],
    served: &'a Result<Option<Arc<Served>>, Error>,
    /// What the Work still lists, and what it has released in this pass.
    entries: &'a Entries,
    released: &'a [ObjectId],
}

impl Remover<'_> {
    async fn settle(&self, id: ObjectId, reason: Reason) -> (ObjectId, Result<Fate, Trouble>) {
        let fate = self.fate(&id, reason).await;
        (id, fate)
    }

    async fn fate(&self, id: &ObjectId, mut reason: Reason) -> Result<Fate, Trouble> {
        let Pass { applier, work, .. } = self.pass;
        let is_addressable = |served: &Arc<Served>| served.namespaced != id.namespace.is_empty();
        let Some(served) = self.served.clone()?.filter(is_addressable) else { return Ok(Fate::Gone) };
        let endpoint = applier.member.api.at(&served.resource, &id.namespace, &id.name);
        let Some(raw) = endpoint.get().await? else { return Ok(Fate::Gone) };
        let live = raw.to_value(&served.resource)?;
        let standing = self.pass.standing(&live, id);
        if !standing.ours {
            return Ok(if live["metadata"]["deletionTimestamp"].is_null() && id.kind.is_data() {
                Fate::Released
            } else {
                Fate::Gone
            });
        }
        let takers = applier.others_wanting(id, work);
        // A Work of the same placement takes it over as it is, origin and all. Another placement adopts it.
        if takers.iter().any(|taker| taker.placement.is_some() && taker.placement == work.placement)
            || (takers.is_empty() && reason == Reason::Moved)
        {
            return Ok(Fate::Waiting);
        } else if !takers.is_empty() {
            reason = Reason::Moved;
        }

        let (mut verdict, remarks) = call_policies(|| self.pass.judge.remove(&live, &standing, reason)).await?;
        let mut why = judge::explain(&remarks, HookName::Remove);
        self.try_shadows(id, &live, &standing, reason, verdict).await;
        if verdict == Removal::Delete && (id.kind.is_namespace() || id.kind.is_crd()) {
            match self.contents(id, &live).await? {
                Contents::None => {}
                Contents::Leaving => return Ok(Fate::Waiting),
                Contents::Staying(what) => {
                    (verdict, why) = (Removal::Release, format!("deleting it would delete {what}"))
                }
            }
        }
        match verdict {
            Removal::Hold => Ok(Fate::Held(why)),
            Removal::Delete => {
                endpoint.delete(raw.uid(), Some(raw.resource_version())).await?;
                tracing::info!(cluster = applier.agent.name, object = %id, ?reason, "deleted");
                Ok(Fate::Gone)
            }
            Removal::Release => {
                if let Some(patch) = ownership::release(&live, &standing) {
                    endpoint.merge(&conditional(patch, Some(&live))).await?;
                }
                let why = if why.is_empty() { format!("reason: {}", serde_json::json!(reason)) } else { why };
                self.pass.publish(false, "Released", &format!("left {id} in place, no longer owned ({why})")).await;
                Ok(Fate::Released)
            }
        }
    }

    /// Once the object is gone there is no status to carry what a Shadow policy would have done, so it is an event.
    async fn try_shadows(&self, id: &ObjectId, live: &Value, standing: &Standing, reason: Reason, enforced: Removal) {
        let shadows: Vec<_> = self.pass.judge.chain.shadows().filter(|_| enforced != Removal::Hold).collect();
        for (policy, chain) in shadows {
            let tried =
                call_policies(|| Judge { chain: &chain, ..self.pass.judge }.remove(live, standing, reason)).await;
            let verdict = tried.map_or(Removal::Hold, |(verdict, _)| verdict);
            if verdict != enforced {
                let message =
                    format!("Shadow policy {} would {verdict:?} {id}, and not {enforced:?} it", policy.name());
                self.pass.publish(false, "Shadowed", &message).await;
            }
        }
    }

    /// What would go with a Namespace or a CRD.
    async fn contents(&self, id: &ObjectId, live: &Value) -> Result<Contents, Error> {
        let Pass { applier, work, owners, .. } = self.pass;
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let defined = Kind { group: text(&live["spec"]["group"]), name: text(&live["spec"]["names"]["kind"]) };
        let is_inside =
            |other: &&ObjectId| if id.kind.is_crd() { other.kind == defined } else { other.namespace == id.name };

        // The hub explains all of a placement's Works before it deletes the first.
        let live_works =
            self.works.iter().filter(|other| !other.is_deleted() && other.annotation(keys::DELETED_BECAUSE).is_none());
        let mut staying = live_works.flat_map(|other| &other.objects).map(|object| object.id()).chain(self.released);
        if let Some(other) = staying.find(is_inside) {
            return Ok(Contents::Staying(other.to_string()));
        }
        let mut is_leaving = self.entries.keys().any(|other| is_inside(&other));
        for other in self.works.iter().filter(|other| other.name() != work.name() && !other.strategy.only_reports()) {
            let listed = Ledger::find(&applier.member.api, owners, other.name())?.map(|ledger| ledger.entries());
            is_leaving |= listed.unwrap_or_default().keys().any(|other| is_inside(&other));
        }
        if is_leaving {
            return Ok(Contents::Leaving);
        }
        // What is still there was released earlier, or was never ours.
        if id.kind.is_namespace() {
            for claim in
                applier.member.api.at(&Resource::of::<PersistentVolumeClaim>(), &id.name, "").list_metadata("").await?
            {
                if claim.parse::<Value>()?["metadata"]["deletionTimestamp"].is_null() {
                    return Ok(Contents::Staying(format!("the PersistentVolumeClaim {}", claim.name())));
                }
            }
        }
        Ok(Contents::None)
    }
}

enum Contents {
    None,
    /// Some of it still waits for its own fate.
    Leaving,
    Staying(String),
}
