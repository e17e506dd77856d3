use jiff::Timestamp;
use leeway_api::cluster::{MemberStatus, NODE_COUNT, Namespaces};
use leeway_api::condition::{self, Observation};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::amounts::Amounts;
use super::requests::PodObject;
use super::*;

const FIGURES: &str = "ClusterPropertyCollectionSucceeded";
const NAMESPACES: &str = "NamespaceCollectionSucceeded";
const AVAILABLE_CPU: &str = "resources.kubernetes-fleet.io/available-cpu";

fn parse<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn shown(amounts: Amounts) -> String {
    amounts.quantities().map(|(_, quantity)| quantity).join(" ")
}

/// From `CPU MEMORY`, with a dash for one that is not named.
fn list(amounts: &str) -> Value {
    ["cpu", "memory"].into_iter().zip(amounts.split(' ')).filter(|(_, amount)| *amount != "-").collect()
}

fn container(name: &str, requests: &str) -> Value {
    json!({"name": name, "resources": {"requests": list(requests), "limits": list("64 1Ti")}})
}

fn sidecar(requests: &str) -> Value {
    let mut sidecar = container("sidecar", requests);
    sidecar["restartPolicy"] = "Always".into();
    sidecar
}

fn requests(spec: Value, status: Value) -> String {
    shown(parse::<PodObject>(json!({"spec": spec, "status": status})).requests())
}

#[test]
fn a_pod_takes_the_most_that_its_containers_need_at_one_time_and_its_overhead() {
    let of = |mut spec: Value| {
        spec["containers"] = json!([container("a", "100m 1Gi"), container("b", "400m -"), {"name": "c"}]);
        requests(spec, json!({}))
    };
    let init = |requests| container("init", requests);
    assert_eq!(of(json!({})), "500m 1Gi");
    assert_eq!(of(json!({"initContainers": [init("2 1Mi"), init("1 1Mi")]})), "2 1Gi");
    assert_eq!(of(json!({"initContainers": [sidecar("1 1Gi")]})), "1500m 2Gi");
    assert_eq!(of(json!({"initContainers": [sidecar("1 1Gi"), init("2 -")]})), "3 2Gi");
    assert_eq!(of(json!({"initContainers": [init("2 -"), sidecar("1 1Gi")]})), "2 2Gi");
    assert_eq!(of(json!({"initContainers": [init("2 -")], "overhead": list("250m 1Gi")})), "2250m 2Gi");
    assert_eq!(of(json!({"ephemeralContainers": [container("debug", "1 1Gi")]})), "500m 1Gi");
    assert_eq!(of(json!({"resources": {"requests": list("4 -")}, "overhead": list("1 -")})), "5 1Gi");
    assert_eq!(of(json!({"resources": {"limits": list("4 4Gi")}})), "500m 1Gi");
}

#[test]
fn during_a_resize_the_largest_stage_counts_unless_it_is_infeasible() {
    let pending = |reason: &str| json!([{"type": "PodResizePending", "status": "True", "reason": reason}]);
    let state = |name: &str, allocated: &str, actuated: &str| json!({"name": name, "allocatedResources": list(allocated), "resources": {"requests": list(actuated)}});
    let of = |desired: &str, reason: &str| {
        let status = json!({"containerStatuses": [state("a", "2 1Gi", "1 3Gi")], "conditions": pending(reason)});
        requests(json!({"containers": [container("a", desired)]}), status)
    };
    assert_eq!(of("1 1Gi", "Deferred"), "2 3Gi");
    assert_eq!(of("8 1Gi", "Deferred"), "8 3Gi");
    assert_eq!(of("8 1Gi", "Infeasible"), "2 3Gi");

    // One container hands a core to another, so the Pod never needs more.
    let spec = json!({"containers": [container("a", "2 -")], "initContainers": [sidecar("1 -")]});
    let (main, side) = (state("a", "1 -", "1 -"), state("sidecar", "2 -", "2 -"));
    assert_eq!(requests(spec, json!({"containerStatuses": [main], "initContainerStatuses": [side]})), "3 0");

    let of_whole_pod = |desired: &str, reason: &str| {
        let mut status = state("", "2 1Gi", "3 1Gi");
        status["conditions"] = pending(reason);
        requests(json!({"containers": [container("a", "1 1Gi")], "resources": {"requests": list(desired)}}), status)
    };
    assert_eq!(of_whole_pod("1 2Gi", "Deferred"), "3 2Gi");
    assert_eq!(of_whole_pod("8 2Gi", "Infeasible"), "3 1Gi");
}

