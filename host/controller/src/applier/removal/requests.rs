//! Works out what the hub asks for each object that a Work no longer wants.

use std::collections::HashSet;
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_engine::Object;
use leeway_engine::removal::{Reason, Request, Requests, key_of};

use crate::applier::pass::Pass;
use leeway_engine::work::WorkView;

/// Whether a deleted Work is to be let go with nothing done on the member.
pub fn leaves_everything(work: &WorkView) -> bool {
    // Our hub says why it deletes a Work. If someone else did, the hub will write it again.
    let is_unexplained = work.orders.explain_removals() && work.orders.withdrawal.is_none();
    // One that only reports deletes nothing, but under Abandon it still gives up what it once applied.
    is_unexplained || (work.strategy.only_reports() && work.orders.withdrawal.is_none_or(Reason::may_delete))
}

/// A request for each of the `unwanted`. `works` are all of the member's.
pub fn of(pass: &Pass, works: &[Arc<WorkView>], unwanted: &[ObjectId]) -> Vec<Request> {
    let Pass { work, sources, receipts, .. } = pass;
    let own = &work.orders.removals;
    let siblings: Vec<&Requests> =
        works.iter().filter(|it| it.is_sibling_of(work)).map(|it| &it.orders.removals).collect();
    let deleted_because: Option<Reason> = work.orders.withdrawal.filter(|_| work.is_deleted());
    let in_spec: HashSet<&ObjectId> = work.objects.iter().map(Object::id).collect();

    let request_for = |id: &ObjectId| {
        let key = key_of(id);
        let mut given = own.get(&key).cloned();
        // An object that moved on and was then dropped has its request on the Work that it moved to.
        if given.as_ref().is_some_and(|request| request.reason == Reason::Moved) {
            let later = siblings.iter().filter_map(|requests| requests.get(&key)).find(|it| it.reason != Reason::Moved);
            given = later.map(|later| Request { generation: None, ..later.clone() }).or(given);
        }
        let with_the_work = |reason: Reason| {
            let source = sources.get(&key).cloned().unwrap_or_default();
            let deletes_volumes = source.deletes_volumes || work.orders.deletes_volumes;
            receipts.is_of(work.uid()).then_some(Request { reason, uid: source.uid, generation: None, deletes_volumes })
        };
        let request = match (deleted_because, given) {
            (Some(reason), _) if !reason.may_delete() => Some(reason.into()),
            // With the whole placement going, there is no Work to wait for.
            (Some(reason), Some(Request { reason: Reason::Moved, .. })) if reason != Reason::Unknown => {
                with_the_work(reason)
            }
            (_, Some(request)) => Some(request),
            (Some(reason), None) if in_spec.contains(id) => with_the_work(reason),
            (_, None) => None,
        };
        // What our own hub does not explain has gone missing there, as in a restore.
        let unexplained = if work.orders.explain_removals() { Reason::Unrequested } else { Reason::Unknown };
        request.filter(|it| it.reason != Reason::Unknown && receipts.is_current(&key, it)).unwrap_or(unexplained.into())
    };
    unwanted.iter().map(request_for).collect()
}
