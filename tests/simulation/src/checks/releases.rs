//! Staged runs, pauses and rollbacks.
//!
//! A new target in the schedule is the hub's decision to move a cluster, and its Works may follow only after a crash.
//! So each such decision is judged against the caches that it was made from, and each write to a Work against the last
//! decision that passed. Of the planner's record of a run, only its name, its revision and that it has started are read.
//!
//! The planner may be more cautious than these checks. Convergence shows that it is not too cautious.

mod grants;
mod rest;
mod rollbacks;
mod run;
mod runs;
mod stage;

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use grants::{Grants, Move};
use leeway_api::staged::{Approval, Run};
use rollbacks::Rollbacks;
use runs::Runs;

use super::evidence::{Content, Evidence, Fitness};
use super::requests::Requests;
use super::{Before, Violation, expected};
use crate::catalog::controls::Mode;
use crate::catalog::stages::Ring;
use crate::catalog::{CLUSTERS, Name};
use crate::coverage::Reached;
use crate::hub::Hub;

const STAGE_RULE: &str = "no cluster gets a revision before its stage has been opened for it";
const PAUSE_RULE: &str = "a paused placement gives no cluster anything new";

/// It is backed up and restored with the hub.
#[derive(Clone, Default)]
pub struct Releases {
    grants: Grants,
    runs: Runs,
    rollbacks: Rollbacks,
    proof: Proof,
}

/// What each revision has been through, by number.
#[derive(Clone, Default)]
struct Proof {
    /// Those that passed all of a run's stages, or worked on some cluster in a rolling update.
    good: BTreeSet<i64>,
    opened: HashSet<(i64, Ring)>,
}

impl Releases {
    pub fn note_approval(&mut self, request: &Approval) {
        self.runs.note_approval(request);
    }

    pub fn was_asked(&self, run: &Run, request: &str) -> bool {
        self.runs.was_asked(run, request)
    }

    /// Whether a rollback has given the cluster the claim `scratch` after it had lost that.
    pub fn has_revived_scratch(&self, cluster: usize) -> bool {
        self.grants.has_revived_scratch(cluster)
    }

    /// For an edit after which the removal rules may release what they would have deleted.
    pub fn excuse_removals(&mut self) {
        self.grants.excuse_removals();
    }

    /// Follows a plan whose schedule has been written, or needed no write.
    pub fn after_plan(&mut self, seen: Evidence, requests: &Requests, reached: &mut Reached) -> Result<(), Violation> {
        if seen.caches.schedules[0].is_none() {
            // A schedule that is built again counts its revisions from 1.
            (self.rollbacks, self.proof) = Default::default();
            self.runs.forget_plans();
        }
        let moves = self.grants.moves(seen);
        if !seen.controls().is_staged() {
            self.note_working_revisions(seen);
        }
        self.rollbacks.follow(seen, &self.proof, &self.grants, reached)?;
        self.runs.follow(seen, requests, reached)?;
        if let Some(run) = self.runs.active() {
            run.walk(seen, &self.grants, &moves, &mut self.proof, reached);
        }
        for step in &moves {
            self.check_move(seen, step, reached)?;
        }
        if let Some(run) = self.runs.active() {
            run.concurrency_is_kept(seen, &moves)?;
        }
        for cluster in self.grants.withdrawals(seen) {
            self.check_withdrawal(seen, cluster, reached)?;
        }
        self.grants.record(seen, moves, reached);
        Ok(())
    }

    pub fn after_write(&mut self, before: &Before, planned_on: &Hub, hub: &Hub) -> Result<(), Violation> {
        self.grants.works_follow(before, planned_on, hub)?;
        let is_new = |request: &&Arc<Approval>| !before.approvals.contains(request.name());
        hub.approvals.values().filter(is_new).try_for_each(|request| self.runs.request_is_due(request))
    }

    fn note_working_revisions(&mut self, seen: Evidence) {
        for cluster in seen.picked().filter(|cluster| !seen.is_away(*cluster)) {
            if let Some(number) = seen.target(cluster).and_then(|target| target.revision)
                && !self.proof.good.contains(&number)
                && seen.content(number, cluster).is_some_and(|it| seen.fitness(cluster, &it) != Fitness::Unready)
            {
                self.proof.good.insert(number);
            }
        }
    }