#[test]
fn amounts_are_exact_and_absurd_ones_do_not_wrap_around() {
    let of =
        |amounts: &str| requests(json!({"containers": [container("a", amounts), container("b", amounts)]}), json!({}));
    assert_eq!(of("7m 16374584Ki"), "14m 32749168Ki");
    assert_eq!(of("1005m 1500m"), "2010m 4");
    assert_eq!(of("1e40 8Ei"), format!("{0}m {0}", i64::MAX));
}

fn node(name: &str, spec: Value, ready: &str) -> Node {
    let conditions = json!([{"type": "DiskPressure", "status": "False"}, {"type": "Ready", "status": ready}]);
    let status = json!({"capacity": list("5 9Gi"), "allocatable": list("4 8Gi"), "conditions": conditions});
    parse(json!({"metadata": {"name": name}, "spec": spec, "status": status}))
}

fn pod(node: &str, phase: &str, requests: &str) -> Pod {
    parse(json!({"spec": {"nodeName": node, "containers": [container("a", requests)]}, "status": {"phase": phase}}))
}

#[test]
fn what_is_available_is_counted_node_by_node_where_new_pods_can_go() {
    let nodes = [
        node("a", json!({}), "True"),
        node("b", json!({}), "True"),
        node("cordoned", json!({"unschedulable": true}), "True"),
        node("lost", json!({}), "Unknown"),
    ];
    let totals = Totals::of(nodes.iter());
    assert_eq!(
        (totals.nodes, shown(totals.capacity), shown(totals.allocatable)),
        (4, "20 36Gi".into(), "16 32Gi".into())
    );
    let available = |pods: &[Pod]| shown(totals.available(pods.iter()));
    assert_eq!(available(&[]), "8 16Gi");
    assert_eq!(available(&[pod("a", "Running", "1 1Gi"), pod("b", "Pending", "500m 1Gi")]), "6500m 14Gi");
    assert_eq!(available(&[pod("a", "Running", "3 1Gi"), pod("a", "Running", "3 1Gi")]), "4 14Gi");
    for (node, phase) in
        [("a", "Succeeded"), ("a", "Failed"), ("", "Pending"), ("cordoned", "Running"), ("gone", "Running")]
    {
        assert_eq!(available(&[pod(node, phase, "1 1Gi")]), "8 16Gi", "{node} {phase}");
    }
}

#[test]
fn a_namespace_names_its_applied_work_whichever_agent_placed_it() {
    let owner = |metadata: Value| parse::<Namespace>(json!({"metadata": metadata})).owner;
    let reference =
        |api_version: &str| json!([{"apiVersion": api_version, "kind": "AppliedWork", "name": "b", "uid": "1"}]);
    assert_eq!(&*owner(json!({"annotations": {"leeway.dev/owner": "a/1"}})), "a");
    assert_eq!(&*owner(json!({"ownerReferences": reference("placement.kubernetes-fleet.io/v1beta1")})), "b");
    assert_eq!(&*owner(json!({"ownerReferences": reference("example.com/v1")})), "");
}

fn at(minute: i64) -> Observation {
    Observation { generation: Some(1), time: Timestamp::from_second(minute * 60).unwrap() }
}

fn names(count: usize) -> Namespaces {
    let names: Vec<String> = (0..count).map(|number| format!("team-{number}")).collect();
    names.iter().map(|name| (name.as_str(), "")).collect()
}

