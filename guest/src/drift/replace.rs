//! What a policy owes the placement when it replaces `fleet`'s decision with a write of its own.

use serde_json::{Value, json};

use super::{Action, Decision, Difference, Request};
use crate::{ApplyType, WhenToApply, pointer};

const MANIFEST_HASH: &str = "/metadata/annotations/leeway.dev~1manifest-hash";
const STOCK_HASH: &str = "/metadata/annotations/kubernetes-fleet.io~1spec-hash";

impl Request {
    /// The decision for these differences and this action, as far as the placement allows it.
    ///
    /// A hold stands, with the differences that caused it. Nothing is written under `ReportDiff`, and a completed Job
    /// is not created again.
    pub fn permitted(&self, differences: Vec<Difference>, action: Action) -> Decision {
        match &self.previous {
            Some(held @ Decision { action: Action::Hold(_), .. }) => held.clone(),
            _ if self.completed && self.live.is_none() => Decision { differences: Vec::new(), action: Action::None },
            _ if self.strategy.apply_type == ApplyType::ReportDiff => Decision { differences, action: Action::None },
            _ => Decision { differences, action },
        }
    }

    /// Adds the annotations by which `fleet` tells drift from a new version of the manifest. Every write needs them.
    pub fn stamp(&self, body: &mut Value) {
        pointer::copy(
            &json!({"metadata": {"annotations": {"leeway.dev/manifest-hash": self.hash}}}),
            body,
            MANIFEST_HASH,
        );
        let proposed = self.previous.as_ref().and_then(|previous| match &previous.action {
            Action::Create(body) | Action::Apply { body, .. } | Action::MergePatch(body) => Some(body),
            Action::None | Action::Hold(_) => None,
        });
        if let Some(source) = proposed.into_iter().chain(&self.live).find(|source| source.pointer(STOCK_HASH).is_some())
        {
            pointer::copy(source, body, STOCK_HASH);
        }
    }

    /// Whether to write for the [`stamp`](Self::stamp) alone. With a stale one, `IfNotDrifted` would overwrite drift.
    pub fn needs_stamp(&self) -> bool {
        let stamped = self.live.as_ref().and_then(|live| live.pointer(MANIFEST_HASH)?.as_str());
        self.strategy.when_to_apply == WhenToApply::IfNotDrifted && stamped != Some(&self.hash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn request(json: Value) -> Request {
        serde_json::from_value(json).unwrap()
    }

    #[test]
    fn the_placement_overrules_a_write() {
        let action = |json| request(json).permitted(Vec::new(), Action::Create(json!({}))).action;
        assert_eq!(action(json!({})), Action::Create(json!({})));
        assert_eq!(action(json!({"completed": true})), Action::None);
        assert_eq!(action(json!({"strategy": {"type": "ReportDiff"}})), Action::None);
        let held = json!({"previous": {"differences": [], "action": {"hold": "FoundDrifts"}}});
        assert_eq!(action(held), Action::Hold("FoundDrifts".into()));
    }

    #[test]
    fn the_stock_hash_comes_from_the_write_so_far_or_stays_as_it_is() {
        let with = |hash| json!({"metadata": {"annotations": {"kubernetes-fleet.io/spec-hash": hash}}});
        for (action, expected) in [(json!({"merge-patch": with("new")}), "new"), (json!("none"), "old")] {
            let mut body = json!({});
            let previous = json!({"differences": [], "action": action});
            request(json!({"hash": "h", "live": with("old"), "previous": previous})).stamp(&mut body);
            assert_eq!(body.pointer(MANIFEST_HASH), Some(&json!("h")));
            assert_eq!(body.pointer(STOCK_HASH), Some(&json!(expected)));
        }
    }
}
