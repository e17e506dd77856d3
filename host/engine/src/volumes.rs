//! What makes an object a volume, and the writes that would cost a member one.

use leeway_api::{Kind, keys};
use leeway_sandbox::answer::Action;
use leeway_sdk::pointer;
use serde_json::Value;

use crate::judge::Case;

/// Whether the object is a volume by its own content. Only the member can tell whether a claim names it as its owner.
pub fn is_volume(kind: &Kind, object: &Value) -> bool {
    kind.is_storage() || (kind.is_stateful_set() && deletes_claims(object, "whenDeleted"))
}

/// Whether the object's annotations let a user's request delete a volume.
pub fn allows_deletion(object: &Value) -> bool {
    object["metadata"]["annotations"][keys::DELETE_VOLUMES] == "true"
}

fn deletes_claims(stateful_set: &Value, when: &str) -> bool {
    stateful_set["spec"]["persistentVolumeClaimRetentionPolicy"][when] == "Delete"
}

/// The manifest with the binding that the member gave the object; none if there is nothing to add. An apply would
/// otherwise take out a binding that an earlier manifest stated.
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

fn names_same_claim(left: &Value, right: &Value) -> bool {
    left["namespace"] == right["namespace"] && left["name"] == right["name"]
}

/// How the write would make the member's own controllers unbind or delete a volume, if it would.
pub(crate) fn harm(case: Case, live: &Value, action: &Action) -> Option<String> {
    let (kind, sent, spec) = (&case.wanted.id.kind, &action.body()?["spec"], &live["spec"]);
    if kind.is("", "PersistentVolume") {
        let bound = &spec["claimRef"];
        let rebinds = |claim: &Value| match action {
            Action::MergePatch(_) => {
                claim.as_object().is_none_or(|keys| keys.iter().any(|(key, is)| bound[key] != *is))
            }
            _ => !names_same_claim(claim, bound) || claim["uid"] != bound["uid"],
        };
        if bound["uid"].is_string() && sent.get("claimRef").is_some_and(rebinds) {
            let name = |field: &str| bound[field].as_str().unwrap_or_default();
            return Some(format!("it is bound to {}/{}, and is never rebound", name("namespace"), name("name")));
        }
        let policy = "persistentVolumeReclaimPolicy";
        let starts_reclaiming = spec[policy] == "Retain" && sent.get(policy).is_some_and(|new| new != "Retain");
        if starts_reclaiming && live["status"]["phase"] == "Released" {
            return Some("its claim is gone, so the manifest's reclaim policy would erase it at once".into());
        }
    }
    if kind.is_stateful_set() {
        let retention = &sent["persistentVolumeClaimRetentionPolicy"]["whenScaled"];
        let would_delete = retention == "Delete" || (retention.is_null() && deletes_claims(live, "whenScaled"));
        let shrinks = sent["replicas"].as_u64().zip(spec["replicas"].as_u64()).is_some_and(|(new, old)| new < old);
        if would_delete && shrinks && !case.wanted.deletes_volumes {
            return Some(format!(
                "fewer replicas would delete claims, since whenScaled is Delete; to allow that, annotate it or its \
                 placement with {}=true",
                keys::DELETE_VOLUMES
            ));
        }
    }
    None
}
