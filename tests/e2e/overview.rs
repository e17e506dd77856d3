//! `leeway status`

use leeway_tests::{Fleet, eventually};
use serde_json::{Value, json};

use crate::samples::status;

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
    assert_eq!(entries(fleet, "placements", "name", &shop), [expected]);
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
