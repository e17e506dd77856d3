//! The objects that tests place.

use std::path::PathBuf;

use leeway_tests::{Cluster, Fleet, Object, Ran, User, consistently, has_controllers, leeway};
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

/// Its one pod gets the claim `disk-NAME-0`.
pub fn stateful_set(name: &str, retention: Value) -> Value {
    let mut set = deployment(name, 1);
    set["kind"] = "StatefulSet".into();
    set["spec"]["volumeClaimTemplates"] = json!([{"metadata": {"name": "disk"}, "spec": claim("")["spec"]}]);
    set["spec"]["persistentVolumeClaimRetentionPolicy"] = retention;
    set
}

pub fn annotated(mut object: Value, key: &str, value: &str) -> Value {
    object["metadata"]["annotations"][key] = value.into();
    object
}

/// With a user's permission to delete it, though it is a volume.
pub fn deletable(volume: Value) -> Value {
    annotated(volume, "leeway.dev/delete-volumes", "true")
}

/// With a stored object for its controller.
pub fn controlled_by(mut object: Value, owner: &Value) -> Value {
    let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
    object["metadata"]["ownerReferences"] = json!([{"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": name, "uid": uid, "controller": true}]);
    object
}

/// A selector of a placement that names this object.
pub fn naming(object: &Value) -> Value {
    let api_version = object["apiVersion"].as_str().unwrap();
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    json!({"group": group, "version": version, "kind": object["kind"], "name": object["metadata"]["name"]})
}

pub fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

/// The CRD with `v1` alone, whose objects have these fields and no others.
pub fn with_fields(mut definition: Value, fields: &[&str]) -> Value {
    let properties: Value = fields.iter().map(|field| (*field, json!({"type": "string"}))).collect();
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": properties}});
    definition["spec"]["versions"] = json!([{"name": "v1", "served": true, "storage": true, "schema": schema}]);
    definition
}

/// A stand-in for the CRD that comes with a snapshot controller.
pub fn snapshot_crd() -> Value {
    let definition = crd("snapshot.storage.k8s.io", "VolumeSnapshot", "Namespaced");
    annotated(definition, "api-approved.kubernetes.io", "unapproved")
}

/// An object of the kind that a CRD defines.
pub fn custom(definition: &Value, name: &str) -> Value {
    let spec = &definition["spec"];
    let api_version = format!("{}/v1", spec["group"].as_str().unwrap());
    json!({"apiVersion": api_version, "kind": spec["names"]["kind"], "metadata": {"name": name}})
}

