//! Takes a run through its stages. Health is read afresh in every plan, so a stage that has passed can hold it again.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use leeway_api::condition::to_the_second;
use leeway_api::progress::Phase;
use leeway_api::schedule::{ApprovalState, ClusterState, Good, RecordState, RunRecord, StageRecord};
use leeway_api::staged::{RunState, TaskType, When};

use super::{approvals, routine, runs};
use crate::plan::assess::{Blocked, ClusterPlan, Next, Rollout, position_of};
use crate::plan::context::POLL;
use crate::plan::health;
use crate::plan::progress::Progress;
use crate::plan::strategy::Step;
use crate::removal::guard::first_few;
use crate::rollout::Health;
use crate::{controls, rollout};

/// A heartbeat wakes no placement.
const HEARTBEAT_POLL: SignedDuration = SignedDuration::from_secs(5);

/// Why a run goes no further.
enum Wait {
    /// Or for a pause to end. The clusters' own progress says which.
    ForClusters,
    /// The words follow "revision N".
    ForTask(Phase, String),
}

/// The worst comes first.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum StageHealth {
    Unready,
    /// A cluster is briefly unready, as when it scales up. No stage opens or ends, but an open one goes on.
    Relapsing,
    Ready,
}

struct Walk<'a, 'b> {
    rollout: &'a Rollout<'a>,
    clusters: &'a mut [ClusterPlan<'b>],
    /// If so, no stage opens and no cluster starts. Waits go on.
    is_halted: bool,
    /// The first few of the clusters that the last stage withdraws.
    leavers: String,
}

