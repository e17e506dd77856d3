//! Which clusters are in which stage, and in what order.

use std::collections::HashSet;

use leeway_api::schedule::{RunRecord, Schedule, StageRecord};
use leeway_api::staged::{StageSpec, StrategySpec, TaskType};

use crate::plan::assess::ClusterPlan;
use crate::plan::context::Context;
use crate::{Cluster, controls, label_selector_fits, rollout, validate};

/// Where a cluster comes in a run.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Position {
    stage: usize,
    rank: i64,
}

/// The strategy's stages, with no cluster in them yet.
pub fn of_strategy(strategy: &StrategySpec) -> Result<Vec<StageRecord>, String> {
    let mut names = HashSet::new();
    for stage in &strategy.stages {
        let checked = if names.insert(&stage.name) { check(stage) } else { Err("another has that name".into()) };
        checked.map_err(|problem| format!("stage {}: {problem}", stage.name))?;
    }
    Ok(strategy.stages.iter().cloned().map(StageRecord::new).collect())
}

fn check(stage: &StageSpec) -> Result<(), String> {
    stage.label_selector.iter().try_for_each(validate::label_selector)?;
    if rollout::resolve(&stage.max_concurrency, 1).is_none_or(|most| most == 0) {
        return Err("maxConcurrency takes a number or a percentage above 0".into());
    }
    if stage.before_stage_tasks.iter().any(|task| task.task_type != TaskType::Approval) {
        return Err("only an Approval can come before a stage".into());
    }
    if matches!(&stage.after_stage_tasks[..], [first, second] if first.task_type == second.task_type) {
        return Err("its two afterStageTasks are of one type".into());
    }
    for task in stage.before_stage_tasks.iter().chain(&stage.after_stage_tasks) {
        match (task.task_type, task.wait_time.as_deref().map(controls::hours_minutes_seconds)) {
            (TaskType::Approval, None) | (TaskType::TimedWait, Some(Some(_))) => {}
            (TaskType::Approval, Some(_)) => return Err("an Approval takes no waitTime".into()),
            (TaskType::TimedWait, _) => return Err("a TimedWait needs a waitTime, such as 1h30m".into()),
        }
    }
    Ok(())
}

/// None if the cluster is in no stage.
pub fn position(stages: &[StageRecord], cluster: &Cluster) -> Result<Option<Position>, String> {
    let mut fitting = stages.iter().enumerate().filter(|(_, stage)| fits(stage, cluster));
    let Some((index, stage)) = fitting.next() else { return Ok(None) };
    if let Some((_, other)) = fitting.next() {
        return Err(format!("it is in two stages, {} and {}", stage.spec.name, other.spec.name));
    }
    let rank = match &stage.spec.sorting_label_key {
        None => 0,
        Some(key) => (cluster.labels.get(key).and_then(|value| value.parse().ok())).ok_or_else(|| {
            format!("stage {} sorts by the label {key}, and it has no integer there", stage.spec.name)
        })?,
    };
    Ok(Some(Position { stage: index, rank }))
}

fn fits(stage: &StageRecord, cluster: &Cluster) -> bool {
    stage.spec.label_selector.as_ref().is_some_and(|selector| label_selector_fits(selector, &cluster.labels))
}

/// Puts each picked cluster in its stage, unless that has opened. Returns why the first that fits badly does.
pub fn fill(context: &Context, schedule: &Schedule, stages: &mut [StageRecord]) -> Option<String> {
    stages.iter_mut().filter(|stage| stage.opened.is_none()).for_each(|stage| stage.clusters.clear());
    let settled: HashSet<&String> = stages.iter().flat_map(|stage| &stage.clusters).collect();
    let picked = schedule.clusters.iter().filter(|(name, entry)| entry.state.is_picked() && !settled.contains(name));
    let mut positions = Vec::new();
    let mut first_problem = None;
    for cluster in picked.filter_map(|(name, _)| context.cluster(name)) {
        match position(stages, &cluster.member.cluster) {
            Ok(position) => positions.extend(position.map(|position| (position, cluster.name()))),
            Err(problem) => drop(first_problem.get_or_insert(format!("cluster {}: {problem}", cluster.name()))),
        }
    }
    positions.sort_unstable();
    for (Position { stage, .. }, name) in positions {
        if stages[stage].opened.is_none() {
            stages[stage].clusters.push(name.to_owned());
        }
    }
    first_problem
}

