//! Finds the writes that would make the member's own controllers, or its API server, destroy data.

use std::ops::Range;

use leeway_api::keys;
use leeway_sandbox::answer::Action;
use leeway_sdk::{fields, pointer};
use serde_json::Value;

use super::Case;
use crate::volumes::names_same_claim;

/// The reason of the hold.
pub const WOULD_LOSE_DATA: &str = "WouldLoseData";

const WHEN_SCALED: &str = "/spec/persistentVolumeClaimRetentionPolicy/whenScaled";

/// How writing to an object that exists would lose data, if it would.
pub(super) fn of_update(case: Case, live: &Value, action: &Action) -> Option<String> {
    let (kind, write) = (&case.wanted.id.kind, Write { live, action, body: action.body()? });
    if kind.is("", "PersistentVolume") {
        write.rebinds().or_else(|| write.starts_reclaiming(case))
    } else if kind.is_stateful_set() && !case.wanted.deletes_volumes {
        write.scales_down()
    } else if kind.is_crd() {
        write.narrows_schema(case)
    } else {
        None
    }
}

/// Whether creating this StatefulSet could delete claims, for pods that an earlier one of its name has left.
pub fn may_condemn_pods(case: Case, body: &Value) -> bool {
    case.wanted.id.kind.is_stateful_set()
        && !case.wanted.deletes_volumes
        && body.pointer(WHEN_SCALED).is_some_and(|policy| policy == "Delete")
}

/// How it would, given the names of the pods in its namespace.
pub fn of_creation(case: Case, body: &Value, pods: &[&str]) -> Option<String> {
    let kept = ordinals(|path| body.pointer(path));
    let ordinal = |pod: &&str| pod.strip_prefix(&case.wanted.id.name)?.strip_prefix('-')?.parse::<u64>().ok();
    pods.iter().filter_map(ordinal).find(|ordinal| !kept.contains(ordinal)).map(condemns)
}

/// The ordinals of a StatefulSet's pods.
fn ordinals<'a>(field: impl Fn(&str) -> Option<&'a Value>) -> Range<u64> {
    let start = field("/spec/ordinals/start").and_then(Value::as_u64).unwrap_or(0);
    start..start.saturating_add(field("/spec/replicas").and_then(Value::as_u64).unwrap_or(1))
}

fn condemns(ordinal: u64) -> String {
    format!(
        "it would delete the claims of pod {ordinal}, since whenScaled is Delete; to allow that, annotate it or its \
         placement with {}=true",
        keys::DELETE_VOLUMES
    )
}

struct Write<'a> {
    live: &'a Value,
    action: &'a Action,
    body: &'a Value,
}

impl<'a> Write<'a> {
    /// A field as the write would leave it. None stands for the server's default.
    fn outcome(&self, path: &str) -> Option<&'a Value> {
        let is_removed = match self.action {
            Action::Apply { field_manager, .. } => fields::managers_of(self.live, path) == [field_manager],
            // A null at the path or above it removes the field.
            _ => path.match_indices('/').any(|(end, _)| self.body.pointer(&path[..end]).is_some_and(Value::is_null)),
        };
        self.body.pointer(path).or_else(|| self.live.pointer(path).filter(|_| !is_removed)).filter(|it| !it.is_null())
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

    /// `Retain` is how a member's administrator keeps a disk while its claim is deleted.
    fn starts_reclaiming(&self, case: Case) -> Option<String> {
        const POLICY: &str = "/spec/persistentVolumeReclaimPolicy";
        let is_allowed = case.wanted.deletes_volumes && case.standing.created;
        let loosens = *self.live.pointer(POLICY)? == "Retain" && *self.outcome(POLICY)? != "Retain";
        (loosens && !is_allowed).then(|| {
            "its reclaim policy is Retain, and the manifest's would let its disk be erased; make the two agree".into()
        })
    }

    fn scales_down(&self) -> Option<String> {
        self.outcome(WHEN_SCALED).filter(|policy| *policy == "Delete")?;
        let (kept, mut present) = (ordinals(|path| self.outcome(path)), ordinals(|path| self.live.pointer(path)));
        // A scale-down that began under Retain may not have finished.
        if self.live.pointer(WHEN_SCALED).is_none_or(|policy| policy != "Delete") {
            present.end = present.end.max(present.start + self.live["status"]["replicas"].as_u64().unwrap_or(0));
        }
        let ends = [present.clone().next(), present.next_back()];
        ends.into_iter().flatten().find(|ordinal| !kept.contains(ordinal)).map(condemns)
    }

