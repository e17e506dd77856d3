//! What the hub's objects say about the fleet. This is also the shape of `-o json`.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::ResourceExt;
use leeway_api::cluster::{AgentStatus, MemberCluster, MemberStatus, Released};
use leeway_api::keys::{self, fleet};
use leeway_api::policy::{Mode, ShadowStatus, WasmPolicy};
use leeway_api::work::PatchDetail;
use leeway_engine::sealing::Shortfall;
use leeway_engine::summary::{self, MemberHealth, MemberState};
use serde::{Serialize, Serializer};

use super::hubs::Hub;
use super::placement::{Placement, PlacementReport};
use super::sources::{Detail, Item, View};
use super::work::WorkReport;

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Overview {
    /// Set if this is one namespace's view.
    pub namespace: Option<String>,
    #[serde(skip)]
    pub detail: Detail,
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

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Member {
    pub name: String,
    pub mode: &'static str,
    pub state: MemberState,
    pub enforces_policies: bool,
    /// None if its Secrets are sealed, and it can open them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secrets: Option<Shortfall>,
    pub cordoned: bool,
    pub last_heartbeat: Option<Time>,
    pub labels: BTreeMap<String, String>,
    pub message: String,
}

#[derive(Clone, Serialize)]
pub struct Policy {
    pub name: String,
    pub module: String,
    pub mode: Mode,
    pub ready: bool,
    pub hooks: Vec<String>,
    pub signers: Vec<String>,
    pub shadow: Option<ShadowStatus>,
    pub message: String,
}

#[derive(Clone, Serialize)]
pub struct HeldRemoval {
    pub placement: String,
    /// None if the hub holds it, and not a member.
    pub cluster: Option<String>,
    pub message: String,
}

#[derive(Clone, Serialize)]
pub struct ReleasedOn {
    pub cluster: String,
    #[serde(flatten)]
    pub objects: Released,
}

#[derive(Clone, Eq, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Drift {
    pub placement: String,
    pub object: String,
    pub differences: Vec<PatchDetail>,
}

impl Drift {
    /// None if nothing differs.
    pub fn new<'a>(
        placement: &str,
        object: String,
        differences: impl Iterator<Item = &'a PatchDetail>,
    ) -> Option<Self> {
        let mut differences: Vec<_> = differences.cloned().collect();
        differences.sort();
        (!differences.is_empty()).then(|| Self { placement: placement.to_owned(), object, differences })
    }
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
    /// All but `hubs`.
    pub fn of<'a>(view: &View, detail: Detail, items: impl IntoIterator<Item = &'a Item>, now: Timestamp) -> Self {
        let mut overview = Self { detail, ..Self::default() };
        if let View::Namespace(namespace) = view {
            overview.namespace = Some(namespace.clone());
        }
        // By placement and cluster: whether all of the Works are ready.
        let mut readiness: HashMap<&str, HashMap<&str, bool>> = HashMap::new();
        for item in items {
            match item {
                Item::Member(member) => overview.add_member(member, now),
                Item::Placement(report) => overview.add_placement(report),
                Item::Policy(policy) => overview.add_policy(policy),
                Item::Work(work) => {
                    *readiness.entry(&work.placement).or_default().entry(&work.cluster).or_insert(true) &=
                        work.is_ready;
                    overview.add_work(work);
                }
                Item::Warnings(lines) => overview.warnings.extend(lines.iter().cloned()),
                Item::Lease(_) => {}
            }
        }
        if detail == Detail::Works {
            for placement in &mut overview.placements {
                let clusters = readiness.remove(placement.name.as_str()).unwrap_or_default();
                placement.clusters = clusters.len();
                placement.ready = clusters.values().filter(|is_ready| **is_ready).count();
            }
        }
        overview
    }

    /// Without the times that each heartbeat and each renewal of a Lease changes.
    pub fn without_heartbeats(mut self) -> Self {
        self.hubs.iter_mut().for_each(|hub| hub.last_renewed = None);
        self.members.iter_mut().for_each(|member| member.last_heartbeat = None);
        self
    }

    fn add_member(&mut self, member: &MemberCluster, now: Timestamp) {
        let agent = member.status.as_ref().and_then(MemberStatus::member_agent);
        let health = MemberHealth::of(member, now);
        let released = agent.map(AgentStatus::released).unwrap_or_default();
        self.released.extend(released.into_iter().map(|objects| ReleasedOn { cluster: member.name_any(), objects }));
        let is_pushed = member.annotations().contains_key(keys::KUBECONFIG_SECRET);
        let mut labels = member.labels().clone();
        labels.remove(fleet::MEMBER_NAME);
        self.members.push(Member {
            name: member.name_any(),
            mode: if is_pushed { "push" } else { "pull" },
            state: health.state,
            enforces_policies: is_pushed || agent.is_some_and(AgentStatus::enforces_policies),
            secrets: Shortfall::of(member),
            cordoned: member.spec.taints.contains(&leeway_api::drain::cordon()),
            last_heartbeat: agent.and_then(|agent| agent.last_received_heartbeat.clone()),
            labels,
            message: health.message.to_owned(),
        });
    }

    fn add_placement(&mut self, report: &PlacementReport) {
        let name = &report.placement.name;
        self.placements.push(report.placement.clone());
        self.warnings.extend(report.warnings.iter().cloned());
        if let Some(message) = report.held_removal.clone() {
            self.held_removals.push(HeldRemoval { placement: name.clone(), cluster: None, message });
        }
        if self.detail == Detail::PlacementStatus {
            report.drift.iter().for_each(|(drift, cluster)| self.add_drift(drift, cluster));
            if let Some(left_out) = &report.trimmed {
                self.warnings.insert(format!("{name} is too large to be shown in full; {left_out}"));
            }
        }
    }

    fn add_policy(&mut self, policy: &WasmPolicy) {
        let (ready, status) = (summary::policy_readiness(policy), policy.status.clone().unwrap_or_default());
        self.policies.push(Policy {
            name: policy.name_any(),
            module: policy.spec.module.clone(),
            mode: policy.spec.mode,
            ready: ready.is_some_and(|ready| ready.status == "True"),
            message: ready.filter(|ready| ready.status != "True").map(|it| it.message.clone()).unwrap_or_default(),
            hooks: status.hooks,
            signers: status.signers,
            shadow: status.shadow,
        });
    }

    fn add_work(&mut self, work: &WorkReport) {
        if let Some(message) = work.held_removal.clone() {
            let (placement, cluster) = (work.placement.clone(), Some(work.cluster.clone()));
            self.held_removals.push(HeldRemoval { placement, cluster, message });
        }
        work.drift.iter().for_each(|drift| self.add_drift(drift, &work.cluster));
    }

    fn add_drift(&mut self, drift: &Drift, cluster: &str) {
        self.drift.entry(drift.clone()).or_default().insert(cluster.to_owned());
    }
}
