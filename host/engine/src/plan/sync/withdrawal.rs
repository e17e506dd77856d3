//! Deletes Works.

use std::sync::Arc;

use super::marks;
use crate::Object;
use crate::plan::context::{ClusterView, Context, POLL};
use crate::plan::departures::Departures;
use crate::plan::output::needs_todays_rules;
use crate::plan::reads::all;
use crate::plan::{ClusterWrites, NeedsReads, WorkOp};
use crate::policy::Descriptor;
use crate::removal::{Reason, Sources, key_of};
use crate::work::{Orders, WorkView};

/// Deletes all of a cluster's Works, and with them their objects.
pub fn withdraw(
    context: &Context,
    departures: &Departures,
    cluster: ClusterView,
    reason: Reason,
    writes: &mut ClusterWrites,
) -> Result<(), NeedsReads> {
    // Nothing is withdrawn on the word of a cache. If the placement has changed, its watch brings another plan.
    if !cluster.has_live_works() || !context.reads.is_placement_current()? {
        return Ok(());
    }
    let sources = all(cluster.live_works().map(|work| current_permissions(context, work)))?;
    let Some(sources): Option<Vec<Sources>> = sources.into_iter().collect() else {
        context.requeue_after(POLL);
        return Ok(());
    };
    let revoked: Vec<_> =
        cluster.live_works().zip(sources).filter(|(work, now)| *work.orders.sources != *now).collect();
    if revoked.is_empty() {
        let works = cluster.live_works().map(|work| (work, spare(context, departures, work)));
        delete(context, cluster, works.collect(), reason, writes);
    }
    // The next plan goes on from these, and may find that a stock agent must now keep its Works.
    for (work, sources) in revoked {
        let orders = Orders { sources: sources.into(), ..work.orders.clone() };
        writes.works.push(WorkOp::Patch { work: work.clone(), marks: marks::replacing_orders(work, orders) });
    }
    Ok(())
}

/// The Work's sources, less each permission to delete a volume that a user has taken back. None if the server could
/// not be asked.
fn current_permissions(context: &Context, work: &WorkView) -> Result<Option<Sources>, NeedsReads> {
    let mut sources = Sources::clone(&work.orders.sources);
    let was_allowed = |object: &&Object| sources.get(&key_of(object.id())).is_some_and(|it| it.deletes_volumes);
    let allowed: Vec<&Object> = work.objects.iter().filter(was_allowed).collect();
    let answers = all(allowed.iter().map(|object| context.reads.is_still_deletable(object, work.envelope.as_deref())))?;
    for (object, answer) in allowed.into_iter().zip(answers) {
        let Some(is_deletable) = answer else { return Ok(None) };
        sources.entry(key_of(object.id())).and_modify(|source| source.deletes_volumes = is_deletable);
    }
    Ok(Some(sources))
}

/// The Work's orders, with a release for each object that must outlast it.
fn spare(context: &Context, departures: &Departures, work: &WorkView) -> Orders {
    let mut orders = work.orders.clone();
    for object in &work.objects {
        let key = key_of(object.id());
        let is_orphan = orders.sources.get(&key).is_some_and(|source| context.orphans.contains(&source.uid))
            || departures.get(object.id()).is_some_and(|departure| departure.reason == Some(Reason::Abandoned));
        if is_orphan {
            orders.removals.insert(key.clone(), Reason::Abandoned.into());
        }
        if is_orphan || needs_todays_rules(object, context.deletes_volumes()) {
            orders.old_removals.insert(key, Reason::Abandoned);
        }
    }
    orders
}

/// The Works are all explained first, since an applier removes nothing for one that goes with no reason. They also get
/// today's policies and a more cautious strategy, which a rollout may not have brought them yet, and which may be there
/// to stop this very removal.
pub fn delete(
    context: &Context,
    cluster: ClusterView,
    works: Vec<(&Arc<WorkView>, Orders)>,
    reason: Reason,
    writes: &mut ClusterWrites,
) {
    if works.is_empty() {
        return;
    }
    let policies = context.applier_policies(context.policies, cluster.member);
    writes.add_blobs(&policies.blobs);
    let deletes: Vec<WorkOp> = works.iter().map(|(work, _)| WorkOp::Delete { work: Arc::clone(work) }).collect();
    for (work, mut orders) in works {
        orders.withdrawal = Some(reason);
        orders.policies = policies.list.clone();
        marks::copy_permissions(context, &mut orders);
        let strategy = cluster.strategy_for_works(&context.strategy).no_bolder_than(&work.strategy);
        let mut marks = marks::with_labels(&context.id, work.envelope.as_deref(), strategy, orders);
        marks.report_back.clone_from(&work.report_back);
        writes.works.extend(marks::patch(work, marks));
    }
    writes.works.extend(deletes);
}

/// A policy that holds a deleted Work's removal must let go when that policy is changed or deleted.
pub fn update_policies(context: &Context, cluster: ClusterView, writes: &mut ClusterWrites) {
    let is_unloaded = |policy: &Descriptor| policy.version.is_enforced() && policy.problem.is_some();
    if context.policies.iter().any(is_unloaded) {
        return;
    }
    for work in cluster.works.iter().filter(|work| work.is_deleted() && work.orders.withdrawal.is_some()) {
        let policies = context.applier_policies(context.policies, cluster.member);
        writes.add_blobs(&policies.blobs);
        if work.orders.policies != policies.list {
            let orders = Orders { policies: policies.list, ..work.orders.clone() };
            writes.works.push(WorkOp::Patch { work: work.clone(), marks: marks::replacing_orders(work, orders) });
        }
    }
}
