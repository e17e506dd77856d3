//! The hub: turns placements into Works, keeps the members' books, and serves the push members.

mod confinements;
mod evictions;
mod history;
mod janitor;
mod kubeconfig;
mod members;
mod membership;
mod metrics;
mod originals;
mod placement;
mod policies;
mod push;
mod resealing;
mod revisions;
mod setup;
mod shadows;
mod shares;
mod snapshots;
mod sources;
mod staged;
mod status_copies;
mod wake;
mod warnings;
mod watches;
mod works;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use leeway_api::overrides::{ClusterResourceOverride, Override, OverrideId, ResourceOverride};
use leeway_api::placement::{ClusterResourcePlacement, Placement, PlacementId, ResourcePlacement};
use leeway_api::schedule::{PlacementSchedule, Schedule};
use leeway_engine::Member;
use leeway_engine::render::targeting;
use leeway_engine::revision::DigestKey;
use leeway_engine::sealing::Holder;
use leeway_engine::select::Exclusions;
use parking_lot::Mutex;

use crate::keys::Keys;
use crate::modules::VerifyingLoader;
use crate::modules::folder::LocalPolicies;
use crate::queue::Queue;
use crate::server::cache::Cache;
use crate::server::{Api, Error};
use crate::telemetry::health::{Health, Stalled};
use confinements::Confinements;
use evictions::Evictions;
use originals::Originals;
use policies::Registry;
use revisions::Revisions;
use shares::Shares;
use snapshots::overrides::OverrideSnapshots;
use sources::Sources;
use staged::Staged;
use status_copies::StatusCopies;
use wake::Waker;
use warnings::Warnings;
use works::Works;

const OVERRIDE_WORKERS: usize = 4;

pub struct Config {
    pub api: Api,
    /// Holds the members' credentials, the revisions, the stored modules and the lease.
    pub namespace: String,
    pub loader: Arc<VerifyingLoader>,
    pub local_policies: LocalPolicies,
    /// The only folder from which `file:` modules are read.
    pub module_dir: Option<PathBuf>,
    pub exclusions: Exclusions,
    /// With one, this process only serves the push members that are labelled with it.
    pub shard: Option<String>,
    pub allow_insecure_members: bool,
    pub health: Health,
}

/// What the placement controller reads.
struct Hub {
    api: Api,
    namespace: String,
    waker: Arc<Waker>,
    /// The cluster-scoped kind, then the namespaced one.
    placements: [Cache<Placement>; 2],
    overrides: [Cache<Override>; 2],
    staged: [Staged; 2],
    evictions: Evictions,
    confinements: Confinements,
    schedules: Arc<Cache<PlacementSchedule>>,
    members: Arc<Cache<Member>>,
    works: Arc<Works>,
    sources: Sources,
    policies: Arc<Registry>,
    revisions: Revisions,
    key: DigestKey,
    keys: Keys,
    override_snapshots: OverrideSnapshots,
    selected_bytes: Shares,
    rendered_bytes: Shares,
    warnings: Warnings,
    status_copies: StatusCopies,
    originals: Originals,
    /// By placement. A reconcile takes its own out, and puts it back.
    memories: Mutex<HashMap<PlacementId, placement::Memory>>,
}

/// Runs until dropped. It fails at the start if the server is not set up as a hub, and later only if it has stalled.
pub async fn run(config: &Config) -> anyhow::Result<()> {
    let api = &config.api;
    let own_uid = setup::wait_for_server(api).await?;
    let waker = Arc::new(Waker::new());
    let keys = needed(config, "the key that seals Secrets", Keys::stored(Holder::Hub, api, &config.namespace).await)?;
    let queues = ["push", "members", "resealing", "module-access"].map(Queue::new);
    let members = Arc::new(members::watch(api, waker.clone(), queues.clone()));
    let [pushes, memberships, resealing, module_access] = queues;
    let pusher = push::Pusher::new(config, own_uid.clone(), keys.clone(), members.clone(), pushes);
    if config.shard.is_some() {
        return tokio::select! {
            () = pusher.clone().run() => Ok(()),
            stalled = config.health.monitor(|duration| pusher.failure_lasting(duration)) => Err(stalled.into()),
        };
    }

    let changed_overrides = Queue::new("overrides");
    let hub =
        Arc::new(Hub::start(config, waker, members.clone(), &changed_overrides, resealing, module_access, keys).await?);
    let membership = membership::Membership::new(api, own_uid, members, hub.policies.clone(), memberships);
    let _gauges = metrics::publish(hub.clone());
    tracing::info!("the hub is running");
    // None of these ends. They share this task, so a panic in any of them ends the process.
    let controllers = async {
        tokio::join!(
            hub.waker.queue.run(placement::WORKERS, |id| placement::reconcile(hub.clone(), id)),
            changed_overrides.run(OVERRIDE_WORKERS, |id| hub.clone().snapshot_override(id)),
            hub.status_copies.queue.run(status_copies::WORKERS, |id| status_copies::reconcile(hub.clone(), id)),
            hub.originals.queue.run(originals::WORKERS, |id| originals::reconcile(hub.clone(), id)),
            warnings::run(&hub),
            resealing::run(&hub),
            hub.sources.run(),
            hub.policies.clone().run(),
            membership.clone().run(),
            pusher.clone().run(),
            janitor::run(api)
        )
    };
    let failure_lasting = |duration| {
        let of_members = pusher.failure_lasting(duration).or_else(|| membership.failure_lasting(duration));
        of_members.or_else(|| hub.failure_lasting(duration))
    };
    tokio::select! {
        _ = controllers => Ok(()),
        stalled = config.health.monitor(failure_lasting) => Err(stalled.into()),
    }
}

