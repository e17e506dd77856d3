//! Reconciles one placement: takes a snapshot, makes the reads that the engine's planner asks for, and carries out its
//! decision. Nothing is decided here.

mod reads;
mod refresh;
mod renders;
mod report;
mod witness;
mod write;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use leeway_api::eviction::Eviction;
use leeway_api::keys;
use leeway_api::overrides::{Override, OverrideId};
use leeway_api::placement::{Placement, PlacementId};
use leeway_api::schedule::{PlacementSchedule, Schedule};
use leeway_api::staged::{Approval, Run, Strategy};
use leeway_engine::confinement::Confinement;
use leeway_engine::plan::{self, Decision, Finalizer, Reads, Snapshot, StatusBack, WorksByCluster};
use leeway_engine::policy::{Chain, Descriptor};
use leeway_engine::render::targeting;
use leeway_engine::select::{Selection, Unselected};
use leeway_engine::{Member, budget, status_copy, validate};
use tokio::task::block_in_place;

use super::snapshots::placements::Published;
use super::{Hub, history, snapshots};
use crate::server::cache::Slot;
use crate::server::{Endpoint, Error};
use crate::telemetry::metrics::METRICS;

/// One namespace's ResourcePlacements get at most two.
pub const WORKERS: usize = 8;

/// What is remembered of one placement between reconciles. Losing it costs time, and nothing else.
#[derive(Default)]
pub struct Memory {
    /// The placement's UID. One with another starts afresh.
    uid: Option<String>,
    planner: plan::Memory,
    reads: Reads,
    renders: renders::Memory,
    report: report::Memory,
    published: Published,
    history: history::Published,
    has_witness: bool,
    unconfirmed: write::UnconfirmedWrites,
}

/// What the caches held when a reconcile began.
struct Observed {
    now: Timestamp,
    schedule: Option<Arc<PlacementSchedule>>,
    selection: Result<Selection, Unselected>,
    overrides: Vec<Arc<Override>>,
    other_overrides: Vec<Arc<Override>>,
    unreadable_overrides: Vec<OverrideId>,
    override_snapshots: HashMap<OverrideId, String>,
    policies: Vec<Descriptor>,
    members: Vec<Arc<Member>>,
    confinement: Result<Confinement, String>,
    works: WorksByCluster,
    runs: Vec<Arc<Run>>,
    strategies: Vec<Arc<Strategy>>,
    approvals: Vec<Arc<Approval>>,
    evictions: Vec<Arc<Eviction>>,
    is_refreshed: bool,
    orphans: Arc<HashSet<String>>,
    warnings: Option<Vec<String>>,
    write_failures: BTreeMap<String, Option<String>>,
    staged_failure: Option<String>,
    refused_policy: Option<String>,
    status_back: StatusBack,
}

struct Reconcile<'a> {
    hub: &'a Hub,
    id: &'a PlacementId,
    placement: &'a Placement,
    chain: &'a Chain,
    refreshed: Option<refresh::Requests>,
}

pub async fn reconcile(hub: Arc<Hub>, id: PlacementId) -> Result<(), Error> {
    if !hub.is_current() {
        // The end of a list wakes the placements that exist, and a run or an eviction may name one that does not.
        if hub.placement(&id).is_none() {
            hub.waker.queue.wake_after(id, Duration::from_secs(1));
        }
        return Ok(());
    }
    let refreshed = refresh::catch_up(&hub, &id).await;
    let Some(placement) = hub.placement(&id) else { return forget(&hub, &id).await };
    let Some(chain) = hub.policies.chain(&id) else { return Ok(()) };
    METRICS.placement_reconciles.get_or_create(&[("placement", id.to_string())]).inc();
    let uid = placement.metadata.uid.clone();
    let memory = hub.memories.lock().remove(&id).filter(|memory| memory.uid == uid);
    let mut memory = memory.unwrap_or(Memory { uid, ..Memory::default() });
    let result =
        Reconcile { hub: &hub, id: &id, placement: &placement, chain: &chain, refreshed }.run(&mut memory).await;
    memory.reads.expire(hub.schedule(&id).as_deref().map(|schedule| &schedule.spec));
    let follows = memory.reads.renders_follow_properties() || renders::shadows_follow_properties(&chain, &id);
    hub.waker.follow_node_counts(&id, follows);
    hub.memories.lock().insert(id, memory);
    result
}

