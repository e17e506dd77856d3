//! What a policy requires of a cluster's name, labels, properties and taints.

use kube::core::{Selector, SelectorExt};
use leeway_api::cluster::{MemberCluster, Taint};
use leeway_api::placement::{PlacementPolicy, PlacementType, Toleration, TolerationOperator};
use leeway_api::selector::{PropertyOperator, PropertyRequirement};
use leeway_sdk::Quantity;

use super::Rejection;
use crate::Cluster;

/// A policy's names or required terms, prepared once for a whole fleet.
pub struct Filter {
    /// For `PickFixed`.
    names: Option<Vec<String>>,
    terms: Vec<Term>,
}

struct Term {
    /// None if it is invalid, and so fits nothing.
    labels: Option<Selector>,
    properties: Vec<PropertyRequirement>,
}

impl Filter {
    pub fn of(policy: &PlacementPolicy) -> Self {
        let terms = policy.required().iter().map(|term| Term {
            labels: Selector::try_from(term.label_selector.clone().unwrap_or_default()).ok(),
            properties: term.property_selector.iter().flat_map(|it| it.match_expressions.clone()).collect(),
        });
        let names = (policy.placement_type == PlacementType::PickFixed).then(|| policy.cluster_names.clone());
        Self { names, terms: terms.collect() }
    }

    pub fn reads_properties(&self) -> bool {
        self.terms.iter().any(|term| !term.properties.is_empty())
    }

    /// Whether the cluster would pass with the right properties.
    pub fn fits_labels(&self, cluster: &Cluster) -> bool {
        match &self.names {
            Some(names) => names.contains(&cluster.name),
            None => self.terms.is_empty() || self.terms_for(cluster).next().is_some(),
        }
    }

    pub fn check(&self, cluster: &Cluster, member: &MemberCluster) -> Result<(), Rejection> {
        self.check_again(cluster, member, None)
    }

    /// A cluster is not asked again for what it showed under the `earlier` policy. Its free CPU may since have gone to
    /// this very placement, and an edit elsewhere in the policy must not remove it for that.
    pub(super) fn check_again(
        &self,
        cluster: &Cluster,
        member: &MemberCluster,
        earlier: Option<&PlacementPolicy>,
    ) -> Result<(), Rejection> {
        if !self.fits_labels(cluster) {
            return Err(if self.names.is_some() { Rejection::NotNamed } else { Rejection::Labels });
        }
        let earlier = earlier.map(Self::of);
        // Nothing records which term it met. If it meets none of them now, it may have been any.
        let is_met = |term: &&Term| term.properties.iter().all(|required| check_property(required, member).is_ok());
        let (met, others): (Vec<_>, Vec<_>) = earlier.iter().flat_map(|it| it.terms_for(cluster)).partition(is_met);
        let passed = if met.is_empty() { others } else { met };
        let check = |required: &PropertyRequirement| {
            let was_shown = passed.iter().any(|term| term.properties.contains(required));
            if was_shown { Ok(()) } else { check_property(required, member) }
        };
        self.terms_for(cluster).map(|term| term.properties.iter().try_for_each(check)).min().unwrap_or(Ok(()))
    }

    fn terms_for(&self, cluster: &Cluster) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| term.labels.as_ref().is_some_and(|labels| labels.matches(&cluster.labels)))
    }
}

/// None if the member does not report the property, or not as a quantity.
pub(super) fn reading(member: &MemberCluster, name: &str) -> Option<Quantity> {
    member.status.as_ref()?.property(name)?.parse().ok()
}

fn check_property(required: &PropertyRequirement, member: &MemberCluster) -> Result<(), Rejection> {
    let PropertyRequirement { name, operator, values } = required;
    let reading = reading(member, name).ok_or_else(|| Rejection::NoReading(name.clone()))?;
    let (holds, words): (fn(&Quantity, &Quantity) -> bool, &str) = match operator {
        PropertyOperator::Gt => (Quantity::gt, "more than"),
        PropertyOperator::Ge => (Quantity::ge, "at least"),
        PropertyOperator::Lt => (Quantity::lt, "less than"),
        PropertyOperator::Le => (Quantity::le, "at most"),
        PropertyOperator::Eq => (Quantity::eq, "exactly"),
        PropertyOperator::Ne => (Quantity::ne, "other than"),
    };
    let value = values.first().map_or("", String::as_str);
    if value.parse().is_ok_and(|value| holds(&reading, &value)) {
        return Ok(());
    }
    Err(Rejection::Property { name: name.clone(), wanted: format!("{words} {value}") })
}

pub fn tolerates(policy: &PlacementPolicy, taint: &Taint) -> bool {
    policy.tolerations.iter().any(|Toleration { key, operator, value, .. }| match operator {
        TolerationOperator::Exists => key.is_empty() || *key == taint.key,
        TolerationOperator::Equal => *key == taint.key && *value == taint.value,
    })
}
