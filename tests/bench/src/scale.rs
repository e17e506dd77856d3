//! A large fleet's hub on a real API server, with its agents simulated. KubeFleet's hub agent then gets the same load.

pub mod agents;

use std::path::PathBuf;
use std::process::Command;
use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use leeway_tests::{Fleet, Leeway, Process, condition, leeway, leeway_at, metric_in, stock};
use serde_json::{Value, json};

use crate::bare::AFTERMATH;
use crate::measure::{self, megabytes, seconds};
use crate::settled::{self, Requests};
use crate::{client, workload};
use agents::Agents;

/// Each placement goes to one group of members, and each group gets ten placements.
pub const GROUP: usize = 100;
const PLACEMENTS_PER_GROUP: usize = 10;
/// For one step.
const PATIENCE: Duration = Duration::from_mins(30);
/// A hub looks for unused modules 30 seconds after it starts. A small fleet is placed before that.
const START_UP: Duration = Duration::from_secs(35);
/// The CPU that a hub with nothing to do uses in a second, at most.
const QUIET: Duration = Duration::from_millis(100);
/// A hub that lost its lease on a busy machine would start over, and render everything.
pub const PATIENT_LEASE: &str = "--lease-seconds=120";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The sizes of the fleets of `scale`, in multiples of 100. `properties` and `published` take the last.
    #[arg(long, value_name = "NUMBER", value_delimiter = ',', default_value = "100,300,1000")]
    pub members: Vec<usize>,
    /// The largest of them that KubeFleet is given. On two cores, it overloads the API server at 600.
    #[arg(long, value_name = "NUMBER", default_value_t = 300)]
    kubefleet_up_to: usize,
    /// Another release build of Leeway, to be given the same load
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
}

/// The size of a fleet.
#[derive(Clone, Copy)]
pub struct Shape {
    pub groups: usize,
    pub placements: usize,
}

impl Shape {
    pub fn of(members: usize) -> Result<Self> {
        ensure!(members > 0 && members.is_multiple_of(GROUP), "a number of members must be a multiple of {GROUP}");
        Ok(Self { groups: members / GROUP, placements: members / GROUP * PLACEMENTS_PER_GROUP })
    }

    pub fn members(self) -> Vec<String> {
        (0..self.groups * GROUP).map(|number| format!("member-{number:04}")).collect()
    }

    /// Each selects the namespace of its name.
    pub fn placements(self) -> Vec<String> {
        (0..self.placements).map(|number| format!("team-{number:03}")).collect()
    }

    pub fn works(self) -> usize {
        self.placements * GROUP
    }
}

/// What a hub has used, over all the steps so far.
#[derive(Clone, Copy)]
struct Usage {
    hub: Duration,
    server: Duration,
    at: Instant,
    peak_memory: u64,
}

/// Its usage at the start, and after each of [`STEPS`].
type Usages = Vec<Usage>;

const STEPS: [&str; 4] = ["Joining", "Placing", "One object changes", "A settled minute"];

pub fn run(args: &Args) -> Result<()> {
    for members in &args.members {
        let shape = Shape::of(*members)?;
        let (ours, remarks) = of_leeway(leeway(), shape)?;
        let mut others = Vec::new();
        if let Some(binary) = &args.baseline {
            others.push(("Baseline", of_leeway(leeway_at(binary), shape)?.0));
        }
        if stock::is_available() && *members <= args.kubefleet_up_to {
            others.push(("KubeFleet", of_kubefleet(shape)?));
        }
        print(&format!("{members} members, {} Works", shape.works()), &ours, &others);
        println!("\n{remarks}\n");
    }
    if !stock::is_available() {
        println!("To measure KubeFleet too, set KUBEFLEET_BIN to a folder with its hubagent and crds/.");
    }
    Ok(())
}

