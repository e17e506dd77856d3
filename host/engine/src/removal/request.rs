//! What a hub and an applier store about removals. All of it is in annotations, keyed by [`key_of`](super::key_of).

use std::collections::BTreeMap;

use leeway_api::Kind;
use leeway_api::removal::Reason;
use serde::{Deserialize, Serialize};

/// The hub object behind a manifest: itself, or its envelope.
#[derive(Clone, Debug, Default, Deserialize, Eq, Hash, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Provenance {
    /// The start of its UID.
    pub uid: String,
    /// The start of its CRD's UID.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub crd: String,
    /// The custom kinds of its owners. When such a kind is deleted, the garbage collector deletes this object too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub owners: Vec<Kind>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deletes_volumes: bool,
    /// Whether the object that had its name before was deleted with `--cascade=orphan`.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub follows_orphan: bool,
}

impl Provenance {
    /// Enough of a UID to tell an object from the one that had its name before.
    pub fn shorten(uid: &str) -> String {
        uid.chars().take(8).collect()
    }
}

/// On a Work: where each of its manifests came from.
pub type Sources = BTreeMap<String, Provenance>;

/// The hub's word on why one object left a Work.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Request {
    pub reason: Reason,
    /// As in the object's [`Provenance`]; empty if that is not known.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub uid: String,
    /// The Work's first generation without the object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generation: Option<i64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deletes_volumes: bool,
}

impl From<Reason> for Request {
    fn from(reason: Reason) -> Self {
        Self { reason, ..Self::default() }
    }
}

pub type Requests = BTreeMap<String, Request>;

/// On an AppliedWork: what its entries were placed for. A restored hub repeats requests that were carried out long
/// ago, and this is how they are told from new ones.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Receipts {
    /// The Work's UID.
    work: String,
    objects: BTreeMap<String, Receipt>,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
struct Receipt {
    /// Of the hub object that the member's was last written from.
    #[serde(skip_serializing_if = "String::is_empty")]
    uid: String,
    /// The Work's generation when that object took the place of another.
    #[serde(skip_serializing_if = "Option::is_none")]
    renewed: Option<i64>,
    /// Whether the member's object was first written from another hub object than that.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    outlived_source: bool,
    /// The Work's generation when the object came into it.
    since: i64,
}

impl Receipts {
    /// Takes in the objects that a Work wants, before they are written.
    pub fn note_wanted(
        &mut self,
        work_uid: &str,
        generation: i64,
        keys: impl Iterator<Item = String>,
        sources: &Sources,
    ) {
        let is_another_work = !self.is_of(work_uid);
        work_uid.clone_into(&mut self.work);
        for key in keys {
            let source = sources.get(&key);
            let receipt = self.objects.entry(key).or_insert(Receipt { since: generation, ..Receipt::default() });
            // A Work that was restored or written again counts from a lower generation.
            receipt.since = receipt.since.min(generation);
            // A restore, another hub or an orphaning brings another UID too, but asks for nothing to be made again.
            let is_restored = is_another_work || receipt.renewed.take_if(|renewed| generation < *renewed).is_some();
            if let Some(source) = source.filter(|source| receipt.uid.is_empty() || is_restored || source.follows_orphan)
            {
                receipt.uid.clone_from(&source.uid);
            }
        }
    }

    /// Notes that the member's object now stands for the hub's present one.
    pub fn note_applied(&mut self, key: &str, generation: Option<i64>, sources: &Sources) {
        if let (Some(receipt), Some(source)) = (self.objects.get_mut(key), sources.get(key))
            && receipt.uid != source.uid
        {
            (receipt.uid, receipt.renewed) = (source.uid.clone(), generation);
            receipt.outlived_source = true;
        }
    }

    pub fn retain(&mut self, is_listed: impl Fn(&str) -> bool) {
        self.objects.retain(|key, _| is_listed(key));
    }

    /// Whether the hub's object was deleted and made again since the member's was last written from it.
    pub fn is_made_again(&self, key: &str, sources: &Sources) -> bool {
        self.objects.get(key).zip(sources.get(key)).is_some_and(|(receipt, source)| differ(&receipt.uid, &source.uid))
    }

    /// Whether a request is about the object that the member has now.
    pub fn is_current(&self, key: &str, request: &Request) -> bool {
        self.objects.get(key).is_none_or(|receipt| {
            !differ(&receipt.uid, &request.uid) && request.generation.is_none_or(|given| given > receipt.since)
        })
    }

    /// Whether the member's object is older than the hub object that it now stands for, or newer after a restore. A
    /// permission to delete that one's volume is then not about this one's data.
    pub fn has_outlived_source(&self, key: &str) -> bool {
        self.objects.get(key).is_some_and(|receipt| receipt.outlived_source)
    }

    /// Whether the entries were placed for this Work, and not for a later one of its name.
    pub fn is_of(&self, work_uid: &str) -> bool {
        !differ(&self.work, work_uid)
    }
}

/// A stock hub, or one of version 0.1, gives no UIDs.
fn differ(left: &str, right: &str) -> bool {
    !left.is_empty() && !right.is_empty() && left != right
}

#[cfg(test)]
mod tests {
    use super::*;

    fn placed(uid: &str, generation: i64) -> Receipts {
        let mut receipts = Receipts::default();
        let sources = [("web".to_owned(), Provenance { uid: uid.into(), ..Provenance::default() })].into();
        receipts.note_wanted("work", generation, ["web".to_owned()].into_iter(), &sources);
        receipts
    }

    #[test]
    fn a_request_counts_only_for_its_uid_and_only_once() {
        let request = Request { uid: "first".into(), generation: Some(2), ..Reason::PlacementEdited.into() };
        assert!(placed("first", 1).is_current("web", &request));
        assert!(!placed("second", 1).is_current("web", &request));
        assert!(!placed("first", 3).is_current("web", &request), "it was placed again after that request");
    }

    #[test]
    fn another_uid_means_made_again_unless_it_comes_with_a_restore_or_another_hub() {
        let sources = |uid: &str| [("web".to_owned(), Provenance { uid: uid.into(), ..Provenance::default() })].into();
        let is_made_again = |work: &str, generation: i64| {
            let mut receipts = placed("first", 1);
            receipts.note_applied("web", Some(5), &sources("second"));
            receipts.note_wanted(work, generation, ["web".to_owned()].into_iter(), &sources("other"));
            receipts.is_made_again("web", &sources("other"))
        };
        assert_eq!([is_made_again("work", 6), is_made_again("work", 4), is_made_again("new", 6)], [true, false, false]);
    }

    #[test]
    fn an_object_that_was_made_after_the_backup_has_outlived_its_source_once_the_restored_one_is_applied() {
        let sources = |uid: &str| [("web".to_owned(), Provenance { uid: uid.into(), ..Provenance::default() })].into();
        let mut receipts = placed("later", 3);
        receipts.note_applied("web", Some(3), &sources("later"));
        assert!(!receipts.has_outlived_source("web"));
        receipts.note_applied("web", Some(1), &sources("restored"));
        assert!(receipts.has_outlived_source("web"));
    }

    #[test]
    fn a_restored_work_can_ask_again() {
        let mut receipts = placed("first", 9);
        receipts.note_wanted("work", 4, ["web".to_owned()].into_iter(), &Sources::new());
        assert!(receipts.is_current("web", &Request { generation: Some(5), ..Reason::Deleted.into() }));
    }
}
