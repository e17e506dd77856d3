//! How the version that a cluster has is doing, as far as a rollout is concerned.

use std::time::Duration;

use jiff::Timestamp;
use leeway_api::condition::{self, Condition, Truth};
use leeway_api::work::conditions;
use leeway_engine::policy::describe_enforced;
use leeway_engine::rollout::Health;

use super::{Memory, Pass, Site};
use crate::hub::members::Member;
use crate::work::WorkView;

/// A Work's condition, if the agent reached it on the current spec and under the current policies.
pub fn reported<'a>(member: &Member, work: &'a WorkView, kind: &str) -> Option<&'a Condition> {
    let ran_them =
        |said: &Condition| work.policies().is_ok_and(|policies| said.message == describe_enforced(&policies));
    work.current(kind)
        .filter(|_| !member.enforces() || work.current(conditions::POLICIES_APPLIED).is_some_and(ran_them))
}

pub fn is_untrackable(available: &Condition) -> bool {
    matches!(available.reason.as_str(), "WorkNotTrackable" | "SomeManifestsAreNotAvailabilityTrackable")
}

fn age(condition: &Condition) -> Duration {
    Timestamp::now().duration_since(condition.last_transition_time.0).try_into().unwrap_or_default()
}

impl Pass<'_> {
    pub(super) fn health(&self, site: Site, is_outdated: bool, memory: &Memory) -> Health {
        let member = site.member;
        let of_works: Vec<Option<Health>> =
            site.standing_works().map(|work| self.health_of(member, work, memory)).collect();
        // The hub's own agent does not try a new version on a member that is away. A silent agent may have tried it.
        let was_not_tried = member.kubeconfig_secret().is_some() && of_works.iter().all(Option::is_none);
        if member.is_away() {
            // One that went away on a version that never came up may have been cut off by it, and keeps counting.
            let was_well = of_works.iter().all(|health| matches!(health, Some(Health::Ready | Health::Pending)));
            if was_not_tried || (is_outdated && was_well) { Health::Away } else { Health::Pending }
        } else if of_works.contains(&Some(Health::Failing)) {
            Health::Failing
        } else if !of_works.is_empty() && of_works.iter().all(|health| *health == Some(Health::Ready)) {
            Health::Ready
        } else {
            Health::Pending
        }
    }

    /// None if the agent has not reported on it.
    fn health_of(&self, member: &Member, work: &WorkView, memory: &Memory) -> Option<Health> {
        let first = reported(
            member,
            work,
            if work.strategy.only_reports() { conditions::DIFF_REPORTED } else { conditions::APPLIED },
        )?;
        let last =
            if work.strategy.only_reports() { Some(first) } else { reported(member, work, conditions::AVAILABLE) };
        Some(match (condition::truth(first), last.map(|last| (last, condition::truth(last)))) {
            (Truth::False, _) => self.health_after(first, work.current(conditions::POLICIES_APPLIED)),
            (_, Some((last, Truth::False))) => self.health_after(last, Some(first).filter(|_| member.enforces())),
            (Truth::True, Some((last, Truth::True))) if self.has_waited(work, last, memory) => Health::Ready,
            _ => Health::Pending,
        })
    }

    /// A failing cluster gets the next version outside the budget. So that a halted rollout does not spread to each
    /// cluster that scales up or drains a node, a `failure` that came after the `stage_before` has to last first.
    fn health_after(&self, failure: &Condition, stage_before: Option<&Condition>) -> Health {
        // Times are in whole seconds, and those of one report may straddle two.
        let is_relapse = stage_before.is_some_and(|before| age(before) > age(failure) + Duration::from_millis(1500));
        if !is_relapse || self.has_period_passed(age(failure)) { Health::Failing } else { Health::Pending }
    }

    /// What cannot be tracked counts as ready once `unavailablePeriodSeconds` have passed.
    fn has_waited(&self, work: &WorkView, available: &Condition, memory: &Memory) -> bool {
        if !is_untrackable(available) {
            return true;
        }
        // A stock agent keeps the transition time from one version to the next.
        let since_written = memory.last_write(work).at.map_or(Duration::MAX, |at| at.elapsed());
        self.has_period_passed(age(available).min(since_written))
    }

    /// If not, the placement is looked at again when it has.
    fn has_period_passed(&self, elapsed: Duration) -> bool {
        let period = self.placement.spec.strategy().rolling_update.unwrap_or_default().unavailable_period_seconds;
        let left = Duration::from_secs(period.unsigned_abs()).saturating_sub(elapsed);
        if !left.is_zero() {
            self.look_again(left.min(Duration::from_secs(3600)));
        }
        left.is_zero()
    }
}
