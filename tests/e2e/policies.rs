//! Policies come, change, break and go while the hub runs.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use leeway_tests::registry::{LOGIN, Registry};
use leeway_tests::{Fleet, Ran, eventually, guest, leeway, scratch};
use serde_json::{Value, json};

use crate::samples::*;

const MARKED: &str = "/metadata/labels/marked";

#[test]
fn a_policy_is_dropped_in_replaced_broken_and_removed_and_a_restart_skips_none() {
    let folder = scratch("policies");
    let fleet = Fleet::builder().push("east", "").hub_flags(&["--policy", folder.to_str().unwrap()]).start();
    let shop = Shop::on(&fleet, "lifecycle");
    shop.put(config_map("web", "blue"));
    let (placement, web) = (shop.place(json!({})), shop.copy("ConfigMap", "web"));
    placement.reaches("Available", "True");
    let (module, file) = (fs::read(guest("opinionated")).unwrap(), fleet.module_dir.join("mine.wasm"));
    let set = |settings: Value| fleet.policy(&shop.name, json!({"module": "file:mine.wasm", "settings": settings}));
    let restart = || (fleet.hub_process().terminate(), fleet.hub_process().start());

    let policy = set(json!({"mark": "one"}));
    policy.reaches("Ready", "NeverLoaded");
    shop.put(config_map("web", "green"));
    placement.reports("is not loaded");
    restart();
    shop.put(config_map("newcomer", "blue"));
    placement.reports("newcomer");
    web.stays("/data/colour", "blue");

    fs::write(&file, &module).unwrap();
    assert_eq!(web.becomes(MARKED, "one")["data"]["colour"], "green");
    set(json!({"mark": "two"}));
    web.becomes(MARKED, "two");

    assert!(set(json!({"mrak": "three"})).reaches("Ready", "KeptLastGood").to_string().contains("mrak"));
    fs::write(&file, &module[..module.len() / 2]).unwrap();
    set(json!({"mark": "three"})).reports("half copied");
    restart();
    shop.put(config_map("web", "red"));
    assert_eq!(web.becomes("/data/colour", "red").pointer(MARKED).unwrap(), "two");
    policy.delete();
    web.becomes(MARKED, Value::Null);

    fs::write(folder.join("dropped.wasm"), &module).unwrap();
    web.becomes(MARKED, "yes");
    fs::write(folder.join("dropped.wasm"), "garbage").unwrap();
    fleet.hub_process().logs("keeping the last good version");
    shop.put(config_map("web", "white"));
    assert_eq!(web.becomes("/data/colour", "white").pointer(MARKED).unwrap(), "yes");
    fs::remove_file(folder.join("dropped.wasm")).unwrap();
    web.becomes(MARKED, Value::Null);
    fleet
        .policy("outside", json!({"module": format!("file:{}", guest("opinionated").display())}))
        .reports("under --module-dir");
}

#[test]
fn a_pull_agent_runs_a_module_from_a_config_map() {
    let shop = Shop::shared("stored");
    let module = BASE64_STANDARD.encode(fs::read(guest("opinionated")).unwrap());
    let holder = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": shop.name}, "binaryData": {"p.wasm": module}});
    shop.fleet.hub.apply_in("leeway-system", holder);
    shop.fleet.policy(&shop.name, json!({"module": format!("configmap:{}/p.wasm", shop.name)}));
    shop.put(config_map("web", "blue"));
    let placement = shop.fleet.place(&shop.name, json!({}));
    placement.reaches("Available", "True");
    shop.copy_on("west", "ConfigMap", "web").patch(json!({"metadata": {"labels": {"opinion": "frozen"}}}));
    assert!(placement.reaches_on("west", "Applied", "False").to_string().contains("it is frozen"));
}

