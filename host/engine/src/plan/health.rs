//! How the version that a cluster has is doing, as far as a rollout is concerned.

use jiff::{SignedDuration, Timestamp};
use leeway_api::condition::{self, Condition, Truth};
use leeway_api::drift;
use leeway_api::schedule::Target;
use leeway_api::work::{ManifestCondition, NOT_TAKEN_OVER, SECRET_NOT_OPENED, conditions, failed};

use super::context::{ClusterView, Context};
use crate::rollout::Health;
use crate::work::WorkView;
use crate::{Member, summary};

/// Times are in whole seconds, and those of one report may straddle two.
const SAME_REPORT: SignedDuration = SignedDuration::from_millis(1500);

/// Whether something newer than a cluster's Works is waiting for it.
#[derive(Clone, Copy, PartialEq)]
pub enum Version {
    Current,
    Outdated,
}

/// A Work's condition, if the agent reached it on the current spec and under the current policies.
pub fn reported<'a>(member: &Member, work: &'a WorkView, kind: &str) -> Option<&'a Condition> {
    let ran_policies =
        work.current(conditions::POLICIES_APPLIED).is_some_and(|it| it.message == work.orders.policies.description);
    work.current(kind).filter(|_| ran_policies || !member.enforces())
}

pub fn is_untrackable(available: &Condition) -> bool {
    matches!(available.reason.as_str(), "WorkNotTrackable" | "SomeManifestsAreNotAvailabilityTrackable")
}

pub fn of_cluster(context: &Context, cluster: ClusterView, target: Option<&Target>, version: Version) -> Health {
    let member = cluster.member;
    let reports: Vec<Option<Health>> = reports(context, cluster, target).map(|report| report.health()).collect();
    if member.is_away(context.now) {
        // The hub's own agent does not try a new version on a member that is away. A silent agent may have tried it.
        let was_not_tried = member.kubeconfig_secret().is_some() && reports.iter().all(Option::is_none);
        // A cluster that went away on a version which never came up may have been cut off by it, and keeps counting.
        let was_well = reports.iter().all(|health| matches!(health, Some(Health::Ready | Health::Pending)));
        let is_left_out = was_not_tried || (version == Version::Outdated && was_well);
        return if is_left_out { Health::Away } else { Health::Pending };
    }
    // With no Work, nothing will ever be reported, and the objects may still be there.
    reports.into_iter().map(|health| health.unwrap_or(Health::Pending)).min().unwrap_or(Health::Degraded)
}

/// What keeps a cluster from being ready, in its agent's words.
#[derive(Clone, Debug)]
pub struct Problem {
    pub message: String,
    /// Whether waiting will not mend it.
    pub is_failure: bool,
}

/// The cluster's first failure, or else its first other problem.
pub fn problem(context: &Context, cluster: ClusterView, target: &Target) -> Option<Problem> {
    let problems = reports(context, cluster, Some(target)).filter_map(|report| report.problem());
    problems.min_by_key(|problem| !problem.is_failure)
}

/// What a cluster with no problem is waiting for.
pub fn awaited(cluster: ClusterView) -> &'static str {
    let mut said = cluster.live_works().filter_map(|work| reported(cluster.member, work, conditions::AVAILABLE));
    if said.any(is_untrackable) {
        "it has objects whose health is not known, and waits for unavailablePeriodSeconds"
    } else {
        "it is not ready yet"
    }
}

/// Whether it has applied an object whose health is not known, less than `unavailablePeriodSeconds` ago.
pub fn is_in_untracked_period(context: &Context, cluster: ClusterView, target: &Target) -> bool {
    reports(context, cluster, Some(target)).any(|report| {
        let available = reported(cluster.member, report.work, conditions::AVAILABLE);
        available.is_some_and(|it| is_untrackable(it) && report.after_period(it) == Health::Pending)
    })
}

/// Why some object was not applied, if one was not.
pub fn unapplied(cluster: ClusterView) -> Option<String> {
    let mut said = cluster.live_works().filter_map(|work| reported(cluster.member, work, conditions::APPLIED));
    said.find(|it| condition::truth(it) == Truth::False).map(|it| it.message.clone())
}

/// What a hold keeps from happening on the cluster, if anything.
pub fn held(context: &Context, cluster: ClusterView) -> Option<String> {
    let mut works = cluster.live_works().filter(|work| reported(cluster.member, work, conditions::APPLIED).is_some());
    works.find_map(|work| held_in(work, context.now))
}

