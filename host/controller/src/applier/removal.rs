//! Carries out the engine's plan for the objects that a Work no longer wants. No garbage collector is relied on.

mod requests;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use leeway_api::{Kind, ObjectId};
use leeway_engine::judge::{self, Judge};
use leeway_engine::removal::guard::{self, Change, History};
use leeway_engine::removal::{Leaving, Outcome, Reason, Request, Step, due};
use leeway_engine::{Object, ownership};
use leeway_sandbox::answer::Removal;
pub use requests::leaves_everything;
use serde_json::Value;

use super::inspect::{call_policies, plan_removal};
use super::ledger::{Entries, Ledger};
use super::pass::Pass;
use super::reader::Reader;
use super::write::conditional;
use crate::server::events::EventType;
use crate::server::{Error, Served};
use leeway_engine::work::WorkView;

const AT_ONCE: usize = 8;
/// A stock hub moves an object between Works with no word of it. This gives the other Work time to arrive.
const TIME_TO_MOVE: Duration = Duration::from_secs(3);
/// A hub writes a placement's Works one by one, and their removals must be put in one order.
const TIME_FOR_SIBLINGS: Duration = Duration::from_secs(1);

/// What could not be removed yet.
#[derive(Default)]
pub struct Left {
    /// Whether anything is left. No watch covers those objects, so they are looked at again soon.
    pub is_pending: bool,
    /// Whether an entry was struck off in this pass.
    pub has_progressed: bool,
    /// For status: why objects stay, and which are terminating.
    pub held: Vec<String>,
    pub awaited: Vec<String>,
}

impl Left {
    /// For a pass that failed before it knew.
    pub fn after(error: &Error) -> Self {
        let held =
            if matches!(error, Error::Stale | Error::Unreachable(_)) { Vec::new() } else { vec![error.to_string()] };
        Self { is_pending: true, held, ..Self::default() }
    }
}

/// Strikes off each entry that is not wanted, once its object is gone or released.
pub async fn remove(pass: &Pass<'_>, entries: &mut Entries, wanted: &HashSet<&ObjectId>) -> Result<Left, Error> {
    let unwanted: Vec<ObjectId> = entries
        .keys()
        .filter(|id| {
            !wanted.contains(id)
                && (pass.work.is_deleted()
                    || !pass.work.orders.held.contains(leeway_engine::revision::Holds::scope_of(id)))
        })
        .cloned()
        .collect();
    if unwanted.is_empty() {
        return Ok(Left::default());
    }
    let works = pass.applier.works.in_namespace(pass.work.namespace());
    let requests = requests::of(pass, &works, &unwanted);
    confirm_with_hub(pass).await?;
    if let Some(left) = not_yet(pass, &works, entries.len(), unwanted.iter().zip(&requests)) {
        return Ok(left);
    }

    let member = &pass.applier.member;
    let reader = Reader { api: &member.api, catalog: &member.catalog };
    let (before, waiting) = (entries.len(), leaving_elsewhere(pass, &works)?);
    let mut remover =
        Remover { pass, entries, leaving: Vec::new(), waiting, served: HashMap::new(), left: Left::default() };
    for ((id, request), found) in unwanted.iter().zip(requests).zip(reader.objects(&unwanted).await) {
        match found {
            Ok(Some((served, live))) => remover.take_in(id, request, served, live),
            Ok(None) => drop(remover.entries.remove(id)),
            Err(error) => remover.put_off(id, error)?,
        }
    }
    remover.run(reader, &works).await?;

    let mut left = remover.left;
    left.is_pending = unwanted.iter().any(|id| entries.contains_key(id));
    left.has_progressed = entries.len() < before;
    left.held.sort();
    Ok(left)
}

