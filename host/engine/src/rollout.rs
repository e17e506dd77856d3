//! Which clusters may change now. It keeps no state: the Works and their status are all that a rollout needs.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use leeway_api::strategy::RollingUpdate;

/// What would have to happen to a cluster.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    None,
    Add,
    Update,
    Remove,
}

/// How the version that a cluster has is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Health {
    Ready,
    /// Not yet reported on, or not yet for long enough.
    Pending,
    Failing,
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

/// Whether each cluster's change may go ahead. `target` is the number of clusters that the placement picked.
pub fn admit(clusters: &[(Change, Health)], target: usize, rolling: &RollingUpdate) -> Vec<bool> {
    let count = |counts: &dyn Fn(Change, Health) -> bool| clusters.iter().filter(|(c, h)| counts(*c, *h)).count();
    let bound = |bound| resolve(bound, target).unwrap_or(0);
    let away = count(&|change, health| health == Health::Away && change != Change::Remove);
    let must_stay_ready = target.saturating_sub(away).saturating_sub(bound(&rolling.max_unavailable));
    let spare = count(&|_, health| health == Health::Ready).checked_sub(must_stay_ready);
    let mut disruptions = spare.unwrap_or(0);
    let holding = count(&|change, health| change != Change::Add && health != Health::Away);
    let mut additions = (target + bound(&rolling.max_surge)).saturating_sub(holding);

    let spend = |budget: &mut usize| budget.checked_sub(1).map(|left| *budget = left).is_some();
    let mut admitted = vec![false; clusters.len()];
    for turn in [Change::Remove, Change::Update, Change::Add] {
        for (index, (_, health)) in clusters.iter().enumerate().filter(|(_, (change, _))| *change == turn) {
            admitted[index] = match (turn, health) {
                (Change::Add, _) => spend(&mut additions),
                (Change::Update, Health::Away) => false,
                // It serves nobody now, so changing it costs nothing, and may be the fix.
                (_, Health::Failing | Health::Away) => true,
                // It counts as unavailable already. Only when too many do is it unwise to change them all.
                (_, Health::Pending) => spare.is_some(),
                (_, Health::Ready) => spend(&mut disruptions),
            };
        }
    }
    admitted
}

#[cfg(test)]
mod tests {
    use super::Change::{Add, Remove, Update};
    use super::Health::{Away, Failing, Pending, Ready};
    use super::*;

    fn by_default(clusters: &[(Change, Health)]) -> Vec<bool> {
        admit(clusters, clusters.len(), &RollingUpdate::default())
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
