//! What one placement adds to the overview.

use jiff::Timestamp;
use kube::api::ObjectMeta;
use leeway_api::condition;
use leeway_api::placement::{PlacementId, PlacementStatus};
use leeway_api::progress::Phase;
use leeway_api::work::conditions;
use leeway_engine::summary::{self, Cause, PlacementSummary, Severity};
use serde::Serialize;

use super::overview::Drift;

/// `-o json` has them all.
const MOST_CAUSES: usize = 3;

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Placement {
    pub name: String,
    /// The last stage if all are passed, or else the reason why one is not.
    pub state: String,
    pub settled: bool,
    pub clusters: usize,
    pub ready: usize,
    /// The first of the `notes` that explains the state.
    pub message: String,
    pub phase: Option<String>,
    pub phase_since: Option<Timestamp>,
    pub paused: bool,
    pub rolled_back: bool,
    pub causes: Vec<Cause>,
    /// For people, the cause first.
    pub notes: Vec<String>,
}

pub struct PlacementReport {
    /// Its counts are those of the clusters' entries in the status.
    pub placement: Placement,
    pub held_removal: Option<String>,
    pub warnings: Vec<String>,
    /// With its cluster.
    pub drift: Vec<(Drift, String)>,
    /// What the status leaves out.
    pub trimmed: Option<String>,
}

impl PlacementReport {
    pub fn of(metadata: &ObjectMeta, status: &PlacementStatus) -> Self {
        let name = PlacementId::of(metadata).to_string();
        let summary = PlacementSummary::of(metadata, status);
        let causes = summary.causes();
        let mut notes = explain(&summary, &causes);
        let message = notes.first().cloned().unwrap_or_default();
        let states = [summary.paused, summary.rolled_back, summary.removing].into_iter().flatten();
        for note in states.chain(summary.holds.lines()).chain(summary.drains.lines()) {
            if !note.is_empty() && notes.iter().all(|earlier| earlier != note) {
                notes.push(note.to_owned());
            }
        }

        let entries = status.placement_statuses.iter();
        let picked = entries.filter(|cluster| condition::is_true(&cluster.conditions, "Scheduled"));
        let trimmed = condition::find(&status.conditions, conditions::STATUS_TRIMMED);
        Self {
            held_removal: summary.held_removal.map(String::from),
            warnings: summary.warnings.lines().map(String::from).collect(),
            drift: drift(&name, status),
            trimmed: trimmed.map(|it| it.message.clone()),
            placement: Placement {
                name,
                state: summary.state.to_owned(),
                settled: summary.is_ready,
                clusters: picked.clone().count(),
                ready: picked.filter(|cluster| summary::is_cluster_ready(cluster, metadata.generation)).count(),
                message,
                phase: summary.rollout.map(|rollout| rollout.phase.reason()),
                phase_since: summary.rollout.map(|rollout| rollout.since),
                paused: summary.paused.is_some(),
                rolled_back: summary.rolled_back.is_some(),
                causes,
                notes,
            },
        }
    }
}

/// The gravest causes and the rollout's own sentence. A waiting cluster is named only if nothing says what it waits for.
fn explain(summary: &PlacementSummary, causes: &[Cause]) -> Vec<String> {
    let rollout = summary.rollout.filter(|it| it.phase != Phase::Complete && !it.message.is_empty());
    let mut shown: Vec<&Cause> = causes.iter().filter(|cause| cause.severity != Severity::Waiting).collect();
    if shown.is_empty() && rollout.is_none() {
        shown.extend(causes);
    }
    let mut notes: Vec<String> = shown.iter().take(MOST_CAUSES).map(ToString::to_string).collect();
    if shown.len() > MOST_CAUSES {
        notes.push(format!("and {} more, which -o json lists", shown.len() - MOST_CAUSES));
    }
    match rollout {
        // The sentence quotes the first cause, and adds the revision.
        Some(rollout) if notes.first().is_some_and(|first| rollout.message.contains(first)) => {
            notes[0] = rollout.message.to_owned();
        }
        // The failure is no longer in the clusters' entries, or was trimmed from them.
        Some(rollout) if rollout.phase == Phase::Failed && shown.iter().all(|it| it.severity != Severity::Failed) => {
            notes.insert(0, rollout.message.to_owned());
        }
        Some(rollout) => notes.push(rollout.message.to_owned()),
        None => {}
    }
    let has_no_report = matches!(summary.state, "Deleting" | "Pending");
    if (notes.is_empty() || has_no_report) && !summary.message.is_empty() {
        notes.insert(0, summary.message.to_owned());
    }
    notes
}

fn drift(placement: &str, status: &PlacementStatus) -> Vec<(Drift, String)> {
    let mut found = Vec::new();
    for cluster in &status.placement_statuses {
        let drifted = cluster.drifted_placements.iter().map(|it| (&it.resource, &it.observed_drifts));
        let diffed = cluster.diffed_placements.iter().map(|it| (&it.resource, &it.observed_diffs));
        for (object, differences) in drifted.chain(diffed) {
            let drift = Drift::new(placement, Cause::name_of(object), differences.iter());
            found.extend(drift.map(|drift| (drift, cluster.cluster_name.clone())));
        }
    }
    found
}
