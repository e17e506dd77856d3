//! ClusterResourcePlacement and ResourcePlacement: which objects go to which clusters.

use std::fmt;
use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use kube::api::ObjectMeta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::condition::Condition;
use crate::keys::fleet;
use crate::selector::{ClusterSelector, ClusterSelectorTerm, ResourceSelector};
use crate::strategy::{ApplyStrategy, RolloutStrategy};
use crate::work::PatchDetail;

/// The type of the condition that lists a placement's warnings, one a line.
pub const WARNINGS: &str = "Warnings";

/// Places cluster-scoped objects, and namespaces with what they hold.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "ClusterResourcePlacement")]
#[kube(status = "PlacementStatus", shortname = "crp", category = "fleet", category = "fleet-placement")]
#[serde(transparent)]
pub struct ClusterResourcePlacementSpec(pub PlacementSpec);

/// Places objects of its own namespace.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "ResourcePlacement", namespaced)]
#[kube(status = "PlacementStatus", shortname = "rp", category = "fleet", category = "fleet-placement")]
#[serde(transparent)]
pub struct ResourcePlacementSpec(pub PlacementSpec);

/// A placement of either kind. Only a ResourcePlacement has a namespace.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Placement {
    pub metadata: ObjectMeta,
    pub spec: PlacementSpec,
    #[serde(default)]
    pub status: PlacementStatus,
    /// Why the spec is empty, for a placement that the server accepted and Leeway cannot read.
    #[serde(skip)]
    pub unreadable: Option<String>,
}

impl Placement {
    pub fn id(&self) -> PlacementId {
        PlacementId::of(&self.metadata)
    }
}

impl From<ClusterResourcePlacement> for Placement {
    fn from(placement: ClusterResourcePlacement) -> Self {
        Self {
            metadata: placement.metadata,
            spec: placement.spec.0,
            status: placement.status.unwrap_or_default(),
            unreadable: None,
        }
    }
}

impl From<ResourcePlacement> for Placement {
    fn from(placement: ResourcePlacement) -> Self {
        Self {
            metadata: placement.metadata,
            spec: placement.spec.0,
            status: placement.status.unwrap_or_default(),
            unreadable: None,
        }
    }
}

#[derive(Clone, Debug, Deserialize, Eq, Hash, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
pub struct PlacementId {
    /// Only a ResourcePlacement has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    /// The placement's name.
    pub name: String,
}

impl PlacementId {
    pub fn of(placement: &ObjectMeta) -> Self {
        Self { namespace: placement.namespace.clone(), name: placement.name.clone().unwrap_or_default() }
    }

    /// The placement that a Work's labels name.
    pub fn of_work(work: &ObjectMeta) -> Option<Self> {
        let label = |key: &str| work.labels.as_ref()?.get(key).cloned();
        Some(Self { name: label(fleet::PARENT_PLACEMENT)?, namespace: label(fleet::PARENT_NAMESPACE) })
    }

    /// Empty for a ClusterResourcePlacement, as requests and caches take it.
    pub fn scope(&self) -> &str {
        self.namespace.as_deref().unwrap_or_default()
    }

    pub fn kind(&self) -> &'static str {
        if self.namespace.is_some() { "ResourcePlacement" } else { "ClusterResourcePlacement" }
    }

    /// The command by which a user does this to its rollout.
    pub fn rollout_command(&self, verb: &str) -> String {
        format!("leeway rollout {verb} {}", self.arguments())
    }

    /// How a `leeway` command names it.
    pub fn arguments(&self) -> String {
        let namespace = self.namespace.as_ref().map(|namespace| format!(" -n {namespace}")).unwrap_or_default();
        format!("{}{namespace}", self.name)
    }

    /// The arguments by which kubectl finds it.
    pub fn kubectl_name(&self) -> String {
        match &self.namespace {
            Some(namespace) => format!("-n {namespace} rp/{}", self.name),
            None => format!("crp/{}", self.name),
        }
    }
}

