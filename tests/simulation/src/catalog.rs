//! The small fleet that every seed starts from.
//!
//! The placement `shop` has the namespaces `a` and `b`, and is what users edit. `vault` has a Secret, and is for the
//! region `eu` alone.

pub mod controls;
pub mod stages;

use controls::{Controls, Mode};
use jiff::Timestamp;
use leeway_api::ObjectId;
use leeway_api::cluster::MemberCluster;
use leeway_api::overrides::{Override, ResourceOverride};
use leeway_api::placement::PlacementSpec;
use leeway_api::{Kind, PLACEMENT_GROUP, drain, keys};
use serde_json::{Value, from_value, json};

use crate::world::Setup;

pub const PLACEMENTS: [&str; 2] = ["shop", "vault"];
/// With their regions. Those with an even index are served by push, and the last has yet to join.
pub const CLUSTERS: [(&str, &str); 5] = [("c0", "eu"), ("c1", "us"), ("c2", "us"), ("c3", "eu"), ("c4", "eu")];
pub const BAD_IMAGE: &str = "bad";
pub const ENOUGH_CPU: u32 = 4;
const CPU: &str = "resources.kubernetes-fleet.io/available-cpu";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Name {
    Web,
    Settings,
    /// A claim that nobody gives permission to delete.
    Disk,
    /// A claim with that permission.
    Scratch,
    /// An envelope, and so a second Work.
    Bundle,
    /// The only object in `b`.
    Other,
    Key,
}

impl Name {
    pub const ALL: [Self; 7] =
        [Self::Web, Self::Settings, Self::Disk, Self::Scratch, Self::Bundle, Self::Other, Self::Key];

    pub fn id(self) -> ObjectId {
        let (group, kind, namespace, name) = match self {
            Self::Web => ("apps", "Deployment", "a", "web"),
            Self::Settings => ("", "ConfigMap", "a", "settings"),
            Self::Disk => ("", "PersistentVolumeClaim", "a", "disk"),
            Self::Scratch => ("", "PersistentVolumeClaim", "a", "scratch"),
            Self::Bundle => (PLACEMENT_GROUP, "ResourceEnvelope", "a", "bundle"),
            Self::Other => ("", "ConfigMap", "b", "other"),
            Self::Key => ("", "Secret", "v", "key"),
        };
        ObjectId::new(Kind::new(group, kind), namespace, name)
    }

    pub fn manifest(self, version: &str) -> Value {
        let mut object = object(&self.id(), version);
        match self {
            Self::Scratch => object["metadata"]["annotations"][keys::DELETE_VOLUMES] = "true".into(),
            Self::Bundle => {
                let wrapped = ObjectId { name: "wrapped".into(), ..Self::Settings.id() };
                object["data"] = json!({"wrapped": self::object(&wrapped, version)});
            }
            _ => {}
        }
        object
    }
}

