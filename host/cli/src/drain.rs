//! `leeway drain` and `uncordon`. Each edits the MemberCluster, and the hub does the rest.

mod progress;

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use leeway_api::cluster::{MemberCluster, Taint};
use leeway_api::drain::{self, Report};
use leeway_api::keys;
use leeway_controller::server::{Api, Error, Resource};
use progress::{Remaining, Watches};
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::access::HubArgs;
use crate::target::{ATTEMPTS, TICK, timeout};
use crate::terminal::{self, Progress, Size};
use crate::{Outcome, output};

/// How long the member must stay empty. The hub may have picked it just before it saw the cordon.
const EMPTY_FOR: Duration = Duration::from_secs(2);
/// How long nothing must move before the drain has failed. One placement can clear the way for another, as with a namespace.
const STUCK_FOR: Duration = Duration::from_secs(8);

#[derive(clap::Args)]
pub struct MemberArgs {
    /// The MemberCluster's name
    member: String,
    #[command(flatten)]
    hub: HubArgs,
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: MemberArgs,
    /// Give up after this long, such as 10m; by default, only when nothing more can move
    #[arg(long, value_name = "DURATION", value_parser = timeout)]
    timeout: Option<Duration>,
    /// Approve the mass removal of each placement that has more than ten objects on this member
    #[arg(long)]
    approve_removals: bool,
}

pub async fn run(args: &Args) -> Result<Outcome> {
    let (api, name) = (args.target.hub.read_write().await?, args.target.member.as_str());
    let watches = Watches::start(&api, name).await?;
    edit(&api, name, |member, taints| {
        taints.push(drain::cordon());
        let uid = &member.metadata.uid;
        json!({keys::DRAIN: uid, keys::DRAIN_APPROVED: uid.as_ref().filter(|_| args.approve_removals)})
    })
    .await?;
    anstream::println!("{name} is cordoned");

    let deadline = args.timeout.filter(|limit| !limit.is_zero()).map(|limit| Instant::now() + limit);
    let remaining = wait(&watches, name, deadline).await?;
    if remaining.is_empty() {
        anstream::println!("{name} is drained. Its volumes, Namespaces and CRDs stay, and `leeway status` lists them.");
        return Ok(Outcome::Success);
    }
    for (placement, Report::Leaves(why) | Report::Stays(why)) in &remaining {
        output::error(format_args!("{} {placement} is still on {name}: {}", placement.kind(), output::one_line(why)));
    }
    let needs_approval = |report: &Report| matches!(report, Report::Stays(why) if why.contains(keys::APPROVE_REMOVAL));
    if !args.approve_removals && remaining.values().any(needs_approval) {
        output::note(format_args!("to approve each removal from {name}, run: leeway drain {name} --approve-removals"));
    }
    output::note(format_args!("each goes as soon as it can, until you run: leeway uncordon {name}"));
    Ok(Outcome::Differences)
}

pub async fn uncordon(args: &MemberArgs) -> Result<Outcome> {
    let api = args.hub.read_write().await?;
    edit(&api, &args.member, |_, _| json!({keys::DRAIN: null, keys::DRAIN_APPROVED: null})).await?;
    anstream::println!("{} is uncordoned", args.member);
    Ok(Outcome::Success)
}

/// `change` gets the member's taints without the cordon, and returns the annotations to merge in.
async fn edit(api: &Api, name: &str, change: impl Fn(&MemberCluster, &mut Vec<Taint>) -> Value) -> Result<()> {
    ensure!(!name.is_empty(), "a member's name cannot be empty");
    let resource = Resource::of::<MemberCluster>();
    let endpoint = api.at(&resource, "", name);
    for _ in 0..ATTEMPTS {
        let found = endpoint.get().await?.with_context(|| format!("there is no MemberCluster {name}"))?;
        let member: MemberCluster = found.parse()?;
        let mut taints = member.spec.taints.clone();
        taints.retain(|taint| *taint != drain::cordon());
        let annotations = change(&member, &mut taints);
        let metadata = json!({"resourceVersion": member.metadata.resource_version, "annotations": annotations});
        match endpoint.merge(&json!({"metadata": metadata, "spec": {"taints": taints}})).await {
            Err(Error::Stale) => {}
            written => return Ok(written.map(drop)?),
        }
    }
    bail!("the MemberCluster keeps changing; try again")
}

/// Shows progress, and returns what is left once nothing more moves or the deadline has passed.
async fn wait(watches: &Watches, name: &str, deadline: Option<Instant>) -> Result<Remaining> {
    let mut progress = Progress::default();
    let mut seen = BTreeSet::new();
    let mut remaining = watches.remaining();
    let mut since = Instant::now();
    loop {
        tokio::time::sleep(TICK).await;
        let is_late = deadline.is_some_and(|deadline| Instant::now() >= deadline);
        if let Err(error) = watches.ready().await {
            ensure!(!is_late, "timed out, and cannot see the hub: {error}");
            progress.show(vec![format!("cannot see the hub, and will keep trying: {error}")])?;
            since = Instant::now();
            continue;
        }
        let now = watches.remaining();
        if now != remaining {
            (remaining, since) = (now, Instant::now());
        }
        seen.extend(remaining.keys().cloned());
        // A terminal cannot draw over lines that have scrolled away.
        let room = if terminal::is_interactive() { Size::of_stdout().rows / 3 } else { usize::MAX };
        progress.show(progress::lines(&remaining, seen.len(), room))?;

        let is_stuck = remaining.values().all(|report| matches!(report, Report::Stays(_)));
        let patience = if remaining.is_empty() { EMPTY_FOR } else { STUCK_FOR };
        let has_ended = is_late || (is_stuck && since.elapsed() >= patience);
        // The watch of the member may be behind our own write at first.
        if has_ended || since.elapsed() >= EMPTY_FOR {
            ensure!(watches.is_drained(), "{name} was uncordoned or has left the fleet");
        }
        if has_ended {
            return Ok(remaining);
        }
    }
}
