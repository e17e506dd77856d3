//! `leeway diff`

mod base;
mod removals;
mod report;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use kube::ResourceExt;
use leeway_api::cluster::membership;
use leeway_api::placement::PlacementId;
use leeway_api::strategy::Comparison;
use leeway_api::{Kind, ObjectId};
use leeway_controller::Inspector;
use leeway_controller::server::Side;
use leeway_controller::server::lease::Fence;
use leeway_engine::judge::{Case, Judge, Judgement, Wanted};
use leeway_engine::ownership::{Claim, Owner, Ownership};
use leeway_engine::pack;
use leeway_engine::{Cluster, Object};
use leeway_sandbox::HookName;
use serde_json::Value;
use tokio::runtime::Runtime;

use crate::input::objects::{self, Entry};
use crate::input::{self, Warnings, documents};
use crate::preview::{Deliveries, Preview};
use crate::{Outcome, access, output};
use report::Report;

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("other").required(true).args(["base", "live", "kubeconfig"]))]
pub struct Args {
    #[command(flatten)]
    input: input::Args,
    /// The files as they were before a change, to compare for every cluster; /dev/null if there were none
    #[arg(long, value_name = "PATH", num_args = 1..)]
    base: Vec<PathBuf>,
    /// The cluster to compare; --live and --kubeconfig need it when the input has several
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Files with the member's objects, as `kubectl get -o yaml` prints them
    #[arg(long, value_name = "PATH", num_args = 1..)]
    live: Vec<PathBuf>,
    /// Read the member itself, with server-side dry runs
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// The member's context; by default the one with the cluster's name, or else the current one
    #[arg(long, value_name = "NAME", requires = "kubeconfig")]
    context: Option<String>,
    /// Compare this way, whatever the placement says
    #[arg(long, value_enum, conflicts_with = "base")]
    comparison: Option<Extent>,
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    /// A comment for a pull request; only with --base
    Markdown,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Extent {
    /// The fields that the manifest sets
    Partial,
    /// Every field
    Full,
}

/// Where the live objects come from.
enum Member {
    Files(HashMap<ObjectId, Entry>),
    Server(Runtime, Box<Inspector>),
}

pub fn run(args: &Args) -> Result<Outcome> {
    let warnings = Warnings::new(&args.input);
    let outcome = if args.base.is_empty() { with_member(args, &warnings) } else { base::run(args, &warnings) };
    Ok(warnings.applied_to(outcome?))
}

fn with_member(args: &Args, warnings: &Warnings) -> Result<Outcome> {
    ensure!(args.output != Format::Markdown, "-o markdown needs --base");
    if input::reads_stdin(&args.input.files) && input::reads_stdin(&args.live) {
        bail!("standard input can be read once: give - to -f or to --live, not to both");
    }
    let preview = Preview::new(&args.input, HookName::Drift, warnings)?;
    let chosen = preview.choose(args.cluster.as_slice())?;
    if chosen.len() > 1 {
        bail!("the input has {} clusters; say which one to compare with --cluster", chosen.len());
    }
    let member = Member::open(args, &preview, &preview.fleet.members[chosen[0]].name_any(), warnings)?;
    let mut outcome = Outcome::Success;
    preview.each_cluster(&chosen, false, warnings, |cluster, deliveries| {
        let removals = match (&member, &deliveries) {
            (Member::Server(runtime, inspector), Ok(deliveries)) => {
                let found = runtime.block_on(removals::find(inspector, &preview, cluster, deliveries, warnings));
                found.context("finding what would be removed")?
            }
            _ => Vec::new(),
        };
        let objects = deliveries.map(|deliveries| compare(args, &preview, cluster, &deliveries, &member));
        let report = Report::new(&cluster.name, objects, removals);
        report.errors().for_each(output::error);
        outcome = report.outcome();
        Ok(match args.output {
            Format::Text | Format::Markdown => report.write_text(&mut anstream::stdout().lock()),
            Format::Json => report.write_json(&mut std::io::stdout().lock()),
        }?)
    })?;
    Ok(outcome)
}

fn compare(
    args: &Args,
    preview: &Preview,
    cluster: &Cluster,
    deliveries: &Deliveries,
    member: &Member,
) -> Vec<(Object, Result<Judgement>)> {
    let mut judged = Vec::new();
    for (route, rendered) in deliveries {
        let mut strategy = route.strategy.clone();
        strategy.comparison_option = match args.comparison {
            Some(Extent::Partial) => Comparison::PartialComparison,
            Some(Extent::Full) => Comparison::FullComparison,
            None => strategy.comparison_option,
        };
        let placement = route.placement.as_ref();
        let judge = Judge {
            chain: &preview.chain,
            placement,
            cluster: &cluster.for_applier(),
            strategy: &strategy,
            now: leeway_api::condition::unix_now(),
        };
        let ownership = |live: &Value| ownership(placement, live);
        judged.extend(
            rendered.items.iter().map(|item| (item.object.clone(), member.judge(judge, &item.object, &ownership))),
        );
    }
    judged
}

/// Which of a placement's Works holds an object depends on history, so any of them counts as ours.
fn ownership(placement: Option<&PlacementId>, live: &Value) -> Ownership {
    let is_its_work = |name: &str| placement.is_some_and(|placement| pack::is_work_of(placement, name));
    Ownership::of(live, &Owner::default(), |name| if is_its_work(name) { Claim::PassedOn } else { Claim::Held })
}

/// Reaches the member of this name. A merged kubeconfig's current context may well be another cluster.
async fn connect(kubeconfig: &Path, context: Option<&str>, name: &str) -> Result<Inspector> {
    let contexts =
        access::read_kubeconfig(Some(kubeconfig)).with_context(|| kubeconfig.display().to_string())?.contexts;
    let context = context.or(contexts.iter().any(|context| context.name == name).then_some(name));
    let inspector = Inspector::new(access::connect(Some(kubeconfig), context, Side::Member, Fence::default()).await?);
    inspector.check().await.context("reading the member")?;
    let other = match inspector.membership().await {
        Some(record) if membership::member(&record) != name => format!("the member {}", membership::member(&record)),
        None if inspector.is_hub_of(name).await => "its hub".to_owned(),
        _ => return Ok(inspector),
    };
    bail!("the kubeconfig leads not to {name} but to {other}; name the right context with --context")
}

impl Member {
    fn open(args: &Args, preview: &Preview, name: &str, warnings: &Warnings) -> Result<Self> {
        if let Some(kubeconfig) = &args.kubeconfig {
            let runtime = Runtime::new()?;
            let inspector = runtime.block_on(connect(kubeconfig, args.context.as_deref(), name))?;
            return Ok(Self::Server(runtime, inspector.into()));
        }
        let live = objects::flatten(documents::read(&args.live, args.input.recursive, warnings)?)?;
        let live = objects::settle(live, &preview.fleet.scopes, &args.input.namespace)?;
        Ok(Self::Files(live.into_iter().map(|entry| (entry.object.id().clone(), entry)).collect()))
    }

    fn judge(&self, judge: Judge, object: &Object, ownership: &dyn Fn(&Value) -> Ownership) -> Result<Judgement> {
        let wanted = Wanted::new(object).context("reading the rendered object")?;
        match self {
            Self::Server(runtime, inspector) => Ok(runtime.block_on(inspector.judge(judge, &wanted, ownership))?),
            Self::Files(objects) => {
                let live = objects.get(&wanted.id).map(Entry::value);
                let live = live.as_ref();
                let ownership = live.map(ownership).unwrap_or_default();
                let case = Case { wanted: &wanted, live, ownership: &ownership, completed: false };
                let kinds: Vec<Kind> =
                    judge.related_kinds(&wanted.id.kind).iter().map(|it| Kind::of(&it.api_version, &it.kind)).collect();
                let mut related: Vec<_> = objects.iter().filter(|(id, _)| kinds.contains(&id.kind)).collect();
                related.sort_by_key(|(id, _)| *id);
                let related: Vec<Value> = related.into_iter().map(|(_, entry)| entry.value()).collect();
                let tolerated = judge.tolerate(case, &related)?;
                Ok(judge.judge(case, &tolerated, None, None)?)
            }
        }
    }
}
