//! Remembers which Jobs have run and how they ended, so that one which was cleaned up is not created again.

use leeway_engine::apply::{Report, State};
use leeway_engine::jobs::{self, Ending};
use leeway_engine::removal::key_of;
use serde_json::Value;

use super::state::ObjectSync;

impl ObjectSync<'_> {
    /// Whether the object is a Job that is absent because it ran and was cleaned up.
    pub(super) fn is_completed_job(&self, exists: bool) -> bool {
        let id = self.object.id();
        if exists || !id.kind.is("batch", "Job") {
            return false;
        }
        let (mut completed, key, version) = (self.context.completed_jobs.lock(), key_of(id), self.job_version());
        match self.context.state.interest.take_deleted_job(id) {
            Some(job) if !jobs::has_finished(&job) => completed.forget(&key),
            // The Job may have ended and gone between two reconciles. It counts if it was of this version.
            Some(job) if self.memory.history.in_order == Some(self.basis()) || completed.contains(&key, &version) => {
                completed.note(&key, &version, &job);
            }
            _ => {}
        }
        completed.contains(&key, &version)
    }

    pub(super) fn job_ending(&self) -> Option<Ending> {
        self.context.completed_jobs.lock().ending(&key_of(self.object.id()), &self.job_version()).cloned()
    }

    /// A Job that cleans up after itself is noted from the start, since it may finish and go while nobody watches.
    pub(super) fn note_job(&self, report: &Report, live: Option<&Value>) {
        let Some(job) =
            live.filter(|_| self.object.id().kind.is("batch", "Job") && matches!(report.state, State::Applied(_)))
        else {
            return;
        };
        if jobs::has_finished(job) || !job["spec"]["ttlSecondsAfterFinished"].is_null() {
            self.context.completed_jobs.lock().note(&key_of(self.object.id()), &self.job_version(), job);
        }
    }

    fn job_version(&self) -> String {
        leeway_api::short_hash_of(&self.object.to_value().unwrap_or_default())
    }
}
