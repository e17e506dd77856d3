//! Revisions, their snapshots and the schedule: what is kept, what users see of it, and what happens when it is lost.

use leeway_tests::{Fleet, HUB_NAMESPACE, Object, consistently, eventually_eq};
use serde_json::{Value, json};

use crate::samples::*;

/// The names of one parent's snapshots, each with a star if it is the latest.
fn snapshots(shop: &Shop, kind: &str, namespace: &str, parent: &str) -> Vec<String> {
    let name = |snapshot: &Value| {
        let metadata = &snapshot["metadata"];
        let is_latest = metadata["labels"]["kubernetes-fleet.io/is-latest-snapshot"] == "true";
        Some(format!("{}{}", metadata["name"].as_str()?.strip_prefix(parent)?, if is_latest { "*" } else { "" }))
    };
    shop.fleet.hub.list(kind, namespace).iter().filter_map(name).collect()
}

/// The Secret of each revision that the schedule keeps, newest first.
fn stored<'a>(shop: &Shop<'a>) -> Vec<Object<'a>> {
    let secret = |revision: &Value| {
        let digest = revision["digest"].as_str().unwrap();
        shop.fleet.hub.object("Secret", format!("{HUB_NAMESPACE}/leeway-revision-{digest}-0"))
    };
    shop.schedule().at("/spec/revisions").as_array().unwrap().iter().map(secret).collect()
}

#[test]
fn main_path_each_edit_is_a_snapshot_and_history_keeps_to_its_limit() {
    let shop = Shop::shared("history");
    shop.put(config_map("web", "first"));
    let spec = json!({"policy": only_east(), "strategy": at_once(), "revisionHistoryLimit": 2});
    let placement = shop.fleet.place(&shop.name, spec);
    placement.reaches("Available", "True");
    let first = stored(&shop).remove(0);
    first.appears();
    for (index, colour) in [(1, "second"), (2, "third")] {
        shop.put(config_map("web", colour));
        placement.becomes("/status/observedResourceIndex", index.to_string());
        // The last two good revisions are kept whatever the limit.
        shop.schedule().becomes("/spec/lastGood", index + 1);
    }
    let resources = || snapshots(&shop, "ClusterResourceSnapshot", "", &shop.name);
    eventually_eq(resources, ["-1-snapshot", "-2-snapshot*"]);
    let latest = shop.fleet.hub.get("ClusterResourceSnapshot", format!("{}-2-snapshot", shop.name));
    assert_eq!(latest["spec"]["selectedResources"][1]["data"]["colour"], "third");
    first.disappears();

    // An override makes a revision, and leaves the objects' snapshot as it is.
    for site in ["a", "b"] {
        shop.put(overriding("ConfigMap", "web", setting("/data/site", site)));
        shop.copy("ConfigMap", "web").becomes("/data/site", site);
    }
    placement.becomes("/status/placementStatuses/0/applicableResourceOverrides/0/name", "web-1");
    eventually_eq(|| snapshots(&shop, "ResourceOverrideSnapshot", &shop.name, "web"), ["-0", "-1*"]);
    assert_eq!(placement.at("/status/observedResourceIndex"), "2");
    assert_eq!(shop.schedule().at("/spec/clusters/east/target/revision"), 5);
    let policy = shop.fleet.hub.get("ClusterSchedulingPolicySnapshot", format!("{}-0", shop.name));
    assert_eq!(policy["status"]["targetClusters"][0]["clusterName"], "east");

    let revisions = stored(&shop);
    placement.delete();
    placement.disappears();
    assert!(!shop.schedule().exists() && resources().is_empty() && !revisions.iter().any(Object::exists));
}

#[test]
fn no_secret_value_is_in_a_snapshot_or_the_schedule() {
    // Each is valid base64 too.
    let values = ["plainAAA", "wrappedA", "overridd"];
    let secret =
        |name, value| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "data": {"key": value}});
    let shop = Shop::shared("hidden");
    shop.put(secret("plain", values[0]));
    shop.put(envelope(&shop.name, "bundle", &[secret("wrapped", values[1])]));
    shop.put(overriding("Secret", "plain", setting("/data/other", values[2])));
    shop.deliver(&[]);
    shop.copy("Secret", "plain").becomes("/data", json!({"key": values[0], "other": values[2]}));
    shop.copy("Secret", "wrapped").becomes("/data/key", values[1]);

    let resources = shop.fleet.hub.object("ClusterResourceSnapshot", format!("{}-0-snapshot", shop.name)).appears();
    let shown =
        json!([resources, shop.original("ResourceOverrideSnapshot", "plain-0").appears(), shop.schedule().get()]);
    let shown = shown.to_string();
    assert!(shown.contains("\"wrapped\"") && shown.contains("/data/other"));
    assert!(!values.iter().any(|value| shown.contains(value)), "{shown}");
}

#[test]
fn a_lost_schedule_or_revision_moves_no_cluster_and_deletes_nothing() {
    let fleet = Fleet::builder().push("east", "").push("west", "").start();
    let shop = Shop::on(&fleet, "lost");
    shop.put(config_map("old", "grey"));
    let (placement, east, west) = shop.halt();
    let old = Kept::new([shop.copy("ConfigMap", "old")]);
    let generations = || ["east", "west"].map(|member| fleet.work(member, &shop.name).at("/metadata/generation"));
    let before = generations();

    fleet.hub_process().terminate();
    stored(&shop).iter().for_each(Object::delete);
    fleet.hub_process().start();
    shop.schedule().becomes("/spec/revisions/0/number", 3);
    stored(&shop)[0].appears();
    consistently("no Work changes", generations, |now| *now == before);
    assert_eq!(shop.schedule().at("/spec/revisions/0/number"), 3);

    fleet.hub_process().terminate();
    shop.schedule().delete();
    shop.original("ConfigMap", "old").delete();
    fleet.hub_process().start();
    old.are_released();
    west.stays(IMAGE, "shop/app:1");
    east.make_available();
    west.becomes(IMAGE, "shop/app:2");
    west.make_available();
    placement.reaches("Available", "True");
}
