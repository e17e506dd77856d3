//! A Work as the hub and the applier both read it. It is all that passes between them.

mod interner;
mod orders;

use std::collections::BTreeSet;
use std::sync::Arc;

pub(crate) use interner::Interner;
use kube::api::ObjectMeta;
use leeway_api::condition::{self, Condition};
use leeway_api::placement::PlacementId;
use leeway_api::policy::ShadowSample;
use leeway_api::strategy::{ApplyStrategy, ReportBackStrategy};
use leeway_api::work::{Work, WorkStatus};
use leeway_api::{Kind, ObjectId, PLACEMENT_GROUP, drift, keys};
pub use orders::{Annotations, Format, Orders};
use serde::{Deserialize, Serialize};

use crate::sealing::Form;
use crate::{Object, Pool, pack};

#[derive(Clone, Debug)]
pub struct WorkView {
    /// Without the annotations that make up the orders.
    pub metadata: ObjectMeta,
    /// As its labels have it. An agent can change those, so the hub goes by the Work's name.
    pub placement: Option<PlacementId>,
    pub envelope: Option<Arc<ObjectId>>,
    pub strategy: ApplyStrategy,
    /// The spec's, if that is `Mirror`. See [`Self::reports_status`].
    pub report_back: Option<ReportBackStrategy>,
    pub objects: Vec<Object>,
    /// Each form in which a Secret was written, once a [`Keyring`](crate::sealing::Keyring) has opened them.
    pub secret_forms: Vec<Form>,
    pub orders: Orders,
    pub status: WorkStatus,
}

/// What one Shadow policy would have changed through one Work. The `Shadowed` condition holds these by policy.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Shadowed {
    /// See [`Version::trial_id`](crate::policy::Version::trial_id). An agent of version 0.1 gives none.
    pub trial: String,
    pub objects: usize,
    /// None if `objects` speaks only of this moment.
    pub objects_now: Option<usize>,
    pub samples: Vec<ShadowSample>,
    /// Hashes of the objects that are counted.
    pub seen: BTreeSet<String>,
}

impl Shadowed {
    /// How many objects the policy would change at this moment.
    pub fn now(&self) -> usize {
        self.objects_now.unwrap_or(self.objects)
    }

    /// Takes in another Work's of the same cluster. An object that has moved between the two counts once.
    pub fn merge(&mut self, other: Self) {
        let shared = self.seen.intersection(&other.seen).count();
        let now = self.now().saturating_add(other.now());
        self.objects = self.objects.saturating_add(other.objects).saturating_sub(shared);
        self.objects_now = Some(now);
        self.samples.extend(other.samples);
        self.seen.extend(other.seen);
    }
}

impl From<Work> for WorkView {
    fn from(Work { metadata, spec, status }: Work) -> Self {
        let objects = spec.workload.manifests.iter().map(|manifest| Pool::shared().object_of(manifest)).collect();
        Self {
            report_back: spec.report_back_strategy.filter(ReportBackStrategy::mirrors),
            status: status.unwrap_or_default(),
            ..Self::new(metadata, spec.apply_strategy.unwrap_or_default(), objects)
        }
    }
}

impl WorkView {
    pub fn new(mut metadata: ObjectMeta, strategy: ApplyStrategy, objects: Vec<Object>) -> Self {
        metadata.managed_fields = None;
        let orders = Orders::take_from(&mut metadata, &objects);
        Self {
            placement: PlacementId::of_work(&metadata),
            envelope: envelope_of(&metadata).map(Arc::new),
            report_back: None,
            secret_forms: Vec::new(),
            status: WorkStatus::default(),
            metadata,
            strategy,
            objects,
            orders,
        }
    }

    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn namespace(&self) -> &str {
        self.metadata.namespace.as_deref().unwrap_or_default()
    }

    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn is_deleted(&self) -> bool {
        self.metadata.deletion_timestamp.is_some()
    }

    /// Whether its applier is to report each object's status. A stock hub asks in the spec, and Leeway's in the orders.
    pub fn reports_status(&self) -> bool {
        self.report_back.is_some() || self.orders.reports_status
    }

    /// Whether it is being deleted, or the hub has said why it is about to be.
    pub fn is_withdrawn(&self) -> bool {
        self.is_deleted() || self.orders.withdrawal.is_some()
    }

    /// Whether someone else has changed its spec since the hub wrote it.
    pub fn is_edited(&self) -> bool {
        self.orders.generation.is_some() && self.orders.generation < self.metadata.generation
    }

    /// Its metadata with its orders, for a write that seals it again. What its applier has reported still counts then.
    pub fn metadata_for_resealing(&self) -> ObjectMeta {
        let mut orders = self.orders.clone();
        orders.note_new_spec(self);
        orders.same_since = self.first_generation();
        let mut metadata = self.metadata.clone();
        let annotations = orders.to_annotations().into_iter().filter_map(|(key, value)| Some((key.into(), value?)));
        metadata.annotations.get_or_insert_default().extend(annotations);
        metadata
    }

    /// Whether the hub is to treat it as this placement's. Its name must fit, whatever its labels say.
    pub fn belongs_to(&self, placement: &PlacementId) -> bool {
        if !pack::is_work_of(placement, self.name()) {
            return false;
        }
        match self.placement.as_ref().filter(|labelled| pack::is_work_of(labelled, self.name())) {
            Some(labelled) => labelled == placement,
            // Its labels were changed, or a user made it by hand.
            None => self.orders.explain_removals() || self.name() == pack::main_work(placement),
        }
    }

    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.placement.is_some() && self.placement == other.placement && self.name() != other.name()
    }

    /// A condition, if it was reached on the current spec.
    pub fn current(&self, kind: &str) -> Option<&Condition> {
        let generations = self.first_generation()..=self.metadata.generation;
        condition::find(&self.status.conditions, kind).filter(|found| generations.contains(&found.observed_generation))
    }

    /// The first generation with the current spec, however that was sealed.
    fn first_generation(&self) -> Option<i64> {
        match self.orders.same_since {
            Some(since) if self.orders.generation == self.metadata.generation => Some(since),
            _ => self.metadata.generation,
        }
    }

    /// What its applier has reported of holds and reverts.
    pub fn drift_outcomes(&self) -> drift::Outcomes {
        condition::carried(&self.status.conditions, drift::ANSWERS)
    }

    /// Whether the spec and the orders are the same.
    pub fn asks_the_same(&self, other: &Self) -> bool {
        self.uid() == other.uid()
            && self.metadata.generation == other.metadata.generation
            && self.orders == other.orders
    }
}

fn envelope_of(metadata: &ObjectMeta) -> Option<ObjectId> {
    let label = |key: &str| metadata.labels.as_ref()?.get(key).map(String::as_str);
    let kind = Kind::new(PLACEMENT_GROUP, label(keys::fleet::ENVELOPE_KIND)?);
    // A label cannot hold a name of more than 63 characters.
    let long_name = leeway_api::annotation(metadata, keys::fleet::ENVELOPE_NAME);
    let name = long_name.or(label(keys::fleet::ENVELOPE_NAME));
    Some(ObjectId::new(kind, label(keys::fleet::ENVELOPE_NAMESPACE).unwrap_or_default(), name.unwrap_or_default()))
}
