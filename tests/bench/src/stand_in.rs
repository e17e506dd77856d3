//! A light API server, for loads that real ones cannot bear on a small machine. It keeps objects in memory, checks no
//! schema and deletes nothing. What it does not keep, it passes to a real server.

mod collection;
mod listener;
mod request;
mod write;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, ensure};
use axum::body::{Body, Bytes};
use axum::extract::{DefaultBodyLimit, State};
use axum::http::header::{AUTHORIZATION, CONTENT_LENGTH, HOST};
use axum::http::request::Parts;
use axum::http::{self, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::serve::Listener;
use leeway_tests::{Cluster, Fleet};
use parking_lot::Mutex;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::bare::AFTERMATH;
use crate::{client, settled};
use collection::Collection;
use listener::TlsListener;
use request::{Refusal, Request};

pub const PLACEMENTS: &str = "clusterresourceplacements";

#[derive(Clone, Copy)]
pub enum Role {
    /// It keeps a hub's placements and Works. The real server has all else.
    Hub,
    /// It is another cluster for each bearer token. The real server answers discovery, and dry-runs each apply, so that
    /// what is kept has its defaults and `managedFields`.
    Members,
}

impl Role {
    fn keeps(self, plural: &str) -> bool {
        match self {
            Self::Hub => [PLACEMENTS, "works"].contains(&plural),
            Self::Members => true,
        }
    }
}

/// It stops when this is dropped.
pub struct StandIn {
    kubeconfig: Value,
    server: Arc<Server>,
    _runtime: Runtime,
}

struct Server {
    role: Role,
    real: kube::Client,
    /// By cluster and plural.
    collections: Mutex<HashMap<(String, String), Collection>>,
}

impl StandIn {
    pub fn start(real: &Cluster, role: Role) -> Result<Self> {
        // Each of a hub's connections ends here.
        let Rlimit { maximum, .. } = getrlimit(Resource::Nofile);
        setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum })?;

        let runtime = Runtime::new()?;
        let client = runtime.block_on(client::connect(&client::kubeconfig(real)))?;
        let server = Arc::new(Server { role, real: client, collections: Mutex::default() });
        let listener = runtime.block_on(async { TlsListener::like(real) })?;
        let mut kubeconfig = real.kubeconfig_with("");
        kubeconfig["clusters"][0]["cluster"]["server"] = json!(format!("https://{}", listener.local_addr()?));
        let router = axum::Router::new().fallback(serve).layer(DefaultBodyLimit::disable()).with_state(server.clone());
        runtime.spawn(axum::serve(listener, router).into_future());
        Ok(Self { kubeconfig, server, _runtime: runtime })
    }

    pub fn kubeconfig(&self, cluster: &str) -> Value {
        let mut kubeconfig = self.kubeconfig.clone();
        kubeconfig["users"][0]["user"]["token"] = json!(cluster);
        kubeconfig
    }

    pub fn add(&self, cluster: &str, plural: &str, object: Value) {
        self.server.collection(cluster, plural).add(object);
    }

    /// A cluster-scoped object, or null.
    pub fn get(&self, cluster: &str, plural: &str, name: &str) -> Value {
        let json = self.server.collection(cluster, plural).get("", name);
        json.map(|json| serde_json::from_str(&json).expect("it was written from a tree")).unwrap_or_default()
    }

    /// How many objects a cluster has of one resource.
    pub fn count(&self, cluster: &str, plural: &str) -> usize {
        self.server.collection(cluster, plural).len()
    }

    /// Waits a minute, in which nothing may be written here, and the hub's real server may get only heartbeats.
    pub fn stays_settled(&self, fleet: &Fleet) -> Result<()> {
        let writes = || self.server.collections.lock().values().map(Collection::writes).sum::<usize>();
        let before = writes();
        settled::check(&settled::requests(fleet)?)?;
        std::thread::sleep(AFTERMATH);
        ensure!(writes() == before, "a settled hub made {} writes", writes() - before);
        Ok(())
    }
}

async fn serve(State(server): State<Arc<Server>>, head: Parts, body: Bytes) -> Response {
    let answer = match Request::parse(&head).filter(|it| server.role.keeps(&it.plural)) {
        Some(request) => server.answer(&request, head, body).await,
        None => server.pass_on(head, body).await,
    };
    answer.into_response()
}

impl Server {
    fn collection(&self, cluster: &str, plural: &str) -> Collection {
        let new = || {
            let collection = Collection::new();
            // A hub tells its members apart by this one's UID.
            if plural == "namespaces" {
                collection.add(json!({"metadata": {"name": "kube-system", "uid": cluster}}));
            }
            collection
        };
        self.collections.lock().entry((cluster.to_owned(), plural.to_owned())).or_insert_with(new).clone()
    }

    async fn answer(&self, request: &Request, head: Parts, body: Bytes) -> Result<Response, Refusal> {
        let collection = self.collection(&request.token, &request.plural);
        if head.method == Method::GET {
            return Ok(match request.name.as_str() {
                "" if request.parameter("watch") == "true" => collection.watch(request).into_response(),
                "" => collection.list(request).into_response(),
                name => collection.get(&request.namespace, name).ok_or_else(Refusal::not_found)?.into_response(),
            });
        }
        let change = match write::Change::parse(&head, &body)? {
            write::Change::Apply(object) => write::Change::Apply(self.dry_run(head, object).await?),
            change => change,
        };
        Ok(collection.write(request, change)?.into_response())
    }

    /// What the real server would store, with the preconditions that the object came with.
    async fn dry_run(&self, mut head: Parts, mut object: Value) -> Result<Value, Refusal> {
        let preconditions = ["uid", "resourceVersion"].map(|field| (field, object["metadata"][field].take()));
        head.uri = format!("{}&dryRun=All", head.uri).parse().expect("it has a field manager, and so a query");
        let request = http::Request::from_parts(for_real_server(head), object.to_string().into_bytes());
        let mut stored: Value = self.real.request(request).await?;
        for (field, value) in preconditions {
            stored["metadata"][field] = value;
        }
        Ok(stored)
    }

    async fn pass_on(&self, head: Parts, body: Bytes) -> Result<Response, Refusal> {
        let request = http::Request::from_parts(for_real_server(head), body.into());
        Ok(self.real.send(request).await?.map(Body::new))
    }
}

/// The client of the real server sets these itself.
fn for_real_server(mut head: Parts) -> Parts {
    for header in [AUTHORIZATION, CONTENT_LENGTH, HOST] {
        head.headers.remove(header);
    }
    head.version = http::Version::HTTP_11;
    head.uri = head.uri.path_and_query().cloned().map(Into::into).unwrap_or_default();
    head
}

impl From<kube::Error> for Refusal {
    fn from(error: kube::Error) -> Self {
        Self::new(StatusCode::BAD_GATEWAY, "InternalError", format!("the real server: {error}"))
    }
}
