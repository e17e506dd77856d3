//! What members report of their Nodes, Pods and namespaces, and what a change to that costs.

use jiff::{SignedDuration, Timestamp};
use leeway_tests::{Cluster, Fleet, Object, Ran, condition, consistently, eventually};
use serde_json::{Value, json};

use crate::samples::*;

const FIGURES: &str = "ClusterPropertyCollectionSucceeded";
const NAMESPACES: &str = "NamespaceCollectionSucceeded";
const NODE_COUNT: &str = "/status/properties/kubernetes-fleet.io~1node-count/value";
const AVAILABLE_CPU: &str = "/status/resourceUsage/available/cpu";

fn add_node(cluster: &Cluster, name: &str) {
    let status = json!({"capacity": {"cpu": "5", "memory": "9Gi"}, "allocatable": {"cpu": "4", "memory": "8Gi"}});
    cluster.create(&json!({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}, "status": status}));
}

fn container(name: &str, cpu: &str) -> Value {
    json!({"name": name, "image": "shop/app:1", "resources": {"requests": {"cpu": cpu, "memory": "1Gi"}}})
}

/// It asks for one core and 1 GiB, unless the spec has containers.
fn add_pod<'a>(cluster: &'a Cluster, name: &str, mut spec: Value) -> Object<'a> {
    if spec["containers"].is_null() {
        spec["containers"] = json!([container("app", "1")]);
    }
    cluster.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: default}}");
    cluster.apply(json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}));
    cluster.object("Pod", name)
}

fn beat_every(member: &Object, seconds: u32) {
    member.patch(json!({"spec": {"heartbeatPeriodSeconds": seconds}}));
}

#[test]
fn main_path_members_report_nodes_pods_and_namespaces() {
    let fleet = Fleet::builder().push("east", "").pull("west", "").start();
    let members: Vec<_> =
        fleet.members().iter().map(|cluster| (cluster, fleet.member_cluster(&cluster.name))).collect();
    let shop = fleet.namespace("shop");
    let listed = |name: &str| format!("/status/namespaces/{name}");

    // No wait of a test lasts this long, so what arrives now came with an early heartbeat.
    for (_, member) in &members {
        beat_every(member, 600);
        member.reaches(FIGURES, "PropertiesCollected");
    }
    fleet.place(&shop, json!({}));
    for (cluster, member) in &members {
        member.becomes(&listed(&shop), format!("{shop}-work"));
        cluster.create_namespace("local");
    }
    for (cluster, member) in &members {
        member.becomes(&listed("local"), "");
        member.reaches(NAMESPACES, "Succeeded");
        // With no controller to empty it, it stays terminating.
        cluster.object("Namespace", "local").delete();

        ["a", "b", "cordoned"].iter().for_each(|name| add_node(cluster, name));
        cluster.object("Node", "cordoned").patch(json!({"spec": {"unschedulable": true}}));
        let mut sidecar = container("proxy", "500m");
        sidecar["restartPolicy"] = "Always".into();
        add_pod(cluster, "web", json!({"nodeName": "a", "initContainers": [sidecar, container("migrate", "2")]}));
        add_pod(cluster, "oversized", json!({"nodeName": "b", "containers": [container("app", "6")]}));
        add_pod(cluster, "waiting", json!({}));
        add_pod(cluster, "done", json!({"nodeName": "a"})).patch_status(json!({"phase": "Succeeded"}));
    }

    for (cluster, member) in &members {
        assert_eq!(member.at(NODE_COUNT), "0");
        beat_every(member, 1);
        let mut status = member.becomes(NODE_COUNT, "3")["status"].take();
        assert!(status["resourceUsage"]["observationTime"].take().is_string());
        let usage = json!({
            "capacity": {"cpu": "15", "memory": "27Gi"},
            "allocatable": {"cpu": "12", "memory": "24Gi"},
            "available": {"cpu": "1500m", "memory": "13Gi"},
            "observationTime": null,
        });
        assert_eq!((&status["resourceUsage"], &status["namespaces"]["local"]), (&usage, &Value::Null));

        cluster.object("Pod", "oversized").patch_status(json!({"phase": "Failed"}));
        member.becomes(AVAILABLE_CPU, "5500m");
    }
    let table = Ran::of(fleet.hub.kubectl().args(["get", "membercluster", "east"])).prints("NODE-COUNT").out;
    let cells: Vec<&str> = table.split_whitespace().collect();
    assert!(cells.windows(3).any(|cells| cells == ["3", "5500m", "14Gi"]), "{table}");
}

