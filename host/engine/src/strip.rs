//! Takes out of an object what belongs to the cluster that it was read from.

use leeway_api::keys;
use leeway_sdk::pointer::{self, remove};
use serde_json::Value;

use crate::id_of;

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

/// For an object that is selected on the hub. This comes before overrides, so that one can put a field back.
pub fn for_hub(object: &mut Value) {
    common(object, &[]);
    let kind = id_of(object).kind;
    if kind.is("", "Service") {
        service(object);
    } else if kind.is("batch", "Job") && object["spec"]["manualSelector"] != true {
        job(object);
    }
}

/// For a manifest in a Work, which an envelope or a policy may have left with more. It cannot bring our own marks.
pub fn for_member(object: &mut Value) {
    common(object, &[keys::fleet::SPEC_HASH, keys::fleet::LAST_APPLIED, keys::ORIGIN, keys::OWNER]);
}

fn common(object: &mut Value, more_annotations: &[&str]) {
    remove(object, "/status");
    for field in SERVER_METADATA {
        remove(object, &pointer::child("/metadata", field));
    }
    for key in [keys::KUBECTL_LAST_APPLIED, "deployment.kubernetes.io/revision"].iter().chain(more_annotations) {
        remove(object, &pointer::child("/metadata/annotations", key));
    }
    if object["metadata"]["annotations"].as_object().is_none_or(serde_json::Map::is_empty) {
        remove(object, "/metadata/annotations");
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
