//! Kubernetes label selectors.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Result;

/// Selects by labels. An empty selector matches everything.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LabelSelector {
    match_labels: BTreeMap<String, String>,
    match_expressions: Vec<Requirement>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Requirement {
    key: String,
    operator: String,
    #[serde(default)]
    values: Vec<String>,
}

impl LabelSelector {
    /// Refuses an unknown operator, or values that do not suit their operator.
    pub fn check(&self) -> Result<()> {
        for Requirement { key, operator, values } in &self.match_expressions {
            let problem = match (operator.as_str(), values.is_empty()) {
                ("In" | "NotIn", false) | ("Exists" | "DoesNotExist", true) => continue,
                ("In" | "NotIn", true) => "needs values",
                ("Exists" | "DoesNotExist", false) => "takes no values",
                _ => "is not In, NotIn, Exists or DoesNotExist",
            };
            return Err(format!("operator {operator:?} on label {key:?} {problem}").into());
        }
        Ok(())
    }

    /// Whether the labels meet every requirement. One that [`check`](Self::check) refuses is never met.
    pub fn matches(&self, labels: &BTreeMap<String, String>) -> bool {
        self.match_labels.iter().all(|(key, value)| labels.get(key) == Some(value))
            && self.match_expressions.iter().all(|requirement| requirement.is_met(labels.get(&requirement.key)))
    }
}

impl Requirement {
    fn is_met(&self, value: Option<&String>) -> bool {
        let listed = value.is_some_and(|value| self.values.contains(value));
        match self.operator.as_str() {
            "In" => listed,
            "NotIn" => !listed && !self.values.is_empty(),
            "Exists" => value.is_some(),
            "DoesNotExist" => value.is_none(),
            _ => false,
        }
    }
}