/// Why nothing may go yet, if so. Our hub has guarded the removals that it asks for, and a stock hub's are guarded here.
fn not_yet<'a>(
    pass: &Pass,
    works: &[Arc<WorkView>],
    listed: usize,
    requests: impl Iterator<Item = (&'a ObjectId, &'a Request)>,
) -> Option<Left> {
    let Pass { applier, work, .. } = pass;
    let unexplained =
        requests.filter(|(id, it)| it.reason == Reason::Unknown && applier.others_wanting(id, work).is_empty());
    let removed: Vec<(&ObjectId, &str)> = unexplained.map(|(id, _)| (id, "")).collect();
    let siblings: Vec<_> = works.iter().filter(|other| other.is_sibling_of(work)).collect();
    let waited = pass.generation_seen.elapsed();
    let is_early =
        (!removed.is_empty() && waited < TIME_TO_MOVE) || (!siblings.is_empty() && waited < TIME_FOR_SIBLINGS);

    let staying = listed - removed.len() + siblings.iter().map(|other| other.objects.len()).sum::<usize>();
    let checked =
        guard::check(&Change { removed, staying, added: 0 }, &History::default(), &work.metadata, judge::now());
    // A stock hub deletes a Work only with its placement or its cluster.
    let held = checked.err().filter(|_| !work.is_deleted());
    let held = Vec::from_iter(held.map(|held| held.message(&format!("-n {} work/{}", work.namespace(), work.name()))));
    (is_early || !held.is_empty()).then(|| Left { is_pending: true, held, ..Left::default() })
}

/// What the placement's other Works still list, and no Work wants.
fn leaving_elsewhere(pass: &Pass, works: &[Arc<WorkView>]) -> Result<Vec<ObjectId>, Error> {
    let wanted: HashSet<&ObjectId> = wanted_by(works).collect();
    let removes =
        |other: &WorkView| if other.is_deleted() { !leaves_everything(other) } else { !other.strategy.only_reports() };
    let mut leaving = Vec::new();
    for sibling in works.iter().filter(|other| other.is_sibling_of(pass.work) && removes(other)) {
        let ledger = Ledger::find(&pass.applier.member.api, pass.owners, sibling.name())?;
        leaving.extend(ledger.iter().flat_map(|it| it.entries().into_keys()).filter(|id| !wanted.contains(id)));
    }
    Ok(leaving)
}

/// The hub explains all of a placement's Works before it deletes the first.
fn wanted_by(works: &[Arc<WorkView>]) -> impl Iterator<Item = &ObjectId> {
    works.iter().filter(|work| !work.is_withdrawn()).flat_map(|work| &work.objects).map(Object::id)
}

/// Nothing is removed on the word of a cache.
pub async fn confirm_with_hub(pass: &Pass<'_>) -> Result<(), Error> {
    let Pass { applier, work, .. } = pass;
    applier.member.verify(true).await?;
    let fresh = applier.agent.hub.at(applier.works.resource(), work.namespace(), work.name()).get().await?;
    let fresh = fresh.as_ref().map(crate::work::read).transpose()?;
    fresh.filter(|fresh| fresh.asks_the_same(work)).map(drop).ok_or(Error::Stale)
}

struct Remover<'a> {
    pass: &'a Pass<'a>,
    entries: &'a mut Entries,
    leaving: Vec<Leaving>,
    /// What is leaving too, but cannot be dealt with in this pass. All that comes after it waits.
    waiting: Vec<ObjectId>,
    served: HashMap<Kind, Arc<Served>>,
    left: Left,
}

