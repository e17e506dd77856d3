//! Adds up what each Shadow policy would change, over all placements.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use leeway_api::placement::PlacementId;
use leeway_api::policy::{ShadowSample, ShadowStatus};
use leeway_engine::work::Shadowed;
use parking_lot::Mutex;

const SAMPLES: usize = 10;

/// What one policy would change through one placement.
#[derive(Clone, Default, PartialEq)]
pub struct Tally {
    objects: usize,
    clusters: BTreeSet<String>,
    samples: BTreeSet<ShadowSample>,
}

impl Tally {
    pub fn add(&mut self, cluster: &str, shadowed: &Shadowed) {
        self.merge(shadowed.objects, [cluster.to_owned()], shadowed.samples.iter().cloned());
    }

    fn merge(
        &mut self,
        objects: usize,
        clusters: impl IntoIterator<Item = String>,
        samples: impl Iterator<Item = ShadowSample>,
    ) {
        self.objects += objects;
        self.clusters.extend(clusters);
        self.samples.extend(samples);
        while self.samples.len() > SAMPLES {
            self.samples.pop_last();
        }
    }
}

/// By policy.
pub type Tallies = BTreeMap<String, Tally>;

#[derive(Default)]
pub struct Shadows(Mutex<HashMap<PlacementId, Tallies>>);

impl Shadows {
    /// Returns the policies whose totals may have changed.
    pub fn set(&self, placement: &PlacementId, tallies: Tallies) -> Vec<String> {
        let mut all = self.0.lock();
        let before = all.remove(placement).unwrap_or_default();
        let changed = before
            .keys()
            .chain(tallies.keys())
            .filter(|name| before.get(*name) != tallies.get(*name))
            .cloned()
            .collect();
        all.extend((!tallies.is_empty()).then(|| (placement.clone(), tallies)));
        changed
    }

    pub fn status_of(&self, policy: &str) -> ShadowStatus {
        let mut total = Tally::default();
        for tally in self.0.lock().values().filter_map(|tallies| tallies.get(policy)) {
            total.merge(tally.objects, tally.clusters.iter().cloned(), tally.samples.iter().cloned());
        }
        ShadowStatus {
            objects: total.objects as i64,
            clusters: total.clusters.len() as i64,
            samples: total.samples.into_iter().collect(),
        }
    }
}
