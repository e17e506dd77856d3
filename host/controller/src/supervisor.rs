//! Keeps long-lived tasks alive.

use std::panic::AssertUnwindSafe;

use futures::FutureExt;
use tokio_util::task::AbortOnDropHandle;

use crate::queue::backoff;
use crate::telemetry::metrics::METRICS;

/// Runs a task that should never end, and starts it again if it does. Dropping the handle stops it.
///
/// A panic is not left to end the process, since one member's data could then stop the hub for all.
pub fn spawn<F>(name: &'static str, start: impl Fn() -> F + Send + 'static) -> AbortOnDropHandle<()>
where
    F: Future<Output = ()> + Send,
{
    let supervise = async move {
        for deaths in 0.. {
            drop(AssertUnwindSafe(start()).catch_unwind().await);
            note_death(name);
            tokio::time::sleep(backoff(deaths)).await;
        }
    };
    AbortOnDropHandle::new(tokio::spawn(supervise))
}

pub fn note_death(task: &'static str) {
    tracing::error!(task, "a task died, and is started again");
    METRICS.task_restarts.get_or_create(&[("task", task.into())]).inc();
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::time::Duration;

    #[tokio::test(start_paused = true)]
    async fn a_task_that_panics_or_returns_is_started_again() {
        let starts = Arc::new(AtomicU32::new(0));
        let counter = starts.clone();
        let _task = super::spawn("test", move || {
            let start = counter.fetch_add(1, Ordering::Relaxed);
            async move {
                match start {
                    0 => panic!("on purpose"),
                    1 => {}
                    _ => std::future::pending().await,
                }
            }
        });
        tokio::time::sleep(Duration::from_secs(60)).await;
        assert_eq!(starts.load(Ordering::Relaxed), 3);
    }
}
