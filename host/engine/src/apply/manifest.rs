//! What the applier refuses to do with a manifest, whatever the policies would say.

use leeway_api::work::SECRET_NOT_OPENED;

use super::Report;
use crate::judge::Case;
use crate::removal::{Receipts, Sources, key_of};
use crate::work::WorkView;
use crate::{Object, sealing};

/// Whether the manifest names an object that this Work may write.
pub fn check_address(work: &WorkView, object: &Object) -> Result<(), Box<Report>> {
    let id = object.id();
    if id.name.is_empty() && !id.kind.name.is_empty() {
        return Err(Report::failed("FoundGenerateName", "the manifest has no name").into());
    }
    // Such a name would address the collection or the namespace.
    if [&id.name, &id.namespace].iter().any(|name| matches!(name.as_str(), "." | "..") || name.contains(['/', '%'])) {
        return undecodable("its name or namespace is not a valid one");
    }
    match work.placement.as_ref().and_then(|placement| placement.namespace.as_deref()) {
        Some(home) if home != id.namespace => undecodable("it is outside its ResourcePlacement's namespace"),
        _ => Ok(()),
    }
}

/// A Secret whose values cannot be opened stays as it is on the member.
pub fn check_opened(object: &Object) -> Result<(), Box<Report>> {
    if sealing::is_sealed(object) {
        let message = "its values are sealed to a key that this applier does not have; the hub seals them again";
        return Err(Report::failed(SECRET_NOT_OPENED, message).into());
    }
    Ok(())
}

pub fn unserved(object: &Object) -> Report {
    let message = format!("the member does not serve {} in {}", object.id().kind.name, object.api_version());
    Report::failed("DecodingErred", message)
}

/// `is_namespaced` is the member's word on the kind.
pub fn check_scope(object: &Object, is_namespaced: bool) -> Result<(), Box<Report>> {
    match (is_namespaced, object.id().namespace()) {
        (true, None) => undecodable("its kind needs a namespace"),
        (false, Some(_)) => undecodable("it states a namespace, but its kind is cluster-scoped"),
        _ => Ok(()),
    }
}

fn undecodable(message: &str) -> Result<(), Box<Report>> {
    Err(Report::failed("DecodingErred", message).into())
}

/// For an object that cannot be changed in place: why it may not be deleted and made again, as advice to a user.
pub fn reason_not_to_replace(case: Case, receipts: &Receipts, sources: &Sources) -> Option<&'static str> {
    let id = &case.wanted.id;
    if id.kind.is_stateful_set() {
        Some("Delete it on the member with --cascade=orphan, which keeps its pods and claims")
    } else if id.kind.is_storage() || id.kind.is_container() {
        Some("It stays as it is. To have it made again, save its data and delete it on the member")
    } else if !case.ownership.ours || !receipts.is_made_again(&key_of(id), sources) {
        Some("To have it made again, delete it on the member")
    } else {
        None
    }
}
