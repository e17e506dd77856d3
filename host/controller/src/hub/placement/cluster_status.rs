//! One cluster's entry in a placement's status.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use leeway_api::condition::{self, Condition, Truth};
use leeway_api::placement::{
    ClusterStatus, DiffedPlacement, DriftedPlacement, EnvelopeIdentifier, FailedPlacement, NamespacedName,
    ResourceIdentifier,
};
use leeway_api::work::{Identifier, conditions};

use super::health::{is_untrackable, reported};
use super::plan::{Plan, Step};
use super::renders::Renders;
use super::{Pass, Site};
use crate::hub::works::ByCluster;
use crate::work::WorkView;

/// KubeFleet's bound on a cluster's failed, drifted and diffed objects.
const MOST_LISTED: usize = 100;

impl Pass<'_> {
    /// `works_now` are as this pass has left them, where the plan has them as it found them.
    pub(super) fn of_cluster(&self, plan: &Plan, renders: &Renders, works_now: &ByCluster) -> ClusterStatus {
        let mut status = ClusterStatus { cluster_name: plan.site.member.name().to_owned(), ..ClusterStatus::default() };
        let fitted = renders.of(&status.cluster_name).into_iter().flatten().flat_map(|rendered| &rendered.overrides);
        for id in fitted.map(|index| renders.overrides[*index].id.clone()) {
            match id.namespace {
                Some(namespace) => {
                    status.applicable_resource_overrides.push(NamespacedName { namespace, name: id.name })
                }
                None => status.applicable_cluster_resource_overrides.push(id.name),
            }
        }
        let has_overrides = !(status.applicable_resource_overrides.is_empty()
            && status.applicable_cluster_resource_overrides.is_empty());
        let passed = [
            ("Scheduled", "Scheduled"),
            ("RolloutStarted", "RolloutStarted"),
            ("Overridden", if has_overrides { "OverriddenSucceeded" } else { "NoOverrideSpecified" }),
            ("WorkSynchronized", "AllWorkSynced"),
        ];
        let stopped = match &plan.step {
            Step::Wait if plan.site.member.is_away() => {
                Some((1, Truth::False, "RolloutNotStartedYet", "the member is out of reach".to_owned()))
            }
            Step::Wait => Some((
                1,
                Truth::False,
                "RolloutNotStartedYet",
                "waiting for other clusters to become available".to_owned(),
            )),
            Step::Unrendered(problem) => Some((2, Truth::False, "OverriddenFailed", problem.clone())),
            Step::Unsynchronized(problem) => Some((3, Truth::False, "SyncWorkFailed", problem.clone())),
            Step::Held(held) => Some((3, Truth::False, "RemovalHeld", held.message(&self.id.kubectl_name()))),
            Step::Settling | Step::Withdraw(_) | Step::Reprieve(_) => {
                Some((3, Truth::Unknown, "WorkSynchronizedUnknown", "a change is under way".to_owned()))
            }
            Step::Keep | Step::Deliver(_) => None,
        };
        let reached = stopped.as_ref().map_or(passed.len(), |(stage, ..)| *stage);
        status.conditions =
            passed[..reached].iter().map(|(stage, reason)| self.condition(stage, true, reason, "")).collect();
        let works = works_now.get(&status.cluster_name).into_iter().flatten();
        let works: Vec<Arc<WorkView>> = works.filter(|work| !work.is_deleted()).cloned().collect();
        match stopped {
            Some((stage, truth, reason, message)) => {
                status.conditions.push(self.condition(passed[stage].0, truth, reason, &message))
            }
            None => status.conditions.extend(self.over_works(Site { works: &works, ..plan.site })),
        }
        status.conditions.extend(
            (!plan.site.member.enforces()).then(|| self.condition("PoliciesEnforced", false, "StockAgent", "")),
        );
        works.iter().for_each(|work| list_objects(work, &mut status));
        if [status.failed_placements.len(), status.drifted_placements.len(), status.diffed_placements.len()]
            .contains(&MOST_LISTED)
        {
            let message = format!("each list stops at {MOST_LISTED} objects; the Works have the rest");
            status.conditions.push(self.condition("StatusTrimmed", true, "TooManyObjects", &message));
        }
        status
    }

    fn over_works(&self, site: Site) -> Vec<Condition> {
        let stages: &[(&str, [&str; 3])] = match self.placement.spec.apply_strategy().only_reports() {
            true => &[(
                conditions::DIFF_REPORTED,
                ["AllWorkHaveDiffReported", "NotAllWorkHaveDiffReported", "DiffReportingPending"],
            )],
            false => &[
                (conditions::APPLIED, ["AllWorkHaveBeenApplied", "NotAllWorkHaveBeenApplied", "ApplyPending"]),
                (conditions::AVAILABLE, ["AllWorkAreAvailable", "NotAllWorkAreAvailable", "ResourceAvailableUnknown"]),
            ],
        };
        let mut conditions = Vec::new();
        for (stage, [yes, no, unknown]) in stages {
            let said: Vec<Option<&Condition>> =
                site.works.iter().map(|work| reported(site.member, work, stage)).collect();
            if let Some(failed) = said.iter().flatten().find(|it| condition::truth(it) == Truth::False) {
                conditions.push(self.condition(stage, false, no, &failed.message));
            } else if said.is_empty()
                || said.iter().any(|it| it.is_none_or(|it| condition::truth(it) == Truth::Unknown))
            {
                conditions.push(self.condition(
                    stage,
                    Truth::Unknown,
                    unknown,
                    "the member has not reported on this version",
                ));
            } else {
                let reason = if said.iter().flatten().any(|it| is_untrackable(it)) {
                    "NotAllWorkAreAvailabilityTrackable"
                } else {
                    yes
                };
                conditions.push(self.condition(stage, true, reason, ""));
                continue;
            }
            break;
        }
        conditions
    }
}

