//! Finds the writes that would make the member's own controllers, or its API server, destroy data.

mod schema;

use std::ops::Range;

use leeway_api::keys;
use leeway_sandbox::answer::Action;
use leeway_sdk::fields;
pub use schema::SchemaChange;
use serde_json::Value;

use super::Case;
use crate::volumes::names_same_claim;

/// The reason of the hold.
pub const WOULD_LOSE_DATA: &str = "WouldLoseData";

const WHEN_DELETED: &str = "/spec/persistentVolumeClaimRetentionPolicy/whenDeleted";
const WHEN_SCALED: &str = "/spec/persistentVolumeClaimRetentionPolicy/whenScaled";

/// How writing to an object that exists would lose data, if it would.
pub(super) fn of_update(case: Case, action: &Action) -> Option<String> {
    let (kind, write) = (&case.wanted.id.kind, Write::new(case, action).filter(|_| case.live.is_some())?);
    if kind.is("", "PersistentVolume") {
        write.rebinds().or_else(|| write.lifts_retention("/spec/persistentVolumeReclaimPolicy"))
    } else if kind.is("snapshot.storage.k8s.io", "VolumeSnapshotContent") {
        write.lifts_retention("/spec/deletionPolicy")
    } else if kind.is_stateful_set() {
        // The hub may change what the hub has set. That deletes nothing by itself.
        let lifts_the_members = |path| write.lifts_retention(path).filter(|_| !write.is_ours(path));
        [WHEN_DELETED, WHEN_SCALED].into_iter().find_map(lifts_the_members).or_else(|| write.scales_down())
    } else {
        None
    }
}

/// Whether the write starts a StatefulSet's deleting of claims. Pods may then be left from an earlier one of its name,
/// or from a scale-down that has not finished.
pub fn may_condemn_pods(case: Case, action: &Action) -> bool {
    let starts_deleting = |write: Write| {
        write.deletes_when_scaled() && write.live.pointer(WHEN_SCALED).is_none_or(|policy| policy != "Delete")
    };
    case.wanted.id.kind.is_stateful_set() && Write::new(case, action).is_some_and(starts_deleting)
}

/// How such a write would lose data, given the names of the pods in its namespace.
pub fn to_pods(case: Case, action: &Action, pods: &[&str]) -> Option<String> {
    let ordinal = |pod: &&str| pod.strip_prefix(&case.wanted.id.name)?.strip_prefix('-')?.parse::<u64>().ok();
    Write::new(case, action)?.condemns(pods.iter().filter_map(ordinal))
}

/// The ordinals of a StatefulSet's pods.
fn ordinals<'a>(field: impl Fn(&str) -> Option<&'a Value>) -> Range<u64> {
    let start = field("/spec/ordinals/start").and_then(Value::as_u64).unwrap_or(0);
    start..start.saturating_add(field("/spec/replicas").and_then(Value::as_u64).unwrap_or(1))
}

struct Write<'a> {
    case: Case<'a>,
    /// Null for an object that is to be created.
    live: &'a Value,
    action: &'a Action,
    body: &'a Value,
}

impl<'a> Write<'a> {
    fn new(case: Case<'a>, action: &'a Action) -> Option<Self> {
        Some(Self { case, live: case.live.unwrap_or(&Value::Null), action, body: action.body()? })
    }

