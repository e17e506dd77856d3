//! The rules of removal, with the garbage collector running.

use leeway_tests::{eventually, has_controllers};
use serde_json::{Value, json};

use crate::samples::*;

fn by_label(shop: &Shop, kind: &str) -> Value {
    let namespace = json!({"group": "", "version": "v1", "kind": "Namespace", "name": shop.name, "selectionScope": "NamespaceWithResourceSelectors"});
    let selector =
        json!({"group": "", "version": "v1", "kind": kind, "labelSelector": {"matchLabels": {"ship": "yes"}}});
    json!({"resourceSelectors": [namespace, selector], "policy": only_east()})
}

#[test]
fn a_deleted_placement_takes_what_it_created_and_no_more() {
    if !has_controllers() {
        return;
    }
    let (created, adopted) = (Shop::shared("created"), Shop::shared("adopted"));
    adopted.plant(claim("theirs"));
    adopted.put(deletable(claim("theirs")));
    let theirs = Kept::new([adopted.home(), adopted.copy("PersistentVolumeClaim", "theirs")]);
    for shop in [&created, &adopted] {
        shop.put(deletable(claim("ours")));
        shop.put(config_map("web", "blue"));
        let placement = shop.place(json!({}));
        placement.reaches("Applied", "True");
        assert_eq!(adopted.copy("PersistentVolumeClaim", "theirs").at("/metadata/ownerReferences"), Value::Null);
        placement.delete();
        placement.disappears();
        shop.copy("PersistentVolumeClaim", "ours").disappears();
        shop.east.object("AppliedWork", format!("{}-work", shop.name)).disappears();
        assert!(!shop.copy("ConfigMap", "web").exists());
        let warning = format!("\"{}-work\" not found", shop.name);
        assert!(!shop.fleet.hub_process().log().contains(&warning), "a deletion that went well logged a failure");
    }
    created.east.object("Namespace", &created.name).disappears();
    is_released(&adopted.east.object("Namespace", &adopted.name));
    is_released(&adopted.copy("PersistentVolumeClaim", "theirs"));
    theirs.check();
}

#[test]
fn data_is_deleted_only_by_a_user_and_a_namespace_that_holds_released_data_stays() {
    if !has_controllers() {
        return;
    }
    let shop = Shop::shared("data");
    for name in ["deleted", "dropped", "relabelled", "edited"] {
        shop.put(labelled(deletable(claim(name)), "ship", "yes"));
    }
    shop.put(labelled(claim("by-default"), "ship", "yes"));
    let mut spec = by_label(&shop, "PersistentVolumeClaim");
    spec["strategy"] = at_once();
    let placement = shop.fleet.place(&shop.name, spec.clone());
    placement.reaches("Applied", "True");
    let copy = |name| shop.copy("PersistentVolumeClaim", name);

    shop.original("PersistentVolumeClaim", "deleted").delete();
    shop.put(overriding("PersistentVolumeClaim", "dropped", json!({"overrideType": "Delete"})));
    shop.put(labelled(deletable(claim("relabelled")), "ship", "no"));
    shop.original("PersistentVolumeClaim", "by-default").delete();
    is_released(&copy("by-default"));
    copy("deleted").disappears();
    is_released(&copy("dropped"));
    is_released(&copy("relabelled"));

    spec["resourceSelectors"].as_array_mut().unwrap().pop();
    shop.fleet.place(&shop.name, spec);
    copy("edited").disappears();
    placement.delete();
    placement.disappears();
    is_released(&shop.east.object("Namespace", &shop.name));
    copy("dropped").stays("/metadata/name", "dropped");
    assert!(copy("relabelled").exists());
}

#[test]
fn abandon_leaves_everything_with_no_owner_of_ours() {
    if !has_controllers() {
        return;
    }
    let shop = Shop::shared("abandon");
    shop.put(config_map("web", "blue"));
    let placement =
        shop.fleet.place(&shop.name, json!({"strategy": {"deleteStrategy": {"propagationPolicy": "Abandon"}}}));
    placement.reaches("Available", "True");
    placement.delete();
    placement.disappears();
    for member in shop.fleet.members() {
        member.object("AppliedWork", format!("{}-work", shop.name)).disappears();
        is_released(&member.object("Namespace", &shop.name));
        is_released(&shop.copy_on(&member.name, "ConfigMap", "web"));
    }
    shop.copy("ConfigMap", "web").stays("/data/colour", "blue");
}

/// Waits for a held removal, checks that nothing went, and runs the command that status gives.
fn approve(shop: &Shop, holder: &leeway_tests::Object) {
    let message = holder.reaches("RemovalHeld", "True")["message"].as_str().unwrap().to_owned();
    assert!(message.contains("would remove 12 of"), "{message}");
    assert_eq!(shop.east.names("ConfigMap", &shop.name).iter().filter(|name| name.starts_with("item")).count(), 12);
    leeway_tests::Ran::of(shop.fleet.hub.kubectl().args(message.split("kubectl ").last().unwrap().split(' '))).exits(0);
    (0..12).for_each(|index| shop.copy("ConfigMap", &format!("item-{index}")).disappears());
}

