//! What a process or a call costs.

use std::fs::File;
use std::io::{BufReader, Seek};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cpu_time::ProcessTime;
use leeway_tests::Process;
use wait4::{ResUse, Wait4};

use crate::bare::AFTERMATH;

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

/// User and system time of a process that is still running.
pub fn cpu_so_far(process: &Process) -> Result<Duration> {
    /// The unit of times in `/proc`.
    const TICK: Duration = Duration::from_millis(10);

    let stat = about(process, "stat")?;
    let (_, after_name) = stat.rsplit_once(')').context("a process has a name")?;
    let ticks = after_name.split_whitespace().skip(11).take(2).map(str::parse::<u32>);
    Ok(TICK * ticks.sum::<Result<u32, _>>()?)
}

/// Peak resident bytes of a process that is still running.
pub fn peak_memory_so_far(process: &Process) -> Result<u64> {
    memory(process, "VmHWM:")
}

/// Its resident bytes.
pub fn memory_now(process: &Process) -> Result<u64> {
    memory(process, "VmRSS:")
}

fn memory(process: &Process, field: &str) -> Result<u64> {
    let status = about(process, "status")?;
    let kibibytes = status.split_whitespace().skip_while(|word| *word != field).nth(1);
    Ok(kibibytes.context("a process has memory")?.parse::<u64>()? << 10)
}

fn about(process: &Process, file: &str) -> Result<String> {
    std::fs::read_to_string(format!("/proc/{}/{file}", process.id())).context("this needs Linux's /proc")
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

pub fn seconds(time: Duration) -> String {
    format!("{:.2} s", time.as_secs_f64())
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

/// A row of two times, and the first divided by the second.
pub fn compare(title: &str, first: Duration, second: Duration) {
    row(&[title, &millis(first), &millis(second), &format!("{:.2}", first.div_duration_f64(second))]);
}

pub fn table_of_steps(title: &str) {
    table(&[title, "Elapsed", "CPU", "Peak memory so far", "Open files at its end"]);
}

/// A row of what a step costs a process. The step ends with a pause of [`AFTERMATH`], which is not counted as elapsed.
pub fn step(title: &str, process: &Process, run: impl FnOnce() -> Result<()>) -> Result<()> {
    let (start, before) = (Instant::now(), cpu_so_far(process)?);
    run()?;
    let (cpu, memory) = (cpu_so_far(process)? - before, peak_memory_so_far(process)?);
    let open_files = std::fs::read_dir(format!("/proc/{}/fd", process.id()))?.count();
    row(&[title, &seconds(start.elapsed() - AFTERMATH), &seconds(cpu), &megabytes(memory), &open_files.to_string()]);
    Ok(())
}
