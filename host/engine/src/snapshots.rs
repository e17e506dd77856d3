//! What users and KubeFleet's tools see of a revision: its snapshots, with no Secret value in them.
//!
//! A stock hub that takes over may deliver from these for a moment. So each Secret value is replaced with one that no
//! API server accepts, and the member keeps the value that it has.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::api::ObjectMeta;
use leeway_api::condition::Observation;
use leeway_api::keys::fleet;
use leeway_api::overrides::Override;
use leeway_api::placement::{Placement, PlacementPolicy};
use leeway_api::schedule::{Schedule, Score};
use leeway_api::snapshots::{SnapshotKind, VERSION};
use leeway_api::{Kind, PLACEMENT_GROUP, envelope, short_hash_of};
use serde_json::{Value, json};

use crate::pick::{self, Rejection};
use crate::revision::Draft;
use crate::{Object, id_of, secrets};

/// KubeFleet's bounds.
const PART_BYTES: usize = 800 << 10;
const MOST_DECISIONS: usize = 1000;

/// The parts of a resource snapshot. The last is the one that tools find it by, and so is to be created last.
pub fn of_resources(placement: &Placement, draft: &Draft, index: i64) -> Vec<Value> {
    let mut parts: Vec<Vec<Value>> = vec![Vec::new()];
    let mut bytes = 0;
    for object in &draft.selected {
        if bytes > 0 && bytes + object.stored_size() > PART_BYTES {
            parts.push(Vec::new());
            bytes = 0;
        }
        bytes += object.stored_size();
        parts.last_mut().expect("there is a first").push(redacted(object));
    }
    let id = placement.id();
    let count = parts.len();
    let envelopes = draft.selected.iter().filter(|object| envelope::is_envelope(&object.id().kind)).count();
    let part = |(position, objects): (usize, Vec<Value>)| {
        let subindex = position.checked_sub(1).map(|subindex| subindex.to_string());
        let name = format!("{}-{index}-{}", id.name, subindex.as_deref().unwrap_or("snapshot"));
        let mut snapshot = owned_by(id.kind(), &placement.metadata, SnapshotKind::Resource, &name);
        let metadata = &mut snapshot["metadata"];
        metadata["labels"] = json!({fleet::PARENT_PLACEMENT: id.name, fleet::RESOURCE_INDEX: index.to_string()});
        if let Some(subindex) = subindex {
            metadata["annotations"] = json!({fleet::SNAPSHOT_SUBINDEX: subindex});
        } else {
            metadata["labels"][fleet::IS_LATEST_SNAPSHOT] = "true".into();
            metadata["annotations"] = json!({
                fleet::RESOURCE_HASH: draft.revision.selection_digest,
                fleet::NUMBER_OF_SNAPSHOTS: count.to_string(),
                fleet::NUMBER_OF_ENVELOPES: envelopes.to_string(),
            });
        }
        snapshot["spec"]["selectedResources"] = objects.into();
        snapshot
    };
    parts.into_iter().enumerate().map(part).rev().collect()
}

/// The part of a policy whose change makes a new snapshot.
pub fn snapshotted(policy: &PlacementPolicy) -> PlacementPolicy {
    PlacementPolicy { number_of_clusters: None, ..policy.clone() }
}

pub fn of_policy(placement: &Placement, schedule: &Schedule) -> Value {
    let id = placement.id();
    let index = schedule.policy_index;
    let name = format!("{}-{index}", id.name);
    let mut snapshot = owned_by(id.kind(), &placement.metadata, SnapshotKind::SchedulingPolicy, &name);
    let metadata = &mut snapshot["metadata"];
    metadata["labels"] = json!({
        fleet::PARENT_PLACEMENT: id.name,
        fleet::POLICY_INDEX: index.to_string(),
        fleet::IS_LATEST_SNAPSHOT: "true",
    });
    metadata["annotations"][fleet::PLACEMENT_GENERATION] =
        placement.metadata.generation.unwrap_or(0).to_string().into();
    if let Some(number) = schedule.policy.number_of_clusters {
        metadata["annotations"][fleet::NUMBER_OF_CLUSTERS] = number.to_string().into();
    }
    snapshot["spec"]["policyHash"] = STANDARD.encode(short_hash_of(&snapshotted(&schedule.policy))).into();
    if placement.spec.policy.is_some() {
        snapshot["spec"]["policy"] = json!(schedule.policy);
    }
    snapshot
}

/// The status of the policy's snapshot: the picked clusters and some of the others, each with why.
pub fn decisions(
    placement: &Placement,
    schedule: &Schedule,
    unpicked: &[(String, Rejection)],
    time: Timestamp,
) -> Value {
    let picked: Vec<_> = schedule.clusters.iter().filter(|(_, entry)| entry.state.is_picked()).collect();
    let selected = picked.iter().map(|(name, entry)| {
        let reason = pick::why_picked(entry.picked_because, entry.score);
        let mut decision = json!({"clusterName": name, "selected": true, "reason": reason});
        if let Some(Score { affinity, spread }) = entry.score {
            decision["clusterScore"] = json!({"affinityScore": affinity, "priorityScore": spread});
        }
        decision
    });
    let others =
        unpicked.iter().map(|(name, why)| json!({"clusterName": name, "selected": false, "reason": why.to_string()}));
    let decisions = selected.chain(others).take(MOST_DECISIONS);
    let is_fulfilled = pick::wanted(&schedule.policy).is_none_or(|wanted| picked.len() >= wanted);
    let reason = if is_fulfilled { "SchedulingPolicyFulfilled" } else { "SchedulingPolicyUnfulfilled" };
    let scheduled = Observation { generation: Some(1), time }.condition("Scheduled", is_fulfilled, reason, "");
    json!({
        "observedCRPGeneration": placement.metadata.generation.unwrap_or(0),
        "conditions": [scheduled],
        "targetClusters": decisions.collect::<Vec<_>>(),
    })
}

