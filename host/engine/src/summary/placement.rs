//! Where a placement stands, from its status alone.

use jiff::Timestamp;
use kube::api::ObjectMeta;
use leeway_api::condition::{self, Condition};
use leeway_api::drain::DRAINING;
use leeway_api::drift;
use leeway_api::placement::{ClusterStatus, PlacementStatus, WARNINGS};
use leeway_api::progress::{PAUSED, PROGRESSING, Phase, ROLLED_BACK};
use leeway_api::work::conditions;

use super::cause::{self, Cause};
use super::{holding, is_last_stage};

/// In order. A placement has either the two before the last, or the last.
pub(super) const STAGES: [&str; 7] =
    ["Scheduled", "RolloutStarted", "Overridden", "WorkSynchronized", "Applied", "Available", "DiffReported"];

pub struct PlacementSummary<'a> {
    /// The last stage if all are passed, or else the reason why one is not.
    pub state: &'a str,
    /// Whether every picked cluster has done all that the present spec asks.
    pub is_ready: bool,
    /// The words of the condition behind `state`.
    pub message: &'a str,
    /// None under a hub that reports no phases, and for a spec that the hub has not seen.
    pub rollout: Option<RolloutSummary<'a>>,
    pub paused: Option<&'a str>,
    pub rolled_back: Option<&'a str>,
    pub held_removal: Option<&'a str>,
    /// Its holds, one a line.
    pub holds: &'a str,
    /// The drained members that still have it, one a line.
    pub drains: &'a str,
    /// The objects that are on their way out.
    pub removing: Option<&'a str>,
    /// One a line.
    pub warnings: &'a str,
    /// None if the clusters' entries are left over from an earlier state of the placement.
    clusters: Option<&'a [ClusterStatus]>,
    scheduled: Option<&'a Condition>,
}

#[derive(Clone, Copy)]
pub struct RolloutSummary<'a> {
    pub phase: Phase,
    pub since: Timestamp,
    pub message: &'a str,
}

impl<'a> PlacementSummary<'a> {
    pub fn of(metadata: &ObjectMeta, status: &'a PlacementStatus) -> Self {
        let is_current = |it: &&Condition| it.observed_generation == metadata.generation;
        // A stage's type has the placement's kind in front.
        let current = |kind: &str| status.conditions.iter().filter(is_current).find(|it| it.type_.ends_with(kind));
        let said = |kind: &str| current(kind).filter(|it| it.status == "True").map(|it| it.message.as_str());

        let progressing = condition::find(&status.conditions, PROGRESSING).filter(is_current);
        let rollout = progressing.zip(Phase::of(&status.conditions)).map(|(condition, phase)| RolloutSummary {
            phase,
            since: condition.last_transition_time.0,
            message: &condition.message,
        });
        let phase = rollout.map(|rollout| rollout.phase);

        let stages: Vec<_> = STAGES.iter().filter_map(|stage| Some((*stage, current(stage)?))).collect();
        let is_deleted = metadata.deletion_timestamp.is_some();
        let (state, message) = match (stages.iter().find(|(_, it)| it.status != "True"), stages.last()) {
            _ if is_deleted => ("Deleting", said("Deleting").unwrap_or_default()),
            (Some((_, stuck)), _) => (stuck.reason.as_str(), stuck.message.as_str()),
            (None, Some((last, _))) => (*last, said("Removing").unwrap_or_default()),
            (None, None) => ("Pending", "the hub has not reported on this version"),
        };
        // Under `External` the stages may stop early, or be Unknown, so having no bad one proves nothing.
        let has_passed_all = matches!(state, conditions::AVAILABLE | conditions::DIFF_REPORTED)
            || (state == "Scheduled" && status.placement_statuses.is_empty());
        let is_complete = phase == Some(Phase::Complete) && stages.iter().all(|(_, it)| it.status != "False");

        let scheduled = current("Scheduled").filter(|_| !is_deleted);
        let has_picked = scheduled.is_some_and(|it| it.status == "True" || it.reason == cause::TOO_FEW_CLUSTERS);
        Self {
            state,
            is_ready: has_picked && (has_passed_all || is_complete) && phase != Some(Phase::Failed),
            message,
            rollout,
            // An edit of the spec ends neither of these, so their generation does not matter.
            paused: holding(&status.conditions, PAUSED),
            rolled_back: holding(&status.conditions, ROLLED_BACK),
            held_removal: said(conditions::REMOVAL_HELD),
            holds: holding(&status.conditions, drift::HELD).unwrap_or_default(),
            drains: said(DRAINING).unwrap_or_default(),
            removing: said("Removing"),
            warnings: said(WARNINGS).unwrap_or_default(),
            clusters: has_picked.then_some(&status.placement_statuses),
            scheduled,
        }
    }

    /// What keeps the placement from being ready, the gravest first.
    pub fn causes(&self) -> Vec<Cause> {
        match self.is_ready {
            true => Vec::new(),
            false => cause::find(self.scheduled, self.clusters.unwrap_or_default()),
        }
    }
}

/// Whether a cluster's entry says that it is ready on what this generation of its placement delivers.
pub fn is_cluster_ready(cluster: &ClusterStatus, generation: Option<i64>) -> bool {
    cluster.conditions.iter().any(|it| is_last_stage(it) && it.observed_generation == generation)
}
