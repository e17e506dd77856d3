//! What a placement's status says of the clusters that it has not picked.

use leeway_api::condition::Condition;
use leeway_api::placement::{ClusterStatus, PlacementType};

use crate::pick::Rejection;
use crate::plan::context::Context;
use crate::plan::picks::Picks;
use crate::removal::guard::first_few;

/// KubeFleet's bound, in a policy's snapshot.
const MOST_UNPICKED: usize = 20;

/// A full `PickN` names no other cluster, and those with the wrong labels are never named. Otherwise every member that
/// joins would have each placement's status written again.
pub fn condition(context: &Context, Picks { picked, unpicked }: &Picks) -> Condition {
    let is_fulfilled = picked.clusters.len() >= picked.wanted;
    let mut message = format!("picked {} of {} clusters", picked.clusters.len(), picked.wanted);
    if !is_fulfilled || context.placement.spec.policy().placement_type == PlacementType::PickAll {
        for group in unpicked.chunk_by(|(_, left), (_, right)| left == right) {
            message += &match &group[0].1 {
                Rejection::Labels => "; the labels of the rest meet no required term".into(),
                why => format!("; not {}: {why}", first_few(group.iter().map(|(name, _)| name))),
            };
        }
    }
    let reason = if is_fulfilled { "SchedulingPolicyFulfilled" } else { "SchedulingPolicyUnfulfilled" };
    context.stage("Scheduled", is_fulfilled, reason, &message)
}

/// As in KubeFleet: an entry with no name for each cluster that the placement lacks, which tells of a near miss.
pub fn vacancies(context: &Context, Picks { picked, unpicked }: &Picks) -> Vec<ClusterStatus> {
    let lacking = picked.wanted.saturating_sub(picked.clusters.len()).min(MOST_UNPICKED);
    let entry = |(name, why): &(&str, Rejection)| ClusterStatus {
        conditions: [context.condition("Scheduled", false, "ScheduleFailed", &format!("{name}: {why}"))].into(),
        ..ClusterStatus::default()
    };
    unpicked.iter().take(lacking).map(entry).collect()
}

pub fn listed_as_unpicked(picks: &Picks) -> Vec<(String, Rejection)> {
    picks.unpicked.iter().take(MOST_UNPICKED).map(|(name, why)| ((*name).to_owned(), why.clone())).collect()
}
