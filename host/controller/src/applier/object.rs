//! Syncs one manifest: looks at the member, has the policies judge if anything has changed, acts, and asks how
//! the object is doing.

mod act;
mod health;
mod jobs;
mod judge;
mod look;
mod mend;
mod mirror;
mod replace;
mod state;

use std::sync::Arc;

use jiff::Timestamp;
use leeway_api::drift::Verb;
use leeway_engine::Object;
use leeway_engine::apply::{self, Conclusion, Report, requests};
use leeway_engine::judge::{Case, Judge, Tolerated, Wanted};
use leeway_engine::ownership::Ownership;
use leeway_engine::removal::key_of;
use serde_json::Value;
pub use state::ObjectMemory;
use tokio::time::Instant;

use super::context::Context;
use super::judging::{ATTEMPTS, ApplyError, call_policies};
use super::live::{Live, hash};
use super::shadow::Trials;
use crate::server::Error;
use judge::Findings;
use look::Lookup;
use state::{ObjectSync, Settled, instant_at, instant_of};

/// An error means that the member could not be asked, and says nothing about the object.
pub async fn sync(context: &Context<'_>, object: &Object, memory: &mut ObjectMemory) -> Result<Report, Error> {
    let mut reject = |report: Box<Report>| {
        *memory = ObjectMemory { failures: memory.failures, ..ObjectMemory::default() };
        Ok(memory.fail(0, 0, *report))
    };
    let is_in_reach = apply::check_address(context.work, object).and_then(|()| context.reserved().check(object.id()));
    if let Err(report) = is_in_reach.and_then(|()| apply::check_opened(object)) {
        return reject(report);
    }
    let served = match context.state.member.catalog.find(object.api_version(), &object.id().kind.name).await {
        Ok(served) => served,
        Err(error @ Error::Unreachable(_)) => return Err(error),
        Err(error) => {
            return Ok(memory.fail(0, 0, Report::failed("DecodingErred", format!("looking up its kind: {error}"))));
        }
    };
    let Some(served) = served else { return reject(apply::unserved(object).into()) };
    if let Err(report) = apply::check_scope(object, served.namespaced) {
        return reject(report);
    }
    let request = requests::request_for(context.work, object.id(), Timestamp::now());
    let reverting = request.filter(|it| it.verb == Verb::Revert).map(|_| requests::reverting(context.judge.strategy));
    let judge = Judge { strategy: reverting.as_ref().unwrap_or(context.judge.strategy), ..context.judge };
    let mut sync = ObjectSync { context, judge, request, object, resource: &served.resource, memory };
    let mut attempt = 0;
    let report = loop {
        attempt += 1;
        match sync.attempt(attempt > 1).await {
            Ok(report) => break report,
            Err(ApplyError::Server(Error::Stale)) if attempt < ATTEMPTS => {}
            Err(ApplyError::Server(error @ Error::Unreachable(_))) => return Err(error),
            Err(error) => break sync.memory.fail(0, 0, Report::failed("FailedToFindObjInMemberCluster", error)),
        }
    };
    Ok(Report { resource: served.resource.plural.clone(), ..report })
}

