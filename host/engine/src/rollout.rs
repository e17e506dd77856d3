//! The rolling update: which clusters may change now. It keeps no state of its own.

use std::cmp::Reverse;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use leeway_api::strategy::RollingUpdate;

/// A cluster, as a rollout sees it.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    pub change: Change,
    pub health: Health,
    /// The number of the revision that it runs.
    pub revision: Option<i64>,
    /// When it was last given something to run.
    pub since: Option<Timestamp>,
    /// Whether it is picked beyond the number asked for, until a drained cluster has gone.
    pub is_replacement: bool,
}

/// What would have to happen to a cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    None,
    Add,
    /// It has nothing yet, and is to be added once the rollout has succeeded.
    AddLater,
    Update,
    Remove,
}

impl Change {
    fn is_addition(self) -> bool {
        matches!(self, Self::Add | Self::AddLater)
    }
}

/// How the version that a cluster has is doing. Of several Works, the first of these counts.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Health {
    /// Something that was applied is not available.
    Failing,
    /// Not yet reported on, or not yet for long enough.
    Pending,
    /// Something could not be applied. What runs there may well be serving.
    Degraded,
    Ready,
    /// It was out of reach before the change, so it says nothing about that change, and nothing waits for it.
    Away,
}

/// A number, or a percentage of `total` rounded up. None if it is neither.
pub fn resolve(bound: &IntOrString, total: usize) -> Option<usize> {
    match bound {
        IntOrString::Int(number) => usize::try_from(*number).ok(),
        IntOrString::String(text) => match text.strip_suffix('%') {
            Some(percent) => Some((usize::from(percent.parse::<u8>().ok()?) * total).div_ceil(100)),
            None => text.parse().ok(),
        },
    }
}

/// Whether each cluster's change may go ahead. `target` is the number of clusters that the placement asks for.
pub fn admit(clusters: &[Candidate], target: usize, rolling: &RollingUpdate) -> Vec<bool> {
    let mut budget = Budget::new(clusters, target, rolling);
    let mut order: Vec<usize> = (0..clusters.len()).collect();
    order.sort_by_key(|index| turn(&clusters[*index]));
    let mut admitted = vec![false; clusters.len()];
    for index in order {
        admitted[index] = budget.admit(&clusters[index]);
    }
    admitted
}

fn turn(cluster: &Candidate) -> impl Ord + use<> {
    // A fix goes first to the degraded cluster that tried the last version. Of the others the most outdated go first,
    // so that a stream of edits starves none.
    let tried_last = (cluster.health == Health::Degraded).then_some(Reverse((cluster.revision, cluster.since)));
    (cluster.change != Change::Remove, tried_last, cluster.revision)
}

struct Budget {
    /// How many clusters `maxUnavailable` requires to be ready, how many are, and how many of those are to stay.
    required: usize,
    ready: usize,
    ready_and_staying: usize,
    /// How many ready clusters may yet be changed.
    disruptions: usize,
    /// How many degraded clusters may yet be changed while too many are unready.
    repairs: usize,
    additions: usize,
    /// Whether a cluster waits to be added. One that it is to replace must go on serving until then.
    keeps_leavers: bool,
}

impl Budget {
    fn new(clusters: &[Candidate], target: usize, rolling: &RollingUpdate) -> Self {
        let count = |counts: fn(&Candidate) -> bool| clusters.iter().filter(|cluster| counts(cluster)).count();
        let away = count(|it| it.health == Health::Away && it.change != Change::Remove);
        let ready_and_staying = count(|it| it.health == Health::Ready && it.change != Change::Remove);
        let waiting = count(|it| it.change == Change::AddLater);
        let keeps_leavers = waiting > 0;
        let ready = if keeps_leavers { ready_and_staying } else { count(|it| it.health == Health::Ready) };
        let holding = count(|it| it.health != Health::Away && !it.change.is_addition());
        let down = count(|it| match it.health {
            Health::Failing | Health::Pending => !it.change.is_addition(),
            Health::Degraded => it.change == Change::None,
            Health::Ready | Health::Away => false,
        });
        // The clusters that the placement lacks, and those that wait for the rollout, must not hold it up in turn.
        let expected = target.min(clusters.len());
        let max_unavailable = resolve(&rolling.max_unavailable, expected).unwrap_or(0);
        let max_surge = resolve(&rolling.max_surge, target).unwrap_or(0);
        // A replacement is no room for one more cluster to go down.
        let extra = count(|it| it.is_replacement && it.change != Change::Add);
        let required = (expected + extra).saturating_sub(away + waiting).saturating_sub(max_unavailable);
        Self {
            required,
            ready,
            ready_and_staying,
            disruptions: ready.saturating_sub(required),
            repairs: max_unavailable.max(1).saturating_sub(down),
            additions: target.saturating_add(max_surge).saturating_sub(holding),
            keeps_leavers,
        }
    }

    fn admit(&mut self, cluster: &Candidate) -> bool {
        // Clusters that are on their way out must not be the reason that all of their successors change at once.
        let ready = if cluster.change == Change::Remove { self.ready } else { self.ready_and_staying };
        let is_within_bound = ready >= self.required;
        match (cluster.change, cluster.health) {
            (Change::None | Change::AddLater, _) | (Change::Update, Health::Away) => false,
            (Change::Remove, Health::Ready) if self.keeps_leavers => false,
            (Change::Add, _) => spend(&mut self.additions),
            // It is unavailable already, so changing it costs nothing, and may be the fix.
            (_, Health::Failing | Health::Away) => true,
            // It counts as unavailable already. Only when too many do is it unwise to change them all.
            (_, Health::Pending) => is_within_bound,
            (_, Health::Degraded) => is_within_bound || spend(&mut self.repairs),
            (_, Health::Ready) => spend(&mut self.disruptions),
        }
    }
}

