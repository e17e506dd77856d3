//! Stands in for every member's agent: it joins, sends heartbeats, and reports each Work as available at once.

use std::collections::HashSet;
use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use k8s_openapi::NamespaceResourceScope;
use kube::api::{Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use leeway_api::cluster::{AgentStatus, ENFORCES_POLICIES, InternalMemberCluster, MEMBER_AGENT};
use leeway_api::work::{Identifier, ManifestCondition, Work, WorkStatus, conditions};
use leeway_api::{condition, keys};
use leeway_engine::Object;
use leeway_engine::policy::{Version, describe_enforced};
use leeway_tests::Cluster;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use tokio::runtime::Runtime;
use tokio::sync::Semaphore;

const REQUESTS_AT_ONCE: usize = 16;

/// They stop when this is dropped.
pub struct Agents {
    shared: Arc<Shared>,
    _runtime: Runtime,
}

struct Shared {
    client: Client,
    /// Leeway's agent says more than a stock one, and its hub has that much more to read.
    are_leeways: bool,
    turns: Semaphore,
    reported: AtomicUsize,
}

impl Agents {
    pub fn start(hub: &Cluster, are_leeways: bool) -> Result<Self> {
        let runtime = Runtime::new()?;
        let client = runtime.block_on(crate::client::connect(hub))?;
        let shared =
            Arc::new(Shared { client, are_leeways, turns: Semaphore::new(REQUESTS_AT_ONCE), reported: 0.into() });
        runtime.spawn(shared.clone().for_each_version(Shared::keep_alive));
        runtime.spawn(shared.clone().for_each_version(Shared::report));
        Ok(Self { shared, _runtime: runtime })
    }

    /// How many versions of Works have been reported on.
    pub fn reported(&self) -> usize {
        self.shared.reported.load(Ordering::Relaxed)
    }
}

trait Namespaced: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned {}
impl Namespaced for Work {}
impl Namespaced for InternalMemberCluster {}

impl Shared {
    async fn for_each_version<K: Namespaced + Send + 'static, F: Future<Output = ()> + Send + 'static>(
        self: Arc<Self>,
        serve: fn(Arc<Self>, K) -> F,
    ) {
        let objects = watcher(Api::<K>::all(self.client.clone()), watcher::Config::default());
        let (mut objects, mut seen) = (objects.default_backoff().applied_objects().boxed(), HashSet::new());
        while let Some(event) = objects.next().await {
            if let Some(object) = event.ok().filter(|it| seen.insert((it.uid(), it.meta().generation))) {
                tokio::spawn(serve(self.clone(), object));
            }
        }
    }

    async fn keep_alive(self: Arc<Self>, member: InternalMemberCluster) {
        let holds = |kind: &str| {
            condition::new(kind, true, &format!("InternalMemberCluster{kind}"), "", member.metadata.generation)
        };
        let standing = vec![holds("Joined"), holds("Healthy")];
        loop {
            let (mut conditions, enforces) = (standing.clone(), holds(ENFORCES_POLICIES));
            let last_received_heartbeat = Some(enforces.last_transition_time.clone());
            conditions.extend(self.are_leeways.then_some(enforces));
            let agent = AgentStatus { agent_type: MEMBER_AGENT.into(), conditions, last_received_heartbeat };
            self.set_status(&member, json!({"agentStatus": [agent]})).await;
            tokio::time::sleep(Duration::from_secs(member.spec.heartbeat_period_seconds.unsigned_abs().into())).await;
        }
    }

    async fn report(self: Arc<Self>, work: Work) {
        let holds = |kind, reason, message| condition::new(kind, true, reason, message, work.metadata.generation);
        let of_manifest = |(ordinal, manifest)| {
            let object = Object::from_manifest(manifest);
            let (id, version) = (object.id().clone(), object.version().to_owned());
            let identifier = Identifier {
                ordinal,
                resource: format!("{}s", id.kind.name.to_lowercase()),
                group: id.kind.group,
                version,
                kind: id.kind.name,
                namespace: id.namespace,
                name: id.name,
            };
            let conditions = [conditions::APPLIED, conditions::AVAILABLE].map(|kind| holds(kind, kind, "")).into();
            ManifestCondition::new(identifier, conditions)
        };
        let policies = work.annotations().get(keys::POLICIES);
        let policies = policies.map(|json| describe_enforced(&serde_json::from_str::<Vec<Version>>(json).unwrap()));
        let mut status = WorkStatus {
            conditions: vec![
                holds(conditions::APPLIED, "AllManifestsApplied", ""),
                holds(conditions::AVAILABLE, "AllManifestsAvailable", ""),
            ],
            manifest_conditions: (0..).zip(&work.spec.workload.manifests).map(of_manifest).collect(),
        };
        status
            .conditions
            .extend(policies.as_deref().map(|it| holds(conditions::POLICIES_APPLIED, "PoliciesApplied", it)));
        self.set_status(&work, status).await;
        self.reported.fetch_add(1, Ordering::Relaxed);
    }

    async fn set_status<K: Namespaced>(&self, object: &K, status: impl Serialize) {
        let api = Api::<K>::namespaced(self.client.clone(), &object.namespace().unwrap_or_default());
        let (name, patch) = (object.name_any(), Patch::Merge(json!({"status": status})));
        let _turn = self.turns.acquire().await;
        while let Err(error) = api.patch_status(&name, &PatchParams::default(), &patch).await {
            eprintln!("the status of {name} will be sent again: {error}");
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }
}
