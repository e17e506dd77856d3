//! The objects that tests place.

use leeway_tests::{Cluster, Fleet, Object};
use serde_json::{Value, json};

pub const PLACEMENT_API: &str = "placement.kubernetes-fleet.io/v1beta1";

pub fn config_map(name: &str, colour: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"colour": colour}})
}

pub fn labelled(mut object: Value, key: &str, value: &str) -> Value {
    object["metadata"]["labels"][key] = value.into();
    object
}

pub fn deployment(name: &str, replicas: u32) -> Value {
    let labels = json!({"app": name});
    let pod = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "app", "image": "shop/app:1"}]}});
    let spec = json!({"replicas": replicas, "selector": {"matchLabels": labels}, "template": pod});
    json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})
}

pub const IMAGE: &str = "/spec/template/spec/containers/0/image";

pub fn with_image(mut deployment: Value, image: &str) -> Value {
    *deployment.pointer_mut(IMAGE).unwrap() = image.into();
    deployment
}

pub fn claim(name: &str) -> Value {
    let spec = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": name}, "spec": spec})
}

/// A CRD of this kind in a group of the test's own, served as `v1` and `v2`.
pub fn crd(group: &str, kind: &str, scope: &str) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}});
    let version = |name: &str| json!({"name": name, "served": true, "storage": name == "v1", "schema": schema});
    let plural = format!("{}s", kind.to_lowercase());
    json!({
        "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": format!("{plural}.{group}")},
        "spec": {"group": group, "scope": scope, "names": {"kind": kind, "plural": plural}, "versions": [version("v1"), version("v2")]},
    })
}

/// A ResourceEnvelope, or with no namespace a cluster one.
pub fn envelope(namespace: &str, name: &str, objects: &[Value]) -> Value {
    let wrap = |(index, object): (usize, &Value)| {
        let mut object = object.clone();
        if !namespace.is_empty() && object["metadata"]["namespace"].is_null() {
            object["metadata"]["namespace"] = namespace.into();
        }
        (index.to_string(), object)
    };
    let kind = if namespace.is_empty() { "ClusterResourceEnvelope" } else { "ResourceEnvelope" };
    let data: Value = objects.iter().enumerate().map(wrap).collect();
    json!({"apiVersion": PLACEMENT_API, "kind": kind, "metadata": {"name": name}, "data": data})
}

/// A ResourceOverride of one core object, with one rule for every cluster.
pub fn overriding(kind: &str, name: &str, mut rule: Value) -> Value {
    rule["clusterSelector"] = json!({"clusterSelectorTerms": []});
    let target = json!({"group": "", "version": "v1", "kind": kind, "name": name});
    let spec = json!({"resourceSelectors": [target], "policy": {"overrideRules": [rule]}});
    json!({"apiVersion": PLACEMENT_API, "kind": "ResourceOverride", "metadata": {"name": name}, "spec": spec})
}

pub fn setting(path: &str, value: &str) -> Value {
    json!({"jsonPatchOverrides": [{"op": "add", "path": path, "value": value}]})
}

/// A namespace on a hub, and its copy on the member `east`.
pub struct Shop<'a> {
    pub fleet: &'a Fleet,
    pub east: &'a Cluster,
    pub name: String,
}

impl<'a> Shop<'a> {
    pub fn shared(prefix: &str) -> Self {
        Self::on(Fleet::shared(), prefix)
    }

    pub fn on(fleet: &'a Fleet, prefix: &str) -> Self {
        Self { fleet, east: fleet.member("east"), name: fleet.namespace(prefix) }
    }

    #[track_caller]
    pub fn put(&self, object: Value) {
        self.fleet.hub.apply_in(&self.name, object);
    }

    /// Puts an object on `east` before any placement does.
    #[track_caller]
    pub fn plant(&self, object: Value) {
        self.east.create_namespace(&self.name);
        self.east.apply_in(&self.name, object);
    }

    /// Places the namespace on `east`, with this much of a strategy.
    #[track_caller]
    pub fn place(&self, strategy: Value) -> Object<'a> {
        self.fleet.place(&self.name, json!({"policy": only_east(), "strategy": strategy}))
    }

    #[track_caller]
    pub fn place_with(&self, apply_strategy: Value) -> Object<'a> {
        self.place(json!({"applyStrategy": apply_strategy}))
    }

    pub fn original(&self, kind: &str, name: &str) -> Object<'a> {
        self.fleet.hub.object(kind, format!("{}/{name}", self.name))
    }

    pub fn copy(&self, kind: &str, name: &str) -> Object<'a> {
        self.copy_on("east", kind, name)
    }

    pub fn copy_on(&self, member: &str, kind: &str, name: &str) -> Object<'a> {
        self.fleet.member(member).object(kind, format!("{}/{name}", self.name))
    }

    pub fn work(&self) -> Object<'a> {
        self.fleet.work("east", &self.name)
    }

    /// Waits for the first condition of an object in the Work to have this reason, and returns its entry.
    #[track_caller]
    pub fn verdict(&self, name: &str, reason: &str) -> Value {
        let entry = || {
            let entries = self.work().at("/status/manifestConditions");
            entries
                .as_array()
                .into_iter()
                .flatten()
                .find(|it| it["identifier"]["name"] == name)
                .cloned()
                .unwrap_or_default()
        };
        leeway_tests::eventually(&format!("{name} is {reason}"), entry, |entry| {
            entry["conditions"][0]["reason"] == reason
        })
    }

    /// The messages of the events about its Work that have this reason.
    pub fn events(&self, reason: &str) -> Vec<String> {
        let is_its = |event: &&Value| {
            event["reason"] == reason && event["involvedObject"]["name"] == format!("{}-work", self.name)
        };
        let events = self.fleet.hub.list("Event", "fleet-member-east");
        events.iter().filter(is_its).map(|event| event["message"].as_str().unwrap().to_owned()).collect()
    }
}

pub fn only_east() -> Value {
    json!({"placementType": "PickFixed", "clusterNames": ["east"]})
}

/// Waits until the object is there, alive, and has no mark of Leeway's ownership.
#[track_caller]
pub fn is_released(object: &Object) {
    object.until("it is released", |it| {
        let metadata = &it["metadata"];
        metadata.is_object()
            && metadata["deletionTimestamp"].is_null()
            && !metadata["ownerReferences"].to_string().contains("AppliedWork")
            && metadata["annotations"]["leeway.dev/origin"].is_null()
            && metadata["annotations"]["leeway.dev/owner"].is_null()
    });
}
