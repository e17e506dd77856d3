//! A hub, its process and its members, in virtual time.

mod faults;
mod users;

use jiff::{SignedDuration, Timestamp};

use crate::action::{Action, Edit, HubStep, MemberStep, Outcome};
use crate::catalog::{CLUSTERS, Effect, Name, PLACEMENTS, Strategy};
use crate::checks::{self, Checks, Violation};
use crate::controller::Controller;
use crate::hub::{Hub, Ticks};
use crate::member::Cluster;
use crate::member::agent::Agent;

/// Far more than a rollout to every cluster and a removal from each can take together.
const MOST_ROUNDS: usize = 80;

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub max_unavailable: i32,
    pub history_limit: i32,
    /// That of `shop`, at first.
    pub strategy: Strategy,
}

pub struct World {
    pub setup: Setup,
    pub now: Timestamp,
    pub ticks: Ticks,
    pub hub: Hub,
    backup: Option<Hub>,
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
        world.settle()?;
        Ok(world)
    }

    pub fn step(&mut self, action: Action) -> Result<(), Violation> {
        match action {
            Action::User(edit) => self.edit(edit),
            Action::Hub(step) => self.hub_step(step)?,
            Action::Member(index, step) => drop(self.member_step(index, step)),
            Action::Round => drop(self.round()?),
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

    /// Ends the faults, and mends what users broke. The fleet must then come to rest in the right state.
    pub fn converge(&mut self) -> Result<(), Violation> {
        for index in 0..CLUSTERS.len() {
            self.member_step(index, MemberStep::Return);
        }
        // It must also come to rest while a rollout is halted.
        self.settle()?;
        self.hub.overrides.retain(|given| given.id.name == Effect::DropScratch.name());
        self.hub.policies.retain(|policy| !policy.renders);
        self.edit(Edit::Put(Name::Web));
        self.settle()?;
        checks::has_converged(self)
    }

    /// Runs rounds until two in a row write nothing, with time for every wait to end between them.
    fn settle(&mut self) -> Result<(), Violation> {
        let mut was_quiet = false;
        for _ in 0..MOST_ROUNDS {
            let is_quiet = !self.round()?;
            if is_quiet && was_quiet {
                return Ok(());
            }
            was_quiet = is_quiet;
            self.now += SignedDuration::from_secs(5);
        }
        Err(Violation::new("the fleet comes to rest", checks::describe(self)))
    }

    /// Says whether anything was written, or is left to do.
    fn round(&mut self) -> Result<bool, Violation> {
        let mut is_busy = false;
        for placement in 0..PLACEMENTS.len() {
            let finish = HubStep::Write { placement, count: usize::MAX, last: Outcome::Done };
            self.hub_step(finish)?;
            self.hub_step(HubStep::Sync(u8::MAX))?;
            self.hub_step(HubStep::Plan(placement))?;
            is_busy |= self.controller.next_write(placement).is_some();
            self.hub_step(finish)?;
        }
        for index in 0..CLUSTERS.len() {
            self.member_step(index, MemberStep::StartPods);
            self.member_step(index, MemberStep::Sync);
            is_busy |= self.member_step(index, MemberStep::Apply { writes: usize::MAX });
        }
        checks::nothing_is_lost(self)?;
        Ok(is_busy)
    }

    fn hub_step(&mut self, step: HubStep) -> Result<(), Violation> {
        match step {
            HubStep::Sync(kinds) => self.controller.sync(&self.hub, kinds),
            HubStep::Crash => self.controller.restart(&self.hub),
            HubStep::Plan(placement) => {
                if let Some(status) = self.controller.plan(placement, &self.hub, self.now) {
                    checks::green_is_true(self, placement, &status)?;
                }
            }
            HubStep::Write { placement, count, last } => {
                for left in (0..count).rev() {
                    if self.controller.next_write(placement).is_none() {
                        break;
                    }
                    let before = checks::Before::of(&self.hub, placement);
                    let outcome = if left == 0 { last } else { Outcome::Done };
                    if self.controller.write(placement, outcome, &mut self.hub, &mut self.ticks, self.now) {
                        if self.is_narrated && before.has_other_schedule(&self.hub) {
                            print!("{}", checks::describe_schedule(&self.hub, placement));
                        }
                        let planned_on = self.controller.planned_on(placement);
                        self.checks.after_write(&before, planned_on, &self.hub, &self.members, self.setup, self.now)?;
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
