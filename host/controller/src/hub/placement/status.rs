//! A placement's status, in KubeFleet's stages.

use std::collections::BTreeSet;

use leeway_api::condition::{self, Condition, Truth};
use leeway_api::placement::{self, ClusterStatus, PlacementStatus, ResourceIdentifier};
use leeway_api::work::conditions;
use leeway_engine::pick::Picked;
use leeway_engine::policy::Version;
use leeway_engine::removal::guard::{Held, first_few};

use super::plan::{Plan, Step};
use super::renders::Renders;
use super::{LOOK_AGAIN, Pass, Site, trim};
use crate::hub::sources::Selection;
use crate::hub::works::ByCluster;
use crate::server::{Error, events};

/// Each stage after `Scheduled`, with the placement's reasons when it is True, False and Unknown.
const STAGES: [(&str, [&str; 3]); 6] = [
    ("RolloutStarted", ["RolloutStarted", "RolloutNotStartedYet", "RolloutStartedUnknown"]),
    ("Overridden", ["OverriddenSucceeded", "OverriddenFailed", "OverriddenPending"]),
    ("WorkSynchronized", ["WorkSynchronized", "WorkNotSynchronizedYet", "WorkSynchronizedUnknown"]),
    ("Applied", ["ApplySucceeded", "ApplyFailed", "ApplyPending"]),
    ("Available", ["ResourceAvailable", "ResourceNotAvailableYet", "ResourceAvailableUnknown"]),
    ("DiffReported", ["DiffReportingCompleted", "DiffReportingIncompleteOrFailed", "DiffReportingPending"]),
];