#[test]
fn a_mass_removal_holds_until_it_is_approved() {
    let shop = Shop::shared("mass");
    (0..12).for_each(|index| shop.put(config_map(&format!("item-{index}"), "blue")));
    let placement = shop.place(json!({}));
    shop.verdict("item-11", "Applied");
    placement.reaches("Available", "True");
    shop.fleet.hub.request("DELETE", &format!("/api/v1/namespaces/{}/configmaps", shop.name), &Value::Null);
    approve(&shop, &placement);
}

#[test]
fn small_removals_add_up_and_an_approval_is_used_once() {
    let shop = Shop::shared("trickle");
    let item = |index: usize| format!("item-{index}");
    let fill = || (0..16).for_each(|index| shop.put(labelled(config_map(&item(index), "blue"), "ship", "yes")));
    let unship = |index| shop.put(labelled(config_map(&item(index), "blue"), "ship", "no"));
    let placement = shop.fleet.place(&shop.name, by_label(&shop, "ConfigMap"));
    for round in 0..2 {
        fill();
        (0..16).for_each(|index| drop(shop.copy("ConfigMap", &item(index)).appears()));
        (0..6).for_each(unship);
        shop.copy("ConfigMap", &item(5)).disappears();
        (6..12).for_each(unship);
        let message = placement.reaches("RemovalHeld", "True")["message"].as_str().unwrap().to_owned();
        assert!(
            message.contains("on east") && message.contains("12 of 17") && message.contains("item-10"),
            "{round}: {message}"
        );
        assert!(shop.copy("ConfigMap", &item(11)).exists());
        leeway_tests::Ran::of(shop.fleet.hub.kubectl().args(message.split("kubectl ").last().unwrap().split(' ')))
            .exits(0);
        shop.copy("ConfigMap", &item(11)).disappears();
    }
}

#[test]
fn the_applier_holds_a_mass_removal_that_no_hub_explains_and_releases_its_data() {
    let shop = Shop::shared("restored");
    shop.east.create_namespace(&shop.name);
    let write = |objects: Vec<Value>| {
        let manifests: Vec<Value> =
            envelope(&shop.name, "", &objects)["data"].as_object().unwrap().values().cloned().collect();
        let (metadata, spec) =
            (json!({"name": format!("{}-work", shop.name)}), json!({"workload": {"manifests": manifests}}));
        shop.fleet.hub.apply_in(
            "fleet-member-east",
            json!({"apiVersion": PLACEMENT_API, "kind": "Work", "metadata": metadata, "spec": spec}),
        );
        shop.work().reaches("Applied", "True");
    };
    write((0..12).map(|index| config_map(&format!("item-{index}"), "blue")).chain([claim("disk")]).collect());
    write(vec![claim("disk")]);
    approve(&shop, &shop.work());
    write(vec![config_map("web", "blue")]);
    is_released(&shop.copy("PersistentVolumeClaim", "disk"));
}

#[test]
fn a_work_that_is_deleted_by_hand_takes_nothing_with_it() {
    let shop = Shop::shared("by-hand");
    shop.put(config_map("web", "blue"));
    shop.place(json!({})).reaches("Available", "True");
    let (uid, work_uid) = (shop.copy("ConfigMap", "web").uid(), shop.work().uid());
    shop.work().delete();
    shop.work().until("it is written again", |it| it.is_object() && it["metadata"]["uid"] != work_uid);
    shop.work().reaches("Applied", "True");
    assert_eq!(shop.copy("ConfigMap", "web").uid(), uid);
}

#[test]
fn an_object_that_moves_between_works_is_the_same_object() {
    let shop = Shop::shared("moves");
    let sized = |name: &str, kib: usize| config_map(name, &"x".repeat(kib << 10));
    shop.put(sized("a", 300));
    shop.put(sized("b", 300));
    shop.put(envelope(&shop.name, "one", &[claim("disk")]));
    let placement = shop
        .place(json!({"applyStrategy": {"whenToTakeOver": "Never"}, "rollingUpdate": {"unavailablePeriodSeconds": 0}}));
    let (b, disk) = (shop.copy("ConfigMap", "b"), shop.copy("PersistentVolumeClaim", "disk"));
    let before = [b.appears(), disk.appears()];

    shop.put(sized("a", 900));
    shop.put(envelope(&shop.name, "two", &[claim("disk")]));
    shop.original("ResourceEnvelope", "one").delete();
    for (object, before) in [&b, &disk].into_iter().zip(before) {
        let owner = |it: &Value| match &it["metadata"]["annotations"]["leeway.dev/owner"] {
            Value::Null => it["metadata"]["ownerReferences"][0]["name"].clone(),
            named => named.clone(),
        };
        let is_moved = |metadata: &Value| owner(metadata).is_string() && owner(metadata) != owner(&before);
        let after = eventually("it has a new owner", || json!({"metadata": object.at("/metadata")}), is_moved);
        assert_eq!(after["metadata"]["uid"], before["metadata"]["uid"]);
        assert_eq!(after["metadata"]["annotations"]["leeway.dev/origin"], "created");
    }
    placement.reaches("Available", "True");
}

