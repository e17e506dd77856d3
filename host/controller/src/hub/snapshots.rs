//! Publishes KubeFleet's snapshots, for users and their tools. A failure here holds up no delivery.

pub mod overrides;
pub mod placements;

use kube::api::ObjectMeta;
use leeway_api::keys::fleet;
use leeway_api::snapshots::{SnapshotKind, VERSION};
use leeway_api::{Kind, PLACEMENT_GROUP};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::server::{Api, Endpoint, Error, Raw, Resource};

/// One parent's snapshots of one kind.
struct Series<'a> {
    api: &'a Api,
    resource: Resource,
    namespace: &'a str,
    selector: String,
    index_label: &'static str,
}

#[derive(Deserialize)]
struct Found {
    metadata: ObjectMeta,
    #[serde(skip)]
    index: i64,
}

impl Found {
    fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    fn label(&self, key: &str) -> Option<&str> {
        self.metadata.labels.as_ref()?.get(key).map(String::as_str)
    }
}

impl<'a> Series<'a> {
    fn new(api: &'a Api, kind: SnapshotKind, namespace: Option<&'a str>, parent: &str) -> Self {
        let (parent_label, index_label) = match kind {
            SnapshotKind::Resource => (fleet::PARENT_PLACEMENT, fleet::RESOURCE_INDEX),
            SnapshotKind::SchedulingPolicy => (fleet::PARENT_PLACEMENT, fleet::POLICY_INDEX),
            SnapshotKind::Override => (fleet::PARENT_OVERRIDE, fleet::OVERRIDE_INDEX),
        };
        let name = kind.name(namespace);
        let plural = format!("{}s", name.to_lowercase());
        let resource = Resource { kind: Kind::new(PLACEMENT_GROUP, &name), version: VERSION.into(), plural };
        Self {
            api,
            resource,
            namespace: namespace.unwrap_or_default(),
            selector: format!("{parent_label}={parent}"),
            index_label,
        }
    }

    fn at(&self, name: &str) -> Endpoint<'_> {
        self.api.at(&self.resource, self.namespace, name)
    }

    /// By ascending index.
    async fn list(&self) -> Result<Vec<Found>, Error> {
        let listed = match self.at("").list_metadata(&self.selector).await {
            // Their CRD has been deleted.
            Err(Error::NotFound(_)) => Vec::new(),
            listed => listed?,
        };
        let mut found: Vec<Found> = listed.iter().map(Raw::parse).collect::<Result<_, _>>()?;
        for snapshot in &mut found {
            let index = snapshot.label(self.index_label).and_then(|index| index.parse::<u32>().ok());
            snapshot.index = index.map_or(-1, i64::from);
        }
        found.sort_by_key(|snapshot| snapshot.index);
        Ok(found)
    }

    /// Makes way for the snapshot with this index. Of the others, those that `keeps` turns down are deleted.
    async fn supersede(&self, found: &[Found], latest: i64, keeps: impl Fn(i64) -> bool) -> Result<(), Error> {
        for snapshot in found.iter().filter(|snapshot| snapshot.index != latest) {
            if !keeps(snapshot.index) {
                self.delete(snapshot).await?;
            } else if snapshot.label(fleet::IS_LATEST_SNAPSHOT) == Some("true") {
                self.at(snapshot.name())
                    .merge(&json!({"metadata": {"labels": {fleet::IS_LATEST_SNAPSHOT: "false"}}}))
                    .await?;
            }
        }
        Ok(())
    }

    async fn create(&self, snapshot: &Value) -> Result<Raw, Error> {
        self.at("").create(snapshot).await
    }

    async fn delete(&self, snapshot: &Found) -> Result<(), Error> {
        self.at(snapshot.name()).delete(snapshot.metadata.uid.as_deref().unwrap_or_default(), None).await
    }
}
