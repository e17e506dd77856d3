//! `leeway render`

use std::collections::HashSet;
use std::io::{self, BufWriter, Write};

use anyhow::Result;
use leeway_engine::pick::{self, Rejection};
use leeway_engine::render::Edit;
use leeway_sandbox::HookName;
use serde::Serialize;
use serde_json::json;

use crate::input::Warnings;
use crate::preview::{self, Deliveries, Preview, Route};
use crate::{Outcome, input, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: input::Args,
    /// Print only this cluster; may be repeated
    #[arg(long = "cluster", value_name = "NAME")]
    clusters: Vec<String>,
    /// Say why each placement picks a cluster or not, and which policy, override and rule set each changed field
    #[arg(long)]
    explain: bool,
    #[arg(short, long, value_enum, default_value = "yaml")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Yaml,
    Json,
}

/// What one placement makes of one cluster.
#[derive(Serialize)]
struct Pick {
    kind: &'static str,
    placement: String,
    picked: bool,
    because: String,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let warnings = Warnings::new(&args.input);
    let preview = Preview::new(&args.input, HookName::Render, &warnings)?;
    let chosen = preview.choose(&args.clusters)?;
    let mut out = BufWriter::with_capacity(1 << 16, output::unbuffered_stdout()?);
    let mut outcome = Outcome::Success;
    let mut forms = HashSet::new();
    let mut separator = "{\"clusters\":[\n";

    preview.each_cluster(&chosen, args.explain, &warnings, |cluster, result| {
        if let Err(problem) = &result {
            output::error(format_args!("cluster {}: {problem}", cluster.name));
            outcome = Outcome::Failure;
        }
        let picks = args.explain.then(|| explain_picks(&preview, &cluster.name));
        if args.output == Format::Json {
            out.write_all(std::mem::replace(&mut separator, ",\n").as_bytes())?;
            return Ok(write_json(&mut out, &cluster.name, &result, picks)?);
        }
        if chosen.len() > 1 {
            let failed = if result.is_err() { " (failed)" } else { "" };
            writeln!(out, "# Cluster {}{failed}", output::one_line(&cluster.name))?;
        }
        for Pick { kind, placement, picked, because } in picks.unwrap_or_default() {
            let verb = if picked { "picks" } else { "does not pick" };
            writeln!(out, "# {}", output::one_line(&format!("{kind} {placement} {verb} {}: {because}", cluster.name)))?;
        }
        let Ok(deliveries) = &result else { return Ok(()) };
        forms.insert(leeway_api::hash_of(
            &preview::objects(deliveries).map(|object| object.digest()).collect::<Vec<_>>(),
        ));
        write_yaml(&mut out, deliveries)
    })?;

    if args.output == Format::Json {
        out.write_all(b"\n]}\n")?;
    }
    out.flush()?;
    if args.output == Format::Yaml && chosen.len() > 1 {
        let verdict = if forms.len() > 1 || outcome == Outcome::Failure { "differ" } else { "get the same objects" };
        output::note(format_args!(
            "these {} clusters {verdict}; to pipe to kubectl, choose one with --cluster",
            chosen.len()
        ));
    }
    Ok(warnings.applied_to(outcome))
}

fn explain_picks(preview: &Preview, cluster: &str) -> Vec<Pick> {
    let Some(position) = preview.position(cluster) else { return Vec::new() };
    let reading = |name: &str| preview.fleet.members[position].status.as_ref()?.property(name);
    let explain = |route: &Route| {
        let (id, verdict) = (route.placement.as_ref()?, &route.verdicts[position]);
        let because = match verdict {
            Ok(score) => pick::why_picked(route.policy.placement_type.into(), *score),
            Err(why @ Rejection::Property { name, .. }) => format!("{why}, and is {}", reading(name)?),
            Err(why) => why.to_string(),
        };
        Some(Pick { kind: id.kind(), placement: id.to_string(), picked: verdict.is_ok(), because })
    };
    preview.routes.iter().filter_map(explain).collect()
}

/// Objects are written as the text that they are, which is what makes a large render cheap. There are `picks` only with
/// `--explain`.
fn write_json(
    out: &mut impl Write,
    name: &str,
    result: &Result<Deliveries, String>,
    picks: Option<Vec<Pick>>,
) -> io::Result<()> {
    write!(out, "{{\"name\":{}", json!(name))?;
    if let Some(picks) = &picks {
        write!(out, ",\"placements\":{}", json!(picks))?;
    }
    let deliveries = match result {
        Ok(deliveries) => deliveries,
        Err(problem) => return write!(out, ",\"error\":{}}}", json!(problem)),
    };
    out.write_all(b",\"objects\":[")?;
    for (position, object) in preview::objects(deliveries).enumerate() {
        out.write_all(if position == 0 { b"\n" } else { b",\n" })?;
        out.write_all(object.text().as_bytes())?;
    }
    out.write_all(b"]")?;
    if picks.is_some() {
        let describe = |Edit { object, path, policy, by }: &Edit| {
            let (kind, namespace, name) = (&object.kind.name, object.namespace(), &object.name);
            json!({"kind": kind, "namespace": namespace, "name": name, "path": path, "dropped": path.is_none(), "policy": policy, "by": by})
        };
        write!(out, ",\"explain\":{}", preview::edits(deliveries).map(describe).collect::<serde_json::Value>())?;
    }
    out.write_all(b"}")
}

fn write_yaml(out: &mut impl Write, deliveries: &Deliveries) -> Result<()> {
    let comment = |subject: String, Edit { policy, by, .. }: &Edit| {
        let by = if by.is_empty() { String::new() } else { format!(": {by}") };
        output::one_line(&format!("# {subject} by policy {policy}{by}"))
    };
    for edit in preview::edits(deliveries).filter(|edit| edit.path.is_none()) {
        writeln!(out, "{}", comment(format!("{} dropped", edit.object), edit))?;
    }
    for object in preview::objects(deliveries) {
        writeln!(out, "---")?;
        for edit in preview::edits(deliveries).filter(|edit| edit.object == *object.id()) {
            writeln!(out, "{}", comment(format!("{} set", edit.path.as_deref().unwrap_or_default()), edit))?;
        }
        out.write_all(output::yaml(&object.to_value()?)?.as_bytes())?;
    }
    Ok(())
}
