//! The watches on a member.
//!
//! What Leeway placed carries a label, and is watched by it across namespaces. An object that it may not label is
//! watched through its namespace, whose other objects are not kept.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use leeway_api::{ObjectId, keys};
use parking_lot::Mutex;

use super::connection::Connection;
use super::interest::Interest;
use super::live::Live;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Raw, Resource};

#[derive(Clone, Eq, Hash, PartialEq)]
pub enum Watched {
    /// The objects that carry our label.
    Placed,
    /// The wanted objects of one namespace.
    Wanted(String),
    /// Every object, as policies' related objects.
    Related,
    /// Every AppliedWork.
    Owners,
}

pub type Watch = Arc<Cache<Live>>;
type WatchId = (Resource, Watched);

/// Starts each watch once, and ends it when no Work holds it any more.
pub struct Watches {
    member: Arc<Connection>,
    interest: Arc<Interest>,
    running: Mutex<HashMap<WatchId, Weak<Cache<Live>>>>,
    era: AtomicU64,
}

impl Watches {
    pub fn new(member: Arc<Connection>, interest: Arc<Interest>) -> Self {
        Self { member, interest, running: Mutex::default(), era: AtomicU64::new(0) }
    }

    /// After an outage, a connection may be dead with no sign of it.
    pub fn start_afresh(&self) {
        self.running.lock().clear();
        self.era.fetch_add(1, Ordering::Relaxed);
    }

    /// Changes when watches that were handed out must be asked for again.
    pub fn era(&self) -> u64 {
        self.era.load(Ordering::Relaxed)
    }

    pub fn get(&self, resource: &Resource, watched: Watched) -> Watch {
        let (mut running, key) = (self.running.lock(), (resource.clone(), watched));
        if let Some(watch) = running.get(&key).and_then(Weak::upgrade) {
            return watch;
        }
        running.retain(|_, watch| watch.strong_count() > 0);
        let watch = Arc::new(self.start(key.clone()));
        running.insert(key, Arc::downgrade(&watch));
        watch
    }

    fn start(&self, (resource, watched): WatchId) -> Cache<Live> {
        let scope = match &watched {
            Watched::Placed => Scope::all(resource.clone()).labelled(keys::MANAGED),
            Watched::Wanted(namespace) => Scope::within(resource.clone(), namespace),
            Watched::Related | Watched::Owners => Scope::all(resource.clone()),
        };
        let (kind, interest, keeps_all) =
            (resource.kind.clone(), self.interest.clone(), !matches!(watched, Watched::Wanted(_)));
        let read = move |raw: &Raw| {
            let is_wanted =
                || !interest.works_wanting(&ObjectId::new(kind.clone(), raw.namespace(), raw.name())).is_empty();
            Ok((keeps_all || is_wanted()).then(|| Live::from(raw)))
        };
        let (member, interest) = (self.member.clone(), self.interest.clone());
        Cache::start(&self.member.api, scope, read, move |event| match (event, &watched) {
            (Event::Changed { key: (namespace, _), .. }, Watched::Related) => interest.wake_namespace(namespace),
            (Event::Changed { key: (_, name), .. }, Watched::Owners) => interest.queue.wake(name.clone()),
            (Event::Changed { key: (namespace, name), old, new, missed }, _) => {
                interest.object_changed(
                    ObjectId::new(resource.kind.clone(), namespace, name),
                    old.filter(|_| new.is_none() && !missed),
                );
            }
            (Event::Listed, _) => interest.wake_all(),
            (Event::Failed, _) => member.invalidate(),
        })
    }
}
