//! Describing a fleet and starting it.

use std::collections::BTreeMap;
use std::{env, thread};

use parking_lot::{Condvar, Mutex};

use crate::{Cluster, ClusterOptions, Controllers, Fleet, HUB_NAMESPACE, Ran, checkout, leeway, scratch};

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Push,
    Pull,
    Unjoined,
}

struct Member {
    name: String,
    labels: String,
    mode: Mode,
}

#[derive(Default)]
pub struct FleetBuilder {
    members: Vec<Member>,
    options: ClusterOptions,
    hub_flags: Vec<String>,
    agent_flags: Vec<String>,
    idle: bool,
    without_crds: bool,
}

impl FleetBuilder {
    /// A member that the hub serves. Labels are written as `a=b,c=d`.
    pub fn push(self, name: &str, labels: &str) -> Self {
        self.with(name, labels, Mode::Push)
    }

    /// A member with an agent.
    pub fn pull(self, name: &str, labels: &str) -> Self {
        self.with(name, labels, Mode::Pull)
    }

    /// A cluster that the hub does not know yet.
    pub fn unjoined(self, name: &str) -> Self {
        self.with(name, "", Mode::Unjoined)
    }

    /// [`Controllers::Basic`], on the hub and the members.
    pub fn controllers(mut self) -> Self {
        self.options.controllers = Controllers::Basic;
        self
    }

    /// [`Controllers::Workloads`], on the hub and the members.
    pub fn workloads(mut self) -> Self {
        self.options.controllers = Controllers::Workloads;
        self
    }

    /// See [`ClusterOptions::audit`].
    pub fn audit(mut self) -> Self {
        self.options.audit = true;
        self
    }

    pub fn hub_flags(mut self, flags: &[&str]) -> Self {
        self.hub_flags.extend(flags.iter().map(ToString::to_string));
        self
    }

    pub fn agent_flags(mut self, flags: &[&str]) -> Self {
        self.agent_flags.extend(flags.iter().map(ToString::to_string));
        self
    }

    /// Registers the members, but leaves starting the hub and the agents to the test.
    pub fn idle(mut self) -> Self {
        self.idle = true;
        self
    }

    /// Leaves the hub cluster empty, and so idle.
    pub fn without_crds(mut self) -> Self {
        self.without_crds = true;
        self.idle()
    }

    /// Waits for its turn, then until every member has joined. A test may hold only one such fleet at a time.
    pub fn start(self) -> Fleet {
        self.launch(Some(Turn::wait()))
    }

    pub(super) fn launch(self, turn: Option<Turn>) -> Fleet {
        let options = self.options;
        let (hub, members) = thread::scope(|scope| {
            let start = |member: &Member| Cluster::start(&member.name, options);
            let members: Vec<_> = self.members.iter().map(|member| scope.spawn(move || start(member))).collect();
            (Cluster::start("hub", options), members.into_iter().map(|member| member.join().unwrap()).collect())
        });
        let module_dir = scratch("modules");
        let mut fleet = Fleet { hub_process: None, agents: BTreeMap::new(), hub, members, module_dir, _turn: turn };
        fleet.hub.create_namespace(HUB_NAMESPACE);
        if !self.without_crds {
            install_crds(&fleet.hub);
        }
        let mut joining = Vec::new();
        for member in &self.members {
            match member.mode {
                Mode::Push => fleet.join_push(&member.name, &member.labels),
                Mode::Pull => fleet.join_pull(&member.name, &member.labels),
                Mode::Unjoined => continue,
            };
            joining.push(member);
        }
        if self.idle {
            return fleet;
        }
        fleet.hub_process = Some(fleet.spawn_hub(&borrowed(&self.hub_flags)));
        for Member { name, mode, .. } in joining {
            if *mode == Mode::Pull {
                fleet.hub.object("RoleBinding", format!("fleet-member-{name}/leeway-agent")).appears();
                let agent = fleet.spawn_agent(name, &borrowed(&self.agent_flags));
                fleet.agents.insert(name.clone(), agent);
            }
            fleet.member_cluster(name).reaches("Joined", "True");
        }
        fleet
    }

    fn with(mut self, name: &str, labels: &str, mode: Mode) -> Self {
        self.members.push(Member { name: name.to_owned(), labels: labels.to_owned(), mode });
        self
    }
}

fn borrowed(flags: &[String]) -> Vec<&str> {
    flags.iter().map(String::as_str).collect()
}

fn install_crds(hub: &Cluster) {
    match env::var_os("LEEWAY_CRDS") {
        Some(folder) => hub.install_crds(&checkout().join(folder)),
        None => hub.apply(Ran::of(leeway().arg("crds")).exits(0).out),
    }
}

/// The right to run a private fleet. More of them than cores would starve each other's leases.
pub(super) struct Turn;

static RUNNING: Mutex<usize> = Mutex::new(0);
static ENDED: Condvar = Condvar::new();

impl Turn {
    fn wait() -> Self {
        let most = thread::available_parallelism().map_or(1, usize::from).min(4);
        let mut running = RUNNING.lock();
        ENDED.wait_while(&mut running, |running| *running >= most);
        *running += 1;
        Self
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        *RUNNING.lock() -= 1;
        ENDED.notify_one();
    }
}
