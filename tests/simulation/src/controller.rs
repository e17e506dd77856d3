//! The hub's process: its caches, and its reconciles as writes that can be cut short anywhere.

mod requests;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use jiff::Timestamp;
use leeway_api::eviction::Eviction;
use leeway_api::placement::{Placement, PlacementStatus};
use leeway_api::schedule::Schedule;
use leeway_api::staged::Run;
use leeway_engine::plan::{self, Decision, EvictionOp, Finalizer, Memory, Reads, Snapshot, StagedOp, WorkOp};
use leeway_engine::revision::{DigestKey, Revision};
use requests::{answer, make};

use crate::action::Outcome;
use crate::catalog::CLUSTERS;
use crate::checks::Asked;
use crate::hub::{Hub, Ticks};

#[derive(Default)]
pub struct Controller {
    pub caches: Hub,
    /// The UIDs that its watches have seen being orphaned.
    pub orphans: HashSet<String>,
    placements: [State; 2],
}

#[derive(Default)]
struct State {
    uid: Option<String>,
    memory: Memory,
    reads: Reads,
    /// What is left of the reconcile that is under way.
    writes: VecDeque<Write>,
    last_plan: Plan,
}

/// What a reconcile was planned on, and what it decided.
#[derive(Default)]
pub struct Plan {
    pub caches: Hub,
    pub at: Timestamp,
    /// What the server held then.
    pub asked: Asked,
    pub new_revision: Option<Arc<Revision>>,
    pub new_schedule: Option<Arc<Schedule>>,
}

/// How it goes if the caches must catch up for a user's request.
#[derive(Clone, Copy, PartialEq)]
pub enum Refresh {
    Succeeds,
    Fails,
}

/// The bits of [`Controller::sync`] for what a refresh reads: all but schedules, Works, approvals and evictions.
const REFRESHED_KINDS: u16 = 0b1_0101_0111;

#[derive(Debug)]
pub enum Write {
    Revision(Arc<Revision>),
    Schedule { seen: Option<u64>, schedule: Arc<Schedule> },
    Work { cluster: usize, op: Box<WorkOp> },
    Staged(Box<StagedOp>),
    Eviction(EvictionOp),
    Status(PlacementStatus),
    DeleteRecords,
    RemoveFinalizer,
}

impl Controller {
    /// A new process lists everything. The manual says that an orphaning is missed if the process dies before it has
    /// made a note of it, so that is no fault, and the model lets it remember those.
    pub fn restart(&mut self, hub: &Hub) {
        let has_missed = |uid: &String| hub.objects.values().all(|source| source.uid != *uid);
        let orphans = std::mem::take(&mut self.orphans).into_iter().filter(has_missed).collect();
        *self = Self { caches: hub.clone(), orphans, ..Self::default() };
    }

    /// Each kind has a watch of its own, and any may lag behind the others.
    pub fn sync(&mut self, hub: &Hub, kinds: u16) {
        let is_due = |bit: u8| kinds >> bit & 1 == 1;
        let caches = &mut self.caches;
        if is_due(0) {
            caches.objects = hub.objects.clone();
            caches.edited.objects = hub.edited.objects;
        }
        if is_due(1) {
            caches.overrides.clone_from(&hub.overrides);
            caches.policies.clone_from(&hub.policies);
            caches.edited.overrides = hub.edited.overrides;
        }
        if is_due(2) {
            caches.placements.clone_from(&hub.placements);
        }
        if is_due(3) {
            caches.schedules.clone_from(&hub.schedules);
        }
        if is_due(4) {
            caches.members.clone_from(&hub.members);
        }
        if is_due(5) {
            caches.works.clone_from(&hub.works);
        }
        if is_due(6) {
            caches.runs.clone_from(&hub.runs);
        }
        if is_due(7) {
            caches.approvals.clone_from(&hub.approvals);
        }
        if is_due(8) {
            caches.strategy.clone_from(&hub.strategy);
        }
        if is_due(9) {
            caches.evictions.clone_from(&hub.evictions);
        }
    }

