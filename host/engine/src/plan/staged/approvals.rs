//! Approval requests. Only one that the hub made when its turn came counts, and only for that very run.

use std::collections::HashSet;
use std::sync::Arc;

use jiff::SignedDuration;
use kube::api::ObjectMeta;
use leeway_api::annotation;
use leeway_api::condition::Observation;
use leeway_api::keys::{self, fleet};
use leeway_api::schedule::{ApprovalState, RunRecord, StageRecord};
use leeway_api::staged::{APPROVAL_ACCEPTED, Approval, ApprovalSpec, When};

use super::{StagedOp, runs};
use crate::plan::context::Context;
use crate::snapshots;

/// One approval that a run needs.
#[derive(Clone, Copy)]
struct Gate<'a> {
    run: &'a RunRecord,
    stage: &'a StageRecord,
    when: When,
}

impl Gate<'_> {
    fn name(self) -> String {
        self.when.request_name(&self.run.name, &self.stage.spec.name)
    }

    fn token(self, context: &Context) -> String {
        context.key.digest_of(&(&self.run.uid, self.run.revision, self.name()))
    }

    fn request<'a>(self, context: &Context<'a>) -> Option<&'a Arc<Approval>> {
        let name = self.name();
        context.approvals.iter().find(|request| request.name() == name)
    }

    fn is_genuine(self, context: &Context, request: &Approval) -> bool {
        annotation(&request.metadata, keys::APPROVAL_TOKEN) == Some(&self.token(context))
    }

    fn is_approved(self, context: &Context) -> bool {
        self.stage.approval(self.when) == ApprovalState::Asked
            && self.request(context).is_some_and(|it| self.is_genuine(context, it) && it.is_approved())
    }

    fn create(self, context: &Context) -> Option<StagedOp> {
        let Self { run, stage, when } = self;
        let labels = [
            (fleet::TARGET_RUN.into(), run.name.clone()),
            (fleet::TARGET_STAGE.into(), stage.spec.name.clone()),
            (fleet::TASK_TYPE.into(), format!("{}Stage", when.word())),
            (fleet::IS_LATEST_APPROVAL.into(), "true".into()),
        ];
        let annotations = [
            (keys::APPROVAL_OF.into(), context.id.name.clone()),
            (keys::APPROVAL_FOR.into(), run.revision.to_string()),
            (keys::APPROVAL_TOKEN.into(), self.token(context)),
        ];
        let (kind, owner) = (format!("{}StagedUpdateRun", context.kind_prefix()), runs::object_of(context, run)?);
        let metadata = ObjectMeta {
            labels: Some(labels.into()),
            annotations: Some(annotations.into()),
            ..snapshots::owned_metadata(&kind, &owner.metadata, &self.name())
        };
        let spec = ApprovalSpec { parent_stage_rollout: run.name.clone(), target_stage: stage.spec.name.clone() };
        Some(StagedOp::CreateApproval(metadata, spec))
    }
}

/// Records the approvals that have been given.
pub fn take_in(context: &Context, run: &mut RunRecord) {
    for index in 0..run.stages.len() {
        let is_approved = |when| Gate { run, stage: &run.stages[index], when }.is_approved(context);
        let (before, after) = (is_approved(When::Before), is_approved(When::After));
        if before {
            run.stages[index].before = ApprovalState::Given;
        }
        if after {
            run.stages[index].after = ApprovalState::Given;
        }
    }
}

pub fn writes(context: &Context, records: &[&RunRecord]) -> Vec<StagedOp> {
    let mut writes = Vec::new();
    let mut in_use = HashSet::new();
    let stages = records.iter().flat_map(|run| run.stages.iter().map(move |stage| (*run, stage)));
    for gate in stages.flat_map(|(run, stage)| [When::Before, When::After].map(|when| Gate { run, stage, when })) {
        let state = gate.stage.approval(gate.when);
        if state == ApprovalState::NotAsked || (state == ApprovalState::Asked && gate.run.has_ended()) {
            continue;
        }
        in_use.insert(gate.name());
        match (state, gate.request(context)) {
            (ApprovalState::Asked, None) => writes.extend(gate.create(context)),
            (ApprovalState::Asked, Some(request)) if !gate.is_genuine(context, request) => {
                writes.extend(delete(request));
                // Such a request may name no placement, and then its going wakes none.
                context.requeue_after(SignedDuration::from_secs(1));
            }
            (ApprovalState::Given, Some(request)) if !request.is_accepted() => writes.push(accept(context, request)),
            _ => {}
        }
    }
    // Nobody should be asked about a run that has ended.
    let is_obsolete = |request: &&Arc<Approval>| {
        annotation(&request.metadata, keys::APPROVAL_OF) == Some(&context.id.name)
            && !request.is_accepted()
            && !in_use.contains(request.name())
    };
    writes.extend(context.approvals.iter().filter(is_obsolete).filter_map(delete));
    writes
}

fn delete(request: &Arc<Approval>) -> Option<StagedOp> {
    request.metadata.deletion_timestamp.is_none().then(|| StagedOp::DeleteApproval(request.clone()))
}

fn accept(context: &Context, request: &Arc<Approval>) -> StagedOp {
    let seen = Observation { generation: request.metadata.generation, time: context.now };
    let mut status = request.status.clone();
    status.conditions.retain(|condition| condition.type_ != APPROVAL_ACCEPTED);
    status.conditions.push(seen.condition(APPROVAL_ACCEPTED, true, "ApprovalRequestApprovalAccepted", ""));
    StagedOp::SetApprovalStatus(request.clone(), status)
}