impl Pass<'_> {
    pub(super) async fn report(
        &self,
        selection: &Selection,
        picked: &Picked,
        plans: &[Plan<'_>],
        renders: &Renders,
        works: &ByCluster,
    ) -> Result<(), Error> {
        let mut clusters: Vec<ClusterStatus> =
            plans.iter().filter(|plan| plan.is_picked).map(|plan| self.of_cluster(plan, renders, works)).collect();
        let (is_fulfilled, count) = (picked.clusters.len() >= picked.target, picked.clusters.len());
        let reason = if is_fulfilled { "SchedulingPolicyFulfilled" } else { "SchedulingPolicyUnfulfilled" };
        let mut conditions = vec![self.stage(
            "Scheduled",
            is_fulfilled,
            reason,
            &format!("picked {count} of {} clusters", picked.target),
        )];
        conditions.extend(self.over_clusters(&clusters));
        conditions.extend(self.removal_held(plans));
        conditions.extend(self.removing(plans));
        conditions.extend(self.notices(selection, plans));
        conditions.extend(self.warnings());

        for name in &self.placed_by.policy.cluster_names {
            if clusters.iter().all(|cluster| cluster.cluster_name != *name) {
                let failed =
                    self.condition("Scheduled", false, "ScheduleFailed", "no such member has joined and is alive");
                clusters.push(ClusterStatus {
                    cluster_name: name.clone(),
                    conditions: vec![failed],
                    ..ClusterStatus::default()
                });
            }
        }
        let selected = selection.objects.iter().map(|object| {
            let (id, version) = (object.id().clone(), object.version().to_owned());
            ResourceIdentifier {
                group: id.kind.group,
                version,
                kind: id.kind.name,
                namespace: id.namespace,
                name: id.name,
                envelope: None,
            }
        });
        let mut status = PlacementStatus {
            conditions,
            selected_resources: selected.collect(),
            placement_statuses: clusters,
            observed_resource_index: None,
        };
        let left_out = trim::fit(&mut status);
        status.conditions.extend(left_out.map(|what| self.condition("StatusTrimmed", true, "Oversized", &what)));
        self.write_status(status).await
    }

    /// With no reason, the hub does not know yet. Every cluster keeps what it has.
    pub(super) async fn report_unscheduled(&self, reason: Option<&str>, problem: &str) -> Result<(), Error> {
        self.look_again(LOOK_AGAIN);
        if reason.is_some() {
            self.hub.warnings.note_invalid(&self.hub.waker, self.id);
        }
        let truth = if reason.is_some() { Truth::False } else { Truth::Unknown };
        let conditions = vec![self.stage("Scheduled", truth, reason.unwrap_or("SchedulePending"), problem)];
        self.write_status(PlacementStatus { conditions, ..self.placement.status.clone() }).await
    }

    pub(super) async fn report_deletion(
        &self,
        awaited: &[Site<'_>],
        held_by_policy: Option<String>,
    ) -> Result<(), Error> {
        let names = first_few(awaited.iter().map(|site| site.member.name()));
        let object = awaited.iter().find_map(|site| awaited_by_applier(*site)).map(|what| format!("; on {what}"));
        let message = format!("waiting for {} clusters: {names}{}", awaited.len(), object.unwrap_or_default());
        let held = held_by_policy.or_else(|| awaited.iter().find_map(|site| held_by_applier(*site)));
        let mut conditions = vec![self.condition("Deleting", true, "WaitingForClusters", &message)];
        conditions.extend(held.map(|why| self.condition(conditions::REMOVAL_HELD, true, "RemovalHeld", &why)));
        self.write_status(PlacementStatus { conditions, ..self.placement.status.clone() }).await
    }

    async fn write_status(&self, mut status: PlacementStatus) -> Result<(), Error> {
        let (earlier, placements) = (&self.placement.status, self.hub.placements_like(self.id));
        condition::keep_times(&mut status.conditions, &earlier.conditions);
        let by_name: std::collections::HashMap<_, _> =
            earlier.placement_statuses.iter().map(|it| (&it.cluster_name, &it.conditions)).collect();
        for cluster in &mut status.placement_statuses {
            condition::keep_times(&mut cluster.conditions, by_name.get(&cluster.cluster_name).map_or(&[], |it| it));
        }
        if status == *earlier {
            return Ok(());
        }
        placements.observe(
            &self.endpoint().set_status(self.placement.metadata.uid.as_deref().unwrap_or_default(), &status).await?,
        );
        let is_trouble = |it: &&Condition| {
            matches!(
                it.reason.as_str(),
                "InvalidPlacement"
                    | "InvalidResourceSelectors"
                    | "OverriddenFailed"
                    | "WorkNotSynchronizedYet"
                    | "ApplyFailed"
                    | "RemovalHeld"
            )
        };
        for news in status.conditions.iter().filter(is_trouble) {
            if condition::find(&earlier.conditions, &news.type_).is_none_or(|old| old.reason != news.reason) {
                events::publish(
                    &self.hub.api,
                    placements.resource(),
                    &self.placement.metadata,
                    events::EventType::Warning,
                    &news.reason,
                    &news.message,
                )
                .await;
            }
        }
        Ok(())
    }

    pub(super) fn condition(&self, kind: &str, truth: impl Into<Truth>, reason: &str, message: &str) -> Condition {
        condition::new(kind, truth, reason, message, self.placement.metadata.generation)
    }

    /// The placement's own condition for a stage has its kind in front.
    fn stage(&self, stage: &str, truth: impl Into<Truth>, reason: &str, message: &str) -> Condition {
        self.condition(&format!("{}{stage}", self.id.kind()), truth, reason, message)
    }

    /// Each stage over all clusters, up to the first that is not True.
    fn over_clusters(&self, clusters: &[ClusterStatus]) -> Vec<Condition> {
        let mut conditions = Vec::new();
        for (stage, reasons) in STAGES {
            let found =
                || clusters.iter().filter_map(|cluster| Some((cluster, condition::find(&cluster.conditions, stage)?)));
            let Some(truth) = found().map(|(_, it)| condition::truth(it)).max() else { continue };
            let mut worst = found().filter(|(_, it)| condition::truth(it) == truth && truth != Truth::True);
            let message = worst.next().map(|(cluster, it)| {
                format!(
                    "{} of {} clusters; {}: {}",
                    worst.count() + 1,
                    clusters.len(),
                    cluster.cluster_name,
                    it.message
                )
            });
            let has_no_override = found().all(|(_, it)| it.reason == "NoOverrideSpecified");
            conditions.push(self.stage(
                stage,
                truth,
                if has_no_override { "NoOverrideSpecified" } else { reasons[truth as usize] },
                &message.unwrap_or_default(),
            ));
            // A rollout that has stopped must still show the failure that stopped it.
            if truth != Truth::True && stage != "RolloutStarted" {
                break;
            }
        }
        if conditions.first().is_some_and(|started| started.status != "True") {
            let started = conditions.remove(0);
            conditions.retain(|later| later.status == "False");
            conditions.insert(0, started);
        }
        conditions
    }

    /// One approval for every cluster on which the hub holds a removal, or else what an applier holds.
    fn removal_held(&self, plans: &[Plan]) -> Option<Condition> {
        let held = plans.iter().filter_map(|plan| match &plan.step {
            Step::Held(held) => Some((plan.site.member.name(), held)),
            _ => None,
        });
        let held: Vec<(&str, &Held)> = held.collect();
        if let Some((_, first)) = held.first() {
            let tokens: BTreeSet<&str> = held.iter().map(|(_, held)| held.token.as_str()).collect();
            let all = Held { token: tokens.into_iter().take(40).collect::<Vec<_>>().join(","), ..(*first).clone() };
            let clusters = first_few(held.iter().map(|(cluster, _)| cluster));
            // Set afterwards, since the command at its end must not be cut short.
            let message = format!("on {clusters}, {}", all.message(&self.id.kubectl_name()));
            return Some(Condition { message, ..self.condition(conditions::REMOVAL_HELD, true, "RemovalHeld", "") });
        }
        let kept = |plan: &Plan| match (&plan.step, plan.kept.first()) {
            (Step::Unrendered(problem), _) if !plan.is_picked => {
                Some(format!("{}: {problem}", plan.site.member.name()))
            }
            (_, kept) => kept.map(|(id, why)| format!("{}: {id} stays, since {why}", plan.site.member.name())),
        };
        let message = plans.iter().find_map(|plan| held_by_applier(plan.site).or_else(|| kept(plan)))?;
        Some(self.condition(conditions::REMOVAL_HELD, true, "RemovalHeld", &message))
    }

    fn removing(&self, plans: &[Plan]) -> Option<Condition> {
        let awaited = plans.iter().find_map(|plan| awaited_by_applier(plan.site))?;
        Some(self.condition("Removing", true, "WaitingForObjects", &format!("on {awaited}")))
    }

    fn warnings(&self) -> Option<Condition> {
        let message = match self.hub.warnings.of(self.id) {
            Some(lines) => Some(lines.join("\n")).filter(|text| !text.is_empty())?,
            // After a restart they are not known at once.
            None => condition::find(&self.placement.status.conditions, placement::WARNINGS)?.message.clone(),
        };
        Some(Condition { message, ..self.condition(placement::WARNINGS, true, "Misconfigured", "") })
    }

    fn notices(&self, selection: &Selection, plans: &[Plan]) -> Vec<Condition> {
        let mut notices = Vec::new();
        if !selection.unlisted.is_empty() {
            let message =
                format!("the hub cannot list {}; what was placed of those stays", selection.unlisted.join(", "));
            notices.push(self.condition("SelectionComplete", false, "KindsUnavailable", &message));
        }
        let stock: Vec<&Plan> = plans.iter().filter(|plan| !plan.site.member.enforces()).collect();
        if let Some(first) = stock.first() {
            let policies: String =
                first.policies.iter().map(|Version { name, .. }| format!(", nor the policy {name}")).collect();
            let message = format!(
                "{} clusters, such as {}, have a stock agent, which does not keep the removal rules{policies}",
                stock.len(),
                first.site.member.name()
            );
            notices.push(self.condition("PoliciesEnforced", false, "StockAgent", &message));
        }
        notices
    }
}

fn held_by_applier(site: Site) -> Option<String> {
    removal_reported(site, Truth::True)
}

/// The objects that are terminating on the cluster.
fn awaited_by_applier(site: Site) -> Option<String> {
    removal_reported(site, Truth::False)
}

fn removal_reported(site: Site, is_held: Truth) -> Option<String> {
    let mut reports = site.works.iter().filter_map(|work| work.current(conditions::REMOVAL_HELD));
    let report = reports.find(|it| condition::truth(it) == is_held && !it.message.is_empty())?;
    Some(format!("{}: {}", site.member.name(), report.message))
}
