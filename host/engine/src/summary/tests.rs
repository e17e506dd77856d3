use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use leeway_api::cluster::MemberCluster;
use leeway_api::placement::Placement;
use leeway_api::work::{Work, failed};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::gauges::{self, Delivery, Fleet};
use super::{PlacementSummary, Severity};

const TIME: &str = "2030-01-01T00:00:00Z";
const NOT_YET: &str = "ManifestNotAvailableYet";

fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_str(&value.to_string()).unwrap()
}

fn said(kind: &str, status: &str, reason: &str, message: &str) -> Value {
    json!({"type": kind, "status": status, "reason": reason, "message": message, "observedGeneration": 2, "lastTransitionTime": TIME})
}

fn passed(kind: &str) -> Value {
    said(kind, "True", "", "")
}

fn placement(conditions: &[Value], clusters: &[Value]) -> Placement {
    parse(json!({
        "metadata": {"name": "web", "namespace": "shop", "generation": 2, "uid": "u"},
        "spec": {"resourceSelectors": []},
        "status": {"conditions": conditions, "placementStatuses": clusters},
    }))
}

fn halted(clusters: &[Value]) -> Placement {
    let waits = said("ResourcePlacementRolloutStarted", "False", "RolloutNotStartedYet", "");
    placement(&[passed("ResourcePlacementScheduled"), waits], clusters)
}

fn object(name: &str, kind: &str, reason: &str) -> Value {
    let condition = said(kind, "False", reason, "its words");
    json!({"version": "v1", "kind": "Deployment", "namespace": "shop", "name": name, "condition": condition})
}

fn waiting(name: &str, objects: &[Value]) -> Value {
    let conditions = [passed("Scheduled"), said("RolloutStarted", "False", "RolloutNotStartedYet", "waiting")];
    json!({"clusterName": name, "conditions": conditions, "failedPlacements": objects})
}

fn updated(name: &str, objects: &[Value]) -> Value {
    let conditions = [passed("Scheduled"), passed("RolloutStarted"), said("Available", "False", "NotAll", "some")];
    json!({"clusterName": name, "conditions": conditions, "failedPlacements": objects})
}

fn summary(placement: &Placement) -> PlacementSummary<'_> {
    PlacementSummary::of(&placement.metadata, &placement.status)
}

fn causes(placement: &Placement) -> Vec<(Severity, String)> {
    summary(placement).causes().iter().map(|cause| (cause.severity, cause.to_string())).collect()
}

#[test]
fn a_failed_object_comes_before_a_progressing_one_and_both_before_a_wait() {
    let placement = halted(&[
        waiting("a", &[]),
        waiting("b", &[object("api", "Available", NOT_YET)]),
        updated("c", &[object("cache", "Available", NOT_YET), object("legacy", "Applied", "NotTakenOver")]),
        waiting("d", &[object("web", "Available", failed::MANIFEST)]),
        waiting("e", &[object("web", "Available", failed::MANIFEST)]),
    ]);
    let expected = [
        (Severity::Failed, "d, e: Deployment shop/web: its words"),
        (Severity::Progressing, "c: Deployment shop/cache: its words"),
        (Severity::Progressing, "b: Deployment shop/api: its words"),
        (Severity::Held, "c: Deployment shop/legacy: its words"),
        (Severity::Waiting, "a, b, d, e: waiting"),
    ];
    assert_eq!(causes(&placement), expected.map(|(severity, text)| (severity, text.to_owned())));
}

#[test]
fn a_cluster_that_lists_no_object_gives_its_own_condition() {
    let conditions = [passed("Scheduled"), passed("RolloutStarted"), said("Overridden", "False", "", "no such path")];
    let placement = halted(&[updated("a", &[]), json!({"clusterName": "b", "conditions": conditions})]);
    let expected = [(Severity::Failed, "b: no such path".into()), (Severity::Progressing, "a: some".into())];
    assert_eq!(causes(&placement), expected);
}

#[test]
fn entries_left_from_an_earlier_spec_are_no_cause() {
    let clusters = [updated("a", &[object("web", "Available", failed::MANIFEST)])];
    let invalid = placement(&[said("ResourcePlacementScheduled", "False", "InvalidPlacement", "bad")], &clusters);
    assert_eq!(causes(&invalid), [(Severity::Failed, "bad".into())]);

    let mut edited = halted(&clusters);
    edited.metadata.generation = Some(3);
    assert_eq!((summary(&edited).state, causes(&edited)), ("Pending", Vec::new()));
}

#[test]
fn stages_that_stop_early_are_ready_only_if_the_rollout_is_complete() {
    let is_ready = |conditions: &[Value]| {
        summary(&placement(&[&[passed("Scheduled")], conditions].concat(), &[waiting("a", &[])])).is_ready
    };
    let external = said("RolloutStarted", "Unknown", "RolloutControlledByExternalController", "");
    assert!(is_ready(&[passed("RolloutStarted"), passed("Available")]));
    assert!(!is_ready(&[passed("RolloutStarted")]));
    assert!(!is_ready(&[external.clone(), said("Progressing", "True", "WaitingForApproval", "")]));
    assert!(is_ready(&[external, said("Progressing", "False", "Complete", "")]));
    assert!(!is_ready(&[passed("Available"), said("Progressing", "False", "Failed", "")]));
}

