//! Availability follows what the member's own controllers report, as the `health` chain reads it.

use leeway_tests::{Fleet, Object, condition, consistently, eventually, has_controllers};
use serde_json::{Value, json};

use crate::samples::*;

/// Waits until the Work says this of an object, while standing in for a kubelet if `pods_run`.
#[track_caller]
fn becomes(shop: &Shop, kind: &str, available: &str, pods_run: bool) {
    let read = || {
        let ready = json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
        for pod in shop.east.names("Pod", &shop.name).iter().filter(|_| pods_run) {
            shop.copy("Pod", pod).try_patch("/status", json!({"status": ready})).ok();
        }
        condition(&shop.work().manifest(kind, "app"), "Available")["status"].take()
    };
    eventually(&format!("{kind} has Available: {available}"), read, |status| status == available);
}

#[test]
fn a_stateful_set_is_available_once_its_pods_run_the_present_version() {
    let Some(shop) = Shop::with_workloads("stateful") else { return };
    shop.put(stateful_set("app", json!({})));
    shop.deliver(&[]);
    becomes(&shop, "StatefulSet", "False", false);
    becomes(&shop, "StatefulSet", "True", true);
    shop.put(with_image(stateful_set("app", json!({})), "shop/app:2"));
    becomes(&shop, "StatefulSet", "False", false);
    becomes(&shop, "StatefulSet", "True", true);
    assert_eq!(shop.copy("Pod", "app-0").at("/spec/containers/0/image"), "shop/app:2");
}

