//! What kind of Kubernetes object a value is.

use serde_json::Value;

/// The API group of an object, or of a reference to one. Empty for the core group.
pub fn group(object: &Value) -> &str {
    object["apiVersion"].as_str().and_then(|version| version.split_once('/')).map_or("", |(group, _)| group)
}

/// Whether the object has this group and kind, in any version.
pub fn is(object: &Value, api_group: &str, kind: &str) -> bool {
    object["kind"] == kind && group(object) == api_group
}

/// Whether it is a ClusterRole whose `rules` the control plane fills in.
pub fn is_aggregated_role(object: &Value) -> bool {
    is(object, "rbac.authorization.k8s.io", "ClusterRole") && object["aggregationRule"].is_object()
}
