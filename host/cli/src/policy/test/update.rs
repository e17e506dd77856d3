//! Rewrites the `expect` of some cases, and no other line of their file.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::output;
use crate::policy::case::{self, Case};

/// `updates` holds the line on which each case starts, in order, with its new expectation.
pub fn rewrite(file: &Path, updates: &[(u64, Value)]) -> Result<()> {
    let before = fs::read_to_string(file).with_context(|| file.display().to_string())?;
    let newline = if before.contains("\r\n") { "\r\n" } else { "\n" };
    let mut lines: Vec<String> = before.lines().map(String::from).collect();
    for (line, outcome) in updates.iter().rev() {
        let (range, indent) = place_of_expect(&lines, *line as usize - 1);
        let mut yaml = output::yaml(&json!({"expect": outcome}))?;
        // Such a block of text would take in the blank lines that follow it. JSON is YAML too.
        if yaml.contains("|+\n") {
            yaml = format!("expect: {outcome}");
        }
        let indented = |line: &str| if line.is_empty() { String::new() } else { format!("{:indent$}{line}", "") };
        lines.splice(range, yaml.lines().map(indented));
    }
    let after = lines.join(newline) + newline;

    // Lines are all that was looked at, so the parser has the last word on whether the right ones changed.
    let updated = |case: Case| {
        let update = updates.iter().find(|(line, _)| *line == case.origin.line);
        (case.written, update.map(|(_, outcome)| outcome.clone()).or(case.expect))
    };
    let intended: Vec<_> = case::parse(file, &before)?.into_iter().map(updated).collect();
    let reads_as_intended =
        case::parse(file, &after).is_ok_and(|cases| cases.into_iter().map(|it| (it.written, it.expect)).eq(intended));
    ensure!(
        reads_as_intended,
        "{} was not updated: each key of a case must start its own line, and no expect may hold an anchor",
        file.display()
    );
    fs::write(file, after).with_context(|| file.display().to_string())
}

/// The lines of a case's `expect`, or the empty range after the case; and the indentation of its keys.
fn place_of_expect(lines: &[String], start: usize) -> (Range<usize>, usize) {
    let indent = lines[start].len() - lines[start].trim_start_matches([' ', '-']).len();
    let depth = |line: &str| line.len() - line.trim_start().len();
    // Blank lines and outdented comments do not end a block, but at its end they belong to what follows.
    let end_of = |first: usize, least_depth: usize| {
        let is_aside =
            |line: &str| line.trim().is_empty() || (line.trim().starts_with('#') && depth(line) < least_depth);
        let rest = lines.iter().enumerate().skip(first + 1).filter(|(_, line)| !is_aside(line));
        rest.take_while(|(_, line)| depth(line) >= least_depth).last().map_or(first, |(at, _)| at) + 1
    };
    let end = end_of(start, indent);
    let is_expect = |at: &usize| depth(&lines[*at]) == indent && lines[*at].trim_start().starts_with("expect:");
    ((start..end).find(is_expect).map_or(end..end, |at| at..end_of(at, indent + 1)), indent)
}
