//! Stands in for every member's agent: it joins, sends heartbeats, and reports each Work as available at once.

use std::collections::HashSet;
use std::fmt::Debug;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Result;
use futures::StreamExt;
use k8s_openapi::NamespaceResourceScope;
use kube::api::{Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Client, Resource, ResourceExt};
use leeway_api::cluster::{AgentStatus, ENFORCES_POLICIES, InternalMemberCluster, MEMBER_AGENT, MemberStatus};
use leeway_api::condition::Observation;
use leeway_api::work::{Identifier, ManifestCondition, Work, WorkStatus, conditions};
use leeway_api::{condition, keys};
use leeway_engine::Object;
use leeway_engine::census::{Census, Node, Pod, Reading, Totals};
use leeway_engine::policy::{Version, describe_enforced};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use tokio::sync::{Semaphore, watch};

use crate::workload;

const REQUESTS_AT_ONCE: usize = 16;
const NAMESPACES: usize = 100;

/// How often the members' figures have changed.
#[derive(Clone, Copy, Default)]
pub struct Readings {
    pub cpu_changes: usize,
    pub added_nodes: usize,
}

impl Readings {
    /// Each change gives every member another reading, and ranks them in another order.
    fn census(self, member: &str) -> Census {
        let number: usize = member.trim_start_matches("member-").parse().expect("a simulated member has a number");
        let node = |number| serde_json::from_value(workload::node(number)).expect("it is a Node");
        let nodes: Vec<Node> = (0..=self.added_nodes).map(node).collect();
        let pod: Pod = serde_json::from_value(workload::pod(0, 0)).expect("it is a Pod");
        let totals = Totals::of(nodes.iter());
        let available = totals.available(std::iter::repeat_n(&pod, (number * 7 + self.cpu_changes * 29) % 61));
        let names: Vec<String> = (0..NAMESPACES).map(|number| format!("application-{number:03}")).collect();
        let namespaces = Reading::Known(names.iter().map(|name| (name.as_str(), "")).collect());
        Census { nodes: Reading::Known(totals), available: Reading::Known(available), namespaces }
    }

    /// Whether a MemberCluster has them.
    pub fn are_shown(self, member: &Value) -> bool {
        let mut expected = MemberStatus::default();
        let census = self.census(member["metadata"]["name"].as_str().unwrap_or_default());
        census.write_into(&mut expected, Observation { generation: None, time: condition::now().0 });
        member["status"]["resourceUsage"]["available"] == json!(expected.resource_usage)["available"]
    }
}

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
    readings: watch::Sender<Readings>,
}

impl Agents {
    pub fn start(hub_kubeconfig: &Path, are_leeways: bool) -> Result<Self> {
        let runtime = Runtime::new()?;
        let client = runtime.block_on(crate::client::connect(hub_kubeconfig))?;
        let shared = Arc::new(Shared {
            client,
            are_leeways,
            turns: Semaphore::new(REQUESTS_AT_ONCE),
            reported: 0.into(),
            readings: watch::Sender::default(),
        });
        runtime.spawn(shared.clone().for_each_version(Shared::keep_alive));
        runtime.spawn(shared.clone().for_each_version(Shared::report));
        Ok(Self { shared, _runtime: runtime })
    }

    /// Every agent sends these at once, in place of waiting for its next heartbeat.
    pub fn set_readings(&self, readings: Readings) {
        self.shared.readings.send_replace(readings);
    }

    /// How many versions of Works have been reported on.
    pub fn reported(&self) -> usize {
        self.shared.reported.load(Ordering::Relaxed)
    }
}

trait Namespaced: Resource<DynamicType = (), Scope = NamespaceResourceScope> + Clone + Debug + DeserializeOwned {}
impl Namespaced for Work {}
impl Namespaced for InternalMemberCluster {}

fn is_simulated(object: &impl Namespaced) -> bool {
    object.namespace().is_some_and(|namespace| namespace.starts_with(&keys::fleet::member_namespace("member-")))
}

impl Shared {
    async fn for_each_version<K: Namespaced + Send + 'static, F: Future<Output = ()> + Send + 'static>(
        self: Arc<Self>,
        serve: fn(Arc<Self>, K) -> F,
    ) {
        let objects = watcher(Api::<K>::all(self.client.clone()), watcher::Config::default());
        let (mut objects, mut seen) = (objects.default_backoff().applied_objects().boxed(), HashSet::new());
        while let Some(event) = objects.next().await {
            if let Some(object) =
                event.ok().filter(|it| is_simulated(it) && seen.insert((it.uid(), it.meta().generation)))
            {
                tokio::spawn(serve(self.clone(), object));
            }
        }
    }

    async fn keep_alive(self: Arc<Self>, member: InternalMemberCluster) {
        let holds = |kind: &str| {
            condition::new(kind, true, &format!("InternalMemberCluster{kind}"), "", member.metadata.generation)
        };
        let standing = vec![holds("Joined"), holds("Healthy")];
        let period = Duration::from_secs(member.spec.heartbeat_period_seconds.unsigned_abs().into());
        let mut readings = self.readings.subscribe();
        loop {
            let (mut conditions, enforces) = (standing.clone(), holds(ENFORCES_POLICIES));
            let last_received_heartbeat = Some(enforces.last_transition_time.clone());
            let mut status = MemberStatus::default();
            let census = readings.borrow_and_update().census(&member.name_any());
            if self.are_leeways {
                let (generation, time) = (member.metadata.generation, enforces.last_transition_time.0);
                census.write_into(&mut status, Observation { generation, time });
                conditions.push(enforces);
            }
            let agent = AgentStatus { agent_type: MEMBER_AGENT.into(), conditions, last_received_heartbeat };
            status.agent_status.push(agent);
            self.set_status(&member, status).await;
            drop(tokio::time::timeout(period, readings.changed()).await);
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
