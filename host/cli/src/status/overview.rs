//! What the hub's objects say about the fleet. This is also the shape of `-o json`.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::api::core::v1::ConfigMap;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use kube::api::Object;
use leeway_api::cluster::{AgentStatus, MemberClusterSpec, MemberStatus, Released};
use leeway_api::condition::{self, Condition};
use leeway_api::keys::{self, fleet};
use leeway_api::placement::{PlacementId, PlacementStatus, WARNINGS};
use leeway_api::policy::{Mode, ShadowStatus, WasmPolicySpec, WasmPolicyStatus};
use leeway_api::work::{PatchDetail, WorkStatus, conditions};
use serde::{Serialize, Serializer};

use super::Reported;
use super::hubs::Hub;

/// In order. A placement has either the two before the last, or the last.
const STAGES: [&str; 7] =
    ["Scheduled", "RolloutStarted", "Overridden", "WorkSynchronized", "Applied", "Available", "DiffReported"];

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// The hub and its shards. Empty if their Leases may not be read.
    pub hubs: Vec<Hub>,
    pub members: Vec<Member>,
    pub placements: Vec<Placement>,
    pub policies: Vec<Policy>,
    pub held_removals: Vec<HeldRemoval>,
    pub released: Vec<ReleasedOn>,
    pub warnings: BTreeSet<String>,
    /// With the clusters on which it is the same.
    #[serde(serialize_with = "with_clusters")]
    pub drift: BTreeMap<Drift, BTreeSet<String>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub mode: &'static str,
    pub state: &'static str,
    pub enforces_policies: bool,
    pub last_heartbeat: Option<Time>,
    pub labels: BTreeMap<String, String>,
    pub message: String,
}

#[derive(Serialize)]
pub struct Placement {
    pub name: String,
    /// The last stage if all are passed, or else the reason why one is not.
    pub state: String,
    pub settled: bool,
    /// How many clusters have a Work of this placement, and how many of them have done all that it asks.
    pub clusters: usize,
    pub ready: usize,
    pub message: String,
    #[serde(skip)]
    readiness: BTreeMap<String, bool>,
}

#[derive(Serialize)]
pub struct Policy {
    pub name: String,
    pub module: String,
    pub mode: Mode,
    pub ready: bool,
    pub hooks: Vec<String>,
    pub shadow: Option<ShadowStatus>,
    pub message: String,
}

#[derive(Serialize)]
pub struct HeldRemoval {
    pub placement: String,
    /// None if the hub holds it, and not a member.
    pub cluster: Option<String>,
    pub message: String,
}

#[derive(Serialize)]
pub struct ReleasedOn {
    pub cluster: String,
    #[serde(flatten)]
    pub objects: Released,
}

#[derive(Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Drift {
    pub placement: String,
    pub object: String,
    pub differences: Vec<PatchDetail>,
}

fn with_clusters<S: Serializer>(drift: &BTreeMap<Drift, BTreeSet<String>>, serializer: S) -> Result<S::Ok, S::Error> {
    #[derive(Serialize)]
    struct Group<'a> {
        #[serde(flatten)]
        drift: &'a Drift,
        clusters: &'a BTreeSet<String>,
    }
    serializer.collect_seq(drift.iter().map(|(drift, clusters)| Group { drift, clusters }))
}

impl Overview {
    pub fn add_member(&mut self, member: Object<MemberClusterSpec, MemberStatus>) {
        let status = member.status.clone().unwrap_or_default();
        let agent = status.member_agent();
        let reported = agent.map_or(&[][..], |agent| &agent.conditions);
        let last_heartbeat = agent.and_then(|agent| agent.last_received_heartbeat.clone());
        let is_health = |it: &&Condition| matches!(it.type_.as_str(), "Healthy" | "Joined" | "ReadyToJoin");
        let problem = status.conditions.iter().chain(reported).filter(is_health).find(|it| it.status != "True");
        let state = match problem {
            _ if member.metadata.deletion_timestamp.is_some() => "Leaving",
            _ if !condition::is_true(&status.conditions, "Joined") => "NotJoined",
            Some(_) => "Unhealthy",
            None if !agent.is_some_and(|agent| {
                agent.has_heartbeat(member.spec.heartbeat_period_seconds, jiff::Timestamp::now())
            }) =>
            {
                "Silent"
            }
            None => "Healthy",
        };
        let released = agent.map(AgentStatus::released).unwrap_or_default();
        self.released.extend(released.into_iter().map(|objects| ReleasedOn { cluster: member.name_any(), objects }));
        let is_pushed = member.annotations().contains_key(keys::KUBECONFIG_SECRET);
        let mut labels = member.labels().clone();
        labels.remove(fleet::MEMBER_NAME);
        self.members.push(Member {
            name: member.name_any(),
            mode: if is_pushed { "push" } else { "pull" },
            state,
            enforces_policies: is_pushed || agent.is_some_and(AgentStatus::enforces_policies),
            last_heartbeat,
            labels,
            message: problem.map(|it| it.message.clone()).unwrap_or_default(),
        });
    }

