//! The planner: from a snapshot of the hub to all that is to be written for one placement.
//!
//! It has no client, queue or clock. What it needs beyond the snapshot, it asks for in its result.
//!
//! | Step | Decides |
//! |---|---|
//! | [`picks`] | Which clusters the schedule has |
//! | [`revisions`] | Whether to cut a revision, and which to keep |
//! | [`departures`] | Why objects left the selection |
//! | [`rollback`], [`staged::update`] | Whether a rollback or a staged run is under way |
//! | [`goal`] | The revision that clusters are brought to |
//! | [`assess`] | For each cluster, what it has, how that is doing, and what it should move to |
//! | [`strategy`] | Which clusters move now, by [`rolling`] or [`staged`], and whether the goal has proved good |
//! | [`disruption`] | Which clusters an eviction or a drain takes the placement off |
//! | [`sync`] | The writes that give each cluster's Works its target |
//! | [`drift_requests`] | The holds and reverts on those Works |
//! | [`status_back`] | Which hub objects get the status that a member reports |
//! | [`status`] | What the placement says |

mod assess;
mod confined;
mod context;
mod decision;
mod departures;
mod disruption;
mod drift_requests;
mod finalize;
mod goal;
mod health;
mod inherited;
mod last_good;
mod migrate;
mod newcomers;
mod output;
mod picks;
mod progress;
mod reads;
mod revisions;
mod revoked;
mod rollback;
mod rolling;
mod staged;
mod status;
mod status_back;
mod strategy;
mod sync;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use context::Context;
pub use decision::{ClusterWrites, Decision, Event, Finalizer, Marks, Memory, WorkOp};
use departures::Departures;
pub use disruption::evictions::{self, EvictionOp};
use jiff::Timestamp;
use leeway_api::eviction::Eviction;
use leeway_api::overrides::{Override, OverrideId};
use leeway_api::placement::Placement;
use leeway_api::progress::{Phase, refreshed};
use leeway_api::schedule::Schedule;
use leeway_api::staged::{Approval, Run, Strategy};
pub use reads::{Definition, HubObject, NeedsReads, PublishedIndexes, Read, Reads, Rendering, ServerReads, Witness};
pub use staged::{StagedOp, without_placement};
pub use status_back::StatusBack;

use crate::confinement::Confinement;
use crate::policy::Descriptor;
use crate::revision::DigestKey;
use crate::select::{Selection, Unselected};
use crate::work::WorkView;
use crate::{Member, budget, controls};

/// One placement's Works, by cluster.
pub type WorksByCluster = BTreeMap<String, Vec<Arc<WorkView>>>;

/// What the hub's caches hold about one placement. Any of it may be a little behind.
#[derive(Clone, Copy)]
pub struct Snapshot<'a> {
    pub placement: &'a Placement,
    pub schedule: Option<&'a Schedule>,
    /// Not looked at for a placement that is being deleted.
    pub selection: &'a Result<Selection, Unselected>,
    /// The overrides and policies that fit the placement.
    pub overrides: &'a [Arc<Override>],
    pub policies: &'a [Descriptor],
    /// The overrides that name another placement, and those that cannot be read.
    pub other_overrides: &'a [Arc<Override>],
    pub unreadable_overrides: &'a [OverrideId],
    /// The name of each override's latest snapshot.
    pub override_snapshots: &'a HashMap<OverrideId, String>,
    /// The whole fleet, by name.
    pub members: &'a [Arc<Member>],
    /// The members that the placement may have, or why that is not known.
    pub confinement: &'a Result<Confinement, String>,
    pub works: &'a WorksByCluster,
    /// The runs that name the placement, and the strategies and approval requests of its scope.
    pub runs: &'a [Arc<Run>],
    pub strategies: &'a [Arc<Strategy>],
    pub approvals: &'a [Arc<Approval>],
    /// The evictions that name the placement.
    pub evictions: &'a [Arc<Eviction>],
    /// Whether the caches have all that was written before this version of the placement and of its runs. See
    /// [`needs_refresh`].
    pub is_refreshed: bool,
    /// The shortened UIDs of the hub objects that were seen being deleted with `--cascade=orphan`.
    pub orphans: &'a HashSet<String>,
    /// None if they are not known yet.
    pub warnings: Option<&'a [String]>,
    /// By cluster: why its last writes failed. With no message, they lost a race and will simply be made again.
    pub write_failures: &'a BTreeMap<String, Option<String>>,
    /// Why a run or an approval request could not be written, unless that lost a race.
    pub staged_failure: Option<&'a str>,
    /// Names an enforced policy whose last edit has not loaded, so that no revision has it.
    pub refused_policy: Option<&'a str>,
    pub status_back: &'a StatusBack,
    /// The room for revisions that nothing needs. See [`budget::history_bytes`].
    pub history_bytes: usize,
    pub memory: &'a Memory,
    pub key: &'a DigestKey,
}

