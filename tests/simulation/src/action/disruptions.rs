//! Evictions, drains and changing properties.

use fastrand::Rng;

use super::{Action, ClusterIndex, Edit, HubStep, Outcome, one_of, one_of_enabled};
use crate::catalog::{CLUSTERS, Picking};

#[derive(Clone, Copy, Debug)]
pub enum Disruption {
    /// Of `shop`, as the budget is.
    Evict(ClusterIndex),
    /// Each judged eviction comes back as from a backup: with its annotations, and no status.
    CopyEvictions,
    SetBudget {
        min_available: Option<i32>,
    },
    Drain(ClusterIndex),
    Uncordon(ClusterIndex),
    ReportCpu(ClusterIndex, u32),
}

pub fn actions(rng: &mut Rng, kinds: u64) -> Vec<Action> {
    let (cluster, number) = (rng.usize(..CLUSTERS.len()), rng.i32(1..=3));
    let picking = one_of(rng, &[Picking::WithCpu, Picking::Roomiest(number), Picking::Number(number)]);
    let choices = [
        Action::Disrupt(Disruption::Evict(cluster)),
        Action::Disrupt(Disruption::Evict(cluster)),
        Action::Disrupt(Disruption::CopyEvictions),
        Action::Disrupt(Disruption::SetBudget { min_available: one_of(rng, &[None, Some(number)]) }),
        Action::Disrupt(Disruption::Drain(cluster)),
        Action::Disrupt(Disruption::Drain(cluster)),
        Action::Disrupt(Disruption::Uncordon(cluster)),
        Action::Disrupt(Disruption::ReportCpu(cluster, rng.u32(..9))),
        Action::Disrupt(Disruption::ReportCpu(cluster, rng.u32(..9))),
        Action::User(Edit::Pick(picking)),
        Action::User(Edit::Pick(picking)),
    ];
    let mut actions: Vec<Action> = one_of_enabled(rng, kinds, 0, &choices).into_iter().collect();
    match rng.u8(..4) {
        0 => actions.push(Action::Rounds { count: rng.usize(1..6), approves: true }),
        // The hub sees the request, and stops somewhere in carrying it out.
        1 => actions.extend([
            Action::Hub(HubStep::Sync(u16::MAX)),
            Action::Hub(HubStep::Plan(0)),
            Action::Hub(HubStep::Write { placement: 0, count: rng.usize(1..4), last: Outcome::Refused }),
        ]),
        _ => {}
    }
    actions
}
