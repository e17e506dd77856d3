//! How much of a member's status the hub keeps. Each limit is far above what an honest agent needs.

use std::collections::BTreeMap;

use leeway_api::cluster::{AgentStatus, HAS_RELEASED_OBJECTS, MEMBER_AGENT, MemberStatus, Namespaces};
use leeway_api::condition::{Condition, shortened};

/// Kubernetes itself is tested with up to this many.
const MOST_NAMESPACES: usize = 10_000;
/// With KubeFleet's CRDs, `managedFields` repeats the names, and an object holds about 1.5 MiB.
const NAMESPACE_BYTES: usize = 384 << 10;
const MOST_PROPERTIES: usize = 256;
/// One of KubeFleet's is a cluster's CA bundle.
const PROPERTY_BYTES: usize = 32 << 10;
const MOST_RESOURCES: usize = 64;
const RESOURCE_BYTES: usize = 4 << 10;
const MOST_AGENTS: usize = 8;
const MOST_CONDITIONS: usize = 8;
const LONGEST_NAME: usize = 128;
/// A message that Leeway's agent has shortened already still fits.
const LONGEST_MESSAGE: usize = 1100;
const LONGEST_JSON_MESSAGE: usize = 32 << 10;

pub fn namespace_limits() -> String {
    format!("{MOST_NAMESPACES} namespaces, or {} KiB of names", NAMESPACE_BYTES >> 10)
}

pub fn property_limits() -> String {
    let (properties, resources) = (PROPERTY_BYTES >> 10, RESOURCE_BYTES >> 10);
    format!("{MOST_PROPERTIES} properties in {properties} KiB, or {MOST_RESOURCES} resources in {resources} KiB")
}

/// Keeps the first of the namespaces, and says whether that is all of them.
pub fn limit_namespaces(namespaces: &mut Namespaces) -> bool {
    let sizes = namespaces.iter().map(|(name, owner)| name.len() + owner.len());
    let kept = how_many_fit(sizes, MOST_NAMESPACES, NAMESPACE_BYTES);
    let is_whole = kept == namespaces.iter().len();
    if !is_whole {
        *namespaces = namespaces.iter().take(kept).collect();
    }
    is_whole
}

/// Keeps the smallest of the properties and resources, and says whether that is all of them.
pub fn limit_properties(status: &mut MemberStatus) -> bool {
    let mut is_whole = limit_map(&mut status.properties, |it| it.value.len(), MOST_PROPERTIES, PROPERTY_BYTES);
    if let Some(usage) = &mut status.resource_usage {
        for amounts in [&mut usage.capacity, &mut usage.allocatable, &mut usage.available] {
            is_whole &= limit_map(amounts, |quantity| quantity.0.len(), MOST_RESOURCES, RESOURCE_BYTES);
        }
    }
    is_whole
}

pub fn limit_agents(agents: &mut Vec<AgentStatus>) {
    agents.retain(|agent| agent.agent_type.len() <= LONGEST_NAME);
    agents.sort_by_key(|agent| agent.agent_type != MEMBER_AGENT);
    agents.truncate(MOST_AGENTS);
    agents.shrink_to_fit();
    for (position, agent) in agents.iter_mut().enumerate() {
        limit_conditions(&mut agent.conditions, |condition| position == 0 && condition.type_ == HAS_RELEASED_OBJECTS);
    }
}

/// The first condition that `is_json` picks may have a longer message.
pub fn limit_conditions(conditions: &mut Vec<Condition>, is_json: impl Fn(&Condition) -> bool) {
    conditions.retain(|it| [&it.type_, &it.status, &it.reason].iter().all(|name| name.len() <= LONGEST_NAME));
    conditions.truncate(MOST_CONDITIONS);
    conditions.shrink_to_fit();
    let json = conditions.iter().position(|it| is_json(it) && it.message.len() <= LONGEST_JSON_MESSAGE);
    for (position, condition) in conditions.iter_mut().enumerate() {
        if json != Some(position) {
            condition.message = shortened(&condition.message, LONGEST_MESSAGE);
        }
    }
}

fn limit_map<V>(map: &mut BTreeMap<String, V>, size_of: fn(&V) -> usize, most: usize, bytes: usize) -> bool {
    let size = |(name, value): &(String, V)| name.len() + size_of(value);
    let mut entries: Vec<(String, V)> = std::mem::take(map).into_iter().collect();
    entries.sort_by_key(size);
    let kept = how_many_fit(entries.iter().map(size), most, bytes);
    let is_whole = kept == entries.len();
    map.extend(entries.into_iter().take(kept));
    is_whole
}

fn how_many_fit(sizes: impl Iterator<Item = usize>, most: usize, bytes: usize) -> usize {
    let room_left = sizes.take(most).scan(bytes, |room, size| room.checked_sub(size).map(|left| *room = left));
    room_left.count()
}
