//! `reportBackStrategy.type: Mirror`.

use std::thread;
use std::time::{Duration, Instant};

use leeway_tests::{Fleet, Object, consistently, eventually, eventually_eq, unique};
use serde_json::{Value, json};

use crate::samples::*;

const REDACTED: &str = "(redacted for security reasons)";

/// Defines a kind with a status on the hub and every member, and puts objects of it in the namespace.
fn put_widgets(shop: &Shop, kind: &str, names: &[&str]) {
    let definition = with_status(crd(&format!("{}.example", shop.name), kind, "Namespaced"));
    shop.fleet.members().iter().chain([&shop.fleet.hub]).for_each(|cluster| cluster.apply(&definition));
    names.iter().for_each(|name| shop.put(custom(&definition, name)));
}

fn secret(value: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "db"}, "stringData": {"password": value}})
}

fn reported(work: &Object, kind: &str, name: &str) -> Value {
    work.manifest(kind, name)["backReportedStatus"]["observedStatus"].take()
}

fn on(member: &str) -> Value {
    json!({"placementType": "PickFixed", "clusterNames": [member]})
}

/// How often Leeway has written to the hub's objects of this resource whose name starts so.
fn writes_to(fleet: &Fleet, resource: &str, name: &str) -> usize {
    let is_to_it = |write: &&Value| {
        let target = &write["objectRef"];
        target["resource"] == resource && target["name"].as_str().is_some_and(|it| it.starts_with(name))
    };
    fleet.hub.writes().iter().filter(is_to_it).count()
}

#[test]
fn main_path_statuses_reach_the_works_without_secrets_and_without_a_rollout() {
    let shop = Shop::shared("reported");
    put_widgets(&shop, "Echo", &["one"]);
    shop.put(secret("mark-on-hub-4f7a"));
    let placement = shop.fleet.place(&shop.name, json!({"strategy": at_once()}));
    placement.reaches("Available", "True");
    let members = ["east", "west"];
    for member in members {
        shop.copy_on(member, "Secret", "db").patch(json!({"stringData": {"generated": "mark-on-member-8c2e"}}));
        let status = json!({"site": member, "url": "db://app:mark-on-hub-4f7a@db", "key": "mark-on-member-8c2e"});
        shop.copy_on(member, "Echo", "one").patch_status(status);
    }
    let untouched = || {
        let of = |member| {
            let work = shop.fleet.work(member, &shop.name);
            [work.at("/spec"), work.at("/metadata/generation"), shop.copy_on(member, "Echo", "one").at("/metadata")]
        };
        (members.map(of), shop.schedule().at("/spec/revisions/0/number"))
    };
    let before = untouched();

    // A paused rollout lets nothing new through.
    placement.patch(json!({"metadata": {"annotations": {"leeway.dev/paused": "true"}}}));
    placement.patch(json!({"spec": {"strategy": mirroring("WorkAPI")}}));
    placement.reaches("StatusReported", "True");
    for member in members {
        let observed = reported(&shop.fleet.work(member, &shop.name), "Echo", "one");
        assert_eq!(observed["kind"], "Echo");
        assert_eq!(observed["status"], json!({"site": member, "url": REDACTED, "key": REDACTED}));
    }
    assert!(shop.original("Echo", "one").at("/status").is_null());

    placement.patch(json!({"spec": {"strategy": {"reportBackStrategy": null}}}));
    for member in members {
        let work = shop.fleet.work(member, &shop.name);
        work.until("reports no status", |it| !it["status"].to_string().contains("Reported"));
    }
    placement.until("has no such condition", |it| !it["status"].to_string().contains("StatusReported"));
    assert_eq!(untouched(), before);
}

