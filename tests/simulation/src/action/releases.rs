//! The actions of a seed with staged runs, pauses and rollbacks.

use fastrand::Rng;
use leeway_api::staged::RunState;

use super::{Action, ClusterIndex, Edit, HubStep, MemberStep, one_of, one_of_enabled};
use crate::catalog::controls::Mode;
use crate::catalog::stages::{Concurrency, Layout, NO_RING, Ring, Stages};
use crate::catalog::{CLUSTERS, Name};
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

/// What the seed adds to the actions of a rolling one. A story needs several in order, which chance seldom gives.
pub fn actions(rng: &mut Rng, kinds: u64, mode: Mode) -> Vec<Action> {
    let cluster = rng.usize(..CLUSTERS.len());
    let rounds = |rng: &mut Rng| Action::Rounds { count: rng.usize(2..9), approves: rng.bool() };
    let mut actions = Vec::new();
    let release = |rng: &mut Rng, actions: &mut Vec<Action>, edit| {
        actions.push(Action::User(edit));
        if mode == Mode::External {
            let name = one_of(rng, &RUN_NAMES);
            actions.push(Action::Command(Command::CreateRun { name, state: RunState::Run, back: None }));
        }
    };
    match rng.u8(..40) {
        0..17 => actions.extend(command(rng, kinds, cluster).map(Action::Command)),
        17..26 => actions.push(rounds(rng)),
        26..30 => {
            let edit = one_of(rng, &[Edit::Put(Name::Web), Edit::Put(Name::Web), Edit::BadImage]);
            release(rng, &mut actions, edit);
            actions.push(rounds(rng));
        }
        30..35 => actions.push(Action::Member(cluster, one_of(rng, &[MemberStep::CrashPods, MemberStep::Flap]))),
        35..39 => {
            actions.push(Action::Hub(HubStep::Sync(rng.u16(..))));
            actions.push(Action::Hub(HubStep::PlanUnrefreshed));
        }
        _ => {
            let edits = [Edit::Delete(Name::Scratch), Edit::Put(Name::Scratch)];
            let long = Action::Rounds { count: 8, approves: true };
            for edit in &edits[..rng.usize(1..=2)] {
                release(rng, &mut actions, *edit);
                actions.push(long);
            }
            actions.extend([Action::Command(Command::Undo(1)), long, Action::Command(Command::Resume)]);
        }
    }
    actions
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
