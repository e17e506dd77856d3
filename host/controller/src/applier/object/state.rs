//! One manifest that is being synced, and what is remembered of it between reconciles.

use std::time::Duration;

use jiff::Timestamp;
use leeway_api::condition::unix_now;
use leeway_api::drift::DriftRequest;
use leeway_api::work::ObservedStatus;
use leeway_engine::Object;
use leeway_engine::apply::{self, Report};
use leeway_engine::judge::{Assessed, Case, Judge};
use leeway_engine::ownership::Marks;
use tokio::time::Instant;

use crate::applier::context::Context;
use crate::applier::live::hash;
use crate::applier::watches::Watch;
use crate::queue::backoff;
use crate::server::{Endpoint, Resource};

/// A policy may ask for a time that no timer can hold.
const LONGEST_SLEEP: Duration = Duration::from_secs(86_400);

pub struct ObjectSync<'a> {
    pub context: &'a Context<'a>,
    /// The Work's, with the strategy of a revert if there is one.
    pub judge: Judge<'a>,
    /// The hold or the revert that bears on it.
    pub request: Option<&'a DriftRequest>,
    pub object: &'a Object,
    pub resource: &'a Resource,
    pub memory: &'a mut ObjectMemory,
}

/// Losing it costs requests, and nothing else.
#[derive(Default)]
pub struct ObjectMemory {
    pub(super) watches: Watching,
    pub(super) settled: Option<Settled>,
    /// Only for as long as the object is applied.
    pub(super) health: Option<KnownHealth>,
    pub(super) status: Option<KnownStatus>,
    pub(super) failures: u32,
    pub(super) history: apply::History,
}

/// The watches that an object keeps running.
#[derive(Default)]
pub struct Watching {
    pub era: u64,
    pub placed: Option<Watch>,
    /// For as long as it does not carry our label.
    pub unlabelled: Option<Watch>,
    pub related: Vec<Watch>,
}

/// A judgement that stands until what it was based on changes.
pub struct Settled {
    /// While this is the same, no policy is called.
    pub revisions: u64,
    /// While this is the same, only `tolerate` is, and no request is made.
    pub substance: u64,
    pub ask_again_at: Option<Instant>,
    /// When the judgement lapses, for one that failed or is waiting.
    pub lapses_at: Option<Instant>,
    pub report: Report,
}

/// What the `health` chain last said.
pub struct KnownHealth {
    /// While this is the same, the chain is not called before it is `due`.
    pub inputs: u64,
    pub due: Option<Instant>,
    /// Calls in a row that failed.
    pub failures: u32,
    pub enforced: Assessed,
    /// By the Shadow policy's name.
    pub shadows: Vec<(String, Assessed)>,
}

/// The object's own status, as it was last made fit to report.
pub struct KnownStatus {
    /// While this is the same, so is the status.
    pub inputs: u64,
    pub status: Option<ObservedStatus>,
}

/// When to wake for a policy that asked to be called at this many seconds since the Unix epoch.
pub fn instant_of(time: u64) -> Instant {
    Instant::now() + Duration::from_secs(time.saturating_sub(unix_now())).min(LONGEST_SLEEP)
}

pub fn instant_at(time: Timestamp) -> Instant {
    Instant::now() + Duration::try_from(time.duration_since(Timestamp::now())).unwrap_or_default().min(LONGEST_SLEEP)
}

impl ObjectMemory {
    /// When the object needs another reconcile if nothing wakes it.
    pub fn due(&self) -> Option<Instant> {
        let settled = self.settled.as_ref()?;
        let health = self.health.as_ref().and_then(|health| health.due);
        [settled.ask_again_at, settled.lapses_at, health].into_iter().flatten().min()
    }

    /// Notes a failure, which is tried again later and later.
    pub(super) fn fail(&mut self, revisions: u64, substance: u64, report: Report) -> Report {
        let next_try = self.settled.as_ref().and_then(|settled| settled.lapses_at).filter(|at| Instant::now() < *at);
        if next_try.is_none() {
            self.failures += 1;
        }
        self.health = None;
        let lapses_at = next_try.or(Some(Instant::now() + backoff(self.failures)));
        self.settled = Some(Settled { revisions, substance, ask_again_at: None, lapses_at, report: report.clone() });
        report
    }
}

impl<'a> ObjectSync<'a> {
    /// Stands for the manifest, and for all that it is judged under.
    pub fn basis(&self) -> u64 {
        hash(&(self.object.digest(), self.context.fingerprint))
    }

    pub fn endpoint(&self) -> Endpoint<'a> {
        let id = self.object.id();
        self.context.state.member.api.at(self.resource, &id.namespace, &id.name)
    }

    pub fn marks(&self, case: Case) -> Marks<'a> {
        let uid = case.live.and_then(|live| live["metadata"]["uid"].as_str());
        let owns_volume = uid.is_some_and(|uid| self.context.volume_owners.contains(uid));
        Marks::of(case, &self.context.owner, owns_volume || self.context.is_owner_deleted)
    }
}
