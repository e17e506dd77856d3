//! Status that goes back to users: what the Works ask members to report, which hub objects get that, and the conditions
//! that say how it is going. None of it waits for a rollout.

use std::collections::HashMap;
use std::sync::Arc;

use leeway_api::condition::{self, Condition, Truth};
use leeway_api::placement::ResourceIdentifier;
use leeway_api::status_copy::{SYNC_FAILED, SYNCED};
use leeway_api::work::conditions::{APPLIED, STATUS_REPORTED, STATUS_TRIMMED};
use leeway_api::{Kind, ObjectId, short_hash_of};

use super::Marks;
use super::assess::{ClusterPlan, Rollout};
use super::context::{ClusterView, Context};
use crate::mirror::original::{self, Original, Outcome, Plan};
use crate::removal::guard::first_few;
use crate::work::WorkView;
use crate::{Object, kinds, status_copy};

/// The type of the placement's condition about the status of its objects on the hub.
const MIRRORED: &str = "StatusMirrored";
pub const MIRROR_FAILED: &str = "MirrorFailed";

/// What has come of the writes that other controllers of the hub make for a placement. Each is none until it is known.
#[derive(Clone, Debug, Default)]
pub struct StatusBack {
    /// Whether its status was copied to its namespace.
    pub copy: Option<Result<(), String>>,
    pub originals: Option<Arc<Outcome>>,
}

/// Leeway's agent is asked in the orders. The spec would give the Work a new generation, whose health is not known, and
/// an agent of version 0.1 applies nothing of a Work whose spec asks.
pub fn ask(context: &Context, cluster: ClusterView, marks: &mut Marks) {
    marks.orders.reports_status = context.mirror.is_some() && cluster.member.enforces();
    marks.report_back = context.mirror.clone().filter(|_| !cluster.member.enforces());
}

/// The plan for the hub's objects before any cluster is looked at. None leaves them as they are.
pub fn clearing(context: &Context) -> Option<Plan> {
    let placement = context.placement;
    let is_asked = asks_for_originals(context);
    if is_asked && placement.metadata.deletion_timestamp.is_none() {
        return None;
    }
    if !is_asked && condition::find(&placement.status.conditions, MIRRORED).is_none() {
        return Some(Plan::default());
    }
    let locate = |it: &ResourceIdentifier| {
        let api_version = if it.group.is_empty() { it.version.clone() } else { format!("{}/{}", it.group, it.version) };
        (ObjectId::new(Kind::new(&it.group, &it.kind), &it.namespace, &it.name), api_version)
    };
    let selected = placement.status.selected_resources.iter();
    let may_be_mirrored = |id: &ObjectId| original::may_mirror(&id.kind, !kinds::is_built_in(&id.kind));
    let leftovers: Vec<_> = selected.map(locate).filter(|(id, _)| may_be_mirrored(id)).collect();
    Some(Plan { basis: short_hash_of(&(context.uid(), &leftovers)), originals: Vec::new(), leftovers })
}

