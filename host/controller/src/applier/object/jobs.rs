//! Remembers which Jobs have run, so that one which was cleaned up is not created again.

use leeway_engine::apply::{Report, State};
use leeway_engine::{availability, removal};
use serde_json::Value;

use super::state::ObjectSync;

impl ObjectSync<'_> {
    /// Whether the object is a Job that is absent because it ran and was cleaned up.
    pub(super) fn is_completed_job(&self, exists: bool) -> bool {
        let id = self.object.id();
        if exists || !id.kind.is("batch", "Job") {
            return false;
        }
        let (mut jobs, key, version) = (self.context.completed_jobs.lock(), removal::key_of(id), self.job_version());
        match self.context.state.interest.take_job_ending(id) {
            Some(true) if self.memory.history.in_order == Some(self.basis()) => {
                jobs.insert(key.clone(), version.clone());
            }
            Some(false) => drop(jobs.remove(&key)),
            _ => {}
        }
        jobs.get(&key) == Some(&version)
    }

    /// A Job that cleans up after itself is noted from the start, since it may finish and go while nobody watches.
    pub(super) fn note_job(&self, report: &Report, live: Option<&Value>) {
        let Some(job) =
            live.filter(|_| self.object.id().kind.is("batch", "Job") && matches!(report.state, State::Applied(_)))
        else {
            return;
        };
        if availability::has_finished(job) || !job["spec"]["ttlSecondsAfterFinished"].is_null() {
            self.context.completed_jobs.lock().insert(removal::key_of(self.object.id()), self.job_version());
        }
    }

    fn job_version(&self) -> String {
        leeway_api::short_hash_of(&self.object.to_value().unwrap_or_default())
    }
}
