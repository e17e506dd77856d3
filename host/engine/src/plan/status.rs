//! A placement's status, in KubeFleet's stages.

mod cluster;
mod phase;
mod removals;
mod rollout;
mod scheduled;
mod trim;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

pub use cluster::overrides_of;
use leeway_api::condition::{self, Condition, Observation, Truth};
use leeway_api::placement::{self, ClusterStatus, PlacementStatus, ResourceIdentifier};
use leeway_api::progress::Phase;
use leeway_api::work::conditions;
use leeway_api::{ObjectId, progress, snapshots};
pub use removals::{awaited_by_applier, draining, held_by_applier};
pub use scheduled::listed_as_unpicked;

use super::assess::{ClusterPlan, Rollout};
use super::context::{ClusterView, Context, POLL};
use super::picks::Picks;
use super::strategy::Step;
use super::{ClusterWrites, Decision, Event, drift_requests, status_back};
use crate::removal::guard::first_few;
use crate::sealing::Shortfall;
use crate::select::{Selection, Unselected};
use crate::status_copy;

/// Each stage after `Scheduled`, with the placement's reasons when it is True, False and Unknown.
const STAGES: [(&str, [&str; 3]); 6] = [
    ("RolloutStarted", ["RolloutStarted", "RolloutNotStartedYet", "RolloutStartedUnknown"]),
    ("Overridden", ["OverriddenSucceeded", "OverriddenFailed", "OverriddenPending"]),
    ("WorkSynchronized", ["WorkSynchronized", "WorkNotSynchronizedYet", "WorkSynchronizedUnknown"]),
    ("Applied", ["ApplySucceeded", "ApplyFailed", "ApplyPending"]),
    ("Available", ["ResourceAvailable", "ResourceNotAvailableYet", "ResourceAvailableUnknown"]),
    ("DiffReported", ["DiffReportingCompleted", "DiffReportingIncompleteOrFailed", "DiffReportingPending"]),
];
/// The reasons that also get an event.
const WARNED_OF: [&str; 14] = [
    "InvalidPlacement",
    "InvalidResourceSelectors",
    "InvalidConfinement",
    "OverBudget",
    "OverriddenFailed",
    "WorkNotSynchronizedYet",
    "ApplyFailed",
    "RemovalHeld",
    "Failed",
    "RollbackRefused",
    "AgentCannotOpen",
    progress::AUTO_ROLLBACK,
    leeway_api::status_copy::SYNC_FAILED,
    status_back::MIRROR_FAILED,
];
const EXTERNAL: &str = "RolloutControlledByExternalController";

/// `writes` has an entry for each of the `plans`.
pub fn of_delivery(
    rollout: &Rollout,
    plans: &[ClusterPlan],
    writes: &[ClusterWrites],
    step: &Step,
    selection: &Selection,
    picks: &Picks,
) -> PlacementStatus {
    let context = rollout.context;
    let shown = shown_revision(rollout, plans);
    let mut clusters: Vec<ClusterStatus> = (plans.iter().zip(writes))
        .filter(|(plan, _)| plan.entry.state.is_picked())
        .map(|(plan, writes)| cluster::status(rollout, plan, writes))
        .collect();
    let mut conditions = vec![scheduled::condition(context, picks)];
    conditions.extend(over_clusters(context, &clusters, shown.is_some()));
    conditions.extend(rollout::conditions(rollout, plans, step, &picks.picked));
    conditions.extend(removals::held(rollout, plans));
    conditions.extend(removals::under_way(context, plans));
    conditions.extend(unlisted_kinds(context, selection));
    conditions.extend(stock_agents(context, plans));
    conditions.extend(unsealed_secrets(context, plans));
    conditions.extend(status_back::reported(context, plans));
    conditions.extend(warnings(context));

    clusters.extend(scheduled::vacancies(context, picks));
    let mut status = PlacementStatus {
        conditions,
        selected_resources: shown.map(|number| selected_by(rollout, number, selection)).unwrap_or_default(),
        placement_statuses: clusters,
        observed_resource_index: resource_index(rollout, shown),
    };
    if let Some(left_out) = trim::fit(&mut status) {
        status.conditions.push(context.condition("StatusTrimmed", true, "Oversized", &left_out));
    }
    status
}

