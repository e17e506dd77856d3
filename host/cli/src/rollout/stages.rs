//! A rollout's progress by stage, from its run. A rolling update or a rollback is one stage.

use std::sync::Arc;

use anstyle::Style;
use leeway_api::condition::{self, Condition};
use leeway_api::placement::Placement;
use leeway_api::progress;
use leeway_api::staged::{Run, StageStatus, TaskStatus, TaskType};

use crate::output::{DIM, GREEN, RED, YELLOW, one_line};

const BAR: usize = 20;

#[derive(Debug, PartialEq)]
pub struct Stage {
    name: String,
    ready: usize,
    size: usize,
    state: State,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum State {
    NotReached,
    Updating,
    InTimedWait,
    AwaitingApproval,
    Failed,
    Done,
}

pub fn of(placement: &Placement, runs: &[Arc<Run>]) -> Vec<Stage> {
    let conditions = &placement.status.conditions;
    let Some(progressing) = condition::find(conditions, progress::PROGRESSING) else { return Vec::new() };
    let is_its_run = |run: &&Arc<Run>| {
        let planned = condition::find(&run.status.conditions, "Initialized").and_then(progress::revision_of);
        run.spec.placement_name == placement.id().name
            && planned == progress::revision_of(progressing)
            && condition::find(&run.status.conditions, "Progressing").is_some()
            && condition::find(conditions, progress::ROLLED_BACK).is_none()
    };
    match runs.iter().filter(is_its_run).max_by_key(|run| (!run.has_ended(), &run.metadata.creation_timestamp)) {
        Some(run) => run.status.stages_status.iter().map(of_run).collect(),
        None => of_rolling(progressing).into_iter().collect(),
    }
}

fn of_rolling(progressing: &Condition) -> Option<Stage> {
    let (ready, size) = progress::counts_of(progressing)?;
    Some(Stage { name: String::new(), ready, size, state: if ready == size { State::Done } else { State::Updating } })
}

fn of_run(stage: &StageStatus) -> Stage {
    let ends = || stage.clusters.iter().filter_map(|cluster| condition::find(&cluster.conditions, "Succeeded"));
    let tasks = || stage.before_stage_task_status.iter().chain(&stage.after_stage_task_status);
    let is_asked = |task: &TaskStatus| task.task_type == TaskType::Approval && task.conditions.len() == 1;
    let is_waiting = condition::find(&stage.conditions, "Progressing").is_some_and(|it| it.reason.ends_with("Waiting"));
    let is_timed = |task: &TaskStatus| task.task_type == TaskType::TimedWait && task.conditions.is_empty();
    let state = if ends().any(|it| it.reason.ends_with("Failed")) {
        State::Failed
    } else if stage.end_time.is_some() {
        State::Done
    } else if stage.start_time.is_some() && is_waiting && tasks().any(is_timed) {
        State::InTimedWait
    } else if tasks().any(is_asked) {
        State::AwaitingApproval
    } else if stage.start_time.is_some() {
        State::Updating
    } else {
        State::NotReached
    };
    let ready = ends().filter(|it| it.status == "True").count();
    Stage { name: one_line(&stage.stage_name), ready, size: stage.clusters.len(), state }
}

impl State {
    fn look(self) -> (Style, char, &'static str) {
        match self {
            Self::NotReached => (DIM, '·', ""),
            Self::Updating => (YELLOW, '▸', "updating"),
            Self::InTimedWait => (YELLOW, '▸', "in its timed wait"),
            Self::AwaitingApproval => (YELLOW, '?', "waiting for approval"),
            Self::Failed => (RED, '✗', "failed"),
            Self::Done => (GREEN, '✓', "done"),
        }
    }
}

/// For a pipeline: a line for each of a run's stages that has been reached.
pub fn plain(stages: &[Stage]) -> Vec<String> {
    let reached = stages.iter().filter(|stage| stage.state != State::NotReached && !stage.name.is_empty());
    reached.map(|it| format!("stage {}: {} of {} ready, {}", it.name, it.ready, it.size, it.state.look().2)).collect()
}

/// For a terminal: a bar for each stage.
pub fn drawn(stages: &[Stage]) -> Vec<String> {
    let width = stages.iter().map(|stage| stage.name.chars().count()).max().unwrap_or(0);
    let draw = |Stage { name, ready, size, state }: &Stage| {
        let (style, mark, words) = state.look();
        let filled = (BAR * ready).checked_div(*size).unwrap_or(0).min(BAR);
        let bar = "█".repeat(filled) + &"░".repeat(BAR - filled);
        format!("{style}{mark} {name:width$}  {bar}{style:#}  {ready}/{size}  {words}").trim_end().to_owned()
    };
    stages.iter().map(draw).collect()
}
