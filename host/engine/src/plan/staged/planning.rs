//! The plan of a new run: its revision, its stages and their clusters.

use leeway_api::condition;
use leeway_api::schedule::{RecordState, RevisionRef, RunRecord, Schedule};
use leeway_api::staged::Run;

use super::stages;
use crate::plan::context::{Context, RETRY_REFRESH};
use crate::plan::revisions::Latest;

/// Each keeps a revision and its renders.
const MOST_PLANNED: usize = 5;
/// A run's name becomes a label's value.
const LONGEST_NAME: usize = 63;
/// Leaves room in that for the revision and a hash.
const LONGEST_PREFIX: usize = 40;

/// Why a run has no plan.
pub enum Unplanned {
    Waits(String),
    /// It waits only for [`PATIENCE`](super::runs::PATIENCE).
    Lacks(String),
    Fails(String),
}

pub fn of_user(context: &Context, schedule: &Schedule, latest: &Latest, run: &Run) -> Result<RunRecord, Unplanned> {
    if run.was_planned() || condition::is_true(&run.status.conditions, "Initialized") {
        let problem = "it was planned before, and the hub has no record of that, as after a restore; create another";
        return Err(Unplanned::Fails(problem.into()));
    }
    if run.name().len() > LONGEST_NAME {
        return Err(Unplanned::Fails(format!("its name is longer than {LONGEST_NAME} characters")));
    }
    if !context.controls.is_staged {
        return Err(Unplanned::Lacks("its placement's strategy.type is not External".into()));
    }
    if let Some(why) = reason_to_wait(schedule) {
        return Err(Unplanned::Waits(why));
    }
    // The edit that the run is meant to release may have been made a moment before it.
    if !context.is_refreshed || latest.delay.is_some() {
        context.requeue_after(RETRY_REFRESH);
        return Err(Unplanned::Waits("the hub is reading the latest edits".into()));
    }
    let index = &run.spec.resource_snapshot_index;
    let revision = revision_at(schedule, index)
        .ok_or_else(|| Unplanned::Lacks(format!("no revision that is kept has the resource index {index:?}")))?;
    let strategy = &run.spec.staged_rollout_strategy_name;
    let mut record = draft(context, schedule, strategy, revision.number).map_err(Unplanned::Lacks)?;
    if let Some(problem) = stages::fill(context, schedule, &mut record.stages) {
        return Err(Unplanned::Fails(problem));
    }
    // As in KubeFleet, a stage that has no cluster is skipped with its tasks.
    record.stages.iter_mut().for_each(|stage| stage.skips_tasks = stage.clusters.is_empty());
    Ok(RunRecord { name: run.name().to_owned(), uid: run.uid().to_owned(), ..record })
}

/// Why no run of a user can be planned at the moment.
pub fn reason_to_wait(schedule: &Schedule) -> Option<String> {
    if schedule.clusters.is_empty() {
        return Some("its placement has picked no cluster".into());
    }
    let planned = schedule.other_runs.iter().filter(|other| !other.has_ended()).count();
    (planned >= MOST_PLANNED).then(|| format!("{MOST_PLANNED} other runs are planned; start or delete one"))
}

/// Revisions that differ only in overrides or policies share an index. An earlier index means what was released then.
fn revision_at<'a>(schedule: &'a Schedule, index: &str) -> Option<&'a RevisionRef> {
    let latest = schedule.latest()?;
    if index.is_empty() || index.parse() == Ok(latest.resource_index) {
        return Some(latest);
    }
    let sharing = || schedule.revisions.iter().filter(|revision| index.parse() == Ok(revision.resource_index));
    sharing().find(|revision| revision.good.is_some()).or_else(|| sharing().next())
}

/// The run that the hub would start now for a revision.
pub fn automatic(context: &Context, schedule: &Schedule, strategy: &str, revision: i64) -> Result<RunRecord, String> {
    let mut record = draft(context, schedule, strategy, revision)?;
    stages::fill(context, schedule, &mut record.stages);
    // With the keyed hash, nobody can take the name before the hub does. With the time, no earlier run has it.
    let last = schedule.run.as_ref().map(|last| &last.name);
    let hash = context.key.digest_of(&(context.uid(), context.now, last));
    let name = &context.id.name;
    let prefix = name[..name.floor_char_boundary(LONGEST_PREFIX)].trim_end_matches(['.', '-']);
    let name = format!("{prefix}-{revision}-{}", &hash[..8]);
    Ok(RunRecord { name, is_automatic: true, state: RecordState::Started, ..record })
}

fn draft(context: &Context, schedule: &Schedule, strategy: &str, revision: i64) -> Result<RunRecord, String> {
    let found = context.strategies.iter().find(|it| it.metadata.name.as_deref() == Some(strategy));
    let found = found.ok_or_else(|| format!("there is no {}StagedUpdateStrategy {strategy}", context.kind_prefix()))?;
    let stages = stages::of_strategy(&found.spec).map_err(|problem| format!("the strategy {strategy}, {problem}"))?;
    let leavers = schedule.clusters.iter().filter(|(_, entry)| !entry.state.is_picked());
    Ok(RunRecord {
        name: String::new(),
        uid: String::new(),
        is_automatic: false,
        state: RecordState::Planned,
        problem: String::new(),
        revision,
        latest: schedule.latest().map_or(revision, |latest| latest.number),
        goes_back: false,
        strategy_name: strategy.to_owned(),
        apply_strategy: context.strategy.clone(),
        policy_index: schedule.policy_index,
        cluster_count: schedule.clusters.values().filter(|entry| entry.state.is_picked()).count() as i64,
        stages,
        leavers: leavers.map(|(name, _)| name.clone()).collect(),
    })
}
