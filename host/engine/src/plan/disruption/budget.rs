//! Disruption budgets.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use leeway_api::eviction::DisruptionBudget;
use leeway_api::placement::PlacementPolicy;

use crate::{pick, rollout};

/// How many clusters must stay available, or why the budget allows no disruption at all.
pub fn required(budget: &DisruptionBudget, policy: &PlacementPolicy) -> Result<usize, &'static str> {
    let is_percentage = |bound: &IntOrString| matches!(bound, IntOrString::String(text) if text.ends_with('%'));
    let required = match (&budget.min_available, &budget.max_unavailable, pick::wanted(policy)) {
        (Some(least), None, Some(wanted)) => rollout::resolve(least, wanted),
        // This counts from what the placement asks for. Otherwise evictions in turn could empty it.
        (None, Some(most), Some(wanted)) => rollout::resolve(most, wanted).map(|most| wanted.saturating_sub(most)),
        (Some(least), None, None) if !is_percentage(least) => rollout::resolve(least, 0),
        (Some(_), None, None) | (None, Some(_), None) => {
            return Err(
                "PickAll asks for no number of clusters, so its disruption budget needs a number as minAvailable",
            );
        }
        (None, None, _) | (Some(_), Some(_), _) => None,
    };
    required.ok_or("the disruption budget needs either minAvailable or maxUnavailable, as a number or a percentage")
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, from_value, json};

    use super::*;

    #[test]
    fn a_budget_counts_from_the_number_asked_for_and_rounds_up() {
        let of = |budget: Value, policy: &Value| {
            required(&from_value(budget).unwrap(), &from_value(policy.clone()).unwrap()).ok()
        };
        let (five, all) = (json!({"placementType": "PickN", "numberOfClusters": 5}), json!({}));
        assert_eq!(of(json!({"minAvailable": "50%"}), &five), Some(3));
        assert_eq!(of(json!({"maxUnavailable": "50%"}), &five), Some(2));
        assert_eq!(of(json!({"maxUnavailable": 9}), &five), Some(0));
        assert_eq!(of(json!({"minAvailable": 2}), &all), Some(2));
        for budget in [json!({"minAvailable": "50%"}), json!({"maxUnavailable": 1})] {
            assert_eq!(of(budget, &all), None);
        }
        for budget in [json!({}), json!({"minAvailable": -1}), json!({"minAvailable": 1, "maxUnavailable": 1})] {
            assert_eq!(of(budget, &five), None);
        }
    }
}
