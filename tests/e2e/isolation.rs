//! What one tenant or one member does is no trouble to the others.

use leeway_tests::{Fleet, consistently};
use serde_json::{Value, json};

use crate::samples::*;

/// Two namespaces under one placement.
fn teams() -> (Shop<'static>, Shop<'static>, leeway_tests::Object<'static>) {
    let (mine, theirs) = (Shop::shared("mine"), Shop::shared("theirs"));
    [&mine, &theirs].iter().for_each(|team| team.put(config_map("web", "blue")));
    let placement = mine.deliver(&[&namespace(&theirs.name)]);
    (mine, theirs, placement)
}

#[test]
fn a_failed_override_holds_its_own_namespace_alone() {
    let (mine, theirs, placement) = teams();
    mine.put(overriding("ConfigMap", "web", setting("/data/no/such", "x")));
    placement.reaches("Overridden", "False");
    [&mine, &theirs].iter().for_each(|team| team.put(config_map("web", "green")));
    theirs.copy("ConfigMap", "web").becomes("/data/colour", "green");
    mine.copy("ConfigMap", "web").stays("/data/colour", "blue");
    mine.original("ResourceOverride", "web").delete();
    mine.copy("ConfigMap", "web").becomes("/data/colour", "green");
}

#[test]
fn a_tenant_that_moves_its_override_to_its_own_placement_holds_up_no_other() {
    let (mine, theirs, _) = teams();
    let mut given = overriding("ConfigMap", "web", setting("/data/site", "here"));
    mine.put(given.clone());
    mine.copy("ConfigMap", "web").becomes("/data/site", "here");
    let spec = json!({"resourceSelectors": [naming(&config_map("web", ""))], "policy": only_east()});
    mine.put(
        json!({"apiVersion": PLACEMENT_API, "kind": "ResourcePlacement", "metadata": {"name": "own"}, "spec": spec}),
    );
    mine.fleet.work("east", &format!("{}/own", mine.name)).appears();
    given["spec"]["placement"] = json!({"name": "own", "scope": "Namespaced"});
    mine.original("ResourceOverride", "web").delete();
    mine.put(given);
    mine.copy("ConfigMap", "web").becomes("/data/site", Value::Null);
    theirs.put(config_map("web", "green"));
    theirs.copy("ConfigMap", "web").becomes("/data/colour", "green");
}

#[test]
fn a_namespace_over_its_budget_is_refused_by_name_and_keeps_what_it_has() {
    let (mine, theirs, placement) = teams();
    let maps: Vec<Value> = (0..20).map(|number| config_map(&format!("c{number}"), "blue")).collect();
    for name in ["a", "b", "c", "d"] {
        let mut large = overriding("ConfigMap", name, setting("/data/filler", &"x".repeat(500 << 10)));
        large["spec"]["resourceSelectors"] = maps.iter().map(naming).collect();
        mine.put(large);
    }
    mine.put(envelope(&mine.name, "many", &maps));
    placement.reports(&format!("the namespace {} is over its budget of 32 MiB of overrides", mine.name));
    [&mine, &theirs].iter().for_each(|team| team.put(config_map("web", "green")));
    theirs.copy("ConfigMap", "web").becomes("/data/colour", "green");
    mine.copy("ConfigMap", "web").stays("/data/colour", "blue");
    assert!(!mine.copy("ConfigMap", "c0").exists());
}

#[test]
fn a_work_that_is_relabelled_as_another_placements_gets_none_of_that_and_is_put_back() {
    let (shop, vault) = (Shop::shared("relabelled"), Shop::shared("vault"));
    vault.put(config_map("key", "gold"));
    vault.deliver(&[]);
    shop.fleet.place(&shop.name, json!({})).reaches("Available", "True");
    let work = shop.fleet.work("west", &shop.name);
    let annotations: Value =
        work.at("/metadata/annotations").as_object().unwrap().keys().map(|key| (key, Value::Null)).collect();
    let labels = json!({"kubernetes-fleet.io/parent-CRP": vault.name});
    work.patch(json!({"metadata": {"labels": labels, "annotations": annotations}}));

    work.becomes("/metadata/labels/kubernetes-fleet.io~1parent-CRP", shop.name.as_str());
    let of_west = || json!(shop.fleet.hub.list("Work", "fleet-member-west")).to_string();
    consistently("no Work of west has it", || of_west().contains(&vault.name), |has_it| !has_it);
}

#[test]
fn steady_deletions_do_not_hold_up_an_edit() {
    let shop = Shop::shared("churn");
    // Fewer than half of them go, so this is no mass removal.
    let names: Vec<String> = (0..130).map(|number| format!("c{number}")).collect();
    names.iter().map(String::as_str).chain(["web"]).for_each(|name| shop.put(config_map(name, "blue")));
    shop.deliver(&[]);
    shop.original("ConfigMap", &names[0]).delete();
    shop.put(config_map("web", "green"));
    let arrives = names[1..60].iter().any(|name| {
        shop.original("ConfigMap", name).delete();
        std::thread::sleep(std::time::Duration::from_secs(1));
        shop.copy("ConfigMap", "web").at("/data/colour") == "green"
    });
    assert!(arrives);
    shop.copy("ConfigMap", &names[0]).disappears();
}

#[test]
fn a_hub_that_is_cut_off_says_so_and_status_shows_whether_one_runs() {
    let fleet = Fleet::builder().start();
    let hub = fleet.hub_process();
    let is_running = || status(&fleet.hub, "json").json()["hubs"][0]["running"].clone();
    leeway_tests::eventually_eq(is_running, true);
    hub.answers("/healthz", 200);
    fleet.hub.stop();
    hub.answers("/healthz", 503);
    fleet.hub.restart();
    hub.answers("/healthz", 200);
    leeway_tests::eventually_eq(is_running, true);
    hub.kill();
    leeway_tests::eventually_eq(is_running, false);
}
