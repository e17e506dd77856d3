//! A hub that has pushed many objects to one member: repairing them, and then doing nothing.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::Result;
use leeway_tests::Fleet;
use serde_json::json;

use crate::bare::{AFTERMATH, Client, OBJECTS};
use crate::{measure, settled, workload};

const MEMBER: &str = "east";
/// Each is of another object, because repeated edits of one count as a fight.
const REPAIRS: usize = 200;
const BETWEEN_REPAIRS: Duration = Duration::from_millis(100);
/// How long a repair may take to reach its Work's status.
const UNTIL_REPORTED: Duration = Duration::from_secs(5);

const PLACED: &str = "placed";
const UNMANAGED: &str = "unmanaged";

pub fn run() -> Result<()> {
    let fleet = Fleet::builder().push(MEMBER, "").audit().start();
    measure::table(&["Work", "Leeway", "A bare client", "Leeway ÷ bare"]);
    for (cluster, namespace) in [(&fleet.hub, PLACED), (fleet.member(MEMBER), UNMANAGED)] {
        cluster.create_namespace(namespace);
        Client::new(cluster, namespace)?.apply_all()?;
    }
    fleet.place(PLACED, json!({})).reaches("Available", "True");
    sleep(AFTERMATH);
    repair(&fleet)?;
    sleep(UNTIL_REPORTED + AFTERMATH);
    println!();
    idle(&fleet)
}

fn idle(fleet: &Fleet) -> Result<()> {
    let hub = fleet.hub_process();
    let (start, before) = (Instant::now(), measure::cpu_so_far(hub)?);
    let requests = settled::requests(fleet)?;
    let cpu = measure::cpu_so_far(hub)? - before;
    let share = cpu.div_duration_f64(start.elapsed());
    measure::table(&["In a settled minute", "Leeway"]);
    measure::row(&["CPU", &format!("{}, or {:.2}% of a core", measure::millis(cpu), share * 100.0)]);
    requests.iter().for_each(|(request, count)| measure::row(&[request, &count.to_string()]));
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
        measure::compare(&format!("From an edit to its repair, {title}"), repairs[rank], writes[rank]);
    }
    Ok(())
}
