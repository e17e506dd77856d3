//! Reconciles one Work: applies its objects, removes what left it, and reports.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};
use leeway_api::keys::fleet::WORK_FINALIZER;
use leeway_api::work::{AppliedResource, AppliedWork, Identifier, conditions};
use leeway_api::{ObjectId, condition};
use leeway_engine::apply::{self, Report, identifier};
use leeway_engine::judge::Judge;
use leeway_engine::ownership::Owner;
use leeway_engine::removal::key_of;
use leeway_engine::removal::triage::{self, Leftovers};
use leeway_engine::work::WorkView;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::context::Context;
use super::ledger::{Entries, Ledger};
use super::live::hash;
use super::object::ObjectMemory;
use super::policies::Policies;
use super::state::State;
use super::watches::{Watch, Watched};
use super::{removal, status, waves};
use crate::queue::backoff;
use crate::server::{Error, Resource};

/// How long a field whose tolerance a new policy withdraws is reported before it is overwritten.
const GRACE: SignedDuration = SignedDuration::from_secs(10);

/// What is remembered of a Work between reconciles.
pub struct Memory {
    uid: String,
    /// The generation that was last handled, and when it was first seen.
    generation: Option<(Option<i64>, Timestamp)>,
    policies: Option<Policies>,
    grace_until: Option<Timestamp>,
    /// Held, so that the watch goes on.
    owners: Option<Watch>,
    objects: HashMap<ObjectId, ObjectMemory>,
    /// Reconciles in a row that left something waiting.
    waits: u32,
    drifted: status::DriftGauge,
    reporter: status::Reporter,
}

impl Memory {
    pub fn new(work: &WorkView, cluster: &str) -> Self {
        Self {
            uid: work.uid().to_owned(),
            generation: None,
            policies: None,
            grace_until: None,
            owners: None,
            objects: HashMap::new(),
            waits: 0,
            drifted: status::DriftGauge::new(cluster),
            reporter: status::Reporter::default(),
        }
    }

    pub fn is_of(&self, work: &WorkView) -> bool {
        self.uid == work.uid()
    }
}

pub async fn run(state: &State, work: &WorkView, memory: &mut Memory) -> Result<(), Error> {
    if work.is_deleted() && triage::leaves_everything(work) {
        return remove_finalizer(state, work).await;
    }
    let seen = memory.generation.filter(|(generation, _)| *generation == work.metadata.generation);
    match seen {
        // A new version is not even tried on a member that is away, so that the hub can tell that from a failure.
        None => state.member.verify_now().await?,
        Some(_) => state.member.verify().await?,
    }
    let (_, seen_at) = *memory.generation.insert(seen.unwrap_or((work.metadata.generation, Timestamp::now())));
    if !work.is_deleted() {
        let written = state.endpoint_of(work).add_finalizer(&work.metadata, WORK_FINALIZER).await?;
        written.iter().for_each(|raw| state.works.observe(raw));
    }
    let policies = policies_of(state, work, memory).await;
    let owners = memory.owners.insert(state.watches.get(&Resource::of::<AppliedWork>(), Watched::Owners)).clone();
    owners.ready().await?;

    let api = &state.member.api;
    let writes = !work.strategy.only_reports();
    let ledger = match Ledger::find(api, &owners, work.name())? {
        None if writes && !work.is_deleted() => Some(Ledger::create(api, &owners, work).await?),
        found => found,
    };
    let owner = ledger.as_ref().map_or_else(|| Owner { name: work.name().into(), uid: String::new() }, Ledger::owner);
    let is_owner_deleted = ledger.as_ref().is_some_and(Ledger::is_deleted);
    let cluster = state.cluster.read().clone();
    let versions: Vec<_> = policies.chain.custom().iter().map(|policy| (&policy.version, policy.hooks())).collect();
    let reads_properties = versions.iter().any(|(version, _)| version.may_read_properties());
    let facts = (cluster.metadata(), reads_properties.then_some(&cluster.properties));
    let inputs = (&work.strategy, versions, facts, &owner.uid, is_owner_deleted, work.orders.deletes_volumes);
    let context = Context {
        state,
        work,
        judge: Judge {
            chain: &policies.chain,
            placement: work.placement.as_ref(),
            cluster: &cluster,
            strategy: &work.strategy,
            now: condition::unix_now(),
        },
        owners: &owners,
        fingerprint: hash(&leeway_api::hash_of(&inputs)),
        owner,
        is_owner_deleted,
        grace_until: memory.grace_until,
        seen_at,
        completed_jobs: Mutex::new(ledger.as_ref().map(Ledger::completed_jobs).unwrap_or_default()),
        receipts: ledger.as_ref().map(|ledger| ledger.receipts(work)).unwrap_or_default(),
        volume_owners: state.volume_owners.current().await,
        redactor: state.secrets.redactor(work, &state.works.all(), &state.watches).await,
    };
    if work.is_deleted() {
        return finalize(&context, ledger, memory).await;
    }
    if seen.is_none() && writes {
        waves::wait_for_namespaces(&context).await;
    }
    apply(&context, ledger.filter(|_| writes), memory).await
}

