//! Finds out why an object is no longer selected, from the server itself and no cache.

use std::collections::{HashMap, HashSet};

use leeway_api::placement::Placement;
use leeway_api::selector::ResourceSelector;
use leeway_api::{Kind, ObjectId};
use leeway_engine::inventory::{Inventory, Shelf, ShelfId, Source};
use leeway_engine::removal::{Provenance, Reason};
use leeway_engine::{Object, envelope, kinds, select};

use super::{Pass, PlacedBy};
use crate::hub::sources::Definition;
use crate::server::Error;

/// The reasons found so far. They hold until the selection or the placement changes.
#[derive(Default)]
pub struct Confirmed {
    generation: Option<i64>,
    /// By the object, its envelope, its source, and the hash of what placed it.
    found: HashMap<(ObjectId, Option<ObjectId>, Provenance, String), Option<Reason>>,
    /// The kinds that could not be read in this pass.
    unreadable: HashSet<Kind>,
}

impl Confirmed {
    pub fn new(placement: &Placement) -> Self {
        Self { generation: placement.metadata.generation, ..Self::default() }
    }

    pub fn is_of_another(&self, placement: &Placement) -> bool {
        self.generation != placement.metadata.generation
    }

    /// A pass asks again about what an earlier one could not confirm, but only once for all its clusters.
    pub fn forget_doubts(&mut self) {
        self.found.retain(|_, reason| reason.is_some());
        self.unreadable.clear();
    }

    /// None if the object may still be wanted: the server could not be asked, or the cache is behind.
    pub async fn reason(
        &mut self,
        pass: &Pass<'_>,
        id: &ObjectId,
        envelope: Option<&ObjectId>,
        provenance: &Provenance,
        earlier: Option<&PlacedBy>,
    ) -> Option<Reason> {
        let key = (
            id.clone(),
            envelope.cloned(),
            provenance.clone(),
            earlier.map(leeway_api::short_hash_of).unwrap_or_default(),
        );
        let source = envelope.unwrap_or(id);
        if !self.found.contains_key(&key) && !self.unreadable.contains(&source.kind) {
            match investigate(pass, id, source, provenance, earlier).await {
                Ok(reason) => drop(self.found.insert(key.clone(), reason)),
                Err(error) => {
                    tracing::debug!(object = %id, %error, "its absence is not confirmed");
                    self.unreadable.insert(source.kind.clone());
                }
            }
        }
        *self.found.get(&key)?
    }
}

/// `source` is what the placement selected: the object, or its envelope.
async fn investigate(
    pass: &Pass<'_>,
    id: &ObjectId,
    source: &ObjectId,
    provenance: &Provenance,
    earlier: Option<&PlacedBy>,
) -> Result<Option<Reason>, Error> {
    let selectors = [&pass.placed_by, earlier.unwrap_or(&pass.placed_by)].map(|by| by.selectors.as_slice());
    // After a restore the placement is another object, and what is missing may only not be back yet.
    let by_a_user = |reason| {
        if earlier.is_some_and(|earlier| earlier.uid != pass.placed_by.uid) { Reason::Unrequested } else { reason }
    };

    let skipped = &pass.hub.sources.exclusions.kinds;
    if skipped.contains(&id.kind) || skipped.contains(&source.kind) {
        return Ok(Some(Reason::Excluded));
    }

    let mut inventory = Inventory::default();
    for needed in std::iter::once(source.clone()).chain(source.namespace().map(ObjectId::of_namespace)) {
        if !read_into(&mut inventory, pass, &needed).await? {
            return Ok(why_absent(pass, source, provenance).await?.map(by_a_user));
        }
    }
    for opened in selectors.iter().filter_map(|selectors| select::namespace_with_selectors(selectors)) {
        read_into(&mut inventory, pass, &ObjectId::of_namespace(&opened.name)).await?;
    }
    let selected_by = |selectors: &[ResourceSelector]| -> Option<Object> {
        let selected =
            select::select(selectors, pass.id.namespace.as_deref(), &inventory, &pass.hub.sources.exclusions);
        let selected = selected.ok()?;
        let matched = selected.sources.into_iter().chain(selected.byproducts);
        matched.map(|it| it.object.clone()).find(|object| object.id() == source)
    };
    Ok(match selectors.map(selected_by) {
        [Some(selected), _] => {
            let lacks_it = |found: envelope::Unwrapped| found.items.iter().all(|item| item.object.id() != id);
            envelope::unwrap(&[selected], &[]).is_ok_and(lacks_it).then(|| by_a_user(Reason::Deleted))
        }
        // It is there, and is of a sort that no selector picks.
        _ if inventory.get(source).is_none() => Some(Reason::Excluded),
        [None, Some(_)] => Some(by_a_user(Reason::PlacementEdited)),
        [None, None] => Some(Reason::Relabelled),
    })
}

/// An object also seems to be gone when its CRD is deleted or serves no version. None if it may well be back.
async fn why_absent(pass: &Pass<'_>, source: &ObjectId, provenance: &Provenance) -> Result<Option<Reason>, Error> {
    let sources = &pass.hub.sources;
    if sources.was_orphaned(provenance) {
        return Ok(Some(Reason::Abandoned));
    }
    if provenance.owners.iter().any(|kind| sources.has_lost_crd(kind)) || pass.goes_with_a_crd().await? {
        return Ok(Some(Reason::Unrequested));
    }
    if kinds::is_built_in(&source.kind) {
        return Ok(Some(Reason::Deleted));
    }
    let Some(served) = sources.catalog.find_fresh(&source.kind).await? else {
        return Ok(sources.definition(&source.kind).is_none().then_some(Reason::Unrequested));
    };
    let went_with_its_crd = match Definition::read(&pass.hub.api, &served.resource).await? {
        Some(crd) => crd.is_deleted || !(provenance.crd.is_empty() || provenance.crd == Provenance::shorten(&crd.uid)),
        None => !provenance.crd.is_empty(),
    };
    Ok(Some(if went_with_its_crd { Reason::Unrequested } else { Reason::Deleted }))
}

/// Says whether the object exists and is not on its way out.
async fn read_into(inventory: &mut Inventory, pass: &Pass<'_>, id: &ObjectId) -> Result<bool, Error> {
    let Some(served) = pass.hub.sources.catalog.find_fresh(&id.kind).await? else { return Ok(false) };
    let Some(raw) = pass.hub.api.at(&served.resource, &id.namespace, &id.name).get().await? else { return Ok(false) };
    let object = raw.to_value(&served.resource)?;
    let exists = object["metadata"]["deletionTimestamp"].is_null();
    let shelf =
        inventory.shelves.entry(ShelfId::preferred(id.kind.clone())).or_insert(Shelf::new(Some(served.namespaced)));
    Source::new(object).into_iter().for_each(|source| drop(shelf.insert(source)));
    Ok(exists)
}
