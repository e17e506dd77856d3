//! Runs a placement's objects through the `render` chain, for many clusters at a time.

mod batch;
mod meter;
mod shadow;
pub mod targeting;

use std::collections::BTreeSet;

use leeway_api::ObjectId;
use leeway_api::overrides::Override;
use leeway_api::placement::PlacementId;
use leeway_sandbox::HookName;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::envelope::Item;
use crate::policy::{Chain, Policy};
use crate::revision::{Hold, Holds};
use crate::{Cluster, Object};
use batch::{Batch, Outcome, Target};
pub use meter::Allowance;
use meter::{Meter, Stopwatch};
pub use shadow::compare;

/// What is the same for every cluster.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub placement: Option<&'a PlacementId>,
    pub items: &'a [Item],
    /// Any overrides; those that do not fit the placement are passed over.
    pub overrides: &'a [&'a Override],
    pub chain: &'a Chain,
    /// Whether to find out what set each field.
    pub explain: bool,
}

/// The decision for one cluster.
#[derive(Clone, Debug, Default)]
pub struct Rendered {
    pub items: Vec<Item>,
    /// Indexes into the job's overrides: those with a rule that fitted, or that is aimed at an object which is held.
    pub overrides: BTreeSet<usize>,
    pub warnings: Vec<Warning>,
    /// With `explain`: each change, in the order in which it was made.
    pub edits: Vec<Edit>,
    /// What failed. The items leave those namespaces out.
    pub holds: Holds,
    /// The size of the objects that the chain changed. The others share their text with the hub's.
    pub changed_bytes: usize,
}

/// What a policy warns of.
#[derive(Clone, Debug)]
pub struct Warning {
    /// The override that the policy's sentence starts with, or else the object.
    pub about: ObjectId,
    object: ObjectId,
    sentence: String,
}

impl std::fmt::Display for Warning {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{}: {}", self.object, self.sentence)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Edit {
    #[serde(skip)]
    pub object: ObjectId,
    /// None when the object was dropped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    pub policy: String,
    /// The override and rule, or the policy's reasons.
    pub by: String,
}

/// The keys of an answer's details that the WIT gives a meaning.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    overrides: Vec<usize>,
    warnings: Vec<String>,
    edits: Vec<DetailedEdit>,
}

#[derive(Deserialize)]
struct DetailedEdit {
    path: String,
    by: String,
}

