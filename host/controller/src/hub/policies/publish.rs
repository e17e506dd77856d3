//! Puts modules and stored settings where appliers can read them.

use leeway_engine::plan::{ClusterWrites, WorkOp};
use leeway_engine::policy::{Blob, Chain, Policy, PolicyList};

use super::{Registry, access};
use crate::server::Error;

impl Registry {
    /// Stores a blob in the hub's namespace. The module of a version that is not in the `live` chain is there already.
    pub async fn publish(&self, live: &Chain, blob: &Blob) -> Result<(), Error> {
        match blob {
            Blob::Settings { digest, json } => self.store.keep(&self.namespace, digest, json).await,
            Blob::Module { digest } => match holder_of(live, digest) {
                Some(policy) => self.keep_module(policy).await,
                None => Ok(()),
            },
        }
    }

    /// Lets a cluster's applier read what its Works are about to name.
    pub async fn provide(&self, live: &Chain, writes: &ClusterWrites) -> Result<(), Error> {
        let member = &writes.member;
        for blob in &writes.blobs {
            let (Blob::Module { digest } | Blob::Settings { digest, .. }) = blob;
            // A pull agent takes the hub's word for a module, and an old revision's may no longer be trusted.
            if matches!(blob, Blob::Module { .. })
                && let Err(problem) = self.loader.admit_stored(&self.api, &self.namespace, digest).await
            {
                if writes.works.iter().any(|op| introduces(op, digest)) {
                    return Err(Error::Invalid(problem));
                }
                // A Work that names the module already must still get a hold, or a more cautious strategy.
                continue;
            }
            self.publish(live, blob).await?;
            if member.kubeconfig_secret().is_none() {
                self.grants.grant(member.name(), digest).await?;
                access::offer(self, member.name(), digest, holder_of(live, digest).and_then(Policy::bytes)).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn keep_module(&self, policy: &Policy) -> Result<(), Error> {
        let Some(bytes) = policy.bytes() else { return Ok(()) };
        let digest = &policy.version.spec.module;
        self.store.keep(&self.namespace, digest, bytes).await?;
        let signatures: Vec<_> = self.loader.signatures_of(digest).into_values().collect();
        self.store.keep_signatures(&self.namespace, digest, &signatures).await
    }
}

fn holder_of<'a>(live: &'a Chain, digest: &str) -> Option<&'a Policy> {
    live.custom().iter().map(AsRef::as_ref).find(|it| it.bytes().is_some() && it.version.spec.module == digest)
}

/// Whether the write makes a Work name a module that it did not.
fn introduces(op: &WorkOp, digest: &str) -> bool {
    let names_it = |list: &PolicyList| list.versions.iter().any(|version| version.spec.module == digest);
    let (before, marks) = match op {
        WorkOp::Put { existing, marks, .. } => (existing.as_ref(), marks),
        WorkOp::Patch { work, marks } => (Some(work), marks),
        WorkOp::Delete { .. } => return false,
    };
    names_it(&marks.orders.policies) && !before.is_some_and(|work| names_it(&work.orders.policies))
}
