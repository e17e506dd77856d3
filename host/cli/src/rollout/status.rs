//! `leeway rollout status`

use std::io;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use leeway_api::staged::{ClusterStagedUpdateRun, Run, StagedUpdateRun};
use leeway_api::{condition, progress};
use leeway_controller::server::Resource;
use leeway_engine::controls;
use serde_json::json;
use tokio::time::Instant;

use super::stages::{self, Stage};
use super::verdict::{self, Verdict};
use crate::Outcome;
use crate::output::{self, indented};
use crate::target::{TICK, Target, TargetArgs, timeout};
use crate::terminal::{self, Progress};

const UNANSWERED: &str = "waiting for the hub to read the latest edits";
/// A hub that runs answers well within this, and then its wait is not worth a line.
const QUIET_START: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: TargetArgs,
    /// Give up after this long, such as 10m; by default, never
    #[arg(long, value_name = "DURATION", value_parser = timeout)]
    timeout: Option<Duration>,
    /// Wait for this revision, as after an undo; by default, the latest at the time of the call
    #[arg(long, value_name = "N", value_parser = super::revision_number())]
    revision: Option<i64>,
    /// If a newer revision replaces it, wait for that and do not fail
    #[arg(long, conflicts_with = "revision")]
    follow: bool,
    /// Only read, and go by the status as it is, which may be from before the last edit
    #[arg(long)]
    no_refresh: bool,
}

pub async fn run(args: &Args) -> Result<Outcome> {
    let target = args.target.open().await?;
    let mut display = Display::new();
    let verdict = match args.timeout.filter(|limit| !limit.is_zero()) {
        Some(limit) => tokio::time::timeout(limit, wait(args, &target, &mut display)).await.ok(),
        None => Some(wait(args, &target, &mut display).await),
    };
    match verdict.transpose()? {
        Some(Verdict::Ready(_)) => return Ok(Outcome::Success),
        Some(Verdict::Failed(why) | Verdict::Waiting(why)) => output::error(why),
        None => output::error(format_args!("timed out: {}", display.message)),
    }
    Ok(Outcome::Differences)
}

/// Ends with the first verdict that is not `Waiting`.
async fn wait(args: &Args, target: &Target, display: &mut Display) -> Result<Verdict> {
    let started = Instant::now();
    let mut asked = if args.no_refresh {
        // A watch alone would take a misspelt name for a deletion.
        target.get().await?;
        0
    } else {
        target.annotate(json!({})).await?
    };
    let watched = target.watch().await?;
    // Without the right to read runs there are no stages to show, and the verdict is the same.
    let runs = target.watch_all::<Run>(Resource::in_scope_of::<ClusterStagedUpdateRun, StagedUpdateRun>(&target.id));
    let runs = runs.ready().await.is_ok().then_some(runs);
    let mut wanted = args.revision;
    loop {
        tokio::time::sleep(TICK).await;
        if let Err(error) = watched.cache.ready().await {
            display.show(&[], &format!("cannot see the hub, and will keep trying: {error}"))?;
            continue;
        }
        let Some(mut placement) = watched.get() else { return Ok(Verdict::Failed("the placement was deleted".into())) };
        if args.no_refresh {
            // The answer to someone else's refresh names the revision that was the latest then.
            Arc::make_mut(&mut placement).status.conditions.retain(|it| it.type_ != progress::REFRESHED);
        }
        if progress::refreshed(&placement.status.conditions) < asked && placement.metadata.deletion_timestamp.is_none()
        {
            // As after `kubectl replace`. The watch may also be behind our own write, so the server is asked.
            if controls::refresh(&placement) < asked && controls::refresh(&target.get().await?) < asked {
                asked = target.annotate(json!({})).await?;
            }
            if started.elapsed() > QUIET_START {
                display.show(&[], UNANSWERED)?;
            }
            continue;
        }
        if !args.follow {
            wanted = wanted.or_else(|| verdict::latest_at_refresh(&placement));
        }
        let stages = stages::of(&placement, &runs.as_ref().map(|runs| runs.all()).unwrap_or_default());
        let verdict = verdict::of(&placement, wanted);
        match &verdict {
            Verdict::Waiting(message) | Verdict::Ready(message) => display.show(&stages, message)?,
            Verdict::Failed(_) => display.show(&stages, "")?,
        }
        if !matches!(verdict, Verdict::Waiting(_)) {
            if let Some(incomplete) = condition::find(&placement.status.conditions, "SelectionComplete") {
                output::warning(&incomplete.message);
            }
            return Ok(verdict);
        }
    }
}

struct Display {
    lines: Progress,
    message: String,
}

impl Display {
    fn new() -> Self {
        Self { lines: Progress::default(), message: UNANSWERED.into() }
    }

    fn show(&mut self, stages: &[Stage], message: &str) -> io::Result<()> {
        message.clone_into(&mut self.message);
        let mut lines = if terminal::is_interactive() { stages::drawn(stages) } else { stages::plain(stages) };
        lines.extend(indented(message, "  ").lines().map(String::from));
        self.lines.show(lines)
    }
}
