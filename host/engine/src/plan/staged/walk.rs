//! Takes a run through its stages. Health is read afresh in every plan, so a stage that has passed can hold it again.

use jiff::SignedDuration;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use leeway_api::condition::to_the_second;
use leeway_api::progress::Phase;
use leeway_api::schedule::{Approval, ClusterState, Good, RecordState, RunRecord, StageRecord};
use leeway_api::staged::{RunState, TaskType, When};

use super::{approvals, runs};
use crate::plan::assess::{Blocked, ClusterPlan, Next, Rollout, position_of};
use crate::plan::context::POLL;
use crate::plan::health;
use crate::plan::progress::Progress;
use crate::plan::strategy::Step;
use crate::rollout::Health;
use crate::{controls, rollout};

type Wait = Option<(Phase, String)>;

/// How the stages so far are doing.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum Standing {
    Unwell,
    /// A cluster is briefly unready, as when it scales up. No stage opens or ends, but an open one goes on.
    Unsettled,
    Ready,
}

struct Walk<'a, 'b> {
    rollout: &'a Rollout<'a>,
    clusters: &'a mut [ClusterPlan<'b>],
    /// If so, no stage opens and no cluster starts. Waits go on.
    is_halted: bool,
}

pub fn advance(rollout: &Rollout, clusters: &mut [ClusterPlan], mut run: RunRecord) -> Step {
    let context = rollout.context;
    let Some(object) = runs::object_of(context, &run) else {
        return Step { wait: Some((Phase::RollingOut, format!("waits for its run {}", run.name))), ..Step::default() };
    };
    let is_stopped = object.spec.state != RunState::Run;
    // A revision that is about to be made ends this run.
    let is_superseded = context.controls.staged_strategy.is_some() && rollout.latest.delay.is_some();
    let mut walk = Walk { rollout, clusters, is_halted: is_stopped || is_superseded || context.controls.is_paused };
    approvals::take_in(context, &mut run);
    if run.is_automatic {
        walk.skip_idle_tasks(&mut run);
    }

    let mut step = Step::default();
    match walk.through_stages(&mut run) {
        Err(wait) => step.wait = wait,
        Ok(()) => {
            step.good = proved_good(&run);
            if walk.withdraw(&run.leavers) {
                run.state = RecordState::Succeeded;
                // Another run may have to follow.
                context.requeue_after(SignedDuration::ZERO);
            }
        }
    }
    if !run.has_ended() {
        // A member that falls silent wakes nothing.
        context.requeue_after(POLL * 6);
        if is_stopped {
            step.wait = Some((Phase::Paused, format!("waits, since its run {} is stopped", run.name)));
        }
    }
    Step { run: Some(run), ..step }
}

/// No cluster loses the placement while one that may be its replacement has nothing.
pub fn may_withdraw(clusters: &[ClusterPlan]) -> bool {
    clusters.iter().all(|cluster| cluster.entry.state != ClusterState::Scheduled)
}

fn proved_good(run: &RunRecord) -> Option<Good> {
    let opened = run.stages.iter().filter(|stage| !stage.clusters.is_empty());
    let stages: Vec<String> = opened.map(|stage| stage.spec.name.clone()).collect();
    let has_run = !stages.is_empty() && !run.apply_strategy.only_reports();
    has_run.then(|| Good { stages, strategy: run.apply_strategy.clone() })
}

