//! What users do to steer the rollout of `shop`. They read its history from the schedule, as `leeway rollout` does.

use std::sync::Arc;

use kube::api::ObjectMeta;
use leeway_api::condition::Observation;
use leeway_api::schedule::RevisionRef;
use leeway_api::staged::{APPROVED, ApprovalSpec, Run, RunSpec, RunState, When};
use leeway_engine::plan::StagedOp;

use super::{Releases, World};
use crate::action::Command;
use crate::catalog::PLACEMENTS;
use crate::catalog::controls::Controls;
use crate::catalog::stages::STRATEGY;
use crate::hub::raise_generation;

impl World {
    pub(super) fn command(&mut self, command: Command) {
        match command {
            Command::SetMode(mode) => self.edit_controls(|it| it.mode = mode),
            Command::SetStages(stages) => self.hub.strategy = stages.map(|it| (it, it.to_strategy().into())),
            Command::SetRing(index, ring) => self.edit_member(index, |member| member.ring = ring),
            Command::CreateRun { name, state, back } => self.create_run(name, state, back),
            Command::SetRunState(place, state) => {
                // The CRD lets no run go from `Initialize` to `Stop`.
                let is_allowed = |run: &&mut Arc<Run>| run.spec.state != RunState::Initialize || state == RunState::Run;
                if let Some(run) =
                    self.hub.runs.values_mut().filter(|run| !run.has_ended()).nth(place).filter(is_allowed)
                {
                    let run = Arc::make_mut(run);
                    run.spec.state = state;
                    raise_generation(&mut run.metadata);
                }
            }
            Command::DeleteRun(place) => {
                let run = self.hub.runs.values().filter(|run| !run.has_ended()).nth(place).cloned();
                run.map(|run| self.hub.runs.remove(run.name()));
            }
            Command::Approve => drop(self.approve(|_| true)),
            Command::ApproveInAdvance => self.approve_in_advance(),
            Command::DeleteApprovals => self.hub.approvals.clear(),
            Command::Pause => self.edit_controls(|it| it.is_paused = true),
            Command::Undo(back) => {
                let number = self.revision(back).map(|revision| revision.number);
                self.edit_controls(|it| it.rollback_to = number.or(it.rollback_to));
            }
            Command::Resume => {
                let failed =
                    self.hub.shop_schedule().and_then(|it| Some(it.rollback.as_ref()?.cause.as_ref()?.revision));
                self.edit_controls(|it| {
                    *it = Controls { is_paused: false, rollback_to: None, retry: failed.or(it.retry), ..*it };
                });
            }
            Command::ToggleAutoRollback => self.edit_controls(|it| it.auto_rollback = !it.auto_rollback),
            Command::Refresh => {
                let number = self.ticks.next();
                self.edit_controls(|it| it.refresh = number);
                self.checks.requests.note_refresh(number, &self.hub);
            }
        }
    }

    /// Approves the waiting requests with such a name, and says whether there was one.
    pub(super) fn approve(&mut self, is_meant: impl Fn(&str) -> bool) -> bool {
        let mut has_approved = false;
        for request in self.hub.approvals.values_mut().filter(|it| !it.is_approved() && is_meant(it.name())) {
            let seen = Observation { generation: request.metadata.generation, time: self.now };
            Arc::make_mut(request).status.conditions.push(seen.condition(APPROVED, true, "Approved", ""));
            self.checks.releases.note_approval(request);
            has_approved = true;
        }
        has_approved
    }

    fn approve_in_advance(&mut self) {
        let Some((stages, _)) = self.hub.strategy else { return };
        let annotations = self.hub.approvals.values().find_map(|request| request.metadata.annotations.clone());
        let runs: Vec<Arc<Run>> = self.hub.runs.values().filter(|run| !run.has_ended()).cloned().collect();
        for (run, stage) in runs.iter().flat_map(|run| stages.list().into_iter().map(move |stage| (run, stage))) {
            for when in [When::Before, When::After].into_iter().filter(|when| stage.has_approval(*when)) {
                let name = when.request_name(run.name(), stage.name);
                // Whoever copies the token of a request that the hub has made is answering that request.
                let annotations = annotations.clone().filter(|_| !self.checks.releases.was_asked(run, &name));
                let metadata = ObjectMeta { name: Some(name.clone()), annotations, ..ObjectMeta::default() };
                let spec = ApprovalSpec { parent_stage_rollout: run.name().into(), target_stage: stage.name.into() };
                if self.hub.write_staged(&StagedOp::CreateApproval(metadata, spec), &mut self.ticks, self.now).is_ok() {
                    self.approve(|other| other == name);
                }
            }
        }
    }

    fn create_run(&mut self, name: &str, state: RunState, back: Option<usize>) {
        let index = back.and_then(|back| self.revision(back)).map(|revision| revision.resource_index.to_string());
        let spec = RunSpec {
            placement_name: PLACEMENTS[0].into(),
            resource_snapshot_index: index.unwrap_or_default(),
            staged_rollout_strategy_name: STRATEGY.into(),
            state,
        };
        // The garbage collector is slow, and the requests of the deleted run stay.
        self.hub.runs.remove(name);
        let create = StagedOp::CreateRun(ObjectMeta { name: Some(name.into()), ..ObjectMeta::default() }, spec);
        if self.hub.write_staged(&create, &mut self.ticks, self.now).is_ok() {
            self.checks.requests.note_run(&self.hub.runs[name], &self.hub);
        }
    }

    fn revision(&self, back: usize) -> Option<&RevisionRef> {
        self.hub.shop_schedule()?.revisions.get(back)
    }

    pub(super) fn set_first_controls(&mut self) {
        if let Some(Releases { mode, auto_rollback, .. }) = self.setup.releases {
            self.edit_controls(|it| *it = Controls { mode, auto_rollback, ..*it });
        }
    }

    fn edit_controls(&mut self, edit: impl FnOnce(&mut Controls)) {
        self.hub.edit_placement(0, |intent, shop| {
            edit(&mut intent.controls);
            shop.metadata.annotations = Some(intent.controls.annotations());
            let spec = intent.spec(self.setup);
            if shop.spec != spec {
                shop.spec = spec;
                raise_generation(&mut shop.metadata);
            }
        });
    }
}
