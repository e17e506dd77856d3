//! One pass over a placement's objects on the hub: the reads that the engine's verdicts need, and their writes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use leeway_api::ObjectId;
use leeway_api::placement::PlacementId;
use leeway_engine::mirror::original::{self, Original, Outcome, Plan, Reported, Verdict};
use leeway_engine::mirror::{self, Redactor};
use leeway_engine::secrets::SecretValues;
use leeway_engine::work::WorkView;
use serde_json::Value;
use tokio::task::block_in_place;
use tokio::time::Instant;

use crate::applier::hash;
use crate::hub::Hub;
use crate::server::{Endpoint, Error, Raw, Resource};

/// For a write that the server refused, unless the member reports something else first.
const RETRY: Duration = Duration::from_secs(20);
/// A writer that leaves no entry in `managedFields` shows only by this. Once may be a user's edit.
const MOST_OVERWRITES: u32 = 2;

/// Losing it costs requests. An object that stops being selected at that moment keeps its last status.
#[derive(Default)]
pub struct Memory {
    /// What the last whole pass was based on.
    inputs: Option<u64>,
    objects: HashMap<ObjectId, Known>,
    secrets: Option<Arc<SecretValues>>,
}

/// The last look at one hub object.
struct Known {
    api_version: String,
    /// Stands for the selected version and the member's report.
    inputs: u64,
    revision: Option<u64>,
    verdict: Verdict,
    retry_at: Option<Instant>,
    /// A hash of the status as this process left it.
    left: Option<u64>,
    /// How often someone has changed that since, in this version of the object.
    overwrites: u32,
    version: [u8; 32],
}

struct Pass<'a> {
    hub: &'a Hub,
    manager: String,
}

/// None if nothing has changed since the last.
pub async fn run(hub: &Hub, id: &PlacementId, plan: &Plan, memory: &mut Memory) -> Result<Option<Outcome>, Error> {
    let pass = Pass { hub, manager: original::field_manager(id) };
    let mut by_work: Vec<(&Arc<WorkView>, Vec<&Original>)> = Vec::new();
    let mut outcome = Outcome { basis: plan.basis.clone(), ..Outcome::default() };
    for original in &plan.originals {
        let Some(work) = &original.work else {
            outcome.waiting.push(original.object.id().clone());
            continue;
        };
        match by_work.iter_mut().find(|(other, _)| Arc::ptr_eq(other, work)) {
            Some((_, originals)) => originals.push(original),
            None => by_work.push((work, vec![original])),
        }
    }
    let cached = by_work.iter().map(|(work, _)| hub.works.cache.revision_of(work.namespace(), work.name()));
    let sources = plan.originals.iter().map(|it| hub.sources.revision_of(it.object.id()));
    let inputs = Some(hash(&(&plan.basis, cached.chain(sources).collect::<Vec<_>>())));
    if memory.inputs == inputs && !memory.objects.values().any(Known::is_due) {
        return Ok(None);
    }
    memory.inputs = None;

    let mut is_whole = true;
    for (work, originals) in by_work {
        let reports = pass.read_reports(work, memory).await?;
        for original in originals {
            let id = original.object.id().clone();
            let verdict = match reports.get(&id) {
                Some(reported) => pass.mirror(original, reported, &mut memory.objects).await,
                None => Ok(Verdict::Waiting),
            };
            let verdict = match verdict {
                Err(error @ (Error::Stale | Error::Unreachable(_))) => return Err(error),
                // One kind that cannot be read must not hold up the rest.
                Err(error) => {
                    is_whole = false;
                    Verdict::Refused(error.to_string())
                }
                Ok(verdict) => verdict,
            };
            match verdict {
                Verdict::Write(_) | Verdict::Mirrored => outcome.mirrored += 1,
                Verdict::Waiting => outcome.waiting.push(id),
                Verdict::NoStatus => {}
                Verdict::Contested(who) => outcome.contested.push((id, who)),
                Verdict::Refused(problem) => outcome.failed.push((id, problem)),
            }
        }
    }
    pass.clear_the_rest(plan, memory).await?;
    memory.inputs = inputs.filter(|_| is_whole);
    Ok(Some(outcome))
}

impl Known {
    fn is_due(&self) -> bool {
        self.retry_at.is_some_and(|time| time <= Instant::now())
    }
}

