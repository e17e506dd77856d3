//! The one way into the sandbox. Whatever a policy says about a Secret is dealt with here.

use std::sync::Arc;

use leeway_sandbox::answer::{Answer, RelatedKind};
use leeway_sandbox::{Call, Failure, Hook, HookName, Limits, Module, Usage};
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::PolicyError;
use crate::secrets::Masker;

const WITHHELD: &str = "(withheld, because the policy was reading a Secret)";

/// Hears of every call, for metrics, logs and recordings.
pub trait Observer: Send + Sync {
    fn called(&self, report: &CallReport);

    /// Whether reports should carry the request and the answer.
    fn records(&self) -> bool {
        false
    }
}

/// Holds no Secret value.
pub struct CallReport<'a> {
    pub policy: &'a str,
    pub digest: &'a str,
    pub hook: HookName,
    pub usage: Usage,
    pub failure: Option<&'a Failure>,
    pub log: &'a str,
    /// The request and any answer, if the observer records and the policy saw no Secret in the clear.
    pub exchange: Option<(&'a [u8], Option<Value>)>,
}

pub(crate) struct Loaded {
    pub name: String,
    pub module: Arc<Module>,
    pub settings: Box<RawValue>,
    pub limits: Limits,
    pub reads_secrets: bool,
    pub trusted: bool,
    pub related: Vec<RelatedKind>,
    pub observer: Arc<dyn Observer>,
}

impl Loaded {
    pub fn masker(&self) -> Masker {
        Masker::new(self.reads_secrets)
    }

    /// These fields and the policy's settings, as a request.
    pub fn request(&self, fields: &impl Serialize) -> Vec<u8> {
        #[derive(Serialize)]
        struct Request<'a, T> {
            settings: &'a RawValue,
            #[serde(flatten)]
            fields: T,
        }
        serde_json::to_vec(&Request { settings: &self.settings, fields }).expect("a request serialises")
    }

    /// Calls a hook. `accept` checks the answer and may refuse it, which counts as the policy's failure.
    pub fn call<H: Hook, T>(
        &self,
        masker: &Masker,
        request: &[u8],
        accept: impl FnOnce(H::Answer) -> Result<T, String>,
    ) -> Result<T, PolicyError> {
        let Call { result, usage, mut log } = self.module.call::<H>(request, &self.limits);
        let exchange = (self.observer.records() && !masker.exposes_secrets())
            .then(|| (request, result.as_ref().ok().and_then(|answer| serde_json::to_value(answer).ok())));
        let mut result = result.and_then(|answer| accept(answer).map_err(Failure::BadOutput));
        if masker.exposes_secrets() && !log.is_empty() {
            log = WITHHELD.to_owned();
        }
        if let Err(failure) = &mut result {
            let trapped = matches!(failure, Failure::Trapped(_));
            if let Some(text) = failure.guest_text() {
                // A panic's message is in the log, and is what its author needs.
                if trapped && !log.trim().is_empty() {
                    *text = format!("{text}: {}", last_words(&log));
                }
                self.withhold(masker, text);
            }
        }
        let (policy, digest, failure) = (&self.name, self.module.digest(), result.as_ref().err());
        self.observer.called(&CallReport { policy, digest, hook: H::NAME, usage, failure, log: &log, exchange });
        result.map_err(|failure| PolicyError::Failed { policy: self.name.clone(), failure })
    }

    /// Whether the policy's own words might quote a Secret. No search for values would catch every encoding.
    pub fn may_quote_secrets(&self, masker: &Masker) -> bool {
        masker.exposes_secrets() && !self.trusted
    }

    pub fn withhold(&self, masker: &Masker, text: &mut String) {
        if self.may_quote_secrets(masker) {
            *text = WITHHELD.to_owned();
        }
    }

    /// Makes an answer's reasons and details fit to show.
    pub fn vet_note<V>(&self, masker: &Masker, answer: &mut Answer<V>) -> Result<(), String> {
        if self.may_quote_secrets(masker) {
            answer.reasons.truncate(1);
            answer.details = None;
        }
        answer.reasons.iter_mut().for_each(|reason| self.withhold(masker, reason));
        let details = answer.details.as_deref().map(RawValue::get);
        answer.reasons.iter().map(String::as_str).chain(details).try_for_each(|text| masker.check(text))
    }
}

fn last_words(log: &str) -> String {
    const LONGEST: usize = 300;
    let lines = log.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("note: run with"));
    let text = lines.collect::<Vec<_>>().join(" ");
    text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST))..].to_owned()
}
