//! One manifest in one pass: look at the member, judge if anything has changed, and act.

mod act;
mod harm;
mod jobs;
mod look;
mod mend;
mod replace;

use std::sync::Arc;
use std::time::Duration;

use leeway_engine::availability::{self, Availability};
use leeway_engine::judge::{self, Case, Wanted};
use leeway_engine::ownership::Ownership;
use leeway_engine::removal::key_of;
use leeway_engine::{Object, kinds};
use serde_json::Value;
use tokio::time::Instant;

use super::fight::Fight;
use super::inspect::{self, Trouble, call_policies};
use super::pass::Pass;
use super::report::{Report, State};
use super::shadow;
use super::watches::{Live, hash};
use crate::queue::backoff;
use crate::server::{Endpoint, Error, Resource, Served};
use look::{Sight, Watching};

/// How often an object is read again when it keeps changing between the read and the write.
pub const ATTEMPTS: usize = 5;

/// What is remembered of an object between passes. Losing it costs requests, and nothing else.
#[derive(Default)]
pub struct ObjectMemory {
    watches: Watching,
    settled: Option<Settled>,
    failures: u32,
    /// The manifest and context under which it was last in order. A write under the same ones is a repair.
    in_order: Option<u64>,
    /// The paths that were last left to the member; none before the first judgement.
    tolerated: Option<Vec<String>>,
    fight: Fight,
}

/// A judgement that stands until what it was based on changes.
struct Settled {
    /// While this is the same, no policy is called.
    revisions: u64,
    /// While this is the same, only `tolerate` is, and no request is made.
    substance: u64,
    ask_again_at: Option<Instant>,
    /// When the judgement lapses, for one that failed or is waiting.
    lapses_at: Option<Instant>,
    report: Report,
}

impl ObjectMemory {
    /// When the object needs another pass if nothing wakes it.
    pub fn due(&self) -> Option<Instant> {
        let settled = self.settled.as_ref()?;
        settled.ask_again_at.into_iter().chain(settled.lapses_at).min()
    }
}

struct ObjectPass<'a> {
    pass: &'a Pass<'a>,
    object: &'a Object,
    resource: &'a Resource,
    memory: &'a mut ObjectMemory,
}

/// An error means that the member could not be asked, and says nothing about the object.
pub async fn sync(pass: &Pass<'_>, object: &Object, memory: &mut ObjectMemory) -> Result<Report, Error> {
    let served = match resolve(pass, object).await {
        Ok(Ok(served)) => served,
        Ok(Err(rejection)) => {
            *memory = ObjectMemory { failures: memory.failures, ..ObjectMemory::default() };
            return Ok(memory.fail(0, 0, rejection));
        }
        Err(error @ Error::Unreachable(_)) => return Err(error),
        Err(error) => {
            return Ok(memory.fail(0, 0, Report::failed("DecodingErred", format!("looking up its kind: {error}"))));
        }
    };
    let mut sync = ObjectPass { pass, object, resource: &served.resource, memory };
    let mut attempt = 0;
    let report = loop {
        attempt += 1;
        match sync.attempt(attempt > 1).await {
            Ok(report) => break report,
            Err(Trouble::Server(Error::Stale)) if attempt < ATTEMPTS => {}
            Err(Trouble::Server(error @ Error::Unreachable(_))) => return Err(error),
            Err(error) => break sync.memory.fail(0, 0, Report::failed("FailedToFindObjInMemberCluster", error)),
        }
    };
    Ok(Report { resource: served.resource.plural.clone(), ..report })
}

async fn resolve(pass: &Pass<'_>, object: &Object) -> Result<Result<Arc<Served>, Report>, Error> {
    let id = object.id();
    let rejected = |reason, message: &str| Ok(Err(Report::failed(reason, message)));
    if id.name.is_empty() && !id.kind.name.is_empty() {
        return rejected("FoundGenerateName", "the manifest has no name");
    }
    // Such a name would address the collection or the namespace.
    if [&id.name, &id.namespace].iter().any(|name| matches!(name.as_str(), "." | "..") || name.contains(['/', '%'])) {
        return rejected("DecodingErred", "its name or namespace is not a valid one");
    }
    let home = pass.work.placement.as_ref().and_then(|placement| placement.namespace.as_deref());
    if home.is_some_and(|home| home != id.namespace) {
        return rejected("DecodingErred", "it is outside its ResourcePlacement's namespace");
    }
    match pass.applier.member.catalog.find(object.api_version(), &id.kind.name).await? {
        None => rejected(
            "DecodingErred",
            &format!("the member does not serve {} in {}", id.kind.name, object.api_version()),
        ),
        Some(served) if served.namespaced && id.namespace.is_empty() => {
            rejected("DecodingErred", "its kind needs a namespace")
        }
        Some(served) if !served.namespaced && !id.namespace.is_empty() => {
            rejected("DecodingErred", "it states a namespace, but its kind is cluster-scoped")
        }
        Some(served) => Ok(Ok(served)),
    }
}

