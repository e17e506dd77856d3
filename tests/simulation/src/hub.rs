//! The hub's API server. A clone of it is a backup, or a process's caches.

mod evictions;
mod staged;

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ObjectMeta;
use leeway_api::eviction::Eviction;
use leeway_api::overrides::Override;
use leeway_api::placement::Placement;
use leeway_api::schedule::Schedule;
use leeway_api::staged::{Approval, Run, Strategy};
use leeway_api::strategy::ApplyStrategy;
use leeway_api::{ObjectId, keys};
use leeway_engine::inventory::{Inventory, Shelf, ShelfId, Source};
use leeway_engine::plan::{WorkOp, WorksByCluster};
use leeway_engine::policy::Descriptor;
use leeway_engine::removal::Provenance;
use leeway_engine::revision::Revision;
use leeway_engine::select::{self, Selection};
use leeway_engine::work::WorkView;
use leeway_engine::{Member, Object};

use crate::catalog::controls::Controls;
use crate::catalog::stages::Stages;
use crate::catalog::{CLUSTERS, Intent, Name, Registration};

/// A cluster's index, and a Work's name.
pub type WorkKey = (usize, String);

#[derive(Clone, Default)]
pub struct Hub {
    pub objects: Arc<BTreeMap<ObjectId, Source>>,
    pub overrides: Vec<Arc<Override>>,
    pub policies: Vec<Descriptor>,
    pub placements: [Option<(Intent, Arc<Placement>)>; 2],
    /// Each with its resource version.
    pub schedules: [Option<(u64, Arc<Schedule>)>; 2],
    pub members: BTreeMap<usize, (Registration, Arc<Member>)>,
    pub works: BTreeMap<WorkKey, StoredWork>,
    pub revisions: BTreeMap<String, Arc<Revision>>,
    /// Those of `shop`, by name.
    pub runs: BTreeMap<String, Arc<Run>>,
    pub approvals: BTreeMap<String, Arc<Approval>>,
    pub strategy: Option<(Stages, Arc<Strategy>)>,
    pub evictions: BTreeMap<String, Arc<Eviction>>,
    /// The `minAvailable` of its disruption budget.
    pub budget: Option<i32>,
    pub edited: EditTicks,
    /// The tick of the last edit by which a user asked for the claim `scratch` to go.
    pub scratch_requested_at: u64,
}

/// When users last edited what goes into a revision. In a cache, that tells how far it has come.
#[derive(Clone, Copy, Default)]
pub struct EditTicks {
    pub objects: u64,
    /// Or policies.
    pub overrides: u64,
}

impl EditTicks {
    pub fn covers(self, other: Self) -> bool {
        self.objects >= other.objects && self.overrides >= other.overrides
    }
}

#[derive(Clone)]
pub struct StoredWork {
    pub view: Arc<WorkView>,
    /// The tick at which the hub last changed what it asks for.
    pub written_at: u64,
    /// The manifests that the member truly had, and had available, when the status was written.
    pub confirmed: Arc<[Object]>,
    /// When the Deployment was last reported to have come up.
    pub up_since: Timestamp,
}

impl StoredWork {
    pub fn confirm(&mut self, confirmed: Arc<[Object]>, now: Timestamp) {
        let is_up = |objects: &[Object]| objects.iter().any(|object| *object.id() == Name::Web.id());
        if is_up(&confirmed) && !is_up(&self.confirmed) {
            self.up_since = now;
        }
        self.confirmed = confirmed;
    }
}

/// Gives out UIDs and resource versions. A restore does not wind it back.
#[derive(Default)]
pub struct Ticks(pub u64);

impl Ticks {
    pub fn next(&mut self) -> u64 {
        self.0 += 1;
        self.0
    }

    /// Its digits are the tick, and stay apart when it is shortened.
    pub fn uid(&mut self) -> String {
        format!("{:08}", self.next())
    }
}

/// The object is not the one that the write was conditional on.
pub struct Conflict;

impl Hub {
    pub fn shop_schedule(&self) -> Option<&Schedule> {
        self.schedules[0].as_ref().map(|(_, schedule)| &**schedule)
    }

    pub fn shop_controls(&self) -> Controls {
        self.placements[0].as_ref().map(|(intent, _)| intent.controls).unwrap_or_default()
    }

    pub fn shop_strategy(&self) -> ApplyStrategy {
        self.placements[0].as_ref().map(|(_, shop)| shop.spec.apply_strategy()).unwrap_or_default()
    }

