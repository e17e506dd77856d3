//! A hub that pushes to one member, on real API servers: placing objects, repairing them, and then doing nothing.

mod bare;
mod settled;

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use leeway_tests::Fleet;
use serde_json::json;

use crate::measure::{self, millis};
use crate::workload;
use bare::Client;

const MEMBER: &str = "east";
const OBJECTS: usize = 1000;
/// How many of one Work's objects the applier handles at a time.
const APPLIES_PER_WORK: usize = 16;
/// Each is of another object, because repeated edits of one count as a fight.
const REPAIRS: usize = 200;
const BETWEEN_REPAIRS: Duration = Duration::from_millis(100);
/// For the status writes and watch events of one step to end before the next is timed.
const BETWEEN_STEPS: Duration = Duration::from_secs(5);

const PLACED: &str = "placed";
const UNMANAGED: &str = "unmanaged";

pub fn run() -> Result<()> {
    let fleet = Fleet::builder().push(MEMBER, "").audit().start();
    measure::table(&["Work", "Leeway", "A bare client", "Leeway ÷ bare"]);
    place(&fleet)?;
    sleep(BETWEEN_STEPS);
    repair(&fleet)?;
    sleep(BETWEEN_STEPS);
    println!();
    settled::run(&fleet)
}

/// Both sides are timed until a watch on the member has seen the last object.
fn place(fleet: &Fleet) -> Result<()> {
    let member = fleet.member(MEMBER);
    // The member's server gets the same warm-up as the hub's.
    for (cluster, namespace) in [(&fleet.hub, PLACED), (member, "warm-up")] {
        cluster.create_namespace(namespace);
        Client::new(cluster, namespace)?.apply_all(OBJECTS, APPLIES_PER_WORK)?;
    }
    sleep(BETWEEN_STEPS);

    let placed = Client::new(member, PLACED)?;
    let mut arrivals = placed.watch()?;
    let (earlier, start) = (member.requests().len(), Instant::now());
    let placement = fleet.place(PLACED, json!({}));
    arrivals.until_added(1)?;
    let first = start.elapsed();
    arrivals.until_added(OBJECTS - 1)?;
    let leeway = start.elapsed();
    placement.reaches("Applied", "True");
    sleep(BETWEEN_STEPS);
    let requests = member.requests().len() - earlier;

    let at_once = APPLIES_PER_WORK * fleet.hub.list("Work", "").len();
    member.create_namespace(UNMANAGED);
    let unmanaged = Client::new(member, UNMANAGED)?;
    let mut arrivals = unmanaged.watch()?;
    let start = Instant::now();
    unmanaged.apply_all(OBJECTS, at_once)?;
    arrivals.until_added(OBJECTS)?;
    let bare = start.elapsed();

    ensure!(placed.contents()? == unmanaged.contents()?, "leeway and the bare client wrote different objects");
    compare(&format!("Placing {OBJECTS} objects, {at_once} at a time"), leeway, bare);
    compare("The same, from Leeway's first object to its last", leeway - first, bare);
    let ratio = format!("{:.2}", requests as f64 / OBJECTS as f64);
    measure::row(&["Requests to the member", &requests.to_string(), &OBJECTS.to_string(), &ratio]);
    Ok(())
}

/// A repair is timed from when the edit is sent, so it includes that write.
fn repair(fleet: &Fleet) -> Result<()> {
    let member = fleet.member(MEMBER);
    let (placed, unmanaged) = (Client::new(member, PLACED)?, Client::new(member, UNMANAGED)?);
    let mut changes = placed.watch()?;
    let (mut repairs, mut writes) = (Vec::new(), Vec::new());
    for number in (0..OBJECTS).step_by(OBJECTS / REPAIRS) {
        let start = Instant::now();
        unmanaged.edit(number)?;
        writes.push(start.elapsed());

        let start = Instant::now();
        placed.edit(number)?;
        changes.until_changed_to(&workload::config_map(number))?;
        repairs.push(start.elapsed());
        sleep(BETWEEN_REPAIRS);
    }
    repairs.sort();
    writes.sort();
    for (title, percent) in [("median", 50), ("p99", 99)] {
        let rank = (REPAIRS * percent).div_ceil(100) - 1;
        compare(&format!("From an edit to its repair, {title}"), repairs[rank], writes[rank]);
    }
    Ok(())
}

fn compare(title: &str, leeway: Duration, bare: Duration) {
    measure::row(&[title, &millis(leeway), &millis(bare), &format!("{:.2}", leeway.div_duration_f64(bare))]);
}
