//! The hub's CRDs, as far as selecting and removing depend on them.

use std::sync::Arc;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ObjectMeta;
use leeway_api::Kind;
use serde::Deserialize;
use tokio::sync::Notify;

use crate::server::cache::{Cache, Scope};
use crate::server::{Api, Error, Raw, Resource};

#[derive(PartialEq)]
pub struct Definition {
    pub kind: Kind,
    pub uid: String,
    generation: Option<i64>,
    /// If so, the server is deleting all objects of the kind.
    pub is_deleted: bool,
}

impl Definition {
    /// From the server itself. None for a kind that no CRD defines.
    pub async fn read(api: &Api, resource: &Resource) -> Result<Option<Self>, Error> {
        let name = format!("{}.{}", resource.plural, resource.kind.group);
        api.at(&Resource::of::<CustomResourceDefinition>(), "", &name)
            .get()
            .await?
            .as_ref()
            .map(Self::parse)
            .transpose()
    }

    fn parse(raw: &Raw) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Crd {
            metadata: ObjectMeta,
            spec: Spec,
        }
        #[derive(Deserialize)]
        struct Spec {
            group: String,
            names: Names,
        }
        #[derive(Deserialize)]
        struct Names {
            kind: String,
        }
        let Crd { metadata, spec } = raw.parse()?;
        Ok(Self {
            kind: Kind::new(&spec.group, &spec.names.kind),
            uid: raw.uid().to_owned(),
            generation: metadata.generation,
            is_deleted: metadata.deletion_timestamp.is_some(),
        })
    }
}

pub fn watch(api: &Api, changed: Arc<Notify>) -> Cache<Definition> {
    let scope = Scope::all(Resource::of::<CustomResourceDefinition>());
    Cache::start(api, scope, |raw| Definition::parse(raw).map(Some), move |_| changed.notify_one())
}
