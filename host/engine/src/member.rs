//! The hub's view of a member.

use std::sync::Arc;

use jiff::Timestamp;
use kube::ResourceExt;
use leeway_api::cluster::{AgentStatus, MemberCluster, MemberStatus, PATIENCE, READS_SHARED_MODULES};
use leeway_api::{condition, drain, keys};

use crate::Cluster;
use crate::sealing::Protection;

pub struct Member {
    pub object: MemberCluster,
    pub cluster: Arc<Cluster>,
}

impl From<MemberCluster> for Member {
    fn from(mut object: MemberCluster) -> Self {
        object.metadata.managed_fields = None;
        Self { cluster: Arc::new(Cluster::from(&object)), object }
    }
}

impl Member {
    pub fn name(&self) -> &str {
        &self.cluster.name
    }

    pub fn uid(&self) -> &str {
        self.object.metadata.uid.as_deref().unwrap_or_default()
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

    pub fn is_drained(&self) -> bool {
        drain::is_drained(&self.object)
    }

    pub fn lacks_namespace(&self, name: &str) -> bool {
        self.object.status.as_ref().is_some_and(|status| status.lacks_namespace(name))
    }

    /// Whether it can be newly picked.
    pub fn is_eligible(&self, now: Timestamp) -> bool {
        let Some(agent) = self.live_agent(now) else { return false };
        let Some(healthy) = condition::find(&agent.conditions, "Healthy") else { return false };
        // The time is the member's own word, so adding to it could overflow.
        let was_healthy_lately = now.duration_since(healthy.last_transition_time.0) < PATIENCE;
        condition::is_true(&agent.conditions, "Joined") && (healthy.status == "True" || was_healthy_lately)
    }

    /// Whether a change sent now would not arrive.
    pub fn is_away(&self, now: Timestamp) -> bool {
        self.live_agent(now).is_none_or(|agent| !condition::is_true(&agent.conditions, "Healthy"))
    }

    /// By its agent's clock.
    pub fn last_heartbeat(&self) -> Option<Timestamp> {
        Some(self.agent()?.last_received_heartbeat.as_ref()?.0)
    }

    /// False for a stock agent, which runs no policy and keeps no removal rule.
    pub fn enforces(&self) -> bool {
        self.kubeconfig_secret().is_some() || self.agent().is_some_and(AgentStatus::enforces_policies)
    }

    pub fn protection(&self) -> Protection {
        Protection::of(&self.object)
    }

    pub fn reads_shared_modules(&self) -> bool {
        self.agent().is_some_and(|agent| condition::is_true(&agent.conditions, READS_SHARED_MODULES))
    }

    fn live_agent(&self, now: Timestamp) -> Option<&AgentStatus> {
        self.agent().filter(|agent| agent.has_heartbeat(self.object.spec.heartbeat_period_seconds, now))
    }

    fn agent(&self) -> Option<&AgentStatus> {
        self.object.status.as_ref().and_then(MemberStatus::member_agent)
    }
}
