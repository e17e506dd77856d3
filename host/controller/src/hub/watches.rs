//! Watches what users write for the hub, and the schedules, and wakes the placements that each change concerns.

use std::sync::Arc;

use kube::api::ObjectMeta;
use leeway_api::overrides::{Override, OverrideId};
use leeway_api::placement::{Placement, PlacementSpec};
use leeway_api::schedule::PlacementSchedule;
use leeway_engine::render::targeting;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::wake::Waker;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};

pub fn placements<K: kube::Resource<DynamicType = ()>>(api: &Api, waker: &Arc<Waker>) -> Cache<Placement> {
    let read = |raw: &Raw| read_placement(raw).map(Some);
    let waker = waker.clone();
    Cache::start(api, Scope::all(Resource::of::<K>()), read, move |event| match event {
        Event::Changed { old, new, .. } => waker.placement_changed(old.map(Arc::as_ref), new.map(Arc::as_ref)),
        Event::Listed => waker.wake_all(),
        Event::Failed => {}
    })
}

/// A schema allows more than the types do, such as a `maxUnavailable` of 2⁴⁰. Such a placement still gets a status, and
/// can be deleted.
pub fn read_placement(raw: &Raw) -> Result<Placement, Error> {
    #[derive(Deserialize)]
    struct Loose {
        metadata: ObjectMeta,
        #[serde(default)]
        spec: Value,
        #[serde(default)]
        status: Value,
    }
    let mut placement = raw.parse().or_else(|_| {
        let Loose { metadata, spec, status } = raw.parse()?;
        let (spec, unreadable) = match serde_path_to_error::deserialize(spec) {
            Ok(spec) => (spec, None),
            Err(error) => (PlacementSpec::default(), Some(error.to_string())),
        };
        Ok(Placement { metadata, spec, status: serde_json::from_value(status).unwrap_or_default(), unreadable })
    })?;
    placement.metadata.managed_fields = None;
    placement.status.share_conditions();
    Ok(placement)
}

/// `snapshots` is woken with each override that changes.
pub fn overrides<K>(api: &Api, waker: &Arc<Waker>, snapshots: &Arc<Queue<OverrideId>>) -> Cache<Override>
where
    K: kube::Resource<DynamicType = ()> + DeserializeOwned + Into<Override>,
{
    let read = |raw: &Raw| {
        let given: K = raw.parse()?;
        Ok(given.meta().deletion_timestamp.is_none().then(|| given.into()))
    };
    let (waker, snapshots) = (waker.clone(), snapshots.clone());
    Cache::start(api, Scope::all(Resource::of::<K>()), read, move |event: Event<Override>| match event {
        Event::Changed { old, new, .. } if old != new => {
            waker.wake_those(|id| old.iter().chain(&new).any(|given| targeting::fits_placement(given, Some(id))));
            old.iter().chain(&new).for_each(|given| snapshots.wake(given.id.clone()));
        }
        Event::Listed => waker.wake_all(),
        Event::Changed { .. } | Event::Failed => {}
    })
}

pub fn schedules(api: &Api, waker: &Arc<Waker>) -> Cache<PlacementSchedule> {
    let read = |raw: &Raw| {
        let mut schedule: PlacementSchedule = raw.parse()?;
        schedule.metadata.managed_fields = None;
        Ok(Some(schedule))
    };
    let waker = waker.clone();
    let scope = Scope::all(Resource::of::<PlacementSchedule>());
    Cache::start(api, scope, read, move |event: Event<PlacementSchedule>| match event {
        // Any other change is the hub's own.
        Event::Changed { old: Some(schedule), new: None, .. }
        | Event::Changed { new: Some(schedule), missed: true, .. } => {
            waker.wake(&schedule.spec.placement);
        }
        Event::Listed => waker.wake_all(),
        Event::Changed { .. } | Event::Failed => {}
    })
}
