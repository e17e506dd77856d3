//! What schedules and Works store about removals.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Why an object is no longer wanted.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    /// A user deleted it on the hub.
    Deleted,
    PlacementEdited,
    PlacementDeleted,
    /// It or its placement was deleted under `Abandon`, or with `--cascade=orphan`.
    Abandoned,
    /// By an override or a policy.
    Dropped,
    /// A label changed, on it, its Namespace or the cluster.
    Relabelled,
    /// Another Work wants it.
    Moved,
    /// It is still on the hub, but is of a kind that is skipped, or was made by a controller.
    Excluded,
    /// It went with its CRD, or in a restore.
    Unrequested,
    /// A rollback took it away, or had brought it back and has ended.
    RolledBack,
    /// The placement was evicted from the cluster, or a drain took it off.
    Evicted,
    /// The PlacementConfinement of the placement's namespace leaves the cluster out.
    Confined,
    /// It is in a namespace that the member reserves. An applier gives this reason, and no hub.
    Reserved,
    /// A stock hub gives no reasons.
    #[default]
    #[serde(other)]
    Unknown,
}

impl Reason {
    pub fn is_a_users(self) -> bool {
        matches!(self, Self::Deleted | Self::PlacementEdited | Self::PlacementDeleted)
    }

    pub fn may_delete(self) -> bool {
        !matches!(
            self,
            Self::Abandoned | Self::Moved | Self::Excluded | Self::Unrequested | Self::Confined | Self::Reserved
        )
    }

    /// One of the reasons that the WIT lists.
    pub fn for_policies(self) -> Self {
        match self {
            Self::Excluded | Self::Unrequested | Self::Evicted | Self::Confined | Self::Reserved => Self::Unknown,
            Self::RolledBack => Self::Dropped,
            other => other,
        }
    }

    /// One that an agent of version 0.1 knows, and that makes it delete no more than this one would.
    pub fn for_old_agents(self) -> Self {
        match self {
            Self::Excluded | Self::Unrequested | Self::RolledBack | Self::Confined | Self::Reserved => Self::Abandoned,
            Self::Evicted => Self::Unknown,
            other => other,
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Deleted => "it was deleted on the hub",
            Self::PlacementEdited => "the placement was edited",
            Self::PlacementDeleted => "the placement was deleted",
            Self::Abandoned => "it was abandoned",
            Self::Dropped => "an override or a policy drops it",
            Self::Relabelled => "a label changed",
            Self::Moved => "another Work wants it",
            Self::Excluded => "objects like it are no longer placed",
            Self::Unrequested => "no user asked for its removal",
            Self::RolledBack => "a rollback began or ended",
            Self::Evicted => "the placement was evicted or drained",
            Self::Confined => "its namespace is confined to other clusters",
            Self::Reserved => "the member reserves its namespace",
            Self::Unknown => "the hub gave no reason",
        })
    }
}

/// What the guard against mass removals remembers of one placement on one cluster.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default)]
pub struct History {
    /// The most objects that the cluster had during the present run of removals.
    pub peak: usize,
    /// The time of the last removal, in seconds since the Unix epoch.
    pub at: u64,
    /// The last approval that was used. It goes into the next token, so that no token comes twice.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub approved: String,
}
