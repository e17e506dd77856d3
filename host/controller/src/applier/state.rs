//! The caches and connections that all of one member's Works share.

use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::work::Work;
use leeway_engine::ownership::Claim;
use leeway_engine::work::WorkView;
use leeway_engine::{Cluster, sealing};
use parking_lot::RwLock;

use super::config::Config;
use super::connection::Connection;
use super::interest::Interest;
use super::released::ReleasedObjects;
use super::secret_values::KnownSecrets;
use super::volume_owners::VolumeOwners;
use super::watches::Watches;
use crate::keys::Keys;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope, Slot};
use crate::server::{Endpoint, Raw, Resource};

pub struct State {
    pub config: Config,
    pub member: Arc<Connection>,
    pub cluster: RwLock<Arc<Cluster>>,
    pub works: Cache<WorkView>,
    pub interest: Arc<Interest>,
    pub watches: Watches,
    pub volume_owners: VolumeOwners,
    pub released: ReleasedObjects,
    pub secrets: KnownSecrets,
    keys: Keys,
}

impl State {
    pub fn new(config: Config, keys: Keys, member: Arc<Connection>, cluster: Cluster) -> Self {
        let interest = Arc::new(Interest::new(Queue::new("works")));
        let index = interest.clone();
        let scope = Scope::within(Resource::of::<Work>(), &config.namespace());
        let opening = keys.clone();
        let read = move |raw: &Raw| {
            let mut work = crate::work::read(raw)?;
            opening.ring().open_secrets(&mut work);
            Ok(Some(work))
        };
        let works = Cache::start(&config.hub, scope, read, move |event: Event<WorkView>| match event {
            Event::Changed { old: Some(old), new: Some(new), .. }
                if old.asks_the_same(new) && old.metadata.finalizers == new.metadata.finalizers =>
            {
                index.work_touched(old, new)
            }
            Event::Changed { key: (_, name), old, new, .. } => index.work_changed(name, old, new),
            Event::Listed => index.wake_all(),
            Event::Failed => {}
        });
        Self {
            watches: Watches::new(member.clone(), interest.clone()),
            volume_owners: VolumeOwners::watch(member.clone(), interest.clone()),
            released: ReleasedObjects::new(member.clone()),
            secrets: KnownSecrets::default(),
            cluster: RwLock::new(cluster.into()),
            config,
            keys,
            member,
            works,
            interest,
        }
    }

    /// Tries the Secrets that are still sealed once more. A shard can see a Work before the key that it is sealed to.
    pub fn open_rest(&self, mut work: Arc<WorkView>) -> Arc<WorkView> {
        if work.objects.iter().any(sealing::is_sealed) {
            self.keys.ring().open_secrets(Arc::make_mut(&mut work));
        }
        work
    }

    pub fn set_cluster(&self, cluster: Cluster) {
        if **self.cluster.read() != cluster {
            *self.cluster.write() = cluster.into();
            self.interest.wake_all();
        }
    }

    /// For a member that is back from an outage.
    pub fn catch_up(&self) {
        self.watches.start_afresh();
        self.interest.wake_all();
    }

    /// The Work on the hub.
    pub fn endpoint_of(&self, work: &WorkView) -> Endpoint<'_> {
        self.config.hub.at(self.works.resource(), work.namespace(), work.name())
    }

    /// What it means to this Work that the AppliedWork `owner` owns the object.
    pub fn claim_of(&self, owner: &str, id: &ObjectId, work: &WorkView) -> Claim {
        match self.works.slot(work.namespace(), owner) {
            None => Claim::LeftBehind,
            Some(Slot::Kept(owner)) => Claim::of(&owner, id, work),
            Some(Slot::Skipped | Slot::Unreadable) => Claim::Held,
        }
    }
}
