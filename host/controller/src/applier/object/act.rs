//! Carries out a judgement, unless the host has a reason of its own not to.

use std::time::Duration;

use leeway_api::strategy::Comparison;
use leeway_engine::availability::Availability;
use leeway_engine::fields;
use leeway_engine::judge::{self, Case, DryRun, Judgement, LastWrite, Tolerated, WriteOutcome, harm};
use leeway_engine::ownership::{self, Marks};
use leeway_engine::removal::guard::first_few;
use leeway_sandbox::HookName;
use leeway_sandbox::answer::{Action, Adoption};
use leeway_sdk::pointer;
use serde_json::Value;
use tokio::time::Instant;

use super::ObjectPass;
use crate::applier::fight;
use crate::applier::inspect::{Trouble, call_policies};
use crate::applier::report::{Report, State};
use crate::applier::write::Writer;
use crate::server::events::EventType;
use crate::server::{Error, Raw};
use crate::telemetry::metrics::METRICS;

/// For what no watch reports: a member that has come to keep a field, or other objects that no longer
/// stand in the way of a write.
const LOOK_AGAIN: Duration = Duration::from_secs(60);

pub struct Outcome {
    pub report: Report,
    /// The object after our last write to it, if there was one.
    pub written: Option<Raw>,
    /// When to judge again, for a write that was put off.
    pub lapses_at: Option<Instant>,
}

impl From<Report> for Outcome {
    fn from(report: Report) -> Self {
        Self { report, written: None, lapses_at: None }
    }
}

