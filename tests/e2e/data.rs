//! A member's data stays, whatever a removal would take along. Both sides run the controllers of workloads and volumes.

use std::fs;

use leeway_tests::{Ran, User, consistently, eventually, leeway, scratch};
use serde_json::{Value, json};

use crate::samples::*;

#[test]
fn the_garbage_collector_reaches_no_data_through_an_applied_work() {
    let Some(shop) = Shop::with_workloads("collector") else { return };
    let definition = shop.define("Ledger");
    for object in [claim("disk"), config_map("anchor", "blue"), config_map("web", "blue"), custom(&definition, "one")] {
        shop.put(object);
    }
    let role =
        json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": shop.name}});
    shop.put(role.clone());
    let (placement, annex) = (shop.deliver(&[&definition, &role]), format!("{}-annex", shop.name));
    shop.east.apply(controlled_by(namespace(&annex), &shop.east.get("ClusterRole", &shop.name)));
    shop.plant(controlled_by(config_map("between", "blue"), &shop.copy("ConfigMap", "web").get()));
    shop.plant(controlled_by(claim("theirs"), &shop.copy("ConfigMap", "between").get()));
    shop.copy("ConfigMap", "web").becomes("/metadata/ownerReferences", Value::Null);
    // An owner in the middle of the chain changes, and the claim does not.
    shop.plant(controlled_by(config_map("between", "blue"), &shop.copy("ConfigMap", "anchor").get()));
    shop.copy("ConfigMap", "anchor").becomes("/metadata/ownerReferences", Value::Null);
    let its_crd = shop.east.object("CustomResourceDefinition", definition["metadata"]["name"].as_str().unwrap());
    let claims = ["disk", "theirs"].map(|name| shop.copy("PersistentVolumeClaim", name));
    let kept = Kept::new(
        [shop.home(), shop.east.object("Namespace", annex), its_crd, shop.copy("Ledger", "one")]
            .into_iter()
            .chain(claims),
    );

    let applied_work = shop.east.object("AppliedWork", format!("{}-work", shop.name));
    for propagation in ["Background", "Foreground"] {
        let uid = applied_work.uid();
        shop.plant(controlled_by(config_map("garbage", "grey"), &applied_work.get()));
        applied_work.delete_with(propagation);
        shop.copy("ConfigMap", "garbage").disappears();
        applied_work.until("it is made again", |it| it.is_object() && it["metadata"]["uid"] != uid);
        placement.reaches("Applied", "True");
        kept.check();
    }
    assert_eq!(shop.home().at("/metadata/annotations/leeway.dev~1origin"), "created");
}

#[test]
fn the_owner_of_a_snapshot_or_of_a_pods_lasting_claim_gets_no_owner_reference() {
    let Some(shop) = Shop::with_workloads("snapshot") else { return };
    shop.east.apply(snapshot_crd());
    for name in ["schedule", "job", "scratch"] {
        shop.put(config_map(name, "blue"));
    }
    shop.deliver(&[]);
    let owned_by = |object, kind, name| shop.plant(controlled_by(object, &shop.copy(kind, name).appears()));
    shop.copy("ServiceAccount", "default").appears();
    for (name, volume) in [("scratch", "scratch-tmp"), ("job", "rows")] {
        let spec = &deployment(name, 1)["spec"]["template"]["spec"];
        owned_by(
            json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name}, "spec": spec}),
            "ConfigMap",
            name,
        );
        owned_by(claim(volume), "Pod", name);
    }
    owned_by(custom(&snapshot_crd(), "nightly"), "ConfigMap", "schedule");
    for name in ["schedule", "job"] {
        shop.copy("ConfigMap", name).becomes("/metadata/ownerReferences", Value::Null);
    }
    assert_eq!(shop.copy("ConfigMap", "scratch").at("/metadata/ownerReferences/0/kind"), "AppliedWork");
}

#[test]
fn a_crd_is_kept_by_a_cluster_scoped_object_that_names_a_namespaced_owner() {
    let Some(shop) = Shop::with_workloads("scoped") else { return };
    let definition = crd(&format!("{}.example", shop.name), "Report", "Cluster");
    shop.fleet.hub.apply(&definition);
    let placement = shop.deliver(&[&definition]);
    shop.plant(config_map("operator", "blue"));
    shop.east.apply(controlled_by(custom(&definition, "theirs"), &shop.copy("ConfigMap", "operator").get()));
    let kept = Kept::new([shop.east.object("Report", "theirs")]);
    placement.delete();
    placement.disappears();
    kept.check();
}

