//! Watches evictions, reads their budgets, and writes the planner's verdicts.

use std::sync::Arc;

use leeway_api::eviction::{ClusterResourcePlacementDisruptionBudget, DisruptionBudget, Eviction};
use leeway_api::keys;
use leeway_api::placement::PlacementId;
use leeway_engine::plan::EvictionOp;
use serde_json::json;

use super::wake::Waker;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};

pub struct Evictions {
    api: Api,
    /// Nothing deletes an eviction, so those that need no more writes are left out.
    pub cache: Cache<Eviction>,
}

impl Evictions {
    pub fn watch(api: &Api, waker: &Arc<Waker>) -> Self {
        let waker = waker.clone();
        let read = |raw: &Raw| Ok(Some(raw.parse::<Eviction>()?).filter(|it| !(it.has_verdict() && it.is_marked())));
        let scope = Scope::all(Resource::of::<Eviction>());
        let cache = Cache::start(api, scope, read, move |event: Event<Eviction>| match event {
            Event::Changed { new: Some(eviction), .. } => waker.wake(&eviction.placement()),
            Event::Listed => waker.wake_all(),
            Event::Changed { .. } | Event::Failed => {}
        });
        Self { api: api.clone(), cache }
    }

    pub fn of(&self, id: &PlacementId) -> Vec<Arc<Eviction>> {
        let mut evictions = self.cache.all();
        evictions.retain(|eviction| eviction.placement() == *id);
        evictions
    }

    /// From the server, since a budget that was applied a moment before an eviction must count.
    pub async fn read_budget(&self, id: &PlacementId) -> Result<Option<DisruptionBudget>, Error> {
        let resource = Resource::of::<ClusterResourcePlacementDisruptionBudget>();
        let found = self.api.at(&resource, "", &id.name).get().await?;
        // One that cannot be read allows nothing, as an empty one does.
        let parse = |raw: Raw| raw.parse().map(|it: ClusterResourcePlacementDisruptionBudget| it.spec);
        Ok(found.map(|raw| parse(raw).unwrap_or_default()))
    }

    /// Tries every write, and returns the first failure.
    pub async fn write(&self, writes: &[EvictionOp]) -> Result<(), Error> {
        let at = |eviction: &Eviction| self.api.at(self.cache.resource(), "", eviction.name());
        let mut result = Ok(());
        for op in writes {
            let written = match op {
                EvictionOp::SetStatus(eviction, status) => at(eviction).set_status_of(&eviction.metadata, status).await,
                EvictionOp::Mark(eviction) => {
                    let metadata = json!({"uid": eviction.uid(), "annotations": {keys::JUDGED: "true"}});
                    at(eviction).merge(&json!({"metadata": metadata})).await
                }
            };
            result = result.and(written.map(|raw| self.cache.observe(&raw)));
        }
        result
    }
}
