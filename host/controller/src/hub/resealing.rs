//! Writes a Work again when its Secrets are in the wrong form: clear, or sealed to a key that has been replaced.
//!
//! What the member is to hold stays the same. So this waits for no rollout, and needs no valid placement.

use std::sync::Arc;

use leeway_api::keys;
use leeway_api::placement::PlacementId;
use leeway_api::work::{Work, WorkSpec};
use leeway_engine::sealing::{Sealer, needs_resealing};
use leeway_engine::work::{Format, WorkView};

use super::Hub;
use crate::queue::ALL;
use crate::server::Error;

const WORKERS: usize = 8;

/// Never returns.
pub async fn run(hub: &Arc<Hub>) {
    let queue = &hub.works.resealing;
    let mut keys = hub.keys.subscribe();
    let follow_keys = async {
        while keys.changed().await.is_ok() {
            queue.wake(ALL.into());
        }
    };
    tokio::join!(queue.run(WORKERS, |member| reconcile(hub.clone(), member)), follow_keys);
}

async fn reconcile(hub: Arc<Hub>, name: String) -> Result<(), Error> {
    let works = &hub.works.cache;
    hub.members.ready().await?;
    works.ready().await?;
    for placements in &hub.placements {
        placements.ready().await?;
    }
    if name == ALL {
        hub.members.all().iter().for_each(|member| hub.works.resealing.wake(member.name().to_owned()));
        return Ok(());
    }
    let Some(member) = hub.members.get("", &name).filter(|member| !member.is_leaving()) else { return Ok(()) };
    let ring = hub.keys.ring();
    let sealer = Sealer { hub: ring.current(), cluster: &name, protection: member.protection() };
    let mut due = works.in_namespace(&keys::fleet::member_namespace(&name));
    due.retain(|work| needs_resealing(work, sealer.protection, ring.current().id()) && is_ours(&hub, work));

    let mut result = Ok(());
    for work in due {
        let spec = WorkSpec {
            apply_strategy: Some(work.strategy.clone()),
            report_back_strategy: work.report_back.clone(),
            ..WorkSpec::default()
        };
        let unsealed = Work { metadata: work.metadata_for_resealing(), spec, status: None };
        let write = async {
            let sealed = crate::work::seal(unsealed, &work.objects, &sealer)?;
            hub.api.at(works.resource(), work.namespace(), work.name()).replace(&sealed).await
        };
        // One Work that is refused must not keep the others clear.
        result = result.and(write.await.map(|raw| works.observe(&raw)));
    }
    result
}

/// Whether a Leeway hub wrote it, or a stock hub did for a placement that is still there. A user's own is left alone.
fn is_ours(hub: &Hub, work: &WorkView) -> bool {
    let is_its_placement = |id: &PlacementId| work.belongs_to(id) && hub.placement(id).is_some();
    work.orders.format != Format::Stock || work.placement.as_ref().is_some_and(is_its_placement)
}
