//! Finds the property selectors and sorters that no cluster could meet. The chart's admission policy does the same.

use leeway_api::cluster::RESOURCE_PROPERTY_PREFIX;
use leeway_api::selector::PropertyOperator::{self, Eq, Ge, Gt, Le, Lt, Ne};
use leeway_api::selector::{PropertyRequirement, PropertySelector};
use leeway_sdk::Quantity;

pub fn name(name: &str) -> Result<(), String> {
    let Some(resource) = name.strip_prefix(RESOURCE_PROPERTY_PREFIX) else { return Ok(()) };
    match resource.split_once('-') {
        Some(("total" | "allocatable" | "available", _)) => Ok(()),
        _ => Err(format!(
            "the property {name} must go on with total-, allocatable- or available- after {RESOURCE_PROPERTY_PREFIX}"
        )),
    }
}

pub fn selector(selector: &PropertySelector) -> Result<(), String> {
    let comparisons: Vec<Comparison> =
        selector.match_expressions.iter().map(Comparison::of).collect::<Result<_, _>>()?;
    match comparisons.iter().find(|one| comparisons.iter().any(|other| one.excludes(other))) {
        Some(one) => Err(format!("in a propertySelector, the expressions on {} contradict each other", one.name)),
        None => Ok(()),
    }
}

struct Comparison<'a> {
    name: &'a str,
    operator: PropertyOperator,
    value: Quantity,
}

impl<'a> Comparison<'a> {
    fn of(requirement: &'a PropertyRequirement) -> Result<Self, String> {
        let property = &requirement.name;
        name(property)?;
        let [value] = &requirement.values[..] else {
            return Err(format!("the property {property} needs one item in values"));
        };
        let value = value.parse().map_err(|problem| format!("in the values of the property {property}, {problem}"))?;
        Ok(Self { name: property, operator: requirement.operator, value })
    }

    /// Whether this, as a lower bound, leaves no value below the other. The caller tries both orders.
    fn excludes(&self, other: &Self) -> bool {
        self.name == other.name
            && match (self.operator, other.operator) {
                (Eq, Ne) => self.value == other.value,
                (Ge | Eq, Le | Eq) => self.value > other.value,
                (Gt | Ge | Eq, Lt | Le | Eq) => self.value >= other.value,
                _ => false,
            }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_expressions_are_refused_exactly_if_no_value_meets_both() {
        let meets = |value: i32, (operator, bound): (PropertyOperator, i32)| match operator {
            Gt => value > bound,
            Ge => value >= bound,
            Lt => value < bound,
            Le => value <= bound,
            Eq => value == bound,
            Ne => value != bound,
        };
        let all: Vec<_> =
            [Gt, Ge, Lt, Le, Eq, Ne].into_iter().flat_map(|operator| [(operator, 2), (operator, 4)]).collect();
        for pair in all.iter().flat_map(|one| all.iter().map(move |other| [*one, *other])) {
            let expressions = pair.map(|(operator, bound)| PropertyRequirement {
                name: "nodes".into(),
                operator,
                values: vec![bound.to_string()],
            });
            let can_be_met = (1..=5).any(|value| pair.iter().all(|expression| meets(value, *expression)));
            assert_eq!(
                selector(&PropertySelector { match_expressions: expressions.into() }).is_ok(),
                can_be_met,
                "{pair:?}"
            );
        }
    }
}
