//! A placement's resource snapshots and scheduling policy snapshots.

use jiff::Timestamp;
use leeway_api::keys::fleet;
use leeway_api::placement::{Placement, PlacementId};
use leeway_api::schedule::Schedule;
use leeway_api::short_hash_of;
use leeway_api::snapshots::SnapshotKind;
use leeway_engine::pick::Rejection;
use leeway_engine::plan::{Decision, PublishedIndexes};
use leeway_engine::revision::Draft;
use leeway_engine::snapshots;
use serde_json::{Value, json};

use super::{Found, Series};
use crate::server::{Api, Error};

/// What this process has published of one placement.
#[derive(Default)]
pub struct Published {
    /// The index, and the revisions that were kept then.
    resources: Option<(i64, Option<i64>)>,
    /// A hash of what the policy's snapshot says of the picked clusters.
    policy: Option<String>,
    unpicked: Vec<(String, Rejection)>,
}

fn series<'a>(api: &'a Api, id: &'a PlacementId) -> [Series<'a>; 2] {
    [SnapshotKind::Resource, SnapshotKind::SchedulingPolicy]
        .map(|kind| Series::new(api, kind, id.namespace.as_deref(), &id.name))
}

pub async fn highest_indexes(api: &Api, id: &PlacementId) -> Result<PublishedIndexes, Error> {
    let [resources, policies] = series(api, id);
    let highest = |found: Vec<Found>| found.last().map(|snapshot| snapshot.index);
    Ok(PublishedIndexes { resources: highest(resources.list().await?), policy: highest(policies.list().await?) })
}

pub async fn delete_all(api: &Api, id: &PlacementId) -> Result<(), Error> {
    for series in series(api, id) {
        series.supersede(&series.list().await?, i64::MAX, |_| false).await?;
    }
    Ok(())
}

impl Published {
    pub async fn update(
        &mut self,
        api: &Api,
        placement: &Placement,
        schedule: &Schedule,
        draft: &Draft,
        decision: &Decision,
    ) -> Result<(), Error> {
        let Decision { history_limit, ref unpicked, .. } = *decision;
        let [resources, policies] = series(api, &schedule.placement);
        if let Some(latest) = schedule.latest().filter(|latest| latest.digest == draft.revision.digest) {
            let state = (latest.resource_index, schedule.revisions.last().map(|oldest| oldest.resource_index));
            if self.resources != Some(state) {
                publish_resources(&resources, placement, schedule, draft, latest.resource_index, history_limit).await?;
                self.resources = Some(state);
            }
        }
        let picked = schedule.clusters.iter().filter(|(_, entry)| entry.state.is_picked());
        let picked: Vec<_> = picked.map(|(name, entry)| (name, entry.picked_because)).collect();
        let state = short_hash_of(&(schedule.policy_index, placement.metadata.generation, picked));
        if self.policy.as_ref() != Some(&state) || self.unpicked != *unpicked {
            publish_policy(&policies, placement, schedule, unpicked).await?;
            self.policy = Some(state);
            self.unpicked.clone_from(unpicked);
        }
        Ok(())
    }
}

async fn publish_resources(
    series: &Series<'_>,
    placement: &Placement,
    schedule: &Schedule,
    draft: &Draft,
    index: i64,
    history_limit: usize,
) -> Result<(), Error> {
    let found = series.list().await?;
    let is_recent = |other: i64| other > index - history_limit as i64;
    let is_needed = |other: i64| schedule.revisions.iter().any(|revision| revision.resource_index == other);
    series.supersede(&found, index, |other| is_recent(other) || is_needed(other)).await?;

    let parts: Vec<&Found> = found.iter().filter(|snapshot| snapshot.index == index).collect();
    let hash = parts.iter().find_map(|part| leeway_api::annotation(&part.metadata, fleet::RESOURCE_HASH));
    if hash == Some(&draft.revision.selection_digest) {
        return Ok(());
    }
    // These were cut short, or a restored schedule has come back to their index.
    for part in parts {
        series.delete(part).await?;
    }
    for part in tokio::task::block_in_place(|| snapshots::of_resources(placement, draft, index)) {
        series.create(&part).await?;
    }
    Ok(())
}

async fn publish_policy(
    series: &Series<'_>,
    placement: &Placement,
    schedule: &Schedule,
    unpicked: &[(String, Rejection)],
) -> Result<(), Error> {
    let index = schedule.policy_index;
    let found = series.list().await?;
    series.supersede(&found, index, |other| other > index - placement.spec.history_limit() as i64).await?;

    let wanted = snapshots::of_policy(placement, schedule);
    let endpoint = series.at(wanted["metadata"]["name"].as_str().unwrap_or_default());
    let existing = if found.iter().any(|snapshot| snapshot.index == index) { endpoint.get().await? } else { None };
    let stored = match existing {
        Some(raw) => raw,
        None => series.create(&wanted).await?,
    };
    let (uid, stored) = (stored.uid(), stored.parse::<Value>()?);
    let annotations = &wanted["metadata"]["annotations"];
    if stored["metadata"]["annotations"] != *annotations {
        endpoint.merge(&json!({"metadata": {"annotations": annotations}})).await?;
    }
    let status = snapshots::decisions(placement, schedule, unpicked, Timestamp::now());
    let list = |status: &Value| status["targetClusters"].as_array().cloned().unwrap_or_default();
    if stored["status"]["observedCRPGeneration"] != status["observedCRPGeneration"]
        || list(&stored["status"]) != list(&status)
    {
        endpoint.set_status(uid, &status).await?;
    }
    Ok(())
}
