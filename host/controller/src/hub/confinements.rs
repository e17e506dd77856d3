//! Watches the PlacementConfinements.

use std::sync::Arc;

use leeway_api::confinement::PlacementConfinement;
use leeway_api::placement::PlacementId;
use leeway_engine::confinement::Confinement;

use super::wake::Waker;
use crate::server::cache::{Cache, Event, Scope, Slot};
use crate::server::{Api, Raw, Resource};

pub struct Confinements {
    pub cache: Cache<PlacementConfinement>,
}

impl Confinements {
    pub fn watch(api: &Api, waker: &Arc<Waker>) -> Self {
        let waker = waker.clone();
        let wake = move |event: Event<PlacementConfinement>| match event {
            Event::Changed { key: (_, name), .. } => waker.wake_those(|id| id.namespace.as_ref() == Some(name)),
            Event::Listed => waker.wake_all(),
            Event::Failed => {}
        };
        let scope = Scope::all(Resource::of::<PlacementConfinement>());
        Self { cache: Cache::start(api, scope, |raw: &Raw| raw.parse().map(Some), wake) }
    }

    pub fn of(&self, id: &PlacementId) -> Result<Confinement, String> {
        match id.namespace.as_ref().and_then(|namespace| self.cache.slot("", namespace)) {
            None => Ok(Confinement::default()),
            Some(Slot::Kept(given)) => Confinement::of(&given),
            Some(Slot::Skipped | Slot::Unreadable) => Err(Confinement::problem(id.scope(), "it cannot be read")),
        }
    }
}
