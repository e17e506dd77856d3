//! `leeway render` of a large fleet, beside a Go program that takes KubeFleet's steps.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use leeway_tests::leeway;
use serde::Deserialize;
use serde_json::Value;

use crate::measure::{self, Run, megabytes, micros};
use crate::workload;

const DEPLOYMENTS: u32 = 100;
/// Leeway's runs are short enough for noise to show. Go's one run is longer than all of them together.
const LEEWAY_RUNS: usize = 5;

pub fn run(native: &Path) -> Result<()> {
    measure::table(&["Clusters", "Objects", "Leeway, CPU per object", "Go", "Go ÷ Leeway", "Leeway's peak memory"]);
    for clusters in [100, 1000] {
        let input = workload::fleet(clusters, DEPLOYMENTS)?;
        let render = || measure::run(leeway().args(["render", "-o", "json", "-f"]).arg(input.path()));
        // The first run fills the cache of compiled policies.
        let rendered = Output::of(render()?)?;
        let costs = (0..LEEWAY_RUNS).map(|_| render().map(|run| (run.cpu, run.memory))).collect::<Result<_>>()?;
        let (cpu, memory) = measure::median(costs, |(cpu, _)| *cpu);
        let go = measure::run(Command::new(native).arg("render").arg(input.path()))?;
        let go_cpu = go.cpu;

        let objects = clusters * DEPLOYMENTS;
        ensure!(rendered.count() == objects as usize, "leeway rendered {} objects of {objects}", rendered.count());
        ensure!(rendered == Output::of(go)?, "leeway and Go rendered different objects");
        measure::row(&[
            &clusters.to_string(),
            &objects.to_string(),
            &micros(cpu / objects),
            &micros(go_cpu / objects),
            &format!("{:.1}", go_cpu.div_duration_f64(cpu)),
            &megabytes(memory),
        ]);
    }
    Ok(())
}

#[derive(Deserialize, PartialEq)]
struct Output {
    clusters: Vec<Cluster>,
}

#[derive(Deserialize, PartialEq)]
struct Cluster {
    name: String,
    objects: Vec<Fingerprint>,
}

/// Stands for an object, whatever the order of its keys.
#[derive(Deserialize, PartialEq)]
#[serde(from = "Value")]
struct Fingerprint(u64);

impl From<Value> for Fingerprint {
    fn from(object: Value) -> Self {
        let mut hasher = DefaultHasher::new();
        object.hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Output {
    fn of(run: Run) -> Result<Self> {
        Ok(serde_json::from_reader(run.output)?)
    }

    fn count(&self) -> usize {
        self.clusters.iter().map(|cluster| cluster.objects.len()).sum()
    }
}
