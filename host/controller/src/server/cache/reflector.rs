//! Lists and then watches, to keep a cache current.
//!
//! kube's watcher gives a list no deadline, and reconnects in silence when a connection has died. A cache has to know
//! when it is behind, so each watch here is short, and one that does not end on time counts as a failure.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::{FutureExt, StreamExt};
use kube::api::{WatchEvent, WatchParams};
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::{Key, Scope, key_of};
use crate::server::error::is_busy;
use crate::server::{Api, Error, Raw};

/// The server ends each watch after about this long. With the margin, a dead connection shows within a minute.
const WATCH_SECONDS: u32 = 45;
const WATCH_MARGIN: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_millis(250);
/// A slow list goes on after this long, but no longer keeps others waiting.
const LONGEST_TURN: Duration = Duration::from_secs(15);
/// What an API server asks for when it is busy.
const WHEN_BUSY: Duration = Duration::from_secs(1);
/// After so many watches in a row that were refused or broke at once, the cache has fallen too far behind.
const MOST_FALSE_STARTS: u32 = 15;

/// What a reflector feeds. As a trait object, it keeps the reflector from being compiled for each type of object.
pub trait Store: Send + Sync {
    /// An item of a list that is under way.
    fn found(&self, raw: &Raw);
    fn listed(&self, keys: &HashSet<Key>, resource_version: Option<u64>);
    fn changed(&self, raw: &Raw);
    fn deleted(&self, raw: &Raw);
    fn failed(&self, error: Error);
}

/// How readily a reflector lists.
#[derive(Clone, Copy)]
pub struct Pace {
    pub slowest_retry: Duration,
    /// Bounds how many lists are under way, of all the reflectors that share it.
    pub turns: Option<&'static Semaphore>,
}

impl Pace {
    /// For a cache that reconciles wait for.
    pub const URGENT: Self = Self { slowest_retry: Duration::from_secs(5), turns: None };

    async fn in_turn<T>(self, list: impl Future<Output = T>) -> T {
        let Some(turns) = self.turns else { return list.await };
        let (turn, mut list) = (turns.acquire().await, pin!(list));
        if let Ok(listed) = timeout_at(Instant::now() + LONGEST_TURN, &mut list).await {
            return listed;
        }
        drop(turn);
        list.await
    }
}

struct Reflector {
    api: Api,
    scope: Scope,
    store: Arc<dyn Store>,
    pace: Pace,
}

/// How a watch ended, if it can be resumed.
enum End {
    Closed,
    Busy,
}

pub fn spawn(api: Api, scope: Scope, store: Arc<dyn Store>, pace: Pace) -> AbortOnDropHandle<()> {
    let reflector = Reflector { api, scope, store, pace };
    AbortOnDropHandle::new(tokio::spawn(reflector.run()))
}

impl Reflector {
    /// Lists again after any failure, since the server may by then have been restored, or be another cluster's.
    async fn run(self) {
        let mut pause = FIRST_RETRY;
        loop {
            let mut listed_at = None;
            let error = match AssertUnwindSafe(self.list_and_watch(&mut listed_at)).catch_unwind().await {
                Ok(error) => error,
                Err(_) => Error::Failed("a watch's handler panicked".into()),
            };
            self.store.failed(error);
            let had_worked = listed_at.is_some_and(|at| at.elapsed() > Duration::from_secs(WATCH_SECONDS.into()));
            pause = if had_worked { FIRST_RETRY } else { self.pace.slowest_retry.min(pause * 2) };
            sleep(jitter(pause)).await;
        }
    }

    async fn list_and_watch(&self, listed_at: &mut Option<Instant>) -> Error {
        let mut keys = HashSet::new();
        let listed = self.api.list_in_pages(&self.scope, |raw| {
            keys.insert(key_of(raw));
            self.store.found(raw);
        });
        let mut resource_version = match self.pace.in_turn(listed).await {
            Ok(resource_version) => resource_version,
            Err(error) => return error,
        };
        self.store.listed(&keys, resource_version.parse().ok());
        drop(keys);
        *listed_at = Some(Instant::now());

        let mut false_starts = 0;
        while false_starts < MOST_FALSE_STARTS {
            let started = Instant::now();
            let end = match self.watch(&mut resource_version).await {
                Ok(end) => end,
                Err(error) => return error,
            };
            if started.elapsed() >= WHEN_BUSY {
                false_starts = 0;
                continue;
            }
            false_starts += 1;
            match end {
                End::Closed if false_starts == 1 => {}
                End::Closed | End::Busy => sleep(jitter(WHEN_BUSY)).await,
            }
        }
        Error::Failed("it keeps refusing or closing the watch".into())
    }

    async fn watch(&self, resource_version: &mut String) -> Result<End, Error> {
        let Scope { resource, namespace, labels, fields } = &self.scope;
        let objects: kube::Api<Raw> = match namespace.as_str() {
            "" => kube::Api::all_with(self.api.client(), &resource.for_kube()),
            namespace => kube::Api::namespaced_with(self.api.client(), namespace, &resource.for_kube()),
        };
        let options = WatchParams {
            label_selector: labels.clone(),
            field_selector: fields.clone(),
            timeout: Some(WATCH_SECONDS),
            ..WatchParams::default()
        };
        let mut deadline = Instant::now() + Duration::from_secs(WATCH_SECONDS.into()) + WATCH_MARGIN;
        let events = match timeout_at(deadline, objects.watch(&options, resource_version)).await {
            Ok(Ok(events)) => events,
            Ok(Err(error)) if is_busy(&error) => return Ok(End::Busy),
            Ok(Err(error)) => return Err(Error::from_kube(error, false)),
            Err(_) => return Err(self.api.no_answer("the watch did not start")),
        };
        let mut events = pin!(events);
        loop {
            let event = match timeout_at(deadline, events.next()).await {
                Ok(Some(Ok(event))) => event,
                Ok(Some(Err(error))) if is_busy(&error) => return Ok(End::Busy),
                // Load balancers cut connections. If the server itself is gone, the next watch does not start.
                Ok(None | Some(Err(kube::Error::ReadEvents(_)))) => return Ok(End::Closed),
                Ok(Some(Err(error))) => return Err(Error::from_kube(error, false)),
                Err(_) => return Err(self.api.no_answer("the watch went silent")),
            };
            *resource_version = match event {
                WatchEvent::Added(raw) | WatchEvent::Modified(raw) => {
                    self.store.changed(&raw);
                    raw.resource_version().to_owned()
                }
                WatchEvent::Deleted(raw) => {
                    self.store.deleted(&raw);
                    raw.resource_version().to_owned()
                }
                WatchEvent::Bookmark(bookmark) => bookmark.metadata.resource_version,
                WatchEvent::Error(status) if status.code == 429 => return Ok(End::Busy),
                WatchEvent::Error(status) => return Err(Error::from_status(&status, false)),
            };
            // A connection that is still delivering a backlog is not dead.
            deadline = deadline.max(Instant::now() + WATCH_MARGIN);
        }
    }
}

/// From half of a pause to all of it, so that the watches which one outage broke do not all list at once.
fn jitter(pause: Duration) -> Duration {
    pause * (500 + (RandomState::new().hash_one(()) % 500) as u32) / 1000
}
