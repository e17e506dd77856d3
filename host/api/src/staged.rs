//! KubeFleet's staged updates: a strategy names the stages, a run takes one revision through them, and an approval
//! request asks a person to let it go on. Each kind has a namespaced form and a cluster-scoped one.

mod approval;
mod run;
mod strategy;

pub use approval::{APPROVAL_ACCEPTED, APPROVED, Approval, ApprovalRequest, ApprovalSpec, ApprovalStatus};
pub use approval::{ClusterApprovalRequest, When};
pub use run::{ClusterStagedUpdateRun, ClusterUpdate, DELETE_STAGE, Run, RunSpec, RunState, RunStatus};
pub use run::{StageStatus, StagedUpdateRun, TaskStatus};
pub use strategy::{ClusterStagedUpdateStrategy, StageSpec, StagedUpdateStrategy, Strategy, StrategySpec};
pub use strategy::{Task, TaskType};
