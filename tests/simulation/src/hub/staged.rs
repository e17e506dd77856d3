//! The API server's part in writes to runs and approval requests.

use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ObjectMeta;
use leeway_api::keys;
use leeway_api::staged::{Approval, ApprovalStatus, Run, RunStatus};
use leeway_engine::plan::StagedOp;

use super::{Conflict, Hub, Ticks};

impl Hub {
    pub fn write_staged(&mut self, op: &StagedOp, ticks: &mut Ticks, now: Timestamp) -> Result<(), Conflict> {
        match op {
            StagedOp::CreateRun(metadata, spec) => {
                let run =
                    Run { metadata: created(metadata, ticks, now), spec: spec.clone(), status: RunStatus::default() };
                if self.runs.contains_key(run.name()) {
                    return Err(Conflict);
                }
                self.runs.insert(run.name().to_owned(), run.into());
            }
            StagedOp::MarkPlanned(run) => {
                let annotations = self.same_run(run)?.metadata.annotations.get_or_insert_default();
                annotations.insert(keys::PLANNED_AS.into(), run.name().into());
            }
            StagedOp::SetRunStatus(run, status) => self.same_run(run)?.status.clone_from(status),
            StagedOp::DeleteRun(run) => {
                self.same_run(run)?;
                self.runs.remove(run.name());
            }
            StagedOp::CreateApproval(metadata, spec) => {
                let metadata = created(metadata, ticks, now);
                let request = Approval { metadata, spec: spec.clone(), status: ApprovalStatus::default() };
                if self.approvals.contains_key(request.name()) {
                    return Err(Conflict);
                }
                self.approvals.insert(request.name().to_owned(), request.into());
            }
            StagedOp::SetApprovalStatus(request, status) => {
                let stored = self.approvals.get_mut(request.name()).filter(|stored| *stored == request);
                Arc::make_mut(stored.ok_or(Conflict)?).status.clone_from(status);
            }
            StagedOp::DeleteApproval(request) => {
                self.approvals
                    .get(request.name())
                    .filter(|it| it.metadata.uid == request.metadata.uid)
                    .ok_or(Conflict)?;
                self.approvals.remove(request.name());
            }
        }
        Ok(())
    }

    fn same_run(&mut self, run: &Run) -> Result<&mut Run, Conflict> {
        self.runs.get_mut(run.name()).filter(|stored| stored.uid() == run.uid()).map(Arc::make_mut).ok_or(Conflict)
    }

    /// Takes the server's answer to a write into these caches. A deletion has none.
    pub fn observe_staged(&mut self, op: &StagedOp, server: &Hub) {
        let mut run = |name: &str| self.runs.insert(name.to_owned(), server.runs[name].clone());
        let mut request = |name: &str| self.approvals.insert(name.to_owned(), server.approvals[name].clone());
        match op {
            StagedOp::CreateRun(metadata, _) => drop(run(metadata.name.as_deref().unwrap_or_default())),
            StagedOp::MarkPlanned(written) | StagedOp::SetRunStatus(written, _) => drop(run(written.name())),
            StagedOp::CreateApproval(metadata, _) => drop(request(metadata.name.as_deref().unwrap_or_default())),
            StagedOp::SetApprovalStatus(written, _) => drop(request(written.name())),
            StagedOp::DeleteRun(_) | StagedOp::DeleteApproval(_) => {}
        }
    }
}

fn created(metadata: &ObjectMeta, ticks: &mut Ticks, now: Timestamp) -> ObjectMeta {
    ObjectMeta { uid: Some(ticks.uid()), generation: Some(1), creation_timestamp: Some(Time(now)), ..metadata.clone() }
}
