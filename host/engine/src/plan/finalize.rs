//! A deleted placement: deletes its Works, and lets it go once they are gone.

use leeway_api::{Kind, PLACEMENT_GROUP, keys};

use super::context::{ClusterView, Context, POLL, QUIET};
use super::departures::{Departures, goes_with_a_crd};
use super::output::lost_by_stock_agent;
use super::sync::withdrawal;
use super::{
    ClusterWrites, Decision, Definition, Event, Finalizer, Memory, NeedsReads, Read, Witness, confined, status,
};
use crate::removal::Reason;

pub fn plan(context: &Context, decision: &mut Decision) -> Result<(), NeedsReads> {
    let mut finalizers = context.placement.metadata.finalizers.iter().flatten();
    if !finalizers.any(|name| keys::fleet::PLACEMENT_FINALIZERS.contains(&name.as_str())) {
        return Ok(());
    }
    let Some(reason) = reason(context, &mut decision.memory)? else { return Ok(()) };
    let reason_on = |cluster| {
        if reason.may_delete() && confined::is_left_out(context, cluster) { Reason::Confined } else { reason }
    };
    // A stock agent deletes the objects of any Work that goes, so a Work with something to keep has to stay.
    let holders = context.works.keys().filter_map(|name| context.cluster(name));
    let (left, awaited): (Vec<ClusterView>, Vec<ClusterView>) =
        holders.partition(|cluster| !lost_by_stock_agent(context, *cluster, reason_on(*cluster)).is_empty());
    if awaited.is_empty() {
        if let Some(first) = left.first() {
            let note = format!("the Works of {} stock agents stay, as in {}", left.len(), first.member.namespace());
            decision.events.push(Event { is_warning: false, reason: "Abandoned".into(), note });
        }
        decision.finalizer = Finalizer::Remove;
        return Ok(());
    }

    let departures = context.schedule.map(|schedule| Departures::of(schedule, context)).unwrap_or_default();
    let mut held_by_policy = None;
    for cluster in &awaited {
        let reason = reason_on(*cluster);
        let mut writes = ClusterWrites::new(cluster.member);
        withdrawal::update_policies(context, *cluster, &mut writes);
        if let Some(problem) = context.unloaded_policy(*cluster).filter(|_| reason.may_delete()) {
            held_by_policy.get_or_insert(problem);
        } else {
            withdrawal::withdraw(context, &departures, *cluster, reason, &mut writes)?;
        }
        decision.clusters.push(writes);
    }
    status::set(context, status::deleting(context, &awaited, held_by_policy), decision);
    Ok(())
}

/// Why the placement's objects leave. None while that is not known, or a placement that replaces this one may still be
/// on its way.
fn reason(context: &Context, memory: &mut Memory) -> Result<Option<Reason>, NeedsReads> {
    let placement = context.placement;
    let witness = context.reads.server.witness.ok_or(Read::Witness)?;
    // The finalizer shows only for a moment, and the witness only once the garbage collector has been.
    let has_orphan_finalizer = placement.metadata.finalizers.iter().flatten().any(|it| it == keys::ORPHAN_FINALIZER);
    memory.was_orphaned |= has_orphan_finalizer || witness == Witness::Orphaned;
    if !context.has_elapsed(QUIET, *memory.deletion_seen_at.get_or_insert(context.now)) {
        return Ok(None);
    }
    if memory.was_orphaned || placement.spec.strategy().abandons() {
        return Ok(Some(Reason::Abandoned));
    }
    // A spec that cannot be read may say `Abandon`.
    if witness == Witness::Unknown || placement.unreadable.is_some() {
        return Ok(Some(Reason::Unrequested));
    }
    let definition = context.reads.definition(&Kind::new(PLACEMENT_GROUP, context.id.kind()))?;
    Ok(match (definition, goes_with_a_crd(context, Vec::new())?) {
        (Some(Definition::Present { .. }), Some(false)) => Some(Reason::PlacementDeleted),
        (Some(_), Some(_)) => Some(Reason::Unrequested),
        _ => {
            context.requeue_after(POLL);
            None
        }
    })
}
