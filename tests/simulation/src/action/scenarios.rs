//! Actions that must come in order to reach some path, which chance alone seldom gives.

use fastrand::Rng;
use leeway_api::staged::RunState;

use super::{Action, ClusterIndex, Command, Edit, HubStep, MemberStep, RUN_NAMES, one_of};
use crate::catalog::controls::Mode;
use crate::catalog::stages::NO_RING;
use crate::catalog::{CLUSTERS, Effect, Name, Picking, Strategy};

/// Takes most runs to their end.
const FINISH: Action = Action::Rounds { count: 12, approves: true };

struct Scenario<'a> {
    rng: &'a mut Rng,
    mode: Mode,
    actions: Vec<Action>,
}

pub fn any(rng: &mut Rng, mode: Mode, cluster: ClusterIndex) -> Vec<Action> {
    let mut scenario = Scenario { rng, mode, actions: Vec::new() };
    match scenario.rng.u8(..16) {
        0 | 1 => scenario.interrupted_release(cluster),
        2 | 3 => scenario.lapse(),
        4 | 5 => scenario.failed_release(),
        6 => scenario.pause(cluster),
        7 | 8 => scenario.changed_fleet(cluster),
        9 => scenario.undone_deletion(),
        10 => scenario.undone_creation(),
        11 => scenario.broken_cluster(cluster / 2),
        12 => scenario.newcomer(),
        13 => scenario.withheld_from_newcomer(),
        _ => scenario.request_before_edit(),
    }
    scenario.actions
}

impl Scenario<'_> {
    fn release(&mut self, edit: Edit) {
        self.actions.push(Action::User(edit));
        if self.mode == Mode::External {
            self.create_run();
        }
    }

    fn create_run(&mut self) {
        let name = one_of(self.rng, &RUN_NAMES);
        self.command(Command::CreateRun { name, state: RunState::Run, back: None });
    }

    fn command(&mut self, command: Command) {
        self.actions.push(Action::Command(command));
    }

    fn rounds(&mut self, least: usize, most: usize) {
        self.actions.push(Action::Rounds { count: self.rng.usize(least..=most), approves: self.rng.u8(..4) != 0 });
    }

    fn interrupted_release(&mut self, cluster: ClusterIndex) {
        self.release(Edit::Put(Name::Web));
        self.rounds(1, 5);
        let interruptions = [
            Action::Command(Command::ApproveInAdvance),
            Action::Command(Command::SetRunState(0, RunState::Stop)),
            Action::Command(Command::SetRing(cluster, self.rng.u8(..3))),
            Action::Member(cluster / 2, MemberStep::GoSilent),
            Action::User(Edit::Join(CLUSTERS.len() - 1)),
        ];
        self.actions.push(one_of(self.rng, &interruptions));
        self.rounds(3, 6);
    }

    /// The first stage is then often in its timed wait.
    fn lapse(&mut self) {
        self.release(Edit::Put(Name::Web));
        self.actions.push(Action::Rounds { count: self.rng.usize(4..=6), approves: true });
        self.actions.push(Action::Member(0, one_of(self.rng, &[MemberStep::CrashPods, MemberStep::Flap])));
        // Within `unavailablePeriodSeconds` the hub would see the cluster as unready, and learn of the lapse that way.
        self.actions.extend([Action::Wait { seconds: 3 }, Action::Rounds { count: 4, approves: true }]);
    }

    fn failed_release(&mut self) {
        self.release(Edit::BadImage);
        self.rounds(4, 6);
        if self.rng.bool() {
            self.command(Command::Resume);
        } else {
            let edit = one_of(self.rng, &[Edit::Put(Name::Web), Edit::Put(Name::Settings)]);
            self.release(edit);
        }
        self.rounds(3, 6);
    }

    /// The cluster fails on the new revision too, which is no fault of that.
    fn broken_cluster(&mut self, cluster: ClusterIndex) {
        self.actions.push(Action::Member(cluster, MemberStep::BreakPods));
        self.rounds(1, 2);
        self.release(Edit::Put(Name::Web));
        self.rounds(4, 6);
        self.actions.push(Action::Member(cluster, MemberStep::Return));
    }

    fn newcomer(&mut self) {
        let (cluster, ring) = (CLUSTERS.len() - 1, self.rng.u8(..=NO_RING));
        self.actions.extend([Edit::Leave(cluster), Edit::Join(cluster)].map(Action::User));
        self.command(Command::SetRing(cluster, ring));
        self.rounds(2, 5);
    }

    /// The revision before the override has what the new cluster must not get.
    fn withheld_from_newcomer(&mut self) {
        let cluster = CLUSTERS.len() - 1;
        self.actions.extend([Action::User(Edit::Leave(cluster)), FINISH]);
        self.actions.push(Action::User(Edit::ToggleOverride(Effect::DropScratch)));
        self.release(Edit::Join(cluster));
        self.undo();
    }

    fn pause(&mut self, cluster: ClusterIndex) {
        self.release(Edit::Put(Name::Web));
        self.rounds(1, 4);
        self.command(Command::Pause);
        let undo = Action::Command(Command::Undo(1));
        self.actions.push(one_of(self.rng, &[undo, undo, Action::User(Edit::DeleteWork(cluster))]));
        self.rounds(3, 5);
        self.command(Command::Resume);
    }

    /// None of these makes a revision, so the hub's own run is a follow-up.
    fn changed_fleet(&mut self, cluster: ClusterIndex) {
        let edits = [
            Edit::Pick(Picking::Region("eu")),
            Edit::Pick(Picking::Number(2)),
            Edit::Pick(Picking::Everywhere),
            Edit::Relabel(cluster),
            Edit::SetStrategy(Strategy::Always),
        ];
        let edit = one_of(self.rng, &edits);
        self.release(edit);
        self.rounds(4, 8);
    }

    fn undone_deletion(&mut self) {
        self.release(Edit::Delete(Name::Scratch));
        self.undo();
    }

    fn undone_creation(&mut self) {
        self.actions.push(Action::User(Edit::Delete(Name::Other)));
        self.release(Edit::Delete(Name::Scratch));
        self.actions.extend([FINISH, Action::User(Edit::Put(Name::Other))]);
        self.release(Edit::Put(Name::Scratch));
        self.undo();
    }

    fn undo(&mut self) {
        self.actions.push(FINISH);
        self.command(Command::Undo(1));
        self.rounds(3, 6);
        if self.rng.u8(..4) != 0 {
            self.command(Command::Resume);
            self.rounds(2, 4);
        }
    }

    /// The hub sees the request, and not yet the edit that came first.
    fn request_before_edit(&mut self) {
        self.actions.push(Action::User(Edit::Put(Name::Web)));
        if self.mode == Mode::External {
            self.create_run();
        }
        self.command(Command::Refresh);
        let plan = one_of(self.rng, &[HubStep::PlanUnrefreshed, HubStep::Plan(0)]);
        self.actions.extend([HubStep::Sync(!1), plan].map(Action::Hub));
    }
}
