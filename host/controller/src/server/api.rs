//! Requests to one API server. Each has a deadline, and no write is sent once the lease is lost.

use std::sync::Arc;
use std::time::Duration;

use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE};
use leeway_api::PLACEMENT_GROUP;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::sync::Semaphore;

use super::error::is_busy;
use super::lease::Fence;
use super::resource::escape;
use super::{Error, Raw, Resource};
use crate::queue::backoff;
use crate::telemetry::metrics::METRICS;

/// This covers the retries of a busy server.
const DEADLINE: Duration = Duration::from_secs(30);
const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
/// The field manager of all that is not a manifest's content.
const MANAGER: &str = "leeway";

const JSON: &str = "application/json";

#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Hub,
    Member,
}

/// Cheap to clone. Clones share one bound on requests in flight.
#[derive(Clone)]
pub struct Api {
    pub(super) client: kube::Client,
    side: Side,
    in_flight: Arc<Semaphore>,
    fence: Fence,
}

/// One object, or with no name a collection.
pub struct Endpoint<'a> {
    api: &'a Api,
    resource: &'a Resource,
    path: String,
    manager: &'a str,
    /// What the server does about a field that it does not know.
    validation: &'static str,
}

impl Api {
    pub fn new(mut config: kube::Config, side: Side, fence: Fence) -> Result<Self, Error> {
        config.connect_timeout = Some(CONNECT_DEADLINE);
        // kube would also retry one broken aggregated API until the deadline, which looks like a server that is gone.
        config.default_retry = false;
        let client = config.try_into().map_err(|error| Error::from_kube(error, false))?;
        let in_flight = Arc::new(Semaphore::new(if side == Side::Hub { 32 } else { 16 }));
        Ok(Self { client, side, in_flight, fence })
    }

    /// The same server, with turns of its own and another fence. A lease must not queue behind the work that it guards.
    pub(super) fn apart(&self, fence: Fence) -> Self {
        Self { in_flight: Arc::new(Semaphore::new(1)), fence, ..self.clone() }
    }

    pub fn fence(&self) -> &Fence {
        &self.fence
    }

    pub fn at<'a>(&'a self, resource: &'a Resource, namespace: &str, name: &str) -> Endpoint<'a> {
        Endpoint { api: self, resource, path: resource.path(namespace, name), manager: MANAGER, validation: "Warn" }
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

    /// None if there is nothing at the path.
    pub(super) async fn fetch<T: DeserializeOwned>(&self, path: &str, accept: &str) -> Result<Option<T>, Error> {
        match self.send(Method::GET, path, (ACCEPT, accept), Vec::new(), false).await {
            Err(Error::NotFound(_)) => Ok(None),
            other => other.map(Some),
        }
    }

    async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        (header, value): (http::HeaderName, &str),
        body: Vec<u8>,
        holds_secrets: bool,
    ) -> Result<T, Error> {
        let _turn = self.in_flight.acquire().await;
        let request = http::Request::builder().method(&method).uri(path).header(header, value).body(body);
        let request = request.map_err(|error| Error::Invalid(error.to_string()))?;
        let server = if self.side == Side::Hub { "hub" } else { "member" };
        let attempts = async {
            let mut refusals = 0;
            loop {
                if method != Method::GET && !self.fence.is_open() {
                    return Err(Error::Unreachable("this process no longer holds its lease".into()));
                }
                METRICS.api_requests.get_or_create(&[("server", server.into()), ("verb", method.to_string())]).inc();
                match self.client.request_text(request.clone()).await {
                    Err(error) if is_busy(&error) => tokio::time::sleep(backoff(refusals)).await,
                    answer => return answer.map_err(|error| Error::from_kube(error, holds_secrets)),
                }
                refusals += 1;
            }
        };
        let answer = tokio::time::timeout(DEADLINE, attempts).await;
        let text = answer.map_err(|_| Error::Unreachable(format!("no answer in {} s", DEADLINE.as_secs())))??;
        serde_json::from_str(&text).map_err(Error::unreadable)
    }
}

impl<'a> Endpoint<'a> {
    /// Writes a manifest as this field manager. The server then refuses a field that it would otherwise drop.
    pub fn managed_by(self, manager: &'a str) -> Self {
        Self { manager, validation: "Strict", ..self }
    }

    /// Reads from the server itself, and no cache.
    pub async fn get(&self) -> Result<Option<Raw>, Error> {
        self.api.fetch(&self.path, JSON).await
    }

    pub async fn list(&self) -> Result<Vec<Raw>, Error> {
        self.list_labelled("").await
    }

    pub async fn list_labelled(&self, labels: &str) -> Result<Vec<Raw>, Error> {
        self.list_as(labels, JSON).await
    }

    /// The metadata of the objects that a label selector picks.
    pub async fn list_metadata(&self, labels: &str) -> Result<Vec<Raw>, Error> {
        self.list_as(labels, "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1").await
    }

    async fn list_as(&self, labels: &str, accept: &str) -> Result<Vec<Raw>, Error> {
        #[derive(Deserialize)]
        struct List {
            items: Option<Vec<Raw>>,
        }
        let path = format!("{}?labelSelector={}", self.path, escape(labels));
        let list: List = self.api.send(Method::GET, &path, (ACCEPT, accept), Vec::new(), false).await?;
        Ok(list.items.unwrap_or_default())
    }