fn held_in(work: &WorkView, now: Timestamp) -> Option<String> {
    let mut manifests = work.status.manifest_conditions.iter();
    let object = manifests.find_map(|it| Some(format!("{}: {}", it.identifier.id(), held_by_user(it)?.message)));
    let has_hold = work.orders.drift_requests.iter().any(|request| request.holds_at(now));
    let removal = || summary::removal_held_by_member(&work.status).filter(|_| has_hold).map(String::from);
    object.or_else(removal)
}

/// When the last of its Works became available, by the member's clock.
pub fn ready_since(cluster: ClusterView) -> Option<Timestamp> {
    let said = cluster.live_works().filter_map(|work| reported(cluster.member, work, conditions::AVAILABLE));
    said.map(|available| available.last_transition_time.0).max()
}

/// What an agent says of one Work.
struct Report<'a> {
    context: &'a Context<'a>,
    member: &'a Member,
    work: &'a WorkView,
    /// When the cluster got its target.
    since: Timestamp,
    is_rollback: bool,
}

fn reports<'a>(
    context: &'a Context,
    cluster: ClusterView<'a>,
    target: Option<&Target>,
) -> impl Iterator<Item = Report<'a>> {
    let since = target.map_or(Timestamp::UNIX_EPOCH, |target| target.since.0);
    let is_rollback = target.is_some_and(|target| target.is_rollback);
    cluster.live_works().map(move |work| Report { context, member: cluster.member, work, since, is_rollback })
}

