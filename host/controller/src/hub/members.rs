//! The hub's view of a member.

use std::sync::Arc;

use jiff::Timestamp;
use kube::ResourceExt;
use kube::api::ObjectMeta;
use leeway_api::cluster::{AgentStatus, MemberCluster, MemberStatus, PATIENCE};
use leeway_api::condition::{self, Condition};
use leeway_api::keys;
use leeway_engine::Cluster;

use super::wake::Waker;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Raw, Resource};

pub struct Member {
    pub object: MemberCluster,
    pub cluster: Arc<Cluster>,
}

/// `queues` are woken with the name of each member whose registration changes.
pub fn watch(api: &Api, waker: Arc<Waker>, queues: [Arc<Queue<String>>; 2]) -> Cache<Member> {
    let read = |raw: &Raw| {
        let mut object: MemberCluster = raw.parse()?;
        object.metadata.managed_fields = None;
        Ok(Some(Member { cluster: Arc::new(Cluster::from(&object)), object }))
    };
    Cache::start(api, Scope::all(Resource::of::<MemberCluster>()), read, move |event: Event<Member>| match event {
        Event::Changed { key: (_, name), old, new, .. } => {
            // A heartbeat alone wakes nothing.
            if old.map(|it| it.registration()) != new.map(|it| it.registration()) {
                queues.iter().for_each(|queue| queue.wake(name.clone()));
            }
            if old.map(|it| it.prospects()) != new.map(|it| it.prospects()) {
                waker.wake_all();
            }
        }
        Event::Listed => waker.wake_all(),
        Event::Failed => {}
    })
}

impl Member {
    pub fn name(&self) -> &str {
        &self.cluster.name
    }

    pub fn namespace(&self) -> String {
        keys::fleet::member_namespace(self.name())
    }

    /// The Secret with its kubeconfig, if it is served by push.
    pub fn kubeconfig_secret(&self) -> Option<&str> {
        self.object.annotations().get(keys::KUBECONFIG_SECRET).map(String::as_str)
    }

    pub fn pinned_uid(&self) -> Option<&str> {
        self.object.annotations().get(keys::CLUSTER_UID).map(String::as_str)
    }

    pub fn is_leaving(&self) -> bool {
        self.object.metadata.deletion_timestamp.is_some()
    }

    /// Whether it can be newly picked.
    pub fn is_eligible(&self) -> bool {
        // The time is the member's own word, so adding to it could overflow.
        let is_recent = |said: &Condition| Timestamp::now().duration_since(said.last_transition_time.0) < PATIENCE;
        self.agent().is_some_and(|agent| {
            let healthy = condition::find(&agent.conditions, "Healthy");
            condition::is_true(&agent.conditions, "Joined")
                && self.has_heartbeat()
                && healthy.is_some_and(|it| it.status == "True" || is_recent(it))
        })
    }

    /// Whether a change sent now would not arrive.
    pub fn is_away(&self) -> bool {
        !(self.has_heartbeat() && self.agent().is_some_and(|agent| condition::is_true(&agent.conditions, "Healthy")))
    }

    /// False for a stock agent, which runs no policy and keeps no removal rule.
    pub fn enforces(&self) -> bool {
        self.kubeconfig_secret().is_some() || self.agent().is_some_and(AgentStatus::enforces_policies)
    }

    /// All that setting it up and serving it depend on.
    fn registration(&self) -> impl PartialEq {
        let ObjectMeta { uid, labels, annotations, finalizers, .. } = &self.object.metadata;
        (uid, labels, annotations, finalizers, &self.object.spec, &self.cluster, self.is_leaving())
    }

    /// All that placements depend on.
    fn prospects(&self) -> impl PartialEq {
        let state = (self.is_leaving(), self.is_eligible(), self.is_away(), self.enforces());
        (&self.cluster, &self.object.spec.taints, state)
    }

    fn has_heartbeat(&self) -> bool {
        self.agent().is_some_and(|agent| agent.has_heartbeat(self.object.spec.heartbeat_period_seconds))
    }

    fn agent(&self) -> Option<&AgentStatus> {
        self.object.status.as_ref().and_then(MemberStatus::member_agent)
    }
}
