//! Measures Leeway beside its peers, and checks that both give the same output. `just bench` builds and runs it.

mod delivery;
mod demo;
mod drift;
mod languages;
mod limits;
mod measure;
mod render;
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
    /// A build of the Go program in tests/bench/native
    #[arg(long, value_name = "FILE")]
    native: PathBuf,
    /// The components that scripts/check-templates.sh keeps
    #[arg(long, value_name = "FOLDER")]
    guests: PathBuf,
}

/// Those that report a process's peak memory come first, while this one is small. See [`measure::Run::memory`].
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd, ValueEnum)]
enum Benchmark {
    /// `leeway render` of the demo, beside `kubectl kustomize`
    Demo,
    /// `leeway render` of a large fleet, beside Go
    Render,
    /// Input past each limit, and large input within them
    Limits,
    /// One drift decision, beside Go
    Drift,
    /// One call into the template policy of each language
    Languages,
    /// Placing, repairing and idling on real API servers, beside a bare client
    Delivery,
}

fn main() -> Result<()> {
    let Args { mut benchmarks, fleet, native, guests } = Args::parse();
    benchmarks.sort();
    for benchmark in if benchmarks.is_empty() { Benchmark::value_variants() } else { &benchmarks } {
        match benchmark {
            Benchmark::Demo => demo::run(),
            Benchmark::Render => render::run(&native),
            Benchmark::Limits => limits::run(),
            Benchmark::Drift => drift::run(&fleet, &native),
            Benchmark::Languages => languages::run(&guests),
            Benchmark::Delivery => delivery::run(),
        }?;
        println!();
    }
    Ok(())
}
