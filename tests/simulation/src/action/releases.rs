//! The actions of a seed with staged runs, pauses and rollbacks.

use fastrand::Rng;
use leeway_api::staged::RunState;

use super::{Action, ClusterIndex, HubStep, MemberStep, one_of, one_of_enabled, scenarios};
use crate::catalog::CLUSTERS;
use crate::catalog::controls::Mode;
use crate::catalog::stages::{Concurrency, Layout, NO_RING, Ring, Stages};
use crate::world::Releases;

/// Few, so that a run often has the name of one that was deleted.
pub const RUN_NAMES: [&str; 2] = ["r0", "r1"];

/// What someone does to steer the rollout of `shop`.
#[derive(Clone, Copy, Debug)]
pub enum Command {
    SetMode(Mode),
    /// None deletes the strategy.
    SetStages(Option<Stages>),
    SetRing(ClusterIndex, Ring),
    /// Deletes any run of that name first. With `back`, it names the index of the revision that far from the latest.
    CreateRun {
        name: &'static str,
        state: RunState,
        back: Option<usize>,
    },
    /// Of the runs that have not ended, the one at this place in the order of their names.
    SetRunState(usize, RunState),
    DeleteRun(usize),
    /// Approves each request that waits.
    Approve,
    /// Creates and approves each request that a run could come to need, with the annotations of an existing one.
    ApproveInAdvance,
    DeleteApprovals,
    Pause,
    /// Rolls back to the revision this far from the latest.
    Undo(usize),
    /// Ends a pause, an undo and an automatic rollback.
    Resume,
    ToggleAutoRollback,
    Refresh,
}

pub fn setup(rng: &mut Rng) -> Releases {
    Releases {
        mode: one_of(rng, &[Mode::Rolling, Mode::External, Mode::Automatic, Mode::Automatic]),
        stages: stages(rng),
        auto_rollback: rng.bool(),
        is_staged_from_the_start: rng.u8(..4) == 0,
        reports_failure: rng.u8(..4) != 0,
    }
}

/// What the seed adds to the actions of a rolling one.
pub fn actions(rng: &mut Rng, kinds: u64, mode: Mode) -> Vec<Action> {
    let cluster = rng.usize(..CLUSTERS.len());
    match rng.u8(..20) {
        0..9 => command(rng, kinds, cluster).map(Action::Command).into_iter().collect(),
        9..12 => vec![Action::Rounds { count: rng.usize(2..7), approves: rng.bool() }],
        12 => vec![Action::Member(cluster, one_of(rng, &[MemberStep::CrashPods, MemberStep::Flap]))],
        13 | 14 => vec![Action::Hub(HubStep::Sync(rng.u16(..))), Action::Hub(HubStep::PlanUnrefreshed)],
        _ => scenarios::any(rng, mode, cluster),
    }
}

fn command(rng: &mut Rng, kinds: u64, cluster: ClusterIndex) -> Option<Command> {
    let name = one_of(rng, &RUN_NAMES);
    let state = one_of(rng, &[RunState::Initialize, RunState::Run, RunState::Run]);
    let choices = [
        Command::SetMode(one_of(rng, &[Mode::Rolling, Mode::External, Mode::Automatic])),
        Command::SetStages(Some(stages(rng)).filter(|_| rng.u8(..4) != 0)),
        Command::SetRing(cluster, rng.u8(..=NO_RING)),
        Command::CreateRun { name, state, back: None },
        Command::CreateRun { name, state, back: Some(rng.usize(..3)) },
        Command::SetRunState(rng.usize(..2), RunState::Run),
        Command::SetRunState(rng.usize(..2), one_of(rng, &[RunState::Run, RunState::Stop, RunState::Stop])),
        Command::DeleteRun(rng.usize(..2)),
        Command::Approve,
        Command::ApproveInAdvance,
        Command::DeleteApprovals,
        Command::Pause,
        Command::Undo(rng.usize(..3)),
        Command::ToggleAutoRollback,
        Command::Refresh,
        Command::Refresh,
    ];
    // No seed leaves this out, or it would spend most of its steps paused.
    if rng.u8(..6) == 0 { Some(Command::Resume) } else { one_of_enabled(rng, kinds, 42, &choices) }
}

fn stages(rng: &mut Rng) -> Stages {
    Stages {
        layout: one_of(rng, &[Layout::Three, Layout::Three, Layout::LargeFirst, Layout::LargeLast, Layout::One]),
        tasks: rng.u16(..512) & (rng.u16(..) | rng.u16(..)),
        concurrency: one_of(rng, &[Concurrency::Number(1), Concurrency::Number(2), Concurrency::Half]),
    }
}
