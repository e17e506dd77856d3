use leeway_sdk::drift::Request;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::differences;
use crate::fallback;

fn paths(desired: &Value, live: &Value, comparison: &str) -> Vec<String> {
    let request = json!({"manifest": desired, "strategy": {"comparisonOption": comparison}});
    let request: Request = serde_json::from_value(request).unwrap();
    differences(&request, live).into_iter().map(|difference| difference.path).collect()
}

fn pod(container: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p"}, "spec": {"containers": [container]}})
}

/// Objects whose keys are the ones that comparison has rules for.
fn any_object() -> impl Strategy<Value = Value> {
    let key = || {
        let keys = ["name", "containers", "env", "ports", "port", "resources", "limits", "nodeSelector", "tty", "a/b"];
        prop::sample::select(keys.to_vec()).prop_map(String::from)
    };
    let scalars = vec![json!(0), json!(1), json!(1.5), json!(false), json!(""), json!("1000m"), json!("a")];
    let spec = prop::sample::select(scalars).prop_recursive(4, 40, 4, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..4).prop_map(Value::from),
            prop::collection::btree_map(key(), inner, 0..4).prop_map(Value::from_iter),
        ]
    });
    spec.prop_map(|spec| json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "a"}, "spec": spec}))
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn an_object_never_differs_from_itself(object in any_object()) {
        prop_assert!(paths(&object, &object, "FullComparison").is_empty());
        prop_assert!(paths(&object, &object, "PartialComparison").is_empty());
    }

    #[test]
    fn patching_and_then_comparing_finds_no_drift(desired in any_object(), mut live in any_object()) {
        let patch = fallback::merge_patch(&desired, &live);
        json_patch::merge(&mut live, &patch);
        prop_assert_eq!(paths(&desired, &live, "PartialComparison"), Vec::<String>::new());
    }
}

#[test]
fn without_a_dry_run_a_lost_false_is_drift_only_where_the_server_would_have_kept_it() {
    let desired = pod(json!({"name": "a", "tty": false, "env": [], "securityContext": {"privileged": false}}));
    let live = pod(json!({"name": "a", "securityContext": {}}));
    assert_eq!(paths(&desired, &live, "PartialComparison"), ["/spec/containers/0/securityContext/privileged"]);
}

#[test]
fn without_a_dry_run_keyed_items_are_found_wherever_they_stand() {
    let desired = pod(json!({"name": "a", "env": [{"name": "X", "value": "1"}], "args": ["x"]}));
    let live = pod(json!({"name": "a", "env": [{"name": "NEW"}, {"name": "X", "value": "2"}], "args": ["x", "y"]}));
    let expected = ["/spec/containers/0/args/1", "/spec/containers/0/env/1/value"];
    assert_eq!(paths(&desired, &live, "PartialComparison"), expected);
}

#[test]
fn a_domain_that_only_ends_like_a_reserved_one_is_compared() {
    let desired = pod(json!({}));
    let mut live = desired.clone();
    live["metadata"]["labels"] = json!({"notk8s.io/x": "1", "node.k8s.io/x": "1"});
    assert_eq!(paths(&desired, &live, "FullComparison"), ["/metadata/labels/notk8s.io~1x"]);
}

#[test]
fn without_a_dry_run_an_unset_field_must_stay_unset_unless_the_server_fills_it_in() {
    let desired = pod(json!({"name": "a", "tty": false, "imagePullPolicy": "", "env": [{"name": "X", "value": ""}]}));
    let live =
        pod(json!({"name": "a", "tty": true, "imagePullPolicy": "Always", "env": [{"name": "X", "value": "1"}]}));
    let expected = ["/spec/containers/0/env/0/value", "/spec/containers/0/tty"];
    assert_eq!(paths(&desired, &live, "PartialComparison"), expected);
}

#[test]
fn without_a_dry_run_an_addition_that_changes_who_is_selected_or_allowed_is_drift() {
    let policy = ("networking.k8s.io/v1", "NetworkPolicy", "spec");
    let from = |peer: Value| json!({"ingress": [{"from": [peer]}]});
    for ((api_version, kind, field), desired, live) in [
        (policy, json!({"podSelector": {}}), json!({"podSelector": {"matchLabels": {"a": "b"}}})),
        (policy, from(json!({"podSelector": {}})), from(json!({"podSelector": {}, "namespaceSelector": {}}))),
        (("policy/v1", "PodDisruptionBudget", "spec"), json!({"selector": {}}), json!({})),
        (("rbac.authorization.k8s.io/v1", "Role", "rules"), json!([{}]), json!([{"resourceNames": ["a"]}])),
    ] {
        let [desired, live] = [desired, live].map(|part| json!({"apiVersion": api_version, "kind": kind, field: part}));
        assert_eq!(paths(&desired, &live, "PartialComparison").len(), 1, "{live}");
    }
}
