use leeway_sdk::drift::{Action, Decision};
use leeway_sdk::prelude::*;

use crate::{TwoWay, intent};

fn decide(request: Value) -> Decision {
    match TwoWay::default().drift(&serde_json::from_value(request).unwrap()).unwrap().verdict {
        drift::Verdict::Decide(decision) => decision,
        drift::Verdict::Pass => panic!("two-way always decides"),
    }
}

fn intent(desired: Value, ignore_paths: Value) -> Value {
    intent::of(&desired, &serde_json::from_value::<Vec<_>>(ignore_paths).unwrap())
}

#[test]
fn only_maps_that_ignoring_empties_are_pruned() {
    let desired = json!({"metadata": {"labels": null}, "spec": {"written": {}, "emptied": {"a": {"b": 1}}}});
    let ignored = json!([["spec", "emptied", "a", "b"], ["spec", "written", "absent"]]);
    assert_eq!(intent(desired, ignored), json!({"spec": {"written": {}}}));
}

#[test]
fn a_null_does_not_delete_an_ignored_field_beneath_it() {
    assert_eq!(intent(json!({"spec": {"endpoint": null}}), json!([["spec", "endpoint", "host"]])), json!({}));
}

#[test]
fn string_data_is_compared_and_ignored_as_data() {
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "stringData": {"a": "1", "b": "2", "c": "3"}});
    assert_eq!(intent(secret, json!([["data", "b"], ["stringData", "c"]])), json!({"data": {"a": "MQ=="}}));
}

#[test]
fn defaults_inside_a_list_are_in_sync_once_the_server_has_taken_the_patch() {
    let (manifest, live) = (json!({"ports": [{"port": 80}]}), json!({"ports": [{"port": 80, "protocol": "TCP"}]}));
    let after = |outcome| {
        decide(json!({"manifest": manifest, "live": live, "lastWrite": {"action": "merge-patch", "outcome": outcome}}))
    };
    assert_eq!(after("unchanged").differences, []);
    assert_eq!(after("written").differences, []);
    assert_eq!(after("refused").differences[0].path, "/ports");
}

#[test]
fn only_if_not_drifted_patches_for_the_version_stamp_alone() {
    let action =
        |when| decide(json!({"manifest": {}, "live": {}, "hash": "h", "strategy": {"whenToApply": when}})).action;
    assert_eq!(action("Always"), Action::None);
    let stamp = json!({"metadata": {"annotations": {"leeway.dev/manifest-hash": "h"}}});
    assert_eq!(action("IfNotDrifted"), Action::MergePatch(stamp));
}
