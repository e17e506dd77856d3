//! What a request is aimed at, and how it is refused.

use std::collections::HashMap;

use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

#[derive(Clone)]
pub struct Request {
    pub token: String,
    pub plural: String,
    /// Empty for all, and for a cluster-scoped kind.
    pub namespace: String,
    /// Empty for the collection.
    pub name: String,
    pub is_for_status: bool,
    parameters: HashMap<String, String>,
}

impl Request {
    /// None for one that names no resource, as in discovery.
    pub fn parse(head: &Parts) -> Option<Self> {
        let segments: Vec<&str> = head.uri.path().split_terminator('/').skip(1).collect();
        let (["api", _, rest @ ..] | ["apis", _, _, rest @ ..]) = &segments[..] else { return None };
        let (namespace, rest) = match rest {
            ["namespaces", namespace, rest @ ..] if !rest.is_empty() => (*namespace, rest),
            _ => ("", rest),
        };
        let token = head.headers.get(AUTHORIZATION)?.to_str().ok()?.strip_prefix("Bearer ")?;
        Some(Self {
            token: token.to_owned(),
            plural: rest.first()?.to_string(),
            namespace: namespace.to_owned(),
            name: rest.get(1).copied().unwrap_or_default().to_owned(),
            is_for_status: rest.get(2) == Some(&"status"),
            parameters: form_urlencoded::parse(head.uri.query().unwrap_or_default().as_bytes()).into_owned().collect(),
        })
    }

    /// Empty if it is not given.
    pub fn parameter(&self, name: &str) -> &str {
        self.parameters.get(name).map_or("", String::as_str)
    }

    /// Whether a list or a watch has this object. Of selectors, it knows those by which a hub watches what it places.
    pub fn selects(&self, (namespace, name): &(String, String), labels: &Value) -> bool {
        let fits = |term: &str| match term.split_once('=') {
            Some((key, value)) => labels[key] == value,
            None => !labels[term].is_null(),
        };
        (self.namespace.is_empty() || self.namespace == *namespace)
            && self.parameter("fieldSelector").strip_prefix("metadata.name=").is_none_or(|wanted| wanted == name)
            && self.parameter("labelSelector").split_terminator(',').all(fits)
    }
}

pub struct Refusal {
    code: StatusCode,
    reason: &'static str,
    message: String,
}

impl Refusal {
    pub fn new(code: StatusCode, reason: &'static str, message: impl ToString) -> Self {
        Self { code, reason, message: message.to_string() }
    }

    pub fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "NotFound", "there is no such object")
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let Self { code, reason, message } = self;
        let status =
            json!({"kind": "Status", "status": "Failure", "code": code.as_u16(), "reason": reason, "message": message});
        (code, status.to_string()).into_response()
    }
}
