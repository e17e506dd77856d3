//! Runs a `render` case, and checks that no cluster's answer depends on its batch.

use anyhow::{Result, ensure};
use leeway_api::overrides::Override;
use leeway_engine::Cluster;
use leeway_engine::envelope::Item;
use leeway_engine::policy::Chain;
use leeway_engine::render::targeting::Index;
use leeway_engine::render::{Job, Rendered};
use serde_json::{Value, json};

use super::{Harness, Run};
use crate::policy::case::Case;
use crate::policy::case::given::OnHub;
use crate::policy::outcome;

pub fn run(harness: &Harness, case: &Case, given: &OnHub, chain: &Chain) -> Result<Run> {
    let placement = case.setup.placement.as_ref();
    let overrides: Vec<&Override> = given.overrides.iter().collect();
    for one in &overrides {
        let is_passed_over = Index::new(&[one], placement).targeting(&given.object).is_empty();
        ensure!(!is_passed_over, "{} does not select {} in this case's placement", one.id, given.object.id());
    }
    let items = [Item { object: given.object.clone(), envelope: None }];
    let job = Job { placement, items: &items, overrides: &overrides, chain, explain: false };
    let original = given.object.to_value()?;
    let render = |clusters: &[&Cluster]| -> Vec<Value> {
        job.render(clusters).iter().map(|result| outcome_of(&original, result)).collect()
    };
    let clusters: Vec<&Cluster> = given.clusters.iter().collect();

    let mut run = harness.twice(|| clusters.iter().map(|cluster| &cluster.name).zip(render(&clusters)).collect());
    // The engine splits a batch that fails, which hides this from all but the hub's processor.
    let failed_batch = run.calls.iter().find_map(|call| call.failure.as_ref());
    if let Some(failure) = failed_batch.filter(|_| clusters.iter().all(|it| run.outcome[&it.name]["error"].is_null())) {
        run.problems.push(format!("it serves each cluster, but given them together it {failure}"));
    }

    // Each cluster twice, so that even a case with one has a batch.
    let mixed: Vec<&Cluster> = clusters.iter().rev().chain(&clusters).copied().collect();
    let alone = clusters.iter().map(|cluster| (*cluster, render(&[cluster]).remove(0)));
    let mut reruns = alone.chain(mixed.iter().copied().zip(render(&mixed)));
    if let Some((cluster, _)) = reruns.find(|(cluster, outcome)| !agree(outcome, &run.outcome[&cluster.name])) {
        run.problems.push(format!("the answer for {} depends on the other clusters in its batch", cluster.name));
    }

    for (cluster, explained) in clusters.iter().zip(Job { explain: true, ..job }.render(&clusters)) {
        let outcome = &mut run.outcome[&cluster.name];
        if !agree(outcome, &outcome_of(&original, &explained)) {
            run.problems.push(format!("the answer for {} changes when explain is set", cluster.name));
        }
        let mut reasons: Vec<String> = explained.into_iter().flat_map(|it| it.edits).map(|edit| edit.by).collect();
        reasons.retain(|reason| !reason.is_empty());
        reasons.dedup();
        *outcome = outcome::of([outcome.take(), json!({"reasons": reasons})]);
    }
    Ok(run)
}

fn outcome_of(original: &Value, result: &Result<Rendered, String>) -> Value {
    let rendered = match result {
        Ok(rendered) => rendered,
        // The case says which object and cluster these are.
        Err(problem) => return outcome::failed(problem.find(": policy ").map_or(&**problem, |at| &problem[at + 2..])),
    };
    let verdict = match rendered.items.first().map(|item| item.object.to_value()) {
        None => json!({"dropped": true}),
        Some(Ok(object)) => outcome::edits(original, &object),
        Some(Err(error)) => outcome::failed(error),
    };
    outcome::of([verdict, json!({"warnings": rendered.warnings.iter().map(ToString::to_string).collect::<Vec<_>>()})])
}

/// A cluster that fails keeps what it has, whatever the message.
fn agree(left: &Value, right: &Value) -> bool {
    left == right || (left["error"].is_string() && right["error"].is_string())
}
