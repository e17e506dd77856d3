//! Writes a Work's status if it has changed, and counts its drift.

use leeway_api::work::WorkStatus;
use leeway_engine::apply::{self, Report};
use prometheus_client::metrics::gauge::Gauge;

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

pub async fn write(context: &Context<'_>, status: WorkStatus) -> Result<(), Error> {
    let Context { state, work, .. } = *context;
    if status == work.status {
        return Ok(());
    }
    // A restored hub gives out a generation again, so a report must land only on the Work that it is about.
    let cached = state.works.get(work.namespace(), work.name());
    let Some(seen) = cached.filter(|cached| cached.asks_the_same(work)) else { return Ok(()) };
    state.works.observe(&state.endpoint_of(work).set_status_of(&seen.metadata, &status).await?);
    for problem in apply::status::new_problems(&status, &work.status).collect::<Vec<_>>() {
        context.publish(EventType::Warning, &problem.reason, &problem.message).await;
    }
    Ok(())
}
