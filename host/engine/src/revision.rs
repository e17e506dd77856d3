//! A revision: one version of all that a placement delivers. Its objects, overrides and policies move together.

mod digest;
mod draft;
mod holds;
mod permission;

use std::collections::HashMap;
use std::sync::Arc;

pub use digest::{DigestKey, Hasher};
pub use draft::{Draft, Inputs};
pub use holds::{Hold, Holds, Stage};
use leeway_api::ObjectId;
use leeway_api::overrides::Override;
use leeway_api::selector::ResourceSelector;
use leeway_api::work::Manifest;
pub use permission::is_still_deletable;
use serde::{Deserialize, Serialize};

use crate::Object;
use crate::envelope::Item;
use crate::policy::Descriptor;
use crate::removal::{Provenance, key_of};

const FORMAT: u32 = 1;

/// It never changes once it is made, and it holds Secret values.
#[derive(Debug)]
pub struct Revision {
    /// Names all of the rest.
    pub digest: String,
    /// The placement that it was made for, and by which selectors. They tell an edit from a restore or a changed label.
    pub placement_uid: String,
    pub selectors: Vec<ResourceSelector>,
    /// Names the selected objects alone.
    pub selection_digest: String,
    /// In a Work's order, and out of their envelopes.
    pub items: Vec<Item>,
    pub sources: HashMap<ObjectId, ItemSource>,
    /// Those that reach any of the items.
    pub overrides: Vec<Arc<Override>>,
    /// The enforced ones.
    pub policies: Vec<Descriptor>,
    /// The namespaces that cannot be delivered. Their items are those of the revision before, and are not rendered.
    pub holds: Holds,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ItemSource {
    /// See [`key_of`].
    pub key: String,
    pub provenance: Provenance,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
struct Stored {
    format: u32,
    digest: String,
    #[serde(rename = "placementUID")]
    placement_uid: String,
    selectors: Vec<ResourceSelector>,
    selection_digest: String,
    items: Vec<StoredItem>,
    overrides: Vec<Arc<Override>>,
    policies: Vec<Descriptor>,
    holds: Holds,
}

#[derive(Deserialize, Serialize)]
struct StoredItem {
    manifest: Manifest,
    #[serde(skip_serializing_if = "Option::is_none")]
    envelope: Option<Arc<ObjectId>>,
    source: Provenance,
}

impl Revision {
    /// The items that are rendered.
    pub fn deliverable(&self) -> Vec<Item> {
        self.items.iter().filter(|item| !self.holds.covers(item.object.id())).cloned().collect()
    }

    /// The digests of its policies' stored modules.
    pub fn modules(&self) -> Vec<String> {
        self.policies.iter().filter_map(|policy| policy.version.stored_module()).map(String::from).collect()
    }

    /// Roughly, in bytes.
    pub fn size(&self) -> usize {
        let objects = self.items.iter().map(|item| item.object.text().len());
        objects.chain(self.overrides.iter().map(|given| given.spec.get().len())).sum()
    }

    pub fn write(&self, writer: impl std::io::Write) -> serde_json::Result<()> {
        let store = |Item { object, envelope }: &Item| StoredItem {
            manifest: object.to_manifest(),
            envelope: envelope.clone(),
            source: self.sources[object.id()].provenance.clone(),
        };
        let stored = Stored {
            format: FORMAT,
            digest: self.digest.clone(),
            placement_uid: self.placement_uid.clone(),
            selectors: self.selectors.clone(),
            selection_digest: self.selection_digest.clone(),
            items: self.items.iter().map(store).collect(),
            overrides: self.overrides.clone(),
            policies: self.policies.clone(),
            holds: self.holds.clone(),
        };
        serde_json::to_writer(writer, &stored)
    }

    /// None if the text is damaged, or is of a later format. The parser's own message might quote a Secret.
    pub fn read(json: &[u8]) -> Option<Self> {
        let stored = serde_json::from_slice::<Stored>(json).ok().filter(|stored| stored.format == FORMAT)?;
        let mut items = Vec::new();
        let mut sources = HashMap::new();
        for StoredItem { manifest, envelope, source } in stored.items {
            let object = Object::from_manifest(&manifest);
            sources.insert(object.id().clone(), ItemSource { key: key_of(object.id()), provenance: source });
            items.push(Item { object, envelope });
        }
        Some(Self {
            digest: stored.digest,
            placement_uid: stored.placement_uid,
            selectors: stored.selectors,
            selection_digest: stored.selection_digest,
            items,
            sources,
            overrides: stored.overrides,
            policies: stored.policies,
            holds: stored.holds,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STORED: &str = concat!(
        r#"{"format":1,"digest":"d1","placementUID":"p1","selectors":[],"selectionDigest":"s1","items":[{"manifest":"#,
        r#"{"apiVersion":"v1","kind":"PersistentVolumeClaim","metadata":{"name":"disk","namespace":"shop"}},"#,
        r#""source":{"uid":"u1","deletesVolumes":true}}],"overrides":[],"policies":[],"#,
        r#""holds":{"other":{"stage":"Overridden","message":"it fails"}}}"#,
    );

    #[test]
    fn the_stored_form_is_read_whole_and_a_later_or_damaged_one_is_not_read() {
        let revision = Revision::read(STORED.as_bytes()).unwrap();
        assert!(revision.sources[revision.items[0].object.id()].provenance.deletes_volumes);
        let mut written = Vec::new();
        revision.write(&mut written).unwrap();
        assert_eq!(String::from_utf8(written).unwrap(), STORED);
        assert!(Revision::read(STORED.replace(r#""format":1"#, r#""format":2"#).as_bytes()).is_none());
        assert!(Revision::read(&STORED.as_bytes()[..100]).is_none());
    }
}
