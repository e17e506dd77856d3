//! Which runs are planned, which one is under way, and which have ended. A run that starts ends every earlier one, so
//! none can come back and overwrite a later release.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kube::api::ObjectMeta;
use leeway_api::placement::PlacementType;
use leeway_api::schedule::{RecordState, RevisionRef, RunRecord, Schedule};
use leeway_api::staged::{Run, RunSpec, RunState};
use leeway_api::{condition, keys};

use super::{StagedOp, stages, status};
use crate::plan::NeedsReads;
use crate::plan::context::{Context, RETRY_REFRESH};
use crate::plan::revisions::Latest;
use crate::snapshots;

/// How long a new run waits for what it names, which may be further down in the same `kubectl apply`. After that it
/// fails for good, so that it cannot start weeks later.
pub const PATIENCE: SignedDuration = SignedDuration::from_secs(30);
/// Each keeps a revision and its renders.
const MOST_PLANNED: usize = 5;
/// Leaves room for the revision and a hash in the 63 characters of a label's value.
const LONGEST_PREFIX: usize = 40;

/// Why a run has no plan.
enum Unplanned {
    Waits(String),
    /// It waits only for [`PATIENCE`].
    Lacks(String),
    Fails(String),
}

/// Brings the schedule's runs up to date. Returns the status of each run that gets no record.
pub fn update(context: &Context, schedule: &mut Schedule, latest: &Latest) -> Result<Vec<StagedOp>, NeedsReads> {
    end_obsolete(context, schedule, latest)?;
    let mut writes = Vec::new();
    let mut new: Vec<&Arc<Run>> = context.runs.iter().filter(|run| is_new(run, Some(schedule))).collect();
    new.sort_by_key(|run| (&run.metadata.creation_timestamp, run.name()));
    for run in new {
        match of_user(context, schedule, latest, run) {
            Ok(record) => schedule.other_runs.push(record),
            Err(Unplanned::Waits(why)) => writes.extend(status::waiting(run, &why, context.now)),
            Err(Unplanned::Lacks(what)) if !context.has_elapsed(PATIENCE, created(run)) => {
                writes.extend(status::waiting(run, &what, context.now));
            }
            Err(Unplanned::Lacks(problem) | Unplanned::Fails(problem)) => {
                writes.extend(status::refused(run, &problem, context.now));
            }
        }
    }
    start(context, schedule, latest);
    if let Some(mut run) = schedule.run.take() {
        // For good: stages that passed under `ReportDiff` have proved nothing about applying.
        run.apply_strategy = context.strategy.clone().no_bolder_than(&run.apply_strategy);
        if !run.has_ended() {
            stages::update(context, schedule, &mut run);
        }
        schedule.run = Some(run);
    }
    Ok(writes)
}

/// Whether the hub has yet to plan the run, or to refuse it.
pub fn is_new(run: &Run, schedule: Option<&Schedule>) -> bool {
    !run.has_ended() && !schedule.into_iter().flat_map(Schedule::runs).any(|record| is_record_of(record, run))
}

pub fn created(run: &Run) -> Timestamp {
    run.metadata.creation_timestamp.as_ref().map_or(Timestamp::UNIX_EPOCH, |time| time.0)
}

pub fn object_of<'a>(context: &Context<'a>, record: &RunRecord) -> Option<&'a Arc<Run>> {
    context.runs.iter().find(|run| is_record_of(record, run))
}

fn is_record_of(record: &RunRecord, run: &Run) -> bool {
    record.name == run.name() && (record.uid.is_empty() || record.uid == run.uid())
}