/// Also says what was rendered beyond each placement's first render, what a settled hub asks, and what a restart costs.
fn of_leeway(program: Command, shape: Shape) -> Result<(Usages, String)> {
    let fleet = Fleet::builder().audit().idle().start();
    let hub = fleet.spawn_hub_of(program, &["--lease-seconds=15"]);
    warm_up(&hub);
    fill(&fleet, shape);
    hub.start();
    let agents = Agents::start(&client::kubeconfig(&fleet.hub), true)?;
    let (usages, requests) = drive(&fleet, &hub, &agents, shape)?;
    settled::check(&requests)?;
    let requests = settled::list(&requests);

    let again: Vec<usize> = renders(&hub, shape).iter().map(|clusters| clusters - GROUP).collect();
    let (changed, others) = (again[0], again[1..].iter().sum::<usize>());

    let before = agents.reported();
    hub.terminate();
    hub.start();
    wait_for_renders(&hub, shape)?;
    let (restart, rewritten) = (usage(&fleet, &hub)?, agents.reported() - before);
    let (cpu, memory) = (seconds(restart.hub), megabytes(restart.peak_memory));
    let remarks = format!(
        "Clusters rendered again: {changed} of the changed object's placement, {others} of all others.\n\
         Requests in the settled minute: {requests}.\n\
         A restart of Leeway: {cpu} of CPU, a peak of {memory}, and {rewritten} Works rewritten."
    );
    Ok((usages, remarks))
}

fn of_kubefleet(shape: Shape) -> Result<Usages> {
    let fleet = Fleet::builder().audit().without_crds().start();
    stock::install(&fleet);
    fill(&fleet, shape);
    Ok(drive(&fleet, &stock::hub(&fleet), &Agents::start(&client::kubeconfig(&fleet.hub), false)?, shape)?.0)
}

/// Stops a hub once it has filled the cache of compiled policies, so that the figures do not depend on what ran before.
pub fn warm_up(hub: &Process) {
    hub.logs("the hub is running");
    hub.terminate();
}

/// Creates all but the placements.
pub fn fill(fleet: &Fleet, shape: Shape) {
    for (number, name) in shape.members().iter().enumerate() {
        fleet.register(name, &format!("group={}", number % shape.groups), json!({}));
    }
    for (number, namespace) in shape.placements().iter().enumerate() {
        let mut deployment = workload::deployment();
        deployment["metadata"]["namespace"] = json!(namespace);
        fleet.hub.create_namespace(namespace);
        fleet.hub.apply(deployment);
        fleet.hub.apply_in(namespace, json!(workload::config_map(number)));
    }
}

fn drive(fleet: &Fleet, hub: &Process, agents: &Agents, shape: Shape) -> Result<(Usages, Requests)> {
    let mut usages = vec![Usage { hub: Duration::ZERO, ..usage(fleet, hub)? }];
    let started = usages[0].at;
    let mut end_step = || {
        let now = usage(fleet, hub)?;
        eprintln!("{}: {} of CPU and {} so far", STEPS[usages.len() - 1], seconds(now.hub), megabytes(now.peak_memory));
        usages.push(now);
        anyhow::Ok(())
    };
    let names = shape.placements();

    wait_for_members(fleet, hub, shape)?;
    wait_out_start_up(started);
    end_step()?;

    create_placements(fleet, shape);
    let is_placed = |name: &str| is_available(&fleet.placement(name).get());
    wait(hub, &names, |name| agents.reported() >= shape.works() && is_placed(name))?;
    end_step()?;

    let before = agents.reported();
    fleet.hub.object("ConfigMap", format!("{}/rates-0000", names[0])).patch(json!({"data": {"rates": "changed"}}));
    wait(hub, &names[..1], |name| agents.reported() >= before + GROUP && is_placed(name))?;
    end_step()?;

    let requests = settled::requests(fleet)?;
    end_step()?;

    Ok((usages, requests))
}

pub fn wait_out_start_up(started: Instant) {
    sleep(START_UP.saturating_sub(started.elapsed()));
}

pub fn wait_for_members(fleet: &Fleet, hub: &Process, shape: Shape) -> Result<()> {
    wait(hub, &shape.members(), |name| is_true(&fleet.member_cluster(name).get(), "Joined"))
}

