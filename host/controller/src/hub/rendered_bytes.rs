//! What each ResourcePlacement's renders take. Those of one namespace share a budget, or a tenant could multiply its own.

use std::collections::HashMap;

use leeway_api::placement::PlacementId;
use parking_lot::Mutex;

/// By namespace, and then by name.
#[derive(Default)]
pub struct RenderedBytes(Mutex<HashMap<String, HashMap<String, usize>>>);

impl RenderedBytes {
    pub fn set(&self, id: &PlacementId, bytes: usize) {
        let Some(namespace) = &id.namespace else { return };
        let mut all = self.0.lock();
        let in_namespace = all.entry(namespace.clone()).or_default();
        in_namespace.insert(id.name.clone(), bytes);
        in_namespace.retain(|_, bytes| *bytes > 0);
        if in_namespace.is_empty() {
            all.remove(namespace);
        }
    }

    /// The sum for the other placements in its namespace.
    pub fn of_neighbours(&self, id: &PlacementId) -> usize {
        let all = self.0.lock();
        let in_namespace = id.namespace.as_ref().and_then(|namespace| all.get(namespace));
        in_namespace.into_iter().flatten().filter(|(name, _)| **name != id.name).map(|(_, bytes)| bytes).sum()
    }
}