/// `digest` names this version of the override, whose metadata is `parent`.
pub fn of_override(given: &Override, parent: &ObjectMeta, digest: &str, index: i64) -> Value {
    let name = format!("{}-{index}", given.id.name);
    let mut snapshot = owned_by(given.id.kind(), parent, SnapshotKind::Override, &name);
    snapshot["metadata"]["labels"] = json!({
        fleet::PARENT_OVERRIDE: given.id.name,
        fleet::OVERRIDE_INDEX: index.to_string(),
        fleet::IS_LATEST_SNAPSHOT: "true",
    });
    snapshot["spec"] = json!({"overrideSpec": redacted_spec(given), "overrideHash": STANDARD.encode(digest)});
    snapshot
}

pub(crate) fn redacted_spec(given: &Override) -> Value {
    let aims_at = |is: fn(&Kind) -> bool| given.targets.iter().any(|it| is(&Kind::new(&it.group, &it.kind)));
    let mut spec: Value = serde_json::from_str(given.spec.get()).unwrap_or_default();
    for operation in secrets::operations(&mut spec) {
        // An override of a Namespace reaches its Secrets too, but a Secret has no `spec`.
        let path = operation["path"].as_str().unwrap_or_default();
        let reaches_secrets = aims_at(Kind::is_secret) || (aims_at(Kind::is_namespace) && !path.starts_with("/spec/"));
        let is_secret = (reaches_secrets && secrets::is_secret_path(path)) || aims_at(envelope::is_envelope);
        if is_secret && !operation["value"].is_null() {
            operation["value"] = json!({"redacted": true});
        }
    }
    spec
}

fn owned_by(parent_kind: &str, parent: &ObjectMeta, kind: SnapshotKind, name: &str) -> Value {
    let (kind, metadata) = (kind.name(parent.namespace.as_deref()), owned_metadata(parent_kind, parent, name));
    json!({"apiVersion": format!("{PLACEMENT_GROUP}/{VERSION}"), "kind": kind, "metadata": metadata})
}

/// The metadata of an object that goes with its parent, which is of one of KubeFleet's kinds.
pub fn owned_metadata(parent_kind: &str, parent: &ObjectMeta, name: &str) -> ObjectMeta {
    let owner = OwnerReference {
        api_version: format!("{PLACEMENT_GROUP}/{VERSION}"),
        kind: parent_kind.to_owned(),
        name: parent.name.clone().unwrap_or_default(),
        uid: parent.uid.clone().unwrap_or_default(),
        controller: Some(true),
        block_owner_deletion: None,
    };
    let (name, namespace) = (Some(name.to_owned()), parent.namespace.clone());
    ObjectMeta { name, namespace, owner_references: Some(vec![owner]), ..ObjectMeta::default() }
}

pub(crate) fn redacted(object: &Object) -> Value {
    let mut tree = object.to_value().unwrap_or_default();
    redact(&mut tree);
    tree
}

fn redact(object: &mut Value) {
    let kind = id_of(object).kind;
    if kind.is_secret() {
        redact_secret(object);
    } else if envelope::is_envelope(&kind) {
        let wrapped = object.get_mut("data").and_then(Value::as_object_mut);
        wrapped.into_iter().flat_map(|data| data.values_mut()).for_each(redact);
        secrets::redact_annotations(object);
    }
}

fn redact_secret(secret: &mut Value) {
    secrets::redact(secret);
    // The replacement is not base64, so it is refused in `data`. It would be accepted in `stringData`.
    let Some(fields) = secret.as_object_mut() else { return };
    if let Some(Value::Object(plain)) = fields.remove("stringData") {
        let data = fields.remove("data").and_then(|data| data.as_object().cloned()).unwrap_or_default();
        fields.insert("data".into(), data.into_iter().chain(plain).collect());
    }
}

#[cfg(test)]
mod tests {
    use leeway_api::overrides::ResourceOverride;

    use super::*;

    #[test]
    fn a_secret_in_an_envelope_shows_neither_in_its_annotations_nor_in_its_overrides() {
        let secret = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"password": "hunter2"}});
        let metadata = json!({"name": "bundle", "annotations": {"kapp.k14s.io/original": secret.to_string()}});
        let api_version = format!("{PLACEMENT_GROUP}/{VERSION}");
        let wrapper = json!({"apiVersion": api_version, "kind": "ResourceEnvelope", "metadata": metadata, "data": {"login": secret}});
        let shown = redacted(&Object::from_value(&wrapper));
        assert!(shown["data"]["login"]["data"]["password"].is_string() && !shown.to_string().contains("hunter2"));

        let target =
            json!({"group": PLACEMENT_GROUP, "version": VERSION, "kind": "ResourceEnvelope", "name": "bundle"});
        let patch = json!({"op": "replace", "path": "/data/login/stringData/password", "value": "hunter2"});
        let spec =
            json!({"resourceSelectors": [target], "policy": {"overrideRules": [{"jsonPatchOverrides": [patch]}]}});
        let given = json!({"metadata": {"name": "mine", "namespace": "shop"}, "spec": spec});
        let given: Override = serde_json::from_value::<ResourceOverride>(given).unwrap().into();
        let shown = of_override(&given, &ObjectMeta::default(), "", 0).to_string();
        assert!(shown.contains("/data/login") && !shown.contains("hunter2"));
    }
}
