//! Lets go of what a stock hub left its finalizers on, so that nothing is stuck once Leeway has taken its place.

use kube::api::ObjectMeta;
use leeway_api::{PLACEMENT_GROUP, keys};
use serde::Deserialize;

use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Catalog, Raw};

const KINDS: [&str; 6] = [
    "ClusterResourceOverride",
    "ResourceOverride",
    "ClusterResourceBinding",
    "ResourceBinding",
    "ClusterStagedUpdateRun",
    "StagedUpdateRun",
];

#[derive(Deserialize)]
struct Stuck {
    metadata: ObjectMeta,
}

/// Leeway's own finalizers have KubeFleet's names too.
pub fn is_stock(finalizer: &str) -> bool {
    keys::fleet::STOCK_FINALIZERS.contains(&finalizer)
}

/// Never returns.
pub async fn run(api: &Api) {
    futures::future::join_all(KINDS.map(|kind| tend(api, kind))).await;
    std::future::pending().await
}

async fn tend(api: &Api, kind: &'static str) {
    let catalog = Catalog::new(api.clone());
    let served = loop {
        match catalog.find(&format!("{PLACEMENT_GROUP}/v1beta1"), kind).await {
            Ok(Some(served)) => break served,
            // Only a hub that has had KubeFleet has bindings.
            Ok(None) => return,
            Err(_) => tokio::time::sleep(crate::queue::backoff(u32::MAX)).await,
        }
    };
    let read = |raw: &Raw| {
        let Stuck { metadata } = raw.parse()?;
        Ok((metadata.deletion_timestamp.is_some() && metadata.finalizers.iter().flatten().any(|it| is_stock(it)))
            .then_some(metadata))
    };
    let queue = Queue::new("leftovers");
    let woken = queue.clone();
    let stuck = std::sync::Arc::new(Cache::start(
        api,
        Scope::all(served.resource.clone()),
        read,
        move |_: Event<ObjectMeta>| woken.wake(kind),
    ));
    let release = |_| {
        let (api, stuck) = (api.clone(), stuck.clone());
        async move {
            for metadata in stuck.all() {
                let [namespace, name] =
                    [&metadata.namespace, &metadata.name].map(|text| text.as_deref().unwrap_or_default());
                api.at(stuck.resource(), namespace, name).remove_finalizers(&metadata, is_stock).await?;
            }
            Ok(())
        }
    };
    queue.run(1, release).await;
}
