//! A Work's status, from the reports on its manifests.

use std::collections::{BTreeMap, HashMap};

use jiff::Timestamp;
use leeway_api::condition::{self, Condition, Observation};
use leeway_api::policy::ShadowSample;
use leeway_api::work::{
    DiffDetails, DriftDetails, Identifier, ManifestCondition, PatchDetail, WorkStatus, conditions, failed,
};
use leeway_sandbox::answer::Readiness;

use super::{Report, State, identifier};
use crate::Object;
use crate::removal::triage::Leftovers;
use crate::work::{Shadowed, WorkView};

/// KubeFleet's bound on a whole Work, which leaves room under etcd's 1.5 MiB.
const LARGEST_WORK: usize = 1_415_578;
const LARGEST_ANNOTATIONS: usize = 256 << 10;
const MOST_WHEN_TRIMMED: usize = 100;
const SAMPLES: usize = 2;

/// `reports` has one for each of the Work's manifests.
pub fn of_work(
    work: &WorkView,
    cluster: &str,
    reports: &[Report],
    leftovers: &Leftovers,
    now: Timestamp,
) -> WorkStatus {
    let seen = Observation { generation: work.metadata.generation, time: now };
    let earlier: HashMap<_, _> =
        work.status.manifest_conditions.iter().map(|manifest| (manifest.identifier.id(), manifest)).collect();
    let manifests = work.objects.iter().zip(reports).enumerate().map(|(ordinal, (object, report))| {
        manifest(work, identifier(ordinal, object, &report.resource), report, earlier.get(object.id()).copied(), now)
    });
    let mut status = WorkStatus { conditions: summary(work, reports, seen), manifest_conditions: manifests.collect() };

    let policies = &work.orders.policies.description;
    status.conditions.push(seen.condition(conditions::POLICIES_APPLIED, true, "PoliciesApplied", policies));
    status.conditions.extend(removal_held(leftovers, seen));
    status.conditions.extend(shadowed(work, cluster, reports, seen));
    trim(work, &mut status, seen);
    // The hub times its wait for untrackable objects from this transition, so a new version must start a new one.
    if work.current(conditions::POLICIES_APPLIED).is_some_and(|reported| reported.message == *policies) {
        condition::keep_times(&mut status.conditions, &work.status.conditions);
    }
    status
}

/// For a deleted Work, whose other status no longer matters.
pub fn of_deleted_work(work: &WorkView, leftovers: &Leftovers, now: Timestamp) -> WorkStatus {
    let mut status = work.status.clone();
    status.conditions.retain(|condition| condition.type_ != conditions::REMOVAL_HELD);
    status.conditions.extend(removal_held(leftovers, Observation { generation: work.metadata.generation, time: now }));
    condition::keep_times(&mut status.conditions, &work.status.conditions);
    status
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
    let seen = Observation { generation: report.generation, time: now };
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
    condition::keep_times(&mut conditions, earlier.map_or(&[], |earlier| &earlier.conditions));

    let mut manifest = ManifestCondition { identifier, conditions, drift_details: None, diff_details: None };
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

fn shadowed(work: &WorkView, cluster: &str, reports: &[Report], seen: Observation) -> Option<Condition> {
    let mut by_policy: BTreeMap<&str, Shadowed> = BTreeMap::new();
    for (object, report) in work.objects.iter().zip(reports) {
        for (policy, change) in &report.shadowed {
            let tally = by_policy.entry(policy).or_default();
            tally.objects += 1;
            if tally.objects <= SAMPLES {
                let change = condition::shortened(change, 200);
                tally.samples.push(ShadowSample {
                    cluster: cluster.to_owned(),
                    object: object.id().to_string(),
                    change,
                });
            }
        }
    }
    let empty = seen.condition(conditions::SHADOWED, true, "ShadowPolicyWouldChange", "");
    // Set afterwards, since JSON must not be cut short.
    (!by_policy.is_empty()).then(|| Condition { message: serde_json::json!(by_policy).to_string(), ..empty })
}

/// Shrinks the details of a Work that would be too large to store, and then if need be drops what is in order.
fn trim(work: &WorkView, status: &mut WorkStatus, seen: Observation) {
    let manifests: usize = work.objects.iter().map(Object::stored_size).sum();
    // Most Works are far too small to be worth measuring.
    let has_details =
        status.manifest_conditions.iter().any(|it| it.drift_details.is_some() || it.diff_details.is_some());
    if !has_details && manifests + LARGEST_ANNOTATIONS + status.manifest_conditions.len() * 2600 <= LARGEST_WORK {
        return;
    }
    let orders: usize = work.orders.to_annotations().into_iter().filter_map(|(_, value)| Some(value?.len())).sum();
    let size = |status: &WorkStatus| serde_json::to_vec(status).map_or(0, |json| json.len());
    let fits = |status: &WorkStatus| manifests + orders + size(status) <= LARGEST_WORK;
    if fits(status) {
        return;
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

fn omitted(details: &[PatchDetail]) -> Vec<PatchDetail> {
    let path = match details {
        [] => return Vec::new(),
        [only] => only.path.clone(),
        [first, rest @ ..] => format!("{} and {} more path(s)", first.path, rest.len()),
    };
    vec![PatchDetail { path, value_in_hub: Some("(omitted)".into()), value_in_member: Some("(omitted)".into()) }]
}
