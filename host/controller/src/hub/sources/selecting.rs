//! Works out what one placement selects, reading whatever the caches have not kept of it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use leeway_api::overrides::Override;
use leeway_api::placement::PlacementId;
use leeway_api::selector::ResourceSelector;
use leeway_api::{Kind, ObjectId};
use leeway_engine::inventory::{Inventory, ShelfId, Source};
use leeway_engine::kinds;
use leeway_engine::removal::Provenance;
use leeway_engine::render::targeting;
use leeway_engine::select::{self, Selection, Unselected};

use super::shelves::SourceCache;
use super::{Discovery, Sources};
use crate::server::{Error, Resource};

/// One round finds the namespaces, one their stubs, and one has all. More are needed only while the hub is changing.
const MOST_ROUNDS: usize = 6;
/// Up to this many stubs of one kind in one namespace are read one by one, and more by a list.
const FEW_STUBS: usize = 8;
/// Up to this many namespaces are caught up with one by one, and more by a list of the whole hub.
const FEW_NAMESPACES: usize = 4;

/// What one look at the inventory gave.
struct Round {
    selection: Selection,
    /// The selected objects whose content is not kept.
    stubs: Vec<ObjectId>,
    /// The objects to read at another version.
    conversions: Vec<(ObjectId, String)>,
}

/// The caches of the kinds that a placement needs.
#[derive(Default)]
struct Listed {
    caches: Vec<Arc<SourceCache>>,
    /// See [`Selection::unlisted`].
    unlisted: BTreeMap<String, String>,
}

impl Sources {
    /// Each object comes at the version that the hub prefers, unless a selector or the `overrides` call for another.
    pub async fn select(
        &self,
        placement: &PlacementId,
        selectors: &[ResourceSelector],
        overrides: &[Arc<Override>],
    ) -> Result<Selection, Unselected> {
        let shared = &self.shelves.shared;
        for _ in 0..MOST_ROUNDS {
            let era = shared.era.load(Ordering::Relaxed);
            let discovery = self.discovery().ok_or(Unselected::Pending("the hub's kinds are not yet known".into()))?;
            let mut listed = self.list_kinds(placement, selectors, &discovery).await?;
            let namespaces = self.waker.namespaces_of(placement);
            self.load_namespaces(&mut listed, &namespaces).await?;
            let mut round = {
                let inventory = shared.inventory.read();
                // Without a shelf that was taken away meanwhile, what its objects control would look like users' own.
                if era != shared.era.load(Ordering::Relaxed) {
                    continue;
                }
                self.select_from(&inventory, placement, selectors, overrides, &discovery)?
            };
            if round.stubs.is_empty() && self.waker.namespaces_of(placement).is_subset(&namespaces) {
                round.selection.unlisted = listed.unlisted;
                return self.convert(round).await;
            }
            self.load_stubs(&listed.caches, round.stubs).await.map_err(|error| pending("its objects", error))?;
        }
        Err(Unselected::Pending("the selected objects are still being read".into()))
    }

    /// Waits until the caches have every change made so far to what the selectors could select.
    pub async fn catch_up(&self, placement: &PlacementId, selectors: &[ResourceSelector]) -> Result<(), Error> {
        let discovery = self.discovery().ok_or(Error::Stale)?;
        // A kind may have been defined a moment ago, together with its first object.
        if self.catalog.survey().await?.kinds != discovery.survey.kinds {
            return Err(Error::Stale);
        }
        let listed = match self.list_kinds(placement, selectors, &discovery).await {
            Ok(listed) => listed,
            Err(Unselected::Pending(_)) => return Err(Error::Stale),
            // The placement's status will say what is wrong with it.
            Err(_) => return Ok(()),
        };
        let (cluster_scoped, namespaced): (Vec<_>, Vec<_>) =
            listed.caches.iter().partition(|cache| discovery.cluster_scoped.contains(&cache.resource().kind));
        for cache in cluster_scoped {
            cache.catch_up(&self.api, "").await?;
        }
        // Now that the Namespaces are current, this finds which of them are selected.
        drop(self.select(placement, selectors, &[]).await);
        for namespace in &self.namespaces_to_list(placement) {
            futures::future::try_join_all(namespaced.iter().map(|cache| cache.catch_up(&self.api, namespace))).await?;
        }
        Ok(())
    }

