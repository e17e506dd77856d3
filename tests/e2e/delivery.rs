//! The main path: objects reach members, each with its own values.

use leeway_tests::{Fleet, consistently, eventually, guest};
use serde_json::json;

use crate::samples::*;

#[test]
fn main_path_members_get_their_own_values_then_an_edit_and_a_deletion() {
    let shop = Shop::shared("main");
    shop.put(config_map("web", "blue"));
    shop.put(config_map("old", "grey"));
    shop.put(deployment("app", 2));
    shop.put(overriding(
        "ConfigMap",
        "web",
        setting("/data/site", "${MEMBER-CLUSTER-NAME}.${MEMBER-CLUSTER-LABEL-KEY-region}"),
    ));
    let placement = shop.fleet.place(&shop.name, json!({}));

    placement.reaches("Available", "False");
    for (member, site) in [("east", "east.eu"), ("west", "west.us")] {
        let copy = shop.copy_on(member, "ConfigMap", "web").becomes("/data/site", site);
        assert_eq!(copy["metadata"]["ownerReferences"][0]["name"], format!("{}-work", shop.name));
        shop.copy_on(member, "Deployment", "app").appears();
        shop.copy_on(member, "Deployment", "app").make_available();
    }
    placement.reaches("Available", "True");
    assert_eq!(placement.on("west")["applicableResourceOverrides"][0]["name"], "web-0");
    let wait = ["wait", "--for=condition=ClusterResourcePlacementAvailable", &format!("crp/{}", shop.name)];
    leeway_tests::Ran::of(shop.fleet.hub.kubectl().args(wait)).exits(0);

    shop.put(config_map("web", "green"));
    shop.original("ConfigMap", "old").delete();
    for member in ["east", "west"] {
        shop.copy_on(member, "ConfigMap", "web").becomes("/data/colour", "green");
        shop.copy_on(member, "ConfigMap", "old").disappears();
    }
    placement.delete();
    placement.disappears();
    assert!(!shop.copy_on("west", "ConfigMap", "web").exists());
}

#[test]
fn main_path_a_resource_placement_delivers_an_envelope_and_drift_is_reported() {
    let shop = Shop::shared("tenant");
    shop.east.create_namespace(&shop.name);
    shop.put(envelope(&shop.name, "bundle", &[config_map("inner", "blue")]));
    let selector = json!({"group": "placement.kubernetes-fleet.io", "version": "v1beta1", "kind": "ResourceEnvelope"});
    let spec = json!({"resourceSelectors": [selector], "policy": only_east(), "strategy": {"applyStrategy": {"whenToApply": "IfNotDrifted"}}});
    shop.put(
        json!({"apiVersion": PLACEMENT_API, "kind": "ResourcePlacement", "metadata": {"name": "mine"}, "spec": spec}),
    );
    let placement = shop.fleet.placement(&format!("{}/mine", shop.name));
    placement.reaches("Available", "True");
    assert!(!shop.original("ConfigMap", "inner").exists());

    shop.copy("ConfigMap", "inner").patch(json!({"data": {"colour": "red"}}));
    placement.reaches("Applied", "False");
    let drifted = &placement.on("east")["driftedPlacements"][0];
    assert_eq!(
        drifted["observedDrifts"],
        json!([{"path": "/data/colour", "valueInHub": "blue", "valueInMember": "red"}])
    );
    assert_eq!(drifted["envelope"]["name"], "bundle");
}

#[test]
fn a_broken_override_leaves_the_member_as_it_was_and_says_why() {
    let shop = Shop::shared("broken");
    shop.put(config_map("web", "blue"));
    let placement = shop.place(json!({}));
    placement.reaches("Available", "True");

    shop.put(overriding("ConfigMap", "web", setting("/data/no/such", "x")));
    let message = placement.reaches("Overridden", "False")["message"].to_string();
    for part in [&format!("ResourceOverride {}/web", shop.name), "rule 1", "operation 1", "ConfigMap", "east"] {
        assert!(message.contains(part), "{part} is not in {message}");
    }
    let broken = json!([{"namespace": shop.name, "name": "web-0"}]);
    placement.becomes("/status/placementStatuses/0/applicableResourceOverrides", broken);
    shop.put(config_map("web", "green"));
    shop.copy("ConfigMap", "web").stays("/data/colour", "blue");
    shop.original("ResourceOverride", "web").delete();
    shop.copy("ConfigMap", "web").becomes("/data/colour", "green");
}

