//! What operators do to a hub by mistake, and what members say by mistake. Each test spoils a fleet of its own.

use leeway_tests::{Cluster, ClusterOptions, Fleet, HUB_NAMESPACE, Leeway, Object, Ran, User, has_controllers, leeway};
use serde_json::{Value, json};

use crate::samples::*;

fn fleet() -> Option<Fleet> {
    has_controllers().then(|| Fleet::builder().push("east", "").controllers().start())
}

/// Places a claim that may be deleted and a ConfigMap.
fn stocked<'a>(fleet: &'a Fleet, prefix: &str) -> (Shop<'a>, Object<'a>, Kept<'a>) {
    let shop = Shop::on(fleet, prefix);
    shop.put(deletable(claim("disk")));
    shop.put(config_map("web", "blue"));
    let placement = shop.deliver(&[]);
    let kept = Kept::new([shop.home(), shop.copy("PersistentVolumeClaim", "disk"), shop.copy("ConfigMap", "web")]);
    (shop, placement, kept)
}

/// Has a bad envelope hold the namespace.
fn hold(shop: &Shop, placement: &Object) {
    shop.put(envelope("elsewhere", "bad", &[config_map("stray", "grey")]));
    placement.reports("must state the envelope's namespace");
}

#[test]
fn a_permission_to_delete_a_volume_that_was_taken_back_is_not_used() {
    let Some(fleet) = fleet() else { return };
    let [unpicked, narrowed, held] = ["unpicked", "narrowed", "held"].map(|prefix| stocked(&fleet, prefix));
    let shops = [&unpicked.0, &narrowed.0, &held.0];
    let disks = Kept::new(shops.map(|shop| shop.copy("PersistentVolumeClaim", "disk")));
    hold(&held.0, &held.1);

    // The hub learns of each pair of edits at once, as it may from one `kubectl apply`.
    fleet.hub_process().terminate();
    shops.iter().for_each(|shop| shop.put(claim("disk")));
    unpicked.1.patch(json!({"spec": {"policy": {"clusterNames": ["another"]}}}));
    let mut alone = naming(&namespace(&narrowed.0.name));
    alone["selectionScope"] = "NamespaceOnly".into();
    narrowed.1.patch(json!({"spec": {"resourceSelectors": [alone]}}));
    fleet.hub_process().start();
    held.0.schedule().becomes("/spec/revisions/0/number", 3);
    held.0.original("PersistentVolumeClaim", "disk").delete();
    held.0.original("ResourceEnvelope", "bad").delete();
    disks.are_released();
}

#[test]
fn an_orphaning_in_a_held_namespace_outlasts_a_restart() {
    let Some(fleet) = fleet() else { return };
    let (shop, placement, _) = stocked(&fleet, "held");
    let web = Kept::new([shop.copy("ConfigMap", "web")]);
    hold(&shop, &placement);
    shop.original("ConfigMap", "web").delete_with("Orphan");
    shop.schedule().becomes("/spec/departures/0/reason", "abandoned");
    fleet.hub_process().terminate();
    shop.original("ResourceEnvelope", "bad").delete();
    fleet.hub_process().start();
    web.are_released();
}

#[test]
fn an_orphaning_that_no_hub_saw_and_a_deleted_crd_release_everything() {
    let Some(fleet) = fleet() else { return };
    // The garbage collector learns of new kinds only now and then.
    let (trial, trial_placement, _) = stocked(&fleet, "trial");
    fleet.hub.apply_in(&trial.name, controlled_by(config_map("garbage", "grey"), &trial_placement.get()));
    trial_placement.delete_with("Foreground");
    trial_placement.disappears();
    assert!(!trial.home().exists());

    let (_, orphaned, orphans) = stocked(&fleet, "orphaned");
    let (_, _, others) = stocked(&fleet, "other");
    let (_, unwitnessed, in_doubt) = stocked(&fleet, "unwitnessed");
    fleet.hub_process().terminate();
    // As for a placement that only version 0.1 has seen.
    fleet
        .hub
        .object("Lease", format!("{HUB_NAMESPACE}/leeway-placement-{}", unwitnessed.uid().as_str().unwrap()))
        .delete();
    unwitnessed.delete();
    orphaned.delete_with("Orphan");
    orphaned.becomes("/metadata/finalizers", json!(["kubernetes-fleet.io/crp-cleanup"]));
    fleet.hub_process().start();
    orphaned.disappears();
    orphans.are_released();
    in_doubt.are_released();

    let definition =
        fleet.hub.object("CustomResourceDefinition", "clusterresourceplacements.placement.kubernetes-fleet.io");
    definition.delete();
    definition.disappears();
    others.are_released();
}

