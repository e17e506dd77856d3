//! Turns a pass's reports into the Work's status, and writes that only if it has changed.

use std::collections::{BTreeMap, HashMap};

use leeway_api::condition::{self, Condition};
use leeway_api::policy::ShadowSample;
use leeway_api::work::{DiffDetails, DriftDetails, ManifestCondition, PatchDetail, WorkStatus, conditions};
use leeway_engine::Object;
use leeway_engine::availability::Availability;
use prometheus_client::metrics::gauge::Gauge;

use super::pass::Pass;
use super::removal::Left;
use super::report::{Report, State, identifier};
use crate::server::Error;
use crate::server::events::EventType;
use crate::telemetry::metrics::METRICS;
use leeway_engine::work::{Shadowed, WorkView};

/// KubeFleet's bound on a whole Work, which leaves room under etcd's 1.5 MiB.
const LARGEST_WORK: usize = 1_415_578;
const SAMPLES: usize = 2;

/// One Work's share of its cluster's count of drifted objects.
pub struct DriftGauge(Gauge, i64);

impl DriftGauge {
    pub fn new(cluster: &str) -> Self {
        Self(METRICS.drifted_objects.get_or_create(&[("cluster", cluster.to_owned())]).clone(), 0)
    }

    pub fn set(&mut self, reports: &[Report]) {
        let count = reports.iter().filter(|report| !report.differences.is_empty()).count() as i64;
        self.0.inc_by(count - std::mem::replace(&mut self.1, count));
    }
}

impl Drop for DriftGauge {
    fn drop(&mut self) {
        self.set(&[]);
    }
}

pub async fn report(pass: &Pass<'_>, policies: &str, reports: &[Report], left: &Left) -> Result<(), Error> {
    let work = pass.work;
    let earlier: HashMap<_, _> =
        work.status.manifest_conditions.iter().map(|manifest| (manifest.identifier.id(), manifest)).collect();
    let manifests = work.objects.iter().zip(reports).enumerate();
    let manifests = manifests
        .map(|(ordinal, (object, report))| manifest(work, ordinal, object, report, earlier.get(object.id()).copied()));
    let mut status = WorkStatus { conditions: summary(work, reports), manifest_conditions: manifests.collect() };

    let generation = work.metadata.generation;
    status.conditions.push(condition::new(conditions::POLICIES_APPLIED, true, "PoliciesApplied", policies, generation));
    status.conditions.extend(removal_held(work, left));
    status.conditions.extend(shadowed(pass, reports));
    trim(work, &mut status);
    // The hub times its wait for untrackable objects from this transition, so a new version must start a new one.
    if work.current(conditions::POLICIES_APPLIED).is_some_and(|reported| reported.message == policies) {
        condition::keep_times(&mut status.conditions, &work.status.conditions);
    }
    write(pass, status).await
}

/// For a deleted Work, whose other status no longer matters.
pub async fn report_removal(pass: &Pass<'_>, left: &Left) -> Result<(), Error> {
    let mut status = pass.work.status.clone();
    status.conditions.retain(|condition| condition.type_ != conditions::REMOVAL_HELD);
    status.conditions.extend(removal_held(pass.work, left));
    condition::keep_times(&mut status.conditions, &pass.work.status.conditions);
    write(pass, status).await
}

async fn write(pass: &Pass<'_>, status: WorkStatus) -> Result<(), Error> {
    let Pass { applier, work, .. } = pass;
    if status == work.status {
        return Ok(());
    }
    let endpoint = applier.agent.hub.at(applier.works.resource(), work.namespace(), work.name());
    applier.works.observe(&endpoint.set_status(work.uid(), &status).await?);
    for news in status.conditions.iter().filter(|new| match new.type_.as_str() {
        conditions::REMOVAL_HELD => new.status == "True",
        conditions::APPLIED | conditions::DIFF_REPORTED => new.status == "False",
        _ => false,
    }) {
        if condition::find(&work.status.conditions, &news.type_).is_none_or(|old| old.message != news.message) {
            pass.publish(EventType::Warning, &news.reason, &news.message).await;
        }
    }
    Ok(())
}

