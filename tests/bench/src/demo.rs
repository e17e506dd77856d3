//! `leeway render` of the demo, beside `kubectl kustomize` of the same application.

use std::io::read_to_string;
use std::process::Command;

use anyhow::{Result, ensure};
use leeway_tests::{asset, checkout, documents, leeway};

use crate::measure::{self, Run, megabytes, millis};

const RUNS: usize = 21;

pub fn run() -> Result<()> {
    let render = || {
        measure::run(leeway().current_dir(checkout()).args(["render", "-f", "examples/demo/hub", "--cluster", "east"]))
    };
    let kustomize = || {
        // The application's file lies outside the kustomization's folder.
        let arguments = ["kustomize", "--load-restrictor=LoadRestrictionsNone", "tests/bench/data/kustomize"];
        measure::run(
            Command::new(asset("kubectl")).current_dir(checkout()).env("KUBECONFIG", "/dev/null").args(arguments),
        )
    };
    // These first runs also warm both sides' caches.
    let objects = |run: Run| read_to_string(run.output).map(|text| documents(&text));
    ensure!(objects(render()?)? == objects(kustomize()?)?, "leeway and kustomize printed different objects");

    let (ours, theirs): (Vec<Run>, Vec<Run>) =
        (0..RUNS).map(|_| Ok((render()?, kustomize()?))).collect::<Result<_>>()?;
    let [ours, theirs] = [ours, theirs].map(|runs| measure::median(runs, |run| run.wall));
    measure::table(&["The demo, for one cluster", "`leeway render`", "`kubectl kustomize`", "kustomize ÷ Leeway"]);
    for (title, ours, theirs) in [("Elapsed", ours.wall, theirs.wall), ("CPU", ours.cpu, theirs.cpu)] {
        measure::row(&[title, &millis(ours), &millis(theirs), &format!("{:.1}", theirs.div_duration_f64(ours))]);
    }
    let ratio = theirs.memory as f64 / ours.memory as f64;
    measure::row(&["Peak memory", &megabytes(ours.memory), &megabytes(theirs.memory), &format!("{ratio:.1}")]);
    Ok(())
}
