//! A verdict with the reasons for it.

use serde_json::Value;

/// What a hook returns. Make one with `verdict.into()` or [`Because::because`].
#[derive(Clone, Debug, PartialEq)]
pub struct Answer<V> {
    /// The decision.
    pub verdict: V,
    /// Sentences for people, shown in status, `diff` and `render --explain`.
    pub reasons: Vec<String>,
    /// Anything else, as JSON text.
    pub details: Option<String>,
}

impl<V> Answer<V> {
    /// Adds a reason.
    pub fn because(mut self, reason: impl Into<String>) -> Self {
        self.reasons.push(reason.into());
        self
    }

    /// Attaches details for programs to read.
    pub fn with_details(mut self, details: &Value) -> Self {
        self.details = Some(details.to_string());
        self
    }
}

impl<V> From<V> for Answer<V> {
    fn from(verdict: V) -> Self {
        Self { verdict, reasons: Vec::new(), details: None }
    }
}

/// Lets a verdict carry a reason: `Verdict::Refuse.because("Helm manages it")`.
pub trait Because: Sized {
    /// The verdict as an answer with this reason.
    fn because(self, reason: impl Into<String>) -> Answer<Self> {
        Answer::from(self).because(reason)
    }
}
