//! Prometheus metrics, and the endpoint that serves them beside the probes.

use std::sync::LazyLock;

use axum::Router;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::routing::get;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

use super::fleet::FleetCollector;
use super::health::Health;

pub static METRICS: LazyLock<Metrics> = LazyLock::new(Metrics::new);

type Labelled<const N: usize, M> = Family<[(&'static str, String); N], M>;

macro_rules! metrics {
    ($($name:ident: $type:ty = $help:literal,)*) => {
        /// None is labelled by object or by message, so their number stays bounded.
        pub struct Metrics {
            registry: Registry,
            $(pub $name: $type,)*
        }

        impl Metrics {
            fn new() -> Self {
                let mut metrics = Self { registry: Registry::with_prefix("leeway"), $($name: Default::default(),)* };
                $(metrics.registry.register(stringify!($name), $help, metrics.$name.clone());)*
                metrics.registry.register_collector(Box::new(FleetCollector));
                metrics
            }
        }
    };
}

metrics! {
    policy_calls: Labelled<2, Counter> = "Calls into the sandbox, by policy and hook",
    policy_fuel: Labelled<2, Counter> = "Fuel used, by policy and hook",
    policy_failures: Labelled<2, Counter> = "Calls that gave no usable answer, by policy and kind of failure",
    placement_reconciles: Labelled<1, Counter> = "Reconciles of a placement",
    placement_renders: Labelled<1, Counter> = "Clusters rendered, by placement",
    drifted_objects: Labelled<1, Gauge> = "Objects that differ from their manifest now, by cluster",
    drift_repairs: Labelled<1, Counter> = "Drifted or deleted objects that were written again, by cluster",
    api_requests: Labelled<2, Counter> = "Requests other than lists and watches, by server (hub or member) and verb",
    queue_depth: Labelled<1, Gauge> = "Items that wait for a worker, by queue",
    task_restarts: Labelled<1, Counter> = "Tasks that died and were started again, by task",
    leader: Gauge = "1 while this process holds its lease",
}

/// Serves `/metrics` and `/healthz`.
pub async fn serve(listener: TcpListener, health: Health) -> std::io::Result<()> {
    let metrics = async || {
        let mut text = String::new();
        prometheus_client::encoding::text::encode(&mut text, &METRICS.registry).expect("a string takes any text");
        ([(CONTENT_TYPE, "application/openmetrics-text; version=1.0.0; charset=utf-8")], text)
    };
    let healthz = async move || match health.problem() {
        None => (StatusCode::OK, "ok\n".to_owned()),
        Some(problem) => (StatusCode::SERVICE_UNAVAILABLE, format!("{problem}\n")),
    };
    axum::serve(listener, Router::new().route("/metrics", get(metrics)).route("/healthz", get(healthz))).await
}