/// All that the model changes of an object is under `spec`. A Deployment's `version` is its image.
pub fn object(id: &ObjectId, version: &str) -> Value {
    let api_version = if id.kind.group.is_empty() { "v1".to_owned() } else { format!("{}/v1", id.kind.group) };
    let mut metadata = json!({"name": id.name});
    if let Some(namespace) = id.namespace() {
        metadata["namespace"] = namespace.into();
    }
    json!({"apiVersion": api_version, "kind": id.kind.name, "metadata": metadata, "spec": {"version": version}})
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Picking {
    Everywhere,
    Region(&'static str),
    Number(i32),
    /// All that have [`ENOUGH_CPU`].
    WithCpu,
    /// So many, spread over the regions, and then by their CPU.
    Roomiest(i32),
}

impl Picking {
    pub fn number(self) -> Option<usize> {
        match self {
            Self::Number(number) | Self::Roomiest(number) => Some(number as usize),
            Self::Everywhere | Self::Region(_) | Self::WithCpu => None,
        }
    }

    /// Whether a member qualifies at this moment.
    pub fn fits(self, member: &Registration) -> bool {
        match self {
            Self::Region(region) => member.region == region,
            Self::WithCpu => member.cpu >= ENOUGH_CPU,
            Self::Everywhere | Self::Number(_) | Self::Roomiest(_) => true,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Strategy {
    Always,
    IfNotDrifted,
    ReportDiff,
}

/// What a user has written in a placement.
#[derive(Clone, Debug)]
pub struct Intent {
    pub namespaces: Vec<&'static str>,
    pub picking: Picking,
    pub strategy: Strategy,
    pub controls: Controls,
}

impl Intent {
    pub fn first(placement: usize, setup: Setup) -> Self {
        let controls = Controls::default();
        match placement {
            0 => Self { namespaces: vec!["a", "b"], picking: Picking::Everywhere, strategy: setup.strategy, controls },
            _ => Self { namespaces: vec!["v"], picking: Picking::Region("eu"), strategy: Strategy::Always, controls },
        }
    }

    pub fn spec(&self, setup: Setup) -> PlacementSpec {
        let selector = |name: &&str| json!({"group": "", "version": "v1", "kind": "Namespace", "name": name});
        let selectors: Value = self.namespaces.iter().chain([&"absent"]).map(selector).collect();
        let policy = match self.picking {
            Picking::Everywhere => json!({}),
            Picking::Number(number) => json!({"placementType": "PickN", "numberOfClusters": number}),
            Picking::WithCpu => {
                let enough = json!({"name": CPU, "operator": "Ge", "values": [ENOUGH_CPU.to_string()]});
                let terms = json!({"clusterSelectorTerms": [{"propertySelector": {"matchExpressions": [enough]}}]});
                json!({"affinity": {"clusterAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": terms}}})
            }
            Picking::Roomiest(number) => {
                let sorter = json!({"propertySorter": {"name": CPU, "sortOrder": "Descending"}});
                let preferred = json!([{"weight": 100, "preference": sorter}]);
                json!({
                    "placementType": "PickN", "numberOfClusters": number,
                    "affinity": {"clusterAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": preferred}},
                    "topologySpreadConstraints": [{"topologyKey": "region", "whenUnsatisfiable": "ScheduleAnyway"}],
                })
            }
            Picking::Region(region) => {
                let required = json!({"requiredDuringSchedulingIgnoredDuringExecution": in_region(region)});
                json!({"affinity": {"clusterAffinity": required}})
            }
        };
        let apply = match self.strategy {
            Strategy::Always => json!({}),
            Strategy::IfNotDrifted => json!({"whenToApply": "IfNotDrifted"}),
            Strategy::ReportDiff => json!({"type": "ReportDiff"}),
        };
        let rolling = json!({"maxUnavailable": setup.max_unavailable, "maxSurge": 1, "unavailablePeriodSeconds": 2});
        let mut strategy = json!({"rollingUpdate": rolling, "applyStrategy": apply});
        if self.controls.mode == Mode::External {
            strategy["type"] = "External".into();
        }
        let limit = setup.history_limit;
        let spec = json!({"resourceSelectors": selectors, "policy": policy, "strategy": strategy, "revisionHistoryLimit": limit});
        from_value(spec).expect("it is a spec")
    }
}

fn in_region(region: &str) -> Value {
    json!({"clusterSelectorTerms": [{"labelSelector": {"matchLabels": {"region": region}}}]})
}

/// What an override does. Each acts in the region `us`, so that a changed label changes a render too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Effect {
    BreakImage,
    DropScratch,
    FailInA,
    FailInB,
}

impl Effect {
    pub const ALL: [Self; 4] = [Self::BreakImage, Self::DropScratch, Self::FailInA, Self::FailInB];

    pub fn name(self) -> &'static str {
        ["break-image", "drop-scratch", "fail-in-a", "fail-in-b"][self as usize]
    }

    pub fn target(self) -> ObjectId {
        [Name::Web, Name::Scratch, Name::Settings, Name::Other][self as usize].id()
    }

    pub fn to_override(self) -> Override {
        let ObjectId { kind, namespace, name } = self.target();
        let selector = json!({"group": kind.group, "version": "v1", "kind": kind.name, "name": name});
        let spec = json!({"resourceSelectors": [selector], "policy": {"overrideRules": [{"clusterSelector": in_region("us")}]}});
        let metadata = json!({"name": self.name(), "namespace": namespace});
        from_value::<ResourceOverride>(json!({"metadata": metadata, "spec": spec})).expect("it is an override").into()
    }
}

/// What the hub knows of a member.
#[derive(Clone, Debug)]
pub struct Registration {
    pub index: usize,
    pub uid: String,
    pub region: &'static str,
    pub ring: stages::Ring,
    pub is_tainted: bool,
    pub is_drained: bool,
    /// What it reports as available.
    pub cpu: u32,
    pub silent_since: Option<Timestamp>,
}

impl Registration {
    pub fn to_member_cluster(&self) -> MemberCluster {
        let is_pushed = self.index.is_multiple_of(2);
        // The hub's own agent says at once that its member is out of reach. A pull agent just stops.
        let (heartbeat, is_healthy) = match self.silent_since {
            Some(since) if !is_pushed => (since, true),
            silent => (Timestamp::from_second(1 << 33).expect("it is a time"), silent.is_none()),
        };
        let said = |kind: &str, holds: bool, at: Timestamp| json!({"type": kind, "status": if holds { "True" } else { "False" }, "reason": "Said", "message": "", "lastTransitionTime": at});
        let conditions = [
            said("Joined", true, heartbeat),
            said("Healthy", is_healthy, self.silent_since.unwrap_or_default()),
            said(leeway_api::cluster::ENFORCES_POLICIES, true, heartbeat),
        ];
        let mut metadata = json!({"name": CLUSTERS[self.index].0, "uid": self.uid, "labels": {"region": self.region, "ring": self.ring.to_string()}});
        if is_pushed {
            metadata["annotations"][keys::KUBECONFIG_SECRET] = "kubeconfig".into();
        }
        let mut taints = if self.is_tainted { vec![json!({"key": "full", "effect": "NoSchedule"})] } else { vec![] };
        if self.is_drained {
            taints.push(json!(drain::cordon()));
            metadata["annotations"][keys::DRAIN] = self.uid.as_str().into();
        }
        let spec = json!({"identity": {"kind": "User", "name": "agent"}, "taints": taints});
        let status = json!({
            "agentStatus": [{"type": "MemberAgent", "lastReceivedHeartbeat": heartbeat, "conditions": conditions}],
            "resourceUsage": {"available": {"cpu": self.cpu.to_string()}},
        });
        from_value(json!({"metadata": metadata, "spec": spec, "status": status})).expect("it is a member")
    }
}
