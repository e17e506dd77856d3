//! What the checks have seen of one stage of a run.

use std::collections::BTreeSet;

use jiff::{SignedDuration, Timestamp};
use leeway_api::staged::When;

use crate::catalog::stages::{Stage, WAIT_SECONDS};
use crate::checks::evidence::{Evidence, Fitness};
use crate::coverage::Reached;

#[derive(Clone)]
pub struct Progress {
    pub stage: Stage,
    /// The clusters that the stage must wait for.
    pub required: BTreeSet<usize>,
    /// Those that it may have, such as one that left and came back.
    pub possible: BTreeSet<usize>,
    /// Those whose Works the run has changed.
    pub changed: BTreeSet<usize>,
    pub may_skip_tasks: bool,
    /// Whether the earlier stages have let it open.
    pub is_due: bool,
    pub is_open: bool,
    pub was_well: bool,
    well_since: Option<Timestamp>,
    pub has_waited: bool,
    pub has_passed: bool,
}

impl Progress {
    pub fn new(stage: Stage, seen: Evidence) -> Self {
        Self {
            stage,
            required: clusters_in(stage, seen),
            possible: clusters_in(stage, seen),
            changed: BTreeSet::new(),
            may_skip_tasks: false,
            is_due: false,
            is_open: false,
            was_well: false,
            well_since: None,
            has_waited: false,
            has_passed: false,
        }
    }

    pub fn wait(&mut self, is_well: bool, required: &[Fitness], now: Timestamp, reached: &mut Reached) {
        if self.has_waited || !self.stage.has_wait() {
            return;
        }
        let recoveries = required.iter().filter_map(|fitness| match fitness {
            Fitness::Ready { since } => Some(*since),
            _ => None,
        });
        let since = is_well.then(|| recoveries.fold(self.well_since.unwrap_or(now), Timestamp::max));
        if self.well_since.is_some() && since != self.well_since {
            reached.insert(if is_well {
                "stage: a lapse between plans restarts its wait"
            } else {
                "stage: a lapse ends its wait"
            });
        }
        self.well_since = since;
        self.has_waited =
            since.is_some_and(|since| now.duration_since(since) >= SignedDuration::from_secs(WAIT_SECONDS));
    }

    pub fn note_passed(&self, required: &[Fitness], reached: &mut Reached) {
        let has_approval = self.stage.has_approval(When::Before) || self.stage.has_approval(When::After);
        let paths = [
            (self.may_skip_tasks && has_approval, "stage: may skip its tasks"),
            (!self.may_skip_tasks && has_approval, "stage: passes with an approval"),
            (!self.may_skip_tasks && self.has_waited, "stage: passes a timed wait"),
            (required.contains(&Fitness::Skipped), "stage: skips a cluster that is away or holds drift"),
        ];
        reached.extend(paths.into_iter().filter(|(is_so, _)| *is_so && !required.is_empty()).map(|(_, path)| path));
    }

    pub fn describe(&self, run: &str, has_approval_before: bool) -> String {
        let state = if !self.is_due {
            "waits for an earlier stage"
        } else if !has_approval_before && !self.may_skip_tasks {
            "lacks the approval before it"
        } else if !self.was_well {
            "is not ready"
        } else if self.stage.has_wait() && !self.has_waited {
            "has not stayed healthy for its wait"
        } else {
            "lacks the approval after it, or is no longer ready"
        };
        format!("stage {} of {run}, with the clusters {:?}, {state}", self.stage.name, self.required)
    }
}

pub fn clusters_in(stage: Stage, seen: Evidence) -> BTreeSet<usize> {
    seen.picked().filter(|cluster| stage.rings.contains(&seen.ring(*cluster))).collect()
}
