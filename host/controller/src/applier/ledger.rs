//! A Work's AppliedWork: the owner of its objects, and the list of all that it may own.
//!
//! An object is listed before it is first written, and struck off only once it is gone or released. So whenever the
//! process dies, the next one knows of everything that it may have to remove.

use std::collections::BTreeMap;

use kube::ResourceExt;
use leeway_api::work::{AppliedResource, AppliedWork, AppliedWorkSpec, AppliedWorkStatus};
use leeway_api::{ObjectId, keys};
use leeway_engine::jobs::CompletedJobs;
use leeway_engine::ownership::Owner;
use leeway_engine::removal::{Receipts, key_of};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::watches::Watch;
use crate::server::{Api, Error, Raw};
use leeway_engine::work::WorkView;

pub type Entries = BTreeMap<ObjectId, AppliedResource>;

pub struct Ledger<'a> {
    api: &'a Api,
    owners: &'a Watch,
    applied: AppliedWork,
    /// Its annotation, parsed once: there is one receipt for each object, and a reconcile looks three times.
    receipts: Receipts,
}

impl<'a> Ledger<'a> {
    fn new(api: &'a Api, owners: &'a Watch, applied: AppliedWork) -> Self {
        Self { api, owners, receipts: annotation(&applied, keys::RECEIPTS), applied }
    }

    pub fn find(api: &'a Api, owners: &'a Watch, name: &str) -> Result<Option<Self>, Error> {
        owners.get("", name).map(|live| Ok(Self::new(api, owners, live.parse()?))).transpose()
    }

    pub async fn create(api: &'a Api, owners: &'a Watch, work: &WorkView) -> Result<Self, Error> {
        let spec = AppliedWorkSpec { work_name: work.name().into(), work_namespace: work.namespace().into() };
        let mut applied = AppliedWork::new(work.name(), spec);
        let receipts = json!(with_wanted(Receipts::default(), work)).to_string();
        applied
            .annotations_mut()
            .extend([(keys::DATA_DETACHED.into(), "true".into()), (keys::RECEIPTS.into(), receipts)]);
        let created = api.at(owners.resource(), "", "").create(&applied).await?;
        owners.observe(&created);
        Ok(Self::new(api, owners, created.parse()?))
    }

    pub fn owner(&self) -> Owner {
        Owner { name: self.applied.name_any(), uid: self.applied.uid().unwrap_or_default() }
    }

    /// If so, the garbage collector is at work on its objects.
    pub fn is_deleted(&self) -> bool {
        self.applied.metadata.deletion_timestamp.is_some()
    }

    pub fn entries(&self) -> Entries {
        self.listed().iter().map(|entry| (entry.identifier.id(), entry.clone())).collect()
    }

    pub fn completed_jobs(&self) -> CompletedJobs {
        CompletedJobs {
            versions: annotation(&self.applied, keys::COMPLETED_JOBS),
            endings: annotation(&self.applied, keys::JOB_ENDINGS),
        }
    }

    /// With those of the objects that the Work is about to write.
    pub fn receipts(&self, work: &WorkView) -> Receipts {
        let recorded = self.receipts.clone();
        if work.is_deleted() { recorded } else { with_wanted(recorded, work) }
    }

    pub async fn record(&mut self, entries: &Entries) -> Result<(), Error> {
        if self.listed().iter().eq(entries.values()) {
            return Ok(());
        }
        let (Owner { name, uid }, status) =
            (self.owner(), AppliedWorkStatus { applied_resources: entries.values().cloned().collect() });
        let written = self.api.at(self.owners.resource(), "", &name).set_status(&uid, &status).await?;
        self.take_in(&written)
    }

    pub async fn record_jobs(&mut self, jobs: &CompletedJobs) -> Result<(), Error> {
        let recorded = self.completed_jobs();
        if jobs.versions != recorded.versions {
            self.annotate(keys::COMPLETED_JOBS, json!(jobs.versions)).await?;
        }
        if jobs.endings != recorded.endings {
            self.annotate(keys::JOB_ENDINGS, json!(jobs.endings)).await?;
        }
        Ok(())
    }

    pub async fn record_receipts(&mut self, receipts: &Receipts) -> Result<(), Error> {
        if *receipts == self.receipts {
            return Ok(());
        }
        self.annotate(keys::RECEIPTS, json!(receipts)).await
    }

    /// Only for one that lists nothing any more. A user's copy of a placed object may still name it as an owner.
    pub async fn delete(self) -> Result<(), Error> {
        let Owner { name, uid } = self.owner();
        self.api.at(self.owners.resource(), "", &name).delete_alone(&uid).await
    }

    async fn annotate(&mut self, key: &str, value: Value) -> Result<(), Error> {
        // Only this Work's reconcile writes these, so the UID is condition enough.
        let metadata = json!({"uid": self.applied.uid(), "annotations": {key: value.to_string()}});
        let endpoint = self.api.at(self.owners.resource(), "", &self.applied.name_any());
        self.take_in(&endpoint.merge(&json!({"metadata": metadata})).await?)
    }

    fn listed(&self) -> &[AppliedResource] {
        self.applied.status.as_ref().map_or(&[], |status| &status.applied_resources)
    }

    fn take_in(&mut self, written: &Raw) -> Result<(), Error> {
        self.owners.observe(written);
        *self = Self::new(self.api, self.owners, written.parse()?);
        Ok(())
    }
}

fn annotation<T: Default + DeserializeOwned>(applied: &AppliedWork, key: &str) -> T {
    applied.annotations().get(key).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
}

fn with_wanted(mut receipts: Receipts, work: &WorkView) -> Receipts {
    let keys = work.objects.iter().map(|object| key_of(object.id()));
    receipts.note_wanted(work.uid(), work.metadata.generation.unwrap_or(0), keys, &work.orders.sources);
    receipts
}
