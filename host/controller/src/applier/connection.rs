//! The way to one member, and the check that it still leads to that member.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use leeway_api::crds;
use leeway_api::work::AppliedWork;
use tokio::sync::Notify;

use crate::server::{Api, Catalog, Error, Resource};

pub struct Connection {
    pub api: Api,
    pub catalog: Catalog,
    /// A pull agent learns it on first contact.
    uid: OnceLock<String>,
    /// Cleared when a watch breaks, since another cluster may then come up at the same address.
    verified: AtomicBool,
    /// Cleared when a probe fails. The watches may then be hanging without knowing it.
    sound: AtomicBool,
    trouble: Arc<Notify>,
}

impl Connection {
    /// `trouble` is told when the member's health may have changed.
    pub fn new(api: Api, uid: Option<String>, trouble: Arc<Notify>) -> Self {
        let uid = uid.map_or_else(OnceLock::new, OnceLock::from);
        Self { catalog: Catalog::new(api.clone()), api, uid, verified: false.into(), sound: true.into(), trouble }
    }

    /// Checks that the member answers and is the right one, and gives it the AppliedWork CRD if it has none.
    pub async fn probe(&self) -> Result<(), Error> {
        self.verify(true).await?;
        let applied_works = Resource::of::<AppliedWork>();
        let (api_version, kind) = (applied_works.api_version(), &applied_works.kind.name);
        if self.catalog.find(&api_version, kind).await?.is_none() {
            self.api.ensure(&crds::for_member()).await?;
            self.catalog.wait_for(&applied_works).await?;
        }
        self.sound.store(true, Ordering::Relaxed);
        Ok(())
    }

    /// Makes sure of the cluster's identity, unless nothing has happened to put it in doubt.
    pub async fn verify(&self, always: bool) -> Result<(), Error> {
        if !always && self.verified.load(Ordering::Relaxed) {
            return Ok(());
        }
        let result = self.api.cluster_uid().await.and_then(|found| match self.uid.get_or_init(|| found.clone()) {
            pinned if *pinned == found => Ok(()),
            pinned => {
                Err(Error::Forbidden(format!("this is another cluster: its kube-system UID is {found}, not {pinned}")))
            }
        });
        self.verified.store(result.is_ok(), Ordering::Relaxed);
        if result.is_err() && self.sound.swap(false, Ordering::Relaxed) {
            self.trouble.notify_one();
        }
        result
    }

    pub fn is_sound(&self) -> bool {
        self.sound.load(Ordering::Relaxed)
    }

    pub fn doubt(&self) {
        self.verified.store(false, Ordering::Relaxed);
        self.catalog.forget();
        self.trouble.notify_one();
    }
}
