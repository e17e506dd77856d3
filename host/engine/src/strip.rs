//! Takes out of an object what belongs to the cluster that it was read from.

use leeway_api::{Kind, keys};
use leeway_sdk::pointer::{self, remove};
use serde_json::Value;

use crate::{Object, id_of};

const SERVER_METADATA: [&str; 9] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "ownerReferences",
    "resourceVersion",
    "selfLink",
    "uid",
];

const BOUND_BY_CONTROLLER: &str = "pv.kubernetes.io/bound-by-controller";

/// What the hub's controllers write. A member's Argo CD or Flux would take an object with their marks for its own.
const HUB_ANNOTATIONS: [&str; 17] = [
    "argocd.argoproj.io/installation-id",
    "argocd.argoproj.io/tracking-id",
    "autoscaling.alpha.kubernetes.io/conditions",
    "autoscaling.alpha.kubernetes.io/current-metrics",
    "cloud.google.com/neg-status",
    "deprecated.daemonset.template.generation",
    "openshift.io/sa.scc.mcs",
    "openshift.io/sa.scc.supplemental-groups",
    "openshift.io/sa.scc.uid-range",
    "pv.kubernetes.io/bind-completed",
    BOUND_BY_CONTROLLER,
    "pv.kubernetes.io/migrated-to",
    "volume.alpha.kubernetes.io/pre-resize-capacity",
    "volume.beta.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/selected-node",
    "volume.kubernetes.io/storage-provisioner",
    "volume.kubernetes.io/storage-resizer",
];
const HUB_LABELS: [&str; 5] = [
    "argocd.argoproj.io/instance",
    "helm.toolkit.fluxcd.io/name",
    "helm.toolkit.fluxcd.io/namespace",
    "kustomize.toolkit.fluxcd.io/name",
    "kustomize.toolkit.fluxcd.io/namespace",
];
const KUBERNETES_FINALIZERS: [&str; 5] = [
    "foregroundDeletion",
    "kubernetes.io/pv-protection",
    "kubernetes.io/pvc-protection",
    "orphan",
    "service.kubernetes.io/load-balancer-cleanup",
];

/// The starts of the field managers' names that write users' files by create or patch. The others apply them.
const CLIENT_SIDE_TOOLS: [&str; 3] = ["kubectl", "helm", "argocd-controller"];

/// For an object that is selected on the hub. This comes before overrides, so that one can put a field back.
pub fn for_hub(object: &mut Value) {
    let kind = id_of(object).kind;
    hub_finalizers(object);
    // Admission fills in the hub's default class. Each member has a default of its own.
    if kind.is_claim() && !was_authored(object, "/f:spec/f:storageClassName") {
        remove(object, "/spec/storageClassName");
    }
    binding(&kind, object);
    remove_keys(object, "labels", &HUB_LABELS);
    common(object, &HUB_ANNOTATIONS);
    null_timestamps(object);
    if kind.is("", "Service") {
        service(object);
    } else if kind.is("batch", "Job") && object["spec"]["manualSelector"] != true {
        job(object);
    }
}

/// For a manifest in a Work, which an envelope or a policy may have left with more. It cannot bring our own marks.
pub fn for_member(object: &mut Value) {
    binding(&id_of(object).kind, object);
    remove_keys(object, "labels", &[keys::RELEASED]);
    common(object, &[keys::fleet::SPEC_HASH, keys::fleet::LAST_APPLIED, keys::ORIGIN, keys::OWNER]);
}

/// Whether a manifest that an earlier hub wrote differs from today's only in what [`for_hub`] takes out.
pub fn is_same_version(inherited: &Object, rendered: &Object) -> bool {
    let (Ok(mut old), Ok(mut new)) = (inherited.to_value(), rendered.to_value()) else { return false };
    // An override may put back what is stripped below, and that is a change.
    if adds_to(&old, &new) {
        return false;
    }
    // Who wrote these could be told only from the `managedFields`, which are gone.
    if new["spec"]["storageClassName"].is_null() && rendered.id().kind.is_claim() {
        remove(&mut old, "/spec/storageClassName");
    }
    retain_finalizers(&mut old, |name| finalizers(&new).any(|kept| kept == name));
    for_hub(&mut old);
    for_hub(&mut new);
    old == new
}