    pub fn select(&self, placement: &Placement) -> Selection {
        let mut inventory = Inventory::default();
        for (id, source) in self.objects.iter() {
            let shelf = inventory.shelves.entry(ShelfId::preferred(id.kind.clone()));
            shelf.or_insert_with(|| Shelf::new(Some(id.namespace().is_some()))).insert(source.clone());
        }
        let empty = Selection::default();
        let selected = select::select(&placement.spec.resource_selectors, None, &inventory, &empty.exclusions);
        let selected = selected.expect("the selectors are valid");
        let provenance = |source: &&Source| Provenance { uid: source.uid.clone(), ..Provenance::default() };
        Selection {
            objects: selected.objects(),
            provenance: selected.sources.iter().map(provenance).collect(),
            ..empty
        }
    }

    pub fn works_of(&self, placement: &Placement) -> WorksByCluster {
        let id = placement.id();
        let mut works = WorksByCluster::new();
        for ((cluster, _), work) in self.works.iter().filter(|(_, work)| work.view.belongs_to(&id)) {
            works.entry(CLUSTERS[*cluster].0.to_owned()).or_default().push(work.view.clone());
        }
        works
    }

    pub fn write_work(
        &mut self,
        cluster: usize,
        op: &WorkOp,
        ticks: &mut Ticks,
        now: Timestamp,
    ) -> Result<(), Conflict> {
        let key = (cluster, op.name().to_owned());
        let stored = self.works.get(&key).cloned();
        let (seen, objects, marks) = match op {
            WorkOp::Put { existing, objects, marks, .. } => (existing.as_ref(), objects, marks),
            WorkOp::Patch { work, marks } => (Some(work), &work.objects, marks),
            WorkOp::Delete { work } => {
                return match stored {
                    Some(stored) if stored.view.uid() != work.uid() => Err(Conflict),
                    _ => {
                        self.delete_work(&key, ticks, now);
                        Ok(())
                    }
                };
            }
        };
        let version_of = |work: &Arc<WorkView>| work.metadata.resource_version.clone();
        if seen.map(version_of) != stored.as_ref().map(|it| version_of(&it.view))
            || !self.members.contains_key(&cluster)
        {
            return Err(Conflict);
        }
        let mut metadata = op.metadata();
        metadata.namespace = Some(keys::fleet::member_namespace(CLUSTERS[cluster].0));
        metadata.uid.get_or_insert_with(|| ticks.uid());
        let is_same_spec = seen.is_some_and(|work| work.objects == *objects && work.strategy == marks.strategy);
        metadata.generation = Some(metadata.generation.unwrap_or(0) + i64::from(!is_same_spec));
        metadata.resource_version = Some(ticks.next().to_string());
        let mut view = WorkView::new(metadata, marks.strategy.clone(), objects.clone());
        let mut work = StoredWork {
            view: Arc::new(view.clone()),
            written_at: ticks.0,
            confirmed: Arc::default(),
            up_since: Timestamp::MIN,
        };
        if let Some(stored) = stored {
            view.status = stored.view.status.clone();
            let asks_the_same = is_same_spec && view.orders.policies == stored.view.orders.policies;
            let written_at = if asks_the_same { stored.written_at } else { ticks.0 };
            work = StoredWork { view: view.into(), written_at, ..stored };
        }
        self.works.insert(key, work);
        Ok(())
    }

    pub fn delete_work(&mut self, key: &WorkKey, ticks: &mut Ticks, now: Timestamp) {
        self.edit_work(key, ticks, |work| {
            if !work.is_deleted() {
                work.metadata.deletion_timestamp = Some(Time(now));
                raise_generation(&mut work.metadata);
            }
        });
    }

    /// A deleted Work goes once it has no finalizer.
    pub fn edit_work(&mut self, key: &WorkKey, ticks: &mut Ticks, edit: impl FnOnce(&mut WorkView)) {
        let Some(stored) = self.works.get_mut(key) else { return };
        let work = Arc::make_mut(&mut stored.view);
        edit(work);
        work.metadata.resource_version = Some(ticks.next().to_string());
        if work.is_deleted() && work.metadata.finalizers.is_none() {
            self.works.remove(key);
        }
    }

    pub fn edit_placement(&mut self, index: usize, edit: impl FnOnce(&mut Intent, &mut Placement)) {
        if let Some((intent, placement)) = &mut self.placements[index] {
            edit(intent, Arc::make_mut(placement));
        }
    }
}

pub fn raise_generation(metadata: &mut ObjectMeta) {
    metadata.generation = metadata.generation.map(|generation| generation + 1);
}
