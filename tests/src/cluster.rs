//! A real API server, and what a test does to it.

mod access;
mod client;
mod etcd;
mod server;

use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

pub use self::access::User;
pub use self::client::Refusal;
pub use self::server::{ClusterOptions, Controllers};
use crate::{Object, Process, Ran, eventually};

pub(crate) const MERGE_PATCH: &str = "application/merge-patch+json";
const APPLY_PATCH: &str = "application/apply-patch+yaml";
const MANAGER: &str = "test";

/// The objects in YAML or JSON text.
#[track_caller]
pub fn documents(text: &str) -> Vec<Value> {
    // JSON's own parser has no limits for a large object to hit.
    let parsed =
        serde_json::from_str(text).map(|one| vec![one]).or_else(|_| serde_saphyr::from_multiple::<Value>(text));
    parsed.unwrap_or_else(|error| panic!("{error}")).into_iter().filter(|object| !object.is_null()).collect()
}

/// Objects are named by kind and key. A key is `NAME` or `NAMESPACE/NAME`.
pub struct Cluster {
    pub name: String,
    pub url: String,
    folder: PathBuf,
    etcd_prefix: String,
    client: client::Client,
    controllers: Option<Process>,
    /// Freeze it for a cluster that accepts connections and never answers.
    pub server: Process,
}

impl Cluster {
    pub fn object(&self, kind: &str, key: impl Display) -> Object<'_> {
        Object { cluster: self, kind: kind.to_owned(), key: key.to_string() }
    }

    /// The object, or null.
    #[track_caller]
    pub fn get(&self, kind: &str, key: impl Display) -> Value {
        self.object(kind, key).get()
    }

    /// An empty namespace means all of them.
    #[track_caller]
    pub fn list(&self, kind: &str, namespace: &str) -> Vec<Value> {
        let path = self.path(kind, &format!("{namespace}/"));
        serde_json::from_value(self.request("GET", path.trim_end_matches('/'), &Value::Null)["items"].take()).unwrap()
    }

    #[track_caller]
    pub fn names(&self, kind: &str, namespace: &str) -> Vec<String> {
        self.list(kind, namespace).iter().map(|object| object["metadata"]["name"].as_str().unwrap().into()).collect()
    }

    #[track_caller]
    pub fn create_namespace(&self, name: &str) {
        self.apply(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
    }

    /// Applies YAML documents or a JSON value on the server, with force, and waits for any CRDs to be served.
    #[track_caller]
    pub fn apply(&self, objects: impl Display) {
        self.try_apply(MANAGER, "default", objects).unwrap();
    }

    /// As [`Self::apply`], with a namespace for the objects that need one and name none.
    #[track_caller]
    pub fn apply_in(&self, namespace: &str, objects: impl Display) {
        self.try_apply(MANAGER, namespace, objects).unwrap();
    }

    #[track_caller]
    pub fn apply_as(&self, manager: &str, objects: impl Display) {
        self.try_apply(manager, "default", objects).unwrap();
    }

    pub fn try_apply(&self, manager: &str, namespace: &str, objects: impl Display) -> Result<(), Refusal> {
        let mut new_kinds = Vec::new();
        for object in documents(&objects.to_string()) {
            let text = |pointer| object.pointer(pointer).and_then(Value::as_str);
            let required = |pointer| text(pointer).unwrap_or_else(|| panic!("no {pointer} in {object}"));
            let resource = self.client.resource(required("/kind"), text("/apiVersion"));
            let path = resource.path(text("/metadata/namespace").unwrap_or(namespace), required("/metadata/name"));
            let query = format!("fieldManager={manager}&force=true&fieldValidation=Strict");
            self.try_request("PATCH", &format!("{path}?{query}"), APPLY_PATCH, &object)?;
            if object["kind"] == "CustomResourceDefinition" {
                new_kinds.push(required("/spec/names/kind").to_owned());
            }
        }
        for kind in new_kinds {
            self.client.resource(&kind, None);
        }
        Ok(())
    }

    /// Creates an object as it is, `managedFields` and all.
    #[track_caller]
    pub fn create(&self, object: &Value) -> Object<'_> {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let (kind, namespace) = (text("/kind"), text("/metadata/namespace"));
        self.try_create(object, "").unwrap();
        let created = self.object(kind, format!("{namespace}/{}", text("/metadata/name")));
        // Creating it has given every field to this request's manager.
        created.patch(json!({"metadata": {"managedFields": object["metadata"]["managedFields"]}}));
        created
    }

    /// The query is empty, or starts with `?`.
    pub fn try_create(&self, object: &Value, query: &str) -> Result<(), Refusal> {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
        let list = self.path(text("/kind"), &format!("{}/", text("/metadata/namespace")));
        self.try_request("POST", &format!("{}{query}", list.trim_end_matches('/')), "application/json", object)
            .map(drop)
    }

    /// Applies a folder of CRDs, and waits for them to be served.
    #[track_caller]
    pub fn install_crds(&self, folder: &Path) {
        Ran::of(self.kubectl().args(["apply", "--server-side", "--force-conflicts", "-f"]).arg(folder)).exits(0);
        for crd in self.list("CustomResourceDefinition", "") {
            self.client.resource(crd["spec"]["names"]["kind"].as_str().unwrap(), None);
        }
    }

    /// A request as the administrator. A null body is not sent.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, body: &Value) -> Value {
        self.try_request(method, path, "application/json", body).unwrap()
    }

    /// A reply that is not JSON comes back as a string.
    pub fn try_request(&self, method: &str, path: &str, content_type: &str, body: &Value) -> Result<Value, Refusal> {
        self.client.send(method, path, ("content-type", content_type), body)
    }

    /// Kills the API server. Its data stays.
    pub fn stop(&self) {
        self.server.kill();
    }

    /// Starts the API server again, on the same port and data.
    #[track_caller]
    pub fn restart(&self) {
        self.server.start();
        self.wait_until_ready();
        // Or they would back off for up to a minute.
        self.controllers.iter().for_each(Process::start);
    }

    /// The audit events so far of everyone but the test and Kubernetes itself, one per request, oldest first. Each has
    /// `verb`, `objectRef`, `requestURI`, `user.username` and `userAgent`. Needs [`ClusterOptions::audit`].
    #[track_caller]
    pub fn requests(&self) -> Vec<Value> {
        let log = fs::read_to_string(self.folder.join("audit.log")).expect("the cluster keeps an audit log");
        // The last line may be half written.
        log.lines().map_while(|line| serde_json::from_str(line).ok()).collect()
    }

    /// The requests that were meant to change something: no reads, and no dry runs.
    #[track_caller]
    pub fn writes(&self) -> Vec<Value> {
        let is_write = |event: &Value| {
            !matches!(event["verb"].as_str(), Some("get" | "list" | "watch"))
                && !event["requestURI"].as_str().unwrap().contains("dryRun=")
        };
        self.requests().into_iter().filter(is_write).collect()
    }

    pub(crate) fn path(&self, kind: &str, key: &str) -> String {
        let (namespace, name) = key.split_once('/').unwrap_or(("default", key));
        self.client.resource(kind, None).path(namespace, name)
    }

    #[track_caller]
    fn wait_until_ready(&self) {
        let ready = || {
            assert!(self.server.is_running(), "the API server of {} ended:\n{}", self.name, self.server.log());
            let get = |path| self.try_request("GET", path, "", &Value::Null);
            get("/readyz").and_then(|_| get("/api/v1/namespaces/default")).map(drop)
        };
        eventually(&format!("{} is ready", self.name), ready, Result::is_ok).unwrap();
    }
}
