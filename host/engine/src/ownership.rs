//! Who owns a live object, and the marks that say so. These are the host's alone.

use leeway_api::{Kind, ObjectId, PLACEMENT_GROUP, keys};
use leeway_sdk::{merge_patch, pointer};
use serde::Serialize;
use serde_json::{Value, json};

use crate::judge::Case;
use crate::kinds;
use crate::work::WorkView;

/// A Work's AppliedWork on the member.
#[derive(Clone, Debug, Default)]
pub struct Owner {
    pub name: String,
    pub uid: String,
}

impl Owner {
    fn as_mark(&self) -> String {
        format!("{}/{}", self.name, self.uid)
    }
}

/// What another AppliedWork that owns an object stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Claim {
    /// A Work that exists.
    Held,
    /// A Work of the same placement, from which the object has moved to ours.
    PassedOn,
    /// No Work.
    LeftBehind,
}

impl Claim {
    /// What it means to a Work that the AppliedWork of the Work `owner` owns an object.
    pub fn of(owner: &WorkView, id: &ObjectId, work: &WorkView) -> Self {
        let wants = |work: &WorkView| !work.is_deleted() && work.objects.iter().any(|object| object.id() == id);
        if owner.is_sibling_of(work) && wants(work) && !wants(owner) { Self::PassedOn } else { Self::Held }
    }
}

/// An owner other than us, as `takeover` is told of it.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct OtherOwner {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub placement: bool,
}

/// Who owns an object, as one Work sees it.
#[derive(Clone, Debug, Default)]
pub struct Ownership {
    pub ours: bool,
    /// Whether it is ours, and Leeway created it.
    pub created: bool,
    /// Whether it is ours because it has moved here from another Work, whose marks it still has.
    pub passed_on: bool,
    pub others: Vec<OtherOwner>,
    /// The owner references that stay when we claim or release it.
    kept: Vec<Value>,
}

impl Ownership {
    /// `claim` says what the AppliedWork of a given name stands for.
    pub fn of(live: &Value, owner: &Owner, claim: impl Fn(&str) -> Claim) -> Self {
        let annotations = &live["metadata"]["annotations"];
        let references = live["metadata"]["ownerReferences"].as_array().into_iter().flatten();
        let marked = annotations[keys::OWNER].as_str().and_then(|mark| mark.split_once('/'));
        let marked = marked.map(|(name, uid)| reference_to(name, uid));

        let mut ownership = Self::default();
        for (reference, is_real) in references.map(|real| (real, true)).chain(marked.iter().map(|mark| (mark, false))) {
            let text = |field: &str| reference[field].as_str().unwrap_or_default().to_owned();
            let (api_version, kind, name) = (text("apiVersion"), text("kind"), text("name"));
            let placement = Kind::of(&api_version, &kind).is(PLACEMENT_GROUP, "AppliedWork");
            if placement && name == owner.name {
                // With another UID, it names an AppliedWork that was deleted. The garbage collector follows a reference
                // to that, but what carries the annotation stays, and stays ours.
                ownership.ours |= owner.uid == text("uid") || !is_real;
                continue;
            }
            match placement.then(|| claim(&name)) {
                Some(Claim::PassedOn) => (ownership.ours, ownership.passed_on) = (true, true),
                Some(Claim::LeftBehind) => {}
                Some(Claim::Held) | None => {
                    ownership.others.push(OtherOwner { api_version, kind, name, placement });
                    ownership.kept.extend(is_real.then(|| reference.clone()));
                }
            }
        }
        ownership.created = ownership.ours && annotations[keys::ORIGIN] == "created";
        ownership
    }
}

/// The marks that make an object ours.
#[derive(Clone, Copy)]
pub struct Marks<'a> {
    pub owner: &'a Owner,
    pub created: bool,
    /// Whether an annotation names the owner in place of an owner reference, which the garbage collector would follow.
    pub is_detached: bool,
}

/// Whether deleting an object of this kind is apt to delete data: it is data, its controller may make some, or it is
/// cluster-scoped and so can own a Namespace.
pub fn is_detached_kind(kind: &Kind) -> bool {
    kind.is_storage()
        || kind.is_stateful_set()
        || !kinds::is_built_in(kind)
        || kinds::is_namespaced(kind) == Some(false)
}

/// Whether a live object names its owner by annotation. One that does stays so.
pub fn is_detached(live: &Value) -> bool {
    live["metadata"]["annotations"][keys::OWNER].is_string()
}

