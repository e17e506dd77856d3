//! Today's hub and applier take over from what version 0.1 stored.
//!
//! `stored-by-0.1.json` is a fleet as that version left it, read from real API servers. It has a placement under
//! `IfNotDrifted` with held drift in a ConfigMap and a Deployment, data with owner references, and hub by-products.
//! `halted-by-0.1.json` has a rollout that stopped after `east`. Its generations are renumbered to end at 1, which is
//! what a restored object gets. `secret-by-0.1.json` has a Secret with a mark of Argo CD's, and with held drift on both members.

use leeway_tests::{Cluster, Fleet, HUB_NAMESPACE, has_controllers};
use serde_json::{Value, json};

use crate::samples::*;
use crate::sealing::is_resealed;

/// Creates the objects in order. Each gets a new UID, which those after it then use.
fn restore(cluster: &Cluster, objects: &Value, uids: &mut Vec<(String, String)>) {
    for stored in objects.as_array().unwrap() {
        let text = uids.iter().fold(stored.to_string(), |text, (old, new)| text.replace(old, new));
        let mut object: Value = text.parse().unwrap();
        let old_uid = object["metadata"]["uid"].take();
        let restored = cluster.create(&object);
        uids.push((old_uid.as_str().unwrap().to_owned(), restored.uid().as_str().unwrap().to_owned()));
        if object["status"].is_object() {
            restored.patch_status(object["status"].take());
        }
    }
}

#[test]
fn an_upgrade_deletes_nothing_restarts_nothing_and_keeps_held_drift() {
    if !has_controllers() {
        return;
    }
    let fleet = Fleet::builder().push("east", "").workloads().idle().start();
    let shop = Shop { fleet: &fleet, east: fleet.member("east"), name: "shop".into() };
    let (stored, mut uids) = (include_str!("stored-by-0.1.json").parse::<Value>().unwrap(), Vec::new());
    shop.east.apply(leeway_tests::Ran::of(leeway_tests::leeway().args(["crds", "--only", "member"])).exits(0).out);
    restore(&fleet.hub, &stored["hub"], &mut uids);
    restore(shop.east, &stored["member"], &mut uids);
    let mut clone = claim("clone");
    clone["metadata"]["ownerReferences"] = shop.copy("PersistentVolumeClaim", "disk").at("/metadata/ownerReferences");
    shop.plant(clone);
    let (settings, web) = (shop.copy("ConfigMap", "settings"), shop.copy("Deployment", "web"));
    let data = [shop.home(), shop.copy("PersistentVolumeClaim", "disk")];
    let byproducts = Kept::new([shop.copy("ConfigMap", "child"), shop.copy("Secret", "sh.helm.release.v1.app.v1")]);
    let only_data = Kept::new(data.iter().cloned().chain([shop.copy("PersistentVolumeClaim", "clone")]));
    let (kept, spec) = (Kept::new(data.iter().chain([&settings, &web]).cloned()), web.at("/spec"));

    let _hub = fleet.spawn_hub(&[]);
    byproducts.are_released();
    // What an agent that is not yet upgraded reads.
    let reasons: Value =
        shop.work().at("/metadata/annotations/leeway.dev~1removals").as_str().unwrap().parse().unwrap();
    assert_eq!(reasons.as_object().unwrap().values().collect::<Vec<_>>(), ["abandoned"; 2]);
    for object in &data {
        let metadata = object.becomes("/metadata/ownerReferences", Value::Null)["metadata"].take();
        assert_eq!(metadata["annotations"]["leeway.dev/origin"], "created");
    }
    settings.patch(json!({"data": {"mode": "hotter"}}));
    fleet.placement("shop").reports("hotter");
    shop.verdict("web", "FoundDrifts");
    web.stays("/spec", spec.clone());
    kept.check();

    // A real edit is a new version, and brings today's stripping along.
    shop.original("ConfigMap", "settings").patch(json!({"data": {"mode": "b"}}));
    assert!(!settings.becomes("/data/mode", "b").to_string().contains("argocd"));
    web.stays("/spec", spec);
    let applied_work = shop.east.object("AppliedWork", "shop-work");
    shop.plant(controlled_by(config_map("garbage", "grey"), &applied_work.get()));
    applied_work.delete_with("Foreground");
    shop.copy("ConfigMap", "garbage").disappears();
    only_data.check();
}

#[test]
fn an_upgrade_in_a_halted_rollout_moves_no_cluster_and_the_rollout_then_goes_on() {
    let fleet = Fleet::builder().push("east", "").push("west", "").idle().start();
    let shop = Shop { fleet: &fleet, east: fleet.member("east"), name: "shop".into() };
    let (stored, mut uids) = (include_str!("halted-by-0.1.json").parse::<Value>().unwrap(), Vec::new());
    restore(&fleet.hub, &stored["hub"], &mut uids);
    for member in fleet.members() {
        member.apply(leeway_tests::Ran::of(leeway_tests::leeway().args(["crds", "--only", "member"])).exits(0).out);
        restore(member, &stored[&member.name], &mut uids);
    }
    let [east, west] = ["east", "west"].map(|member| shop.copy_on(member, "Deployment", "app"));

    let _hub = fleet.spawn_hub(&[]);
    shop.schedule().becomes("/spec/clusters/east/target/revision", 1);
    fleet.placement("shop").reaches_on("west", "RolloutStarted", "False");
    for (member, app) in [("east", &east), ("west", &west)] {
        fleet.work(member, "shop").stays("/metadata/generation", 1);
        assert_eq!(app.at("/metadata/generation"), 1);
    }
    assert_eq!([east.at(IMAGE), west.at(IMAGE)], ["shop/app:2", "shop/app:1"]);
    east.make_available();
    west.becomes(IMAGE, "shop/app:2");
}

#[test]
fn an_upgrade_seals_existing_works_and_writes_no_secret_on_a_member() {
    let fleet = Fleet::builder().push("east", "").pull("west", "").idle().start();
    let (stored, mut uids) = (include_str!("secret-by-0.1.json").parse::<Value>().unwrap(), Vec::new());
    restore(&fleet.hub, &stored["hub"], &mut uids);
    for member in fleet.members() {
        member.apply(leeway_tests::Ran::of(leeway_tests::leeway().args(["crds", "--only", "member"])).exits(0).out);
        restore(member, &stored[&member.name], &mut uids);
    }
    let works = ["east", "west"].map(|member| fleet.work(member, "shop"));
    let secrets = || fleet.members().iter().map(|member| member.get("Secret", "shop/db")).collect::<Vec<_>>();
    let before = secrets();

    let hub = fleet.spawn_hub(&[]);
    fleet.hub.object("RoleBinding", "fleet-member-west/leeway-agent").appears();
    let _agent = fleet.spawn_agent("west", &[]);
    let seals = works.each_ref().map(|work| is_resealed(work, &Value::Null, "FoundDrifts"));
    assert_eq!(secrets(), before);

    // The hub can then no longer read the manifests that it inherited.
    fleet.hub.object("PlacementSchedule", "crp-shop").becomes("/spec/clusters/west/target/revision", 1);
    hub.terminate();
    fleet.hub.object("Secret", format!("{HUB_NAMESPACE}/leeway-hub-key")).delete();
    hub.start();
    for (work, seal) in works.iter().zip(&seals) {
        is_resealed(work, seal, "FoundDrifts");
    }
    assert_eq!(secrets(), before);
}
