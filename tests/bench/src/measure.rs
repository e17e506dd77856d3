//! What a process or a call costs.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use wait4::{ResUse, Wait4};

/// One run of a process, from its start to its exit.
pub struct Run {
    /// User and system time of all its threads.
    pub cpu: Duration,
    pub wall: Duration,
    /// Peak resident bytes. Linux counts what this process held when it started that one, so stay small.
    pub memory: u64,
    pub output: BufReader<File>,
}

pub fn run(command: &mut Command) -> Result<Run> {
    run_expecting(0, command)
}

/// Output goes to a file, so that no reader competes with the process that is measured.
pub fn run_expecting(exit_code: i32, command: &mut Command) -> Result<Run> {
    let mut output = tempfile::tempfile()?;
    let start = Instant::now();
    let child = command.stdout(output.try_clone()?).spawn().with_context(|| format!("starting {command:?}"))?;
    let ResUse { status, rusage } = child.wait4()?;
    let wall = start.elapsed();
    ensure!(status.code() == Some(exit_code), "{command:?} ended with {status}");
    output.rewind()?;
    Ok(Run { cpu: rusage.utime + rusage.stime, wall, memory: rusage.maxrss, output: BufReader::new(output) })
}

/// The CPU time that this process spends on one `call`, averaged over many.
pub fn cpu_per_call<T>(times: u32, mut call: impl FnMut() -> Result<T>) -> Result<Duration> {
    let start = ProcessTime::try_now()?;
    for _ in 0..times {
        std::hint::black_box(call()?);
    }
    Ok(start.try_elapsed()? / times)
}

/// The item in the middle.
pub fn median<T, K: Ord>(mut items: Vec<T>, key: impl FnMut(&T) -> K) -> T {
    items.sort_by_key(key);
    items.swap_remove(items.len() / 2)
}

pub fn micros(time: Duration) -> String {
    format!("{:.1} µs", time.as_secs_f64() * 1e6)
}

pub fn millis(time: Duration) -> String {
    format!("{:.1} ms", time.as_secs_f64() * 1e3)
}

pub fn megabytes(bytes: u64) -> String {
    format!("{:.0} MB", bytes as f64 / 1e6)
}

/// Starts a Markdown table, ready for docs/performance.md.
pub fn table(columns: &[&str]) {
    row(columns);
    println!("|{}", "---|".repeat(columns.len()));
}

pub fn row(cells: &[&str]) {
    println!("| {} |", cells.join(" | "));
}