impl<'a> Marks<'a> {
    /// For an object that a Work wants. `must_detach` is set if it owns a volume, or if its AppliedWork is being deleted.
    pub fn of(case: Case, owner: &'a Owner, must_detach: bool) -> Self {
        let is_detached = must_detach || is_detached_kind(&case.wanted.id.kind) || case.live.is_some_and(is_detached);
        Self { owner, created: case.live.is_none() || case.ownership.created, is_detached }
    }

    /// Adds them to a whole object that is about to be sent.
    pub fn stamp(&self, body: &mut Value) {
        self.stamp_patch(body);
        if let Some(reference) = self.reference() {
            body["metadata"]["ownerReferences"] = json!([reference]);
        }
    }

    /// Adds them to a merge patch, which must leave the list of owners alone.
    pub fn stamp_patch(&self, patch: &mut Value) {
        let mut marks = json!({"metadata": {
            "labels": {keys::MANAGED: "true"},
            "annotations": {keys::ORIGIN: if self.created { "created" } else { "adopted" }},
        }});
        if self.reference().is_none() {
            marks["metadata"]["annotations"][keys::OWNER] = self.owner.as_mark().into();
        }
        for path in mark_paths() {
            pointer::copy(&marks, patch, &path);
        }
    }

    /// The merge patch that puts them on a live object and changes nothing else; none if they are in place.
    pub fn claim(&self, live: &Value, ownership: &Ownership) -> Option<Value> {
        // A stock agent's object has no origin, which reads as adopted. Writing that down would raise a Deployment's
        // generation.
        let is_inherited =
            ownership.ours && !self.is_detached && live["metadata"]["annotations"][keys::ORIGIN].is_null();
        edit_marks(live, ownership.kept.iter().cloned().chain(self.reference()).collect(), |object| {
            pointer::remove(object, &pointer::child("/metadata/labels", keys::RELEASED));
            if is_inherited {
                object["metadata"]["labels"][keys::MANAGED] = "true".into();
            } else {
                self.stamp_patch(object);
            }
        })
    }

    fn reference(&self) -> Option<Value> {
        (!self.is_detached).then(|| reference_to(&self.owner.name, &self.owner.uid))
    }
}

/// The merge patch that takes every mark of ours off a live object, and labels it as released.
pub fn release(live: &Value, ownership: &Ownership) -> Option<Value> {
    edit_marks(live, ownership.kept.clone(), |object| {
        // Another placement that owns it too still watches it by our label.
        if !ownership.others.iter().any(|other| other.placement) {
            mark_paths().iter().for_each(|path| drop(pointer::remove(object, path)));
            object["metadata"]["labels"][keys::RELEASED] = "true".into();
        }
    })
}

/// The merge patch that turns this owner's reference into the annotation; none if the object has no such reference.
pub fn detach(live: &Value, owner: &Owner) -> Option<Value> {
    let references = live["metadata"]["ownerReferences"].as_array()?.iter().cloned();
    let (ours, others): (Vec<Value>, Vec<Value>) = references.partition(|reference| reference["uid"] == owner.uid);
    if ours.is_empty() {
        return None;
    }
    edit_marks(live, others, |object| object["metadata"]["annotations"][keys::OWNER] = owner.as_mark().into())
}

fn edit_marks(live: &Value, mut references: Vec<Value>, edit: impl FnOnce(&mut Value)) -> Option<Value> {
    let metadata = &live["metadata"];
    let before = json!({"metadata": {"labels": metadata["labels"], "annotations": metadata["annotations"]}});
    let mut after = before.clone();
    edit(&mut after);
    let mut patch = merge_patch::between(&before, &after);

    let mut present = metadata["ownerReferences"].as_array().cloned().unwrap_or_default();
    for list in [&mut present, &mut references] {
        list.sort_by(|left, right| left["uid"].as_str().cmp(&right["uid"].as_str()));
    }
    if !present.iter().map(|reference| &reference["uid"]).eq(references.iter().map(|reference| &reference["uid"])) {
        patch["metadata"]["ownerReferences"] = references.into();
    }
    patch.get("metadata").is_some().then_some(patch)
}

fn mark_paths() -> [String; 3] {
    [
        ("/metadata/labels", keys::MANAGED),
        ("/metadata/annotations", keys::ORIGIN),
        ("/metadata/annotations", keys::OWNER),
    ]
    .map(|(map, key)| pointer::child(map, key))
}

fn reference_to(name: &str, uid: &str) -> Value {
    let api_version = format!("{PLACEMENT_GROUP}/v1beta1");
    json!({"apiVersion": api_version, "kind": "AppliedWork", "name": name, "uid": uid, "blockOwnerDeletion": true})
}
