//! The hub's copy of every Work, by placement.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;
use std::time::Duration;

use leeway_api::condition::{self, Truth};
use leeway_api::keys;
use leeway_api::placement::PlacementId;
use leeway_api::work::Work;
use parking_lot::RwLock;

use super::wake::Waker;
use crate::server::cache::{Cache, Event, Key, Scope};
use crate::server::{Api, Error, Raw, Resource};
use crate::work::WorkView;

/// One placement's Works.
pub type ByCluster = BTreeMap<String, Vec<Arc<WorkView>>>;

pub struct Works {
    pub cache: Cache<WorkView>,
    by_placement: Arc<RwLock<HashMap<PlacementId, BTreeSet<Key>>>>,
}

impl Works {
    pub fn watch(api: &Api, waker: Arc<Waker>) -> Self {
        let by_placement = Arc::new(RwLock::new(HashMap::<PlacementId, BTreeSet<Key>>::new()));
        let index = by_placement.clone();
        let cache = Cache::start(api, Scope::all(Resource::of::<Work>()), read, move |event| match event {
            Event::Changed { key, old, new, .. } => {
                let mut index = index.write();
                for (work, is_present) in [(old, false), (new, true)] {
                    let Some(id) = work.and_then(|work| work.placement.as_ref()) else { continue };
                    let keys = index.entry(id.clone()).or_default();
                    if is_present {
                        keys.insert(key.clone())
                    } else {
                        keys.remove(key)
                    };
                    waker.queue.wake_after(id.clone(), gather_time(keys.len()));
                    if keys.is_empty() {
                        index.remove(id);
                    }
                }
            }
            Event::Listed => waker.wake_all(),
            Event::Failed => {}
        });
        Self { cache, by_placement }
    }

    pub fn of(&self, id: &PlacementId) -> ByCluster {
        let keys = self.by_placement.read().get(id).cloned().unwrap_or_default();
        let mut by_cluster = ByCluster::new();
        for (namespace, name) in keys {
            if let (Some(cluster), Some(work)) =
                (namespace.strip_prefix(keys::fleet::MEMBER_NAMESPACE_PREFIX), self.cache.get(&namespace, &name))
            {
                by_cluster.entry(cluster.to_owned()).or_default().push(work);
            }
        }
        by_cluster
    }
}

/// The hub reports only the objects that are in trouble, and the entries of the others would be most of its memory.
fn read(raw: &Raw) -> Result<Option<WorkView>, Error> {
    let mut work = WorkView::read(raw)?;
    if let Some(entries) = work.as_mut().map(|work| &mut work.status.manifest_conditions) {
        entries.retain(|entry| {
            entry.drift_details.is_some()
                || entry.diff_details.is_some()
                || entry.conditions.iter().any(|it| condition::truth(it) == Truth::False)
        });
        entries.shrink_to_fit();
    }
    Ok(work)
}

/// A placement's status grows with its clusters, so a large one takes in more of their reports at a time.
fn gather_time(works: usize) -> Duration {
    Duration::from_millis((50 + 20 * works as u64).min(5000))
}
