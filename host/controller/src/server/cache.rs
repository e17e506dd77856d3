//! A copy of some of a server's objects, kept current by a watch.
//!
//! Our own writes go into it at once, so a reconcile never acts on what it has itself just replaced.

mod catch_up;
mod extracts;
mod reflector;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashSet};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::task::AbortOnDropHandle;

use super::resource::escape;
use super::{Api, Error, Raw, Resource};
pub(crate) use extracts::{Change, Extracts};
pub(crate) use reflector::Pace;
use reflector::Store;

/// How long [`Cache::ready`] waits for the first list, which may have many pages.
const FIRST_LIST_DEADLINE: Duration = Duration::from_secs(60);

/// Which objects to watch.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Scope {
    pub resource: Resource,
    /// Empty for all.
    pub namespace: String,
    pub labels: Option<String>,
    pub fields: Option<String>,
}

impl Scope {
    pub fn all(resource: Resource) -> Self {
        Self::within(resource, "")
    }

    pub fn within(resource: Resource, namespace: &str) -> Self {
        Self { resource, namespace: namespace.to_owned(), labels: None, fields: None }
    }

    pub fn labelled(self, labels: &str) -> Self {
        Self { labels: Some(labels.to_owned()), ..self }
    }

    pub fn named(self, name: &str) -> Self {
        self.with_fields(&format!("metadata.name={name}"))
    }

    pub fn with_fields(self, selector: &str) -> Self {
        Self { fields: Some(selector.to_owned()), ..self }
    }

    /// Of a list or a watch. It has a query.
    pub(super) fn uri(&self) -> String {
        let [labels, fields] = [&self.labels, &self.fields].map(|it| escape(it.as_deref().unwrap_or_default()));
        format!("{}?labelSelector={labels}&fieldSelector={fields}", self.resource.path(&self.namespace, ""))
    }
}

/// A namespace, which may be empty, and a name.
pub type Key = (String, String);

/// Handlers run while the cache is locked, so that an index they keep never lags behind it. They must not read it.
pub enum Event<'a, T> {
    /// `missed` is set if a new list revealed the change, in which case `old` may be long out of date.
    Changed {
        key: &'a Key,
        old: Option<&'a Arc<T>>,
        new: Option<&'a Arc<T>>,
        missed: bool,
    },
    /// The cache is current, or something in it became or ceased to be unreadable.
    Listed,
    Failed,
}

pub enum Slot<T> {
    Kept(Arc<T>),
    /// The object exists, but the reader had no use for it.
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

#[derive(Clone)]
enum State {
    /// The first list has not ended.
    Listing,
    Current,
    Failing {
        since: Instant,
        error: Error,
    },
}

impl State {
    fn failing_since(&self) -> Option<Instant> {
        match self {
            Self::Failing { since, .. } => Some(*since),
            Self::Listing | Self::Current => None,
        }
    }
}

pub struct Cache<T> {
    shared: Arc<Shared<T>>,
    _reflector: AbortOnDropHandle<()>,
}

type Reader<T> = Box<dyn Fn(&Raw) -> Result<Option<T>, Error> + Send + Sync>;
type Handler<T> = Box<dyn Fn(Event<T>) + Send + Sync>;

struct Shared<T> {
    scope: Scope,
    read: Reader<T>,
    handle: Handler<T>,
    contents: RwLock<Contents<T>>,
    state: watch::Sender<State>,
}

struct Contents<T> {
    /// Each with its resource version.
    objects: BTreeMap<Key, (Option<u64>, Slot<T>)>,
    /// The newest resource version that the watch has delivered.
    seen: Option<u64>,
}

/// Where an object comes from, which decides whether it replaces the one in the cache.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Watch,
    /// A list is believed even if it is older, since the server may have been restored from a backup.
    List,
    /// The reader may now make more of the same version.
    Reread,
}

