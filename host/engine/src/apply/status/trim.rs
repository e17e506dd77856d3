//! Keeps a Work with its status small enough to store.

use leeway_api::condition::{self, Condition, Observation};
use leeway_api::drift::{self, FieldState, Record};
use leeway_api::work::{ManifestCondition, PatchDetail, WorkStatus, conditions};

use crate::apply::record::size_of_json;
use crate::removal::guard::first_few;
use crate::sealing::size_in_work;
use crate::work::WorkView;

/// KubeFleet's bound on a whole Work, which leaves room under etcd's 1.5 MiB.
const LARGEST_WORK: usize = 1_415_578;
const LARGEST_ANNOTATIONS: usize = 256 << 10;
const ROOM_FOR_MESSAGE: usize = 2 << 10;
const MOST_WHEN_TRIMMED: usize = 100;
/// The objects whose repairs are kept.
const MOST_REPAIRED: usize = 20;

/// Shrinks the details of a Work that would be too large to store, and then if need be drops what is in order.
pub fn trim(work: &WorkView, status: &mut WorkStatus, seen: Observation) {
    forget_repairs(&mut status.manifest_conditions);
    let manifests: usize = work.objects.iter().map(size_in_work).sum();
    // Most Works are far too small to be worth measuring.
    let has_details = status.manifest_conditions.iter().any(|it| {
        it.drift_details.is_some()
            || it.diff_details.is_some()
            || it.back_reported_status.is_some()
            || condition::find(&it.conditions, drift::RECORD).is_some()
    });
    if !has_details && manifests + LARGEST_ANNOTATIONS + status.manifest_conditions.len() * 2600 <= LARGEST_WORK {
        return;
    }
    let orders: usize = work.orders.to_annotations().into_iter().filter_map(|(_, value)| Some(value?.len())).sum();
    let fits = |status: &WorkStatus| manifests + orders + size_of_json(status) <= LARGEST_WORK;
    if fits(status) {
        return;
    }
    drop_statuses(status, (manifests + orders + size_of_json(status)) - LARGEST_WORK, seen);
    if fits(status) {
        return;
    }
    // The records go next, and alone if that is enough: a rollout trusts a trimmed status less.
    let is_record = |it: &Condition| it.type_ == drift::RECORD;
    status.manifest_conditions.iter_mut().for_each(|manifest| manifest.conditions.retain(|it| !is_record(it)));
    if fits(status) {
        let message = "who changed what is left out, to keep the Work within etcd's limit";
        return status.conditions.push(seen.condition(drift::RECORD, false, "Oversized", message));
    }
    for manifest in &mut status.manifest_conditions {
        let drifts = manifest.drift_details.iter_mut().map(|details| &mut details.observed_drifts);
        drifts
            .chain(manifest.diff_details.iter_mut().map(|details| &mut details.observed_diffs))
            .for_each(|details| *details = omitted(details));
    }
    let mut message = "the values of differences are left out, to keep the Work within etcd's limit".to_owned();
    if !fits(status) {
        status
            .manifest_conditions
            .retain(|manifest| manifest.conditions.iter().any(|condition| condition.status != "True"));
        status.manifest_conditions.truncate(MOST_WHEN_TRIMMED);
        message += &format!(", and only the first {MOST_WHEN_TRIMMED} manifests that are not in order are listed");
    }
    status.conditions.push(seen.condition(conditions::STATUS_TRIMMED, true, "Oversized", &message));
}

/// Leaves out objects' own statuses, the largest first, until so many bytes are saved. No decision depends on them.
fn drop_statuses(status: &mut WorkStatus, excess: usize, seen: Observation) {
    let size_of =
        |manifest: &ManifestCondition| Some(manifest.back_reported_status.as_ref()?.observed_status.as_ref()?.size());
    let mut reported: Vec<_> =
        status.manifest_conditions.iter_mut().filter_map(|it| Some((size_of(it)?, it))).collect();
    reported.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
    let (mut saved, mut dropped) = (0, Vec::new());
    for (size, manifest) in reported {
        if saved >= excess + ROOM_FOR_MESSAGE {
            break;
        }
        manifest.back_reported_status = None;
        saved += size;
        dropped.push(manifest.identifier.id());
    }
    let said = status.conditions.iter_mut().find(|it| it.type_ == conditions::STATUS_REPORTED);
    if let Some(said) = said.filter(|_| !dropped.is_empty()) {
        let names = first_few(dropped.iter());
        let message = format!("to keep the Work within etcd's limit, the status is left out for {names}");
        *said = seen.condition(conditions::STATUS_REPORTED, false, "Oversized", &message);
    }
}

pub fn omitted(details: &[PatchDetail]) -> Vec<PatchDetail> {
    let path = match details {
        [] => return Vec::new(),
        [only] => only.path.clone(),
        [first, rest @ ..] => format!("{} and {} more path(s)", first.path, rest.len()),
    };
    vec![PatchDetail { path, value_in_hub: Some("(omitted)".into()), value_in_member: Some("(omitted)".into()) }]
}

/// Keeps the repairs of only those objects that were repaired last.
fn forget_repairs(manifests: &mut [ManifestCondition]) {
    let mut repaired = Vec::new();
    for manifest in manifests {
        let record: Record = condition::carried(&manifest.conditions, drift::RECORD);
        if let Some(time) = record.fields.iter().filter_map(|field| field.repaired_at).max() {
            repaired.push((time, record, &mut manifest.conditions));
        }
    }
    repaired.sort_by_key(|(time, ..)| std::cmp::Reverse(*time));
    for (_, mut record, conditions) in repaired.into_iter().skip(MOST_REPAIRED) {
        record.fields.retain(|field| field.state != FieldState::Repaired);
        let Some(earlier) = conditions.pop_if(|it| it.type_ == drift::RECORD) else { continue };
        if !record.fields.is_empty() {
            conditions.push(Condition { message: serde_json::json!(record).to_string(), ..earlier });
        }
    }
}
