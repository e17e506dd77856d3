//! `leeway drain` and `uncordon`

use std::process::Command;

use leeway_tests::{Fleet, Object, Process, Ran, User, eventually, leeway};
use serde_json::{Value, json};

use crate::releases::{fleet_object, picking};
use crate::samples::*;

fn command(fleet: &Fleet, words: &str) -> Command {
    let mut command = leeway();
    command.args(words.split(' ')).arg("--kubeconfig").arg(fleet.hub.kubeconfig(User::Admin));
    command
}

fn run(fleet: &Fleet, words: &str) -> Ran {
    Ran::of(&mut command(fleet, words))
}

/// One cluster, which is `west` while both can be picked.
fn one() -> Value {
    json!({"placementType": "PickN", "numberOfClusters": 1})
}

#[track_caller]
fn is_gone_for_good(object: &Object) {
    object.disappears();
    object.stays("/kind", Value::Null);
}

#[test]
fn a_drain_brings_replacements_up_first_keeps_data_and_can_be_called_off() {
    let fleet = Fleet::builder().push("east", "").pull("west", "").controllers().start();
    let [shop, tenant] = ["moved", "tenant"].map(|prefix| Shop::on(&fleet, prefix));
    shop.put(deployment("app", 2));
    shop.put(claim("disk"));
    let placement = fleet.place(&shop.name, json!({"policy": one()}));
    let [east, west] = ["east", "west"].map(|member| shop.copy_on(member, "Deployment", "app"));
    west.make_available();
    placement.reaches("Progressing", "Complete");
    let disk = Kept::new([shop.copy_on("west", "PersistentVolumeClaim", "disk")]);
    let serving = Kept::new([west.clone()]);

    let waits = format!("ClusterResourcePlacement {} is still on west: it waits for its replacement east", shop.name);
    let draining = Process::spawn("drain", command(&fleet, "drain west"));
    east.appears();
    eventually("it shows progress", || draining.log(), |log| log.contains("it waits for its replacement east"));
    run(&fleet, "drain west --timeout 1s").exits(1).complains(&waits);
    status_shows(&fleet.hub, "west is being drained: it waits for its replacement east");
    status_shows(&fleet.hub, "cordoned, until you run: leeway uncordon west");
    run(&fleet, "uncordon west").exits(0);
    eventually("the drain ends", || draining.log(), |log| log.contains("west was uncordoned"));
    is_gone_for_good(&east);
    serving.check();

    // This one gets its namespace from a placement that is on both clusters.
    let web = config_map("web", "blue");
    tenant.put(web.clone());
    let mut home = naming(&namespace(&tenant.name));
    home["selectionScope"] = "NamespaceOnly".into();
    fleet.place(&tenant.name, json!({"resourceSelectors": [home]})).reaches("Available", "True");
    fleet.member_cluster("west").reports(&tenant.name);
    tenant.put(fleet_object("ResourcePlacement", "web", json!({"resourceSelectors": [naming(&web)], "policy": one()})));
    tenant.copy_on("west", "ConfigMap", "web").appears();

    let drained = std::thread::scope(|scope| {
        let draining = scope.spawn(|| run(&fleet, "drain west"));
        east.appears();
        serving.check();
        east.make_available();
        draining.join().unwrap()
    });
    drained.exits(0).prints("3 of 3 placements have left").prints("west is drained");
    assert!(!west.exists() && fleet.hub.list("Work", "fleet-member-west").is_empty());
    assert!(tenant.copy("ConfigMap", "web").exists() && !tenant.copy_on("west", "ConfigMap", "web").exists());
    disk.are_released();
    is_released(&fleet.member("west").object("Namespace", &shop.name));

    // KubeFleet's own tool takes off only the taint. PickAll returns, and PickN stays where it went.
    let member = fleet.member_cluster("west");
    member.patch(json!({"spec": {"taints": null}}));
    member.becomes("/metadata/annotations/leeway.dev~1drain", Value::Null);
    fleet.work("west", &tenant.name).appears();
    is_gone_for_good(&west);
}

