//! Reads an override's spec, with the checks that KubeFleet leaves to its schema and its webhook.

use std::fmt;

use leeway_sdk::render::Override;
use leeway_sdk::selector::LabelSelector;
use leeway_sdk::{Cluster, Document, Result, pointer};
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::variables::Template;

/// KubeFleet's bound on selectors, on rules, and on a rule's operations.
const MOST_ITEMS: usize = 20;
const MOST_TERMS: usize = 10;

pub struct Rule {
    /// With none, the rule fits no cluster; with an empty list, every cluster.
    terms: Option<Vec<LabelSelector>>,
    pub effect: Effect,
}

pub enum Effect {
    Patch(Vec<Operation>),
    Delete,
}

pub struct Operation {
    pub op: Op,
    pub path: String,
    pub segments: Vec<String>,
    pub value: Template,
    pub has_misspelt_variable: bool,
}

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Op {
    Add,
    Remove,
    Replace,
}

impl fmt::Display for Op {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Op::Add => "add",
            Op::Remove => "remove",
            Op::Replace => "replace",
        })
    }
}

impl Rule {
    pub fn fits(&self, cluster: &Cluster) -> bool {
        let fits = |term: &LabelSelector| term.matches(&cluster.labels);
        self.terms.as_ref().is_some_and(|terms| terms.is_empty() || terms.iter().any(fits))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    placement: Option<PlacementRef>,
    #[serde(alias = "clusterResourceSelectors")]
    resource_selectors: Vec<Target>,
    policy: RuleList,
}

#[derive(Deserialize)]
struct PlacementRef {
    scope: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Target {
    #[serde(default)]
    group: String,
    version: String,
    kind: String,
    #[serde(default)]
    name: String,
    label_selector: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RuleList {
    override_rules: Vec<WrittenRule>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WrittenRule {
    cluster_selector: Option<ClusterSelector>,
    override_type: Option<OverrideType>,
    #[serde(default)]
    json_patch_overrides: Vec<WrittenOperation>,
}

#[derive(Deserialize)]
enum OverrideType {
    JSONPatch,
    Delete,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClusterSelector {
    #[serde(default)]
    cluster_selector_terms: Vec<Term>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Term {
    label_selector: Option<LabelSelector>,
    property_selector: Option<IgnoredAny>,
    property_sorter: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct WrittenOperation {
    op: Op,
    path: String,
    value: Option<Document>,
}

/// The rules of a valid override, or what is wrong with it.
pub fn rules(given: &Override) -> Result<Vec<Rule>> {
    let spec: Spec = serde_json::from_str(given.spec.get())?;
    let scope = spec.placement.and_then(|placement| placement.scope);
    if given.namespace.is_none() && scope.as_deref() == Some("Namespaced") {
        return Err("a cluster override cannot have placement.scope Namespaced".into());
    }
    check_targets(&spec.resource_selectors)?;
    each("rule", spec.policy.override_rules, rule)
}

fn each<T, U>(noun: &str, items: Vec<T>, check: fn(T) -> Result<U>) -> Result<Vec<U>> {
    check_count(noun, items.len())?;
    let numbered = (1..).zip(items);
    numbered.map(|(number, item)| Ok(check(item).map_err(|problem| format!("{noun} {number}: {problem}"))?)).collect()
}

fn check_count(noun: &str, count: usize) -> Result<()> {
    match count {
        1..=MOST_ITEMS => Ok(()),
        _ => Err(format!("it has {count} {noun}s, and needs 1 to {MOST_ITEMS}").into()),
    }
}

fn check_targets(targets: &[Target]) -> Result<()> {
    check_count("selector", targets.len())?;
    for (position, target) in targets.iter().enumerate() {
        let repeats = |other: &Target| {
            (&other.group, &other.version, &other.kind, &other.name)
                == (&target.group, &target.version, &target.kind, &target.name)
        };
        let problem = if target.label_selector.is_some() {
            "has a labelSelector, but an override selects by name"
        } else if target.name.is_empty() {
            "needs a name"
        } else if targets[..position].iter().any(repeats) {
            "repeats an earlier one"
        } else {
            continue;
        };
        return Err(format!("selector {} {problem}", position + 1).into());
    }
    Ok(())
}

fn rule(written: WrittenRule) -> Result<Rule> {
    let effect = match (written.override_type, written.json_patch_overrides) {
        (Some(OverrideType::Delete), operations) if operations.is_empty() => Effect::Delete,
        (Some(OverrideType::Delete), _) => return Err("a Delete rule takes no jsonPatchOverrides".into()),
        (Some(OverrideType::JSONPatch) | None, operations) => Effect::Patch(each("operation", operations, operation)?),
    };
    Ok(Rule { terms: written.cluster_selector.map(terms).transpose()?, effect })
}

fn terms(selector: ClusterSelector) -> Result<Vec<LabelSelector>> {
    if selector.cluster_selector_terms.len() > MOST_TERMS {
        return Err(format!("it has more than {MOST_TERMS} clusterSelectorTerms").into());
    }
    let check = |term: Term| {
        if term.property_selector.is_some() || term.property_sorter.is_some() {
            return Err("an override's term takes no propertySelector or propertySorter".into());
        }
        let labels = term.label_selector.ok_or("each of the clusterSelectorTerms needs a labelSelector")?;
        labels.check().map(|()| labels)
    };
    selector.cluster_selector_terms.into_iter().map(check).collect()
}

fn operation(WrittenOperation { op, path, value }: WrittenOperation) -> Result<Operation> {
    let segments: Vec<String> = pointer::segments(&path).map(String::from).collect();
    let leading: Vec<&str> = segments.iter().take(2).map(String::as_str).collect();
    let problem = match leading[..] {
        _ if !path.starts_with('/') => "the path must start with /",
        _ if segments.iter().any(|segment| segment.trim().is_empty()) => "the path has an empty segment",
        _ if op == Op::Remove && value.is_some() => "remove takes no value",
        ["apiVersion" | "kind" | "status", ..] => "apiVersion, kind and status cannot be overridden",
        ["metadata", ..] if !matches!(leading[1..], ["labels" | "annotations"]) => {
            "of metadata, only labels and annotations can be overridden"
        }
        _ => {
            let value = Template::new(value);
            return Ok(Operation { op, segments, has_misspelt_variable: value.has_misspelt_variable(), value, path });
        }
    };
    Err(format!("{op} {path}: {problem}").into())
}
