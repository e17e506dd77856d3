//! KubeFleet's semantics: overrides, comparison, the decision to apply or take over, and health. First in every chain.

mod action;
mod compare;
mod fallback;
mod health;
mod overrides;
mod takeover;
mod version;

use leeway_sdk::Policy;

/// It has no settings: placements and overrides say everything.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Fleet {}

impl Policy for Fleet {
    const NAME: &str = "fleet";
}

leeway_sdk::export!(Fleet: render, drift, takeover, health);
