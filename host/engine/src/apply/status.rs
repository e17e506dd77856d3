//! A Work's status, from the reports on its manifests.

mod trim;

use std::collections::HashMap;
use std::time::Duration;

use jiff::Timestamp;
use leeway_api::condition::{self, Condition, Observation};
use leeway_api::drift::{self, FieldState, Record};
use leeway_api::work::{
    BackReportedStatus, DiffDetails, DriftDetails, Identifier, ManifestCondition, PatchDetail, WorkStatus, conditions,
    failed,
};
use leeway_sandbox::answer::Readiness;

use super::shadow::{self, Finding};
use super::{Report, State, identifier, record, requests};
use crate::Object;
use crate::removal::triage::Leftovers;
use crate::work::WorkView;
use trim::{omitted, trim};

/// How often repairs are reported, and how often a tolerated field's changing value.
const BETWEEN_REPAIRS: Duration = Duration::from_secs(5);
const BETWEEN_VALUES: Duration = Duration::from_secs(30);
/// How often objects' own statuses are reported, under `Mirror`.
const BETWEEN_STATUSES: Duration = Duration::from_secs(5);

/// What a reconcile of a Work came to.
#[derive(Clone, Copy)]
pub struct Reconciled<'a> {
    pub cluster: &'a str,
    /// One for each of the Work's manifests.
    pub reports: &'a [Report],
    pub leftovers: &'a Leftovers,
    /// The last status, if that never reached the hub. Its repairs and Shadow counts must not be lost with it.
    pub unwritten: Option<&'a WorkStatus>,
}

pub fn of_work(work: &WorkView, reconciled: Reconciled, now: Timestamp) -> WorkStatus {
    let Reconciled { reports, leftovers, unwritten, .. } = reconciled;
    let seen = Observation { generation: work.metadata.generation, time: now };
    let latest = unwritten.unwrap_or(&work.status);
    let earlier: HashMap<_, _> =
        latest.manifest_conditions.iter().map(|manifest| (manifest.identifier.id(), manifest)).collect();
    let manifests = work.objects.iter().zip(reports).enumerate().map(|(ordinal, (object, report))| {
        manifest(work, identifier(ordinal, object, &report.resource), report, earlier.get(object.id()).copied(), now)
    });
    let mut status = WorkStatus { conditions: summary(work, reports, seen), manifest_conditions: manifests.collect() };

    let policies = &work.orders.policies.description;
    status.conditions.push(seen.condition(conditions::POLICIES_APPLIED, true, "PoliciesApplied", policies));
    status.conditions.extend(removal_held(leftovers, seen));
    status.conditions.extend(shadowed(work, reconciled, latest, seen));
    status.conditions.extend(outcomes(work, reports, seen));
    if work.reports_status() {
        status.conditions.push(status_reported(reports, seen));
    }
    trim(work, &mut status, seen);
    // The hub times its wait for untrackable objects from this transition, so a new version must start a new one.
    if work.current(conditions::POLICIES_APPLIED).is_some_and(|reported| reported.message == *policies) {
        condition::keep_times(&mut status.conditions, &work.status.conditions);
    }
    status
}

fn status_reported(reports: &[Report], seen: Observation) -> Condition {
    if reports.iter().any(|report| report.is_status_withheld) {
        let message = "statuses are withheld, since the Secrets that they could quote have too many values to look for";
        return seen.condition(conditions::STATUS_REPORTED, false, "Oversized", message);
    }
    seen.condition(conditions::STATUS_REPORTED, true, "StatusReported", "")
}

/// For a deleted Work, whose other status no longer matters.
pub fn of_deleted_work(work: &WorkView, leftovers: &Leftovers, now: Timestamp) -> WorkStatus {
    let mut status = work.status.clone();
    let seen = Observation { generation: work.metadata.generation, time: now };
    status.conditions.retain(|it| ![conditions::REMOVAL_HELD, drift::ANSWERS].contains(&it.type_.as_str()));
    status.conditions.extend(removal_held(leftovers, seen));
    status.conditions.extend(outcomes(work, &[], seen));
    condition::keep_times(&mut status.conditions, &work.status.conditions);
    status
}

