//! The host's own rules for removing objects. A policy can only make them more cautious.

use std::collections::BTreeMap;

use kube::api::ObjectMeta;
use leeway_api::{Kind, ObjectId, keys, short_hash_of};
use leeway_sandbox::answer::Removal;
use serde::{Deserialize, Serialize};

/// Why an object is no longer wanted. Stored on Works.
#[derive(Clone, Copy, Debug, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// A user deleted it on the hub.
    Deleted,
    PlacementEdited,
    PlacementDeleted,
    Abandoned,
    /// By an override or a policy.
    Dropped,
    /// A label changed, on it, its Namespace or the cluster.
    Relabelled,
    /// Another Work wants it.
    Moved,
    #[serde(other)]
    Unknown,
}

/// Why objects left a Work, by the short hash of their identity.
pub type Reasons = BTreeMap<String, Reason>;

pub fn key_of(id: &ObjectId) -> String {
    short_hash_of(&(&id.kind.group, &id.kind.name, &id.namespace, &id.name))
}

/// The least cautious thing that may happen to an object of ours.
pub fn rule(kind: &Kind, created: bool, co_owned: bool, reason: Reason) -> Removal {
    let by_a_user = matches!(reason, Reason::Deleted | Reason::PlacementEdited | Reason::PlacementDeleted);
    let stays = matches!(reason, Reason::Abandoned | Reason::Moved) || co_owned;
    if stays || (kind.is_data() && !(created && by_a_user)) { Removal::Release } else { Removal::Delete }
}

/// A removal of more than ten objects and more than half of a placement, which waits for approval.
#[derive(Clone, Debug)]
pub struct Held {
    pub removed: usize,
    pub total: usize,
    /// Names these very objects and the occasion, so an approval that is left behind approves nothing else.
    pub token: String,
}

impl Held {
    /// None if the removal is small, or is approved on `cause`: the placement or Work, at its current generation.
    pub fn of(removed: &[&ObjectId], total: usize, cause: &ObjectMeta) -> Option<Self> {
        if removed.len() <= 10 || removed.len() * 2 <= total {
            return None;
        }
        let mut keys: Vec<String> = removed.iter().copied().map(key_of).collect();
        keys.sort();
        let token = short_hash_of(&(keys, &cause.uid, cause.generation));
        let approval = cause.annotations.as_ref().and_then(|annotations| annotations.get(keys::APPROVE_REMOVAL));
        let mut approved = approval.into_iter().flat_map(|tokens| tokens.split(','));
        (!approved.any(|given| given.trim() == token)).then_some(Self { removed: removed.len(), total, token })
    }

    /// Says how to approve it on `target`, such as `crp/shop`.
    pub fn message(&self, target: &str) -> String {
        let Self { removed, total, token } = self;
        let command = format!("kubectl annotate --overwrite {target} {}={token}", keys::APPROVE_REMOVAL);
        format!("this would remove {removed} of {total} objects; to go ahead, run: {command}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guard_needs_both_thresholds_and_the_right_token() {
        let ids: Vec<ObjectId> = (0..12).map(|number| ObjectId::of_namespace(&number.to_string())).collect();
        let ids: Vec<&ObjectId> = ids.iter().collect();
        assert!(Held::of(&ids[..10], 10, &ObjectMeta::default()).is_none());
        assert!(Held::of(&ids[..11], 22, &ObjectMeta::default()).is_none());
        let held = Held::of(&ids[..11], 21, &ObjectMeta::default()).unwrap();
        let annotations = Some([(keys::APPROVE_REMOVAL.to_owned(), format!("other, {}", held.token))].into());
        let approval = ObjectMeta { annotations, ..ObjectMeta::default() };
        assert!(Held::of(&ids[..11], 21, &approval).is_none());
        assert!(Held::of(&ids, 21, &approval).is_some());
        assert!(Held::of(&ids[..11], 21, &ObjectMeta { generation: Some(2), ..approval }).is_some());
    }
}