/// Follows the fleet. A cluster leaves the run when it is no longer picked, or is relabelled out of its stage before it
/// has started. Only the hub's own runs take clusters in: a user may have reviewed the plan of theirs.
pub fn update(context: &Context, schedule: &Schedule, run: &mut RunRecord) {
    let entry = |name: &String| schedule.clusters.get(name).filter(|entry| entry.state.is_picked());
    for stage in &mut run.stages {
        let mut clusters = std::mem::take(&mut stage.clusters);
        let is_trying = stage.opened.is_some() && stage.ended.is_none() && !stage.skips_tasks && !clusters.is_empty();
        clusters.retain(|name| {
            let Some((entry, cluster)) = entry(name).zip(context.cluster(name)) else { return false };
            let has_revision = entry.target.as_ref().is_some_and(|target| target.revision == Some(run.revision));
            (has_revision && stage.opened.is_some()) || fits(stage, &cluster.member.cluster)
        });
        // Deleting a canary that has failed must not pass its revision on.
        if is_trying && clusters.is_empty() {
            stage.was_emptied = true;
            stage.opened = None;
            stage.healthy_since = None;
            stage.has_waited = false;
        }
        stage.clusters = clusters;
    }
    run.leavers.retain(|name| entry(name).is_none());
    if run.is_automatic {
        fill(context, schedule, &mut run.stages);
    }
}

/// Whether the cluster's stage, by the last run's selectors, was opened for a revision that then proved good.
pub fn was_opened(schedule: &Schedule, run: Option<&RunRecord>, cluster: &ClusterPlan, revision: i64) -> bool {
    let Some((run, good)) = run.zip(schedule.good(revision)) else {
        return false;
    };
    let found = position(&run.stages, &cluster.view.member.cluster).ok().flatten();
    found.is_some_and(|position| good.stages.contains(&run.stages[position.stage].spec.name))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn stages(stages: Value) -> Result<Vec<StageRecord>, String> {
        of_strategy(&serde_json::from_value(json!({"stages": stages})).unwrap())
    }

    #[test]
    fn a_strategy_that_could_not_be_followed_is_refused_by_stage() {
        let wait = |time: &str| json!({"type": "TimedWait", "waitTime": time});
        let approval = json!({"type": "Approval"});
        assert!(stages(json!([{"name": "a", "afterStageTasks": [wait("1h30m"), approval]}])).is_ok());
        for (stage, words) in [
            (json!({"name": "first"}), "another has that name"),
            (json!({"name": "a", "maxConcurrency": 0}), "maxConcurrency"),
            (json!({"name": "a", "beforeStageTasks": [wait("1m")]}), "only an Approval"),
            (json!({"name": "a", "afterStageTasks": [approval, approval]}), "of one type"),
            (json!({"name": "a", "afterStageTasks": [wait("1d")]}), "needs a waitTime"),
            (json!({"name": "a", "afterStageTasks": [{"type": "TimedWait"}]}), "needs a waitTime"),
            (json!({"name": "a", "afterStageTasks": [{"type": "Approval", "waitTime": "1m"}]}), "no waitTime"),
        ] {
            let problem = stages(json!([{"name": "first"}, stage])).unwrap_err();
            assert!(problem.contains(words), "{problem}");
        }
    }

    #[test]
    fn a_cluster_has_one_stage_and_an_integer_rank_or_a_reason() {
        let stages = stages(json!([
            {"name": "nobody"},
            {"name": "canary", "labelSelector": {"matchLabels": {"canary": "yes"}}},
            {"name": "prod", "labelSelector": {"matchLabels": {"env": "prod"}}, "sortingLabelKey": "order"},
        ]));
        let position = |labels: Value| {
            let cluster = Cluster { labels: serde_json::from_value(labels).unwrap(), ..Cluster::named("east") };
            position(stages.as_ref().unwrap(), &cluster)
        };
        assert_eq!(position(json!({})), Ok(None));
        assert_eq!(position(json!({"env": "prod", "order": "10"})), Ok(Some(Position { stage: 2, rank: 10 })));
        assert!(position(json!({"env": "prod", "order": "first"})).unwrap_err().contains("no integer"));
        assert!(position(json!({"env": "prod", "canary": "yes"})).unwrap_err().contains("canary and prod"));
    }
}
