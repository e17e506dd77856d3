use serde_json::{Value, json};
use tokio::time::timeout;

use super::*;
use crate::server::lease::Fence;
use crate::server::scripted::{Request, Server, pass, server};

const PERIOD: Duration = Duration::from_secs(60);

fn object(name: &str, annotations: Value) -> Value {
    json!({"metadata": {"name": name, "resourceVersion": "1", "annotations": annotations}})
}

/// Keeps the member's three watches going, and adds an object of this kind every second. Counts the heartbeats of ten
/// minutes.
async fn heartbeats_under_churn(kind: &'static str, annotations: Value) -> u32 {
    let (api, mut server) = server(Fence::default());
    let mut taker = CensusTaker::start(&api);
    let _member = tokio_util::task::AbortOnDropHandle::new(tokio::spawn(async move {
        let mut watches = Vec::new();
        for second in 0.. {
            while let Some(request) = server.next_within(Duration::from_millis(1)).await {
                match request.uri.contains("watch=") {
                    true => watches.push((request.uri.contains(kind), request.open_watch(1))),
                    false => request.answer_list(1, &[]),
                }
            }
            for (churns, watch) in &watches {
                let event = if *churns { "ADDED" } else { "DELETED" };
                watch.send(event, object(&format!("churn-{second}"), annotations.clone()));
            }
            pass(1).await;
        }
    }));
    let (started, mut heartbeats) = (Instant::now(), 0);
    while started.elapsed() < 10 * PERIOD {
        drop(timeout(PERIOD, taker.early_heartbeat(Instant::now())).await);
        taker.take();
        heartbeats += 1;
    }
    heartbeats
}

async fn next_for(server: &mut Server, kind: &str, unanswered: &mut Vec<Request>) -> Request {
    loop {
        let request = server.next().await;
        if request.uri.contains(kind) {
            return request;
        }
        unanswered.push(request);
    }
}

/// One test, since the turns for lists are the process's, and a wait for another test's turn would skip time.
#[tokio::test(start_paused = true)]
async fn churn_and_refusals_cause_no_flood() {
    // Ten are regular, and one brings the first count.
    assert_eq!(heartbeats_under_churn("/pods", json!({})).await, 11);
    assert_eq!(heartbeats_under_churn("/nodes", json!({})).await, 11);
    assert_eq!(heartbeats_under_churn("/namespaces", json!({})).await, 15);
    let placed = heartbeats_under_churn("/namespaces", json!({"leeway.dev/owner": "shop-work/1"})).await;
    assert!((110..=125).contains(&placed), "{placed}");

    let (api, mut server) = server(Fence::default());
    let (taker, mut unanswered) = (CensusTaker::start(&api), Vec::new());
    let (started, mut lists) = (Instant::now(), 0);
    while started.elapsed() < 10 * PERIOD {
        next_for(&mut server, "/pods", &mut unanswered).await.answer_list(1, &[]);
        let refusal = json!({"code": 403, "message": "no watch"});
        next_for(&mut server, "/pods", &mut unanswered).await.answer(403, refusal);
        lists += 1;
    }
    pass(1).await;
    assert!(lists <= 15, "{lists}");
    assert_eq!(taker.pods.read(|pods| pods.count()), Reading::Failed("no watch".into()));
}
