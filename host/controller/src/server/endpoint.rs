//! The requests that can be made of one object or one collection.

use http::Method;
use http::header::{ACCEPT, CONTENT_TYPE};
use kube::api::ObjectMeta;
use leeway_api::PLACEMENT_GROUP;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::api::JSON;
use super::resource::escape;
use super::{Api, Error, Raw, Resource};

/// The field manager of all that is not a manifest's content.
const MANAGER: &str = "leeway";

/// One object, or with no name a collection.
pub struct Endpoint<'a> {
    api: &'a Api,
    resource: &'a Resource,
    path: String,
    manager: &'a str,
    /// What the server does about a field that it does not know.
    validation: &'static str,
}

/// One step of a JSON patch.
#[derive(Serialize)]
struct Operation<T> {
    op: &'static str,
    path: &'static str,
    value: T,
}

impl<'a> Endpoint<'a> {
    pub(super) fn new(api: &'a Api, resource: &'a Resource, namespace: &str, name: &str) -> Self {
        Self { api, resource, path: resource.path(namespace, name), manager: MANAGER, validation: "Warn" }
    }

    /// Writes a manifest as this field manager. The server then refuses a field that it would otherwise drop.
    pub fn managed_by(self, manager: &'a str) -> Self {
        Self { manager, validation: "Strict", ..self }
    }

    /// Writes as this field manager. The server drops a field that it does not know.
    pub fn signed_by(self, manager: &'a str) -> Self {
        Self { manager, ..self }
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
    pub async fn edit_metadata(&self, seen: &ObjectMeta, mut metadata: Value) -> Result<Raw, Error> {
        metadata["resourceVersion"] = json!(seen.resource_version);
        self.merge(&json!({"metadata": metadata})).await
    }

    /// None if the object has it already.
    pub async fn add_finalizer(&self, seen: &ObjectMeta, name: &str) -> Result<Option<Raw>, Error> {
        let mut finalizers = seen.finalizers.clone().unwrap_or_default();
        if finalizers.iter().any(|it| it == name) {
            return Ok(None);
        }
        finalizers.push(name.to_owned());
        self.edit_metadata(seen, json!({"finalizers": finalizers})).await.map(Some)
    }

    /// Takes off the finalizers that `is_ours` picks; none if there was nothing to do.
    pub async fn remove_finalizers(&self, seen: &ObjectMeta, is_ours: fn(&str) -> bool) -> Result<Option<Raw>, Error> {
        let (ours, others): (Vec<&String>, Vec<&String>) = seen.finalizers.iter().flatten().partition(|it| is_ours(it));
        if ours.is_empty() {
            return Ok(None);
        }
        match self.edit_metadata(seen, json!({"finalizers": others})).await {
            // A cache still has an object for a moment after its last finalizer was taken off.
            Err(Error::NotFound(_)) => Ok(None),
            written => written.map(Some),
        }
    }

    /// Replaces the status of the object with this UID. Each status has one writer, so there is nothing to merge.
    pub async fn set_status(&self, uid: &str, status: &(impl Serialize + Sync)) -> Result<Raw, Error> {
        self.set_status_if(Operation { op: "test", path: "/metadata/uid", value: uid }, status).await
    }

    /// As [`Self::set_status`], if nothing of the object has changed since `seen`.
    pub async fn set_status_of(&self, seen: &ObjectMeta, status: &(impl Serialize + Sync)) -> Result<Raw, Error> {
        let value = seen.resource_version.as_deref().unwrap_or_default();
        self.set_status_if(Operation { op: "replace", path: "/metadata/resourceVersion", value }, status).await
    }

    /// Takes the status off, if nothing of the object has changed since `seen`.
    pub async fn remove_status_of(&self, seen: &ObjectMeta) -> Result<Raw, Error> {
        let guard = Operation { op: "replace", path: "/metadata/resourceVersion", value: &seen.resource_version };
        let patch = (guard, json!({"op": "remove", "path": "/status"}));
        self.write(Method::PATCH, "/status?", "application/json-patch+json", &patch).await
    }

    async fn set_status_if(&self, guard: Operation<&str>, status: &(impl Serialize + Sync)) -> Result<Raw, Error> {
        let patch = (guard, Operation { op: "add", path: "/status", value: status });
        self.write(Method::PATCH, "/status?", "application/json-patch+json", &patch).await
    }

    /// Deletes the object if it is still exactly this one. That it is gone already is no error.
    pub async fn delete(&self, uid: &str, resource_version: Option<&str>) -> Result<(), Error> {
        self.start_deleting(uid, resource_version).await.map(drop)
    }

    /// Deletes whatever object has the name. It is only for objects that Leeway names for itself.
    pub async fn delete_if_present(&self) -> Result<(), Error> {
        match self.api.send::<Value>(Method::DELETE, &self.path, (ACCEPT, JSON), Vec::new(), self.holds_secrets()).await
        {
            Ok(_) | Err(Error::NotFound(_)) => Ok(()),
            Err(error) => Err(error),
        }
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
