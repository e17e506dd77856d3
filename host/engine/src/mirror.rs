//! `reportBackStrategy.type: Mirror`: what an applier reports of an object's status, and what the hub makes of that.

pub mod original;

use std::collections::BTreeSet;
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::work::ObservedStatus;
use serde_json::Value;

use crate::Object;
use crate::secrets::SecretValues;
use crate::work::WorkView;

/// The Secrets in one member's Works.
pub fn secrets_in(works: &[Arc<WorkView>]) -> impl Iterator<Item = &Object> {
    works.iter().flat_map(|work| &work.objects).filter(|object| object.id().kind.is_secret())
}

/// Keeps Secrets' values out of the statuses that one Work reports.
///
/// Another tenant's Secrets do not count. They could blank every status, or be guessed by what is blanked.
pub struct Redactor {
    values: Arc<SecretValues>,
    /// Where the Work's own placement has Secrets.
    namespaces: BTreeSet<String>,
}

impl Redactor {
    /// `works` are all of the member's, and `values` those of their Secrets.
    pub fn new(work: &WorkView, works: &[Arc<WorkView>], values: Arc<SecretValues>) -> Self {
        let own: Vec<Arc<WorkView>> = works.iter().filter(|it| it.placement == work.placement).cloned().collect();
        Self { values, namespaces: secrets_in(&own).map(|secret| secret.id().namespace.clone()).collect() }
    }

    /// The same for two that redact alike.
    pub fn inputs(&self) -> impl std::hash::Hash {
        (&self.values.digest, &self.namespaces)
    }

    /// Whether the object's status could quote a value that is not looked for.
    pub fn withholds(&self, id: &ObjectId) -> bool {
        self.values.unsearched.iter().any(|namespace| self.counts(id, namespace))
    }

    fn counts(&self, id: &ObjectId, namespace: &str) -> bool {
        id.namespace().is_none_or(|own| own == namespace) || self.namespaces.contains(namespace)
    }

    /// The status of an object as a member has it, fit to show. None if it has none, or that is withheld.
    pub fn status_of(&self, id: &ObjectId, mut live: Value) -> Option<Value> {
        if id.kind.is_secret() || self.withholds(id) {
            return None;
        }
        let mut status = live.get_mut("status").filter(|it| it.is_object())?.take();
        self.values.redact(&mut status, &|namespace| self.counts(id, namespace));
        Some(status)
    }

    /// As [`Self::status_of`], for a Work's status.
    pub fn observe(&self, manifest: &Object, live: Value) -> Option<ObservedStatus> {
        let status = self.status_of(manifest.id(), live)?;
        Some(ObservedStatus::new(manifest.api_version(), &manifest.id().kind.name, status))
    }
}