    /// Catches up if the planner needs it. Says whether the caches are then newer than every request that they show.
    fn refresh(&mut self, hub: &Hub) -> bool {
        let requests = |caches: &Hub| {
            (caches.shop_controls().refresh, caches.runs.values().map(|run| run.uid().to_owned()).collect::<Vec<_>>())
        };
        let Some((_, shop)) = &self.caches.placements[0] else { return false };
        if !plan::needs_refresh(shop, self.caches.shop_schedule(), &runs_of(&self.caches, 0)) {
            return false;
        }
        let before = requests(&self.caches);
        self.sync(hub, REFRESHED_KINDS);
        before == requests(&self.caches)
    }

    pub fn next_write(&self, index: usize) -> Option<&Write> {
        self.placements[index].writes.front()
    }

    pub fn last_plan(&self, index: usize) -> &Plan {
        &self.placements[index].last_plan
    }

    /// Returns the status that the plan stands by, new or not. None if no reconcile was started.
    pub fn plan(&mut self, index: usize, refresh: Refresh, hub: &Hub, now: Timestamp) -> Option<PlacementStatus> {
        if self.next_write(index).is_some() {
            return None;
        }
        let is_refreshed = index == 0 && refresh == Refresh::Succeeds && self.refresh(hub);
        let Some((_, placement)) = self.caches.placements[index].clone() else {
            let (writes, _) = plan::without_placement(&runs_of(&self.caches, index), now);
            self.placements[index].writes.extend(writes.into_iter().map(|op| Write::Staged(op.into())));
            let verdicts = plan::evictions::without_placement(&evictions_of(&self.caches, index), now);
            self.placements[index].writes.extend(verdicts.into_iter().map(Write::Eviction));
            return None;
        };
        if self.placements[index].uid != placement.metadata.uid {
            self.placements[index] = State { uid: placement.metadata.uid.clone(), ..State::default() };
        }
        let decision = self.decide(index, &placement, is_refreshed, hub, now);
        let state = &mut self.placements[index];
        let new_schedule = decision.schedule.map(Arc::new);
        state.last_plan = Plan {
            caches: self.caches.clone(),
            at: now,
            asked: Asked::on(hub),
            new_revision: decision.revision.clone(),
            new_schedule: new_schedule.clone(),
        };
        state.memory = decision.memory;
        state.writes.extend(decision.revision.map(Write::Revision));
        let seen = self.caches.schedules[index].as_ref().map(|(version, _)| *version);
        state.writes.extend(new_schedule.map(|schedule| Write::Schedule { seen, schedule }));
        for writes in decision.clusters {
            let cluster = CLUSTERS.iter().position(|(name, _)| *name == writes.member.name()).expect("it is a member");
            state.writes.extend(writes.works.into_iter().map(|op| Write::Work { cluster, op: op.into() }));
        }
        state.writes.extend(decision.staged.into_iter().map(|op| Write::Staged(op.into())));
        state.writes.extend(decision.evictions.into_iter().map(Write::Eviction));
        state.writes.extend(decision.status.clone().map(Write::Status));
        if decision.finalizer == Finalizer::Remove {
            state.writes.extend([Write::DeleteRecords, Write::RemoveFinalizer]);
        }
        decision.picked.map(|_| decision.status.unwrap_or_else(|| placement.status.clone()))
    }

