//! The hub's cache of every Work, by placement.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use kube::api::ObjectMeta;
use leeway_api::condition::{self, Truth};
use leeway_api::placement::PlacementId;
use leeway_api::work::Work;
use leeway_api::{drift, keys};
use leeway_engine::pack;
use leeway_engine::plan::WorksByCluster;
use leeway_engine::sealing::Keyring;
use leeway_engine::work::WorkView;
use parking_lot::RwLock;

use super::originals::GATHER;
use super::wake::Waker;
use crate::keys::Keys;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Key, Scope};
use crate::server::{Api, Error, Raw, Resource};

pub struct Works {
    pub cache: Cache<WorkView>,
    /// The members whose Works may hold Secrets in the wrong form.
    pub resealing: Arc<Queue<String>>,
    /// See [`pack::base_name_of`].
    by_base_name: Arc<RwLock<HashMap<String, BTreeSet<Key>>>>,
}

impl Works {
    /// `originals` is woken with the placement of each Work that reports statuses.
    pub fn watch(
        api: &Api,
        waker: Arc<Waker>,
        originals: Arc<Queue<PlacementId>>,
        resealing: Arc<Queue<String>>,
        keys: Keys,
    ) -> Self {
        let read = move |raw: &Raw| read(raw, &keys.ring());
        let to_reseal = resealing.clone();
        let by_base_name = Arc::new(RwLock::new(HashMap::<String, BTreeSet<Key>>::new()));
        let index = by_base_name.clone();
        let cache = Cache::start(api, Scope::all(Resource::of::<Work>()), read, move |event| match event {
            Event::Changed { key, old, new, .. } => {
                if let Some(member) = key.0.strip_prefix(keys::fleet::MEMBER_NAMESPACE_PREFIX)
                    && new.is_some_and(|new| {
                        !new.secret_forms.is_empty() && old.is_none_or(|old| !old.asks_the_same(new))
                    })
                {
                    to_reseal.wake(member.to_owned());
                }
                let Some(base_name) = pack::base_name_of(&key.1) else { return };
                let mut index = index.write();
                let keys = index.entry(base_name.to_owned()).or_default();
                match (old, new) {
                    (None, _) => keys.insert(key.clone()),
                    (_, None) => keys.remove(key),
                    _ => false,
                };
                let is_news = old.zip(new).is_none_or(|(old, new)| !is_same_to_planner(old, new));
                for id in pack::placements_named(base_name) {
                    if new.is_some_and(|work| work.reports_status() && work.belongs_to(&id)) {
                        originals.wake_after(id.clone(), GATHER);
                    }
                    if is_news && old.into_iter().chain(new).any(|work| work.belongs_to(&id)) {
                        waker.queue.wake_after(id, gather_time(keys.len()));
                    }
                }
                if keys.is_empty() {
                    index.remove(base_name);
                }
            }
            Event::Listed => waker.wake_all(),
            Event::Failed => {}
        });
        Self { cache, resealing, by_base_name }
    }

    pub fn of(&self, id: &PlacementId) -> WorksByCluster {
        let keys = self.by_base_name.read().get(&pack::base_name(id)).cloned().unwrap_or_default();
        let mut by_cluster = WorksByCluster::new();
        for (namespace, name) in keys {
            if let Some(cluster) = namespace.strip_prefix(keys::fleet::MEMBER_NAMESPACE_PREFIX)
                && let Some(work) = self.cache.get(&namespace, &name).filter(|work| work.belongs_to(id))
            {
                by_cluster.entry(cluster.to_owned()).or_default().push(work);
            }
        }
        by_cluster
    }
}

/// The hub reports only the objects that are in trouble, and the entries of the others would be most of its memory.
fn read(raw: &Raw, ring: &Keyring) -> Result<Option<WorkView>, Error> {
    let mut work = crate::work::read(raw)?;
    ring.open_secrets(&mut work);
    ring.open_content_hash(&mut work);
    let entries = &mut work.status.manifest_conditions;
    entries.retain(|entry| {
        entry.drift_details.is_some()
            || entry.diff_details.is_some()
            || entry.conditions.iter().any(|it| condition::truth(it) == Truth::False)
    });
    for entry in entries.iter_mut() {
        entry.conditions.retain(|it| it.type_ != drift::RECORD);
        entry.back_reported_status = None;
    }
    entries.shrink_to_fit();
    Ok(Some(work))
}

/// Whether a write changed only what [`read`] leaves out, as each report of objects' own statuses does.
fn is_same_to_planner(old: &WorkView, new: &WorkView) -> bool {
    let metadata = |work: &WorkView| ObjectMeta { resource_version: None, ..work.metadata.clone() };
    old.status == new.status && old.asks_the_same(new) && metadata(old) == metadata(new)
}

/// A placement's status grows with its clusters, so a large one takes in more of their reports at a time.
fn gather_time(works: usize) -> Duration {
    Duration::from_millis((50 + 20 * works as u64).min(5000))
}
