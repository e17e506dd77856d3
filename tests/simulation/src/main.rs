//! Runs the real planner, and the real apply and removal decisions, against a model of a hub and its members.
//!
//! Odd seeds add staged runs, pauses and rollbacks to the rolling updates of even ones. Half of each sort add
//! evictions, drains and changing properties.
//!
//! A seed gives a list of [`Action`]s: what users do, what goes wrong, and which process takes its next step. After each
//! the [`checks`] run. Then the faults stop, and the fleet must converge. The model is about order and faults: it has no
//! field ownership, no garbage collector and no Wasm, which the end-to-end tests have.

mod action;
mod catalog;
mod checks;
mod controller;
mod coverage;
mod hub;
mod member;
mod policies;
mod world;

use std::collections::BTreeMap;
use std::process::ExitCode;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use clap::Parser;

use action::Action;
use checks::Violation;
use coverage::{Coverage, Reached};
use world::{Setup, World};

#[derive(Parser)]
struct Args {
    /// How many seeds to run
    #[arg(default_value_t = 1000)]
    seeds: u64,
    /// The first of them
    #[arg(long, default_value_t = 0)]
    from: u64,
    /// With a failure's trace, print the schedule each time that it changes
    #[arg(long)]
    verbose: bool,
    /// List every seed that fails, and explain none
    #[arg(long)]
    keep_going: bool,
}

fn main() -> ExitCode {
    let Args { seeds, from, verbose, keep_going } = Args::parse();
    let next = AtomicU64::new(from);
    let end = from + seeds;
    let coverage = Mutex::new(Coverage::default());
    let search = || {
        let mut failed = Vec::new();
        for seed in std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|seed| *seed < end) {
            let (setup, actions) = action::generate(seed);
            match run(setup, &actions) {
                Ok(reached) => coverage.lock().expect("counting does not panic").add(reached),
                Err(violation) => failed.push((seed, violation)),
            }
            if !failed.is_empty() && !keep_going {
                next.fetch_max(end, Ordering::Relaxed);
            }
        }
        failed
    };
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let failed: BTreeMap<u64, Violation> = std::thread::scope(|scope| {
        let searches: Vec<_> = (0..threads).map(|_| scope.spawn(search)).collect();
        searches.into_iter().flat_map(|search| search.join().expect("a run catches its panics")).collect()
    });
    let Some(&seed) = failed.keys().next() else {
        print!("{}", coverage.into_inner().expect("counting does not panic"));
        println!("{seeds} seeds from {from}: no violation");
        return ExitCode::SUCCESS;
    };
    if keep_going {
        for (seed, Violation { rule, detail }) in failed {
            println!("seed {seed} breaks \"{rule}\": {}", detail.lines().next().unwrap_or_default());
        }
        return ExitCode::FAILURE;
    }
    let (setup, trace) = explain(seed);
    if verbose {
        World::new(setup).and_then(|world| world.narrate(&trace)).unwrap_or_default();
    }
    ExitCode::FAILURE
}

fn run(setup: Setup, actions: &[Action]) -> Result<Reached, Violation> {
    let story = || {
        let mut world = World::new(setup)?;
        actions.iter().try_for_each(|action| world.step(*action))?;
        // Every seed ends in a release, which would count for all of them.
        let reached = world.checks.reached.clone();
        world.converge().map(|()| reached)
    };
    std::panic::catch_unwind(story).unwrap_or_else(|_| Err(Violation::new("panic", "see above".into())))
}

/// Prints the shortened trace, and returns it.
fn explain(seed: u64) -> (Setup, Vec<Action>) {
    let (setup, actions) = action::generate(seed);
    let violation = run(setup, &actions).expect_err("a seed always takes the same course");
    let (trace, violation) = shorten(setup, actions, violation);
    println!("seed {seed} breaks \"{}\": {}\n{setup:?}", violation.rule, violation.detail);
    trace.iter().for_each(|action| println!("  {action:?}"));
    (setup, trace)
}

/// Leaves out ever shorter runs of actions, for as long as the same rule is broken without them.
fn shorten(setup: Setup, mut actions: Vec<Action>, mut violation: Violation) -> (Vec<Action>, Violation) {
    for length in [32, 16, 8, 4, 2, 1, 1, 1] {
        let mut end = actions.len();
        while end > 0 {
            let start = end.saturating_sub(length);
            let shorter = [&actions[..start], &actions[end..]].concat();
            if let Some(again) = run(setup, &shorter).err().filter(|again| again.rule == violation.rule) {
                (actions, violation) = (shorter, again);
            }
            end = start;
        }
    }
    (actions, violation)
}
