//! Makes sure that the API server is a hub.

use std::time::Duration;

use anyhow::Context;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use leeway_api::{Kind, crds, snapshots, status_copy};

use crate::server::{Api, Catalog, Error, Resource};

/// Checks the CRDs, and returns the hub cluster's UID.
pub async fn wait_for_server(api: &Api) -> anyhow::Result<String> {
    let catalog = Catalog::new(api.clone());
    // CRDs that were applied a moment ago are not yet served.
    let mut patience = 0..10;
    let mut has_warned = false;
    loop {
        match check(api, &catalog).await {
            Err(error @ (Error::Unreachable(_) | Error::Failed(_))) => {
                if !std::mem::replace(&mut has_warned, true) {
                    tracing::warn!(%error, "waiting for the hub's API server");
                }
            }
            Err(Error::NotFound(_)) if patience.next().is_some() => {}
            result => {
                return result.context("the hub needs its CRDs; run `leeway crds | kubectl apply --server-side -f -`");
            }
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

async fn check(api: &Api, catalog: &Catalog) -> Result<String, Error> {
    // A hub that keeps KubeFleet's CRDs, or has those of Leeway 0.1, lacks only some of these.
    let installable =
        [crds::own(), crds::staged(), crds::evictions(), snapshots::crds(), vec![status_copy::crd()]].concat();
    let mut installed = Vec::new();
    for definition in crds::for_hub() {
        let resource = resource_of(&definition);
        if catalog.find(&resource.api_version(), &resource.kind.name).await?.is_some() {
            continue;
        }
        if !installable.contains(&definition) {
            let (kind, api_version) = (&resource.kind.name, resource.api_version());
            return Err(Error::NotFound(format!("the server does not serve {kind} in {api_version}")));
        }
        api.ensure(&definition).await?;
        installed.push(resource);
    }
    for resource in &installed {
        catalog.wait_for(resource).await?;
    }
    api.cluster_uid().await
}

fn resource_of(CustomResourceDefinition { spec, .. }: &CustomResourceDefinition) -> Resource {
    let kind = Kind::new(&spec.group, &spec.names.kind);
    Resource { kind, version: spec.versions[0].name.clone(), plural: spec.names.plural.clone() }
}
