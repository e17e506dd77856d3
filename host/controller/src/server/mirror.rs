//! A copy of some of a server's objects, kept current by a watch.
//!
//! Our own writes go into it at once, so a pass never acts on what it has itself just replaced.

use std::collections::{BTreeMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use futures::StreamExt;
use kube::runtime::watcher;
use parking_lot::RwLock;
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use super::error::is_busy;
use super::{Api, Error, Raw, Resource};

const FIRST_RETRY: Duration = Duration::from_millis(250);
/// What an API server asks for when it is busy.
const WHEN_BUSY: Duration = Duration::from_secs(1);
/// After so many in a row, the mirror has fallen too far behind to count as current.
const MOST_REFUSALS: u32 = 15;
const SLOWEST_RETRY: Duration = Duration::from_secs(5);
const LIST_DEADLINE: Duration = Duration::from_secs(60);

/// Which objects to watch.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Scope {
    pub resource: Resource,
    /// Empty for all.
    pub namespace: String,
    pub labels: Option<String>,
    pub name: Option<&'static str>,
}

impl Scope {
    pub fn all(resource: Resource) -> Self {
        Self::within(resource, "")
    }

    pub fn within(resource: Resource, namespace: &str) -> Self {
        Self { resource, namespace: namespace.to_owned(), labels: None, name: None }
    }

    pub fn labelled(self, labels: &str) -> Self {
        Self { labels: Some(labels.to_owned()), ..self }
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }
}

/// A namespace, which may be empty, and a name.
pub type Key = (String, String);

/// Handlers run while the mirror is locked, so that an index they keep never lags behind it. They must not read it.
pub enum Event<'a, T> {
    /// `missed` is set if a new list revealed it, in which case `old` may be long out of date.
    Changed {
        key: &'a Key,
        old: Option<&'a Arc<T>>,
        new: Option<&'a Arc<T>>,
        missed: bool,
    },
    /// The mirror is current, or something in it became or ceased to be unreadable.
    Listed,
    Failed,
}

pub enum Slot<T> {
    Kept(Arc<T>),
    /// It exists, but the reader had no use for it.
    Skipped,
    Unreadable,
}

impl<T> Slot<T> {
    fn kept(&self) -> Option<&Arc<T>> {
        match self {
            Self::Kept(value) => Some(value),
            Self::Skipped | Self::Unreadable => None,
        }
    }
}

pub struct Mirror<T> {
    shared: Arc<Shared<T>>,
    _watch: AbortOnDropHandle<()>,
}

type Reader<T> = Box<dyn Fn(&Raw) -> Result<Option<T>, Error> + Send + Sync>;
type Handler<T> = Box<dyn Fn(Event<T>) + Send + Sync>;

struct Shared<T> {
    scope: Scope,
    read: Reader<T>,
    handle: Handler<T>,
    contents: RwLock<Contents<T>>,
    /// None until the first list has ended one way or the other.
    health: watch::Sender<Option<Result<(), Error>>>,
}

struct Contents<T> {
    objects: BTreeMap<Key, (Option<u64>, Slot<T>)>,
    /// The newest revision that the watch has delivered.
    seen: Option<u64>,
}