/// Adds a Work's failed, drifted and diffed objects to its cluster's entry.
fn list_objects(work: &WorkView, status: &mut ClusterStatus) {
    let identify = |Identifier { group, version, kind, namespace, name, .. }: Identifier| {
        let envelope = work.envelope.as_ref();
        let envelope = envelope.map(|it| EnvelopeIdentifier {
            kind: it.kind.name.clone(),
            namespace: it.namespace.clone(),
            name: it.name.clone(),
        });
        ResourceIdentifier { group, version, kind, namespace, name, envelope }
    };
    for manifest in &work.status.manifest_conditions {
        let resource = || identify(manifest.identifier.clone());
        let failed = manifest.conditions.iter().find(|it| condition::truth(it) == Truth::False);
        if let Some(condition) = failed.filter(|_| status.failed_placements.len() < MOST_LISTED) {
            let last_transition_time = storable(&condition.last_transition_time);
            let condition = Condition { last_transition_time, ..condition.clone() };
            status.failed_placements.push(FailedPlacement { resource: resource(), condition });
        }
        if let Some(drift) = manifest.drift_details.clone().filter(|_| status.drifted_placements.len() < MOST_LISTED) {
            status.drifted_placements.push(DriftedPlacement {
                resource: resource(),
                observation_time: storable(&drift.observation_time),
                first_drifted_observed_time: storable(&drift.first_drifted_observed_time),
                target_cluster_observed_generation: drift.observed_in_member_cluster_generation,
                observed_drifts: drift.observed_drifts,
            });
        }
        if let Some(diff) = manifest.diff_details.clone().filter(|_| status.diffed_placements.len() < MOST_LISTED) {
            status.diffed_placements.push(DiffedPlacement {
                resource: resource(),
                observation_time: storable(&diff.observation_time),
                first_diffed_observed_time: storable(&diff.first_diffed_observed_time),
                target_cluster_observed_generation: diff.observed_in_member_cluster_generation,
                observed_diffs: diff.observed_diffs,
            });
        }
    }
}

/// A member's time can fall before the year 0 in UTC. The server would then refuse the status of every cluster.
fn storable(time: &Time) -> Time {
    Time(time.0.max(Timestamp::UNIX_EPOCH))
}
