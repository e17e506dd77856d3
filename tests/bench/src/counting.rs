//! What a hub spends on counting the Pods of a large push member.

use std::time::Duration;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::Api;
use kube::api::{Patch, PatchParams};
use leeway_tests::{Fleet, Process};
use serde_json::json;
use tokio::runtime::Runtime;

use crate::measure::{self, seconds};
use crate::{client, workload};

const NODES: usize = 100;
const PODS: usize = 5000;
const CHANGES: usize = 1000;
const AT_ONCE: usize = 16;

pub fn run() -> Result<()> {
    let fleet = Fleet::builder().push("large", "").start();
    let (hub, member, status) = (fleet.hub_process(), fleet.member("large"), fleet.member_cluster("large"));
    status.patch(json!({"spec": {"heartbeatPeriodSeconds": 5}}));
    let runtime = Runtime::new()?;
    let pods: Api<Pod> = Api::namespaced(runtime.block_on(client::connect(&client::kubeconfig(member)))?, "default");
    let create = async |number: usize| {
        let pod = Patch::Apply(workload::pod(number, number % NODES));
        pods.patch(&format!("pod-{number}"), &PatchParams::apply("bench"), &pod).await.map(drop)
    };
    let finish = async |number: usize| {
        let status = Patch::Merge(json!({"status": {"phase": "Succeeded"}}));
        pods.patch_status(&format!("pod-{number}"), &PatchParams::default(), &status).await.map(drop)
    };
    // Each Node has 32 cores, and each Pod asks for 400m.
    let reports = |nodes: usize, pods: usize| {
        status.becomes("/status/resourceUsage/available/cpu", (nodes * 32 - pods * 2 / 5).to_string());
    };

    measure::table(&["A hub with one push member", "CPU", "Resident memory", "Its peak"]);
    // The first start may have compiled the policies.
    hub.terminate();
    member.apply(workload::node(0));
    hub.start();
    reports(1, 0);
    row("Starting, with one Node and no Pod", hub, Duration::ZERO)?;

    hub.terminate();
    member.apply(workload::default_account());
    (1..NODES).for_each(|number| member.apply(workload::node(number)));
    runtime.block_on(stream::iter(0..PODS).map(create).buffer_unordered(AT_ONCE).try_collect::<()>())?;
    let size = member.get("Pod", "pod-0").to_string().len() as f64 / 1e3;
    hub.start();
    reports(NODES, PODS);
    let started = row(&format!("Starting, with {NODES} Nodes and {PODS} Pods of {size:.1} KB"), hub, Duration::ZERO)?;

    runtime.block_on(stream::iter(0..CHANGES).map(finish).buffer_unordered(AT_ONCE).try_collect::<()>())?;
    reports(NODES, PODS - CHANGES);
    let changed = row(&format!("{CHANGES} of them finish"), hub, started)?;

    std::thread::sleep(Duration::from_mins(1));
    row("A settled minute, with 12 heartbeats", hub, changed).map(drop)
}

/// Returns the CPU time so far.
fn row(title: &str, hub: &Process, cpu_before: Duration) -> Result<Duration> {
    let cpu = measure::cpu_so_far(hub)?;
    let [now, peak] = [measure::memory_now(hub)?, measure::peak_memory_so_far(hub)?].map(measure::megabytes);
    measure::row(&[title, &seconds(cpu - cpu_before), &now, &peak]);
    Ok(cpu)
}
