//! Whether the process is doing its work. `/healthz` shows this, and the lease follows it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

/// A watch that has failed for this long makes the process unhealthy. Shorter gaps come with every API server restart.
pub const UNHEALTHY_AFTER: Duration = Duration::from_secs(20);
/// A leader whose watch has failed for this long lets another replica try.
const STALLED_AFTER: Duration = Duration::from_secs(45);
const CHECK_EVERY: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Check {
    /// The process can read its lease.
    Lease,
    /// The leader's watches are working.
    Work,
}

/// Cheap to clone.
#[derive(Clone, Default)]
pub struct Health(Arc<Mutex<BTreeMap<Check, String>>>);

/// The leader cannot see what it has to work on.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Stalled(pub String);

impl Health {
    pub fn problem(&self) -> Option<String> {
        self.0.lock().values().next().cloned()
    }

    pub(crate) fn set(&self, check: Check, problem: Option<String>) {
        match problem {
            Some(problem) => self.0.lock().insert(check, problem),
            None => self.0.lock().remove(&check),
        };
    }

    /// Follows the leader's watches, and returns once one has stalled. `failure_lasting` names a watch that has been
    /// failing for at least the given time.
    pub(crate) async fn monitor(&self, failure_lasting: impl Fn(Duration) -> Option<String>) -> Stalled {
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            if let Some(problem) = failure_lasting(UNHEALTHY_AFTER) {
                self.set(Check::Work, Some(problem));
            } else if failure_lasting(Duration::ZERO).is_none() {
                self.set(Check::Work, None);
            }
            if let Some(problem) = failure_lasting(STALLED_AFTER) {
                return Stalled(problem);
            }
        }
    }
}
