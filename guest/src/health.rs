//! The `health` hook: whether an applied object works.

use serde::Deserialize;
use serde_json::Value;

use crate::{Cluster, Placement, Result};

/// Decides whether an object is available, and so whether a rollout goes on.
pub trait Health {
    /// Called for an applied object, when it or the policies change. An error makes the object not available.
    fn health(&self, request: &Request) -> Result<Answer>;
}

/// What the hook is given.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Request {
    /// The member.
    pub cluster: Cluster,
    /// The placement.
    pub placement: Option<Placement>,
    /// The member's object, whole.
    pub live: Value,
    /// Whether the object is a Job that ran and was cleaned up. `live` is then its manifest, with the condition that
    /// ended it as its status, if that was seen.
    pub completed: bool,
    /// Seconds since the Unix epoch.
    pub now: u64,
    /// The verdict so far.
    pub previous: Option<Verdict>,
}

/// How the object is doing.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// The verdict so far stands, and so do its reasons.
    Pass,
    /// It works, as its present spec asks.
    Ready,
    /// It does not work yet. A rollout waits for it.
    Progressing,
    /// It will not come to work without a change. This can start an automatic rollback.
    Failed,
    /// There is no telling. A rollout waits for `unavailablePeriodSeconds`, and then goes on.
    Untrackable,
}

impl Verdict {
    /// The verdict as an answer with this reason, which status shows.
    pub fn because(self, reason: impl Into<String>) -> Answer {
        Answer::from(self).because(reason)
    }
}

/// A verdict, and for how long it stands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Assessment {
    /// How the object is doing.
    pub verdict: Verdict,
    /// When to ask again if nothing else changes, in seconds since the Unix epoch.
    pub ask_again_at: Option<u64>,
}

/// The hook's answer. Make one with `verdict.into()` or [`Verdict::because`].
pub type Answer = crate::Answer<Assessment>;

impl Answer {
    /// Asks to be called again at this time, in seconds since the Unix epoch, though nothing has changed.
    pub fn ask_again_at(mut self, time: u64) -> Self {
        self.verdict.ask_again_at = Some(time);
        self
    }
}

impl From<Verdict> for Answer {
    fn from(verdict: Verdict) -> Self {
        Assessment { verdict, ask_again_at: None }.into()
    }
}