#[test]
fn a_busy_status_is_reported_now_and_then_and_a_large_one_is_left_out() {
    let shop = Shop::shared("busy");
    let fleet = shop.fleet;
    put_widgets(&shop, "Gauge", &["busy", "large", "larger"]);
    let placement = shop.place(mirroring("WorkAPI"));
    placement.reaches("StatusReported", "True");
    placement.reaches("Progressing", "Complete");
    let counts = || ["works", "clusterresourceplacements"].map(|resource| writes_to(fleet, resource, &shop.name));
    let (before, started) = (counts(), Instant::now());
    for count in 1..=60 {
        shop.copy("Gauge", "busy").patch_status(json!({"count": count}));
        thread::sleep(Duration::from_millis(20));
    }
    eventually_eq(|| reported(&shop.work(), "Gauge", "busy")["status"]["count"].take(), 60);
    let after = counts();
    assert!(after[0] - before[0] <= 1 + started.elapsed().as_secs() as usize / 5, "{before:?} {after:?}");
    assert_eq!(after[1], before[1]);

    // Each of these characters takes six bytes in etcd.
    shop.copy("Gauge", "large").patch_status(json!({"text": "<".repeat(110_000)}));
    shop.copy("Gauge", "larger").patch_status(json!({"text": "<".repeat(140_000)}));
    let said = placement.reaches("StatusReported", "Oversized");
    assert!(said["message"].as_str().unwrap().ends_with(&format!("Gauge {}/larger", shop.name)), "{said}");
    assert!(reported(&shop.work(), "Gauge", "larger").is_null());
    assert_eq!(reported(&shop.work(), "Gauge", "large")["status"]["text"].as_str().map(str::len), Some(110_000));
    assert_eq!(placement.condition("Available")["status"], "True");
}

#[test]
fn main_path_the_hubs_object_gets_the_members_status_in_its_own_generations() {
    for (member, kind) in [("east", "Pushed"), ("west", "Pulled")] {
        let shop = Shop::shared("original");
        put_widgets(&shop, kind, &["one"]);
        let (original, copy) = (shop.original(kind, "one"), shop.copy_on(member, kind, "one"));
        (1..=3).for_each(|size| drop(original.patch(json!({"spec": {"size": size}}))));
        let spec = json!({"policy": on(member), "strategy": mirroring("OriginalResource")});
        let placement = shop.fleet.place(&shop.name, spec);
        let status = |generation: i64| {
            let ready = json!({"type": "Ready", "status": "True", "observedGeneration": generation});
            json!({"observedGeneration": generation, "conditions": [ready]})
        };
        copy.becomes("/metadata/generation", 1);
        let revision = shop.schedule().at("/spec/revisions/0/number");
        copy.patch_status(status(1));
        original.becomes("/status", status(4));
        placement.reaches("StatusMirrored", "True");
        shop.schedule().stays("/spec/revisions/0/number", revision);

        // The member's controller has not seen the edit, so the status must not say that it has.
        original.patch(json!({"spec": {"size": 4}}));
        copy.becomes("/metadata/generation", 2);
        copy.patch_status(json!({"seen": true}));
        assert_eq!(original.becomes("/status/seen", true)["status"]["observedGeneration"], 4);
        copy.patch_status(status(2));
        original.becomes("/status/conditions/0/observedGeneration", 5);

        if member == "east" {
            placement.patch(json!({"spec": {"strategy": mirroring("WorkAPI")}}));
            placement.until("has cleared it", |it| !it["status"].to_string().contains("StatusMirrored"));
            assert!(original.at("/status").is_null());
        } else {
            placement.delete();
            original.becomes("/status", Value::Null);
        }
    }
}

#[test]
fn an_object_that_runs_nowhere_loses_its_mirrored_status() {
    let shop = Shop::shared("nowhere");
    put_widgets(&shop, "Idle", &["one"]);
    let policy = json!({"placementType": "PickN", "numberOfClusters": 1});
    let placement = shop.fleet.place(&shop.name, json!({"policy": policy, "strategy": mirroring("OriginalResource")}));
    shop.copy_on("west", "Idle", "one").appears();
    shop.copy_on("west", "Idle", "one").patch_status(json!({"ready": true}));
    shop.original("Idle", "one").becomes("/status/ready", true);
    placement.patch(json!({"spec": {"policy": {"numberOfClusters": 0}}}));
    shop.original("Idle", "one").becomes("/status", Value::Null);
}

