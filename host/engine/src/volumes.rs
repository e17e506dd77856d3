//! What makes an object a volume, and what binds one.

use leeway_api::{Kind, keys};
use leeway_sdk::pointer;
use serde_json::Value;

use crate::Object;

/// Whether the object is a volume by its own content. Only the member can tell whether a claim names it as its owner.
pub fn is_volume(kind: &Kind, object: &Value) -> bool {
    kind.is_storage()
        || (kind.is_stateful_set() && object["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete")
}

/// Whether the object's annotations let a user's request delete a volume.
pub fn allows_deletion(object: &Value) -> bool {
    object["metadata"]["annotations"][keys::DELETE_VOLUMES] == "true"
}

/// The same for a manifest.
pub fn is_deletable(object: &Object) -> bool {
    object.text().contains(keys::DELETE_VOLUMES) && object.to_value().is_ok_and(|tree| allows_deletion(&tree))
}

/// The manifest with the binding that the member gave the object; none for a kind that has no binding. An apply
/// would otherwise take out a binding that an earlier manifest stated.
pub(crate) fn with_members_binding(kind: &Kind, manifest: &Value, live: &Value) -> Option<Value> {
    let is_the_members = |path: &&str| match (manifest.pointer(path), live.pointer(path)) {
        (_, None) => false,
        (None, Some(_)) => true,
        (Some(stated), Some(bound)) => stated.is_object() && names_same_claim(stated, bound),
    };
    let paths: &[&str] = match (kind.group.as_str(), kind.name.as_str()) {
        ("", "PersistentVolumeClaim") => &["/spec/volumeName", "/spec/storageClassName"],
        ("", "PersistentVolume") => &["/spec/claimRef"],
        _ => return None,
    };
    let mut bound = manifest.clone();
    paths.iter().copied().filter(is_the_members).for_each(|path| pointer::copy(live, &mut bound, path));
    Some(bound)
}

pub(crate) fn names_same_claim(left: &Value, right: &Value) -> bool {
    left["namespace"] == right["namespace"] && left["name"] == right["name"]
}