impl Remover<'_> {
    fn take_in(&mut self, id: &ObjectId, mut request: Request, served: Arc<Served>, live: Value) {
        let Pass { applier, work, .. } = self.pass;
        let (ownership, takers) = (self.pass.ownership(&live, id), applier.others_wanting(id, work));
        if !ownership.ours {
            self.entries.remove(id);
        } else if takers.iter().any(|taker| taker.is_sibling_of(work)) {
            // That Work takes it over as it is, origin and all, and it is then no longer ours.
        } else if takers.is_empty() && request.reason == Reason::Moved {
            self.waiting.push(id.clone());
        } else {
            if !takers.is_empty() {
                request = Reason::Moved.into();
            }
            self.served.insert(id.kind.clone(), served);
            self.leaving.push(Leaving { id: id.clone(), live, ownership, request });
        }
    }

    fn put_off(&mut self, id: &ObjectId, error: Error) -> Result<(), Error> {
        match error {
            Error::Unreachable(_) => return Err(error),
            Error::Stale => {}
            _ => self.left.held.push(format!("{id}: {error}")),
        }
        self.waiting.push(id.clone());
        Ok(())
    }

    /// Plans, and takes the steps that are due, until all that is left has to wait.
    async fn run(&mut self, reader: Reader<'_>, works: &[Arc<WorkView>]) -> Result<(), Error> {
        let wanted: Vec<&ObjectId> = wanted_by(works).collect();
        let mut observed = reader.observe(&self.leaving).await?;
        loop {
            let steps = plan_removal(self.pass.judge, &self.leaving, &self.waiting, &wanted, &observed).await;
            let outcomes: HashMap<&ObjectId, &Outcome> = due(&steps).map(|step| (&step.id, &step.outcome)).collect();
            let is_a_write =
                |object: &Leaving| matches!(outcomes.get(&object.id), Some(Outcome::Delete | Outcome::Release(_)));
            let writes: Vec<Leaving> = self.leaving.extract_if(.., |object| is_a_write(object)).collect();
            if writes.is_empty() {
                // One at a time, so that each is deleted the moment after its contents were read.
                let unread = self.leaving.iter().find(|object| outcomes.get(&object.id) == Some(&&Outcome::Inspect));
                let Some(container) = unread else {
                    self.explain(steps);
                    return Ok(());
                };
                observed.contents.insert(container.id.clone(), reader.contents(container).await?);
                continue;
            }
            // The steps before may have taken long enough for the removal to be taken back.
            confirm_with_hub(self.pass).await?;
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
        let (Leaving { id, live, ownership, request }, applier) = (object, self.pass.applier);
        let resource = &self.served[&id.kind].resource;
        let endpoint = applier.member.api.at(resource, &id.namespace, &id.name);
        let Outcome::Release(why) = outcome else {
            self.try_shadows(object, Removal::Delete).await;
            let terminating =
                endpoint.start_deleting(object.uid(), live["metadata"]["resourceVersion"].as_str()).await?;
            tracing::info!(cluster = applier.agent.name, object = %id, reason = ?request.reason, "deleted");
            return Ok(terminating);
        };
        self.try_shadows(object, Removal::Release).await;
        if let Some(patch) = ownership::release(live, ownership) {
            endpoint.merge(&conditional(patch, Some(live))).await?;
        }
        applier.released.follow(resource);
        self.pass.publish(EventType::Normal, "Released", &format!("left {id} in place, no longer owned: {why}")).await;
        Ok(None)
    }

    fn explain(&mut self, steps: Vec<Step>) {
        for Step { id, outcome } in steps {
            match outcome {
                Outcome::Hold(why) => self.left.held.push(format!("{id}: {why}")),
                Outcome::Terminating(finalizers) if finalizers.is_empty() => {
                    self.left.awaited.push(format!("{id} is terminating"));
                }
                Outcome::Terminating(finalizers) => {
                    self.left.awaited.push(format!("{id} waits for the finalizer {}", finalizers.join(", ")));
                }
                _ => {}
            }
        }
    }

    /// Once the object is gone there is no status to carry what a Shadow policy would have done, so it is an event.
    async fn try_shadows(&self, object: &Leaving, enforced: Removal) {
        let Leaving { id, live, ownership, request } = object;
        let shadows: Vec<_> = self.pass.judge.chain.shadows().collect();
        for (policy, chain) in shadows {
            let judge = Judge { chain: &chain, ..self.pass.judge };
            let tried = call_policies(|| judge.remove(live, ownership.created, request.reason, enforced)).await;
            let verdict = tried.map_or(Removal::Hold, |(verdict, _)| verdict);
            if verdict != enforced {
                let message =
                    format!("Shadow policy {} would {verdict:?} {id}, and not {enforced:?} it", policy.name());
                self.pass.publish(EventType::Normal, "Shadowed", &message).await;
            }
        }
    }
}
