//! `leeway status`

use std::path::{Path, PathBuf};
use std::process::Command;

use leeway_tests::{Fleet, Process, Ran, User, consistently, eventually, leeway};
use serde_json::{Value, json};

use crate::samples::{Shop, at_once, deployment, overriding, setting, status};

/// The entries of a section whose field has this value.
fn entries(fleet: &Fleet, section: &str, field: &str, value: &str) -> Vec<Value> {
    let overview = status(&fleet.hub, "json").exits(0).json();
    overview[section].as_array().unwrap().iter().filter(|entry| entry[field] == value).cloned().collect()
}

fn config_map(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "labels": {"tier": "web"}}, "data": {"colour": "blue"}})
}

#[test]
fn members_placements_and_policies_are_listed_with_their_troubles() {
    let fleet = Fleet::shared();
    let (shop, broken) = (fleet.namespace("shop"), fleet.namespace("broken"));
    fleet.place(&shop, json!({})).reaches("Available", "True");
    fleet.policy(&broken, json!({"module": "builtin:absent"})).reaches("Ready", "False");

    for (name, mode, region) in [("east", "push", "eu"), ("west", "pull", "us")] {
        let member = &entries(fleet, "members", "name", name)[0];
        assert_eq!([&member["mode"], &member["state"], &member["labels"]["region"]], [mode, "Healthy", region]);
        assert_eq!(member["enforcesPolicies"], true);
    }
    let expected =
        json!({"name": shop, "state": "Available", "settled": true, "clusters": 2, "ready": 2, "message": ""});
    let placement = &entries(fleet, "placements", "name", &shop)[0];
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!(placement[key], *value, "{key}");
    }
    let policy = &entries(fleet, "policies", "name", &broken)[0];
    assert!(policy["ready"] == false && policy["message"].as_str().unwrap().contains("absent"), "{policy}");
    status(&fleet.hub, "text").exits(0).prints("region=eu").prints("2/2").prints("NotReady");
    status(fleet.member("east"), "text").exits(2).complains("not a hub");
}

#[test]
fn identical_drift_is_grouped_across_clusters() {
    let fleet = Fleet::shared();
    let shop = fleet.namespace("shop");
    fleet.hub.apply_in(&shop, config_map("web"));
    let strategy = json!({"applyStrategy": {"whenToApply": "IfNotDrifted"}});
    fleet.place(&shop, json!({"strategy": strategy})).reaches("Available", "True");
    let paint = |member, colour| {
        fleet.member(member).object("ConfigMap", format!("{shop}/web")).patch(json!({"data": {"colour": colour}}))
    };
    let groups = |clusters: Value| {
        let found =
            |groups: &Vec<Value>| Value::from_iter(groups.iter().map(|group| group["clusters"].clone())) == clusters;
        eventually("the drift is grouped", || entries(fleet, "drift", "placement", &shop), found)
    };

    paint("east", "green");
    paint("west", "red");
    groups(json!([["east"], ["west"]]));
    paint("east", "red");
    let difference = json!({"path": "/data/colour", "valueInHub": "blue", "valueInMember": "red"});
    assert_eq!(groups(json!([["east", "west"]]))[0]["differences"], json!([difference]));
    status(&fleet.hub, "text").prints(&format!("of {shop}, on east, west\n  /data/colour: hub blue, member red"));
}

#[test]
fn a_held_removal_is_shown_with_its_approval() {
    let fleet = Fleet::shared();
    let shop = fleet.namespace("shop");
    (0..12).for_each(|index| fleet.hub.apply_in(&shop, config_map(&format!("web-{index}"))));
    fleet.place(&shop, json!({})).reaches("Available", "True");

    let namespace_only =
        json!({"group": "", "version": "v1", "kind": "Namespace", "name": shop, "selectionScope": "NamespaceOnly"});
    fleet.place(&shop, json!({"resourceSelectors": [namespace_only]}));
    let held = eventually("it is held", || entries(fleet, "heldRemovals", "placement", &shop), |held| !held.is_empty());
    assert!(held[0]["message"].as_str().unwrap().contains("leeway.dev/approve-removal="), "{held:?}");
    status(&fleet.hub, "text").prints("HELD REMOVALS");
}

#[test]
fn a_halted_rollout_is_explained_by_the_object_and_not_by_the_cluster_that_waits() {
    let shop = Shop::shared("halted");
    let (placement, ..) = shop.halt();
    placement.reaches_on("east", "Available", "False");
    placement.reaches_on("west", "RolloutStarted", "False");

    let text = status(&shop.fleet.hub, "text").exits(0).out;
    let cause = text.lines().skip_while(|line| !line.starts_with(&format!("{} ", shop.name))).nth(1).unwrap();
    assert!(cause.contains(&format!("east: Deployment {}/app", shop.name)) && !cause.contains("west"), "{text}");
}

fn status_as(kubeconfig: &Path, flags: &[&str]) -> Command {
    let mut command = leeway();
    command.arg("status").args(flags).arg("--kubeconfig").arg(kubeconfig);
    command
}

/// The kubeconfig of an account that has these verbs on its own namespace's ResourcePlacements, and no other right.
fn tenant(shop: &Shop, name: &str, verbs: &[&str]) -> PathBuf {
    let rule =
        json!({"apiGroups": ["placement.kubernetes-fleet.io"], "resources": ["resourceplacements"], "verbs": verbs});
    let kubeconfig = shop.account(name, json!([rule]));
    let try_it = || Ran::of(&mut status_as(&kubeconfig, &["-n", &shop.name]));
    eventually("the role is in force", try_it, |ran| ran.status == Some(0)).prints("No ResourcePlacements in");
    kubeconfig
}