#[test]
fn a_policy_can_hold_a_removal_but_cannot_have_data_deleted_and_a_co_owned_object_stays() {
    let shop = Shop::shared("precious");
    shop.fleet.policy(&shop.name, json!({"module": shop.fleet.module("opinionated")})).reaches("Ready", "True");
    shop.plant(claim("theirs"));
    for object in
        [claim("theirs"), labelled(config_map("web", "blue"), "opinion", "precious"), config_map("shared", "blue")]
    {
        shop.put(object);
    }
    let placement = shop.place_with(json!({"allowCoOwnership": true}));
    placement.reaches("Applied", "True");
    let mut shared = config_map("shared", "blue");
    let owner = shop.east.object("Namespace", "default").uid();
    shared["metadata"]["ownerReferences"] =
        json!([{"apiVersion": "v1", "kind": "Namespace", "name": "default", "uid": owner}]);
    shop.plant(shared);

    placement.delete();
    placement.reports("it is precious");
    is_released(&shop.copy("PersistentVolumeClaim", "theirs"));
    is_released(&shop.copy("ConfigMap", "shared"));
    shop.copy("ConfigMap", "web").patch(json!({"metadata": {"labels": {"opinion": null}}}));
    placement.disappears();
    assert!(!shop.copy("ConfigMap", "web").exists());
}

#[test]
fn a_placement_that_turns_to_report_diff_deletes_nothing_and_can_still_abandon() {
    let (unpicked, abandoned) = (Shop::shared("preview"), Shop::shared("preview"));
    for shop in [&unpicked, &abandoned] {
        shop.put(config_map("web", "blue"));
        shop.place(json!({})).reaches("Available", "True");
    }
    let (reporting, only_west) =
        (json!({"type": "ReportDiff"}), json!({"placementType": "PickFixed", "clusterNames": ["west"]}));
    unpicked.fleet.place(&unpicked.name, json!({"policy": only_west, "strategy": {"applyStrategy": reporting}}));
    unpicked.work().disappears();
    assert!(unpicked.copy("ConfigMap", "web").exists());

    abandoned.place(json!({"applyStrategy": reporting, "deleteStrategy": {"propagationPolicy": "Abandon"}})).delete();
    abandoned.work().disappears();
    is_released(&abandoned.copy("ConfigMap", "web"));
}

#[test]
fn a_deleted_placement_is_held_by_a_policy_that_has_not_rolled_out_until_that_is_removed() {
    let shop = Shop::shared("stalled");
    shop.put(labelled(config_map("web", "blue"), "opinion", "precious"));
    let placement = shop.place(json!({"rollingUpdate": {"maxUnavailable": 0}}));
    placement.reaches("Available", "True");
    let policy = shop.fleet.policy(&shop.name, json!({"module": shop.fleet.module("opinionated")}));
    placement.reaches("RolloutStarted", "False");

    placement.delete();
    placement.reports("it is precious");
    policy.delete();
    placement.disappears();
    assert!(!shop.copy("ConfigMap", "web").exists());
}

#[test]
fn an_object_that_someone_made_in_the_place_of_ours_is_not_deleted() {
    let shop = Shop::shared("replaced");
    shop.fleet.policy(&shop.name, json!({"module": shop.fleet.module("opinionated")})).reaches("Ready", "True");
    shop.east.create_namespace(&shop.name);
    shop.put(labelled(config_map("web", "blue"), "opinion", "precious"));
    let placement = shop.place(json!({}));
    placement.reaches("Available", "True");
    // While the removal is held, the AppliedWork still lists the name.
    placement.delete();
    placement.reports("it is precious");
    shop.copy("ConfigMap", "web").delete();
    shop.plant(config_map("web", "theirs"));
    shop.fleet.hub.object("WasmPolicy", &shop.name).delete();
    placement.disappears();
    shop.copy("ConfigMap", "web").stays("/data/colour", "theirs");
}

#[test]
fn a_withdrawal_that_is_taken_back_before_it_is_done_deletes_nothing_more() {
    let shop = Shop::shared("revert");
    shop.fleet.policy(&shop.name, json!({"module": shop.fleet.module("opinionated")})).reaches("Ready", "True");
    // It is in another Work than its Namespace, which waits for it.
    shop.put(envelope(&shop.name, "bundle", &[labelled(config_map("web", "blue"), "opinion", "precious")]));
    shop.place(json!({})).reaches("Available", "True");
    let (web, work) = (shop.copy("ConfigMap", "web").uid(), shop.work().uid());
    let only_west = json!({"placementType": "PickFixed", "clusterNames": ["west"]});
    shop.fleet.place(&shop.name, json!({"policy": only_west})).reports("it is precious");

    shop.place(json!({}));
    shop.work().until("it is written again", |it| it.is_object() && it["metadata"]["uid"] != work);
    shop.fleet.hub.object("WasmPolicy", &shop.name).delete();
    shop.work().reaches("Applied", "True");
    shop.copy("ConfigMap", "web").stays("/metadata/uid", web);
    assert!(shop.east.object("Namespace", &shop.name).at("/metadata/deletionTimestamp").is_null());
}
