//! The few numbers that are kept of each Node and Pod, and their sums.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::Deserialize;

use super::amounts::{Amounts, ResourceList};
use super::requests::{Condition, PodObject};

/// A hash of a Node's name, so that a Pod holds no text.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
struct NodeId(u64);

impl NodeId {
    fn of(name: &str) -> Self {
        Self(BuildHasherDefault::<DefaultHasher>::default().hash_one(name))
    }
}

/// It deserialises from a whole Pod.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "PodObject")]
pub struct Pod {
    node: NodeId,
    requests: Amounts,
}

impl From<PodObject> for Pod {
    fn from(pod: PodObject) -> Self {
        // No Node has an empty name, so a Pod without one counts nowhere.
        Self { node: NodeId::of(pod.node_name().unwrap_or_default()), requests: pod.requests() }
    }
}

/// It deserialises from a whole Node.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "NodeObject")]
pub struct Node {
    id: NodeId,
    capacity: Amounts,
    allocatable: Amounts,
    takes_pods: bool,
}

#[derive(Deserialize)]
struct NodeObject {
    metadata: NodeMetadata,
    #[serde(default)]
    spec: NodeSpec,
    #[serde(default)]
    status: NodeStatus,
}

#[derive(Deserialize)]
struct NodeMetadata {
    name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeSpec {
    unschedulable: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct NodeStatus {
    capacity: ResourceList,
    allocatable: ResourceList,
    conditions: Vec<Condition>,
}

impl From<NodeObject> for Node {
    fn from(NodeObject { metadata, spec, status }: NodeObject) -> Self {
        let is_down = status.conditions.iter().any(|condition| condition.kind == "Ready" && condition.status != "True");
        Self {
            id: NodeId::of(&metadata.name),
            capacity: status.capacity.amounts(),
            allocatable: status.allocatable.amounts(),
            takes_pods: !spec.unschedulable && !is_down,
        }
    }
}

/// Sums over all of a member's Nodes, whatever their state.
#[derive(Clone, Debug)]
pub struct Totals {
    pub(super) nodes: usize,
    pub(super) capacity: Amounts,
    pub(super) allocatable: Amounts,
    /// What is allocatable on each Node that takes new Pods.
    room: HashMap<NodeId, Amounts>,
}

impl Totals {
    pub fn of<'a>(nodes: impl Iterator<Item = &'a Node>) -> Self {
        let nodes: Vec<&Node> = nodes.collect();
        Self {
            nodes: nodes.len(),
            capacity: nodes.iter().map(|node| node.capacity).sum(),
            allocatable: nodes.iter().map(|node| node.allocatable).sum(),
            room: nodes.iter().filter(|node| node.takes_pods).map(|node| (node.id, node.allocatable)).collect(),
        }
    }

    /// What new Pods could still request. A Node that is overcommitted has nothing left, and takes nothing from another.
    pub fn available<'a>(&self, pods: impl Iterator<Item = &'a Pod>) -> Amounts {
        let mut room = self.room.clone();
        for pod in pods {
            if let Some(left) = room.get_mut(&pod.node) {
                *left = left.saturating_sub(pod.requests);
            }
        }
        room.into_values().sum()
    }
}
