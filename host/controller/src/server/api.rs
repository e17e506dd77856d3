//! The connection to one API server. Each request has a deadline, and no write is sent once the lease is lost.

use std::sync::Arc;
use std::time::Duration;

use http::header::{ACCEPT, RETRY_AFTER};
use http::{Method, StatusCode};
use kube::client::Body;
use kube::core::Status;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::sync::Semaphore;

use super::cache::Scope;
use super::connections::Connections;
use super::lease::Fence;
use super::resource::escape;
use super::{Endpoint, Error, Raw, Resource};
use crate::queue::backoff;
use crate::telemetry::metrics::METRICS;

/// This covers the retries of a busy server.
pub(super) const DEADLINE: Duration = Duration::from_secs(30);
/// For one page of a list, which a server without a watch cache reads from etcd.
const PAGE_DEADLINE: Duration = Duration::from_secs(55);
/// An object may be a megabyte, so a list starts with a small page, and the next ones aim at this size.
const PAGE_BYTES: usize = 2 << 20;
const FIRST_PAGE: usize = 32;
const LARGEST_PAGE: usize = 500;

pub(super) const JSON: &str = "application/json";

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Hub,
    Member,
    /// A member that the hub serves.
    PushMember,
}

/// Cheap to clone. Clones share their connections, and one bound on requests in flight.
#[derive(Clone)]
pub struct Api {
    connections: Arc<Connections>,
    side: Side,
    in_flight: Arc<Semaphore>,
    fence: Fence,
}

impl Api {
    pub fn new(config: kube::Config, side: Side, fence: Fence) -> Result<Self, Error> {
        let connections = Connections::to(config, side).map_err(|error| Error::from_kube(error, false))?;
        Ok(Self::over(connections, side, fence))
    }

    pub(super) fn over(connections: Connections, side: Side, fence: Fence) -> Self {
        let in_flight = Semaphore::new(if side == Side::Hub { 32 } else { 16 });
        Self { connections: connections.into(), side, in_flight: in_flight.into(), fence }
    }

    /// The same server, with turns of its own and another fence. A lease must not queue behind the work that it guards.
    pub(super) fn apart(&self, fence: Fence) -> Self {
        Self { in_flight: Arc::new(Semaphore::new(1)), fence, ..self.clone() }
    }

    pub fn fence(&self) -> &Fence {
        &self.fence
    }

    pub(super) fn connections(&self) -> &Connections {
        &self.connections
    }

    /// The error for a request that was never answered.
    pub(super) fn no_answer(&self, what: &str) -> Error {
        self.connections.renew();
        Error::Unreachable(what.to_owned())
    }

    pub fn at<'a>(&'a self, resource: &'a Resource, namespace: &str, name: &str) -> Endpoint<'a> {
        Endpoint::new(self, resource, namespace, name)
    }

