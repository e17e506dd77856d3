use leeway_sdk::drift::{Action, Decision};
use leeway_sdk::prelude::*;

use crate::Ocm;

fn decide(settings: &Value, request: Value) -> Decision {
    let policy: Ocm = serde_json::from_value(settings.clone()).unwrap();
    match policy.drift(&serde_json::from_value(request).unwrap()).unwrap().verdict {
        drift::Verdict::Decide(decision) => decision,
        drift::Verdict::Pass => panic!("ocm always decides"),
    }
}

fn body(settings: &Value, manifest: &Value, live: &Value) -> Option<Value> {
    match decide(settings, json!({"manifest": manifest, "live": live})).action {
        Action::Apply { body, .. } => Some(body),
        _ => None,
    }
}

fn widget(spec: Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "w"}, "spec": spec})
}

fn with(mut object: Value, key: &str, value: i32) -> Value {
    object["spec"][key] = value.into();
    object
}

fn managed(spec: Value, ours: Value, theirs: Value) -> Value {
    let mut live = widget(spec);
    live["metadata"]["managedFields"] = json!([
        {"manager": "work-agent", "fieldsV1": {"f:spec": ours}},
        {"manager": "other", "fieldsV1": {"f:spec": theirs}},
    ]);
    live
}

fn ignoring(jq: &str) -> Value {
    json!({"ignoreFields": [{"jqPathExpressions": [jq]}]})
}

/// The settings, a manifest, and the object that applying it creates.
fn applied() -> (Value, Value, Value) {
    let settings = json!({"ignoreFields": [
        {"condition": "OnSpokePresent", "jsonPaths": [".spec.present"]},
        {"condition": "OnSpokeChange", "jsonPaths": [".spec.change"]},
    ]});
    let manifest = widget(json!({"present": 1, "change": 1, "enforced": 1}));
    let live = body(&settings, &manifest, &Value::Null).unwrap();
    (settings, manifest, live)
}

#[test]
fn changes_to_ignored_fields_are_skipped() {
    let (settings, manifest, live) = applied();
    assert_eq!(body(&settings, &manifest, &with(with(live.clone(), "present", 2), "change", 2)), None);
    assert_eq!(body(&settings, &with(manifest, "present", 2), &live), None);
}

#[test]
fn a_matching_hash_hides_no_drift_and_its_repair_leaves_ignored_fields_alone() {
    let (settings, manifest, live) = applied();
    let live = with(with(live, "enforced", 2), "change", 2);
    assert_eq!(body(&settings, &manifest, &live).unwrap()["spec"], json!({"enforced": 1}));
}

#[test]
fn a_new_manifest_or_manager_resets_on_spoke_change_fields() {
    let (mut settings, manifest, live) = applied();
    let live = with(live, "change", 2);
    assert_eq!(body(&settings, &with(manifest.clone(), "enforced", 3), &live).unwrap()["spec"]["change"], 1);
    settings["fieldManager"] = "blue".into();
    assert_eq!(body(&settings, &manifest, &live).unwrap()["spec"]["change"], 1);
}

#[test]
fn a_value_that_another_policy_tolerates_is_no_new_manifest() {
    let (settings, manifest, live) = applied();
    let desired = with(manifest.clone(), "enforced", 7);
    let request = json!({"manifest": manifest, "desired": desired, "live": with(live, "enforced", 7)});
    assert_eq!(decide(&settings, request).action, Action::None);
}

#[test]
fn if_not_drifted_keeps_the_version_stamp_current() {
    let (settings, manifest, live) = applied();
    let request =
        json!({"manifest": manifest, "live": live, "hash": "new", "strategy": {"whenToApply": "IfNotDrifted"}});
    let Action::Apply { body, .. } = decide(&settings, request).action else { panic!("no apply") };
    assert_eq!(body["metadata"]["annotations"]["leeway.dev/manifest-hash"], "new");
}

#[test]
fn a_field_is_carried_only_while_we_alone_manage_it() {
    let sent = |manifest: Value, theirs| {
        let live = managed(json!({"replicas": 3}), json!({"f:replicas": {}}), theirs);
        body(&ignoring(".spec.replicas"), &widget(manifest), &live).unwrap()["spec"].take()
    };
    assert_eq!(sent(json!({"replicas": 5}), json!({})), json!({"replicas": 3}));
    assert_eq!(sent(json!({}), json!({})), json!({"replicas": 3}));
    assert_eq!(sent(json!({"replicas": 5}), json!({"f:replicas": {}})), json!({}));
}

#[test]
fn of_a_shared_item_our_part_is_carried_wherever_it_has_moved() {
    let key = r#"k:{"name":"proxy"}"#;
    let live = managed(
        json!({"items": [{"name": "injected"}, {"name": "proxy", "image": "old", "cpu": 2}]}),
        json!({"f:items": {key: {".": {}, "f:name": {}, "f:image": {}}}}),
        json!({"f:items": {key: {"f:cpu": {}}}}),
    );
    let manifest = widget(json!({"items": [{"name": "proxy", "image": "new", "cpu": 1}]}));
    let sent = body(&ignoring(r#".spec.items[] | select(.name == "proxy")"#), &manifest, &live).unwrap();
    assert_eq!(sent["spec"], json!({"items": [{"name": "proxy", "image": "old"}]}));
}

#[test]
fn part_of_an_atomic_list_is_carried_whoever_manages_it() {
    let live = managed(json!({"args": ["a", "local", "c"]}), json!({}), json!({"f:args": {}}));
    let sent = body(&ignoring(".spec.args[1]"), &widget(json!({"args": ["x", "b", "c"]})), &live).unwrap();
    assert_eq!(sent["spec"], json!({"args": ["x", "local", "c"]}));
}

#[test]
fn an_item_that_left_the_manifest_is_not_brought_back_for_one_field() {
    let ours = json!({"f:items": {r#"k:{"name":"old"}"#: {".": {}, "f:name": {}, "f:image": {}}}});
    let live = managed(json!({"items": [{"name": "old", "image": "a"}]}), ours, json!({}));
    let sent = body(&ignoring(".spec.items[].image"), &widget(json!({"items": []})), &live).unwrap();
    assert_eq!(sent["spec"], json!({"items": []}));
}

#[test]
fn an_ignored_item_that_the_member_removed_is_no_drift_but_its_neighbour_can_be() {
    let manifest = widget(json!({"items": [{"name": "proxy"}, {"name": "app", "image": "a"}]}));
    let shifted = json!({"differences": [{"path": "/spec/items/1"}, {"path": "/spec/items/0/name"}], "action": "none"});
    let is_in_sync = |image| {
        let live = widget(json!({"items": [{"name": "app", "image": image}]}));
        let request = json!({"manifest": manifest, "live": live, "previous": shifted});
        decide(&ignoring(r#".spec.items[] | select(.name == "proxy")"#), request).differences.is_empty()
    };
    assert!(is_in_sync("a"));
    assert!(!is_in_sync("edited"));
}

#[test]
fn an_ignored_secret_key_is_not_overwritten_through_string_data() {
    let manifest = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"token": "hub", "user": "u"}});
    let live = json!({"apiVersion": "v1", "kind": "Secret", "data": {"token": "bG9jYWw="}});
    assert_eq!(body(&ignoring(".data.token"), &manifest, &live).unwrap()["stringData"], json!({"user": "u"}));
}