impl Pass<'_> {
    /// Empty if the Work is no longer the one that was planned with.
    async fn read_reports(
        &self,
        planned: &WorkView,
        memory: &mut Memory,
    ) -> Result<HashMap<ObjectId, Reported>, Error> {
        let cache = &self.hub.works.cache;
        let found = self.hub.api.at(cache.resource(), planned.namespace(), planned.name()).get().await?;
        let work = found.as_ref().map(crate::work::read).transpose()?;
        let is_planned =
            |it: &WorkView| it.uid() == planned.uid() && it.metadata.generation == planned.metadata.generation;
        let Some(work) = work.filter(is_planned) else { return Ok(HashMap::new()) };
        Ok(block_in_place(|| {
            let works = cache.in_namespace(work.namespace());
            let secrets = mirror::secrets_in(&works).filter_map(|secret| secret.to_value().ok());
            let values = SecretValues::of(secrets, memory.secrets.as_deref());
            original::reports(&work, &Redactor::new(&work, &works, memory.secrets.insert(values).clone()))
        }))
    }

    async fn mirror(
        &self,
        original: &Original,
        reported: &Reported,
        objects: &mut HashMap<ObjectId, Known>,
    ) -> Result<Verdict, Error> {
        let (id, api_version, version) =
            (original.object.id(), original.object.api_version(), *original.object.digest());
        let known = objects.get(id);
        if !reported.has_status() {
            // What the member no longer says must not stand on the hub.
            if known.is_some() {
                self.clear(id, api_version, known).await?;
                objects.remove(id);
            }
            return Ok(Verdict::NoStatus);
        }
        let inputs = hash(&(version, &original.uid, reported));
        let is_unchanged = |it: &Known| it.inputs == inputs && self.hub.sources.revision_of(id) <= it.revision;
        if let Some(known) = known.filter(|it| is_unchanged(it) && !it.is_due()) {
            return Ok(known.verdict.clone());
        }
        let Some((resource, raw)) = self.read(id, api_version).await? else { return Ok(Verdict::Waiting) };
        let stored = raw.to_value(&resource)?;
        let mut left = known.and_then(|it| it.left);
        let is_overwritten = left.take_if(|left| *left != hash(&stored["status"])).is_some();
        let overwrites =
            known.filter(|it| it.version == version).map_or(0, |it| it.overwrites) + u32::from(is_overwritten);

        let (mut revision, mut retry_at) = (raw.revision(), None);
        let verdict = match original::decide(original, reported, &stored, &self.manager) {
            Verdict::Write(_) if overwrites >= MOST_OVERWRITES => Verdict::Contested("something else".into()),
            Verdict::Write(status) => match self.at(&resource, id).set_status_of(raw.meta(), &status).await {
                Ok(written) => {
                    revision = written.revision();
                    left = Some(hash(&written.to_value(&resource)?["status"]));
                    Verdict::Mirrored
                }
                Err(error @ (Error::Stale | Error::Unreachable(_))) => return Err(error),
                Err(error) => {
                    retry_at = Some(Instant::now() + RETRY);
                    Verdict::Refused(explain(&error, &resource))
                }
            },
            Verdict::Mirrored => {
                left = Some(hash(&stored["status"]));
                Verdict::Mirrored
            }
            other => other,
        };
        let api_version = api_version.to_owned();
        let known =
            Known { api_version, inputs, revision, verdict: verdict.clone(), retry_at, left, overwrites, version };
        objects.insert(id.clone(), known);
        Ok(verdict)
    }

    /// Clears what was written, or may have been, to objects that the plan does not have.
    async fn clear_the_rest(&self, plan: &Plan, memory: &mut Memory) -> Result<(), Error> {
        let wanted: HashSet<&ObjectId> = plan.originals.iter().map(|it| it.object.id()).collect();
        let known = memory.objects.iter().map(|(id, known)| (id.clone(), known.api_version.clone()));
        let rest: HashMap<ObjectId, String> =
            known.filter(|(id, _)| !wanted.contains(id)).chain(plan.leftovers.iter().cloned()).collect();
        for (id, api_version) in rest {
            self.clear(&id, &api_version, memory.objects.get(&id)).await?;
            memory.objects.remove(&id);
        }
        if wanted.is_empty() {
            memory.secrets = None;
        }
        Ok(())
    }

    async fn clear(&self, id: &ObjectId, api_version: &str, known: Option<&Known>) -> Result<(), Error> {
        let Some((resource, raw)) = self.read(id, api_version).await? else { return Ok(()) };
        let stored: Value = raw.parse()?;
        // The server records no managers for an object that has none, such as one that was created empty.
        let is_as_left = known.is_some_and(|it| it.left == Some(hash(&stored["status"])));
        if !is_as_left && !original::is_to_clear(&stored, &self.manager) {
            return Ok(());
        }
        match self.at(&resource, id).remove_status_of(raw.meta()).await {
            // Some statuses cannot go back, as that of a Job which has ended.
            Err(error @ (Error::Invalid(_) | Error::Immutable(_) | Error::Forbidden(_))) => {
                tracing::warn!(object = %id, %error, "its mirrored status stays");
                Ok(())
            }
            written => written.map(drop),
        }
    }

    async fn read(&self, id: &ObjectId, api_version: &str) -> Result<Option<(Resource, Raw)>, Error> {
        let Some(served) = self.hub.sources.catalog.find(api_version, &id.kind.name).await? else { return Ok(None) };
        let found = self.at(&served.resource, id).get().await?;
        Ok(found.map(|raw| (served.resource.clone(), raw)))
    }

    fn at<'a>(&'a self, resource: &'a Resource, id: &ObjectId) -> Endpoint<'a> {
        self.hub.api.at(resource, &id.namespace, &id.name).signed_by(&self.manager)
    }
}

fn explain(error: &Error, resource: &Resource) -> String {
    match error {
        Error::NotFound(_) => "its CRD on the hub has no status subresource".into(),
        Error::Forbidden(words) => {
            let rule = format!("{}/status in {}", resource.plural, resource.api_version());
            format!("the hub needs the right to patch {rule}, as by the chart's hub.statusResources: {words}")
        }
        other => other.to_string(),
    }
}
