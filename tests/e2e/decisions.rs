//! Each row of KubeFleet's decision table, on a real member.

use serde_json::{Value, json};

use crate::samples::*;

fn owned_by(mut object: Value, api_version: &str, kind: &str, owner: &Value) -> Value {
    let metadata = &owner["metadata"];
    object["metadata"]["ownerReferences"] =
        json!([{"apiVersion": api_version, "kind": kind, "name": metadata["name"], "uid": metadata["uid"]}]);
    object
}

fn owners(object: &leeway_tests::Object) -> Vec<String> {
    let references = object.at("/metadata/ownerReferences");
    let mut kinds: Vec<String> =
        references.as_array().into_iter().flatten().map(|it| it["kind"].as_str().unwrap().into()).collect();
    kinds.sort();
    kinds
}

/// Objects that were there first: one the same, one that differs, one with an owner, one with a left-behind owner.
fn occupied(prefix: &str, strategy: Value) -> Shop<'static> {
    let shop = Shop::shared(prefix);
    shop.plant(config_map("parent", "grey"));
    shop.plant(config_map("same", "blue"));
    shop.plant(config_map("differs", "red"));
    shop.plant(owned_by(config_map("owned", "blue"), "v1", "ConfigMap", &shop.copy("ConfigMap", "parent").get()));
    let (name, spec) = (format!("{}-gone", shop.name), json!({"workName": "gone", "workNamespace": "gone"}));
    shop.east
        .apply(json!({"apiVersion": PLACEMENT_API, "kind": "AppliedWork", "metadata": {"name": name}, "spec": spec}));
    shop.plant(owned_by(config_map("left", "blue"), PLACEMENT_API, "AppliedWork", &shop.east.get("AppliedWork", name)));
    for name in ["absent", "same", "differs", "owned", "left"] {
        shop.put(config_map(name, "blue"));
    }
    shop.place_with(strategy);
    shop
}

#[test]
fn takeover_follows_the_table_for_both_types_of_apply() {
    let refused = "FailedToTakeOver";
    for apply_type in ["ClientSideApply", "ServerSideApply"] {
        // The reasons for the objects absent, same, differs, owned and left.
        for (when, co_own, reasons) in [
            ("Always", false, ["Applied", "Applied", "Applied", refused, "Applied"]),
            ("Always", true, ["Applied"; 5]),
            ("IfNoDiff", false, ["Applied", "Applied", refused, refused, "Applied"]),
            ("IfNoDiff", true, ["Applied", "Applied", refused, "Applied", "Applied"]),
            ("Never", true, ["Applied", "NotTakenOver", "NotTakenOver", "NotTakenOver", "NotTakenOver"]),
        ] {
            let mut strategy = json!({"type": apply_type, "whenToTakeOver": when, "allowCoOwnership": co_own});
            if apply_type == "ServerSideApply" {
                strategy["serverSideApplyConfig"] = json!({"force": true});
            }
            let shop = occupied("takeover", strategy);
            for (name, reason) in ["absent", "same", "differs", "owned", "left"].into_iter().zip(reasons) {
                let (entry, copy) = (shop.verdict(name, reason), shop.copy("ConfigMap", name));
                let is_ours = copy.at("/metadata/ownerReferences").to_string().contains(&format!("{}-work", shop.name));
                assert_eq!(is_ours, reason == "Applied", "{name} under {when}");
                assert_eq!(copy.at("/data/colour"), if name == "differs" && !is_ours { "red" } else { "blue" });
                match (name, reason) {
                    ("differs", "FailedToTakeOver") => {
                        assert_eq!(entry["diffDetails"]["observedDiffs"][0]["path"], "/data/colour")
                    }
                    ("owned", "Applied") => assert_eq!(owners(&copy), ["AppliedWork", "ConfigMap"]),
                    ("left", "Applied") => assert_eq!(owners(&copy), ["AppliedWork"]),
                    _ => {}
                }
            }
        }
    }
}

