//! A blocking client that finds a kind's URL by discovery.

use std::sync::LazyLock;
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::runtime::{Builder, Runtime};

use crate::eventually;

const DISCOVERY: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
const DEADLINE: Duration = Duration::from_secs(60);

static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| {
    #[allow(deprecated, reason = "ring is the provider that the binary uses")]
    rustls::crypto::ring::default_provider().install_default().ok();
    Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap()
});

/// A failed request. The code is 0 if no answer came.
#[derive(Debug)]
pub struct Refusal {
    pub code: u16,
    pub message: String,
}

#[derive(Clone, Debug)]
pub struct Resource {
    api_version: String,
    kind: String,
    plural: String,
    namespaced: bool,
}

impl Resource {
    pub fn path(&self, namespace: &str, name: &str) -> String {
        let root = if self.api_version.contains('/') { "apis" } else { "api" };
        let scope =
            if self.namespaced && !namespace.is_empty() { format!("/namespaces/{namespace}") } else { "".into() };
        format!("/{root}/{}{scope}/{}/{name}", self.api_version, self.plural)
    }
}

pub struct Client {
    inner: kube::Client,
    resources: Mutex<Vec<Resource>>,
}

impl Client {
    pub fn new(kubeconfig: &Value) -> Self {
        let kubeconfig: Kubeconfig = serde_json::from_value(kubeconfig.clone()).unwrap();
        let inner = RUNTIME.block_on(async {
            let mut config =
                kube::Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await.unwrap();
            config.proxy_url = None;
            kube::Client::try_from(config).unwrap()
        });
        Self { inner, resources: Mutex::default() }
    }

    pub fn send(&self, method: &str, path: &str, header: (&str, &str), body: &Value) -> Result<Value, Refusal> {
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request = http::Request::builder().method(method).uri(path).header(header.0, header.1).body(body).unwrap();
        let refusal = |code, cause: &str| Refusal { code, message: format!("{method} {path}: {cause}") };
        match RUNTIME.block_on(async { tokio::time::timeout(DEADLINE, self.inner.request_text(request)).await }) {
            Ok(Ok(text)) => Ok(serde_json::from_str(&text).unwrap_or(Value::String(text))),
            Ok(Err(kube::Error::Api(status))) => Err(refusal(status.code, &status.message)),
            Ok(Err(error)) => Err(refusal(0, &error.to_string())),
            Err(_) => Err(refusal(0, "timed out")),
        }
    }

    /// Waits for the kind to be served.
    #[track_caller]
    pub fn resource(&self, kind: &str, api_version: Option<&str>) -> Resource {
        let wanted = |resource: &&Resource| {
            resource.kind == kind && api_version.is_none_or(|version| version == resource.api_version)
        };
        let known = || self.resources.lock().iter().find(wanted).cloned();
        let find = || {
            known().or_else(|| {
                *self.resources.lock() = self.discover();
                known()
            })
        };
        eventually(&format!("the server has the kind {kind}"), find, Option::is_some).unwrap()
    }

    /// The preferred versions come first.
    fn discover(&self) -> Vec<Resource> {
        let each = |list: &Value| list.as_array().cloned().unwrap_or_default();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let groups = |path| each(&self.send("GET", path, ("accept", DISCOVERY), &Value::Null).unwrap()["items"]);
        let mut resources = Vec::new();
        for group in ["/api", "/apis"].into_iter().flat_map(groups) {
            for version in each(&group["versions"]) {
                let api_version = format!("{}/{}", text(&group["metadata"]["name"]), text(&version["version"]));
                resources.extend(each(&version["resources"]).iter().map(|resource| Resource {
                    api_version: api_version.trim_start_matches('/').to_owned(),
                    kind: text(&resource["responseKind"]["kind"]),
                    plural: text(&resource["resource"]),
                    namespaced: resource["scope"] == "Namespaced",
                }));
            }
        }
        // KubeFleet's own CRDs prefer v1, which lacks fields that are stored.
        resources.sort_by_key(|resource| !resource.api_version.ends_with("kubernetes-fleet.io/v1beta1"));
        resources
    }
}