/// Whether `new` sets anything that `old` does not have as it is.
fn adds_to(old: &Value, new: &Value) -> bool {
    match new {
        Value::Object(fields) => fields.iter().any(|(key, value)| key != "finalizers" && adds_to(&old[key], value)),
        Value::Array(items) => items.iter().enumerate().any(|(index, item)| adds_to(&old[index], item)),
        _ => old != new,
    }
}

fn common(object: &mut Value, more_annotations: &[&str]) {
    remove(object, "/status");
    for field in SERVER_METADATA {
        remove(object, &pointer::child("/metadata", field));
    }
    remove_keys(object, "annotations", &[keys::KUBECTL_LAST_APPLIED, "deployment.kubernetes.io/revision"]);
    remove_keys(object, "annotations", more_annotations);
    if object["metadata"]["annotations"].as_object().is_none_or(serde_json::Map::is_empty) {
        remove(object, "/metadata/annotations");
    }
}

/// Takes labels or annotations off, and their map too if they were all that it had.
fn remove_keys(object: &mut Value, map: &str, keys: &[&str]) {
    let path = pointer::child("/metadata", map);
    let Some(entries) = object.pointer_mut(&path).and_then(Value::as_object_mut) else { return };
    let before = entries.len();
    entries.retain(|key, _| !keys.contains(&key.as_str()));
    if entries.is_empty() && before > 0 {
        remove(object, &path);
    }
}

/// Nothing on a member would take off a finalizer that a controller on the hub put on. A user's own stays.
fn hub_finalizers(object: &mut Value) {
    let is_a_users = |name: &&str| {
        let member = pointer::child("/f:metadata/f:finalizers", &format!("v:{}", Value::from(*name)));
        !KUBERNETES_FINALIZERS.contains(name) && was_authored(object, &member)
    };
    let kept: Vec<String> = finalizers(object).filter(is_a_users).map(String::from).collect();
    retain_finalizers(object, |name| kept.iter().any(|kept| kept == name));
}

