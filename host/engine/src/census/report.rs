//! What a heartbeat says of the member's Nodes, Pods and namespaces.
//!
//! An agent that takes over leaves these conditions as they are, whether it is stock or of version 0.1. So each names
//! its author, and counts only while its time is that of the heartbeat.

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use leeway_api::cluster::{
    MemberStatus, NAMESPACE_COLLECTION_SUCCEEDED, NODE_COUNT, Namespaces, PROPERTY_COLLECTION_SUCCEEDED, Property,
    ResourceUsage,
};
use leeway_api::condition::{self, Condition, Observation, Truth};

use super::amounts::Amounts;
use super::bounds;
use super::count::Totals;

/// What each message starts with. The types and reasons are KubeFleet's, so they cannot tell.
const AUTHOR: &str = "Leeway's agent";
/// KubeFleet's reason for a list of namespaces that was cut short.
pub(super) const DEGRADED: &str = "Degraded";

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Reading<T> {
    Known(T),
    /// It is being listed, or the member is out of reach.
    #[default]
    Pending,
    Failed(String),
}

#[derive(Debug, Default)]
pub struct Census {
    pub nodes: Reading<Totals>,
    pub available: Reading<Amounts>,
    pub namespaces: Reading<Namespaces>,
}

/// A condition's status, reason and message.
type Outcome = (Truth, &'static str, String);

pub(super) fn is_leeways(condition: &Condition) -> bool {
    condition.message.starts_with(AUTHOR)
}

pub(super) fn is_renewed(condition: &Condition, status: &MemberStatus) -> bool {
    let heartbeat = status.member_agent().and_then(|agent| agent.last_received_heartbeat.as_ref());
    is_leeways(condition) && heartbeat == Some(&condition.last_transition_time)
}

impl Census {
    /// `status` still has the last heartbeat, and `observation` has the time of the next. What others wrote stays.
    pub fn write_into(self, status: &mut MemberStatus, observation: Observation) {
        let condition_of = |kind, (truth, reason, message): Outcome| {
            observation.condition(kind, truth, reason, &format!("{AUTHOR} {message}"))
        };
        let figures = condition_of(PROPERTY_COLLECTION_SUCCEEDED, self.write_figures(status, observation));
        let last = condition::find(&status.conditions, NAMESPACE_COLLECTION_SUCCEEDED);
        let namespaces = match (self.namespaces, last.filter(|last| is_renewed(last, status))) {
            // A restart or an outage is no reason to doubt the last list.
            (Reading::Pending, Some(last)) => Condition {
                observed_generation: observation.generation,
                last_transition_time: figures.last_transition_time.clone(),
                ..last.clone()
            },
            (reading, _) => condition_of(NAMESPACE_COLLECTION_SUCCEEDED, write_namespaces(reading, status)),
        };
        status.conditions.retain(|other| other.type_ != figures.type_ && other.type_ != namespaces.type_);
        status.conditions.extend([figures, namespaces]);
    }

    /// While a reading is pending, the last figures stay with their own time, by which the hub lets them expire.
    fn write_figures(&self, status: &mut MemberStatus, observation: Observation) -> Outcome {
        let now = Some(condition::to_the_second(observation.time));
        let pending = (Truth::Unknown, "Pending", "has no current count; see each figure's observationTime".to_owned());
        let totals = match &self.nodes {
            Reading::Known(totals) => totals,
            Reading::Pending => return pending,
            Reading::Failed(problem) => {
                status.properties.remove(NODE_COUNT);
                set_usage(status, [None; 3]);
                return (Truth::False, "Failed", format!("cannot count Nodes: {problem}"));
            }
        };
        let count = Property { value: totals.nodes.to_string(), observation_time: now.clone() };
        status.properties.insert(NODE_COUNT.to_owned(), count);
        let (available, outcome) = match &self.available {
            Reading::Known(available) => {
                (Some(*available), (Truth::True, "PropertiesCollected", "has counted Nodes and Pods".to_owned()))
            }
            Reading::Pending => return pending,
            Reading::Failed(problem) => (None, (Truth::False, "Failed", format!("cannot count Pods: {problem}"))),
        };
        set_usage(status, [Some(totals.capacity), Some(totals.allocatable), available]).observation_time = now;
        outcome
    }
}

/// Sets or removes the CPU and memory of the capacity, of what is allocatable, and of what is available.
fn set_usage(status: &mut MemberStatus, amounts: [Option<Amounts>; 3]) -> &mut ResourceUsage {
    let usage = status.resource_usage.get_or_insert_default();
    for (list, amounts) in [&mut usage.capacity, &mut usage.allocatable, &mut usage.available].into_iter().zip(amounts)
    {
        for (resource, quantity) in amounts.unwrap_or_default().quantities() {
            match amounts {
                Some(_) => list.insert(resource.to_owned(), Quantity(quantity)),
                None => list.remove(resource),
            };
        }
    }
    usage
}

fn write_namespaces(reading: Reading<Namespaces>, status: &mut MemberStatus) -> Outcome {
    status.namespaces = Namespaces::default();
    match reading {
        Reading::Known(namespaces) => {
            status.namespaces = namespaces;
            match bounds::limit_namespaces(&mut status.namespaces) {
                true => (Truth::True, "Succeeded", "has listed all namespaces".to_owned()),
                false => (Truth::False, DEGRADED, format!("lists no more than {}", bounds::namespace_limits())),
            }
        }
        Reading::Pending => (Truth::Unknown, "Pending", "has not listed the namespaces yet".to_owned()),
        Reading::Failed(problem) => (Truth::False, "Failed", format!("cannot list namespaces: {problem}")),
    }
}
