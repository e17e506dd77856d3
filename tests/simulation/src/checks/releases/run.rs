//! How far one run may have come, by its strategy, its clusters' Works and what users have approved.

use std::collections::{BTreeSet, HashSet};

use leeway_api::schedule::RunRecord;
use leeway_api::staged::{RunState, When};
use leeway_api::strategy::ApplyStrategy;

use super::Proof;
use super::grants::{Grant, Grants, Move, is_bolder};
use super::stage::{Progress, clusters_in};
use crate::catalog::stages::Concurrency;
use crate::checks::Violation;
use crate::checks::evidence::{Evidence, Fitness};
use crate::coverage::Reached;

#[derive(Clone)]
pub struct Run {
    pub identity: String,
    pub name: String,
    pub uid: String,
    pub is_automatic: bool,
    pub revision: i64,
    strategy: ApplyStrategy,
    stages: Vec<Progress>,
    is_routine: bool,
    /// The clusters that lacked its revision once that was good and open for their ring.
    catching_up: BTreeSet<usize>,
    /// The names of the hub's requests for this run that a user has approved.
    pub approvals: HashSet<String>,
    /// Whether, in the last plan, every stage had passed and was still well.
    pub is_through: bool,
}

impl Run {
    pub fn new(seen: Evidence, identity: &str, record: &RunRecord) -> Self {
        let (stages, _) = seen.caches.strategy.as_ref().expect("a run is planned from a strategy");
        Self {
            identity: identity.to_owned(),
            name: record.name.clone(),
            uid: record.uid.clone(),
            is_automatic: record.is_automatic,
            revision: record.revision,
            strategy: seen.caches.shop_strategy(),
            stages: stages.list().into_iter().map(|stage| Progress::new(stage, seen)).collect(),
            is_routine: false,
            catching_up: BTreeSet::new(),
            approvals: HashSet::new(),
            is_through: false,
        }
    }

    pub fn follow_fleet(&mut self, seen: Evidence) {
        for index in 0..self.stages.len() {
            let present = clusters_in(self.stages[index].stage, seen);
            let elsewhere: BTreeSet<usize> = self.stages[..index].iter().flat_map(|it| it.possible.clone()).collect();
            let progress = &mut self.stages[index];
            progress.required.retain(|cluster| present.contains(cluster));
            progress.changed.retain(|cluster| seen.picked().any(|picked| picked == *cluster));
            if self.is_automatic {
                if !progress.is_open {
                    progress.required.extend(present.difference(&elsewhere));
                }
                progress.possible.extend(present);
            }
        }
    }

    /// Opens and passes each stage that this plan's evidence allows.
    pub fn walk(&mut self, seen: Evidence, grants: &Grants, moves: &[Move], proof: &mut Proof, reached: &mut Reached) {
        self.follow_fleet(seen);
        self.strategy = seen.caches.shop_strategy().no_bolder_than(&self.strategy);
        if self.is_automatic {
            self.allow_skips(seen, grants, proof);
        }
        self.is_through = false;
        let mut may_open = !self.is_halted(seen);
        for index in 0..self.stages.len() {
            let fitness = |cluster: &usize| self.fitness(seen, *cluster, moves);
            let required: Vec<Fitness> = self.stages[index].required.iter().map(fitness).collect();
            let is_ready = |fitness: Fitness| matches!(fitness, Fitness::Ready { .. });
            let is_tried =
                required.iter().copied().any(is_ready) || self.stages[index].possible.iter().map(fitness).any(is_ready);
            let [before, after] = [When::Before, When::After].map(|when| self.is_approved(&self.stages[index], when));

            let progress = &mut self.stages[index];
            let is_exempt = progress.may_skip_tasks || required.is_empty();
            progress.is_due |= may_open;
            progress.is_open |= may_open && (before || is_exempt);
            if !progress.is_open {
                return;
            }
            if before || progress.may_skip_tasks {
                proof.opened.extend(progress.stage.rings.iter().map(|ring| (self.revision, *ring)));
            }
            let is_well = !required.contains(&Fitness::Unready) && (is_tried || is_exempt);
            progress.was_well |= is_well;
            if !progress.has_passed {
                progress.wait(is_well, &required, seen.now, reached);
                let has_waited = progress.has_waited || !progress.stage.has_wait();
                progress.has_passed = is_well && (is_exempt || (has_waited && after));
                if !progress.has_passed {
                    return;
                }
                progress.note_passed(&required, reached);
            }
            may_open &= is_well;
        }
        self.is_through = may_open;
        if may_open && !self.strategy.only_reports() {
            proof.good.insert(self.revision);
        }
    }

    fn is_halted(&self, seen: Evidence) -> bool {
        seen.controls().is_paused || seen.caches.runs.get(&self.name).is_none_or(|it| it.spec.state != RunState::Run)
    }

    fn is_approved(&self, progress: &Progress, when: When) -> bool {
        !progress.stage.has_approval(when)
            || self.approvals.contains(&when.request_name(&self.name, progress.stage.name))
    }