impl ObjectMemory {
    /// Notes a failure, which is tried again later and later.
    fn fail(&mut self, revisions: u64, substance: u64, report: Report) -> Report {
        let is_early = self.settled.as_ref().and_then(|settled| settled.lapses_at).filter(|at| Instant::now() < *at);
        self.failures += u32::from(is_early.is_none());
        let lapses_at = is_early.or(Some(Instant::now() + backoff(self.failures)));
        self.settled = Some(Settled { revisions, substance, ask_again_at: None, lapses_at, report: report.clone() });
        report
    }
}

impl ObjectPass<'_> {
    /// Stands for the manifest, and for all that it is judged under.
    fn basis(&self) -> u64 {
        hash(&(self.object.digest(), self.pass.context))
    }

    fn endpoint(&self) -> Endpoint<'_> {
        let id = self.object.id();
        self.pass.applier.member.api.at(self.resource, &id.namespace, &id.name)
    }

    fn wanted(&self) -> Result<Wanted, Error> {
        let mut wanted = Wanted::new(self.object).map_err(|error| Error::Unreadable(error.to_string()))?;
        // The hub's word comes from what the user wrote, where the manifest may have a policy's additions.
        if let Some(source) = self.pass.sources.get(&key_of(&wanted.id)) {
            wanted.deletes_volumes = source.deletes_volumes || self.pass.work.orders.deletes_volumes;
        }
        Ok(wanted)
    }

    /// Fails with [`Error::Stale`] if the object is not as it seemed, and should be read again.
    async fn attempt(&mut self, reread: bool) -> Result<Report, Trouble> {
        let Sight { live, is_assumed } = self.look(reread).await?;
        let related = self.related(live.is_some()).await?;
        let completed = self.is_completed_job(live.is_some());
        let basis = self.basis();
        let owns_volume = live.as_ref().is_some_and(|live| self.pass.volume_owners.contains(live.raw.uid()));
        let revisions_of = |live: Option<&Live>| {
            hash(&(basis, live.map(|it| it.raw.resource_version()), related.revision, completed, owns_volume))
        };

        let now = Instant::now();
        self.memory.settled.take_if(|settled| settled.lapses_at.is_some_and(|at| at <= now));
        if let Some(settled) = &self.memory.settled
            && settled.revisions == revisions_of(live.as_deref())
            && settled.ask_again_at.is_none_or(|at| now < at)
            // What stands in the way of an object that is not ours may be another Work, and that may have gone.
            && (settled.report.owned.is_some() || live.is_none() || self.pass.work.strategy.only_reports())
        {
            return Ok(settled.report.clone());
        }

        let wanted = self.wanted()?;
        let tree = live.as_ref().map(|live| live.raw.to_value(self.resource)).transpose()?;
        let ownership = tree.as_ref().map(|tree| self.pass.ownership(tree, self.object.id())).unwrap_or_default();
        let case = Case { wanted: &wanted, live: tree.as_ref(), ownership: &ownership, completed };
        let related_trees = related.to_values()?;
        let tolerated = match call_policies(|| self.pass.judge.tolerate(case, &related_trees, judge::now())).await {
            Ok(tolerated) => tolerated,
            Err(error) => return Ok(self.memory.fail(revisions_of(live.as_deref()), 0, failure(&error.into(), case))),
        };
        let substance_of = |live: Option<&Live>, ownership: &Ownership| {
            let owners: Vec<&str> = ownership.others.iter().map(|owner| owner.name.as_str()).collect();
            let shadows_read = self.pass.has_shadows.then_some(related.revision);
            let outcome = (&tolerated.desired, &tolerated.paths, ownership.ours, ownership.passed_on, owners);
            hash(&(basis, live.map(Live::fingerprint), outcome, completed, shadows_read, owns_volume))
        };
        let wait = |at: u64| Instant::now() + Duration::from_secs(at.saturating_sub(judge::now()).min(86_400));
        let ask_again_at = tolerated.ask_again_at.map(wait);

        let (revisions, substance) = (revisions_of(live.as_deref()), substance_of(live.as_deref(), &ownership));
        if let Some(settled) = self.memory.settled.as_mut().filter(|settled| settled.substance == substance) {
            (settled.revisions, settled.ask_again_at) = (revisions, ask_again_at);
            observe_status(&mut settled.report, &wanted, tree.as_ref());
            let report = settled.report.clone();
            self.note_job(&report, tree.as_ref());
            return Ok(report);
        }

        let api = &self.pass.applier.member.api;
        let outcome = async {
            self.mend_metadata(case, &tolerated).await?;
            let (judgement, dry_run) = inspect::judge(api, self.resource, self.pass.judge, case, &tolerated).await?;
            // A watch that was opened before its CRD changed leaves out the new fields.
            let is_custom = !kinds::is_built_in(&wanted.id.kind);
            if is_custom && !reread && case.live.is_some() && !judgement.differences.is_empty() {
                return Err(Error::Stale.into());
            }
            let shadowed = shadow::compare(api, self.resource, self.pass.judge, case, &related_trees, &judgement).await;
            let mut outcome = self.act(case, &tolerated, judgement, dry_run).await?;
            outcome.report.shadowed = shadowed;
            Ok(outcome)
        };
        let act::Outcome { mut report, written, lapses_at } = match outcome.await {
            // Only a create that succeeds shows that the object was absent.
            Ok(act::Outcome { written: None, .. }) | Err(Trouble::Policy(_)) if is_assumed => {
                return Err(Error::Stale.into());
            }
            Err(Trouble::Server(Error::Invalid(_) | Error::Conflict(_) | Error::Forbidden(_))) if is_assumed => {
                return Err(Error::Stale.into());
            }
            Err(error @ Trouble::Server(Error::Stale | Error::Unreachable(_))) => return Err(error),
            Err(error) => return Ok(self.memory.fail(revisions, substance, failure(&error, case))),
            Ok(outcome) => outcome,
        };

        // What we wrote is the new basis, so that the watch's echo of it costs nothing.
        let written = written.map(|raw| self.take_in(raw));
        let latest = written.as_ref().or(live.as_ref());
        let rewritten = written.as_ref().map(|live| live.raw.to_value(self.resource)).transpose()?;
        // Without a write, the ownership that was judged is the one to remember, even if another Work has changed since.
        let ownership = rewritten.as_ref().map_or(ownership, |tree| self.pass.ownership(tree, self.object.id()));
        let tree = rewritten.or(tree);
        report.owned = latest.filter(|_| ownership.ours).map(|live| live.raw.uid().to_owned());
        observe_status(&mut report, &wanted, tree.as_ref());
        let (revisions, substance) =
            (revisions_of(latest.map(Arc::as_ref)), substance_of(latest.map(Arc::as_ref), &ownership));
        self.keep_watching(tree.as_ref());
        self.note_job(&report, tree.as_ref());
        self.memory.failures = 0;
        self.memory.settled = Some(Settled { revisions, substance, ask_again_at, lapses_at, report: report.clone() });
        Ok(report)
    }
}

fn failure(error: &Trouble, case: Case) -> Report {
    let reason = match error {
        Trouble::Policy(_) => "PolicyFailed",
        Trouble::Server(Error::Conflict(_)) => "ApplyConflict",
        Trouble::Server(_) => "ManifestApplyFailed",
    };
    let owned = case.live.filter(|_| case.ownership.ours).and_then(|live| live["metadata"]["uid"].as_str());
    Report { owned: owned.map(String::from), ..Report::failed(reason, error) }
}

/// Brings the parts of a report that follow the live object's status up to date.
fn observe_status(report: &mut Report, wanted: &Wanted, live: Option<&Value>) {
    report.generation = live.and_then(|live| live["metadata"]["generation"].as_i64());
    if let State::Applied(availability) = &mut report.state {
        *availability = live.map_or(Availability::Untrackable, |live| availability::of(&wanted.id.kind, live));
    }
}
