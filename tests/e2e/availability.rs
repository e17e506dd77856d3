//! Availability follows what the member's own controllers report.

use leeway_tests::{condition, eventually};
use serde_json::json;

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
