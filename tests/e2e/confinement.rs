//! A PlacementConfinement keeps a namespace's placements to some clusters.

use leeway_tests::{Fleet, Object};
use serde_json::{Value, json};

use crate::releases::{COLOUR, east_then_west, fleet_object};
use crate::samples::*;

const LEFT_OUT: &str = "west: the namespace's PlacementConfinement leaves it out";

/// A namespace that every member has.
pub fn tenant<'a>(fleet: &'a Fleet, prefix: &str) -> Shop<'a> {
    let shop = Shop::on(fleet, prefix);
    let selector = json!({"group": "", "version": "v1", "kind": "Namespace", "name": shop.name, "selectionScope": "NamespaceOnly"});
    fleet.place(&shop.name, json!({"resourceSelectors": [selector]})).reaches("Available", "True");
    for member in fleet.members() {
        fleet.member_cluster(&member.name).reports(&format!("{}-work", shop.name));
    }
    shop
}

pub fn confine(shop: &Shop, clusters: Value) {
    shop.fleet.hub.apply(json!({
        "apiVersion": "leeway.dev/v1alpha1", "kind": "PlacementConfinement",
        "metadata": {"name": shop.name}, "spec": {"clusters": clusters},
    }));
}

pub fn in_region(region: &str) -> Value {
    json!({"matchLabels": {"region": region}})
}

/// Places a ConfigMap by a ResourcePlacement of the same name.
pub fn place<'a>(shop: &Shop<'a>, name: &str, policy: Value) -> Object<'a> {
    shop.put(config_map(name, "blue"));
    let spec = json!({"resourceSelectors": [naming(&config_map(name, ""))], "policy": policy, "strategy": at_once()});
    shop.put(fleet_object("ResourcePlacement", name, spec));
    shop.original("ResourcePlacement", name)
}

#[test]
fn no_way_of_picking_and_no_stage_reaches_a_cluster_that_is_left_out() {
    let shop = tenant(Fleet::shared(), "confined");
    confine(&shop, in_region("eu"));
    let policies = [
        ("all", json!({"placementType": "PickAll", "tolerations": [{"operator": "Exists"}]})),
        ("some", json!({"placementType": "PickN", "numberOfClusters": 2})),
        ("fixed", json!({"placementType": "PickFixed", "clusterNames": ["east", "west"]})),
    ];
    for (name, policy) in policies {
        place(&shop, name, policy).reports(LEFT_OUT);
    }
    shop.put(config_map("staged", "blue"));
    shop.put(fleet_object("StagedUpdateStrategy", "rings", json!({"stages": east_then_west(&[])})));
    let spec = json!({"resourceSelectors": [naming(&config_map("staged", ""))]});
    shop.put(annotated(fleet_object("ResourcePlacement", "staged", spec), "leeway.dev/staged-strategy", "rings"));
    shop.original("ResourcePlacement", "staged").reaches("Progressing", "Complete");
    let names = ["all", "some", "fixed", "staged"];
    for name in names {
        shop.copy("ConfigMap", name).appears();
        assert!(!shop.fleet.work("west", &format!("{}/{name}", shop.name)).exists(), "{name}");
    }

    shop.fleet.hub.object("PlacementConfinement", &shop.name).delete();
    for name in names {
        shop.copy_on("west", "ConfigMap", name).appears();
    }
}

#[test]
fn a_cluster_that_comes_to_be_left_out_is_released_even_in_a_pause_and_adopted_when_it_is_let_back() {
    let shop = tenant(Fleet::shared(), "narrowed");
    let placement = place(&shop, "web", json!({}));
    let copy = shop.copy_on("west", "ConfigMap", "web");
    let kept = Kept::new([copy.clone()]);
    let pause = |value: &str| placement.patch(json!({"metadata": {"annotations": {"leeway.dev/paused": value}}}));
    pause("true");
    placement.reaches("Paused", "True");

    confine(&shop, in_region("eu"));
    shop.fleet.work("west", &format!("{}/web", shop.name)).disappears();
    kept.are_released();
    pause("false");
    shop.put(config_map("web", "green"));
    shop.copy("ConfigMap", "web").becomes(COLOUR, "green");
    copy.stays(COLOUR, "blue");

    confine(&shop, json!({"matchExpressions": [{"key": "region", "operator": "Exists"}]}));
    copy.becomes(COLOUR, "green");
    kept.check();
}

