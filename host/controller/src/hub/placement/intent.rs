//! Finds out whether the user who deleted a placement meant its objects to go too.
//!
//! `--cascade=orphan` shows only as a finalizer, which the garbage collector takes off within moments. But first it takes
//! the placement's owner reference off each dependent. So each placement gets a dependent as a lasting witness: an
//! empty Lease, since no placement selects one.

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::ResourceExt;
use kube::api::ObjectMeta;
use leeway_api::{Kind, keys};
use leeway_engine::removal::Reason;
use tokio::time::Instant;

use super::Pass;
use crate::hub::sources::Definition;
use crate::server::{Error, Raw, Resource};

#[derive(Default)]
pub struct Evidence {
    /// The UID of the placement that the rest is about.
    uid: Option<String>,
    has_witness: bool,
    deletion_seen_at: Option<Instant>,
    was_orphaned: bool,
}

impl Pass<'_> {
    /// Gives the placement its witness.
    pub(super) async fn prepare_for_deletion(&self, evidence: &mut Evidence) -> Result<(), Error> {
        self.forget_earlier_placement(evidence);
        if evidence.has_witness {
            return Ok(());
        }
        let owner = OwnerReference {
            api_version: self.hub.placements_like(self.id).resource().api_version(),
            kind: self.id.kind().into(),
            name: self.id.name.clone(),
            uid: self.placement.metadata.uid.clone().unwrap_or_default(),
            ..OwnerReference::default()
        };
        let (namespace, name) = self.witness();
        let metadata = ObjectMeta {
            namespace: Some(namespace.into()),
            name: Some(name),
            owner_references: Some(vec![owner]),
            ..ObjectMeta::default()
        };
        match self.hub.api.ensure(&Lease { metadata, spec: None }).await {
            Ok(_) => {}
            Err(error @ Error::Forbidden(_)) => {
                tracing::warn!(placement = %self.id, %error, "a deletion with --cascade=orphan may go unnoticed");
            }
            Err(error) => return Err(error),
        }
        evidence.has_witness = true;
        Ok(())
    }

    /// Why a deleted placement's objects leave. None while a placement that replaces it may still be on its way.
    pub(super) async fn deletion_reason(&self, evidence: &mut Evidence) -> Result<Option<Reason>, Error> {
        self.forget_earlier_placement(evidence);
        evidence.was_orphaned |=
            self.placement.metadata.finalizers.iter().flatten().any(|it| it == keys::ORPHAN_FINALIZER);
        let witness = self.read_witness().await?.map(|raw| raw.parse::<Lease>()).transpose()?;
        evidence.was_orphaned |= witness.as_ref().is_some_and(|witness| witness.owner_references().is_empty());
        if !self.is_quiet_since(Some(*evidence.deletion_seen_at.get_or_insert_with(Instant::now))) {
            return Ok(None);
        }
        // The witness goes in a foreground deletion, and with its namespace. If that was before this process saw the
        // placement, or there never was a witness, nothing tells what the user meant.
        let is_in_doubt = witness.is_none() && !evidence.has_witness;
        let definition = Definition::read(&self.hub.api, self.hub.placements_like(self.id).resource()).await?;
        Ok(Some(if evidence.was_orphaned || self.placement.spec.strategy().abandons() {
            Reason::Abandoned
        } else if is_in_doubt || definition.is_none_or(|crd| crd.is_deleted) || self.goes_with_a_crd().await? {
            Reason::Unrequested
        } else {
            Reason::PlacementDeleted
        }))
    }

    /// Whether the garbage collector takes the placement, or its Namespace, because an owner's CRD was deleted.
    pub(super) async fn goes_with_a_crd(&self) -> Result<bool, Error> {
        let mut owners = self.placement.metadata.owner_references.clone().unwrap_or_default();
        if let Some(name) = &self.id.namespace
            && let Some(home) = self.hub.api.at(&Resource::of::<Namespace>(), "", name).get().await?
        {
            owners.extend_from_slice(home.parse::<Namespace>()?.owner_references());
        }
        Ok(owners.iter().any(|owner| self.hub.sources.has_lost_crd(&Kind::of(&owner.api_version, &owner.kind))))
    }

    pub(super) async fn discard_witness(&self) -> Result<(), Error> {
        let Some(witness) = self.read_witness().await? else { return Ok(()) };
        self.hub.api.at(&Resource::of::<Lease>(), witness.namespace(), witness.name()).delete(witness.uid(), None).await
    }

    async fn read_witness(&self) -> Result<Option<Raw>, Error> {
        let (namespace, name) = self.witness();
        self.hub.api.at(&Resource::of::<Lease>(), namespace, &name).get().await
    }

    /// Its namespace and name. A namespaced owner's dependents must be beside it.
    fn witness(&self) -> (&str, String) {
        let name = format!("leeway-placement-{}", self.placement.metadata.uid.as_deref().unwrap_or_default());
        (self.id.namespace.as_deref().unwrap_or(&self.hub.namespace), name)
    }

    fn forget_earlier_placement(&self, evidence: &mut Evidence) {
        if evidence.uid != self.placement.metadata.uid {
            *evidence = Evidence { uid: self.placement.metadata.uid.clone(), ..Evidence::default() };
        }
    }
}
