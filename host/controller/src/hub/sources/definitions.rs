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
pub struct Crd {
    pub name: String,
    pub kind: Kind,
    pub uid: String,
    generation: Option<i64>,
    /// If so, the server is deleting all objects of the kind.
    pub is_deleted: bool,
}

impl Crd {
    /// From the server itself.
    pub async fn read(api: &Api, name: &str) -> Result<Option<Self>, Error> {
        api.at(&Resource::of::<CustomResourceDefinition>(), "", name).get().await?.as_ref().map(Self::parse).transpose()
    }

    fn parse(raw: &Raw) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Stored {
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
        let Stored { metadata, spec } = raw.parse()?;
        Ok(Self {
            name: raw.name().to_owned(),
            kind: Kind::new(&spec.group, &spec.names.kind),
            uid: raw.uid().to_owned(),
            generation: metadata.generation,
            is_deleted: metadata.deletion_timestamp.is_some(),
        })
    }
}

pub fn watch(api: &Api, changed: Arc<Notify>) -> Cache<Crd> {
    let scope = Scope::all(Resource::of::<CustomResourceDefinition>());
    Cache::start(api, scope, |raw| Crd::parse(raw).map(Some), move |_| changed.notify_one())
}
