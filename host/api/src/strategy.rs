//! How a placement rolls out, applies and deletes.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RolloutStrategy {
    #[serde(default, rename = "type")]
    pub rollout_type: RolloutType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rolling_update: Option<RollingUpdate>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apply_strategy: Option<ApplyStrategy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delete_strategy: Option<DeleteStrategy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub report_back_strategy: Option<ReportBackStrategy>,
}

impl RolloutStrategy {
    pub fn abandons(&self) -> bool {
        self.delete_strategy.as_ref().is_some_and(|delete| delete.propagation_policy == Propagation::Abandon)
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum RolloutType {
    #[default]
    RollingUpdate,
    // Only staged runs change its clusters.
    External,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RollingUpdate {
    /// How many clusters, or what percentage, may be unavailable while they change.
    #[schemars(extend("pattern" = "^((100|[0-9]{1,2})%|[0-9]+)$"))]
    pub max_unavailable: IntOrString,
    /// How many clusters, or what percentage, may be added beyond the target number.
    #[schemars(extend("pattern" = "^((100|[0-9]{1,2})%|[0-9]+)$"))]
    pub max_surge: IntOrString,
    /// How long to wait on a cluster that holds objects whose availability cannot be tracked.
    #[schemars(range(min = 0))]
    pub unavailable_period_seconds: i64,
}

impl Default for RollingUpdate {
    fn default() -> Self {
        let quarter = IntOrString::String("25%".into());
        Self { max_unavailable: quarter.clone(), max_surge: quarter, unavailable_period_seconds: 60 }
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ApplyStrategy {
    #[serde(rename = "type")]
    pub apply_type: ApplyType,
    pub comparison_option: Comparison,
    pub when_to_apply: WhenToApply,
    pub when_to_take_over: WhenToTakeOver,
    pub allow_co_ownership: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub server_side_apply_config: Option<ServerSideApplyConfig>,
}

impl ApplyStrategy {
    pub fn only_reports(&self) -> bool {
        self.apply_type == ApplyType::ReportDiff
    }

    /// `earlier`, with those of this strategy's changes that can only mean fewer writes.
    pub fn no_bolder_than(self, earlier: &Self) -> Self {
        match (self.only_reports(), earlier.only_reports()) {
            (true, _) => self,
            (false, true) => earlier.clone(),
            (false, false) => Self {
                when_to_apply: self.when_to_apply.max(earlier.when_to_apply),
                when_to_take_over: self.when_to_take_over.max(earlier.when_to_take_over),
                allow_co_ownership: self.allow_co_ownership && earlier.allow_co_ownership,
                ..earlier.clone()
            },
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum ApplyType {
    #[default]
    ClientSideApply,
    ServerSideApply,
    ReportDiff,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Comparison {
    #[default]
    PartialComparison,
    FullComparison,
}

// From the boldest to the most cautious.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
pub enum WhenToApply {
    #[default]
    Always,
    IfNotDrifted,
}

// From the boldest to the most cautious.
#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, Ord, PartialEq, PartialOrd, Serialize)]
pub enum WhenToTakeOver {
    #[default]
    Always,
    IfNoDiff,
    Never,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ServerSideApplyConfig {
    #[serde(default)]
    pub force: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeleteStrategy {
    #[serde(default)]
    pub propagation_policy: Propagation,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Propagation {
    Abandon,
    #[default]
    Delete,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ReportBackStrategy {
    #[serde(default, rename = "type")]
    pub report_type: ReportBackType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum ReportBackType {
    #[default]
    Disabled,
    Mirror,
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    #[test]
    fn only_changes_towards_caution_pass() {
        let strategy = |given: Value| from_value::<ApplyStrategy>(given).unwrap();
        let earlier = strategy(json!({"type": "ServerSideApply", "comparisonOption": "FullComparison"}));
        let mixed = strategy(
            json!({"serverSideApplyConfig": {"force": true}, "allowCoOwnership": true, "whenToTakeOver": "Never"}),
        );
        assert_eq!(
            mixed.no_bolder_than(&earlier),
            ApplyStrategy { when_to_take_over: WhenToTakeOver::Never, ..earlier.clone() }
        );
        assert!(strategy(json!({"type": "ReportDiff"})).no_bolder_than(&earlier).only_reports());
    }
}
