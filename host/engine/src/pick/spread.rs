//! Topology spread: how picking one more cluster would change the balance between the values of a label.

use std::cmp::Reverse;
use std::collections::HashMap;

use leeway_api::placement::{PlacementPolicy, SpreadConstraint, WhenUnsatisfiable};

use super::{Candidate, Rejection};

/// KubeFleet's, for passing `maxSkew` under `ScheduleAnyway`.
const PENALTY: i64 = -1000;

/// Clusters go by their index among the qualified. Only those make a domain, so that one which can never be picked from
/// does not cap the others.
pub struct Spread<'a>(Vec<Topology<'a>>);

/// The greater is the better pick.
#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub struct Rank {
    /// A cluster outside every domain spreads nothing, and so ranks last.
    missing_labels: Reverse<usize>,
    pub score: i64,
    /// Of two that leave the skew as it is, the one in the emptier domain brings it nearer to shrinking.
    crowding: Reverse<usize>,
}

struct Topology<'a> {
    constraint: &'a SpreadConstraint,
    /// For each cluster.
    domains: Vec<Option<usize>>,
    /// For each domain.
    picks: Vec<usize>,
    fewest: usize,
    most: usize,
    /// How many domains have the fewest.
    emptiest: usize,
}

impl<'a> Spread<'a> {
    pub fn new(policy: &'a PlacementPolicy, qualified: &[&Candidate]) -> Self {
        Self(policy.topology_spread_constraints.iter().map(|constraint| Topology::new(constraint, qualified)).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn check(&self, cluster: usize) -> Result<(), Rejection> {
        let mut binding =
            self.0.iter().filter(|it| it.constraint.when_unsatisfiable == WhenUnsatisfiable::DoNotSchedule);
        let passed = binding.find(|topology| topology.passes_max_skew(cluster));
        passed.map_or(Ok(()), |topology| Err(Rejection::Skew(topology.constraint.topology_key.clone())))
    }

    pub fn rank(&self, cluster: usize) -> Rank {
        let mut rank = Rank { missing_labels: Reverse(0), score: 0, crowding: Reverse(0) };
        for topology in &self.0 {
            let Some(picks) = topology.picks_beside(cluster) else {
                rank.missing_labels.0 += 1;
                continue;
            };
            rank.score += if topology.passes_max_skew(cluster) { PENALTY } else { -topology.skew_change(picks) };
            rank.crowding.0 += picks;
        }
        rank
    }

    pub fn add(&mut self, cluster: usize) {
        self.0.iter_mut().for_each(|topology| topology.add(cluster));
    }
}

impl<'a> Topology<'a> {
    fn new(constraint: &'a SpreadConstraint, qualified: &[&Candidate]) -> Self {
        let mut numbers: HashMap<&str, usize> = HashMap::new();
        let mut domains = Vec::new();
        for candidate in qualified {
            let next = numbers.len();
            let value = candidate.cluster.labels.get(&constraint.topology_key);
            domains.push(value.map(|value| *numbers.entry(value).or_insert(next)));
        }
        Self { constraint, domains, picks: vec![0; numbers.len()], fewest: 0, most: 0, emptiest: numbers.len() }
    }

    /// How many are picked in the cluster's domain. None if it lacks the label.
    fn picks_beside(&self, cluster: usize) -> Option<usize> {
        Some(self.picks[self.domains[cluster]?])
    }

    /// What one more pick does to the skew, in a domain that has so many.
    fn skew_change(&self, picks: usize) -> i64 {
        i64::from(picks == self.most) - i64::from(picks == self.fewest && self.emptiest == 1)
    }

    /// As in Kubernetes, it is the cluster's own domain that must stay within `maxSkew` of the emptiest. So a spread
    /// that has become uneven, as when a member left, can be made even again.
    fn passes_max_skew(&self, cluster: usize) -> bool {
        let max_skew = self.constraint.max_skew.unsigned_abs() as usize;
        self.picks_beside(cluster).is_some_and(|picks| picks + 1 - self.fewest > max_skew)
    }

    fn add(&mut self, cluster: usize) {
        let Some(domain) = self.domains[cluster] else { return };
        self.picks[domain] += 1;
        self.most = self.most.max(self.picks[domain]);
        self.fewest = self.picks.iter().copied().min().unwrap_or(0);
        self.emptiest = self.picks.iter().filter(|picks| **picks == self.fewest).count();
    }
}
