//! A Work as the hub and the applier both read it. It is all that passes between them.

use std::sync::{Arc, LazyLock};

use kube::api::ObjectMeta;
use leeway_api::condition::{self, Condition};
use leeway_api::placement::PlacementId;
use leeway_api::policy::ShadowSample;
use leeway_api::strategy::{ApplyStrategy, ReportBackType};
use leeway_api::work::{Work, WorkStatus};
use leeway_api::{Kind, ObjectId, PLACEMENT_GROUP, keys};
use leeway_engine::policy::{DEFAULT_POLICY, Version};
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

impl WorkView {
    pub fn read(raw: &Raw) -> Result<Option<Self>, Error> {
        /// One for the process, so that the hub and the appliers of its push members share too.
        static POOL: LazyLock<Pool> = LazyLock::new(Pool::default);

        let Work { mut metadata, spec, status } = raw.parse()?;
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
        match self.annotation(keys::POLICIES) {
            Some(json) => {
                serde_json::from_str(json).map_err(|error| format!("{} is unreadable: {error}", keys::POLICIES))
            }
            None => Ok(vec![Version::builtin(DEFAULT_POLICY)]),
        }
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
