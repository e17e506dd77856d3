//! What the planner asks for beyond its snapshot, and the answers.

use std::collections::HashMap;
use std::sync::Arc;

use leeway_api::cluster::MemberCluster;
use leeway_api::eviction::{DisruptionBudget, Eviction};
use leeway_api::placement::PlacementId;
use leeway_api::schedule::{RevisionRef, Schedule};
use leeway_api::{Kind, ObjectId};

use super::WorksByCluster;
use crate::inventory::Source;
use crate::policy::Version;
use crate::render::Rendered;
use crate::revision::{Revision, is_still_deletable};
use crate::{Cluster, Object};

/// The caller makes these reads, adds the answers to its [`Reads`], and plans again. The same read may come twice.
#[derive(Debug, Default)]
pub struct NeedsReads(pub Vec<Read>);

#[derive(Debug)]
pub enum Read {
    /// A stored revision, by its digest.
    Revision(String),
    Render(Arc<Revision>, Arc<Cluster>),
    /// An object on the hub, past every cache.
    Object(ObjectId),
    /// The CRD of a kind, past every cache.
    Definition(Kind),
    /// Whether the server still has the placement's UID and spec as the snapshot does.
    Placement,
    /// That the snapshot has the placement's overrides, policies and confinement as the server does. If it does not, the
    /// caller takes another.
    Restrictions,
    /// The placement's, past every cache.
    DisruptionBudget,
    /// The eviction of this name, past every cache.
    Eviction(String),
    /// The MemberCluster of this name, past every cache.
    Member(String),
    Witness,
    PublishedIndexes,
    WorksOf(PlacementId),
}

#[derive(Default)]
pub struct Reads {
    /// By digest. None for one that is lost.
    pub revisions: HashMap<String, Option<Arc<Revision>>>,
    /// By the revision's digest, and then by cluster.
    pub renders: HashMap<String, HashMap<String, Rendering>>,
    pub server: ServerReads,
}

/// These answers hold for one reconcile. An answer of none means that the server could not be asked.
#[derive(Default)]
pub struct ServerReads {
    pub objects: HashMap<ObjectId, Option<HubObject>>,
    pub definitions: HashMap<Kind, Option<Definition>>,
    pub is_placement_current: Option<bool>,
    pub are_restrictions_confirmed: bool,
    /// The inner none is that there is no such object, and so for the next two.
    pub disruption_budget: Option<Option<DisruptionBudget>>,
    pub evictions: HashMap<String, Option<Eviction>>,
    pub members: HashMap<String, Option<MemberCluster>>,
    pub witness: Option<Witness>,
    pub published: Option<PublishedIndexes>,
    pub works_of: HashMap<PlacementId, WorksByCluster>,
}

pub struct Rendering {
    /// The facts that it was rendered for.
    pub cluster: Arc<Cluster>,
    pub rendered: Rendered,
}

impl Rendering {
    fn holds_for(&self, revision: &Revision, cluster: &Arc<Cluster>) -> bool {
        if Arc::ptr_eq(&self.cluster, cluster) || self.cluster == *cluster {
            return true;
        }
        self.cluster.metadata() == cluster.metadata()
            && !property_readers(revision).any(|policy| policy.matches_cluster(cluster))
    }
}

fn property_readers(revision: &Revision) -> impl Iterator<Item = &Version> {
    let rendering = revision.policies.iter().filter(|policy| policy.renders).map(|policy| &policy.version);
    rendering.filter(|version| version.may_read_properties())
}

pub enum HubObject {
    /// The hub serves no version of its kind.
    NotServed,
    Absent,
    Present {
        /// None if it is terminating, or is of a sort that no selector picks.
        source: Option<Box<Source>>,
        is_terminating: bool,
        is_namespaced: bool,
        owners: Vec<Kind>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Definition {
    /// No CRD defines the kind.
    Absent,
    /// The server is deleting all objects of the kind.
    Deleted,
    Present {
        uid: String,
    },
}

/// The placement's dependent. The garbage collector takes its owner reference off in a deletion with `--cascade=orphan`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Witness {
    /// It has its owner, or had until it went with a foreground deletion or with its namespace.
    Owned,
    Orphaned,
    /// It is gone, and this process never saw it.
    Unknown,
}

/// The highest index among the placement's snapshots of each kind, which a stock hub or a lost schedule may have left.
#[derive(Clone, Copy, Debug, Default)]
pub struct PublishedIndexes {
    pub resources: Option<i64>,
    pub policy: Option<i64>,
}

impl From<Read> for NeedsReads {
    fn from(read: Read) -> Self {
        Self(vec![read])
    }
}

/// All the results, or else all that they need, so that one round of reads serves them together.
pub(super) fn all<T>(results: impl IntoIterator<Item = Result<T, NeedsReads>>) -> Result<Vec<T>, NeedsReads> {
    let mut values = Vec::new();
    let mut needs = NeedsReads::default();
    for result in results {
        match result {
            Ok(value) => values.push(value),
            Err(NeedsReads(reads)) => needs.0.extend(reads),
        }
    }
    if needs.0.is_empty() { Ok(values) } else { Err(needs) }
}

impl Reads {
    /// Spares reading it back, and replaces a copy that was read, which shares no object with the hub's caches.
    pub fn note_stored(&mut self, revision: &Arc<Revision>) {
        self.revisions.insert(revision.digest.clone(), Some(revision.clone()));
    }

