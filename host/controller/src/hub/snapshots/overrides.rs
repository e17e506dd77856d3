//! Each override's snapshots. They go with their override; a revision keeps its own copy of what it needs.

use std::collections::HashMap;
use std::sync::Arc;

use kube::api::ObjectMeta;
use leeway_api::overrides::{Override, OverrideId};
use leeway_api::snapshots::SnapshotKind;
use leeway_engine::revision::DigestKey;
use leeway_engine::snapshots;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;

use super::Series;
use crate::server::{Api, Error, Resource};

/// KubeFleet's number.
const KEPT: i64 = 10;
/// The override's name becomes a label's value.
const LONGEST_NAME: usize = 63;

pub struct OverrideSnapshots {
    api: Api,
    key: DigestKey,
    /// The hash of the version that was last tried, and the name of its snapshot if that was published.
    tried: Mutex<HashMap<OverrideId, (String, Option<String>)>>,
}

impl OverrideSnapshots {
    pub fn new(api: &Api, key: DigestKey) -> Self {
        Self { api: api.clone(), key, tried: Mutex::default() }
    }

    pub fn names_of(&self, overrides: &[Arc<Override>]) -> HashMap<OverrideId, String> {
        let tried = self.tried.lock();
        let name_of = |given: &Arc<Override>| {
            let (_, name) = tried.get(&given.id).filter(|(hash, _)| *hash == given.hash)?;
            Some((given.id.clone(), name.clone()?))
        };
        overrides.iter().filter_map(name_of).collect()
    }

    pub fn was_tried(&self, given: &Override) -> bool {
        self.tried.lock().get(&given.id).is_some_and(|(hash, _)| *hash == given.hash)
    }

    pub fn forget(&self, id: &OverrideId) {
        self.tried.lock().remove(id);
    }

    /// `resource` is the override's own.
    pub async fn publish(&self, resource: &Resource, given: &Override) -> Result<(), Error> {
        let mut result = self.cut(resource, given).await;
        // A placement and the queue of overrides may both be at it.
        if result == Err(Error::Stale) {
            result = self.cut(resource, given).await;
        }
        self.tried.lock().insert(given.id.clone(), (given.hash.clone(), result.clone().ok().flatten()));
        result.map(drop)
    }

    /// Returns the snapshot's name.
    async fn cut(&self, resource: &Resource, given: &Override) -> Result<Option<String>, Error> {
        #[derive(Deserialize)]
        struct Parent {
            metadata: ObjectMeta,
        }
        let OverrideId { namespace, name } = &given.id;
        let parent = self.api.at(resource, namespace.as_deref().unwrap_or_default(), name).get().await?;
        let Some(parent) = parent.filter(|_| name.len() <= LONGEST_NAME) else { return Ok(None) };
        let parent = parent.parse::<Parent>()?.metadata;
        let digest = self.key.digest_of(&(&parent.uid, &given.hash));

        let series = Series::new(&self.api, SnapshotKind::Override, namespace.as_deref(), name);
        let found = series.list().await?;
        let index = found.last().map_or(0, |latest| latest.index + 1);
        let wanted = snapshots::of_override(given, &parent, &digest, index);
        // A stock hub's snapshot of the same spec is kept. Were that hub to come back and replace ours, it would render
        // without the override for a moment.
        let is_current = |stored: Value| {
            let is_its_own = stored["metadata"]["ownerReferences"][0]["uid"].as_str() == parent.uid.as_deref();
            stored["spec"]["overrideHash"] == wanted["spec"]["overrideHash"]
                || (is_its_own && given.has_spec(&stored["spec"]["overrideSpec"]))
        };
        if let Some(latest) = found.last()
            && let Some(stored) = series.at(latest.name()).get().await?
            && is_current(stored.parse()?)
        {
            return Ok(Some(latest.name().to_owned()));
        }
        series.supersede(&found, index, |other| other > index - KEPT).await?;
        Ok(Some(series.create(&wanted).await?.name().to_owned()))
    }
}