#[test]
fn a_module_larger_than_a_config_map_reaches_a_pull_agent_and_goes_when_nothing_names_it() {
    let shop = Shop::shared("large");
    // A custom section of 2 MiB that does not compress: its id, its size in LEB128, and a name of no bytes.
    let noise =
        std::iter::successors(Some(1_u64), |seed| Some(seed.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1)));
    let mut module = [fs::read(guest("opinionated")).unwrap(), vec![0, 0x80, 0x80, 0x80, 0x01, 0]].concat();
    module.extend(noise.take((2 << 20) - 1).map(|number| (number >> 56) as u8));
    fs::write(shop.fleet.module_dir.join("large.wasm"), module).unwrap();
    let policy = shop.fleet.policy(&shop.name, json!({"module": "file:large.wasm"}));
    shop.put(config_map("web", "blue"));
    shop.fleet.place(&shop.name, json!({"revisionHistoryLimit": 1})).reaches("Available", "True");

    let digest = policy.at("/status/active/module").as_str().unwrap()["sha256:".len()..][..40].to_owned();
    let count =
        |kind, namespace| shop.fleet.hub.names(kind, namespace).iter().filter(|it| it.contains(&digest)).count();
    let parts = || ["ConfigMap", "Role", "RoleBinding"].map(|kind| count(kind, "leeway-system"));
    assert_eq!((parts(), count("ConfigMap", "fleet-member-west")), ([3, 1, 1], 0));
    policy.delete();
    leeway_tests::eventually_eq(parts, [0, 0, 0]);
}

#[test]
fn a_module_is_pulled_from_a_registry_by_digest_with_credentials() {
    let Some(registry) = Registry::start_with_password() else { return };
    let logins = json!({"auths": {&registry.address: {"auth": BASE64_STANDARD.encode(LOGIN)}}}).to_string();
    let pinned = registry.push("policies/mine:1", &guest("opinionated"));

    let shop = Shop::shared("oci");
    let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": shop.name}, "stringData": {".dockerconfigjson": logins}});
    shop.fleet.hub.apply_in("leeway-system", secret);
    shop.fleet.policy(&shop.name, json!({"module": pinned})).reaches("Ready", "NeverLoaded");
    let wrong = format!("{}{}", &pinned[..pinned.len() - 64], "0".repeat(64));
    shop.fleet.policy(&shop.name, json!({"module": wrong, "pullSecret": shop.name})).reaches("Ready", "NeverLoaded");
    shop.fleet.policy(&shop.name, json!({"module": pinned, "pullSecret": shop.name})).reaches("Ready", "Loaded");
    shop.put(config_map("web", "blue"));
    shop.place(json!({}));
    shop.copy("ConfigMap", "web").becomes(MARKED, "yes");
}

#[test]
fn the_autoscaler_keeps_a_count_in_range_through_an_update_and_repairs_one_outside() {
    let shop = Shop::shared("scaled");
    let target = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": "app"});
    let spec = json!({"scaleTargetRef": target, "minReplicas": 2, "maxReplicas": 10});
    shop.plant(json!({"apiVersion": "autoscaling/v2", "kind": "HorizontalPodAutoscaler", "metadata": {"name": "app"}, "spec": spec}));
    shop.put(deployment("app", 3));
    shop.place(json!({})).reaches("Applied", "True");
    let app = shop.copy("Deployment", "app");
    let scale = |replicas: u32| app.try_patch("/scale", json!({"spec": {"replicas": replicas}})).unwrap();

    scale(7);
    shop.put(with_image(deployment("app", 3), "shop/app:2"));
    assert_eq!(app.becomes(IMAGE, "shop/app:2")["spec"]["replicas"], 7);
    scale(0);
    app.becomes("/spec/replicas", 3);
    scale(7);
    app.stays("/spec/replicas", 7);
    shop.copy("HorizontalPodAutoscaler", "app").patch(json!({"spec": {"maxReplicas": 5}}));
    app.becomes("/spec/replicas", 3);
}

#[test]
fn a_tolerance_that_expires_or_is_withdrawn_is_reported_and_then_overwritten() {
    let shop = Shop::shared("expiry");
    let tolerate = |rules: Value| {
        shop.fleet.policy(&shop.name, json!({"module": "builtin:ignore-fields", "settings": {"rules": rules}}))
    };
    tolerate(json!([{"path": "/data/colour"}])).reaches("Ready", "True");
    ["brief", "lasting"].iter().for_each(|name| shop.put(config_map(name, "blue")));
    shop.place(json!({})).reaches("Available", "True");
    let (brief, lasting) = (shop.copy("ConfigMap", "brief"), shop.copy("ConfigMap", "lasting"));
    [&brief, &lasting].iter().for_each(|copy| drop(copy.patch(json!({"data": {"colour": "red"}}))));

    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(15);
    let brief_rule = json!({"path": "/data/colour", "names": ["brief"], "expires": format!("{soon:.0}")});
    let policy = tolerate(json!([brief_rule, {"path": "/data/colour", "names": ["lasting"]}]));
    brief.becomes("/data/colour", "blue");
    assert!(jiff::Timestamp::now().as_second() >= soon.as_second());
    assert_eq!(lasting.at("/data/colour"), "red");
    policy.delete();
    assert_eq!(
        shop.verdict("lasting", "ToleranceWithdrawn")["driftDetails"]["observedDrifts"][0]["valueInMember"],
        "red"
    );
    lasting.becomes("/data/colour", "blue");
    eventually("both are events", || shop.events("ToleranceWithdrawn"), |events| events.len() == 2);
}