fn end_obsolete(context: &Context, schedule: &mut Schedule, latest: &Latest) -> Result<(), NeedsReads> {
    let mut lost = Vec::new();
    for record in schedule.runs().filter(|record| !record.has_ended()) {
        if latest.or_stored(context, schedule, record.revision)?.is_none() {
            lost.push(record.revision);
        }
    }
    let is_restored = context.schedule.is_some_and(|stored| stored.placement_uid != context.uid());
    for record in schedule.run.iter_mut().chain(&mut schedule.other_runs) {
        match object_of(context, record) {
            Some(run) => run.uid().clone_into(&mut record.uid),
            None if record.uid.is_empty() => {}
            None => record.fail("it was deleted"),
        }
        if is_restored {
            record.fail("its placement was deleted or restored");
        } else if !context.controls.is_staged {
            record.fail("its placement is no longer staged");
        } else if lost.contains(&record.revision) {
            record.fail("its revision is lost");
        }
    }
    if let Some((run, rollback)) = schedule.run.as_mut().zip(schedule.rollback.as_ref()) {
        let failure = rollback.cause.as_ref().map(|cause| format!(", as on {}: {}", cause.cluster, cause.failure));
        run.fail(&format!("the placement was rolled back to revision {}{}", rollback.to, failure.unwrap_or_default()));
    }
    if !context.controls.is_staged {
        schedule.other_runs.extend(schedule.run.take());
    }
    let is_told = |record: &RunRecord| object_of(context, record).is_none_or(|run| run.has_ended());
    schedule.other_runs.retain(|record| !(record.has_ended() && is_told(record)));
    Ok(())
}

fn of_user(context: &Context, schedule: &Schedule, latest: &Latest, run: &Run) -> Result<RunRecord, Unplanned> {
    if is_marked(run) || condition::is_true(&run.status.conditions, "Initialized") {
        let problem = "it was planned before, and the hub has no record of that, as after a restore; create another";
        return Err(Unplanned::Fails(problem.into()));
    }
    if !context.controls.is_staged {
        return Err(Unplanned::Lacks("its placement's strategy.type is not External".into()));
    }
    // The edit that the run is meant to release may have been made a moment before it.
    if !context.is_refreshed || latest.delay.is_some() {
        context.requeue_after(RETRY_REFRESH);
        return Err(Unplanned::Waits("the hub is reading the latest edits".into()));
    }
    if schedule.clusters.is_empty() {
        return Err(Unplanned::Waits("its placement has picked no cluster".into()));
    }
    if schedule.other_runs.iter().filter(|other| !other.has_ended()).count() >= MOST_PLANNED {
        return Err(Unplanned::Waits(format!("{MOST_PLANNED} other runs are planned; start or delete one")));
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
    // With the keyed hash, nobody can take the name before the hub does.
    let hash = context.key.digest_of(&(context.uid(), &schedule.revisions, schedule.run.as_ref().map(|it| &it.name)));
    let name = &context.id.name;
    let prefix = name[..name.floor_char_boundary(LONGEST_PREFIX)].trim_end_matches(['.', '-']);
    let name = format!("{prefix}-{revision}-{}", &hash[..8]);
    Ok(RunRecord { name, is_automatic: true, state: RecordState::Started, ..record })
}

fn draft(context: &Context, schedule: &Schedule, strategy: &str, revision: i64) -> Result<RunRecord, String> {
    let found = context.strategies.iter().find(|it| it.metadata.name.as_deref() == Some(strategy));
    let found = found.ok_or_else(|| format!("there is no {}StagedUpdateStrategy {strategy}", context.scope()))?;
    let stages = stages::of_strategy(&found.spec).map_err(|problem| format!("the strategy {strategy}, {problem}"))?;
    let leavers = schedule.clusters.iter().filter(|(_, entry)| !entry.state.is_picked());
    let policy = &schedule.policy;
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
        cluster_count: match policy.placement_type {
            PlacementType::PickAll => -1,
            PlacementType::PickN => policy.number_of_clusters.unwrap_or(0).into(),
            PlacementType::PickFixed => policy.cluster_names.len() as i64,
        },
        stages,
        leavers: leavers.map(|(name, _)| name.clone()).collect(),
    })
}

