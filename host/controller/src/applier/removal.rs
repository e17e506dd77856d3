//! Carries out the engine's plan for the objects that a Work no longer wants. No garbage collector is relied on.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use leeway_api::{Kind, ObjectId};
use leeway_engine::apply::shadow::Finding;
use leeway_engine::apply::{Report, requests};
use leeway_engine::judge::Judge;
use leeway_engine::ownership;
use leeway_engine::removal::triage::{self, Disposition, Leftovers, Triage};
use leeway_engine::removal::{Leaving, Outcome, Reason, Request, due};
use leeway_sandbox::answer::Removal;
use parking_lot::Mutex;
use serde_json::Value;

use super::context::Context;
use super::judging::{call_policies, plan_removal};
use super::ledger::{Entries, Ledger};
use super::reader::Reader;
use super::write::conditional;
use crate::server::events::EventType;
use crate::server::{Error, Served};

const AT_ONCE: usize = 8;

/// For a removal that failed before it knew what is left.
pub fn leftovers_after(error: &Error) -> Leftovers {
    let held = if matches!(error, Error::Stale | Error::Unreachable(_)) { Vec::new() } else { vec![error.to_string()] };
    Leftovers { is_pending: true, held, ..Leftovers::default() }
}

/// Strikes off each entry that the Work does not want, once its object is gone or released. `reports` are those
/// on its manifests, if it is not deleted.
pub async fn remove(context: &Context<'_>, entries: &mut Entries, reports: &[Report]) -> Result<Leftovers, Error> {
    let Context { state, work, .. } = *context;
    let unwanted = triage::unwanted(work, entries.keys());
    if unwanted.is_empty() {
        return Ok(Leftovers::default());
    }
    let works = state.works.in_namespace(work.namespace());
    let triage = Triage::new(work, &works, &context.receipts);
    let requests: Vec<(ObjectId, Request)> = unwanted.iter().map(|id| (id.clone(), triage.request_for(id))).collect();
    context.confirm_with_hub().await?;
    if let Some(leftovers) = triage.delay(&requests, entries.len(), context.seen_at, Timestamp::now()) {
        return Ok(leftovers);
    }

    let reader = Reader { api: &state.member.api, catalog: &state.member.catalog };
    let listed_before = entries.len();
    let wanted = triage.wanted();
    let mut remover = Remover {
        context,
        entries,
        leaving: Vec::new(),
        waiting: leaving_elsewhere(context, &triage, &wanted)?,
        served: HashMap::new(),
        leftovers: Leftovers::default(),
        shadowed: Mutex::default(),
    };
    for ((id, request), found) in requests.into_iter().zip(reader.objects(&unwanted).await) {
        match found {
            Ok(Some((served, live))) => remover.take_in(&triage, id, request, served, live),
            Ok(None) => drop(remover.entries.remove(&id)),
            Err(error) => remover.put_off(&id, error)?,
        }
    }
    let held_because = requests::removals_wait(work, reports, Timestamp::now());
    remover.run(reader, &wanted, held_because.as_deref()).await?;

    let mut leftovers = Leftovers { shadowed: remover.shadowed.into_inner(), ..remover.leftovers };
    leftovers.is_pending = unwanted.iter().any(|id| entries.contains_key(id));
    leftovers.has_progressed = entries.len() < listed_before;
    leftovers.held.sort();
    Ok(leftovers)
}

/// What the placement's other Works still list, and no Work wants.
fn leaving_elsewhere(context: &Context, triage: &Triage, wanted: &[&ObjectId]) -> Result<Vec<ObjectId>, Error> {
    let wanted: HashSet<&ObjectId> = wanted.iter().copied().collect();
    let mut leaving = Vec::new();
    for sibling in triage.removing_siblings() {
        let Some(ledger) = Ledger::find(&context.state.member.api, context.owners, sibling.name())? else { continue };
        leaving.extend(
            triage::unwanted_soon(sibling, ledger.entries().keys()).into_iter().filter(|id| !wanted.contains(id)),
        );
    }
    Ok(leaving)
}

struct Remover<'a> {
    context: &'a Context<'a>,
    entries: &'a mut Entries,
    leaving: Vec<Leaving>,
    /// What is leaving too, but cannot be dealt with now. All that comes after it waits.
    waiting: Vec<ObjectId>,
    served: HashMap<Kind, Arc<Served>>,
    leftovers: Leftovers,
    shadowed: Mutex<Vec<Finding>>,
}

