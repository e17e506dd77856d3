//! What the hub's objects say about the fleet. `leeway status` and the hub's metrics both read it, so that they agree.

mod cause;
pub mod gauges;
mod member;
mod placement;
#[cfg(test)]
mod tests;

use kube::api::ObjectMeta;
use leeway_api::condition::{self, Condition};
use leeway_api::policy::WasmPolicy;
use leeway_api::work::{WorkStatus, conditions};

pub use cause::{Cause, Severity};
pub use member::{MemberHealth, MemberState};
pub use placement::{PlacementSummary, RolloutSummary, is_cluster_ready};

/// Whether the member has done all that the present version of a Work asks.
pub fn is_work_ready(metadata: &ObjectMeta, status: &WorkStatus) -> bool {
    status.conditions.iter().any(|it| is_last_stage(it) && it.observed_generation == metadata.generation)
}

/// Why the member holds a removal for this Work.
pub fn removal_held_by_member(status: &WorkStatus) -> Option<&str> {
    holding(&status.conditions, conditions::REMOVAL_HELD)
}

/// A policy's `Ready` condition, unless it speaks of an earlier spec.
pub fn policy_readiness(policy: &WasmPolicy) -> Option<&Condition> {
    let ready = condition::find(&policy.status.as_ref()?.conditions, "Ready")?;
    (ready.observed_generation == policy.metadata.generation).then_some(ready)
}

/// Whether this condition of a Work or a cluster says that nothing is left to do.
fn is_last_stage(condition: &Condition) -> bool {
    [conditions::AVAILABLE, conditions::DIFF_REPORTED].contains(&condition.type_.as_str()) && condition.status == "True"
}

/// The message of a condition that is True.
fn holding<'a>(conditions: &'a [Condition], kind: &str) -> Option<&'a str> {
    condition::find(conditions, kind).filter(|it| it.status == "True").map(|it| it.message.as_str())
}
