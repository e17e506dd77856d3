//! `leeway agent` under a stock hub.

use leeway_tests::condition;
use serde_json::json;

use crate::shop::{Shop, leave};
use crate::stock::{self, MEMBER};

#[test]
fn it_joins_delivers_and_leaves() {
    let fleet = stock::clusters();
    let _hub = stock::hub(&fleet);
    fleet.member_cluster(MEMBER).reaches("ReadyToJoin", "True");
    let _agent = fleet.spawn_agent(MEMBER, &[]);
    fleet.member_cluster(MEMBER).reaches("Joined", "True");

    let shop = Shop::place(&fleet, json!({}));
    shop.repaint("green");
    shop.original("Service").delete();
    shop.copy("Service").disappears();
    shop.remove();

    let kept = Shop::place(&fleet, json!({}));
    let before = kept.identities();
    leave(&fleet);
    kept.assert_undisturbed(&before);
}

#[test]
fn swapping_it_in_and_out_disturbs_nothing() {
    let (fleet, _hub, stock_agent) = stock::running();
    let plain = Shop::place(&fleet, json!({}));
    let forced = json!({"force": true});
    let guarded = Shop::place(
        &fleet,
        json!({"applyStrategy": {"type": "ServerSideApply", "serverSideApplyConfig": forced, "whenToApply": "IfNotDrifted"}}),
    );
    let shops = [&plain, &guarded].map(|shop| (shop, shop.identities()));

    stock_agent.terminate();
    // Under `IfNotDrifted` this edit survives only if the stock agent's hash is taken for the same version.
    guarded.copy("ConfigMap").patch(json!({"data": {"colour": "red"}}));
    let agent = fleet.spawn_agent(MEMBER, &[]);
    plain.work().reaches("PoliciesApplied", "True");
    guarded.work().reaches("Applied", "False");
    assert_eq!(condition(&guarded.work().manifest("ConfigMap", "web"), "Applied")["reason"], "FoundDrifts");
    guarded.copy("ConfigMap").stays("/data/colour", "red");
    for (shop, before) in &shops {
        shop.repaint("green");
        shop.assert_undisturbed(before);
    }

    agent.terminate();
    // To a stock agent our marks are drift, which `IfNotDrifted` would hold.
    guarded.remove_marks();
    stock_agent.start();
    for (shop, before) in &shops {
        shop.repaint("white");
        shop.assert_undisturbed(before);
    }

    stock_agent.terminate();
    agent.start();
    // The stock hash is blind to these labels, and yet both edits must arrive.
    for (shop, label, value) in [(&plain, "part-of", json!(null)), (&guarded, "version", json!("2"))] {
        shop.original("Deployment")
            .patch(json!({"metadata": {"labels": {format!("app.kubernetes.io/{label}"): value}}}));
        shop.copy("Deployment").becomes(&format!("/metadata/labels/app.kubernetes.io~1{label}"), value);
    }
    let before = guarded.identities();
    plain.remove();
    leave(&fleet);
    guarded.assert_undisturbed(&before);
}
