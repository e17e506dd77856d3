//! Why a request failed, in words that are safe to show.

use kube::core::Status;

/// How Kubernetes' validation, and a CRD's usual rule, say that a field cannot change.
const IMMUTABLE: [&str; 8] = [
    "immutable",
    "cannot change",
    "may not change",
    "may not be changed",
    "can not be changed",
    "can not be less than",
    "Forbidden: updates to",
    "self == oldSelf",
];
/// What is kept of each end of a long refusal. It starts with the field, and ends with the cause.
const END_BYTES: usize = 300;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The object is not the one that the request was conditional on, or exists already.
    #[error("it changed in the meantime")]
    Stale,
    #[error("{0}")]
    NotFound(String),
    /// Server-side apply would take fields from another manager.
    #[error("{0}")]
    Conflict(String),
    /// The server will not take this content.
    #[error("{0}")]
    Invalid(String),
    /// The server will not make this change to an object that exists.
    #[error("{0}")]
    Immutable(String),
    #[error("{0}")]
    Forbidden(String),
    #[error("the server failed: {0}")]
    Failed(String),
    #[error("the server cannot be reached: {0}")]
    Unreachable(String),
    #[error("the server's answer cannot be read ({0})")]
    Unreadable(String),
}

impl Error {
    /// The parser's own message may quote what it was reading.
    pub(crate) fn unreadable(error: serde_json::Error) -> Self {
        Self::Unreadable(format!("{:?} error at column {}", error.classify(), error.column()).to_lowercase())
    }

    /// With `sent_secrets`, the server's message is dropped, since it and its webhooks quote values.
    pub(super) fn from_kube(error: kube::Error, sent_secrets: bool) -> Self {
        match error {
            kube::Error::Api(status) => Self::from_status(&status, sent_secrets),
            kube::Error::SerdeError(error) => Self::unreadable(error),
            other => {
                let root = std::iter::successors(Some(&other as &dyn std::error::Error), |error| error.source()).last();
                Self::Unreachable(root.map(ToString::to_string).unwrap_or_default())
            }
        }
    }

    pub(super) fn from_status(status: &Status, sent_secrets: bool) -> Self {
        let causes = status.details.as_ref().map_or(&[][..], |details| &details.causes);
        let is_conflict = causes.iter().any(|cause| cause.reason == "FieldManagerConflict");
        // A conflict names only fields and managers, and "not found" only a namespace or a kind.
        let text = if sent_secrets && !is_conflict && status.reason != "NotFound" {
            withheld(status)
        } else {
            without_middle(&status.message)
        };
        match status.code {
            404 => Self::NotFound(text),
            409 if is_conflict => Self::Conflict(text),
            409 => Self::Stale,
            422 if IMMUTABLE.iter().any(|words| status.message.contains(words)) => Self::Immutable(text),
            400 | 413 | 415 | 422 => Self::Invalid(text),
            // This is how server-side apply says that an object does not fit its schema.
            500 if status.message.contains("failed to create typed") || is_unconvertible(&text) => Self::Invalid(text),
            401 => Self::Unreachable("it does not accept our credentials".into()),
            403 => Self::Forbidden(text),
            _ => Self::Failed(text),
        }
    }
}

/// Whether an apply was refused because the object does not fit an older version that its `managedFields` name.
pub(crate) fn is_unconvertible(refusal: &str) -> bool {
    refusal.contains("failed to convert") && refusal.contains("not declared in schema")
}

/// A refusal may quote a whole object between the field and the cause.
fn without_middle(message: &str) -> String {
    if message.len() <= 2 * END_BYTES {
        return message.to_owned();
    }
    let (start, end) = (message.floor_char_boundary(END_BYTES), message.ceil_char_boundary(message.len() - END_BYTES));
    format!("{} … {}", &message[..start], &message[end..])
}

/// The code, the fields and the kind of fault, none of which can hold a value.
fn withheld(status: &Status) -> String {
    let mut facts = format!("refused with status {}", status.code);
    for cause in status.details.iter().flat_map(|details| &details.causes).filter(|cause| !cause.field.is_empty()) {
        facts += &format!(", {}", cause.field);
        // Kubernetes words this fault without the value, and with the limit.
        let limit = cause.message.strip_prefix("Too long: ").and_then(|rest| rest.strip_suffix(" bytes"));
        if let Some(limit) = limit.and_then(|rest| rest.rsplit(' ').next()?.parse::<u64>().ok()) {
            facts += &format!(" is longer than {limit} bytes");
        }
    }
    let says = |words: &str| status.message.contains(words);
    if status.code == 413 || says("request is too large") || says("larger than max") {
        facts += ", as too large for the server to store (about 1.5 MiB)";
    } else if says("strict decoding error") {
        facts += ", for a field that the server does not know";
    } else if IMMUTABLE.into_iter().any(says) {
        facts += ", as immutable";
    }
    facts + "; the server's words are withheld, as they may quote a Secret"
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn refusal(message: &str, sent_secrets: bool) -> Error {
        let causes = json!([{"reason": "FieldValueInvalid", "field": "data", "message": message}]);
        let status = json!({"code": 422, "reason": "Invalid", "message": message, "details": {"causes": causes}});
        Error::from_status(&serde_json::from_value(status).unwrap(), sent_secrets)
    }

    #[test]
    fn a_long_refusal_keeps_its_field_and_its_cause() {
        let error = refusal(&format!("spec.template: Invalid value: {}: field is immutable", "é".repeat(4000)), false);
        let Error::Immutable(text) = error else { panic!("{error:?}") };
        assert!(text.starts_with("spec.template") && text.ends_with("field is immutable") && text.len() < 700);
    }

    #[test]
    fn a_withheld_refusal_names_the_limit_and_no_value() {
        let text = refusal("Too long: may not be more than 1048576 bytes", true).to_string();
        assert!(text.contains("data is longer than 1048576 bytes"), "{text}");
        assert!(!refusal("Invalid value: \"hunter2\": field is immutable", true).to_string().contains("hunter2"));
    }
}