#[test]
fn a_daemon_set_is_available_once_a_pod_runs_on_each_node() {
    let Some(shop) = Shop::with_workloads("daemon") else { return };
    let mut daemon = deployment("app", 1);
    daemon["kind"] = "DaemonSet".into();
    daemon["spec"].as_object_mut().unwrap().remove("replicas");
    daemon["spec"]["template"]["spec"]["tolerations"] = json!([{"operator": "Exists"}]);
    shop.east.apply(json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": shop.name}}));
    shop.put(daemon);
    shop.deliver(&[]);
    shop.copy("DaemonSet", "app").becomes("/status/currentNumberScheduled", 1);
    becomes(&shop, "DaemonSet", "False", false);
    becomes(&shop, "DaemonSet", "True", true);
}

#[test]
fn a_budget_is_available_once_its_controller_has_judged_this_version() {
    let spec = json!({"maxUnavailable": 1, "selector": {"matchLabels": {"app": "app"}}});
    let budget =
        json!({"apiVersion": "policy/v1", "kind": "PodDisruptionBudget", "metadata": {"name": "app"}, "spec": spec});
    let Some(judged) = Shop::with_workloads("budget") else { return };
    for (shop, available) in [(Shop::shared("budget"), "False"), (judged, "True")] {
        shop.put(budget.clone());
        shop.deliver(&[]);
        becomes(&shop, "PodDisruptionBudget", available, false);
    }
}

/// Waits for the Work's own `Available` to have this reason, and a message that ends so.
#[track_caller]
fn is_unavailable(work: &Object, reason: &str, message: &str) {
    let is_so = |it: &Value| it["reason"] == reason && it["message"].as_str().is_some_and(|it| it.ends_with(message));
    eventually(&format!("{work} says {reason}: {message}"), || work.condition("Available"), is_so);
    assert_eq!(work.condition("Available")["status"], "False");
}

const PROGRESSING: &str = "SomeManifestsAreNotAvailable";
const FAILED: &str = "SomeManifestsHaveFailed";

fn gated(name: &str, colour: &str, gate: &str) -> Value {
    labelled(config_map(name, colour), "gate", gate)
}

#[test]
fn a_health_policy_gates_a_rolling_update() {
    let shop = Shop::shared("gated");
    shop.fleet.policy(&shop.name, json!({"module": shop.fleet.module("gate")})).reaches("Ready", "True");
    shop.put(gated("web", "blue", "open"));
    let placement = shop.fleet.place(&shop.name, json!({"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}));
    placement.reaches("Available", "True");
    shop.schedule().becomes("/spec/lastGood", 1);
    let [east, west] = ["east", "west"].map(|member| shop.copy_on(member, "ConfigMap", "web"));

    shop.put(gated("web", "green", "shut"));
    east.becomes("/data/colour", "green");
    is_unavailable(&shop.work(), PROGRESSING, &format!("ConfigMap {}/web: the gate is shut", shop.name));
    let own = condition(&shop.work().manifest("ConfigMap", "web"), "Available");
    assert_eq!([&own["reason"], &own["message"]], ["ManifestNotAvailableYet", "the gate is shut"]);
    placement.reaches_on("west", "RolloutStarted", "False");
    west.stays("/data/colour", "blue");

    shop.put(gated("web", "green", "open"));
    west.becomes("/data/colour", "green");
    placement.reaches("Available", "True");
    // The pull agent runs the policy too.
    shop.fleet.work("west", &shop.name).reports("the gate is open");
}

#[test]
fn a_work_names_a_failed_object_before_one_that_is_progressing() {
    let shop = Shop::shared("blame");
    shop.fleet.policy(&shop.name, json!({"module": shop.fleet.module("gate")})).reaches("Ready", "True");
    for (name, gate) in [("a", "shut"), ("b", "broken"), ("c", "open"), ("d", "shut")] {
        shop.put(gated(name, "blue", gate));
    }
    shop.deliver(&[]);
    let message = format!("ConfigMap {}/b: the gate is broken (and 2 more objects)", shop.name);
    is_unavailable(&shop.work(), FAILED, &message);
    let own = condition(&shop.work().manifest("ConfigMap", "b"), "Available");
    assert_eq!([&own["status"], &own["reason"], &own["message"]], ["False", "ManifestFailed", "the gate is broken"]);
    eventually("it is an event", || shop.events(FAILED), |events| events.contains(&message));
}

#[test]
fn a_shadow_health_policy_says_what_it_would_call_an_object_and_gates_nothing() {
    let shop = Shop::shared("shadow-health");
    shop.put(gated("same", "blue", "open"));
    shop.put(config_map("web", "blue"));
    let placement = shop.deliver(&[]);
    let policy = shop.fleet.policy(&shop.name, json!({"module": shop.fleet.module("gate"), "mode": "Shadow"}));
    shop.work().until("names the policy", |work| work["metadata"]["annotations"].to_string().contains("Shadow"));

    shop.copy("ConfigMap", "web").patch(json!({"metadata": {"labels": {"gate": "broken"}}}));
    let shadow = policy.becomes("/status/shadow/objects", 1)["status"]["shadow"].take();
    assert_eq!(shadow["samples"][0]["change"], "would call it failed, not ready: the gate is broken");
    placement.reaches("Available", "True");
    assert_eq!(shop.work().condition("Available")["reason"], "AllManifestsAvailable");
}

#[test]
fn a_health_policy_that_traps_or_is_not_loaded_keeps_no_object_from_being_repaired() {
    let fleet = Fleet::builder().pull("east", "").start();
    let shop = Shop::on(&fleet, "broken-health");
    let policy = fleet.policy(&shop.name, json!({"module": fleet.module("gate")}));
    policy.reaches("Ready", "True");
    shop.put(gated("web", "blue", "unheard-of"));
    shop.deliver(&[]);
    let web = shop.copy("ConfigMap", "web");
    let is_repaired_and_unavailable = |cause: &str| {
        shop.work().reports(&format!("policy {} {cause}", shop.name));
        web.patch(json!({"data": {"colour": "red"}}));
        web.becomes("/data/colour", "blue");
        let available = shop.work().reaches("Available", PROGRESSING);
        assert!(available["message"].as_str().unwrap().contains(cause), "{available}");
    };
    is_repaired_and_unavailable("trapped");
    shop.work().reports("there is no gate unheard-of");

    // With the hub away, the Work comes to name a module that was never stored.
    fleet.hub_process().terminate();
    let named = shop.work().at("/metadata/annotations/leeway.dev~1policies");
    let digest = policy.at("/status/active/module");
    let missing = named.as_str().unwrap().replace(digest.as_str().unwrap(), &format!("sha256:{}", "0".repeat(64)));
    shop.work().patch(json!({"metadata": {"annotations": {"leeway.dev/policies": missing}}}));
    is_repaired_and_unavailable("is not loaded");
}

#[test]
fn health_is_asked_only_when_the_object_changes_or_the_policy_asked_for_it() {
    let fleet = Fleet::builder().push("east", "").start();
    let shop = Shop::on(&fleet, "cheap");
    let policy = |settings: Value| {
        let resources = json!([{"group": "", "kind": "ConfigMap"}]);
        let spec = json!({"module": fleet.module("gate"), "settings": settings, "match": {"resources": resources}});
        fleet.policy(&shop.name, spec).reaches("Ready", "True");
    };
    policy(json!({}));
    shop.put(gated("web", "blue", "open"));
    shop.put(deployment("app", 1));
    shop.deliver(&[]);
    let app = shop.copy("Deployment", "app");
    let labels = [&format!("policy=\"{}\"", shop.name), "hook=\"health\""];
    let calls = || fleet.hub_process().metric("leeway_policy_calls_total", &labels);
    let before = calls();
    assert!(before > 0.0);
    app.make_available();
    shop.work().reaches("Available", "True");
    assert_eq!(calls(), before);

    let opens_at = jiff::Timestamp::now().as_second() + 10;
    policy(json!({"opensAt": opens_at}));
    is_unavailable(&shop.work(), PROGRESSING, "it is too early");
    shop.work().reaches("Available", "True");
    assert!(jiff::Timestamp::now().as_second() >= opens_at);
}

#[test]
fn a_failed_job_has_still_failed_after_it_is_cleaned_up_and_the_hub_restarts() {
    if !has_controllers() {
        return;
    }
    let fleet = Fleet::builder().push("east", "").workloads().start();
    let shop = Shop::on(&fleet, "failed-job");
    let migration = |image: &str| {
        let pod = json!({"spec": {"restartPolicy": "Never", "containers": [{"name": "run", "image": image}]}});
        let spec = json!({"backoffLimit": 0, "template": pod});
        let job = json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "migrate"}, "spec": spec});
        envelope(&shop.name, "jobs", &[job])
    };
    let end_pods = |phase: &str| {
        let pods = eventually("a pod is made", || shop.east.names("Pod", &shop.name), |pods| !pods.is_empty());
        pods.iter().for_each(|pod| drop(shop.copy("Pod", pod).patch_status(json!({"phase": phase}))));
    };
    shop.put(migration("run:1"));
    let (placement, job) = (shop.deliver(&[]), shop.copy("Job", "migrate"));
    let is_its = |work: &Value| work["spec"]["workload"].to_string().contains("migrate");
    let works = fleet.hub.list("Work", "fleet-member-east");
    let name = works.iter().find(|work| is_its(work)).unwrap()["metadata"]["name"].as_str().unwrap();
    let work = fleet.hub.object("Work", format!("fleet-member-east/{name}"));
    is_unavailable(&work, PROGRESSING, "it is running (pods: 1 active, 0 succeeded, 0 failed)");

    end_pods("Failed");
    let cause = "BackoffLimitExceeded: Job has reached the specified backoff limit";
    is_unavailable(&work, FAILED, cause);
    placement.reaches("Available", "False");
    job.until("has ended", |job| condition(&job["status"], "Failed")["status"] == "True");
    job.delete_with("Background");
    work.reports("the Job has finished");
    fleet.hub_process().terminate();
    work.patch_status(json!({"conditions": []}));
    fleet.hub_process().start();
    is_unavailable(&work, FAILED, cause);
    assert!(!job.exists());

    eventually("its pod is collected", || shop.east.names("Pod", &shop.name), Vec::is_empty);
    shop.put(migration("run:2"));
    end_pods("Succeeded");
    work.reaches("Available", "AllManifestsAvailable");
}

fn with_deadline(image: &str, seconds: u32) -> Value {
    let mut deployment = with_image(deployment("app", 1), image);
    deployment["spec"]["progressDeadlineSeconds"] = seconds.into();
    deployment
}

#[test]
fn a_deployment_fails_when_its_controller_says_that_the_deadline_has_passed() {
    let Some(shop) = Shop::with_workloads("deadline") else { return };
    shop.put(with_deadline("shop/app:1", 600));
    shop.deliver(&[]);
    becomes(&shop, "Deployment", "True", true);
    shop.put(with_deadline("shop/app:2", 2));
    is_unavailable(&shop.work(), FAILED, "has timed out progressing");
    shop.work().reports("ProgressDeadlineExceeded: ReplicaSet \"app-");
    shop.put(with_deadline("shop/app:1", 600));
    becomes(&shop, "Deployment", "True", false);
}

#[test]
fn a_deadline_that_the_previous_revision_passed_does_not_fail_the_next() {
    let shop = Shop::shared("stale-deadline");
    shop.put(with_deadline("shop/app:1", 600));
    shop.deliver(&[]);
    let app = shop.copy("Deployment", "app");
    let exceeded = json!({"type": "Progressing", "status": "False", "reason": "ProgressDeadlineExceeded"});
    app.patch_status(json!({"observedGeneration": 1, "conditions": [exceeded]}));
    is_unavailable(&shop.work(), FAILED, "ProgressDeadlineExceeded");

    // As the controller leaves it until it sees progress.
    let observe = |image: &str, seconds| {
        shop.put(with_deadline(image, seconds));
        let generation = app.becomes(IMAGE, image)["metadata"]["generation"].take();
        app.patch_status(json!({"observedGeneration": generation}));
    };
    observe("shop/app:2", 600);
    is_unavailable(&shop.work(), PROGRESSING, "0 of 1 replicas are updated");
    consistently("it has not failed", || shop.work().condition("Available"), |it| it["reason"] == PROGRESSING);
    // With no progress in a whole deadline of its own it has, though the object has not changed again.
    observe("shop/app:3", 3);
    is_unavailable(&shop.work(), FAILED, "ProgressDeadlineExceeded");
}