impl ObjectSync<'_> {
    fn wanted(&self) -> Result<Wanted, Error> {
        let mut wanted = Wanted::new(self.object).map_err(|error| Error::Unreadable(error.to_string()))?;
        // The hub's word comes from what the user wrote, where the manifest may have a policy's additions.
        if let Some(source) = self.context.work.orders.sources.get(&key_of(&wanted.id)) {
            wanted.deletes_volumes = source.deletes_volumes || self.context.work.orders.deletes_volumes;
        }
        Ok(wanted)
    }

    async fn with_health_and_status(&mut self, report: Report, live: Option<&Live>) -> Result<Report, Error> {
        let report = self.with_health(report, live).await?;
        self.with_status(report, live)
    }

    /// Fails with [`Error::Stale`] if the object is not as it seemed, and should be read again.
    async fn attempt(&mut self, reread: bool) -> Result<Report, ApplyError> {
        let Lookup { live, is_assumed } = self.look(reread).await?;
        let related = self.related(live.is_some()).await?;
        let completed = self.is_completed_job(live.is_some());
        let basis = (self.basis(), self.request);
        let owns_volume = live.as_ref().is_some_and(|live| self.context.volume_owners.contains(live.uid()));
        let revisions_of = |live: Option<&Live>| {
            hash(&(basis, live.map(|it| it.resource_version()), related.revision, completed, owns_volume))
        };

        let now = Instant::now();
        self.memory.settled.take_if(|settled| settled.lapses_at.is_some_and(|at| at <= now));
        if let Some(settled) = &self.memory.settled
            && settled.revisions == revisions_of(live.as_deref())
            && settled.ask_again_at.is_none_or(|at| now < at)
            // What stands in the way of an object that is not ours may be another Work, and that may have gone.
            && (settled.report.owned.is_some() || live.is_none() || self.context.work.strategy.only_reports())
        {
            return Ok(self.with_health_and_status(settled.report.clone(), live.as_deref()).await?);
        }

        let wanted = self.wanted()?;
        let tree = live.as_ref().map(|live| live.to_value(self.resource)).transpose()?;
        let ownership = tree.as_ref().map(|tree| self.context.ownership(tree, self.object.id())).unwrap_or_default();
        let case = Case { wanted: &wanted, live: tree.as_ref(), ownership: &ownership, completed };
        let related_trees = related.to_values()?;
        // An absent object has nothing to tolerate, and handing this thread's tasks to another is dear.
        let tolerated = match case.live {
            Some(_) => call_policies(|| self.judge.tolerate(case, &related_trees)).await,
            None => Ok(Tolerated::default()),
        };
        let tolerated = match tolerated {
            Ok(tolerated) => tolerated,
            Err(error) => return Ok(self.memory.fail(revisions_of(live.as_deref()), 0, failure(&error.into(), case))),
        };
        let trials = Trials::start(self.judge, case, &related_trees).await;
        let substance_of = |live: Option<&Live>, ownership: &Ownership| {
            let owners: Vec<&str> = ownership.others.iter().map(|owner| owner.name.as_str()).collect();
            let outcome = (&tolerated.desired, &tolerated.paths, ownership.ours, ownership.passed_on, owners);
            hash(&(basis, live.map(Live::fingerprint), outcome, completed, trials.outcome(), owns_volume))
        };
        let ask_again_at = trials.ask_again_at().chain(tolerated.ask_again_at).min().map(instant_of);

        let (revisions, substance) = (revisions_of(live.as_deref()), substance_of(live.as_deref(), &ownership));
        if let Some(settled) = self.memory.settled.as_mut().filter(|settled| settled.substance == substance) {
            (settled.revisions, settled.ask_again_at) = (revisions, ask_again_at);
            settled.report.generation = generation_of(tree.as_ref());
            let report = settled.report.clone();
            self.note_job(&report, tree.as_ref());
            return Ok(self.with_health_and_status(report, live.as_deref()).await?);
        }

        let mut findings = Findings::default();
        let outcome = self.judge_and_act(case, &tolerated, &trials, reread, &mut findings).await;
        let (Conclusion { mut report, retry_at, .. }, written) = match outcome {
            // Only a create that succeeds shows that the object was absent.
            Ok((_, None)) | Err(ApplyError::Policy(_)) if is_assumed => {
                return Err(Error::Stale.into());
            }
            Err(ApplyError::Server(Error::Invalid(_) | Error::Conflict(_) | Error::Forbidden(_))) if is_assumed => {
                return Err(Error::Stale.into());
            }
            Err(error @ ApplyError::Server(Error::Stale | Error::Unreachable(_))) => return Err(error),
            Err(error) => {
                let report = Report { record: findings.record, shadowed: findings.shadowed, ..failure(&error, case) };
                return Ok(self.memory.fail(revisions, substance, report));
            }
            Ok(outcome) => outcome,
        };

        // What we wrote is the new basis, so that the watch's echo of it costs nothing.
        let written = written.map(|raw| self.take_in(raw));
        let latest = written.as_ref().or(live.as_ref());
        let rewritten = written.as_ref().map(|live| live.to_value(self.resource)).transpose()?;
        // Without a write, the ownership that was judged is the one to remember, even if another Work has changed since.
        let ownership = rewritten.as_ref().map_or(ownership, |tree| self.context.ownership(tree, self.object.id()));
        let tree = rewritten.or(tree);
        report.owned = latest.filter(|_| ownership.ours).map(|live| live.uid().to_owned());
        report.generation = generation_of(tree.as_ref());
        let (revisions, substance) =
            (revisions_of(latest.map(Arc::as_ref)), substance_of(latest.map(Arc::as_ref), &ownership));
        self.keep_watching(tree.as_ref());
        self.note_job(&report, tree.as_ref());
        self.memory.failures = 0;
        let lapses_at = retry_at.map(instant_at);
        self.memory.settled = Some(Settled { revisions, substance, ask_again_at, lapses_at, report: report.clone() });
        Ok(self.with_health_and_status(report, latest.map(Arc::as_ref)).await?)
    }
}

/// None means that the object is absent, so a kind that counts no generations has 0.
fn generation_of(live: Option<&Value>) -> Option<i64> {
    Some(live?["metadata"]["generation"].as_i64().unwrap_or(0))
}

fn failure(error: &ApplyError, case: Case) -> Report {
    let reason = match error {
        ApplyError::Policy(_) => "PolicyFailed",
        ApplyError::Server(Error::Conflict(_)) => "ApplyConflict",
        ApplyError::Server(_) => "ManifestApplyFailed",
    };
    let owned = case.live.filter(|_| case.ownership.ours).and_then(|live| live["metadata"]["uid"].as_str());
    Report { owned: owned.map(String::from), ..Report::failed(reason, error) }
}
