//! A plain Kubernetes client for the ConfigMaps of one namespace.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::stream::{self, LocalBoxStream};
use futures::{StreamExt, TryStreamExt};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{ListParams, Patch, PatchParams, WatchEvent, WatchParams};
use kube::{Api, ResourceExt};
use leeway_tests::Cluster;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::{client, workload};

pub const OBJECTS: usize = 1000;
/// For the status writes and watch events of one step to end before the next is timed.
pub const AFTERMATH: Duration = Duration::from_secs(2);
/// As many requests as Leeway has in flight to one member.
const AT_ONCE: usize = 16;
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Client {
    api: Api<ConfigMap>,
    runtime: Runtime,
}

pub struct Watch<'a> {
    events: LocalBoxStream<'a, kube::Result<WatchEvent<ConfigMap>>>,
    runtime: &'a Runtime,
}

impl Client {
    pub fn new(cluster: &Cluster, namespace: &str) -> Result<Self> {
        let runtime = Runtime::new()?;
        let client = runtime.block_on(client::connect(&client::kubeconfig(cluster)))?;
        Ok(Self { api: Api::namespaced(client, namespace), runtime })
    }

    /// One server-side apply per object.
    pub fn apply_all(&self) -> Result<()> {
        let apply = async |object: ConfigMap| {
            self.api
                .patch(&object.name_any(), &PatchParams::apply("bare").force(), &Patch::Apply(&object))
                .await
                .map(drop)
        };
        let applies = stream::iter(0..OBJECTS).map(workload::config_map).map(apply).buffer_unordered(AT_ONCE);
        Ok(self.runtime.block_on(applies.try_collect())?)
    }

    pub fn edit(&self, number: usize) -> Result<()> {
        let (name, patch) = (workload::config_map(number).name_any(), json!({"data": {"rates": "edited"}}));
        self.runtime.block_on(self.api.patch(&name, &PatchParams::default(), &Patch::Merge(patch)))?;
        Ok(())
    }

    /// Each object's data, by its name.
    pub fn contents(&self) -> Result<BTreeMap<String, Option<BTreeMap<String, String>>>> {
        let objects = self.runtime.block_on(self.api.list(&ListParams::default()))?;
        Ok(objects.into_iter().map(|object| (object.name_any(), object.data)).collect())
    }

    /// The changes from now on.
    pub fn watch(&self) -> Result<Watch<'_>> {
        let events = self.runtime.block_on(async {
            let now = self.api.list(&ListParams::default().limit(1)).await?.metadata.resource_version;
            self.api.watch(&WatchParams::default(), &now.unwrap_or_default()).await
        })?;
        Ok(Watch { events: events.boxed_local(), runtime: &self.runtime })
    }
}

impl Watch<'_> {
    pub fn until_added(&mut self, objects: usize) -> Result<()> {
        (0..objects).try_for_each(|_| self.until(|event| matches!(event, WatchEvent::Added(_))))
    }

    pub fn until_changed_to(&mut self, wanted: &ConfigMap) -> Result<()> {
        let is_wanted = |object: &ConfigMap| object.metadata.name == wanted.metadata.name && object.data == wanted.data;
        self.until(|event| matches!(event, WatchEvent::Modified(object) if is_wanted(object)))
    }

    fn until(&mut self, accept: impl Fn(&WatchEvent<ConfigMap>) -> bool) -> Result<()> {
        let search = async {
            while !accept(&self.events.try_next().await?.context("the watch ended")?) {}
            Ok(())
        };
        self.runtime.block_on(async { tokio::time::timeout(PATIENCE, search).await })?
    }
}
