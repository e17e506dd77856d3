//! The fleet of KubeFleet's published test: each placement goes to 100 members, and there are as many placements as
//! members. The hub's API server is real, but a stand-in before it keeps the placements and the Works, so that the
//! run takes minutes. The agents are simulated.

use std::time::Instant;

use anyhow::{Result, ensure};
use leeway_tests::{Fleet, Leeway, leeway};

use crate::measure::{self, step};
use crate::scale::agents::Agents;
use crate::scale::{self, Shape, wait};
use crate::stand_in::{PLACEMENTS, Role, StandIn};

pub fn run(members: usize) -> Result<()> {
    let shape = Shape { placements: members, ..Shape::of(members)? };
    let fleet = Fleet::builder().audit().idle().start();
    let stand_in = StandIn::start(&fleet.hub, Role::Hub)?;
    let kubeconfig = fleet.hub.write_kubeconfig(&stand_in.kubeconfig("hub"));
    let mut command = leeway();
    command.args(["hub", scale::PATIENT_LEASE, "--kubeconfig"]).arg(&kubeconfig);
    let hub = Leeway::spawn("hub", command);
    scale::warm_up(&hub);
    scale::fill(&fleet, shape);
    // The real server fills in their defaults. The hub sees them only once the stand-in has them.
    scale::create_placements(&fleet, shape);
    let placements = shape.placements().iter().map(|name| fleet.placement(name).get()).collect::<Vec<_>>();
    hub.start();
    let started = Instant::now();
    let agents = Agents::start(&kubeconfig, true)?;
    let (names, works) = (shape.placements(), shape.works());

    measure::table_of_steps(&format!("{members} members, {works} Works"));
    step("Joining", &hub, || scale::wait_for_members(&fleet, &hub, shape))?;
    step("Placing", &hub, || {
        placements.into_iter().for_each(|placement| stand_in.add("hub", PLACEMENTS, placement));
        let is_placed = |name: &str| scale::is_available(&stand_in.get("hub", PLACEMENTS, name));
        wait(&hub, &names, |name| agents.reported() >= works && is_placed(name))
    })?;
    ensure!(stand_in.count("hub", "works") == works, "there are not {works} Works");
    scale::wait_out_start_up(started);
    step("A settled minute", &hub, || stand_in.stays_settled(&fleet))?;
    let before = measure::cpu_so_far(&hub)?;
    hub.metrics();
    let scrape = measure::cpu_so_far(&hub)? - before;

    let before = agents.reported();
    hub.terminate();
    hub.start();
    step("A restart", &hub, || {
        scale::wait_for_renders(&hub, shape)?;
        ensure!(agents.reported() == before, "a restart rewrote Works");
        Ok(())
    })?;
    println!("\nOne scrape of the metrics: {} of CPU.", measure::seconds(scrape));
    Ok(())
}
