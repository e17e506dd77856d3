//! PlacementSchedule: which clusters a placement has picked, and which revision each should have.

mod run;

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
pub use run::{ApprovalState, RecordState, RunRecord, StageRecord};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::placement::{PlacementId, PlacementPolicy, PlacementType};
use crate::removal::{History, Reason};
use crate::selector::FreeForm;
use crate::strategy::ApplyStrategy;

/// The hub's record of one placement. Only the hub writes it. It is cluster-scoped, so that no right in a namespace
/// reaches it.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(group = "leeway.dev", version = "v1alpha1", kind = "PlacementSchedule", category = "fleet")]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    /// The placement that this is the record of.
    pub placement: PlacementId,
    /// Its UID, which tells it from an earlier placement of that name.
    #[serde(rename = "placementUID")]
    pub placement_uid: String,
    /// The placement's policy when clusters were last picked.
    #[schemars(with = "FreeForm")]
    pub policy: PlacementPolicy,
    /// The index of that policy's snapshot.
    pub policy_index: i64,
    /// The index that the next resource snapshot gets.
    pub next_resource_index: i64,
    /// The revisions that are kept, newest first.
    #[serde(default)]
    pub revisions: Vec<RevisionRef>,
    /// The revision whose rollout succeeded last.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_good: Option<i64>,
    /// By name: the clusters that are picked, or still hold the placement.
    #[serde(default)]
    #[schemars(extend("x-kubernetes-map-type" = "atomic"))]
    pub clusters: BTreeMap<String, ClusterEntry>,
    /// The objects that have left the selection, and that some cluster may still have.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub departures: Vec<Departures>,
    /// The earlier revision that is delivered in place of the latest, if one is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rollback: Option<Rollback>,
    /// The staged run that started last, whether or not it has ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub run: Option<RunRecord>,
    /// The runs that are planned, oldest first, and those whose status does not yet say that they have ended.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_runs: Vec<RunRecord>,
    /// The UIDs of the evictions that were executed, until their status says so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evictions: Vec<String>,
}

impl Schedule {
    /// A namespace's name has no dot, so no two placements get the same.
    pub fn name_for(placement: &PlacementId) -> String {
        match &placement.namespace {
            Some(namespace) => format!("rp-{namespace}.{}", placement.name),
            None => format!("crp-{}", placement.name),
        }
    }

    pub fn latest(&self) -> Option<&RevisionRef> {
        self.revisions.first()
    }

    pub fn revision(&self, number: i64) -> Option<&RevisionRef> {
        self.revisions.iter().find(|revision| revision.number == number)
    }

    /// How the revision was released, if it is good.
    pub fn good(&self, number: i64) -> Option<&Good> {
        self.revision(number)?.good.as_ref()
    }

    pub fn revision_mut(&mut self, number: i64) -> Option<&mut RevisionRef> {
        self.revisions.iter_mut().find(|revision| revision.number == number)
    }

    pub fn runs(&self) -> impl Iterator<Item = &RunRecord> {
        self.run.iter().chain(&self.other_runs)
    }

    /// The revisions that a rollback or a run may give to any cluster.
    pub fn pinned(&self) -> impl Iterator<Item = i64> {
        self.runs().map(|run| run.revision).chain(self.rollback.as_ref().map(|rollback| rollback.to))
    }
}

/// An earlier revision that is delivered in place of the latest.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Rollback {
    /// The revision's number.
    pub to: i64,
    /// None if a user asked for it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<RollbackCause>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct RollbackCause {
    /// The revision that failed.
    pub revision: i64,
    /// The cluster on which it failed.
    pub cluster: String,
    /// How it failed there.
    pub failure: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RevisionRef {
    /// Counts from 1.
    pub number: i64,
    /// Names its content, and the Secrets that hold it.
    pub digest: String,
    /// The index of the resource snapshot that shows its objects. A change to overrides or policies alone keeps it.
    pub resource_index: i64,
    /// When the hub cut it.
    pub created: Time,
    /// The stored modules of its policies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub modules: Vec<String>,
    /// The name of each of its overrides' snapshots, in their order. It is empty for one that was never published.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub override_snapshots: Vec<String>,
    /// Set once its rollout has succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub good: Option<Good>,
    /// Whether it was rolled back automatically. That happens once.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_taken_back: bool,
}

