//! What every policy is, whichever hooks it has.

use serde::de::DeserializeOwned;

use crate::Result;

/// A policy, deserialised from its settings before each call.
///
/// Put `#[serde(deny_unknown_fields)]` on the type, so that a misspelt setting is refused when the policy loads.
pub trait Policy: DeserializeOwned {
    /// The name that `leeway policy inspect` shows.
    const NAME: &str;

    /// Refuses settings that parse but make no sense. Runs when the policy loads.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The kinds on the member that `tolerate` reads.
    fn related(&self) -> Vec<RelatedKind> {
        Vec::new()
    }
}

/// A kind whose objects `tolerate` is given.
#[derive(Clone, Debug, PartialEq)]
pub struct RelatedKind {
    /// Such as `autoscaling/v2`.
    pub api_version: String,
    /// Such as `HorizontalPodAutoscaler`.
    pub kind: String,
}