fn finalizers(object: &Value) -> impl Iterator<Item = &str> {
    object["metadata"]["finalizers"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

fn retain_finalizers(object: &mut Value, stays: impl Fn(&str) -> bool) {
    let Some(names) = object.pointer_mut("/metadata/finalizers").and_then(Value::as_array_mut) else { return };
    names.retain(|name| name.as_str().is_some_and(&stays));
    if names.is_empty() {
        remove(object, "/metadata/finalizers");
    }
}

/// Whether a field, given as a pointer into a FieldsV1 set, came with the object's content. In a file, all do.
pub(crate) fn was_authored(object: &Value, field: &str) -> bool {
    let is_a_file = managers(object).next().is_none();
    let is_author = |entry: &Value| {
        let manager = entry["manager"].as_str().unwrap_or_default();
        // A controller that adds a finalizer by update may also fill in part of the spec.
        let writes_files = entry["operation"] == "Apply" || CLIENT_SIDE_TOOLS.iter().any(|it| manager.starts_with(it));
        (wrote_content(entry) && writes_files) || made_claim(entry)
    };
    is_a_file || managers(object).any(|entry| is_author(entry) && entry["fieldsV1"].pointer(field).is_some())
}

/// The entries of `managedFields`.
pub(crate) fn managers(object: &Value) -> impl Iterator<Item = &Value> {
    object["metadata"]["managedFields"].as_array().into_iter().flatten().filter(|entry| entry["fieldsV1"].is_object())
}

/// Whether a manager set anything outside `metadata` and `status`.
pub(crate) fn wrote_content(entry: &Value) -> bool {
    let mut fields = entry["fieldsV1"].as_object().into_iter().flatten();
    entry["subresource"].is_null() && fields.any(|(field, _)| field != "f:metadata" && field != "f:status")
}

/// Whether a manager created a claim, whose access modes are required and cannot change.
pub(crate) fn made_claim(entry: &Value) -> bool {
    entry["fieldsV1"]["f:spec"]["f:accessModes"].is_object()
}

/// A binding that a user stated stays, without the claim's UID, which means nothing on another cluster.
fn binding(kind: &Kind, object: &mut Value) {
    let field = match (kind.group.as_str(), kind.name.as_str()) {
        ("", "PersistentVolumeClaim") => "/spec/volumeName",
        ("", "PersistentVolume") => "/spec/claimRef",
        _ => return,
    };
    if object["metadata"]["annotations"][BOUND_BY_CONTROLLER].is_string() {
        remove(object, field);
    }
    remove(object, "/spec/claimRef/uid");
    remove(object, "/spec/claimRef/resourceVersion");
}

/// Kubernetes before 1.34 writes these in templates, so an upgrade of the hub would change every workload.
fn null_timestamps(value: &mut Value) {
    if value["metadata"].get("creationTimestamp").is_some_and(Value::is_null) {
        remove(value, "/metadata/creationTimestamp");
    }
    match value {
        Value::Object(fields) => fields.values_mut().for_each(null_timestamps),
        Value::Array(items) => items.iter_mut().for_each(null_timestamps),
        _ => {}
    }
}

fn service(object: &mut Value) {
    if object["spec"]["clusterIP"].as_str().is_some_and(|address| address != "None") {
        remove(object, "/spec/clusterIP");
        remove(object, "/spec/clusterIPs");
    }
    remove(object, "/spec/healthCheckNodePort");
    for port in object.pointer_mut("/spec/ports").and_then(Value::as_array_mut).into_iter().flatten() {
        remove(port, "/nodePort");
    }
}

fn job(object: &mut Value) {
    for labels in ["/spec/selector/matchLabels", "/spec/template/metadata/labels"] {
        for key in ["controller-uid", "batch.kubernetes.io/controller-uid"] {
            remove(object, &pointer::child(labels, key));
        }
    }
    remove(object, "/spec/template/metadata/creationTimestamp");
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn stripped(mut object: Value) -> Value {
        for_hub(&mut object);
        object
    }

    fn web(metadata: Value, template_metadata: Value) -> Value {
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"template": {"metadata": template_metadata}}})
    }

    #[test]
    fn a_finalizer_stays_only_if_it_came_with_the_content() {
        let entry = |manager: &str, operation: &str, finalizer: &str| {
            let fields = json!({"f:metadata": {"f:finalizers": {format!("v:\"{finalizer}\""): {}}}, "f:spec": {}});
            json!({"manager": manager, "operation": operation, "fieldsV1": fields})
        };
        let managers = [entry("flux", "Apply", "a.io/user"), entry("manager", "Update", "a.io/operator")];
        let metadata =
            json!({"finalizers": ["a.io/user", "a.io/operator", "a.io/admission"], "managedFields": managers});
        assert_eq!(stripped(web(metadata, json!({})))["metadata"], json!({"finalizers": ["a.io/user"]}));
    }

    #[test]
    fn a_claim_keeps_the_volume_that_a_user_named_and_not_the_one_that_the_hub_bound() {
        let claim = |annotations: Value| {
            let metadata = json!({"annotations": annotations, "finalizers": ["kubernetes.io/pvc-protection"]});
            stripped(
                json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": metadata, "spec": {"volumeName": "pv"}}),
            )
        };
        assert_eq!(claim(json!({"pv.kubernetes.io/bind-completed": "yes"}))["spec"], json!({"volumeName": "pv"}));
        let bound = claim(json!({BOUND_BY_CONTROLLER: "yes"}));
        assert_eq!([&bound["metadata"], &bound["spec"]], [&json!({}), &json!({})]);
    }

    #[test]
    fn an_upgrade_makes_no_new_version_and_an_edit_does() {
        let marks = json!({"finalizers": ["a.io/hub"], "labels": {"kustomize.toolkit.fluxcd.io/name": "apps"}});
        let old = Object::from_value(&web(marks, json!({"creationTimestamp": null})));
        let is_same = |new: Value| is_same_version(&old, &Object::from_value(&new));
        assert!(is_same(web(json!({}), json!({}))));
        assert!(!is_same(web(json!({}), json!({"labels": {"a": "b"}}))));
        assert!(!is_same(web(json!({"finalizers": ["a.io/new"]}), json!({}))));
        assert!(!is_same(web(json!({"labels": {"kustomize.toolkit.fluxcd.io/name": "by-override"}}), json!({}))));
    }
}
