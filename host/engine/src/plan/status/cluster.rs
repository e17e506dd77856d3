//! One cluster's entry in a placement's status.

use leeway_api::condition::{self, Condition, Truth, storable};
use leeway_api::placement::{
    ClusterStatus, DiffedPlacement, DriftedPlacement, EnvelopeIdentifier, FailedPlacement, NamespacedName,
    ResourceIdentifier,
};
use leeway_api::work::{Identifier, conditions};

use super::resource_index;
use crate::pick;
use crate::plan::assess::{Blocked, ClusterPlan, Next, Rollout};
use crate::plan::context::{ClusterView, Context};
use crate::plan::health::{is_untrackable, reported};
use crate::plan::revisions::Delay;
use crate::plan::{ClusterWrites, WorkOp, sync};
use crate::revision::{Hold, Stage};
use crate::work::WorkView;

/// KubeFleet's bound on a cluster's failed, drifted and diffed objects.
const MOST_LISTED: usize = 100;

/// Why a cluster's Works do not have the revision that its entry speaks of.
enum Stop {
    Waiting(String),
    /// No staged run has given it anything yet.
    NotReleased(String),
    Failed(Hold),
    RemovalHeld(String),
    UnderWay,
}

pub fn status(rollout: &Rollout, plan: &ClusterPlan, writes: &ClusterWrites) -> ClusterStatus {
    let (context, view) = (rollout.context, plan.view);
    let mut status = ClusterStatus { cluster_name: view.name().to_owned(), ..ClusterStatus::default() };
    let shown = shown_revision(rollout, plan);
    status.observed_resource_index = resource_index(rollout, shown);
    (status.applicable_cluster_resource_overrides, status.applicable_resource_overrides) =
        shown.and_then(|number| overrides_of(rollout, view, number)).unwrap_or_default();
    let has_overrides =
        !status.applicable_resource_overrides.is_empty() || !status.applicable_cluster_resource_overrides.is_empty();
    let stages = [
        ("RolloutStarted", "RolloutStarted"),
        ("Overridden", if has_overrides { "OverriddenSucceeded" } else { "NoOverrideSpecified" }),
        ("WorkSynchronized", "AllWorkSynced"),
    ];
    let stopped = stop(rollout, plan, writes).map(|stop| stop.into_condition(context));
    let passed = stages.iter().take_while(|(stage, _)| stopped.as_ref().is_none_or(|it| it.type_ != *stage));
    let why_picked = pick::why_picked(plan.entry.picked_because, plan.entry.score);
    let mut conditions = vec![context.condition("Scheduled", true, "Scheduled", &why_picked)];
    conditions.extend(passed.map(|(stage, reason)| context.condition(stage, true, reason, "")));
    match stopped {
        Some(condition) => conditions.push(condition),
        None => conditions.extend(conditions_from_works(context, plan, writes)),
    }
    view.live_works().for_each(|work| list_objects(work, &mut status));
    let listed = [status.failed_placements.len(), status.drifted_placements.len(), status.diffed_placements.len()];
    if listed.contains(&MOST_LISTED) {
        let message = format!("each list stops at {MOST_LISTED} objects; the Works have the rest");
        conditions.push(context.condition("StatusTrimmed", true, "TooManyObjects", &message));
    }
    ClusterStatus { conditions: conditions.into(), ..status }
}

/// As in KubeFleet: under a rolling update the goal, even while the cluster waits, and otherwise what it was given.
pub fn shown_revision(rollout: &Rollout, plan: &ClusterPlan) -> Option<i64> {
    if rollout.context.controls.is_staged { plan.revision() } else { Some(rollout.goal.number) }
}

/// The snapshots of a revision's overrides that fit a cluster: the cluster-scoped, and the others. None if that revision
/// has not been rendered for it.
pub fn overrides_of(
    rollout: &Rollout,
    cluster: ClusterView,
    number: i64,
) -> Option<(Vec<String>, Vec<NamespacedName>)> {
    let (stored, revision) = (rollout.schedule.revision(number)?, rollout.revision(number).ok()??);
    let (mut cluster_scoped, mut namespaced) = (Vec::new(), Vec::new());
    for index in &rollout.context.reads.render(revision, &cluster.member.cluster).ok()?.overrides {
        let id = &revision.overrides[*index].id;
        let name = stored.override_snapshots.get(*index).filter(|name| !name.is_empty()).unwrap_or(&id.name).clone();
        match id.namespace.clone() {
            Some(namespace) => namespaced.push(NamespacedName { namespace, name }),
            None => cluster_scoped.push(name),
        }
    }
    Some((cluster_scoped, namespaced))
}

