//! The writes that make a cluster's Works what its entry in the schedule says. They need no rollout, so a Work that
//! someone edits or deletes is put back at once.

pub mod marks;
pub mod withdrawal;

use std::collections::HashMap;
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::schedule::{ClusterState, Target};

use super::assess::{ClusterPlan, Next, Rollout};
use super::context::ClusterView;
use super::output::{Output, is_same_content};
use super::reads::all;
use super::{ClusterWrites, NeedsReads, WorkOp, status_back};
use crate::Object;
use crate::removal::{Reason, key_of};
use crate::work::{Orders, WorkView};

/// The writes for each of the clusters, some of which have none.
pub fn writes(rollout: &Rollout, clusters: &[ClusterPlan]) -> Result<Vec<ClusterWrites>, NeedsReads> {
    all(clusters.iter().map(|cluster| writes_for(rollout, cluster)))
}

fn writes_for(rollout: &Rollout, cluster: &ClusterPlan) -> Result<ClusterWrites, NeedsReads> {
    let (context, view) = (rollout.context, cluster.view);
    let mut writes = ClusterWrites::new(view.member);
    if let Some(output) = cluster.current.as_ref().or(cluster.wanted.as_ref()) {
        writes.works = cancel_removals(view, output);
        if !writes.works.is_empty() {
            return Ok(writes);
        }
    }
    withdrawal::update_policies(context, view, &mut writes);
    let Some(target) = &cluster.entry.target else { return Ok(writes) };

    if cluster.entry.state == ClusterState::Withdrawing && matches!(cluster.next, Next::Nothing) {
        withdrawal::withdraw(context, rollout.departures, view, cluster.withdrawal_reason(), &mut writes)?;
    } else if let Some(output) = cluster.current.as_ref().filter(|output| !waits_for_deleted_work(view, output)) {
        deliver(rollout, view, output, target, &mut writes);
    } else {
        let patches = view.live_works().filter_map(|work| marks::leaving_manifests(rollout, view, work, target));
        writes.works.extend(patches);
    }
    Ok(writes)
}

/// Whether a Work that is being deleted stands in the way: it has a name that the output needs, or would remove an object.
pub fn waits_for_deleted_work(cluster: ClusterView, output: &Output) -> bool {
    cluster.works.iter().any(|work| work.is_deleted() && output.works.contains_key(work.name()))
        || !cancel_removals(cluster, output).is_empty()
}

/// A deletion cannot be undone. But a Work that goes with no reason takes nothing along, and is then written again.
fn cancel_removals(cluster: ClusterView, output: &Output) -> Vec<WorkOp> {
    if !cluster.member.enforces() {
        return Vec::new();
    }
    let is_wanted_again = |work: &&Arc<WorkView>| {
        // What left the Work before it was deleted is handed over in the usual way.
        let mut withdrawn =
            work.objects.iter().map(Object::id).filter(|id| !work.orders.removals.contains_key(&key_of(id)));
        output.works.contains_key(work.name()) || withdrawn.any(|id| output.objects().any(|wanted| wanted.id() == id))
    };
    let removing = cluster.works.iter().filter(|work| work.is_deleted() && work.orders.withdrawal.is_some());
    let mut works: Vec<&Arc<WorkView>> = removing.filter(is_wanted_again).collect();
    // A Work with a Namespace may be waiting only for the others to go, so it comes first.
    works.sort_by_key(|work| !work.objects.iter().any(|object| object.id().kind.is_container()));
    let cancel = |work: &Arc<WorkView>| {
        let orders = Orders { withdrawal: None, ..work.orders.clone() };
        WorkOp::Patch { work: work.clone(), marks: marks::replacing_orders(work, orders) }
    };
    works.into_iter().map(cancel).collect()
}

fn deliver(rollout: &Rollout, cluster: ClusterView, output: &Output, target: &Target, writes: &mut ClusterWrites) {
    let context = rollout.context;
    writes.add_blobs(&output.policies.blobs);
    let strategy = cluster.strategy_for_works(&target.strategy);
    let moves_objects = cluster.live_works().any(|work| !output.matches(work));
    let mut homes: HashMap<&ObjectId, &str> = HashMap::new();
    for (name, (content, _)) in output.works.iter().filter(|_| moves_objects) {
        homes.extend(content.objects.iter().map(|object| (object.id(), name.as_str())));
    }

    let mut works: Vec<_> = output.works.iter().collect();
    // The applier has the other Works wait for a Namespace, if it knows that one is coming.
    works.sort_by_key(|(_, (content, _))| !content.objects.iter().any(|object| object.id().kind.is_namespace()));
    for (name, (content, hash)) in works {
        let existing = cluster.live_works().find(|work| work.name() == name);
        let mut marks = marks::delivering(rollout, output, content, existing, strategy.clone());
        marks::withhold_permissions(target, &mut marks.orders);
        status_back::ask(context, cluster, &mut marks);
        if let Some(work) = existing.filter(|_| moves_objects) {
            marks::add_removals(&mut marks.orders, work, &homes, output);
        }
        marks.orders.content.clone_from(hash);
        if let Some(work) = existing.filter(|work| output.matches(work)) {
            writes.works.extend(marks::patch(work, marks));
            continue;
        }
        // A write that only brings back lost orders leaves the generation as it is, unless it seals something afresh.
        let keeps_spec = |work: &Arc<WorkView>| {
            let is_same =
                work.orders.content.is_empty() && !marks.change_spec_of(work) && is_same_content(content, work);
            is_same && !cluster.member.protection().seals(&content.objects)
        };
        let generation = existing.and_then(|work| work.metadata.generation).unwrap_or(0);
        let generation = generation + i64::from(!existing.is_some_and(keeps_spec));
        marks.orders.set_generation(Some(generation));
        // This spares the applier a write of the whole Work. For a member that is away it would only delay a deletion.
        let finalizer = existing.is_none() && cluster.member.enforces() && !cluster.member.is_away(context.now);
        let (name, existing, objects) = (name.clone(), existing.cloned(), content.objects.clone());
        writes.works.push(WorkOp::Put { name, existing, objects, marks, finalizer });
    }

    let emptied = cluster.live_works().filter(|work| !output.works.contains_key(work.name())).map(|work| {
        let mut orders = work.orders.clone();
        marks::add_removals(&mut orders, work, &homes, output);
        (work, orders)
    });
    withdrawal::delete(context, cluster, emptied.collect(), Reason::Unknown, writes);
}