    /// Those that the placement last selected from, or the empty name for all of the hub's.
    pub fn namespaces_to_list(&self, placement: &PlacementId) -> BTreeSet<String> {
        let namespaces = self.waker.namespaces_of(placement);
        if namespaces.len() > FEW_NAMESPACES { [String::new()].into() } else { namespaces }
    }

    /// Waits until the kinds that the selectors need are listed.
    async fn list_kinds(
        &self,
        placement: &PlacementId,
        selectors: &[ResourceSelector],
        discovery: &Discovery,
    ) -> Result<Listed, Unselected> {
        let mut named = Vec::new();
        for selector in selectors.iter().filter(|selector| !self.exclusions.skips(&selector.kind())) {
            named.push(self.watch_selected(selector, discovery).await?);
        }
        let takes_contents = placement.namespace.is_none() && selectors.iter().any(select::takes_contents);
        let selects_endpoints = selectors.iter().any(|selector| selector.kind().is("", "Endpoints"));
        let is_needed = |kind: &Kind| takes_contents || (selects_endpoints && kind.is("", "Service"));
        let contents = discovery.survey.kinds.iter().filter(|served| served.namespaced);
        let contents = contents.filter(|it| is_needed(&it.resource.kind) && !self.exclusions.skips(&it.resource.kind));
        let contents: Vec<_> =
            contents.map(|it| self.shelves.watch(ShelfId::preferred(it.resource.kind.clone()), it)).collect();

        let mut listed = Listed::default();
        if takes_contents {
            let broken = discovery.survey.broken.iter().map(|version| (version.clone(), Kind::of(version, "")));
            let wanted = broken.filter(|(_, kind)| !self.exclusions.skips(kind));
            listed.unlisted.extend(wanted.map(|(version, kind)| (version, kind.group)));
        }
        for cache in named {
            cache.ready().await.map_err(|error| pending(&cache.resource().kind, error))?;
            listed.caches.push(cache);
        }
        for cache in contents {
            if let Err(error) = cache.ready().await {
                listed.go_without(cache.resource(), error)?;
            } else {
                listed.caches.push(cache);
            }
        }
        Ok(listed)
    }

    async fn load_namespaces(&self, listed: &mut Listed, namespaces: &BTreeSet<String>) -> Result<(), Unselected> {
        for cache in listed.caches.clone() {
            let skipped = namespaces.iter().filter(|it| !self.exclusions.reserves(it) && cache.has_skipped(it));
            for namespace in skipped.collect::<Vec<_>>() {
                if let Err(error) = self.shelves.load_namespace(&cache, namespace).await {
                    listed.go_without(cache.resource(), error)?;
                    break;
                }
            }
        }
        Ok(())
    }

    async fn load_stubs(&self, caches: &[Arc<SourceCache>], stubs: Vec<ObjectId>) -> Result<(), Error> {
        let mut groups: BTreeMap<(Kind, String), Vec<String>> = BTreeMap::new();
        for ObjectId { kind, namespace, name } in stubs {
            groups.entry((kind, namespace)).or_default().push(name);
        }
        for ((kind, namespace), names) in groups {
            for cache in caches.iter().filter(|cache| cache.resource().kind == kind) {
                let is_stub =
                    |name: &&String| cache.get(&namespace, name).is_some_and(|it| it.iter().any(|it| it.is_stub));
                let names: Vec<&String> = names.iter().filter(is_stub).collect();
                if names.len() > FEW_STUBS {
                    self.shelves.load_namespace(cache, &namespace).await?;
                    continue;
                }
                for name in names {
                    self.shelves.load_object(cache, &namespace, name).await?;
                }
            }
        }
        Ok(())
    }

