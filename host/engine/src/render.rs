//! Runs a placement's objects through the `render` chain, for many clusters at a time.

mod batch;
pub mod targeting;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use leeway_api::ObjectId;
use leeway_api::overrides::Override;
use leeway_api::placement::PlacementId;
use leeway_sandbox::HookName;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::envelope::Item;
use crate::policy::{Chain, Policy};
use crate::{Cluster, Object};
use batch::{Batch, Outcome, Target};

/// How long one render may spend finding the clusters on which a policy fails. Without a bound, a policy that spins on
/// every cluster would cost two calls for each.
const TIME_TO_FIND_FAULTS: Duration = Duration::from_secs(30);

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
    /// Indexes into the job's overrides: those with a rule that fitted.
    pub overrides: BTreeSet<usize>,
    pub warnings: Vec<Warning>,
    /// With `explain`: each change, in the order in which it was made.
    pub edits: Vec<Edit>,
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
        let facts: Vec<Box<RawValue>> =
            clusters.iter().map(|cluster| serde_json::value::to_raw_value(cluster).expect("facts serialise")).collect();
        let policies: Vec<(&Policy, Vec<bool>)> = (self.chain.enforced())
            .filter(|policy| policy.joins(HookName::Render) && policy.matches_placement(self.placement))
            .map(|policy| (policy, clusters.iter().map(|cluster| policy.matches_cluster(cluster)).collect()))
            .collect();
        let index = targeting::Index::new(self.overrides, self.placement);
        let mut results = vec![Ok(Rendered::default()); clusters.len()];
        let mut give_up_at = None;

        for item in self.items {
            let id = item.object.id();
            let targeting = index.targeting(&item.object);
            let overrides: Vec<&Override> = targeting.iter().map(|index| self.overrides[*index]).collect();
            // Each cluster's form of the object so far; none once it is dropped or the cluster has failed.
            let mut forms: Vec<Option<Object>> =
                results.iter().map(|r| r.is_ok().then(|| item.object.clone())).collect();
            for (policy, matches) in policies.iter().filter(|(policy, _)| policy.matches_kind(&id.kind)) {
                let reached: Vec<usize> =
                    (0..clusters.len()).filter(|at| matches[*at] && forms[*at].is_some()).collect();
                let target = |at: &usize| Some(Target { object: forms[*at].as_ref()?, facts: &facts[*at] });
                let targets: Vec<Target> = reached.iter().filter_map(target).collect();
                let mut may_search =
                    || Instant::now() < *give_up_at.get_or_insert(Instant::now() + TIME_TO_FIND_FAULTS);
                let outcomes = Batch { job: self, policy, overrides: &overrides }.run(&targets, &mut may_search);
                for (at, outcome) in reached.into_iter().zip(outcomes) {
                    let before = forms[at].take();
                    match (outcome, &mut results[at], before) {
                        (Ok(outcome), Ok(rendered), Some(before)) => {
                            forms[at] = self.note(rendered, policy, &before, outcome, &targeting);
                        }
                        (Err(problem), result, _) => *result = Err(format!("{id} on {}: {problem}", clusters[at].name)),
                        _ => {}
                    }
                }
            }
            for (result, form) in results.iter_mut().zip(forms) {
                if let (Ok(rendered), Some(object)) = (result, form) {
                    rendered.items.push(Item { object, envelope: item.envelope.clone() });
                }
            }
        }
        results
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
