//! One policy's `render` calls for one object.

use std::borrow::Cow;
use std::io::Write;

use leeway_api::overrides::Override;
use leeway_api::placement::PlacementId;
use leeway_sandbox::answer::{Answer, Rendering};
use leeway_sandbox::{Failure, Render};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use super::Job;
use crate::Object;
use crate::policy::{Loaded, Policy, PolicyError};
use crate::secrets::{self, Masker, Slot};

/// Enough to make the cost of an instance vanish, and few enough that an interpreted policy stays within its fuel.
const MOST_CLUSTERS: usize = 128;
const MOST_BYTES: usize = 2 << 20;

/// One cluster, and its form of the object.
pub struct Target<'a> {
    pub object: &'a Object,
    pub facts: &'a RawValue,
}

/// The object's next form; none if it is dropped.
pub type Outcome = Answer<Option<Object>>;

pub struct Batch<'a> {
    pub job: &'a Job<'a>,
    pub policy: &'a Policy,
    pub overrides: &'a [&'a Override],
}

impl Batch<'_> {
    /// An outcome for each target. After a failed call, `may_search` is asked before looking for the clusters at fault.
    pub fn run(&self, targets: &[Target], may_search: &mut dyn FnMut() -> bool) -> Vec<Result<Outcome, PolicyError>> {
        let Some(first) = targets.first() else { return Vec::new() };
        let size = (MOST_BYTES / first.object.text().len()).clamp(1, MOST_CLUSTERS);
        // Masks are numbered per call, so forms of a Secret that shared one would get masks that depend on each other.
        let is_masked =
            first.object.id().kind.is_secret() && self.policy.loaded().is_ok_and(|loaded| !loaded.reads_secrets);
        let calls =
            targets.chunk_by(|left, right| !is_masked || left.object == right.object).flat_map(|run| run.chunks(size));
        calls.flat_map(|targets| self.isolate(targets, may_search)).collect()
    }

    fn isolate(&self, targets: &[Target], may_search: &mut dyn FnMut() -> bool) -> Vec<Result<Outcome, PolicyError>> {
        match self.call(targets) {
            Ok(outcomes) => outcomes,
            Err(PolicyError::Failed { .. }) if targets.len() > 1 && may_search() => {
                let halves = targets.chunks(targets.len().div_ceil(2));
                halves.flat_map(|half| self.isolate(half, may_search)).collect()
            }
            Err(error) => vec![Err(error); targets.len()],
        }
    }

    fn call(&self, targets: &[Target]) -> Result<Vec<Result<Outcome, PolicyError>>, PolicyError> {
        let loaded = self.policy.loaded()?;
        let mut masker = loaded.masker();
        let failed = |failure| PolicyError::Failed { policy: loaded.name.clone(), failure };
        let request = self
            .request(loaded, &mut masker, targets)
            .map_err(|error| failed(Failure::BadOutput(error.to_string())))?;
        loaded.call::<Render, _>(&masker, &request, |answers| {
            if answers.len() != targets.len() {
                return Err(format!("it has {} verdicts for {} clusters", answers.len(), targets.len()));
            }
            let read = |(answer, target): (_, &Target)| {
                read(loaded, &masker, answer, target.object).map_err(|mut failure| {
                    failure.guest_text().into_iter().for_each(|text| loaded.withhold(&masker, text));
                    failed(failure)
                })
            };
            Ok(answers.into_iter().zip(targets).map(read).collect())
        })
    }

    /// The groups are spliced in as text, since most of a render's bytes are theirs and need no second look.
    fn request(&self, loaded: &Loaded, masker: &mut Masker, targets: &[Target]) -> std::io::Result<Vec<u8>> {
        let is_secret = targets[0].object.id().kind.is_secret();
        let overrides = self.overrides.iter().map(|given| describe(given, is_secret.then_some(masker)));
        let overrides = overrides.collect::<serde_json::Result<_>>()?;
        let mut request =
            loaded.request(&Fields { explain: self.job.explain, overrides, placement: self.job.placement });
        request.pop();
        request.write_all(br#","groups":["#)?;
        for group in targets.chunk_by(|left, right| left.object == right.object) {
            request.write_all(br#"{"object":"#)?;
            match is_secret {
                true => serde_json::to_writer(&mut request, &masker.secret(&group[0].object.to_value()?))?,
                false => request.write_all(group[0].object.text().as_bytes())?,
            }
            request.write_all(br#","clusters":"#)?;
            serde_json::to_writer(&mut request, &group.iter().map(|target| target.facts).collect::<Vec<_>>())?;
            request.write_all(b"},")?;
        }
        request.pop();
        request.write_all(b"]}")?;
        Ok(request)
    }
}

/// The fields of a request beside its settings and groups.
#[derive(Serialize)]
struct Fields<'a> {
    explain: bool,
    overrides: Vec<ShownOverride<'a>>,
    placement: Option<&'a PlacementId>,
}

#[derive(Serialize)]
struct ShownOverride<'a> {
    kind: &'static str,
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    namespace: Option<&'a str>,
    spec: Cow<'a, RawValue>,
}

/// An override as a policy sees it. With a masker, it is aimed at a Secret.
fn describe<'a>(given: &'a Override, masker: Option<&mut Masker>) -> serde_json::Result<ShownOverride<'a>> {
    let mut spec = Cow::Borrowed(&*given.spec);
    if let Some(masker) = masker {
        let mut tree: Value = serde_json::from_str(spec.get())?;
        let values = secrets::operations(&mut tree).filter_map(|operation| operation.get_mut("value"));
        values.for_each(|value| masker.hide(Slot::Elsewhere, value));
        spec = Cow::Owned(to_raw_value(&tree)?);
    }
    Ok(ShownOverride { kind: given.id.kind(), name: &given.id.name, namespace: given.id.namespace.as_deref(), spec })
}

fn read(loaded: &Loaded, masker: &Masker, mut answer: Answer<Rendering>, object: &Object) -> Result<Outcome, Failure> {
    loaded.vet_note(masker, &mut answer).map_err(Failure::BadOutput)?;
    let verdict = match answer.verdict {
        Rendering::Keep => Some(object.clone()),
        Rendering::Drop => None,
        Rendering::Fail(error) => return Err(Failure::Refused(error)),
        Rendering::Replace(text) => Some(replace(masker, object, text).map_err(Failure::BadOutput)?),
    };
    Ok(Answer { verdict, reasons: answer.reasons, details: answer.details })
}

fn replace(masker: &Masker, object: &Object, text: String) -> Result<Object, String> {
    let replaced = object.replaced(text)?;
    if !object.id().kind.is_secret() {
        return Ok(replaced);
    }
    let mut secret = replaced.to_value().map_err(|error| error.to_string())?;
    masker.restore(&mut secret, true)?;
    Ok(Object::from_value(&secret))
}
