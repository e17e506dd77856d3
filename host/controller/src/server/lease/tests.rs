use std::sync::atomic::{AtomicBool, Ordering};

use http::Method;
use serde_json::{Value, json};
use tokio_util::task::AbortOnDropHandle;

use super::*;
use crate::server::scripted::{Server, pass, server};

const TERM: Duration = Duration::from_secs(15);

/// A process that takes part in an election, and a server that stores its lease.
struct Replica {
    server: Server,
    lease: Value,
    fence: Fence,
    health: Health,
    has_broken_watch: Arc<AtomicBool>,
    _election: AbortOnDropHandle<anyhow::Result<()>>,
}

impl Replica {
    fn start(holder: Option<&str>) -> Self {
        let (fence, health) = (Fence::shut(), Health::default());
        let (api, server) = server(fence.clone());
        let election = Election::new(&api, "leeway-system", "hub", TERM, health.clone()).unwrap();
        let has_broken_watch = Arc::new(AtomicBool::new(false));
        let (monitored, is_broken) = (health.clone(), has_broken_watch.clone());
        let work = async move || {
            let started = Instant::now();
            let is_broken = is_broken.clone();
            let failure = move |lasting| {
                (is_broken.load(Ordering::Relaxed) && started.elapsed() >= lasting).then(|| "no watch".to_owned())
            };
            Err(monitored.monitor(failure).await.into())
        };
        let lease =
            json!({"metadata": {"name": "hub"}, "spec": {"holderIdentity": holder, "leaseDurationSeconds": 15}});
        let _election = AbortOnDropHandle::new(tokio::task::spawn_local(election.lead(work, std::future::pending())));
        Self { server, lease, fence, health, has_broken_watch, _election }
    }

    async fn serve(&mut self, seconds: u64) {
        let end = Instant::now() + Duration::from_secs(seconds);
        while let Some(request) = self.server.next_within(end.saturating_duration_since(Instant::now())).await {
            if request.method == Method::PUT {
                self.lease = request.body.clone();
            }
            request.answer(200, self.lease.clone());
        }
    }

    fn holder(&self) -> Option<&str> {
        self.lease["spec"]["holderIdentity"].as_str()
    }
}

async fn on_one_thread(test: impl Future<Output = ()>) {
    tokio::task::LocalSet::new().run_until(test).await;
}

#[tokio::test(start_paused = true)]
async fn a_standby_is_healthy_and_takes_over_only_after_a_whole_term_of_silence() {
    on_one_thread(async {
        let mut replica = Replica::start(Some("other"));
        for renewal in 0..5 {
            replica.lease["metadata"]["resourceVersion"] = renewal.to_string().into();
            replica.serve(14).await;
            assert_eq!((replica.holder(), replica.fence.is_open()), (Some("other"), false));
        }
        assert_eq!(replica.health.problem(), None);
        replica.serve(4).await;
        assert!(replica.holder() != Some("other") && replica.fence.is_open());
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_leader_that_gets_no_answer_stops_writing_before_its_term_ends_and_is_unhealthy() {
    on_one_thread(async {
        let mut replica = Replica::start(None);
        replica.serve(20).await;
        assert!(replica.fence.is_open());
        pass(11).await;
        assert!(!replica.fence.is_open());
        pass(49).await;
        assert!(replica.health.problem().unwrap().contains("cannot read the lease"));
        replica.serve(40).await;
        assert_eq!((replica.fence.is_open(), replica.health.problem()), (true, None));
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_leader_whose_watch_stays_broken_is_unhealthy_and_then_gives_up_the_lease() {
    on_one_thread(async {
        let mut replica = Replica::start(None);
        replica.has_broken_watch.store(true, Ordering::Relaxed);
        replica.serve(25).await;
        assert_eq!((replica.fence.is_open(), replica.health.problem().as_deref()), (true, Some("no watch")));
        replica.serve(25).await;
        assert_eq!((replica.fence.is_open(), replica.holder()), (false, None));
        replica.serve(20).await;
        assert!(
            replica.fence.is_open() && replica.health.problem().is_some(),
            "it tries again, and is still unhealthy"
        );
        replica.has_broken_watch.store(false, Ordering::Relaxed);
        replica.serve(5).await;
        assert_eq!(replica.health.problem(), None);
    })
    .await;
}

#[tokio::test(start_paused = true)]
async fn a_write_that_a_busy_server_put_off_is_not_sent_again_once_the_lease_is_lost() {
    let fence = Fence::shut();
    fence.open_until(Instant::now() + Duration::from_secs(5));
    let (api, mut server) = server(fence);
    let write = tokio::spawn(async move { api.ensure(&Namespace::default()).await });
    server.next().await.answer_busy(6);
    assert!(write.await.unwrap().unwrap_err().to_string().contains("no longer holds its lease"));
    assert!(server.next_within(TERM).await.is_none());
}
