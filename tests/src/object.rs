//! One object on one cluster, which may not exist.

use std::fmt;

use serde_json::{Value, json};

use crate::cluster::MERGE_PATCH;
use crate::{Cluster, Refusal, consistently, eventually};

/// The condition of this type among `holder["conditions"]`, or null.
pub fn condition(holder: &Value, kind: &str) -> Value {
    entry(&holder["conditions"], |condition| condition["type"] == kind)
}

fn entry(list: &Value, wanted: impl Fn(&Value) -> bool) -> Value {
    list.as_array().into_iter().flatten().find(|entry| wanted(entry)).cloned().unwrap_or_default()
}

/// Each method reads the object afresh. What is absent, be it the object or a field, reads as null.
#[derive(Clone)]
pub struct Object<'a> {
    pub(crate) cluster: &'a Cluster,
    pub(crate) kind: String,
    pub(crate) key: String,
}

impl Object<'_> {
    #[track_caller]
    pub fn get(&self) -> Value {
        match self.cluster.try_request("GET", &self.path(), "", &Value::Null) {
            Err(Refusal { code: 404, .. }) => Value::Null,
            reply => reply.unwrap(),
        }
    }

    /// The value at a JSON Pointer.
    pub fn at(&self, pointer: &str) -> Value {
        at(&self.get(), pointer)
    }

    pub fn exists(&self) -> bool {
        !self.get().is_null()
    }

    pub fn uid(&self) -> Value {
        self.at("/metadata/uid")
    }

    /// A merge patch, as someone with kubectl would send it.
    #[track_caller]
    pub fn patch(&self, patch: Value) -> Value {
        self.patch_as("kubectl-patch", patch)
    }

    #[track_caller]
    pub fn patch_as(&self, manager: &str, patch: Value) -> Value {
        self.try_patch(&format!("?fieldManager={manager}"), patch).unwrap()
    }

    /// Merges this into `status`.
    #[track_caller]
    pub fn patch_status(&self, status: Value) -> Value {
        self.try_patch("/status", json!({"status": status})).unwrap()
    }

    /// The suffix is a subresource, a query or both.
    pub fn try_patch(&self, suffix: &str, patch: Value) -> Result<Value, Refusal> {
        self.cluster.try_request("PATCH", &(self.path() + suffix), MERGE_PATCH, &patch)
    }

    pub fn try_json_patch(&self, operations: &Value) -> Result<Value, Refusal> {
        self.cluster.try_request("PATCH", &self.path(), "application/json-patch+json", operations)
    }

    /// Does not wait for finalizers.
    #[track_caller]
    pub fn delete(&self) {
        self.cluster.request("DELETE", &self.path(), &Value::Null);
    }

    /// `propagation` is `Background`, `Foreground` or `Orphan`.
    #[track_caller]
    pub fn delete_with(&self, propagation: &str) {
        self.cluster.request("DELETE", &format!("{}?propagationPolicy={propagation}", self.path()), &Value::Null);
    }

    /// Gives a Deployment the status that it would have once all its pods ran.
    #[track_caller]
    pub fn make_available(&self) {
        let deployment = self.appears();
        let replicas = &deployment["spec"]["replicas"];
        self.patch_status(json!({
            "observedGeneration": deployment["metadata"]["generation"],
            "replicas": replicas, "updatedReplicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas,
        }));
    }

    /// Waits until the object is accepted, and returns it.
    #[track_caller]
    pub fn until(&self, what: &str, accept: impl Fn(&Value) -> bool) -> Value {
        eventually(&format!("{self} {what}"), || Compact(self.get()), |object| accept(&object.0)).0
    }

    #[track_caller]
    pub fn appears(&self) -> Value {
        self.until("exists", |object| !object.is_null())
    }

    #[track_caller]
    pub fn disappears(&self) {
        self.until("is gone", Value::is_null);
    }

    #[track_caller]
    pub fn becomes(&self, pointer: &str, expected: impl Into<Value>) -> Value {
        let expected = expected.into();
        self.until(&format!("has {expected} at {pointer}"), |object| at(object, pointer) == expected)
    }

    #[track_caller]
    pub fn stays(&self, pointer: &str, expected: impl Into<Value>) {
        let expected = expected.into();
        let what = format!("{self} has {expected} at {pointer}");
        consistently(&what, || Compact(self.get()), |object| at(&object.0, pointer) == expected);
    }

    /// A placement's condition may be named by its stage alone, such as `Applied`.
    pub fn condition(&self, kind: &str) -> Value {
        self.condition_of(&self.get(), kind)
    }

    /// Waits for a condition of the current generation with this status or reason, and returns it.
    #[track_caller]
    pub fn reaches(&self, kind: &str, state: &str) -> Value {
        let accept = |object: &Value| is_current(object, &self.condition_of(object, kind), state);
        self.condition_of(&self.until(&format!("has {kind}: {state}"), accept), kind)
    }

    /// A placement's entry for one cluster.
    pub fn on(&self, cluster: &str) -> Value {
        cluster_entry(&self.get(), cluster)
    }

    /// As [`Self::reaches`], for one of a placement's clusters.
    #[track_caller]
    pub fn reaches_on(&self, cluster: &str, kind: &str, state: &str) -> Value {
        let find = |placement: &Value| condition(&cluster_entry(placement, cluster), kind);
        find(
            &self
                .until(&format!("has {kind}: {state} on {cluster}"), |object| is_current(object, &find(object), state)),
        )
    }

    /// A Work's entry in `manifestConditions` for one object.
    pub fn manifest(&self, kind: &str, name: &str) -> Value {
        let wanted = |entry: &Value| entry["identifier"]["kind"] == kind && entry["identifier"]["name"] == name;
        entry(&self.at("/status/manifestConditions"), wanted)
    }

    /// Waits for this text anywhere in the status, and returns the status.
    #[track_caller]
    pub fn reports(&self, text: &str) -> Value {
        let quoted = Value::from(text).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        self.until(&format!("reports {quoted}"), |object| object["status"].to_string().contains(escaped))["status"]
            .take()
    }

    fn condition_of(&self, object: &Value, kind: &str) -> Value {
        let prefixed = format!("{}{kind}", self.kind);
        entry(&object["status"]["conditions"], |condition| condition["type"] == kind || condition["type"] == prefixed)
    }

    fn path(&self) -> String {
        self.cluster.path(&self.kind, &self.key)
    }
}

impl fmt::Display for Object<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} on {}", self.kind, self.key, self.cluster.name)
    }
}

fn at(object: &Value, pointer: &str) -> Value {
    object.pointer(pointer).cloned().unwrap_or_default()
}

fn cluster_entry(placement: &Value, cluster: &str) -> Value {
    entry(&placement["status"]["placementStatuses"], |entry| entry["clusterName"] == cluster)
}

fn is_current(object: &Value, condition: &Value, state: &str) -> bool {
    let observed = &condition["observedGeneration"];
    (condition["status"] == state || condition["reason"] == state)
        && (observed.is_null() || *observed == object["metadata"]["generation"])
}

/// Prints an object as JSON, without the managed fields that would drown the rest.
struct Compact(Value);

impl fmt::Debug for Compact {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut object = self.0.clone();
        if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
            metadata.remove("managedFields");
        }
        write!(f, "{object}")
    }
}