fn counted() -> Census {
    let totals = Totals::of([node("a", json!({}), "True")].iter());
    let available = Reading::Known(totals.available([pod("a", "Running", "1 1Gi")].iter()));
    Census { nodes: Reading::Known(totals), available, namespaces: Reading::Known(names(2)) }
}

/// An InternalMemberCluster's status, and its MemberCluster's.
#[derive(Default)]
struct Fleet {
    reported: MemberStatus,
    copied: MemberStatus,
}

impl Fleet {
    fn leeway(&mut self, minute: i64, census: Census) -> &MemberStatus {
        census.write_into(&mut self.reported, at(minute));
        self.version_0_1(minute)
    }

    fn version_0_1(&mut self, minute: i64) -> &MemberStatus {
        self.heartbeat(minute, json!([at(minute).condition("EnforcesPolicies", true, "Leeway", "")]))
    }

    fn stock(&mut self, minute: i64) -> &MemberStatus {
        self.heartbeat(minute, json!([]))
    }

    fn stock_with_provider(&mut self, minute: i64, count: usize, reason: &str) -> &MemberStatus {
        self.reported.namespaces = names(count);
        self.reported.conditions = vec![at(0).condition(NAMESPACES, reason == "Succeeded", reason, "in its own words")];
        self.stock(minute)
    }

    fn heartbeat(&mut self, minute: i64, conditions: Value) -> &MemberStatus {
        let agent = json!({"type": "MemberAgent", "conditions": conditions, "lastReceivedHeartbeat": at(minute).time});
        self.reported.agent_status = vec![parse(agent)];
        let mut vetted = self.reported.clone();
        vet(&mut vetted, 60);
        self.copied =
            MemberStatus { conditions: super::conditions(&vetted, &self.copied.conditions, at(minute)), ..vetted };
        &self.copied
    }
}

fn figures(status: &MemberStatus) -> [Option<&str>; 3] {
    [NODE_COUNT, "resources.kubernetes-fleet.io/total-memory", AVAILABLE_CPU].map(|name| status.property(name))
}

fn reason<'a>(status: &'a MemberStatus, kind: &str) -> Option<&'a str> {
    Some(&condition::find(&status.conditions, kind)?.reason)
}

#[test]
fn what_cannot_be_counted_is_withdrawn_and_what_others_wrote_stays() {
    let theirs = json!({
        "properties": {"example.com/cost": {"value": "2", "observationTime": at(0).time}},
        "resourceUsage": {"available": {"example.com/gpu": "8"}},
        "conditions": [at(0).condition("CostCollected", true, "Collected", "")],
    });
    let mut fleet = Fleet { reported: parse(theirs), ..Fleet::default() };
    let status = fleet.leeway(10, counted());
    assert_eq!(
        (figures(status), reason(status, FIGURES)),
        ([Some("1"), Some("9Gi"), Some("3")], Some("PropertiesCollected"))
    );
    assert!(status.lacks_namespace("shop") && !status.lacks_namespace("team-1"));

    let status = fleet.leeway(11, Census { available: Reading::Failed("forbidden".into()), ..counted() });
    assert_eq!((figures(status), reason(status, FIGURES)), ([Some("1"), Some("9Gi"), None], Some("Failed")));
    let failed = Census { nodes: Reading::Failed("no".into()), namespaces: Reading::Failed("no".into()), ..counted() };
    let status = fleet.leeway(12, failed);
    assert_eq!((figures(status), status.lacks_namespace("shop")), ([None; 3], false));
    assert_eq!(status.property("example.com/cost"), Some("2"));
    assert_eq!(status.property("resources.kubernetes-fleet.io/available-example.com/gpu"), Some("8"));
    assert_eq!(reason(&fleet.reported, "CostCollected"), Some("Collected"));
}

