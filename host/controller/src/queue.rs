//! A work queue: each key waits at most once, runs on one worker at a time, and backs off while it fails.

#[cfg(test)]
mod tests;

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use leeway_api::overrides::OverrideId;
use leeway_api::placement::PlacementId;
use parking_lot::Mutex;
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::Notify;
use tokio::task::{Id, JoinSet};
use tokio::time::Instant;
use tracing::Instrument;

use crate::server::Error;
use crate::telemetry::metrics::METRICS;

/// Each request has a deadline of its own, so a reconcile that takes this long is stuck, and is started again.
const RECONCILE_DEADLINE: Duration = Duration::from_mins(20);

/// In a queue of names, the key under which every object is looked at again. None can have it for a name.
pub const ALL: &str = "*";

pub trait Key: Clone + Display + Ord + std::hash::Hash + Send + Sync + 'static {
    /// The keys of one tenant share a part of the workers. A key with no tenant has a share to itself.
    fn tenant(&self) -> Option<&str> {
        None
    }
}

impl Key for String {}

impl Key for &'static str {}

impl Key for OverrideId {
    fn tenant(&self) -> Option<&str> {
        self.namespace.as_deref()
    }
}

impl Key for PlacementId {
    fn tenant(&self) -> Option<&str> {
        self.namespace.as_deref()
    }
}

/// How long to wait after this many failures in a row.
pub fn backoff(failures: u32) -> Duration {
    (Duration::from_millis(100) * 2_u32.pow(failures.min(8))).min(Duration::from_secs(15))
}

pub struct Queue<K> {
    name: &'static str,
    waiting: Mutex<Waiting<K>>,
    changed: Notify,
    depth: Gauge,
}

struct Waiting<K> {
    by_time: BTreeSet<(Instant, K)>,
    by_key: HashMap<K, Instant>,
    /// This queue's share of the gauge, which every member's applier adds to.
    counted: i64,
}

/// The reconciles that are under way.
struct Workers<K> {
    limit: usize,
    running: HashMap<Id, K>,
    /// When each tenant last had a worker. It is forgotten whenever the queue is idle.
    last_served: HashMap<String, Instant>,
}

impl<K: Key> Queue<K> {
    pub fn new(name: &'static str) -> Arc<Self> {
        let waiting = Mutex::new(Waiting { by_time: BTreeSet::new(), by_key: HashMap::new(), counted: 0 });
        let depth = METRICS.queue_depth.get_or_create(&[("queue", name.into())]).clone();
        Arc::new(Self { name, waiting, changed: Notify::new(), depth })
    }

    pub fn wake(&self, key: K) {
        self.wake_at(key, Instant::now());
    }

    pub fn wake_after(&self, key: K, delay: Duration) {
        self.wake_at(key, Instant::now() + delay);
    }

    /// The earliest time asked for wins, so a reconcile that wants to run again later must say so each time.
    pub fn wake_at(&self, key: K, time: Instant) {
        let mut waiting = self.waiting.lock();
        if waiting.by_key.get(&key).is_some_and(|earlier| *earlier <= time) {
            return;
        }
        if let Some(later) = waiting.by_key.insert(key.clone(), time) {
            waiting.by_time.remove(&(later, key.clone()));
        }
        waiting.by_time.insert((time, key));
        self.changed.notify_one();
    }

    /// Never returns. Dropping the future stops the reconciles that are under way.
    pub async fn run<F>(&self, workers: usize, reconcile: impl Fn(K) -> F)
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let mut tasks = JoinSet::new();
        let mut workers = Workers { limit: workers, running: HashMap::new(), last_served: HashMap::new() };
        let mut failures: HashMap<K, u32> = HashMap::new();
        loop {
            let now = Instant::now();
            while let Some(key) = self.take_next(&mut workers, now) {
                let span = tracing::info_span!("reconcile", queue = self.name, %key);
                let task = tokio::time::timeout(RECONCILE_DEADLINE, reconcile(key.clone())).instrument(span);
                workers.running.insert(tasks.spawn(task).id(), key);
            }
            let next = self.count_and_find_next_time(now);
            let ended = tokio::select! {
                Some(ended) = tasks.join_next_with_id() => ended,
                () = self.changed.notified() => continue,
                () = tokio::time::sleep_until(next.unwrap_or_else(Instant::now)), if next.is_some() => continue,
            };
            let (task, result) = match ended {
                Ok((task, Ok(result))) => (task, result),
                Ok((task, Err(_))) => (task, Err(Error::Failed("the reconcile is stuck".into()))),
                Err(panic) => (panic.id(), Err(Error::Failed("the reconcile panicked".into()))),
            };
            let Some(key) = workers.running.remove(&task) else { continue };
            workers.note_served(&key, Instant::now());
            let count = failures.remove(&key).unwrap_or(0) + 1;
            if let Err(error) = result {
                // An outage of any length logs only a few lines for each key.
                if error != Error::Stale && count == 16_u32.pow(count.ilog(16)) {
                    tracing::warn!(queue = self.name, %key, %error, failures = count, "will try again");
                }
                failures.insert(key.clone(), count);
                self.wake_after(key, backoff(count - 1));
            }
        }
    }

    /// The key that has waited longest. A tenant's keys wait from when it last had a worker, so tenants take turns.
    fn take_next(&self, workers: &mut Workers<K>, now: Instant) -> Option<K> {
        if workers.running.len() >= workers.limit {
            return None;
        }
        let mut waiting = self.waiting.lock();
        let mut best: Option<(Instant, &(Instant, K))> = None;
        for entry @ (time, key) in waiting.by_time.iter().take_while(|(time, _)| *time <= now) {
            if best.is_some_and(|(waits_since, _)| waits_since <= *time) {
                break;
            }
            let last_served = key.tenant().and_then(|tenant| workers.last_served.get(tenant));
            let waits_since = last_served.map_or(*time, |served| *time.max(served));
            if workers.may_start(key) && best.is_none_or(|(best, _)| waits_since < best) {
                best = Some((waits_since, entry));
            }
        }
        let Some(entry) = best.map(|(_, entry)| entry.clone()) else {
            if workers.running.is_empty() {
                workers.last_served.clear();
            }
            return None;
        };
        waiting.by_time.remove(&entry);
        waiting.by_key.remove(&entry.1);
        workers.note_served(&entry.1, now);
        Some(entry.1)
    }

    fn count_and_find_next_time(&self, now: Instant) -> Option<Instant> {
        let mut waiting = self.waiting.lock();
        let due = waiting.by_time.iter().take_while(|(time, _)| *time <= now).count();
        self.depth.inc_by(due as i64 - std::mem::replace(&mut waiting.counted, due as i64));
        waiting.by_time.iter().nth(due).map(|(time, _)| *time)
    }
}

impl<K: Key> Workers<K> {
    fn note_served(&mut self, key: &K, now: Instant) {
        if let Some(tenant) = key.tenant() {
            self.last_served.insert(tenant.to_owned(), now);
        }
    }

    /// A reconcile cannot be interrupted, so one tenant may have only a quarter of the workers.
    fn may_start(&self, key: &K) -> bool {
        let is_its_tenants = |other: &&K| key.tenant().is_some() && other.tenant() == key.tenant();
        self.running.values().all(|other| other != key)
            && self.running.values().filter(is_its_tenants).count() < self.limit.div_ceil(4)
    }
}

impl<K> Drop for Queue<K> {
    fn drop(&mut self) {
        self.depth.dec_by(self.waiting.get_mut().counted);
    }
}
