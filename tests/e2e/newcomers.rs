//! What a cluster may get of a revision from before it was picked, by a staged placement or by a rollback.

use serde_json::{Value, json};

use crate::releases::*;
use crate::samples::*;

/// Places the namespace on `east` alone.
fn start(shop: &Shop, strategy: Value) {
    shop.put(config_map("web", "blue"));
    shop.put(json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "login"}, "stringData": {"key": "x"}}));
    let mut spec = picking(&["east"]);
    spec["strategy"] = strategy;
    shop.fleet.place(&shop.name, spec);
}

fn start_staged(shop: &Shop) {
    shop.stages(json!([{"name": "all", "labelSelector": {}, "beforeStageTasks": [approval()]}]));
    start(shop, json!({"type": "External"}));
    shop.annotate("leeway.dev/staged-strategy", &shop.name);
    shop.approve(1);
    shop.completes();
}

fn override_on_west(shop: &Shop, kind: &str, name: &str, rule: Value) {
    let mut given = overriding(kind, name, rule);
    let terms = json!([{"labelSelector": {"matchLabels": {"region": "us"}}}]);
    given["spec"]["policy"]["overrideRules"][0]["clusterSelector"]["clusterSelectorTerms"] = terms;
    shop.put(given);
}

fn pick_west(shop: &Shop) {
    shop.placement().patch(json!({"spec": picking(&["east", "west"])}));
}

#[track_caller]
fn undo_leaves_west_out(shop: &Shop) {
    shop.rollout("undo --to-revision 1").exits(0);
    shop.placement().reports(&format!("west: it never had revision 1, which would give it Secret {}/login", shop.name));
    shop.phase("Stalled", 1);
    shop.copy_on("west", "Secret", "login").stays("/kind", Value::Null);
}

#[test]
fn a_secret_that_is_withheld_from_a_new_cluster_reaches_it_neither_at_once_nor_by_an_undo() {
    let shop = Shop::shared("withheld");
    start_staged(&shop);
    override_on_west(&shop, "Secret", "login", json!({"overrideType": "Delete"}));
    pick_west(&shop);
    shop.phase("WaitingForApproval", 2);
    assert!(!shop.copy_on("west", "Secret", "login").exists());
    undo_leaves_west_out(&shop);

    shop.rollout("resume").exits(0);
    shop.approve(2);
    shop.completes();
    assert!(shop.web("west").exists());
    undo_leaves_west_out(&shop);

    // The override leaves the revisions along with its Secret.
    shop.original("Secret", "login").delete();
    shop.schedule().becomes("/spec/departures/0/wereDeleted", true);
    undo_leaves_west_out(&shop);
}

#[test]
fn a_failing_cluster_that_a_rollback_leaves_out_keeps_it_from_no_other() {
    let shop = Shop::shared("left-out");
    let [east, west] = ["east", "west"].map(|member| shop.copy_on(member, "Deployment", "app"));
    shop.put(deployment("app", 2));
    start(&shop, json!({"rollingUpdate": {"maxUnavailable": 1}}));
    east.make_available();
    shop.completes();
    override_on_west(&shop, "Secret", "login", json!({"overrideType": "Delete"}));
    shop.put(config_map("web", "green"));
    shop.completes();
    pick_west(&shop);
    west.appears();

    undo_leaves_west_out(&shop);
    shop.web("east").becomes(COLOUR, "blue");
}

#[test]
fn an_undo_gives_a_new_cluster_nothing_that_the_placement_stopped_selecting() {
    let shop = Shop::shared("narrowed");
    start(&shop, at_once());
    shop.completes();
    let mut home = naming(&namespace(&shop.name));
    home["selectionScope"] = "NamespaceOnly".into();
    shop.placement().patch(json!({"spec": {"resourceSelectors": [home]}}));
    shop.completes();
    pick_west(&shop);
    shop.completes();
    undo_leaves_west_out(&shop);
    shop.copy("Secret", "login").appears();
}

#[test]
fn an_undo_gives_a_new_cluster_what_was_deleted_for_all() {
    let shop = Shop::shared("deleted");
    start(&shop, at_once());
    shop.completes();
    shop.original("Secret", "login").delete();
    shop.completes();
    pick_west(&shop);
    shop.completes();
    shop.rollout("undo --to-revision 1").exits(0);
    shop.phase("RolledBack", 1);
    assert!(shop.copy_on("west", "Secret", "login").exists());
}

#[test]
fn an_override_that_is_written_before_its_cluster_is_picked_still_needs_the_approval() {
    let shop = Shop::shared("early");
    start_staged(&shop);
    override_on_west(&shop, "ConfigMap", "web", setting(COLOUR, "gold"));
    shop.completes().prints("revision 2 is ready");
    pick_west(&shop);
    shop.phase("WaitingForApproval", 2);
    assert!(!shop.web("west").exists());
    shop.approve(2);
    shop.web("west").becomes(COLOUR, "gold");
}

#[test]
fn a_revision_that_changed_no_cluster_can_be_gone_back_to_like_any_other() {
    let shop = Shop::shared("unchanged");
    start_staged(&shop);
    override_on_west(&shop, "ConfigMap", "web", setting(COLOUR, "gold"));
    shop.completes().prints("revision 2 is ready");
    for (number, colour) in [(3, "green"), (4, "red")] {
        shop.put(config_map("web", colour));
        shop.approve(number);
        shop.completes();
    }
    shop.rollout("undo --to-revision 2").exits(0);
    shop.web("east").becomes(COLOUR, "blue");
}
