//! The hub reports what `leeway render` warns of.

use leeway_tests::{Object, eventually};
use serde_json::{Value, json};

use crate::samples::*;

/// Waits for the warning in the placement's condition, in `leeway status`, and as an event on the object at fault.
#[track_caller]
fn is_reported(shop: &Shop, at_fault: &Object, warning: &str) {
    let has_it = |it: &Value| it["message"].as_str().is_some_and(|message| message.contains(warning));
    eventually(warning, || shop.fleet.placement(&shop.name).condition("Warnings"), has_it);
    status_shows(&shop.fleet.hub, warning);
    let its_events = || {
        let (events, uid) = (shop.fleet.hub.list("Event", ""), at_fault.uid());
        events.into_iter().filter(|event| event["involvedObject"]["uid"] == uid).collect::<Vec<_>>()
    };
    eventually("it has an event", its_events, |events| events.iter().any(has_it));
}

#[test]
fn a_mistaken_override_is_reported_until_it_is_mended() {
    let shop = Shop::shared("mistaken");
    shop.put(config_map("web", "blue"));
    let (placement, at_fault) = (shop.deliver(&[]), shop.original("ResourceOverride", "web"));
    let right = overriding("ConfigMap", "web", setting("/data/site", "${MEMBER-CLUSTER-LABEL-KEY-region}"));
    for (part, mistake, warning) in [
        (r#""name":"web","version""#, r#""name":"wbe","version""#, "is not among the selected objects"),
        (r#""version":"v1""#, r#""version":"v2""#, "at version v2, but that has version v1"),
        (r#""clusterSelector":{"clusterSelectorTerms":[]},"#, "", "rule 1 has no clusterSelector"),
        ("LABEL-KEY-region", "LABEL-region", "has a misspelt variable"),
    ] {
        shop.put(right.to_string().replace(part, mistake).parse().unwrap());
        is_reported(&shop, &at_fault, warning);
        placement.reaches("Available", "True");
    }
    shop.put(right);
    eventually("the warning goes", || placement.condition("Warnings"), Value::is_null);
}

#[test]
fn a_policy_that_matches_no_kind_and_a_selector_that_finds_nothing_are_reported() {
    let shop = Shop::shared("idle");
    shop.put(deployment("app", 1));
    let spec = json!({"module": "builtin:safe-takeover", "match": {"resources": [{"kind": "Deployments"}]}});
    let policy = shop.fleet.policy(&shop.name, spec);
    let placement = shop.deliver(&[&namespace("misspelt")]);
    is_reported(&shop, &policy, "no selected object is of a kind in match.resources");
    is_reported(&shop, &placement, "it selects nothing as Namespace misspelt");
}

#[test]
fn what_a_user_wrote_and_is_never_selected_is_reported_and_what_controllers_wrote_is_not() {
    let Some(shop) = Shop::with_workloads("by-hand") else { return };
    let service = |name: &str, selector: Value| json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": {"selector": selector, "ports": [{"port": 80}]}});
    shop.put(service("app", json!({"app": "app"})));
    shop.put(service("db", Value::Null));
    shop.original("Endpoints", "app").appears();
    let subsets = json!([{"addresses": [{"ip": "192.0.2.1"}], "ports": [{"port": 80}]}]);
    let slice = json!({"apiVersion": "discovery.k8s.io/v1", "kind": "EndpointSlice", "metadata": {"name": "db-1"}, "addressType": "IPv4", "endpoints": [{"addresses": ["192.0.2.1"]}]});
    let token = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "token"}, "type": "kubernetes.io/service-account-token"});
    let by_hand = [
        json!({"apiVersion": "v1", "kind": "Endpoints", "metadata": {"name": "db"}, "subsets": subsets}),
        json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "default"}, "imagePullSecrets": [{"name": "registry"}]}),
        labelled(slice, "endpointslice.kubernetes.io/managed-by", "staff"),
        annotated(token, "kubernetes.io/service-account.name", "default"),
    ];
    by_hand.iter().for_each(|object| shop.put(object.clone()));
    let placement = shop.deliver(&[]);
    for object in &by_hand {
        let (kind, name) = (object["kind"].as_str().unwrap(), object["metadata"]["name"].as_str().unwrap());
        is_reported(&shop, &shop.original(kind, name), &format!("{kind} {}/{name} is not placed", shop.name));
    }
    assert_eq!(placement.condition("Warnings")["message"].as_str().unwrap().lines().count(), by_hand.len());
    assert!(!shop.copy("Endpoints", "db").exists());

    shop.put(envelope(&shop.name, "by-hand", &by_hand));
    shop.copy("Endpoints", "db").becomes("/subsets/0/addresses/0/ip", "192.0.2.1");
    shop.copy("ServiceAccount", "default").becomes("/imagePullSecrets/0/name", "registry");
    eventually("the warnings go", || placement.condition("Warnings"), Value::is_null);
}

#[test]
fn a_warning_that_concerns_no_placement_is_in_status() {
    let shop = Shop::shared("stray");
    shop.fleet.policy(&shop.name, json!({"module": "builtin:safe-takeover"}));
    status_shows(&shop.fleet.hub, &format!("WasmPolicy {} reaches nothing: no placement matches", shop.name));
}