/// How long after the `earlier` status this one may be written. Repairs, tolerated values and objects' own
/// statuses can change all the time, and the next repair would wait behind each write of a large Work.
pub fn patience(status: &WorkStatus, earlier: &WorkStatus) -> Duration {
    let (manifests, before) = (&status.manifest_conditions, &earlier.manifest_conditions);
    // Which statuses are left out can change as often as they do.
    let is_as_before = |(new, old): (&Condition, &Condition)| {
        new == old || (new.type_ == conditions::STATUS_REPORTED && old.type_ == new.type_)
    };
    let has_same_conditions = status.conditions.len() == earlier.conditions.len()
        && status.conditions.iter().zip(&earlier.conditions).all(is_as_before);
    if !has_same_conditions || manifests.len() != before.len() {
        return Duration::ZERO;
    }
    let split = |manifest: &ManifestCondition| {
        let mut record: Record = condition::carried(&manifest.conditions, drift::RECORD);
        let repairs: Vec<_> = record.fields.extract_if(.., |field| field.state == FieldState::Repaired).collect();
        for field in record.fields.iter_mut().filter(|field| field.state == FieldState::Tolerated) {
            field.difference.value_in_member = None;
            field.changed_at = Timestamp::UNIX_EPOCH;
        }
        let mut manifest = ManifestCondition { back_reported_status: None, ..manifest.clone() };
        manifest.conditions.retain(|it| it.type_ != drift::RECORD);
        ((manifest, record), repairs)
    };
    let of_manifest = |(new, old): (&ManifestCondition, &ManifestCondition)| match (split(new), split(old)) {
        ((new, _), (old, _)) if new != old => Duration::ZERO,
        ((_, new), (_, old)) if new != old => BETWEEN_REPAIRS,
        _ if new.back_reported_status != old.back_reported_status => BETWEEN_STATUSES,
        _ => BETWEEN_VALUES,
    };
    let of_conditions = (status.conditions != earlier.conditions).then_some(BETWEEN_STATUSES);
    let changed = manifests.iter().zip(before).filter(|(new, old)| new != old);
    changed.map(of_manifest).chain(of_conditions).min().unwrap_or_default()
}

/// The conditions that tell of a problem which the `earlier` status did not.
pub fn new_problems<'a>(status: &'a WorkStatus, earlier: &'a WorkStatus) -> impl Iterator<Item = &'a Condition> {
    let problems = status.conditions.iter().filter(|it| match it.type_.as_str() {
        conditions::REMOVAL_HELD => it.status == "True",
        conditions::APPLIED | conditions::DIFF_REPORTED => it.status == "False",
        conditions::AVAILABLE => it.reason == failed::WORK,
        _ => false,
    });
    problems.filter(|new| condition::find(&earlier.conditions, &new.type_).is_none_or(|old| old.message != new.message))
}

