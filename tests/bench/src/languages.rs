//! One `render` call into the policy that `leeway policy new` writes, in each language.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use leeway_sandbox::answer::Rendering;
use leeway_sandbox::{Limits, Module, Render, Sandbox};
use serde_json::{Value, json};

use crate::measure::{self, megabytes, micros, millis};
use crate::workload;

const LANGUAGES: [&str; 4] = ["rust", "go", "python", "javascript"];
const BATCH: u32 = 100;
const ROUNDS: usize = 5;
const CALLS_PER_ROUND: u32 = 4;

pub fn run(guests: &Path) -> Result<()> {
    let sandbox = Sandbox::new(None)?;
    measure::table(&[
        "Language",
        "Component",
        "Compiling it, CPU",
        "One cluster",
        "100 clusters",
        "Per cluster",
        "Memory",
    ]);
    for language in LANGUAGES {
        let file = guests.join(language).with_extension("wasm");
        let bytes = std::fs::read(&file).with_context(|| file.display().to_string())?;
        let mut module = None;
        let compiling = measure::cpu_per_call(1, || Ok(module.replace(sandbox.load(&bytes)?)))?;
        let module = module.expect("it was just loaded");
        let ((one, _), (batch, memory)) = (cost(&module, 1)?, cost(&module, BATCH)?);
        measure::row(&[
            language,
            &format!("{:.1} MB", bytes.len() as f64 / 1e6),
            &format!("{:.1} s", compiling.as_secs_f64()),
            &micros(one),
            &millis(batch),
            &micros(batch / BATCH),
            &megabytes(memory),
        ]);
    }
    Ok(())
}

/// The CPU time and the guest's peak memory for one call, in which the policy labels the Deployment with each region.
fn cost(module: &Module, clusters: u32) -> Result<(Duration, u64)> {
    let cluster = |number| {
        let labels = workload::cluster_labels(number);
        json!({"name": format!("member-{number:04}"), "labels": labels, "annotations": {}, "properties": {}})
    };
    let group = json!({"object": workload::deployment(), "clusters": Value::from_iter((0..clusters).map(cluster))});
    let request = json!({"settings": {}, "placement": null, "overrides": [], "explain": false, "groups": [group]});
    let request = request.to_string();
    let call = || module.call::<Render>(request.as_bytes(), &Limits::default());

    let first = call();
    let answers = first.result?;
    ensure!(answers.len() == clusters as usize, "the policy gave {} answers for {clusters} clusters", answers.len());
    for (number, answer) in (0..).zip(answers) {
        let mut expected = workload::deployment();
        expected["metadata"]["labels"]["region"] = workload::cluster_labels(number)["region"].take();
        let is_expected = |text: &str| serde_json::from_str::<Value>(text).is_ok_and(|object| object == expected);
        ensure!(matches!(&answer.verdict, Rendering::Replace(text) if is_expected(text)), "the policy set no region");
    }
    let rounds = (0..ROUNDS).map(|_| measure::cpu_per_call(CALLS_PER_ROUND, || Ok(call().result?)));
    Ok((measure::median(rounds.collect::<Result<_>>()?, |time| *time), first.usage.memory as u64))
}