impl<'b> Walk<'_, 'b> {
    fn members(&self, stage: &StageRecord) -> Vec<usize> {
        stage.clusters.iter().filter_map(|name| position_of(self.clusters, name)).collect()
    }

    fn progress(&self, index: usize) -> Progress {
        Progress::of(self.rollout, &self.clusters[index])
    }

    /// A run that releases nothing new has no waits or approvals where it changes nothing. That is one for a cluster
    /// that missed a good revision, or one for a revision that renders the same everywhere.
    fn skip_idle_tasks(&self, run: &mut RunRecord) {
        let is_idle =
            |cluster: &ClusterPlan| matches!(cluster.next, Next::Nothing) && !cluster.is_suspect(self.rollout);
        let is_routine = self.rollout.schedule.last_good == Some(run.revision) || self.clusters.iter().all(is_idle);
        for stage in run.stages.iter_mut().filter(|stage| stage.opened.is_none()) {
            let is_unchanged = self.members(stage).into_iter().all(|index| is_idle(&self.clusters[index]));
            stage.skips_tasks = is_routine && is_unchanged && run.leavers.is_empty();
        }
    }

    /// The error is what the run waits for.
    fn through_stages(&mut self, run: &mut RunRecord) -> Result<(), Wait> {
        let now = to_the_second(self.rollout.context.now);
        let mut earlier = Standing::Ready;
        for stage in &mut run.stages {
            if stage.opened.is_none() {
                let may_open = earlier == Standing::Ready && !self.is_halted;
                if may_open && !stage.clusters.is_empty() && needs_approval(stage, When::Before) {
                    ask(&mut stage.before);
                }
                if stage.before == Approval::Asked && !stage.skips_tasks && !stage.clusters.is_empty() {
                    return Err(self.awaiting_approval(stage, When::Before));
                }
                if !may_open {
                    return Err(None);
                }
                stage.opened = Some(now.clone());
            }
            if earlier != Standing::Unwell && !self.is_halted {
                self.start_clusters(stage);
            }
            let standing = self.standing(stage);
            if stage.ended.is_none() {
                self.finish(stage, standing)?;
                stage.ended = Some(now.clone());
            }
            earlier = earlier.min(standing);
        }
        if earlier == Standing::Ready && !self.is_halted { Ok(()) } else { Err(None) }
    }

    fn start_clusters(&mut self, stage: &StageRecord) {
        let members = self.members(stage);
        for index in &members {
            self.clusters[*index].catch_up(self.rollout);
        }
        let takes_slot = |index: &&usize| {
            !matches!(
                self.progress(**index),
                Progress::Behind | Progress::Away | Progress::LeftToMember(_) | Progress::Ready
            )
        };
        let free = concurrency(stage).saturating_sub(members.iter().filter(takes_slot).count());
        let mut behind: Vec<usize> = members.into_iter().filter(|it| self.progress(*it) == Progress::Behind).collect();
        // Those that an earlier revision broke go first, so that a bad fix breaks no others.
        behind.sort_by_key(|index| {
            let cluster = &self.clusters[*index];
            !(cluster.is_suspect(self.rollout) && cluster.health != Health::Ready)
        });
        for index in behind.into_iter().take(free) {
            self.clusters[index].proceed(self.rollout);
        }
    }

    fn standing(&self, stage: &StageRecord) -> Standing {
        let members = self.members(stage);
        let of_cluster = |index: &usize| match self.progress(*index) {
            Progress::Ready | Progress::Away | Progress::LeftToMember(_) => Standing::Ready,
            Progress::Pending(_) if self.clusters[*index].is_relapsing() => Standing::Unsettled,
            _ => Standing::Unwell,
        };
        let is_proven = members.iter().any(|index| self.progress(*index) == Progress::Ready);
        match members.iter().map(of_cluster).min() {
            // A canary that is out of reach has tried nothing.
            Some(Standing::Ready) if !is_proven && !stage.skips_tasks => Standing::Unwell,
            worst => worst.unwrap_or(Standing::Ready),
        }
    }

    /// The tasks after a stage. One that has lost its clusters keeps its approval, which guards the next stage.
    fn finish(&self, stage: &mut StageRecord, standing: Standing) -> Result<(), Wait> {
        if standing != Standing::Ready {
            stage.healthy_since = None;
            return Err(None);
        }
        let timed_wait = self.timed_wait(stage);
        if needs_approval(stage, When::After) {
            ask(&mut stage.after);
        }
        match timed_wait {
            Some(words) => Err(Some((Phase::Waiting, words))),
            None if stage.after == Approval::Asked => Err(self.awaiting_approval(stage, When::After)),
            None => Ok(()),
        }
    }

    /// The words for a wait that has yet to end.
    fn timed_wait(&self, stage: &mut StageRecord) -> Option<String> {
        let period = stage.spec.after_stage_tasks.iter().find_map(|it| controls::duration(it.wait_time.as_ref()?))?;
        if stage.has_waited || stage.skips_tasks || stage.clusters.is_empty() {
            return None;
        }
        let context = self.rollout.context;
        // The members' own times tell of a lapse that fell between two plans, or while no hub ran.
        let recovered = self.members(stage).into_iter().filter_map(|it| health::ready_since(self.clusters[it].view));
        let recovered = recovered.max().unwrap_or_default().min(context.now);
        let seen = stage.healthy_since.as_ref().map_or(context.now, |time| time.0);
        let since = stage.healthy_since.insert(to_the_second(seen.max(recovered))).0;
        // The stored time is up to a second early.
        let period = period.saturating_add(SignedDuration::from_secs(1));
        stage.has_waited = context.has_elapsed(period, since);
        if stage.has_waited {
            return None;
        }
        let end = to_the_second(since.saturating_add(period).unwrap_or(since)).0;
        Some(format!("must stay healthy in stage {} until {end}", stage.spec.name))
    }

    fn awaiting_approval(&self, stage: &StageRecord, when: When) -> Wait {
        let (when, command) = (when.word(), self.rollout.context.id.rollout_command("approve"));
        let words = format!(
            "waits for approval {when} stage {}; to give it, run: {command} --revision {}",
            stage.spec.name, self.rollout.goal.number
        );
        Some((Phase::WaitingForApproval, words))
    }

    /// The last stage. Returns whether it has ended.
    fn withdraw(&mut self, leavers: &[String]) -> bool {
        let may_withdraw = may_withdraw(self.clusters);
        let mut has_ended = true;
        for cluster in self.clusters.iter_mut().filter(|it| leavers.iter().any(|name| name == it.view.name())) {
            if may_withdraw {
                cluster.proceed(self.rollout);
            }
            let is_held = may_withdraw && matches!(cluster.next, Next::Blocked(Blocked::MassRemoval(_)));
            let is_going = cluster.entry.state == ClusterState::Withdrawing
                && matches!(cluster.next, Next::Nothing)
                && !cluster.view.member.is_away(self.rollout.context.now);
            has_ended &= !is_held && !is_going;
        }
        has_ended
    }
}

