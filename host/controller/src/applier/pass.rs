//! One pass over one Work: apply its objects in waves, remove what left it, and report.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Namespace;
use leeway_api::work::{AppliedResource, AppliedWork, conditions};
use leeway_api::{ObjectId, condition, keys};
use leeway_engine::judge::Judge;
use leeway_engine::kinds;
use leeway_engine::ownership::{Owner, Ownership};
use leeway_engine::removal::{Receipts, Sources, key_of};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;

use super::ledger::{CompletedJobs, Entries, Ledger};
use super::object::{self, ObjectMemory};
use super::policies::Policies;
use super::report::{Report, State, identifier};
use super::watches::{Watch, Watched, hash};
use super::{Applier, removal, status};
use crate::queue::backoff;
use crate::server::{Error, Resource, events};
use leeway_engine::work::WorkView;

/// Objects of one wave that are handled at once.
const AT_ONCE: usize = 16;
/// How long a field whose tolerance a new policy withdraws is reported before it is overwritten.
const GRACE: Duration = Duration::from_secs(10);
/// Bounded, since two Works can each hold the other's Namespace.
const WAIT_FOR_NAMESPACE: Duration = Duration::from_secs(5);

/// What is remembered of a Work between passes.
pub struct Memory {
    uid: String,
    /// The generation that was last handled, and when it was first seen.
    generation: Option<(Option<i64>, Instant)>,
    policies: Option<Policies>,
    grace_until: Option<Instant>,
    owners: Option<Watch>,
    objects: HashMap<ObjectId, ObjectMemory>,
    /// Passes in a row that left something waiting.
    waits: u32,
    drifted: status::DriftGauge,
}

impl Memory {
    pub fn new(work: &WorkView, cluster: &str) -> Self {
        let (uid, objects, drifted) = (work.uid().to_owned(), HashMap::new(), status::DriftGauge::new(cluster));
        Self { uid, generation: None, policies: None, grace_until: None, owners: None, objects, waits: 0, drifted }
    }

    pub fn is_of(&self, work: &WorkView) -> bool {
        self.uid == work.uid()
    }
}

/// What all of a Work's objects share during a pass.
pub struct Pass<'a> {
    pub applier: &'a Applier,
    pub work: &'a WorkView,
    pub judge: Judge<'a>,
    pub owners: &'a Watch,
    pub owner: Owner,
    /// If so, nothing may get an owner reference to it.
    pub is_owner_deleted: bool,
    /// Stands for all of the above that a judgement depends on.
    pub context: u64,
    pub has_shadows: bool,
    pub grace_until: Option<Instant>,
    pub generation_seen: Instant,
    pub completed_jobs: Mutex<CompletedJobs>,
    pub sources: Arc<Sources>,
    pub receipts: Receipts,
    /// The UIDs of the objects that own a claim or a snapshot on the member.
    pub volume_owners: Arc<HashSet<String>>,
}

pub async fn run(applier: &Applier, work: &Arc<WorkView>, memory: &mut Memory) -> Result<(), Error> {
    if work.is_deleted() && removal::leaves_everything(work) {
        return set_finalizer(applier, work, false).await;
    }
    // A new version is not even tried on a member that is away, so that the hub can tell that from a failure.
    let seen = memory.generation.filter(|(generation, _)| *generation == work.metadata.generation);
    applier.member.verify(seen.is_none()).await?;
    let (_, generation_seen) = *memory.generation.insert(seen.unwrap_or((work.metadata.generation, Instant::now())));
    if !work.is_deleted() {
        set_finalizer(applier, work, true).await?;
    }
    let policies = policies_of(applier, work, memory).await;
    let owners = memory.owners.insert(applier.watches.get(&Resource::of::<AppliedWork>(), Watched::Owners)).clone();
    owners.ready().await?;

    let (api, writes) = (&applier.member.api, !work.strategy.only_reports());
    let mut ledger = match Ledger::find(api, &owners, work.name())? {
        None if writes && !work.is_deleted() => Some(Ledger::create(api, &owners, work).await?),
        found => found,
    };
    let owner = ledger.as_ref().map_or_else(|| Owner { name: work.name().into(), uid: String::new() }, Ledger::owner);
    let is_owner_deleted = ledger.as_ref().is_some_and(Ledger::is_deleted);
    let cluster = applier.cluster.read().clone();
    let versions: Vec<_> = policies.chain.custom().iter().map(|policy| (&policy.version, policy.hooks())).collect();
    let sources = work.orders.sources.clone();
    let pass = Pass {
        applier,
        work,
        judge: Judge {
            chain: &policies.chain,
            placement: work.placement.as_ref(),
            cluster: &cluster,
            strategy: &work.strategy,
        },
        owners: &owners,
        context: hash(&leeway_api::hash_of(&(
            &work.strategy,
            versions,
            &cluster,
            &owner.uid,
            is_owner_deleted,
            work.orders.deletes_volumes,
        ))),
        owner,
        is_owner_deleted,
        has_shadows: policies.chain.shadows().next().is_some(),
        grace_until: memory.grace_until,
        generation_seen,
        completed_jobs: Mutex::new(ledger.as_ref().map(Ledger::completed_jobs).unwrap_or_default()),
        receipts: ledger.as_ref().map(|ledger| ledger.receipts(work, &sources)).unwrap_or_default(),
        sources,
        volume_owners: applier.volume_owners.current().await,
    };

    if work.is_deleted() {
        let Some(mut ledger) = ledger else { return set_finalizer(applier, work, false).await };
        let mut entries = pass.entries(&ledger);
        let left = removal::remove(&pass, &mut entries, &HashSet::new()).await?;
        if entries.is_empty() {
            ledger.delete().await?;
            return set_finalizer(applier, work, false).await;
        }
        ledger.record(&entries).await?;
        pass.wait(memory, &left, &policies);
        return status::report_removal(&pass, &left).await;
    }

    let mut ledger = ledger.take_if(|_| writes);
    let mut entries = ledger.as_ref().map(|ledger| pass.entries(ledger)).unwrap_or_default();
    if let Some(ledger) = &mut ledger {
        ledger.record_receipts(&pass.receipts).await?;
        ledger.record(&entries).await?;
    }
    if seen.is_none() && writes {
        pass.wait_for_namespaces().await;
    }
    let (reports, unreachable) = pass.apply(&mut memory.objects).await;
    let left = match (ledger.as_mut(), &unreachable) {
        (None, _) => Ok(removal::Left::default()),
        (Some(_), Some(error)) => Err(error.clone()),
        (Some(ledger), None) => pass.tidy(ledger, &mut entries, &reports).await,
    };
    let failure = unreachable.or(left.as_ref().err().cloned());
    let left = left.unwrap_or_else(|error| removal::Left::after(&error));
    pass.wait(memory, &left, &policies);
    memory.drifted.set(&reports);
    status::report(&pass, &policies.description, &reports, &left).await?;
    failure.map_or(Ok(()), Err)
}