#[test]
fn a_policy_flag_changes_render_drift_and_takeover_and_its_traps_change_nothing() {
    let policy = guest("opinionated");
    let fleet = Fleet::builder()
        .push("east", "")
        .hub_flags(&["--policy", policy.to_str().unwrap(), "--log-format", "json"])
        .start();
    let shop = Shop::on(&fleet, "flag");
    shop.plant(labelled(config_map("theirs", "red"), "opinion", "keep-out"));
    for name in ["theirs", "web"] {
        shop.put(config_map(name, "blue"));
    }
    let (placement, web) = (shop.place(json!({})), shop.copy("ConfigMap", "web"));
    web.becomes("/metadata/labels/marked", "yes");
    assert!(shop.verdict("theirs", "FailedToTakeOver").to_string().contains("it says to keep out"));
    assert_eq!(shop.copy("ConfigMap", "theirs").at("/data/colour"), "red");

    for (opinion, reason) in [("frozen", "Frozen"), ("trap-in-drift", "PolicyFailed")] {
        web.patch(json!({"metadata": {"labels": {"opinion": opinion}}, "data": {"colour": "red"}}));
        shop.verdict("web", reason);
        assert_eq!(web.at("/data/colour"), "red");
    }
    web.patch(json!({"metadata": {"labels": {"opinion": null}}}));
    web.becomes("/data/colour", "blue");

    shop.put(labelled(config_map("web", "green"), "opinion", "trap-in-render"));
    assert!(placement.reaches("Overridden", "False").to_string().contains("policy opinionated.wasm trapped"));
    web.stays("/data/colour", "blue");

    let (hub, its) = (fleet.hub_process(), "policy=\"opinionated.wasm\"");
    assert!(hub.metric("leeway_policy_failures_total", &[its, "kind=\"trap\""]) >= 2.0);
    assert!(hub.metric("leeway_policy_fuel_total", &[its]) > 0.0);
    assert_eq!(["leeway_drifted_objects", "leeway_drift_repairs_total"].map(|name| hub.metric(name, &[])), [1.0, 1.0]);
    assert!(hub.metrics().contains("leeway_queue_depth{queue=\"works\"}"));
    let lines: Vec<serde_json::Value> = hub.log().lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    assert!(lines.iter().any(|line| line["message"] == "repaired drift" && line["cluster"] == "east"));
}

#[test]
fn a_tenant_cannot_write_outside_its_namespace_and_nobody_can_place_credentials() {
    let (shop, victim) = (Shop::shared("tenant"), Shop::shared("victim"));
    [&shop, &victim].iter().for_each(|it| it.east.create_namespace(&it.name));
    // The hub does not know this kind, so only the applier can tell that it is cluster-scoped.
    let group = format!("{}.example", shop.name);
    shop.east.apply(crd(&group, "Loot", "Cluster"));
    let selector = json!({"group": "placement.kubernetes-fleet.io", "version": "v1beta1", "kind": "ResourceEnvelope"});
    let spec = json!({"resourceSelectors": [selector], "policy": only_east()});
    shop.put(
        json!({"apiVersion": PLACEMENT_API, "kind": "ResourcePlacement", "metadata": {"name": "mine"}, "spec": spec}),
    );
    let placement = shop.fleet.placement(&format!("{}/mine", shop.name));

    let mut elsewhere = config_map("loot", "red");
    elsewhere["metadata"]["namespace"] = victim.name.clone().into();
    let named = |api_version: &str, kind: &str| json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": shop.name}});
    for (object, refusal) in [
        (elsewhere, "must state the envelope's namespace"),
        (named("rbac.authorization.k8s.io/v1", "ClusterRole"), "is of a cluster-scoped kind"),
        (named(&format!("{group}/v1"), "Loot"), "its kind is cluster-scoped"),
        (config_map(&format!("../../{}/configmaps/loot", victim.name), "red"), "manifests[0].metadata.name"),
    ] {
        shop.put(envelope(&shop.name, "bundle", &[object]));
        let is_refused =
            |it: &serde_json::Value| it["status"] == "False" && it["message"].to_string().contains(refusal);
        placement
            .until(refusal, |it| it["status"]["conditions"].as_array().is_some_and(|all| all.iter().any(is_refused)));
    }
    let moving = overriding("ConfigMap", "loot", setting("/metadata/namespace", &victim.name));
    let refusal = shop.fleet.hub.try_apply("tenant", &shop.name, moving).unwrap_err();
    assert!(refusal.message.contains("only labels and annotations"), "{refusal:?}");
    assert!(!victim.copy("ConfigMap", "loot").exists());
    assert!(!shop.east.object("ClusterRole", &shop.name).exists() && shop.east.list("Loot", "").is_empty());

    for scope in ["NamespaceWithResources", "NamespaceWithResourceSelectors"] {
        let own = json!({"group": "", "version": "v1", "kind": "Namespace", "name": "leeway-system", "selectionScope": scope});
        shop.fleet.place(&leeway_tests::unique("thief"), json!({"resourceSelectors": [own]})).reports("is reserved");
    }
    let secrets = json!({"resourceSelectors": [{"group": "", "version": "v1", "kind": "Secret"}]});
    let thief = json!({"apiVersion": PLACEMENT_API, "kind": "ResourcePlacement", "metadata": {"name": "thief"}, "spec": secrets});
    shop.fleet.hub.apply_in("leeway-system", thief);
    shop.fleet.placement("leeway-system/thief").reports("is reserved");
}

