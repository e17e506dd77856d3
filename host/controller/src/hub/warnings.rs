//! Reports what `leeway render` would warn of: on the placements that it affects, and on the object at fault.
//!
//! Whether an override reaches anything depends on every placement, so this runs apart from their reconciles.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ObjectMeta;
use leeway_api::condition::shortened;
use leeway_api::placement::PlacementId;
use leeway_api::{ObjectId, keys};
use leeway_engine::warnings::{Fleet, Summary, Warning};
use parking_lot::Mutex;
use serde_json::json;
use tokio::task::block_in_place;

use super::Hub;
use super::wake::Waker;
use crate::server::events::{self, EventType};
use crate::server::{Error, Resource};

/// Objects that are applied together arrive one by one, and the first would seem to lack the rest.
const GATHER: Duration = Duration::from_secs(2);
/// Together these keep a condition's message within the API's 32 KiB.
const MOST_LINES: usize = 20;
const LONGEST_LINE: usize = 1000;
/// In the hub's namespace. It holds the warnings that concern no placement, for `leeway status`.
const CONFIG_MAP: &str = "leeway-warnings";

#[derive(Default)]
pub struct Warnings {
    summaries: Mutex<HashMap<PlacementId, Arc<Summary>>>,
    /// For each placement whose summary has been looked at.
    lines: Mutex<HashMap<PlacementId, Vec<String>>>,
}

impl Warnings {
    /// Takes in what a placement now selects and renders; none if it is gone.
    pub fn publish(&self, waker: &Waker, id: &PlacementId, summary: Option<Summary>) {
        let mut summaries = self.summaries.lock();
        if summaries.get(id).map(Arc::as_ref) != summary.as_ref() {
            match summary {
                Some(summary) => summaries.insert(id.clone(), summary.into()),
                None => summaries.remove(id),
            };
            waker.warnings.notify_one();
        }
    }

    /// A placement that is invalid counts with what it last selected, which may be nothing.
    pub fn note_invalid(&self, waker: &Waker, id: &PlacementId) {
        if !self.summaries.lock().contains_key(id) {
            self.publish(waker, id, Some(Summary { items: Some(Vec::new()), ..unknown(id.clone()) }));
        }
    }

    /// None if they are not known yet.
    pub fn of(&self, id: &PlacementId) -> Option<Vec<String>> {
        self.lines.lock().get(id).cloned()
    }
}

fn unknown(id: PlacementId) -> Summary {
    Summary { placement: Some(id), ..Summary::default() }
}

/// Never returns.
pub async fn run(hub: &Hub) {
    let (mut announced, mut stored) = (BTreeSet::new(), None);
    loop {
        hub.waker.warnings.notified().await;
        tokio::time::sleep(GATHER).await;
        if !hub.is_current() {
            continue;
        }
        let summaries = hub.warnings.summaries.lock().clone();
        let found = block_in_place(|| find(hub, &summaries));
        tell_placements(hub, summaries.into_keys(), &found);

        let now: BTreeSet<(ObjectId, String)> = found.iter().map(|it| (it.about.clone(), it.text.clone())).collect();
        for (about, text) in now.difference(&announced) {
            if let Err(error) = announce(hub, about, text).await {
                tracing::debug!(%error, object = %about, "could not write an event");
            }
        }
        announced = now;
        let homeless = lines(found.iter().filter(|warning| warning.placements.is_empty()));
        if stored.as_ref() != Some(&homeless) {
            match store(hub, &homeless).await {
                Ok(()) => stored = Some(homeless),
                Err(error) => tracing::warn!(%error, "could not store the warnings"),
            }
        }
    }
}

fn find(hub: &Hub, summaries: &HashMap<PlacementId, Arc<Summary>>) -> Vec<Warning> {
    fn borrow<T>(all: &[Arc<T>]) -> Vec<&T> {
        all.iter().map(Arc::as_ref).collect()
    }
    let placements = hub.placements.iter().flat_map(|cache| cache.all());
    let ids = placements.filter(|it| it.metadata.deletion_timestamp.is_none()).map(|it| it.id());
    let placements: Vec<_> = ids.map(|id| summaries.get(&id).cloned().unwrap_or_else(|| unknown(id).into())).collect();
    let clusters: Vec<_> = hub.members.all().iter().map(|member| member.cluster.clone()).collect();
    let (overrides, policies) = (hub.all_overrides(), hub.policies.in_force());
    let fleet = Fleet {
        placements: &borrow(&placements),
        overrides: &borrow(&overrides),
        policies: &borrow(&policies),
        clusters: &borrow(&clusters),
    };
    fleet.warnings()
}

fn tell_placements(hub: &Hub, known: impl Iterator<Item = PlacementId>, found: &[Warning]) {
    let of = |id: PlacementId| {
        let its = lines(found.iter().filter(|warning| warning.placements.contains(&id)));
        (id, its)
    };
    let new: HashMap<PlacementId, Vec<String>> = known.map(of).collect();
    let old = std::mem::replace(&mut *hub.warnings.lines.lock(), new.clone());
    let has_condition = |id: &PlacementId| {
        let placement = hub.placement(id);
        placement.is_some_and(|it| it.status.conditions.iter().any(|it| it.type_ == leeway_api::placement::WARNINGS))
    };
    for (id, lines) in &new {
        if old.get(id) != Some(lines) && (!lines.is_empty() || has_condition(id)) {
            hub.waker.wake(id);
        }
    }
}

fn lines<'a>(mut warnings: impl Iterator<Item = &'a Warning>) -> Vec<String> {
    let line = |warning: &Warning| shortened(&warning.text.replace('\n', " "), LONGEST_LINE);
    let mut lines: Vec<String> = warnings.by_ref().take(MOST_LINES).map(line).collect();
    let more = warnings.count();
    if more > 0 {
        lines.push(format!("{more} more warnings are not shown; `leeway render` lists them all"));
    }
    lines
}

/// `kubectl describe` finds an object's events by its UID, so the object is read first.
async fn announce(hub: &Hub, about: &ObjectId, text: &str) -> Result<(), Error> {
    #[derive(serde::Deserialize)]
    struct Head {
        metadata: ObjectMeta,
    }
    let Some(served) = hub.sources.catalog.find_fresh(&about.kind).await? else { return Ok(()) };
    if let Some(raw) = hub.api.at(&served.resource, &about.namespace, &about.name).get().await? {
        events::publish(
            &hub.api,
            &served.resource,
            &raw.parse::<Head>()?.metadata,
            EventType::Warning,
            "Misconfigured",
            text,
        )
        .await;
    }
    Ok(())
}

async fn store(hub: &Hub, lines: &[String]) -> Result<(), Error> {
    let config_maps = Resource::of::<ConfigMap>();
    let endpoint = hub.api.at(&config_maps, &hub.namespace, CONFIG_MAP);
    if lines.is_empty() {
        let Some(outdated) = endpoint.get().await? else { return Ok(()) };
        return endpoint.delete(outdated.uid(), None).await;
    }
    let metadata = json!({"name": CONFIG_MAP, "labels": {keys::WARNINGS: "true"}});
    let object =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"warnings": lines.join("\n")}});
    endpoint.apply(&object, true).await.map(drop)
}
