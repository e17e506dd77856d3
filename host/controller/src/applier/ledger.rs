//! A Work's AppliedWork: the owner of its objects, and the list of all that it may own.
//!
//! An object is listed before it is first written, and struck off only once it is gone or released. So whenever the
//! process dies, the next one knows of everything that it may have to remove.

use std::collections::BTreeMap;

use kube::ResourceExt;
use leeway_api::work::{AppliedResource, AppliedWork, AppliedWorkSpec, AppliedWorkStatus};
use leeway_api::{ObjectId, keys};
use leeway_engine::ownership::Owner;
use serde_json::json;

use super::watches::Watch;
use crate::server::{Api, Error, Raw};
use crate::work::WorkView;

pub type Entries = BTreeMap<ObjectId, AppliedResource>;
/// The Jobs that must not run again: the key of each, and the version of its manifest.
pub type CompletedJobs = BTreeMap<String, String>;

pub struct Ledger<'a> {
    api: &'a Api,
    owners: &'a Watch,
    applied: AppliedWork,
}

impl<'a> Ledger<'a> {
    pub fn find(api: &'a Api, owners: &'a Watch, name: &str) -> Result<Option<Self>, Error> {
        owners.get("", name).map(|live| Ok(Self { api, owners, applied: live.raw.parse()? })).transpose()
    }

    pub async fn create(api: &'a Api, owners: &'a Watch, work: &WorkView) -> Result<Self, Error> {
        let spec = AppliedWorkSpec { work_name: work.name().into(), work_namespace: work.namespace().into() };
        let created = api.at(owners.resource(), "", "").create(&AppliedWork::new(work.name(), spec)).await?;
        owners.observe(&created);
        Ok(Self { api, owners, applied: created.parse()? })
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
        let recorded = self.applied.annotations().get(keys::COMPLETED_JOBS);
        recorded.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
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
        if self.completed_jobs() == *jobs {
            return Ok(());
        }
        let annotations = json!({"annotations": {keys::COMPLETED_JOBS: json!(jobs).to_string()}});
        let endpoint = self.api.at(self.owners.resource(), "", &self.applied.name_any());
        self.take_in(&endpoint.edit_metadata(&self.applied.metadata, annotations).await?)
    }

    /// Only for one that lists nothing any more.
    pub async fn delete(self) -> Result<(), Error> {
        let Owner { name, uid } = self.owner();
        self.api.at(self.owners.resource(), "", &name).delete(&uid, None).await
    }

    fn listed(&self) -> &[AppliedResource] {
        self.applied.status.as_ref().map_or(&[], |status| &status.applied_resources)
    }

    fn take_in(&mut self, written: &Raw) -> Result<(), Error> {
        self.owners.observe(written);
        self.applied = written.parse()?;
        Ok(())
    }
}
