//! The applier's decision about one object, once the policies have judged it: whether the host has a reason of its own
//! not to write, and what to report.
//!
//! Like the planner, it has no client, queue or clock, and asks in its result for what it needs to read.

mod accept;
mod fight;
mod manifest;
mod record;
mod report;
pub mod requests;
mod reserved;
pub mod shadow;
pub mod status;

use jiff::{SignedDuration, Timestamp};
use leeway_api::Kind;
use leeway_api::drift::{self, DriftRequest, Field, Verb};
use leeway_api::keys::fleet::FIELD_MANAGER;
use leeway_api::strategy::{ApplyStrategy, Comparison};
use leeway_api::work::NOT_TAKEN_OVER;
use leeway_sandbox::HookName;
use leeway_sandbox::answer::{Action, Adoption, Difference, Readiness};
use leeway_sdk::pointer;
pub use manifest::{check_address, check_opened, check_scope, reason_not_to_replace, unserved};
pub use record::{Attribution, describe_repair};
pub use report::{Report, State, identifier};
pub use reserved::Reserved;
use serde_json::Value;

use crate::Object;
use crate::judge::harm::{self, SchemaChange};
use crate::judge::{self, Case, DryRun, Judgement, LastWrite, Tolerated, WriteOutcome};
use crate::ownership::Marks;
use crate::removal::guard::first_few;
use fight::Fight;

/// For what no watch reports: a member that has come to keep a field, or other objects that no longer stand in the way
/// of a write.
const POLL: SignedDuration = SignedDuration::from_secs(60);
const MOST_PATHS_NAMED: usize = 5;

pub struct Situation<'a> {
    pub case: Case<'a>,
    pub tolerated: &'a Tolerated,
    pub dry_run: Option<&'a DryRun>,
    pub judgement: &'a Judgement,
    pub strategy: &'a ApplyStrategy,
    /// What the object gets if it is written.
    pub marks: Marks<'a>,
    /// Stands for the manifest and for all that it is judged under.
    pub basis: u64,
    /// Until when a change of policies overwrites no field that the earlier ones left to the member.
    pub grace_until: Option<Timestamp>,
    /// See [`requests::request_for`].
    pub request: Option<&'a DriftRequest>,
}

/// What earlier decisions about the object have left. Losing it only makes a repair look like an update.
#[derive(Default)]
pub struct History {
    /// The basis on which it was last in order. A write on the same one is a repair.
    pub in_order: Option<u64>,
    /// The paths that were last left to the member; none before the first judgement.
    tolerated: Option<Vec<String>>,
    fight: Fight,
}

/// Other objects on the member, whose data a write could destroy.
#[derive(Debug)]
pub enum Read {
    /// The names of the Pods in the object's namespace.
    Pods,
    /// The objects of this kind that Leeway did not place. It can bring its own back.
    Foreign { kind: Kind, version: String, plural: String },
}

#[derive(Default)]
pub struct Reads {
    pub pods: Option<Vec<String>>,
    pub foreign: Option<Vec<Object>>,
}

pub enum Decision {
    Leave(Box<Conclusion>),
    /// Carry out the judgement's action, and mend the marks. The warning goes in an event first.
    Write {
        warning: Option<String>,
    },
}

/// What came of a write.
#[derive(Clone, Copy, Default)]
pub struct Written<'a> {
    /// As the server returned it, if anything was sent.
    pub object: Option<&'a Value>,
    /// None if only its marks were.
    pub last_write: Option<LastWrite>,
    /// See [`Situation::compares_afterwards`].
    pub differences: &'a [Difference],
}

pub struct Conclusion {
    pub report: Report,
    /// When to judge again though nothing has changed.
    pub retry_at: Option<Timestamp>,
    /// Set if drift was written over, with the fields. There are none if only the object's marks were.
    pub repaired: Option<Vec<Field>>,
}

impl From<Report> for Conclusion {
    fn from(report: Report) -> Self {
        Self { report, retry_at: None, repaired: None }
    }
}

pub fn decide(situation: &Situation, history: &History, reads: &Reads, now: Timestamp) -> Result<Decision, Read> {
    let mut decision = choose(situation, history, reads, now)?;
    if let Decision::Leave(conclusion) = &mut decision {
        situation.attribution(now).add_to(&mut conclusion.report, &situation.judgement.differences);
    }
    Ok(decision)
}

