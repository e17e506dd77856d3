//! What becomes of each object that a cluster's Works have and its render lacks.

use std::collections::HashMap;
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::strategy::ApplyStrategy;

use crate::plan::assess::Rollout;
use crate::plan::context::{ClusterView, Context};
use crate::removal::{self, Facts, Reason, Request, key_of};
use crate::revision::{Holds, Revision};
use crate::work::WorkView;
use crate::{Object, volumes};

/// Why an object stays in its Work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kept {
    /// Its namespace failed to render.
    Held,
    /// It has left the selection, and the hub does not yet know why.
    Unconfirmed,
    /// No revision had it, and the hub cannot list its kind.
    Unlisted,
    /// It is part of a mass removal that waits for approval.
    Unapproved,
    /// A later revision has it again.
    Returning,
    /// It should be released, and the member's stock agent would delete it.
    FromStockAgent,
}

pub fn explain(
    rollout: &Rollout,
    cluster: ClusterView,
    revision: &Revision,
    holds: &Holds,
    strategy: &ApplyStrategy,
    leaving: &[(&Arc<WorkView>, &Object)],
) -> (HashMap<ObjectId, Request>, Vec<(ObjectId, Kept)>) {
    let mut removed = HashMap::new();
    let mut kept = Vec::new();
    for (work, object) in leaving {
        let id = object.id();
        let request = if holds.covers(id) { Err(Kept::Held) } else { request_for(rollout, revision, work, id) };
        match request {
            // Nothing is guarded now, so nothing may be deleted if the strategy changes back.
            Ok(request) if cluster.removes_nothing(strategy) => {
                removed.insert(id.clone(), Request { reason: Reason::Unrequested, ..request });
            }
            Ok(request) if stock_agent_would_lose(cluster, object, &request) => {
                kept.push((id.clone(), Kept::FromStockAgent))
            }
            Ok(request) => {
                removed.insert(id.clone(), request);
            }
            Err(why) => kept.push((id.clone(), why)),
        }
    }
    // A stock agent deletes a Namespace or a CRD whatever it holds.
    if !cluster.member.enforces() && !kept.is_empty() {
        let containers = removed.extract_if(|id, _| id.kind.is_container());
        kept.extend(containers.map(|(id, _)| (id, Kept::FromStockAgent)));
    }
    kept.sort_by(|(left, _), (right, _)| left.cmp(right));
    (removed, kept)
}

fn request_for(rollout: &Rollout, revision: &Revision, work: &WorkView, id: &ObjectId) -> Result<Request, Kept> {
    let placed_uid = work.orders.sources.get(&key_of(id)).map(|source| source.uid.clone()).unwrap_or_default();
    let (reason, uid, is_allowed) = if let Some(source) = revision.sources.get(id) {
        (Reason::Dropped, &source.provenance.uid, false)
    } else if let Some(departure) = rollout.departures.get(id) {
        (departure.reason.ok_or(Kept::Unconfirmed)?, &departure.uid, departure.deletes_volumes)
    } else if rollout.latest.revision.sources.contains_key(id) {
        if !(rollout.goal.goes_back && revision.digest == rollout.goal.revision.digest) {
            return Err(Kept::Returning);
        }
        (Reason::RolledBack, &placed_uid, false)
    } else if rollout.context.selection.iter().flat_map(|it| it.unlisted.values()).any(|group| *group == id.kind.group)
    {
        return Err(Kept::Unlisted);
    } else {
        // No revision on record had it, as after a restore, an upgrade, or an edit of the Work.
        (Reason::Unrequested, &placed_uid, false)
    };
    // A cluster that lags may have an earlier object of that name, whose volume nobody gave permission to delete.
    let is_same_object = placed_uid.is_empty() || placed_uid == *uid;
    let deletes_volumes = is_same_object && (is_allowed || rollout.context.deletes_volumes());
    Ok(Request { reason, uid: placed_uid, generation: None, deletes_volumes })
}

/// Whether an agent of version 0.1 must be told to release the object. It deletes volumes, and does not look inside a
/// Namespace or a CRD.
pub fn needs_todays_rules(object: &Object, deletes_volumes: bool) -> bool {
    object.id().kind.is_container() || (is_volume(object) && !deletes_volumes)
}

fn is_volume(object: &Object) -> bool {
    let kind = &object.id().kind;
    kind.is_storage() || (kind.is_stateful_set() && object.to_value().is_ok_and(|it| volumes::is_volume(kind, &it)))
}

/// A stock agent deletes whatever leaves its Works, so what the rules would release has to stay in them.
fn stock_agent_would_lose(cluster: ClusterView, object: &Object, request: &Request) -> bool {
    let facts =
        || Facts { kind: &object.id().kind, created: true, has_other_owners: false, is_volume: is_volume(object) };
    !cluster.member.enforces() && removal::reason_to_keep(facts(), request).is_some()
}

/// What should be released, and would be lost if the cluster's Works were deleted.
pub fn lost_by_stock_agent<'a>(context: &Context, cluster: ClusterView<'a>, reason: Reason) -> Vec<&'a ObjectId> {
    if cluster.member.enforces() {
        return Vec::new();
    }
    let would_lose = |(work, object): &(&Arc<WorkView>, &Object)| {
        let is_allowed = work.orders.sources.get(&key_of(object.id())).is_some_and(|source| source.deletes_volumes);
        let request = Request { deletes_volumes: is_allowed || context.deletes_volumes(), ..reason.into() };
        stock_agent_would_lose(cluster, object, &request)
    };
    cluster.placed().filter(would_lose).map(|(_, object)| object.id()).collect()
}
