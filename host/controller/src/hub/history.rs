//! Publishes a placement's history: a PlacementRevision for each revision that is kept. A failure here holds up no
//! delivery.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use leeway_api::history::{ClusterPlacementRevision, Entry, EntryStatus, PlacementRevision};
use leeway_api::keys::fleet;
use leeway_api::placement::{Placement, PlacementId};
use leeway_api::schedule::{RevisionRef, Schedule};
use leeway_engine::revision::Revision;
use leeway_engine::{history, snapshots};
use serde_json::json;

use super::Hub;
use crate::server::{Error, Raw, Resource};

/// What the server has, by name: each entry's digest and status. None until it has been listed.
#[derive(Default)]
pub struct Published(Option<BTreeMap<String, (String, EntryStatus)>>);

/// What the entries are made from.
pub struct Revisions<'a> {
    pub schedule: &'a Schedule,
    /// The schedule before this plan, which may have a new revision's base where `schedule` has no room for it.
    pub earlier: Option<&'a Schedule>,
    /// Those that are in memory, by digest.
    pub loaded: &'a HashMap<String, Option<Arc<Revision>>>,
}

fn resource(id: &PlacementId) -> Resource {
    Resource::in_scope_of::<ClusterPlacementRevision, PlacementRevision>(id)
}

async fn list(hub: &Hub, id: &PlacementId) -> Result<BTreeMap<String, (String, EntryStatus)>, Error> {
    let (resource, labels) = (resource(id), format!("{}={}", fleet::PARENT_PLACEMENT, id.name));
    let listed = match hub.api.at(&resource, id.scope(), "").list_labelled(&labels).await {
        // Their CRD has been deleted.
        Err(Error::NotFound(_)) => Vec::new(),
        listed => listed?,
    };
    let read = |raw: &Raw| {
        let known = raw.parse::<Entry>().map(|entry| (entry.spec.digest, entry.status));
        (raw.name().to_owned(), known.unwrap_or_default())
    };
    Ok(listed.iter().map(read).collect())
}

pub async fn delete_all(hub: &Hub, id: &PlacementId) -> Result<(), Error> {
    for name in list(hub, id).await?.keys() {
        hub.api.at(&resource(id), id.scope(), name).delete_if_present().await?;
    }
    Ok(())
}

impl Published {
    pub async fn update(&mut self, hub: &Hub, placement: &Placement, revisions: Revisions<'_>) -> Result<(), Error> {
        let (id, schedule) = (placement.id(), revisions.schedule);
        let (resource, namespace) = (resource(&id), id.scope());
        // After a failure, the next call lists again.
        let mut found = match self.0.take() {
            Some(known) => known,
            None => list(hub, &id).await?,
        };
        let wanted: BTreeMap<String, &RevisionRef> =
            schedule.revisions.iter().map(|stored| (format!("{}-{}", id.name, stored.number), stored)).collect();
        let is_outdated =
            |name: &String, (digest, _): &mut (String, _)| wanted.get(name).is_none_or(|it| it.digest != *digest);
        for (name, _) in found.extract_if(.., is_outdated).collect::<Vec<_>>() {
            hub.api.at(&resource, namespace, &name).delete_if_present().await?;
        }
        for (name, stored) in wanted {
            let status = history::status(schedule, stored);
            match found.get(&name) {
                Some((_, published)) if *published == status => continue,
                Some(_) => drop(hub.api.at(&resource, namespace, &name).merge(&json!({"status": status})).await?),
                None => {
                    let Some(revision) = revisions.load(hub, stored).await? else { continue };
                    let base = revisions.base_of(hub, stored).await?;
                    let base = base.as_ref().map(|(number, revision)| (*number, revision.as_ref()));
                    let spec = tokio::task::block_in_place(|| history::entry(&id.name, stored, &revision, base));
                    let mut metadata = snapshots::owned_metadata(id.kind(), &placement.metadata, &name);
                    metadata.labels = Some([(fleet::PARENT_PLACEMENT.into(), id.name.clone())].into());
                    let (api_version, kind) = (resource.api_version(), &resource.kind.name);
                    let entry = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec, "status": status});
                    hub.api.at(&resource, namespace, "").create(&entry).await?;
                }
            }
            found.insert(name, (stored.digest.clone(), status));
        }
        self.0 = Some(found);
        Ok(())
    }
}

impl Revisions<'_> {
    /// None if it is lost.
    async fn load(&self, hub: &Hub, stored: &RevisionRef) -> Result<Option<Arc<Revision>>, Error> {
        match self.loaded.get(&stored.digest) {
            Some(revision) => Ok(revision.clone()),
            None => Ok(hub.revisions.load(&stored.digest).await?.map(Arc::new)),
        }
    }

    async fn base_of(&self, hub: &Hub, stored: &RevisionRef) -> Result<Option<(i64, Arc<Revision>)>, Error> {
        let known = self.earlier.into_iter().chain([self.schedule]).flat_map(|schedule| &schedule.revisions);
        let Some(base) = known.filter(|it| it.number < stored.number).max_by_key(|it| it.number) else {
            return Ok(None);
        };
        Ok(self.load(hub, base).await?.map(|revision| (base.number, revision)))
    }
}
