//! A hub that pushes to many members. The hub's API server is real, and the members' are a stand-in.

use anyhow::{Result, ensure};
use leeway_tests::{Fleet, Ran, leeway};
use serde_json::json;

use crate::measure::{self, step};
use crate::scale::{self, Shape, is_true, wait};
use crate::stand_in::{Role, StandIn};
use crate::{settled, workload};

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
    for name in &names {
        fleet.store_kubeconfig(name, &stand_in.kubeconfig(name));
        fleet.register(name, "", json!({"leeway.dev/kubeconfig-secret": name}));
    }
    fill(&fleet);

    let hub = fleet.spawn_hub(&[scale::PATIENT_LEASE]);
    measure::table_of_steps(&format!("{members} push members"));
    step("Joining", &hub, || scale::wait_for_members(&fleet, &hub, shape))?;
    step("Placing 100 objects on each", &hub, || {
        let placement = fleet.place(NAMESPACE, json!({}));
        wait(&hub, &names, |name| stand_in.count(name, "deployments") == DEPLOYMENTS)?;
        wait(&hub, &names[..1], |_| is_true(&placement.get(), "ClusterResourcePlacementAvailable"))
    })?;
    let count = |name: &String| stand_in.count(name, "configmaps");
    // One more says which hub the member belongs to.
    ensure!(names.iter().all(|name| count(name) == CONFIG_MAPS + 1), "a member lacks ConfigMaps");
    // By the second minute, the connections that placing left idle are closed.
    settled::requests(&fleet)?;
    step("The second minute after", &hub, || settled::requests(&fleet).map(drop))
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
