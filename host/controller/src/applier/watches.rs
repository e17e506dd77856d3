//! The watches on a member, and which Works each change wakes.
//!
//! What Leeway placed carries a label, and is watched by it across namespaces. An object that it may not label is
//! watched through its namespace, whose other objects are not kept.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use leeway_api::{ObjectId, keys};
use leeway_engine::availability;
use leeway_sdk::pointer;
use parking_lot::{Mutex, RwLock};

use super::Connection;
use crate::queue::Queue;
use crate::server::mirror::{Event, Mirror, Scope};
use crate::server::{Raw, Resource};
use crate::work::WorkView;

/// An object on the member.
pub struct Live {
    pub raw: Raw,
    fingerprint: OnceLock<u64>,
}

impl From<Raw> for Live {
    fn from(raw: Raw) -> Self {
        Self { raw, fingerprint: OnceLock::new() }
    }
}

impl Live {
    /// The same for two revisions that differ only in status.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let mut object: serde_json::Value = self.raw.parse().unwrap_or_default();
            for field in ["/apiVersion", "/kind", "/status", "/metadata/resourceVersion", "/metadata/managedFields"] {
                pointer::remove(&mut object, field);
            }
            hash(&object)
        })
    }
}

pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Which Works want which objects.
pub struct Interest {
    pub queue: Arc<Queue<String>>,
    index: RwLock<Index>,
    /// For each wanted Job that was seen to go, whether it had finished.
    ended_jobs: Mutex<HashMap<ObjectId, bool>>,
}

#[derive(Default)]
struct Index {
    by_object: HashMap<ObjectId, Vec<String>>,
    /// Each Work, with the namespaces of its objects.
    namespaces: HashMap<String, HashSet<String>>,
}

impl Interest {
    pub fn new(queue: Arc<Queue<String>>) -> Self {
        Self { queue, index: RwLock::default(), ended_jobs: Mutex::default() }
    }

    /// Wakes the Work, and any other that shares an object with it.
    pub fn work_changed(&self, name: &str, old: Option<&Arc<WorkView>>, new: Option<&Arc<WorkView>>) {
        let mut index = self.index.write();
        for id in old.iter().flat_map(|work| &work.objects).map(|object| object.id()) {
            let mut works = index.by_object.remove(id).unwrap_or_default();
            works.retain(|other| other != name);
            works.iter().for_each(|other| self.queue.wake(other.clone()));
            index.by_object.extend((!works.is_empty()).then(|| (id.clone(), works)));
        }
        let wanted =
            || new.iter().filter(|work| !work.is_deleted()).flat_map(|work| &work.objects).map(|object| object.id());
        wanted().for_each(|id| index.by_object.entry(id.clone()).or_default().push(name.to_owned()));
        match new {
            Some(_) => index.namespaces.insert(name.to_owned(), wanted().map(|id| id.namespace.clone()).collect()),
            None => index.namespaces.remove(name),
        };
        self.queue.wake(name.to_owned());
    }

    pub fn works_wanting(&self, id: &ObjectId) -> Vec<String> {
        self.index.read().by_object.get(id).cloned().unwrap_or_default()
    }

    pub fn wake_all(&self) {
        self.wake_namespace("");
    }

    /// Wakes the Works with objects in a namespace; with none named, all.
    fn wake_namespace(&self, namespace: &str) {
        let index = self.index.read();
        let works =
            index.namespaces.iter().filter(|(_, namespaces)| namespace.is_empty() || namespaces.contains(namespace));
        works.for_each(|(name, _)| self.queue.wake(name.clone()));
    }

    pub fn take_job_ending(&self, id: &ObjectId) -> Option<bool> {
        self.ended_jobs.lock().remove(id)
    }

    fn object_changed(&self, id: ObjectId, seen_to_go: Option<&Arc<Live>>) {
        let works = self.works_wanting(&id);
        if let Some(last) = seen_to_go.filter(|_| id.kind.is("batch", "Job") && !works.is_empty()) {
            self.ended_jobs.lock().insert(id, last.raw.parse().is_ok_and(|job| availability::has_finished(&job)));
        }
        works.into_iter().for_each(|name| self.queue.wake(name));
    }
}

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

pub type Watch = Arc<Mirror<Live>>;
type WatchId = (Resource, Watched);

/// Starts each watch once, and ends it when no Work holds it any more.
pub struct Watches {
    member: Arc<Connection>,
    interest: Arc<Interest>,
    running: Mutex<HashMap<WatchId, Weak<Mirror<Live>>>>,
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

    fn start(&self, (resource, watched): WatchId) -> Mirror<Live> {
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
            Ok((keeps_all || is_wanted()).then(|| Live::from(raw.clone())))
        };
        let (member, interest) = (self.member.clone(), self.interest.clone());
        Mirror::start(&self.member.api, scope, read, move |event| match (event, &watched) {
            (Event::Changed { key: (namespace, _), .. }, Watched::Related) => interest.wake_namespace(namespace),
            (Event::Changed { key: (_, name), .. }, Watched::Owners) => interest.queue.wake(name.clone()),
            (Event::Changed { key: (namespace, name), old, new, missed }, _) => {
                interest.object_changed(
                    ObjectId::new(resource.kind.clone(), namespace, name),
                    old.filter(|_| new.is_none() && !missed),
                );
            }
            (Event::Listed, _) => interest.wake_all(),
            (Event::Failed, _) => member.doubt(),
        })
    }
}