/// A placement that is merely absent, as on a hub that is being restored, removes nothing. Its schedule and revisions
/// stay for as long as its Works do.
async fn forget(hub: &Hub, id: &PlacementId) -> Result<(), Error> {
    hub.memories.lock().remove(id);
    hub.waker.follow_node_counts(id, false);
    hub.status_copies.wake(id);
    hub.originals.forget(id);
    hub.selected_bytes.set(id, 0);
    hub.rendered_bytes.set(id, 0);
    hub.policies.tally_shadows(id, BTreeMap::new());
    hub.warnings.publish(&hub.waker, id, None);
    METRICS.placement_reconciles.remove(&[("placement", id.to_string())]);
    METRICS.placement_renders.remove(&[("placement", id.to_string())]);
    if hub.schedule(id).is_some() && hub.works.of(id).is_empty() && endpoint(hub, id).get().await?.is_none() {
        delete_records(hub, id).await?;
    }
    let (writes, requeue_at) = plan::without_placement(&hub.staged_like(id).runs(id), Timestamp::now());
    wake_at(hub, id, requeue_at);
    let verdicts = plan::evictions::without_placement(&hub.evictions.of(id), Timestamp::now());
    hub.staged_like(id).write(id, &writes).await.and(hub.evictions.write(&verdicts).await)
}

fn wake_at(hub: &Hub, id: &PlacementId, time: Option<Timestamp>) {
    if let Some(time) = time {
        hub.waker.queue.wake_after(id.clone(), time.duration_since(Timestamp::now()).try_into().unwrap_or_default());
    }
}

/// The schedule goes last, since it is what leads back to the rest.
async fn delete_records(hub: &Hub, id: &PlacementId) -> Result<(), Error> {
    hub.revisions.prune(id, &[]).await?;
    match snapshots::placements::delete_all(&hub.api, id).await.and(history::delete_all(hub, id).await) {
        // The name is too long for a label, so the placement was never valid and has none.
        Ok(()) | Err(Error::Invalid(_)) => {}
        Err(error) => return Err(error),
    }
    hub.api.at(hub.schedules.resource(), "", &Schedule::name_for(id)).delete_if_present().await
}

fn endpoint<'a>(hub: &'a Hub, id: &PlacementId) -> Endpoint<'a> {
    hub.api.at(hub.placements_like(id).resource(), id.scope(), &id.name)
}

/// The overrides that fit the placement, and all the others.
fn overrides_of(hub: &Hub, id: &PlacementId) -> (Vec<Arc<Override>>, Vec<Arc<Override>>) {
    hub.all_overrides().into_iter().partition(|given| targeting::fits_placement(given, Some(id)))
}

fn unreadable_overrides(hub: &Hub) -> Vec<OverrideId> {
    let keys = hub.overrides.iter().flat_map(|cache| cache.unreadable());
    keys.map(|(namespace, name)| OverrideId { namespace: Some(namespace).filter(|it| !it.is_empty()), name }).collect()
}

fn descriptors(chain: &Chain) -> Vec<Descriptor> {
    chain.custom().iter().map(|policy| policy.descriptor()).collect()
}

