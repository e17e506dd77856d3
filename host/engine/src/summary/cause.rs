//! Why a placement is not ready: which cluster, which object, and in whose words.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use leeway_api::condition::{self, Condition, Truth};
use leeway_api::placement::{ClusterStatus, FailedPlacement, ResourceIdentifier};
use leeway_api::work::{NOT_TAKEN_OVER, conditions, failed};
use leeway_api::{Kind, ObjectId, drift};
use serde::Serialize;

use super::placement::STAGES;
use crate::removal::guard::first_few;

pub(super) const TOO_FEW_CLUSTERS: &str = "SchedulingPolicyUnfulfilled";

/// The gravest comes first.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub enum Severity {
    Failed,
    /// It may yet become ready by itself.
    Progressing,
    /// Nothing is broken, and someone must act: drift or a removal is held, or clusters are missing.
    Held,
    /// A cluster waits for its turn.
    Waiting,
}

#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Cause {
    pub severity: Severity,
    /// Those on which it is the same. Empty if it is the placement's own.
    pub clusters: Vec<String>,
    pub object: Option<String>,
    pub reason: String,
    pub message: String,
}

impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if !self.clusters.is_empty() {
            write!(formatter, "{}: ", first_few(self.clusters.iter()))?;
        }
        if let Some(object) = &self.object {
            write!(formatter, "{object}: ")?;
        }
        formatter.write_str(if self.message.is_empty() { &self.reason } else { &self.message })
    }
}

impl Cause {
    fn new(severity: Severity, object: Option<String>, condition: &Condition) -> Self {
        let (reason, message) = (condition.reason.clone(), condition.message.clone());
        Self { severity, clusters: Vec::new(), object, reason, message }
    }

    /// How a cause names an object.
    pub fn name_of(object: &ResourceIdentifier) -> String {
        ObjectId::new(Kind::new(&object.group, &object.kind), &object.namespace, &object.name).to_string()
    }
}

/// The clusters that share a cause.
#[derive(Default)]
struct Sharers {
    names: Vec<String>,
    is_any_updated: bool,
}

pub(super) fn find(scheduled: Option<&Condition>, clusters: &[ClusterStatus]) -> Vec<Cause> {
    let mut found: BTreeMap<Cause, Sharers> = BTreeMap::new();
    if let Some(problem) = scheduled.filter(|it| it.status != "True") {
        found.insert(Cause::new(severity_of_stage("Scheduled", problem), None, problem), Sharers::default());
    }
    // An entry with no name stands for a missing cluster, which `scheduled` explains.
    for cluster in clusters.iter().filter(|cluster| !cluster.cluster_name.is_empty()) {
        for cause in of_cluster(cluster) {
            let sharers = found.entry(cause).or_default();
            if sharers.names.last() != Some(&cluster.cluster_name) {
                sharers.names.push(cluster.cluster_name.clone());
            }
            sharers.is_any_updated |= condition::is_true(&cluster.conditions, "RolloutStarted");
        }
    }
    let mut found: Vec<_> = found.into_iter().collect();
    // Among equals, a cluster that has the new revision explains more than one that still runs the old.
    found.sort_by_key(|(cause, sharers)| {
        (cause.severity, cause.object.is_none(), !sharers.is_any_updated, Reverse(sharers.names.len()))
    });
    found.into_iter().map(|(cause, sharers)| Cause { clusters: sharers.names, ..cause }).collect()
}

fn of_cluster(cluster: &ClusterStatus) -> Vec<Cause> {
    let of_object = |failure: &FailedPlacement| {
        Cause::new(severity_of_object(cluster, failure), Some(Cause::name_of(&failure.resource)), &failure.condition)
    };
    let mut causes: Vec<Cause> = cluster.failed_placements.iter().map(of_object).collect();
    let mut stages = STAGES.iter().filter_map(|stage| condition::find(&cluster.conditions, stage));
    if let Some(stuck) = stages.find(|it| it.status != "True") {
        let is_about_objects =
            [conditions::APPLIED, conditions::AVAILABLE, conditions::DIFF_REPORTED].contains(&stuck.type_.as_str());
        if causes.is_empty() || !is_about_objects {
            causes.push(Cause::new(severity_of_stage(&stuck.type_, stuck), None, stuck));
        }
    }
    causes
}

fn severity_of_object(cluster: &ClusterStatus, FailedPlacement { resource, condition }: &FailedPlacement) -> Severity {
    if condition.type_ == conditions::AVAILABLE {
        return if condition.reason == failed::MANIFEST { Severity::Failed } else { Severity::Progressing };
    }
    let is_left_to_member = [NOT_TAKEN_OVER, drift::HELD].contains(&condition.reason.as_str())
        || cluster.drifted_placements.iter().any(|it| it.resource == *resource)
        || cluster.diffed_placements.iter().any(|it| it.resource == *resource);
    if is_left_to_member { Severity::Held } else { Severity::Failed }
}

fn severity_of_stage(stage: &str, condition: &Condition) -> Severity {
    match (stage, condition::truth(condition), condition.reason.as_str()) {
        ("RolloutStarted", ..) => Severity::Waiting,
        (_, Truth::Unknown, _) => Severity::Progressing,
        (_, _, TOO_FEW_CLUSTERS | "ScheduleFailed" | "RemovalHeld") => Severity::Held,
        (conditions::AVAILABLE, _, reason) if reason != failed::WORK => Severity::Progressing,
        _ => Severity::Failed,
    }
}