#[test]
fn the_first_placement_keeps_an_object_and_hands_it_over_when_it_goes() {
    let shop = Shop::shared("twice");
    shop.put(config_map("web", "blue"));
    let first = shop.place(json!({}));
    first.reaches("Available", "True");
    let (uid, namespace_uid) = (shop.copy("ConfigMap", "web").uid(), shop.east.object("Namespace", &shop.name).uid());

    let (name, selectors) = (format!("{}-b", shop.name), first.at("/spec/resourceSelectors"));
    let strategy = json!({"applyStrategy": {"allowCoOwnership": true}});
    let second =
        shop.fleet.place(&name, json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": strategy}));
    second.reports("placed it first");
    first.delete();
    first.disappears();
    second.reaches("Available", "True");
    assert_eq!(
        shop.copy("ConfigMap", "web").becomes("/metadata/ownerReferences/0/name", format!("{name}-work"))["metadata"]["uid"],
        uid
    );
    assert_eq!(shop.east.object("Namespace", &shop.name).uid(), namespace_uid);
}

#[test]
fn report_diff_reports_and_writes_nothing() {
    let shop = occupied("report", json!({"type": "ReportDiff"}));
    let whole = json!([{"path": "/", "valueInHub": "(the whole object)"}]);
    let [absent, differs] = ["absent", "differs"].map(|name| shop.verdict(name, "FoundDiff")["diffDetails"].take());
    assert_eq!(absent["observedDiffs"], whole);
    assert_eq!(differs["observedDiffs"][0]["valueInMember"], "red");
    // A ConfigMap counts no generations, and only an absent object has none.
    assert_eq!(absent["observedInMemberClusterGeneration"], Value::Null);
    assert_eq!(differs["observedInMemberClusterGeneration"], 0);
    shop.verdict("owned", "NoDiffFound");
    shop.verdict("same", "NoDiffFound");
    let placement = shop.fleet.placement(&shop.name);
    placement.reaches("DiffReported", "True");

    let keys = |value: &str| (0..120).map(|key| (format!("key-{key}"), value)).collect::<Value>();
    shop.original("ConfigMap", "same").patch(json!({"data": keys("hub")}));
    shop.copy("ConfigMap", "same").patch(json!({"data": keys("member"), "immutable": true}));
    let degraded = shop.verdict("same", "FoundDiffInDegradedMode");
    assert_eq!(degraded["diffDetails"]["observedDiffs"].as_array().unwrap().len(), 100);
    assert!(degraded.to_string().contains("20 more differences are not shown"), "{degraded}");
    shop.put(envelope(
        &shop.name,
        "odd",
        &[json!({"apiVersion": "no.example/v1", "kind": "Odd", "metadata": {"name": "odd"}})],
    ));
    placement.reports("FailedToReportDiff");

    placement.delete();
    placement.disappears();
    let writes: Vec<Value> = shop.east.writes();
    let is_about_it = |event: &&Value| {
        event["objectRef"]["namespace"] == shop.name
            || [shop.name.clone(), format!("{}-work", shop.name)].iter().any(|name| event["objectRef"]["name"] == *name)
    };
    assert_eq!(writes.iter().find(is_about_it), None);
}

#[test]
fn drift_is_overwritten_held_or_a_conflict_as_the_strategy_says() {
    let forced = json!({"force": true});
    for (strategy, reason) in [
        (json!({}), "Applied"),
        (json!({"comparisonOption": "FullComparison"}), "Applied"),
        (json!({"type": "ServerSideApply", "serverSideApplyConfig": forced}), "Applied"),
        (json!({"type": "ServerSideApply"}), "ApplyConflict"),
        (json!({"whenToApply": "IfNotDrifted"}), "FoundDrifts"),
        (json!({"whenToApply": "IfNotDrifted", "comparisonOption": "FullComparison"}), "FoundDrifts"),
        (
            json!({"whenToApply": "IfNotDrifted", "type": "ServerSideApply", "serverSideApplyConfig": forced}),
            "FoundDrifts",
        ),
    ] {
        let shop = Shop::shared("drift");
        shop.put(config_map("web", "blue"));
        shop.place_with(strategy.clone());
        shop.verdict("web", "Applied");
        let web = shop.copy("ConfigMap", "web");
        web.patch(json!({"data": {"colour": "red", "extra": "theirs"}}));
        if reason == "Applied" {
            assert_eq!(web.becomes("/data/colour", "blue")["data"]["extra"], "theirs");
        }
        let entry = shop.verdict("web", reason);
        if reason == "FoundDrifts" {
            assert_eq!(
                (&entry["driftDetails"]["observedDrifts"][0]["path"], web.at("/data/colour")),
                (&json!("/data/colour"), json!("red"))
            );
            shop.put(config_map("web", "green"));
            web.becomes("/data/colour", "green");
        } else if strategy["comparisonOption"] == "FullComparison" {
            let is_extra = |it: &Value| {
                it["driftDetails"]["observedDrifts"] == json!([{"path": "/data/extra", "valueInMember": "theirs"}])
            };
            leeway_tests::eventually("the addition is reported", || shop.verdict("web", "Applied"), is_extra);
        }
        let uid = web.uid();
        web.delete();
        web.until("it is back", |it| it.is_object() && it["metadata"]["uid"] != uid);
    }
}

#[test]
fn an_object_of_ours_that_gains_an_owner_or_cannot_be_dry_run_is_held() {
    let shop = Shop::shared("held");
    for name in ["shared", "doubled", "frozen"] {
        shop.put(config_map(name, "blue"));
    }
    shop.place_with(json!({"whenToApply": "IfNotDrifted"})).reaches("Available", "True");
    let (name, spec) = (format!("{}-other", shop.name), json!({"workName": "other", "workNamespace": "other"}));
    shop.east
        .apply(json!({"apiVersion": PLACEMENT_API, "kind": "AppliedWork", "metadata": {"name": name}, "spec": spec}));
    shop.plant(owned_by(config_map("shared", "blue"), "v1", "Namespace", &shop.east.get("Namespace", "default")));
    shop.plant(owned_by(
        config_map("doubled", "blue"),
        PLACEMENT_API,
        "AppliedWork",
        &shop.east.get("AppliedWork", name),
    ));
    shop.copy("ConfigMap", "frozen").patch(json!({"data": {"colour": "red"}, "immutable": true}));

    assert!(shop.verdict("shared", "ManifestApplyFailed").to_string().contains("allowCoOwnership is false"));
    assert!(shop.verdict("doubled", "ManifestApplyFailed").to_string().contains("another placement owns it too"));
    shop.verdict("frozen", "FoundDriftsInDegradedMode");
}

#[test]
fn a_manifest_that_is_rejected_stops_no_other() {
    let shop = Shop::shared("rejected");
    shop.east.create_namespace(&shop.name);
    let within = |mut object: Value| {
        object["metadata"]["namespace"] = shop.name.clone().into();
        object
    };
    let manifests = [
        json!({"apiVersion": "no.example/v1", "kind": "Odd", "metadata": {"name": "odd"}}),
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"generateName": "some-"}}),
        config_map("web", "blue"),
        config_map("web", "red"),
    ];
    let (metadata, workload) =
        (json!({"name": format!("{}-work", shop.name)}), json!({"manifests": manifests.map(within)}));
    shop.fleet.hub.apply_in(
        "fleet-member-east",
        json!({"apiVersion": PLACEMENT_API, "kind": "Work", "metadata": metadata, "spec": {"workload": workload}}),
    );
    shop.work().reaches("Applied", "False");
    let reasons =
        [0, 1, 2, 3].map(|index| shop.work().at(&format!("/status/manifestConditions/{index}/conditions/0/reason")));
    assert_eq!(reasons, ["DecodingErred", "FoundGenerateName", "Applied", "Duplicated"]);
    assert_eq!(shop.copy("ConfigMap", "web").at("/data/colour"), "blue");
}

