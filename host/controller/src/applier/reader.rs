//! Reads what a removal depends on from the member's API server, past every cache.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use futures::{StreamExt, TryStreamExt, stream};
use k8s_openapi::api::core::v1::{Namespace, PersistentVolume, PersistentVolumeClaim};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use leeway_api::{Kind, ObjectId};
use leeway_engine::removal::{Found, Graph, Leaving, Lookup, Observed, OwnerReference};
use serde_json::Value;

use crate::server::{Api, Catalog, Error, Resource, Served};

const AT_ONCE: usize = 8;

#[derive(Clone, Copy)]
pub struct Reader<'a> {
    pub api: &'a Api,
    pub catalog: &'a Catalog,
}

/// An object with its kind as the member serves it; none if it is gone.
type Read = Result<Option<(Arc<Served>, Value)>, Error>;

impl Reader<'_> {
    /// In the order of `ids`.
    pub async fn objects(self, ids: &[ObjectId]) -> Vec<Read> {
        let mut kinds = HashMap::new();
        for id in ids {
            if !kinds.contains_key(&id.kind) {
                kinds.insert(&id.kind, self.catalog.find_fresh(&id.kind).await);
            }
        }
        let kinds = &kinds;
        let read = |at: usize| async move {
            let id = &ids[at];
            let is_addressable = |served: &Arc<Served>| served.namespaced != id.namespace.is_empty();
            let Some(served) = kinds[&id.kind].clone()?.filter(is_addressable) else { return Ok(None) };
            let Some(raw) = self.api.at(&served.resource, &id.namespace, &id.name).get().await? else {
                return Ok(None);
            };
            let live = raw.to_value(&served.resource)?;
            Ok(Some((served, live)))
        };
        stream::iter(0..ids.len()).map(read).buffered(AT_ONCE).collect().await
    }

    /// Finds the owners of volumes. Contents are read later, when a Namespace's or a CRD's turn has come.
    pub async fn observe(self, leaving: &[Leaving]) -> Result<Observed, Error> {
        let deletable = leaving.iter().filter(|object| object.request.reason.may_delete());
        let namespaces: BTreeSet<&str> = deletable.map(|object| object.id.namespace.as_str()).collect();
        Ok(Observed { volume_owners: answer(self.volume_owners(namespaces).await)?, contents: HashMap::new() })
    }

    /// What a Namespace or a CRD holds, or why the member does not say.
    pub async fn contents(self, container: &Leaving) -> Result<Result<Graph, String>, Error> {
        let read = async {
            let found = match container.defined_kind() {
                Some(kind) => {
                    let served = self.catalog.find_fresh(&kind).await?;
                    let served = served.ok_or_else(|| Error::NotFound(format!("it serves no version of {kind}")))?;
                    self.list(&served.resource, "").await?
                }
                None => self.list_namespace(&container.id.name).await?,
            };
            self.with_owners(Graph::of(found)).await
        };
        answer(read.await)
    }

    /// Adds the owners of the objects, all the way up.
    async fn with_owners(self, mut graph: Graph) -> Result<Graph, Error> {
        loop {
            let read = |(namespace, owner): (String, OwnerReference)| async move {
                self.owner(&namespace, &owner).await.map(|lookup| (namespace, owner.uid, lookup))
            };
            let owners: Vec<_> = stream::iter(graph.unread_owners()).map(read).buffered(AT_ONCE).try_collect().await?;
            if owners.is_empty() {
                return Ok(graph);
            }
            for (namespace, uid, lookup) in owners {
                graph.note_owner(namespace, uid, lookup);
            }
        }
    }

    /// The data in a namespace; with "", all that the cluster has.
    pub async fn data(self, namespace: &str) -> Result<Vec<Found>, Error> {
        let mut resources = vec![Resource::of::<PersistentVolumeClaim>()];
        let mut snapshots = vec!["VolumeSnapshot"];
        if namespace.is_empty() {
            resources.push(Resource::of::<PersistentVolume>());
            resources.push(Resource::of::<Namespace>());
            resources.push(Resource::of::<CustomResourceDefinition>());
            snapshots.push("VolumeSnapshotContent");
        }
        for kind in snapshots {
            resources
                .extend(self.catalog.find("snapshot.storage.k8s.io/v1", kind).await?.map(|it| it.resource.clone()));
        }
        let mut data = Vec::new();
        for resource in resources {
            data.extend(self.list(&resource, namespace).await?);
        }
        Ok(data)
    }

    /// An object can own only what is in its namespace, unless it is cluster-scoped, which "" stands for.
    async fn volume_owners(self, mut namespaces: BTreeSet<&str>) -> Result<HashSet<String>, Error> {
        if namespaces.contains("") {
            namespaces = [""].into();
        }
        let mut data = Vec::new();
        for namespace in namespaces {
            data.extend(self.data(namespace).await?);
        }
        Ok(self.with_owners(Graph::of(data)).await?.ancestors())
    }

    async fn list_namespace(self, namespace: &str) -> Result<Vec<Found>, Error> {
        let survey = self.catalog.survey().await?;
        if let Some(broken) = survey.broken.first() {
            return Err(Error::Failed(format!("the API {broken} does not answer")));
        }
        let is_event = |kind: &Kind| kind.is("", "Event") || kind.is("events.k8s.io", "Event");
        let kinds = survey
            .kinds
            .into_iter()
            .chain(survey.unwatchable)
            .filter(|served| served.namespaced && !is_event(&served.resource.kind));
        let list = |served: Served| async move { self.list(&served.resource, namespace).await };
        stream::iter(kinds.collect::<Vec<_>>()).map(list).buffered(AT_ONCE).try_concat().await
    }

    async fn list(self, resource: &Resource, namespace: &str) -> Result<Vec<Found>, Error> {
        let listed = match self.api.at(resource, namespace, "").list_metadata("").await {
            // Discovery goes on naming a kind for a moment after its CRD is deleted.
            Err(Error::NotFound(_)) => Vec::new(),
            listed => listed?,
        };
        listed.iter().map(|raw| Ok(Found::new(&resource.kind, &raw.parse::<Value>()?["metadata"]))).collect()
    }

    async fn owner(self, namespace: &str, reference: &OwnerReference) -> Result<Lookup, Error> {
        let kind = Kind::of(&reference.api_version, &reference.kind);
        let served = match self.catalog.find(&reference.api_version, &kind.name).await? {
            None => self.catalog.find_fresh(&kind).await?,
            served => served,
        };
        let Some(served) = served.filter(|served| !served.namespaced || !namespace.is_empty()) else {
            return Ok(Lookup::Unresolvable);
        };
        let namespace = if served.namespaced { namespace } else { "" };
        let found = self.api.at(&served.resource, namespace, &reference.name).get().await?;
        let found = found.filter(|raw| raw.uid() == reference.uid).map(|raw| raw.parse::<Value>()).transpose()?;
        Ok(found.map_or(Lookup::Gone, |owner| Lookup::Found(Found::new(&kind, &owner["metadata"]))))
    }
}

/// A refusal is the member's answer, and the decision takes it in. A member that is out of reach has given none.
fn answer<T>(result: Result<T, Error>) -> Result<Result<T, String>, Error> {
    match result {
        Err(error @ Error::Unreachable(_)) => Err(error),
        other => Ok(other.map_err(|error| error.to_string())),
    }
}
