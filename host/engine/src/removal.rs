//! The host's own rules for removing objects. A policy can only make them more cautious.
//!
//! The hub says why each object left a Work ([`Request`]), and holds a mass removal ([`guard`]). The applier sets each
//! request against what it placed ([`triage`]), reads the member ([`Observed`]), and carries out the [`plan`].

pub mod guard;
mod observed;
mod plan;
mod request;
pub mod triage;

pub use leeway_api::removal::Reason;
use leeway_api::{Kind, ObjectId, short_hash_of};
use leeway_sandbox::answer::Removal;
pub use observed::{Found, Graph, Lookup, Observed, OwnerReference};
pub use plan::{Leaving, Outcome, Situation, Step, due, plan};
pub use request::{Provenance, Receipts, Request, Requests, Sources};

/// Names an object in annotations, which hold thousands.
pub fn key_of(id: &ObjectId) -> String {
    short_hash_of(&(&id.kind.group, &id.kind.name, &id.namespace, &id.name))
}

/// What the rules need to know of an object of ours.
#[derive(Clone, Copy, Debug)]
pub struct Facts<'a> {
    pub kind: &'a Kind,
    /// Whether Leeway created it.
    pub created: bool,
    pub has_other_owners: bool,
    pub is_volume: bool,
}

/// Why the object must be released; none if it may be deleted. A Namespace or a CRD may still be kept by its contents.
pub fn reason_to_keep(facts: Facts, request: &Request) -> Option<String> {
    let is_data = facts.is_volume || facts.kind.is_container();
    if !request.reason.may_delete() {
        Some(request.reason.to_string())
    } else if facts.has_other_owners {
        Some("it has another owner".into())
    } else if (is_data || request.reason == Reason::RolledBack) && !facts.created {
        Some("Leeway did not create it".into())
    } else if is_data && !request.reason.is_a_users() {
        Some(format!("no user asked for its deletion: {}", request.reason))
    } else if facts.is_volume && !request.deletes_volumes {
        Some("it is a volume, or owns one".into())
    } else {
        None
    }
}

/// The least cautious thing that may happen to an object of ours.
pub fn rule(facts: Facts, request: &Request) -> Removal {
    if reason_to_keep(facts, request).is_some() { Removal::Release } else { Removal::Delete }
}
