//! Evictions, which take a placement off one cluster, and the disruption budgets that limit them.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::condition::{self, Condition, Truth};
use crate::keys;
use crate::placement::PlacementId;

/// The types of an eviction's conditions.
pub const VALID: &str = "Valid";
pub const EXECUTED: &str = "Executed";

pub type Eviction = ClusterResourcePlacementEviction;

/// Asks, once, for a ClusterResourcePlacement to be taken off one cluster.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "ClusterResourcePlacementEviction")]
#[kube(status = "EvictionStatus", shortname = "crpe", category = "fleet", category = "fleet-placement")]
#[serde(rename_all = "camelCase")]
pub struct EvictionSpec {
    /// The ClusterResourcePlacement's name.
    pub placement_name: String,
    /// The MemberCluster's name. Unless it is tainted, the placement may pick it again.
    pub cluster_name: String,
}

impl Eviction {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn placement(&self) -> PlacementId {
        PlacementId { namespace: None, name: self.spec.placement_name.clone() }
    }

    pub fn has_verdict(&self) -> bool {
        let conditions = self.status.as_ref().map_or(&[][..], |status| &status.conditions);
        condition::find(conditions, EXECUTED).is_some()
            || condition::find(conditions, VALID).is_some_and(|valid| condition::truth(valid) == Truth::False)
    }

    /// Whether it has been given a verdict, which a copy of it has lost.
    pub fn is_marked(&self) -> bool {
        crate::annotation(&self.metadata, keys::JUDGED).is_some()
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct EvictionStatus {
    /// `Valid`, and then `Executed`. The verdict is final.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

/// Limits evictions and drains of the ClusterResourcePlacement of the same name. With neither field, it allows none.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1")]
#[kube(kind = "ClusterResourcePlacementDisruptionBudget")]
#[kube(shortname = "crpdb", category = "fleet", category = "fleet-placement")]
#[serde(rename_all = "camelCase")]
pub struct DisruptionBudget {
    /// For `PickN`: how many of its `numberOfClusters`, or what percentage, may be unavailable after an eviction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_unavailable: Option<IntOrString>,
    /// How many clusters must be available after an eviction. For `PickN` it may be a percentage of `numberOfClusters`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min_available: Option<IntOrString>,
}
