//! A member gets what users wrote on the hub, and not what the hub's controllers made of it.

use leeway_tests::{Fleet, consistently, has_controllers};
use serde_json::{Value, json};

use crate::samples::*;

#[test]
fn a_controllers_child_is_placed_only_if_it_is_named_or_its_controller_stays_behind() {
    let Some(shop) = Shop::with_workloads("children") else { return };
    shop.put(config_map("parent", "blue"));
    shop.put(controlled_by(config_map("child", "blue"), &shop.original("ConfigMap", "parent").get()));
    shop.put(controlled_by(config_map("grandchild", "blue"), &shop.original("ConfigMap", "child").get()));
    shop.put(controlled_by(config_map("synced", "blue"), &shop.fleet.hub.get("Namespace", "default")));
    shop.deliver(&[]);
    let placed = || {
        let mut names = shop.east.names("ConfigMap", &shop.name);
        names.retain(|name| name != "kube-root-ca.crt");
        names
    };
    assert_eq!(placed(), ["parent", "synced"]);

    let mut opened = naming(&namespace(&shop.name));
    opened["selectionScope"] = "NamespaceWithResourceSelectors".into();
    let selectors = [opened, naming(&config_map("parent", "")), naming(&config_map("child", ""))];
    shop.fleet.place(&shop.name, json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": at_once()}));
    leeway_tests::eventually_eq(placed, ["child", "parent"]);
}

#[test]
fn the_hubs_finalizers_bindings_and_tracking_marks_stay_on_the_hub() {
    let Some(shop) = Shop::with_workloads("marks") else { return };
    let mut disk = annotated(claim("disk"), "argocd.argoproj.io/tracking-id", "shop:/PersistentVolumeClaim:shop/disk");
    disk["spec"]["storageClassName"] = shop.name.clone().into();
    for (cluster, side) in [(&shop.fleet.hub, "hub"), (shop.east, "east")] {
        let spec = json!({
            "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "1Gi"}, "storageClassName": shop.name,
            "csi": {"driver": "disk.example.com", "volumeHandle": side},
        });
        let metadata = json!({"name": format!("{}-{side}", shop.name)});
        cluster.apply(json!({"apiVersion": "v1", "kind": "PersistentVolume", "metadata": metadata, "spec": spec}));
    }
    shop.put(labelled(disk, "kustomize.toolkit.fluxcd.io/name", "apps"));
    let original = shop.original("PersistentVolumeClaim", "disk");
    original.becomes("/status/phase", "Bound");
    original.patch_as(
        "backup",
        json!({"metadata": {"finalizers": ["kubernetes.io/pvc-protection", "example.com/backup"]}}),
    );

    shop.deliver(&[]);
    let copy = shop.copy("PersistentVolumeClaim", "disk").becomes("/spec/volumeName", format!("{}-east", shop.name));
    assert_eq!(copy["metadata"]["finalizers"], json!(["kubernetes.io/pvc-protection"]));
    assert!(!["argocd", "fluxcd"].iter().any(|tool| copy.to_string().contains(tool)), "{copy}");
}

#[test]
fn an_override_reaches_an_object_at_the_version_in_which_both_were_written() {
    let shop = Shop::shared("version");
    let spec =
        json!({"scaleTargetRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}, "maxReplicas": 5});
    let scaler = json!({"apiVersion": "autoscaling/v1", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "web"}, "spec": spec});
    let more = json!({"jsonPatchOverrides": [{"op": "replace", "path": "/spec/maxReplicas", "value": 50}]});
    let mut bigger = overriding("", "web", more);
    bigger["spec"]["resourceSelectors"] = json!([naming(&scaler)]);
    shop.put(scaler);
    shop.put(bigger);
    shop.deliver(&[]);
    assert_eq!(shop.copy("HorizontalPodAutoscaler", "web").at("/spec/maxReplicas"), 50);
}

#[test]
fn an_envelopes_other_objects_arrive_past_one_that_is_a_duplicate_or_has_no_name() {
    let shop = Shop::shared("partial");
    let mut nameless = config_map("", "blue");
    nameless["metadata"] = json!({"generateName": "run-"});
    shop.put(config_map("web", "blue"));
    shop.put(envelope(&shop.name, "bundle", &[config_map("web", "red"), nameless, config_map("inner", "blue")]));
    let placement = shop.deliver(&[]);
    assert!(shop.copy("ConfigMap", "inner").exists());
    assert_eq!(shop.copy("ConfigMap", "web").at("/data/colour"), "blue");
    placement.reports("web is delivered already");
    placement.reports("it has only a generateName");
}

#[test]
fn a_skipped_kind_is_not_placed_even_in_an_envelope_and_what_was_placed_of_it_is_released() {
    if !has_controllers() {
        return;
    }
    let fleet = Fleet::builder().push("east", "").controllers().start();
    let shop = Shop::on(&fleet, "skipped");
    shop.put(config_map("web", "blue"));
    shop.put(envelope(&shop.name, "bundle", &[config_map("inner", "blue")]));
    shop.deliver(&[]);
    let kept = Kept::new(["web", "inner"].map(|name| shop.copy("ConfigMap", name)));

    fleet.hub_process().terminate();
    shop.put(envelope(&shop.name, "bundle", &[config_map("inner", "blue"), config_map("new", "blue"), claim("disk")]));
    let _hub = fleet.spawn_hub(&["--skip-kind", "ConfigMap"]);
    shop.copy("PersistentVolumeClaim", "disk").appears();
    kept.are_released();
    assert!(!shop.copy("ConfigMap", "new").exists());
}

#[test]
fn renaming_a_placement_with_its_overrides_changes_no_object() {
    let Some(shop) = Shop::with_workloads("renamed") else { return };
    let naming_placement = |name: &str| {
        let mut given = overriding("", "app", setting(IMAGE, "shop/app:east"));
        given["spec"]["resourceSelectors"] = json!([naming(&deployment("app", 1))]);
        given["spec"]["placement"] = json!({"name": name});
        given
    };
    shop.put(deployment("app", 1));
    shop.put(naming_placement(&shop.name));
    let old = shop.deliver(&[]);
    let app = shop.copy("Deployment", "app");
    let uid = app.becomes(IMAGE, "shop/app:east")["metadata"]["uid"].take();

    let name = format!("{}-new", shop.name);
    shop.put(naming_placement(&name));
    let new =
        shop.fleet.place(&name, json!({"resourceSelectors": [naming(&namespace(&shop.name))], "strategy": at_once()}));
    old.reports(&format!("its overrides now name {name}"));
    old.delete();
    old.disappears();
    new.reaches("Applied", "True");
    let pods_templates = || (app.uid(), shop.east.names("ReplicaSet", &shop.name).len());
    consistently("its pods were never replaced", pods_templates, |now: &(Value, usize)| *now == (uid.clone(), 1));
}
