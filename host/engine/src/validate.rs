//! Checks a placement as KubeFleet's webhook would.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use leeway_api::placement::{Placement, PlacementPolicy, PlacementType, TolerationOperator};
use leeway_api::selector::ClusterSelectorTerm;
use leeway_api::strategy::{ApplyType, RolloutStrategy};

use crate::controls::Controls;
use crate::rollout;

/// The name becomes a label's value.
const LONGEST_NAME: usize = 63;

/// Says what is wrong with the first field that is.
pub fn placement(placement: &Placement) -> Result<(), String> {
    let spec = &placement.spec;
    if let Some(problem) = &placement.unreadable {
        return Err(format!("its spec cannot be read: {problem}"));
    }
    require(placement.id().name.len() <= LONGEST_NAME, "metadata.name is longer than 63 characters")?;
    require((1..=100).contains(&spec.resource_selectors.len()), "resourceSelectors needs 1 to 100 entries")?;
    for selector in &spec.resource_selectors {
        let both = !selector.name.is_empty() && selector.label_selector.is_some();
        require(!both, "a resource selector takes a name or a labelSelector, not both")?;
        selector.label_selector.iter().try_for_each(label_selector)?;
    }
    Controls::of(placement)?;
    leeway_api::drift::requests_of(&placement.metadata)?;
    policy(&spec.policy())?;
    strategy(&spec.strategy())
}

pub fn label_selector(selector: &LabelSelector) -> Result<(), String> {
    let as_policies_read_it =
        serde_json::from_value::<leeway_sdk::selector::LabelSelector>(serde_json::json!(selector));
    as_policies_read_it.map_err(Into::into).and_then(|selector| selector.check()).map_err(|error| error.to_string())
}

fn policy(policy: &PlacementPolicy) -> Result<(), String> {
    let is = |placement_type| policy.placement_type == placement_type;
    require(
        is(PlacementType::PickN) == policy.number_of_clusters.is_some(),
        "numberOfClusters goes with PickN, which needs it",
    )?;
    require(policy.number_of_clusters.is_none_or(|number| number >= 0), "numberOfClusters is negative")?;
    require(is(PlacementType::PickFixed) || policy.cluster_names.is_empty(), "clusterNames goes with PickFixed alone")?;
    require(is(PlacementType::PickN) || policy.preferred().is_empty(), "preferred affinity goes with PickN alone")?;
    let filters = policy.affinity.is_some() || !policy.tolerations.is_empty();
    require(!(is(PlacementType::PickFixed) && filters), "PickFixed takes no affinity and no tolerations")?;
    for toleration in &policy.tolerations {
        match toleration.operator {
            TolerationOperator::Exists => {
                require(toleration.value.is_empty(), "a toleration with Exists takes no value")
            }
            TolerationOperator::Equal => require(!toleration.key.is_empty(), "a toleration with Equal needs a key"),
        }?;
    }
    policy.required().iter().chain(policy.preferred().iter().map(|preferred| &preferred.preference)).try_for_each(term)
}

fn term(term: &ClusterSelectorTerm) -> Result<(), String> {
    term.label_selector.iter().try_for_each(label_selector)
}

fn strategy(strategy: &RolloutStrategy) -> Result<(), String> {
    if let Some(apply) = strategy.apply_strategy.as_ref().filter(|apply| apply.server_side_apply_config.is_some()) {
        require(
            apply.apply_type == ApplyType::ServerSideApply,
            "serverSideApplyConfig goes with ServerSideApply alone",
        )?;
    }
    let mut bounds = strategy.rolling_update.iter().flat_map(|rolling| [&rolling.max_unavailable, &rolling.max_surge]);
    require(
        bounds.all(|bound| rollout::resolve(bound, 1).is_some()),
        "maxUnavailable and maxSurge take a number or a percentage",
    )
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}