pub fn create_placements(fleet: &Fleet, shape: Shape) {
    for (number, name) in shape.placements().iter().enumerate() {
        let term = json!({"labelSelector": {"matchLabels": {"group": (number % shape.groups).to_string()}}});
        let affinity = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"clusterSelectorTerms": [term]}});
        fleet.place(name, json!({"policy": {"placementType": "PickAll", "affinity": {"clusterAffinity": affinity}}}));
    }
}

/// On the whole of its group.
pub fn is_available(placement: &Value) -> bool {
    let clusters = placement["status"]["placementStatuses"].as_array().map(Vec::len);
    clusters == Some(GROUP) && is_true(placement, "ClusterResourcePlacementAvailable")
}

pub fn is_true(object: &Value, kind: &str) -> bool {
    condition(&object["status"], kind)["status"] == "True"
}

/// For how many clusters the hub has rendered each placement since it started.
fn renders(hub: &Leeway, shape: Shape) -> Vec<usize> {
    let metrics = hub.metrics();
    let of = |name: &String| metric_in(&metrics, "leeway_placement_renders_total", &[&format!("\"{name}\"")]) as usize;
    shape.placements().iter().map(of).collect()
}

/// Waits until the hub has rendered every Work. A scrape costs it CPU, so it is asked only when it is quiet.
pub fn wait_for_renders(hub: &Leeway, shape: Shape) -> Result<()> {
    let cpu = || measure::cpu_so_far(hub).unwrap_or_default();
    wait(hub, &["rendering".into()], |_| {
        let before = cpu();
        sleep(Duration::from_secs(1));
        cpu().saturating_sub(before) < QUIET && renders(hub, shape).iter().all(|clusters| *clusters >= GROUP)
    })
}

/// Asks about one name at a time, so that waiting is no load on the server.
pub fn wait(hub: &Process, names: &[String], is_done: impl Fn(&String) -> bool) -> Result<()> {
    let deadline = Instant::now() + PATIENCE;
    for name in names {
        while !is_done(name) {
            ensure!(hub.is_running(), "the hub ended:\n{}", hub.log());
            ensure!(Instant::now() < deadline, "{name} is not done after {PATIENCE:?}; try a smaller fleet");
            sleep(Duration::from_millis(500));
        }
    }
    sleep(AFTERMATH);
    Ok(())
}

fn usage(fleet: &Fleet, hub: &Process) -> Result<Usage> {
    Ok(Usage {
        hub: measure::cpu_so_far(hub)?,
        server: measure::cpu_so_far(&fleet.hub.server)?,
        at: Instant::now(),
        peak_memory: measure::peak_memory_so_far(hub)?,
    })
}

fn print(title: &str, ours: &[Usage], others: &[(&str, Usages)]) {
    let compare = |title: &str, show: fn(f64) -> String, of: &dyn Fn(&[Usage]) -> f64| {
        let ours = of(ours);
        let others = others.iter().flat_map(|(_, theirs)| [show(of(theirs)), format!("{:.2}", of(theirs) / ours)]);
        let cells: Vec<String> = [title.to_owned(), show(ours)].into_iter().chain(others).collect();
        measure::row(&cells.iter().map(String::as_str).collect::<Vec<_>>());
    };
    let (time, last) = (|amount| seconds(Duration::from_secs_f64(amount)), STEPS.len());
    let names: Vec<String> =
        others.iter().flat_map(|(name, _)| [name.to_string(), format!("{name} ÷ Leeway")]).collect();
    measure::table(&[title, "Leeway"].into_iter().chain(names.iter().map(String::as_str)).collect::<Vec<_>>());
    compare("Peak resident memory", |bytes| megabytes(bytes as u64), &|all| all[last].peak_memory as f64);
    compare("CPU in all", time, &|all| all[last].hub.as_secs_f64());
    for (step, name) in STEPS.iter().enumerate() {
        compare(&format!("CPU: {}", name.to_lowercase()), time, &|all| {
            (all[step + 1].hub - all[step].hub).as_secs_f64()
        });
    }
    compare("The API server's CPU in all", time, &|all| (all[last].server - all[0].server).as_secs_f64());
    compare("Elapsed: placing", time, &|all| (all[2].at - all[1].at - AFTERMATH).as_secs_f64());
}
