//! A member's health, in one word.

use jiff::Timestamp;
use leeway_api::cluster::{MemberCluster, MemberStatus};
use leeway_api::condition;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum MemberState {
    Healthy,
    NotJoined,
    Unhealthy,
    Silent,
    Leaving,
}

pub struct MemberHealth<'a> {
    pub state: MemberState,
    /// Empty if no condition gives a cause.
    pub message: &'a str,
}

impl<'a> MemberHealth<'a> {
    pub fn of(member: &'a MemberCluster, now: Timestamp) -> Self {
        let conditions = member.status.as_ref().map_or(&[][..], |status| &status.conditions);
        let agent = member.status.as_ref().and_then(MemberStatus::member_agent);
        let problem = (conditions.iter().chain(agent.iter().flat_map(|agent| &agent.conditions)))
            .find(|it| matches!(it.type_.as_str(), "Healthy" | "Joined" | "ReadyToJoin") && it.status != "True");
        let state = if member.metadata.deletion_timestamp.is_some() {
            MemberState::Leaving
        } else if !condition::is_true(conditions, "Joined") {
            MemberState::NotJoined
        } else if problem.is_some() {
            MemberState::Unhealthy
        } else if agent.is_some_and(|agent| agent.has_heartbeat(member.spec.heartbeat_period_seconds, now)) {
            MemberState::Healthy
        } else {
            MemberState::Silent
        };
        Self { state, message: problem.map_or("", |it| &it.message) }
    }
}