fn start(context: &Context, schedule: &mut Schedule, latest: &Latest) {
    if context.controls.is_paused || context.controls.rollback_to.is_some() {
        return;
    }
    let is_asked_for = |record: &RunRecord| {
        !record.has_ended() && object_of(context, record).is_some_and(|run| run.spec.state == RunState::Run)
    };
    if let Some(position) = schedule.other_runs.iter().rposition(is_asked_for) {
        let mut run = schedule.other_runs.remove(position);
        let later = schedule.other_runs.split_off(position);
        let mut targets = schedule.clusters.values().filter_map(|entry| entry.target.as_ref()?.revision);
        run.goes_back = targets.any(|number| number > run.revision);
        run.state = RecordState::Started;
        run.latest = latest.number;
        schedule.rollback = None;
        supersede_by(schedule, run);
        schedule.other_runs.extend(later);
        return;
    }
    let is_due =
        schedule.run.as_ref().is_none_or(|last| last.state == RecordState::Failed || last.latest < latest.number);
    let can_start = schedule.rollback.is_none() && latest.delay.is_none() && !schedule.clusters.is_empty();
    // A strategy that is missing or wrong is reported once the run before has ended.
    if let Some(strategy) = context.controls.staged_strategy.as_ref().filter(|_| is_due && can_start)
        && let Ok(run) = automatic(context, schedule, strategy, latest.number)
    {
        supersede_by(schedule, run);
    }
}

fn supersede_by(schedule: &mut Schedule, run: RunRecord) {
    let problem = format!("the run {} of revision {} has taken its place", run.name, run.revision);
    schedule.run.iter_mut().chain(&mut schedule.other_runs).for_each(|earlier| earlier.fail(&problem));
    make_current(schedule, run);
}

pub fn make_current(schedule: &mut Schedule, run: RunRecord) {
    schedule.other_runs.extend(schedule.run.take().filter(|earlier| earlier.name != run.name));
    schedule.run = Some(run);
}

fn is_marked(run: &Run) -> bool {
    annotation(run, keys::PLANNED_AS) == Some(run.name())
}

fn annotation<'a>(run: &'a Run, key: &str) -> Option<&'a str> {
    run.metadata.annotations.as_ref()?.get(key).map(String::as_str)
}

/// Creates the hub's own runs and deletes the oldest, and marks those of users.
pub fn writes(context: &Context, schedule: &Schedule, records: &[&RunRecord]) -> Vec<StagedOp> {
    let mut writes = Vec::new();
    for record in records {
        match object_of(context, record) {
            Some(run) if !is_marked(run) => writes.push(StagedOp::MarkPlanned(run.clone())),
            None if !record.has_ended() => writes.push(create(context, schedule, record)),
            _ => {}
        }
    }
    let is_past = |run: &&Arc<Run>| run.has_ended() && records.iter().all(|record| !is_record_of(record, run));
    let numbered = |run: &Run| Some((annotation(run, keys::RUN_FOR)?.parse::<i64>().ok()?, created(run)));
    let mut own: Vec<&Arc<Run>> = context.runs.iter().filter(is_past).filter(|run| numbered(run).is_some()).collect();
    own.sort_by_key(|run| Reverse(numbered(run)));
    writes.extend(own.into_iter().skip(context.placement.spec.history_limit()).cloned().map(StagedOp::DeleteRun));
    writes
}

fn create(context: &Context, schedule: &Schedule, record: &RunRecord) -> StagedOp {
    let annotations =
        [(keys::PLANNED_AS.into(), record.name.clone()), (keys::RUN_FOR.into(), record.revision.to_string())];
    let metadata = ObjectMeta {
        annotations: Some(annotations.into()),
        ..snapshots::owned_metadata(context.id.kind(), &context.placement.metadata, &record.name)
    };
    let index = schedule.revision(record.revision).map(|stored| stored.resource_index.to_string());
    let spec = RunSpec {
        placement_name: context.id.name.clone(),
        resource_snapshot_index: index.unwrap_or_default(),
        staged_rollout_strategy_name: record.strategy_name.clone(),
        state: RunState::Run,
    };
    StagedOp::CreateRun(metadata, spec)
}