async fn set_finalizer(applier: &Applier, work: &WorkView, wanted: bool) -> Result<(), Error> {
    let endpoint = applier.agent.hub.at(applier.works.resource(), work.namespace(), work.name());
    let written = endpoint.set_finalizer(&work.metadata, keys::fleet::WORK_FINALIZER, wanted).await?;
    written.iter().for_each(|raw| applier.works.observe(raw));
    Ok(())
}

async fn policies_of(applier: &Applier, work: &WorkView, memory: &mut Memory) -> Policies {
    if let Some(policies) = memory.policies.as_ref().filter(|policies| policies.are_current(&applier.agent, work)) {
        return policies.clone();
    }
    let policies = Policies::load(&applier.agent, work).await;
    let reported = condition::find(&work.status.conditions, conditions::POLICIES_APPLIED);
    if memory.policies.is_some() || reported.is_some_and(|reported| reported.message != policies.description) {
        memory.grace_until = Some(Instant::now() + GRACE);
    }
    memory.policies.insert(policies).clone()
}

impl Pass<'_> {
    pub fn ownership(&self, live: &Value, id: &ObjectId) -> Ownership {
        Ownership::of(live, &self.owner, |owner| self.applier.claim_of(owner, id, self.work))
    }

    pub async fn publish(&self, kind: events::EventType, reason: &str, message: &str) {
        events::publish(
            &self.applier.agent.hub,
            self.applier.works.resource(),
            &self.work.metadata,
            kind,
            reason,
            message,
        )
        .await;
    }

    /// All that the Work may own: what is listed, and what it is about to write.
    fn entries(&self, ledger: &Ledger) -> Entries {
        let mut entries = ledger.entries();
        let mut add = |identifier: leeway_api::work::Identifier| {
            if !identifier.name.is_empty() {
                entries.entry(identifier.id()).or_insert(AppliedResource { identifier, uid: String::new() });
            }
        };
        // A stock agent lists only what it applied without fault, but its status names the rest.
        if condition::find(&self.work.status.conditions, conditions::POLICIES_APPLIED).is_none() {
            self.work.status.manifest_conditions.iter().for_each(|manifest| add(manifest.identifier.clone()));
        }
        if !self.work.is_deleted() {
            self.work.objects.iter().enumerate().for_each(|(ordinal, object)| add(identifier(ordinal, object, "")));
        }
        entries
    }

    /// The Work with a Namespace may be only moments ahead of this one, in which every write would fail until then.
    async fn wait_for_namespaces(&self) {
        let namespaces: HashSet<&str> = self.work.objects.iter().filter_map(|object| object.id().namespace()).collect();
        let is_under_way = |name: &str| {
            let bringers = self.applier.others_wanting(&ObjectId::of_namespace(name), self.work);
            bringers.iter().any(|other| other.status.conditions.is_empty())
        };
        if !namespaces.iter().any(|name| is_under_way(name)) {
            return;
        }
        let placed = self.applier.watches.get(&Resource::of::<Namespace>(), Watched::Placed);
        let deadline = Instant::now() + WAIT_FOR_NAMESPACE;
        while namespaces.iter().any(|name| is_under_way(name) && placed.slot("", name).is_none())
            && Instant::now() < deadline
        {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    }

    /// A report for each manifest, and the error if the member went out of reach.
    async fn apply(&self, memories: &mut HashMap<ObjectId, ObjectMemory>) -> (Vec<Report>, Option<Error>) {
        let objects = &self.work.objects;
        if self.work.asks_for_mirror {
            return (
                vec![
                    Report::failed("ManifestApplyFailed", "Leeway does not implement reportBackStrategy.type Mirror");
                    objects.len()
                ],
                None,
            );
        }
        let (mut earlier, mut seen) = (std::mem::take(memories), HashSet::new());
        let mut waves: BTreeMap<usize, Vec<(usize, ObjectMemory)>> = BTreeMap::new();
        for (index, object) in objects.iter().enumerate().filter(|(_, object)| seen.insert(object.id())) {
            waves
                .entry(kinds::wave(&object.id().kind))
                .or_default()
                .push((index, earlier.remove(object.id()).unwrap_or_default()));
        }
        let mut reports: Vec<Option<Report>> = vec![None; objects.len()];
        let unreachable: Mutex<Option<Error>> = Mutex::new(None);
        for wave in waves.into_values() {
            let mut synced = stream::iter(wave)
                .map(|(index, memory)| self.sync(index, memory, &unreachable))
                .buffer_unordered(AT_ONCE);
            while let Some((index, memory, report)) = synced.next().await {
                memories.insert(objects[index].id().clone(), memory);
                reports[index] = Some(report);
            }
        }
        let duplicate = || Report::failed("Duplicated", "an earlier manifest in this Work is the same object");
        (reports.into_iter().map(|report| report.unwrap_or_else(duplicate)).collect(), unreachable.into_inner())
    }

    /// Once the member is out of reach, the remaining objects do not each wait for their deadline.
    async fn sync(
        &self,
        index: usize,
        mut memory: ObjectMemory,
        unreachable: &Mutex<Option<Error>>,
    ) -> (usize, ObjectMemory, Report) {
        let known = unreachable.lock().clone();
        let result = match known {
            Some(error) => Err(error),
            None => object::sync(self, &self.work.objects[index], &mut memory).await,
        };
        let report = result.unwrap_or_else(|error| {
            self.applier.member.doubt();
            Report::failed("FailedToFindObjInMemberCluster", unreachable.lock().get_or_insert(error))
        });
        (index, memory, report)
    }

    /// Removes what left the Work, and brings the AppliedWork up to date.
    async fn tidy(
        &self,
        ledger: &mut Ledger<'_>,
        entries: &mut Entries,
        reports: &[Report],
    ) -> Result<removal::Left, Error> {
        let objects = &self.work.objects;
        let mut jobs = self.completed_jobs.lock().clone();
        jobs.retain(|key, _| {
            objects.iter().any(|object| object.id().kind.is("batch", "Job") && key_of(object.id()) == *key)
        });
        ledger.record_jobs(&jobs).await?;

        let mut receipts = self.receipts.clone();
        let is_in_order = |report: &Report| matches!(report.state, State::Applied(_));
        for (ordinal, (object, report)) in
            objects.iter().zip(reports).enumerate().filter(|(_, (_, report))| is_in_order(report))
        {
            let entry = AppliedResource {
                identifier: identifier(ordinal, object, &report.resource),
                uid: report.owned.clone().unwrap_or_default(),
            };
            entries.insert(object.id().clone(), entry);
            receipts.note_applied(&key_of(object.id()), self.work.metadata.generation, &self.sources);
        }
        let left = removal::remove(self, entries, &objects.iter().map(|object| object.id()).collect()).await?;
        ledger.record(entries).await?;
        if left.has_progressed {
            let listed: HashSet<String> = entries.keys().map(key_of).collect();
            receipts.retain(|key| listed.contains(key));
        }
        ledger.record_receipts(&receipts).await?;
        Ok(left)
    }

    /// Asks for the next pass that no change would bring about.
    fn wait(&self, memory: &mut Memory, left: &removal::Left, policies: &Policies) {
        let is_waiting = left.is_pending || !policies.are_complete();
        memory.waits = if is_waiting && !left.has_progressed { memory.waits + 1 } else { 0 };
        let retry = is_waiting.then(|| Instant::now() + backoff(memory.waits));
        let of_objects = memory.objects.values().filter_map(ObjectMemory::due).filter(|_| !self.work.is_deleted());
        if let Some(time) = of_objects.chain(retry).min() {
            // One that is overdue was not reached, because the member was away.
            self.applier.interest.queue.wake_at(self.work.name().to_owned(), time.max(Instant::now() + backoff(0)));
        }
    }
}