#[test]
fn a_drain_says_what_it_could_not_move_and_moves_that_once_it_can() {
    let fleet = Fleet::builder().push("east", "").push("west", "").start();
    let [named, lonely, guarded, large] = ["named", "lonely", "guarded", "large"].map(|it| Shop::on(&fleet, it));
    let mut only_here = picking(&["east"]);
    only_here["policy"]["placementType"] = "PickN".into();
    only_here["policy"]["numberOfClusters"] = 1.into();
    (0..10).for_each(|number| large.put(config_map(&format!("c{number}"), "blue")));
    let specs =
        [(&named, json!({"policy": only_east()})), (&lonely, only_here), (&guarded, json!({})), (&large, json!({}))];
    let copies = specs.map(|(shop, spec)| {
        shop.put(config_map("web", "blue"));
        fleet.place(&shop.name, spec).reaches("Available", "True");
        shop.copy("ConfigMap", "web")
    });
    let all = Kept::new(copies.clone());
    guarded.budget(json!({"minAvailable": 2}));

    run(&fleet, "drain north").exits(2).complains("there is no MemberCluster north");
    (run(&fleet, "drain east").exits(1))
        .complains(&format!("{} is still on east: PickFixed names the cluster", named.name))
        .complains(&format!("{} is still on east: no other cluster can take its place", lonely.name))
        .complains(&format!("{} is still on east: the disruption budget needs 2", guarded.name))
        .complains(&format!("{} is still on east: this would remove 12 of 12 objects", large.name))
        .complains("leeway drain east --approve-removals");
    all.check();

    guarded.budget(json!({"minAvailable": 1}));
    copies[2].disappears();
    lonely.budget(json!({"maxUnavailable": 1}));
    fleet.placement(&named.name).patch(json!({"spec": {"policy": {"clusterNames": ["west"]}}}));
    copies[1].disappears();
    assert!(copies[3].exists());
    // With no controllers a Namespace never finishes terminating, so `named` is not waited for.
    run(&fleet, "drain east --approve-removals --timeout 1s").exits(1);
    copies[3].disappears();
}

#[test]
fn draining_a_replacement_leaves_the_cluster_that_serves_and_its_mirrored_status() {
    let fleet = Fleet::builder().push("east", "").push("west", "").start();
    let shop = Shop::on(&fleet, "chain");
    shop.put(deployment("app", 2));
    let placement = fleet.place(&shop.name, json!({"policy": one(), "strategy": mirroring("OriginalResource")}));
    let [east, west] = ["east", "west"].map(|member| shop.copy_on(member, "Deployment", "app"));
    west.make_available();
    placement.reaches("Progressing", "Complete");
    let serving = Kept::new([west.clone()]);

    run(&fleet, "drain west --timeout 1s").exits(1);
    east.appears();
    west.patch_status(json!({"collisionCount": 7}));
    shop.original("Deployment", "app").becomes("/status/collisionCount", 7);

    run(&fleet, "drain east --timeout 1s");
    east.disappears();
    placement.reports("no other cluster can take its place");
    serving.check();
}

#[test]
fn a_drain_removes_what_a_rebuilt_schedule_found_and_reports_what_has_no_schedule() {
    let fleet = Fleet::builder().push("east", "").start();
    let [found, invalid] = ["found", "invalid"].map(|prefix| Shop::on(&fleet, prefix));
    for shop in [&found, &invalid] {
        shop.put(config_map("web", "blue"));
        fleet.place(&shop.name, json!({})).reaches("Available", "True");
    }
    fleet.hub_process().terminate();
    let unknown = json!({"group": "absent.example", "version": "v1", "kind": "Absent"});
    fleet.placement(&invalid.name).patch(json!({"spec": {"resourceSelectors": [unknown]}}));
    found.schedule().delete();
    invalid.schedule().delete();
    let _hub = fleet.spawn_hub(&[]);
    found.schedule().appears();

    let stays = format!("{} is still on east: the placement cannot be scheduled", invalid.name);
    run(&fleet, "drain east").exits(1).complains(&stays);
    assert!(!found.copy("ConfigMap", "web").exists() && invalid.copy("ConfigMap", "web").exists());
}

#[test]
fn a_drain_ends_when_it_waits_behind_a_cluster_that_has_failed() {
    let fleet = Fleet::builder().push("east", "").push("north", "").push("west", "").start();
    let shop = Shop::on(&fleet, "behind");
    shop.put(deployment("app", 2));
    let policy = json!({"placementType": "PickN", "numberOfClusters": 2});
    let strategy = json!({"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1, "unavailablePeriodSeconds": 0}});
    let placement = fleet.place(&shop.name, json!({"policy": policy, "strategy": strategy}));
    placement.patch(json!({"metadata": {"annotations": {"leeway.dev/progress-deadline": "1s"}}}));
    shop.copy_on("west", "Deployment", "app").make_available();
    run(&fleet, "drain west").exits(1).complains("it waits for other clusters to become available");
}