pub fn unscheduled(context: &Context, problem: &Unselected) -> PlacementStatus {
    context.requeue_after(POLL);
    let (truth, reason) = match problem {
        Unselected::InvalidPlacement(_) => (Truth::False, "InvalidPlacement"),
        Unselected::InvalidSelectors(_) => (Truth::False, "InvalidResourceSelectors"),
        Unselected::InvalidConfinement(_) => (Truth::False, "InvalidConfinement"),
        Unselected::OverBudget(_) => (Truth::False, "OverBudget"),
        Unselected::Pending(_) => (Truth::Unknown, "SchedulePending"),
    };
    let mut conditions = vec![context.stage("Scheduled", truth, reason, problem.message())];
    // The namespace that it has left goes on seeing how the spec that selected it fared.
    if status_copy::left_namespace(context.placement).is_some() {
        let is_of_earlier_spec = |it: &&Condition| it.observed_generation < context.placement.metadata.generation;
        let earlier = |(stage, _): &(&str, _)| {
            condition::find(&context.placement.status.conditions, &format!("{}{stage}", context.id.kind()))
        };
        conditions.extend(STAGES.iter().filter_map(earlier).filter(is_of_earlier_spec).cloned());
    }
    conditions.extend(rollout::without_delivery(context, truth == Truth::False));
    PlacementStatus { conditions, ..context.placement.status.clone() }
}

pub fn deleting(context: &Context, awaited: &[ClusterView], held_by_policy: Option<String>) -> PlacementStatus {
    let names = first_few(awaited.iter().map(|cluster| cluster.name()));
    let object =
        awaited.iter().find_map(|cluster| removals::awaited_by_applier(*cluster)).map(|what| format!("; on {what}"));
    let message = format!("waiting for {} clusters: {names}{}", awaited.len(), object.unwrap_or_default());
    let mut conditions = vec![context.condition("Deleting", true, "WaitingForClusters", &message)];
    if let Some(why) = held_by_policy.or_else(|| awaited.iter().find_map(|cluster| removals::held_by_applier(*cluster)))
    {
        conditions.push(context.condition(conditions::REMOVAL_HELD, true, "RemovalHeld", &why));
    }
    PlacementStatus { conditions, ..context.placement.status.clone() }
}

/// Puts the status in the decision if it says anything new, with an event for each new problem.
pub fn set(context: &Context, mut status: PlacementStatus, decision: &mut Decision) {
    let earlier = &context.placement.status;
    drift_requests::report(context, &mut status.conditions);
    status_back::report(context, decision.originals.as_deref(), &mut status.conditions);
    // Most phases are False, and each has its own start.
    let is_same_phase = Phase::of(&status.conditions) == Phase::of(&earlier.conditions);
    for condition in status.conditions.iter_mut().filter(|it| is_same_phase || it.type_ != progress::PROGRESSING) {
        condition::keep_times(std::slice::from_mut(condition), &earlier.conditions);
    }
    let by_name: HashMap<_, _> =
        earlier.placement_statuses.iter().map(|it| (&it.cluster_name, &it.conditions)).collect();
    for cluster in &mut status.placement_statuses {
        condition::keep_times(
            Arc::make_mut(&mut cluster.conditions),
            by_name.get(&cluster.cluster_name).map_or(&[], |it| it),
        );
    }
    if status == *earlier {
        return;
    }
    for problem in status.conditions.iter().filter(|it| WARNED_OF.contains(&it.reason.as_str())) {
        if condition::find(&earlier.conditions, &problem.type_).is_none_or(|old| old.reason != problem.reason) {
            decision.events.push(Event {
                is_warning: true,
                reason: problem.reason.clone(),
                note: problem.message.clone(),
            });
        }
    }
    decision.status = Some(status);
}

impl Context<'_> {
    pub(super) fn condition(&self, kind: &str, truth: impl Into<Truth>, reason: &str, message: &str) -> Condition {
        Observation { generation: self.placement.metadata.generation, time: self.now }
            .condition(kind, truth, reason, message)
    }

    /// The placement's own condition for a stage has its kind in front.
    fn stage(&self, stage: &str, truth: impl Into<Truth>, reason: &str, message: &str) -> Condition {
        self.condition(&format!("{}{stage}", self.id.kind()), truth, reason, message)
    }
}

/// The revision that KubeFleet's conditions speak of. A staged placement has one only while its clusters agree.
fn shown_revision(rollout: &Rollout, plans: &[ClusterPlan]) -> Option<i64> {
    let picked = plans.iter().filter(|plan| plan.entry.state.is_picked());
    let mut numbers = picked.map(|plan| cluster::shown_revision(rollout, plan));
    let first = numbers.next().unwrap_or(Some(rollout.goal.number));
    first.filter(|_| numbers.all(|number| number == first))
}

fn resource_index(rollout: &Rollout, revision: Option<i64>) -> Option<String> {
    Some(rollout.schedule.revision(revision?)?.resource_index.to_string())
}

fn selected_by(rollout: &Rollout, number: i64, selection: &Selection) -> Vec<ResourceIdentifier> {
    if number == rollout.latest.number {
        return selection.objects.iter().map(|object| identify(object.id(), object.version())).collect();
    }
    let items = rollout.revision(number).ok().flatten().into_iter().flat_map(|revision| &revision.items);
    let mut envelopes = HashSet::new();
    let selected = items.filter_map(|item| match &item.envelope {
        Some(envelope) => envelopes.insert(envelope).then(|| identify(envelope, snapshots::VERSION)),
        None => Some(identify(item.object.id(), item.object.version())),
    });
    selected.collect()
}

