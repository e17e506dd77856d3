//! StagedUpdateStrategy: the stages that a run goes through.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use kube::api::ObjectMeta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The stages for runs of ClusterResourcePlacements.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "ClusterStagedUpdateStrategy")]
#[kube(shortname = "csus", category = "fleet", category = "fleet-placement")]
#[serde(transparent)]
pub struct ClusterStrategySpec(pub StrategySpec);

/// The stages for runs of the ResourcePlacements in its namespace.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "StagedUpdateStrategy", namespaced)]
#[kube(shortname = "sus", category = "fleet", category = "fleet-placement")]
#[serde(transparent)]
pub struct NamespacedStrategySpec(pub StrategySpec);

/// A strategy of either kind.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Strategy {
    pub metadata: ObjectMeta,
    pub spec: StrategySpec,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct StrategySpec {
    /// In the order in which they run.
    #[schemars(length(max = 31))]
    pub stages: Vec<StageSpec>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StageSpec {
    /// Small letters and digits. It is unique within the strategy.
    pub name: String,
    /// The picked clusters that are in the stage. With none it has no cluster, and with `{}` all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<LabelSelector>,
    /// Clusters start in the order of this label's integer value, and then of their names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sorting_label_key: Option<String>,
    /// How many clusters, or what percentage of the stage, may change at once.
    #[serde(default = "one")]
    pub max_concurrency: IntOrString,
    /// An approval that the stage needs before it opens.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 1))]
    pub before_stage_tasks: Vec<Task>,
    /// An approval, a timed wait or both. They begin when the stage's clusters are ready.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 2))]
    pub after_stage_tasks: Vec<Task>,
}

fn one() -> IntOrString {
    IntOrString::Int(1)
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Task {
    /// `Approval` waits for a person, and `TimedWait` for `waitTime`.
    #[serde(rename = "type")]
    pub task_type: TaskType,
    /// For `TimedWait`: how long the stage must stay healthy, such as `1h30m`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wait_time: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum TaskType {
    TimedWait,
    Approval,
}