#[test]
fn statuses_are_withheld_beside_more_secret_values_than_can_be_looked_for() {
    let shop = Shop::shared("crowded");
    put_widgets(&shop, "Quoter", &["one"]);
    let placement = shop.place(mirroring("WorkAPI"));
    shop.copy("Quoter", "one").appears();
    shop.copy("Quoter", "one").patch_status(json!({"quote": "value-1999"}));
    eventually_eq(|| reported(&shop.work(), "Quoter", "one")["status"]["quote"].take(), "value-1999");
    let mut crowded = secret("first");
    crowded["stringData"] = (0..2000).map(|number| (format!("k{number}"), format!("value-{number}"))).collect();
    shop.put(crowded);
    assert!(placement.reaches("StatusReported", "Oversized").to_string().contains("too many values"));
    assert!(reported(&shop.work(), "Quoter", "one").is_null());
}

#[test]
fn a_status_that_the_hubs_own_controller_writes_is_left_to_it() {
    let Some(shop) = Shop::with_workloads("contested") else { return };
    shop.put(deployment("app", 1));
    let original = shop.original("Deployment", "app");
    original.becomes("/status/observedGeneration", 1);
    let said = shop.place(mirroring("OriginalResource")).reaches("StatusMirrored", "StatusOwnedOnHub");
    assert!(said["message"].as_str().unwrap().contains("/app: kube-controller-manager writes"), "{said}");
    assert_eq!(reported(&shop.work(), "Deployment", "app")["kind"], "Deployment");
    assert!(!original.at("/metadata/managedFields").to_string().contains("leeway"));
}

/// An object that is created empty has no `managedFields` to tell who writes its status.
#[test]
fn a_status_that_is_overwritten_twice_is_left_alone() {
    let shop = Shop::shared("undone");
    put_widgets(&shop, "Fought", &["one"]);
    let placement = shop.place(mirroring("OriginalResource"));
    shop.copy("Fought", "one").appears();
    shop.copy("Fought", "one").patch_status(json!({"by": "member"}));
    let original = shop.original("Fought", "one");
    for _ in 0..2 {
        original.becomes("/status/by", "member");
        assert!(original.patch_status(json!({"by": "hub"}))["metadata"]["managedFields"].is_null());
    }
    placement.reaches("StatusMirrored", "StatusOwnedOnHub");
    assert_eq!(original.at("/status/by"), "hub");
}

