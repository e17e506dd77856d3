use k8s_openapi::api::core::v1::ConfigMap;
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use super::*;
use crate::server::Resource;
use crate::server::lease::Fence;
use crate::server::scripted::{Request, Server, pass, server};

/// Each reconcile is one request for the key's name.
fn start(workers: usize) -> (Arc<Queue<PlacementId>>, Server, AbortOnDropHandle<()>) {
    let (api, server) = server(Fence::default());
    let queue = Queue::new("test");
    let reconcile = move |key: PlacementId| {
        let api = api.clone();
        async move {
            api.at(&Resource::of::<ConfigMap>(), "", &key.name).get().await?;
            match key.name.as_str() {
                "panics" => panic!("on purpose"),
                "hangs" => std::future::pending().await,
                _ => Ok(()),
            }
        }
    };
    let running = queue.clone();
    (queue, server, AbortOnDropHandle::new(tokio::spawn(async move { running.run(workers, reconcile).await })))
}

fn key(namespace: &str, name: &str) -> PlacementId {
    PlacementId { namespace: Some(namespace.into()), name: name.into() }
}

fn name(request: &Request) -> String {
    request.uri.rsplit('/').next().unwrap().to_owned()
}

fn finish(request: Request) {
    request.answer(200, json!({"metadata": {}}));
}

#[tokio::test(start_paused = true)]
async fn a_key_that_is_woken_while_it_runs_runs_once_more_afterwards() {
    let (queue, mut server, _running) = start(8);
    queue.wake(key("a", "one"));
    let first = server.next().await;
    (0..3).for_each(|_| queue.wake(key("a", "one")));
    assert!(server.next_within(Duration::from_secs(5)).await.is_none());
    finish(first);
    finish(server.next().await);
    assert!(server.next_within(Duration::from_secs(60)).await.is_none());
}

#[tokio::test(start_paused = true)]
async fn a_failing_key_waits_longer_each_time_up_to_fifteen_seconds() {
    let (queue, mut server, _running) = start(1);
    queue.wake(key("a", "one"));
    let mut request = server.next().await;
    let mut pauses = Vec::new();
    for _ in 0..10 {
        request.answer(500, json!({}));
        let failed_at = Instant::now();
        request = server.next().await;
        pauses.push(failed_at.elapsed().as_millis());
    }
    assert_eq!(pauses, [100, 200, 400, 800, 1600, 3200, 6400, 12_800, 15_000, 15_000]);
}

#[tokio::test(start_paused = true)]
async fn a_reconcile_that_panics_or_hangs_is_started_again() {
    for fault in ["panics", "hangs"] {
        let (queue, mut server, _running) = start(1);
        queue.wake(key("a", fault));
        finish(server.next().await);
        assert_eq!(name(&server.next().await), fault);
    }
}

#[tokio::test(start_paused = true)]
async fn a_tenant_with_many_slow_keys_leaves_workers_for_the_others() {
    let (queue, mut server, _running) = start(8);
    (0..50).for_each(|number| queue.wake(key("greedy", &number.to_string())));
    let _slow = [server.next().await, server.next().await];
    pass(1).await;
    queue.wake(key("modest", "one"));
    assert_eq!(name(&server.next_within(Duration::from_secs(1)).await.unwrap()), "one");
}

#[tokio::test(start_paused = true)]
async fn tenants_take_turns_whoever_asked_first() {
    let (queue, mut server, _running) = start(1);
    for (namespace, name) in [("a", "a1"), ("a", "a2"), ("a", "a3"), ("b", "b1"), ("b", "b2")] {
        queue.wake_after(key(namespace, name), Duration::from_millis(if namespace == "a" { 1 } else { 2 }));
    }
    let mut order = Vec::new();
    for _ in 0..5 {
        let request = server.next().await;
        order.push(name(&request));
        pass(1).await;
        finish(request);
    }
    assert_eq!(order, ["a1", "b1", "a2", "b2", "a3"]);
}