    /// The server prunes stored objects by the new schema. Only a user's edit on the hub may ask for that, and neither
    /// an adoption nor a repair is one.
    fn narrows_schema(&self, case: Case) -> Option<String> {
        let annotations = &self.live["metadata"]["annotations"];
        let is_an_edit = match annotations[keys::MANIFEST_HASH].as_str() {
            Some(written) => written != case.wanted.hash,
            None => annotations[keys::fleet::SPEC_HASH].is_string(),
        };
        if is_an_edit && case.standing.ours {
            return None;
        }
        let sent = self.body["spec"]["versions"].as_array()?;
        self.live["spec"]["versions"].as_array()?.iter().find_map(|old| {
            let new = sent.iter().find(|new| new["name"] == old["name"])?;
            let lost = pruned(&old["schema"]["openAPIV3Schema"], &new["schema"]["openAPIV3Schema"], "")?;
            Some(format!("the manifest's schema would prune {lost} from the member's objects; make the two agree"))
        })
    }
}

/// A path that the schema `old` keeps and `new` does not.
fn pruned(old: &Value, new: &Value, path: &str) -> Option<String> {
    let keeps_any = |schema: &Value| {
        schema["x-kubernetes-preserve-unknown-fields"] == true || !schema["additionalProperties"].is_null()
    };
    if keeps_any(old) && !keeps_any(new) {
        return Some(format!("{path}/*"));
    }
    // The server keeps these whatever the schema says.
    let is_the_servers = |name: &str| path.is_empty() && ["apiVersion", "kind", "metadata"].contains(&name);
    let mut properties = old["properties"].as_object().into_iter().flatten().filter(|(name, _)| !is_the_servers(name));
    let in_properties = properties.find_map(|(name, old)| match new["properties"].get(name) {
        Some(new) => pruned(old, new, &pointer::child(path, name)),
        None => (!keeps_any(new)).then(|| pointer::child(path, name)),
    });
    let beneath = |key: &str| pruned(old.get(key)?, new.get(key)?, &format!("{path}/*"));
    in_properties.or_else(|| beneath("items")).or_else(|| beneath("additionalProperties"))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::Object;
    use crate::judge::Wanted;
    use crate::ownership::Standing;

    fn harm(api_version: &str, kind: &str, live: Value, spec: Value) -> Option<String> {
        let body = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "db"}, "spec": spec});
        let wanted = Wanted::new(&Object::from_value(&body)).unwrap();
        let case = Case { wanted: &wanted, live: Some(&live), standing: &Standing::default(), completed: false };
        of_update(case, &live, &Action::Apply { body, field_manager: "us".into(), force: true })
    }

    #[test]
    fn every_way_to_lose_a_stateful_sets_pod_is_found() {
        let scaled = |policy: &str, manager: &str, live_replicas: u32, mut spec: Value| {
            let managers = json!([{"manager": manager, "fieldsV1": {"f:spec": {"f:replicas": {}}}}]);
            let live_spec =
                json!({"replicas": live_replicas, "persistentVolumeClaimRetentionPolicy": {"whenScaled": policy}});
            let live = json!({"metadata": {"managedFields": managers}, "spec": live_spec, "status": {"replicas": 3}});
            spec["persistentVolumeClaimRetentionPolicy"] = json!({"whenScaled": "Delete"});
            harm("apps/v1", "StatefulSet", live, spec).is_some()
        };
        assert!(scaled("Delete", "us", 3, json!({"replicas": 2})));
        assert!(scaled("Delete", "us", 3, json!({})), "the apply resets it to one");
        assert!(scaled("Delete", "us", 3, json!({"replicas": 3, "ordinals": {"start": 1}})));
        assert!(scaled("Retain", "us", 1, json!({"replicas": 1})), "two pods have yet to go");
        assert!(!scaled("Delete", "us", 3, json!({"replicas": 4})));
        assert!(!scaled("Delete", "autoscaler", 3, json!({})));
    }

    #[test]
    fn a_retained_disk_stays_retained() {
        let policy = |name: &str| json!({"persistentVolumeReclaimPolicy": name});
        let changes = |from, to| harm("v1", "PersistentVolume", json!({"spec": policy(from)}), policy(to)).is_some();
        assert_eq!([changes("Retain", "Delete"), changes("Delete", "Retain")], [true, false]);
    }

    #[test]
    fn adopting_a_crd_may_widen_its_schema_and_not_narrow_it() {
        let spec = |schema: Value| json!({"versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"properties": {"spec": schema}}}}]});
        let adopts = |old, new| {
            harm("apiextensions.k8s.io/v1", "CustomResourceDefinition", json!({"spec": spec(old)}), spec(new))
        };
        let (narrow, wide) = (json!({"properties": {"size": {}}}), json!({"properties": {"size": {}, "notes": {}}}));
        assert!(adopts(wide.clone(), narrow.clone()).unwrap().contains("prune /spec/notes"));
        assert_eq!(adopts(narrow, wide.clone()), None);
        assert_eq!(adopts(wide, json!({"x-kubernetes-preserve-unknown-fields": true})), None);
    }
}