/// The samples as text, without their label keys.
fn scrape(fleet: Option<&Fleet>, after: SignedDuration) -> Vec<String> {
    let line = |sample: gauges::Sample| {
        let labels: Vec<_> = sample.labels.into_iter().map(|(_, value)| value).collect();
        format!("{}({}) {}", sample.gauge.name, labels.join(","), sample.value)
    };
    gauges::samples(fleet, TIME.parse::<Timestamp>().unwrap() + after).into_iter().map(line).collect()
}

#[track_caller]
fn assert_has(samples: &[String], expected: &[&str]) {
    for line in expected {
        assert!(samples.iter().any(|sample| sample == line), "no {line} in {samples:#?}");
    }
}

#[test]
fn nothing_is_said_of_a_fleet_that_cannot_be_seen() {
    assert_eq!(scrape(None, SignedDuration::ZERO), ["hub_caches_current() 0"]);
    assert_eq!(scrape(Some(&Fleet::default()), SignedDuration::ZERO), ["hub_caches_current() 1"]);
}

#[test]
fn a_phase_is_reported_for_the_present_spec_alone_and_a_pause_for_any() {
    let mut placement = placement(&[said("Progressing", "False", "Stalled", ""), passed("Paused")], &[]);
    let samples = |placement: &Placement| {
        let delivery = Delivery { placement: placement.clone().into(), schedule: None, works: [].into() };
        scrape(Some(&Fleet { placements: vec![delivery], ..Fleet::default() }), SignedDuration::ZERO)
    };
    let expected = [
        "rollout_phase(shop/web,Stalled) 1",
        "rollout_phase(shop/web,Failed) 0",
        "rollout_phase_start_time_seconds(shop/web) 1893456000",
        "rollout_paused(shop/web) 1",
        "rollout_rolled_back(shop/web) 0",
    ];
    assert_has(&samples(&placement), &expected);

    placement.metadata.generation = Some(3);
    placement.status.conditions.push(parse(passed("RolledBack")));
    let expected =
        ["rollout_phase(shop/web,Stalled) 0", "rollout_paused(shop/web) 1", "rollout_rolled_back(shop/web) 1"];
    assert_has(&samples(&placement), &expected);
}

#[test]
fn clusters_are_counted_from_the_schedule_and_the_works_and_not_from_status() {
    let entry = |state: &str| json!({"state": state, "memberUID": "m", "pickedBecause": "Matched"});
    let clusters = json!({"ready": entry("Bound"), "behind": entry("Bound"), "new": entry("Scheduled"), "gone": entry("Unscheduled")});
    let schedule = json!({"metadata": {}, "spec": {
        "placement": {"name": "web"}, "placementUID": "u", "policy": {}, "policyIndex": 0, "nextResourceIndex": 0,
        "clusters": clusters,
    }});
    let works = |cluster: &str, generation: i64, condition: Value| {
        let status = json!({"conditions": [condition]});
        let work: Work = parse(json!({"metadata": {"generation": generation}, "spec": {}, "status": status}));
        (cluster.to_owned(), vec![Arc::new(work.into())])
    };
    let delivery = Delivery {
        placement: placement(&[passed("Scheduled"), passed("Available")], &[]).into(),
        schedule: Some(Arc::new(parse(schedule))),
        works: [
            works("ready", 2, passed("Available")),
            works("behind", 3, passed("Available")),
            works("gone", 2, passed("RemovalHeld")),
        ]
        .into(),
    };
    let expected = [
        "placement_picked_clusters(shop/web) 3",
        "placement_ready_clusters(shop/web) 1",
        "placement_unready_clusters(shop/web) 1",
        "placement_ready(shop/web) 0",
        "placement_removal_held(shop/web) 1",
    ];
    let fleet = Fleet { placements: vec![delivery], ..Fleet::default() };
    assert_has(&scrape(Some(&fleet), SignedDuration::ZERO), &expected);
}

#[test]
fn a_member_falls_silent_with_no_change_to_its_object_and_what_is_unreadable_is_not_well() {
    let agent = json!({"type": "MemberAgent", "conditions": [passed("Healthy")], "lastReceivedHeartbeat": TIME});
    let member: MemberCluster = parse(json!({
        "metadata": {"name": "west"}, "spec": {"identity": {"kind": "User", "name": "west"}},
        "status": {"conditions": [passed("Joined")], "agentStatus": [agent]},
    }));
    let policy = |name: &str, generation: i64| {
        let (metadata, status) =
            (json!({"name": name, "generation": generation}), json!({"conditions": [passed("Ready")]}));
        Arc::new(parse(json!({"metadata": metadata, "spec": {"module": "builtin:merge"}, "status": status})))
    };
    let fleet = Fleet {
        members: vec![Arc::new(member.into())],
        policies: vec![policy("loaded", 2), policy("edited", 3)],
        unreadable_members: vec!["odd".into()],
        unreadable_policies: vec!["odd".into()],
        ..Fleet::default()
    };
    let expected = [
        "member_healthy(west) 1",
        "member_healthy(odd) 0",
        "policy_ready(loaded) 1",
        "policy_ready(edited) 0",
        "policy_ready(odd) 0",
    ];
    assert_has(&scrape(Some(&fleet), SignedDuration::from_mins(4)), &expected);
    let later = scrape(Some(&fleet), SignedDuration::from_mins(6));
    assert_has(&later, &["member_healthy(west) 0", "member_state(west,Silent) 1"]);
}
