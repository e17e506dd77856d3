//! The hub's record of a staged run. The run's own status only shows it.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::is_default;
use crate::selector::FreeForm;
use crate::staged::{StageSpec, Task, When};
use crate::strategy::ApplyStrategy;

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RunRecord {
    /// The run's name.
    pub name: String,
    /// Empty until the hub has seen the run that it creates.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub uid: String,
    /// Whether the hub started it, for `leeway.dev/staged-strategy`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_automatic: bool,
    /// Whether it has started or ended.
    pub state: RecordState,
    /// Why it has failed.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub problem: String,
    /// The revision that it releases.
    pub revision: i64,
    /// The latest revision when it started. Only a later one makes the hub start a run in its place.
    pub latest: i64,
    /// Whether some cluster had a later revision when it started.
    #[serde(default, skip_serializing_if = "is_default")]
    pub goes_back: bool,
    /// The strategy that its stages came from.
    pub strategy_name: String,
    /// The apply strategy that it releases with the revision.
    #[schemars(with = "FreeForm")]
    pub apply_strategy: ApplyStrategy,
    /// The index of the scheduling policy's snapshot when it was planned.
    pub policy_index: i64,
    /// How many clusters the placement asked for then, or -1 for `PickAll`.
    pub cluster_count: i64,
    /// In the order in which they run.
    pub stages: Vec<StageRecord>,
    /// The clusters that its last stage withdraws.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub leavers: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum RecordState {
    Planned,
    /// A placement has one such run at most.
    Started,
    Succeeded,
    Failed,
}

impl RunRecord {
    pub fn has_ended(&self) -> bool {
        matches!(self.state, RecordState::Succeeded | RecordState::Failed)
    }

    /// Ends it, unless it has ended already.
    pub fn fail(&mut self, problem: &str) {
        if !self.has_ended() {
            self.state = RecordState::Failed;
            problem.clone_into(&mut self.problem);
        }
    }

    pub fn stage_of(&self, cluster: &str) -> Option<&StageRecord> {
        self.stages.iter().find(|stage| stage.clusters.iter().any(|name| name == cluster))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StageRecord {
    /// The stage as its strategy had it when the run was planned.
    #[schemars(with = "FreeForm")]
    pub spec: StageSpec,
    /// In the order in which they start.
    #[serde(default)]
    pub clusters: Vec<String>,
    /// Whether it has no waits or approvals, since it releases nothing new.
    #[serde(default, skip_serializing_if = "is_default")]
    pub skips_tasks: bool,
    /// Whether all of its clusters left while it was open. It then opens again only with another.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_emptied: bool,
    /// How the approval before it stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub before: ApprovalState,
    /// From this moment its clusters may get the revision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub opened: Option<Time>,
    /// Since when its clusters have all been ready, while its timed wait lasts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub healthy_since: Option<Time>,
    /// Whether its timed wait has ended.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_waited: bool,
    /// How the approval after it stands.
    #[serde(default, skip_serializing_if = "is_default")]
    pub after: ApprovalState,
    /// When its clusters and its tasks were done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ended: Option<Time>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum ApprovalState {
    #[default]
    NotAsked,
    Asked,
    Given,
}

impl StageRecord {
    pub fn new(spec: StageSpec) -> Self {
        Self {
            spec,
            clusters: Vec::new(),
            skips_tasks: false,
            was_emptied: false,
            before: ApprovalState::NotAsked,
            opened: None,
            healthy_since: None,
            has_waited: false,
            after: ApprovalState::NotAsked,
            ended: None,
        }
    }

    pub fn tasks(&self, when: When) -> &[Task] {
        match when {
            When::Before => &self.spec.before_stage_tasks,
            When::After => &self.spec.after_stage_tasks,
        }
    }

    pub fn approval(&self, when: When) -> ApprovalState {
        match when {
            When::Before => self.before,
            When::After => self.after,
        }
    }
}
