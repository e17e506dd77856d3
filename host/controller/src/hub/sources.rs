//! Watches the kinds that placements select from, as they come and go.

mod definitions;
mod orphanings;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;
use leeway_api::overrides::Override;
use leeway_api::placement::PlacementId;
use leeway_api::selector::ResourceSelector;
use leeway_api::{Kind, ObjectId};
use leeway_engine::inventory::{Inventory, Shelf, ShelfId, Source};
use leeway_engine::removal::Provenance;
use leeway_engine::render::targeting;
use leeway_engine::select::{self, Exclusions};
use leeway_engine::{Object, kinds};
use parking_lot::{Mutex, RwLock};
use tokio::sync::Notify;

use super::wake::Waker;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Catalog, Error, Raw, Resource, Served, Survey};
pub use definitions::Definition;
use orphanings::Orphanings;

pub struct Sources {
    api: Api,
    pub catalog: Catalog,
    pub exclusions: Exclusions,
    waker: Arc<Waker>,
    /// None until the server has been asked.
    survey: RwLock<Option<Arc<Survey>>>,
    definitions: RwLock<HashMap<Kind, Arc<Definition>>>,
    watched: Mutex<HashMap<ShelfId, Arc<Cache<Source>>>>,
    inventory: Arc<RwLock<Inventory>>,
    /// Counts the shelves that were taken away. It changes only while the inventory is locked.
    era: AtomicU64,
    orphanings: Arc<Orphanings>,
}

pub struct Selection {
    pub objects: Vec<Object>,
    /// For each of the objects.
    pub provenance: Vec<Provenance>,
    /// What the selectors match, but is for a cluster's own controllers to make.
    pub byproducts: HashSet<ObjectId>,
    /// Those of them that a user wrote.
    pub written_in_vain: Vec<ObjectId>,
    /// The kinds that could not be listed. What was placed of them stays.
    pub unlisted: Vec<String>,
}

pub enum Unselected {
    /// The placement asks for something that cannot be.
    Invalid(String),
    /// The hub does not know yet.
    Pending(String),
}

impl Sources {
    pub fn new(api: &Api, exclusions: Exclusions, waker: Arc<Waker>) -> Self {
        Self {
            api: api.clone(),
            catalog: Catalog::new(api.clone()),
            exclusions,
            waker,
            survey: RwLock::default(),
            definitions: RwLock::default(),
            watched: Mutex::default(),
            inventory: Arc::default(),
            era: AtomicU64::new(0),
            orphanings: Arc::default(),
        }
    }

    /// Surveys the server again whenever a CRD or an aggregated API changes. Never returns.
    pub async fn run(&self) {
        let changed = Arc::new(Notify::new());
        let (crds, notify) = (definitions::watch(&self.api, changed.clone()), changed.clone());
        let services = Scope::all(Resource::of::<APIService>());
        let _services = Cache::start(&self.api, services, |_| Ok(Some(())), move |_| notify.notify_one());
        // Discovery lags behind those changes, so each is followed by a few more looks.
        let mut looks = 0..4;
        loop {
            let look = async {
                crds.ready().await?;
                let definitions = crds.all().into_iter().map(|it| (it.kind.clone(), it)).collect();
                // The server takes a moment to serve a CRD as it now is.
                tokio::time::sleep(Duration::from_millis(100)).await;
                Ok::<_, Error>((self.catalog.survey().await?, definitions))
            };
            match look.await {
                Ok((survey, definitions)) => self.adopt(survey, definitions),
                Err(error) => {
                    tracing::warn!(%error, "could not list the hub's kinds");
                    looks = 3..4;
                }
            }
            let pause = looks.next().map_or(Duration::MAX, |look| Duration::from_millis(300) * 2_u32.pow(look));
            if tokio::time::timeout(pause, changed.notified()).await.is_ok() {
                looks = 0..4;
            }
        }
    }

    fn adopt(&self, survey: Survey, definitions: HashMap<Kind, Arc<Definition>>) {
        let earlier = self.definitions.read().clone();
        if self.survey.read().as_deref() == Some(&survey) && earlier == definitions {
            return;
        }
        self.catalog.forget();
        self.watched.lock().retain(|id, cache| {
            let is_served = |served: &Served| {
                served.resource.kind == id.kind && (id.version.is_some() || served.resource == *cache.resource())
            };
            // An open watch goes on pruning objects by the schema that it started with.
            let stays = survey.kinds.iter().any(is_served) && earlier.get(&id.kind) == definitions.get(&id.kind);
            if !stays {
                let mut inventory = self.inventory.write();
                inventory.shelves.remove(id);
                self.era.fetch_add(1, Ordering::Relaxed);
            }
            stays
        });
        *self.definitions.write() = definitions;
        *self.survey.write() = Some(Arc::new(survey));
        self.waker.wake_all();
    }

