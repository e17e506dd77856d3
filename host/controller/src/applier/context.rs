//! What all of a Work's objects share during one reconcile.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::Timestamp;
use leeway_api::ObjectId;
use leeway_engine::apply::Reserved;
use leeway_engine::jobs::CompletedJobs;
use leeway_engine::judge::Judge;
use leeway_engine::mirror::Redactor;
use leeway_engine::ownership::{Owner, Ownership};
use leeway_engine::removal::Receipts;
use leeway_engine::work::WorkView;
use parking_lot::Mutex;
use serde_json::Value;

use super::state::State;
use super::watches::Watch;
use crate::server::Error;
use crate::server::events::{self, EventType};

pub struct Context<'a> {
    pub state: &'a State,
    pub work: &'a WorkView,
    pub judge: Judge<'a>,
    /// The member's AppliedWorks.
    pub owners: &'a Watch,
    pub owner: Owner,
    /// If so, nothing may get an owner reference to it.
    pub is_owner_deleted: bool,
    /// Stands for all of the above that a judgement depends on.
    pub fingerprint: u64,
    pub grace_until: Option<Timestamp>,
    /// When this generation of the Work was first seen.
    pub seen_at: Timestamp,
    pub completed_jobs: Mutex<CompletedJobs>,
    pub receipts: Receipts,
    /// The UIDs of the objects that own a claim or a snapshot on the member.
    pub volume_owners: Arc<HashSet<String>>,
    /// None unless the Work reports its objects' status.
    pub redactor: Option<Redactor>,
}

impl Context<'_> {
    pub fn ownership(&self, live: &Value, id: &ObjectId) -> Ownership {
        Ownership::of(live, &self.owner, |owner| self.state.claim_of(owner, id, self.work))
    }

    pub fn reserved(&self) -> Reserved<'_> {
        Reserved { given: &self.state.config.reserved, cluster: self.judge.cluster }
    }

    pub async fn publish(&self, kind: EventType, reason: &str, note: &str) {
        let State { config, works, .. } = self.state;
        events::publish(&config.hub, works.resource(), &self.work.metadata, kind, reason, note).await;
    }

    /// Nothing is removed on the word of a cache.
    pub async fn confirm_with_hub(&self) -> Result<(), Error> {
        self.state.member.verify_now().await?;
        let fresh = self.state.endpoint_of(self.work).get().await?;
        match fresh.as_ref().map(crate::work::read).transpose()? {
            Some(fresh) if fresh.asks_the_same(self.work) => Ok(()),
            _ => Err(Error::Stale),
        }
    }
}
