//! What a placement's status says of its rollout, beside KubeFleet's conditions.
//!
//! KubeFleet's CRDs prune any further field, so the numbers that `leeway rollout` needs are in messages. Each is written
//! and read here.

use crate::condition::{self, Condition};

/// Its reason is a [`Phase`]. Its message begins with the revision, and names any cluster and object that are in the way.
pub const PROGRESSING: &str = "Progressing";
/// True while no cluster may get anything new.
pub const PAUSED: &str = "Paused";
/// True while an earlier revision is delivered in place of the latest.
pub const ROLLED_BACK: &str = "RolledBack";
/// Its reason for a rollback that the hub began. The message then begins with the revision that failed.
pub const AUTO_ROLLBACK: &str = "AutoRollback";
/// Its message is the [`answer`] to the last [`keys::REFRESH`](crate::keys::REFRESH).
pub const REFRESHED: &str = "Refreshed";

const MEANWHILE: &str = "; every cluster is ready on revision ";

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

/// A message about one revision.
pub fn about(revision: i64, words: &str) -> String {
    format!("revision {revision} {words}")
}

/// The revision of a message from [`about`].
pub fn revision_of(condition: &Condition) -> Option<i64> {
    condition.message.strip_prefix("revision ")?.split(' ').next()?.parse().ok()
}

/// Words for [`about`].
pub fn counts(ready: usize, all: usize) -> String {
    format!("is ready on {ready} of {all} clusters")
}

/// The numbers of a message whose words begin with [`counts`].
pub fn counts_of(condition: &Condition) -> Option<(usize, usize)> {
    match condition.message.splitn(9, ' ').collect::<Vec<_>>()[..] {
        ["revision", _, "is", "ready", "on", ready, "of", all, _] => ready.parse().ok().zip(all.parse().ok()),
        _ => None,
    }
}

/// Ends a message about a revision that has yet to be released.
pub fn meanwhile(ready: i64) -> String {
    format!("{MEANWHILE}{ready}")
}

/// The revision of a message that ends with [`meanwhile`].
pub fn ready_meanwhile(condition: &Condition) -> Option<i64> {
    condition.message.rsplit_once(MEANWHILE)?.1.parse().ok()
}

/// The message of `Refreshed`. A placement that cannot be scheduled has no `latest`.
pub fn answer(refresh: u64, latest: Option<i64>) -> String {
    let words = format!("was the latest at refresh {refresh}");
    latest.map_or_else(|| format!("no revision {words}"), |revision| about(revision, &words))
}

/// The last refresh that the hub has answered; 0 if none.
pub fn refreshed(conditions: &[Condition]) -> u64 {
    condition::find(conditions, REFRESHED).and_then(|it| it.message.rsplit(' ').next()?.parse().ok()).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_number_is_read_back_from_its_message() {
        let saying = |message: String| condition::new(REFRESHED, true, "Any", &message, None);
        let counted = saying(about(7, &format!("{}; east: 1 of 9 replicas", counts(2, 5))));
        assert_eq!((revision_of(&counted), counts_of(&counted)), (Some(7), Some((2, 5))));
        assert_eq!(counts_of(&saying(about(7, "failed on east: 1 of 9 replicas are up"))), None);
        for latest in [Some(7), None] {
            let answered = saying(answer(12, latest));
            assert_eq!((revision_of(&answered), refreshed(&[answered])), (latest, 12));
        }
    }
}
