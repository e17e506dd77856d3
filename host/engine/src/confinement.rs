//! Which clusters a namespace's placements may have.

use kube::ResourceExt;
use kube::core::{Selector, SelectorExt};
use leeway_api::confinement::PlacementConfinement;

use crate::Cluster;

/// The default is that of a placement with no PlacementConfinement, and admits every cluster.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Confinement(Selector);

impl Confinement {
    pub fn of(given: &PlacementConfinement) -> Result<Self, String> {
        let invalid = |problem: &str| Self::problem(&given.name_any(), problem);
        let selector = Selector::try_from(given.spec.clusters.clone()).map_err(|error| invalid(&error.to_string()))?;
        // An API server drops a misspelt field, and what is left must not read as "every cluster".
        if selector.selects_all() {
            return Err(invalid("its clusters have no matchLabels or matchExpressions"));
        }
        Ok(Self(selector))
    }

    /// Why nothing is delivered for a namespace whose PlacementConfinement cannot be used.
    pub fn problem(namespace: &str, cause: &str) -> String {
        format!("PlacementConfinement {namespace} is invalid, so nothing is delivered until it is corrected: {cause}")
    }

    pub fn admits(&self, cluster: &Cluster) -> bool {
        self.0.matches(&cluster.labels)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn confinement(clusters: Value) -> Result<Confinement, String> {
        let spec = serde_json::from_value(json!({"clusters": clusters})).unwrap();
        Confinement::of(&PlacementConfinement::new("shop", spec))
    }

    #[test]
    fn a_cluster_is_admitted_by_its_labels_or_where_there_is_no_confinement() {
        let only_east = confinement(json!({"matchLabels": {"kubernetes-fleet.io/member-name": "east"}})).unwrap();
        assert!(only_east.admits(&Cluster::named("east")));
        assert!(!only_east.admits(&Cluster::named("west")));
        assert!(Confinement::default().admits(&Cluster::named("west")));
    }

    #[test]
    fn a_selector_that_is_empty_or_wrong_is_an_error() {
        let unknown_operator = json!({"matchExpressions": [{"key": "env", "operator": "Is", "values": ["dev"]}]});
        for clusters in [json!({}), json!({"matchLabels": {}, "matchExpressions": []}), unknown_operator] {
            assert!(confinement(clusters).unwrap_err().starts_with("PlacementConfinement shop is invalid"));
        }
    }
}
