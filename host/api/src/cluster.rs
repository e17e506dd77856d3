//! MemberCluster, and the InternalMemberCluster through which its agent reports.

mod namespaces;

use std::collections::BTreeMap;

use k8s_openapi::api::rbac::v1::Subject;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::{SignedDuration, Timestamp};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::condition::{self, Condition, Truth};
use crate::selector::FreeForm;
pub use namespaces::Namespaces;

pub const MEMBER_AGENT: &str = "MemberAgent";
/// A condition by which Leeway's applier tells itself from a stock agent, which keeps no policy and no removal rule.
pub const ENFORCES_POLICIES: &str = "EnforcesPolicies";
/// A condition of Leeway's agent. Its message is a pull agent's public key, and empty for a push member.
pub const OPENS_SECRETS: &str = "OpensSealedSecrets";
/// A condition of an agent that can read modules from the hub's namespace. One of version 0.1 needs copies in its own.
pub const READS_SHARED_MODULES: &str = "ReadsSharedModules";
/// A condition of Leeway's agent. Its message is JSON: a list of [`Released`].
pub const HAS_RELEASED_OBJECTS: &str = "HasReleasedObjects";
/// A member's condition. It is True if `status.namespaces` is complete.
pub const NAMESPACE_COLLECTION_SUCCEEDED: &str = "NamespaceCollectionSucceeded";
/// A member's condition. It is True if its node count and `status.resourceUsage` are current.
pub const PROPERTY_COLLECTION_SUCCEEDED: &str = "ClusterPropertyCollectionSucceeded";
/// The property that counts a member's Nodes, ready or not.
pub const NODE_COUNT: &str = "kubernetes-fleet.io/node-count";
/// What the names of the properties in `status.resourceUsage` begin with.
pub const RESOURCE_PROPERTY_PREFIX: &str = "resources.kubernetes-fleet.io/";
/// KubeFleet's patience with a member that is silent or unhealthy.
pub const PATIENCE: SignedDuration = SignedDuration::from_mins(5);

/// How long what an agent reported counts as current.
pub fn patience(heartbeat_period_seconds: i32) -> SignedDuration {
    PATIENCE.max(SignedDuration::from_secs(2 * i64::from(heartbeat_period_seconds)))
}

/// A cluster of the fleet. Its labels drive selectors and variables.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(group = "cluster.kubernetes-fleet.io", version = "v1beta1", kind = "MemberCluster", status = "MemberStatus")]
#[kube(shortname = "cluster", category = "fleet", category = "fleet-cluster")]
#[serde(rename_all = "camelCase")]
pub struct MemberClusterSpec {
    /// Who the member's agent is on the hub. A push member needs no rights, and this is not used.
    pub identity: Subject,
    /// How often its agent reports.
    #[serde(default = "one_minute")]
    #[schemars(range(min = 1, max = 600))]
    pub heartbeat_period_seconds: i32,
    /// These keep placements that do not tolerate them from picking it. What is already placed stays.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 100))]
    pub taints: Vec<Taint>,
    /// Concerns KubeFleet's check for exported services, of which Leeway has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delete_options: Option<FreeForm>,
}