/// There is no ledger under `ReportDiff`.
async fn apply(context: &Context<'_>, mut ledger: Option<Ledger<'_>>, memory: &mut Memory) -> Result<(), Error> {
    let mut entries = Entries::new();
    if let Some(ledger) = &mut ledger {
        entries = entries_of(context.work, ledger);
        ledger.record_receipts(&context.receipts).await?;
        ledger.record(&entries).await?;
    }
    let (reports, unreachable) = waves::apply(context, &mut memory.objects).await;
    let tidied = match (ledger.as_mut(), &unreachable) {
        (None, _) => Ok(Leftovers::default()),
        (Some(_), Some(error)) => Err(error.clone()),
        (Some(ledger), None) => tidy(context, ledger, &mut entries, &reports).await,
    };
    let failure = unreachable.or(tidied.as_ref().err().cloned());
    let leftovers = tidied.unwrap_or_else(|error| removal::leftovers_after(&error));
    requeue(context, memory, &leftovers);
    memory.drifted.set(&reports);
    memory.reporter.report(context, &reports, &leftovers).await?;
    failure.map_or(Ok(()), Err)
}

async fn finalize(context: &Context<'_>, ledger: Option<Ledger<'_>>, memory: &mut Memory) -> Result<(), Error> {
    let Context { state, work, .. } = *context;
    let Some(mut ledger) = ledger else { return remove_finalizer(state, work).await };
    let mut entries = entries_of(work, &ledger);
    let leftovers = removal::remove(context, &mut entries, &[]).await?;
    if entries.is_empty() {
        ledger.delete().await?;
        return remove_finalizer(state, work).await;
    }
    ledger.record(&entries).await?;
    requeue(context, memory, &leftovers);
    status::write(context, &apply::status::of_deleted_work(work, &leftovers, Timestamp::now())).await.map(drop)
}

async fn remove_finalizer(state: &State, work: &WorkView) -> Result<(), Error> {
    let written = state.endpoint_of(work).remove_finalizers(&work.metadata, |name| name == WORK_FINALIZER).await?;
    written.iter().for_each(|raw| state.works.observe(raw));
    Ok(())
}

async fn policies_of(state: &State, work: &WorkView, memory: &mut Memory) -> Policies {
    if let Some(policies) = memory.policies.as_ref().filter(|policies| policies.are_current(&state.config, work)) {
        return policies.clone();
    }
    let policies = Policies::load(&state.config, work).await;
    let reported = condition::find(&work.status.conditions, conditions::POLICIES_APPLIED);
    if memory.policies.is_some() || reported.is_some_and(|it| it.message != work.orders.policies.description) {
        memory.grace_until = Some(Timestamp::now() + GRACE);
    }
    memory.policies.insert(policies).clone()
}

/// All that the Work may own: what is listed, and what it is about to write.
fn entries_of(work: &WorkView, ledger: &Ledger) -> Entries {
    let mut entries = ledger.entries();
    let mut add = |identifier: Identifier| {
        if !identifier.name.is_empty() {
            entries.entry(identifier.id()).or_insert(AppliedResource { identifier, uid: String::new() });
        }
    };
    // A stock agent lists only what it applied without fault, but its status names the rest.
    if condition::find(&work.status.conditions, conditions::POLICIES_APPLIED).is_none() {
        work.status.manifest_conditions.iter().for_each(|manifest| add(manifest.identifier.clone()));
    }
    if !work.is_deleted() {
        work.objects.iter().enumerate().for_each(|(ordinal, object)| add(identifier(ordinal, object, "")));
    }
    entries
}

/// Removes what left the Work, and brings the AppliedWork up to date.
async fn tidy(
    context: &Context<'_>,
    ledger: &mut Ledger<'_>,
    entries: &mut Entries,
    reports: &[Report],
) -> Result<Leftovers, Error> {
    let work = context.work;
    let mut jobs = context.completed_jobs.lock().clone();
    jobs.retain(|key| work.objects.iter().any(|it| it.id().kind.is("batch", "Job") && key_of(it.id()) == key));
    ledger.record_jobs(&jobs).await?;

    let mut receipts = context.receipts.clone();
    for (ordinal, (object, report)) in work.objects.iter().zip(reports).enumerate() {
        if matches!(report.state, apply::State::Applied(_)) {
            let identifier = identifier(ordinal, object, &report.resource);
            entries.insert(
                object.id().clone(),
                AppliedResource { identifier, uid: report.owned.clone().unwrap_or_default() },
            );
            receipts.note_applied(&key_of(object.id()), work.metadata.generation, &work.orders.sources);
        }
    }
    let leftovers = removal::remove(context, entries, reports).await?;
    ledger.record(entries).await?;
    if leftovers.has_progressed {
        let listed: HashSet<String> = entries.keys().map(key_of).collect();
        receipts.retain(|key| listed.contains(key));
    }
    ledger.record_receipts(&receipts).await?;
    Ok(leftovers)
}

/// Asks for the next reconcile that no change would bring about.
fn requeue(context: &Context, memory: &mut Memory, leftovers: &Leftovers) {
    let is_waiting = leftovers.is_pending || !memory.policies.as_ref().is_some_and(Policies::are_complete);
    memory.waits = if is_waiting && !leftovers.has_progressed { memory.waits + 1 } else { 0 };
    let mut times = Vec::new();
    if is_waiting {
        times.push(Instant::now() + backoff(memory.waits));
    }
    if !context.work.is_deleted() {
        times.extend(memory.objects.values().filter_map(ObjectMemory::due));
    }
    if let Some(time) = times.into_iter().min() {
        // An object that is overdue was not reached, because the member was away.
        context.state.interest.queue.wake_at(context.work.name().to_owned(), time.max(Instant::now() + backoff(0)));
    }
}