fn identify(id: &ObjectId, version: &str) -> ResourceIdentifier {
    let id = id.clone();
    ResourceIdentifier {
        group: id.kind.group,
        version: version.to_owned(),
        kind: id.kind.name,
        namespace: id.namespace,
        name: id.name,
        envelope: None,
    }
}

/// Each stage over all clusters, up to the first that is not True. `agree` is whether they speak of one revision.
fn over_clusters(context: &Context, clusters: &[ClusterStatus], agree: bool) -> Vec<Condition> {
    let mut conditions = Vec::new();
    for (stage, reasons) in STAGES {
        let found: Vec<(&ClusterStatus, &Condition)> = clusters
            .iter()
            .filter_map(|cluster| Some((cluster, condition::find(&cluster.conditions, stage)?)))
            .collect();
        let Some(truth) = found.iter().map(|(_, it)| condition::truth(it)).max() else { continue };
        let worst: Vec<_> =
            found.iter().filter(|(_, it)| truth != Truth::True && condition::truth(it) == truth).collect();
        let message = match worst.first() {
            Some((first, it)) => {
                format!("{} of {} clusters; {}: {}", worst.len(), clusters.len(), first.cluster_name, it.message)
            }
            None => String::new(),
        };
        let has_no_override = found.iter().all(|(_, it)| it.reason == "NoOverrideSpecified");
        let reason = if has_no_override { "NoOverrideSpecified" } else { reasons[truth as usize] };
        conditions.push(context.stage(stage, truth, reason, &message));
        // A rollout that has stopped must still show the failure that stopped it.
        if truth != Truth::True && stage != "RolloutStarted" {
            break;
        }
    }
    if let Some(started) = conditions.first_mut().filter(|_| !agree) {
        let message = "staged runs decide, and the clusters do not all have one revision";
        *started = context.stage("RolloutStarted", Truth::Unknown, EXTERNAL, message);
    }
    if conditions.first().is_some_and(|started| started.status != "True") {
        let started = conditions.remove(0);
        conditions.retain(|later| later.status == "False");
        conditions.insert(0, started);
    }
    conditions
}

fn unlisted_kinds(context: &Context, selection: &Selection) -> Option<Condition> {
    if selection.unlisted.is_empty() {
        return None;
    }
    let names: Vec<&str> = selection.unlisted.keys().map(String::as_str).collect();
    let message = format!("the hub cannot list {}; what was placed of those stays", names.join(", "));
    Some(context.condition("SelectionComplete", false, "KindsUnavailable", &message))
}

fn stock_agents(context: &Context, plans: &[ClusterPlan]) -> Option<Condition> {
    let stock: Vec<&ClusterPlan> = plans.iter().filter(|plan| !plan.view.member.enforces()).collect();
    let first = stock.first()?.view;
    let policies = context.applier_policies(context.policies, first.member).list;
    let policies: String =
        policies.versions.iter().map(|version| format!(", nor the policy {}", version.name)).collect();
    let names = first_few(stock.iter().map(|plan| plan.view.name()));
    let message = format!("the stock agent on {names} does not keep the removal rules{policies}");
    Some(context.condition("PoliciesEnforced", false, "StockAgent", &message))
}

fn unsealed_secrets(context: &Context, plans: &[ClusterPlan]) -> Option<Condition> {
    let mut problems = [Shortfall::AgentCannotOpen, Shortfall::ClearValues].into_iter().filter_map(|shortfall| {
        let has_it = |view: &ClusterView| {
            Shortfall::of(&view.member.object) == Some(shortfall)
                && view.placed().any(|(_, object)| object.id().kind.is_secret())
        };
        let names: Vec<&str> = plans.iter().map(|plan| plan.view).filter(has_it).map(ClusterView::name).collect();
        (!names.is_empty()).then(|| (shortfall, format!("{}: {}", first_few(names.into_iter()), shortfall.explain())))
    });
    let (gravest, mut message) = problems.next()?;
    message.extend(problems.map(|(_, more)| format!("\n{more}")));
    Some(context.condition("SecretsSealed", false, &format!("{gravest:?}"), &message))
}

fn warnings(context: &Context) -> Option<Condition> {
    let message = match context.warnings {
        Some([]) => return None,
        Some(lines) => lines.join("\n"),
        // After a restart they are not known at once.
        None => condition::find(&context.placement.status.conditions, placement::WARNINGS)?.message.clone(),
    };
    Some(Condition { message, ..context.condition(placement::WARNINGS, true, "Misconfigured", "") })
}