impl<T: Send + Sync + 'static> Mirror<T> {
    pub fn start(
        api: &Api,
        scope: Scope,
        read: impl Fn(&Raw) -> Result<Option<T>, Error> + Send + Sync + 'static,
        handle: impl Fn(Event<T>) + Send + Sync + 'static,
    ) -> Self {
        let contents = RwLock::new(Contents { objects: BTreeMap::new(), seen: None });
        let (read, handle, health) = (Box::new(read), Box::new(handle), watch::Sender::new(None));
        let shared = Arc::new(Shared { scope: scope.clone(), read, handle, contents, health });
        Self { _watch: AbortOnDropHandle::new(tokio::spawn(follow(api.clone(), scope, shared.clone()))), shared }
    }

    pub fn resource(&self) -> &Resource {
        &self.shared.scope.resource
    }

    /// Waits for the first list. After that it says at once whether the watch is working.
    pub async fn ready(&self) -> Result<(), Error> {
        if let Some(health) = &*self.shared.health.borrow() {
            return health.clone();
        }
        let mut health = self.shared.health.subscribe();
        let listed = tokio::time::timeout(LIST_DEADLINE, health.wait_for(Option::is_some)).await;
        let health = listed.ok().and_then(|health| health.ok()?.clone());
        health.unwrap_or_else(|| Err(Error::Unreachable(format!("listing {} takes too long", self.resource().plural))))
    }

    /// Whether what is missing from the mirror can be taken to be missing from the server.
    pub fn is_current(&self) -> bool {
        matches!(*self.shared.health.borrow(), Some(Ok(())))
    }

    pub fn slot(&self, namespace: &str, name: &str) -> Option<Slot<T>> {
        let contents = self.shared.contents.read();
        Some(match &contents.objects.get(&(namespace.to_owned(), name.to_owned()))?.1 {
            Slot::Kept(value) => Slot::Kept(value.clone()),
            Slot::Skipped => Slot::Skipped,
            Slot::Unreadable => Slot::Unreadable,
        })
    }

    pub fn get(&self, namespace: &str, name: &str) -> Option<Arc<T>> {
        self.slot(namespace, name)?.kept().cloned()
    }

    /// By namespace and name.
    pub fn all(&self) -> Vec<Arc<T>> {
        self.shared.contents.read().objects.values().filter_map(|(_, slot)| slot.kept().cloned()).collect()
    }

    pub fn in_namespace(&self, namespace: &str) -> Vec<Arc<T>> {
        let contents = self.shared.contents.read();
        let from = contents.objects.range((namespace.to_owned(), String::new())..);
        from.take_while(|((other, _), _)| other == namespace)
            .filter_map(|(_, (_, slot))| slot.kept().cloned())
            .collect()
    }

    pub fn unreadable(&self) -> Vec<Key> {
        let contents = self.shared.contents.read();
        contents
            .objects
            .iter()
            .filter(|(_, (_, slot))| matches!(slot, Slot::Unreadable))
            .map(|(key, _)| key.clone())
            .collect()
    }

    /// Takes in what a write or a read returned, unless the watch has got there first.
    pub fn observe(&self, raw: &Raw) {
        let mut contents = self.shared.contents.write();
        let is_wanted_now =
            matches!(contents.objects.get(&key_of(raw)), Some((at, Slot::Skipped)) if *at == raw.revision());
        // One that is older than the watch and yet absent has since been deleted.
        if is_wanted_now || raw.revision() > contents.seen {
            self.shared.put(&mut contents, raw, false);
        }
    }
}

fn key_of(raw: &Raw) -> Key {
    (raw.namespace().to_owned(), raw.name().to_owned())
}

impl<T> Shared<T> {
    fn put(&self, contents: &mut Contents<T>, raw: &Raw, listed: bool) {
        let (key, revision) = (key_of(raw), raw.revision());
        match contents.objects.get(&key) {
            Some((held, Slot::Kept(_))) if revision.is_some() && *held == revision => return,
            // A list is believed even if it is older, since the server may have been restored from a backup.
            Some((held, _)) if *held > revision && !listed => return,
            _ => {}
        }
        let slot =
            (self.read)(raw).map_or(Slot::Unreadable, |value| value.map_or(Slot::Skipped, |it| Slot::Kept(it.into())));
        if matches!(slot, Slot::Unreadable) {
            tracing::warn!(kind = %self.scope.resource.kind, object = ?raw, "cannot read this object");
        }
        let old = contents.objects.insert(key.clone(), (revision, slot));
        self.announce(&key, old.as_ref().map(|(_, slot)| slot), Some(&contents.objects[&key].1), listed);
    }

    fn announce(&self, key: &Key, old: Option<&Slot<T>>, new: Option<&Slot<T>>, missed: bool) {
        if [old, new].iter().any(|slot| matches!(slot, Some(Slot::Unreadable))) {
            (self.handle)(Event::Listed);
        }
        match (old.and_then(Slot::kept), new.and_then(Slot::kept)) {
            (None, None) => {}
            (old, new) => (self.handle)(Event::Changed { key, old, new, missed }),
        }
    }
}

/// What a list has brought so far.
#[derive(Default)]
struct Listing {
    keys: HashSet<Key>,
    newest: Option<u64>,
}

/// What the watch feeds. This keeps the watch itself from being compiled once for each type of object.
trait Sink: Send + Sync {
    fn changed(&self, raw: &Raw, deleted: bool);
    /// An item of a list that is under way. Each is read as it comes, since a whole list can be gigabytes of JSON.
    fn found(&self, raw: &Raw);
    fn listed(&self, listing: Listing);
    fn failed(&self, error: Error);
}