    /// Forgets what the next reconcile must read afresh, and the revisions and renders that the schedule has no use for.
    pub fn expire(&mut self, schedule: Option<&Schedule>) {
        self.server = ServerReads::default();
        let digest_of = |number: Option<i64>| Some(schedule?.revision(number?)?.digest.as_str());
        let for_all = [schedule.and_then(Schedule::latest).map(|it| it.number), schedule.and_then(|it| it.last_good)];
        let [latest, last_good] = for_all.map(digest_of);
        let pinned: Vec<_> = schedule.into_iter().flat_map(Schedule::pinned).map(|it| digest_of(Some(it))).collect();
        for (digest, renders) in &mut self.renders {
            renders.retain(|cluster, _| {
                let Some(entry) = schedule.and_then(|schedule| schedule.clusters.get(cluster)) else { return false };
                let own = entry.target.as_ref().map_or(last_good, |target| digest_of(target.revision));
                [latest, own].iter().chain(&pinned).any(|it| *it == Some(digest))
            });
        }
        self.renders.retain(|_, renders| !renders.is_empty());
        let departures = schedule.iter().flat_map(|schedule| &schedule.departures);
        let unconfirmed: Vec<_> =
            departures.filter(|it| it.reason.is_none()).map(|it| digest_of(Some(it.revision))).collect();
        self.revisions.retain(|digest, _| {
            self.renders.contains_key(digest)
                || [latest, last_good].iter().chain(&unconfirmed).chain(&pinned).any(|it| *it == Some(digest))
        });
    }

    /// Whether a changed property of some cluster could change a render of a revision that is in use.
    pub fn renders_follow_properties(&self) -> bool {
        self.revisions.values().flatten().any(|revision| property_readers(revision).next().is_some())
    }

    pub(super) fn revision(&self, stored: &RevisionRef) -> Result<Option<&Arc<Revision>>, NeedsReads> {
        let found = self.revisions.get(&stored.digest).ok_or_else(|| Read::Revision(stored.digest.clone()))?;
        Ok(found.as_ref())
    }

    pub(super) fn render(&self, revision: &Arc<Revision>, cluster: &Arc<Cluster>) -> Result<&Rendered, NeedsReads> {
        match self.renders.get(&revision.digest).and_then(|renders| renders.get(&cluster.name)) {
            Some(found) if found.holds_for(revision, cluster) => Ok(&found.rendered),
            _ => Err(Read::Render(revision.clone(), cluster.clone()).into()),
        }
    }

    pub(super) fn object(&self, id: &ObjectId) -> Result<Option<&HubObject>, NeedsReads> {
        Ok(self.server.objects.get(id).ok_or_else(|| Read::Object(id.clone()))?.as_ref())
    }

    /// Whether the hub still gives the permission to delete a volume that it once gave. An object that is gone cannot
    /// have taken it back. None if the server could not be asked.
    pub(super) fn is_still_deletable(
        &self,
        volume: &Object,
        envelope: Option<&ObjectId>,
    ) -> Result<Option<bool>, NeedsReads> {
        Ok(self.object(envelope.unwrap_or(volume.id()))?.map(|found| match found {
            HubObject::Present { source: Some(source), .. } => is_still_deletable(volume, &source.object),
            _ => true,
        }))
    }

    pub(super) fn definition(&self, kind: &Kind) -> Result<Option<&Definition>, NeedsReads> {
        Ok(self.server.definitions.get(kind).ok_or_else(|| Read::Definition(kind.clone()))?.as_ref())
    }

    pub(super) fn disruption_budget(&self) -> Result<Option<&DisruptionBudget>, NeedsReads> {
        Ok(self.server.disruption_budget.as_ref().ok_or(Read::DisruptionBudget)?.as_ref())
    }

    pub(super) fn eviction(&self, name: &str) -> Result<Option<&Eviction>, NeedsReads> {
        Ok(self.server.evictions.get(name).ok_or_else(|| Read::Eviction(name.to_owned()))?.as_ref())
    }

    pub(super) fn member(&self, name: &str) -> Result<Option<&MemberCluster>, NeedsReads> {
        Ok(self.server.members.get(name).ok_or_else(|| Read::Member(name.to_owned()))?.as_ref())
    }

    pub(super) fn is_placement_current(&self) -> Result<bool, NeedsReads> {
        Ok(self.server.is_placement_current.ok_or(Read::Placement)?)
    }

    pub(super) fn confirm_restrictions(&self) -> Result<(), NeedsReads> {
        if self.server.are_restrictions_confirmed { Ok(()) } else { Err(Read::Restrictions.into()) }
    }
}
