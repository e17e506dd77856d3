//! Evictions and disruption budgets.

use leeway_tests::{Object, unique};
use serde_json::{Value, json};

use crate::releases::fleet_object;
use crate::samples::*;

impl<'a> Shop<'a> {
    pub fn budget(&self, spec: Value) -> Object<'a> {
        let kind = "ClusterResourcePlacementDisruptionBudget";
        self.fleet.hub.apply(fleet_object(kind, &self.name, spec));
        self.fleet.hub.object(kind, &self.name)
    }

    pub fn evict(&self, cluster: &str) -> Object<'a> {
        self.fleet.hub.create(&eviction(&self.name, cluster))
    }
}

fn eviction(placement: &str, cluster: &str) -> Value {
    let spec = json!({"placementName": placement, "clusterName": cluster});
    fleet_object("ClusterResourcePlacementEviction", &unique("eviction"), spec)
}

#[track_caller]
fn is_refused(eviction: &Object, condition: &str, why: &str) -> String {
    let message = eviction.reaches(condition, "False")["message"].as_str().unwrap().to_owned();
    assert!(message.contains(why), "{message}");
    message
}

#[test]
fn an_eviction_keeps_to_its_budget_and_to_the_removal_rules_and_runs_once() {
    let shop = Shop::shared("evicted");
    shop.put(claim("disk"));
    shop.put(config_map("web", "blue"));
    let placement = shop.fleet.place(&shop.name, json!({"strategy": at_once()}));
    placement.reaches("Progressing", "Complete");
    let [east, west] = ["east", "west"].map(|member| shop.copy_on(member, "ConfigMap", "web"));
    let data = Kept::new([shop.copy_on("west", "PersistentVolumeClaim", "disk"), east.clone()]);
    let first = west.uid();

    shop.budget(json!({"minAvailable": 2}));
    let refused = shop.evict("west");
    is_refused(&refused, "Executed", "needs 2 available clusters, and this leaves 1");
    shop.budget(json!({"minAvailable": 1}));
    west.stays("/metadata/uid", first.clone());

    // The finalizer holds the removal, and so the room that the first eviction has used.
    west.patch(json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    let executed = shop.evict("west");
    executed.reaches("Executed", "True");
    is_refused(&shop.evict("east"), "Executed", "needs 1 available clusters, and this leaves 0");
    west.until("is terminating", |it| it["metadata"]["deletionTimestamp"].is_string());
    placement.reports("not west: it was evicted");
    west.patch(json!({"metadata": {"finalizers": null}}));
    let second = west.until("is placed again", |it| it.is_object() && it["metadata"]["uid"] != first);
    placement.reaches("Progressing", "Complete");

    // A backup has an eviction's annotations, and not its status.
    let mut copy = eviction(&shop.name, "west");
    let judged = executed.until("is marked", |it| it["metadata"]["annotations"].is_object());
    copy["metadata"]["annotations"] = judged["metadata"]["annotations"].clone();
    is_refused(&shop.fleet.hub.create(&copy), "Valid", "as after a restore");
    west.stays("/metadata/uid", second["metadata"]["uid"].clone());
    assert_eq!(refused.condition("Executed")["status"], "False");
    data.check();
}

#[test]
fn an_eviction_that_cannot_be_carried_out_says_why() {
    let shop = Shop::shared("unevicted");
    is_refused(&shop.evict("east"), "Valid", "there is no ClusterResourcePlacement");
    let fixed = Shop::shared("fixed");
    fixed.deliver(&[]);
    is_refused(&fixed.evict("east"), "Valid", "PickFixed");

    (0..11).for_each(|number| shop.put(config_map(&format!("c{number}"), "blue")));
    let placement = shop.fleet.place(&shop.name, json!({}));
    placement.reaches("Progressing", "Complete");
    let sample = shop.copy("ConfigMap", "c0");
    let first = sample.uid();
    is_refused(&shop.evict("nowhere"), "Valid", "the placement is not on nowhere");
    shop.rollout("pause").exits(0);
    is_refused(&shop.evict("east"), "Executed", "paused");
    shop.rollout("resume").exits(0);
    let held = is_refused(&shop.evict("east"), "Executed", "this would remove 12 of 12 objects");
    assert_eq!(sample.uid(), first);

    shop.annotate("leeway.dev/approve-removal", held.rsplit_once('=').unwrap().1);
    placement.reaches("Progressing", "Complete");
    shop.evict("east").reaches("Executed", "True");
    sample.until("is placed again", |it| it.is_object() && it["metadata"]["uid"] != first);
    placement.reaches_on("east", "Available", "True");
    is_refused(&shop.evict("east"), "Executed", "this would remove 12 of 12 objects");
}
