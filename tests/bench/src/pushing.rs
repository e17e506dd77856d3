//! A hub that pushes to many members. The hub's API server is real, and the members' are a stand-in.

use std::time::Instant;

use anyhow::{Result, ensure};
use leeway_tests::{Fleet, Ran, leeway};
use serde_json::json;

use crate::measure::{self, step};
use crate::scale::{self, Shape, is_true, wait};
use crate::stand_in::{Role, StandIn};
use crate::workload;

const NAMESPACE: &str = "billing";
/// With their Namespace, these are 100 objects.
const CONFIG_MAPS: usize = 50;
const DEPLOYMENTS: usize = 49;
/// The real cluster on which the stand-ins are modelled.
const MODEL: &str = "model";

pub fn run(members: usize) -> Result<()> {
    let fleet = Fleet::builder().unjoined(MODEL).audit().idle().start();
    let model = fleet.member(MODEL);
    model.apply(Ran::of(leeway().args(["crds", "--only", "member"])).exits(0).out);
    model.create_namespace(NAMESPACE);
    let stand_in = StandIn::start(model, Role::Members)?;
    let shape = Shape::of(members)?;
    let names = shape.members();
    let hub = fleet.spawn_hub(&[scale::PATIENT_LEASE]);
    scale::warm_up(&hub);
    for name in &names {
        fleet.store_kubeconfig(name, &stand_in.kubeconfig(name));
        fleet.register(name, "", json!({"leeway.dev/kubeconfig-secret": name}));
    }
    fill(&fleet);

    hub.start();
    let started = Instant::now();
    measure::table_of_steps(&format!("{members} push members"));
    step("Joining", &hub, || scale::wait_for_members(&fleet, &hub, shape))?;
    step("Placing 100 objects on each", &hub, || {
        let placement = fleet.place(NAMESPACE, json!({}));
        let is_done = |name: &String| {
            stand_in.count(name, "deployments") == DEPLOYMENTS
                && (Some(name) != names.last() || is_true(&placement.get(), "ClusterResourcePlacementAvailable"))
        };
        wait(&hub, &names, is_done)
    })?;
    let count = |name: &String| stand_in.count(name, "configmaps");
    // One more says which hub the member belongs to.
    ensure!(names.iter().all(|name| count(name) == CONFIG_MAPS + 1), "a member lacks ConfigMaps");
    scale::wait_out_start_up(started);
    step("A settled minute", &hub, || stand_in.stays_settled(&fleet))
}

fn fill(fleet: &Fleet) {
    fleet.hub.create_namespace(NAMESPACE);
    for number in 0..CONFIG_MAPS {
        fleet.hub.apply_in(NAMESPACE, json!(workload::config_map(number)));
    }
    for number in 0..DEPLOYMENTS {
        let mut deployment = workload::deployment();
        deployment["metadata"]["name"] = json!(format!("invoices-{number:03}"));
        fleet.hub.apply(deployment);
    }
}
