//! What a write makes of an object.

use std::sync::atomic::{AtomicU64, Ordering};

use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::http::request::Parts;
use leeway_api::condition;
use serde_json::{Value, json};

use super::request::{Refusal, Request};

pub enum Change {
    Create(Value),
    Replace(Value),
    /// It replaces the object, since a stand-in's have one field manager.
    Apply(Value),
    Merge(Value),
    Patch(json_patch::Patch),
}

impl Change {
    pub fn parse(head: &Parts, body: &[u8]) -> Result<Self, Refusal> {
        let body: Value = serde_json::from_slice(body).map_err(invalid)?;
        let content_type = head.headers.get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).unwrap_or_default();
        Ok(match (head.method.as_str(), content_type) {
            ("POST", _) => Self::Create(body),
            ("PUT", _) => Self::Replace(body),
            ("PATCH", "application/apply-patch+yaml") => Self::Apply(body),
            ("PATCH", "application/merge-patch+json") => Self::Merge(body),
            ("PATCH", "application/json-patch+json") => Self::Patch(serde_json::from_value(body).map_err(invalid)?),
            (method, _) => return Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "MethodNotAllowed", method)),
        })
    }

    pub fn name<'a>(&'a self, request: &'a Request) -> &'a str {
        match self {
            Self::Create(object) => object["metadata"]["name"].as_str().unwrap_or_default(),
            _ => &request.name,
        }
    }

    /// The object to store, but for its resource version.
    pub fn made_to(self, existing: Option<Value>, request: &Request) -> Result<Value, Refusal> {
        let Some(existing) = existing else {
            return match self {
                Self::Create(object) | Self::Apply(object) => Ok(created(object, request)),
                _ => Err(Refusal::not_found()),
            };
        };
        let mut changed = existing.clone();
        match self {
            Self::Create(_) => return Err(Refusal::new(StatusCode::CONFLICT, "AlreadyExists", "it already exists")),
            Self::Replace(object) | Self::Apply(object) => changed = object,
            Self::Merge(patch) => json_patch::merge(&mut changed, &patch),
            Self::Patch(patch) => json_patch::patch(&mut changed, &patch).map_err(invalid)?,
        }
        let seen = &changed["metadata"]["resourceVersion"];
        if !seen.is_null() && *seen != existing["metadata"]["resourceVersion"] {
            return Err(Refusal::new(StatusCode::CONFLICT, "Conflict", "the object has been modified"));
        }
        Ok(updated(existing, changed, request))
    }
}

fn created(mut object: Value, request: &Request) -> Value {
    static UIDS: AtomicU64 = AtomicU64::new(0);
    let uid = format!("00000000-0000-4000-8000-{:012x}", UIDS.fetch_add(1, Ordering::Relaxed));
    let metadata = json!({"uid": uid, "generation": 1, "creationTimestamp": condition::now()});
    json_patch::merge(&mut object["metadata"], &metadata);
    if !request.namespace.is_empty() {
        object["metadata"]["namespace"] = json!(request.namespace);
    }
    // In place of a member's controllers and kubelets.
    if request.plural == "deployments" {
        let all = &object["spec"]["replicas"];
        object["status"] = json!({
            "observedGeneration": 1,
            "replicas": all, "updatedReplicas": all, "readyReplicas": all, "availableReplicas": all,
        });
    }
    object
}

fn updated(mut existing: Value, mut changed: Value, request: &Request) -> Value {
    if request.is_for_status {
        existing["status"] = changed["status"].take();
        return existing;
    }
    let generation = existing["metadata"]["generation"].as_i64().unwrap_or_default();
    changed["metadata"]["generation"] = json!(generation + i64::from(changed["spec"] != existing["spec"]));
    for field in ["namespace", "uid", "creationTimestamp"] {
        if let Some(value) = existing["metadata"].get(field) {
            changed["metadata"][field] = value.clone();
        }
    }
    if let Some(status) = existing.get_mut("status") {
        changed["status"] = status.take();
    }
    changed
}

fn invalid(error: impl ToString) -> Refusal {
    Refusal::new(StatusCode::UNPROCESSABLE_ENTITY, "Invalid", error)
}
