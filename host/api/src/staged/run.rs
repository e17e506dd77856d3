//! StagedUpdateRun: one revision's way through the stages of a strategy.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use kube::api::ObjectMeta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{StrategySpec, TaskType};
use crate::condition::{self, Condition};
use crate::placement::{NamespacedName, PlacementId};
use crate::strategy::ApplyStrategy;
use crate::{annotation, keys};

/// The last stage of every run, which withdraws the placement from the clusters that are no longer picked.
pub const DELETE_STAGE: &str = "kubernetes-fleet.io/deleteStage";

/// Releases one revision of a ClusterResourcePlacement in stages.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "ClusterStagedUpdateRun")]
#[kube(status = "RunStatus", shortname = "csur", category = "fleet", category = "fleet-placement")]
#[serde(transparent)]
pub struct ClusterRunSpec(pub RunSpec);

/// Releases one revision of a ResourcePlacement in stages.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "StagedUpdateRun", namespaced)]
#[kube(status = "RunStatus", shortname = "sur", category = "fleet", category = "fleet-placement")]
#[serde(transparent)]
pub struct NamespacedRunSpec(pub RunSpec);

/// A run of either kind.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Run {
    pub metadata: ObjectMeta,
    pub spec: RunSpec,
    #[serde(default)]
    pub status: RunStatus,
}

impl Run {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn placement(&self) -> PlacementId {
        PlacementId { namespace: self.metadata.namespace.clone(), name: self.spec.placement_name.clone() }
    }

    /// Whether some hub has marked it as planned. A copy under another name has not been.
    pub fn was_planned(&self) -> bool {
        annotation(&self.metadata, keys::PLANNED_AS) == Some(self.name())
    }

    /// Whether its status says that it has succeeded or failed.
    pub fn has_ended(&self) -> bool {
        condition::find(&self.status.conditions, "Succeeded").is_some()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunSpec {
    /// The placement to release.
    #[schemars(length(max = 255))]
    pub placement_name: String,
    /// The index of the resource snapshot to release. With none, what the hub holds now.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub resource_snapshot_index: String,
    /// The strategy whose stages the run goes through.
    pub staged_rollout_strategy_name: String,
    /// `Initialize` plans the run, `Run` carries it out, and `Stop` starts no further cluster.
    #[serde(default)]
    pub state: RunState,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum RunState {
    #[default]
    Initialize,
    Run,
    Stop,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RunStatus {
    /// The index of the placement's scheduling policy snapshot when the run was planned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_snapshot_index_used: Option<String>,
    /// How many clusters the placement had picked when the run was planned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub policy_observed_cluster_count: Option<i64>,
    /// The index of the resource snapshot that the run releases.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_snapshot_index_used: Option<String>,
    /// The apply strategy that it releases with the objects.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applied_strategy: Option<ApplyStrategy>,
    /// The strategy as it was when the run was planned. Later edits do not reach the run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub staged_update_strategy_snapshot: Option<StrategySpec>,
    /// How each stage stands, in their order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stages_status: Vec<StageStatus>,
    /// The last stage, which withdraws the placement from clusters that are no longer picked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deletion_stage_status: Option<StageStatus>,
    /// `Initialized`, `Progressing` and `Succeeded`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StageStatus {
    /// The stage's name.
    pub stage_name: String,
    /// Its clusters, in the order in which they start.
    pub clusters: Vec<ClusterUpdate>,
    /// How the approval before it stands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub before_stage_task_status: Vec<TaskStatus>,
    /// How the approval and the timed wait after it stand.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub after_stage_task_status: Vec<TaskStatus>,
    /// When it opened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_time: Option<Time>,
    /// When its clusters and its tasks were done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_time: Option<Time>,
    /// `Progressing` and `Succeeded`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClusterUpdate {
    /// The MemberCluster's name.
    pub cluster_name: String,
    /// The snapshots of the ResourceOverrides that the cluster gets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resource_override_snapshots: Vec<NamespacedName>,
    /// The snapshots of the ClusterResourceOverrides that the cluster gets.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cluster_resource_override_snapshots: Vec<String>,
    /// `Started` and `Succeeded`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TaskStatus {
    /// `Approval` or `TimedWait`.
    #[serde(rename = "type")]
    pub task_type: TaskType,
    /// For `Approval`: the request to approve.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approval_request_name: Option<String>,
    /// Whether the request was created and approved, or the wait has ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}