fn choose(situation: &Situation, history: &History, reads: &Reads, now: Timestamp) -> Result<Decision, Read> {
    let Situation { case, judgement, .. } = situation;
    let leave = |report: Report| Ok(Decision::Leave(Box::new(report.into())));
    let leave_until =
        |time, report: Report| Ok(Decision::Leave(Box::new(Conclusion { retry_at: Some(time), ..report.into() })));
    if situation.strategy.only_reports() {
        let state = State::Compared { degraded: matches!(situation.dry_run, Some(DryRun::Refused)) };
        return leave(Report::new(state, "").with_differences(&judgement.differences));
    }
    match judgement.takeover {
        Some(Adoption::Refuse) => return leave(situation.held("FailedToTakeOver", situation.said(HookName::Takeover))),
        Some(Adoption::Leave) => return leave(Report::failed(NOT_TAKEN_OVER, situation.said(HookName::Takeover))),
        Some(Adoption::Adopt) | None => {}
    }
    if case.live.is_some_and(|live| !live["metadata"]["deletionTimestamp"].is_null()) {
        let message = "it is being deleted, and will be created again once it is gone";
        return leave(Report::failed("ManifestApplyFailed", message));
    }
    if let Some(hold) = situation.request.filter(|request| request.verb == Verb::Hold) {
        // With nothing left to write but the version's hash, the object is as its manifest says.
        let is_in_order =
            judgement.differences.is_empty() && judgement.takeover.is_none() && !situation.has_departing_fields();
        let report = match &judgement.action {
            Action::Hold(reason) if is_in_order => situation.held(reason, situation.said(HookName::Drift)),
            _ if is_in_order => Report::new(State::Applied(Readiness::Progressing), ""),
            _ => situation.held(drift::HELD, format!("it is held {}", hold.terms())),
        };
        return leave_until(hold.until, report);
    }
    if let Some(harm) = harm_to_others(*case, &judgement.action, reads)? {
        return leave_until(now + POLL, situation.held(harm::WOULD_LOSE_DATA, harm));
    }
    // What is ours can later be deleted, so someone else's object is adopted only with the manifest's content.
    if let (Some(_), Action::Hold(_)) = (judgement.takeover, &judgement.action) {
        return Ok(Decision::Leave(situation.conclude_hold(now).expect("the action is a hold").into()));
    }
    // A revert waits neither for a grace period nor for a fight.
    if situation.request.is_some() || (!situation.has_lost_marks() && judgement.action.body().is_none()) {
        return Ok(Decision::Write { warning: None });
    }
    let grace = situation.grace_until.filter(|until| now < *until);
    let warning = situation.withdrawn_tolerance(history, grace);
    if let (Some(until), Some(message)) = (grace, &warning) {
        return leave_until(until, situation.held("ToleranceWithdrawn", message.clone()));
    }
    match history.fight.next_repair(now).filter(|_| situation.is_repair(history)) {
        Some(until) => {
            leave_until(until, situation.held("Fighting", fight::describe(&judgement.differences, case.live)))
        }
        None => Ok(Decision::Write { warning }),
    }
}

/// Follows a [`Decision::Write`] that succeeded.
pub fn conclude(situation: &Situation, written: Written, history: &mut History, now: Timestamp) -> Conclusion {
    let has_changed = written.last_write.is_some_and(|write| write.outcome == WriteOutcome::Written);
    let is_repair = situation.is_repair(history) && (has_changed || situation.has_lost_marks());
    if is_repair {
        history.fight.count_repair(now);
    }
    history.tolerated = Some(situation.tolerated.paths.clone());
    let attribution = situation.attribution(now);
    let repairs = if has_changed { attribution.repairs(is_repair) } else { Vec::new() };
    let differences = if written.last_write.is_some() { written.differences } else { &situation.judgement.differences };

    let mut conclusion = situation.conclude_hold(now).unwrap_or_else(|| {
        history.in_order = Some(situation.basis);
        let dropped = situation.dropped_fields(written);
        if !dropped.is_empty() {
            let message = format!("the member drops {}, as for a feature that is off", first_few(dropped.iter()));
            return Conclusion { retry_at: Some(now + POLL), ..Report::failed("FieldsDropped", message).into() };
        }
        let report = Report::new(State::Applied(Readiness::Progressing), situation.said(HookName::Drift));
        report.with_differences(differences).into()
    });
    let report = &mut conclusion.report;
    attribution.add_to(report, differences);
    // What a full comparison still finds afterwards was not repaired.
    let repairs: Vec<Field> =
        repairs.into_iter().filter(|it| differences.iter().all(|left| left.path != it.difference.path)).collect();
    report.record.fields.extend_from_slice(&repairs);
    Conclusion { repaired: (is_repair || !repairs.is_empty()).then_some(repairs), ..conclusion }
}