impl ObjectPass<'_> {
    pub(super) async fn act(
        &mut self,
        case: Case<'_>,
        tolerated: &Tolerated,
        judgement: Judgement,
        dry_run: Option<DryRun>,
    ) -> Result<Outcome, Trouble> {
        let said = |hook| judge::explain(&judgement.remarks, hook);
        let stopped =
            |reason: &str, message: String| Report::failed(reason, message).with_differences(&judgement.differences);
        if self.pass.work.strategy.only_reports() {
            let state = State::Compared { degraded: matches!(dry_run, Some(DryRun::Refused)) };
            return Ok(Report::new(state, "").with_differences(&judgement.differences).into());
        }
        match judgement.takeover {
            Some(Adoption::Refuse) => return Ok(stopped("FailedToTakeOver", said(HookName::Takeover)).into()),
            Some(Adoption::Leave) => return Ok(Report::failed("NotTakenOver", said(HookName::Takeover)).into()),
            Some(Adoption::Adopt) | None => {}
        }
        if case.live.is_some_and(|live| !live["metadata"]["deletionTimestamp"].is_null()) {
            return Ok(Report::failed(
                "ManifestApplyFailed",
                "it is being deleted, and will be created again once it is gone",
            )
            .into());
        }
        if let Some(harm) = super::harm::to_others(&self.pass.applier.member.api, case, &judgement.action).await? {
            let lapses_at = Some(Instant::now() + LOOK_AGAIN);
            return Ok(Outcome { lapses_at, ..stopped(harm::WOULD_LOSE_DATA, harm).into() });
        }
        let has_lost_marks = case.live.is_some_and(|live| self.marks(case).claim(live, case.ownership).is_some());
        let is_repair =
            self.memory.in_order == Some(self.basis()) && (has_lost_marks || !judgement.differences.is_empty());
        if has_lost_marks || judgement.action.body().is_some() {
            if let Some((until, message)) = self.withdrawal(case, &judgement).await {
                return Ok(Outcome { lapses_at: Some(until), ..stopped("ToleranceWithdrawn", message).into() });
            }
            if let Some(until) = self.memory.fight.next_repair(Instant::now()).filter(|_| is_repair) {
                let report = stopped("Fighting", fight::describe(&judgement.differences, case.live));
                return Ok(Outcome { lapses_at: Some(until), ..report.into() });
            }
        }

        let (written, last_write) = match self.write(case, tolerated, &judgement, dry_run.as_ref()).await {
            Err(Trouble::Server(Error::Immutable(refusal))) if case.live.is_some() => {
                return Err(self.replace(case, &refusal).await);
            }
            result => result?,
        };
        self.memory.tolerated = Some(tolerated.paths.clone());
        if is_repair && (has_lost_marks || last_write.is_some_and(|write| write.outcome == WriteOutcome::Written)) {
            self.memory.fight.count_repair(Instant::now());
            METRICS.drift_repairs.get_or_create(&[("cluster", self.pass.applier.agent.name.clone())]).inc();
            let paths: Vec<&str> =
                judgement.differences.iter().take(5).map(|difference| difference.path.as_str()).collect();
            tracing::info!(cluster = self.pass.applier.agent.name, object = %case.wanted.id, ?paths, "repaired drift");
        }
        if let Action::Hold(reason) = &judgement.action {
            let lapses_at = (reason == harm::WOULD_LOSE_DATA).then(|| Instant::now() + LOOK_AGAIN);
            return Ok(Outcome { written, lapses_at, ..stopped(reason, said(HookName::Drift)).into() });
        }
        self.memory.in_order = Some(self.basis());

        let dropped = match (judgement.action.body().zip(written.as_ref()), &dry_run) {
            (Some((sent, answer)), _) => fields::dropped(&case.wanted.id.kind, sent, &answer.to_value(self.resource)?),
            (None, Some(DryRun::Object(answer))) => {
                fields::dropped(&case.wanted.id.kind, tolerated.desired(case), answer)
            }
            (None, _) => Vec::new(),
        };
        if !dropped.is_empty() {
            let message = format!("the member drops {}, as for a feature that is off", first_few(dropped.iter()));
            let lapses_at = Some(Instant::now() + LOOK_AGAIN);
            return Ok(Outcome { report: Report::failed("FieldsDropped", message), written, lapses_at });
        }

        let applied = Report::new(State::Applied(Availability::NotYet), said(HookName::Drift));
        let report = match (&written, last_write) {
            // Only a full comparison can find differences in what was just written.
            (Some(raw), Some(_)) if self.pass.work.strategy.comparison_option == Comparison::FullComparison => {
                let live = raw.to_value(self.resource)?;
                let case = Case { live: Some(&live), ownership: &self.pass.ownership(&live, &case.wanted.id), ..case };
                applied.with_differences(
                    &call_policies(|| self.pass.judge.judge(case, tolerated, None, last_write)).await?.differences,
                )
            }
            (_, Some(_)) => applied,
            (_, None) => applied.with_differences(&judgement.differences),
        };
        Ok(Outcome { report, written, lapses_at: None })
    }

    fn marks(&self, case: Case) -> Marks<'_> {
        let created = case.live.is_none() || case.ownership.created;
        Marks { owner: &self.pass.owner, created, is_detached: self.is_detached(case) }
    }

    /// Whether the object must be out of the garbage collector's reach.
    pub(super) fn is_detached(&self, case: Case) -> bool {
        let owns_volume =
            |live: &Value| live["metadata"]["uid"].as_str().is_some_and(|uid| self.pass.volume_owners.contains(uid));
        ownership::is_detached_kind(&case.wanted.id.kind)
            || self.pass.is_owner_deleted
            || case.live.is_some_and(|live| ownership::is_detached(live) || owns_volume(live))
    }

    /// Carries out the action, and makes the object ours. What is ours can later be deleted, so someone else's object is
    /// adopted only once it has the manifest's content.
    async fn write(
        &self,
        case: Case<'_>,
        tolerated: &Tolerated,
        judgement: &Judgement,
        dry_run: Option<&DryRun>,
    ) -> Result<(Option<Raw>, Option<LastWrite>), Trouble> {
        let (id, member) = (&case.wanted.id, &self.pass.applier.member);
        let foreign = case.live.filter(|_| judgement.takeover.is_some());
        if foreign.is_some() && matches!(judgement.action, Action::Hold(_)) {
            return Ok((None, None));
        }
        let writer = Writer { api: &member.api, resource: self.resource, id, marks: self.marks(case) };
        member.verify(false).await?;

        let prepared = match case.live {
            Some(live) => writer.prepare(live, case.ownership, &judgement.action).await?,
            None => None,
        };
        let prepared_tree: Option<Value> = prepared.as_ref().map(|raw| raw.to_value(self.resource)).transpose()?;
        let live = prepared_tree.as_ref().or(case.live);

        // If the server refuses the action, the policies may choose once more.
        let mut action = judgement.action.name();
        let written = match writer.write(&judgement.action, live).await {
            Err(refusal @ (Error::Invalid(_) | Error::Immutable(_))) => {
                let ownership = live.map(|live| self.pass.ownership(live, id)).unwrap_or_default();
                let case = Case { live, ownership: &ownership, ..case };
                let refused = Some(LastWrite { action, outcome: WriteOutcome::Refused });
                let second = call_policies(|| self.pass.judge.judge(case, tolerated, dry_run, refused)).await?.action;
                if second.name() == action || second.body().is_none() {
                    return Err(refusal.into());
                }
                action = second.name();
                writer.write(&second, live).await?
            }
            written => written?,
        };
        let last_write = written.as_ref().map(|raw| {
            let is_same = live.is_some_and(|live| live["metadata"]["resourceVersion"] == raw.resource_version());
            LastWrite { action, outcome: if is_same { WriteOutcome::Unchanged } else { WriteOutcome::Written } }
        });
        let written = written.or(prepared);
        let Some(judged) = foreign else { return Ok((written, last_write)) };
        let latest = written.as_ref().map(|raw| raw.to_value(self.resource)).transpose()?;
        let claimed = writer.claim(latest.as_ref().unwrap_or(judged), case.ownership).await?;
        self.pass.publish(EventType::Normal, "Adopted", &format!("took over {id}")).await;
        Ok((claimed.or(written), last_write))
    }

    /// Reports fields that were the member's and are about to be overwritten. If a change of policy is the cause, the
    /// write waits until the time returned, so that status shows them too.
    async fn withdrawal(&mut self, case: Case<'_>, judgement: &Judgement) -> Option<(Instant, String)> {
        let grace = self.pass.grace_until.filter(|until| Instant::now() < *until);
        let was_tolerated = |path: &&str| match &self.memory.tolerated {
            Some(paths) => paths.iter().any(|tolerated| pointer::is_within(path, tolerated)),
            // After a restart, any difference may be one that the earlier policies allowed.
            None => grace.is_some(),
        };
        let paths: Vec<&str> = judgement
            .differences
            .iter()
            .map(|difference| difference.path.as_str())
            .filter(was_tolerated)
            .take(5)
            .collect();
        if paths.is_empty() || !case.ownership.ours {
            return None;
        }
        let message = format!(
            "{} of {} is no longer left to the member, and will be overwritten",
            paths.join(", "),
            case.wanted.id
        );
        if grace.is_none() {
            self.pass.publish(EventType::Warning, "ToleranceWithdrawn", &message).await;
        }
        Some((grace?, message))
    }
}
