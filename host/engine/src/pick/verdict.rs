//! Why a cluster is or is not picked, in the words that status and `render --explain` share.

use std::fmt;

use leeway_api::schedule::{PickReason, Score};

/// A cluster that `PickN` picks has a score.
pub type Verdict = Result<Option<Score>, Rejection>;

/// The nearest miss comes first. None has a member's readings, so that status does not change with each heartbeat.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Rejection {
    /// With the `topologyKey`.
    Skew(String),
    Evicted,
    Draining,
    Unreachable,
    Namespace,
    /// With its key.
    Taint(String),
    Property {
        name: String,
        wanted: String,
    },
    /// The member gives no quantity for the property of this name.
    NoReading(String),
    Outranked,
    Confined,
    Leaving,
    /// `PickFixed` names a cluster that is no member.
    Missing,
    Labels,
    NotNamed,
}

impl fmt::Display for Rejection {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Skew(key) => write!(formatter, "it would pass maxSkew for {key}"),
            Self::Evicted => formatter.write_str("it was evicted, and its objects are still being removed"),
            Self::Draining => formatter.write_str("it is drained"),
            Self::Unreachable => formatter.write_str("it has not joined, or has not been healthy for five minutes"),
            Self::Namespace => formatter.write_str("it lacks the placement's namespace"),
            Self::Taint(key) => write!(formatter, "its taint {key} is not tolerated"),
            Self::Property { name, wanted } => write!(formatter, "its {name} must be {wanted}"),
            Self::NoReading(name) => write!(formatter, "it reports no quantity as {name}"),
            Self::Outranked => formatter.write_str("numberOfClusters is reached with others"),
            Self::Confined => formatter.write_str("the namespace's PlacementConfinement leaves it out"),
            Self::Leaving => formatter.write_str("it is leaving the fleet"),
            Self::Missing => formatter.write_str("there is no such member"),
            Self::Labels => formatter.write_str("its labels meet no required term"),
            Self::NotNamed => formatter.write_str("it is not in clusterNames"),
        }
    }
}

pub fn why_picked(reason: PickReason, score: Option<Score>) -> String {
    match (reason, score.unwrap_or_default()) {
        (PickReason::Named, _) => "it is in clusterNames".into(),
        (PickReason::Matched, _) => "it qualified".into(),
        (PickReason::Found, _) => "it had the placement already".into(),
        (PickReason::Ranked, Score { affinity, spread: 0 }) => format!("it ranked among the best, scoring {affinity}"),
        (PickReason::Ranked, Score { affinity, spread }) => {
            format!("it ranked among the best, scoring {spread} for spread and {affinity} for affinity")
        }
    }
}
