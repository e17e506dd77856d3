//! A write that would make the member's own controllers or its API server destroy data is held.

use std::fs;

use leeway_tests::{eventually, scratch};
use serde_json::{Value, json};

use crate::samples::*;

const RETENTION: &str = "/spec/persistentVolumeClaimRetentionPolicy";

/// A StatefulSet that makes all its pods at once, since none becomes ready here.
fn database(replicas: u32, when_scaled: &str) -> Value {
    let mut set = stateful_set("db", json!({"whenScaled": when_scaled}));
    (set["spec"]["replicas"], set["spec"]["podManagementPolicy"]) = (replicas.into(), "Parallel".into());
    set
}

#[test]
fn a_volume_that_is_bound_on_both_sides_keeps_its_binding_and_its_files() {
    let Some(shop) = Shop::with_workloads("bound") else { return };
    let rows = scratch("disk").join("rows");
    fs::write(&rows, "the member's").unwrap();
    let mut wanted = claim("disk");
    wanted["spec"]["storageClassName"] = shop.name.clone().into();
    let spec = json!({
        "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": shop.name,
        "hostPath": {"path": rows.parent()}, "persistentVolumeReclaimPolicy": "Delete",
    });
    let volume = json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": shop.name}, "spec": spec});
    shop.east.create_namespace(&shop.name);
    for cluster in [&shop.fleet.hub, shop.east] {
        [&volume, &wanted].iter().for_each(|object| cluster.apply_in(&shop.name, object));
        cluster.object("PersistentVolume", &shop.name).becomes("/status/phase", "Bound");
    }
    let disk = shop.east.object("PersistentVolume", &shop.name);
    let binding = disk.at("/spec/claimRef");

    let placement = shop.deliver(&[&volume]);
    disk.stays("/spec/claimRef", binding.clone());
    let rebind = json!({"op": "add", "path": "/spec/claimRef", "value": {"namespace": shop.name, "name": "other"}});
    let rule = json!({"clusterSelector": {"clusterSelectorTerms": []}, "jsonPatchOverrides": [rebind]});
    let spec = json!({"clusterResourceSelectors": [naming(&volume)], "policy": {"overrideRules": [rule]}});
    shop.put(json!({"apiVersion": PLACEMENT_API, "kind": "ClusterResourceOverride", "metadata": {"name": shop.name}, "spec": spec}));
    placement.reports("is never rebound");
    disk.stays("/spec/claimRef", binding);
    assert!(rows.exists());
}

#[test]
fn a_stateful_set_is_not_scaled_down_over_its_claims() {
    let Some(shop) = Shop::with_workloads("scaled") else { return };
    shop.put(database(1, "Delete"));
    let placement = shop.place(at_once());
    let copy = shop.copy("StatefulSet", "db");
    copy.appears();
    copy.patch(json!({"spec": {"replicas": 2}}));
    shop.verdict("db", "WouldLoseData");
    Kept::new([shop.copy("PersistentVolumeClaim", "disk-db-1")]).check();

    // Nor is one created that would take over the second pod only to remove it.
    copy.delete_with("Orphan");
    copy.disappears();
    Kept::new([shop.copy("PersistentVolumeClaim", "disk-db-1")]).check();
    assert!(!copy.exists());
    placement.patch(deletable(json!({})));
    copy.becomes("/spec/replicas", 1);
}

#[test]
fn a_stateful_set_does_not_start_deleting_claims_while_a_scale_down_is_under_way() {
    let Some(shop) = Shop::with_workloads("stopping") else { return };
    shop.put(database(4, "Retain"));
    shop.deliver(&[]);
    let (slow, copy) = (shop.copy("Pod", "db-3"), shop.copy("StatefulSet", "db"));
    slow.appears();
    slow.patch(json!({"metadata": {"finalizers": ["example.com/slow"]}}));
    shop.put(database(1, "Retain"));
    copy.becomes("/status/replicas", 2);
    shop.put(database(2, "Delete"));
    shop.verdict("db", "WouldLoseData");
    assert_eq!(copy.at(RETENTION)["whenScaled"], "Retain");
}

#[test]
fn a_retention_that_the_member_set_is_not_lifted_and_one_that_the_hub_set_is() {
    let Some(shop) = Shop::with_workloads("retained") else { return };
    shop.put(database(1, "Retain"));
    shop.deliver(&[]);
    shop.put(database(1, "Delete"));
    let (copy, when_scaled) = (shop.copy("StatefulSet", "db"), format!("{RETENTION}/whenScaled"));
    copy.becomes(&when_scaled, "Delete");
    copy.patch(json!({"spec": {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Retain"}}}));
    shop.verdict("db", "WouldLoseData");
    copy.stays(&when_scaled, "Retain");
}

#[test]
fn an_object_whose_adoption_fails_or_is_held_stays_the_members_when_the_placement_goes() {
    let Some(shop) = Shop::with_workloads("unadopted") else { return };
    let mut theirs = config_map("keys", "the only copy");
    theirs["immutable"] = true.into();
    shop.plant(theirs);
    shop.plant(database(2, "Delete"));
    let kept = Kept::new([shop.copy("ConfigMap", "keys"), shop.copy("StatefulSet", "db")]);
    shop.put(config_map("keys", "blue"));
    shop.put(database(1, "Delete"));
    let placement = shop.place(at_once());
    shop.verdict("keys", "ManifestApplyFailed");
    shop.verdict("db", "WouldLoseData");
    placement.delete();
    placement.disappears();
    kept.check();
}

#[test]
fn a_crd_loses_no_field_that_the_members_own_objects_use() {
    let shop = Shop::shared("narrowed");
    let definition =
        |fields: &[&str]| with_fields(crd(&format!("{}.example", shop.name), "Note", "Namespaced"), fields);
    let note = |name: &str, field: &str| {
        let mut note = custom(&definition(&[]), name);
        note[field] = "set".into();
        note
    };
    let copy = shop.east.object("CustomResourceDefinition", definition(&[])["metadata"]["name"].as_str().unwrap());
    let has = |field: &str| !copy.at(&format!("/spec/versions/0/schema/openAPIV3Schema/properties/{field}")).is_null();
    shop.fleet.hub.apply(definition(&["size", "local", "placed"]));
    shop.put(note("ours", "placed"));
    let placement = shop.deliver(&[&definition(&[])]);
    shop.plant(note("theirs", "local"));

    shop.fleet.hub.apply(definition(&["size", "local"]));
    eventually("a field that only the hub used goes", || has("placed"), |has| !has);
    shop.fleet.hub.apply(definition(&["size"]));
    placement.reports(&format!("would prune /local from Note {}/theirs", shop.name));
    shop.copy("Note", "theirs").stays("/local", "set");

    shop.copy("Note", "theirs").patch(json!({"local": null}));
    shop.fleet.hub.apply(definition(&[]));
    eventually("a field that nothing uses goes", || has("local"), |has| !has);
}
