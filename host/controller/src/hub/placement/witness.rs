//! A placement's witness, which shows afterwards whether it was deleted with `--cascade=orphan`.
//!
//! That shows on the placement only as a finalizer, which the garbage collector takes off within moments. But first it
//! takes the placement's owner reference off each dependent. The witness is such a dependent: an empty Lease, since no
//! placement selects one.

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::ResourceExt;
use kube::api::ObjectMeta;
use leeway_api::placement::Placement;
use leeway_engine::plan::Witness;

use crate::hub::Hub;
use crate::server::{Error, Resource};

pub async fn ensure(hub: &Hub, placement: &Placement, has_witness: &mut bool) -> Result<(), Error> {
    if *has_witness {
        return Ok(());
    }
    let id = placement.id();
    let owner = OwnerReference {
        api_version: hub.placements_like(&id).resource().api_version(),
        kind: id.kind().into(),
        name: id.name,
        uid: placement.metadata.uid.clone().unwrap_or_default(),
        ..OwnerReference::default()
    };
    let (namespace, name) = address(hub, placement);
    let metadata = ObjectMeta {
        namespace: Some(namespace.into()),
        name: Some(name),
        owner_references: Some(vec![owner]),
        ..ObjectMeta::default()
    };
    match hub.api.ensure(&Lease { metadata, spec: None }).await {
        Ok(_) => {}
        Err(error @ Error::Forbidden(_)) => tracing::warn!(%error, "a deletion with --cascade=orphan may go unnoticed"),
        Err(error) => return Err(error),
    }
    *has_witness = true;
    Ok(())
}

/// `was_seen` says whether this process has seen the witness, or made it.
pub async fn read(hub: &Hub, placement: &Placement, was_seen: bool) -> Result<Witness, Error> {
    let (namespace, name) = address(hub, placement);
    let found = hub.api.at(&Resource::of::<Lease>(), namespace, &name).get().await?;
    Ok(match found.map(|raw| raw.parse::<Lease>()).transpose()? {
        Some(witness) if witness.owner_references().is_empty() => Witness::Orphaned,
        None if !was_seen => Witness::Unknown,
        _ => Witness::Owned,
    })
}

pub async fn discard(hub: &Hub, placement: &Placement) -> Result<(), Error> {
    let (namespace, name) = address(hub, placement);
    hub.api.at(&Resource::of::<Lease>(), namespace, &name).delete_if_present().await
}

/// Its namespace and name. A namespaced owner's dependents must be beside it.
fn address<'a>(hub: &'a Hub, placement: &'a Placement) -> (&'a str, String) {
    let name = format!("leeway-placement-{}", placement.metadata.uid.as_deref().unwrap_or_default());
    (placement.metadata.namespace.as_deref().unwrap_or(&hub.namespace), name)
}
