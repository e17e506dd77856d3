//! An application with one of everything that a swap could disturb.

use leeway_tests::{Fleet, Object, consistently};
use serde_json::{Value, json};

use crate::stock::MEMBER;

/// The `<` and `&` are there because Go escapes them before it hashes.
const OBJECTS: &str = r#"
apiVersion: v1
kind: ConfigMap
metadata: {name: web, labels: {app.kubernetes.io/name: web, tier: front}}
data: {colour: blue, page: "<b>fish & chips</b> é"}
---
{apiVersion: v1, kind: Secret, metadata: {name: web}, stringData: {password: hunter2}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: web}}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app.kubernetes.io/version: "1", app.kubernetes.io/part-of: shop}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec: {containers: [{name: web, image: "web:1", resources: {requests: {cpu: 100m}}}]}
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ResourceEnvelope
metadata: {name: quota}
data:
  quota.yaml: {apiVersion: v1, kind: ResourceQuota, metadata: {name: web, namespace: SHOP}, spec: {hard: {pods: "9"}}}
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ResourceOverride
metadata: {name: web}
spec:
  placement: {name: SHOP}
  resourceSelectors: [{group: apps, version: v1, kind: Deployment, name: web}]
  policy:
    overrideRules:
      - clusterSelector: {clusterSelectorTerms: []}
        jsonPatchOverrides:
          - {op: replace, path: /spec/template/spec/containers/0/image, value: "${MEMBER-CLUSTER-LABEL-KEY-region}/web:1"}
"#;
const KINDS: [&str; 6] = ["ConfigMap", "Secret", "ServiceAccount", "Service", "Deployment", "ResourceQuota"];

pub struct Shop<'a> {
    fleet: &'a Fleet,
    pub name: String,
    pub placement: Object<'a>,
}

impl<'a> Shop<'a> {
    /// Waits until it is available.
    pub fn place(fleet: &'a Fleet, mut strategy: Value) -> Self {
        let name = fleet.namespace("shop");
        fleet.hub.apply_in(&name, OBJECTS.replace("SHOP", &name));
        strategy["rollingUpdate"] = json!({"unavailablePeriodSeconds": 1});
        let shop = Self { fleet, placement: fleet.place(&name, json!({"strategy": strategy})), name };
        shop.copy("Deployment").becomes("/spec/template/spec/containers/0/image", "eu/web:1");
        shop.copy("Deployment").make_available();
        shop.placement.reaches("Available", "True");
        shop
    }

    pub fn original(&self, kind: &str) -> Object<'a> {
        self.fleet.hub.object(kind, format!("{}/web", self.name))
    }

    pub fn copy(&self, kind: &str) -> Object<'a> {
        self.fleet.member(MEMBER).object(kind, format!("{}/web", self.name))
    }

    pub fn work(&self) -> Object<'a> {
        self.fleet.work(MEMBER, &self.name)
    }

    /// Edits the ConfigMap on the hub, and waits for that to arrive and be reported.
    #[track_caller]
    pub fn repaint(&self, colour: &str) {
        self.original("ConfigMap").patch(json!({"data": {"colour": colour}}));
        self.copy("ConfigMap").becomes("/data/colour", colour);
        self.work().reaches("Available", "True");
        self.placement.reaches("Available", "True");
    }

    /// What changes when an object is deleted or recreated, or a workload restarts.
    pub fn identities(&self) -> Vec<Value> {
        let identity = |object: Object| {
            let metadata = object.at("/metadata");
            json!([object.to_string(), metadata["uid"], metadata["generation"], metadata["deletionTimestamp"]])
        };
        self.copies().map(identity).collect()
    }

    /// Takes Leeway's label and annotations off, as the manual says to before going back to a stock agent.
    pub fn remove_marks(&self) {
        let annotations =
            json!({"leeway.dev/manifest-hash": null, "leeway.dev/origin": null, "leeway.dev/owner": null});
        for copy in self.copies() {
            copy.patch(json!({"metadata": {"labels": {"leeway.dev/managed": null}, "annotations": annotations}}));
        }
    }

    fn copies(&self) -> impl Iterator<Item = Object<'a>> {
        let namespace = self.fleet.member(MEMBER).object("Namespace", &self.name);
        KINDS.map(|kind| self.copy(kind)).into_iter().chain([namespace])
    }

    #[track_caller]
    pub fn assert_undisturbed(&self, before: &[Value]) {
        consistently(&format!("the member holds {before:?}"), || self.identities(), |now| now == before);
    }

    /// Deletes the override and the placement, and waits until no finalizer holds them or what they placed.
    #[track_caller]
    pub fn remove(&self) {
        self.placement.delete();
        self.placement.disappears();
        self.original("ResourceOverride").delete();
        for object in
            [self.original("ResourceOverride"), self.work(), self.copy("Deployment"), self.copy("ResourceQuota")]
        {
            object.disappears();
        }
    }
}

/// Takes the member out of the fleet, and waits until no finalizer holds it or its namespace.
#[track_caller]
pub fn leave(fleet: &Fleet) {
    fleet.member_cluster(MEMBER).delete();
    fleet.member_cluster(MEMBER).disappears();
    fleet.hub.object("Namespace", format!("fleet-member-{MEMBER}")).disappears();
}
