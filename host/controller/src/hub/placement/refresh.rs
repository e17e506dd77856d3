//! Brings the caches that a placement is planned from up to the present. Each has a watch of its own, so without this
//! a run, a question or an object could be seen before the edit that came first.

use std::sync::Arc;

use futures::future::try_join_all;
use leeway_api::overrides::Override;
use leeway_api::placement::PlacementId;
use leeway_engine::{controls, plan};

use super::{Observed, descriptors, overrides_of, unreadable_overrides};
use crate::hub::Hub;
use crate::server::Error;

/// Does nothing unless the planner needs it. The result says which requests the caches are now newer than.
pub async fn catch_up(hub: &Hub, id: &PlacementId) -> Option<Requests> {
    let (placement, runs) = (hub.placement(id)?, hub.staged_like(id).runs(id));
    if !plan::needs_refresh(&placement, hub.schedule(id).as_deref().map(|schedule| &schedule.spec), &runs) {
        return None;
    }
    let requests = Requests::of(hub, id);
    let namespace = id.scope();
    let caught_up = async {
        hub.placements_like(id).catch_up(&hub.api, namespace).await?;
        hub.overrides[1].catch_up(&hub.api, namespace).await?;
        hub.overrides[0].catch_up(&hub.api, "").await?;
        hub.members.catch_up(&hub.api, "").await?;
        if id.namespace.is_some() {
            hub.confinements.cache.catch_up(&hub.api, "").await?;
        }
        hub.staged_like(id).catch_up(id).await?;
        hub.policies.catch_up(id).await?;
        let placement = hub.placement(id).ok_or(Error::Stale)?;
        hub.sources.catch_up(id, &placement.spec.resource_selectors).await
    };
    // The planner asks again until it has had its answer.
    caught_up.await.inspect_err(|error| tracing::debug!(%error, "the caches have not caught up")).ok()?;
    Some(requests)
}

/// Fails unless what was observed has every override, policy and confinement that was written before its objects.
pub async fn confirm_restrictions(hub: &Hub, id: &PlacementId, observed: &Observed) -> Result<(), Error> {
    let namespaces = hub.sources.namespaces_to_list(id);
    let confinements = id.namespace.iter().map(|_| hub.confinements.cache.catch_up(&hub.api, ""));
    tokio::try_join!(
        hub.overrides[0].catch_up(&hub.api, ""),
        try_join_all(namespaces.iter().map(|namespace| hub.overrides[1].catch_up(&hub.api, namespace))),
        hub.policies.catch_up_with_objects(),
        try_join_all(confinements),
    )?;
    // An override of another namespace cannot reach these objects, and its edits must not hold them up.
    let versions = |overrides: &[Arc<Override>]| -> Vec<_> {
        let is_listed = |name: &String| namespaces.contains("") || namespaces.contains(name);
        let reaching = overrides.iter().filter(|given| given.id.namespace.as_ref().is_none_or(is_listed));
        reaching.map(|given| (given.id.clone(), given.hash.clone())).collect()
    };
    let is_current = versions(&overrides_of(hub, id).0) == versions(&observed.overrides)
        && unreadable_overrides(hub) == observed.unreadable_overrides
        && hub.policies.chain(id).is_some_and(|chain| descriptors(&chain) == observed.policies)
        && hub.confinements.of(id) == observed.confinement;
    if is_current { Ok(()) } else { Err(Error::Stale) }
}

/// What users have asked of a placement: its last refresh, and its runs by UID.
#[derive(PartialEq)]
pub struct Requests(u64, Vec<String>);

impl Requests {
    pub fn of(hub: &Hub, id: &PlacementId) -> Self {
        let refresh = hub.placement(id).map_or(0, |placement| controls::refresh(&placement));
        Self(refresh, hub.staged_like(id).runs(id).iter().map(|run| run.uid().to_owned()).collect())
    }
}
