//! Keeps a ClusterResourcePlacementStatus for each placement that asks for one. A failure here holds up no delivery.
//!
//! Tenants can write these objects, so nothing is read from one but whether it needs to be put back.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use kube::api::ObjectMeta;
use leeway_api::placement::{Placement, PlacementId, PlacementStatus};
use leeway_api::status_copy::ClusterResourcePlacementStatus;
use leeway_api::{condition, short_hash_of};
use leeway_engine::{snapshots, status_copy};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::json;

use super::Hub;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};

pub const WORKERS: usize = 2;
/// However often a tenant edits a copy, it is put back no more often than this.
const GATHER: Duration = Duration::from_millis(500);

pub struct StatusCopies {
    pub queue: Arc<Queue<PlacementId>>,
    cache: Cache<Stored>,
    /// By name: the namespaces that have an object of that name.
    namespaces: Arc<Mutex<HashMap<String, BTreeSet<String>>>>,
    /// By placement: its UID, and whether its copy could be written.
    outcomes: Mutex<HashMap<PlacementId, Outcome>>,
}

type Outcome = (Option<String>, Result<(), String>);

/// All that is kept of one object.
struct Stored {
    uid: String,
    resource_version: String,
    has_finalizers: bool,
    /// Whether the placement of its name owns it.
    is_owned: bool,
    /// None if it cannot be read.
    digest: Option<String>,
}

impl StatusCopies {
    pub fn watch(api: &Api) -> Self {
        let queue = Queue::new("status-copies");
        let namespaces = Arc::new(Mutex::new(HashMap::<String, BTreeSet<String>>::new()));
        let (woken, index) = (queue.clone(), namespaces.clone());
        let scope = Scope::all(Resource::of::<ClusterResourcePlacementStatus>());
        let cache = Cache::start(api, scope, read, move |event| {
            let Event::Changed { key: (namespace, name), new, .. } = event else { return };
            let mut index = index.lock();
            let mut found = index.remove(name).unwrap_or_default();
            match new {
                Some(_) => found.insert(namespace.clone()),
                None => found.remove(namespace),
            };
            if !found.is_empty() {
                index.insert(name.clone(), found);
            }
            woken.wake_after(PlacementId { namespace: None, name: name.clone() }, GATHER);
        });
        Self { queue, cache, namespaces, outcomes: Mutex::default() }
    }

    /// For a placement whose status may have changed, or that has gone.
    pub fn wake(&self, id: &PlacementId) {
        if id.namespace.is_none() {
            self.queue.wake_after(id.clone(), GATHER);
        }
    }

    pub fn outcome(&self, placement: &Placement) -> Option<Result<(), String>> {
        let (uid, result) = self.outcomes.lock().get(&placement.id()).cloned()?;
        (uid == placement.metadata.uid).then_some(result)
    }

    async fn write(&self, api: &Api, placement: &Placement, namespace: &str) -> Result<(), Error> {
        self.cache.ready().await?;
        let id = placement.id();
        let mut metadata = snapshots::owned_metadata(id.kind(), &placement.metadata, &id.name);
        metadata.owner_references.iter_mut().flatten().for_each(|owner| owner.block_owner_deletion = Some(true));
        let source_status = status_copy::for_namespace(placement, namespace);
        let stored = self.cache.get(namespace, &id.name);
        if stored.as_ref().is_some_and(|it| it.digest == Some(digest_of(&metadata, &source_status))) {
            return Ok(());
        }
        metadata.resource_version = stored.as_ref().map(|it| it.resource_version.clone());
        let resource = self.cache.resource();
        let mut copy =
            json!(ClusterResourcePlacementStatus { metadata, source_status, last_updated_time: condition::now() });
        (copy["apiVersion"], copy["kind"]) = (resource.api_version().into(), resource.kind.name.clone().into());
        let written = match stored {
            Some(_) => api.at(resource, namespace, &id.name).replace(&copy).await?,
            None => api.at(resource, namespace, "").create(&copy).await?,
        };
        self.cache.observe(&written);
        Ok(())
    }

    /// Deletes the placement's copies in any namespace but the `wanted` one.
    async fn sweep(&self, api: &Api, name: &str, wanted: Option<&str>) -> Result<(), Error> {
        let namespaces = self.namespaces.lock().get(name).cloned().unwrap_or_default();
        for namespace in namespaces.iter().filter(|it| Some(it.as_str()) != wanted) {
            let Some(stored) = self.cache.get(namespace, name).filter(|it| it.is_owned) else { continue };
            let endpoint = api.at(self.cache.resource(), namespace, name);
            if stored.has_finalizers {
                endpoint.merge(&json!({"metadata": {"uid": stored.uid, "finalizers": null}})).await?;
            }
            endpoint.delete(&stored.uid, None).await?;
        }
        Ok(())
    }
}

pub async fn reconcile(hub: Arc<Hub>, id: PlacementId) -> Result<(), Error> {
    if !hub.is_current() {
        return Ok(());
    }
    let copies = &hub.status_copies;
    let placement = hub.placement(&id);
    let Some((placement, namespace)) = placement.as_deref().and_then(|it| Some((it, status_copy::namespace_of(it)?)))
    else {
        copies.outcomes.lock().remove(&id);
        return copies.sweep(&hub.api, &id.name, None).await;
    };
    let written = copies.write(&hub.api, placement, namespace).await;
    if written != Err(Error::Stale) {
        let result = written.clone().map_err(|error| format!("writing it in {namespace}: {error}"));
        let outcome = (placement.metadata.uid.clone(), result);
        if copies.outcomes.lock().insert(id.clone(), outcome.clone()) != Some(outcome) {
            hub.waker.wake(&id);
        }
    }
    written.and(copies.sweep(&hub.api, &id.name, Some(namespace)).await)
}

fn read(raw: &Raw) -> Result<Option<Stored>, Error> {
    #[derive(Deserialize)]
    struct Head {
        metadata: ObjectMeta,
    }
    let Head { metadata } = raw.parse()?;
    let copy = raw.parse::<ClusterResourcePlacementStatus>().ok();
    let mut owners = metadata.owner_references.iter().flatten();
    Ok(Some(Stored {
        uid: raw.uid().to_owned(),
        resource_version: raw.resource_version().to_owned(),
        has_finalizers: metadata.finalizers.as_ref().is_some_and(|it| !it.is_empty()),
        is_owned: owners.any(|owner| owner.kind == "ClusterResourcePlacement" && owner.name == raw.name()),
        digest: copy.map(|copy| digest_of(&metadata, &copy.source_status)),
    }))
}

/// Labels and annotations do not count, since admission may add some to each write.
fn digest_of(metadata: &ObjectMeta, status: &PlacementStatus) -> String {
    short_hash_of(&(&metadata.owner_references, &metadata.finalizers, status))
}