    /// The CRD of a kind, whether or not that serves any version.
    pub fn definition(&self, kind: &Kind) -> Option<Arc<Definition>> {
        self.definitions.read().get(kind).cloned()
    }

    /// Whether an owner of this kind would have gone with its CRD.
    pub fn has_lost_crd(&self, kind: &Kind) -> bool {
        !kinds::is_built_in(kind) && self.definition(kind).is_none_or(|crd| crd.is_deleted)
    }

    pub fn was_orphaned(&self, source: &Provenance) -> bool {
        source.orphaned || self.orphanings.contains(&source.uid)
    }

    /// Each object comes at the version that the hub prefers, unless a selector or the `overrides` call for another.
    pub async fn select(
        &self,
        placement: &PlacementId,
        selectors: &[ResourceSelector],
        overrides: &[&Override],
    ) -> Result<Selection, Unselected> {
        let (mut selection, conversions) = loop {
            let era = self.era.load(Ordering::Relaxed);
            let unlisted = self.list_kinds(placement, selectors).await?;
            let inventory = self.inventory.read();
            // Without a shelf that was taken away meanwhile, what its objects control would look like users' own.
            if era == self.era.load(Ordering::Relaxed) {
                break self.select_from(&inventory, placement, selectors, overrides, unlisted)?;
            }
        };
        for (id, version) in conversions {
            let cache = self.watch_version(id.kind.clone(), &version).await?;
            let converted = cache.ready().await.ok().and_then(|()| cache.get(&id.namespace, &id.name));
            let converted =
                converted.ok_or_else(|| Unselected::Pending(format!("reading {id} at version {version}")))?;
            let objects = selection.objects.iter_mut().filter(|object| *object.id() == id);
            objects.for_each(|object| *object = converted.object.clone());
        }
        Ok(selection)
    }

    /// Waits until the kinds that the selectors need are listed, and returns those that cannot be.
    async fn list_kinds(
        &self,
        placement: &PlacementId,
        selectors: &[ResourceSelector],
    ) -> Result<Vec<String>, Unselected> {
        let survey =
            self.survey.read().clone().ok_or(Unselected::Pending("the hub's kinds are not yet known".into()))?;
        let mut needed = Vec::new();
        for selector in selectors.iter().filter(|selector| !self.exclusions.skips(&selector.kind())) {
            needed.push((self.watch_selected(selector, &survey).await?, true));
        }
        let takes_contents = placement.namespace.is_none() && selectors.iter().any(select::takes_contents);
        let selects_endpoints = selectors.iter().any(|selector| selector.kind().is("", "Endpoints"));
        for served in
            survey.kinds.iter().filter(|served| served.namespaced && !self.exclusions.skips(&served.resource.kind))
        {
            let kind = &served.resource.kind;
            if takes_contents || (selects_endpoints && kind.is("", "Service")) {
                // An extension that is broken must not stop every placement. A built-in kind that is, is the server.
                needed
                    .push((self.watch(ShelfId::preferred(kind.clone()), served), kinds::is_namespaced(kind).is_some()));
            }
        }
        let mut unlisted: Vec<String> =
            survey.broken.iter().filter(|it| takes_contents && !self.skips_group_of(it)).cloned().collect();
        for (cache, is_essential) in needed {
            match cache.ready().await {
                Ok(()) => {}
                Err(error) if is_essential => {
                    return Err(Unselected::Pending(format!("listing {}: {error}", cache.resource().kind)));
                }
                Err(_) => unlisted.push(cache.resource().kind.to_string()),
            }
        }
        Ok(unlisted)
    }

    /// Also returns the objects to read at another version.
    fn select_from(
        &self,
        inventory: &Inventory,
        placement: &PlacementId,
        selectors: &[ResourceSelector],
        overrides: &[&Override],
        unlisted: Vec<String>,
    ) -> Result<(Selection, Vec<(ObjectId, String)>), Unselected> {
        let selected = select::select(selectors, placement.namespace.as_deref(), inventory, &self.exclusions);
        let objects = selected.as_ref().map(select::Selected::objects).unwrap_or_default();
        let is_namespaced = |it: &ResourceSelector| {
            inventory.shelf(it.kind(), &it.version).is_some_and(|shelf| shelf.namespaced == Some(true))
        };
        self.waker.file(placement, selectors, &objects, is_namespaced);
        // A failure may come from objects that the index does not cover, so it is looked at again in any case.
        let selected = selected.map_err(Unselected::Invalid)?;

        let definitions = self.definitions.read();
        let selection = Selection {
            objects,
            provenance: selected.sources.iter().map(|source| self.provenance_of(source, &definitions)).collect(),
            byproducts: selected.byproducts.iter().map(|source| source.object.id().clone()).collect(),
            written_in_vain: selected.written_in_vain(),
            unlisted,
        };
        Ok((selection, targeting::versions_to_read(&selected.sources, overrides, Some(placement))))
    }

