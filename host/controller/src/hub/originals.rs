//! Gives hub objects the status that a member reported, for the destination `OriginalResource`. A failure here holds up
//! no delivery.
//!
//! The hub's cache of Works holds no reported status. A pass reads the Works, and keeps only hashes.

mod pass;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use leeway_api::placement::PlacementId;
use leeway_engine::mirror::original::{Outcome, Plan};
use parking_lot::Mutex;

use super::Hub;
use crate::queue::Queue;
use crate::server::Error;
use pass::Memory;

/// One namespace's ResourcePlacements get at most one.
pub const WORKERS: usize = 4;
/// However often a member reports, the hub writes an object's status no more often than this.
pub const GATHER: Duration = Duration::from_secs(1);
/// No placement is woken when only the status of a hub object changes. A look costs no request unless one has.
const POLL: Duration = Duration::from_secs(5);

pub struct Originals {
    pub queue: Arc<Queue<PlacementId>>,
    /// The placements that mirror, or have something left to clear.
    tracked: Mutex<HashMap<PlacementId, Tracked>>,
}

#[derive(Default)]
struct Tracked {
    /// None while the placement cannot be scheduled.
    plan: Option<Arc<Plan>>,
    outcome: Option<Arc<Outcome>>,
    /// A pass takes it out, and puts it back.
    memory: Memory,
}

impl Originals {
    pub fn new() -> Self {
        Self { queue: Queue::new("originals"), tracked: Mutex::default() }
    }

    /// Takes the planner's latest plan.
    pub fn follow(&self, id: &PlacementId, plan: Option<Arc<Plan>>) {
        let mut tracked = self.tracked.lock();
        if tracked.contains_key(id) || plan.as_ref().is_some_and(|it| !it.basis.is_empty()) {
            tracked.entry(id.clone()).or_default().plan = plan;
            self.queue.wake_after(id.clone(), GATHER);
        }
    }

    /// For a placement that has gone. What it mirrored is cleared.
    pub fn forget(&self, id: &PlacementId) {
        if let Some(tracked) = self.tracked.lock().get_mut(id) {
            let leftovers = tracked.plan.as_ref().map(|plan| plan.leftovers.clone()).unwrap_or_default();
            tracked.plan = Some(Arc::new(Plan { leftovers, ..Plan::default() }));
            self.queue.wake(id.clone());
        }
    }

    pub fn outcome(&self, id: &PlacementId) -> Option<Arc<Outcome>> {
        self.tracked.lock().get(id)?.outcome.clone()
    }
}

pub async fn reconcile(hub: Arc<Hub>, id: PlacementId) -> Result<(), Error> {
    if !hub.is_current() {
        return Ok(());
    }
    let Originals { queue, tracked } = &hub.originals;
    let take = |it: &mut Tracked| Some((it.plan.clone()?, std::mem::take(&mut it.memory)));
    let Some((plan, mut memory)) = tracked.lock().get_mut(&id).and_then(take) else { return Ok(()) };
    let result = pass::run(&hub, &id, &plan, &mut memory).await;
    if !plan.originals.is_empty() {
        queue.wake_after(id.clone(), POLL);
    }

    let mut tracked = tracked.lock();
    let entry = tracked.entry(id.clone()).or_default();
    entry.memory = memory;
    if let Some(outcome) = result?.filter(|outcome| entry.outcome.as_deref() != Some(outcome)) {
        entry.outcome = Some(outcome.into());
        hub.waker.wake(&id);
    }
    if entry.plan.as_ref().is_some_and(|latest| Arc::ptr_eq(latest, &plan)) && plan.basis.is_empty() {
        tracked.remove(&id);
    }
    Ok(())
}
