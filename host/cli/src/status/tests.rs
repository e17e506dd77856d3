use anstream::adapter::strip_str;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::coordination::v1::Lease;
use leeway_api::work::failed;
use serde_json::{Value, json};

use super::hubs::Renewals;
use super::overview::Overview;
use super::sources::{Detail, View};
use super::text;
use crate::terminal::{Size, frame};

const TIME: &str = "2030-01-01T00:00:00Z";

fn said(kind: &str, status: &str, reason: &str, message: &str) -> Value {
    json!({"type": kind, "status": status, "reason": reason, "message": message, "observedGeneration": 1, "lastTransitionTime": TIME})
}

/// A placement whose cluster `a-prod` waits, and whose `canary` has these objects in trouble.
fn halted(conditions: &[Value], objects: &[(&str, &str, &str)]) -> Overview {
    let scheduled = said("Scheduled", "True", "", "");
    let waits = |message| said("RolloutStarted", "False", "RolloutNotStartedYet", message);
    let object = |(name, reason, words): &(&str, &str, &str)| {
        let condition = said("Available", "False", reason, words);
        json!({"version": "v1", "kind": "Deployment", "namespace": "shop", "name": name, "condition": condition})
    };
    let available = said("Available", if objects.is_empty() { "True" } else { "False" }, "", "");
    let clusters = json!([
        {"clusterName": "a-prod", "conditions": [scheduled, waits("waiting for others")]},
        {"clusterName": "canary", "conditions": [scheduled, available], "failedPlacements": Value::from_iter(objects.iter().map(object))},
    ]);
    let conditions = [&[scheduled, waits("1 of 2 clusters; a-prod: waiting for others")], conditions].concat();
    shown(json!({"conditions": conditions, "placementStatuses": clusters}))
}

fn shown(status: Value) -> Overview {
    let placement =
        json!({"metadata": {"namespace": "shop", "name": "web", "generation": 1}, "spec": {}, "status": status});
    let view = View::Namespace("shop".into());
    let item = view.sources()[0].read(&serde_json::from_str(&placement.to_string()).unwrap());
    Overview::of(&view, Detail::PlacementStatus, [&item], Timestamp::UNIX_EPOCH)
}

/// Without the headings.
fn lines(overview: &Overview) -> Vec<String> {
    strip_str(&text::render(overview, Timestamp::UNIX_EPOCH)).to_string().lines().skip(1).map(String::from).collect()
}

#[test]
fn the_failed_object_leads_in_its_own_words_and_the_waiting_cluster_is_not_named() {
    let objects = [("api", "ManifestNotAvailableYet", "1 of 2 ready"), ("web", failed::MANIFEST, "no such image")];
    let overview = halted(&[], &objects);
    let expected = [
        "shop/web   ManifestFailed  0/2",
        "  canary: Deployment shop/web: no such image",
        "  canary: Deployment shop/api: 1 of 2 ready",
    ];
    assert_eq!(lines(&overview), expected);
    let placement = &json!(overview)["placements"][0];
    assert_eq!(placement["state"], "RolloutNotStartedYet");
    assert_eq!(placement["message"], "canary: Deployment shop/web: no such image");
}

#[test]
fn the_phase_a_pause_and_a_rollback_are_shown_and_the_cause_is_not_repeated() {
    let sentence = "revision 4 failed on canary: Deployment shop/web: no such image";
    let conditions = [
        said("Progressing", "False", "Failed", sentence),
        said("Paused", "True", "Paused", "paused; resume it"),
        said("RolledBack", "True", "Undone", "revision 3 is delivered"),
    ];
    let expected = [
        "shop/web   ManifestFailed  0/2                Failed,Paused,RolledBack",
        &format!("  {sentence}"),
        "  paused; resume it",
        "  revision 3 is delivered",
    ];
    assert_eq!(lines(&halted(&conditions, &[("web", failed::MANIFEST, "no such image")])), expected);
}

#[test]
fn a_waiting_cluster_is_named_only_if_nothing_says_more() {
    assert_eq!(lines(&halted(&[], &[]))[1..], ["  a-prod: waiting for others"]);
    let approval = said("Progressing", "True", "WaitingForApproval", "stage prod waits for approval");
    assert_eq!(lines(&halted(&[approval], &[]))[1..], ["  stage prod waits for approval"]);
}

#[test]
fn a_failure_that_no_cluster_lists_still_leads() {
    let failure = said("Progressing", "False", "Failed", "revision 4 failed on edge");
    let overview = halted(&[failure], &[("api", "ManifestNotAvailableYet", "")]);
    let expected = ["  revision 4 failed on edge", "  canary: Deployment shop/api: ManifestNotAvailableYet"];
    assert_eq!(lines(&overview)[1..], expected);
}

#[test]
fn an_objects_words_keep_their_lines_and_cannot_steer_the_terminal() {
    let overview = halted(&[], &[("web", "Bad\x1b[2J", "first\r\n\tsecond\x1b]0;title\x07\rover\u{202e}\n")]);
    let expected = [
        r"shop/web   Bad\u{1b}[2J  0/2",
        "  canary: Deployment shop/web: first",
        r"      second\u{1b}]0;title\u{7}\rover\u{202e}",
    ];
    assert_eq!(lines(&overview), expected);
}

#[test]
fn a_tenant_is_told_what_is_not_shown() {
    let trimmed = shown(json!({"conditions": [said("StatusTrimmed", "True", "Oversized", "left out: 9 clusters")]}));
    assert_eq!(json!(trimmed.warnings), json!(["shop/web is too large to be shown in full; left out: 9 clusters"]));
    let unreadable = shown(json!({"conditions": 1})).warnings;
    assert!(unreadable.first().unwrap().starts_with("ResourcePlacement shop/web is not shown"), "{unreadable:?}");
}

#[test]
fn a_frame_counts_wrapped_lines_and_never_scrolls() {
    let drawn =
        |rows| strip_str(&frame("one\n0123456789 wraps\nthree\nfour\n", Size { columns: 10, rows })).to_string();
    assert_eq!(drawn(7), "one\n0123456789 wraps\nthree\nfour\n");
    assert_eq!(drawn(5), "one\n0123456789 wraps\n… and 2 more lines\n");
}

#[test]
fn a_hub_runs_while_its_lease_is_renewed_whatever_the_clocks_say() {
    let mut renewals = Renewals::default();
    let mut runs = |renewed: &str, seconds| {
        let spec = json!({"holderIdentity": "a", "leaseDurationSeconds": 15, "renewTime": renewed});
        let lease: Lease = serde_json::from_value(json!({"metadata": {"name": "leeway-hub"}, "spec": spec})).unwrap();
        renewals.hubs([&lease].into_iter(), Timestamp::UNIX_EPOCH + SignedDuration::from_secs(seconds))[0].running
    };
    let later = "2030-01-01T00:00:03Z";
    assert_eq!([runs(TIME, 0), runs(later, 3), runs(later, 17), runs(later, 19)], [false, true, true, false]);
}