    fn fitness(&self, seen: Evidence, cluster: usize, moves: &[Move]) -> Fitness {
        let has_revision = seen.target(cluster).is_some_and(|target| target.revision == Some(self.revision))
            && !moves.iter().any(|step| step.cluster == cluster && step.changes_works);
        match seen.content(self.revision, cluster) {
            Some(_) if seen.is_away(cluster) => Fitness::Skipped,
            Some(content) if has_revision && content.is_whole => seen.fitness(cluster, &content),
            _ => Fitness::Unready,
        }
    }

    /// A run that releases nothing new may skip its tasks: each cluster has its content, or has missed a good revision.
    fn allow_skips(&mut self, seen: Evidence, grants: &Grants, proof: &Proof) {
        if self.stages.iter().all(|progress| progress.has_passed) {
            return;
        }
        let is_unchanged = |cluster: &usize| {
            let Some(content) = seen.content(self.revision, *cluster) else { return false };
            let is_granted = |grant: &Grant| grant.content == content && !is_bolder(&self.strategy, &grant.strategy);
            let is_held = seen.holds(*cluster, &content)
                && seen.works(*cluster).all(|work| !is_bolder(&self.strategy, &work.view.strategy));
            (is_held || grants.get(*cluster).is_some_and(is_granted))
                && self.stages.iter().all(|progress| !progress.changed.contains(cluster))
        };
        let has_missed = |cluster: &usize| {
            proof.good.contains(&self.revision)
                && proof.opened.contains(&(self.revision, seen.ring(*cluster)))
                && grants.get(*cluster).is_none_or(|grant| grant.revision != self.revision)
        };
        self.catching_up.extend(seen.picked().filter(has_missed));
        let gets_nothing_new = |cluster: &usize| is_unchanged(cluster) || self.catching_up.contains(cluster);
        let routine: BTreeSet<usize> = seen.picked().filter(gets_nothing_new).collect();
        let is_relabelled = |cluster: &usize| {
            let granted = grants.get(*cluster).filter(|grant| grant.revision == self.revision);
            granted.is_some_and(|grant| seen.content(self.revision, *cluster).as_ref() != Some(&grant.content))
        };
        self.is_routine |= self.stages.iter().all(|progress| progress.required.is_subset(&routine));
        for progress in self.stages.iter_mut().filter(|_| self.is_routine) {
            // A cluster that has since come to need something new is left to the next run.
            let stays = |cluster: &usize| routine.contains(cluster) || progress.changed.contains(cluster);
            progress.required.retain(|cluster| stays(cluster) && !is_relabelled(cluster));
            progress.may_skip_tasks = true;
        }
    }

    pub fn may_ask(&self, request: &str) -> bool {
        self.stages.iter().any(|progress| {
            let is_named = |when: When| when.request_name(&self.name, progress.stage.name) == request;
            (is_named(When::Before) && progress.is_due) || (is_named(When::After) && progress.was_well)
        })
    }

    /// The error says why the run may not make this move.
    pub fn admit(&mut self, seen: Evidence, step: &Move) -> Result<(), String> {
        if step.to != self.revision {
            return Err(format!("the run {} is of revision {}", self.name, self.revision));
        }
        if self.is_halted(seen) {
            return Err(format!("the run {} is stopped", self.name));
        }
        if step.changes_works && is_bolder(&step.strategy, &self.strategy) {
            return Err(format!("the run {} has a more cautious apply strategy", self.name));
        }
        // A cluster that is relabelled after it has started stays in its stage.
        let has_it = |progress: &&Progress| {
            progress.possible.contains(&step.cluster)
                && (progress.stage.rings.contains(&seen.ring(step.cluster)) || step.from == Some(step.to))
        };
        let is_open = |it: &&Progress| it.is_open && (it.may_skip_tasks || self.is_approved(it, When::Before));
        let Some(name) = self.stages.iter().filter(has_it).find(is_open).map(|progress| progress.stage.name) else {
            let waiting = self.stages.iter().find(|progress| !progress.has_passed);
            return Err(waiting.map_or("it is in no stage".into(), |progress| {
                progress.describe(&self.name, self.is_approved(progress, When::Before))
            }));
        };
        for progress in self.stages.iter_mut().filter(|it| it.stage.name == name && step.changes_works) {
            progress.changed.insert(step.cluster);
        }
        Ok(())
    }

    pub fn concurrency_is_kept(&self, seen: Evidence, moves: &[Move]) -> Result<(), Violation> {
        let starts = |cluster: &usize| moves.iter().any(|step| step.cluster == *cluster && step.changes_works);
        for progress in self.stages.iter().filter(|progress| progress.changed.iter().any(starts)) {
            let is_in_flight = |cluster: &&usize| {
                let is_on_it = |content| seen.holds_only(**cluster, &content);
                starts(cluster)
                    || (self.fitness(seen, **cluster, moves) == Fitness::Unready
                        && seen.content(self.revision, **cluster).is_some_and(is_on_it))
            };
            let in_flight: Vec<&usize> =
                progress.changed.intersection(&progress.required).filter(is_in_flight).collect();
            let most = match progress.stage.concurrency {
                Concurrency::Number(number) => number,
                Concurrency::Half => (progress.possible.len() / 2).max(1),
            };
            Violation::unless(
                in_flight.len() <= most,
                "no stage has more than maxConcurrency clusters in flight",
                || format!("stage {} has the clusters {in_flight:?}", progress.stage.name),
            )?;
        }
        Ok(())
    }
}