    pub fn add_placement(&mut self, placement: Reported<PlacementStatus>) {
        let name = PlacementId { namespace: placement.namespace(), name: placement.name_any() }.to_string();
        let all = placement.status.map(|status| status.conditions).unwrap_or_default();
        let current = |stage: &str| {
            all.iter().find(|it| it.type_.ends_with(stage) && it.observed_generation == placement.metadata.generation)
        };
        let said = |kind: &str| current(kind).map_or("", |it| it.message.as_str());
        self.warnings.extend(said(WARNINGS).lines().map(String::from));
        let stages: Vec<_> = STAGES.iter().filter_map(|stage| Some((*stage, current(stage)?))).collect();
        let (state, settled, message) = match (stages.iter().find(|(_, it)| it.status != "True"), stages.last()) {
            _ if placement.metadata.deletion_timestamp.is_some() => ("Deleting", false, said("Deleting")),
            (Some((_, stuck)), _) => (stuck.reason.as_str(), false, stuck.message.as_str()),
            (None, Some((last, _))) => (*last, true, said("Removing")),
            (None, None) => ("Pending", false, "the hub has not reported on this version"),
        };
        if let Some(held) = current(conditions::REMOVAL_HELD).filter(|held| held.status == "True") {
            self.held_removals.push(HeldRemoval {
                placement: name.clone(),
                cluster: None,
                message: held.message.clone(),
            });
        }
        let (state, message) = (state.to_owned(), message.to_owned());
        self.placements.push(Placement {
            name,
            state,
            settled,
            clusters: 0,
            ready: 0,
            message,
            readiness: BTreeMap::new(),
        });
    }

    /// The hub keeps the warnings that concern no placement in a ConfigMap.
    pub fn add_warnings(&mut self, holder: ConfigMap) {
        self.warnings.extend(holder.data.iter().flatten().flat_map(|(_, text)| text.lines()).map(String::from));
    }

    pub fn add_policy(&mut self, policy: Object<WasmPolicySpec, WasmPolicyStatus>) {
        let (name, status) = (policy.name_any(), policy.status.unwrap_or_default());
        let ready = condition::find(&status.conditions, "Ready");
        let ready = ready.filter(|ready| ready.observed_generation == policy.metadata.generation);
        self.policies.push(Policy {
            name,
            module: policy.spec.module,
            mode: policy.spec.mode,
            ready: ready.is_some_and(|ready| ready.status == "True"),
            message: ready.filter(|ready| ready.status != "True").map(|it| it.message.clone()).unwrap_or_default(),
            hooks: status.hooks,
            shadow: status.shadow,
        });
    }

    /// Its placement must have been added.
    pub fn add_work(&mut self, work: Reported<serde_json::Value>) {
        let namespace = work.namespace().unwrap_or_default();
        let cluster = namespace.strip_prefix(fleet::MEMBER_NAMESPACE_PREFIX).unwrap_or(&namespace);
        let placement = PlacementId::of_work(&work.metadata).map_or_else(|| work.name_any(), |id| id.to_string());
        // An agent writes it, and must not be able to hide the rest of the fleet.
        let status: WorkStatus = work.status.and_then(|status| serde_json::from_value(status).ok()).unwrap_or_default();

        if let Some(parent) = self.placements.iter_mut().find(|known| known.name == placement) {
            let is_ready = status.conditions.iter().any(|it| {
                [conditions::AVAILABLE, conditions::DIFF_REPORTED].contains(&it.type_.as_str())
                    && it.status == "True"
                    && it.observed_generation == work.metadata.generation
            });
            *parent.readiness.entry(cluster.to_owned()).or_insert(true) &= is_ready;
            parent.clusters = parent.readiness.len();
            parent.ready = parent.readiness.values().filter(|ready| **ready).count();
        }
        if let Some(held) =
            condition::find(&status.conditions, conditions::REMOVAL_HELD).filter(|it| it.status == "True")
        {
            let (placement, cluster) = (placement.clone(), Some(cluster.to_owned()));
            self.held_removals.push(HeldRemoval { placement, cluster, message: held.message.clone() });
        }
        for manifest in status.manifest_conditions {
            let drifts = manifest.drift_details.into_iter().flat_map(|details| details.observed_drifts);
            let diffs = manifest.diff_details.into_iter().flat_map(|details| details.observed_diffs);
            let mut differences: Vec<_> = drifts.chain(diffs).collect();
            differences.sort();
            if !differences.is_empty() {
                let drift =
                    Drift { placement: placement.clone(), object: manifest.identifier.id().to_string(), differences };
                self.drift.entry(drift).or_default().insert(cluster.to_owned());
            }
        }
    }
}
