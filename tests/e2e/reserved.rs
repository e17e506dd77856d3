//! An applier stays out of the namespaces that its member reserves, whatever a Work says.

use leeway_tests::{Fleet, Ran, User, leeway};
use serde_json::json;

use crate::samples::*;

#[test]
fn neither_applier_writes_to_a_reserved_namespace_and_what_was_placed_there_is_released() {
    let flags = ["--reserve-namespace", "vault", "--namespace", "default"];
    let fleet = Fleet::builder().push("east", "").pull("west", "").controllers().agent_flags(&flags).start();
    let mut join = leeway();
    join.args(["join", "east", "--member-namespace", "joined", "--member-kubeconfig"]);
    join.arg(fleet.member("east").kubeconfig(User::Leeway)).env("KUBECONFIG", fleet.hub.kubeconfig(User::Admin));
    Ran::of(&mut join).exits(0);
    let facts = fleet.hub.object("InternalMemberCluster", "fleet-member-east/east");
    facts.until("has the annotation", |it| it["metadata"]["annotations"].to_string().contains("joined"));

    for (member, own) in [("east", &["joined"][..]), ("west", &["vault", "default"])] {
        let cluster = fleet.member(member);
        let names = [&["kube-system", "fleet-system", "leeway-system"], own].concat();
        let mut manifests = Vec::new();
        for name in &names {
            cluster.create_namespace(name);
            let mut inside = config_map("planted", "blue");
            inside["metadata"]["namespace"] = json!(name);
            manifests.extend([labelled(namespace(name), "planted", "true"), inside]);
        }
        let spec = json!({"workload": {"manifests": manifests}});
        let work = json!({"apiVersion": PLACEMENT_API, "kind": "Work", "metadata": {"name": "planted"}, "spec": spec});
        fleet.hub.apply_in(&format!("fleet-member-{member}"), work);
        let work = fleet.hub.object("Work", format!("fleet-member-{member}/planted"));
        work.reaches("Applied", "False");
        let reported = work.at("/status/manifestConditions");
        let reasons: Vec<_> = reported.as_array().unwrap().iter().map(|it| &it["conditions"][0]["reason"]).collect();
        assert_eq!(reasons, vec!["ReservedNamespace"; manifests.len()], "{member}");
        for name in names {
            assert!(!cluster.object("ConfigMap", format!("{name}/planted")).exists(), "{name}");
            assert!(cluster.object("Namespace", name).at("/metadata/labels/planted").is_null(), "{name}");
        }
    }

    let shop = Shop::on(&fleet, "mesh");
    ["web", "api"].iter().for_each(|name| shop.put(config_map(name, "blue")));
    let placement = fleet.place(&shop.name, json!({"strategy": at_once()}));
    placement.reaches("Available", "True");
    let copies = |name| ["east", "west"].map(|member| shop.copy_on(member, "ConfigMap", name));
    let homes = fleet.members().iter().map(|member| member.object("Namespace", &shop.name));
    let (dropped, rest) = (Kept::new(copies("api")), Kept::new(homes.chain(copies("web"))));
    for member in ["east", "west"] {
        let annotations = json!({"leeway.dev/reserved-namespaces": shop.name});
        fleet.member_cluster(member).patch(json!({"metadata": {"annotations": annotations}}));
        fleet.work(member, &shop.name).reports("the member reserves the namespace");
    }
    shop.put(config_map("web", "green"));
    shop.original("ConfigMap", "api").delete();
    dropped.are_released();
    copies("web").iter().for_each(|copy| assert_eq!(copy.at("/data/colour"), "blue"));
    placement.delete();
    placement.disappears();
    rest.are_released();
}
