//! Why a request failed, in words that are safe to show.

use kube::core::Status;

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
    pub(super) fn unreadable(error: serde_json::Error) -> Self {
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
            let fields: String = causes
                .iter()
                .filter(|cause| !cause.field.is_empty())
                .map(|cause| format!(", {}", cause.field))
                .collect();
            format!(
                "refused with status {}{fields}; the server's words are withheld, as they may quote a Secret",
                status.code
            )
        } else {
            status.message.clone()
        };
        match status.code {
            404 => Self::NotFound(text),
            409 if is_conflict => Self::Conflict(text),
            409 => Self::Stale,
            400 | 413 | 415 | 422 => Self::Invalid(text),
            // This is how server-side apply says that an object does not fit its schema.
            500 if status.message.contains("failed to create typed") => Self::Invalid(text),
            401 => Self::Unreachable("it does not accept our credentials".into()),
            403 => Self::Forbidden(text),
            _ => Self::Failed(text),
        }
    }
}

/// Whether the server has asked to be tried again later.
pub(super) fn is_busy(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == 429)
}
