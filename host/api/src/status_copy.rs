//! ClusterResourcePlacementStatus: a placement's status, for those who may read only its namespace.

use std::borrow::Cow;

use k8s_openapi::NamespaceResourceScope;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResourceExt;
use kube::api::ObjectMeta;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::PLACEMENT_GROUP;
use crate::placement::{ClusterResourcePlacement, PlacementStatus};

/// The type of the placement's condition that says whether its copy is kept up to date. The copy lacks it.
pub const SYNCED: &str = "ClusterResourcePlacementStatusSynced";
/// That condition's reason when it is False.
pub const SYNC_FAILED: &str = "StatusSyncFailed";

const KIND: &str = "ClusterResourcePlacementStatus";
const PLURAL: &str = "clusterresourceplacementstatuses";
const VERSION: &str = "v1beta1";

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterResourcePlacementStatus {
    pub metadata: ObjectMeta,
    pub source_status: PlacementStatus,
    pub last_updated_time: Time,
}

/// Written out, since the kind has `sourceStatus` where kube's derive would put `spec`.
pub fn crd() -> CustomResourceDefinition {
    let placement = json!(ClusterResourcePlacement::crd().spec.versions[0].schema);
    let mut source_status = placement["openAPIV3Schema"]["properties"]["status"].clone();
    source_status["description"] =
        "The placement's status, without the values of objects outside this namespace.".into();
    let schema = json!({
        "description": "The status of the ClusterResourcePlacement of this name, whose `statusReportingScope` is \
                        `NamespaceAccessible`. The hub writes it, and puts back any edit.",
        "type": "object",
        "required": ["sourceStatus", "lastUpdatedTime"],
        "properties": {
            "sourceStatus": source_status,
            "lastUpdatedTime": {"type": "string", "format": "date-time", "description": "When the hub last wrote it."},
        },
    });
    let columns = json!([
        {"name": "Resource-Index", "type": "string", "jsonPath": ".sourceStatus.observedResourceIndex"},
        {"name": "Rollout", "type": "string", "jsonPath": ".sourceStatus.conditions[?(@.type==\"Progressing\")].reason"},
        {"name": "Last-Updated", "type": "date", "jsonPath": ".lastUpdatedTime"},
        {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
    ]);
    let version = |name: &str| {
        json!({
            "name": name, "served": true, "storage": name == VERSION,
            "schema": {"openAPIV3Schema": schema}, "additionalPrinterColumns": columns,
        })
    };
    let crd = json!({
        "metadata": {"name": format!("{PLURAL}.{PLACEMENT_GROUP}")},
        "spec": {
            "group": PLACEMENT_GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": KIND, "plural": PLURAL, "singular": KIND.to_lowercase(), "shortNames": ["crps"],
                "categories": ["fleet", "fleet-placement"],
            },
            "versions": [version(VERSION), version("v1")],
        },
    });
    serde_json::from_value(crd).expect("the literal is a CRD")
}

impl kube::Resource for ClusterResourcePlacementStatus {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        KIND.into()
    }

    fn group((): &()) -> Cow<'_, str> {
        PLACEMENT_GROUP.into()
    }

    fn version((): &()) -> Cow<'_, str> {
        VERSION.into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        PLURAL.into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
