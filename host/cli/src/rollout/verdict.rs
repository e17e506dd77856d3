//! What a placement's status means for someone who waits for its rollout.

use leeway_api::condition::{self, Condition};
use leeway_api::placement::Placement;
use leeway_api::progress::{self, Phase};

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Waiting(String),
    Ready(String),
    Failed(String),
}

/// `wanted` is the revision that must be ready; with none, whichever is the latest. The hub has answered the caller's
/// refresh, so this status is newer than the call.
pub fn of(placement: &Placement, wanted: Option<i64>) -> Verdict {
    let conditions = &placement.status.conditions;
    let current = |kind: &str| {
        condition::find(conditions, kind).filter(|it| it.observed_generation == placement.metadata.generation)
    };
    if placement.metadata.deletion_timestamp.is_some() {
        return Verdict::Failed("the placement is being deleted".into());
    }
    let Some((progressing, phase)) = current(progress::PROGRESSING).zip(Phase::of(conditions)) else {
        return match current(&format!("{}Scheduled", placement.id().kind())) {
            Some(scheduled) if scheduled.status == "False" => Verdict::Failed(scheduled.message.clone()),
            Some(scheduled) => Verdict::Waiting(scheduled.message.clone()),
            None => Verdict::Waiting("the hub has not reported on the placement as it is now".into()),
        };
    };
    let (said, revision) = (progressing.message.clone(), progress::revision_of(progressing));
    let rollback = condition::find(conditions, progress::ROLLED_BACK);
    if let Some(refused) = rollback.filter(|it| it.status == "False") {
        return Verdict::Failed(refused.message.clone());
    }
    if let Some((wanted, latest)) = wanted.zip(latest_at_refresh(placement)).filter(|(wanted, latest)| wanted > latest)
    {
        return Verdict::Failed(format!("there is no revision {wanted}; the latest is {latest}"));
    }
    let is_unreleased = matches!(phase, Phase::Waiting | Phase::Paused);
    if is_unreleased && wanted.is_some() && wanted == progress::ready_meanwhile(progressing) {
        return Verdict::Ready(said);
    }
    let is_wanted = match wanted {
        Some(_) => revision == wanted,
        None => rollback.is_none() || phase == Phase::Complete,
    };
    match (phase, rollback) {
        (Phase::Complete | Phase::RolledBack, _) if is_wanted => Verdict::Ready(said),
        (Phase::Failed, _) if is_wanted => Verdict::Failed(said),
        _ if is_wanted => Verdict::Waiting(said),
        (_, Some(rollback)) => during_rollback(progressing, phase, rollback, wanted),
        (_, None) => of_another_revision(progressing, phase, wanted.unwrap_or_default()),
    }
}

pub fn latest_at_refresh(placement: &Placement) -> Option<i64> {
    progress::revision_of(condition::find(&placement.status.conditions, progress::REFRESHED)?)
}

/// Status speaks of another revision than the wanted one, since that is rolled back or the rollback has yet to begin.
fn during_rollback(progressing: &Condition, phase: Phase, rollback: &Condition, wanted: Option<i64>) -> Verdict {
    let said = progressing.message.clone();
    let is_automatic = rollback.reason == progress::AUTO_ROLLBACK;
    let failed = progress::revision_of(rollback).filter(|_| is_automatic);
    let is_about_to_begin = failed.is_some() && progress::revision_of(progressing) >= failed;
    if is_about_to_begin && wanted.is_some() && wanted < failed {
        return Verdict::Waiting(said);
    }
    // Whoever has undone a release wants to see that through.
    if !is_automatic && phase == Phase::RollingOut {
        return Verdict::Waiting(said);
    }
    Verdict::Failed(format!("the placement is rolled back: {}", rollback.message))
}

fn of_another_revision(progressing: &Condition, phase: Phase, wanted: i64) -> Verdict {
    let said = progressing.message.clone();
    if progress::revision_of(progressing) > Some(wanted) {
        Verdict::Failed(format!("revision {wanted} has been replaced: {said}"))
    } else if phase == Phase::Complete {
        Verdict::Failed(format!("there is no revision {wanted}: {said}"))
    } else {
        // A run of an earlier revision is still under way.
        Verdict::Waiting(said)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// Each condition is `TYPE STATUS REASON MESSAGE`.
    fn verdict(conditions: &[&str], wanted: Option<i64>) -> &'static str {
        let conditions = conditions.iter().map(|text| {
            let [kind, status, reason, message] = text.splitn(4, ' ').collect::<Vec<_>>()[..] else { panic!("{text}") };
            let generation = if reason == "Old" { 1 } else { 2 };
            let reason = reason.replace("Old", "Complete");
            json!({"type": kind, "status": status, "reason": reason, "message": message, "observedGeneration": generation,
                "lastTransitionTime": "2030-01-01T00:00:00Z"})
        });
        let status = json!({"conditions": conditions.collect::<Vec<_>>()});
        let placement =
            json!({"metadata": {"name": "shop", "generation": 2}, "spec": {"resourceSelectors": []}, "status": status});
        match of(&serde_json::from_value(placement).unwrap(), wanted) {
            Verdict::Waiting(_) => "waiting",
            Verdict::Ready(_) => "ready",
            Verdict::Failed(_) => "failed",
        }
    }

    #[test]
    fn only_the_revision_that_was_asked_about_can_pass() {
        let complete = ["Progressing False Complete revision 3 is ready"];
        let all = [Some(2), Some(3), Some(4), None].map(|wanted| verdict(&complete, wanted));
        assert_eq!(all, ["failed", "ready", "failed", "ready"]);
        let unreleased = ["Progressing False Waiting revision 3 waits; every cluster is ready on revision 2"];
        let all = [Some(1), Some(2), Some(3), None].map(|wanted| verdict(&unreleased, wanted));
        assert_eq!(all, ["failed", "ready", "waiting", "waiting"]);
        assert_eq!(verdict(&["Progressing False Old revision 3 is ready"], Some(3)), "waiting");
        assert_eq!(verdict(&["Progressing False Failed revision 2 failed"], Some(3)), "waiting");
        assert_eq!(verdict(&["Progressing False Failed revision 3 failed"], Some(3)), "failed");
        assert_eq!(verdict(&["Progressing False WaitingForApproval revision 3 waits"], Some(3)), "waiting");
        assert_eq!(verdict(&["ClusterResourcePlacementScheduled False InvalidPlacement wrong"], None), "failed");
    }

    #[test]
    fn a_rollback_passes_only_for_someone_who_names_its_revision() {
        let (undone, automatic) =
            ("RolledBack True Undone revision 1 is", "RolledBack True AutoRollback revision 2 failed");
        let (going, done) = ("Progressing True RollingOut revision 1 is", "Progressing False RolledBack revision 1 is");
        for (conditions, expected) in [
            ([going, undone], ["waiting", "waiting", "waiting"]),
            ([done, undone], ["ready", "failed", "failed"]),
            (["Progressing False Failed revision 2 failed", automatic], ["waiting", "failed", "failed"]),
            ([going, automatic], ["waiting", "failed", "failed"]),
            ([done, automatic], ["ready", "failed", "failed"]),
            (
                ["Progressing False Stalled revision 1 is not kept", "RolledBack False RollbackRefused no"],
                ["failed"; 3],
            ),
        ] {
            assert_eq!([Some(1), Some(2), None].map(|wanted| verdict(&conditions, wanted)), expected, "{conditions:?}");
        }
    }
}
