//! Builds a schedule for a placement that has none: a new one, one that Leeway 0.1 or a stock hub has served, or one
//! whose schedule was lost. It is the only part of the planner that reads what those hubs left.
//!
//! The schedule gets each cluster that has the placement's Works and is on record as picked. [`picks`](super::picks)
//! checks any other against the placement again. No cluster gets a revision here: one whose Works hold the latest moves
//! to it with no write, and the others wait their turn with what they have. There are no departures, so whatever has
//! left the selection meanwhile is released, and not deleted.

use std::collections::HashMap;

use leeway_api::placement::PlacementPolicy;
use leeway_api::schedule::{ClusterState, Schedule};
use leeway_api::{condition, keys};
use serde::Deserialize;

use super::context::{ClusterView, Context};
use super::{NeedsReads, Read, picks};
use crate::pick;

pub fn rebuild_schedule(context: &Context) -> Result<Schedule, NeedsReads> {
    let published = context.reads.server.published.ok_or(Read::PublishedIndexes)?;
    let next = |highest: Option<i64>| highest.map_or(0, |index| index.saturating_add(1));
    let policy = context.placement.spec.policy();
    let record = Record::of(context);
    let clusters = context.works.keys().filter_map(|name| {
        let cluster = context.cluster(name)?;
        let mut entry = picks::found(cluster)?;
        entry.state = ClusterState::Bound;
        match record.lookup(cluster, &policy)? {
            Picked::UnderThisSpec => entry.criteria_hash = pick::criteria(&policy),
            Picked::UnderAnEarlierSpec => entry.criteria_hash = "earlier".into(),
        }
        Some((name.clone(), entry))
    });
    Ok(Schedule {
        placement: context.id.clone(),
        placement_uid: context.uid().to_owned(),
        policy_index: next(published.policy),
        next_resource_index: next(published.resources),
        revisions: Vec::new(),
        last_good: None,
        clusters: clusters.collect(),
        departures: Vec::new(),
        rollback: None,
        run: None,
        other_runs: Vec::new(),
        evictions: Vec::new(),
        policy,
    })
}

#[derive(Clone, Copy)]
enum Picked {
    UnderThisSpec,
    UnderAnEarlierSpec,
}

/// What the placement's status says was picked. No member can write that.
struct Record<'a> {
    listed: HashMap<&'a str, Picked>,
    /// Whether the status is of this spec, and leaves clusters out for want of room.
    is_trimmed: bool,
}

impl<'a> Record<'a> {
    fn of(context: &Context<'a>) -> Self {
        let (status, generation) = (&context.placement.status, context.placement.metadata.generation);
        let listed = status.placement_statuses.iter().filter_map(|cluster| {
            let scheduled = condition::find(&cluster.conditions, "Scheduled").filter(|it| it.status == "True")?;
            let is_current = scheduled.observed_generation == generation;
            Some((
                cluster.cluster_name.as_str(),
                if is_current { Picked::UnderThisSpec } else { Picked::UnderAnEarlierSpec },
            ))
        });
        let trimmed = condition::find(&status.conditions, "StatusTrimmed");
        Self { listed: listed.collect(), is_trimmed: trimmed.is_some_and(|it| it.observed_generation == generation) }
    }

    fn lookup(&self, cluster: ClusterView, policy: &PlacementPolicy) -> Option<Picked> {
        #[derive(Deserialize)]
        struct PlacedBy {
            policy: PlacementPolicy,
        }
        // In a fleet too large for the status, 0.1 noted only on the Works that a cluster had passed the policy.
        let has_passed = || {
            let mut notes =
                cluster.live_works().filter_map(|work| leeway_api::annotation(&work.metadata, keys::PLACED_BY));
            notes.any(|json| serde_json::from_str::<PlacedBy>(json).is_ok_and(|by| by.policy == *policy))
        };
        let listed = self.listed.get(cluster.name()).copied();
        listed.or_else(|| (self.is_trimmed && has_passed()).then_some(Picked::UnderThisSpec))
    }
}
