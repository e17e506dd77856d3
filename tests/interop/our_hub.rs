//! `leeway hub` over a stock agent.

use leeway_tests::{Fleet, Ran, User, eventually, leeway};
use serde_json::{Value, json};

use crate::shop::{Shop, leave};
use crate::stock::{self, MEMBER};

#[test]
fn it_serves_a_stock_agent_and_says_what_that_cannot_enforce() {
    let fleet = Fleet::builder().unjoined(MEMBER).controllers().start();
    let member = fleet.join_pull(MEMBER, "region=eu");
    let _agent = stock::agent(&fleet);
    member.reaches("Joined", "True");

    let shop = Shop::place(&fleet, json!({}));
    shop.repaint("green");
    shop.placement.reaches("PoliciesEnforced", "StockAgent");
    fleet.policy(&shop.name, json!({"module": "builtin:safe-takeover"})).reaches("Ready", "True");
    let names_it = |placement: &Value| {
        placement["status"]["conditions"].to_string().contains(&format!("the policy {}", shop.name))
    };
    shop.placement.until("names the policy that is not enforced", names_it);
    Ran::of(leeway().arg("status").arg("--kubeconfig").arg(fleet.hub.kubeconfig(User::Admin))).prints("a stock agent");
    shop.remove();

    let abandoned = Shop::place(&fleet, json!({"deleteStrategy": {"propagationPolicy": "Abandon"}}));
    let before = abandoned.identities();
    abandoned.placement.delete();
    abandoned.placement.disappears();
    assert!(abandoned.work().exists() && abandoned.work().at("/metadata/deletionTimestamp").is_null());
    abandoned.assert_undisturbed(&before);

    leave(&fleet);
    abandoned.assert_undisturbed(&before);
}

#[test]
fn it_mirrors_the_status_that_a_stock_agent_reports() {
    let fleet = Fleet::builder().unjoined(MEMBER).controllers().start();
    let member = fleet.join_pull(MEMBER, "region=eu");
    let _agent = stock::agent(&fleet);
    member.reaches("Joined", "True");

    let shop = Shop::place(&fleet, json!({}));
    let before = shop.identities();
    let policy = json!({"placementType": "PickFixed", "clusterNames": [MEMBER]});
    let strategy = json!({"reportBackStrategy": {"type": "Mirror", "destination": "WorkAPI"}});
    shop.placement.patch(json!({"spec": {"strategy": strategy}}));
    shop.placement.reaches("StatusReported", "True");
    let reported = shop.work().manifest("Deployment", "web");
    assert_eq!(reported["backReportedStatus"]["observedStatus"]["status"]["readyReplicas"], 1);
    shop.assert_undisturbed(&before);

    let name = fleet.namespace("original");
    fleet.hub.apply_in(
        &name,
        "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {type: LoadBalancer, ports: [{port: 80}]}}",
    );
    let strategy = json!({"reportBackStrategy": {"type": "Mirror", "destination": "OriginalResource"}});
    fleet.place(&name, json!({"policy": policy, "strategy": strategy}));
    let [original, copy] = [&fleet.hub, fleet.member(MEMBER)].map(|it| it.object("Service", format!("{name}/web")));
    copy.appears();
    copy.patch_status(json!({"loadBalancer": {"ingress": [{"ip": "192.0.2.1"}]}}));
    original.becomes("/status/loadBalancer/ingress", json!([{"ip": "192.0.2.1", "ipMode": "Proxy"}]));
}

#[test]
fn swapping_it_in_and_then_the_agent_disturbs_nothing() {
    let (fleet, stock_hub, stock_agent) = stock::running();
    let plain = Shop::place(&fleet, json!({}));
    let guarded = Shop::place(&fleet, json!({"applyStrategy": {"whenToApply": "IfNotDrifted"}}));
    let shops = [&plain, &guarded].map(|shop| (shop, shop.identities()));
    let unedited = Shop::place(&fleet, json!({}));
    let at_first = unedited.identities();
    let works = || fleet.hub.names("Work", &format!("fleet-member-{MEMBER}"));
    let stock_works = works();

    stock_hub.kill();
    let _hub = fleet.spawn_hub(&[]);
    for (shop, before) in &shops {
        shop.placement.reaches("PoliciesEnforced", "StockAgent");
        shop.repaint("green");
        shop.assert_undisturbed(before);
    }
    assert_eq!(works(), stock_works);
    plain.remove();
    let has_password = |work: &Value| work["spec"].to_string().contains("aHVudGVyMg==");
    assert!(has_password(&unedited.work().get()));

    stock_agent.terminate();
    let _agent = fleet.spawn_agent(MEMBER, &[]);
    guarded.placement.until("has no stock agent", |placement| !placement["status"].to_string().contains("StockAgent"));
    unedited.work().until("its Secret is sealed", |work| !has_password(work));
    unedited.work().reaches("Applied", "True");
    unedited.assert_undisturbed(&at_first);
    guarded.repaint("white");
    guarded.assert_undisturbed(&shops[1].1);

    leave(&fleet);
    guarded.assert_undisturbed(&shops[1].1);
}

#[test]
fn a_stock_hub_can_be_swapped_back_in() {
    let (fleet, stock_hub, _agent) = stock::running();
    let older = Shop::place(&fleet, json!({}));
    stock_hub.kill();
    let hub = fleet.spawn_hub(&[]);
    older.placement.reaches("PoliciesEnforced", "StockAgent");
    older.repaint("green");
    assert_eq!(fleet.hub.names("ResourceOverrideSnapshot", &older.name), ["web-0"]);
    let newer = Shop::place(&fleet, json!({}));
    let shops = [&older, &newer].map(|shop| (shop, shop.identities()));

    hub.terminate();
    stock_hub.start();
    // A stock hub finds a Work by the name of its binding, and Leeway makes no bindings.
    let is_newer = |name: &String| name.starts_with(&format!("{}-{MEMBER}-", newer.name));
    let find = || fleet.hub.names("ClusterResourceBinding", "").into_iter().find(is_newer);
    let binding = eventually("it is bound", find, Option::is_some).unwrap();
    // Until it has its own snapshot of the override, it may render without that.
    fleet.hub.object("ClusterResourceBinding", &binding).becomes("/spec/resourceOverrideSnapshots/0/name", "web-1");
    let labels = json!({"kubernetes-fleet.io/parent-resource-binding": binding});
    for work in fleet.hub.list("Work", &format!("fleet-member-{MEMBER}")) {
        if work["metadata"]["labels"]["kubernetes-fleet.io/parent-CRP"] == newer.name {
            let key = format!("fleet-member-{MEMBER}/{}", work["metadata"]["name"].as_str().unwrap());
            fleet.hub.object("Work", key).patch(json!({"metadata": {"labels": labels}}));
        }
    }
    for (shop, before) in &shops {
        shop.repaint("white");
        shop.assert_undisturbed(before);
    }
    older.remove();
    newer.remove();
}
