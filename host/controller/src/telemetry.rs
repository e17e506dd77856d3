//! What a running hub or agent tells its operator: its health, metrics, policies' logs, and recordings.

pub(crate) mod fleet;
pub mod health;
pub mod metrics;
pub mod recording;

use leeway_engine::policy::{CallReport, Observer};

use metrics::METRICS;
use recording::Recorder;

/// Counts, logs and perhaps records each policy call.
pub struct Telemetry {
    pub recorder: Option<Recorder>,
}

impl Observer for Telemetry {
    fn called(&self, report: &CallReport) {
        let (policy, hook) = (report.policy, report.hook);
        let labels = [("policy", policy.to_owned()), ("hook", hook.to_string())];
        METRICS.policy_calls.get_or_create(&labels).inc();
        METRICS.policy_fuel.get_or_create(&labels).inc_by(report.usage.fuel);
        if let Some(failure) = report.failure {
            METRICS.policy_failures.get_or_create(&[("policy", policy.into()), ("kind", failure.kind().into())]).inc();
        }
        if !report.log.is_empty() {
            tracing::info!(policy, %hook, log = ?report.log.trim_end(), "a policy logged");
        }
        if let Some(Err(error)) = self.recorder.as_ref().map(|recorder| recorder.record(report)) {
            tracing::warn!(%error, "could not record a policy call");
        }
    }

    fn records(&self) -> bool {
        self.recorder.is_some()
    }
}
