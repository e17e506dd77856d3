//! A run's status, in KubeFleet's words. It shows the hub's record, and the hub never reads it back as one.

mod recorded;

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use leeway_api::condition::{self, Condition, Observation, Truth};
use leeway_api::schedule::RunRecord;
use leeway_api::staged::{Run, RunStatus, StageStatus};

use super::{StagedOp, runs};
use crate::plan::assess::{ClusterPlan, Rollout};
use crate::plan::strategy::Step;

/// For a run that has no record yet.
pub fn waiting(run: &Arc<Run>, why: &str, now: Timestamp) -> Option<StagedOp> {
    let conditions = vec![observe(run, now).condition("Initialized", Truth::Unknown, "UpdateRunWaiting", why)];
    set(run, RunStatus { conditions, ..RunStatus::default() })
}

/// For a run that will never have one.
pub fn refused(run: &Arc<Run>, problem: &str, now: Timestamp) -> Option<StagedOp> {
    let seen = observe(run, now);
    let initialized = condition::find(&run.status.conditions, "Initialized").filter(|it| it.status == "True").cloned();
    let initialized =
        initialized.unwrap_or_else(|| seen.condition("Initialized", false, "UpdateRunInitializedFailed", problem));
    let conditions = [vec![initialized], ending(seen, "UpdateRun", false, problem)].concat();
    set(run, RunStatus { conditions, ..run.status.clone() })
}

/// For a run that has ended. `kubectl wait` takes no notice of a condition from before its last edit.
pub fn repeat(run: &Arc<Run>) -> Option<StagedOp> {
    if run.status.conditions.iter().all(|it| it.observed_generation == run.metadata.generation) {
        return None;
    }
    let mut status = run.status.clone();
    status.conditions.iter_mut().for_each(|it| it.observed_generation = run.metadata.generation);
    set(run, status)
}

/// For the runs of a placement that is invalid, or cannot be read at the moment.
pub fn without_delivery(runs: &[Arc<Run>], problem: &str, now: Timestamp) -> Vec<StagedOp> {
    let why = format!("its placement cannot be scheduled: {problem}");
    runs.iter().filter(|run| !run.has_ended() && !is_planned(run)).filter_map(|run| waiting(run, &why, now)).collect()
}

/// For the runs of a placement that does not exist, or is being deleted. Also says when to look again.
pub fn without_placement(runs: &[Arc<Run>], now: Timestamp) -> (Vec<StagedOp>, Option<Timestamp>) {
    let deadline = |run: &Run| Some(runs::created(run) + runs::PATIENCE).filter(|it| now < *it && !is_planned(run));
    let open = || runs.iter().filter(|run| !run.has_ended());
    let writes = open().filter_map(|run| {
        let problem = format!("there is no {} {}", run.placement().kind(), run.spec.placement_name);
        if deadline(run).is_some() { waiting(run, &problem, now) } else { refused(run, &problem, now) }
    });
    (writes.collect(), open().filter_map(|run| deadline(run)).min())
}

pub fn write(rollout: &Rollout, clusters: &[ClusterPlan], record: &RunRecord, step: &Step) -> Option<StagedOp> {
    let run = runs::object_of(rollout.context, record).filter(|run| !(run.has_ended() && record.has_ended()))?;
    set(run, recorded::status(rollout, clusters, record, run, step))
}

fn is_planned(run: &Run) -> bool {
    condition::is_true(&run.status.conditions, "Initialized")
}

fn observe(run: &Run, time: Timestamp) -> Observation {
    Observation { generation: run.metadata.generation, time }
}

/// The last two conditions of a run or a stage, whose reasons begin with `level`.
fn ending(seen: Observation, level: &str, has_succeeded: bool, message: &str) -> Vec<Condition> {
    let reason = format!("{level}{}", if has_succeeded { "Succeeded" } else { "Failed" });
    vec![
        seen.condition("Progressing", false, &reason, message),
        seen.condition("Succeeded", has_succeeded, &reason, message),
    ]
}

/// None if the run says this already.
fn set(run: &Arc<Run>, mut status: RunStatus) -> Option<StagedOp> {
    let earlier = &run.status;
    condition::keep_times(&mut status.conditions, &earlier.conditions);
    let stages = status.stages_status.iter_mut().zip(&earlier.stages_status);
    for (stage, earlier) in stages.chain(status.deletion_stage_status.iter_mut().zip(&earlier.deletion_stage_status)) {
        keep_times(stage, earlier);
    }
    (status != *earlier).then(|| StagedOp::SetRunStatus(run.clone(), status.into()))
}

fn keep_times(stage: &mut StageStatus, earlier: &StageStatus) {
    condition::keep_times(&mut stage.conditions, &earlier.conditions);
    let before = stage.before_stage_task_status.iter_mut().zip(&earlier.before_stage_task_status);
    for (task, earlier) in before.chain(stage.after_stage_task_status.iter_mut().zip(&earlier.after_stage_task_status))
    {
        condition::keep_times(&mut task.conditions, &earlier.conditions);
    }
    let by_name: HashMap<_, _> = earlier.clusters.iter().map(|it| (&it.cluster_name, &it.conditions)).collect();
    for cluster in &mut stage.clusters {
        condition::keep_times(&mut cluster.conditions, by_name.get(&cluster.cluster_name).map_or(&[], |it| it));
    }
}
