//! Waiting for something to become true, or to stay so.

use std::cell::RefCell;
use std::fmt::{Debug, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use std::{fs, thread};

/// Only a failing test waits this long, so it is sized for a crowded machine.
const PATIENCE: Duration = Duration::from_secs(90);
/// How long a wrong write is given to show itself.
const OBSERVATION: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(100);
const LOG_LINES: usize = 40;

thread_local! {
    static LOGS: RefCell<Vec<PathBuf>> = const { RefCell::new(Vec::new()) };
}

/// Has a failed wait on this thread print the end of this log.
pub fn show_on_failure(log: &Path) {
    LOGS.with_borrow_mut(|logs| {
        logs.retain(|known| known != log);
        logs.push(log.to_owned());
    });
}

/// Returns the first value that is accepted.
#[track_caller]
pub fn eventually<T: Debug>(what: &str, mut read: impl FnMut() -> T, accept: impl Fn(&T) -> bool) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let value = read();
        if accept(&value) {
            return value;
        }
        if Instant::now() > deadline {
            fail(&format!("never true: {what}"), &value);
        }
        thread::sleep(POLL);
    }
}

#[track_caller]
pub fn eventually_eq<T: Debug + PartialEq<U>, U: Debug>(read: impl FnMut() -> T, expected: U) {
    eventually(&format!("the value is {expected:?}"), read, |value| *value == expected);
}

/// Watches for a short while. First wait for a sign that the cause was noticed, or this proves little.
#[track_caller]
pub fn consistently<T: Debug>(what: &str, mut read: impl FnMut() -> T, accept: impl Fn(&T) -> bool) {
    let deadline = Instant::now() + OBSERVATION;
    while Instant::now() < deadline {
        let value = read();
        if !accept(&value) {
            fail(&format!("no longer true: {what}"), &value);
        }
        thread::sleep(POLL);
    }
}

#[track_caller]
fn fail(problem: &str, value: &dyn Debug) -> ! {
    let mut report = format!("{problem}\nlast value: {value:?}\n");
    for log in LOGS.with_borrow(Clone::clone) {
        let text = fs::read_to_string(&log).unwrap_or_default();
        let lines: Vec<_> = text.lines().collect();
        let end = lines[lines.len().saturating_sub(LOG_LINES)..].join("\n");
        writeln!(report, "\n--- the end of {}\n{end}", log.file_name().unwrap().display()).unwrap();
    }
    panic!("{report}");
}
