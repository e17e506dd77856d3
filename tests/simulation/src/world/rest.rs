//! Brings the fleet to rest, as users who want their latest edit everywhere would.

use jiff::SignedDuration;
use leeway_api::staged::RunState;
use serde_json::json;

use super::{Releases, World};
use crate::action::{Command, Edit, MemberStep, RUN_NAMES};
use crate::catalog::controls::Mode;
use crate::catalog::stages::{NO_RING, RINGS};
use crate::catalog::{BAD_IMAGE, CLUSTERS, Effect, Name};
use crate::checks::{self, Violation};
use crate::policies;

/// Far more than a rollout to every cluster and a removal from each can take together.
const MOST_ROUNDS: usize = 120;

impl World {
    /// Ends the faults, and mends what users broke. The fleet must then come to rest in the right state.
    pub fn converge(&mut self) -> Result<(), Violation> {
        for index in 0..CLUSTERS.len() {
            self.member_step(index, MemberStep::Return);
        }
        // It must also come to rest while a rollout is halted.
        self.settle()?;
        if self.setup.releases.is_some() {
            self.checks.releases.check_at_rest(&self.hub, &self.checks.revisions, &self.members, self.now)?;
        }
        checks::requests_are_answered(&self.hub)?;
        if self.uncordon_all() {
            self.settle()?;
        }
        self.hub.overrides.retain(|given| given.id.name == Effect::DropScratch.name());
        self.hub.policies.retain(|policy| !policy.renders);
        match self.setup.releases {
            Some(releases) => self.release_latest(releases)?,
            None => {
                self.edit(Edit::Put(Name::Web));
                self.settle()?;
            }
        }
        checks::has_converged(self)?;
        self.change_readings();
        match self.round()? {
            true => Err(Violation::new("a new reading that changes no pick writes nothing", checks::describe(self))),
            false => Ok(()),
        }
    }

    /// It makes no new revision unless it must, so that the hub has to finish what it began.
    fn release_latest(&mut self, releases: Releases) -> Result<(), Violation> {
        if self.hub.objects.get(&Name::Web.id()).is_none_or(|web| web.object.text().contains(BAD_IMAGE)) {
            self.edit(Edit::Put(Name::Web));
        }
        if self.hub.strategy.is_none() {
            self.command(Command::SetStages(Some(releases.stages)));
        }
        for (index, ring) in RINGS.into_iter().enumerate() {
            if self.hub.members.get(&index).is_some_and(|(member, _)| member.ring == NO_RING) {
                self.command(Command::SetRing(index, ring));
            }
            // A stage in which every cluster holds drift has no evidence, and waits for a person.
            let (cluster, settings) = (&mut self.members[index].cluster, Name::Settings.id());
            if cluster.objects.get(&settings).is_some_and(|live| live.tree["spec"]["version"] == "hotfix") {
                cluster.patch(&settings, &json!({"metadata": {"annotations": {policies::HASH: null}}}));
            }
        }
        let states: Vec<RunState> =
            self.hub.runs.values().filter(|it| !it.has_ended()).map(|it| it.spec.state).collect();
        for (place, _) in states.into_iter().enumerate().filter(|(_, state)| *state == RunState::Stop) {
            self.command(Command::SetRunState(place, RunState::Run));
        }
        self.command(Command::Resume);
        self.settle_with_approvals()?;
        let run = self.hub.shop_schedule().and_then(|schedule| schedule.run.as_ref());
        if let Some(run) = run.filter(|run| !run.has_ended() && run.stages.iter().any(|stage| stage.was_emptied)) {
            self.hub.runs.remove(&run.name.clone());
            self.settle_with_approvals()?;
        }
        self.ask_for_latest()?;
        // A cluster that fails on an earlier revision can end the run of the latest.
        if self.hub.shop_schedule().is_some_and(|schedule| schedule.rollback.is_some()) {
            self.ask_for_latest()?;
        }
        Ok(())
    }

    fn ask_for_latest(&mut self) -> Result<(), Violation> {
        // A user's run may be of an earlier revision, and the hub does not undo that.
        let has_users_run = self
            .hub
            .shop_schedule()
            .and_then(|it| it.run.as_ref().zip(it.latest()))
            .is_some_and(|(run, latest)| run.revision != latest.number);
        let mode = self.hub.shop_controls().mode;
        self.command(Command::Resume);
        if mode == Mode::External || (mode == Mode::Automatic && has_users_run) {
            self.command(Command::CreateRun { name: RUN_NAMES[0], state: RunState::Run, back: None });
        }
        self.command(Command::Refresh);
        self.settle_with_approvals()
    }

    fn settle_with_approvals(&mut self) -> Result<(), Violation> {
        self.run_until_quiet(|world| world.approve(|_| true))
    }

    pub(super) fn settle(&mut self) -> Result<(), Violation> {
        self.run_until_quiet(|_| false)
    }

    /// Runs rounds until two in a row write nothing, with time for every wait to end between them. `users` act after
    /// each, and say whether they did anything.
    fn run_until_quiet(&mut self, users: impl Fn(&mut Self) -> bool) -> Result<(), Violation> {
        let mut was_quiet = false;
        for _ in 0..MOST_ROUNDS {
            let is_quiet = !(self.round()? | users(self));
            if is_quiet && was_quiet {
                return Ok(());
            }
            was_quiet = is_quiet;
            let has_long_waits = self.setup.releases.is_some();
            self.now += SignedDuration::from_secs(if is_quiet && has_long_waits { 70 } else { 5 });
        }
        Err(Violation::new("the fleet comes to rest", checks::describe(self)))
    }
}