fn manifest(
    work: &WorkView,
    identifier: Identifier,
    report: &Report,
    earlier: Option<&ManifestCondition>,
    now: Timestamp,
) -> ManifestCondition {
    let message = match report.omitted_differences {
        0 => report.message.clone(),
        more => format!("{more} more differences are not shown. {}", report.message).trim_end().to_owned(),
    };
    let seen = Observation { generation: report.generation.filter(|generation| *generation > 0), time: now };
    let new = |kind, holds: bool, reason: &str, message: &str| seen.condition(kind, holds, reason, message);
    let mut conditions = match &report.state {
        State::Applied(readiness) => {
            let reason = match readiness {
                Readiness::Ready => "Available",
                Readiness::Untrackable => "NotTrackable",
                Readiness::Progressing => "ManifestNotAvailableYet",
                Readiness::Failed => failed::MANIFEST,
            };
            let available = new(conditions::AVAILABLE, readiness.is_available(), reason, &report.health_message);
            vec![new(conditions::APPLIED, true, "Applied", &message), available]
        }
        State::Compared { .. } if report.differences.is_empty() => {
            vec![new(conditions::DIFF_REPORTED, true, "NoDiffFound", &message)]
        }
        State::Compared { degraded: false } => vec![new(conditions::DIFF_REPORTED, true, "FoundDiff", &message)],
        State::Compared { degraded: true } => {
            vec![new(conditions::DIFF_REPORTED, true, "FoundDiffInDegradedMode", &message)]
        }
        State::Failed(_) if work.strategy.only_reports() => {
            vec![new(conditions::DIFF_REPORTED, false, "FailedToReportDiff", &message)]
        }
        State::Failed(reason) => vec![new(conditions::APPLIED, false, reason, &message)],
    };
    let earlier_conditions = earlier.map_or(&[][..], |earlier| &earlier.conditions);
    let record = record::merge(&report.record, condition::carried(earlier_conditions, drift::RECORD), now);
    if !record.fields.is_empty() {
        conditions.push(seen.carrying(drift::RECORD, "Recorded", &record));
    }
    condition::keep_times(&mut conditions, earlier_conditions);

    let mut manifest = ManifestCondition::new(identifier, conditions);
    if report.status.is_some() {
        let known = earlier.and_then(|it| it.back_reported_status.clone());
        let observed = || BackReportedStatus {
            observation_time: condition::to_the_second(now),
            observed_status: report.status.clone(),
        };
        manifest.back_reported_status =
            Some(known.filter(|it| it.observed_status == report.status).unwrap_or_else(observed));
    }
    let details = report.differences.clone();
    // Equal details keep their time, or every pass would write.
    let times = |earlier: Option<(&_, &_, &Vec<PatchDetail>)>| match earlier {
        Some((first, last, listed)) if *listed == details || *listed == omitted(&details) => {
            (Clone::clone(first), Clone::clone(last))
        }
        Some((first, ..)) => (Clone::clone(first), condition::to_the_second(now)),
        None => (condition::to_the_second(now), condition::to_the_second(now)),
    };
    if details.is_empty() {
        return manifest;
    } else if report.owned.is_some() && !work.strategy.only_reports() {
        let earlier = earlier.and_then(|earlier| earlier.drift_details.as_ref());
        let (first, last) =
            times(earlier.map(|it| (&it.first_drifted_observed_time, &it.observation_time, &it.observed_drifts)));
        manifest.drift_details = Some(DriftDetails {
            first_drifted_observed_time: first,
            observation_time: last,
            observed_in_member_cluster_generation: report.generation.unwrap_or(0),
            observed_drifts: details,
        });
    } else {
        let earlier = earlier.and_then(|earlier| earlier.diff_details.as_ref());
        let (first, last) =
            times(earlier.map(|it| (&it.first_diffed_observed_time, &it.observation_time, &it.observed_diffs)));
        manifest.diff_details = Some(DiffDetails {
            first_diffed_observed_time: first,
            observation_time: last,
            observed_in_member_cluster_generation: report.generation,
            observed_diffs: details,
        });
    }
    manifest
}

/// The Work's own conditions. A False one names the first object that is the cause.
fn summary(work: &WorkView, reports: &[Report], seen: Observation) -> Vec<Condition> {
    let stage = |kind, [good, bad]: [&str; 2], is_bad: &dyn Fn(&Report) -> bool| {
        let mut culprits = work.objects.iter().zip(reports).filter(|(_, report)| is_bad(report));
        let Some((object, report)) = culprits.next() else {
            return seen.condition(kind, true, good, "");
        };
        seen.condition(kind, false, bad, &blame(object, &report.message, culprits.count()))
    };
    let has_failed = |report: &Report| matches!(report.state, State::Failed(_));
    if work.strategy.only_reports() {
        // KubeFleet does not count a difference that was found without a dry run as reported.
        let is_bad = |report: &Report| {
            has_failed(report) || (report.state == State::Compared { degraded: true } && !report.differences.is_empty())
        };
        return vec![stage(
            conditions::DIFF_REPORTED,
            ["AllManifestsDiffReported", "SomeManifestsHaveNotReportedDiff"],
            &is_bad,
        )];
    }
    let applied = stage(conditions::APPLIED, ["AllManifestsApplied", "SomeManifestsAreNotApplied"], &has_failed);
    if reports.iter().any(has_failed) {
        return vec![applied];
    }
    vec![applied, availability(&work.objects, reports, seen)]
}

/// For a Work whose objects are all applied. It names a failed object before one that is progressing.
fn availability(objects: &[Object], reports: &[Report], seen: Observation) -> Condition {
    let that_are =
        |readiness| objects.iter().zip(reports).filter(move |(_, report)| report.state == State::Applied(readiness));
    let mut unavailable = that_are(Readiness::Failed).chain(that_are(Readiness::Progressing));
    let Some((object, report)) = unavailable.next() else {
        let is_tracked = that_are(Readiness::Untrackable).next().is_none();
        let reason = if is_tracked { "AllManifestsAvailable" } else { "WorkNotTrackable" };
        return seen.condition(conditions::AVAILABLE, true, reason, "");
    };
    let has_failed = report.state == State::Applied(Readiness::Failed);
    let reason = if has_failed { failed::WORK } else { "SomeManifestsAreNotAvailable" };
    seen.condition(conditions::AVAILABLE, false, reason, &blame(object, &report.health_message, unavailable.count()))
}

