//! Keeps a pull agent able to read the modules that it was granted, whether or not any placement is being delivered.

use std::sync::Arc;

use super::Registry;
use crate::queue::ALL;
use crate::server::Error;

pub async fn reconcile(registry: Arc<Registry>, member: String) -> Result<(), Error> {
    if member == ALL {
        registry.members.ready().await?;
        registry.members.all().iter().for_each(|member| registry.access.wake(member.name().to_owned()));
        return Ok(());
    }
    // One module that is missing must not keep the others from the agent.
    let mut result = Ok(());
    for digest in registry.grants.review(&member).await? {
        result = result.and(offer(&registry, &member, &digest, None).await);
    }
    result
}

/// Leads the member's agent to a module that it has been granted. One of version 0.1 needs a copy.
pub async fn offer(registry: &Registry, member: &str, digest: &str, bytes: Option<&[u8]>) -> Result<(), Error> {
    let Some(member) = registry.members.get("", member) else { return Ok(()) };
    let (store, shared, namespace) = (&registry.store, &registry.namespace, member.namespace());
    match bytes {
        _ if member.reads_shared_modules() => store.refer(&namespace, shared, digest).await,
        Some(bytes) => store.keep(&namespace, digest, bytes).await,
        None => store.copy(shared, &namespace, digest).await,
    }
}
