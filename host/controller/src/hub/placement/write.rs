//! Makes the writes of a decision.

use std::collections::BTreeMap;

use futures::{StreamExt, stream};
use leeway_api::keys;
use leeway_api::placement::PlacementId;
use leeway_api::schedule::{PlacementSchedule, Schedule};
use leeway_api::work::{Work, WorkSpec};
use leeway_engine::Object;
use leeway_engine::plan::{ClusterWrites, Decision, Marks, WorkOp};
use leeway_engine::policy::Blob;
use leeway_engine::sealing::Sealer;
use leeway_engine::work::WorkView;
use serde_json::{Map, Value, json};

use super::{Reconcile, endpoint};
use crate::hub::Hub;
use crate::server::Error;
use crate::server::cache::Key;
use crate::server::events::{self, EventType};

/// Clusters whose Works are written at once.
const AT_ONCE: usize = 8;

/// What a failed write may have changed all the same. It is read again before the next plan, or that could take a
/// cluster for ready on a version that it no longer has.
#[derive(Default)]
pub struct UnconfirmedWrites {
    schedule: bool,
    works: Vec<Key>,
}

impl UnconfirmedWrites {
    pub async fn refresh(&mut self, hub: &Hub, id: &PlacementId) -> Result<(), Error> {
        if self.schedule {
            let found = hub.api.at(hub.schedules.resource(), "", &Schedule::name_for(id)).get().await?;
            found.iter().for_each(|raw| hub.schedules.observe(raw));
            self.schedule = false;
        }
        while let Some((namespace, name)) = self.works.last() {
            let found = hub.api.at(hub.works.cache.resource(), namespace, name).get().await?;
            found.iter().for_each(|raw| hub.works.cache.observe(raw));
            self.works.pop();
        }
        Ok(())
    }
}

/// Stores the new revision, and then the schedule if it is still the `existing` one.
pub async fn schedule(
    reconcile: &Reconcile<'_>,
    existing: Option<&PlacementSchedule>,
    decision: &Decision,
    unconfirmed: &mut UnconfirmedWrites,
) -> Result<(), Error> {
    let Reconcile { hub, id, .. } = *reconcile;
    let Some(schedule) = &decision.schedule else { return Ok(()) };
    if let Some(revision) = &decision.revision {
        for digest in revision.modules() {
            hub.policies.publish(reconcile.chain, &Blob::Module { digest }).await?;
        }
        hub.revisions.store(id, revision).await?;
    }
    let name = Schedule::name_for(id);
    let mut object = PlacementSchedule::new(&name, schedule.clone());
    unconfirmed.schedule = true;
    let written = match existing {
        Some(existing) => {
            object.metadata = existing.metadata.clone();
            hub.api.at(hub.schedules.resource(), "", &name).replace(&object).await
        }
        None => hub.api.at(hub.schedules.resource(), "", "").create(&object).await,
    };
    hub.schedules.observe(&written?);
    unconfirmed.schedule = false;

    let mut earlier = existing.iter().flat_map(|existing| &existing.spec.revisions);
    // A schedule that was built again may have left the revisions of the one before.
    let is_rebuilt = existing.is_none() && schedule.next_resource_index > 1;
    if (is_rebuilt || earlier.any(|revision| schedule.revision(revision.number).is_none()))
        && let Err(error) = hub.revisions.prune(id, &schedule.revisions).await
    {
        tracing::warn!(%error, "could not delete old revisions; they go with the next");
    }
    Ok(())
}

/// Returns the failures, by cluster.
pub async fn works(
    reconcile: &Reconcile<'_>,
    clusters: &[ClusterWrites],
    unconfirmed: &mut UnconfirmedWrites,
) -> BTreeMap<String, Error> {
    let writes: Vec<_> = clusters.iter().map(|writes| write_cluster(reconcile, writes)).collect();
    let results: Vec<_> = stream::iter(writes).buffered(AT_ONCE).collect().await;
    let mut failures = BTreeMap::new();
    for (writes, result) in clusters.iter().zip(results) {
        if let Err((work, error)) = result {
            unconfirmed.works.extend(work.map(|name| (writes.member.namespace(), name.to_owned())));
            failures.insert(writes.member.name().to_owned(), error);
        }
    }
    failures
}