impl Remover<'_> {
    fn take_in(&mut self, triage: &Triage, id: ObjectId, request: Request, served: Arc<Served>, live: Value) {
        let ownership = self.context.ownership(&live, &id);
        let disposition = if ownership.ours && self.context.reserved().holds(&id) {
            // If it stayed ours, the garbage collector would delete it with the AppliedWork.
            Disposition::Remove(Reason::Reserved.into())
        } else {
            triage.disposition(&id, request, &ownership)
        };
        match disposition {
            Disposition::Forget => drop(self.entries.remove(&id)),
            Disposition::HandOver => {}
            Disposition::Wait => self.waiting.push(id),
            Disposition::Remove(request) => {
                self.served.insert(id.kind.clone(), served);
                self.leaving.push(Leaving { id, live, ownership, request });
            }
        }
    }

    fn put_off(&mut self, id: &ObjectId, error: Error) -> Result<(), Error> {
        match error {
            Error::Unreachable(_) => return Err(error),
            Error::Stale => {}
            _ => self.leftovers.held.push(format!("{id}: {error}")),
        }
        self.waiting.push(id.clone());
        Ok(())
    }

    /// Plans, and takes the steps that are due, until all that is left has to wait.
    async fn run(&mut self, reader: Reader<'_>, wanted: &[&ObjectId], held_because: Option<&str>) -> Result<(), Error> {
        let mut observed = reader.observe(&self.leaving).await?;
        loop {
            let steps =
                plan_removal(self.context.judge, held_because, &self.leaving, &self.waiting, wanted, &observed).await;
            let outcomes: HashMap<&ObjectId, &Outcome> = due(&steps).map(|step| (&step.id, &step.outcome)).collect();
            let is_a_write =
                |object: &Leaving| matches!(outcomes.get(&object.id), Some(Outcome::Delete | Outcome::Release(_)));
            let writes: Vec<Leaving> = self.leaving.extract_if(.., |object| is_a_write(object)).collect();
            if writes.is_empty() {
                // One at a time, so that each is deleted the moment after its contents were read.
                let unread = self.leaving.iter().find(|object| outcomes.get(&object.id) == Some(&&Outcome::Inspect));
                let Some(container) = unread else {
                    self.leftovers.explain(steps);
                    return Ok(());
                };
                observed.contents.insert(container.id.clone(), reader.contents(container).await?);
                continue;
            }
            // The steps before may have taken long enough for the removal to be taken back.
            self.context.confirm_with_hub().await?;
            let this = &*self;
            let write = |at: usize| this.write(&writes[at], outcomes[&writes[at].id]);
            let results: Vec<_> = stream::iter(0..writes.len()).map(write).buffered(AT_ONCE).collect().await;
            for (object, result) in writes.into_iter().zip(results) {
                match result {
                    Ok(Some(live)) => self.leaving.push(Leaving { live, ..object }),
                    Ok(None) => drop(self.entries.remove(&object.id)),
                    Err(error) => self.put_off(&object.id, error)?,
                }
            }
        }
    }

    /// Deletes or releases an object. Returns it if it is terminating.
    async fn write(&self, object: &Leaving, outcome: &Outcome) -> Result<Option<Value>, Error> {
        let Leaving { id, live, ownership, request } = object;
        let state = self.context.state;
        let resource = &self.served[&id.kind].resource;
        let endpoint = state.member.api.at(resource, &id.namespace, &id.name);
        let Outcome::Release(why) = outcome else {
            self.try_shadows(object, Removal::Delete).await;
            let terminating =
                endpoint.start_deleting(object.uid(), live["metadata"]["resourceVersion"].as_str()).await?;
            tracing::info!(cluster = state.config.name, object = %id, reason = ?request.reason, "deleted");
            return Ok(terminating);
        };
        self.try_shadows(object, Removal::Release).await;
        if let Some(patch) = ownership::release(live, ownership) {
            endpoint.merge(&conditional(patch, Some(live))).await?;
        }
        state.released.follow(resource);
        self.context
            .publish(EventType::Normal, "Released", &format!("left {id} in place, no longer owned: {why}"))
            .await;
        Ok(None)
    }

    /// A deleted Work has no status to carry what a Shadow policy would have done, so it is also an event.
    async fn try_shadows(&self, object: &Leaving, enforced: Removal) {
        let Leaving { id, live, ownership, request } = object;
        let shadows: Vec<_> = self.context.judge.chain.shadows().collect();
        for (policy, chain) in shadows {
            let judge = Judge { chain: &chain, ..self.context.judge };
            let tried = call_policies(|| judge.remove(live, ownership.created, request.reason, enforced)).await;
            let verdict = tried.map_or(Removal::Hold, |reply| reply.verdict);
            if verdict != enforced {
                let message =
                    format!("Shadow policy {} would {verdict:?} {id}, and not {enforced:?} it", policy.name());
                self.context.publish(EventType::Normal, "Shadowed", &message).await;
                let change = format!("would {verdict:?} it, and not {enforced:?} it").to_lowercase();
                let finding =
                    Finding { policy: policy.name().to_owned(), object: id.clone(), change, is_current: false };
                self.shadowed.lock().push(finding);
            }
        }
    }
}
