//! Keeps a namespace's confinement in force while its placement cannot be planned, which a tenant can bring about.

use super::context::{ClusterView, Context};
use super::departures::Departures;
use super::output::lost_by_stock_agent;
use super::reads::all;
use super::sync::withdrawal;
use super::{ClusterWrites, NeedsReads};
use crate::removal::Reason;

pub fn is_left_out(context: &Context, cluster: ClusterView) -> bool {
    context.confinement.as_ref().is_ok_and(|confinement| !confinement.admits(&cluster.member.cluster))
}

/// Takes the Works off the clusters that are left out. Their objects are released, which needs no selection.
pub fn release(context: &Context) -> Result<Vec<ClusterWrites>, NeedsReads> {
    let departures = context.schedule.map(|schedule| Departures::of(schedule, context)).unwrap_or_default();
    let can_go = |cluster: &ClusterView| {
        is_left_out(context, *cluster) && lost_by_stock_agent(context, *cluster, Reason::Confined).is_empty()
    };
    all(context.works.keys().filter_map(|name| context.cluster(name)).filter(can_go).map(|cluster| {
        let mut writes = ClusterWrites::new(cluster.member);
        withdrawal::withdraw(context, &departures, cluster, Reason::Confined, &mut writes)?;
        Ok(writes)
    }))
}
