//! KubeFleet's snapshot kinds. Leeway writes them for users and their tools, and delivers nothing from them.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use serde_json::{Value, json};

use crate::PLACEMENT_GROUP;

pub const VERSION: &str = "v1beta1";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SnapshotKind {
    Resource,
    SchedulingPolicy,
    Override,
}

impl SnapshotKind {
    /// The kind's name, for a parent in this namespace or in none.
    pub fn name(self, namespace: Option<&str>) -> String {
        let stem = match self {
            Self::Resource => "Resource",
            Self::SchedulingPolicy => "SchedulingPolicy",
            Self::Override => "ResourceOverride",
        };
        format!("{}{stem}Snapshot", if namespace.is_some() { "" } else { "Cluster" })
    }

    fn schema(self) -> Value {
        let anything =
            |about: &str| json!({"description": about, "type": "object", "x-kubernetes-preserve-unknown-fields": true});
        let hash = json!({"description": "Differs between two versions.", "type": "string", "format": "byte"});
        let (description, spec) = match self {
            Self::Resource => (
                "The objects that a placement selected, before overrides and without Secret values.",
                json!({"selectedResources": {
                    "description": "The objects, or this snapshot's share of them.",
                    "type": "array",
                    "items": anything("One whole object."),
                }}),
            ),
            Self::SchedulingPolicy => (
                "A placement's scheduling policy, and in its status the clusters that it picked.",
                json!({"policy": anything("The placement's `spec.policy`."), "policyHash": hash}),
            ),
            Self::Override => (
                "One version of an override, without Secret values.",
                json!({"overrideSpec": anything("The override's `spec`."), "overrideHash": hash}),
            ),
        };
        let properties = json!({
            "spec": {"description": description, "type": "object", "properties": spec},
            "status": anything("For a scheduling policy: why each cluster was or was not picked, in `targetClusters`."),
        });
        json!({"description": description, "type": "object", "required": ["spec"], "properties": properties})
    }
}

pub fn crds() -> Vec<CustomResourceDefinition> {
    // KubeFleet also gives ResourceSnapshot the short name `rs`, which is ReplicaSet's.
    vec![
        crd(SnapshotKind::Resource, None, &["v1"], &["crs"]),
        crd(SnapshotKind::Resource, Some(""), &[], &[]),
        crd(SnapshotKind::SchedulingPolicy, None, &["v1"], &["csps"]),
        crd(SnapshotKind::SchedulingPolicy, Some(""), &[], &["sps"]),
        crd(SnapshotKind::Override, None, &["v1", "v1alpha1"], &[]),
        crd(SnapshotKind::Override, Some(""), &["v1", "v1alpha1"], &[]),
    ]
}

fn crd(
    kind: SnapshotKind,
    namespace: Option<&str>,
    other_versions: &[&str],
    short: &[&str],
) -> CustomResourceDefinition {
    let name = kind.name(namespace);
    let singular = name.to_lowercase();
    let version = |version: &&str| {
        let schema = json!({"openAPIV3Schema": kind.schema()});
        json!({"name": version, "served": true, "storage": *version == VERSION, "schema": schema, "subresources": {"status": {}}})
    };
    let versions: Value = [VERSION].iter().chain(other_versions).map(version).collect();
    // The server drops an empty list, so the next server-side apply would conflict over it.
    let short = Some(short).filter(|names| !names.is_empty());
    let crd = json!({
        "metadata": {"name": format!("{singular}s.{PLACEMENT_GROUP}")},
        "spec": {
            "group": PLACEMENT_GROUP,
            "scope": if namespace.is_some() { "Namespaced" } else { "Cluster" },
            "names": {"kind": name, "plural": format!("{singular}s"), "singular": singular, "shortNames": short, "categories": ["fleet", "fleet-placement"]},
            "versions": versions,
        },
    });
    serde_json::from_value(crd).expect("the literal is a CRD")
}
