//! What the planner decides. The controller carries it out in the order of [`Decision`]'s fields.

use std::sync::Arc;

use jiff::Timestamp;
use kube::api::ObjectMeta;
use leeway_api::keys::fleet;
use leeway_api::placement::PlacementStatus;
use leeway_api::schedule::Schedule;
use leeway_api::strategy::{ApplyStrategy, ReportBackStrategy};

use super::{EvictionOp, StagedOp};
use crate::mirror::original;
use crate::pick::{Picked, Rejection};
use crate::policy::Blob;
use crate::revision::{Draft, Revision};
use crate::work::{Annotations, Orders, WorkView};
use crate::{Labels, Member, Object};

/// If the revision or the schedule cannot be written, nothing after it may be: a cluster counts against the rollout's
/// budget from the moment that the schedule says so, and its Works must not change before that.
pub struct Decision {
    /// A new revision, which the schedule names.
    pub revision: Option<Arc<Revision>>,
    /// None if it stays as it is.
    pub schedule: Option<Schedule>,
    pub clusters: Vec<ClusterWrites>,
    pub staged: Vec<StagedOp>,
    pub evictions: Vec<EvictionOp>,
    /// None if it stays as it is. It takes for granted that the writes succeed.
    pub status: Option<PlacementStatus>,
    pub events: Vec<Event>,
    /// Which hub objects get a member's status, and which lose it. None leaves them as they are.
    pub originals: Option<Arc<original::Plan>>,
    pub finalizer: Finalizer,
    /// When to plan again if nothing changes.
    pub requeue_at: Option<Timestamp>,
    /// For the next snapshot.
    pub memory: Memory,
    /// The latest revision, new or not. For [`Reads::note_stored`](super::Reads::note_stored).
    pub latest: Option<Arc<Revision>>,
    /// How many revisions are kept beside those that are needed, and so how many snapshots.
    pub history_limit: usize,
    /// For the warnings.
    pub picked: Option<Picked>,
    /// For the policy's snapshot: some of the clusters that are not picked, each with why.
    pub unpicked: Vec<(String, Rejection)>,
}

impl Decision {
    pub(super) fn new(memory: Memory) -> Self {
        Self {
            revision: None,
            schedule: None,
            clusters: Vec::new(),
            staged: Vec::new(),
            evictions: Vec::new(),
            status: None,
            events: Vec::new(),
            originals: None,
            finalizer: Finalizer::Keep,
            requeue_at: None,
            memory,
            latest: None,
            history_limit: 0,
            picked: None,
            unpicked: Vec::new(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Finalizer {
    Keep,
    /// The placement is deleted and its Works are gone. Its schedule, revisions and snapshots go first.
    Remove,
}

#[derive(Debug)]
pub struct Event {
    pub is_warning: bool,
    pub reason: String,
    pub note: String,
}

/// What one plan leaves for the next. Losing it makes a wait start again, or a removal more cautious.
#[derive(Clone, Default)]
pub struct Memory {
    /// What the hub holds now, whether or not it has been cut.
    pub draft: Option<Arc<Draft>>,
    /// Since when the draft has differed from the latest revision.
    pub(super) changed_since: Option<Timestamp>,
    /// When the draft last changed.
    pub(super) edited_at: Option<Timestamp>,
    /// When an object or an override last left the draft.
    pub(super) shrank_at: Option<Timestamp>,
    pub(super) deletion_seen_at: Option<Timestamp>,
    /// Whether the placement was seen being deleted with `--cascade=orphan`.
    pub(super) was_orphaned: bool,
}

/// They are made in order, and stop at the first that fails.
pub struct ClusterWrites {
    pub member: Arc<Member>,
    /// What its agent must be able to fetch, before any Work names it.
    pub blobs: Vec<Blob>,
    pub works: Vec<WorkOp>,
}

impl ClusterWrites {
    pub(super) fn new(member: &Arc<Member>) -> Self {
        Self { member: member.clone(), blobs: Vec::new(), works: Vec::new() }
    }

    /// A stock agent runs no policy, and needs none.
    pub(super) fn add_blobs(&mut self, blobs: &[Blob]) {
        if self.member.enforces() {
            self.blobs.extend_from_slice(blobs);
        }
    }
}

#[derive(Debug)]
pub enum WorkOp {
    /// Creates a Work, or replaces the `existing` one if that has not changed since.
    Put { name: String, existing: Option<Arc<WorkView>>, objects: Vec<Object>, marks: Marks, finalizer: bool },
    /// Changes all but the manifests, if the Work has not changed since.
    Patch { work: Arc<WorkView>, marks: Marks },
    /// Deletes the Work with this UID.
    Delete { work: Arc<WorkView> },
}

/// All that the hub writes on a Work beside its manifests.
#[derive(Debug)]
pub struct Marks {
    /// The hub's labels, which replace those of [`Marks::LABELS`].
    pub labels: Labels,
    /// The name of the envelope, which may be too long for a label.
    pub envelope_name: Option<String>,
    pub strategy: ApplyStrategy,
    /// For a stock agent. Leeway's is asked in the orders.
    pub report_back: Option<ReportBackStrategy>,
    pub orders: Orders,
}

impl WorkOp {
    pub fn name(&self) -> &str {
        match self {
            Self::Put { name, .. } => name,
            Self::Patch { work, .. } | Self::Delete { work } => work.name(),
        }
    }

    /// The Work's metadata after the write, but for what the server sets.
    pub fn metadata(&self) -> ObjectMeta {
        match self {
            Self::Put { name, existing, marks, finalizer, .. } => {
                let mut metadata = existing.as_ref().map(|work| work.metadata.clone()).unwrap_or_default();
                metadata.name = Some(name.clone());
                // A stock hub's binding may own the Work, and would take it along.
                metadata.owner_references = None;
                if *finalizer {
                    metadata.finalizers = Some(vec![fleet::WORK_FINALIZER.to_owned()]);
                }
                marks.stamp(metadata)
            }
            Self::Patch { work, marks } => marks.stamp(work.metadata.clone()),
            Self::Delete { work } => work.metadata.clone(),
        }
    }
}

impl Marks {
    pub const LABELS: [&str; 5] = [
        fleet::PARENT_PLACEMENT,
        fleet::PARENT_NAMESPACE,
        fleet::ENVELOPE_KIND,
        fleet::ENVELOPE_NAMESPACE,
        fleet::ENVELOPE_NAME,
    ];

    /// Whether writing them gives the Work a new generation.
    pub fn change_spec_of(&self, work: &WorkView) -> bool {
        self.strategy != work.strategy || self.report_back != work.report_back
    }

    fn stamp(&self, mut metadata: ObjectMeta) -> ObjectMeta {
        let labels = metadata.labels.get_or_insert_default();
        labels.retain(|key, _| !Self::LABELS.contains(&key.as_str()));
        labels.extend(self.labels.clone());
        let annotations = metadata.annotations.get_or_insert_default();
        for (key, value) in self.annotations() {
            match value {
                Some(value) => annotations.insert(key.to_owned(), value),
                None => annotations.remove(key),
            };
        }
        metadata
    }

    pub fn annotations(&self) -> Annotations {
        let mut annotations = self.orders.to_annotations();
        annotations.push((fleet::ENVELOPE_NAME, self.envelope_name.clone()));
        annotations
    }
}
