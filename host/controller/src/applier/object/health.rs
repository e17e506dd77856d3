//! Asks the `health` chain about an applied object, unless its last answer still stands.

use leeway_engine::apply::{Report, State};
use leeway_engine::jobs;
use leeway_engine::judge::{Assessed, Subject};
use leeway_sandbox::answer::Readiness;
use tokio::time::Instant;

use super::state::{KnownHealth, ObjectSync, instant_of};
use crate::applier::judging::call_policies;
use crate::applier::live::{Live, hash};
use crate::queue::backoff;
use crate::server::Error;

impl ObjectSync<'_> {
    /// `live` is the object as it is after any write.
    pub(super) async fn with_health(&mut self, mut report: Report, live: Option<&Live>) -> Result<Report, Error> {
        let known = self.memory.health.take();
        if !matches!(report.state, State::Applied(_)) {
            return Ok(report);
        }
        let completed = self.is_completed_job(live.is_some());
        let ending = if completed { self.job_ending() } else { None };
        let inputs = hash(&(self.basis(), live.map(|live| live.resource_version()), completed, &ending));
        let stands = |known: &KnownHealth| known.inputs == inputs && known.due.is_none_or(|at| Instant::now() < at);
        let health = match known {
            Some(known) if stands(&known) => known,
            outdated => {
                let tree = match live {
                    Some(live) => live.to_value(self.resource)?,
                    None if completed => jobs::as_it_ended(self.wanted()?.manifest, ending.as_ref()),
                    None => {
                        let reason = "the member lacks it, and the policies chose not to create it";
                        report.set_health(&Assessed::new(Readiness::Untrackable, reason), &[]);
                        return Ok(report);
                    }
                };
                let subject = Subject { kind: &self.object.id().kind, live: &tree, completed };
                self.ask_health(subject, inputs, outdated.map_or(0, |known| known.failures)).await
            }
        };
        report.set_health(&health.enforced, &health.shadows);
        self.memory.health = Some(health);
        Ok(report)
    }

    async fn ask_health(&self, subject: Subject<'_>, inputs: u64, earlier_failures: u32) -> KnownHealth {
        let judge = self.context.judge;
        let (answer, shadows) = call_policies(|| (judge.health(subject), judge.shadow_health(subject))).await;
        // A failure is tried again, since a policy can run out of time on a busy machine.
        let failures = if answer.is_err() { earlier_failures + 1 } else { 0 };
        let retry_at = answer.is_err().then(|| Instant::now() + backoff(failures));
        let enforced = answer.unwrap_or_else(Assessed::from);
        let answers = shadows.iter().map(|(_, assessed)| assessed).chain([&enforced]);
        let due = answers.filter_map(|assessed| assessed.ask_again_at).map(instant_of).chain(retry_at).min();
        KnownHealth { inputs, due, failures, enforced, shadows }
    }
}
