//! `statusReportingScope: NamespaceAccessible`.

use leeway_tests::{Object, condition, eventually, has_controllers};
use serde_json::{Value, json};

use crate::samples::*;

const KIND: &str = "ClusterResourcePlacementStatus";
const SYNCED: &str = "ClusterResourcePlacementStatusSynced";

fn place<'a>(shop: &Shop<'a>, selected: &[&Value], apply_strategy: Value) -> Object<'a> {
    let selectors: Vec<Value> = selected.iter().map(|object| naming(object)).collect();
    let mut strategy = at_once();
    strategy["applyStrategy"] = apply_strategy;
    let scope = "NamespaceAccessible";
    let spec = json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": strategy, "statusReportingScope": scope});
    shop.fleet.place(&shop.name, spec)
}

/// Waits until the copy has the placement's status and its owner, and nothing of a tenant's.
#[track_caller]
fn is_copied(placement: &Object, copy: &Object) {
    let read = || {
        let mut source = placement.get();
        source["status"]["conditions"].as_array_mut().unwrap().retain(|it| it["type"] != SYNCED);
        let owner = json!({
            "apiVersion": PLACEMENT_API, "kind": "ClusterResourcePlacement", "controller": true, "blockOwnerDeletion": true,
            "name": source["metadata"]["name"], "uid": source["metadata"]["uid"],
        });
        let copy = copy.get();
        let found = json!([copy["sourceStatus"], copy["metadata"]["ownerReferences"], copy["metadata"]["finalizers"]]);
        (found, json!([source["status"], [owner], null]))
    };
    eventually("the copy is as the placement", read, |(found, expected)| found == expected);
}

#[test]
fn main_path_a_namespace_gets_a_copy_of_the_status_which_its_tenant_cannot_change() {
    let shop = Shop::shared("copied");
    shop.put(config_map("web", "blue"));
    let placement = place(&shop, &[&namespace(&shop.name)], json!({}));
    placement.reaches("Available", "True");
    placement.reaches(SYNCED, "StatusSyncSucceeded");
    let copy = shop.original(KIND, &shop.name);
    is_copied(&placement, &copy);

    let forged = json!({"selectedResources": [{"version": "v1", "kind": "Namespace", "name": "kube-system"}]});
    copy.patch(
        json!({"metadata": {"ownerReferences": null, "finalizers": ["a.example/keep"]}, "sourceStatus": forged}),
    );
    is_copied(&placement, &copy);
    let uid = copy.uid();
    copy.delete();
    copy.until("is made again", |it| it.is_object() && it["metadata"]["uid"] != uid);
    is_copied(&placement, &copy);
    assert_eq!(placement.at("/status/observedResourceIndex"), "0");
    assert_eq!(placement.at("/status/selectedResources").as_array().unwrap().len(), 2);

    let other = Shop::shared("other");
    place(&shop, &[&namespace(&other.name)], json!({}));
    placement.reaches("Scheduled", "InvalidResourceSelectors");
    is_copied(&placement, &copy);
    for kind in ["Available", SYNCED] {
        assert_eq!(placement.condition(kind)["observedGeneration"], 1, "{kind}");
    }
    assert!(!other.original(KIND, &shop.name).exists() && !other.home().exists());
    place(&shop, &[&namespace(&shop.name)], json!({})).reaches(SYNCED, "True");

    placement.delete_with(if has_controllers() { "Foreground" } else { "Background" });
    placement.disappears();
    copy.disappears();
}

#[test]
fn a_copy_goes_with_its_namespace_and_comes_back_with_it() {
    if !has_controllers() {
        return;
    }
    let shop = Shop::shared("recreated");
    shop.put(config_map("web", "blue"));
    let placement = place(&shop, &[&namespace(&shop.name)], json!({}));
    placement.reaches("Available", "True");
    placement.reaches(SYNCED, "True");
    let home = shop.fleet.hub.object("Namespace", &shop.name);
    home.delete();
    home.disappears();
    assert!(placement.reaches(SYNCED, "StatusSyncFailed")["message"].as_str().unwrap().contains(&shop.name));
    placement.becomes("/status/observedResourceIndex", "1");
    placement.reaches("Available", "True");

    shop.fleet.hub.create_namespace(&shop.name);
    placement.becomes("/status/observedResourceIndex", "2");
    placement.reaches("Available", "True");
    placement.reaches(SYNCED, "True");
    is_copied(&placement, &shop.original(KIND, &shop.name));
}

#[test]
fn a_copy_shows_no_value_of_an_object_outside_its_namespace() {
    let shop = Shop::shared("outside");
    let role =
        json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": shop.name}});
    shop.fleet.hub.apply(labelled(role.clone(), "team", "mark-on-hub"));
    shop.put(config_map("web", "blue"));
    let placement = place(&shop, &[&namespace(&shop.name), &role], json!({"whenToApply": "IfNotDrifted"}));
    placement.reaches("Available", "True");
    shop.east.object("ClusterRole", &shop.name).patch(json!({"metadata": {"labels": {"team": "mark-on-member"}}}));
    placement.reports("mark-on-member");
    shop.copy("ConfigMap", "web").patch(json!({"data": {"colour": "vermilion"}}));

    let copy = shop.original(KIND, &shop.name).until("has the drift", |it| it.to_string().contains("vermilion"));
    let text = copy.to_string();
    assert!(text.contains("/metadata/labels/team") && !text.contains("mark-on"), "{text}");
    let applied = condition(&copy["sourceStatus"], "ClusterResourcePlacementApplied");
    assert!(applied["status"] == "False" && applied["message"].as_str().unwrap().starts_with("(withheld"), "{applied}");
}