/// None unless the placement asks for it.
pub fn originals(rollout: &Rollout, clusters: &[ClusterPlan]) -> Option<Plan> {
    let (context, latest) = (rollout.context, &rollout.latest.revision);
    if !asks_for_originals(context) {
        return None;
    }
    // A drained cluster is the one that serves, until its replacement has taken its place.
    let is_source = |cluster: &&ClusterPlan| cluster.entry.state.is_picked() && cluster.entry.replaces.is_none();
    let picked: Vec<&ClusterPlan> = clusters.iter().filter(is_source).collect();
    let source = match picked[..] {
        [only] if !only.view.member.is_away(context.now) => only.current.as_ref().map(|output| (only.view, output)),
        _ => None,
    };
    // By object: the version that the cluster's target has, and the Work that is as the hub wrote it.
    let mut targeted: HashMap<&ObjectId, (&Object, &str)> = HashMap::new();
    let mut homes: HashMap<&ObjectId, Option<&Arc<WorkView>>> = HashMap::new();
    let mut works = Vec::new();
    if let Some((cluster, output)) = source {
        for object in output.revision.items.iter().filter(|it| it.envelope.is_none()).map(|it| &it.object) {
            targeted.insert(object.id(), (object, &output.revision.sources[object.id()].provenance.uid));
        }
        for (name, (content, _)) in &output.works {
            let work = cluster.live_works().find(|work| work.name() == name && output.matches(work));
            works.extend(work.map(|work| (work.uid(), work.metadata.generation)));
            let home = |id| (id, work.filter(|_| !output.holds.covers(id)));
            homes.extend(content.objects.iter().map(Object::id).map(home));
        }
    }
    let mut originals = Vec::new();
    for object in latest.items.iter().filter(|it| it.envelope.is_none()).map(|it| &it.object) {
        let provenance = &latest.sources[object.id()].provenance;
        if !original::may_mirror(&object.id().kind, !provenance.crd.is_empty()) {
            continue;
        }
        let is_targeted = targeted.get(object.id()) == Some(&(object, provenance.uid.as_str()));
        let work = match homes.get(object.id()) {
            // An override keeps it from the cluster.
            None if is_targeted => continue,
            home => home.copied().flatten().filter(|_| is_targeted).cloned(),
        };
        originals.push(Original { object: object.clone(), uid: provenance.uid.clone(), work });
    }
    if clusters.is_empty() {
        // What runs nowhere must not go on looking ready.
        let locate = |it: &Original| (it.object.id().clone(), it.object.api_version().to_owned());
        let leftovers = originals.iter().map(locate).collect();
        return Some(Plan { basis: short_hash_of(&latest.digest), originals: Vec::new(), leftovers });
    }
    let basis = short_hash_of(&(&latest.digest, source.map(|(_, output)| &output.revision.digest), works));
    Some(Plan { basis, originals, leftovers: Vec::new() })
}

fn asks_for_originals(context: &Context) -> bool {
    context.mirror.as_ref().is_some_and(|mirror| mirror.reaches_originals())
}

/// Whether the picked clusters report their objects' status in full.
pub fn reported(context: &Context, clusters: &[ClusterPlan]) -> Option<Condition> {
    context.mirror.as_ref()?;
    let picked = || clusters.iter().filter(|cluster| cluster.entry.state.is_picked()).map(|cluster| cluster.view);
    let gaps: Vec<(ClusterView, Gap)> = picked().filter_map(|cluster| Some((cluster, gap_of(cluster)?))).collect();
    let Some((cluster, gap)) = gaps.iter().min_by_key(|(_, gap)| gap.truth) else {
        return Some(context.condition(STATUS_REPORTED, true, "StatusReported", ""));
    };
    let message = format!("{} of {} clusters; {}: {}", gaps.len(), picked().count(), cluster.name(), gap.message);
    Some(context.condition(STATUS_REPORTED, gap.truth, gap.reason, &message))
}

/// Why some statuses are missing from a cluster's Works.
struct Gap {
    truth: Truth,
    reason: &'static str,
    message: String,
}

fn gap_of(cluster: ClusterView) -> Option<Gap> {
    let gap = |truth, reason, message: &str| Some(Gap { truth, reason, message: message.to_owned() });
    let pending = |message| gap(Truth::Unknown, "StatusPending", message);
    if !cluster.has_live_works() {
        return pending("it has nothing yet");
    }
    cluster.live_works().find_map(|work| {
        if work.strategy.only_reports() {
            return gap(
                Truth::False,
                "NothingApplied",
                "under ReportDiff nothing is applied, so no status is reported",
            );
        }
        if !work.reports_status() || work.current(APPLIED).is_none() {
            return pending("the member has not reported on this version");
        }
        let shortfall = if cluster.member.enforces() {
            let Some(said) = work.current(STATUS_REPORTED) else {
                return pending("its agent has not answered; one of version 0.1 never does");
            };
            Some(said).filter(|it| it.status != "True")
        } else {
            work.current(STATUS_TRIMMED).filter(|it| it.status == "True")
        };
        gap(Truth::False, "Oversized", &shortfall?.message)
    })
}

