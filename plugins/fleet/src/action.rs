//! The `drift` hook: KubeFleet's decision table for an object that is absent or ours.

use leeway_sdk::drift::{Action, Decision, Difference, DryRun, Outcome, Request};
use leeway_sdk::prelude::*;
use leeway_sdk::{ApplyType, WhenToApply, object, pointer};

use crate::version::{self, Version};
use crate::{Fleet, compare, fallback};

/// The stock agent's, so that swapping agents causes no conflict.
pub const FIELD_MANAGER: &str = "work-api-agent";

impl Drift for Fleet {
    fn drift(&self, request: &Request) -> Result<drift::Answer> {
        let differences = match &request.live {
            Some(live) => compare::differences(request, live),
            None if request.completed => Vec::new(),
            None => vec![Difference::missing_object()],
        };
        let (action, reason) = choose(request, &differences);
        let mut answer = drift::Answer::from(drift::Verdict::Decide(Decision { differences, action }));
        answer.reasons.extend(reason.map(String::from));
        Ok(answer)
    }
}

fn choose(request: &Request, differences: &[Difference]) -> (Action, Option<&'static str>) {
    if request.strategy.apply_type == ApplyType::ReportDiff {
        return (Action::None, None);
    }
    let Some(live) = &request.live else {
        return match request.completed {
            true => (Action::None, Some("the Job has finished, and runs again only when its manifest changes")),
            false => (write(request), None),
        };
    };
    let version = version::of(live, request);
    if request.strategy.when_to_apply == WhenToApply::IfNotDrifted
        && request.ours
        && version != Version::Other
        && !differences.is_empty()
    {
        let degraded = matches!(request.dry_run, Some(DryRun::Refused(_)));
        let reason = if degraded { "FoundDriftsInDegradedMode" } else { "FoundDrifts" };
        return (Action::Hold(reason.into()), Some("it has drifted, and whenToApply is IfNotDrifted"));
    }
    if let Some(problem) = ownership_problem(request, live) {
        return (Action::Hold("ManifestApplyFailed".into()), Some(problem));
    }
    match version == Version::Same && differences.is_empty() {
        true => (Action::None, None),
        false => (write(request), None),
    }
}

/// The owners of an object that is not ours are `takeover`'s concern.
fn ownership_problem(request: &Request, live: &Value) -> Option<&'static str> {
    let owners = live["metadata"]["ownerReferences"].as_array().filter(|_| request.ours)?;
    let is_placement = |owner: &&Value| object::is(owner, "placement.kubernetes-fleet.io", "AppliedWork");
    let placements = owners.iter().filter(is_placement).count();
    if placements > 1 {
        Some("another placement owns it too")
    } else if owners.len() > placements && !request.strategy.allow_co_ownership {
        Some("it has another owner, and allowCoOwnership is false")
    } else {
        None
    }
}

fn write(request: &Request) -> Action {
    let mut body = compare::with_string_data_folded(request.desired()).unwrap_or_else(|| request.desired().clone());
    if object::is_aggregated_role(&body) {
        pointer::remove(&mut body, "/rules");
    }
    version::stamp(&mut body, request);

    let client_side = request.strategy.apply_type == ApplyType::ClientSideApply;
    let apply_is_refused = matches!(request.dry_run, Some(DryRun::Refused(_)))
        || request.last_write.as_ref().is_some_and(|write| write.outcome == Outcome::Refused);
    match &request.live {
        None if client_side && apply_is_refused => Action::Create(body),
        Some(live) if client_side && apply_is_refused => Action::MergePatch(fallback::merge_patch(&body, live)),
        live => {
            let force = client_side || request.strategy.force() || !live.as_ref().is_some_and(has_other_managers);
            Action::Apply { body, field_manager: FIELD_MANAGER.into(), force }
        }
    }
}

fn has_other_managers(live: &Value) -> bool {
    let mut entries = live["metadata"]["managedFields"].as_array().into_iter().flatten();
    entries.any(|entry| entry["manager"] != FIELD_MANAGER && entry["manager"] != "before-first-apply")
}
