//! Divides one cluster's objects among Works.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::placement::PlacementId;
use sha2::{Digest, Sha256};

use crate::envelope::Item;
use crate::{Object, sealing};

/// A new object goes in a Work only if that stays below this.
const FULL: usize = 800 << 10;
/// An object that is in a Work leaves only above this, which is still well within etcd's 1.5 MiB.
const OVERFULL: usize = 1100 << 10;
/// Each object also gets an entry in the Work's status.
const STATUS_BYTES: usize = 600;

/// The content of one Work.
#[derive(Clone, Debug, Default)]
pub struct WorkContent {
    pub objects: Vec<Object>,
    pub envelope: Option<Arc<ObjectId>>,
    bytes: usize,
}

impl WorkContent {
    /// Names this content. The API server tidies the manifests of a Work, so they cannot be compared with it.
    pub fn hash(&self) -> String {
        hex::encode(self.objects.iter().fold(Sha256::new(), |all, object| all.chain_update(object.digest())).finalize())
    }
}

/// Where things are now.
#[derive(Default)]
pub struct Layout<'a> {
    /// The Work that holds each object.
    pub objects: HashMap<&'a ObjectId, &'a str>,
    /// The envelope of each Work that has one.
    pub envelopes: HashMap<&'a str, &'a Arc<ObjectId>>,
    /// Set for a stock agent, which deletes and recreates an object that moves.
    pub frozen: bool,
}

/// The Works by name. The main one exists even when it is empty.
pub fn pack(placement: &PlacementId, items: &[Item], now: &Layout) -> BTreeMap<String, WorkContent> {
    let base = base_name(placement);
    let mut works = BTreeMap::from([(main_work(placement), WorkContent::default())]);
    let mut homes: Vec<Option<String>> = Vec::new();
    // Objects that may stay where they are claim their room first.
    for item in items {
        let home = now.objects.get(item.object.id()).filter(|name| {
            let envelope = now.envelopes.get(**name).copied();
            let bytes = works.get(**name).map_or(0, |content| content.bytes);
            let stays = envelope == item.envelope.as_ref() && (bytes == 0 || bytes + weight(item) <= OVERFULL);
            if stays || now.frozen {
                let content = works.entry((**name).to_owned()).or_default();
                (content.envelope, content.bytes) = (envelope.cloned(), bytes + weight(item));
            }
            stays || now.frozen
        });
        homes.push(home.map(|name| (*name).to_owned()));
    }
    for (item, home) in items.iter().zip(homes) {
        let name = home.unwrap_or_else(|| {
            let has_room =
                |name: &String| works.get(name).is_none_or(|work| work.bytes == 0 || work.bytes + weight(item) <= FULL);
            let name = names(&base, item, now).find(has_room).expect("the names never end");
            let content = works.entry(name.clone()).or_default();
            (content.envelope, content.bytes) = (item.envelope.clone(), content.bytes + weight(item));
            name
        });
        works.entry(name).or_default().objects.push(item.object.clone());
    }
    works
}

/// The name of the Work that a placement has on each of its clusters.
pub fn main_work(placement: &PlacementId) -> String {
    format!("{}-work", base_name(placement))
}

/// Whether a Work's name is one that this placement could have given it.
pub fn is_work_of(placement: &PlacementId, name: &str) -> bool {
    base_name_of(name) == Some(&base_name(placement))
}

/// The part of a Work's name that stands for its placement. An agent can change a Work's labels, but not its name.
pub fn base_name_of(work: &str) -> Option<&str> {
    fn unnumbered(name: &str) -> Option<&str> {
        name.rsplit_once('-').filter(|(_, last)| last.len() < 6 && last.parse::<u32>().is_ok()).map(|(base, _)| base)
    }
    // The second marker is that of older stock hubs.
    let of_envelope = ["-work-envelope-", "-work-configmap-"].into_iter().find_map(|marker| {
        let (base, id) = work.rsplit_once(marker)?;
        (id.len() >= 16 && id.chars().all(|c| c == '-' || c.is_ascii_hexdigit())).then_some(base)
    });
    work.strip_suffix("-work").or(of_envelope).or_else(|| unnumbered(work))
}

