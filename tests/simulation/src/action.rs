//! All that can happen in one step. Each action can be taken in any state, so that a trace can be shortened.

mod disruptions;
mod releases;
mod scenarios;

pub use disruptions::Disruption;
use fastrand::Rng;
pub use releases::{Command, RUN_NAMES};

use crate::catalog::{CLUSTERS, Effect, Name, Picking, Strategy};
use crate::world::Setup;

const STEPS: usize = 70;

/// An index into [`CLUSTERS`].
pub type ClusterIndex = usize;

#[derive(Clone, Copy, Debug)]
pub enum Action {
    User(Edit),
    Command(Command),
    Disrupt(Disruption),
    Hub(HubStep),
    Member(ClusterIndex, MemberStep),
    /// Every process catches up and takes a turn, with no fault.
    Round,
    /// Rounds a few seconds apart, so that a rollout gets somewhere.
    Rounds {
        count: usize,
        approves: bool,
    },
    Wait {
        seconds: i64,
    },
}

/// What someone does on the hub.
#[derive(Clone, Copy, Debug)]
pub enum Edit {
    /// Creates the object, or changes it.
    Put(Name),
    BadImage,
    /// Takes back the permission to delete the claim `scratch`.
    Revoke,
    Delete(Name),
    DeleteWithOrphan(Name),
    /// Moves the claim `disk` into the envelope, or out of it.
    MoveDisk,
    ToggleNamespace(&'static str),
    Pick(Picking),
    SetStrategy(Strategy),
    ToggleOverride(Effect),
    TogglePolicy {
        breaks_image: bool,
    },
    DeletePlacement,
    CreatePlacement,
    Relabel(ClusterIndex),
    Taint(ClusterIndex),
    Leave(ClusterIndex),
    Join(ClusterIndex),
    DeleteWork(ClusterIndex),
    LoseSchedule,
    LoseRevisions,
    Backup,
    Restore,
}

/// What the hub's process does.
#[derive(Clone, Copy, Debug)]
pub enum HubStep {
    /// The caches whose bits are set catch up.
    Sync(u16),
    /// Starts a reconcile of the placement with this index, unless one is under way.
    Plan(usize),
    /// Starts one of `shop`, in which the caches fail to catch up for a user's request.
    PlanUnrefreshed,
    /// Makes the next few writes of one. The last has this outcome.
    Write {
        placement: usize,
        count: usize,
        last: Outcome,
    },
    Crash,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Done,
    Refused,
    /// It is made, and the answer is lost.
    Unacknowledged,
}

#[derive(Clone, Copy, Debug)]
pub enum MemberStep {
    /// The agent's cache of Works catches up.
    Sync,
    /// The agent reconciles each Work, and crashes after this many writes.
    Apply {
        writes: usize,
    },
    StartPods,
    /// The pods go down, and the agent reports it.
    CrashPods,
    /// They fail on any image, until the member [returns](Self::Return).
    BreakPods,
    /// They go down, and come up again before the hub has looked.
    Flap,
    Drift,
    PlantForeign,
    /// Someone makes an object that the placement will want.
    PlantWanted,
    GoSilent,
    Return,
    /// The hub seals each of its Works again.
    NewKey,
    ClaimAvailable,
    ClaimFailing,
    /// The agent labels its Work as the other placement's, and takes the orders off.
    RelabelWork,
    /// The agent puts another placement's object in its Work.
    EditWork,
}

pub fn generate(seed: u64) -> (Setup, Vec<Action>) {
    let mut rng = Rng::with_seed(seed);
    let mut setup = Setup {
        max_unavailable: rng.i32(1..=2),
        history_limit: rng.i32(1..=3),
        strategy: strategy(&mut rng),
        releases: None,
    };
    if !seed.is_multiple_of(2) {
        setup.releases = Some(releases::setup(&mut rng));
    }
    // Each seed leaves some kinds of edit and fault out, and so meets the others more often.
    let kinds = rng.u64(..) | (rng.u64(..) & rng.u64(..));
    let disruption_kinds = if seed % 4 >= 2 { rng.u64(..) | rng.u64(..) } else { 0 };
    let mut actions = Vec::new();
    while actions.len() < STEPS {
        if let Some(releases) = setup.releases.filter(|_| rng.u8(..5) < 2) {
            actions.extend(releases::actions(&mut rng, kinds, releases.mode));
            continue;
        }
        if seed % 4 >= 2 && rng.u8(..4) == 0 {
            actions.extend(disruptions::actions(&mut rng, disruption_kinds));
            continue;
        }
        let cluster = rng.usize(..CLUSTERS.len());
        actions.extend(match rng.u8(..20) {
            0..5 => edit(&mut rng, kinds, cluster).map(Action::User),
            5..7 => fault_on_member(&mut rng, kinds).map(|step| Action::Member(cluster, step)),
            7..13 => Some(Action::Hub(hub_step(&mut rng))),
            13..16 => Some(Action::Member(cluster, agent_step(&mut rng))),
            16..18 => Some(Action::Wait { seconds: one_of(&mut rng, &[1, 4, 4, 70, 400]) }),
            _ => Some(Action::Round),
        });
    }
    (setup, actions)
}

fn one_of<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// None if the seed leaves that kind out. `first_bit` is where these choices start in `kinds`.
fn one_of_enabled<T: Copy>(rng: &mut Rng, kinds: u64, first_bit: usize, choices: &[T]) -> Option<T> {
    let index = rng.usize(..choices.len());
    (kinds >> (first_bit + index) & 1 == 1).then(|| choices[index])
}

fn strategy(rng: &mut Rng) -> Strategy {
    one_of(rng, &[Strategy::Always, Strategy::IfNotDrifted, Strategy::IfNotDrifted, Strategy::ReportDiff])
}

fn edit(rng: &mut Rng, kinds: u64, cluster: ClusterIndex) -> Option<Edit> {
    let name = one_of(rng, &Name::ALL);
    let number = rng.i32(1..=3);
    let choices = [
        Edit::Put(name),
        Edit::Put(name),
        Edit::Put(Name::Web),
        Edit::Put(Name::Scratch),
        Edit::BadImage,
        Edit::BadImage,
        Edit::BadImage,
        Edit::Revoke,
        Edit::Delete(name),
        Edit::Delete(Name::Scratch),
        Edit::DeleteWithOrphan(name),
        Edit::MoveDisk,
        Edit::ToggleNamespace(one_of(rng, &["a", "b"])),
        Edit::Pick(one_of(
            rng,
            &[Picking::Everywhere, Picking::Region("eu"), Picking::Region("us"), Picking::Number(number)],
        )),
        Edit::SetStrategy(strategy(rng)),
        Edit::SetStrategy(strategy(rng)),
        Edit::ToggleOverride(one_of(rng, &Effect::ALL)),
        Edit::TogglePolicy { breaks_image: rng.bool() },
        Edit::DeletePlacement,
        Edit::CreatePlacement,
        Edit::Relabel(cluster),
        Edit::Taint(cluster),
        Edit::Leave(cluster),
        Edit::Join(cluster),
        Edit::Join(CLUSTERS.len() - 1),
        Edit::DeleteWork(cluster),
        one_of(rng, &[Edit::LoseSchedule, Edit::LoseRevisions]),
        Edit::Backup,
        Edit::Restore,
    ];
    one_of_enabled(rng, kinds, 0, &choices)
}

fn fault_on_member(rng: &mut Rng, kinds: u64) -> Option<MemberStep> {
    use MemberStep::*;
    let lie = one_of(rng, &[ClaimAvailable, ClaimFailing, RelabelWork, EditWork]);
    one_of_enabled(rng, kinds, 32, &[Drift, Drift, NewKey, PlantForeign, PlantWanted, GoSilent, Return, lie])
}

fn hub_step(rng: &mut Rng) -> HubStep {
    let placement = one_of(rng, &[0, 0, 0, 1]);
    match rng.u8(..12) {
        0..3 => HubStep::Sync(rng.u16(..) | rng.u16(..)),
        3..7 => HubStep::Plan(placement),
        7..11 => {
            let last = one_of(rng, &[Outcome::Done, Outcome::Done, Outcome::Refused, Outcome::Unacknowledged]);
            HubStep::Write { placement, count: rng.usize(1..8), last }
        }
        _ => HubStep::Crash,
    }
}

fn agent_step(rng: &mut Rng) -> MemberStep {
    match rng.u8(..6) {
        0..2 => MemberStep::Sync,
        2 => MemberStep::StartPods,
        3 => MemberStep::Apply { writes: rng.usize(..6) },
        _ => MemberStep::Apply { writes: 99 },
    }
}
