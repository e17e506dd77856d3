//! Watches for the objects that own the member's claims and snapshots, directly or through others. The garbage collector
//! must not be able to reach those. Other data is cluster-scoped, and so are its owners, which it never can reach.

use std::collections::{HashMap, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use leeway_api::Kind;
use leeway_engine::removal::{Found, Graph};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::Notify;

use super::connection::Connection;
use super::interest::Interest;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Raw, Resource};

pub struct VolumeOwners {
    member: Arc<Connection>,
    shared: Arc<Shared>,
    claims: Cache<Found>,
    snapshots: OnceLock<Cache<Found>>,
    /// A watch for each kind of owner, since an owner can itself be given one at any time.
    owners: tokio::sync::Mutex<HashMap<Kind, Cache<Found>>>,
}

struct Shared {
    interest: Arc<Interest>,
    uids: Mutex<Arc<HashSet<String>>>,
    is_outdated: AtomicBool,
}

impl VolumeOwners {
    pub fn watch(member: Arc<Connection>, interest: Arc<Interest>) -> Self {
        let shared = Arc::new(Shared { interest, uids: Mutex::default(), is_outdated: false.into() });
        let claims = watch_owned(&member, &shared, Resource::of::<PersistentVolumeClaim>());
        Self { member, shared, claims, snapshots: OnceLock::new(), owners: Default::default() }
    }

    /// Waits until the member has the snapshots' CRD, and starts watching them.
    pub async fn watch_snapshots(&self) {
        let defined = Arc::new(Notify::new());
        let notify = defined.clone();
        let scope =
            Scope::all(Resource::of::<CustomResourceDefinition>()).named("volumesnapshots.snapshot.storage.k8s.io");
        let on_event = move |event: Event<()>| {
            if matches!(event, Event::Changed { .. }) {
                notify.notify_one();
            }
        };
        let _definition = Cache::start(&self.member.api, scope, |_| Ok(Some(())), on_event);
        defined.notified().await;
        let kind = Kind::new("snapshot.storage.k8s.io", "VolumeSnapshot");
        let resource = Resource { kind, version: "v1".into(), plural: "volumesnapshots".into() };
        self.snapshots.get_or_init(|| watch_owned(&self.member, &self.shared, resource));
    }

    /// Their UIDs, as far as the watches have got. Removal asks the member itself, so nothing waits for these.
    pub async fn current(&self) -> Arc<HashSet<String>> {
        let mut watches = self.owners.lock().await;
        if self.shared.is_outdated.swap(false, Ordering::Relaxed) {
            let copy = |cache: &Cache<Found>| cache.all().into_iter().map(Arc::unwrap_or_clone);
            let mut graph = Graph::of(self.snapshots.get().into_iter().chain([&self.claims]).flat_map(copy).collect());
            graph.owners.extend(watches.values().flat_map(copy).map(|found| (found.uid.clone(), Some(found))));
            let uids = graph.ancestors();
            let references = graph.owners.values().flatten().flat_map(Found::lasting_owners);
            let mut kinds: HashMap<Kind, &str> = references
                .filter(|owner| uids.contains(&owner.uid))
                .map(|owner| (Kind::of(&owner.api_version, &owner.kind), owner.api_version.as_str()))
                .collect();
            *self.shared.uids.lock() = uids.into();

            watches.retain(|kind, _| kinds.remove(kind).is_some());
            for (kind, api_version) in kinds {
                if let Ok(Some(served)) = self.member.catalog.find(api_version, &kind.name).await {
                    watches.insert(kind, watch_owned(&self.member, &self.shared, served.resource.clone()));
                }
            }
        }
        self.shared.uids.lock().clone()
    }
}

/// Keeps the objects of a kind that have an owner.
fn watch_owned(member: &Connection, shared: &Arc<Shared>, resource: Resource) -> Cache<Found> {
    let (kind, shared) = (resource.kind.clone(), shared.clone());
    let read = move |raw: &Raw| {
        Ok(Some(Found::new(&kind, &raw.parse::<Value>()?["metadata"])).filter(|found| !found.owners.is_empty()))
    };
    Cache::start(&member.api, Scope::all(resource), read, move |event: Event<Found>| {
        let Event::Changed { old, new, .. } = event else { return };
        let matters = |found: &Arc<Found>| found.id.kind.is_storage() || shared.uids.lock().contains(&found.uid);
        if old != new && old.into_iter().chain(new).any(matters) {
            shared.is_outdated.store(true, Ordering::Relaxed);
            shared.interest.wake_all();
        }
    })
}
