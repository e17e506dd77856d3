//! A small value from each of very many objects, kept current by a watch.
//!
//! Unlike a [`Cache`](super::Cache), it holds no name and no version, and so can only be read as a whole.

use std::collections::hash_map::Values;
use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::Duration;

use leeway_engine::census::Reading;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::reflector::{self, Pace, Store};
use super::{Key, Scope, State};
use crate::server::{Api, Error, Raw};

/// A watch that broke is usually back within this time.
const GRACE: Duration = Duration::from_secs(60);

pub struct Extracts<T> {
    shared: Arc<Shared<T>>,
    _reflector: AbortOnDropHandle<()>,
}

pub enum Change<'a, T> {
    /// The first list has succeeded or failed.
    Started,
    /// An object has appeared since then.
    Added(&'a T),
}

type Handler<T> = Box<dyn Fn(Change<T>) + Send + Sync>;

struct Shared<T> {
    /// By a keyed hash of the namespace and name.
    values: Mutex<HashMap<u64, T>>,
    hasher: RandomState,
    handle: Handler<T>,
    state: Mutex<State>,
}

impl<T: DeserializeOwned + Send + 'static> Extracts<T> {
    pub fn start(api: &Api, scope: Scope, pace: Pace, handle: impl Fn(Change<T>) + Send + Sync + 'static) -> Self {
        let shared = Arc::new(Shared {
            values: Mutex::default(),
            hasher: RandomState::new(),
            handle: Box::new(handle),
            state: Mutex::new(State::Listing),
        });
        Self { _reflector: reflector::spawn(api.clone(), scope, shared.clone(), pace), shared }
    }

    /// What `read` makes of the values, if they are current.
    pub fn read<R>(&self, read: impl FnOnce(Values<u64, T>) -> R) -> Reading<R> {
        let state = self.shared.state.lock().clone();
        match state {
            State::Current => Reading::Known(read(self.shared.values.lock().values())),
            State::Failing { since, error } if matches!(error, Error::Forbidden(_)) || since.elapsed() >= GRACE => {
                Reading::Failed(error.to_string())
            }
            State::Listing | State::Failing { .. } => Reading::Pending,
        }
    }
}

impl<T> Shared<T> {
    fn key(&self, namespace: &str, name: &str) -> u64 {
        self.hasher.hash_one((namespace, name))
    }

    fn enter(&self, state: State) {
        let earlier = std::mem::replace(&mut *self.state.lock(), state);
        if matches!(earlier, State::Listing) {
            (self.handle)(Change::Started);
        }
    }
}

impl<T: DeserializeOwned + Send> Store for Shared<T> {
    fn found(&self, raw: &Raw) {
        self.changed(raw);
    }

    fn listed(&self, keys: &HashSet<Key>, _: Option<u64>) {
        let keys: HashSet<u64> = keys.iter().map(|(namespace, name)| self.key(namespace, name)).collect();
        self.values.lock().retain(|key, _| keys.contains(key));
        self.enter(State::Current);
    }

    fn changed(&self, raw: &Raw) {
        let Ok(value) = raw.parse() else {
            tracing::warn!(object = ?raw, "cannot read this object, so it is not counted");
            return self.deleted(raw);
        };
        let key = self.key(raw.namespace(), raw.name());
        let has_started = !matches!(*self.state.lock(), State::Listing);
        let mut values = self.values.lock();
        if values.insert(key, value).is_none() && has_started {
            (self.handle)(Change::Added(&values[&key]));
        }
    }

    fn deleted(&self, raw: &Raw) {
        self.values.lock().remove(&self.key(raw.namespace(), raw.name()));
    }

    fn failed(&self, error: Error) {
        let since = self.state.lock().failing_since().unwrap_or_else(Instant::now);
        self.enter(State::Failing { since, error });
    }
}