#[test]
fn a_restored_hub_deletes_nothing_by_an_old_request_or_for_want_of_one() {
    let Some(fleet) = fleet() else { return };
    let (shop, placement, _) = stocked(&fleet, "restored");
    let disk = shop.copy("PersistentVolumeClaim", "disk");
    shop.original("PersistentVolumeClaim", "disk").delete();
    disk.disappears();
    let (snapshot, schedule) = (shop.work().get(), shop.schedule().at("/spec"));
    shop.put(deletable(claim("disk")));
    shop.put(config_map("later", "blue"));
    let kept = Kept::new([disk, shop.copy("ConfigMap", "later")]);
    placement.reaches("Applied", "True");

    fleet.hub_process().terminate();
    for newer in [shop.original("PersistentVolumeClaim", "disk"), shop.original("ConfigMap", "later")] {
        newer.delete();
        newer.disappears();
    }
    shop.work()
        .patch(json!({"metadata": {"annotations": snapshot["metadata"]["annotations"]}, "spec": snapshot["spec"]}));
    shop.schedule().patch(json!({"spec": schedule}));
    fleet.hub_process().start();
    kept.are_released();
    shop.put(config_map("web", "green"));
    shop.copy("ConfigMap", "web").becomes("/data/colour", "green");
}

#[test]
fn a_second_hub_is_refused_until_the_member_is_moved_and_the_first_is_refused_from_then_on() {
    let Some(fleet) = fleet() else { return };
    let (shop, _, kept) = stocked(&fleet, "contested");
    let second = Cluster::start("second", ClusterOptions::default());
    second.apply(Ran::of(leeway().arg("crds")).exits(0).out);
    second.create_namespace(HUB_NAMESPACE);
    let join = |flags: &[&str]| {
        let mut command = leeway();
        command.args(["join", "east", "--kubeconfig"]).arg(second.kubeconfig(User::Admin)).args(flags);
        Ran::of(command.arg("--member-kubeconfig").arg(shop.east.kubeconfig(User::Second)))
    };
    join(&[]).exits(2).complains("belongs to another hub").complains("--move");

    // As a restore into a new cluster brings them.
    for object in [fleet.hub.object("Secret", format!("{HUB_NAMESPACE}/east")), fleet.member_cluster("east")] {
        let mut object = object.get();
        ["uid", "resourceVersion", "managedFields"].iter().for_each(|field| object["metadata"][field] = Value::Null);
        second.apply(object);
    }
    let mut command = leeway();
    command.args(["hub", "--kubeconfig"]).arg(second.kubeconfig(User::Leeway));
    let _second_process = Leeway::spawn("second-hub", command);
    second.object("MemberCluster", "east").reports("belongs to another hub");

    join(&["--move"]).exits(0);
    second.object("MemberCluster", "east").reaches("Healthy", "True");
    fleet.member_cluster("east").reports("belongs to another hub");
    shop.copy("ConfigMap", "web").patch(json!({"data": {"colour": "red"}}));
    fleet.placement(&shop.name).delete();
    shop.work().until("it is deleted", |it| it["metadata"]["deletionTimestamp"].is_string());
    shop.copy("ConfigMap", "web").stays("/data/colour", "red");
    kept.check();

    second.object("MemberCluster", "east").delete();
    fleet.member_cluster("east").reaches("Healthy", "True");
}

