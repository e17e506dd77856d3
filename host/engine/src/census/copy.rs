//! What the hub copies to a MemberCluster of the status that its agent wrote.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use leeway_api::cluster::{
    AgentStatus, MemberStatus, NAMESPACE_COLLECTION_SUCCEEDED, NODE_COUNT, Namespaces, PROPERTY_COLLECTION_SUCCEEDED,
    patience,
};
use leeway_api::condition::{self, Condition, Observation, Truth};

use super::bounds;
use super::report::{DEGRADED, is_leeways, is_renewed};

/// Leaves what the present agent stands behind, within the hub's limits.
pub fn vet(status: &mut MemberStatus, heartbeat_period_seconds: i32) {
    status.clamp_times();
    bounds::limit_agents(&mut status.agent_status);
    drop_outdated_figures(status, heartbeat_period_seconds);

    let is_stock = !status.member_agent().is_some_and(AgentStatus::enforces_policies);
    let is_current = |said: &&Condition| is_renewed(said, status) || (is_stock && !is_leeways(said));
    let current = |kind| condition::find(&status.conditions, kind).filter(is_current).cloned();
    let (mut figures, mut namespaces) =
        (current(PROPERTY_COLLECTION_SUCCEEDED), current(NAMESPACE_COLLECTION_SUCCEEDED));

    let overruled = |kind, reason, message: &str| {
        let observation = Observation { generation: None, time: jiff::Timestamp::UNIX_EPOCH };
        Some(observation.condition(kind, false, reason, message))
    };
    if !bounds::limit_properties(status) {
        let message = format!("the hub keeps no more than {}, and left out the largest", bounds::property_limits());
        figures = overruled(PROPERTY_COLLECTION_SUCCEEDED, DEGRADED, &message);
    }
    if namespaces.as_ref().is_some_and(|said| condition::truth(said) == Truth::True) {
        if status.namespaces.is_empty() {
            // Every cluster has some.
            let message = "the list is empty, as when the InternalMemberCluster CRD is too old to have the field";
            namespaces = overruled(NAMESPACE_COLLECTION_SUCCEEDED, "Failed", message);
        } else if !bounds::limit_namespaces(&mut status.namespaces) {
            let message = format!("the hub keeps no more than {}", bounds::namespace_limits());
            namespaces = overruled(NAMESPACE_COLLECTION_SUCCEEDED, DEGRADED, &message);
        }
    }
    status.conditions = figures.into_iter().chain(namespaces).collect();
    bounds::limit_conditions(&mut status.conditions, |_| false);
    // Only absence decides anything, so a partial list is of no use.
    if !condition::is_true(&status.conditions, NAMESPACE_COLLECTION_SUCCEEDED) {
        status.namespaces = Namespaces::default();
    }
}

/// Both times are by the member's clock. The figures of a silent member stay, as its last heartbeat shows their age.
fn drop_outdated_figures(status: &mut MemberStatus, heartbeat_period_seconds: i32) {
    let Some(Time(heartbeat)) = status.member_agent().and_then(|agent| agent.last_received_heartbeat.clone()) else {
        return;
    };
    let is_outdated = |time: &Option<Time>| {
        time.as_ref().is_some_and(|time| heartbeat.duration_since(time.0) >= patience(heartbeat_period_seconds))
    };
    status.resource_usage.take_if(|usage| is_outdated(&usage.observation_time));
    // Another provider may write a property once and mean it to stay.
    status.properties.retain(|name, property| name != NODE_COUNT || !is_outdated(&property.observation_time));
}

/// The MemberCluster's copies of the conditions that [`vet`] left. `earlier` are those that it has now.
pub fn conditions(vetted: &MemberStatus, earlier: &[Condition], observation: Observation) -> Vec<Condition> {
    let was_cut = condition::find(earlier, NAMESPACE_COLLECTION_SUCCEEDED).filter(|it| it.reason == DEGRADED);
    let copy = |said: &Condition| {
        // A stock agent ignores namespaces past its 200th. When one of the 200 is deleted it says True again, though it
        // has not gone back for those.
        let said = was_cut.filter(|cut| cut.type_ == said.type_ && !is_leeways(said)).unwrap_or(said);
        Condition {
            message: said.message.clone(),
            ..observation.condition(&said.type_, condition::truth(said), &said.reason, "")
        }
    };
    vetted.conditions.iter().map(copy).collect()
}
