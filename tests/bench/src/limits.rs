//! What it costs to refuse input past each limit, and to read large input within them, in 1 GB of address space.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::process::Command;

use anyhow::{Result, ensure};
use leeway_tests::{checkout, leeway};
use tempfile::NamedTempFile;

use crate::measure::{self, megabytes, millis};
use crate::workload;

/// Nearly the largest file that is read.
const LARGE: usize = 60 << 20;
const YAML: &str = "apiVersion: example.com/v1\nkind: Thing\nmetadata: {name: one}\n";
const JSON: &str = r#"{"apiVersion":"example.com/v1","kind":"Thing","metadata":{"name":"one"},"spec":"#;

/// Text in pieces, so that this process never holds it whole.
type Text = Box<dyn Iterator<Item = String>>;

pub fn run() -> Result<()> {
    measure::table(&["Input", "Outcome", "CPU", "Peak memory"]);
    let laughs = (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{},", level - 1).repeat(9)));
    let laughs = format!("{YAML}a0: &a0 {{a: b}}\n{}", laughs.collect::<String>());
    let long_anchor = format!("{YAML}a: &a {}\nb: [", "x".repeat(1 << 20));
    let (size, nodes, aliases) = ("limit of 3 MiB", "keys and values", "aliases add more");
    let past_a_limit = [
        ("A file of 65 MiB", repeated("", "#", 65 << 20, ""), "limit of 64 MiB"),
        ("JSON, 60 MiB of nesting", repeated(JSON, "[", LARGE, ""), "EOF while parsing"),
        ("YAML, 60 MiB of nesting", repeated(&format!("{YAML}spec:\n"), "- ", LARGE, ""), "nested deeper"),
        ("Aliases of aliases, 11 levels of 9", repeated(&laughs, " ", 0, ""), aliases),
        ("100,000 aliases of a 1 MiB string", repeated(&long_anchor, "*a,", 300_000, "]"), aliases),
        ("An object with a 60 MiB string", repeated(&format!("{YAML}spec: "), "x", LARGE, ""), size),
        ("JSON, 60 MiB of maps", repeated(&format!("{JSON}["), r#"{"a":1},"#, LARGE, "1]}"), size),
        ("YAML, 60 MiB of maps", repeated(&format!("{YAML}spec:\n"), "- a: 1\n", LARGE, ""), nodes),
        ("YAML, 60 MiB of maps to merge", repeated(&format!("{YAML}<<:\n"), "- a: 1\n", LARGE, ""), nodes),
        ("YAML, a key of 60 MiB of maps", repeated(&format!("{YAML}?\n"), "- a: 1\n", LARGE, ""), "a key cannot"),
    ];
    for (title, text, complaint) in past_a_limit {
        render(title, text, Some(complaint))?;
    }
    // Under the cap the sandbox has no pool, and so needs other compiled code than the cache may hold.
    measure::run(
        capped(&leeway()).args(["render", "--cluster", "east", "-f"]).arg(checkout().join("examples/demo/hub")),
    )?;
    let keys = (0..100_000).map(|number| format!("  key-{number}: value\n"));
    render("An object with a 2.9 MB string", repeated(&format!("{YAML}spec: "), "x", 2_900_000, ""), None)?;
    render("An object with 100,000 keys", Box::new([format!("{YAML}spec:\n")].into_iter().chain(keys)), None)?;
    render("25,000 Deployments in a JSON List of 60 MiB", deployments(25_000), None)
}

fn render(title: &str, text: Text, complaint: Option<&str>) -> Result<()> {
    let (input, errors) = (NamedTempFile::new()?, NamedTempFile::new()?);
    let mut out = BufWriter::new(input.as_file());
    text.into_iter().try_for_each(|piece| out.write_all(piece.as_bytes()))?;
    out.flush()?;

    let mut command = capped(&leeway());
    command.args(["render", "-o", "json", "--cluster", "east", "-f"]).arg(input.path());
    command.arg(checkout().join("examples/demo/hub/members.yaml")).stderr(File::create(&errors)?);
    let run = measure::run_expecting(if complaint.is_some() { 2 } else { 0 }, &mut command)?;
    let said = std::fs::read_to_string(&errors)?;
    ensure!(said.contains(complaint.unwrap_or_default()), "{title}: it was refused for another reason: {said}");
    let outcome = if complaint.is_some() { "refused" } else { "rendered" };
    measure::row(&[title, outcome, &millis(run.cpu), &megabytes(run.memory)]);
    Ok(())
}

fn capped(command: &Command) -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", r#"ulimit -v 976562 && exec "$0" "$@""#]).arg(command.get_program());
    shell.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

/// `head`, about that many bytes of `unit`, and `tail`.
fn repeated(head: &str, unit: &str, bytes: usize, tail: &str) -> Text {
    let piece = unit.repeat(1000);
    let pieces = bytes / piece.len();
    Box::new([head.to_owned()].into_iter().chain(std::iter::repeat_n(piece, pieces)).chain([tail.to_owned()]))
}

fn deployments(count: usize) -> Text {
    let mut deployment = workload::deployment();
    let items = (0..count).map(move |number| {
        deployment["metadata"]["name"] = format!("invoices-{number}").into();
        format!("{}{deployment}", if number == 0 { "" } else { "," })
    });
    Box::new([r#"{"apiVersion":"v1","kind":"List","items":["#.to_owned()].into_iter().chain(items).chain(["]}".into()]))
}
