//! ApprovalRequest: the hub's question whether a run may go on.

use kube::CustomResource;
use kube::api::ObjectMeta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::condition::{self, Condition};

/// The condition that a person sets.
pub const APPROVED: &str = "Approved";
/// The condition that the hub adds. After that the approval cannot be taken back.
pub const APPROVAL_ACCEPTED: &str = "ApprovalAccepted";

/// Asks for the approval of one stage of a ClusterStagedUpdateRun.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "ClusterApprovalRequest")]
#[kube(status = "ApprovalStatus", shortname = "careq", category = "fleet", category = "fleet-placement")]
#[serde(transparent)]
pub struct ClusterApprovalSpec(pub ApprovalSpec);

/// Asks for the approval of one stage of a StagedUpdateRun.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "placement.kubernetes-fleet.io", version = "v1beta1", kind = "ApprovalRequest", namespaced)]
#[kube(status = "ApprovalStatus", shortname = "areq", category = "fleet", category = "fleet-placement")]
#[serde(transparent)]
pub struct NamespacedApprovalSpec(pub ApprovalSpec);

/// A request of either kind.
#[derive(Clone, Debug, Deserialize, PartialEq)]
pub struct Approval {
    pub metadata: ObjectMeta,
    pub spec: ApprovalSpec,
    #[serde(default)]
    pub status: ApprovalStatus,
}

impl Approval {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn is_approved(&self) -> bool {
        condition::find(&self.status.conditions, APPROVED)
            .is_some_and(|it| it.status == "True" && it.observed_generation == self.metadata.generation)
    }

    pub fn is_accepted(&self) -> bool {
        condition::is_true(&self.status.conditions, APPROVAL_ACCEPTED)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ApprovalSpec {
    /// The run's name.
    pub parent_stage_rollout: String,
    /// The name of the stage that the approval comes before or after.
    pub target_stage: String,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ApprovalStatus {
    /// To approve, set `Approved` to True, with the request's generation as `observedGeneration`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}

/// Whether a task comes before its stage or after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum When {
    Before,
    After,
}

impl When {
    pub fn word(self) -> &'static str {
        match self {
            Self::Before => "before",
            Self::After => "after",
        }
    }

    /// A stage's name has no dash, so no two requests get the same.
    pub fn request_name(self, run: &str, stage: &str) -> String {
        format!("{run}-{}-{stage}", self.word())
    }
}
