//! Pull agents share the hub's copy of a module, and each may read only those that it runs.

use std::fs;

use leeway_tests::{Fleet, HUB_NAMESPACE, Object, Ran, consistently, eventually_eq};
use serde_json::json;

use crate::samples::*;
use crate::signing::variant;

/// The first ConfigMap of a loaded policy's module.
fn first_chunk(policy: &Object) -> String {
    policy.reaches("Ready", "Loaded");
    format!("leeway-module-{}-0", &policy.at("/status/active/module").as_str().unwrap()["sha256:".len()..][..40])
}

/// Whether the ServiceAccount `NAMESPACE:NAME` may do this in the hub's namespace.
fn may(fleet: &Fleet, account: &str, verb: &str, object: &str) -> bool {
    let mut kubectl = fleet.hub.kubectl();
    kubectl.args([
        "auth",
        "can-i",
        verb,
        object,
        "-n",
        HUB_NAMESPACE,
        &format!("--as=system:serviceaccount:{account}"),
    ]);
    let ran = Ran::of(&mut kubectl);
    assert!(ran.out.starts_with("yes") || ran.out.starts_with("no"), "{ran:?}");
    ran.out.starts_with("yes")
}

#[test]
fn an_agent_reads_only_its_own_modules_and_only_while_it_is_the_members_agent() {
    let fleet = Fleet::builder().push("east", "").pull("west", "region=us").start();
    let shop = Shop::on(&fleet, "access");
    fs::write(fleet.module_dir.join("other.wasm"), variant("opinionated", 'a')).unwrap();
    let elsewhere = json!({"placements": [shop.name], "clusters": {"matchLabels": {"region": "eu"}}});
    let own_policy = fleet.policy(&shop.name, json!({"module": fleet.module("opinionated")}));
    let other_policy = fleet.policy("other", json!({"module": "file:other.wasm", "match": elsewhere}));
    let [own, other] = [&own_policy, &other_policy].map(|policy| format!("configmap/{}", first_chunk(policy)));
    shop.put(config_map("web", "blue"));
    fleet.place(&shop.name, json!({})).reaches("Available", "True");
    let agent = "leeway-system:west";
    assert!(may(&fleet, agent, "get", &own));
    for (verb, object) in
        [("get", other.as_str()), ("get", "configmap/leeway-warnings"), ("list", "configmaps"), ("delete", &own)]
    {
        assert!(!may(&fleet, agent, verb, object), "{verb} {object}");
    }

    let (work, pointer) = (fleet.work("west", &shop.name), "/metadata/annotations/leeway.dev~1policies");
    let (named, digest) =
        (work.at(pointer), |policy: &Object| policy.at("/status/active/module").as_str().unwrap().to_owned());
    let edited = named.as_str().unwrap().replace(&digest(&own_policy), &digest(&other_policy));
    assert_ne!(named, edited);
    work.patch(json!({"metadata": {"annotations": {"leeway.dev/policies": edited}}}));
    work.becomes(pointer, named);
    consistently("an edited Work grants nothing", || may(&fleet, agent, "get", &other), |may| !may);

    // With no namespace, the account is the one in the member's namespace, and not the hub's of the same name.
    let member = fleet.member_cluster("west");
    member.patch(json!({"spec": {"identity": {"name": "successor", "namespace": null}}}));
    let readers =
        || [agent, "leeway-system:successor", "fleet-member-west:successor"].map(|it| may(&fleet, it, "get", &own));
    eventually_eq(readers, [false, false, true]);
    member.patch(json!({"metadata": {"annotations": {"leeway.dev/kubeconfig-secret": "absent"}}}));
    eventually_eq(readers, [false, false, false]);
    member.patch(json!({"metadata": {"annotations": {"leeway.dev/kubeconfig-secret": null}}}));
    eventually_eq(readers, [false, false, true]);
    member.delete();
    member.disappears();
    assert_eq!(fleet.hub.names("RoleBinding", HUB_NAMESPACE), [""; 0]);
}

#[test]
fn an_agent_of_version_0_1_gets_a_copy_and_todays_agent_can_use_one() {
    let fleet = Fleet::builder().pull("west", "").start();
    let name = fleet.namespace("copies");
    let chunk = first_chunk(&fleet.policy(&name, json!({"module": fleet.module("opinionated")})));
    fleet.hub.apply_in(&name, config_map("web", "blue"));
    fleet.place(&name, json!({})).reaches("Available", "True");
    let copy = fleet.hub.object("ConfigMap", format!("fleet-member-west/{chunk}"));
    assert!(!copy.exists());

    // The heartbeat of version 0.1.
    fleet.agent("west").terminate();
    let internal = fleet.hub.object("InternalMemberCluster", "fleet-member-west/west");
    let mut agents = internal.at("/status/agentStatus");
    agents[0]["conditions"].as_array_mut().unwrap().retain(|it| it["type"] != "ReadsSharedModules");
    internal.patch_status(json!({"agentStatus": agents}));
    copy.appears();

    // A hub of that version leaves an agent nothing but the copy.
    fleet.hub_process().terminate();
    for binding in fleet.hub.names("RoleBinding", HUB_NAMESPACE) {
        fleet.hub.object("RoleBinding", format!("{HUB_NAMESPACE}/{binding}")).delete();
    }
    fleet.hub.object("ConfigMap", "fleet-member-west/leeway-modules").delete();
    let web = fleet.member("west").object("ConfigMap", format!("{name}/web"));
    let is_repaired_after_a_start = || {
        web.patch(json!({"data": {"colour": "red"}}));
        fleet.agent("west").start();
        web.becomes("/data/colour", "blue");
    };
    is_repaired_after_a_start();

    fleet.hub_process().start();
    copy.disappears();
    fleet.agent("west").terminate();
    is_repaired_after_a_start();
}
