//! Keeps the manifests that an earlier hub wrote for as long as their objects are the same.
//!
//! That hub stripped less. To an agent, any change to a manifest is a new version, which overwrites held drift.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use leeway_api::ObjectId;

use super::context::ClusterView;
use crate::envelope::Item;
use crate::removal::key_of;
use crate::{Object, sealing, strip};

/// The digests of a stored and a rendered manifest.
type Pair = ([u8; 32], [u8; 32]);

/// The manifest to keep for each pair, if any. Most clusters have the same pairs.
#[derive(Default)]
pub struct Comparisons(RefCell<HashMap<Pair, Option<Object>>>);

impl Comparisons {
    /// Puts inherited manifests in the place of the rendered ones, and returns their identities.
    pub fn substitute(&self, cluster: ClusterView, items: &mut [Item]) -> HashSet<ObjectId> {
        let mut stored: HashMap<&ObjectId, &Object> = HashMap::new();
        for work in cluster.live_works().filter(|work| !work.orders.inherited.is_empty() && !work.is_edited()) {
            let inherited = work.objects.iter().filter(|object| work.orders.inherited.contains(&key_of(object.id())));
            stored.extend(inherited.map(|object| (object.id(), object)));
        }
        let mut inherited = HashSet::new();
        for item in items {
            let Some(stored) = stored.get(item.object.id()) else { continue };
            if let Some(kept) = self.manifest_to_keep(stored, &item.object) {
                inherited.insert(kept.id().clone());
                item.object = kept;
            }
        }
        inherited
    }

    fn manifest_to_keep(&self, stored: &Object, rendered: &Object) -> Option<Object> {
        let compare = || {
            // A hub that has lost its key still knows the rest of a Secret.
            let filled = sealing::with_values_of(stored, rendered);
            let stored = filled.as_ref().unwrap_or(stored);
            let manifest = stored.to_value().ok()?;
            let is_outdated = manifest != rendered.to_value().ok()? && strip::is_same_version(stored, rendered);
            // Written afresh, the text is what the earlier hub hashed, and not what the API server made of it.
            is_outdated.then(|| Object::from_value(&manifest))
        };
        self.0.borrow_mut().entry((*stored.digest(), *rendered.digest())).or_insert_with(compare).clone()
    }
}
