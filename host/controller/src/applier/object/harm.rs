//! Reads the other objects on the member whose data a write could destroy.

use k8s_openapi::api::core::v1::Pod;
use leeway_api::keys;
use leeway_engine::judge::Case;
use leeway_engine::judge::harm::{self, SchemaChange};
use leeway_sandbox::answer::Action;

use crate::server::{Api, Error, Raw, Resource};

/// How the write would lose their data, if it would.
pub async fn to_others(api: &Api, case: Case<'_>, action: &Action) -> Result<Option<String>, Error> {
    if harm::may_condemn_pods(case, action) {
        let pods = api.at(&Resource::of::<Pod>(), &case.wanted.id.namespace, "").list_metadata("").await?;
        return Ok(harm::to_pods(case, action, &pods.iter().map(Raw::name).collect::<Vec<_>>()));
    }
    let Some(change) = SchemaChange::of(case, action) else { return Ok(None) };
    let resource = Resource { kind: change.kind.clone(), version: change.version.into(), plural: change.plural.into() };
    // The hub can bring back what Leeway placed.
    let foreign = match api.at(&resource, "", "").list_labelled(&format!("!{}", keys::MANAGED)).await {
        // A CRD that was never established has no objects.
        Err(Error::NotFound(_)) => Vec::new(),
        listed => listed?,
    };
    for raw in foreign {
        if let Some(harm) = change.harm_to(&raw.to_value(&resource)?) {
            return Ok(Some(harm));
        }
    }
    Ok(None)
}