fn manifest(
    work: &WorkView,
    ordinal: usize,
    object: &Object,
    report: &Report,
    earlier: Option<&ManifestCondition>,
) -> ManifestCondition {
    let message = match report.omitted_differences {
        0 => report.message.clone(),
        more => format!("{more} more differences are not shown. {}", report.message).trim_end().to_owned(),
    };
    let new = |kind, holds: bool, reason: &str, message: &str| {
        condition::new(kind, holds, reason, message, report.generation)
    };
    let mut conditions = match &report.state {
        State::Applied(availability) => {
            let (holds, reason) = match availability {
                Availability::Available => (true, "Available"),
                Availability::Untrackable => (true, "NotTrackable"),
                Availability::NotYet => (false, "ManifestNotAvailableYet"),
            };
            vec![new(conditions::APPLIED, true, "Applied", &message), new(conditions::AVAILABLE, holds, reason, "")]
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

    let mut manifest = ManifestCondition {
        identifier: identifier(ordinal, object, &report.resource),
        conditions,
        drift_details: None,
        diff_details: None,
    };
    let details = report.differences.clone();
    // Equal details keep their time, or every pass would write.
    let times = |earlier: Option<(&_, &_, &Vec<PatchDetail>)>| match earlier {
        Some((first, last, listed)) if *listed == details || *listed == omitted(&details) => {
            (Clone::clone(first), Clone::clone(last))
        }
        Some((first, ..)) => (Clone::clone(first), condition::now()),
        None => (condition::now(), condition::now()),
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
fn summary(work: &WorkView, reports: &[Report]) -> Vec<Condition> {
    let stage = |kind, [good, bad]: [&str; 2], is_bad: &dyn Fn(&Report) -> bool| {
        let mut culprits = work.objects.iter().zip(reports).filter(|(_, report)| is_bad(report));
        let Some((object, report)) = culprits.next() else {
            return condition::new(kind, true, good, "", work.metadata.generation);
        };
        let why = if kind == conditions::AVAILABLE || report.message.is_empty() {
            String::new()
        } else {
            format!(": {}", report.message)
        };
        let others =
            Some(culprits.count()).filter(|count| *count > 0).map(|count| format!(" (and {count} more objects)"));
        condition::new(
            kind,
            false,
            bad,
            &format!("{}{why}{}", object.id(), others.unwrap_or_default()),
            work.metadata.generation,
        )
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
    let is = |availability| move |report: &Report| report.state == State::Applied(availability);
    let good =
        if reports.iter().any(is(Availability::Untrackable)) { "WorkNotTrackable" } else { "AllManifestsAvailable" };
    vec![applied, stage(conditions::AVAILABLE, [good, "SomeManifestsAreNotAvailable"], &is(Availability::NotYet))]
}

/// The hub keeps its requests on the Work for as long as this condition is there.
fn removal_held(work: &WorkView, left: &Left) -> Option<Condition> {
    let new = |is_held: bool, reason, lines: &[String]| {
        condition::new(conditions::REMOVAL_HELD, is_held, reason, &lines.join("; "), work.metadata.generation)
    };
    match left.held.is_empty() {
        true => left.is_pending.then(|| new(false, "Removing", &left.awaited)),
        false => Some(new(true, "RemovalHeld", &left.held)),
    }
}

fn shadowed(pass: &Pass, reports: &[Report]) -> Option<Condition> {
    let mut by_policy: BTreeMap<&str, Shadowed> = BTreeMap::new();
    for (object, report) in pass.work.objects.iter().zip(reports) {
        for (policy, change) in &report.shadowed {
            let tally = by_policy.entry(policy).or_default();
            tally.objects += 1;
            let (cluster, change) = (pass.applier.agent.name.clone(), condition::shortened(change, 200));
            tally.samples.extend((tally.objects <= SAMPLES).then(|| ShadowSample {
                cluster,
                object: object.id().to_string(),
                change,
            }));
        }
    }
    let empty =
        condition::new(conditions::SHADOWED, true, "ShadowPolicyWouldChange", "", pass.work.metadata.generation);
    // Set afterwards, since JSON must not be cut short.
    (!by_policy.is_empty()).then(|| Condition { message: serde_json::json!(by_policy).to_string(), ..empty })
}

/// Shrinks the details of a Work that would be too large to store, and then if need be drops what is in order.
fn trim(work: &WorkView, status: &mut WorkStatus) {
    let fixed = work
        .objects
        .iter()
        .map(Object::stored_size)
        .chain(work.orders.to_annotations().into_iter().map(|(_, value)| value.map_or(0, |it| it.len())))
        .sum::<usize>();
    let fits = |status: &WorkStatus| fixed + serde_json::to_vec(status).map_or(0, |json| json.len()) <= LARGEST_WORK;
    // Most Works are far too small to be worth measuring.
    let has_details =
        status.manifest_conditions.iter().any(|it| it.drift_details.is_some() || it.diff_details.is_some());
    if (!has_details && fixed + status.manifest_conditions.len() * 2000 <= LARGEST_WORK) || fits(status) {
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
    status.conditions.push(condition::new(
        conditions::STATUS_TRIMMED,
        true,
        "Oversized",
        &message,
        work.metadata.generation,
    ));
}

const MOST_WHEN_TRIMMED: usize = 100;

fn omitted(details: &[PatchDetail]) -> Vec<PatchDetail> {
    let path = match details {
        [] => return Vec::new(),
        [only] => only.path.clone(),
        [first, rest @ ..] => format!("{} and {} more path(s)", first.path, rest.len()),
    };
    vec![PatchDetail { path, value_in_hub: Some("(omitted)".into()), value_in_member: Some("(omitted)".into()) }]
}
