//! Watches the kinds that placements select from, as they come and go.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;
use leeway_api::placement::PlacementId;
use leeway_api::selector::ResourceSelector;
use leeway_api::{Kind, ObjectId};
use leeway_engine::inventory::{Inventory, Shelf, ShelfId, Source};
use leeway_engine::select::{self, Exclusions};
use leeway_engine::{Object, kinds};
use parking_lot::{Mutex, RwLock};
use tokio::sync::Notify;

use super::wake::{Waker, takes_contents};
use crate::server::mirror::{Event, Mirror, Scope};
use crate::server::{Api, Catalog, Error, Raw, Resource, Served, Survey};

pub struct Sources {
    api: Api,
    pub catalog: Catalog,
    pub exclusions: Exclusions,
    waker: Arc<Waker>,
    /// None until the server has been asked.
    survey: RwLock<Option<Arc<Survey>>>,
    watched: Mutex<HashMap<ShelfId, Arc<Mirror<Source>>>>,
    inventory: Arc<RwLock<Inventory>>,
}

pub struct Selection {
    pub objects: Vec<Object>,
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
        let (survey, watched, inventory) = Default::default();
        Self { api: api.clone(), catalog: Catalog::new(api.clone()), exclusions, waker, survey, watched, inventory }
    }

    /// Surveys the server again whenever a CRD or an aggregated API changes. Never returns.
    pub async fn run(&self) {
        let changed = Arc::new(Notify::new());
        let _watches = [Resource::of::<CustomResourceDefinition>(), Resource::of::<APIService>()].map(|resource| {
            let changed = changed.clone();
            Mirror::start(&self.api, Scope::all(resource), |_| Ok(Some(())), move |_| changed.notify_one())
        });
        // Discovery lags behind those changes, so each is followed by a few more looks.
        let mut looks = 0..4;
        loop {
            match self.catalog.survey().await {
                Ok(survey) => self.adopt(survey),
                Err(error) => {
                    tracing::warn!(%error, "could not list the hub's kinds");
                    looks = 3..4;
                }
            }
            let pause = looks.next().map_or(Duration::MAX, |look| Duration::from_millis(300) * 2_u32.pow(look));
            if tokio::time::timeout(pause, changed.notified()).await.is_ok() {
                tokio::time::sleep(Duration::from_millis(100)).await;
                looks = 0..4;
            }
        }
    }

    fn adopt(&self, survey: Survey) {
        if self.survey.read().as_deref() == Some(&survey) {
            return;
        }
        self.catalog.forget();
        self.watched.lock().retain(|id, mirror| {
            let is_served = |served: &Served| {
                served.resource.kind == id.kind && (id.version.is_some() || served.resource == *mirror.resource())
            };
            let stays = survey.kinds.iter().any(is_served);
            if !stays {
                self.inventory.write().shelves.remove(id);
            }
            stays
        });
        *self.survey.write() = Some(Arc::new(survey));
        self.waker.wake_all();
    }

    pub async fn select(
        &self,
        placement: &PlacementId,
        selectors: &[ResourceSelector],
    ) -> Result<Selection, Unselected> {
        let survey =
            self.survey.read().clone().ok_or(Unselected::Pending("the hub's kinds are not yet known".into()))?;
        let mut needed = Vec::new();
        for selector in selectors.iter().filter(|selector| !self.exclusions.skips(&selector.kind())) {
            needed.push((self.watch_selected(selector, &survey).await?, true));
        }
        let takes_contents = placement.namespace.is_none() && selectors.iter().any(takes_contents);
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
        for (mirror, is_essential) in needed {
            match mirror.ready().await {
                Ok(()) => {}
                Err(error) if is_essential => {
                    return Err(Unselected::Pending(format!("listing {}: {error}", mirror.resource().kind)));
                }
                Err(_) => unlisted.push(mirror.resource().kind.to_string()),
            }
        }

        let inventory = self.inventory.read();
        let selected = select::select(selectors, placement.namespace.as_deref(), &inventory, &self.exclusions);
        let is_namespaced = |it: &ResourceSelector| {
            inventory.shelf(it.kind(), &it.version).is_some_and(|shelf| shelf.namespaced == Some(true))
        };
        self.waker.file(placement, selectors, selected.as_deref().unwrap_or_default(), is_namespaced);
        // A failure may come from objects that the index does not cover, so it is looked at again in any case.
        Ok(Selection { objects: selected.map_err(Unselected::Invalid)?, unlisted })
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
    ) -> Result<Arc<Mirror<Source>>, Unselected> {
        let (kind, version) = (selector.kind(), &selector.version);
        if let Some(served) = survey.kinds.iter().find(|it| it.resource.kind == kind && it.resource.version == *version)
        {
            return Ok(self.watch(ShelfId::preferred(kind), served));
        }
        let api_version =
            Resource { kind: kind.clone(), version: version.clone(), plural: String::new() }.api_version();
        match self.catalog.find(&api_version, &kind.name).await {
            Ok(Some(served)) => Ok(self.watch(ShelfId { kind, version: Some(version.clone()) }, &served)),
            Ok(None) => Err(Unselected::Invalid(format!("the hub does not serve {} in {api_version}", kind.name))),
            Err(error) => Err(Unselected::Pending(format!("looking up {kind}: {error}"))),
        }
    }

    fn watch(&self, id: ShelfId, served: &Served) -> Arc<Mirror<Source>> {
        self.watched.lock().entry(id).or_insert_with_key(|id| Arc::new(self.start(id.clone(), served))).clone()
    }

    fn start(&self, id: ShelfId, served: &Served) -> Mirror<Source> {
        self.inventory.write().shelves.insert(id.clone(), Shelf::new(Some(served.namespaced)));
        let (resource, exclusions) = (served.resource.clone(), self.exclusions.clone());
        // What is in a reserved namespace, the members' credentials among it, is not even kept.
        let read = move |raw: &Raw| -> Result<_, Error> {
            if exclusions.reserves(raw.namespace()) { Ok(None) } else { raw.to_value(&resource).map(Source::new) }
        };
        let (inventory, waker, has_failed) =
            (self.inventory.clone(), self.waker.clone(), std::sync::atomic::AtomicBool::new(false));
        Mirror::start(&self.api, Scope::all(served.resource.clone()), read, move |event| match event {
            Event::Changed { key: (namespace, name), old, new, .. } if old != new => {
                let mut inventory = inventory.write();
                match (inventory.shelves.get_mut(&id), new) {
                    (Some(shelf), Some(source)) => shelf.insert(Source::clone(source)),
                    (Some(shelf), None) => shelf.remove(namespace, name),
                    (None, _) => None,
                };
                waker.source_changed(old.map(Arc::as_ref), new.map(Arc::as_ref));
            }
            Event::Failed => has_failed.store(true, std::sync::atomic::Ordering::Relaxed),
            // Whoever needs the first list is waiting for it already.
            Event::Listed if has_failed.swap(false, std::sync::atomic::Ordering::Relaxed) => waker.wake_all(),
            Event::Changed { .. } | Event::Listed => {}
        })
    }
}
