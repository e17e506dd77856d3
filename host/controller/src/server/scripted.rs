//! An API server whose every answer a test gives, for faults that a real one cannot be made to have.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::Body;
use futures::StreamExt;
use futures::channel::mpsc as stream;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::connections::{Connect, Connections};
use super::lease::Fence;
use super::{Api, Side};

pub struct Server {
    requests: mpsc::UnboundedReceiver<Request>,
    pools: Arc<AtomicUsize>,
    watch_pools: Arc<AtomicUsize>,
}

/// A request that is dropped fails as a refused connection would. One that is held is never answered.
pub struct Request {
    pub method: http::Method,
    pub uri: String,
    pub body: Value,
    answer: oneshot::Sender<http::Response<Body>>,
}

/// An open watch. Dropping it ends the watch.
pub struct Watch(stream::UnboundedSender<std::io::Result<String>>);

pub fn server(fence: Fence) -> (Api, Server) {
    let (sender, requests) = mpsc::unbounded_channel();
    let service = tower::service_fn(move |request: http::Request<kube::client::Body>| {
        let sender = sender.clone();
        async move {
            let (head, body) = request.into_parts();
            let body = serde_json::from_slice(&body.collect_bytes().await.unwrap()).unwrap_or_default();
            let (answer, answered) = oneshot::channel();
            drop(sender.send(Request { method: head.method, uri: head.uri.to_string(), body, answer }));
            answered.await
        }
    });
    let counting = |counter: &Arc<AtomicUsize>| -> Connect {
        let (counter, service) = (counter.clone(), service.clone());
        Box::new(move || {
            counter.fetch_add(1, Ordering::Relaxed);
            Ok(kube::Client::new(service.clone(), "default"))
        })
    };
    let server = Server { requests, pools: Arc::default(), watch_pools: Arc::default() };
    let connections = Connections::new(counting(&server.pools), Some(counting(&server.watch_pools))).unwrap();
    (Api::over(connections, Side::Hub, fence), server)
}

impl Server {
    pub async fn next(&mut self) -> Request {
        self.next_within(Duration::from_secs(3600)).await.expect("a request comes")
    }

    pub async fn next_within(&mut self, patience: Duration) -> Option<Request> {
        tokio::time::timeout(patience, self.requests.recv()).await.ok().flatten()
    }

    /// How many times the client has started with new connections.
    pub fn pools(&self) -> usize {
        self.pools.load(Ordering::Relaxed)
    }

    /// The same for watches.
    pub fn watch_pools(&self) -> usize {
        self.watch_pools.load(Ordering::Relaxed)
    }
}

impl Request {
    pub fn answer(self, code: u16, body: Value) {
        self.answer_with(http::Response::builder().status(code), body.to_string().into());
    }

    pub fn answer_busy(self, seconds: u32) {
        self.answer_with(http::Response::builder().status(429).header("Retry-After", seconds), "Too many".into());
    }

    #[track_caller]
    pub fn answer_list(self, resource_version: u32, items: &[Value]) {
        assert!(!self.uri.contains("watch="), "{} is not a list", self.uri);
        self.answer(200, json!({"metadata": {"resourceVersion": resource_version.to_string()}, "items": items}));
    }

    #[track_caller]
    pub fn open_watch(self, from: u32) -> Watch {
        assert!(self.uri.contains("watch=true") && self.uri.ends_with(&format!("Version={from}")), "{}", self.uri);
        let (sender, events) = stream::unbounded();
        self.answer_with(http::Response::builder(), Body::from_stream(events.boxed()));
        Watch(sender)
    }

    fn answer_with(self, head: http::response::Builder, body: Body) {
        drop(self.answer.send(head.body(body).unwrap()));
    }
}

impl Watch {
    pub fn send(&self, kind: &str, object: Value) {
        self.send_text(&event(kind, object));
    }

    pub fn send_text(&self, text: &str) {
        self.0.unbounded_send(Ok(text.to_owned())).unwrap();
    }

    pub fn reset(self) {
        self.0.unbounded_send(Err(std::io::ErrorKind::ConnectionReset.into())).unwrap();
    }
}

pub fn event(kind: &str, object: Value) -> String {
    format!("{{\"type\":\"{kind}\",\"object\":{object}}}\n")
}

pub async fn pass(seconds: u64) {
    tokio::time::sleep(Duration::from_secs(seconds)).await;
}
