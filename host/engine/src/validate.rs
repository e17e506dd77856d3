//! Finds the placements that cannot be served, since what they mean is not clear.
//!
//! The hub meets these where no rule stopped them: on KubeFleet's CRDs, and among what was stored before a rule came.
//! The CRDs refuse more, such as a cluster that is named twice. A stored placement with only such a fault is served.

mod properties;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use leeway_api::placement::{
    Placement, PlacementPolicy, PlacementSpec, PlacementType, StatusReportingScope, TolerationOperator,
};
use leeway_api::strategy::{ApplyType, ReportBackType, RolloutStrategy};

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
    if spec.status_reporting_scope == StatusReportingScope::NamespaceAccessible && placement.id().namespace.is_none() {
        let namespaces: Vec<_> = spec.resource_selectors.iter().filter(|it| it.kind().is_namespace()).collect();
        require(
            matches!(namespaces[..], [only] if !only.name.is_empty()),
            "statusReportingScope NamespaceAccessible needs one Namespace selector, with a name",
        )?;
    }
    Controls::of(placement)?;
    leeway_api::drift::requests_of(&placement.metadata)?;
    policy(&spec.policy())?;
    affinity(&spec.policy())?;
    strategy(&spec.strategy())?;
    report_back(spec)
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
    let spread = &policy.topology_spread_constraints;
    require(is(PlacementType::PickN) || spread.is_empty(), "topologySpreadConstraints goes with PickN alone")?;
    require(spread.iter().all(|constraint| constraint.max_skew >= 1), "maxSkew must be at least 1")?;
    let filters = policy.affinity.is_some() || !policy.tolerations.is_empty();
    require(!(is(PlacementType::PickFixed) && filters), "PickFixed takes no affinity and no tolerations")?;
    policy.tolerations.iter().try_for_each(|toleration| match toleration.operator {
        TolerationOperator::Exists => require(toleration.value.is_empty(), "a toleration with Exists takes no value"),
        TolerationOperator::Equal => require(!toleration.key.is_empty(), "a toleration with Equal needs a key"),
    })
}

fn affinity(policy: &PlacementPolicy) -> Result<(), String> {
    for term in policy.required() {
        require(term.property_sorter.is_none(), "a propertySorter belongs in a preferred term")?;
        term.label_selector.iter().try_for_each(label_selector)?;
        term.property_selector.iter().try_for_each(properties::selector)?;
    }
    for term in policy.preferred().iter().map(|preferred| &preferred.preference) {
        require(term.property_selector.is_none(), "a propertySelector belongs in a required term")?;
        term.label_selector.iter().try_for_each(label_selector)?;
        term.property_sorter.iter().try_for_each(|sorter| properties::name(&sorter.name))?;
    }
    Ok(())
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

fn report_back(spec: &PlacementSpec) -> Result<(), String> {
    let Some(mirror) = spec.strategy().report_back_strategy.filter(|it| it.report_type == ReportBackType::Mirror)
    else {
        return Ok(());
    };
    let policy = spec.policy();
    let picks_several = match policy.placement_type {
        PlacementType::PickAll => true,
        PlacementType::PickN => policy.number_of_clusters > Some(1),
        PlacementType::PickFixed => policy.cluster_names.len() > 1,
    };
    match mirror.destination.as_deref() {
        Some("WorkAPI") => Ok(()),
        Some("OriginalResource") => require(
            !picks_several,
            "the destination OriginalResource holds one cluster's status: use PickFixed with one name, PickN with 1, or WorkAPI",
        ),
        _ => Err("Mirror needs a destination: OriginalResource or WorkAPI".into()),
    }
}

fn require(holds: bool, otherwise: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(otherwise.to_owned()) }
}