/// A rollout that waits for nothing.
pub fn at_once() -> Value {
    json!({"rollingUpdate": {"maxUnavailable": "100%", "unavailablePeriodSeconds": 0}})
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

/// The CRD with a status subresource in each version.
pub fn with_status(mut definition: Value) -> Value {
    let versions = definition["spec"]["versions"].as_array_mut().unwrap();
    versions.iter_mut().for_each(|version| version["subresources"] = json!({"status": {}}));
    definition
}

/// A rollout that waits for nothing, and has statuses mirrored to this destination.
pub fn mirroring(destination: &str) -> Value {
    let mut strategy = at_once();
    strategy["reportBackStrategy"] = json!({"type": "Mirror", "destination": destination});
    strategy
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

    /// None if the test is to be skipped, for want of kube-controller-manager.
    pub fn with_workloads(prefix: &str) -> Option<Self> {
        has_controllers().then(|| Self::on(Fleet::shared_with_workloads(), prefix))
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

    /// Places the namespace and these cluster-scoped objects on `east`, and waits until they are applied.
    #[track_caller]
    pub fn deliver(&self, also: &[&Value]) -> Object<'a> {
        let selectors: Vec<Value> = [&namespace(&self.name)].iter().chain(also).map(|object| naming(object)).collect();
        let spec = json!({"resourceSelectors": selectors, "policy": only_east(), "strategy": at_once()});
        let placement = self.fleet.place(&self.name, spec);
        placement.reaches("Applied", "True");
        placement
    }

    /// Defines a kind of the test's own on the hub.
    #[track_caller]
    pub fn define(&self, kind: &str) -> Value {
        let definition = crd(&format!("{}.example", self.name), kind, "Namespaced");
        self.fleet.hub.apply(&definition);
        definition
    }

    /// The kubeconfig of an account with these rules in its namespace, and no other right. They may not be in force yet.
    pub fn account(&self, name: &str, rules: Value) -> PathBuf {
        let (rbac, metadata) = ("rbac.authorization.k8s.io", json!({"name": name}));
        self.put(json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}));
        self.put(json!({"apiVersion": format!("{rbac}/v1"), "kind": "Role", "metadata": metadata, "rules": rules}));
        self.put(json!({
            "apiVersion": format!("{rbac}/v1"), "kind": "RoleBinding", "metadata": metadata,
            "roleRef": {"apiGroup": rbac, "kind": "Role", "name": name},
            "subjects": [{"kind": "ServiceAccount", "name": name}],
        }));
        self.fleet.hub.service_account_kubeconfig(&self.name, name)
    }

    /// Its Namespace on `east`.
    pub fn home(&self) -> Object<'a> {
        self.east.object("Namespace", &self.name)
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

    pub fn schedule(&self) -> Object<'a> {
        self.fleet.hub.object("PlacementSchedule", format!("crp-{}", self.name))
    }

    /// Places the Deployment `app` everywhere, one cluster at a time. Returns the placement, and the copies on `east` and
    /// `west`, once they are available.
    #[track_caller]
    pub fn settle(&self, apply_strategy: Value) -> (Object<'a>, Object<'a>, Object<'a>) {
        self.put(deployment("app", 2));
        let rolling = json!({"maxUnavailable": 1, "unavailablePeriodSeconds": 1});
        let strategy = json!({"rollingUpdate": rolling, "applyStrategy": apply_strategy});
        let placement = self.fleet.place(&self.name, json!({"strategy": strategy}));
        let [east, west] = ["east", "west"].map(|member| self.copy_on(member, "Deployment", "app"));
        [&east, &west].iter().for_each(|app| app.make_available());
        placement.reaches("Available", "True");
        self.schedule().becomes("/spec/lastGood", 1);
        (placement, east, west)
    }

    /// As [`Self::settle`], and then rolls out a second image, which never becomes available on `east`.
    #[track_caller]
    pub fn halt(&self) -> (Object<'a>, Object<'a>, Object<'a>) {
        let (placement, east, west) = self.settle(json!({}));
        self.put(with_image(deployment("app", 2), "shop/app:2"));
        east.becomes(IMAGE, "shop/app:2");
        self.work().reaches("Available", "False");
        (placement, east, west)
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

    /// `leeway drift VERB PLACEMENT ...`, from the verb and the rest.
    pub fn drift(&self, words: &str) -> Ran {
        let (verb, rest) = words.split_once(' ').unwrap_or((words, ""));
        let mut command = leeway();
        command.args(["drift", verb, &self.name]).args(rest.split_whitespace());
        Ran::of(command.arg("--kubeconfig").arg(self.fleet.hub.kubeconfig(User::Admin)))
    }

    /// Waits until `leeway drift list` has a field in this state, and returns the first.
    #[track_caller]
    pub fn listed(&self, state: &str) -> Value {
        let find = || {
            let listing = self.drift("list -o json").exits(0).json();
            listing["fields"].as_array().unwrap().iter().find(|field| field["state"] == state).cloned()
        };
        leeway_tests::eventually(&format!("a field is {state}"), find, Option::is_some).unwrap()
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
            && metadata["labels"]["leeway.dev/released"] == "true"
            && metadata["annotations"]["leeway.dev/origin"].is_null()
            && metadata["annotations"]["leeway.dev/owner"].is_null()
    });
}

/// Objects as they are now, of which none may later be terminating, gone or made again.
pub struct Kept<'a>(Vec<(Object<'a>, Value)>);

impl<'a> Kept<'a> {
    #[track_caller]
    pub fn new(objects: impl IntoIterator<Item = Object<'a>>) -> Self {
        Self(objects.into_iter().map(|object| (object.clone(), object.appears()["metadata"]["uid"].take())).collect())
    }

    #[track_caller]
    pub fn check(&self) {
        let is_lost = |(object, uid): &&(Object, Value)| {
            let metadata = object.at("/metadata");
            metadata["uid"] != *uid || !metadata["deletionTimestamp"].is_null()
        };
        let lost = || self.0.iter().filter(is_lost).map(|(object, _)| object.to_string()).collect::<Vec<_>>();
        consistently("nothing is lost", lost, Vec::is_empty);
    }

    #[track_caller]
    pub fn are_released(&self) {
        self.0.iter().for_each(|(object, _)| is_released(object));
        self.check();
    }
}

/// Reports as a stock agent does, for a pull member that has no cluster behind it.
pub fn heartbeat(fleet: &Fleet, member: &str, healthy: &str, since: &str) {
    let now = jiff::Timestamp::now().strftime("%Y-%m-%dT%H:%M:%SZ").to_string();
    let said = |kind, status, at| json!({"type": kind, "status": status, "reason": "Said", "message": "", "lastTransitionTime": at});
    let conditions = [said("Joined", "True", now.as_str()), said("Healthy", healthy, since)];
    let internal = fleet.hub.object("InternalMemberCluster", format!("fleet-member-{member}/{member}"));
    internal.appears();
    internal.patch_status(
        json!({"agentStatus": [{"type": "MemberAgent", "lastReceivedHeartbeat": now, "conditions": conditions}]}),
    );
    fleet.member_cluster(member).reaches("Healthy", healthy);
}

/// `leeway status`, as `text` or `json`.
pub fn status(cluster: &Cluster, format: &str) -> Ran {
    Ran::of(leeway().args(["status", "-o", format, "--kubeconfig"]).arg(cluster.kubeconfig(User::Admin)))
}

#[track_caller]
pub fn status_shows(hub: &Cluster, text: &str) {
    leeway_tests::eventually(&format!("status shows {text:?}"), || status(hub, "text").out, |out| out.contains(text));
}