fn stop(rollout: &Rollout, plan: &ClusterPlan, writes: &ClusterWrites) -> Option<Stop> {
    let (context, view) = (rollout.context, plan.view);
    let not_synchronized = |message| Stop::Failed(Hold { stage: Stage::WorkSynchronized, message });
    // The writes may be for an earlier revision, and what is wrong with the latest matters more.
    let is_writing = !writes.works.is_empty() && !matches!(plan.next, Next::Blocked(Blocked::Failed(_)));
    if let Some(failure) = context.write_failures.get(view.name()).filter(|_| is_writing) {
        return Some(failure.clone().map_or(Stop::UnderWay, not_synchronized));
    }
    let waiting = || match view.member.is_away(context.now) {
        true => Stop::Waiting("the member is out of reach".into()),
        false => Stop::Waiting("waiting for other clusters to become available".into()),
    };
    let is_staged = context.controls.is_staged;
    let stop = match &plan.next {
        Next::Blocked(Blocked::ByStrategy(why)) if is_staged && plan.revision().is_none() => {
            Stop::NotReleased(why.clone())
        }
        Next::Blocked(Blocked::ByStrategy(_)) | Next::Move(_) | Next::Nothing
            if is_staged && let Some(current) = &plan.current =>
        {
            match current.holds.first() {
                Some(hold) => Stop::Failed(hold.clone()),
                None if sync::waits_for_deleted_work(view, current) => Stop::UnderWay,
                None => return None,
            }
        }
        Next::Blocked(Blocked::Failed(hold)) => Stop::Failed(hold.clone()),
        Next::Blocked(Blocked::MassRemoval(held)) => Stop::RemovalHeld(held.message(&context.id.kubectl_name())),
        Next::Blocked(Blocked::RevisionPending) => match &rollout.latest.delay {
            Some(Delay::Rename(successor)) => not_synchronized(format!(
                "its overrides now name {successor}, which wants the same objects; delete one of the two placements"
            )),
            Some(Delay::Brief) | None => Stop::UnderWay,
        },
        Next::Blocked(Blocked::ByStrategy(why)) => Stop::Waiting(why.clone()),
        Next::Move(_) | Next::Withdraw | Next::Blocked(Blocked::StockAgent(_)) => waiting(),
        Next::Nothing => {
            if let Some(hold) = plan.wanted.as_ref()?.holds.first() {
                return Some(Stop::Failed(hold.clone()));
            }
            match &plan.current {
                Some(current) if current.revision.digest != rollout.goal.revision.digest => waiting(),
                Some(current) if !sync::waits_for_deleted_work(view, current) => return None,
                _ => Stop::UnderWay,
            }
        }
    };
    Some(stop)
}

impl Stop {
    fn into_condition(self, context: &Context) -> Condition {
        match self {
            Self::Waiting(message) => context.condition("RolloutStarted", false, "RolloutNotStartedYet", &message),
            Self::NotReleased(message) => {
                context.condition("RolloutStarted", Truth::Unknown, "RolloutStartedUnknown", &message)
            }
            Self::Failed(Hold { stage: Stage::Overridden, message }) => {
                context.condition("Overridden", false, "OverriddenFailed", &message)
            }
            Self::Failed(Hold { stage: Stage::WorkSynchronized, message }) => {
                context.condition("WorkSynchronized", false, "SyncWorkFailed", &message)
            }
            Self::RemovalHeld(message) => context.condition("WorkSynchronized", false, "RemovalHeld", &message),
            Self::UnderWay => context.condition(
                "WorkSynchronized",
                Truth::Unknown,
                "WorkSynchronizedUnknown",
                "a change is under way",
            ),
        }
    }
}

fn conditions_from_works(context: &Context, plan: &ClusterPlan, writes: &ClusterWrites) -> Vec<Condition> {
    let cluster = plan.view;
    let released = plan.entry.target.as_ref().filter(|_| context.controls.is_staged);
    let strategy = released.map_or(&context.strategy, |target| &target.strategy);
    let stages: &[(&str, [&str; 3])] = match strategy.only_reports() {
        true => &[(
            conditions::DIFF_REPORTED,
            ["AllWorkHaveDiffReported", "NotAllWorkHaveDiffReported", "DiffReportingPending"],
        )],
        false => &[
            (conditions::APPLIED, ["AllWorkHaveBeenApplied", "NotAllWorkHaveBeenApplied", "ApplyPending"]),
            (conditions::AVAILABLE, ["AllWorkAreAvailable", "NotAllWorkAreAvailable", "ResourceAvailableUnknown"]),
        ],
    };
    let is_about_to_change = writes.works.iter().any(|op| match op {
        WorkOp::Patch { work, marks } => {
            marks.change_spec_of(work) || marks.orders.policies.description != work.orders.policies.description
        }
        WorkOp::Put { .. } | WorkOp::Delete { .. } => true,
    });
    let mut conditions = Vec::new();
    for (stage, [yes, no, unknown]) in stages {
        let said: Vec<Option<&Condition>> = match is_about_to_change {
            true => Vec::new(),
            false => cluster.live_works().map(|work| reported(cluster.member, work, stage)).collect(),
        };
        let is_true = |it: &Option<&Condition>| it.is_some_and(|it| condition::truth(it) == Truth::True);
        if let Some(failed) = said.iter().flatten().find(|it| condition::truth(it) == Truth::False) {
            conditions.push(context.condition(stage, false, no, &failed.message));
            break;
        }
        if said.is_empty() || !said.iter().all(is_true) {
            conditions.push(context.condition(
                stage,
                Truth::Unknown,
                unknown,
                "the member has not reported on this version",
            ));
            break;
        }
        let is_untracked = said.iter().flatten().any(|it| is_untrackable(it));
        conditions.push(context.condition(
            stage,
            true,
            if is_untracked { "NotAllWorkAreAvailabilityTrackable" } else { yes },
            "",
        ));
    }
    conditions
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
