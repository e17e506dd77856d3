//! PlacementConfinement: the clusters to which an operator keeps a namespace's placements.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Keeps the ResourcePlacements of the namespace that it is named after to some clusters. It is cluster-scoped, so that
/// no right in that namespace reaches it.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(group = "leeway.dev", version = "v1alpha1", kind = "PlacementConfinement", category = "fleet")]
pub struct PlacementConfinementSpec {
    /// The labels that a cluster must have. Each has its name as `kubernetes-fleet.io/member-name`.
    pub clusters: LabelSelector,
}
