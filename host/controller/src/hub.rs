//! The hub: turns placements into Works, keeps the members' books, and serves the push members.

mod janitor;
mod kubeconfig;
mod members;
mod membership;
mod placement;
mod policies;
mod push;
mod shadows;
mod sources;
mod wake;
mod warnings;
mod works;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use leeway_api::crds;
use leeway_api::overrides::{ClusterResourceOverride, Override, ResourceOverride};
use leeway_api::placement::{ClusterResourcePlacement, Placement, PlacementId, ResourcePlacement};
use leeway_api::policy::WasmPolicy;
use leeway_engine::policy::Loader;
use leeway_engine::render::targeting;
use leeway_engine::select::Exclusions;
use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use crate::modules::folder::LocalPolicies;
use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Catalog, Error, Raw, Resource};
use crate::telemetry::health::Health;
use members::Member;
use policies::Registry;
use sources::Sources;
use wake::Waker;
use warnings::Warnings;
use works::Works;

pub struct Config {
    pub api: Api,
    /// Holds the members' credentials, the stored modules and the lease.
    pub namespace: String,
    pub loader: Arc<Loader>,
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
    members: Arc<Cache<Member>>,
    works: Arc<Works>,
    sources: Sources,
    policies: Arc<Registry>,
    warnings: Warnings,
    /// By placement. A pass takes its own out, and puts it back.
    memories: Mutex<HashMap<PlacementId, placement::Memory>>,
}

/// Runs until dropped. It fails at the start if the server is not set up as a hub, and later only if it has stalled.
pub async fn run(config: &Config) -> anyhow::Result<()> {
    let own_uid = wait_for_server(&config.api).await?;
    let (waker, pushes, memberships) = (Arc::new(Waker::new()), Queue::new("push"), Queue::new("members"));
    let members = Arc::new(members::watch(&config.api, waker.clone(), [pushes.clone(), memberships.clone()]));
    let pusher = push::Pusher::new(config, own_uid.clone(), members.clone(), pushes);
    if config.shard.is_some() {
        return tokio::select! {
            () = pusher.clone().run() => Ok(()),
            stalled = config.health.monitor(|duration| pusher.failure_lasting(duration)) => Err(stalled.into()),
        };
    }

    let api = &config.api;
    let works = Arc::new(Works::watch(api, waker.clone()));
    let policies = Registry::start(config, waker.clone(), works.clone()).await?;
    let membership = membership::Membership::new(api, own_uid, members.clone(), policies.clone(), memberships);
    let hub = Arc::new(Hub {
        api: api.clone(),
        namespace: config.namespace.clone(),
        placements: [
            watch_placements::<ClusterResourcePlacement>(api, &waker),
            watch_placements::<ResourcePlacement>(api, &waker),
        ],
        overrides: [
            watch_overrides::<ClusterResourceOverride>(api, &waker),
            watch_overrides::<ResourceOverride>(api, &waker),
        ],
        sources: Sources::new(api, config.exclusions.clone(), waker.clone()),
        members,
        works,
        policies: policies.clone(),
        waker,
        warnings: Warnings::default(),
        memories: Mutex::default(),
    });
    tracing::info!("the hub is running");
    let placing = hub.waker.queue.run(placement::WORKERS, |id| placement::reconcile(hub.clone(), id));
    let failure_lasting = |duration| {
        let of_members = pusher.failure_lasting(duration).or_else(|| membership.failure_lasting(duration));
        of_members.or_else(|| hub.failure_lasting(duration))
    };
    // None of these ends. They share this task, so a panic in any of them ends the process.
    let controllers = async {
        tokio::join!(
            placing,
            warnings::run(&hub),
            hub.sources.run(),
            policies.run(),
            membership.clone().run(),
            pusher.clone().run(),
            janitor::run(api)
        )
    };
    tokio::select! {
        _ = controllers => Ok(()),
        stalled = config.health.monitor(failure_lasting) => Err(stalled.into()),
    }
}