#[test]
fn a_members_odd_timestamp_stops_nothing_and_its_leaving_spares_others_finalizers() {
    let Some(fleet) = fleet() else { return };
    let (shop, placement, _) = stocked(&fleet, "clock");
    let dev = fleet.join_pull("dev", "");
    heartbeat(&fleet, "dev", "True", "2020-01-01T00:00:00Z");
    placement.patch(json!({"spec": {"policy": {"clusterNames": ["dev", "east"]}}}));
    let work = fleet.work("dev", &shop.name);
    work.appears();
    // In UTC this is before the year 0, which the server would not take back.
    let time = "0000-01-01T00:00:00+23:00";
    let failed =
        json!({"type": "Applied", "status": "False", "reason": "LongAgo", "message": "", "lastTransitionTime": time});
    work.patch_status(json!({"manifestConditions": [{
        "identifier": {"ordinal": 0, "version": "v1", "kind": "Namespace", "name": shop.name},
        "conditions": [failed],
        "driftDetails": {"observationTime": time, "firstDriftedObservedTime": time, "observedInMemberClusterGeneration": 1},
        "diffDetails": {"observationTime": time, "firstDiffedObservedTime": time},
    }]}));
    placement.until("it lists the failure", |it| it["status"].to_string().contains("LongAgo"));

    let time = "9999-12-31T23:59:59Z";
    let said =
        json!({"type": "Applied", "status": "True", "reason": "Said", "message": "", "lastTransitionTime": time});
    work.patch_status(json!({"conditions": [said]}));
    status(&fleet.hub, "text").exits(0).prints("east");
    heartbeat(&fleet, "dev", "False", "9999-12-30T21:59:00Z");
    shop.put(config_map("web", "green"));
    shop.copy("ConfigMap", "web").becomes("/data/colour", "green");

    let theirs = "kubernetes-fleet.io/someone-elses";
    dev.patch(json!({"metadata": {"finalizers": ["kubernetes-fleet.io/membercluster-finalizer", theirs]}}));
    dev.delete();
    dev.becomes("/metadata/finalizers", json!([theirs]));
}

#[test]
fn a_stock_agent_is_never_handed_the_deletion_of_a_volume() {
    let Some(fleet) = fleet() else { return };
    fleet.join_pull("stock", "");
    heartbeat(&fleet, "stock", "True", "2020-01-01T00:00:00Z");
    let shop = Shop::on(&fleet, "stock");
    for object in [claim("disk"), claim("other"), config_map("web", "blue")] {
        shop.put(object);
    }
    let placement = fleet.place(&shop.name, json!({"strategy": at_once()}));
    let work = fleet.work("stock", &shop.name);
    let holds = |work: &Value, name: &str| work["spec"].to_string().contains(&format!(r#""name":"{name}""#));
    work.until("it has the ConfigMap", |it| holds(it, "web"));

    shop.original("PersistentVolumeClaim", "disk").delete();
    shop.original("ConfigMap", "web").delete();
    assert!(holds(&work.until("the ConfigMap has left", |it| !holds(it, "web")), "disk"));
    placement.reports("stock agent would delete it");
    let kept = Kept::new([work]);
    placement.delete();
    placement.disappears();
    kept.check();
}

#[test]
fn a_work_deleted_by_hand_is_written_again_though_its_cluster_is_tainted_by_now() {
    let Some(fleet) = fleet() else { return };
    let shop = Shop::on(&fleet, "tainted");
    fleet.place(&shop.name, json!({})).reaches("Available", "True");
    fleet.member_cluster("east").patch(json!({"spec": {"taints": [{"key": "full", "effect": "NoSchedule"}]}}));
    fleet.member_cluster("east").reaches("Healthy", "True");
    let uid = shop.work().uid();
    shop.work().delete();
    shop.work().until("it is written again", |it| it.is_object() && it["metadata"]["uid"] != uid);
}

#[test]
fn a_status_that_someone_else_gave_a_work_is_put_back() {
    let shop = Shop::shared("status");
    shop.put(config_map("web", "blue"));
    shop.place(json!({})).reaches("Available", "True");
    let work = shop.fleet.work("east", &shop.name);
    work.patch_status(json!({"conditions": [], "manifestConditions": []}));
    work.reaches("Available", "True");
}