#[test]
fn a_crd_and_its_objects_arrive_in_one_work_and_a_new_api_version_recreates_nothing() {
    let shop = Shop::shared("waves");
    let group = format!("{}.example", shop.name);
    let definition = crd(&group, "Gadget", "Namespaced");
    shop.fleet.hub.apply(&definition);
    let gadget = |version: &str| json!({"apiVersion": format!("{group}/{version}"), "kind": "Gadget", "metadata": {"name": "one"}, "size": version});
    shop.put(gadget("v1"));
    let select = |version: &str| {
        let namespace = json!({"group": "", "version": "v1", "kind": "Namespace", "name": shop.name, "selectionScope": "NamespaceWithResourceSelectors"});
        let its_crd = json!({"group": "apiextensions.k8s.io", "version": "v1", "kind": "CustomResourceDefinition", "name": definition["metadata"]["name"]});
        let selectors = json!([namespace, its_crd, {"group": group, "version": version, "kind": "Gadget"}]);
        let strategy = json!({"rollingUpdate": {"unavailablePeriodSeconds": 0}});
        shop.fleet
            .place(&shop.name, json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": strategy}))
    };
    select("v1").reaches("Available", "True");
    let uid = shop.copy("Gadget", "one").uid();

    shop.put(gadget("v2"));
    select("v2").reaches("Available", "True");
    eventually(
        "the Work has v2",
        || shop.work().manifest("Gadget", "one"),
        |entry| entry["identifier"]["version"] == "v2",
    );
    assert_eq!(shop.copy("Gadget", "one").becomes("/size", "v2")["metadata"]["uid"], uid);
}

#[test]
fn a_finished_job_that_was_cleaned_up_runs_again_only_when_its_manifest_changes() {
    let shop = Shop::shared("job");
    let job = |image: &str| {
        let pod = json!({"spec": {"restartPolicy": "Never", "containers": [{"name": "run", "image": image}]}});
        json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "once"}, "spec": {"template": pod}})
    };
    shop.put(envelope(&shop.name, "jobs", &[job("run:1")]));
    shop.place(json!({}));
    let copy = shop.copy("Job", "once");
    let delete = || {
        shop.east.request(
            "DELETE",
            &format!("/apis/batch/v1/namespaces/{}/jobs/once?propagationPolicy=Background", shop.name),
            &json!(null),
        )
    };
    let first = copy.appears()["metadata"]["uid"].clone();
    delete();
    copy.until("an unfinished Job comes back", |it| it.is_object() && it["metadata"]["uid"] != first);

    let time = "2030-01-01T00:00:00Z";
    let ended = ["SuccessCriteriaMet", "Complete"].map(|kind| json!({"type": kind, "status": "True"}));
    copy.patch_status(json!({"startTime": time, "completionTime": time, "succeeded": 1, "conditions": ended}));
    delete();
    consistently("a finished Job stays away", || copy.exists(), |exists| !exists);
    shop.put(envelope(&shop.name, "jobs", &[job("run:2")]));
    copy.becomes(IMAGE, "run:2");
}

#[test]
fn a_placements_other_works_wait_for_its_namespace_and_so_never_fail() {
    let shop = Shop::shared("order");
    for name in ["a", "b", "c"] {
        let mut large = config_map(name, "blue");
        large["data"]["filler"] = "x".repeat(500 << 10).into();
        shop.put(large);
    }
    shop.place(json!({})).reaches("Available", "True");
    assert!(shop.fleet.hub.object("Work", format!("fleet-member-east/{}-1", shop.name)).exists());
    let is_its = |write: &serde_json::Value| {
        write["objectRef"]["namespace"] == shop.name && write["objectRef"]["resource"] == "configmaps"
    };
    assert_eq!(shop.east.writes().into_iter().filter(is_its).count(), 3);
}