/// Replaces the conditions that tell of other controllers' writes. `plan` is the one for the hub's objects.
pub fn report(context: &Context, plan: Option<&Plan>, conditions: &mut Vec<Condition>) {
    conditions.retain(|it| ![SYNCED, MIRRORED].contains(&it.type_.as_str()));
    conditions.extend(synced(context));
    let mirrored = mirrored(context, plan, condition::find(conditions, STATUS_REPORTED));
    conditions.extend(mirrored);
}

fn synced(context: &Context) -> Option<Condition> {
    let placement = context.placement;
    status_copy::namespace_of(placement)?;
    let earlier = condition::find(&placement.status.conditions, SYNCED);
    let synced = match &context.status_back.copy {
        None => return earlier.cloned(),
        Some(Ok(())) => context.condition(SYNCED, true, "StatusSyncSucceeded", ""),
        Some(Err(problem)) => context.condition(SYNCED, false, SYNC_FAILED, problem),
    };
    // The namespace that the spec now names has no copy, so the condition goes on speaking of the earlier spec.
    match earlier.filter(|_| status_copy::left_namespace(placement).is_some()) {
        Some(earlier) => Some(Condition { observed_generation: earlier.observed_generation, ..synced }),
        None => Some(synced),
    }
}

fn mirrored(context: &Context, plan: Option<&Plan>, reported: Option<&Condition>) -> Option<Condition> {
    let say = |truth: Truth, reason: &str, message: &str| Some(context.condition(MIRRORED, truth, reason, message));
    let earlier = condition::find(&context.placement.status.conditions, MIRRORED);
    let Some(plan) = plan else { return say(Truth::Unknown, "StatusPending", "the placement cannot be scheduled") };
    let known = context.status_back.originals.as_deref();
    let outcome = known.filter(|outcome| outcome.basis == plan.basis);
    if !asks_for_originals(context) || context.placement.metadata.deletion_timestamp.is_some() {
        // The condition stays until all is cleared, so that a restart does not forget to.
        earlier.filter(|_| outcome.is_none())?;
        return say(Truth::Unknown, "Clearing", "the statuses that were mirrored are being cleared");
    }
    let Some(outcome) = outcome else {
        let is_restart = known.is_none() && earlier.is_some();
        return if is_restart {
            earlier.cloned()
        } else {
            say(Truth::Unknown, "StatusPending", "a change is under way")
        };
    };
    let first_of = |objects: &[(ObjectId, String)], words: &dyn Fn(&str) -> String| {
        let ((id, cause), others) = objects.split_first()?;
        let more = if others.is_empty() { String::new() } else { format!(" (and {} more objects)", others.len()) };
        Some(format!("{id}: {}{more}", words(cause)))
    };
    let contested = |who: &str| format!("{who} writes its status on the hub, so the member's is only in the Work");
    if let Some(message) = first_of(&outcome.failed, &str::to_owned) {
        say(Truth::False, MIRROR_FAILED, &message)
    } else if let Some(message) = first_of(&outcome.contested, &contested) {
        say(Truth::False, "StatusOwnedOnHub", &message)
    } else if let Some(gap) = reported.filter(|it| it.status != "True") {
        say(condition::truth(gap), &gap.reason, &gap.message)
    } else if !outcome.waiting.is_empty() {
        let message = format!("the member has not reported on the present {}", first_few(outcome.waiting.iter()));
        say(Truth::Unknown, "StatusPending", &message)
    } else {
        say(Truth::True, "StatusMirrored", &format!("{} objects have the member's status", outcome.mirrored))
    }
}