    fn provenance_of(&self, source: &Source, definitions: &HashMap<Kind, Arc<Definition>>) -> Provenance {
        let (kind, uid) = (&source.object.id().kind, Provenance::shorten(&source.uid));
        Provenance {
            crd: definitions.get(kind).map(|crd| Provenance::shorten(&crd.uid)).unwrap_or_default(),
            owners: source.custom_owners.clone(),
            follows_orphan: self.orphanings.is_successor(&uid),
            uid,
            ..Provenance::default()
        }
    }

    /// Whether an object states a namespace although its kind, as the hub knows it, has none.
    pub fn is_misplaced(&self, id: &ObjectId) -> bool {
        let is_cluster_scoped =
            |survey: &Arc<Survey>| survey.kinds.iter().any(|it| it.resource.kind == id.kind && !it.namespaced);
        id.namespace().is_some() && self.survey.read().as_ref().is_some_and(is_cluster_scoped)
    }

    fn skips_group_of(&self, api_version: &str) -> bool {
        self.exclusions.skips(&Kind::of(api_version, ""))
    }

    async fn watch_selected(
        &self,
        selector: &ResourceSelector,
        survey: &Survey,
    ) -> Result<Arc<Cache<Source>>, Unselected> {
        let (kind, version) = (selector.kind(), &selector.version);
        if let Some(served) = survey.kinds.iter().find(|it| it.resource.kind == kind && it.resource.version == *version)
        {
            return Ok(self.watch(ShelfId::preferred(kind), served));
        }
        self.watch_version(kind, version).await
    }

    async fn watch_version(&self, kind: Kind, version: &str) -> Result<Arc<Cache<Source>>, Unselected> {
        let api_version =
            Resource { kind: kind.clone(), version: version.to_owned(), plural: String::new() }.api_version();
        match self.catalog.find(&api_version, &kind.name).await {
            Ok(Some(served)) => Ok(self.watch(ShelfId { kind, version: Some(version.to_owned()) }, &served)),
            Ok(None) => Err(Unselected::Invalid(format!("the hub does not serve {} in {api_version}", kind.name))),
            Err(error) => Err(Unselected::Pending(format!("looking up {kind}: {error}"))),
        }
    }

    fn watch(&self, id: ShelfId, served: &Served) -> Arc<Cache<Source>> {
        self.watched.lock().entry(id).or_insert_with_key(|id| Arc::new(self.start(id.clone(), served))).clone()
    }

    fn start(&self, id: ShelfId, served: &Served) -> Cache<Source> {
        self.inventory.write().shelves.insert(id.clone(), Shelf::new(Some(served.namespaced)));
        let (resource, exclusions) = (served.resource.clone(), self.exclusions.clone());
        let (orphanings, inventory) = (self.orphanings.clone(), self.inventory.clone());
        let read = move |raw: &Raw| -> Result<_, Error> {
            // What is in a reserved namespace, the members' credentials among it, is not even kept.
            if exclusions.reserves(raw.namespace()) {
                return Ok(None);
            }
            let object = raw.to_value(&resource)?;
            orphanings.observe(&object, &inventory);
            Ok(Source::new(object))
        };
        let (inventory, waker, has_failed) = (self.inventory.clone(), self.waker.clone(), AtomicBool::new(false));
        Cache::start(&self.api, Scope::all(served.resource.clone()), read, move |event| match event {
            Event::Changed { key: (namespace, name), old, new, .. } if old != new => {
                let mut inventory = inventory.write();
                match (inventory.shelves.get_mut(&id), new) {
                    (Some(shelf), Some(source)) => shelf.insert(Source::clone(source)),
                    (Some(shelf), None) => shelf.remove(namespace, name),
                    (None, _) => None,
                };
                waker.source_changed(old.map(Arc::as_ref), new.map(Arc::as_ref));
            }
            Event::Failed => has_failed.store(true, Ordering::Relaxed),
            // Whoever needs the first list is waiting for it already.
            Event::Listed if has_failed.swap(false, Ordering::Relaxed) => waker.wake_all(),
            Event::Changed { .. } | Event::Listed => {}
        })
    }
}