#[test]
fn a_changed_reading_costs_no_request_and_no_render_unless_a_policy_reads_it() {
    let fleet = Fleet::builder().push("east", "").audit().start();
    let (east, member) = (fleet.member("east"), fleet.member_cluster("east"));
    add_node(east, "a");
    beat_every(&member, 1);

    let cpu = "resources.kubernetes-fleet.io/available-cpu";
    let selector =
        json!({"propertySelector": {"matchExpressions": [{"name": cpu, "operator": "Ge", "values": ["1"]}]}});
    let sorter = json!({"propertySorter": {"name": cpu, "sortOrder": "Descending"}});
    let affinity = json!({
        "requiredDuringSchedulingIgnoredDuringExecution": {"clusterSelectorTerms": [selector]},
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 50, "preference": sorter}],
    });
    let policy = json!({"placementType": "PickN", "numberOfClusters": 1, "affinity": {"clusterAffinity": affinity}});
    let [plain, sized] = ["plain", "sized"].map(|prefix| Shop::on(&fleet, prefix));
    for (shop, value) in [(&plain, "${name}"), (&sized, "${properties.kubernetes-fleet.io/node-count}")] {
        let settings = json!({"rules": [{"path": "/data/colour", "value": value}]});
        let spec =
            json!({"module": "builtin:merge", "settings": settings, "match": {"resources": [{"kind": "ConfigMap"}]}});
        fleet.policy(&shop.name, spec).reaches("Ready", "True");
        shop.put(config_map("web", "blue"));
        fleet.place(&shop.name, json!({"policy": policy, "strategy": at_once()})).reaches("Available", "True");
    }
    assert_eq!(sized.copy("ConfigMap", "web").at("/data/colour"), "1");

    // A placement's Work writes, its requests on the member with their dry runs, and its renders.
    let cost = |shop: &Shop| {
        let is_its_work = |it: &&Value| it["objectRef"]["name"] == format!("{}-work", shop.name);
        let is_within = |it: &&Value| it["requestURI"].as_str().unwrap().contains(&shop.name);
        let renders = fleet.hub_process().metric("leeway_placement_renders_total", &[&shop.name]) as usize;
        [
            fleet.hub.writes().iter().filter(is_its_work).count(),
            east.requests().iter().filter(is_within).count(),
            renders,
        ]
    };
    let registration =
        || fleet.hub.object("InternalMemberCluster", "fleet-member-east/east").at("/metadata/annotations");
    let before = (cost(&plain), cost(&sized), registration());

    add_pod(east, "web", json!({"nodeName": "a"}));
    member.becomes(AVAILABLE_CPU, "3");
    consistently("CPU costs nothing", || (cost(&plain), cost(&sized), registration()), |now| *now == before);

    let reconciles = || fleet.hub_process().metric("leeway_placement_reconciles_total", &[&plain.name]) as usize;
    let reconciled = reconciles();
    add_node(east, "b");
    sized.copy("ConfigMap", "web").becomes("/data/colour", "2");
    assert!(cost(&sized).iter().zip(before.1).all(|(now, before)| *now > before));
    consistently(
        "the other pays nothing",
        || (cost(&plain), registration(), reconciles()),
        |now| *now == (before.0, before.2.clone(), reconciled),
    );
}

#[test]
fn figures_are_withdrawn_when_the_member_forbids_counting_or_its_agent_is_replaced() {
    let fleet = Fleet::builder().unjoined("east").start();
    let (shop, east) = (Shop::on(&fleet, "narrow"), fleet.member("east"));
    add_node(east, "a");
    beat_every(&fleet.join_push("east", ""), 1);
    let member = fleet.member_cluster("east");
    member.becomes(AVAILABLE_CPU, "4");
    let internal = fleet.hub.object("InternalMemberCluster", "fleet-member-east/east");
    internal.patch_status(json!({"properties": {"cost": {"value": "2", "observationTime": "2020-01-01T00:00:00Z"}}}));

    east.apply(
        "{apiVersion: v1, kind: ServiceAccount, metadata: {name: narrow}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: narrow}
rules:
  - {apiGroups: [''], resources: [nodes, namespaces, configmaps, persistentvolumeclaims], verbs: ['*']}
  - {apiGroups: [apiextensions.k8s.io, autoscaling, placement.kubernetes-fleet.io], resources: ['*'], verbs: ['*']}
  - {apiGroups: [''], resources: [pods], verbs: [list]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: narrow}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: narrow}
subjects: [{kind: ServiceAccount, name: narrow, namespace: default}]",
    );
    let kubeconfig = std::fs::read(east.service_account_kubeconfig("default", "narrow")).unwrap();
    fleet.store_kubeconfig("east", &serde_json::from_slice(&kubeconfig).unwrap());
    let status = member.reports(r#"cannot watch resource "pods""#);
    assert_eq!([FIGURES, "Healthy"].map(|kind| condition(&status, kind)["status"].take()), ["False", "True"]);
    assert_eq!(
        (&status["resourceUsage"]["allocatable"]["cpu"], &status["resourceUsage"]["available"]),
        (&json!("4"), &Value::Null)
    );
    shop.put(config_map("web", "blue"));
    shop.place(json!({})).reaches("Available", "True");

    // A stock agent takes over, and has sent heartbeats for six minutes.
    member.patch(json!({"metadata": {"annotations": {"leeway.dev/kubeconfig-secret": null}}}));
    fleet.hub.object("RoleBinding", "fleet-member-east/leeway-agent").appears();
    let replace = || {
        let mut agents = internal.at("/status/agentStatus");
        agents[0]["lastReceivedHeartbeat"] = json!(Timestamp::now() + SignedDuration::from_mins(6));
        internal.patch_status(json!({"agentStatus": agents}));
        member.at("/status")
    };
    let status = eventually("the hub lets the list go", replace, |status| status["namespaces"].is_null());
    assert_eq!(
        [condition(&status, NAMESPACES), condition(&status, FIGURES), member.at(NODE_COUNT)],
        [const { Value::Null }; 3]
    );
    assert_eq!((&status["resourceUsage"], &status["properties"]["cost"]["value"]), (&Value::Null, &json!("2")));
}
