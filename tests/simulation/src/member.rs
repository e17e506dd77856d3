//! A member's API server.

pub mod agent;

use std::collections::{BTreeMap, BTreeSet};

use leeway_api::ObjectId;
use leeway_engine::removal::Receipts;
use serde_json::{Value, json};

use crate::catalog::{BAD_IMAGE, Name};
use crate::hub::Ticks;

#[derive(Default)]
pub struct Cluster {
    pub objects: BTreeMap<ObjectId, Live>,
    /// The AppliedWorks, by name.
    pub ledgers: BTreeMap<String, Ledger>,
    /// What has been destroyed since the checks last looked.
    pub destroyed: Vec<(ObjectId, Live)>,
    /// Rises with every change.
    pub version: u64,
    /// Whether a Deployment with a bad image says that it has failed. If not, it only never becomes available.
    pub reports_failure: bool,
    /// Whether no image can start here.
    pub is_broken: bool,
    /// The tick at which the claim `scratch` was last deleted here.
    pub scratch_deleted_at: u64,
}

pub struct Live {
    pub tree: Value,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// Someone made it on the member.
    Foreign,
    /// The agent made it, for the hub object that was made at this tick.
    Placed(u64),
}

#[derive(Clone, Default, PartialEq)]
pub struct Ledger {
    pub uid: String,
    pub entries: BTreeSet<ObjectId>,
    pub receipts: Receipts,
}

impl Cluster {
    /// False if the object's namespace is missing.
    pub fn create(&mut self, id: &ObjectId, mut tree: Value, origin: Origin, ticks: &mut Ticks) -> bool {
        if id.namespace().is_some_and(|name| !self.objects.contains_key(&ObjectId::of_namespace(name))) {
            return false;
        }
        tree["metadata"]["uid"] = ticks.uid().into();
        tree["metadata"]["generation"] = 1.into();
        self.objects.entry(id.clone()).or_insert(Live { tree, origin });
        self.version += 1;
        true
    }

    pub fn patch(&mut self, id: &ObjectId, patch: &Value) {
        let Some(Live { tree, .. }) = self.objects.get_mut(id) else { return };
        let spec = tree["spec"].clone();
        json_patch::merge(tree, patch);
        if tree["spec"] != spec {
            tree["metadata"]["generation"] = (tree["metadata"]["generation"].as_i64().unwrap_or(0) + 1).into();
        }
        self.version += 1;
    }

    /// A Namespace takes its contents along.
    pub fn delete(&mut self, id: &ObjectId) {
        let goes = |other: &ObjectId| other == id || (id.kind.is_namespace() && other.namespace == id.name);
        self.destroyed.extend(self.objects.extract_if(.., |other, _| goes(other)));
        self.version += 1;
    }

    /// The Deployment becomes available, unless its image is bad.
    pub fn start_pods(&mut self) {
        let id = Name::Web.id();
        let Some(Live { tree, .. }) = self.objects.get(&id) else { return };
        let generation = &tree["metadata"]["generation"];
        if tree["status"]["observedGeneration"] != *generation {
            let count = u8::from(tree["spec"]["version"] != BAD_IMAGE && !self.is_broken);
            let mut status =
                json!({"observedGeneration": generation, "availableReplicas": count, "updatedReplicas": count});
            if count == 0 && self.reports_failure {
                status["failedGeneration"] = generation.clone();
            }
            self.patch(&id, &json!({"status": status}));
        }
    }

    /// The Deployment is unavailable until its pods are next started.
    pub fn crash_pods(&mut self) {
        self.patch(
            &Name::Web.id(),
            &json!({"status": {"observedGeneration": null, "failedGeneration": null, "availableReplicas": 0}}),
        );
    }
}
