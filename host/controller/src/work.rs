//! A Work as the hub and the applier both read it. It is all that passes between them.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use kube::api::ObjectMeta;
use leeway_api::condition::{self, Condition};
use leeway_api::placement::PlacementId;
use leeway_api::policy::ShadowSample;
use leeway_api::strategy::{ApplyStrategy, ReportBackType};
use leeway_api::work::{Work, WorkSpec, WorkStatus};
use leeway_api::{Kind, ObjectId, PLACEMENT_GROUP, keys};
use leeway_engine::policy::{DEFAULT_POLICY, Version};
use leeway_engine::removal::{Reason, Requests, Sources};
use leeway_engine::{Labels, Object, Pool};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::server::{Error, Raw};

pub struct WorkView {
    pub metadata: ObjectMeta,
    pub placement: Option<PlacementId>,
    pub envelope: Option<Arc<ObjectId>>,
    pub strategy: ApplyStrategy,
    pub asks_for_mirror: bool,
    pub objects: Vec<Object>,
    pub status: WorkStatus,
}

/// What one Shadow policy would change through one Work. The `Shadowed` condition holds these by policy.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Shadowed {
    pub objects: usize,
    pub samples: Vec<ShadowSample>,
}

/// The form of a list of policies with stored settings. An agent of version 0.1 would run them without their settings,
/// but it cannot read this, and so holds their objects.
#[derive(Deserialize, Serialize)]
struct Wrapped<T> {
    policies: T,
}

/// The annotation that [`WorkView::policies`] reads.
pub fn policies_annotation(policies: &[Version]) -> String {
    match policies.iter().any(|version| version.stored_settings().is_some()) {
        true => serde_json::json!(Wrapped { policies }).to_string(),
        false => serde_json::json!(policies).to_string(),
    }
}

impl WorkView {
    pub fn read(raw: &Raw) -> Result<Option<Self>, Error> {
        /// One for the process, so that the hub and the appliers of its push members share too.
        static POOL: LazyLock<Pool> = LazyLock::new(Pool::default);

        #[derive(Deserialize)]
        struct WithoutStatus {
            metadata: ObjectMeta,
            spec: WorkSpec,
        }
        // An agent writes the status. One that cannot be read, as with a time past the year 9999, counts as none.
        let without_status = |WithoutStatus { metadata, spec }| Work { metadata, spec, status: None };
        let Work { mut metadata, spec, status } = raw.parse().or_else(|_| raw.parse().map(without_status))?;
        metadata.managed_fields = None;
        let label = |key: &str| metadata.labels.as_ref()?.get(key).cloned();
        let envelope = label(keys::fleet::ENVELOPE_KIND).map(|kind| {
            let [namespace, name] =
                [keys::fleet::ENVELOPE_NAMESPACE, keys::fleet::ENVELOPE_NAME].map(|key| label(key).unwrap_or_default());
            // A label cannot hold a name of more than 63 characters.
            let name =
                metadata.annotations.as_ref().and_then(|all| all.get(keys::fleet::ENVELOPE_NAME)).unwrap_or(&name);
            Arc::new(ObjectId::new(Kind::new(PLACEMENT_GROUP, &kind), &namespace, name))
        });
        Ok(Some(Self {
            placement: PlacementId::of_work(&metadata),
            envelope,
            strategy: spec.apply_strategy.unwrap_or_default(),
            asks_for_mirror: spec.report_back_strategy.is_some_and(|back| back.report_type == ReportBackType::Mirror),
            objects: spec.workload.manifests.iter().map(|manifest| POOL.object_of(manifest)).collect(),
            status: status.unwrap_or_default(),
            metadata,
        }))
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

    pub fn annotations(&self) -> &Labels {
        static NONE: Labels = Labels::new();
        self.metadata.annotations.as_ref().unwrap_or(&NONE)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations().get(key).map(String::as_str)
    }

    /// An annotation that holds JSON; none if it is absent or something else.
    pub fn recorded<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.annotation(key)?).ok()
    }

    /// The policies that its applier runs after `fleet`. A stock hub names none, and gets the default.
    pub fn policies(&self) -> Result<Vec<Version>, String> {
        let Some(json) = self.annotation(keys::POLICIES) else { return Ok(vec![Version::builtin(DEFAULT_POLICY)]) };
        let read = match json.starts_with('{') {
            true => serde_json::from_str(json).map(|wrapped: Wrapped<_>| wrapped.policies),
            false => serde_json::from_str(json),
        };
        read.map_err(|error| format!("{} is unreadable: {error}", keys::POLICIES))
    }

    /// Whether a Leeway hub wrote it. Such a hub says why anything leaves, and a stock hub never does.
    pub fn is_from_our_hub(&self) -> bool {
        self.annotation(keys::CONTENT_HASH).is_some()
    }

    /// Whether it is being deleted, or the hub has said why it is about to be.
    pub fn is_withdrawn(&self) -> bool {
        self.is_deleted() || self.annotation(keys::DELETED_BECAUSE).is_some()
    }

    pub fn is_sibling_of(&self, other: &Self) -> bool {
        self.placement.is_some() && self.placement == other.placement && self.name() != other.name()
    }

    pub fn sources(&self) -> Sources {
        self.recorded(keys::SOURCES).unwrap_or_default()
    }

    /// Whether its placement allows deleting volumes.
    pub fn deletes_volumes(&self) -> bool {
        self.annotation(keys::DELETE_VOLUMES) == Some("true")
    }

    /// Why objects have left it. A hub of version 0.1 wrote the reasons alone.
    pub fn requests(&self) -> Requests {
        let from_reasons = || self.reasons().into_iter().map(|(key, reason)| (key, reason.into())).collect();
        self.recorded(keys::REMOVAL_REQUESTS).unwrap_or_else(from_reasons)
    }

    /// What an agent of version 0.1 reads in place of the requests.
    pub fn reasons(&self) -> BTreeMap<String, Reason> {
        self.recorded(keys::REMOVALS).unwrap_or_default()
    }

    /// A condition, if it was reached on the current spec.
    pub fn current(&self, kind: &str) -> Option<&Condition> {
        condition::find(&self.status.conditions, kind)
            .filter(|found| found.observed_generation == self.metadata.generation)
    }

    /// Whether all but the status is the same, so that the applier has nothing new to do.
    pub fn asks_the_same(&self, other: &Self) -> bool {
        let [this, that] =
            [&self.metadata, &other.metadata].map(|it| (&it.uid, it.generation, &it.annotations, &it.finalizers));
        this == that
    }
}