/// Names the first object that is the cause, and counts the others.
fn blame(object: &Object, why: &str, others: usize) -> String {
    let mut message = object.id().to_string();
    if !why.is_empty() {
        message += &format!(": {why}");
    }
    if others > 0 {
        message += &format!(" (and {others} more objects)");
    }
    message
}

/// The hub keeps its requests on the Work for as long as this condition is there.
fn removal_held(left: &Leftovers, seen: Observation) -> Option<Condition> {
    let new = |is_held: bool, reason, lines: &[String]| {
        seen.condition(conditions::REMOVAL_HELD, is_held, reason, &lines.join("; "))
    };
    match left.held.is_empty() {
        true => left.is_pending.then(|| new(false, "Removing", &left.awaited)),
        false => Some(new(true, "RemovalHeld", &left.held)),
    }
}

fn shadowed(work: &WorkView, reconciled: Reconciled, earlier: &WorkStatus, seen: Observation) -> Option<Condition> {
    let mut findings = reconciled.leftovers.shadowed.clone();
    for (object, report) in work.objects.iter().zip(reconciled.reports) {
        for (policy, change) in report.shadowed.iter().cloned() {
            findings.push(Finding { policy, object: object.id().clone(), change, is_current: true });
        }
    }
    let known = condition::carried(&earlier.conditions, conditions::SHADOWED);
    let known = shadow::remember(&work.orders.policies.versions, known, &findings, reconciled.cluster);
    (!known.is_empty()).then(|| seen.carrying(conditions::SHADOWED, "ShadowPolicyWouldChange", &known))
}

fn outcomes(work: &WorkView, reports: &[Report], seen: Observation) -> Option<Condition> {
    let outcomes = requests::outcomes(work, reports, seen.time);
    (!outcomes.is_empty()).then(|| seen.carrying(drift::ANSWERS, "Received", &outcomes))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn recording(fields: &[(&str, &str)]) -> WorkStatus {
        let field = |(state, value): &(&str, &str)| json!({"state": state, "path": "/data/a", "valueInMember": value, "changedAt": Timestamp::UNIX_EPOCH});
        let record = json!({"fields": fields.iter().map(field).collect::<Vec<_>>()});
        let seen = Observation { generation: None, time: Timestamp::UNIX_EPOCH };
        let conditions = vec![seen.carrying(drift::RECORD, "Recorded", &record)];
        let manifest = ManifestCondition::new(Identifier::default(), conditions);
        WorkStatus { manifest_conditions: vec![manifest], ..WorkStatus::default() }
    }

    #[test]
    fn an_objects_own_status_waits_to_be_reported_even_if_it_comes_to_be_left_out() {
        let reporting = |count: Option<u32>| {
            let mut status = recording(&[]);
            let seen = Observation { generation: None, time: Timestamp::UNIX_EPOCH };
            status.conditions.push(seen.condition(conditions::STATUS_REPORTED, count.is_some(), "", ""));
            status.manifest_conditions[0].back_reported_status = count.map(|count| BackReportedStatus {
                observation_time: condition::to_the_second(seen.time),
                observed_status: Some(leeway_api::work::ObservedStatus::new("v1", "Pod", json!({"count": count}))),
            });
            status
        };
        assert_eq!(patience(&reporting(Some(2)), &reporting(Some(1))), BETWEEN_STATUSES);
        assert_eq!(patience(&reporting(None), &reporting(Some(1))), BETWEEN_STATUSES);
        assert_eq!(patience(&recording(&[]), &reporting(Some(1))), Duration::ZERO);
    }

    #[test]
    fn only_repairs_and_tolerated_values_wait_to_be_reported() {
        let earlier = recording(&[("tolerated", "1")]);
        for (fields, expected) in [
            (&[("tolerated", "2")][..], BETWEEN_VALUES),
            (&[("tolerated", "2"), ("repaired", "x")], BETWEEN_REPAIRS),
            (&[("drifted", "1"), ("repaired", "x")], Duration::ZERO),
            (&[], Duration::ZERO),
        ] {
            assert_eq!(patience(&recording(fields), &earlier), expected, "{fields:?}");
        }
    }
}
