//! Measures Leeway beside its peers, and checks that both give the same output. `just bench` builds and runs it.

mod bare;
mod client;
mod counting;
mod delivery;
mod demo;
mod diff;
mod drift;
mod languages;
mod limits;
mod measure;
mod placing;
mod properties;
mod published;
mod pushing;
mod render;
mod scale;
mod settled;
mod stand_in;
mod workload;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};

/// Measures the `leeway` beside this program, or the one that LEEWAY_BIN names.
#[derive(Parser)]
struct Args {
    /// What to measure; by default, everything
    benchmarks: Vec<Benchmark>,
    /// The fleet component that leeway embeds
    #[arg(long, value_name = "FILE")]
    fleet: PathBuf,
    /// The cel component that leeway embeds
    #[arg(long, value_name = "FILE")]
    cel: PathBuf,
    /// A build of the Go program in tests/bench/native
    #[arg(long, value_name = "FILE")]
    native: PathBuf,
    /// The components that scripts/check-templates.sh keeps
    #[arg(long, value_name = "FOLDER")]
    guests: PathBuf,
    /// The size of the fleet of `pushing`, in multiples of 100
    #[arg(long, value_name = "NUMBER", default_value_t = 300)]
    push_members: usize,
    #[command(flatten)]
    scale: scale::Args,
}

/// Those that report a process's peak memory come first, while this one is small. See [`measure::Run::memory`].
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd, ValueEnum)]
enum Benchmark {
    /// `leeway render` of the demo, beside `kubectl kustomize`
    Demo,
    /// `leeway render` of a large fleet, beside Go
    Render,
    /// `leeway diff --base` of that fleet, beside `leeway render`
    Diff,
    /// Input past each limit, and large input within them
    Limits,
    /// One drift decision, beside Go
    Drift,
    /// One call into the template policy of each language, and into a CEL rule
    Languages,
    /// Placing 1,000 objects on a real API server, beside a bare client
    Placing,
    /// Repairing them, and then idling
    Delivery,
    /// A hub with many members, beside KubeFleet's from KUBEFLEET_BIN
    Scale,
    /// A hub with as many placements as members, and 100 Works for each
    Published,
    /// A hub that pushes to many members
    Pushing,
    /// A hub whose members all report another free CPU, and then another Node
    Properties,
    /// Counting the Pods of a large member
    Counting,
}

fn main() -> Result<()> {
    let Args { mut benchmarks, fleet, cel, native, guests, push_members, scale } = Args::parse();
    benchmarks.sort();
    let largest = scale.members.last().copied().unwrap_or_default();
    for benchmark in if benchmarks.is_empty() { Benchmark::value_variants() } else { &benchmarks } {
        match benchmark {
            Benchmark::Demo => demo::run(),
            Benchmark::Render => render::run(&native),
            Benchmark::Diff => diff::run(),
            Benchmark::Limits => limits::run(),
            Benchmark::Drift => drift::run(&fleet, &native),
            Benchmark::Languages => languages::run(&guests, &cel),
            Benchmark::Placing => placing::run(),
            Benchmark::Delivery => delivery::run(),
            Benchmark::Scale => scale::run(&scale),
            Benchmark::Published => published::run(largest),
            Benchmark::Pushing => pushing::run(push_members),
            Benchmark::Properties => properties::run(largest),
            Benchmark::Counting => counting::run(),
        }?;
        println!();
    }
    Ok(())
}
