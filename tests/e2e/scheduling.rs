//! Picking by properties, spread and namespaces.

use jiff::Timestamp;
use leeway_tests::{Fleet, Object, consistently, eventually_eq};
use serde_json::{Value, json};

use crate::releases::fleet_object;
use crate::samples::*;

const CPU: &str = "resources.kubernetes-fleet.io/available-cpu";

/// Reports as an agent would. Picking needs no cluster behind it.
fn report(fleet: &Fleet, name: &str, cpu: &str) {
    let now = Timestamp::now();
    let said = |kind| json!({"type": kind, "status": "True", "reason": kind, "message": "", "lastTransitionTime": now});
    let agent =
        json!({"type": "MemberAgent", "lastReceivedHeartbeat": now, "conditions": [said("Joined"), said("Healthy")]});
    let internal = fleet.hub.object("InternalMemberCluster", format!("fleet-member-{name}/{name}"));
    internal.appears();
    let usage = json!({"available": {"cpu": cpu}, "observationTime": now});
    internal.patch_status(json!({"agentStatus": [agent], "resourceUsage": usage}));
    fleet.member_cluster(name).becomes("/status/resourceUsage/available/cpu", cpu);
}

fn picked(placement: &Object) -> String {
    let entries = placement.at("/status/placementStatuses");
    let names = entries.as_array().into_iter().flatten().filter_map(|entry| entry["clusterName"].as_str());
    names.collect::<Vec<_>>().join(" ")
}

fn roomiest(number: u32) -> Value {
    let enough = json!({"propertySelector": {"matchExpressions": [{"name": CPU, "operator": "Ge", "values": ["4"]}]}});
    let most = json!({"weight": 100, "preference": {"propertySorter": {"name": CPU, "sortOrder": "Descending"}}});
    let affinity = json!({
        "requiredDuringSchedulingIgnoredDuringExecution": {"clusterSelectorTerms": [enough]},
        "preferredDuringSchedulingIgnoredDuringExecution": [most],
    });
    json!({"policy": {
        "placementType": "PickN", "numberOfClusters": number, "affinity": {"clusterAffinity": affinity},
        "topologySpreadConstraints": [{"topologyKey": "zone"}],
    }})
}

#[test]
fn main_path_properties_and_spread_pick_clusters_and_status_says_why() {
    let fleet = Fleet::builder().start();
    for (name, zone, cpu) in [("a", "x", "24"), ("b", "x", "16"), ("c", "x", "8"), ("d", "y", "4"), ("e", "y", "500m")]
    {
        fleet.register(name, &format!("zone={zone}"), json!({}));
        report(&fleet, name, cpu);
    }
    let name = fleet.namespace("roomy");
    let placement = fleet.place(&name, roomiest(2));
    eventually_eq(|| picked(&placement), "a d");
    let why = placement.reaches_on("a", "Scheduled", "True");
    assert_eq!(why["message"], "it ranked among the best, scoring -1 for spread and 100 for affinity");
    let snapshot = fleet.hub.object("ClusterSchedulingPolicySnapshot", format!("{name}-0"));
    let decisions = snapshot.reports("numberOfClusters is reached")["targetClusters"].take();
    assert_eq!(decisions[0]["clusterScore"]["affinityScore"], 100);
    let too_little = format!("its {CPU} must be at least 4");
    assert_eq!(decisions[2], json!({"clusterName": "e", "selected": false, "reason": too_little}));

    fleet.place(&name, roomiest(5));
    let short = placement.reaches("Scheduled", "SchedulingPolicyUnfulfilled");
    assert_eq!(
        short["message"],
        format!("picked 3 of 5 clusters; not c: it would pass maxSkew for zone; not e: {too_little}")
    );
    let vacancy = placement.at("/status/placementStatuses/4");
    assert!(vacancy["clusterName"].is_null() && vacancy["conditions"][0]["message"] == format!("e: {too_little}"));

    // A new reading fills a vacancy, and unpicks nothing.
    report(&fleet, "a", "0");
    report(&fleet, "e", "4000m");
    eventually_eq(|| picked(&placement), "a b c d e");
    fleet.work("c", &name).appears();
    // The scores on record decide.
    fleet.place(&name, roomiest(2));
    eventually_eq(|| picked(&placement), "a e");
}

#[test]
fn a_resource_placement_waits_for_its_namespace_to_reach_a_cluster() {
    let shop = Shop::shared("affinity");
    let web = config_map("web", "blue");
    shop.put(web.clone());
    shop.put(fleet_object("ResourcePlacement", "web", json!({"resourceSelectors": [naming(&web)]})));
    let placement = shop.fleet.placement(&format!("{}/web", shop.name));
    placement.reports("not east, west: it lacks the placement's namespace");

    let mut home = naming(&namespace(&shop.name));
    home["selectionScope"] = "NamespaceOnly".into();
    shop.fleet.place(&shop.name, json!({"resourceSelectors": [home], "policy": only_east()}));
    shop.copy("ConfigMap", "web").appears();
    consistently("west is not picked", || picked(&placement), |names| names != "east west");
    shop.fleet.member("west").create_namespace(&shop.name);
    shop.copy_on("west", "ConfigMap", "web").appears();
}
