//! What a placement's status says of its rollout, beside KubeFleet's conditions.

use crate::condition::{self, Condition};

/// Its reason is a [`Phase`]. Its message names the revision, and any cluster and object that are in the way.
pub const PROGRESSING: &str = "Progressing";
/// True while no cluster may get anything new.
pub const PAUSED: &str = "Paused";
/// True while an earlier revision is delivered in place of the latest.
pub const ROLLED_BACK: &str = "RolledBack";

/// Where a rollout stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    RollingOut,
    /// A stage is in its timed wait.
    Waiting,
    WaitingForApproval,
    /// A user has paused the placement or stopped its run, and some cluster is behind.
    Paused,
    /// Nothing has failed, and nothing will move until someone acts: a member is away, or a removal is held.
    Stalled,
    Failed,
    /// Every picked cluster is ready on an earlier revision than the latest.
    RolledBack,
    /// Every picked cluster is ready on the latest revision.
    Complete,
}

impl Phase {
    pub const ALL: [Self; 8] = [
        Self::RollingOut,
        Self::Waiting,
        Self::WaitingForApproval,
        Self::Paused,
        Self::Stalled,
        Self::Failed,
        Self::RolledBack,
        Self::Complete,
    ];

    /// None if the conditions have none, as when the placement cannot be scheduled.
    pub fn of(conditions: &[Condition]) -> Option<Self> {
        let reason = &condition::find(conditions, PROGRESSING)?.reason;
        Self::ALL.into_iter().find(|phase| phase.reason() == *reason)
    }

    pub fn reason(self) -> String {
        format!("{self:?}")
    }
}