/// A failure comes with the name of the Work that was being written.
async fn write_cluster<'a>(
    reconcile: &Reconcile<'_>,
    writes: &'a ClusterWrites,
) -> Result<(), (Option<&'a str>, Error)> {
    let (hub, namespace) = (reconcile.hub, writes.member.namespace());
    hub.policies.provide(reconcile.chain, writes).await.map_err(|error| (None, error))?;
    for op in &writes.works {
        // The member may have published a key since the plan was made.
        let member = hub.members.get("", writes.member.name()).unwrap_or_else(|| writes.member.clone());
        let ring = hub.keys.ring();
        let sealer = Sealer { hub: ring.current(), cluster: member.name(), protection: member.protection() };
        write_work(reconcile, &namespace, op, &sealer).await.map_err(|error| (Some(op.name()), error))?;
    }
    Ok(())
}

async fn write_work(reconcile: &Reconcile<'_>, namespace: &str, op: &WorkOp, sealer: &Sealer<'_>) -> Result<(), Error> {
    let (api, works) = (&reconcile.hub.api, &reconcile.hub.works.cache);
    let endpoint = api.at(works.resource(), namespace, op.name());
    let written = match op {
        WorkOp::Put { existing: Some(_), objects, marks, .. } => {
            endpoint.replace(&work(op, objects, marks, sealer)?).await?
        }
        WorkOp::Put { name, objects, marks, .. } => {
            if works.get(namespace, name).is_some_and(|other| !other.belongs_to(reconcile.id)) {
                return Err(Error::Invalid(format!(
                    "the Work {name} belongs to another placement; rename one of the two"
                )));
            }
            api.at(works.resource(), namespace, "").create(&work(op, objects, marks, sealer)?).await?
        }
        WorkOp::Patch { work, marks } => endpoint.merge(&patch(work, marks, sealer)).await?,
        WorkOp::Delete { work } => return endpoint.delete(work.uid(), None).await,
    };
    works.observe(&written);
    Ok(())
}

fn work(op: &WorkOp, objects: &[Object], marks: &Marks, sealer: &Sealer) -> Result<Work, Error> {
    let spec = WorkSpec {
        apply_strategy: Some(marks.strategy.clone()),
        report_back_strategy: marks.report_back.clone(),
        ..WorkSpec::default()
    };
    crate::work::seal(Work { metadata: op.metadata(), spec, status: None }, objects, sealer)
}

fn patch(work: &WorkView, marks: &Marks, sealer: &Sealer) -> Value {
    let labels: Value = Marks::LABELS.iter().map(|key| (*key, json!(marks.labels.get(*key)))).collect();
    let mut annotations =
        Map::from_iter(marks.annotations().into_iter().map(|(key, value)| (key.into(), json!(value))));
    // A hash that stays is not written. It may cover a Secret that someone has taken out of the Work.
    annotations.remove(keys::CONTENT_HASH);
    if marks.orders.content != work.orders.content {
        annotations.insert(keys::CONTENT_HASH.into(), sealer.content_hash(&work.objects, &marks.orders.content).into());
    }
    let metadata =
        json!({"resourceVersion": work.metadata.resource_version, "labels": labels, "annotations": annotations});
    let mut patch = json!({"metadata": metadata});
    if marks.strategy != work.strategy {
        patch["spec"]["applyStrategy"] = json!(marks.strategy);
        patch["spec"]["applyStrategy"]["serverSideApplyConfig"] = json!(marks.strategy.server_side_apply_config);
    }
    if marks.report_back != work.report_back {
        patch["spec"]["reportBackStrategy"] = json!(marks.report_back);
    }
    patch
}

pub async fn status(reconcile: &Reconcile<'_>, decision: &Decision) -> Result<(), Error> {
    let Reconcile { hub, id, placement, .. } = *reconcile;
    let placements = hub.placements_like(id);
    if let Some(status) = &decision.status {
        let uid = placement.metadata.uid.as_deref().unwrap_or_default();
        placements.observe(&endpoint(hub, id).set_status(uid, status).await?);
    }
    for event in &decision.events {
        let kind = if event.is_warning { EventType::Warning } else { EventType::Normal };
        events::publish(&hub.api, placements.resource(), &placement.metadata, kind, &event.reason, &event.note).await;
    }
    Ok(())
}

pub async fn remove_finalizers(reconcile: &Reconcile<'_>) -> Result<(), Error> {
    let is_ours = |name: &str| keys::fleet::PLACEMENT_FINALIZERS.contains(&name);
    endpoint(reconcile.hub, reconcile.id).remove_finalizers(&reconcile.placement.metadata, is_ours).await.map(drop)
}
