//! Which clusters `leeway render` picks, and how it explains that.

use serde_json::{Value, json};

use crate::support::{CONFIG, Folder, placement};

const CPU: &str = "resources.kubernetes-fleet.io/available-cpu";

fn member(name: &str, status: Value) -> String {
    let spec = json!({"identity": {"kind": "User", "name": name}});
    let api_version = "cluster.kubernetes-fleet.io/v1beta1";
    json!({"apiVersion": api_version, "kind": "MemberCluster", "metadata": {"name": name}, "spec": spec, "status": status})
        .to_string()
}

fn in_shop(policy: Value) -> String {
    let selector = json!({"group": "", "version": "v1", "kind": "ConfigMap", "name": "web"});
    json!({
        "apiVersion": "placement.kubernetes-fleet.io/v1beta1", "kind": "ResourcePlacement",
        "metadata": {"name": "web", "namespace": "shop"}, "spec": {"resourceSelectors": [selector], "policy": policy},
    })
    .to_string()
}

#[test]
fn properties_come_from_the_members_status_and_each_pick_is_explained() {
    let with = |name, cpu: Value| member(name, json!({"resourceUsage": {"available": {"cpu": cpu}}}));
    let members = [with("a", json!(9)), with("b", json!("5")), with("c", json!("1500m")), member("d", json!({}))];
    let enough = json!({"propertySelector": {"matchExpressions": [{"name": CPU, "operator": "Gt", "values": ["2"]}]}});
    let affinity = json!({"clusterAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {"clusterSelectorTerms": [enough]},
        "preferredDuringSchedulingIgnoredDuringExecution":
            [{"weight": 30, "preference": {"propertySorter": {"name": CPU, "sortOrder": "Descending"}}}],
    }});
    let policy = json!({"placementType": "PickN", "numberOfClusters": 1, "affinity": affinity});
    let folder = Folder::new()
        .with("hub/members.json", members.join("\n"))
        .with("hub/web.yaml", CONFIG)
        .with("hub/placement.json", in_shop(policy));
    (folder.run("render -f hub --explain").exits(0))
        .prints("# ResourcePlacement shop/web picks a: it ranked among the best, scoring 30\n---\n")
        .prints("does not pick b: numberOfClusters is reached with others\n# Cluster c\n")
        .prints(&format!("does not pick c: its {CPU} must be more than 2, and is 1500m\n"))
        .prints(&format!("does not pick d: it reports no quantity as {CPU}\n"));
    let because = "numberOfClusters is reached with others";
    assert_eq!(
        folder.run("render -f hub --explain --cluster b -o json").exits(0).json()["clusters"][0]["placements"],
        json!([{"kind": "ResourcePlacement", "placement": "shop/web", "picked": false, "because": because}])
    );
}

#[test]
fn a_namespace_that_the_input_places_counts_as_there() {
    let listed = json!({
        "type": "NamespaceCollectionSucceeded", "status": "True", "reason": "Listed", "message": "",
        "lastTransitionTime": "2030-01-01T00:00:00Z",
    });
    let lacking = member("a", json!({"conditions": [listed], "namespaces": {"default": ""}}));
    let folder = Folder::new()
        .with("hub/members.json", lacking + &member("b", json!({})))
        .with("hub/web.yaml", CONFIG)
        .with("hub/web.json", in_shop(json!({})));
    (folder.run("render -f hub --explain").exits(0))
        .prints("does not pick a: it lacks the placement's namespace")
        .prints("shop/web picks b: it qualified");
    let folder = folder.with("hub/shop.json", placement(json!({})));
    folder.run("render -f hub --explain").exits(0).prints("shop/web picks a: it qualified");
}

#[test]
fn a_confinement_bounds_its_namespaces_placements_and_a_narrower_one_releases() {
    let confinement = |clusters: Value| {
        let (api_version, spec) = ("leeway.dev/v1alpha1", json!({"clusters": clusters}));
        json!({"apiVersion": api_version, "kind": "PlacementConfinement", "metadata": {"name": "shop"}, "spec": spec})
            .to_string()
    };
    let folder = Folder::new()
        .with("hub/members.json", member("a", json!({})) + &member("b", json!({})))
        .with("hub/web.yaml", CONFIG)
        .with("hub/web.json", in_shop(json!({"placementType": "PickFixed", "clusterNames": ["a", "b"]})))
        .with("only-a.json", confinement(json!({"matchLabels": {"kubernetes-fleet.io/member-name": "a"}})))
        .with("empty.json", confinement(json!({})));
    (folder.run("render -f hub -f only-a.json --explain").exits(0))
        .prints("shop/web picks a")
        .prints("does not pick b: the namespace's PlacementConfinement leaves it out");
    (folder.run("diff -f hub -f only-a.json --base hub").exits(1))
        .prints("web: released since its namespace is confined to other clusters (cause: PlacementConfinement shop)");
    folder.run("diff -f hub --base hub --base only-a.json").exits(1).prints("(cause: PlacementConfinement shop)");
    folder.run("render -f hub -f empty.json").exits(2).complains("PlacementConfinement shop is invalid");
}
