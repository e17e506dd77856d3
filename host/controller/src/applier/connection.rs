//! The way to one member, and the check that it still leads to that member and that the member is still this hub's.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use k8s_openapi::api::core::v1::ConfigMap;
use leeway_api::cluster::membership;
use leeway_api::work::AppliedWork;
use leeway_api::{crds, keys};
use parking_lot::Mutex;
use serde_json::json;
use tokio::sync::Notify;

use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Catalog, Endpoint, Error, Raw, Resource};

pub struct Connection {
    pub api: Api,
    pub catalog: Catalog,
    /// A pull agent learns it on first contact.
    uid: OnceLock<String>,
    /// What the member's record of its hub must say. A stock hub gives nothing to record.
    membership: Mutex<Option<ConfigMap>>,
    config_maps: Resource,
    /// Cleared when a watch breaks, since another cluster may then come up at the same address.
    verified: AtomicBool,
    /// Cleared when a probe fails. The watches may then be hanging without knowing it.
    sound: AtomicBool,
    attention: Arc<Notify>,
}

impl Connection {
    /// `attention` is told when the member's health may have changed.
    pub fn new(api: Api, uid: Option<String>, attention: Arc<Notify>) -> Self {
        let uid = uid.map_or_else(OnceLock::new, OnceLock::from);
        Self {
            catalog: Catalog::new(api.clone()),
            api,
            uid,
            membership: Mutex::default(),
            config_maps: Resource::of::<ConfigMap>(),
            verified: false.into(),
            sound: true.into(),
            attention,
        }
    }

    /// From now on the member must belong to this hub. If it has none, it is given this one.
    pub fn serve_hub(&self, hub_uid: &str, member: &str) {
        *self.membership.lock() = Some(membership::new(hub_uid, member));
    }

    /// Frees the member for another hub. One that is out of reach has to be moved instead.
    pub async fn leave_hub(&self) {
        let Some(ours) = self.membership.lock().take().filter(|_| self.is_sound()) else { return };
        let forget = async {
            self.verify_now().await?;
            let Some(raw) = self.record().get().await? else { return Ok(()) };
            match membership::hub_uid(&raw.parse()?) == membership::hub_uid(&ours) {
                true => self.record().delete(raw.uid(), Some(raw.resource_version())).await,
                false => Ok(()),
            }
        };
        if let Err(error) = forget.await {
            tracing::warn!(%error, "the member still names this hub; `leeway join --move` gives it another");
        }
    }

    /// Stops all writes as soon as a user moves the member, for as long as the result is held.
    pub fn watch_membership(self: &Arc<Self>) -> Cache<String> {
        let scope = Scope::within(self.config_maps.clone(), membership::NAMESPACE).labelled(keys::MEMBERSHIP);
        let read = |raw: &Raw| Ok(Some(membership::hub_uid(&raw.parse()?).to_owned()));
        let connection = self.clone();
        Cache::start(&self.api, scope, read, move |event| match event {
            Event::Changed { old, new, .. } if old.is_some() && old != new => connection.invalidate(),
            _ => {}
        })
    }

    /// Checks that the member answers and is the right one, and gives it the AppliedWork CRD if it has none.
    pub async fn probe(&self) -> Result<(), Error> {
        self.verify_now().await?;
        let applied_works = Resource::of::<AppliedWork>();
        let (api_version, kind) = (applied_works.api_version(), &applied_works.kind.name);
        if self.catalog.find(&api_version, kind).await?.is_none() {
            self.api.ensure(&crds::for_member()).await?;
            self.catalog.wait_for(&applied_works).await?;
        }
        self.sound.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// As [`Self::verify_now`], unless nothing has happened since the last check.
    pub async fn verify(&self) -> Result<(), Error> {
        if self.verified.load(Ordering::Relaxed) { Ok(()) } else { self.verify_now().await }
    }

    /// Makes sure that this is the right cluster, and that it belongs to this hub.
    pub async fn verify_now(&self) -> Result<(), Error> {
        let result = self.api.cluster_uid().await.and_then(|found| match self.uid.get_or_init(|| found.clone()) {
            pinned if *pinned == found => Ok(()),
            pinned => {
                Err(Error::Forbidden(format!("this is another cluster: its kube-system UID is {found}, not {pinned}")))
            }
        });
        let result = if result.is_ok() { self.verify_membership().await } else { result };
        self.verified.store(result.is_ok(), Ordering::Relaxed);
        if result.is_err() && self.sound.swap(false, Ordering::Relaxed) {
            self.attention.notify_one();
        }
        result
    }

    async fn verify_membership(&self) -> Result<(), Error> {
        let Some(ours) = self.membership.lock().clone() else { return Ok(()) };
        let mut found = self.record().get().await?;
        if found.is_none() && !self.api.ensure(&ours).await? {
            found = self.record().get().await?;
        }
        let Some(recorded) = found.map(|raw| raw.parse::<ConfigMap>()).transpose()? else { return Ok(()) };
        let hub_uid = membership::hub_uid(&recorded);
        if hub_uid != membership::hub_uid(&ours) {
            return Err(Error::Forbidden(format!(
                "it belongs to another hub, whose kube-system UID is {hub_uid}; to move it here, run `leeway join --move`"
            )));
        }
        if recorded.data != ours.data {
            let metadata = json!({"resourceVersion": recorded.metadata.resource_version});
            self.record().merge(&json!({"metadata": metadata, "data": ours.data})).await?;
        }
        Ok(())
    }

    fn record(&self) -> Endpoint<'_> {
        self.api.at(&self.config_maps, membership::NAMESPACE, membership::NAME)
    }

    /// Has the agent look at the member, and report on it if anything is new.
    pub fn call_agent(&self) {
        self.attention.notify_one();
    }

    pub fn is_sound(&self) -> bool {
        self.sound.load(Ordering::Relaxed)
    }

    /// Has the next write check the cluster again.
    pub fn invalidate(&self) {
        self.verified.store(false, Ordering::Relaxed);
        self.catalog.forget();
        self.attention.notify_one();
    }
}
