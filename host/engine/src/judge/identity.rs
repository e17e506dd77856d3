//! Keeps a policy from changing what an object is, or who owns it.

use leeway_api::ObjectId;
use leeway_sdk::pointer;
use serde_json::Value;

use crate::id_of;
use crate::object::names_group;

/// Checks a whole object.
pub fn check_object(id: &ObjectId, body: &mut Value) -> Result<(), String> {
    let found = id_of(body);
    refuse_changes([
        ("group", changes_group(id, &body["apiVersion"])),
        ("kind", found.kind.name != id.kind.name),
        ("namespace", found.namespace != id.namespace),
        ("name", found.name != id.name),
    ])?;
    check_metadata(body)
}

/// Checks a merge patch, in which what is absent stays as it is.
pub fn check_patch(id: &ObjectId, patch: &mut Value) -> Result<(), String> {
    if !patch.is_object() || patch.get("metadata").is_some_and(|metadata| !metadata.is_object()) {
        return Err("a merge patch must be an object, and so must its metadata".into());
    }
    let changes = |path: &str, expected: &str| patch.pointer(path).is_some_and(|value| value != expected);
    refuse_changes([
        ("group", patch.get("apiVersion").is_some_and(|api_version| changes_group(id, api_version))),
        ("kind", changes("/kind", &id.kind.name)),
        ("namespace", changes("/metadata/namespace", &id.namespace)),
        ("name", changes("/metadata/name", &id.name)),
    ])?;
    check_metadata(patch)
}

fn changes_group(id: &ObjectId, api_version: &Value) -> bool {
    !api_version.as_str().is_some_and(|api_version| names_group(api_version, &id.kind.group))
}

fn check_metadata(body: &mut Value) -> Result<(), String> {
    // A policy that starts from the live object brings these along. Preconditions are the host's to set.
    for field in ["uid", "resourceVersion", "managedFields"] {
        pointer::remove(body, &pointer::child("/metadata", field));
    }
    refuse_changes([("owners", body["metadata"].get("ownerReferences").is_some())])
}

fn refuse_changes<const N: usize>(changes: [(&str, bool); N]) -> Result<(), String> {
    match changes.into_iter().find(|(_, changed)| *changed) {
        Some((what, _)) => Err(format!("it changes the object's {what}, which no policy may do")),
        None => Ok(()),
    }
}
