//! Why an object is no longer selected, by the word of the server itself and no cache.

use leeway_api::selector::ResourceSelector;
use leeway_api::{Kind, ObjectId};

use crate::envelope::{self, Item};
use crate::inventory::{Inventory, Shelf, ShelfId};
use crate::plan::context::Context;
use crate::plan::reads::all;
use crate::plan::{Definition, HubObject, NeedsReads};
use crate::removal::{Provenance, Reason};
use crate::revision::Revision;
use crate::select::{self, Selection};
use crate::{Object, kinds};

/// `revision` is the last that had the item. None if the object may still be wanted: the server could not be asked, or
/// the cache is behind.
pub fn find(
    context: &Context,
    selection: &Selection,
    revision: &Revision,
    item: &Item,
) -> Result<Option<Reason>, NeedsReads> {
    let id = item.object.id();
    // What the placement selected: the object, or its envelope.
    let source = item.envelope.as_deref().unwrap_or(id);
    let skipped = &selection.exclusions.kinds;
    if selection.byproducts.contains(source) || skipped.contains(&id.kind) || skipped.contains(&source.kind) {
        return Ok(Some(Reason::Excluded));
    }

    let selectors = [&context.placement.spec.resource_selectors, &revision.selectors];
    let essential: Vec<ObjectId> =
        [source.clone()].into_iter().chain(source.namespace().map(ObjectId::of_namespace)).collect();
    let opened = selectors.iter().filter_map(|selectors| select::namespace_with_selectors(selectors));
    let ids: Vec<ObjectId> =
        essential.iter().cloned().chain(opened.map(|it| ObjectId::of_namespace(&it.name))).collect();
    let Some(found): Option<Vec<&HubObject>> =
        all(ids.iter().map(|id| context.reads.object(id)))?.into_iter().collect()
    else {
        return Ok(None);
    };
    let exists = |object: &&HubObject| matches!(object, HubObject::Present { is_terminating: false, .. });
    let reason = if found[..essential.len()].iter().all(exists) {
        why_unselected(context, selection, &inventory_of(&ids, &found), selectors, id, source)
    } else {
        why_absent(context, revision, id, &source.kind, found[0])?
    };
    // After a restore the placement is another object, and what is missing may only not be back yet.
    let is_restored = revision.placement_uid != context.uid();
    Ok(reason.map(|reason| if is_restored && reason.is_a_users() { Reason::Unrequested } else { reason }))
}

fn inventory_of(ids: &[ObjectId], found: &[&HubObject]) -> Inventory {
    let mut inventory = Inventory::default();
    for (id, object) in ids.iter().zip(found) {
        if let HubObject::Present { source, is_namespaced, .. } = object {
            let shelf = ShelfId::preferred(id.kind.clone());
            let shelf = inventory.shelves.entry(shelf).or_insert_with(|| Shelf::new(Some(*is_namespaced)));
            if let Some(source) = source {
                shelf.insert((**source).clone());
            }
        }
    }
    inventory
}

/// `selectors` are today's, and then those that selected the object.
fn why_unselected(
    context: &Context,
    selection: &Selection,
    inventory: &Inventory,
    selectors: [&Vec<ResourceSelector>; 2],
    id: &ObjectId,
    source: &ObjectId,
) -> Option<Reason> {
    let selected_by = |selectors: &Vec<ResourceSelector>| -> Option<Object> {
        let selected =
            select::select(selectors, context.id.namespace.as_deref(), inventory, &selection.exclusions).ok()?;
        let matched = selected.sources.into_iter().chain(selected.byproducts);
        matched.map(|it| it.object.clone()).find(|object| object.id() == source)
    };
    match selectors.map(selected_by) {
        [Some(selected), _] => {
            let lacks_it = |opened: envelope::Unwrapped| opened.items.iter().all(|item| item.object.id() != id);
            envelope::unwrap(&[selected], &[]).is_ok_and(lacks_it).then_some(Reason::Deleted)
        }
        // The object is there, and is of a sort that no selector picks.
        _ if inventory.get(source).is_none() => Some(Reason::Excluded),
        [None, Some(_)] => Some(Reason::PlacementEdited),
        [None, None] => Some(Reason::Relabelled),
    }
}

/// An object also seems to be gone when its CRD or its owner's is deleted, or serves no version. The CRDs are read after
/// the object, so that a deletion which took the object along is sure to show.
fn why_absent(
    context: &Context,
    revision: &Revision,
    id: &ObjectId,
    kind: &Kind,
    found: &HubObject,
) -> Result<Option<Reason>, NeedsReads> {
    let provenance = &revision.sources[id].provenance;
    if context.orphans.contains(&provenance.uid) {
        return Ok(Some(Reason::Abandoned));
    }
    let home = id.namespace().and_then(|name| revision.sources.get(&ObjectId::of_namespace(name)));
    let owners = provenance.owners.iter().chain(home.iter().flat_map(|home| &home.provenance.owners));
    match goes_with_a_crd(context, owners.cloned().collect())? {
        None => return Ok(None),
        Some(true) => return Ok(Some(Reason::Unrequested)),
        Some(false) if kinds::is_built_in(kind) => return Ok(Some(Reason::Deleted)),
        Some(false) => {}
    }
    let Some(definition) = context.reads.definition(kind)? else { return Ok(None) };
    let is_served = !matches!(found, HubObject::NotServed);
    Ok(match definition {
        Definition::Present { .. } if !is_served => None,
        Definition::Present { uid } if provenance.crd.is_empty() || provenance.crd == Provenance::shorten(uid) => {
            Some(Reason::Deleted)
        }
        // An aggregated API has no CRD.
        Definition::Absent if is_served && provenance.crd.is_empty() => Some(Reason::Deleted),
        _ => Some(Reason::Unrequested),
    })
}

/// Whether the garbage collector is at work because a CRD was deleted: that of one of `owners`, or of an owner of the
/// placement or its Namespace. None if the server could not be asked.
pub fn goes_with_a_crd(context: &Context, mut owners: Vec<Kind>) -> Result<Option<bool>, NeedsReads> {
    let references = context.placement.metadata.owner_references.iter().flatten();
    owners.extend(references.map(|owner| Kind::of(&owner.api_version, &owner.kind)));
    if let Some(name) = &context.id.namespace {
        match context.reads.object(&ObjectId::of_namespace(name))? {
            Some(HubObject::Present { owners: of_namespace, .. }) => owners.extend_from_slice(of_namespace),
            Some(HubObject::Absent | HubObject::NotServed) => {}
            None => return Ok(None),
        }
    }
    owners.retain(|kind| !kinds::is_built_in(kind));
    let definitions: Option<Vec<&Definition>> =
        all(owners.iter().map(|kind| context.reads.definition(kind)))?.into_iter().collect();
    Ok(definitions.map(|all| all.iter().any(|definition| !matches!(definition, Definition::Present { .. }))))
}