pub fn advance(rollout: &Rollout, clusters: &mut [ClusterPlan], mut run: RunRecord) -> Step {
    let context = rollout.context;
    let Some(object) = runs::object_of(context, &run) else {
        return Step { wait: Some((Phase::RollingOut, format!("waits for its run {}", run.name))), ..Step::default() };
    };
    let is_stopped = object.spec.state != RunState::Run;
    // A revision that is about to be made ends this run.
    let is_superseded = context.controls.staged_strategy.is_some() && rollout.latest.delay.is_some();
    approvals::take_in(context, &mut run);
    if run.is_automatic {
        routine::update(rollout, clusters, &mut run);
    }
    let is_halted = is_stopped || is_superseded || context.controls.is_paused;
    let mut walk = Walk { rollout, clusters, is_halted, leavers: first_few(run.leavers.iter()) };

    let mut step = Step::default();
    match walk.through_stages(&mut run) {
        Err(Wait::ForClusters) => {}
        Err(Wait::ForTask(phase, words)) => step.wait = Some((phase, words)),
        Ok(()) => {
            step.good = proved_good(rollout, &run, walk.clusters);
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

fn proved_good(rollout: &Rollout, run: &RunRecord, clusters: &[ClusterPlan]) -> Option<Good> {
    let staged: usize = run.stages.iter().map(|stage| stage.clusters.len()).sum();
    if staged == 0 || run.apply_strategy.only_reports() {
        return None;
    }
    let was_skipped =
        |stage: &StageRecord, when| has_approval(stage, when) && stage.approval(when) != ApprovalState::Given;
    let earlier = rollout.schedule.good(run.revision);
    let was_released = earlier.is_some_and(|good| !good.is_partial && !good.lacks_approval);
    let picked = clusters.iter().filter(|cluster| cluster.entry.state.is_picked()).count();
    let strategy = run.apply_strategy.clone();
    let mut good = Good { stages: Vec::new(), is_partial: staged < picked, lacks_approval: false, strategy };
    let mut has_skipped = false;
    for stage in &run.stages {
        let is_approved = !has_skipped && !was_skipped(stage, When::Before);
        if is_approved || (!stage.clusters.is_empty() && (!stage.skips_tasks || was_released)) {
            good.stages.push(stage.spec.name.clone());
        } else if stage.clusters.is_empty() {
            good.is_partial = true;
        } else {
            good.lacks_approval = true;
        }
        has_skipped |= was_skipped(stage, When::After);
    }
    Some(good)
}

impl<'b> Walk<'_, 'b> {
    fn members(&self, stage: &StageRecord) -> Vec<usize> {
        stage.clusters.iter().filter_map(|name| position_of(self.clusters, name)).collect()
    }

    fn progress(&self, index: usize) -> Progress {
        Progress::of(self.rollout, &self.clusters[index])
    }

    fn through_stages(&mut self, run: &mut RunRecord) -> Result<(), Wait> {
        let now = to_the_second(self.rollout.context.now);
        let mut earlier = StageHealth::Ready;
        for stage in &mut run.stages {
            if stage.opened.is_none() {
                if stage.was_emptied && stage.clusters.is_empty() && !stage.skips_tasks {
                    let lost = format!("has lost every cluster of stage {}", stage.spec.name);
                    let words = format!("{lost} before that passed; to plan again, delete its run {}", run.name);
                    return Err(Wait::ForTask(Phase::Stalled, words));
                }
                let may_open = earlier == StageHealth::Ready && !self.is_halted;
                if may_open && !stage.clusters.is_empty() && needs_approval(stage, When::Before) {
                    ask(&mut stage.before);
                }
                if stage.before == ApprovalState::Asked && !stage.skips_tasks && !stage.clusters.is_empty() {
                    return Err(self.awaiting_approval(stage, When::Before));
                }
                if !may_open {
                    return Err(Wait::ForClusters);
                }
                stage.opened = Some(now.clone());
            }
            if earlier != StageHealth::Unready && !self.is_halted {
                self.start_clusters(stage);
            }
            let health = self.health(stage);
            if stage.ended.is_none() {
                self.finish(stage, health)?;
                stage.ended = Some(now.clone());
            }
            earlier = earlier.min(health);
        }
        if earlier == StageHealth::Ready && !self.is_halted { Ok(()) } else { Err(Wait::ForClusters) }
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

    fn health(&self, stage: &StageRecord) -> StageHealth {
        let members = self.members(stage);
        let of_cluster = |index: &usize| match self.progress(*index) {
            Progress::Ready | Progress::Away | Progress::LeftToMember(_) => StageHealth::Ready,
            Progress::Pending(_) if self.clusters[*index].is_relapsing() => StageHealth::Relapsing,
            _ => StageHealth::Unready,
        };
        let is_proven = members.iter().any(|index| self.progress(*index) == Progress::Ready);
        match members.iter().map(of_cluster).min() {
            // A canary that is out of reach has tried nothing.
            Some(StageHealth::Ready) if !is_proven && !stage.skips_tasks => StageHealth::Unready,
            worst => worst.unwrap_or(StageHealth::Ready),
        }
    }

    /// The tasks after a stage.
    fn finish(&self, stage: &mut StageRecord, health: StageHealth) -> Result<(), Wait> {
        if health != StageHealth::Ready {
            stage.healthy_since = None;
            return Err(Wait::ForClusters);
        }
        let timed_wait = self.timed_wait(stage);
        if needs_approval(stage, When::After) {
            ask(&mut stage.after);
        }
        match timed_wait {
            Some(words) => Err(Wait::ForTask(Phase::Waiting, words)),
            None if stage.after == ApprovalState::Asked => Err(self.awaiting_approval(stage, When::After)),
            None => Ok(()),
        }
    }

    /// The words for a wait that has yet to end.
    fn timed_wait(&self, stage: &mut StageRecord) -> Option<String> {
        let period = stage
            .spec
            .after_stage_tasks
            .iter()
            .find_map(|it| controls::hours_minutes_seconds(it.wait_time.as_ref()?))?;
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
        let (end, name) = (since.saturating_add(period).unwrap_or(Timestamp::MAX), &stage.spec.name);
        if !context.has_elapsed(period, since) {
            return Some(format!("must stay healthy in stage {name} until {}", to_the_second(end).0));
        }
        if let Some(silent) = self.silent_since(stage, end) {
            context.requeue_after(HEARTBEAT_POLL);
            return Some(format!("has had its wait in stage {name}, and waits for the next heartbeat of {silent}"));
        }
        stage.has_waited = true;
        None
    }

    /// A ready cluster whose agent has not been heard from since then. A dead agent's last report stays green for
    /// minutes. The hub sees a push member for itself.
    fn silent_since(&self, stage: &StageRecord, time: Timestamp) -> Option<&str> {
        let ready = self.members(stage).into_iter().filter(|index| self.progress(*index) == Progress::Ready);
        let mut members = ready.map(|index| self.clusters[index].view.member);
        members.find(|it| it.kubeconfig_secret().is_none() && it.last_heartbeat() < Some(time)).map(|it| it.name())
    }

    fn awaiting_approval(&self, stage: &StageRecord, when: When) -> Wait {
        let (when, command) = (when.word(), self.rollout.context.id.rollout_command("approve"));
        let mut words = format!("waits for approval {when} stage {}", stage.spec.name);
        if !self.leavers.is_empty() {
            words += &format!(", and its run withdraws it from {}", self.leavers);
        }
        words += &format!("; to give it, run: {command} --revision {}", self.rollout.goal.number);
        Wait::ForTask(Phase::WaitingForApproval, words)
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
    !stage.skips_tasks && has_approval(stage, when)
}

fn has_approval(stage: &StageRecord, when: When) -> bool {
    stage.tasks(when).iter().any(|task| task.task_type == TaskType::Approval)
}

fn ask(approval: &mut ApprovalState) {
    if *approval == ApprovalState::NotAsked {
        *approval = ApprovalState::Asked;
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
