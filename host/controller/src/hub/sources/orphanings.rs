//! Remembers the hub's objects that were seen being deleted with `--cascade=orphan`, which shows only for a moment.

use std::collections::HashSet;
use std::sync::Arc;

use leeway_api::{ObjectId, keys};
use leeway_engine::id_of;
use leeway_engine::inventory::Inventory;
use leeway_engine::removal::Provenance;
use parking_lot::{Mutex, RwLock};
use serde_json::Value;

/// An orphaning is written into the schedule within moments, so it need not be remembered for long.
const MOST: usize = 100_000;

/// All UIDs here are [shortened](Provenance::shorten).
#[derive(Default)]
pub struct Orphanings(Mutex<Seen>);

#[derive(Default)]
struct Seen {
    uids: Arc<HashSet<String>>,
    /// The names of those that have not been made again.
    vacant: HashSet<ObjectId>,
    /// The UIDs of the objects that took such a name.
    successors: HashSet<String>,
}

impl Orphanings {
    /// Takes in an object as a watch gives it.
    pub fn observe(&self, object: &Value, inventory: &RwLock<Inventory>) {
        let mut finalizers = object["metadata"]["finalizers"].as_array().into_iter().flatten();
        if finalizers.any(|name| name == keys::ORPHAN_FINALIZER) {
            self.note_orphaning(object, inventory);
        } else {
            self.note_if_successor(object);
        }
    }

    fn note_if_successor(&self, object: &Value) {
        let mut seen = self.0.lock();
        // Every object on the hub comes through here, and as a rule no name is vacant.
        if seen.vacant.is_empty() {
            return;
        }
        let uid = short_uid(object);
        if !seen.uids.contains(&uid) && seen.vacant.remove(&id_of(object)) {
            seen.successors.insert(uid);
        }
    }

    fn note_orphaning(&self, object: &Value, inventory: &RwLock<Inventory>) {
        let id = id_of(object);
        let mut uids = vec![short_uid(object)];
        // The hub deletes an orphaned Namespace's contents all the same.
        if id.kind.is_namespace() {
            let inventory = inventory.read();
            let contents = inventory.preferred().flat_map(|(_, shelf)| shelf.in_namespace(&id.name));
            uids.extend(contents.map(|source| Provenance::shorten(&source.uid)));
        }
        let mut seen = self.0.lock();
        if seen.uids.len() > MOST {
            *seen = Seen::default();
        }
        Arc::make_mut(&mut seen.uids).extend(uids);
        seen.vacant.insert(id);
    }

    pub fn uids(&self) -> Arc<HashSet<String>> {
        self.0.lock().uids.clone()
    }

    pub fn is_successor(&self, uid: &str) -> bool {
        self.0.lock().successors.contains(uid)
    }
}

fn short_uid(object: &Value) -> String {
    Provenance::shorten(object["metadata"]["uid"].as_str().unwrap_or_default())
}