#[test]
fn a_bad_policy_stops_at_the_first_batch_even_through_a_restart() {
    let fleet = Fleet::builder().push("east", "").pull("west", "").start();
    let shop = Shop::on(&fleet, "rollout");
    shop.put(deployment("app", 2));
    shop.put(config_map("web", "blue"));
    let placement = fleet.place(&shop.name, json!({"strategy": {"rollingUpdate": {"maxUnavailable": 1}}}));
    let (east, west) = (shop.copy("Deployment", "app"), shop.copy_on("west", "Deployment", "app"));
    for app in [&east, &west] {
        app.appears();
        app.make_available();
    }
    placement.reaches("Available", "True");

    // One that renders: the new image never becomes available.
    let images = json!({"module": "builtin:images", "settings": {"rules": [{"to": "broken.example"}]}});
    let policy = fleet.policy(&shop.name, images);
    east.becomes(IMAGE, "broken.example/shop/app:1");
    placement.reaches_on("east", "Available", "False");
    fleet.hub_process().terminate();
    fleet.hub_process().start();
    shop.put(config_map("later", "blue"));
    shop.copy("ConfigMap", "later").appears();
    placement.reaches_on("west", "RolloutStarted", "False");
    west.stays(IMAGE, "shop/app:1");
    east.make_available();
    west.becomes(IMAGE, "broken.example/shop/app:1");
    west.make_available();
    placement.reaches("Available", "True");

    // Removing it rolls out too.
    policy.delete();
    east.becomes(IMAGE, "shop/app:1");
    west.stays(IMAGE, "broken.example/shop/app:1");
    east.make_available();
    west.becomes(IMAGE, "shop/app:1");
    west.make_available();
    placement.reaches("Available", "True");

    // One that runs in the applier alone changes no Work's generation, and the old Available must not count for it.
    let generation = shop.work().at("/metadata/generation");
    let settings = json!({"ignoreFields": [{"jqPathExpressions": [".kind[]"]}]});
    fleet.policy(&shop.name, json!({"module": "builtin:ocm", "settings": settings})).reaches("Ready", "True");
    placement.reaches_on("east", "Applied", "False");
    let policies_of_west =
        || fleet.work("west", &shop.name).at("/metadata/annotations/leeway.dev~1policies").to_string();
    leeway_tests::consistently("west does not get it", policies_of_west, |policies| !policies.contains("ocm"));
    assert_eq!(shop.work().at("/metadata/generation"), generation);
}

#[test]
fn a_recorded_run_replays_unchanged_and_an_edited_policy_changes_what_it_should() {
    let recordings = scratch("recordings");
    let fleet = Fleet::builder().push("east", "").hub_flags(&["--record", recordings.to_str().unwrap()]).start();
    // A node count that came later would have everything rendered, and so recorded, again.
    fleet.member_cluster("east").reaches("ClusterPropertyCollectionSucceeded", "True");
    let shop = Shop::on(&fleet, "replay");
    fleet.policy(&shop.name, json!({"module": fleet.module("opinionated")})).reaches("Ready", "True");
    shop.put(config_map("web", "blue"));
    shop.place(json!({})).reaches("Available", "True");
    fleet.hub_process().terminate();

    let replay = |flags: &[&str]| {
        Ran::of(
            leeway()
                .args(["policy", "replay"])
                .arg(&recordings)
                .arg(guest("opinionated"))
                .args(["--policy", &shop.name])
                .args(flags),
        )
    };
    replay(&[]).exits(0).prints("0 of ");
    let settings = scratch("edited").join("settings.yaml");
    fs::write(&settings, "mark: other").unwrap();
    let ran = replay(&["--settings", settings.to_str().unwrap()]).exits(1).prints("2 of ");
    ran.prints(&format!("render Namespace {} on east", shop.name))
        .prints(&format!("render ConfigMap {}/web on east", shop.name));
}