/// How a revision was released. Without a run, a staged placement delivers it no further than that.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Good {
    /// The stages that were opened for it.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub stages: Vec<String>,
    /// Whether its run left out a stage, or a picked cluster.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_partial: bool,
    /// Whether it passed an approval only by changing no cluster. It may give a new one what nobody has seen.
    #[serde(default, skip_serializing_if = "is_default")]
    pub lacks_approval: bool,
    /// The apply strategy that it was released with.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "FreeForm")]
    pub strategy: ApplyStrategy,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterEntry {
    /// Whether it is picked, and whether it has the placement's Works.
    pub state: ClusterState,
    /// The start of its MemberCluster's UID. Another member of the same name has to qualify for itself.
    #[serde(rename = "memberUID")]
    pub member_uid: String,
    /// Why it was picked.
    pub picked_because: PickReason,
    /// What `PickN` made of it then.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub score: Option<Score>,
    /// The drained cluster whose place it is to take, for as long as that is still picked.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
    /// A hash of the affinity, spread and names that it qualified under. While those stay, it is not judged again.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub criteria_hash: String,
    /// Why it is no longer picked, which decides what may be deleted there.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub unpicked_because: Option<Reason>,
    /// What the rollout has let it have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// What the guard against mass removals remembers of it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub removals: History,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default)]
pub struct Score {
    /// The sum of the weights that it earned.
    #[serde(skip_serializing_if = "is_default")]
    pub affinity: i64,
    /// Positive if it made the spread more even, and negative if less.
    #[serde(skip_serializing_if = "is_default")]
    pub spread: i64,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum ClusterState {
    /// Picked, and waiting for its first target.
    Scheduled,
    /// Picked, with a target.
    Bound,
    /// No longer picked. It keeps its Works until the rollout lets them go.
    Unscheduled,
    /// Its Works are being deleted.
    Withdrawing,
}

impl ClusterState {
    pub fn is_picked(self) -> bool {
        matches!(self, Self::Scheduled | Self::Bound)
    }
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum PickReason {
    /// `PickFixed` names it.
    Named,
    /// It met the affinity of `PickAll`.
    Matched,
    /// It was among the best for `PickN`.
    Ranked,
    /// It had the placement's Works when the schedule was built.
    Found,
}

impl From<PlacementType> for PickReason {
    fn from(placement_type: PlacementType) -> Self {
        match placement_type {
            PlacementType::PickFixed => Self::Named,
            PlacementType::PickAll => Self::Matched,
            PlacementType::PickN => Self::Ranked,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    /// None for Works that were found, and that no revision renders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub revision: Option<i64>,
    /// Of what the revision rendered for this cluster. Changed labels give another, which has to be rolled out.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub digest: String,
    /// The apply strategy that its Works have.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "FreeForm")]
    pub strategy: ApplyStrategy,
    /// When the cluster was last given something to run.
    pub since: Time,
    /// Whether the cluster was ready when it left the last good revision. If so, its failure counts against this one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_ready: bool,
    /// Whether it had not failed then, though it may not have been ready. If so, its failure starts an automatic rollback.
    #[serde(default, skip_serializing_if = "is_default")]
    pub was_sound: bool,
    /// The last good revision that the cluster had before this one. A rollback may always take it back there.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub came_from: Option<i64>,
    /// The earliest revision that the cluster has been given. None if its Works were found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub earliest: Option<i64>,
    /// Whether a rollback gave it. No user has asked for what that changes, so its writes may delete no volume.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_rollback: bool,
    /// Whether the cluster was added with the last good revision in place of the latest, and has not been ready yet.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_starting: bool,
    /// Under `ReportDiff`: the revision that the cluster had when that began, if it was not ready. It may still be down.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unready_on: Option<i64>,
}

/// Objects that left the selection together and for one reason.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Departures {
    /// The last revision that had them.
    pub revision: i64,
    /// None until the API server has confirmed why. Until then every cluster keeps them.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub reason: Option<Reason>,
    /// Whether they carried `leeway.dev/delete-volumes`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub deletes_volumes: bool,
    /// Whether they were deleted on the hub. A rollback changes their `reason`, and not this.
    #[serde(default, skip_serializing_if = "is_default")]
    pub were_deleted: bool,
    /// The key of each, with the start of its UID.
    pub objects: BTreeMap<String, String>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