/// Checks the CRDs, and returns the hub cluster's UID.
async fn wait_for_server(api: &Api) -> anyhow::Result<String> {
    let catalog = Catalog::new(api.clone());
    let check = async || {
        let policies = Resource::of::<WasmPolicy>();
        for definition in crds::for_hub().into_iter().map(|definition| definition.spec) {
            let (api_version, kind) =
                (format!("{}/{}", definition.group, definition.versions[0].name), definition.names.kind);
            match catalog.find(&api_version, &kind).await? {
                Some(_) => {}
                // A hub that keeps KubeFleet's CRDs lacks only this one.
                None if kind == policies.kind.name => {
                    api.ensure(&crds::for_policies()).await?;
                    catalog.wait_for(&policies).await?;
                }
                None => return Err(Error::NotFound(format!("the server does not serve {kind} in {api_version}"))),
            }
        }
        api.cluster_uid().await
    };
    // CRDs that were applied a moment ago are not yet served.
    let mut patience = 0..10;
    loop {
        match check().await {
            Err(error @ (Error::Unreachable(_) | Error::Failed(_))) => {
                tracing::warn!(%error, "waiting for the hub's API server")
            }
            Err(Error::NotFound(_)) if patience.next().is_some() => {}
            result => {
                return result.context("the hub needs its CRDs; run `leeway crds | kubectl apply --server-side -f -`");
            }
        }
        tokio::time::sleep(Duration::from_millis(500)).await;
    }
}

fn watch_placements<K: kube::Resource<DynamicType = ()>>(api: &Api, waker: &Arc<Waker>) -> Cache<Placement> {
    let read = |raw: &Raw| {
        let mut placement: Placement = raw.parse()?;
        placement.metadata.managed_fields = None;
        Ok(Some(placement))
    };
    let waker = waker.clone();
    Cache::start(api, Scope::all(Resource::of::<K>()), read, move |event| match event {
        Event::Changed { old, new, .. } => waker.placement_changed(old.map(Arc::as_ref), new.map(Arc::as_ref)),
        Event::Listed => waker.wake_all(),
        Event::Failed => {}
    })
}

fn watch_overrides<K>(api: &Api, waker: &Arc<Waker>) -> Cache<Override>
where
    K: kube::Resource<DynamicType = ()> + DeserializeOwned + Into<Override>,
{
    let read = |raw: &Raw| {
        let given: K = raw.parse()?;
        Ok(given.meta().deletion_timestamp.is_none().then(|| given.into()))
    };
    let waker = waker.clone();
    Cache::start(api, Scope::all(Resource::of::<K>()), read, move |event| match event {
        Event::Changed { old, new, .. } if old != new => {
            waker.wake_those(|id| old.iter().chain(&new).any(|given| targeting::fits_placement(given, Some(id))));
        }
        Event::Listed => waker.wake_all(),
        Event::Changed { .. } | Event::Failed => {}
    })
}

impl Hub {
    /// Nothing is written until every input has been listed, nor while a watch is broken.
    fn is_current(&self) -> bool {
        self.placements.iter().all(Cache::is_current)
            && self.overrides.iter().all(Cache::is_current)
            && self.members.is_current()
            && self.works.cache.is_current()
    }

    fn failure_lasting(&self, duration: Duration) -> Option<String> {
        let mut failures = (self.placements.iter().map(|cache| cache.failure_lasting(duration)))
            .chain(self.overrides.iter().map(|cache| cache.failure_lasting(duration)))
            .chain([self.works.cache.failure_lasting(duration), self.policies.failure_lasting(duration)]);
        failures.find_map(|failure| failure)
    }

    fn all_overrides(&self) -> Vec<Arc<Override>> {
        self.overrides.iter().flat_map(Cache::all).collect()
    }

    fn placements_like(&self, id: &PlacementId) -> &Cache<Placement> {
        &self.placements[usize::from(id.namespace.is_some())]
    }
}