    fn decide(
        &mut self,
        index: usize,
        placement: &Placement,
        is_refreshed: bool,
        hub: &Hub,
        now: Timestamp,
    ) -> Decision {
        let (caches, state) = (&self.caches, &mut self.placements[index]);
        let schedule = caches.schedules[index].as_ref().map(|(_, schedule)| &**schedule);
        state.reads.expire(schedule);
        let snapshot = Snapshot {
            runs: &runs_of(caches, index),
            strategies: &caches.strategy.iter().map(|(_, strategy)| strategy.clone()).collect::<Vec<_>>(),
            approvals: &caches.approvals.values().cloned().collect::<Vec<_>>(),
            evictions: &evictions_of(caches, index),
            is_refreshed,
            staged_failure: None,
            status_back: &leeway_engine::plan::StatusBack::default(),
            refused_policy: None,
            placement,
            schedule,
            selection: &Ok(caches.select(placement)),
            overrides: &caches.overrides,
            policies: &caches.policies,
            other_overrides: &[],
            unreadable_overrides: &[],
            override_snapshots: &HashMap::new(),
            members: &caches.members.values().map(|(_, member)| member.clone()).collect::<Vec<_>>(),
            confinement: &Ok(leeway_engine::confinement::Confinement::default()),
            works: &caches.works_of(placement),
            orphans: &self.orphans,
            warnings: Some(&[]),
            write_failures: &BTreeMap::new(),
            history_bytes: usize::MAX,
            memory: &state.memory,
            key: &DigestKey::default(),
        };
        loop {
            match plan::plan(&snapshot, &state.reads, now) {
                Ok(decision) => return decision,
                Err(needs) => {
                    needs.0.into_iter().for_each(|read| answer(read, hub, index, placement, &mut state.reads))
                }
            }
        }
    }

    /// Makes the next write of a reconcile, and says whether the hub took it.
    pub fn write(&mut self, index: usize, outcome: Outcome, hub: &mut Hub, ticks: &mut Ticks, now: Timestamp) -> bool {
        let state = &mut self.placements[index];
        let Some(write) = state.writes.pop_front() else { return false };
        let is_made = outcome != Outcome::Refused && make(&write, index, &state.uid, hub, ticks, now).is_ok();
        if !is_made || outcome != Outcome::Done {
            // The other clusters' writes go on after one's has failed, and so do those to runs, requests and evictions.
            let goes_on = |later: &Write| match (&write, later) {
                (Write::Work { cluster: failed, .. }, Write::Work { cluster, .. }) => cluster != failed,
                (Write::Work { .. }, Write::Staged(_) | Write::Eviction(_)) => true,
                (Write::Staged(_) | Write::Eviction(_), _) => true,
                _ => false,
            };
            state.writes.retain(goes_on);
        }
        if let (Write::Revision(revision), true) = (&write, is_made && outcome == Outcome::Done) {
            state.reads.note_stored(revision);
        }
        // The answer goes into the cache, and so does the read that follows a failure. Neither shows a deletion.
        match &write {
            Write::Schedule { .. } if hub.schedules[index].is_some() => {
                self.caches.schedules[index].clone_from(&hub.schedules[index]);
            }
            Write::Work { cluster, op } if !(is_made && matches!(**op, WorkOp::Delete { .. })) => {
                let key = (*cluster, op.name().to_owned());
                self.caches.works.extend(hub.works.get(&key).map(|work| (key.clone(), work.clone())));
            }
            Write::Staged(op) if is_made && outcome == Outcome::Done => self.caches.observe_staged(op, hub),
            Write::Eviction(op) if is_made && outcome == Outcome::Done => self.caches.observe_eviction(op, hub),
            Write::Status(_) if is_made && outcome == Outcome::Done => {
                self.caches.placements[index].clone_from(&hub.placements[index]);
            }
            _ => {}
        }
        is_made
    }
}

/// Only `shop` has runs.
fn runs_of(hub: &Hub, index: usize) -> Vec<Arc<Run>> {
    if index == 0 { hub.runs.values().cloned().collect() } else { Vec::new() }
}

fn evictions_of(hub: &Hub, index: usize) -> Vec<Arc<Eviction>> {
    if index == 0 { hub.evictions.values().cloned().collect() } else { Vec::new() }
}
