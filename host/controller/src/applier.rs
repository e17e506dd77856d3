//! Makes one member hold what its Works say, and keeps it so by watching.
//!
//! A pass over a Work is cheap, because each object remembers what it was last judged on. So any change simply wakes
//! the Works that it concerns, and only the objects that changed cost a policy call or a request.

mod connection;
mod detach;
mod fight;
mod inspect;
mod interest;
mod ledger;
mod object;
mod pass;
mod policies;
mod reader;
mod released;
mod removal;
mod report;
mod shadow;
mod status;
mod volume_owners;
mod watches;
mod write;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use leeway_api::ObjectId;
use leeway_api::work::Work;
use leeway_engine::Cluster;
use leeway_engine::ownership::Claim;
use parking_lot::{Mutex, RwLock};

pub(crate) use connection::Connection;
pub use inspect::Inspector;

use crate::agent::Agent;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Error, Resource};
use interest::Interest;
use leeway_engine::work::WorkView;
use pass::Memory;
use released::ReleasedObjects;
use volume_owners::VolumeOwners;
use watches::Watches;

/// Works handled at once. The member's client bounds the requests.
const WORKERS: usize = 8;

pub(crate) struct Applier {
    agent: Agent,
    member: Arc<Connection>,
    cluster: RwLock<Arc<Cluster>>,
    works: Cache<WorkView>,
    interest: Arc<Interest>,
    watches: Watches,
    volume_owners: VolumeOwners,
    pub released: ReleasedObjects,
    /// By Work. A pass takes its Work's out, and puts it back.
    memories: Mutex<HashMap<String, Memory>>,
}

impl Applier {
    pub fn new(agent: Agent, member: Arc<Connection>, cluster: Cluster) -> Arc<Self> {
        let interest = Arc::new(Interest::new(Queue::new("works")));
        let index = interest.clone();
        let scope = Scope::within(Resource::of::<Work>(), &agent.namespace());
        let works = Cache::start(
            &agent.hub,
            scope,
            |raw| crate::work::read(raw).map(Some),
            move |event: Event<WorkView>| match event {
                Event::Changed { old: Some(old), new: Some(new), .. }
                    if old.asks_the_same(new) && old.metadata.finalizers == new.metadata.finalizers => {}
                Event::Changed { key: (_, name), old, new, .. } => index.work_changed(name, old, new),
                Event::Listed => index.wake_all(),
                Event::Failed => {}
            },
        );
        let watches = Watches::new(member.clone(), interest.clone());
        Arc::new(Self {
            volume_owners: VolumeOwners::watch(member.clone(), interest.clone()),
            released: ReleasedObjects::new(member.clone()),
            agent,
            member,
            cluster: RwLock::new(cluster.into()),
            works,
            interest,
            watches,
            memories: Mutex::default(),
        })
    }

    /// Takes in the cluster's facts, and catches up if the member is `back` from an outage.
    pub fn update(&self, cluster: Cluster, back: bool) {
        if back {
            self.watches.start_afresh();
        }
        if back || **self.cluster.read() != cluster {
            *self.cluster.write() = cluster.into();
            self.interest.wake_all();
        }
    }

    /// What is wrong, if the member's Works have been out of sight for at least this long.
    pub fn failure_lasting(&self, duration: Duration) -> Option<String> {
        self.works.failure_lasting(duration)
    }

    /// Never returns.
    pub async fn run(self: Arc<Self>) {
        let follow_local_policies = async {
            let Some(mut policies) = self.agent.local_policies.clone() else { return };
            while policies.changed().await.is_ok() {
                self.interest.wake_all();
            }
        };
        let (_membership, namespace) = (self.member.watch_membership(), self.agent.namespace());
        let reconciling = self.interest.queue.run(WORKERS, |name| self.clone().reconcile(name));
        tokio::join!(
            detach::run(&self.member, &namespace),
            self.volume_owners.watch_snapshots(),
            reconciling,
            follow_local_policies
        );
    }

    async fn reconcile(self: Arc<Self>, name: String) -> Result<(), Error> {
        // Without the whole list of Works, another Work's objects would look abandoned.
        if !self.works.is_current() {
            return Ok(());
        }
        let memory = self.memories.lock().remove(&name);
        let Some(work) = self.works.get(&self.agent.namespace(), &name) else { return Ok(()) };
        let mut memory =
            memory.filter(|memory| memory.is_of(&work)).unwrap_or_else(|| Memory::new(&work, &self.agent.name));
        let result = pass::run(&self, &work, &mut memory).await;
        self.memories.lock().insert(name, memory);
        result
    }

    /// The Works other than this one that want to own the object.
    fn others_wanting(&self, id: &ObjectId, this: &WorkView) -> Vec<Arc<WorkView>> {
        let others = self.interest.works_wanting(id).into_iter().filter(|name| name != this.name());
        others
            .filter_map(|name| self.works.get(this.namespace(), &name))
            .filter(|work| !work.strategy.only_reports())
            .collect()
    }

    /// What it means to this Work that the AppliedWork `owner` owns the object.
    fn claim_of(&self, owner: &str, id: &ObjectId, this: &WorkView) -> Claim {
        if self.works.slot(this.namespace(), owner).is_none() {
            return Claim::LeftBehind;
        }
        let is_sibling = self.works.get(this.namespace(), owner).is_some_and(|other| other.is_sibling_of(this));
        let wanting = self.interest.works_wanting(id);
        let wants = |work: &str| wanting.iter().any(|name| name == work);
        if is_sibling && wants(this.name()) && !wants(owner) { Claim::PassedOn } else { Claim::Held }
    }
}
