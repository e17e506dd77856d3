//! How many bytes each ResourcePlacement takes of something. Those of one namespace share a budget, or a tenant could
//! multiply its own.

use std::collections::HashMap;

use leeway_api::placement::PlacementId;
use parking_lot::Mutex;

/// By namespace, and then by name.
#[derive(Default)]
pub struct Shares(Mutex<HashMap<String, HashMap<String, usize>>>);

impl Shares {
    pub fn set(&self, id: &PlacementId, bytes: usize) {
        self.claim(id, bytes, usize::MAX);
    }

    /// Sets the placement's share, unless that takes its namespace past the limit. One that does not grow always fits.
    pub fn claim(&self, id: &PlacementId, bytes: usize, limit: usize) -> bool {
        let Some(namespace) = &id.namespace else { return true };
        let mut all = self.0.lock();
        let in_namespace = all.entry(namespace.clone()).or_default();
        let own = in_namespace.get(&id.name).copied().unwrap_or(0);
        let fits = bytes <= own || in_namespace.values().sum::<usize>() - own + bytes <= limit;
        if fits {
            in_namespace.insert(id.name.clone(), bytes);
        }
        in_namespace.retain(|_, bytes| *bytes > 0);
        if in_namespace.is_empty() {
            all.remove(namespace);
        }
        fits
    }

    /// The sum for the other placements in its namespace.
    pub fn of_neighbours(&self, id: &PlacementId) -> usize {
        let all = self.0.lock();
        let in_namespace = id.namespace.as_ref().and_then(|namespace| all.get(namespace));
        in_namespace.into_iter().flatten().filter(|(name, _)| **name != id.name).map(|(_, bytes)| bytes).sum()
    }

    /// How many placements in its namespace have a share.
    pub fn count(&self, id: &PlacementId) -> usize {
        id.namespace.as_ref().and_then(|namespace| self.0.lock().get(namespace).map(HashMap::len)).unwrap_or(0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_placements_of_one_namespace_share_its_limit() {
        let id = |namespace: &str, name: &str| PlacementId { namespace: Some(namespace.into()), name: name.into() };
        let shares = Shares::default();
        assert!(shares.claim(&id("a", "one"), 6, 10) && shares.claim(&id("b", "one"), 10, 10));
        assert!(!shares.claim(&id("a", "two"), 5, 10));
        assert!(shares.claim(&id("a", "one"), 5, 10) && shares.claim(&id("a", "two"), 5, 10));
        assert_eq!((shares.of_neighbours(&id("a", "one")), shares.count(&id("a", "one"))), (5, 2));
    }
}
