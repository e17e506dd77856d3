//! What the member has of an object, from the watches where they can tell.

use std::sync::Arc;

use leeway_api::keys;
use leeway_engine::judge::Judge;
use serde_json::Value;

use super::state::{ObjectSync, Watching};
use crate::applier::live::{Live, hash};
use crate::applier::watches::{Watch, Watched};
use crate::server::cache::Slot;
use crate::server::{Error, Raw};

pub struct Lookup {
    pub live: Option<Arc<Live>>,
    /// It is not among our objects, and is taken to be absent. That saves a read, and the create fails if it is wrong.
    pub is_assumed: bool,
}

pub struct Related {
    objects: Vec<(Watch, Arc<Live>)>,
    /// Changes when one of them does.
    pub revision: u64,
}

impl Related {
    pub fn to_values(&self) -> Result<Vec<Value>, Error> {
        self.objects.iter().map(|(watch, live)| live.to_value(watch.resource())).collect()
    }
}

impl ObjectSync<'_> {
    pub(super) async fn look(&mut self, reread: bool) -> Result<Lookup, Error> {
        let (id, watches, held) = (self.object.id(), &self.context.state.watches, &mut self.memory.watches);
        let is_outdated = |watch: &Watch| watch.resource() != self.resource;
        if held.era != watches.era() || held.placed.iter().chain(&held.unlabelled).any(is_outdated) {
            let unlabelled =
                held.unlabelled.is_some().then(|| watches.get(self.resource, Watched::Wanted(id.namespace.clone())));
            *held = Watching { era: watches.era(), unlabelled, ..Watching::default() };
        }
        match self.context.work.strategy.only_reports() {
            true => {
                held.unlabelled.get_or_insert_with(|| watches.get(self.resource, Watched::Wanted(id.namespace.clone())))
            }
            false => held.placed.get_or_insert_with(|| watches.get(self.resource, Watched::Placed)),
        };

        let mut must_read = reread;
        for watch in held.placed.iter().chain(&held.unlabelled) {
            watch.ready().await?;
            match watch.slot(&id.namespace, &id.name) {
                Some(Slot::Kept(live)) if !reread => return Ok(Lookup { live: Some(live), is_assumed: false }),
                slot => must_read |= slot.is_some(),
            }
        }
        if !must_read {
            return Ok(Lookup { live: None, is_assumed: held.unlabelled.is_none() });
        }
        let found = self.context.state.member.api.at(self.resource, &id.namespace, &id.name).get().await?;
        if let (Some(watch), Some(raw)) = (&held.unlabelled, &found) {
            watch.observe(raw);
        }
        let live = found.map(|raw| Arc::new(Live::from(&raw)));
        // From here on it must be watched even if it cannot be labelled, or a failure would be tried again at once.
        let is_placed = held.placed.as_ref().is_some_and(|watch| watch.slot(&id.namespace, &id.name).is_some());
        if !is_placed {
            held.unlabelled.get_or_insert_with(|| watches.get(self.resource, Watched::Wanted(id.namespace.clone())));
        }
        Ok(Lookup { live, is_assumed: false })
    }

    /// Puts what a write returned where the next reconcile will look.
    pub(super) fn take_in(&self, written: Raw) -> Arc<Live> {
        self.memory.watches.placed.iter().for_each(|watch| watch.observe(&written));
        Arc::new(Live::from(&written))
    }

    pub(super) fn keep_watching(&mut self, live: Option<&Value>) {
        let is_labelled = live.is_some_and(|live| !live["metadata"]["labels"][keys::MANAGED].is_null());
        if is_labelled && !self.context.work.strategy.only_reports() {
            self.memory.watches.unlabelled = None;
        }
    }

    /// The objects that `tolerate` may read, Shadow policies' included. None are needed for an object that is absent.
    pub(super) async fn related(&mut self, exists: bool) -> Result<Related, Error> {
        let (id, state) = (self.object.id(), self.context.state);
        let shadows: Vec<_> = self.context.judge.chain.shadows().map(|(_, chain)| chain).collect();
        let judges: Vec<Judge> =
            shadows.iter().map(|chain| Judge { chain, ..self.context.judge }).chain([self.context.judge]).collect();
        let mut kinds: Vec<_> = judges.iter().flat_map(|judge| judge.related_kinds(&id.kind)).collect();
        kinds.sort();
        kinds.dedup();
        let enforced = self.context.judge.related_kinds(&id.kind);

        let (mut held, mut objects) = (Vec::new(), Vec::new());
        for kind in kinds {
            let read = async {
                // A kind that the member does not serve has no objects.
                let Some(served) = state.member.catalog.find(&kind.api_version, &kind.kind).await? else {
                    return Ok(());
                };
                let watch = state.watches.get(&served.resource, Watched::Related);
                held.push(watch.clone());
                watch.ready().await?;
                let found = if exists {
                    watch.in_namespace(if served.namespaced { &id.namespace } else { "" })
                } else {
                    Vec::new()
                };
                objects.extend(found.into_iter().map(|live| (watch.clone(), live)));
                Ok(())
            };
            // What only a Shadow policy needs must not hold the object.
            read.await.or_else(|error: Error| if enforced.contains(&kind) { Err(error) } else { Ok(()) })?;
        }
        self.memory.watches.related = held;

        let reads_status = judges.iter().any(|judge| judge.reads_related_status(&id.kind));
        let revision_of = |live: &Live| if reads_status { hash(&live.resource_version()) } else { live.fingerprint() };
        let revision = hash(&objects.iter().map(|(_, live)| revision_of(live)).collect::<Vec<_>>());
        Ok(Related { objects, revision })
    }
}