impl fmt::Display for PlacementId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.namespace {
            Some(namespace) => write!(formatter, "{namespace}/{}", self.name),
            None => write!(formatter, "{}", self.name),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlacementSpec {
    /// The objects to place: the union of these.
    #[schemars(length(min = 1, max = 100))]
    pub resource_selectors: Vec<ResourceSelector>,
    /// The clusters to place them on. With none, all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy: Option<PlacementPolicy>,
    /// How changes roll out, and how objects are applied and deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub strategy: Option<RolloutStrategy>,
    /// How many revisions are kept, beside those that a cluster still needs. The default is 10.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 1, max = 1000))]
    pub revision_history_limit: Option<i32>,
    /// `NamespaceAccessible` copies the status to a ClusterResourcePlacementStatus in the one selected namespace.
    #[serde(default)]
    pub status_reporting_scope: StatusReportingScope,
}

impl PlacementSpec {
    pub fn policy(&self) -> PlacementPolicy {
        self.policy.clone().unwrap_or_default()
    }

    pub fn history_limit(&self) -> usize {
        self.revision_history_limit.map_or(10, |limit| limit.max(1).unsigned_abs() as usize)
    }

    pub fn strategy(&self) -> RolloutStrategy {
        self.strategy.clone().unwrap_or_default()
    }

