//! Takes data out of the garbage collector's reach, where version 0.1 or a stock agent gave it an owner reference.
//!
//! A reconcile does the same for the objects that it writes. This also reaches those that are held, that are only reported
//! on, or whose Work is gone.

use std::collections::BTreeSet;

use kube::ResourceExt;
use leeway_api::work::AppliedWork;
use leeway_api::{ObjectId, keys};
use leeway_engine::ownership::{self, Owner};
use leeway_engine::removal::Found;
use serde_json::json;

use super::connection::Connection;
use super::reader::Reader;
use super::write::conditional;
use crate::queue::backoff;
use crate::server::{Error, Raw, Resource};

/// Returns once every AppliedWork for a Work in `works_namespace` is done.
pub async fn run(member: &Connection, works_namespace: &str) {
    for failures in 0.. {
        match detach_all(member, works_namespace).await {
            Ok(()) => return,
            Err(Error::Stale) => {}
            Err(error) => tracing::warn!(%error, "could not yet take the owner references off placed data"),
        }
        tokio::time::sleep(backoff(failures)).await;
    }
}

async fn detach_all(member: &Connection, works_namespace: &str) -> Result<(), Error> {
    member.verify().await?;
    let listed = member.api.at(&Resource::of::<AppliedWork>(), "", "").list().await?;
    let mut pending = listed.iter().map(Raw::parse).collect::<Result<Vec<AppliedWork>, _>>()?;
    pending
        .retain(|it| it.spec.work_namespace == works_namespace && !it.annotations().contains_key(keys::DATA_DETACHED));
    if pending.is_empty() {
        return Ok(());
    }
    let data = Reader { api: &member.api, catalog: &member.catalog }.data("").await?;
    let mut outcome = Ok(());
    for applied in &pending {
        outcome = detach(member, applied, &data).await.and(outcome);
    }
    outcome
}

async fn detach(member: &Connection, applied: &AppliedWork, data: &[Found]) -> Result<(), Error> {
    let owner = Owner { name: applied.name_any(), uid: applied.uid().unwrap_or_default() };
    let listed = applied.status.iter().flat_map(|status| &status.applied_resources).map(|entry| entry.identifier.id());
    // A user's copy of a placed claim has the reference too, and is in no list.
    let copies =
        data.iter().filter(|found| found.owners.iter().any(|it| it.uid == owner.uid)).map(|found| found.id.clone());
    let ids: BTreeSet<ObjectId> = listed.filter(|id| ownership::is_detached_kind(&id.kind)).chain(copies).collect();
    let (ids, reader) = (Vec::from_iter(ids), Reader { api: &member.api, catalog: &member.catalog });
    for (id, found) in ids.iter().zip(reader.objects(&ids).await) {
        let Some((served, live)) = found? else { continue };
        if let Some(patch) = ownership::detach(&live, &owner) {
            member.api.at(&served.resource, &id.namespace, &id.name).merge(&conditional(patch, Some(&live))).await?;
        }
    }
    let done = json!({"metadata": {"uid": owner.uid, "annotations": {keys::DATA_DETACHED: "true"}}});
    member.api.at(&Resource::of::<AppliedWork>(), "", &owner.name).merge(&done).await.map(drop)
}
