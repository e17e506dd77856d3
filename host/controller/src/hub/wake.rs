//! Which placements a change wakes. For a selected object an index answers, so that no change costs a scan.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use leeway_api::placement::{Placement, PlacementId};
use leeway_api::selector::ResourceSelector;
use leeway_api::{Kind, ObjectId};
use leeway_engine::inventory::Source;
use leeway_engine::pick::Filter;
use leeway_engine::{Member, Object, select};
use parking_lot::RwLock;
use tokio::sync::Notify;

use crate::queue::Queue;

/// Changes that were applied together are then seen together.
const GATHER: Duration = Duration::from_millis(100);

pub struct Waker {
    pub queue: Arc<Queue<PlacementId>>,
    /// Told when the warnings may have changed.
    pub warnings: Notify,
    /// Told when some namespace may no longer be selected from.
    pub namespace_unselected: Notify,
    index: RwLock<Index>,
    /// Of the placements that have a property selector.
    filters: RwLock<HashMap<PlacementId, Filter>>,
    /// The placements with a render policy that may read a member's node count.
    node_counters: RwLock<HashSet<PlacementId>>,
}

#[derive(Default)]
struct Index {
    /// Every placement, with the keys that it is filed under.
    placements: HashMap<PlacementId, Vec<Key>>,
    /// With selectors, an object must also fit one of them.
    by_key: HashMap<Key, HashMap<PlacementId, Vec<ResourceSelector>>>,
    /// How many keys of placements are in each.
    by_namespace: HashMap<String, usize>,
}

#[derive(Clone, Eq, Hash, PartialEq)]
enum Key {
    Named(ObjectId),
    /// A kind in a namespace, which is empty for a cluster-scoped kind.
    OfKind(Kind, String),
    Inside(String),
}

impl Waker {
    pub fn new() -> Self {
        Self {
            queue: Queue::new("placements"),
            warnings: Notify::new(),
            namespace_unselected: Notify::new(),
            index: RwLock::default(),
            filters: RwLock::default(),
            node_counters: RwLock::default(),
        }
    }

    pub fn wake(&self, id: &PlacementId) {
        self.queue.wake_after(id.clone(), GATHER);
    }

    pub fn wake_all(&self) {
        self.wake_those(|_| true);
    }

    pub fn wake_those(&self, is_concerned: impl Fn(&PlacementId) -> bool) {
        self.warnings.notify_one();
        self.index.read().placements.keys().filter(|id| is_concerned(id)).for_each(|id| self.wake(id));
    }

    /// A placement's own status is no reason to look at it again.
    pub fn placement_changed(&self, old: Option<&Placement>, new: Option<&Placement>) {
        let Some(id) = new.or(old).map(Placement::id) else { return };
        match new {
            Some(_) => drop(self.index.write().placements.entry(id.clone()).or_default()),
            None => {
                self.index.write().remove(&id);
                self.namespace_unselected.notify_one();
            }
        }
        match new.map(|placement| Filter::of(&placement.spec.policy())).filter(Filter::reads_properties) {
            Some(filter) => self.filters.write().insert(id.clone(), filter),
            None => self.filters.write().remove(&id),
        };
        let [old, new] = [old, new]
            .map(|placement| placement.map(|it| (&it.metadata.uid, it.metadata.generation, &it.metadata.annotations)));
        if old != new {
            self.wake(&id);
        }
    }

    pub fn follow_node_counts(&self, id: &PlacementId, follows: bool) {
        if !follows {
            self.node_counters.write().remove(id);
        } else if self.node_counters.write().insert(id.clone()) {
            // A count may have changed since the reconcile that found the policy began.
            self.wake(id);
        }
    }

    /// Wakes the placements for which a member's new readings or namespaces give another answer. A sorter wakes none,
    /// since it only chooses among clusters at the moment that one is picked.
    pub fn member_reported(&self, old: &Member, new: &Member) {
        if old.cluster != new.cluster {
            self.node_counters.read().iter().for_each(|id| self.wake(id));
        }
        for (id, filter) in self.filters.read().iter() {
            if filter.check(&old.cluster, &old.object) != filter.check(&new.cluster, &new.object) {
                self.wake(id);
            }
        }
        let index = self.index.read();
        let namespaced = index.placements.keys().filter(|id| id.namespace.is_some());
        for id in namespaced.filter(|id| old.lacks_namespace(id.scope()) != new.lacks_namespace(id.scope())) {
            self.wake(id);
        }
    }

    /// Wakes the placements that select the object now, or selected it before.
    pub fn source_changed(&self, old: Option<&Source>, new: Option<&Source>) {
        let index = self.index.read();
        for source in old.into_iter().chain(new) {
            index.matching(source).for_each(|(_, placement)| self.wake(placement));
        }
    }