impl<T: Send + Sync> Sink for Shared<T> {
    fn changed(&self, raw: &Raw, deleted: bool) {
        let mut contents = self.contents.write();
        contents.seen = contents.seen.max(raw.revision());
        let key = key_of(raw);
        if !deleted {
            self.put(&mut contents, raw, false);
        } else if contents.objects.get(&key).is_some_and(|(held, _)| *held <= raw.revision()) {
            self.announce(&key, contents.objects.remove(&key).as_ref().map(|(_, slot)| slot), None, false);
        }
    }

    fn found(&self, raw: &Raw) {
        self.put(&mut self.contents.write(), raw, true);
    }

    fn listed(&self, listing: Listing) {
        let mut contents = self.contents.write();
        contents.seen = listing.newest;
        for (key, (_, slot)) in contents.objects.extract_if(.., |key, _| !listing.keys.contains(key)) {
            self.announce(&key, Some(&slot), None, true);
        }
        self.health.send_replace(Some(Ok(())));
        (self.handle)(Event::Listed);
    }

    fn failed(&self, error: Error) {
        if !matches!(self.health.send_replace(Some(Err(error.clone()))), Some(Err(_))) {
            tracing::warn!(kind = %self.scope.resource.kind, %error, "a watch failed, and will be retried");
            (self.handle)(Event::Failed);
        }
    }
}

/// Lists again after any error: then nothing is trusted until it is known to be whole.
async fn follow(api: Api, Scope { resource, namespace, labels, name }: Scope, sink: Arc<dyn Sink>) {
    let objects: kube::Api<Raw> = match namespace.as_str() {
        "" => kube::Api::all_with(api.client, &resource.for_kube()),
        namespace => kube::Api::namespaced_with(api.client, namespace, &resource.for_kube()),
    };
    let field_selector = name.map(|name| format!("metadata.name={name}"));
    let config = watcher::Config { label_selector: labels, field_selector, ..watcher::Config::default() };
    let mut pause = FIRST_RETRY;
    loop {
        let (mut events, mut listing) = (pin!(watcher(objects.clone(), config.clone())), Listing::default());
        let (started, mut refusals) = (tokio::time::Instant::now(), 0);
        while let Some(event) = events.next().await {
            if !matches!(event, Ok(watcher::Event::Init) | Err(_)) {
                refusals = 0;
            }
            match event {
                Ok(watcher::Event::Init) => listing = Listing::default(),
                Ok(watcher::Event::InitApply(raw)) => {
                    listing.keys.insert(key_of(&raw));
                    listing.newest = listing.newest.max(raw.revision());
                    sink.found(&raw);
                }
                Ok(watcher::Event::InitDone) => sink.listed(std::mem::take(&mut listing)),
                Ok(watcher::Event::Apply(raw)) => sink.changed(&raw, false),
                Ok(watcher::Event::Delete(raw)) => sink.changed(&raw, true),
                Err(watcher::Error::WatchStartFailed(error) | watcher::Error::InitialListFailed(error))
                    if is_busy(&error) && refusals < MOST_REFUSALS =>
                {
                    refusals += 1;
                    tokio::time::sleep(spread(WHEN_BUSY)).await;
                }
                Err(error) => {
                    sink.failed(explain(error));
                    break;
                }
            }
        }
        pause = if started.elapsed() > LIST_DEADLINE { FIRST_RETRY } else { SLOWEST_RETRY.min(pause * 2) };
        tokio::time::sleep(spread(pause)).await;
    }
}

/// From half of a pause to all of it, so that the watches which one outage broke do not all list at once.
fn spread(pause: Duration) -> Duration {
    pause * (500 + (RandomState::new().hash_one(()) % 500) as u32) / 1000
}

fn explain(error: watcher::Error) -> Error {
    use watcher::Error::{InitialListFailed, NoResourceVersion, WatchError, WatchFailed, WatchStartFailed};
    match error {
        InitialListFailed(error) | WatchStartFailed(error) | WatchFailed(error) => Error::from_kube(error, false),
        WatchError(status) => Error::from_status(&status, false),
        NoResourceVersion => Error::Failed(error.to_string()),
    }
}
