//! The hub's writes to evictions.

use std::sync::Arc;

use leeway_api::eviction::Eviction;
use leeway_api::keys;
use leeway_engine::plan::EvictionOp;

use super::{Conflict, Hub, Ticks};

impl Hub {
    pub fn write_eviction(&mut self, op: &EvictionOp, ticks: &mut Ticks) -> Result<(), Conflict> {
        let seen = subject(op);
        let stored = self.evictions.get_mut(seen.name()).filter(|it| it.uid() == seen.uid()).ok_or(Conflict)?;
        let stored = Arc::make_mut(stored);
        match op {
            EvictionOp::SetStatus(..) if stored.metadata != seen.metadata => return Err(Conflict),
            EvictionOp::SetStatus(_, status) => stored.status = Some(status.clone()),
            EvictionOp::Mark(_) => stored.metadata.annotations = Some([(keys::JUDGED.into(), "true".into())].into()),
        }
        stored.metadata.resource_version = Some(ticks.next().to_string());
        Ok(())
    }

    /// Puts the answer to a write into a cache.
    pub fn observe_eviction(&mut self, op: &EvictionOp, server: &Self) {
        let name = subject(op).name();
        self.evictions.insert(name.to_owned(), server.evictions[name].clone());
    }
}

fn subject(op: &EvictionOp) -> &Eviction {
    match op {
        EvictionOp::SetStatus(eviction, _) | EvictionOp::Mark(eviction) => eviction,
    }
}
