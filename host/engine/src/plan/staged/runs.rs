//! Which runs are planned, which one is under way, and which have ended. A run that starts ends every earlier one, so
//! none can come back and overwrite a later release.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use kube::api::ObjectMeta;
use leeway_api::schedule::{RecordState, RunRecord, Schedule};
use leeway_api::staged::{Run, RunSpec, RunState};
use leeway_api::{annotation, keys};

use super::planning::{self, Unplanned};
use super::{StagedOp, stages, status};
use crate::plan::NeedsReads;
use crate::plan::context::Context;
use crate::plan::revisions::Latest;
use crate::snapshots;

/// How long a new run waits for what it names, which may be further down in the same `kubectl apply`. After that it
/// fails for good, so that it cannot start weeks later.
pub const PATIENCE: SignedDuration = SignedDuration::from_secs(30);

/// Brings the schedule's runs up to date. Returns the status of each run that gets no record.
pub fn update(context: &Context, schedule: &mut Schedule, latest: &Latest) -> Result<Vec<StagedOp>, NeedsReads> {
    end_obsolete(context, schedule);
    let mut writes = Vec::new();
    let mut new: Vec<&Arc<Run>> = context.runs.iter().filter(|run| is_new(run, Some(schedule))).collect();
    new.sort_by_key(|run| (&run.metadata.creation_timestamp, run.name()));
    for run in new {
        match planning::of_user(context, schedule, latest, run) {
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
    end_lost(context, schedule, latest)?;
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

fn end_obsolete(context: &Context, schedule: &mut Schedule) {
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
        }
    }
    if !context.controls.is_staged {
        schedule.other_runs.extend(schedule.run.take());
    }
    let is_told = |record: &RunRecord| object_of(context, record).is_none_or(|run| run.has_ended());
    schedule.other_runs.retain(|record| !(record.has_ended() && is_told(record)));
}

/// Without its revision a run would have the latest for its goal.
fn end_lost(context: &Context, schedule: &mut Schedule, latest: &Latest) -> Result<(), NeedsReads> {
    let mut lost = Vec::new();
    for record in schedule.runs().filter(|record| !record.has_ended()) {
        if latest.or_stored(context, schedule, record.revision)?.is_none() {
            lost.push(record.revision);
        }
    }
    let records = schedule.run.iter_mut().chain(&mut schedule.other_runs);
    records.filter(|record| lost.contains(&record.revision)).for_each(|record| record.fail("its revision is lost"));
    Ok(())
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
    let Some(strategy) = context.controls.staged_strategy.as_ref().filter(|_| is_due && can_start) else { return };
    if let Ok(run) = planning::automatic(context, schedule, strategy, latest.number) {
        supersede_by(schedule, run);
    } else if let Some(last) = &mut schedule.run {
        // Status then says what is wrong with the strategy, and nobody is asked to approve what has been replaced.
        last.fail(&format!("revision {} has taken its place", latest.number));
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

/// Creates the hub's own runs and deletes the oldest, and marks those of users.
pub fn writes(context: &Context, schedule: &Schedule, records: &[&RunRecord]) -> Vec<StagedOp> {
    let mut writes = Vec::new();
    for record in records {
        match object_of(context, record) {
            Some(run) if !run.was_planned() => writes.push(StagedOp::MarkPlanned(run.clone())),
            None if !record.has_ended() => writes.push(create(context, schedule, record)),
            _ => {}
        }
    }
    let is_past = |run: &&Arc<Run>| run.has_ended() && records.iter().all(|record| !is_record_of(record, run));
    let numbered = |run: &Run| Some((annotation(&run.metadata, keys::RUN_FOR)?.parse::<i64>().ok()?, created(run)));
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
