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

/// Writes the heartbeat of today's agent for `west`, or that of version 0.1, and waits until the hub has seen it.
fn report_sharing(fleet: &Fleet, reads_shared_modules: bool) {
    let internal = fleet.hub.object("InternalMemberCluster", "fleet-member-west/west");
    let (mut agents, kind) = (internal.at("/status/agentStatus"), "ReadsSharedModules");
    let conditions = agents[0]["conditions"].as_array_mut().unwrap();
    conditions.retain(|it| it["type"] != kind);
    let time = conditions[0]["lastTransitionTime"].clone();
    let said = json!({"type": kind, "status": "True", "reason": kind, "message": "", "lastTransitionTime": time});
    conditions.extend(reads_shared_modules.then_some(said));
    internal.patch_status(json!({"agentStatus": agents}));
    let is_said = || fleet.member_cluster("west").at("/status/agentStatus").to_string().contains(kind);
    eventually_eq(is_said, reads_shared_modules);
}

/// A placement whose policy runs on `west`, and the first ConfigMap of its module.
fn place_with_policy<'a>(fleet: &'a Fleet, prefix: &str) -> (Object<'a>, String) {
    let name = fleet.namespace(prefix);
    let chunk = first_chunk(&fleet.policy(&name, json!({"module": fleet.module("opinionated")})));
    fleet.hub.apply_in(&name, config_map("web", "blue"));
    let placement = fleet.place(&name, json!({}));
    placement.reaches("Available", "True");
    (placement, chunk)
}

/// The hub then delivers nothing for it.
fn make_invalid(placement: &Object) {
    placement.patch(json!({"metadata": {"annotations": {"leeway.dev/paused": "perhaps"}}}));
    placement.reaches("Scheduled", "InvalidPlacement");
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

    fleet.agent("west").terminate();
    report_sharing(&fleet, false);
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

#[test]
fn an_agent_that_keeps_changing_its_word_gets_one_copy() {
    let fleet = Fleet::builder().pull("west", "").start();
    let (_, chunk) = place_with_policy(&fleet, "fickle");
    let copy = fleet.hub.object("ConfigMap", format!("fleet-member-west/{chunk}"));
    fleet.agent("west").terminate();
    report_sharing(&fleet, false);
    let uid = copy.appears()["metadata"]["uid"].clone();
    for reads_shared_modules in [true, false, true] {
        report_sharing(&fleet, reads_shared_modules);
        copy.stays("/metadata/uid", uid.clone());
    }
}

#[test]
fn a_new_identity_gets_the_grants_of_a_placement_that_is_not_being_delivered() {
    let fleet = Fleet::builder().pull("west", "").start();
    let (placement, chunk) = place_with_policy(&fleet, "renamed");
    make_invalid(&placement);
    fleet.member_cluster("west").patch(json!({"spec": {"identity": {"name": "successor"}}}));
    let may_read = |account| may(&fleet, account, "get", &format!("configmap/{chunk}"));
    eventually_eq(|| ["leeway-system:west", "leeway-system:successor"].map(may_read), [false, true]);
}

#[test]
fn an_agent_that_is_rolled_back_gets_the_modules_of_a_placement_that_is_not_being_delivered() {
    let fleet = Fleet::builder().pull("west", "").start();
    let (placement, chunk) = place_with_policy(&fleet, "rolled-back");
    make_invalid(&placement);
    fleet.agent("west").terminate();
    report_sharing(&fleet, false);
    fleet.hub.object("ConfigMap", format!("fleet-member-west/{chunk}")).appears();
}

#[test]
fn a_modules_role_is_made_again_whether_or_not_the_hub_saw_it_go() {
    let fleet = Fleet::builder().pull("west", "").start();
    let (placement, chunk) = place_with_policy(&fleet, "role");
    make_invalid(&placement);
    let role = fleet.hub.object("Role", format!("{HUB_NAMESPACE}/{}-reader", chunk.strip_suffix("-0").unwrap()));
    role.delete();
    role.appears();
    fleet.hub_process().terminate();
    role.delete();
    fleet.hub_process().start();
    role.appears();
    eventually_eq(|| may(&fleet, "leeway-system:west", "get", &format!("configmap/{chunk}")), true);
}