    /// Whether some placement may need the object's content.
    pub fn selects(&self, source: &Source) -> bool {
        self.index.read().matching(source).any(|(key, _)| matches!(key, Key::Named(_)) || !source.is_made_by_cluster())
    }

    /// Whether some placement selects from a namespace. The cluster scope always counts.
    pub fn is_selected_from(&self, namespace: &str) -> bool {
        namespace.is_empty() || self.index.read().by_namespace.contains_key(namespace)
    }

    /// The namespaces that a placement selected from when it was last filed.
    pub fn namespaces_of(&self, id: &PlacementId) -> BTreeSet<String> {
        let index = self.index.read();
        index.placements.get(id).into_iter().flatten().filter_map(Key::namespace).map(String::from).collect()
    }

    /// Files a placement under what it selects. The caller holds the inventory, so that no change slips between.
    pub fn file(
        &self,
        id: &PlacementId,
        selectors: &[ResourceSelector],
        selected: &[Object],
        is_namespaced: impl Fn(&ResourceSelector) -> bool,
    ) {
        let opened = select::namespace_with_selectors(selectors).map(|selector| selector.name.as_str());
        let within = id.namespace.as_deref().or(opened).unwrap_or_default();
        let mut keys: HashMap<Key, Vec<ResourceSelector>> = HashMap::new();
        for selector in selectors {
            let (kind, namespace) = (selector.kind(), if is_namespaced(selector) { within } else { "" });
            // A Service decides whether the Endpoints of its name are selected.
            if kind.is("", "Endpoints") {
                keys.insert(Key::OfKind(Kind::new("", "Service"), namespace.into()), Vec::new());
            }
            match selector.name.as_str() {
                "" => keys.entry(Key::OfKind(kind, namespace.into())).or_default().push(selector.clone()),
                name => drop(keys.insert(Key::Named(ObjectId::new(kind, namespace, name)), Vec::new())),
            }
        }
        if selectors.iter().any(select::takes_contents) {
            let namespaces: HashSet<&String> =
                selected.iter().map(Object::id).filter(|it| it.kind.is_namespace()).map(|it| &it.name).collect();
            keys.extend(namespaces.into_iter().map(|name| (Key::Inside(name.clone()), Vec::new())));
        }
        let mut index = self.index.write();
        if !index.placements.contains_key(id) {
            return;
        }
        let before = index.remove(id);
        index.placements.insert(id.clone(), keys.keys().cloned().collect());
        for (key, selectors) in keys {
            if let Some(namespace) = key.namespace() {
                *index.by_namespace.entry(namespace.to_owned()).or_default() += 1;
            }
            index.by_key.entry(key).or_default().insert(id.clone(), selectors);
        }
        if before.iter().filter_map(Key::namespace).any(|namespace| !index.by_namespace.contains_key(namespace)) {
            self.namespace_unselected.notify_one();
        }
    }
}

impl Key {
    fn namespace(&self) -> Option<&str> {
        match self {
            Self::Named(id) => id.namespace(),
            Self::OfKind(_, namespace) | Self::Inside(namespace) => {
                Some(namespace.as_str()).filter(|it| !it.is_empty())
            }
        }
    }
}

impl Index {
    /// The placements whose selectors match the object, each with the key by which they do.
    fn matching<'a>(&'a self, source: &'a Source) -> impl Iterator<Item = (&'a Key, &'a PlacementId)> {
        let id = source.object.id();
        let keys = [
            Key::Named(id.clone()),
            Key::OfKind(id.kind.clone(), id.namespace.clone()),
            Key::Inside(id.namespace.clone()),
        ];
        let fits = move |selectors: &[ResourceSelector]| {
            selectors.is_empty() || selectors.iter().any(|it| select::fits(it, source))
        };
        keys.into_iter().filter_map(|key| self.by_key.get_key_value(&key)).flat_map(move |(key, placements)| {
            placements.iter().filter(move |(_, selectors)| fits(selectors)).map(move |(placement, _)| (key, placement))
        })
    }

    /// Returns the keys that the placement was filed under.
    fn remove(&mut self, id: &PlacementId) -> Vec<Key> {
        let keys = self.placements.remove(id).unwrap_or_default();
        for key in &keys {
            let filed = self.by_key.entry(key.clone()).or_default();
            filed.remove(id);
            if filed.is_empty() {
                self.by_key.remove(key);
            }
            if let Some(namespace) = key.namespace()
                && let Some(count @ 2..) = self.by_namespace.remove(namespace)
            {
                self.by_namespace.insert(namespace.to_owned(), count - 1);
            }
        }
        keys
    }
}
