//! Serves the fleet's gauges from the hub's caches, so a scrape makes no request and a deleted object leaves no series.

use std::sync::Arc;

use jiff::Timestamp;
use leeway_api::placement::Placement;
use leeway_engine::summary::gauges::{self, Delivery, Fleet};

use super::Hub;
use crate::server::cache::{Cache, Key};
use crate::telemetry::fleet::{self, Published};

/// The gauges are served until the result is dropped.
pub fn publish(hub: Arc<Hub>) -> Published {
    fleet::publish(move || gauges::samples(snapshot(&hub).as_ref(), Timestamp::now()))
}

fn snapshot(hub: &Hub) -> Option<Fleet> {
    let policies = &hub.policies.objects;
    if !hub.is_current() || !policies.is_current() {
        return None;
    }
    let delivery = |placement: Arc<Placement>| {
        let id = placement.id();
        Delivery { schedule: hub.schedule(&id), works: hub.works.of(&id), placement }
    };
    let names = |keys: Vec<Key>| keys.into_iter().map(|(_, name)| name).collect();
    Some(Fleet {
        placements: hub.placements.iter().flat_map(Cache::all).map(delivery).collect(),
        members: hub.members.all(),
        policies: policies.all(),
        unreadable_members: names(hub.members.unreadable()),
        unreadable_policies: names(policies.unreadable()),
    })
}
