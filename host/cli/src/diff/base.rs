//! `leeway diff --base`: what a change to the files does to every cluster.

mod causes;
mod change;
mod comparison;
mod fields;
mod fleet;
mod markdown;
mod outline;
mod redact;
mod removals;
mod report;
mod tally;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use leeway_sandbox::HookName;

use super::{Args, Format};
use crate::input::{self, Fleet, Warnings, documents};
use crate::preview::{self, Deliveries, Preview, Renderer, Routing};
use crate::{Outcome, output, policies};
use comparison::{Comparison, Pair};
use report::Report;

pub fn run(args: &Args, warnings: &Warnings) -> Result<Outcome> {
    let (base, new) = read(args, warnings)?;
    let report = compare(&base, &new, args.cluster.as_deref(), warnings)?;
    for (message, clusters) in &report.errors {
        output::error(format_args!("{}: {message}", text::clusters(&report, clusters)));
    }
    let mut out = BufWriter::new(anstream::stdout().lock());
    match args.output {
        Format::Text => text::write(&report, &mut out),
        Format::Json => report.write_json(&mut out),
        Format::Markdown => out.write_all(markdown::comment(&report).as_bytes()),
    }?;
    out.flush()?;
    Ok(report.outcome())
}

fn read(args: &Args, warnings: &Warnings) -> Result<(Preview, Preview)> {
    let input = &args.input;
    if input::reads_stdin(&input.files) && input::reads_stdin(&args.base) {
        bail!("standard input can be read once: give one of the trees as a file, or as <(COMMAND)");
    }
    let mut new = Fleet::read(&input.files, input, warnings)?;
    preview::require_members(&new)?;
    // A change that mends what the base is warned of must pass `--strict`.
    let unheard = Warnings::silent();
    let mut base = Fleet::read_stored(&base_paths(&args.base)?, input, &unheard).context("in the base")?;
    ensure!(
        !base.members.is_empty() || (base.objects.is_empty() && base.placements.is_empty()),
        "the base has objects but no MemberCluster; give it the members too, or give /dev/null if there were none"
    );

    let loader = policies::loader(Arc::new(policies::PrintLogs))?;
    let base_chain = policies::chain(&loader, input, &mut base, HookName::Render).context("in the base")?;
    let new_chain = policies::chain(&loader, input, &mut new, HookName::Remove)?;
    // A tree that has lost its last placement delivers nothing, and not everything.
    let has_placements = !base.placements.is_empty() || !new.placements.is_empty();
    let routing = if has_placements { Routing::Placements } else { Routing::Everywhere };
    let base = Preview::of(base, base_chain, input, routing, &unheard);
    let routing = if has_placements { Routing::PlacementsAfter(&base) } else { Routing::Everywhere };
    let new = Preview::of(new, new_chain, input, routing, warnings);
    Ok((base, new))
}

/// A base may be empty, but must exist: a misspelt path would hide every removal.
fn base_paths(given: &[PathBuf]) -> Result<Vec<PathBuf>> {
    if let Some(missing) = given.iter().find(|path| path.as_os_str() != "-" && matches!(path.try_exists(), Ok(false))) {
        bail!("the base {} does not exist; if it is new, give /dev/null or an empty folder", missing.display());
    }
    Ok(given.iter().filter(|path| !documents::is_empty_folder(path)).cloned().collect())
}

fn compare<'a>(base: &'a Preview, new: &'a Preview, only: Option<&str>, warnings: &Warnings) -> Result<Report<'a>> {
    let names: BTreeSet<&str> = base.clusters.iter().chain(&new.clusters).map(|it| it.name.as_str()).collect();
    let clusters: Vec<&str> = names.into_iter().filter(|name| only.is_none_or(|only| only == *name)).collect();
    ensure!(!clusters.is_empty(), "neither tree has a MemberCluster {}", only.unwrap_or_default());

    let mut comparison = Comparison::new(base, new);
    let mut errors: BTreeMap<String, Vec<u32>> = BTreeMap::new();
    let (mut base_renderer, mut new_renderer) = (base.renderer(), new.renderer());
    let mut numbers = 0..;
    for some in clusters.chunks(base.clusters_at_a_time().min(new.clusters_at_a_time())) {
        let results = render(base, &mut base_renderer, some).into_iter().zip(render(new, &mut new_renderer, some));
        for ((name, results), number) in some.iter().zip(results).zip(&mut numbers) {
            let clusters = [base, new].map(|tree| tree.position(name).map(|at| &tree.clusters[at]));
            let compared = match results {
                (Ok(before), Ok(after)) => comparison.add(&Pair { number, clusters, deliveries: [before, after] }),
                (_, Err(problem)) => Err(problem),
                (Err(problem), _) => Err(format!("in the base: {problem}")),
            };
            if let Err(problem) = compared {
                // Without the cluster's name, one fault reads the same on all that it reaches.
                errors.entry(problem.replacen(&format!(" on {name}: "), ": ", 1)).or_default().push(number);
            }
        }
    }
    new_renderer.warn(warnings);

    let groups = comparison.tally.into_groups();
    let mut notes = fleet::kept_clusters(new);
    if errors.is_empty() && only.is_none() {
        notes.extend(fleet::hidden_edits(base, new, &groups));
    }
    let mut fleet = fleet::changes(base, new);
    fleet.retain(|change| change.kind != "MemberCluster" || only.is_none_or(|only| only == change.name));
    let warnings_are_errors = warnings.are_errors();
    Ok(Report { clusters, fleet, groups, errors, warnings: warnings.all(), warnings_are_errors, notes })
}

/// What each of these clusters gets from a tree, which is nothing if the tree lacks the cluster.
fn render<'a>(tree: &Preview, renderer: &mut Renderer<'a>, names: &[&str]) -> Vec<Result<Deliveries<'a>, String>> {
    let positions: Vec<Option<usize>> = names.iter().map(|name| tree.position(name)).collect();
    let present: Vec<usize> = positions.iter().flatten().copied().collect();
    let mut rendered = renderer.render(&present, false).into_iter();
    positions.iter().map(|position| position.and_then(|_| rendered.next()).unwrap_or(Ok(Vec::new()))).collect()
}
