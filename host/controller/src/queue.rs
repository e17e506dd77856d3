//! A work queue: each key waits at most once, runs on one worker at a time, and backs off while it fails.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt::Display;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use prometheus_client::metrics::gauge::Gauge;
use tokio::sync::Notify;
use tokio::task::JoinSet;
use tokio::time::Instant;

use crate::server::Error;
use crate::telemetry::metrics::METRICS;

pub trait Key: Clone + Display + Ord + std::hash::Hash + Send + Sync + 'static {}
impl<K: Clone + Display + Ord + std::hash::Hash + Send + Sync + 'static> Key for K {}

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

    /// The earliest time asked for wins, so a pass that wants to run again later must say so each time.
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

    /// Never returns. Dropping the future stops the passes that are under way.
    pub async fn run<F>(&self, workers: usize, pass: impl Fn(K) -> F)
    where
        F: Future<Output = Result<(), Error>> + Send + 'static,
    {
        let (mut tasks, mut running) = (JoinSet::new(), HashMap::new());
        let mut failures: HashMap<K, u32> = HashMap::new();
        loop {
            let (due, next) = self.take_due(&running.values().collect(), workers - running.len());
            running.extend(due.into_iter().map(|key| (tasks.spawn(pass(key.clone())).id(), key)));
            let ended = tokio::select! {
                Some(ended) = tasks.join_next_with_id() => ended,
                () = self.changed.notified() => continue,
                () = tokio::time::sleep_until(next.unwrap_or_else(Instant::now)), if next.is_some() => continue,
            };
            let (task, result) =
                ended.unwrap_or_else(|panic| (panic.id(), Err(Error::Failed("a pass panicked".into()))));
            let Some(key) = running.remove(&task) else { continue };
            let count = failures.remove(&key).unwrap_or(0);
            if let Err(error) = result {
                if error != Error::Stale {
                    tracing::warn!(queue = self.name, %key, %error, "will try again");
                }
                failures.insert(key.clone(), count + 1);
                self.wake_after(key, backoff(count));
            }
        }
    }

    /// The keys to start now, and when the next one is due.
    fn take_due(&self, running: &HashSet<&K>, room: usize) -> (Vec<K>, Option<Instant>) {
        let (mut waiting, now) = (self.waiting.lock(), Instant::now());
        let due = || waiting.by_time.iter().take_while(|(time, _)| *time <= now);
        let taken: Vec<(Instant, K)> = due().filter(|(_, key)| !running.contains(key)).take(room).cloned().collect();
        let (overdue, next) = (due().count(), waiting.by_time.iter().map(|(time, _)| *time).find(|time| *time > now));
        for entry in &taken {
            waiting.by_time.remove(entry);
            waiting.by_key.remove(&entry.1);
        }
        let depth = (overdue - taken.len()) as i64;
        self.depth.inc_by(depth - std::mem::replace(&mut waiting.counted, depth));
        (taken.into_iter().map(|(_, key)| key).collect(), next)
    }
}

impl<K> Drop for Queue<K> {
    fn drop(&mut self) {
        self.depth.dec_by(self.waiting.get_mut().counted);
    }
}