    /// Creates an object of a type that the project knows, unless it exists. Says whether it did.
    pub async fn ensure<K: kube::Resource<DynamicType = ()> + Serialize>(&self, object: &K) -> Result<bool, Error> {
        match self.at(&Resource::of::<K>(), object.meta().namespace.as_deref().unwrap_or(""), "").create(object).await {
            Err(Error::Stale) => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// The UID of `kube-system`, which names a cluster for life.
    pub async fn cluster_uid(&self) -> Result<String, Error> {
        let namespaces = Resource::of::<k8s_openapi::api::core::v1::Namespace>();
        let found = self.at(&namespaces, "", "kube-system").get().await?;
        found
            .map(|namespace| namespace.uid().to_owned())
            .ok_or(Error::NotFound("it has no kube-system namespace".into()))
    }

    /// Visits each object as its page arrives, since a whole list can be gigabytes. Returns the list's resource version.
    pub async fn list_in_pages(&self, scope: &Scope, mut visit: impl FnMut(&Raw)) -> Result<String, Error> {
        #[derive(Deserialize)]
        struct Page {
            metadata: kube::api::ListMeta,
            items: Option<Vec<Raw>>,
        }
        let mut limit = FIRST_PAGE;
        let mut token = String::new();
        loop {
            let uri = format!("{}&limit={limit}&continue={token}", scope.uri());
            let request = build(Method::GET, &uri, (ACCEPT, JSON), Vec::new())?;
            let page: Page = self.exchange(request, PAGE_DEADLINE, false).await?;
            let items = page.items.unwrap_or_default();
            let largest = items.iter().map(|raw| raw.json().len()).max().unwrap_or(1);
            limit = (PAGE_BYTES / largest).clamp(1, LARGEST_PAGE.min(limit * 4));
            items.iter().for_each(&mut visit);
            match page.metadata.continue_.filter(|next| !next.is_empty()) {
                Some(next) => token = escape(&next),
                None => return Ok(page.metadata.resource_version.unwrap_or_default()),
            }
        }
    }

    /// None if there is nothing at the path.
    pub(super) async fn fetch<T: DeserializeOwned>(&self, path: &str, accept: &str) -> Result<Option<T>, Error> {
        match self.send(Method::GET, path, (ACCEPT, accept), Vec::new(), false).await {
            Err(Error::NotFound(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    pub(super) async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        header: (http::HeaderName, &str),
        body: Vec<u8>,
        holds_secrets: bool,
    ) -> Result<T, Error> {
        let _turn = self.in_flight.acquire().await;
        self.check_fence(&method)?;
        self.count(&method);
        self.exchange(build(method, path, header, body)?, DEADLINE, holds_secrets).await
    }

    pub(super) fn check_fence(&self, method: &Method) -> Result<(), Error> {
        if method != Method::GET && !self.fence.is_open() {
            return Err(Error::Unreachable("this process no longer holds its lease".into()));
        }
        Ok(())
    }

    pub(super) fn count(&self, method: &Method) {
        let server = if self.side == Side::Hub { "hub" } else { "member" };
        METRICS.api_requests.get_or_create(&[("server", server.into()), ("verb", method.to_string())]).inc();
    }

    /// Sends a request, and again for as long as the server says that it is busy.
    async fn exchange<T: DeserializeOwned>(
        &self,
        request: http::Request<Vec<u8>>,
        deadline: Duration,
        holds_secrets: bool,
    ) -> Result<T, Error> {
        let failed = |error| Error::from_kube(error, holds_secrets);
        let attempts = async {
            let mut refusals = 0;
            loop {
                self.check_fence(request.method())?;
                let response =
                    self.connections.for_request().send(request.clone().map(Body::from)).await.map_err(failed)?;
                let (head, body) = response.into_parts();
                let body = body.collect_bytes().await.map_err(failed)?;
                match head.status {
                    status if status.is_success() => return serde_json::from_slice(&body).map_err(Error::unreadable),
                    StatusCode::TOO_MANY_REQUESTS => {
                        tokio::time::sleep(retry_after(&head.headers).unwrap_or(backoff(refusals))).await;
                    }
                    status => return Err(Error::from_status(&refusal(status, &body), holds_secrets)),
                }
                refusals += 1;
            }
        };
        match tokio::time::timeout(deadline, attempts).await {
            Ok(answer) => answer,
            Err(_) => Err(self.no_answer(&format!("no answer in {} s", deadline.as_secs()))),
        }
    }
}

fn build(
    method: Method,
    uri: &str,
    (header, value): (http::HeaderName, &str),
    body: Vec<u8>,
) -> Result<http::Request<Vec<u8>>, Error> {
    let request = http::Request::builder().method(method).uri(uri).header(header, value).body(body);
    request.map_err(|error| Error::Invalid(error.to_string()))
}

fn retry_after(headers: &http::HeaderMap) -> Option<Duration> {
    let seconds: u16 = headers.get(RETRY_AFTER)?.to_str().ok()?.parse().ok()?;
    Some(Duration::from_secs(seconds.max(1).into()))
}

/// A proxy, or a path that is not served, answers in plain text.
pub(super) fn refusal(code: StatusCode, body: &[u8]) -> Status {
    let status = serde_json::from_slice(body);
    status.unwrap_or_else(|_| Status::failure(String::from_utf8_lossy(body).trim(), "")).with_code(code.as_u16())
}
