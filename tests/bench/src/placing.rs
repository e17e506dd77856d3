//! Placing many objects on a member, beside a client that applies them there itself.

use std::thread::sleep;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use leeway_tests::Fleet;
use serde_json::json;

use crate::bare::{AFTERMATH, Client, OBJECTS};
use crate::measure::{self, cpu_so_far, millis};

const MEMBER: &str = "east";
/// One round's time depends on whether an API server collects its garbage during it.
const ROUNDS: usize = 10;

/// One side's times, until a watch on the member has seen the last object.
struct Timed {
    first_object: Duration,
    last_object: Duration,
    requests: usize,
    /// Of `leeway`, the hub's API server and the member's.
    cpu: [Duration; 3],
}

pub fn run() -> Result<()> {
    let fleet = Fleet::builder().push(MEMBER, "").audit().start();
    // The first round warms up the servers, and starts the hub's watches.
    let rounds = (0..=ROUNDS).map(|number| round(&fleet, number)).collect::<Result<Vec<_>>>()?.split_off(1);
    let ratios =
        rounds.iter().map(|[leeway, bare]| format!("{:.1}", leeway.last_object.div_duration_f64(bare.last_object)));
    let ratios: Vec<String> = ratios.collect();
    let [leeway, bare] = [0, 1].map(|side| {
        let mean =
            |of: &dyn Fn(&Timed) -> Duration| rounds.iter().map(|it| of(&it[side])).sum::<Duration>() / ROUNDS as u32;
        Timed {
            first_object: mean(&|timed| timed.first_object),
            last_object: mean(&|timed| timed.last_object),
            requests: rounds.iter().map(|round| round[side].requests).sum::<usize>() / ROUNDS,
            cpu: std::array::from_fn(|at| mean(&|timed| timed.cpu[at])),
        }
    });

    measure::table(&[&format!("Placing {OBJECTS} objects"), "Leeway", "A bare client", "Leeway ÷ bare"]);
    measure::compare("Until the last arrives", leeway.last_object, bare.last_object);
    measure::compare(
        "From the first to the last",
        leeway.last_object - leeway.first_object,
        bare.last_object - bare.first_object,
    );
    measure::row(&["Requests to the member", &leeway.requests.to_string(), &bare.requests.to_string(), ""]);
    measure::compare("CPU of the member's API server", leeway.cpu[2], bare.cpu[2]);
    measure::row(&["CPU of the hub's API server", &millis(leeway.cpu[1]), "", ""]);
    measure::row(&["CPU of `leeway`", &millis(leeway.cpu[0]), "", ""]);
    println!("\nThe rounds' ratios: {}", ratios.join(", "));
    Ok(())
}

fn round(fleet: &Fleet, number: usize) -> Result<[Timed; 2]> {
    let (member, [placed, applied]) = (fleet.member(MEMBER), ["placed", "applied"].map(|it| format!("{it}-{number}")));
    fleet.hub.create_namespace(&placed);
    member.create_namespace(&applied);
    Client::new(&fleet.hub, &placed)?.apply_all()?;
    sleep(AFTERMATH);

    let (copies, direct) = (Client::new(member, &placed)?, Client::new(member, &applied)?);
    let leeway = time(fleet, &copies, || {
        fleet.place(&placed, json!({}));
        Ok(())
    })?;
    fleet.placement(&placed).reaches("Available", "True");
    sleep(AFTERMATH);
    let bare = time(fleet, &direct, || direct.apply_all())?;
    ensure!(copies.contents()? == direct.contents()?, "leeway and the bare client wrote different objects");
    Ok([leeway, bare])
}

fn time(fleet: &Fleet, observer: &Client, start: impl FnOnce() -> Result<()> + Send) -> Result<Timed> {
    let member = fleet.member(MEMBER);
    let cpu =
        || anyhow::Ok([cpu_so_far(fleet.hub_process())?, cpu_so_far(&fleet.hub.server)?, cpu_so_far(&member.server)?]);
    let mut arrivals = observer.watch()?;
    let (requests_before, cpu_before, began) = (member.requests().len(), cpu()?, Instant::now());
    std::thread::scope(|scope| {
        let started = scope.spawn(start);
        arrivals.until_added(1)?;
        let first_object = began.elapsed();
        arrivals.until_added(OBJECTS - 1)?;
        let (last_object, cpu) = (began.elapsed(), cpu()?);
        started.join().expect("it has printed why")?;
        let (requests, cpu) =
            (member.requests().len() - requests_before, std::array::from_fn(|at| cpu[at] - cpu_before[at]));
        Ok(Timed { first_object, last_object, requests, cpu })
    })
}