fn spend(budget: &mut usize) -> bool {
    let has_room = *budget > 0;
    *budget = budget.saturating_sub(1);
    has_room
}

#[cfg(test)]
mod tests {
    use super::Change::{Add, AddLater, Remove, Update};
    use super::Health::{Away, Degraded, Failing, Pending, Ready};
    use super::*;

    fn admit(clusters: &[(Change, Health)], target: usize, rolling: &RollingUpdate) -> Vec<bool> {
        let candidate = |&(change, health): &(Change, Health)| Candidate {
            change,
            health,
            revision: None,
            since: None,
            is_replacement: false,
        };
        super::admit(&clusters.iter().map(candidate).collect::<Vec<_>>(), target, rolling)
    }

    fn by_default(clusters: &[(Change, Health)]) -> Vec<bool> {
        admit(clusters, clusters.len(), &RollingUpdate::default())
    }

    #[test]
    fn a_cluster_that_is_leaving_lets_no_unready_one_change() {
        let clusters = [(Update, Pending), (Update, Pending), (Remove, Ready)];
        assert_eq!(admit(&clusters, 2, &RollingUpdate::default()), [false; 3]);
    }

    #[test]
    fn a_cluster_that_waits_to_be_added_holds_up_no_update_and_keeps_the_one_that_it_replaces() {
        let admit = |clusters: &[(Change, Health)]| admit(clusters, 2, &RollingUpdate::default());
        assert_eq!(admit(&[(Update, Ready), (AddLater, Pending)]), [true, false]);
        assert_eq!(admit(&[(Change::None, Failing), (AddLater, Pending), (Remove, Ready)]), [false; 3]);
        assert_eq!(admit(&[(Update, Ready), (AddLater, Pending), (Remove, Ready)]), [true, false, false]);
        let two_leave = [(Update, Ready), (Update, Ready), (AddLater, Pending), (Remove, Ready), (Remove, Ready)];
        assert_eq!(self::admit(&two_leave, 3, &RollingUpdate::default()), [true, false, false, false, false]);
    }

    #[test]
    fn clusters_that_the_placement_lacks_neither_stop_a_rollout_nor_widen_it() {
        assert_eq!(admit(&[(Update, Ready); 2], 100, &RollingUpdate::default()), [true, false]);
    }

    #[test]
    fn the_default_changes_a_quarter_rounded_up() {
        assert_eq!(by_default(&[(Update, Ready); 5]), [true, true, false, false, false]);
    }

    #[test]
    fn a_batch_that_does_not_become_ready_stops_the_rest() {
        for health in [Pending, Failing] {
            assert_eq!(by_default(&[(Change::None, health), (Update, Ready), (Update, Ready)]), [false; 3]);
        }
    }

    #[test]
    fn a_failing_cluster_gets_the_fix_at_once() {
        assert_eq!(by_default(&[(Update, Ready), (Update, Failing)]), [false, true]);
    }

    #[test]
    fn clusters_that_fail_to_apply_something_change_a_batch_at_a_time() {
        assert_eq!(by_default(&[(Update, Degraded); 3]), [true, false, false]);
        assert_eq!(by_default(&[(Change::None, Degraded), (Update, Degraded)]), [false; 2]);
    }

    #[test]
    fn the_most_outdated_ready_cluster_goes_first_and_the_degraded_one_that_was_tried_last() {
        for (health, expected) in [(Ready, [false, true]), (Degraded, [true, false])] {
            let clusters = [5, 4].map(|number| Candidate {
                change: Update,
                health,
                revision: Some(number),
                since: None,
                is_replacement: false,
            });
            assert_eq!(super::admit(&clusters, 2, &RollingUpdate::default()), expected);
        }
    }

    #[test]
    fn a_replacement_widens_no_rollout() {
        let clusters = [false, false, true].map(|is_replacement| Candidate {
            change: Update,
            health: Ready,
            revision: None,
            since: None,
            is_replacement,
        });
        assert_eq!(super::admit(&clusters, 2, &RollingUpdate::default()), [true, false, false]);
    }

    #[test]
    fn a_surge_of_any_size_is_a_number() {
        let max_surge = IntOrString::String(usize::MAX.to_string());
        assert_eq!(admit(&[(Add, Pending)], 1, &RollingUpdate { max_surge, ..RollingUpdate::default() }), [true]);
    }

    #[test]
    fn a_pending_cluster_changes_again_only_within_the_bound() {
        assert_eq!(by_default(&[(Update, Ready), (Update, Pending)]), [false, true]);
        assert_eq!(by_default(&[(Update, Pending), (Update, Pending)]), [false, false]);
    }

    #[test]
    fn a_cluster_that_is_away_neither_changes_nor_uses_the_budget() {
        assert_eq!(by_default(&[(Update, Away), (Update, Ready), (Update, Ready)]), [false, true, false]);
    }

    #[test]
    fn a_new_cluster_waits_for_an_old_one_to_go_unless_a_surge_is_allowed() {
        for (surge, is_added) in [(0, false), (1, true)] {
            let rolling = RollingUpdate { max_surge: IntOrString::Int(surge), ..RollingUpdate::default() };
            assert_eq!(admit(&[(Remove, Ready), (Add, Pending)], 1, &rolling), [true, is_added]);
        }
    }

    #[test]
    fn with_no_unavailability_allowed_a_move_adds_before_it_removes() {
        let rolling = RollingUpdate { max_unavailable: IntOrString::Int(0), ..RollingUpdate::default() };
        assert_eq!(admit(&[(Remove, Ready), (Add, Pending)], 1, &rolling), [false, true]);
        assert_eq!(admit(&[(Remove, Ready), (Change::None, Ready)], 1, &rolling), [true, false]);
    }
}