impl Job<'_> {
    /// For each cluster, what it gets or why it must keep what it has.
    pub fn render(&self, clusters: &[&Cluster]) -> Vec<Result<Rendered, String>> {
        let whole = |rendered: Rendered| match rendered.holds.of_all() {
            Some(hold) => Err(hold.message.clone()),
            None => Ok(rendered),
        };
        self.run(clusters, None).into_iter().map(whole).collect()
    }

    /// As the hub renders: a failure holds only its object's namespace, and so does passing the allowance.
    pub fn render_within(&self, clusters: &[&Cluster], allowance: Allowance) -> Vec<Rendered> {
        self.run(clusters, Some(allowance))
    }

    fn run(&self, clusters: &[&Cluster], allowance: Option<Allowance>) -> Vec<Rendered> {
        let mut meter = allowance.map(|allowance| Meter::new(allowance, clusters.len()));
        let facts: Vec<Box<RawValue>> =
            clusters.iter().map(|cluster| serde_json::value::to_raw_value(cluster).expect("facts serialise")).collect();
        let policies: Vec<(&Policy, Vec<bool>)> = (self.chain.enforced())
            .filter(|policy| policy.joins(HookName::Render) && policy.matches_placement(self.placement))
            .map(|policy| (policy, clusters.iter().map(|cluster| policy.matches_cluster(cluster)).collect()))
            .collect();
        let index = targeting::Index::new(self.overrides, self.placement);
        let mut results = vec![Rendered::default(); clusters.len()];
        let mut stopwatch = Stopwatch::start();

        for item in self.items {
            let id = item.object.id();
            let scope = if meter.is_some() { Holds::scope_of(id) } else { Holds::ALL };
            let targeting = index.targeting(&item.object);
            let overrides: Vec<&Override> = targeting.iter().map(|index| self.overrides[*index]).collect();
            // Each cluster's form of the object so far; none once it is dropped or held.
            let mut forms: Vec<Option<Object>> =
                results.iter().map(|result| (!result.holds.covers(id)).then(|| item.object.clone())).collect();
            for (policy, matches) in policies.iter().filter(|(policy, _)| policy.matches_kind(&id.kind)) {
                let reached: Vec<usize> =
                    (0..clusters.len()).filter(|at| matches[*at] && forms[*at].is_some()).collect();
                let target = |at: &usize| Some(Target { object: forms[*at].as_ref()?, facts: &facts[*at] });
                let targets: Vec<Target> = reached.iter().filter_map(target).collect();
                let batch = Batch { job: self, policy, overrides: &overrides };
                let outcomes = batch.run(&targets, &mut || stopwatch.may_search_for_faults());
                stopwatch.lap(scope, policy);
                for (at, outcome) in reached.into_iter().zip(outcomes) {
                    let Some(before) = forms[at].take() else { continue };
                    match outcome {
                        Ok(outcome) => forms[at] = self.note(&mut results[at], policy, &before, outcome, &targeting),
                        Err(problem) => {
                            let message = format!("{id} on {}: {problem}", clusters[at].name);
                            results[at].holds.add(scope, Hold::of_render(message));
                        }
                    }
                }
            }
            for (at, (result, form)) in results.iter_mut().zip(forms).enumerate() {
                if result.holds.covers(id) {
                    // No policy has said which overrides fit, and one of them may be the cause.
                    result.overrides.extend(targeting.iter().filter(|index| self.is_aimed_at(**index, clusters[at])));
                }
                let Some(object) = form else { continue };
                if let Some(meter) = &mut meter {
                    if object != item.object {
                        result.changed_bytes += object.text().len();
                        meter.charge(at, scope, object.text().len(), result);
                    }
                    stopwatch.check(scope, &mut result.holds);
                }
                result.items.push(Item { object, envelope: item.envelope.clone() });
            }
        }
        for Rendered { items, holds, .. } in &mut results {
            items.retain(|item| !holds.covers(item.object.id()));
        }
        results
    }

    fn is_aimed_at(&self, index: usize, cluster: &Cluster) -> bool {
        let mut selectors = self.overrides[index].cluster_selectors.iter().flatten();
        selectors.any(|selector| targeting::fits_cluster(selector, cluster))
    }

    /// Adds what a policy said to the cluster's record, and returns the object's next form.
    fn note(
        &self,
        record: &mut Rendered,
        policy: &Policy,
        before: &Object,
        outcome: Outcome,
        targeting: &[usize],
    ) -> Option<Object> {
        let Outcome { verdict: after, reasons, details } = outcome;
        let details: Details = details.and_then(|details| serde_json::from_str(details.get()).ok()).unwrap_or_default();
        record.overrides.extend(details.overrides.iter().filter_map(|index| targeting.get(*index)));
        for sentence in details.warnings {
            let mut overrides = targeting.iter().map(|index| &self.overrides[*index].id);
            let culprit = overrides.find(|id| sentence.starts_with(&format!("{id},")));
            let about = culprit.map_or_else(|| before.id().clone(), |id| id.object_id());
            record.warnings.push(Warning { about, object: before.id().clone(), sentence });
        }
        if self.explain {
            let edit = |path, by| Edit { object: before.id().clone(), path, policy: policy.name().to_owned(), by };
            match &after {
                None => record.edits.push(edit(None, reasons.join("; "))),
                Some(after) if details.edits.is_empty() => {
                    let paths = changed_paths(before, after).into_iter();
                    record.edits.extend(paths.map(|path| edit(Some(path), reasons.join("; "))));
                }
                Some(_) => record.edits.extend(details.edits.into_iter().map(|given| edit(Some(given.path), given.by))),
            }
        }
        after
    }
}

/// Where two forms of an object differ.
pub fn changed_paths(before: &Object, after: &Object) -> Vec<String> {
    match (before != after).then(|| (before.to_value(), after.to_value())) {
        None => Vec::new(),
        Some((Ok(before), Ok(after))) => {
            json_patch::diff(&before, &after).iter().map(|op| op.path().to_string()).collect()
        }
        Some(_) => vec!["/".to_owned()],
    }
}