    pub async fn create(&self, object: &impl Serialize) -> Result<Raw, Error> {
        self.write(Method::POST, "?", JSON, object).await
    }

    /// Whether the server would create the object, were there none of its name.
    pub async fn check_create(&self, object: &Value) -> Result<(), Error> {
        // The name is the last thing that a server checks.
        match self.write(Method::POST, "?dryRun=All&", JSON, object).await {
            Ok(_) | Err(Error::Stale) => Ok(()),
            Err(error) => Err(error),
        }
    }

    pub async fn replace(&self, object: &impl Serialize) -> Result<Raw, Error> {
        self.write(Method::PUT, "?", JSON, object).await
    }

    pub async fn apply(&self, object: &Value, force: bool) -> Result<Raw, Error> {
        self.write(Method::PATCH, &format!("?force={force}&"), "application/apply-patch+yaml", object).await
    }

    /// What a forced apply would make of the object.
    pub async fn dry_run(&self, object: &Value) -> Result<Raw, Error> {
        self.write(Method::PATCH, "?force=true&dryRun=All&", "application/apply-patch+yaml", object).await
    }

    pub async fn merge(&self, patch: &Value) -> Result<Raw, Error> {
        self.write(Method::PATCH, "?", "application/merge-patch+json", patch).await
    }

    /// Merges into the metadata of the object at this resource version.
    pub async fn edit_metadata(&self, seen: &kube::api::ObjectMeta, mut metadata: Value) -> Result<Raw, Error> {
        metadata["resourceVersion"] = json!(seen.resource_version);
        self.merge(&json!({"metadata": metadata})).await
    }

    /// Adds or takes away a finalizer; none if there was nothing to do.
    pub async fn set_finalizer(
        &self,
        seen: &kube::api::ObjectMeta,
        name: &str,
        wanted: bool,
    ) -> Result<Option<Raw>, Error> {
        let (present, others): (Vec<&str>, Vec<&str>) =
            seen.finalizers.iter().flatten().map(String::as_str).partition(|it| *it == name);
        if present.is_empty() != wanted {
            return Ok(None);
        }
        let finalizers: Vec<&str> = others.into_iter().chain(wanted.then_some(name)).collect();
        self.edit_metadata(seen, json!({"finalizers": finalizers})).await.map(Some)
    }

    /// Replaces the status of the object with this UID. Each status has one writer, so there is nothing to merge.
    pub async fn set_status(&self, uid: &str, status: &(impl Serialize + Sync)) -> Result<Raw, Error> {
        #[derive(Serialize)]
        struct Operation<T> {
            op: &'static str,
            path: &'static str,
            value: T,
        }
        let patch = (
            Operation { op: "test", path: "/metadata/uid", value: uid },
            Operation { op: "add", path: "/status", value: status },
        );
        self.write(Method::PATCH, "/status?", "application/json-patch+json", &patch).await
    }

    /// Deletes the object if it is still exactly this one. That it is gone already is no error.
    pub async fn delete(&self, uid: &str, resource_version: Option<&str>) -> Result<(), Error> {
        self.start_deleting(uid, resource_version).await.map(drop)
    }

    /// As [`Self::delete`]. Returns the object if it is terminating, and so still there.
    pub async fn start_deleting(&self, uid: &str, resource_version: Option<&str>) -> Result<Option<Value>, Error> {
        self.delete_with("Background", uid, resource_version).await
    }

    /// Deletes the object with this UID, and nothing that names it as an owner.
    pub async fn delete_alone(&self, uid: &str) -> Result<(), Error> {
        self.delete_with("Orphan", uid, None).await.map(drop)
    }

    async fn delete_with(
        &self,
        propagation: &str,
        uid: &str,
        resource_version: Option<&str>,
    ) -> Result<Option<Value>, Error> {
        let preconditions = json!({"uid": uid, "resourceVersion": resource_version});
        let options = json!({"propagationPolicy": propagation, "preconditions": preconditions}).to_string();
        let sent =
            self.api.send(Method::DELETE, &self.path, (CONTENT_TYPE, JSON), options.into(), self.holds_secrets());
        match sent.await {
            Ok(answer) => Ok(Some(answer).filter(|it: &Value| !it["metadata"]["deletionTimestamp"].is_null())),
            Err(Error::NotFound(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }

    async fn write(
        &self,
        method: Method,
        suffix: &str,
        content_type: &str,
        body: &impl Serialize,
    ) -> Result<Raw, Error> {
        let path =
            format!("{}{suffix}fieldManager={}&fieldValidation={}", self.path, escape(self.manager), self.validation);
        let body = serde_json::to_vec(body).map_err(|error| Error::Invalid(error.to_string()))?;
        self.api.send(method, &path, (CONTENT_TYPE, content_type), body, self.holds_secrets()).await
    }

    /// Admission can quote the stored object too, so this counts even for a request with no body.
    fn holds_secrets(&self) -> bool {
        self.resource.kind.is_secret() || self.resource.kind.is(PLACEMENT_GROUP, "Work")
    }
}
