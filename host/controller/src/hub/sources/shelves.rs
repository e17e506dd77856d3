//! The hub's objects, as far as placements select them.
//!
//! A kind is watched across the whole hub. Of an object in a namespace that no placement selects from, only the name is
//! kept. Of one that is not selected itself, a stub is kept. Either is read again when a placement comes to need it.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use leeway_api::ObjectId;
use leeway_engine::budget;
use leeway_engine::inventory::{Inventory, Shelf, ShelfId, Source};
use leeway_engine::select::Exclusions;
use parking_lot::{Mutex, RwLock};

use super::orphanings::Orphanings;
use crate::hub::wake::Waker;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Served};

/// Past this, a namespace's further objects are kept as stubs. Several placements may each select a budget's worth.
const MOST_BYTES_PER_NAMESPACE: usize = 2 * budget::SELECTED_BYTES.per_namespace;

/// An object is none if no selector can pick it.
pub type SourceCache = Cache<Option<Source>>;

pub struct Shelves {
    api: Api,
    caches: Mutex<HashMap<ShelfId, Arc<SourceCache>>>,
    pub shared: Arc<Shared>,
}

/// What the watches write to.
pub struct Shared {
    pub inventory: RwLock<Inventory>,
    /// Counts the shelves that were taken away. It changes only while the inventory is locked.
    pub era: AtomicU64,
    pub orphanings: Orphanings,
    exclusions: Arc<Exclusions>,
    waker: Arc<Waker>,
    /// The size of the objects that are kept whole, by namespace.
    bytes: Mutex<HashMap<String, usize>>,
}

impl Shelves {
    pub fn new(api: &Api, exclusions: Arc<Exclusions>, waker: Arc<Waker>) -> Self {
        let shared = Shared {
            inventory: RwLock::default(),
            era: AtomicU64::new(0),
            orphanings: Orphanings::default(),
            bytes: Mutex::default(),
            exclusions,
            waker,
        };
        Self { api: api.clone(), caches: Mutex::default(), shared: shared.into() }
    }

    pub fn watch(&self, id: ShelfId, served: &Served) -> Arc<SourceCache> {
        self.caches.lock().entry(id).or_insert_with_key(|id| Arc::new(self.start(id.clone(), served))).clone()
    }

    pub fn revision_of(&self, id: &ObjectId) -> Option<u64> {
        let caches = self.caches.lock();
        let of_kind = caches.iter().filter(|(shelf, _)| shelf.kind == id.kind).map(|(_, cache)| cache.clone());
        let of_kind: Vec<Arc<SourceCache>> = of_kind.collect();
        drop(caches);
        of_kind.iter().filter_map(|cache| cache.revision_of(&id.namespace, &id.name)).max()
    }

    /// Stops the watches that `stays` turns down, and empties their shelves.
    pub fn retain(&self, stays: impl Fn(&ShelfId, &SourceCache) -> bool) {
        for (id, _) in self.caches.lock().extract_if(|id, cache| !stays(id, cache)) {
            let mut inventory = self.shared.inventory.write();
            let shelf = inventory.shelves.remove(&id).unwrap_or_default();
            shelf.sources().for_each(|source| self.shared.account(Some(source), None));
            self.shared.era.fetch_add(1, Ordering::Relaxed);
        }
    }

    /// Frees the objects of the namespaces that no placement selects from any more.
    pub fn evict(&self) {
        let caches: Vec<Arc<SourceCache>> = self.caches.lock().values().cloned().collect();
        for cache in caches {
            cache.evict(|(namespace, _), _| !self.shared.waker.is_selected_from(namespace));
        }
    }

    /// Reads a namespace's objects again, for the cache to keep what is now wanted of them.
    pub async fn load_namespace(&self, cache: &SourceCache, namespace: &str) -> Result<(), Error> {
        let scope = Scope::within(cache.resource().clone(), namespace);
        self.api.list_in_pages(&scope, |raw| cache.reread(raw)).await.map(drop)
    }

    pub async fn load_object(&self, cache: &SourceCache, namespace: &str, name: &str) -> Result<(), Error> {
        let found = self.api.at(cache.resource(), namespace, name).get().await?;
        found.iter().for_each(|raw| cache.reread(raw));
        Ok(())
    }

    fn start(&self, id: ShelfId, served: &Served) -> SourceCache {
        self.shared.inventory.write().shelves.insert(id.clone(), Shelf::new(Some(served.namespaced)));
        let (shared, resource) = (self.shared.clone(), served.resource.clone());
        let read = move |raw: &Raw| {
            // What is in a reserved namespace, the members' credentials among it, is never kept.
            if shared.exclusions.reserves(raw.namespace()) || !shared.waker.is_selected_from(raw.namespace()) {
                return Ok(None);
            }
            let object = raw.to_value(&resource)?;
            shared.orphanings.observe(&object, &shared.inventory);
            let is_kept_whole = |source: &Source| shared.waker.selects(source) && !shared.is_full(raw.namespace());
            Ok(Some(Source::new(object).map(|source| if is_kept_whole(&source) { source } else { source.into_stub() })))
        };
        let (shared, has_failed) = (self.shared.clone(), AtomicBool::new(false));
        let handle = move |event: Event<Option<Source>>| match event {
            Event::Changed { key: (namespace, name), old, new, .. } => {
                let [old, new] = [old, new].map(|slot| slot.and_then(|source| source.as_ref().as_ref()));
                if old != new {
                    shared.shelve(&id, namespace, name, new);
                    shared.waker.source_changed(old, new);
                }
            }
            Event::Failed => has_failed.store(true, Ordering::Relaxed),
            // Whoever needs the first list is waiting for it already.
            Event::Listed if has_failed.swap(false, Ordering::Relaxed) => shared.waker.wake_all(),
            Event::Listed => {}
        };
        Cache::start(&self.api, Scope::all(served.resource.clone()), read, handle)
    }
}

impl Shared {
    pub fn is_full(&self, namespace: &str) -> bool {
        self.bytes.lock().get(namespace).is_some_and(|bytes| *bytes > MOST_BYTES_PER_NAMESPACE)
    }

    fn shelve(&self, id: &ShelfId, namespace: &str, name: &str, source: Option<&Source>) {
        let mut inventory = self.inventory.write();
        let Some(shelf) = inventory.shelves.get_mut(id) else { return };
        let replaced = match source {
            Some(source) => shelf.insert(source.clone()),
            None => shelf.remove(namespace, name),
        };
        self.account(replaced.as_ref(), source);
    }

    fn account(&self, old: Option<&Source>, new: Option<&Source>) {
        let Some(source) = new.or(old) else { return };
        let size = |source: Option<&Source>| source.filter(|it| !it.is_stub).map_or(0, |it| it.object.text().len());
        let namespace = &source.object.id().namespace;
        let mut bytes = self.bytes.lock();
        let total = bytes.remove(namespace).unwrap_or(0) + size(new) - size(old);
        if total > 0 {
            bytes.insert(namespace.clone(), total);
        }
    }
}
