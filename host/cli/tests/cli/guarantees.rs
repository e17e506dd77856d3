//! What the host keeps to whatever a policy answers: the strategy, and a Secret's secrecy.

use leeway_tests::Ran;
use serde_json::{Value, json};

use crate::support::{CONFIG, Folder, PASSWORD, SECRET, placement};

/// The guest applies and adopts whatever it is shown.
fn judged(strategy: Value, live: &str) -> Value {
    let folder = Folder::fleet().with("hub/placement.json", placement(strategy)).with("live.yaml", live);
    let ran =
        folder.with_misbehave().run("diff -f hub --cluster east --live live.yaml --policy misbehave.wasm -o json");
    let objects = ran.exits(0).cluster("east")["objects"].take();
    objects.as_array().unwrap().iter().find(|object| object["kind"] == "ConfigMap").unwrap().clone()
}

#[test]
fn a_policy_writes_and_adopts_where_the_strategy_allows() {
    let object = judged(json!({}), CONFIG);
    assert_eq!([&object["action"], &object["takeover"]], ["apply", "adopt"]);
}

#[test]
fn no_policy_writes_under_report_diff() {
    let object = judged(json!({"type": "ReportDiff"}), CONFIG);
    assert_eq!([&object["action"], &object["takeover"]], ["none", "leave"]);
    assert!(object.get("body").is_none());
}

#[test]
fn no_policy_adopts_under_never() {
    assert_eq!(judged(json!({"whenToTakeOver": "Never"}), CONFIG)["takeover"], "leave");
}

#[test]
fn no_policy_adopts_from_another_placement() {
    let owner = "{apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: AppliedWork, name: other-work, uid: a}";
    let live = CONFIG.replace("name: web", &format!("name: web, ownerReferences: [{owner}]"));
    assert_eq!(judged(json!({}), &live)["takeover"], "refuse");
}

#[test]
fn no_policy_writes_another_object() {
    let object = CONFIG.replace("name: web", "name: web, labels: {write-as: other}");
    let folder = Folder::fleet().with("hub/object.yaml", object).with("live.yaml", CONFIG).with_misbehave();
    let ran = folder.run("diff -f hub --cluster east --live live.yaml --policy misbehave.wasm");
    ran.exits(2).complains("it changes the object's name");
}

fn render_secret(spec: Value) -> Ran {
    Folder::fleet().with("hub/object.yaml", SECRET).with_bad_policy(spec).run("render -f hub --cluster east -o json")
}

#[test]
fn a_policy_sees_a_mask_and_the_cluster_gets_the_value() {
    let ran = render_secret(json!({"settings": {"does": "tell-password"}})).exits(0).complains("it is \"LEEWAYMASK");
    assert!(!ran.err.contains(PASSWORD));
    assert_eq!(ran.cluster("east")["objects"][0]["data"]["password"], PASSWORD);
}

#[test]
fn a_mask_moves_only_between_whole_values() {
    let copy_to = |target| render_secret(json!({"settings": {"does": "copy-password", "target": target}}));
    assert_eq!(copy_to("/data/copy").exits(0).cluster("east")["objects"][0]["data"]["copy"], PASSWORD);
    copy_to("/metadata/labels/leak").exits(2).complains("it uses a Secret's mask").never_says(PASSWORD);
}

#[test]
fn a_policy_that_reads_secrets_cannot_quote_them() {
    let logged = render_secret(json!({"readSecrets": true, "settings": {"does": "tell-password"}}));
    assert!(!logged.exits(0).complains("withheld").err.contains(PASSWORD));
    let panicked = render_secret(json!({"readSecrets": true, "settings": {"does": "tell-password", "value": 1}}));
    panicked.exits(2).complains("withheld").never_says(PASSWORD);
}

#[test]
fn read_secrets_gives_the_value_itself() {
    let settings = json!({"does": "copy-password", "target": "/metadata/labels/copy"});
    let ran = render_secret(json!({"readSecrets": true, "settings": settings})).exits(0);
    assert_eq!(ran.cluster("east")["objects"][0]["metadata"]["labels"]["copy"], PASSWORD);
}

#[test]
fn diff_shows_no_secret_value() {
    let folder =
        Folder::fleet().with("hub/object.yaml", SECRET).with("live.yaml", SECRET.replace(PASSWORD, "b3RoZXI="));
    for format in ["text", "json"] {
        let ran = folder.run(&format!("diff -f hub --cluster east --live live.yaml -o {format}"));
        ran.exits(1).prints("/data/password").prints("redacted").never_says(PASSWORD).never_says("b3RoZXI=");
    }
}

#[test]
fn a_policy_cannot_unmask_a_secret_by_spelling_its_group_another_way() {
    let respelt = SECRET.replace("labels: {}", "labels: {respell: 'yes'}");
    let folder = Folder::fleet().with("hub/object.yaml", &respelt).with("live.yaml", &respelt);
    let mut command = folder.command("diff -f hub --cluster east --live live.yaml --policy");
    let ran = Ran::of(command.arg(leeway_tests::guest("misbehave")));
    ran.exits(2).never_says(PASSWORD).complains("it changes the object's group");
}