    /// A field as the write would leave it. None stands for the server's default.
    fn outcome(&self, path: &str) -> Option<&'a Value> {
        let is_removed = match self.action {
            Action::Apply { field_manager, .. } => fields::managers_of(self.live, path) == [field_manager],
            // A null at the path or above it removes the field.
            _ => path.match_indices('/').any(|(end, _)| self.body.pointer(&path[..end]).is_some_and(Value::is_null)),
        };
        self.body.pointer(path).or_else(|| self.live.pointer(path).filter(|_| !is_removed)).filter(|it| !it.is_null())
    }

    /// Whether a field has its present value from an earlier manifest, and not from someone on the member.
    fn is_ours(&self, path: &str) -> bool {
        let manager = match self.action {
            Action::Apply { field_manager, .. } => field_manager,
            _ => keys::fleet::FIELD_MANAGER,
        };
        let managers = fields::managers_of(self.live, path);
        self.case.ownership.ours && (managers.is_empty() || managers.contains(&manager))
    }

    fn rebinds(&self) -> Option<String> {
        let (bound, sent) = (&self.live["spec"]["claimRef"], self.body.pointer("/spec/claimRef")?);
        let differs = match self.action {
            Action::MergePatch(_) => sent.as_object().is_none_or(|keys| keys.iter().any(|(key, is)| bound[key] != *is)),
            _ => !names_same_claim(sent, bound) || sent["uid"] != bound["uid"],
        };
        let name = |field: &str| bound[field].as_str().unwrap_or_default();
        (differs && bound["uid"].is_string())
            .then(|| format!("it is bound to {}/{}, and is never rebound", name("namespace"), name("name")))
    }

    /// `Retain` is how a member's administrator keeps data while deleting what holds it.
    fn lifts_retention(&self, path: &str) -> Option<String> {
        let is_allowed = self.case.wanted.deletes_volumes && self.case.ownership.created;
        let lifts = *self.live.pointer(path)? == "Retain" && *self.outcome(path)? != "Retain";
        (lifts && !is_allowed)
            .then(|| format!("{path} is Retain, and the manifest's value would let data be erased; make the two agree"))
    }

    fn deletes_when_scaled(&self) -> bool {
        !self.case.wanted.deletes_volumes && self.outcome(WHEN_SCALED).is_some_and(|policy| policy == "Delete")
    }

    fn scales_down(&self) -> Option<String> {
        if !self.deletes_when_scaled() {
            return None;
        }
        let mut present = ordinals(|path| self.live.pointer(path));
        let ends = [present.clone().next(), present.next_back()];
        self.condemns(ends.into_iter().flatten())
    }

    /// Names the first of these pods that the StatefulSet would no longer have.
    fn condemns(&self, mut pods: impl Iterator<Item = u64>) -> Option<String> {
        let kept = ordinals(|path| self.outcome(path));
        let ordinal = pods.find(|ordinal| !kept.contains(ordinal))?;
        Some(format!(
            "it would delete the claims of pod {ordinal}, since whenScaled is Delete; to allow that, annotate it or its \
             placement with {}=true, which counts for an edit and not for a rollback",
            keys::DELETE_VOLUMES
        ))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Object;
    use crate::judge::Wanted;
    use crate::ownership::Ownership;

    /// Applies `spec` to an object of ours whose present spec `writer` set.
    fn harm(api_version: &str, kind: &str, writer: &str, present: Value, spec: Value) -> Option<String> {
        let fields: Value = present.as_object().unwrap().keys().map(|key| (format!("f:{key}"), json!({}))).collect();
        let managers = json!([{"manager": writer, "fieldsV1": {"f:spec": fields}}]);
        let live = json!({"metadata": {"managedFields": managers}, "spec": present});
        let body = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "db"}, "spec": spec});
        let (wanted, mut ownership) = (Wanted::new(&Object::from_value(&body)).unwrap(), Ownership::default());
        ownership.ours = true;
        let case = Case { wanted: &wanted, live: Some(&live), ownership: &ownership, completed: false };
        of_update(case, &Action::Apply { body, field_manager: "us".into(), force: true })
    }

    #[test]
    fn every_way_to_lose_a_stateful_sets_pod_is_found() {
        let scaled = |writer: &str, mut spec: Value| {
            let retention = json!({"whenScaled": "Delete"});
            spec["persistentVolumeClaimRetentionPolicy"] = retention.clone();
            let present = json!({"replicas": 3, "persistentVolumeClaimRetentionPolicy": retention});
            harm("apps/v1", "StatefulSet", writer, present, spec).is_some()
        };
        assert!(scaled("us", json!({"replicas": 2})));
        assert!(scaled("us", json!({})), "the apply resets it to one");
        assert!(scaled("us", json!({"replicas": 3, "ordinals": {"start": 1}})));
        assert!(!scaled("us", json!({"replicas": 4})));
        assert!(!scaled("autoscaler", json!({})));
    }

    #[test]
    fn a_retained_disk_or_snapshot_stays_retained() {
        for (api_version, kind, field) in [
            ("v1", "PersistentVolume", "persistentVolumeReclaimPolicy"),
            ("snapshot.storage.k8s.io/v1", "VolumeSnapshotContent", "deletionPolicy"),
        ] {
            let is_held = |from, to| harm(api_version, kind, "us", json!({field: from}), json!({field: to})).is_some();
            assert_eq!([is_held("Retain", "Delete"), is_held("Delete", "Retain")], [true, false], "{kind}");
        }
    }

    #[test]
    fn a_stateful_sets_retention_is_lifted_only_if_the_hub_had_set_it() {
        for field in ["whenDeleted", "whenScaled"] {
            let spec = |policy: &str| json!({"persistentVolumeClaimRetentionPolicy": {field: policy}});
            let is_held = |writer| harm("apps/v1", "StatefulSet", writer, spec("Retain"), spec("Delete")).is_some();
            assert_eq!([is_held("kubectl"), is_held("us")], [true, false], "{field}");
        }
    }
}