impl Reconcile<'_> {
    async fn run(&self, memory: &mut Memory) -> Result<(), Error> {
        if !self.is_deleted() {
            let endpoint = endpoint(self.hub, self.id);
            let written = endpoint.add_finalizer(&self.placement.metadata, keys::fleet::PLACEMENT_FINALIZER).await?;
            written.iter().for_each(|raw| self.hub.placements_like(self.id).observe(raw));
            witness::ensure(self.hub, self.placement, &mut memory.has_witness).await?;
        }
        memory.unconfirmed.refresh(self.hub, self.id).await?;
        memory.renders.retry_failures(&mut memory.reads, self.hub.policies.loader.admissions());
        renders::refresh_for_shadows(self, &mut memory.reads);

        let mut observed = self.observe().await;
        let recorded = async {
            let decision = self.plan(&observed, memory).await?;
            write::schedule(self, observed.schedule.as_deref(), &decision, &mut memory.unconfirmed).await?;
            Ok(decision)
        };
        let mut decision = match recorded.await {
            Ok(decision) => decision,
            Err(error) => return self.report_failure(error, observed, memory).await,
        };
        decision.latest.iter().for_each(|revision| memory.reads.note_stored(revision));
        let failures = write::works(self, &decision.clusters, &mut memory.unconfirmed).await;
        // Before the status, so that an approval request is there when that says so.
        let staged = self.hub.staged_like(self.id).write(self.id, &decision.staged).await;
        let judged = self.hub.evictions.write(&decision.evictions).await;
        let published = self.publish(&observed, &decision, memory).await;

        // The status took for granted that the writes succeed, and may lack the names of new snapshots.
        let override_snapshots = self.hub.override_snapshots.names_of(&observed.overrides);
        if !failures.is_empty() || staged.is_err() || override_snapshots != observed.override_snapshots {
            let explain = |error: &Error| (*error != Error::Stale).then(|| error.to_string());
            observed.write_failures =
                failures.iter().map(|(cluster, error)| (cluster.clone(), explain(error))).collect();
            observed.staged_failure = staged.as_ref().err().and_then(explain);
            observed.override_snapshots = override_snapshots;
            decision = self.plan(&observed, memory).await?;
        }
        memory.planner = decision.memory.clone();
        report::update(self, &observed, &decision, memory);
        self.conclude(&decision).await?;
        failures.into_values().next().map_or(staged.and(judged).and(published), Err)
    }

    async fn observe(&self) -> Observed {
        let hub = self.hub;
        let (overrides, other_overrides) = overrides_of(hub, self.id);
        let is_unreadable = matches!(hub.schedules.slot("", &Schedule::name_for(self.id)), Some(Slot::Unreadable));
        let selection = match validate::placement(self.placement) {
            _ if self.is_deleted() => Ok(Selection::default()),
            _ if let Err(problem) = status_copy::check(self.placement) => Err(Unselected::InvalidSelectors(problem)),
            Err(problem) => Err(Unselected::InvalidPlacement(problem)),
            Ok(()) if is_unreadable => {
                Err(Unselected::Pending("its schedule cannot be read; delete that to have it built again".into()))
            }
            Ok(()) => hub.sources.select(self.id, &self.placement.spec.resource_selectors, &overrides).await,
        };
        let selection = selection.and_then(|selection| self.claim_room(selection, &overrides));
        let staged = hub.staged_like(self.id);
        Observed {
            runs: staged.runs(self.id),
            strategies: staged.strategies(self.id),
            approvals: staged.approvals(self.id),
            evictions: hub.evictions.of(self.id),
            // Looked at last, since a request that came during the refresh is not covered by it.
            is_refreshed: self.refreshed.as_ref().is_some_and(|it| *it == refresh::Requests::of(hub, self.id)),
            now: Timestamp::now(),
            schedule: hub.schedule(self.id),
            selection,
            override_snapshots: hub.override_snapshots.names_of(&overrides),
            overrides,
            other_overrides,
            unreadable_overrides: unreadable_overrides(hub),
            policies: descriptors(self.chain),
            members: hub.members.all(),
            confinement: hub.confinements.of(self.id),
            works: hub.works.of(self.id),
            orphans: hub.sources.orphans(),
            warnings: hub.warnings.of(self.id),
            write_failures: BTreeMap::new(),
            staged_failure: None,
            refused_policy: hub.policies.refused(self.id),
            status_back: StatusBack {
                copy: hub.status_copies.outcome(self.placement),
                originals: hub.originals.outcome(self.id),
            },
        }
    }

    /// Each placement stores what it selects, so those of one namespace share its budget.
    fn claim_room(&self, selection: Selection, overrides: &[Arc<Override>]) -> Result<Selection, Unselected> {
        let Some(namespace) = &self.id.namespace else { return Ok(selection) };
        let own_overrides = overrides.iter().filter(|given| given.id.namespace.is_some());
        let objects = selection.objects.iter().map(|object| object.text().len());
        let bytes = objects.chain(own_overrides.map(|given| given.spec.get().len())).sum();
        if self.hub.selected_bytes.claim(self.id, bytes, budget::SELECTED_BYTES.per_namespace) {
            return Ok(selection);
        }
        let problem = budget::SELECTED_BYTES.passed_in(namespace);
        Err(Unselected::OverBudget(format!("{problem}, which its placements share")))
    }

    async fn plan(&self, observed: &Observed, memory: &mut Memory) -> Result<Decision, Error> {
        loop {
            let snapshot = Snapshot {
                placement: self.placement,
                schedule: observed.schedule.as_deref().map(|schedule| &schedule.spec),
                selection: &observed.selection,
                overrides: &observed.overrides,
                policies: &observed.policies,
                other_overrides: &observed.other_overrides,
                unreadable_overrides: &observed.unreadable_overrides,
                override_snapshots: &observed.override_snapshots,
                members: &observed.members,
                confinement: &observed.confinement,
                works: &observed.works,
                runs: &observed.runs,
                strategies: &observed.strategies,
                approvals: &observed.approvals,
                evictions: &observed.evictions,
                is_refreshed: observed.is_refreshed,
                orphans: &observed.orphans,
                warnings: observed.warnings.as_deref(),
                write_failures: &observed.write_failures,
                staged_failure: observed.staged_failure.as_deref(),
                refused_policy: observed.refused_policy.as_deref(),
                status_back: &observed.status_back,
                history_bytes: budget::history_bytes(self.hub.selected_bytes.count(self.id)),
                memory: &memory.planner,
                key: &self.hub.key,
            };
            match block_in_place(|| plan::plan(&snapshot, &memory.reads, observed.now)) {
                Ok(decision) => return Ok(decision),
                Err(needs) => reads::make(self, observed, needs, memory).await?,
            }
        }
    }

    /// A placement that the hub cannot work on must not go on looking well.
    async fn report_failure(&self, error: Error, mut observed: Observed, memory: &mut Memory) -> Result<(), Error> {
        if error != Error::Stale && !self.is_deleted() {
            observed.selection = Err(Unselected::Pending(format!("the hub cannot keep its records: {error}")));
            self.conclude(&self.plan(&observed, memory).await?).await?;
        }
        Err(error)
    }

    async fn publish(&self, observed: &Observed, decision: &Decision, memory: &mut Memory) -> Result<(), Error> {
        let earlier = observed.schedule.as_deref().map(|schedule| &schedule.spec);
        let schedule = decision.schedule.as_ref().or(earlier);
        let (Some(schedule), Some(draft), Some(_)) = (schedule, &decision.memory.draft, &decision.picked) else {
            return Ok(());
        };
        for given in draft.revision.overrides.iter().filter(|given| !self.hub.override_snapshots.was_tried(given)) {
            // The queue of overrides tries again, and logs why.
            drop(self.hub.override_snapshots.publish(self.hub.overrides_like(&given.id).resource(), given).await);
        }
        let snapshots = memory.published.update(&self.hub.api, self.placement, schedule, draft, decision).await;
        // Whoever asked may be about to choose a revision from the history, and someone may have deleted an entry.
        if observed.is_refreshed {
            memory.history = history::Published::default();
        }
        let revisions = history::Revisions { schedule, earlier, loaded: &memory.reads.revisions };
        snapshots.and(memory.history.update(self.hub, self.placement, revisions).await)
    }

    async fn conclude(&self, decision: &Decision) -> Result<(), Error> {
        wake_at(self.hub, self.id, decision.requeue_at);
        self.hub.originals.follow(self.id, decision.originals.clone());
        write::status(self, decision).await?;
        self.hub.status_copies.wake(self.id);
        if decision.finalizer == Finalizer::Remove {
            delete_records(self.hub, self.id).await?;
            write::remove_finalizers(self).await?;
            witness::discard(self.hub, self.placement).await?;
        }
        Ok(())
    }

    fn is_deleted(&self) -> bool {
        self.placement.metadata.deletion_timestamp.is_some()
    }
}
