//! What the preferred terms of a policy make of each cluster.

use kube::core::{Selector, SelectorExt};
use leeway_api::placement::{PlacementPolicy, Preference};
use leeway_api::selector::{PropertySorter, SortOrder};

use super::Candidate;
use super::filter::reading;

/// The affinity score of each. Only the qualified set a sorter's range, so that no other cluster can flatten it.
pub fn of_each(policy: &PlacementPolicy, qualified: &[&Candidate]) -> Vec<i64> {
    let mut scores = vec![0; qualified.len()];
    for Preference { weight, preference } in policy.preferred() {
        let Ok(labels) = Selector::try_from(preference.label_selector.clone().unwrap_or_default()) else { continue };
        let shares = match &preference.property_sorter {
            Some(sorter) => shares(sorter, qualified),
            None => vec![1.0; qualified.len()],
        };
        for ((score, share), candidate) in scores.iter_mut().zip(shares).zip(qualified) {
            if labels.matches(&candidate.cluster.labels) {
                *score += (f64::from(*weight) * share).round() as i64;
            }
        }
    }
    scores
}

/// From 0 to 1 for each. It is 0 with no reading, and for all if their readings are equal.
fn shares(sorter: &PropertySorter, qualified: &[&Candidate]) -> Vec<f64> {
    let readings: Vec<Option<f64>> =
        qualified.iter().map(|candidate| Some(reading(candidate.member, &sorter.name)?.as_f64())).collect();
    let least = readings.iter().flatten().copied().fold(f64::INFINITY, f64::min);
    let most = readings.iter().flatten().copied().fold(f64::NEG_INFINITY, f64::max);
    let share = |reading: Option<f64>| match (reading.filter(|_| least < most), sorter.sort_order) {
        (None, _) => 0.0,
        (Some(reading), SortOrder::Descending) => (reading - least) / (most - least),
        (Some(reading), SortOrder::Ascending) => 1.0 - (reading - least) / (most - least),
    };
    readings.into_iter().map(share).collect()
}