    fn check_move(&mut self, seen: Evidence, step: &Move, reached: &mut Reached) -> Result<(), Violation> {
        let controls = seen.controls();
        let describe = || format!("{} goes from revision {:?} to {}", CLUSTERS[step.cluster].0, step.from, step.to);
        // Works that were found, or that have the revision already, may be named for what they hold.
        if !step.changes_works && step.from.is_none_or(|from| from == step.to) {
            return Ok(());
        }
        // The plan that begins a rollback may first find that a cluster has what the failed revision renders.
        if !step.changes_works && !controls.is_staged() && self.rollbacks.begins_for(seen) == Some(step.to) {
            return Ok(());
        }
        let rollback = self.rollbacks.target(seen);
        // Under a rollback that cannot be carried out, a cluster may still be named for the latest revision if it has that.
        if !step.changes_works && !controls.is_staged() && rollback.is_some_and(|to| !rest::is_stored(seen, to)) {
            return Ok(());
        }
        let is_taken_back = rollback.is_some() && step.from > Some(step.to);
        let corrects_undo = controls.rollback_to.is_some() && self.grants.was_undone(step.cluster);
        let may_move = !controls.is_paused || !step.changes_works || is_taken_back || corrects_undo;
        Violation::unless(may_move, PAUSE_RULE, describe)?;
        self.withheld_stays_withheld(seen, step, reached)?;
        let is_good = self.proof.good.contains(&step.to);
        let was_opened = is_good && self.proof.opened.contains(&(step.to, seen.ring(step.cluster)));
        let may_start = step.is_first && controls.mode == Mode::Automatic && was_opened;
        if let Some(to) = rollback {
            reached.insert(match (is_taken_back, controls.is_paused, controls.is_staged()) {
                (true, true, _) => "rollback: takes a cluster back during a pause",
                (true, false, true) => "rollback: takes a cluster back in a staged placement",
                (true, false, false) => "rollback: takes a cluster back in a rolling placement",
                (false, ..) => "rollback: takes a cluster forwards",
            });
            Violation::unless(step.to == to, "a rollback delivers its revision", describe)?;
            let is_allowed = (is_good && is_taken_back) || (was_opened && !step.is_first) || may_start;
            return Violation::unless(!controls.is_staged() || is_allowed, STAGE_RULE, describe);
        }
        if !controls.is_staged() {
            return Ok(());
        }
        if may_start {
            reached.insert("run: a newcomer gets the last good revision");
            return Ok(());
        }
        let refusal = match self.runs.active() {
            Some(run) => run.admit(seen, step).err(),
            None => Some("no run is under way".to_owned()),
        };
        match refusal {
            None if step.from > Some(step.to) => reached.insert("run: takes a cluster to an earlier revision"),
            None => reached.insert("run: moves a cluster"),
            Some(why) => return Err(Violation::new(STAGE_RULE, format!("{}, but {why}", describe()))),
        };
        Ok(())
    }

    /// Outside a run, a revision from before a cluster's time gives it nothing that an override now withholds from it.
    fn withheld_stays_withheld(&mut self, seen: Evidence, step: &Move, reached: &mut Reached) -> Result<(), Violation> {
        let came_later = step.is_first || self.grants.get(step.cluster).is_some_and(|it| it.earliest > Some(step.to));
        let is_of_run = self.runs.active().is_some_and(|run| run.revision == step.to);
        let Some((_, shop)) = seen.caches.placements[0].as_ref().filter(|_| came_later && !is_of_run) else {
            return Ok(());
        };
        reached.insert("newcomer: gets a revision outside a run");
        let wanted = Content::new(expected(seen.caches, shop, step.cluster), &seen.caches.policies);
        let scratch = Name::Scratch.id();
        let is_withheld = wanted.is_whole && seen.caches.objects.contains_key(&scratch) && !wanted.has(Name::Scratch);
        let has_it = seen.works(step.cluster).flat_map(|work| &work.view.objects).any(|it| *it.id() == scratch);
        Violation::unless(
            !(is_withheld && step.content.has(Name::Scratch)) || has_it,
            "no cluster gets what was withheld from it before it came",
            || format!("{} gets {scratch} from revision {}", CLUSTERS[step.cluster].0, step.to),
        )
    }

    fn check_withdrawal(&mut self, seen: Evidence, cluster: usize, reached: &mut Reached) -> Result<(), Violation> {
        let describe = || format!("{} is withdrawn", CLUSTERS[cluster].0);
        Violation::unless(!seen.controls().is_paused, PAUSE_RULE, describe)?;
        if seen.controls().is_staged() && !seen.asked.names(cluster) {
            reached.insert("run: withdraws a cluster");
            let is_in_last_stage = self.runs.active().is_some_and(|run| run.is_through);
            Violation::unless(is_in_last_stage, "only a run's last stage withdraws", describe)?;
        }
        Ok(())
    }
}
