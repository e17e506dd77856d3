//! A hub, its process and its members, in virtual time.

mod commands;
mod disruptions;
mod faults;
mod rest;
mod users;

use jiff::{SignedDuration, Timestamp};

use crate::action::{Action, Command, HubStep, MemberStep, Outcome};
use crate::catalog::controls::Mode;
use crate::catalog::stages::Stages;
use crate::catalog::{CLUSTERS, PLACEMENTS, Strategy};
use crate::checks::{self, Checks, Violation};
use crate::controller::{Controller, Refresh, Write};
use crate::hub::{Hub, Ticks};
use crate::member::Cluster;
use crate::member::agent::Agent;

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub max_unavailable: i32,
    pub history_limit: i32,
    /// That of `shop`, at first.
    pub strategy: Strategy,
    /// None for a seed that has only rolling updates, and no pause or rollback.
    pub releases: Option<Releases>,
}

/// How `shop` is released at first.
#[derive(Clone, Copy, Debug)]
pub struct Releases {
    pub mode: Mode,
    pub stages: Stages,
    pub auto_rollback: bool,
    /// If not, its first revision is rolled out before it gets these settings.
    pub is_staged_from_the_start: bool,
    /// See [`Cluster::reports_failure`].
    pub reports_failure: bool,
}

pub struct World {
    pub setup: Setup,
    pub now: Timestamp,
    pub ticks: Ticks,
    pub hub: Hub,
    backup: Option<(Hub, checks::Releases)>,
    pub controller: Controller,
    pub members: [Member; CLUSTERS.len()],
    pub checks: Checks,
    is_narrated: bool,
}

#[derive(Default)]
pub struct Member {
    pub cluster: Cluster,
    agent: Agent,
    is_silent: bool,
    /// If so, what the hub believes of it is its own affair.
    pub has_lied: bool,
}

impl World {
    /// A fleet that has settled.
    pub fn new(setup: Setup) -> Result<Self, Violation> {
        let mut world = Self {
            setup,
            now: Timestamp::from_second(1_800_000_000).expect("it is a time"),
            ticks: Ticks::default(),
            hub: Hub::default(),
            backup: None,
            controller: Controller::default(),
            members: Default::default(),
            checks: Checks::default(),
            is_narrated: false,
        };
        world.populate();
        if let Some(releases) = setup.releases {
            world.members.iter_mut().for_each(|member| member.cluster.reports_failure = releases.reports_failure);
            world.command(Command::SetStages(Some(releases.stages)));
            if !releases.is_staged_from_the_start {
                world.settle()?;
            }
            world.set_first_controls();
        }
        world.settle()?;
        world.checks.reached.clear();
        Ok(world)
    }

    pub fn step(&mut self, action: Action) -> Result<(), Violation> {
        match action {
            Action::User(edit) => self.edit(edit),
            Action::Command(command) => self.command(command),
            Action::Disrupt(disruption) => self.disrupt(disruption),
            Action::Hub(step) => self.hub_step(step)?,
            Action::Member(index, step) => drop(self.member_step(index, step)),
            Action::Round => drop(self.round()?),
            Action::Rounds { count, approves } => {
                for _ in 0..count {
                    self.round()?;
                    self.approve(|_| approves);
                    self.now += SignedDuration::from_secs(4);
                }
            }
            Action::Wait { seconds } => self.now += SignedDuration::from_secs(seconds),
        }
        checks::nothing_is_lost(self)
    }

    /// Takes the steps and converges, and prints each step and each new schedule.
    pub fn narrate(mut self, actions: &[Action]) -> Result<(), Violation> {
        self.is_narrated = true;
        for action in actions {
            println!("{action:?}");
            self.step(*action)?;
        }
        println!("The faults stop.");
        self.converge()
    }

    /// Says whether anything was written, or is left to do.
    fn round(&mut self) -> Result<bool, Violation> {
        let mut is_busy = false;
        for placement in 0..PLACEMENTS.len() {
            let finish = HubStep::Write { placement, count: usize::MAX, last: Outcome::Done };
            self.hub_step(finish)?;
            self.hub_step(HubStep::Sync(u16::MAX))?;
            self.hub_step(HubStep::Plan(placement))?;
            is_busy |= self.controller.next_write(placement).is_some();
            self.hub_step(finish)?;
        }
        for index in 0..CLUSTERS.len() {
            self.member_step(index, MemberStep::StartPods);
            is_busy |= self.report(index);
        }
        checks::nothing_is_lost(self)?;
        Ok(is_busy)
    }

    /// The agent catches up and takes a turn. Says whether it has written anything, or has anything left to do.
    fn report(&mut self, index: usize) -> bool {
        self.member_step(index, MemberStep::Sync);
        self.member_step(index, MemberStep::Apply { writes: usize::MAX })
    }

    fn plan(&mut self, placement: usize, refresh: Refresh) -> Result<(), Violation> {
        let Some(status) = self.controller.plan(placement, refresh, &self.hub, self.now) else { return Ok(()) };

        if placement == 0 && self.setup.releases.is_some() {
            self.checks.after_plan(self.controller.last_plan(0), &status, &self.members)?;
        }
        checks::green_is_true(self, placement, &status)
    }

    fn hub_step(&mut self, step: HubStep) -> Result<(), Violation> {
        match step {
            HubStep::Sync(kinds) => self.controller.sync(&self.hub, kinds),
            HubStep::Crash => self.controller.restart(&self.hub),
            HubStep::Plan(placement) => self.plan(placement, Refresh::Succeeds)?,
            HubStep::PlanUnrefreshed => self.plan(0, Refresh::Fails)?,
            HubStep::Write { placement, count, last } => {
                for left in (0..count).rev() {
                    let Some(write) = self.controller.next_write(placement) else { break };
                    let is_schedule = matches!(write, Write::Schedule { .. });
                    let before = checks::Before::of(&self.hub, placement);
                    let outcome = if left == 0 { last } else { Outcome::Done };
                    if self.controller.write(placement, outcome, &mut self.hub, &mut self.ticks, self.now) {
                        if self.is_narrated && before.has_other_schedule(&self.hub) {
                            print!("{}", checks::describe_schedule(&self.hub, placement));
                        }
                        let plan = self.controller.last_plan(placement);
                        if is_schedule && placement == 0 {
                            self.checks.disruptions.follow(plan, &self.members, &mut self.checks.reached)?;
                        }
                        if is_schedule && placement == 0 && self.setup.releases.is_some() {
                            self.checks.after_schedule(plan, &self.members)?;
                        }
                        self.checks.after_write(
                            &before,
                            &plan.caches,
                            &self.hub,
                            &self.members,
                            self.setup,
                            self.now,
                        )?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Says whether the agent has written anything, or has anything left to do.
    fn member_step(&mut self, index: usize, step: MemberStep) -> bool {
        let member = &mut self.members[index];
        let is_served = !member.is_silent && self.hub.members.contains_key(&index);
        match step {
            MemberStep::Sync if is_served => member.agent.sync(index, &self.hub),
            MemberStep::Apply { writes } if is_served => {
                return member.agent.apply(
                    index,
                    &mut member.cluster,
                    &mut self.hub,
                    &mut self.ticks,
                    self.now,
                    writes,
                );
            }
            MemberStep::Sync | MemberStep::Apply { .. } => {}
            MemberStep::StartPods => member.cluster.start_pods(),
            fault => self.fault(index, fault),
        }
        false
    }
}