/// For a key that the hub keeps in a Secret, and cannot start without.
fn needed<T>(config: &Config, what: &str, key: Result<T, Error>) -> anyhow::Result<T> {
    match key {
        Err(error @ (Error::Unreachable(_) | Error::Failed(_) | Error::Stale)) => {
            Err(Stalled(format!("reading {what}: {error}")).into())
        }
        key => key.with_context(|| format!("the hub must be able to create Secrets in {}", config.namespace)),
    }
}

impl Hub {
    async fn start(
        config: &Config,
        waker: Arc<Waker>,
        members: Arc<Cache<Member>>,
        changed_overrides: &Arc<Queue<OverrideId>>,
        resealing: Arc<Queue<String>>,
        module_access: Arc<Queue<String>>,
        keys: Keys,
    ) -> anyhow::Result<Self> {
        let api = &config.api;
        let revisions = Revisions::new(api, &config.namespace);
        let key = needed(config, "the key of digests", revisions.digest_key().await)?;
        let originals = Originals::new();
        let works = Arc::new(Works::watch(api, waker.clone(), originals.queue.clone(), resealing, keys.clone()));
        let schedules = Arc::new(watches::schedules(api, &waker));
        Ok(Self {
            api: api.clone(),
            namespace: config.namespace.clone(),
            policies: Registry::start(
                config,
                waker.clone(),
                members.clone(),
                works.clone(),
                schedules.clone(),
                module_access,
            )
            .await?,
            placements: [
                watches::placements::<ClusterResourcePlacement>(api, &waker),
                watches::placements::<ResourcePlacement>(api, &waker),
            ],
            overrides: [
                watches::overrides::<ClusterResourceOverride>(api, &waker, changed_overrides),
                watches::overrides::<ResourceOverride>(api, &waker, changed_overrides),
            ],
            staged: Staged::watch(api, &waker),
            evictions: Evictions::watch(api, &waker),
            confinements: Confinements::watch(api, &waker),
            sources: Sources::new(api, config.exclusions.clone(), waker.clone()),
            override_snapshots: OverrideSnapshots::new(api, key.clone()),
            selected_bytes: Shares::default(),
            rendered_bytes: Shares::default(),
            warnings: Warnings::default(),
            status_copies: StatusCopies::watch(api),
            memories: Mutex::default(),
            originals,
            waker,
            schedules,
            members,
            works,
            revisions,
            key,
            keys,
        })
    }

    /// Nothing is written until every input has been listed, nor while a watch is broken.
    fn is_current(&self) -> bool {
        self.placements.iter().all(Cache::is_current)
            && self.overrides.iter().all(Cache::is_current)
            && self.staged.iter().all(Staged::is_current)
            && self.evictions.cache.is_current()
            && self.confinements.cache.is_current()
            && self.schedules.is_current()
            && self.members.is_current()
            && self.works.cache.is_current()
    }

    fn failure_lasting(&self, duration: Duration) -> Option<String> {
        let mut failures = (self.placements.iter().map(|cache| cache.failure_lasting(duration)))
            .chain(self.overrides.iter().map(|cache| cache.failure_lasting(duration)))
            .chain(self.staged.iter().map(|staged| staged.failure_lasting(duration)))
            .chain([self.schedules.failure_lasting(duration), self.works.cache.failure_lasting(duration)])
            .chain([self.confinements.cache.failure_lasting(duration)])
            .chain([self.evictions.cache.failure_lasting(duration), self.policies.failure_lasting(duration)]);
        failures.find_map(|failure| failure)
    }

    async fn snapshot_override(self: Arc<Self>, id: OverrideId) -> Result<(), Error> {
        let overrides = self.overrides_like(&id);
        let Some(given) = overrides.get(id.namespace.as_deref().unwrap_or_default(), &id.name) else {
            self.override_snapshots.forget(&id);
            return Ok(());
        };
        let had_failed = self.override_snapshots.was_tried(&given);
        if self.override_snapshots.names_of(std::slice::from_ref(&given)).is_empty() {
            self.override_snapshots.publish(overrides.resource(), &given).await?;
            if had_failed {
                self.waker.wake_those(|placement| targeting::fits_placement(&given, Some(placement)));
            }
        }
        Ok(())
    }

    fn all_overrides(&self) -> Vec<Arc<Override>> {
        self.overrides.iter().flat_map(Cache::all).collect()
    }

    fn overrides_like(&self, id: &OverrideId) -> &Cache<Override> {
        &self.overrides[usize::from(id.namespace.is_some())]
    }

    fn staged_like(&self, id: &PlacementId) -> &Staged {
        &self.staged[usize::from(id.namespace.is_some())]
    }

    fn placements_like(&self, id: &PlacementId) -> &Cache<Placement> {
        &self.placements[usize::from(id.namespace.is_some())]
    }

    fn placement(&self, id: &PlacementId) -> Option<Arc<Placement>> {
        self.placements_like(id).get(id.scope(), &id.name)
    }

    fn schedule(&self, id: &PlacementId) -> Option<Arc<PlacementSchedule>> {
        self.schedules.get("", &Schedule::name_for(id))
    }
}