    pub fn apply_strategy(&self) -> ApplyStrategy {
        self.strategy().apply_strategy.unwrap_or_default()
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum StatusReportingScope {
    #[default]
    ClusterScopeOnly,
    NamespaceAccessible,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PlacementPolicy {
    /// `PickAll` picks every cluster that qualifies, `PickN` the best `numberOfClusters`, and `PickFixed` those named.
    pub placement_type: PlacementType,
    /// For `PickFixed`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100))]
    pub cluster_names: Vec<String>,
    /// For `PickN`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0))]
    pub number_of_clusters: Option<i32>,
    /// Which clusters qualify, and which are preferred.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub affinity: Option<Affinity>,
    /// The taints that a cluster may have and still be picked.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100))]
    pub tolerations: Vec<Toleration>,
    /// For `PickN`: spreads the clusters over the values of a label.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub topology_spread_constraints: Vec<SpreadConstraint>,
}

impl PlacementPolicy {
    /// The terms of which a cluster must meet one, if there are any.
    pub fn required(&self) -> &[ClusterSelectorTerm] {
        let selector = self.cluster_affinity().and_then(|affinity| affinity.required.as_ref());
        selector.map_or(&[], |selector| &selector.cluster_selector_terms)
    }

    pub fn preferred(&self) -> &[Preference] {
        self.cluster_affinity().map_or(&[], |affinity| &affinity.preferred)
    }

    fn cluster_affinity(&self) -> Option<&ClusterAffinity> {
        self.affinity.as_ref()?.cluster_affinity.as_ref()
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum PlacementType {
    #[default]
    PickAll,
    PickN,
    PickFixed,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Affinity {
    /// Rules on the clusters' labels and properties.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cluster_affinity: Option<ClusterAffinity>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ClusterAffinity {
    /// What a cluster must meet to be picked. One that stops meeting it stays picked.
    #[serde(rename = "requiredDuringSchedulingIgnoredDuringExecution", skip_serializing_if = "Option::is_none")]
    pub required: Option<ClusterSelector>,
    /// For `PickN`: what makes one cluster better than another.
    #[serde(
        default,
        rename = "preferredDuringSchedulingIgnoredDuringExecution",
        skip_serializing_if = "Vec::is_empty"
    )]
    pub preferred: Vec<Preference>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Preference {
    /// Added to the score of each cluster that meets the preference.
    #[schemars(range(min = -100, max = 100))]
    pub weight: i32,
    /// The clusters that get the weight.
    pub preference: ClusterSelectorTerm,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SpreadConstraint {
    /// The label. Each of its values is a domain.
    pub topology_key: String,
    /// How many more clusters may be picked in one domain than in another.
    #[serde(default = "one")]
    #[schemars(range(min = 1))]
    pub max_skew: i32,
    /// For a cluster that would pass `maxSkew`: `DoNotSchedule` leaves it out, and `ScheduleAnyway` ranks it last.
    #[serde(default)]
    pub when_unsatisfiable: WhenUnsatisfiable,
}

fn one() -> i32 {
    1
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum WhenUnsatisfiable {
    #[default]
    DoNotSchedule,
    ScheduleAnyway,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default)]
pub struct Toleration {
    /// The taint's key. With none and `Exists`, every taint.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub key: String,
    /// `Equal` tolerates the taint with this value, and `Exists` with any.
    pub operator: TolerationOperator,
    /// For `Equal`.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// The taint's effect. With none, any.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effect: Option<crate::cluster::TaintEffect>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum TolerationOperator {
    #[default]
    Equal,
    Exists,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PlacementStatus {
    /// How the placement stands over all of its clusters.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The objects that it selects on the hub.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub selected_resources: Vec<ResourceIdentifier>,
    /// How it stands on each cluster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub placement_statuses: Vec<ClusterStatus>,
    /// The index of the resource snapshot that the conditions speak of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_resource_index: Option<String>,
}

impl PlacementStatus {
    /// Keeps one copy of the conditions of neighbouring clusters that have the same. They are most of a large status.
    pub fn share_conditions(&mut self) {
        let mut previous: Arc<[Condition]> = Arc::default();
        for cluster in &mut self.placement_statuses {
            if cluster.conditions == previous {
                cluster.conditions = previous;
            }
            previous = cluster.conditions.clone();
        }
        self.placement_statuses.shrink_to_fit();
    }
}

/// How a placement stands on one cluster.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterStatus {
    /// The MemberCluster's name. It is empty in an entry that stands for a cluster which the placement lacks.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub cluster_name: String,
    /// Each step from being picked to being available.
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    pub conditions: Arc<[Condition]>,
    /// The snapshots of the ClusterResourceOverrides that fit the cluster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub applicable_cluster_resource_overrides: Vec<String>,
    /// The snapshots of the ResourceOverrides that fit the cluster.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub applicable_resource_overrides: Vec<NamespacedName>,
    /// Up to 100 objects that could not be applied, or are not available.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failed_placements: Vec<FailedPlacement>,
    /// Up to 100 placed objects that were changed on the member.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub drifted_placements: Vec<DriftedPlacement>,
    /// Up to 100 objects that differ from their manifests, and are not taken over or only reported on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub diffed_placements: Vec<DiffedPlacement>,
    /// The index of the resource snapshot that these conditions speak of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observed_resource_index: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct NamespacedName {
    /// The namespace that it is in.
    pub namespace: String,
    /// Its name there.
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ResourceIdentifier {
    /// The object's API group, which is empty for the core group.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub group: String,
    /// Its API version within the group.
    pub version: String,
    /// Its kind.
    pub kind: String,
    /// Its namespace, if it has one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The envelope that carries it, if one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub envelope: Option<EnvelopeIdentifier>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct EnvelopeIdentifier {
    /// `ResourceEnvelope` or `ClusterResourceEnvelope`.
    #[serde(default, rename = "type")]
    pub kind: String,
    /// The namespace of a ResourceEnvelope.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// The envelope's name.
    pub name: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct FailedPlacement {
    #[serde(flatten)]
    pub resource: ResourceIdentifier,
    /// What has failed, and why.
    pub condition: Condition,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DriftedPlacement {
    #[serde(flatten)]
    pub resource: ResourceIdentifier,
    /// When this drift was seen.
    pub observation_time: Time,
    /// Since when the object has had drift.
    pub first_drifted_observed_time: Time,
    /// The object's generation on the member when it was compared.
    pub target_cluster_observed_generation: i64,
    /// The fields that differ.
    #[serde(default)]
    pub observed_drifts: Vec<PatchDetail>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DiffedPlacement {
    #[serde(flatten)]
    pub resource: ResourceIdentifier,
    /// When these differences were seen.
    pub observation_time: Time,
    /// Since when the object has differed.
    pub first_diffed_observed_time: Time,
    /// The object's generation on the member when it was compared.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_cluster_observed_generation: Option<i64>,
    /// The fields that differ.
    #[serde(default)]
    pub observed_diffs: Vec<PatchDetail>,
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::condition;

    #[test]
    fn only_clusters_with_equal_conditions_share_them() {
        let ready = condition::new("Available", true, "Ready", "", Some(1));
        let stale = Condition { observed_generation: Some(0), ..ready.clone() };
        let cluster = |it: &Condition| ClusterStatus { conditions: [it.clone()].into(), ..ClusterStatus::default() };
        let placement_statuses = [&ready, &ready, &stale, &ready].map(cluster).into();
        let before = PlacementStatus { placement_statuses, ..PlacementStatus::default() };
        let mut after = before.clone();
        after.share_conditions();
        assert_eq!(after, before);
        assert!(Arc::ptr_eq(&after.placement_statuses[0].conditions, &after.placement_statuses[1].conditions));
    }
}