/// The test is the member's agent, and as far as the hub can tell a stock one.
#[test]
fn a_member_reaches_only_the_status_of_what_it_was_given() {
    let fleet = Fleet::builder().start();
    let name = "liar";
    fleet.join_pull(name, "");
    let now =
        fleet.hub.object("Namespace", format!("fleet-member-{name}")).appears()["metadata"]["creationTimestamp"].take();
    let holds = |kind: &str, generation: &Value| json!({"type": kind, "status": "True", "reason": kind, "message": "", "observedGeneration": generation, "lastTransitionTime": now});
    let registration = fleet.hub.object("InternalMemberCluster", format!("fleet-member-{name}/{name}"));
    let generation = registration.appears()["metadata"]["generation"].take();
    let conditions = [holds("Joined", &generation), holds("Healthy", &generation)];
    registration.patch_status(
        json!({"agentStatus": [{"type": "MemberAgent", "conditions": conditions, "lastReceivedHeartbeat": now}]}),
    );

    let (shop, victim) = (fleet.namespace("shop"), fleet.namespace("victim"));
    let quota = json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": {"name": "app"}});
    for object in [deployment("app", 1), quota, secret("mark-on-hub-4f7a")] {
        fleet.hub.apply_in(&shop, object);
    }
    fleet.hub.apply_in(&victim, deployment("app", 1));
    let placement = fleet.place(&shop, json!({"policy": on(name), "strategy": mirroring("OriginalResource")}));
    let work = fleet.work(name, &shop);
    work.becomes("/spec/reportBackStrategy/type", "Mirror");

    let report = |replicas: i64| {
        let entry = |api_version: &str, kind: &str, namespace: &str, name: &str, status: Value| {
            let group = api_version.split_once('/').map_or("", |(group, _)| group);
            let observed = json!({"apiVersion": api_version, "kind": kind, "status": status});
            json!({
                "identifier": {"ordinal": 0, "group": group, "version": "v1", "kind": kind, "namespace": namespace, "name": name},
                "conditions": [holds("Applied", &json!(1))],
                "backReportedStatus": {"observationTime": now, "observedStatus": observed},
            })
        };
        let quoting = json!([{"type": "Available", "status": "False", "message": "mark-on-hub-4f7a is wrong"}]);
        let entries = [
            entry("apps/v1", "Deployment", &shop, "app", json!({"replicas": replicas, "conditions": quoting})),
            entry("apps/v1", "Deployment", &victim, "app", json!({"replicas": replicas})),
            entry("v1", "ResourceQuota", &shop, "app", json!({"hard": {"pods": "0"}})),
            entry("v1", "Namespace", "", &shop, json!({"phase": "Active", "conditions": quoting})),
        ];
        let applied = holds("Applied", &work.at("/metadata/generation"));
        work.patch_status(json!({"conditions": [applied], "manifestConditions": entries}));
    };
    report(2);
    let original = fleet.hub.object("Deployment", format!("{shop}/app"));
    assert_eq!(original.becomes("/status/replicas", 2)["status"]["conditions"][0]["message"], REDACTED);
    placement.reaches("StatusMirrored", "True");
    assert_eq!(fleet.hub.object("Deployment", format!("{victim}/app")).at("/status"), json!({}));
    assert_eq!(fleet.hub.object("ResourceQuota", format!("{shop}/app")).at("/status"), json!({}));
    assert_eq!(fleet.hub.object("Namespace", &shop).at("/status"), json!({"phase": "Active"}));

    report(-1);
    assert!(placement.reaches("StatusMirrored", "MirrorFailed").to_string().contains("status.replicas"));

    // The member still has the earlier version.
    placement.patch(json!({"metadata": {"annotations": {"leeway.dev/paused": "true"}}}));
    placement.reaches("Paused", "True");
    original.patch(json!({"spec": {"replicas": 5}}));
    report(5);
    eventually("it waits", || placement.condition("StatusMirrored").to_string(), |it| it.contains("not reported on"));
    consistently("the status stays", || original.at("/status/replicas"), |replicas| *replicas == 2);

    // What a process that has ended wrote is cleared too.
    fleet.hub_process().terminate();
    placement.patch(json!({"spec": {"strategy": {"reportBackStrategy": null}}}));
    let _hub = fleet.spawn_hub(&[]);
    original.becomes("/status", json!({}));
    work.becomes("/spec/reportBackStrategy", Value::Null);
}

#[test]
fn an_agent_honours_the_field_of_a_stock_hubs_work() {
    let (fleet, name) = (Fleet::shared(), unique("stock"));
    let spec = json!({"workload": {"manifests": [namespace(&name)]}, "reportBackStrategy": {"type": "Mirror", "destination": "WorkAPI"}});
    let work = json!({"apiVersion": PLACEMENT_API, "kind": "Work", "metadata": {"name": name}, "spec": spec});
    fleet.hub.apply_in("fleet-member-west", work);
    let work = fleet.hub.object("Work", format!("fleet-member-west/{name}"));
    work.reaches("Applied", "True");
    assert_eq!(reported(&work, "Namespace", &name)["status"], json!({"phase": "Active"}));
}
