//! Keeps the manifests that an earlier hub wrote for as long as their objects are the same.
//!
//! That hub stripped less. To an agent, any change to a manifest is a new version, which overwrites held drift.

use std::collections::{HashMap, HashSet};

use leeway_api::{ObjectId, keys};
use leeway_engine::envelope::Item;
use leeway_engine::removal::key_of;
use leeway_engine::{Object, strip};

use super::Site;

/// The digests of a stored and a rendered manifest.
type Pair = ([u8; 32], [u8; 32]);

/// The manifest to keep for each pair, if any. A pair is forgotten after a pass that does not meet it.
#[derive(Default)]
pub struct Comparisons {
    this_pass: HashMap<Pair, Option<Object>>,
    last_pass: HashMap<Pair, Option<Object>>,
}

impl Comparisons {
    pub fn start_pass(&mut self) {
        self.last_pass = std::mem::take(&mut self.this_pass);
    }

    /// Puts inherited manifests in the place of the rendered ones, and returns their identities.
    pub fn substitute(&mut self, site: Site, tampered: &HashSet<String>, items: &mut [Item]) -> HashSet<ObjectId> {
        let mut stored: HashMap<&ObjectId, &Object> = HashMap::new();
        for work in site.standing_works().filter(|work| !tampered.contains(work.name())) {
            // No earlier hub named its sources.
            let is_all_inherited = work.annotation(keys::SOURCES).is_none();
            let listed: HashSet<String> = work.recorded(keys::INHERITED).unwrap_or_default();
            let is_inherited =
                |it: &&Object| is_all_inherited || (!listed.is_empty() && listed.contains(&key_of(it.id())));
            stored.extend(work.objects.iter().filter(is_inherited).map(|object| (object.id(), object)));
        }
        let mut inherited = HashSet::new();
        for item in items {
            if let Some(kept) =
                stored.get(item.object.id()).and_then(|stored| self.manifest_to_keep(stored, &item.object))
            {
                inherited.insert(kept.id().clone());
                item.object = kept;
            }
        }
        inherited
    }

    fn manifest_to_keep(&mut self, stored: &Object, rendered: &Object) -> Option<Object> {
        let compare = || {
            let manifest = stored.to_value().ok()?;
            let is_outdated = manifest != rendered.to_value().ok()? && strip::is_same_version(stored, rendered);
            // Written afresh, the text is what the earlier hub hashed, and not what the API server made of it.
            is_outdated.then(|| Object::from_value(&manifest))
        };
        let pair = (*stored.digest(), *rendered.digest());
        self.this_pass.entry(pair).or_insert_with(|| self.last_pass.remove(&pair).unwrap_or_else(compare)).clone()
    }
}