/// The placements that have this base name: a cluster-scoped one, and perhaps a namespaced one.
pub fn placements_named(base_name: &str) -> impl Iterator<Item = PlacementId> {
    let namespaced = base_name.split_once('.').map(|(namespace, name)| (Some(namespace), name));
    let candidates = [(None, base_name)].into_iter().chain(namespaced);
    candidates.map(|(namespace, name)| PlacementId { namespace: namespace.map(String::from), name: name.to_owned() })
}

/// What the names of a placement's Works start with.
pub fn base_name(placement: &PlacementId) -> String {
    placement.to_string().replace('/', ".")
}

fn weight(item: &Item) -> usize {
    sealing::size_in_work(&item.object) + STATUS_BYTES
}

/// The Works that could take a new object, best first.
fn names(base: &str, item: &Item, now: &Layout) -> impl Iterator<Item = String> + use<> {
    let (first, stem) = match &item.envelope {
        None => (format!("{base}-work"), base.to_owned()),
        Some(envelope) => {
            let digest = Sha256::digest(format!("{}/{}/{}", envelope.kind.name, envelope.namespace, envelope.name));
            let stem = format!("{base}-work-envelope-{}", hex::encode(&digest[..8]));
            // Older stock hubs named it otherwise, and the name ties a Work to what it owns.
            let existing = now.envelopes.iter().filter(|(_, other)| **other == envelope).map(|(name, _)| *name).min();
            (existing.map_or_else(|| stem.clone(), String::from), stem)
        }
    };
    std::iter::once(first).chain((0..).map(move |number| format!("{stem}-{number}")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn item(name: &str, kib: usize) -> Item {
        let object =
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": "x".repeat(kib << 10)});
        Item { object: Object::from_value(&object), envelope: None }
    }

    fn packed(items: &[Item], now: &Layout) -> Vec<String> {
        let works = pack(&PlacementId { namespace: None, name: "shop".into() }, items, now);
        let names =
            |content: &WorkContent| content.objects.iter().map(|object| object.id().name.as_str()).collect::<String>();
        works.iter().map(|(work, content)| format!("{work}:{}", names(content))).collect()
    }

    #[test]
    fn a_placements_works_are_known_by_name() {
        let shop = PlacementId { namespace: None, name: "shop".into() };
        assert!(
            ["shop-work", "shop-0", "shop-work-envelope-0a1b2c3d4e5f6071-0"].iter().all(|name| is_work_of(&shop, name))
        );
        assert!(!["shop-b-work", "shop-0-work", "shopping-work"].iter().any(|name| is_work_of(&shop, name)));
    }

    #[test]
    fn a_new_object_does_not_push_an_old_one_out() {
        let items = [item("a", 500), item("b", 500)];
        let now = Layout { objects: [(items[1].object.id(), "shop-work")].into(), ..Layout::default() };
        assert_eq!(packed(&items, &now), ["shop-0:a", "shop-work:b"]);
    }

    #[test]
    fn markup_weighs_what_the_server_makes_of_it() {
        let page = |name: &str| {
            let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": "<".repeat(100 << 10)});
            Item { object: Object::from_value(&object), envelope: None }
        };
        assert_eq!(packed(&[page("a"), page("b")], &Layout::default()), ["shop-0:b", "shop-work:a"]);
    }

    #[test]
    fn an_overfull_work_is_split_unless_its_agent_would_delete_what_moves() {
        let items = [item("a", 600), item("b", 600)];
        let objects = items.iter().map(|item| (item.object.id(), "shop-work")).collect();
        let mut now = Layout { objects, ..Layout::default() };
        assert_eq!(packed(&items, &now), ["shop-0:b", "shop-work:a"]);
        now.frozen = true;
        assert_eq!(packed(&items, &now), ["shop-work:ab"]);
    }
}