fn needs_approval(stage: &StageRecord, when: When) -> bool {
    !stage.skips_tasks && stage.tasks(when).iter().any(|task| task.task_type == TaskType::Approval)
}

fn ask(approval: &mut Approval) {
    if *approval == Approval::NotAsked {
        *approval = Approval::Asked;
    }
}

/// Unlike a rolling update's, this percentage rounds down.
fn concurrency(stage: &StageRecord) -> usize {
    let most = &stage.spec.max_concurrency;
    let resolved = match most {
        IntOrString::String(text) if text.ends_with('%') => {
            rollout::resolve(most, 100).map(|percent| percent * stage.clusters.len() / 100)
        }
        _ => rollout::resolve(most, 0),
    };
    resolved.unwrap_or(1).max(1)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn a_percentage_of_a_stage_rounds_down_to_at_least_one() {
        let of = |most: Value, size: usize| {
            let spec = serde_json::from_value(json!({"name": "prod", "maxConcurrency": most})).unwrap();
            concurrency(&StageRecord { clusters: vec![String::new(); size], ..StageRecord::new(spec) })
        };
        assert_eq!([of(json!("50%"), 5), of(json!("10%"), 5), of(json!("100%"), 5), of(json!(3), 5)], [2, 1, 5, 3]);
    }
}
