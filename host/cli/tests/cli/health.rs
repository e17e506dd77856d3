//! The `health` chain, through `policy test` and a guest that answers as an object's `gate` label says.

use std::fs;

use leeway_tests::guest;

use crate::support::{Folder, PASSWORD};

const HEAD: &str = "\
fixtures:
  - &widget
    apiVersion: example.com/v1
    kind: Widget
    metadata: {name: one, generation: 2}
    status: {observedGeneration: 2, conditions: [{type: Ready, status: 'False', reason: NoDisk}]}
  - &secret {apiVersion: v1, kind: Secret, metadata: {name: db, labels: {gate: tell}}, data: {password: aHVudGVyMg==}}
defaults:
  chain: [builtin:fleet, this]
cases:
  - name: the case
";

fn folder(case: &str) -> Folder {
    let lines: String = case.lines().map(|line| format!("    {line}\n")).collect();
    Folder::new().with("gate.wasm", fs::read(guest("gate")).unwrap()).with("cases/mine.yaml", format!("{HEAD}{lines}"))
}

#[track_caller]
fn assert_widget(edits: &str, expect: &str) {
    let case = format!("health: {{live: *widget, liveEdits: {{{edits}}}}}\nexpect: {expect}");
    folder(&case).run("policy test gate.wasm").exits(0).prints("1 passed");
}

#[test]
fn a_policy_sees_the_verdict_so_far_and_may_pass_or_replace_it() {
    assert_widget("", "{verdict: progressing, reasons: [NoDisk]}");
    assert_widget(
        "/metadata/labels/gate: open",
        "{verdict: ready, reasons: ['the gate is open, and it was Some(Progressing)']}",
    );
}

#[test]
fn a_verdict_that_halts_a_rollout_always_has_a_reason() {
    assert_widget(
        "/metadata/labels/gate: mute",
        "{verdict: failed, reasons: ['policy gate says failed, and gives no reason']}",
    );
}

#[test]
fn no_policy_passes_or_fails_an_object_on_the_status_of_an_earlier_generation() {
    for gate in ["open", "broken"] {
        assert_widget(
            &format!("/metadata/labels/gate: {gate}, /metadata/generation: 3"),
            "{verdict: progressing, reasons: ['its status is of generation 2, and its spec of generation 3']}",
        );
    }
}

#[test]
fn a_secrets_values_reach_no_reason() {
    let masked = folder("health: {live: *secret}\nexpect: {error: uses a Secret's mask}");
    masked.run("policy test gate.wasm").exits(0).never_says(PASSWORD);
    let reader = folder("readSecrets: true\nhealth: {live: *secret}");
    reader.run("policy test gate.wasm").exits(1).prints("withheld").never_says(PASSWORD);
}

#[test]
fn update_writes_the_verdict_and_when_to_ask_again() {
    let given = "health: {live: *widget, liveEdits: {/metadata/labels/gate: open}, now: '1970-01-01T00:00:30Z'}";
    let folder = folder(&format!("settings: {{opensAt: 60}}\n{given}"));
    folder.run("policy test gate.wasm").exits(1);
    folder.run("policy test gate.wasm --update").exits(0);
    let written = folder.read("cases/mine.yaml");
    assert!(written.contains("verdict: progressing") && written.contains("1970-01-01T00:01:00Z"), "{written}");
    folder.run("policy test gate.wasm").exits(0);
}

#[test]
fn inspect_lists_the_hook() {
    folder("").run("policy inspect gate.wasm").exits(0).prints("hooks:    describe, health\n");
}