impl<T: Send + Sync + 'static> Cache<T> {
    pub fn start(
        api: &Api,
        scope: Scope,
        read: impl Fn(&Raw) -> Result<Option<T>, Error> + Send + Sync + 'static,
        handle: impl Fn(Event<T>) + Send + Sync + 'static,
    ) -> Self {
        let shared = Arc::new(Shared {
            scope: scope.clone(),
            read: Box::new(read),
            handle: Box::new(handle),
            contents: RwLock::new(Contents { objects: BTreeMap::new(), seen: None }),
            state: watch::Sender::new(State::Listing),
        });
        Self { _reflector: reflector::spawn(api.clone(), scope, shared.clone(), Pace::URGENT), shared }
    }

    pub fn resource(&self) -> &Resource {
        &self.shared.scope.resource
    }

    /// Waits for the first list. After that it says at once whether the watch is working.
    pub async fn ready(&self) -> Result<(), Error> {
        if matches!(*self.shared.state.borrow(), State::Listing) {
            let mut state = self.shared.state.subscribe();
            let has_ended = state.wait_for(|state| !matches!(state, State::Listing));
            drop(tokio::time::timeout(FIRST_LIST_DEADLINE, has_ended).await);
        }
        match &*self.shared.state.borrow() {
            State::Current => Ok(()),
            State::Failing { error, .. } => Err(error.clone()),
            State::Listing => Err(Error::Unreachable(format!("listing {} takes too long", self.resource().plural))),
        }
    }

    /// Whether what is missing from the cache can be taken to be missing from the server.
    pub fn is_current(&self) -> bool {
        matches!(*self.shared.state.borrow(), State::Current)
    }

    /// What is wrong, if the watch has been failing for at least this long.
    pub fn failure_lasting(&self, duration: Duration) -> Option<String> {
        match &*self.shared.state.borrow() {
            State::Failing { since, error } if since.elapsed() >= duration => {
                Some(format!("cannot watch {}: {error}", self.resource().plural))
            }
            _ => None,
        }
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

    /// The resource version at which an object was last seen, whatever the reader kept of it.
    pub fn revision_of(&self, namespace: &str, name: &str) -> Option<u64> {
        self.shared.contents.read().objects.get(&(namespace.to_owned(), name.to_owned()))?.0
    }

    /// By namespace and name.
    pub fn all(&self) -> Vec<Arc<T>> {
        self.shared.contents.read().objects.values().filter_map(|(_, slot)| slot.kept().cloned()).collect()
    }

    pub fn in_namespace(&self, namespace: &str) -> Vec<Arc<T>> {
        self.shared.contents.read().in_namespace(namespace).filter_map(|slot| slot.kept().cloned()).collect()
    }

    pub fn has_skipped(&self, namespace: &str) -> bool {
        self.shared.contents.read().in_namespace(namespace).any(|slot| matches!(slot, Slot::Skipped))
    }

    pub fn unreadable(&self) -> Vec<Key> {
        let contents = self.shared.contents.read();
        let unreadable = contents.objects.iter().filter(|(_, (_, slot))| matches!(slot, Slot::Unreadable));
        unreadable.map(|(key, _)| key.clone()).collect()
    }

    /// Takes in what a write or a read returned, unless the watch has got there first.
    pub fn observe(&self, raw: &Raw) {
        let mut contents = self.shared.contents.write();
        let is_wanted_now =
            matches!(contents.objects.get(&key_of(raw)), Some((at, Slot::Skipped)) if *at == raw.revision());
        // An object that is older than the watch and yet absent has since been deleted.
        if is_wanted_now || raw.revision() > contents.seen {
            self.shared.put(&mut contents, raw, Origin::Watch);
        }
    }

    /// Gives the reader an object that the cache has already, for it to keep more of it.
    pub fn reread(&self, raw: &Raw) {
        let mut contents = self.shared.contents.write();
        if contents.objects.contains_key(&key_of(raw)) {
            self.shared.put(&mut contents, raw, Origin::Reread);
        }
    }

    /// Frees the objects that are no longer of use. They count as skipped from then on.
    pub fn evict(&self, is_unused: impl Fn(&Key, &T) -> bool) {
        for (key, (_, slot)) in &mut self.shared.contents.write().objects {
            if slot.kept().is_some_and(|value| is_unused(key, value)) {
                let old = std::mem::replace(slot, Slot::Skipped);
                self.shared.announce(key, Some(&old), Some(slot), false);
            }
        }
    }
}

fn key_of(raw: &Raw) -> Key {
    (raw.namespace().to_owned(), raw.name().to_owned())
}

impl<T> Contents<T> {
    fn in_namespace<'a>(&'a self, namespace: &'a str) -> impl Iterator<Item = &'a Slot<T>> {
        let from = self.objects.range((namespace.to_owned(), String::new())..);
        from.take_while(move |((other, _), _)| other == namespace).map(|(_, (_, slot))| slot)
    }
}

impl<T> Shared<T> {
    fn put(&self, contents: &mut Contents<T>, raw: &Raw, origin: Origin) {
        let key = key_of(raw);
        let revision = raw.revision();
        match contents.objects.get(&key) {
            Some((held, Slot::Kept(_))) if revision.is_some() && *held == revision && origin != Origin::Reread => {
                return;
            }
            Some((held, _)) if *held > revision && origin != Origin::List => return,
            _ => {}
        }
        // Members and tenants write some of these objects, and one that trips the reader must not hide the rest.
        let slot = match catch_unwind(AssertUnwindSafe(|| (self.read)(raw))) {
            Ok(Ok(Some(value))) => Slot::Kept(value.into()),
            Ok(Ok(None)) => Slot::Skipped,
            Ok(Err(_)) | Err(_) => {
                tracing::warn!(kind = %self.scope.resource.kind, object = ?raw, "cannot read this object");
                Slot::Unreadable
            }
        };
        let old = contents.objects.insert(key.clone(), (revision, slot));
        let new = &contents.objects[&key].1;
        self.announce(&key, old.as_ref().map(|(_, slot)| slot), Some(new), origin == Origin::List);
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

impl<T: Send + Sync> Store for Shared<T> {
    fn found(&self, raw: &Raw) {
        self.put(&mut self.contents.write(), raw, Origin::List);
    }

    fn listed(&self, keys: &HashSet<Key>, resource_version: Option<u64>) {
        let mut contents = self.contents.write();
        contents.seen = resource_version;
        for (key, (_, slot)) in contents.objects.extract_if(.., |key, _| !keys.contains(key)) {
            self.announce(&key, Some(&slot), None, true);
        }
        self.state.send_replace(State::Current);
        (self.handle)(Event::Listed);
    }

    fn changed(&self, raw: &Raw) {
        let mut contents = self.contents.write();
        contents.seen = contents.seen.max(raw.revision());
        self.put(&mut contents, raw, Origin::Watch);
    }

    fn deleted(&self, raw: &Raw) {
        let mut contents = self.contents.write();
        contents.seen = contents.seen.max(raw.revision());
        let key = key_of(raw);
        if contents.objects.get(&key).is_some_and(|(held, _)| *held <= raw.revision()) {
            self.announce(&key, contents.objects.remove(&key).as_ref().map(|(_, slot)| slot), None, false);
        }
    }

    fn failed(&self, error: Error) {
        let failing_since = self.state.borrow().failing_since();
        let since = failing_since.unwrap_or_else(Instant::now);
        self.state.send_replace(State::Failing { since, error: error.clone() });
        if failing_since.is_none() {
            tracing::warn!(kind = %self.scope.resource.kind, %error, "a watch failed, and will be retried");
            (self.handle)(Event::Failed);
        }
    }
}