fn one_minute() -> i32 {
    60
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Taint {
    /// What a toleration names.
    pub key: String,
    /// What a toleration with `Equal` must have.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    /// `NoSchedule` is the only effect.
    pub effect: TaintEffect,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum TaintEffect {
    NoSchedule,
}

/// Tells an agent to join or leave, and holds its heartbeat.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(group = "cluster.kubernetes-fleet.io", version = "v1beta1", kind = "InternalMemberCluster", namespaced)]
#[kube(status = "MemberStatus", shortname = "imc", category = "fleet", category = "fleet-cluster")]
#[serde(rename_all = "camelCase")]
pub struct InternalMemberClusterSpec {
    /// What the hub asks of the agent.
    pub state: MemberState,
    /// How often the agent reports.
    #[serde(default = "one_minute")]
    #[schemars(range(min = 1, max = 600))]
    pub heartbeat_period_seconds: i32,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum MemberState {
    Join,
    Leave,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MemberStatus {
    /// Whether the member has joined, and is healthy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// What each of its agents last reported.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub agent_status: Vec<AgentStatus>,
    /// By name: what property selectors and sorters read, such as `kubernetes-fleet.io/node-count`.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, Property>,
    /// Its CPU and memory, which the properties under `resources.kubernetes-fleet.io/` read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_usage: Option<ResourceUsage>,
    /// The member's namespaces, each with the name of the AppliedWork that owns it, if one does.
    #[serde(skip_serializing_if = "Namespaces::is_empty")]
    pub namespaces: Namespaces,
}

/// By resource, such as `cpu`: sums over the member's Nodes.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceUsage {
    /// What the Nodes have.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub capacity: BTreeMap<String, Quantity>,
    /// What they have for Pods.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub allocatable: BTreeMap<String, Quantity>,
    /// What a new Pod could still request.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub available: BTreeMap<String, Quantity>,
    /// When it was counted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observation_time: Option<Time>,
}

impl MemberStatus {
    /// What a property selector or sorter of this name reads.
    pub fn property(&self, name: &str) -> Option<&str> {
        let Some(name) = name.strip_prefix(RESOURCE_PROPERTY_PREFIX) else {
            return Some(&self.properties.get(name)?.value);
        };
        let usage = self.resource_usage.as_ref()?;
        let (amounts, resource) = match name.split_once('-')? {
            ("total", resource) => (&usage.capacity, resource),
            ("allocatable", resource) => (&usage.allocatable, resource),
            ("available", resource) => (&usage.available, resource),
            _ => return None,
        };
        Some(&amounts.get(resource)?.0)
    }

    /// False if its list failed or was cut short. True while its first list is on the way: a member that has just joined
    /// would otherwise be picked by every ResourcePlacement, and stay picked.
    pub fn lacks_namespace(&self, name: &str) -> bool {
        match condition::find(&self.conditions, NAMESPACE_COLLECTION_SUCCEEDED).map(condition::truth) {
            Some(Truth::True) => !self.namespaces.contains_key(name),
            Some(Truth::Unknown) => true,
            Some(Truth::False) | None => false,
        }
    }

    pub fn member_agent(&self) -> Option<&AgentStatus> {
        self.agent_status.iter().find(|agent| agent.agent_type == MEMBER_AGENT)
    }

    /// Makes every time that an agent gave [storable](condition::storable).
    pub fn clamp_times(&mut self) {
        let properties = self.properties.values_mut().flat_map(|property| &mut property.observation_time);
        let agents = self.agent_status.iter_mut().flat_map(|agent| {
            let transitions = agent.conditions.iter_mut().map(|said| &mut said.last_transition_time);
            transitions.chain(&mut agent.last_received_heartbeat)
        });
        let usage = self.resource_usage.iter_mut().flat_map(|usage| &mut usage.observation_time);
        for time in properties.chain(agents).chain(usage) {
            *time = condition::storable(time);
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct AgentStatus {
    /// `MemberAgent` for the agent that applies Works.
    #[serde(rename = "type")]
    pub agent_type: String,
    /// Whether the agent has joined, and can reach its cluster.
    #[serde(default)]
    pub conditions: Vec<Condition>,
    /// When it last reported.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_received_heartbeat: Option<Time>,
}

impl AgentStatus {
    pub fn has_heartbeat(&self, period_seconds: i32, now: Timestamp) -> bool {
        self.last_received_heartbeat.as_ref().is_some_and(|last| now.duration_since(last.0) < patience(period_seconds))
    }

    pub fn released(&self) -> Vec<Released> {
        let said = condition::find(&self.conditions, HAS_RELEASED_OBJECTS);
        said.and_then(|said| serde_json::from_str(&said.message).ok()).unwrap_or_default()
    }

    pub fn enforces_policies(&self) -> bool {
        self.renewed(ENFORCES_POLICIES).is_some()
    }

    /// None if it cannot open sealed Secrets. See [`OPENS_SECRETS`].
    pub fn sealing_key(&self) -> Option<&str> {
        Some(&self.renewed(OPENS_SECRETS)?.message)
    }

    /// A stock agent that takes over keeps Leeway's conditions, but does not renew them with each heartbeat.
    fn renewed(&self, kind: &str) -> Option<&Condition> {
        let said = condition::find(&self.conditions, kind);
        said.filter(|said| Some(&said.last_transition_time) == self.last_received_heartbeat.as_ref())
    }
}

/// The objects of one kind that Leeway has released on a member, and that are still there.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Released {
    pub group: String,
    pub kind: String,
    pub count: usize,
    /// The first few, as `NAME` or `NAMESPACE/NAME`.
    pub names: Vec<String>,
}

/// The ConfigMap on a member that says which hub it belongs to.
pub mod membership {
    use k8s_openapi::api::core::v1::ConfigMap;
    use kube::api::ObjectMeta;

    /// Every cluster has it, and unlike `kube-system` no managed service forbids writing there.
    pub const NAMESPACE: &str = "kube-public";
    pub const NAME: &str = "leeway-hub";
    const HUB_UID: &str = "hubUID";
    const MEMBER: &str = "member";

    pub fn new(hub_uid: &str, member: &str) -> ConfigMap {
        let metadata = ObjectMeta {
            name: Some(NAME.into()),
            namespace: Some(NAMESPACE.into()),
            labels: Some([(crate::keys::MEMBERSHIP.into(), "true".into())].into()),
            ..ObjectMeta::default()
        };
        let data = [(HUB_UID.into(), hub_uid.into()), (MEMBER.into(), member.into())];
        ConfigMap { metadata, data: Some(data.into()), ..ConfigMap::default() }
    }

    /// The UID of the hub's `kube-system` namespace.
    pub fn hub_uid(record: &ConfigMap) -> &str {
        value(record, HUB_UID)
    }

    /// The member's name on that hub.
    pub fn member(record: &ConfigMap) -> &str {
        value(record, MEMBER)
    }

    fn value<'a>(record: &'a ConfigMap, key: &str) -> &'a str {
        record.data.as_ref().and_then(|data| data.get(key)).map_or("", String::as_str)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Property {
    /// A quantity, for a property that is selected or sorted by.
    pub value: String,
    /// When it was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub observation_time: Option<Time>,
}
