//! What placements select from: the hub's kinds, as they come and go, and their objects.

mod definitions;
mod orphanings;
mod selecting;
mod shelves;

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::kube_aggregator::pkg::apis::apiregistration::v1::APIService;
use leeway_api::{Kind, ObjectId};
use leeway_engine::plan::Definition;
use leeway_engine::select::Exclusions;
use parking_lot::RwLock;
use tokio::sync::Notify;

use super::wake::Waker;
use crate::server::cache::{Cache, Scope};
use crate::server::{Api, Catalog, Error, Resource, Served, Survey};
use definitions::Crd;
use shelves::Shelves;

/// A placement that is renamed or edited back finds its objects still there.
const EVICT_AFTER: Duration = Duration::from_secs(30);

pub struct Sources {
    api: Api,
    pub catalog: Catalog,
    exclusions: Arc<Exclusions>,
    waker: Arc<Waker>,
    /// None until the server has been asked.
    discovery: RwLock<Option<Arc<Discovery>>>,
    shelves: Shelves,
}

#[derive(PartialEq)]
struct Discovery {
    survey: Survey,
    /// Whether or not they serve any version.
    definitions: HashMap<Kind, Arc<Crd>>,
    cluster_scoped: Arc<HashSet<Kind>>,
}

impl Sources {
    pub fn new(api: &Api, exclusions: Exclusions, waker: Arc<Waker>) -> Self {
        let exclusions = Arc::new(exclusions);
        Self {
            api: api.clone(),
            catalog: Catalog::new(api.clone()),
            shelves: Shelves::new(api, exclusions.clone(), waker.clone()),
            discovery: RwLock::default(),
            exclusions,
            waker,
        }
    }

    /// Never returns.
    pub async fn run(&self) {
        let evict = async {
            loop {
                self.waker.namespace_unselected.notified().await;
                tokio::time::sleep(EVICT_AFTER).await;
                self.shelves.evict();
            }
        };
        tokio::join!(self.discover(), evict);
    }

    /// Surveys the server again whenever a CRD or an aggregated API changes.
    async fn discover(&self) {
        let changed = Arc::new(Notify::new());
        let (crds, notify) = (definitions::watch(&self.api, changed.clone()), changed.clone());
        let services = Scope::all(Resource::of::<APIService>());
        let _services = Cache::start(&self.api, services, |_| Ok(Some(())), move |_| notify.notify_one());
        // Discovery lags behind those changes, so each is followed by a few more looks.
        let mut looks = 0..4;
        loop {
            let look = async {
                crds.ready().await?;
                let definitions = crds.all().into_iter().map(|it| (it.kind.clone(), it)).collect();
                // The server takes a moment to serve a CRD as it now is.
                tokio::time::sleep(Duration::from_millis(100)).await;
                let survey = self.catalog.survey().await?;
                let cluster_scoped = survey.kinds.iter().filter(|it| !it.namespaced).map(|it| it.resource.kind.clone());
                Ok::<_, Error>(Discovery { cluster_scoped: Arc::new(cluster_scoped.collect()), survey, definitions })
            };
            match look.await {
                Ok(discovery) => self.adopt(discovery),
                Err(error) => {
                    tracing::warn!(%error, "could not list the hub's kinds");
                    looks = 3..4;
                }
            }
            let pause = looks.next().map_or(Duration::MAX, |look| Duration::from_millis(300) * 2_u32.pow(look));
            if tokio::time::timeout(pause, changed.notified()).await.is_ok() {
                looks = 0..4;
            }
        }
    }

    fn adopt(&self, discovery: Discovery) {
        let earlier = self.discovery();
        if earlier.as_deref() == Some(&discovery) {
            return;
        }
        self.catalog.forget();
        self.shelves.retain(|id, cache| {
            let is_served = |served: &Served| {
                served.resource.kind == id.kind && (id.version.is_some() || served.resource == *cache.resource())
            };
            // An open watch goes on pruning objects by the schema that it started with.
            let started_with = earlier.as_ref().and_then(|earlier| earlier.definitions.get(&id.kind));
            discovery.survey.kinds.iter().any(is_served) && started_with == discovery.definitions.get(&id.kind)
        });
        *self.discovery.write() = Some(discovery.into());
        self.waker.wake_all();
    }

    fn discovery(&self) -> Option<Arc<Discovery>> {
        self.discovery.read().clone()
    }

    /// The shortened UIDs of the objects that were seen being deleted with `--cascade=orphan`.
    pub fn orphans(&self) -> Arc<HashSet<String>> {
        self.shelves.shared.orphanings.uids()
    }

    /// The resource version at which a selected object was last seen. It changes with the object's status too.
    pub fn revision_of(&self, id: &ObjectId) -> Option<u64> {
        self.shelves.revision_of(id)
    }

    /// The CRD of a kind, from the server itself.
    pub async fn read_definition(&self, kind: &Kind) -> Result<Definition, Error> {
        let discovery = self.discovery().ok_or_else(|| Error::Failed("the hub's kinds are not yet known".into()))?;
        let name = match discovery.definitions.get(kind) {
            Some(crd) => crd.name.clone(),
            None => match self.catalog.find_fresh(kind).await? {
                Some(served) => format!("{}.{}", served.resource.plural, kind.group),
                None => return Ok(Definition::Absent),
            },
        };
        Ok(match Crd::read(&self.api, &name).await? {
            None => Definition::Absent,
            Some(crd) if crd.is_deleted => Definition::Deleted,
            Some(crd) => Definition::Present { uid: crd.uid },
        })
    }
}
