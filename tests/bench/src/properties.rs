//! What it costs when the free CPU, and then the node count, of every member of a large fleet changes.

use std::thread::sleep;

use anyhow::{Result, ensure};
use leeway_tests::{Fleet, Leeway, condition};
use serde_json::{Value, json};

use crate::bare::AFTERMATH;
use crate::scale::agents::{Agents, Readings};
use crate::scale::{self, GROUP, Shape, wait};
use crate::{client, measure, settled, workload};

/// A push member among the simulated ones. It gets every placement of the first group, and so could see dry runs.
const REAL: &str = "real";
const AVAILABLE_CPU: &str = "resources.kubernetes-fleet.io/available-cpu";

pub fn run(members: usize) -> Result<()> {
    let shape = Shape::of(members)?;
    let fleet = Fleet::builder().push(REAL, "group=0").audit().idle().start();
    let (real, real_status) = (fleet.member(REAL), fleet.member_cluster(REAL));
    real.apply(workload::node(0));
    real.apply(workload::default_account());
    real_status.patch(json!({"spec": {"heartbeatPeriodSeconds": 5}}));
    scale::fill(&fleet, shape);
    let hub = fleet.spawn_hub(&[scale::PATIENT_LEASE]);
    let agents = Agents::start(&client::kubeconfig(&fleet.hub), true)?;
    let reach = |readings: Readings| {
        agents.set_readings(readings);
        wait(&hub, &shape.members(), |name| readings.are_shown(&fleet.member_cluster(name).get()))
    };
    reach(Readings::default())?;
    real_status.becomes("/status/resourceUsage/available/cpu", "32");
    place(&fleet, &hub, shape)?;
    ensure!(!real.names("Deployment", "").is_empty(), "the real member got nothing");

    let mut costs = vec![cost(&fleet, &hub, || {
        real.apply(workload::pod(0, 0));
        real_status.becomes("/status/resourceUsage/available/cpu", "31600m");
        reach(Readings { cpu_changes: 1, added_nodes: 0 })
    })?];
    costs.push(cost(&fleet, &hub, || {
        real.apply(workload::node(1));
        real_status.becomes("/status/properties/kubernetes-fleet.io~1node-count/value", "2");
        reach(Readings { cpu_changes: 1, added_nodes: 1 })
    })?);

    let title = format!("On each of {members} members, under {} placements", shape.placements);
    measure::table(&[&title, "Work writes", "Dry runs", "Renders", "Reconciles", "The hub's CPU", "All requests"]);
    for (change, cost) in ["Free CPU changes", "A Node is added"].into_iter().zip(&costs) {
        let counts = [cost.work_writes, cost.dry_runs, cost.renders, cost.reconciles].map(|count| count.to_string());
        measure::row(&[change, &counts.join(" | "), &cost.cpu, &cost.requests]);
    }
    println!("\nThe hub's peak resident memory: {}.", measure::megabytes(measure::peak_memory_so_far(&hub)?));
    let is_free = |cost: &Cost| cost.work_writes + cost.dry_runs + cost.renders == 0;
    ensure!(costs.iter().all(is_free), "a changed reading caused a Work write, a dry run or a render");
    Ok(())
}

/// Each needs some free CPU. Every other one picks the half of its group that has the most.
fn place(fleet: &Fleet, hub: &Leeway, shape: Shape) -> Result<()> {
    let names = shape.placements();
    for (number, name) in names.iter().enumerate() {
        let term = json!({
            "labelSelector": {"matchLabels": {"group": (number % shape.groups).to_string()}},
            "propertySelector": {"matchExpressions": [{"name": AVAILABLE_CPU, "operator": "Ge", "values": ["4"]}]},
        });
        let affinity = json!({"requiredDuringSchedulingIgnoredDuringExecution": {"clusterSelectorTerms": [term]}});
        let mut policy = json!({"placementType": "PickAll", "affinity": {"clusterAffinity": affinity}});
        if number / shape.groups % 2 == 1 {
            let sorter = json!({"propertySorter": {"name": AVAILABLE_CPU, "sortOrder": "Descending"}});
            (policy["placementType"], policy["numberOfClusters"]) = (json!("PickN"), json!(GROUP / 2));
            policy["affinity"]["clusterAffinity"]["preferredDuringSchedulingIgnoredDuringExecution"] =
                json!([{"weight": 100, "preference": sorter}]);
        }
        fleet.place(name, json!({"policy": policy}));
    }
    // No Pod runs on the real member, so nothing becomes available there.
    let is_applied = |status: Value| condition(&status, "ClusterResourcePlacementApplied")["status"] == "True";
    wait(hub, &names, |name| is_applied(fleet.placement(name).at("/status")))
}

struct Cost {
    work_writes: usize,
    dry_runs: usize,
    renders: usize,
    reconciles: usize,
    cpu: String,
    requests: String,
}

fn cost(fleet: &Fleet, hub: &Leeway, change: impl Fn() -> Result<()>) -> Result<Cost> {
    let counts = || {
        let is_work = |event: &&Value| event["objectRef"]["resource"] == "works";
        let is_dry_run = |event: &&Value| event["requestURI"].as_str().is_some_and(|uri| uri.contains("dryRun="));
        [
            fleet.hub.writes().iter().filter(is_work).count(),
            fleet.member(REAL).requests().iter().filter(is_dry_run).count(),
            hub.metric("leeway_placement_renders_total", &[]) as usize,
            hub.metric("leeway_placement_reconciles_total", &[]) as usize,
        ]
    };
    let (before, cpu_before) = (counts(), measure::cpu_so_far(hub)?);
    let requests = settled::requests_during(fleet, || change().map(|()| sleep(AFTERMATH)))?;
    let (cpu, after) = (measure::cpu_so_far(hub)? - cpu_before, counts());
    let [work_writes, dry_runs, renders, reconciles] = std::array::from_fn(|at| after[at] - before[at]);
    Ok(Cost {
        work_writes,
        dry_runs,
        renders,
        reconciles,
        cpu: measure::seconds(cpu),
        requests: settled::list(&requests),
    })
}