#[test]
fn a_tenant_sees_causes_warnings_drift_and_removals_without_leaving_its_namespace() {
    let shop = Shop::shared("tenant");
    let (hub, name) = (&shop.fleet.hub, shop.name.as_str());
    let (viewer, lister) = (tenant(&shop, "viewer", &["list", "watch"]), tenant(&shop, "lister", &["list"]));
    let namespace_only =
        json!({"group": "", "version": "v1", "kind": "Namespace", "name": name, "selectionScope": "NamespaceOnly"});
    shop.fleet.place(name, json!({"resourceSelectors": [namespace_only]})).reaches("Available", "True");
    (0..12).for_each(|index| shop.put(config_map(&format!("web-{index}"))));
    shop.put(deployment("app", 1));
    let mut strategy = at_once();
    strategy["applyStrategy"] = json!({"whenToApply": "IfNotDrifted"});
    let place = |selectors: Value| {
        shop.put(json!({
            "apiVersion": "placement.kubernetes-fleet.io/v1beta1", "kind": "ResourcePlacement",
            "metadata": {"name": "app"}, "spec": {"resourceSelectors": selectors, "strategy": strategy},
        }));
    };
    let app = json!({"group": "apps", "version": "v1", "kind": "Deployment", "name": "app"});
    let web =
        json!({"group": "", "version": "v1", "kind": "ConfigMap", "labelSelector": {"matchLabels": {"tier": "web"}}});
    place(json!([app, web]));
    let shows = |text: &str| {
        let read = || Ran::of(&mut status_as(&viewer, &["-n", name])).exits(0).out;
        eventually(&format!("the tenant sees {text:?}"), read, |out| out.contains(text))
    };

    shows(&format!("east, west: Deployment {name}/app"));
    shop.copy("ConfigMap", "web-0").patch(json!({"data": {"colour": "red"}}));
    shows(&format!("ConfigMap {name}/web-0 of {name}/app, on east\n  /data/colour: hub blue, member red"));
    let mut misspelt = overriding("ConfigMap", "wbe", setting("/data/colour", "green"));
    misspelt["spec"]["placement"] = json!({"name": "app", "scope": "Namespaced"});
    shop.put(misspelt);
    shows("is not among the selected objects");
    place(json!([app]));
    shows(&format!("HELD REMOVALS\n{name}/app: "));
    let watch = Process::spawn("status", status_as(&viewer, &["-n", name, "--watch"]));
    watch.logs("leeway.dev/approve-removal=");

    let account = format!("system:serviceaccount:{name}:viewer");
    let requests = || hub.requests().into_iter().filter(|it| it["user"]["username"] == account).collect::<Vec<_>>();
    for request in eventually("it watches", requests, |all| all.iter().any(|it| it["verb"] == "watch")) {
        assert_eq!(request["objectRef"]["namespace"], name, "{request}");
    }
    Ran::of(&mut status_as(&viewer, &[])).exits(2).complains("-n NAMESPACE");
    Ran::of(&mut status_as(&viewer, &["-n", "default"])).exits(2).complains("forbidden");
    Ran::of(&mut status_as(&viewer, &["-n", ""])).exits(2).complains("lower-case letters");
    let unable = Process::spawn("status", status_as(&lister, &["-n", name, "--watch"]));
    assert_eq!(unable.exits().code(), Some(2));
    unable.logs("cannot watch resource");
}

#[test]
fn a_watch_prints_changes_alone_lists_once_and_outlasts_the_hubs_server() {
    let fleet = Fleet::builder().push("east", "").audit().start();
    let (member, shop) = (fleet.member_cluster("east"), Shop::on(&fleet, "watched"));
    member.patch(json!({"spec": {"heartbeatPeriodSeconds": 1}}));
    let watch = Process::spawn("status", status_as(&fleet.hub.kubeconfig(User::Second), &["-w", "-o", "json"]));
    let printed = || watch.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect::<Vec<Value>>();
    let prints = |pointer: &str, value: Value| {
        let is_last = |all: &Vec<Value>| all.last().and_then(|last| last.pointer(pointer)) == Some(&value);
        eventually(&format!("{pointer} is {value}"), printed, is_last);
    };
    prints("/members/0/state", json!("Healthy"));
    shop.place(at_once());
    prints("/placements/0/settled", json!(true));

    member.patch(json!({"metadata": {"labels": {"step": "1"}}}));
    prints("/members/0/labels/step", json!("1"));
    let heartbeat = || member.at("/status/agentStatus/0/lastReceivedHeartbeat");
    let earlier = heartbeat();
    eventually("a heartbeat comes", heartbeat, |beat| *beat != earlier);
    let gist = |mut overview: Value| {
        overview["hubs"][0]["lastRenewed"].take();
        overview["members"][0]["lastHeartbeat"].take();
        overview
    };
    let gists = || printed().into_iter().map(gist).collect::<Vec<_>>();
    consistently("a heartbeat is no change", gists, |all| all.windows(2).all(|pair| pair[0] != pair[1]));
    let is_list = |it: &Value| it["user"]["username"] == "second" && it["verb"] != "watch";
    let mut lists: Vec<_> =
        fleet.hub.requests().into_iter().filter(is_list).map(|it| it["objectRef"].to_string()).collect();
    lists.sort();
    assert!(!lists.is_empty() && lists.windows(2).all(|pair| pair[0] != pair[1]), "{lists:#?}");

    fleet.hub.stop();
    watch.logs("cannot see the hub");
    fleet.hub.restart();
    member.patch(json!({"metadata": {"labels": {"step": "2"}}}));
    prints("/members/0/labels/step", json!("2"));
    watch.logs("the hub answers again");
    prints("/hubs/0/running", json!(true));
    fleet.hub_process().kill();
    prints("/hubs/0/running", json!(false));
}
