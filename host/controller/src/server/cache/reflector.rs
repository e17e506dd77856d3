//! Lists and then watches, to keep a cache current.
//!
//! kube's watcher gives a list no deadline, and reconnects in silence when a connection has died. A cache has to know
//! when it is behind, so each watch here is short, and one that does not end on time counts as a failure.

use std::collections::HashSet;
use std::convert::Infallible;
use std::hash::{BuildHasher, RandomState};
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, timeout_at};
use tokio_util::task::AbortOnDropHandle;

use super::{Key, Scope, key_of};
use crate::server::watch::{End, Event, Watch};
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
            let Err(end) = self.watch(&mut resource_version).await;
            if let End::Failed(error) = end {
                return error;
            }
            if started.elapsed() >= WHEN_BUSY {
                false_starts = 0;
                continue;
            }
            false_starts += 1;
            if false_starts > 1 || matches!(end, End::Busy) {
                sleep(jitter(WHEN_BUSY)).await;
            }
        }
        Error::Failed("it keeps refusing or closing the watch".into())
    }

    async fn watch(&self, resource_version: &mut String) -> Result<Infallible, End> {
        let no_answer = |what| End::Failed(self.api.no_answer(what));
        let mut deadline = Instant::now() + Duration::from_secs(WATCH_SECONDS.into()) + WATCH_MARGIN;
        let opened = timeout_at(deadline, Watch::open(&self.api, &self.scope, resource_version, WATCH_SECONDS)).await;
        let mut watch = opened.map_err(|_| no_answer("the watch did not start"))??;
        loop {
            let event = timeout_at(deadline, watch.next()).await.map_err(|_| no_answer("the watch went silent"))??;
            match &event {
                Event::Changed(raw) => self.store.changed(raw),
                Event::Deleted(raw) => self.store.deleted(raw),
                Event::Bookmark(_) => {}
            }
            let (Event::Changed(raw) | Event::Deleted(raw) | Event::Bookmark(raw)) = event;
            raw.resource_version().clone_into(resource_version);
            // A connection that is still delivering a backlog is not dead.
            deadline = deadline.max(Instant::now() + WATCH_MARGIN);
        }
    }
}

/// From half of a pause to all of it, so that the watches which one outage broke do not all list at once.
fn jitter(pause: Duration) -> Duration {
    pause * (500 + (RandomState::new().hash_one(()) % 500) as u32) / 1000
}