impl Report<'_> {
    /// None if the agent has not reported on this version.
    fn health(&self) -> Option<Health> {
        let said = |kind| reported(self.member, self.work, kind);
        if self.work.strategy.only_reports() {
            return Some(match condition::truth(said(conditions::DIFF_REPORTED)?) {
                Truth::True => Health::Ready,
                Truth::False => Health::Degraded,
                Truth::Unknown => Health::Pending,
            });
        }
        let applied = said(conditions::APPLIED)?;
        let available = said(conditions::AVAILABLE);
        let health = match (condition::truth(applied), available.map(|it| (it, condition::truth(it)))) {
            (Truth::False, _) => self.when_not_applied(applied),
            (_, Some((available, Truth::False))) => self.when_unavailable(available),
            (Truth::True, Some((available, Truth::True))) if is_untrackable(available) => self.after_period(available),
            (Truth::True, Some((_, Truth::True))) => Health::Ready,
            _ => Health::Pending,
        };
        // A hot-fix on the canary must not let the revision that needed it pass. A rollback has nothing to prove.
        let is_held = !self.is_rollback && held_in(self.work, self.context.now).is_some();
        Some(if is_held && health != Health::Failing { Health::Degraded } else { health })
    }

    /// Such a Work has no `Available` condition, so its manifests' own conditions decide.
    fn when_not_applied(&self, applied: &Condition) -> Health {
        let manifests = &self.work.status.manifest_conditions;
        if let Some(unavailable) = manifests.iter().find_map(|manifest| failure_of(manifest, conditions::AVAILABLE)) {
            return self.when_unavailable(unavailable);
        }
        if self.is_rest_left_to_member() {
            // Whether those objects are available is not tracked.
            self.after_period(self.first_report().unwrap_or(applied))
        } else {
            Health::Degraded
        }
    }

    /// Whether each object that was not applied was left as it is by choice.
    fn is_rest_left_to_member(&self) -> bool {
        self.is_each_unapplied(|manifest| self.is_left(manifest))
    }

    /// Whether all that is wrong is a key. That is no fault of the version, and the hub is about to mend it.
    fn waits_for_resealing(&self) -> bool {
        let is_unopened = |it| failure_of(it, conditions::APPLIED).is_some_and(|said| said.reason == SECRET_NOT_OPENED);
        self.is_each_unapplied(|manifest| is_unopened(manifest) || self.is_left(manifest))
    }

    fn is_left(&self, manifest: &ManifestCondition) -> bool {
        is_left_to_member(manifest) || (self.is_rollback && holds_data(manifest))
    }

    fn is_each_unapplied<'b>(&'b self, fits: impl Fn(&'b ManifestCondition) -> bool) -> bool {
        let manifests = self.work.status.manifest_conditions.iter();
        let mut unapplied = manifests.filter(|it| failure_of(it, conditions::APPLIED).is_some()).peekable();
        let is_whole = condition::find(&self.work.status.conditions, conditions::STATUS_TRIMMED).is_none();
        is_whole && unapplied.peek().is_some() && unapplied.all(fits)
    }

    fn problem(&self) -> Option<Problem> {
        let denied = |kind| reported(self.member, self.work, kind).filter(|it| condition::truth(it) == Truth::False);
        let Some(unapplied) = denied(conditions::APPLIED).or_else(|| denied(conditions::DIFF_REPORTED)) else {
            return denied(conditions::AVAILABLE).map(|it| self.unavailable(it, it.message.clone()));
        };
        if !self.is_rest_left_to_member() {
            // A write can be refused for a while, as until an operator's webhook is up.
            let is_failure =
                !self.waits_for_resealing() && self.has_period_passed(unapplied.last_transition_time.0.max(self.since));
            return Some(Problem { message: unapplied.message.clone(), is_failure });
        }
        let problems = self.work.status.manifest_conditions.iter().filter_map(|manifest| {
            let unavailable = failure_of(manifest, conditions::AVAILABLE)?;
            Some(self.unavailable(unavailable, format!("{}: {}", manifest.identifier.id(), unavailable.message)))
        });
        problems.min_by_key(|problem| !problem.is_failure)
    }

    /// Many kinds never say that they have failed, so each has a deadline too.
    fn unavailable(&self, said: &Condition, message: String) -> Problem {
        let deadline = self.context.controls.progress_deadline;
        if [failed::WORK, failed::MANIFEST].contains(&said.reason.as_str()) {
            // An object that failed under an earlier revision needs time to be mended, as by a Secret that it lacked.
            Problem { message, is_failure: self.has_new_failure() || self.has_period_passed(self.since) }
        } else if self.context.has_elapsed(deadline, said.last_transition_time.0.max(self.since)) {
            Problem { message: format!("{message} (not ready within {deadline:#})"), is_failure: true }
        } else {
            Problem { message, is_failure: false }
        }
    }

    /// Whether some failed object was still available when the cluster got its target.
    fn has_new_failure(&self) -> bool {
        let manifests = self.work.status.manifest_conditions.iter();
        let mut unavailable = manifests.filter_map(|manifest| failure_of(manifest, conditions::AVAILABLE));
        unavailable.any(|it| it.reason == failed::MANIFEST && it.last_transition_time.0 >= self.since)
    }

    /// A failing cluster gets the next version outside the budget. So that a halted rollout does not spread to each
    /// cluster that scales up or drains a node, a failure that began after the version had worked has to last first.
    fn when_unavailable(&self, failure: &Condition) -> Health {
        let failed_at = failure.last_transition_time.0;
        let is_relapse = self
            .first_report()
            .is_some_and(|first| failed_at.duration_since(first.last_transition_time.0) > SAME_REPORT);
        if is_relapse && !self.has_period_passed(failed_at) { Health::Pending } else { Health::Failing }
    }

    /// What cannot be tracked counts as ready once `unavailablePeriodSeconds` have passed.
    fn after_period(&self, said: &Condition) -> Health {
        // A stock agent keeps a condition's time from one version to the next.
        let since = said.last_transition_time.0.max(self.since);
        if self.has_period_passed(since) { Health::Ready } else { Health::Pending }
    }

    /// A condition whose time is that of the first report on this version. A stock agent has none.
    fn first_report(&self) -> Option<&Condition> {
        self.work.current(conditions::POLICIES_APPLIED).filter(|_| self.member.enforces())
    }

    fn has_period_passed(&self, since: Timestamp) -> bool {
        let period = SignedDuration::from_secs(self.context.rolling.unavailable_period_seconds);
        !period.is_positive() || self.context.has_elapsed(period, since)
    }
}

fn failure_of<'a>(manifest: &'a ManifestCondition, kind: &str) -> Option<&'a Condition> {
    condition::find(&manifest.conditions, kind).filter(|it| condition::truth(it) == Truth::False)
}

fn held_by_user(manifest: &ManifestCondition) -> Option<&Condition> {
    failure_of(manifest, conditions::APPLIED).filter(|it| it.reason == drift::HELD)
}

/// Whether a user or a policy chose to leave the member's object as it is, as with held drift. That is no failure of the version.
fn is_left_to_member(manifest: &ManifestCondition) -> bool {
    let is_not_taken_over = failure_of(manifest, conditions::APPLIED).is_some_and(|it| it.reason == NOT_TAKEN_OVER);
    manifest.drift_details.is_some()
        || manifest.diff_details.is_some()
        || is_not_taken_over
        || held_by_user(manifest).is_some()
}

/// Some changes to such an object go one way only, as when a claim grows. The rest of a rollback must still reach every
/// cluster.
fn holds_data(manifest: &ManifestCondition) -> bool {
    let kind = manifest.identifier.id().kind;
    kind.is_storage() || kind.is_stateful_set() || kind.is_container()
}
