//! Makes the reads that the planner asks for.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use futures::{StreamExt, stream};
use leeway_api::{Kind, ObjectId};
use leeway_engine::inventory::Source;
use leeway_engine::plan::{Definition, HubObject, NeedsReads, Read, ServerReads};

use super::{Memory, Observed, Reconcile, endpoint, refresh, renders, witness};
use crate::hub::{Hub, snapshots, watches};
use crate::server::{Error, Raw, Served};

const AT_ONCE: usize = 8;

pub async fn make(
    reconcile: &Reconcile<'_>,
    observed: &Observed,
    NeedsReads(needs): NeedsReads,
    memory: &mut Memory,
) -> Result<(), Error> {
    let Reconcile { hub, id, placement, .. } = *reconcile;
    let mut to_render = Vec::new();
    let mut objects = BTreeSet::new();
    let mut kinds = BTreeSet::new();
    for read in needs {
        let server = &mut memory.reads.server;
        match read {
            Read::Render(revision, cluster) => to_render.push((revision, cluster)),
            Read::Object(id) => drop(objects.insert(id)),
            Read::Definition(kind) => drop(kinds.insert(kind)),
            Read::Revision(digest) if memory.reads.revisions.contains_key(&digest) => {}
            Read::Revision(digest) => {
                let revision = hub.revisions.load(&digest).await?;
                memory.reads.revisions.insert(digest, revision.map(Arc::new));
            }
            Read::Placement if server.is_placement_current.is_some() => {}
            Read::Placement => {
                let fresh = endpoint(hub, id).get().await?.as_ref().map(watches::read_placement).transpose()?;
                let is_same =
                    fresh.is_some_and(|it| it.metadata.uid == placement.metadata.uid && it.spec == placement.spec);
                server.is_placement_current = Some(is_same);
            }
            Read::Restrictions => {
                refresh::confirm_restrictions(hub, id, observed).await?;
                server.are_restrictions_confirmed = true;
            }
            Read::DisruptionBudget => server.disruption_budget = Some(hub.evictions.read_budget(id).await?),
            Read::Eviction(name) => {
                let fresh = hub.api.at(hub.evictions.cache.resource(), "", &name).get().await?;
                server.evictions.insert(name, fresh.as_ref().map(Raw::parse).transpose()?);
            }
            Read::Member(name) => {
                let fresh = hub.api.at(hub.members.resource(), "", &name).get().await?;
                server.members.insert(name, fresh.as_ref().map(Raw::parse).transpose()?);
            }
            Read::Witness => server.witness = Some(witness::read(hub, placement, memory.has_witness).await?),
            Read::PublishedIndexes => {
                server.published = Some(snapshots::placements::highest_indexes(&hub.api, id).await?)
            }
            Read::WorksOf(other) => drop(server.works_of.insert(other.clone(), hub.works.of(&other))),
        }
    }
    read_objects(hub, objects, &mut memory.reads.server).await;
    for kind in kinds {
        let definition = hub.sources.read_definition(&kind).await;
        memory.reads.server.definitions.insert(kind, logged::<Definition>(definition));
    }
    renders::render(reconcile, to_render, memory).await;
    Ok(())
}

async fn read_objects(hub: &Hub, ids: BTreeSet<ObjectId>, server: &mut ServerReads) {
    let mut served: HashMap<Kind, Result<Option<Arc<Served>>, Error>> = HashMap::new();
    for id in &ids {
        if !served.contains_key(&id.kind) {
            served.insert(id.kind.clone(), hub.sources.catalog.find_fresh(&id.kind).await);
        }
    }
    let served = &served;
    let read = async move |id: ObjectId| {
        let object = match &served[&id.kind] {
            Ok(Some(served)) => read_object(hub, served, &id).await,
            Ok(None) => Ok(HubObject::NotServed),
            Err(error) => Err(error.clone()),
        };
        (id, logged(object))
    };
    let reads: Vec<_> = ids.into_iter().map(read).collect();
    server.objects.extend(stream::iter(reads).buffer_unordered(AT_ONCE).collect::<Vec<_>>().await);
}

async fn read_object(hub: &Hub, served: &Served, id: &ObjectId) -> Result<HubObject, Error> {
    let Some(raw) = hub.api.at(&served.resource, &id.namespace, &id.name).get().await? else {
        return Ok(HubObject::Absent);
    };
    let object = raw.to_value(&served.resource)?;
    let owners = object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    Ok(HubObject::Present {
        owners: owners.map(|owner| leeway_engine::id_of(owner).kind).collect(),
        is_terminating: !object["metadata"]["deletionTimestamp"].is_null(),
        is_namespaced: served.namespaced,
        source: Source::new(object).map(Box::new),
    })
}

/// The planner takes a failed read as no answer, and holds what depends on it.
fn logged<T>(result: Result<T, Error>) -> Option<T> {
    result.inspect_err(|error| tracing::debug!(%error, "an absence is not confirmed")).ok()
}
