//! Watches staged runs, their strategies and their approval requests, and makes the planner's writes to them.

use std::sync::Arc;
use std::time::Duration;

use leeway_api::placement::PlacementId;
use leeway_api::staged::{
    Approval, ApprovalRequest, ClusterApprovalRequest, ClusterStagedUpdateRun, ClusterStagedUpdateStrategy, Run,
    StagedUpdateRun, StagedUpdateStrategy, Strategy,
};
use leeway_api::{annotation, keys};
use leeway_engine::plan::StagedOp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::wake::Waker;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};

/// The kinds of one scope.
pub struct Staged {
    api: Api,
    runs: Cache<Run>,
    strategies: Cache<Strategy>,
    approvals: Cache<Approval>,
}

impl Staged {
    /// The cluster-scoped kinds, then the namespaced ones.
    pub fn watch(api: &Api, waker: &Arc<Waker>) -> [Self; 2] {
        let start = |runs, strategies, approvals| Self {
            api: api.clone(),
            runs: watch(api, waker, runs, |waker, run: &Run| waker.wake(&run.placement())),
            strategies: watch(api, waker, strategies, |waker, strategy: &Strategy| {
                waker.wake_those(|id| id.namespace == strategy.metadata.namespace);
            }),
            approvals: watch(api, waker, approvals, |waker, request: &Approval| {
                if let Some(name) = annotation(&request.metadata, keys::APPROVAL_OF) {
                    waker.wake(&PlacementId { namespace: request.metadata.namespace.clone(), name: name.into() });
                }
            }),
        };
        [
            start(
                Resource::of::<ClusterStagedUpdateRun>(),
                Resource::of::<ClusterStagedUpdateStrategy>(),
                Resource::of::<ClusterApprovalRequest>(),
            ),
            start(
                Resource::of::<StagedUpdateRun>(),
                Resource::of::<StagedUpdateStrategy>(),
                Resource::of::<ApprovalRequest>(),
            ),
        ]
    }

    pub fn is_current(&self) -> bool {
        self.runs.is_current() && self.strategies.is_current() && self.approvals.is_current()
    }

    pub fn failure_lasting(&self, duration: Duration) -> Option<String> {
        let of_runs = self.runs.failure_lasting(duration).or_else(|| self.approvals.failure_lasting(duration));
        of_runs.or_else(|| self.strategies.failure_lasting(duration))
    }

    pub fn runs(&self, id: &PlacementId) -> Vec<Arc<Run>> {
        let mut runs = self.runs.in_namespace(id.scope());
        runs.retain(|run| run.spec.placement_name == id.name && run.metadata.deletion_timestamp.is_none());
        runs
    }

    pub fn strategies(&self, id: &PlacementId) -> Vec<Arc<Strategy>> {
        self.strategies.in_namespace(id.scope())
    }

    pub fn approvals(&self, id: &PlacementId) -> Vec<Arc<Approval>> {
        self.approvals.in_namespace(id.scope())
    }

    pub async fn catch_up(&self, id: &PlacementId) -> Result<(), Error> {
        self.runs.catch_up(&self.api, id.scope()).await?;
        self.strategies.catch_up(&self.api, id.scope()).await
    }

    /// Tries every write, and returns the first failure.
    pub async fn write(&self, id: &PlacementId, writes: &[StagedOp]) -> Result<(), Error> {
        let mut result = Ok(());
        for op in writes {
            result = result.and(self.write_one(id.scope(), op).await);
        }
        result
    }

    async fn write_one(&self, namespace: &str, op: &StagedOp) -> Result<(), Error> {
        let run_at = |name: &str| self.api.at(self.runs.resource(), namespace, name);
        let request_at = |name: &str| self.api.at(self.approvals.resource(), namespace, name);
        match op {
            StagedOp::CreateRun(metadata, spec) => {
                self.runs.observe(&run_at("").create(&object(self.runs.resource(), metadata, spec)).await?);
            }
            StagedOp::MarkPlanned(run) => {
                let metadata = json!({"uid": run.uid(), "annotations": {keys::PLANNED_AS: run.name()}});
                self.runs.observe(&run_at(run.name()).merge(&json!({"metadata": metadata})).await?);
            }
            StagedOp::SetRunStatus(run, status) => {
                self.runs.observe(&run_at(run.name()).set_status(run.uid(), status).await?);
            }
            StagedOp::DeleteRun(run) => run_at(run.name()).delete(run.uid(), None).await?,
            StagedOp::CreateApproval(metadata, spec) => {
                self.approvals
                    .observe(&request_at("").create(&object(self.approvals.resource(), metadata, spec)).await?);
            }
            StagedOp::SetApprovalStatus(request, status) => {
                self.approvals.observe(&request_at(request.name()).set_status_of(&request.metadata, status).await?);
            }
            StagedOp::DeleteApproval(request) => {
                request_at(request.name()).delete(request.metadata.uid.as_deref().unwrap_or_default(), None).await?;
            }
        }
        Ok(())
    }
}

fn object(resource: &Resource, metadata: &impl Serialize, spec: &impl Serialize) -> Value {
    json!({"apiVersion": resource.api_version(), "kind": resource.kind.name, "metadata": metadata, "spec": spec})
}

/// `wake` is called with each version of an object that changes.
fn watch<T>(api: &Api, waker: &Arc<Waker>, resource: Resource, wake: fn(&Waker, &T)) -> Cache<T>
where
    T: DeserializeOwned + Send + Sync + 'static,
{
    let waker = waker.clone();
    let read = |raw: &Raw| raw.parse().map(Some);
    Cache::start(api, Scope::all(resource), read, move |event: Event<T>| match event {
        Event::Changed { old, new, .. } => old.iter().chain(&new).for_each(|object| wake(&waker, object)),
        Event::Listed => waker.wake_all(),
        Event::Failed => {}
    })
}
