//! Whenever a process dies, the fleet converges: nothing wanted is deleted or recreated, and nothing unwanted is left.

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::Duration;

use leeway_tests::{Fleet, eventually};
use serde_json::{Value, json};

use crate::samples::*;

const KILLS: u64 = 33;
const OBJECTS: usize = 8;

/// Milliseconds below `bound`, the same on every run.
fn seeded(round: u64, bound: u64) -> u64 {
    ((round + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 40) % bound
}

struct Story<'a> {
    shop: Shop<'a>,
    /// Each object's colour on the hub.
    wanted: BTreeMap<String, String>,
    /// Each object's UID on the member when it was first seen.
    uids: BTreeMap<String, Value>,
}

impl Story<'_> {
    /// Creates, updates or deletes a batch, and returns once the hub has written that into the Work.
    fn change(&mut self, round: u64) {
        let generation = self.shop.work().at("/metadata/generation");
        for name in (0..OBJECTS).map(|index| format!("batch-{}-{index}", round / 3)) {
            if round % 3 == 2 {
                self.shop.original("ConfigMap", &name).delete();
                self.wanted.remove(&name);
            } else {
                self.shop.put(config_map(&name, &round.to_string()));
                self.wanted.insert(name, round.to_string());
            }
        }
        // Every other round aims at the applier, and the rest at the hub's own pass.
        if round.is_multiple_of(2) {
            while self.shop.work().at("/metadata/generation") == generation {
                sleep(Duration::from_millis(2));
            }
        }
    }

    #[track_caller]
    fn converges(&mut self) {
        let held = || -> BTreeMap<String, Value> {
            let objects = self.shop.east.list("ConfigMap", &self.shop.name).into_iter();
            objects
                .filter(|it| it["metadata"]["name"] != "kube-root-ca.crt")
                .map(|it| {
                    (
                        it["metadata"]["name"].as_str().unwrap().to_owned(),
                        json!([it["data"]["colour"], it["metadata"]["uid"]]),
                    )
                })
                .collect()
        };
        let is_right = |held: &BTreeMap<String, Value>| {
            held.keys().eq(self.wanted.keys()) && held.iter().all(|(name, it)| it[0] == self.wanted[name])
        };
        for (name, object) in eventually("the member holds what the hub does", held, is_right) {
            assert_eq!(*self.uids.entry(name.clone()).or_insert(object[1].clone()), object[1], "{name} was recreated");
        }
        self.shop.work().reaches("Applied", "True");
    }
}

#[test]
fn the_fleet_converges_after_the_hub_is_killed_or_an_api_server_restarts() {
    let fleet = Fleet::builder().push("east", "").controllers().hub_flags(&["--lease-seconds", "3"]).audit().start();
    let shop = Shop::on(&fleet, "crash");
    shop.put(config_map("constant", "blue"));
    shop.place(json!({})).reaches("Available", "True");
    let mut story = Story { shop, wanted: [("constant".into(), "blue".into())].into(), uids: BTreeMap::new() };
    story.converges();

    for round in 0..KILLS {
        story.change(round);
        sleep(Duration::from_millis(seeded(round, if round.is_multiple_of(2) { 80 } else { 200 })));
        fleet.hub_process().kill();
        // As an operator may, to spare the wait for it to expire.
        fleet.hub.object("Lease", "leeway-system/leeway-hub").delete();
        fleet.hub_process().start();
        story.converges();
    }
    for (round, server) in (KILLS..).zip([story.shop.east, &fleet.hub].into_iter().flat_map(|server| [server; 3])) {
        story.change(round);
        sleep(Duration::from_millis(seeded(round, 80)));
        server.stop();
        server.restart();
        story.converges();
    }
    let deleted = story.shop.east.writes().into_iter().filter(|event| event["verb"] == "delete");
    assert!(deleted.map(|event| event["objectRef"]["name"].to_string()).all(|name| name.contains("batch-")));
}

#[test]
fn a_work_that_is_edited_while_no_hub_runs_is_put_back_and_no_other_is_rewritten() {
    let fleet = Fleet::builder().push("east", "").start();
    let [edited, other] = ["edited", "other"].map(|prefix| Shop::on(&fleet, prefix));
    for shop in [&edited, &other] {
        shop.put(config_map("web", "blue"));
        shop.place(json!({"rollingUpdate": {"unavailablePeriodSeconds": 0}})).reaches("Available", "True");
    }
    fleet.hub_process().terminate();
    let spec = edited.work().at("/spec");
    edited.work().patch(json!({"spec": spec.to_string().replace("blue", "red").parse::<Value>().unwrap()}));
    let untouched = other.work().at("/metadata/resourceVersion");

    fleet.hub_process().start();
    edited.work().becomes("/spec", spec);
    edited.copy("ConfigMap", "web").becomes("/data/colour", "blue");
    other.work().stays("/metadata/resourceVersion", untouched);
}