#[test]
fn a_placement_that_its_tenant_has_made_invalid_still_lets_go_of_a_cluster_that_is_left_out() {
    let shop = tenant(Fleet::shared(), "spoilt");
    let placement = place(&shop, "web", json!({}));
    let kept = Kept::new([shop.copy_on("west", "ConfigMap", "web")]);
    let unknown = json!({"group": "example.com", "version": "v1", "kind": "Unknown", "name": "web"});
    placement.patch(json!({"spec": {"resourceSelectors": [naming(&config_map("web", "")), unknown]}}));
    placement.reaches("Scheduled", "InvalidResourceSelectors");

    confine(&shop, in_region("eu"));
    kept.are_released();
    placement.delete();
    shop.copy("ConfigMap", "web").disappears();
    kept.check();
}

#[test]
fn a_cluster_that_is_left_out_is_released_though_a_policy_is_not_loaded_or_the_placement_is_deleted_at_once() {
    let fleet = Fleet::builder().push("east", "region=eu").start();
    let shop = tenant(&fleet, "held");
    let held = place(&shop, "web", json!({}));
    let kept = Kept::new([shop.copy("ConfigMap", "web")]);
    let matches = json!({"placements": [format!("{}/web", shop.name)]});
    fleet.policy("absent", json!({"module": "file:absent.wasm", "match": matches}));
    held.reports("is not loaded");
    confine(&shop, in_region("us"));
    kept.are_released();

    let shop = tenant(&fleet, "deleted");
    let deleted = place(&shop, "web", json!({}));
    let kept = Kept::new([shop.copy("ConfigMap", "web")]);
    fleet.hub_process().terminate();
    confine(&shop, in_region("us"));
    deleted.delete();
    fleet.hub_process().start();
    deleted.disappears();
    kept.are_released();
}

#[test]
fn a_stock_agents_cluster_that_is_left_out_keeps_its_work_and_takes_no_others_place() {
    let fleet = Fleet::builder().push("east", "region=eu").start();
    let shop = tenant(&fleet, "stock");
    fleet.join_pull("stock", "region=us");
    heartbeat(&fleet, "stock", "True", "2020-01-01T00:00:00Z");
    confine(&shop, in_region("us"));
    let placement = place(&shop, "web", json!({"placementType": "PickN", "numberOfClusters": 1}));
    placement.patch(json!({"spec": {"strategy": {"rollingUpdate": {"maxSurge": 0}}}}));
    let kept = Kept::new([fleet.work("stock", &format!("{}/web", shop.name))]);

    confine(&shop, in_region("eu"));
    shop.copy("ConfigMap", "web").appears();
    kept.check();
}

#[test]
fn a_drain_finds_no_replacement_outside_and_a_confinement_that_is_invalid_holds_the_placement() {
    let fleet = Fleet::builder().push("east", "region=eu").push("west", "region=us").start();
    let shop = tenant(&fleet, "drained");
    confine(&shop, in_region("eu"));
    let placement = place(&shop, "web", json!({"placementType": "PickN", "numberOfClusters": 1}));
    let kept = Kept::new([shop.copy("ConfigMap", "web")]);
    let east = fleet.member_cluster("east");
    let cordon = json!({"key": "cordon-key", "value": "cordon-value", "effect": "NoSchedule"});
    east.patch(json!({"metadata": {"annotations": {"leeway.dev/drain": east.uid()}}, "spec": {"taints": [cordon]}}));
    placement.reaches("Draining", "True");
    shop.copy_on("west", "ConfigMap", "web").stays("", Value::Null);

    let confinement = fleet.hub.object("PlacementConfinement", &shop.name);
    let emptied = json!({"spec": {"clusters": {"matchLabels": null}}});
    assert!(confinement.try_patch("", emptied.clone()).unwrap_err().message.contains("clusters needs matchLabels"));
    // As on a hub whose CRD has lost its schema.
    let anything = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version = json!({"name": "v1alpha1", "served": true, "storage": true, "schema": anything});
    let definition = fleet.hub.object("CustomResourceDefinition", "placementconfinements.leeway.dev");
    definition.patch(json!({"spec": {"versions": [version]}}));
    for (patch, cause) in [(emptied, "have no matchLabels"), (json!({"spec": {"clusters": "eu"}}), "cannot be read")] {
        leeway_tests::eventually("it is stored", || confinement.try_patch("", patch.clone()), Result::is_ok).unwrap();
        placement.reports(cause);
        placement.reaches("Scheduled", "InvalidConfinement");
    }
    shop.put(config_map("web", "green"));
    shop.copy("ConfigMap", "web").stays(COLOUR, "blue");
    assert!(!shop.copy_on("west", "ConfigMap", "web").exists());
    kept.check();
}