impl Situation<'_> {
    /// Whether the policies are to compare what was written. Only a full comparison can find differences in that.
    pub fn compares_afterwards(&self) -> bool {
        self.strategy.comparison_option == Comparison::FullComparison
    }

    fn said(&self, hook: HookName) -> String {
        judge::explain(&self.judgement.remarks, hook)
    }

    fn held(&self, reason: &str, message: String) -> Report {
        Report::failed(reason, message).with_differences(&self.judgement.differences)
    }

    fn attribution(&self, now: Timestamp) -> Attribution<'_> {
        Attribution::new(self.case, self.tolerated, self.judgement, now)
    }

    fn conclude_hold(&self, now: Timestamp) -> Option<Conclusion> {
        let Action::Hold(reason) = &self.judgement.action else { return None };
        let retry_at = (reason == harm::WOULD_LOSE_DATA).then(|| now + POLL);
        Some(Conclusion { retry_at, ..self.held(reason, self.said(HookName::Drift)).into() })
    }

    /// Whether an adopted object has fields that left its manifest. They show as differences only once they are ours alone.
    fn has_departing_fields(&self) -> bool {
        let adopted = self.case.live.filter(|_| !self.case.ownership.created);
        let desired = self.tolerated.desired(self.case);
        adopted.is_some_and(|live| crate::fields::take_departing_fields(live, desired, FIELD_MANAGER).is_some())
    }

    fn has_lost_marks(&self) -> bool {
        self.case.live.is_some_and(|live| self.marks.claim(live, self.case.ownership).is_some())
    }

    fn is_repair(&self, history: &History) -> bool {
        history.in_order == Some(self.basis) && (!self.judgement.differences.is_empty() || self.has_lost_marks())
    }

    /// Names the fields that were the member's and are about to be overwritten.
    fn withdrawn_tolerance(&self, history: &History, grace: Option<Timestamp>) -> Option<String> {
        let was_tolerated = |path: &&str| match &history.tolerated {
            Some(paths) => paths.iter().any(|tolerated| pointer::is_within(path, tolerated)),
            // After a restart, any difference may be one that the earlier policies allowed.
            None => grace.is_some(),
        };
        let differences = self.judgement.differences.iter().map(|difference| difference.path.as_str());
        let paths: Vec<&str> = differences.filter(was_tolerated).take(MOST_PATHS_NAMED).collect();
        if paths.is_empty() || !self.case.ownership.ours {
            return None;
        }
        let id = &self.case.wanted.id;
        Some(format!("{} of {id} is no longer left to the member, and will be overwritten", paths.join(", ")))
    }

    fn dropped_fields(&self, written: Written) -> Vec<String> {
        let kind = &self.case.wanted.id.kind;
        match (self.judgement.action.body().zip(written.object), self.dry_run) {
            (Some((sent, answer)), _) => crate::fields::dropped(kind, sent, answer),
            (None, Some(DryRun::Object(answer))) => {
                crate::fields::dropped(kind, self.tolerated.desired(self.case), answer)
            }
            (None, _) => Vec::new(),
        }
    }
}

/// How the write would lose other objects' data, if it would.
fn harm_to_others(case: Case, action: &Action, reads: &Reads) -> Result<Option<String>, Read> {
    if harm::may_condemn_pods(case, action) {
        let pods: Vec<&str> = reads.pods.as_ref().ok_or(Read::Pods)?.iter().map(String::as_str).collect();
        return Ok(harm::to_pods(case, action, &pods));
    }
    let Some(change) = SchemaChange::of(case, action) else { return Ok(None) };
    let read =
        || Read::Foreign { kind: change.kind.clone(), version: change.version.into(), plural: change.plural.into() };
    let foreign = reads.foreign.as_ref().ok_or_else(read)?;
    Ok(foreign.iter().find_map(|object| change.harm_to(&object.to_value().unwrap_or_default())))
}
