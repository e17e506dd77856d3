//! What a member would lose if the hub came to hold the input and no more.

use std::collections::HashSet;

use anyhow::Result;
use leeway_api::{ObjectId, keys};
use leeway_controller::Inspector;
use leeway_controller::server::Error;
use leeway_engine::judge::Judge;
use leeway_engine::removal::guard::{self, Change, History};
use leeway_engine::removal::{Leaving, Outcome, Reason, Request, Step};
use leeway_engine::{Cluster, Object, pack, volumes};
use serde::Serialize;
use serde_json::Value;

use crate::input::Warnings;
use crate::preview::{self, Deliveries, Preview, Route};

pub struct Removal {
    pub id: ObjectId,
    pub action: Action,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Delete,
    Release,
    Hold,
}

/// For each placement of the input, in the order in which its applier would go about it.
pub async fn find(
    inspector: &Inspector,
    preview: &Preview,
    cluster: &Cluster,
    deliveries: &Deliveries<'_>,
    warnings: &Warnings,
) -> Result<Vec<Removal>> {
    let placed = match inspector.placed().await {
        Err(Error::Forbidden(refusal)) => {
            warnings.add(format_args!("removals are not shown: {refusal}"));
            return Ok(Vec::new());
        }
        placed => placed?,
    };
    let wanted: Vec<&ObjectId> = preview::objects(deliveries).map(Object::id).collect();
    let is_wanted: HashSet<&ObjectId> = wanted.iter().copied().collect();
    let mut removals = Vec::new();
    for route in preview.routes.iter().filter(|route| !route.strategy.only_reports()) {
        let Some(placement) = &route.placement else { continue };
        let its_works = placed.iter().filter(|(work, _)| pack::is_work_of(placement, work));
        let (staying, unwanted): (Vec<ObjectId>, Vec<ObjectId>) =
            its_works.flat_map(|(_, ids)| ids.clone()).partition(|id| is_wanted.contains(id));
        let is_picked = deliveries.iter().any(|(other, _)| other.placement == route.placement);
        let examine = |id: &ObjectId, live: Value| {
            let ownership = super::ownership(Some(placement), &live);
            let request = request(route, cluster, is_picked, id, &live);
            ownership.ours.then(|| Leaving { id: id.clone(), live, ownership, request })
        };
        let judge = Judge {
            chain: &preview.chain,
            placement: Some(placement),
            cluster: &cluster.for_applier(),
            strategy: &route.strategy,
            now: leeway_api::condition::unix_now(),
        };
        let steps = inspector.plan_removal(judge, &unwanted, &wanted, &examine).await?;

        let guarded = steps.iter().filter(|step| !route.byproducts.contains(&step.id));
        let change = Change { removed: guarded.map(|step| (&step.id, "")).collect(), staying: staying.len(), added: 0 };
        let is_mass = guard::check(&change, &History::default(), &route.metadata, jiff::Timestamp::now()).is_err();
        removals.extend(steps.into_iter().map(|step| describe(step, is_mass)));
    }
    Ok(removals)
}

/// Files do not say why an object is missing from them, so this takes the reason that deletes the most.
fn request(route: &Route, cluster: &Cluster, is_picked: bool, id: &ObjectId, live: &Value) -> Request {
    let reason = if !route.confinement.admits(cluster) {
        Reason::Confined
    } else if !is_picked {
        Reason::PlacementEdited
    } else if route.items.iter().flatten().any(|item| item.object.id() == id) {
        Reason::Dropped
    } else if route.byproducts.contains(id) {
        Reason::Excluded
    } else {
        Reason::Deleted
    };
    let annotation = leeway_api::annotation(&route.metadata, keys::DELETE_VOLUMES);
    Request { deletes_volumes: annotation == Some("true") || volumes::allows_deletion(live), ..reason.into() }
}

fn describe(Step { id, outcome }: Step, is_mass: bool) -> Removal {
    let (action, reason) = match outcome {
        Outcome::Release(why) => (Action::Release, why),
        Outcome::Hold(why) => (Action::Hold, why),
        Outcome::Terminating(_) => (Action::Delete, "it is terminating already".to_owned()),
        _ if is_mass => (Action::Hold, "so many removals wait for approval, and it would then be deleted".to_owned()),
        _ => (Action::Delete, "it is no longer wanted".to_owned()),
    };
    Removal { id, action, reason }
}