    fn select_from(
        &self,
        inventory: &Inventory,
        placement: &PlacementId,
        selectors: &[ResourceSelector],
        overrides: &[Arc<Override>],
        discovery: &Discovery,
    ) -> Result<Round, Unselected> {
        let selected = select::select(selectors, placement.namespace.as_deref(), inventory, &self.exclusions);
        let objects = selected.as_ref().map(select::Selected::objects).unwrap_or_default();
        let is_namespaced = |it: &ResourceSelector| {
            inventory.shelf(it.kind(), &it.version).is_some_and(|shelf| shelf.namespaced == Some(true))
        };
        self.waker.file(placement, selectors, &objects, is_namespaced);
        // A failure may come from objects that the index does not cover, so it is looked at again in any case.
        let selected = selected.map_err(Unselected::InvalidSelectors)?;

        let stubs = selected.sources.iter().filter(|source| source.is_stub).map(|source| source.object.id().clone());
        let (oversized, stubs): (Vec<ObjectId>, Vec<ObjectId>) =
            stubs.partition(|id| self.shelves.shared.is_full(&id.namespace));
        let selection = Selection {
            objects,
            provenance: selected.sources.iter().map(|source| self.provenance_of(source, discovery)).collect(),
            byproducts: selected.byproducts.iter().map(|source| source.object.id().clone()).collect(),
            written_in_vain: selected.written_in_vain(),
            unlisted: BTreeMap::new(),
            oversized: oversized.into_iter().map(|id| id.namespace).collect(),
            exclusions: self.exclusions.clone(),
            cluster_scoped: discovery.cluster_scoped.clone(),
        };
        let overrides: Vec<&Override> = overrides.iter().map(Arc::as_ref).collect();
        let conversions = targeting::versions_to_read(&selected.sources, &overrides, Some(placement));
        Ok(Round { selection, stubs, conversions })
    }

    async fn convert(&self, Round { mut selection, conversions, .. }: Round) -> Result<Selection, Unselected> {
        for (id, version) in conversions.into_iter().filter(|(id, _)| !selection.oversized.contains(&id.namespace)) {
            let cache = self.watch_version(id.kind.clone(), &version).await?;
            let whole = || Option::clone(&*cache.get(&id.namespace, &id.name)?).filter(|source| !source.is_stub);
            cache.ready().await.map_err(|error| pending(&id.kind, error))?;
            if whole().is_none() {
                self.shelves
                    .load_object(&cache, &id.namespace, &id.name)
                    .await
                    .map_err(|error| pending(&id.kind, error))?;
            }
            let converted = whole().ok_or_else(|| Unselected::Pending(format!("reading {id} at version {version}")))?;
            let objects = selection.objects.iter_mut().filter(|object| *object.id() == id);
            objects.for_each(|object| *object = converted.object.clone());
        }
        Ok(selection)
    }

    fn provenance_of(&self, source: &Source, discovery: &Discovery) -> Provenance {
        let uid = Provenance::shorten(&source.uid);
        let crd = discovery.definitions.get(&source.object.id().kind);
        Provenance {
            crd: crd.map(|crd| Provenance::shorten(&crd.uid)).unwrap_or_default(),
            owners: source.custom_owners.clone(),
            follows_orphan: self.shelves.shared.orphanings.is_successor(&uid),
            deletes_volumes: false,
            uid,
        }
    }

    async fn watch_selected(
        &self,
        selector: &ResourceSelector,
        discovery: &Discovery,
    ) -> Result<Arc<SourceCache>, Unselected> {
        let (kind, version) = (selector.kind(), &selector.version);
        match discovery.survey.kinds.iter().find(|it| it.resource.kind == kind && it.resource.version == *version) {
            Some(served) => Ok(self.shelves.watch(ShelfId::preferred(kind), served)),
            None => self.watch_version(kind, version).await,
        }
    }

    async fn watch_version(&self, kind: Kind, version: &str) -> Result<Arc<SourceCache>, Unselected> {
        let api_version =
            Resource { kind: kind.clone(), version: version.to_owned(), plural: String::new() }.api_version();
        match self.catalog.find(&api_version, &kind.name).await {
            Ok(Some(served)) => Ok(self.shelves.watch(ShelfId { kind, version: Some(version.to_owned()) }, &served)),
            Ok(None) => {
                Err(Unselected::InvalidSelectors(format!("the hub does not serve {} in {api_version}", kind.name)))
            }
            Err(error) => Err(Unselected::Pending(format!("looking up {kind}: {error}"))),
        }
    }
}

impl Listed {
    /// An extension that is broken must not stop every placement. If a built-in kind is, the server is.
    fn go_without(&mut self, resource: &Resource, error: Error) -> Result<(), Unselected> {
        if kinds::is_namespaced(&resource.kind).is_some() {
            return Err(pending(&resource.kind, error));
        }
        self.unlisted.insert(resource.kind.to_string(), resource.kind.group.clone());
        Ok(())
    }
}

fn pending(what: impl std::fmt::Display, error: Error) -> Unselected {
    Unselected::Pending(format!("listing {what}: {error}"))
}
