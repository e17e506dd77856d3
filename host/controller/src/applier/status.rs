//! Writes a Work's status if it has changed, and counts its drift.

use jiff::Timestamp;
use leeway_api::work::WorkStatus;
use leeway_engine::apply::status::Reconciled;
use leeway_engine::apply::{self, Report};
use leeway_engine::removal::triage::Leftovers;
use prometheus_client::metrics::gauge::Gauge;
use tokio::time::Instant;

use super::context::Context;
use crate::server::Error;
use crate::server::events::EventType;
use crate::telemetry::metrics::METRICS;

/// One Work's share of its cluster's count of drifted objects.
pub struct DriftGauge(Gauge, i64);

impl DriftGauge {
    pub fn new(cluster: &str) -> Self {
        Self(METRICS.drifted_objects.get_or_create(&[("cluster", cluster.to_owned())]).clone(), 0)
    }

    pub fn set(&mut self, reports: &[Report]) {
        let count = reports.iter().filter(|report| !report.differences.is_empty()).count() as i64;
        self.0.inc_by(count - std::mem::replace(&mut self.1, count));
    }
}

impl Drop for DriftGauge {
    fn drop(&mut self) {
        self.set(&[]);
    }
}

/// Reports on one Work.
#[derive(Default)]
pub struct Reporter {
    unwritten: Option<WorkStatus>,
    written_at: Option<Instant>,
}

impl Reporter {
    pub async fn report(
        &mut self,
        context: &Context<'_>,
        reports: &[Report],
        leftovers: &Leftovers,
    ) -> Result<(), Error> {
        let Context { state, work, .. } = *context;
        let reconciled =
            Reconciled { cluster: &state.config.name, reports, leftovers, unwritten: self.unwritten.as_ref() };
        let status = apply::status::of_work(work, reconciled, Timestamp::now());
        if status == work.status {
            self.unwritten = None;
            return Ok(());
        }
        let status = self.unwritten.insert(status);
        let due = self.written_at.map(|time| time + apply::status::patience(status, &work.status));
        if let Some(due) = due.filter(|due| Instant::now() < *due) {
            state.interest.queue.wake_at(work.name().to_owned(), due);
        } else if write(context, status).await? {
            *self = Self { unwritten: None, written_at: Some(Instant::now()) };
        }
        Ok(())
    }
}

/// Returns whether the hub now has this status.
pub async fn write(context: &Context<'_>, status: &WorkStatus) -> Result<bool, Error> {
    let Context { state, work, .. } = *context;
    if *status == work.status {
        return Ok(true);
    }
    // A restored hub gives out a generation again, so a report must land only on the Work that it is about.
    let cached = state.works.get(work.namespace(), work.name());
    let Some(seen) = cached.filter(|cached| cached.asks_the_same(work)) else { return Ok(false) };
    state.interest.expect_report(&seen);
    state.works.observe(&state.endpoint_of(work).set_status_of(&seen.metadata, status).await?);
    for problem in apply::status::new_problems(status, &work.status).collect::<Vec<_>>() {
        context.publish(EventType::Warning, &problem.reason, &problem.message).await;
    }
    Ok(true)
}
