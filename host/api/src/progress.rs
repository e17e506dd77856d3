//! What a placement's status says of its rollout, beside KubeFleet's conditions.

use crate::condition::{self, Condition};

/// Its reason is a [`Phase`]. Its message begins with the revision, and names any cluster and object that are in the way.
pub const PROGRESSING: &str = "Progressing";
/// True while no cluster may get anything new.
pub const PAUSED: &str = "Paused";
/// True while an earlier revision is delivered in place of the latest.
pub const ROLLED_BACK: &str = "RolledBack";
/// Its reason for a rollback that the hub began. The message then begins with the revision that failed.
pub const AUTO_ROLLBACK: &str = "AutoRollback";
/// Its message begins with the revision that was the latest then, and ends with the last
/// [`keys::REFRESH`](crate::keys::REFRESH) that the hub has answered.
pub const REFRESHED: &str = "Refreshed";

/// The revision with which a condition's message begins.
pub fn revision_of(condition: &Condition) -> Option<i64> {
    condition.message.strip_prefix("revision ")?.split(' ').next()?.parse().ok()
}

/// How many clusters a `Progressing` message says are ready, and of how many.
pub fn counts_of(condition: &Condition) -> Option<(usize, usize)> {
    match condition.message.splitn(9, ' ').collect::<Vec<_>>()[..] {
        ["revision", _, "is", _, _, ready, "of", all, _] => ready.parse().ok().zip(all.parse().ok()),
        _ => None,
    }
}

/// The last refresh that the hub has answered; 0 if none.
pub fn refreshed(conditions: &[Condition]) -> u64 {
    condition::find(conditions, REFRESHED).and_then(|it| it.message.rsplit(' ').next()?.parse().ok()).unwrap_or(0)
}

/// Where a rollout stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    RollingOut,
    /// A stage is in its timed wait, or the revision waits for a user to start a run.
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