#[test]
fn a_restart_keeps_the_list_and_for_five_minutes_the_figures() {
    let mut fleet = Fleet::default();
    assert!(fleet.leeway(0, Census::default()).lacks_namespace("team-1"));
    fleet.leeway(1, counted());
    let status = fleet.leeway(5, Census::default());
    assert_eq!((status.property(AVAILABLE_CPU), reason(status, FIGURES)), (Some("3"), Some("Pending")));
    let status = fleet.leeway(6, Census { available: Reading::Pending, namespaces: Reading::Pending, ..counted() });
    assert_eq!((figures(status), status.lacks_namespace("team-1")), ([Some("1"), None, None], false));
    assert!(status.lacks_namespace("shop"));
}

#[test]
fn what_a_replaced_agent_left_is_not_believed() {
    for successor in [Fleet::stock, Fleet::version_0_1] {
        let mut fleet = Fleet::default();
        fleet.leeway(0, counted());
        let status = successor(&mut fleet, 1);
        assert!(status.conditions.is_empty() && status.namespaces.is_empty());
        assert_eq!(figures(successor(&mut fleet, 5)), [None; 3]);
        assert_eq!(reason(fleet.leeway(6, Census::default()), NAMESPACES), Some("Pending"));
    }
    let mut fleet = Fleet::default();
    assert!(fleet.stock_with_provider(0, 2, "Succeeded").lacks_namespace("shop"));
    assert!(!fleet.version_0_1(1).lacks_namespace("shop"));
    assert_eq!(reason(fleet.leeway(2, Census::default()), NAMESPACES), Some("Pending"));
}

#[test]
fn a_list_that_was_cut_short_proves_no_absence() {
    let mut fleet = Fleet::default();
    assert!(!fleet.stock_with_provider(0, 0, "Succeeded").lacks_namespace("shop"));
    assert!(fleet.stock_with_provider(0, 200, "Succeeded").lacks_namespace("shop"));
    assert!(!fleet.stock_with_provider(1, 200, "Degraded").lacks_namespace("shop"));
    assert!(!fleet.stock_with_provider(2, 199, "Succeeded").lacks_namespace("shop"));

    let with = |count| Census { namespaces: Reading::Known(names(count)), ..counted() };
    assert!(fleet.leeway(3, with(10_000)).lacks_namespace("shop"));
    assert_eq!(reason(fleet.leeway(4, with(10_001)), NAMESPACES), Some("Degraded"));
    assert!(fleet.leeway(5, with(10_000)).lacks_namespace("shop"));
    fleet.reported.namespaces = Namespaces::default();
    assert!(!fleet.leeway(6, Census::default()).lacks_namespace("shop"));
}

#[test]
fn the_hub_keeps_a_bounded_part_of_whatever_a_member_writes() {
    let long = "x".repeat(40_000);
    let said = |kind: &str, reason: &str| condition::Condition {
        message: long.clone(),
        ..at(0).condition(kind, true, reason, "")
    };
    let many =
        |value: Value| -> Value { (0..2000).map(|number| (format!("name-{number:040}"), value.clone())).collect() };
    let agent = |kind: &str| json!({"type": kind, "conditions": vec![said("HasReleasedObjects", "Long"); 20]});
    let agents = [vec![agent("Other"); 20], vec![agent(&long), agent("MemberAgent")]].concat();
    let mut status: MemberStatus = parse(json!({
        "agentStatus": agents,
        "conditions": [said("Joined", "Forged"), said(NAMESPACES, "Succeeded")],
        "properties": many(json!({"value": "1"})),
        "resourceUsage": {"capacity": many(json!("1")), "available": {"cpu": "1", "memory": long}},
        "namespaces": many(json!("w".repeat(250))),
    }));
    status.properties.insert(NODE_COUNT.into(), parse(json!({"value": "3"})));
    vet(&mut status, 60);

    assert!(json!(status).to_string().len() < 128 << 10);
    assert_eq!(figures(&status), [Some("3"), None, Some("1")]);
    assert!(status.member_agent().is_some() && !status.lacks_namespace("shop"));
    assert_eq!(
        [FIGURES, NAMESPACES, "Joined"].map(|kind| reason(&status, kind)),
        [Some("Degraded"), Some("Degraded"), None]
    );
}