#[test]
fn client_side_apply_places_and_repairs_what_server_side_apply_refuses() {
    let shop = Shop::shared("fallback");
    let app = |levels: &[&str], pinned: bool| {
        let mut app = deployment("app", 2);
        app["spec"]["template"]["spec"]["containers"][0]["env"] =
            levels.iter().map(|level| json!({"name": "LEVEL", "value": level})).collect();
        if pinned {
            app["spec"]["minReadySeconds"] = 5.into();
        }
        envelope(&shop.name, "bundle", &[app])
    };
    shop.put(app(&["info", "debug"], true));
    shop.put(json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"name": "http", "port": 80}]}}));
    shop.place(json!({})).reaches("Applied", "True");

    let (copy, service) = (shop.copy("Deployment", "app"), shop.copy("Service", "web"));
    copy.patch(json!({"spec": {"replicas": 1, "paused": true}}));
    assert_eq!(copy.becomes("/spec/replicas", 2)["spec"]["paused"], true);
    service.patch(json!({"spec": {"ports": [{"name": "http", "port": 81}]}}));
    assert_eq!(service.becomes("/spec/ports/0/port", 80)["spec"]["ports"].as_array().unwrap().len(), 1);

    // Fields that leave the manifest go, whichever way they were written.
    shop.put(app(&["warn"], false));
    copy.becomes("/spec/template/spec/containers/0/env", json!([{"name": "LEVEL", "value": "warn"}]));
    assert_eq!(copy.becomes("/spec/minReadySeconds", Value::Null)["spec"]["paused"], true);
}