#[test]
fn a_namespace_goes_with_its_workloads_and_what_their_controllers_made() {
    let Some(shop) = Shop::with_workloads("whole") else { return };
    shop.put(deployment("app", 2));
    let spec = json!({"selector": {"app": "app"}, "ports": [{"port": 80}]});
    shop.put(json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "app"}, "spec": spec}));
    let placement = shop.deliver(&[]);
    eventually("the pods are made", || shop.east.names("Pod", &shop.name).len(), |count| *count == 2);
    shop.copy("Endpoints", "app").appears();
    placement.delete();
    placement.disappears();
    assert!(!shop.home().exists());
}

#[test]
fn a_typo_releases_what_holds_foreign_objects_and_that_can_be_found_and_adopted_again() {
    let Some(shop) = Shop::with_workloads("typo") else { return };
    let definition = shop.define("Recipe");
    shop.put(config_map("web", "blue"));
    shop.deliver(&[&definition]);
    shop.plant(custom(&definition, "theirs"));
    let its_crd = shop.east.object("CustomResourceDefinition", definition["metadata"]["name"].as_str().unwrap());
    let (holders, theirs) = (Kept::new([shop.home(), its_crd]), Kept::new([shop.copy("Recipe", "theirs")]));

    let selectors = [naming(&namespace(&format!("{}x", shop.name)))];
    shop.fleet.place(&shop.name, json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": at_once()}));
    shop.copy("ConfigMap", "web").disappears();
    holders.are_released();
    theirs.check();
    assert!(shop.events("Released").iter().any(|event| event.contains("would delete Recipe")));
    let is_listed = || {
        let released = status(&shop.fleet.hub, "json").json()["released"].take();
        released
            .as_array()
            .unwrap()
            .iter()
            .any(|it| it["cluster"] == "east" && it["names"].to_string().contains(".typo-"))
    };
    eventually("status lists it", is_listed, |listed| *listed);
    status_shows(&shop.fleet.hub, "east: CustomResourceDefinition ");

    shop.deliver(&[&definition]);
    shop.home().becomes("/metadata/labels/leeway.dev~1released", Value::Null);
    eventually("status no longer lists it", is_listed, |listed| !listed);
}

#[test]
fn what_owns_a_claim_or_a_namespace_is_released() {
    let Some(shop) = Shop::with_workloads("owners") else { return };
    let (definition, tenants) = (shop.define("Database"), crd(&format!("{}.example", shop.name), "Tenant", "Cluster"));
    shop.fleet.hub.apply(&tenants);
    let tenant = custom(&tenants, &shop.name);
    for object in [stateful_set("db", json!({"whenDeleted": "Delete"})), custom(&definition, "one"), tenant.clone()] {
        shop.put(object);
    }
    shop.put(stateful_set("cache", json!({})));
    let placement = shop.deliver(&[&definition, &tenants, &tenant]);
    shop.plant(controlled_by(config_map("instance", "blue"), &shop.copy("Database", "one").get()));
    shop.plant(controlled_by(claim("rows"), &shop.copy("ConfigMap", "instance").get()));
    let (tenant, annex) = (shop.east.object("Tenant", &shop.name), format!("{}-annex", shop.name));
    shop.east.apply(controlled_by(namespace(&annex), &tenant.get()));
    let claims = ["disk-db-0", "disk-cache-0", "rows"].map(|name| shop.copy("PersistentVolumeClaim", name));
    let data = Kept::new(claims.into_iter().chain([shop.east.object("Namespace", annex)]));
    let owners = Kept::new([shop.home(), shop.copy("StatefulSet", "db"), shop.copy("Database", "one"), tenant]);

    placement.delete();
    placement.disappears();
    assert!(!shop.copy("StatefulSet", "cache").exists());
    owners.are_released();
    data.check();
}

#[test]
fn the_placement_can_allow_deleting_volumes_and_a_policy_cannot() {
    let Some(shop) = Shop::with_workloads("leave") else { return };
    let rule =
        json!({"names": ["by-policy"], "path": "/metadata/annotations/leeway.dev~1delete-volumes", "value": "true"});
    shop.fleet
        .policy(&shop.name, json!({"module": "builtin:merge", "settings": {"rules": [rule]}}))
        .reaches("Ready", "True");
    shop.put(claim("by-policy"));
    shop.put(claim("by-placement"));
    let placement = shop.deliver(&[]);
    shop.copy("PersistentVolumeClaim", "by-policy").becomes("/metadata/annotations/leeway.dev~1delete-volumes", "true");
    shop.original("PersistentVolumeClaim", "by-policy").delete();
    is_released(&shop.copy("PersistentVolumeClaim", "by-policy"));

    placement.patch(deletable(json!({})));
    placement.delete();
    placement.disappears();
    assert!(!shop.copy("PersistentVolumeClaim", "by-placement").exists());
    is_released(&shop.home());
}

#[test]
fn an_operator_outlives_its_resources_in_any_work_and_the_placement_says_what_it_waits_for() {
    let Some(shop) = Shop::with_workloads("order") else { return };
    let definition = shop.define("Backup");
    shop.put(deployment("operator", 1));
    shop.put(envelope(&shop.name, "resources", &[custom(&definition, "one")]));
    let placement = shop.deliver(&[&definition]);
    shop.copy("Backup", "one").patch(json!({"metadata": {"finalizers": ["example.com/clean-up"]}}));
    let operator = Kept::new([shop.copy("Deployment", "operator"), shop.home()]);

    placement.delete();
    placement.reports(&format!("Backup {}/one waits for the finalizer example.com/clean-up", shop.name));
    operator.check();
    shop.copy("Backup", "one").patch(json!({"metadata": {"finalizers": null}}));
    placement.disappears();
    assert!(!shop.home().exists());
}

#[test]
fn a_kind_that_is_not_served_stays_placed_and_one_whose_crd_is_made_again_is_released() {
    let Some(shop) = Shop::with_workloads("unserved") else { return };
    let definition = shop.define("Gizmo");
    shop.east.apply(&definition);
    shop.put(custom(&definition, "one"));
    let placement = shop.deliver(&[]);
    let kept = Kept::new([shop.copy("Gizmo", "one")]);

    let on_the_hub =
        shop.fleet.hub.object("CustomResourceDefinition", definition["metadata"]["name"].as_str().unwrap());
    on_the_hub.patch(definition.to_string().replace(r#""served":true"#, r#""served":false"#).parse().unwrap());
    placement.reports("is not confirmed");
    kept.check();
    on_the_hub.patch(definition.clone());
    placement.until("it is served again", |it| !it["status"].to_string().contains("is not confirmed"));

    on_the_hub.delete();
    on_the_hub.disappears();
    shop.fleet.hub.apply(&definition);
    kept.are_released();
}

#[test]
fn an_object_deleted_with_cascade_orphan_is_released() {
    let Some(shop) = Shop::with_workloads("orphaned") else { return };
    shop.put(deployment("app", 1));
    shop.put(config_map("web", "blue"));
    let placement = shop.deliver(&[]);
    let [app, web] =
        [("Deployment", "app"), ("ConfigMap", "web")].map(|(kind, name)| Kept::new([shop.copy(kind, name)]));
    shop.original("Deployment", "app").delete_with("Orphan");
    app.are_released();
    shop.original("ConfigMap", "web").delete_with("Orphan");
    placement.delete();
    web.are_released();
}

#[test]
fn an_object_that_is_orphaned_and_made_again_on_the_hub_is_not_deleted_on_the_member() {
    let Some(shop) = Shop::with_workloads("reselected") else { return };
    let mut app = deployment("app", 1);
    shop.put(app.clone());
    let placement = shop.deliver(&[]);
    let kept = Kept::new([shop.copy("Deployment", "app")]);
    shop.original("Deployment", "app").delete_with("Orphan");
    shop.original("Deployment", "app").disappears();
    app["spec"]["selector"]["matchLabels"]["tier"] = "web".into();
    app["spec"]["template"]["metadata"]["labels"]["tier"] = "web".into();
    shop.put(app);
    placement.reports("cannot be changed in place");
    kept.check();
}

#[test]
fn what_goes_on_the_hub_with_the_crd_of_its_namespaces_or_its_placements_owner_is_released() {
    let [Some(housed), Some(tenant), Some(owned)] = ["housed", "tenant", "owned"].map(Shop::with_workloads) else {
        return;
    };
    let (hub, landlords) = (&housed.fleet.hub, crd(&format!("{}.example", housed.name), "Landlord", "Cluster"));
    hub.apply(&landlords);
    housed.put(custom(&landlords, "one"));
    let owner = controlled_by(json!({}), &hub.get("Landlord", "one"));
    for shop in [&housed, &tenant] {
        hub.object("Namespace", &shop.name).patch(owner.clone());
    }
    [&housed, &tenant, &owned].iter().for_each(|shop| shop.put(config_map("web", "blue")));
    housed.deliver(&[]);
    owned.deliver(&[]).patch(owner);
    tenant.east.create_namespace(&tenant.name);
    let spec = json!({"resourceSelectors": [naming(&config_map("web", ""))]});
    tenant.put(
        json!({"apiVersion": PLACEMENT_API, "kind": "ResourcePlacement", "metadata": {"name": "web"}, "spec": spec}),
    );
    let kept = Kept::new([&housed, &tenant, &owned].map(|shop| shop.copy("ConfigMap", "web")));

    hub.object("CustomResourceDefinition", landlords["metadata"]["name"].as_str().unwrap()).delete();
    // The garbage collector would, had it learnt of the kind in time.
    let homes = [&housed, &tenant].map(|shop| format!("/api/v1/namespaces/{}", shop.name));
    for path in homes.into_iter().chain([format!("/apis/{PLACEMENT_API}/clusterresourceplacements/{}", owned.name)]) {
        hub.try_request("DELETE", &path, "application/json", &Value::Null).ok();
    }
    kept.are_released();
}

#[test]
fn what_goes_on_the_hub_with_an_orphaned_namespace_or_with_its_owners_crd_is_released() {
    let Some(shop) = Shop::with_workloads("indirect") else { return };
    let stores = crd(&format!("{}.example", shop.name), "Store", "Cluster");
    shop.fleet.hub.apply(&stores);
    shop.put(custom(&stores, "vault"));
    shop.put(controlled_by(config_map("synced", "blue"), &shop.fleet.hub.get("Store", "vault")));
    shop.put(config_map("web", "blue"));
    shop.deliver(&[]);
    let [synced, web] = ["synced", "web"].map(|name| Kept::new([shop.copy("ConfigMap", name)]));
    shop.fleet.hub.object("CustomResourceDefinition", stores["metadata"]["name"].as_str().unwrap()).delete();
    // The garbage collector would, had it learnt of the kind in time.
    shop.fleet.hub.request(
        "DELETE",
        &format!("/api/v1/namespaces/{}/configmaps?fieldSelector=metadata.name=synced", shop.name),
        &Value::Null,
    );
    synced.are_released();
    shop.fleet.hub.object("Namespace", &shop.name).delete_with("Orphan");
    web.are_released();
}

#[test]
fn a_users_copy_of_a_placed_object_and_the_owner_of_a_snapshot_outlive_the_placement() {
    let Some(shop) = Shop::with_workloads("copies") else { return };
    shop.east.apply(snapshot_crd());
    shop.put(config_map("web", "blue"));
    shop.put(config_map("schedule", "blue"));
    let placement = shop.deliver(&[]);
    let mut copy = config_map("mine", "blue");
    copy["metadata"]["ownerReferences"] = shop.copy("ConfigMap", "web").at("/metadata/ownerReferences");
    shop.plant(copy);
    shop.plant(controlled_by(custom(&snapshot_crd(), "nightly"), &shop.copy("ConfigMap", "schedule").get()));
    let kept = Kept::new([shop.copy("ConfigMap", "mine"), shop.copy("VolumeSnapshot", "nightly")]);

    placement.delete();
    shop.east.object("AppliedWork", format!("{}-work", shop.name)).disappears();
    is_released(&shop.copy("ConfigMap", "schedule"));
    kept.check();
}

#[test]
fn diff_shows_what_would_be_deleted_released_and_held_and_writes_nothing() {
    let Some(shop) = Shop::with_workloads("preview") else { return };
    for object in
        [config_map("web", "blue"), labelled(config_map("rare", "blue"), "opinion", "precious"), claim("disk")]
    {
        shop.put(object);
    }
    let placement = shop.deliver(&[]).get();
    let placement = json!({"apiVersion": PLACEMENT_API, "kind": placement["kind"], "metadata": {"name": shop.name}, "spec": placement["spec"]});
    let input = scratch("input").join("fleet.json");
    let diff = |objects: &[Value], format: &str| {
        let fleet = [shop.fleet.member_cluster("east").get(), placement.clone()];
        fs::write(
            &input,
            json!({"apiVersion": "v1", "kind": "List", "items": ([&fleet, objects].concat())}).to_string(),
        )
        .unwrap();
        let mut command = leeway();
        command.args(["diff", "-o", format, "-f"]).arg(&input).arg("--policy").arg(leeway_tests::guest("opinionated"));
        Ran::of(command.arg("--kubeconfig").arg(shop.east.kubeconfig(User::Admin))).exits(1)
    };

    let removals = diff(&[namespace(&shop.name)], "json").cluster("east")["removals"].take();
    let actions: Value =
        removals.as_array().unwrap().iter().map(|it| (it["name"].as_str().unwrap(), it["action"].clone())).collect();
    assert_eq!(actions, json!({"web": "delete", "disk": "release", "rare": "hold"}));
    diff(&[], "text").prints(&format!("Namespace {0}: it would be held, since it holds ConfigMap {0}/rare", shop.name));
    consistently("it is still there", || shop.copy("ConfigMap", "web").exists(), |exists| *exists);
}
