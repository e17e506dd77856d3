//! `leeway diff --live`

use leeway_tests::Ran;
use serde_json::json;

use crate::support::{CONFIG, Folder, placement, wasm_policy};

const DIFF: &str = "diff -f hub --cluster east --live live.yaml";

fn against(live: &str) -> Folder {
    Folder::fleet().with("live.yaml", live)
}

#[test]
fn no_difference_exits_0() {
    assert_eq!(against(CONFIG).run(DIFF).exits(0).out, "east: 0 of 1 objects differ\n");
}

#[test]
fn a_difference_shows_both_values_and_exits_1() {
    let expected = "\
ConfigMap shop/web: differs; it would be adopted and written (apply)
  /data/colour
    - red
    + blue

east: 1 of 1 objects differ (- member, + hub)
";
    assert_eq!(against(&CONFIG.replace("blue", "red")).run(DIFF).exits(1).out, expected);
}

#[test]
fn a_missing_object_is_a_difference() {
    against("").run(DIFF).exits(1).prints("ConfigMap shop/web: missing; it would be written (apply)");
}

#[test]
fn json_has_the_action_the_body_and_the_differences() {
    let ran = against(&CONFIG.replace("blue", "red")).run(&format!("{DIFF} -o json")).exits(1);
    let object = &ran.cluster("east")["objects"][0];
    assert_eq!([&object["kind"], &object["takeover"], &object["action"]], ["ConfigMap", "adopt", "apply"]);
    assert_eq!(object["body"]["data"], json!({"colour": "blue"}));
    assert_eq!(object["differences"], json!([{"path": "/data/colour", "valueInHub": "blue", "valueInMember": "red"}]));
}

#[test]
fn an_added_field_differs_only_under_full_comparison() {
    let folder = against(&CONFIG.replace("blue", "blue, size: large"));
    folder.run(DIFF).exits(0);
    folder.run(&format!("{DIFF} --comparison full")).exits(1).prints("/data/size\n    - large\n");
}

#[test]
fn it_says_which_policy_tolerated_a_field_or_refused_a_takeover() {
    let drifted = || against(&CONFIG.replace("blue", "red"));
    let spec = json!({"module": "builtin:ignore-fields", "settings": {"rules": [{"path": "/data/colour"}]}});
    let tolerant = drifted().with("hub/policy.json", wasm_policy("local", spec));
    tolerant.run(DIFF).exits(0).prints("/data/colour is left to the member (policy local)");
    let strict = drifted().with("hub/placement.json", placement(json!({"whenToTakeOver": "IfNoDiff"})));
    strict.run(DIFF).exits(1).prints("the takeover would be refused").prints("is IfNoDiff (policy fleet)");
}

#[test]
fn colour_is_for_terminals() {
    let folder = against(&CONFIG.replace("blue", "red"));
    folder.run(DIFF).never_says("\u{1b}");
    Ran::of(folder.command(DIFF).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1")).prints("\u{1b}[31m- red");
}

#[test]
fn an_error_exits_2() {
    against(CONFIG).run("diff -f hub --live live.yaml").exits(2).complains("say which one to compare with --cluster");
    against("kind: [").run(DIFF).exits(2).complains("live.yaml:1: ");
    Folder::fleet().run(DIFF).exits(2).complains("live.yaml: No such file");
}

#[test]
fn a_secret_that_is_misspelt_or_unreadable_is_not_quoted() {
    let secret = |rest: &str| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: db}}, {rest}}}");
    let diff = |rest: &str| {
        let folder = Folder::fleet().with("hub/secret.yaml", format!("---\n{}", secret(rest))).with("none.txt", "");
        folder.run("diff -f hub --cluster east --live none.txt -o json")
    };
    diff("stringdata: {password: hunter2}").exits(1).never_says("hunter2");
    diff("stringData: {password: *hunter2}").exits(2).never_says("hunter2");
    diff("stringData: {pin: 12345678901234567890123}").exits(1).never_says("1234567");
}

#[test]
fn a_commit_hash_that_looks_like_a_number_is_text() {
    let printed = "---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: a}, data: {é: 123e4567, b: 9e99999}}";
    let folder = Folder::fleet().with("hub/hash.yaml", printed);
    folder.run("render -f hub -o json").exits(0).prints(r#"{"b":"9e99999","é":"123e4567"}"#);
}

#[test]
fn standard_input_cannot_be_both_sides() {
    Folder::fleet().run("diff -f - --live -").exits(2).complains("read once");
}