#[test]
fn an_edit_that_cannot_be_merged_with_the_manifest_is_still_repaired() {
    let shop = Shop::shared("choices");
    let pod = |container: Value, volume: Value| json!({"containers": [container], "volumes": [volume]});
    let container =
        |env: Value, probe: Value| json!({"name": "app", "image": "shop/app:1", "env": [env], "livenessProbe": probe});
    let mut app = deployment("app", 1);
    let (plain, by_port) = (json!({"name": "MODE", "value": "fast"}), json!({"tcpSocket": {"port": 80}}));
    app["spec"]["template"]["spec"] = pod(container(plain, by_port), json!({"name": "files", "emptyDir": {}}));
    shop.put(app);
    shop.put(
        json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "web"}, "spec": {"ports": [{"port": 80}]}}),
    );
    shop.place(json!({})).reaches("Applied", "True");

    let (copy, service) = (shop.copy("Deployment", "app"), shop.copy("Service", "web"));
    let before = copy.at("/spec/template");
    let indirect = json!({"name": "MODE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}});
    let edited = pod(
        container(indirect, json!({"exec": {"command": ["true"]}})),
        json!({"name": "files", "hostPath": {"path": "/"}}),
    );
    copy.patch(json!({"spec": {"template": {"spec": edited}}}));
    copy.becomes("/spec/template", before);
    service.patch(json!({"spec": {"ports": [{"port": 81}]}}));
    service.becomes("/spec/ports/0/port", 80);
}

#[test]
fn ocm_leaves_an_ignored_field_through_an_update_and_reports_a_conflict() {
    let shop = Shop::shared("ocm");
    let settings = json!({"ignoreFields": [{"condition": "OnSpokePresent", "jsonPaths": [".spec.replicas"]}]});
    shop.fleet.policy(&shop.name, json!({"module": "builtin:ocm", "settings": settings})).reaches("Ready", "True");
    shop.put(deployment("app", 5));
    shop.place(json!({}));
    let app = shop.copy("Deployment", "app");
    assert!(app.becomes("/spec/replicas", 5)["metadata"]["managedFields"].to_string().contains("\"work-agent\""));

    // We are its only manager, so omitting the field would reset it to 1.
    shop.put(with_image(deployment("app", 3), "shop/app:2"));
    assert_eq!(app.becomes(IMAGE, "shop/app:2")["spec"]["replicas"], 5);
    shop.east.try_apply("tuner", &shop.name, with_image(deployment("app", 7), "shop/app:mine")).unwrap();
    assert!(shop.verdict("app", "ApplyConflict").to_string().contains("tuner"));
    assert_eq!(app.at("/spec/replicas"), 7);
}

#[test]
fn two_way_repairs_by_merge_patch_and_leaves_ignored_paths() {
    let shop = Shop::shared("two-way");
    let settings = json!({"ignorePaths": [["data", "local"]]});
    shop.fleet.policy(&shop.name, json!({"module": "builtin:two-way", "settings": settings})).reaches("Ready", "True");
    shop.put(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "web"}, "data": {"colour": "blue", "local": "hub"}}));
    shop.put(deployment("app", 2));
    shop.place(json!({})).reaches("Applied", "True");

    let web = shop.copy("ConfigMap", "web");
    web.patch(json!({"data": {"colour": "red", "local": "mine"}}));
    let repaired = web.becomes("/data/colour", "blue");
    assert_eq!(repaired["data"]["local"], "mine");
    assert!(!repaired["metadata"]["managedFields"].to_string().contains("Apply"));
    shop.copy("Deployment", "app").stays("/metadata/generation", 1);
}