/// Whether a user's request must wait until the caches have caught up with the server: a new run, which releases what
/// the hub holds, or a caller that asks whether that is rolled out.
pub fn needs_refresh(placement: &Placement, schedule: Option<&Schedule>, runs: &[Arc<Run>]) -> bool {
    let conditions = &placement.status.conditions;
    // A run can wait long for a placement that is invalid, and each refresh costs requests.
    let can_plan = Phase::of(conditions).is_some() && schedule.is_some_and(|it| staged::reason_to_wait(it).is_none());
    controls::refresh(placement) > refreshed(conditions)
        || (can_plan && runs.iter().any(|run| staged::is_new(run, schedule)))
}

/// Equal arguments give an equal result. Once its writes have been made and reported on, a further plan has none.
pub fn plan(snapshot: &Snapshot, reads: &Reads, now: Timestamp) -> Result<Decision, NeedsReads> {
    let context = Context::new(snapshot, reads, now);
    let mut decision = Decision::new(snapshot.memory.clone());
    decision.originals = status_back::clearing(&context).map(Arc::new);
    if snapshot.placement.metadata.deletion_timestamp.is_some() {
        finalize::plan(&context, &mut decision)?;
        decision.staged = without_placement(snapshot.runs, now).0;
        decision.evictions = evictions::without_placement(snapshot.evictions, now);
    } else {
        let planned = match snapshot.selection {
            Ok(selection) => deliver(&context, selection, &mut decision)?,
            Err(problem) => Err(problem.clone()),
        };
        if let Err(problem) = planned {
            decision.clusters = confined::release(&context)?;
            decision.staged = staged::without_delivery(snapshot.runs, problem.message(), now);
            decision.evictions = evictions::without_delivery(&context, &problem);
            status::set(&context, status::unscheduled(&context, &problem), &mut decision);
        }
    }
    drift_requests::deliver(&context, &mut decision);
    decision.clusters.retain(|writes| !writes.works.is_empty() || !writes.blobs.is_empty());
    decision.requeue_at = context.requeue_at();
    Ok(decision)
}

fn deliver(
    context: &Context,
    selection: &Selection,
    decision: &mut Decision,
) -> Result<Result<(), Unselected>, NeedsReads> {
    let confinement = match context.confinement {
        Ok(confinement) => confinement,
        Err(problem) => return Ok(Err(Unselected::InvalidConfinement(problem.clone()))),
    };
    let mut schedule = match context.schedule {
        Some(schedule) => schedule.clone(),
        None => migrate::rebuild_schedule(context)?,
    };
    let mut departures = Departures::of(&schedule, context);
    let picks = picks::update(context, confinement, &mut schedule);
    if schedule.clusters.len() > budget::CLUSTERS {
        let problem = format!("the placement is over its budget of {} clusters; split it", budget::CLUSTERS);
        return Ok(Err(Unselected::OverBudget(problem)));
    }
    let latest = match revisions::update(context, selection, &mut schedule, &mut departures, decision)? {
        Ok(latest) => latest,
        Err(problem) => return Ok(Err(Unselected::OverBudget(problem))),
    };
    departures.confirm(context, selection, &schedule, &decision.memory)?;
    revisions::note_override_snapshots(context, &mut schedule, &latest);
    rollback::update(context, &mut schedule);
    decision.staged = staged::update(context, &mut schedule, &latest)?;
    let goal = goal::find(context, &schedule, &latest)?;
    if goal.goes_back {
        departures.undo_since(goal.number);
    }

    let rollout = assess::Rollout::new(context, &schedule, &latest, &goal, &departures);
    let mut clusters = rollout.assess()?;
    let mut step = strategy::advance(&rollout, &mut clusters, picks.picked.wanted)?;
    let disruptions = disruption::decide(&rollout, &clusters)?;
    step.evicted.clone_from(&disruptions.evicted);
    decision.clusters = sync::writes(&rollout, &clusters)?;
    decision.staged.extend(staged::writes(&rollout, &clusters, &step));
    if let Some(plan) = status_back::originals(&rollout, &clusters) {
        decision.originals = Some(plan.into());
    }
    let mut status = status::of_delivery(&rollout, &clusters, &decision.clusters, &step, selection, &picks);
    status.conditions.extend(status::draining(context, &disruptions.drains));
    status::set(context, status, decision);

    // A cluster that is evicted gets nothing of what the strategy had for it.
    let stays = |name: &str| step.evicted.iter().all(|evicted| evicted != name);
    decision.clusters.retain(|writes| stays(writes.member.name()));
    let staying = clusters.into_iter().filter(|cluster| stays(cluster.view.name()));
    let entries: Vec<_> = staying.map(|cluster| (cluster.view.name().to_owned(), cluster.entry)).collect();
    schedule.clusters.extend(entries);
    decision.evictions = disruptions.record(context, &mut schedule);
    if goal.goes_back {
        last_good::note_going_back(&mut schedule, goal.number);
    }
    step.record(&mut schedule, goal.number);
    decision.history_limit = revisions::history_limit(context, &latest.revision);
    departures.put_into(&mut schedule, context, decision.history_limit)?;
    revisions::prune(&mut schedule, decision.history_limit);
    decision.latest = Some(latest.revision);
    decision.unpicked = status::listed_as_unpicked(&picks);
    decision.picked = Some(picks.picked);
    if context.schedule != Some(&schedule) {
        decision.schedule = Some(schedule);
    }
    Ok(Ok(()))
}
