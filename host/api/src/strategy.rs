//! How a placement rolls out, applies and deletes.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RolloutStrategy {
    /// `RollingUpdate` brings each revision to a few clusters at a time. With `External`, only staged runs do.
    #[serde(default, rename = "type")]
    pub rollout_type: RolloutType,
    /// The pace of a rolling update.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rolling_update: Option<RollingUpdate>,
    /// How objects are written to a member, and what happens to drift and to objects that were there first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub apply_strategy: Option<ApplyStrategy>,
    /// What happens to the placed objects when the placement is deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delete_strategy: Option<DeleteStrategy>,
    /// Whether the status that objects have on members is copied to the hub.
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
    pub max_unavailable: IntOrString,
    /// How many clusters, or what percentage, may be added beyond the target number.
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
    /// `ClientSideApply` overwrites others' edits to our fields, `ServerSideApply` reports them as conflicts, and
    /// `ReportDiff` only reports differences.
    #[serde(rename = "type")]
    pub apply_type: ApplyType,
    /// `PartialComparison` compares the fields that the manifest sets, and `FullComparison` every field.
    pub comparison_option: Comparison,
    /// `Always` repairs drift. `IfNotDrifted` reports it, until a new version of the manifest overwrites it.
    pub when_to_apply: WhenToApply,
    /// Whether an object that was there first is adopted: `Always`, `IfNoDiff` from the manifest, or `Never`.
    pub when_to_take_over: WhenToTakeOver,
    /// Whether an object may have another owner. Two placements never share one.
    pub allow_co_ownership: bool,
    /// For `ServerSideApply`.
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
    /// Whether to take fields from other managers, and so have no conflicts.
    #[serde(default)]
    pub force: bool,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DeleteStrategy {
    /// `Delete` removes them from the members, but keeps volumes and what holds foreign objects. `Abandon` leaves all.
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
    /// `Mirror` copies the status of each applied object to the hub.
    #[serde(default, rename = "type")]
    pub report_type: ReportBackType,
    /// For `Mirror`: `WorkAPI` puts each status in the Work, and `OriginalResource` also on the hub's own object.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub destination: Option<String>,
}

impl ReportBackStrategy {
    pub fn mirrors(&self) -> bool {
        self.report_type == ReportBackType::Mirror
    }

    pub fn reaches_originals(&self) -> bool {
        self.mirrors() && self.destination.as_deref() == Some("OriginalResource")
    }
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
