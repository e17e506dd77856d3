//! Refuses the fleet's objects that a hub would refuse at `kubectl apply`, by its CRDs or by the chart's policies.
//!
//! The chart's other checks are made later, by the code that needs them: a placement's when it is validated and
//! selects, and a WasmPolicy's when it loads.

use anyhow::Result;
use leeway_api::placement::{Placement, PlacementType};
use serde_json::Value;

use super::objects::Entry;
use super::schema;
use super::strict::Problem;

/// `placements` are those of the same input.
pub fn check(entry: &Entry, placements: &[Placement]) -> Result<()> {
    let (id, object) = (entry.object.id(), entry.value());
    let spec = &object["spec"];
    let type_of = |name: Option<&str>| {
        let is_named = |it: &&Placement| it.metadata.namespace.is_none() && it.metadata.name.as_deref() == name;
        placements.iter().find(is_named).map(|placement| placement.spec.policy().placement_type)
    };
    let problem = match id.kind.name.as_str() {
        "ClusterResourceOverride" | "ResourceOverride" if removes_with_a_value(spec) => {
            Some("in jsonPatchOverrides, remove takes no value")
        }
        "ClusterResourcePlacementEviction"
            if type_of(spec["placementName"].as_str()) == Some(PlacementType::PickFixed) =>
        {
            Some("its placement is PickFixed; take the cluster out of clusterNames instead")
        }
        "ClusterResourcePlacementDisruptionBudget"
            if type_of(Some(&id.name)) == Some(PlacementType::PickAll) && needs_a_total(spec) =>
        {
            Some(
                "its placement is PickAll, which has no number of clusters to count from; give minAvailable as a number",
            )
        }
        _ => None,
    };
    let checked = schema::check(&id.kind, object).and(problem.map_or(Ok(()), |it| Err(Problem::Invalid(it.into()))));
    checked.map_err(|problem| problem.at(&entry.origin, id))
}

fn removes_with_a_value(spec: &Value) -> bool {
    let rules = spec["policy"]["overrideRules"].as_array().into_iter().flatten();
    let mut operations = rules.flat_map(|rule| rule["jsonPatchOverrides"].as_array().into_iter().flatten());
    operations.any(|operation| operation["op"] == "remove" && !operation["value"].is_null())
}

fn needs_a_total(budget: &Value) -> bool {
    !budget["maxUnavailable"].is_null() || budget["minAvailable"].is_string()
}
