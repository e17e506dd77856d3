//! The key with which a hub or an agent opens Secrets. It is kept in a Secret, and replaced if that is deleted.

use std::sync::Arc;

use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use leeway_api::keys;
use leeway_engine::sealing::{Holder, Key, Keyring};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

use crate::queue::Queue;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Api, Error, Raw, Resource};
use crate::supervisor;

const DATA_KEY: &str = "key";

#[derive(Clone)]
pub struct Keys {
    ring: watch::Sender<Keyring>,
    _follower: Option<Arc<AbortOnDropHandle<()>>>,
}

/// The Secret, in the process's own namespace.
#[derive(Clone)]
struct Store {
    api: Api,
    namespace: String,
    name: &'static str,
}

impl Keys {
    /// Makes a key if none is stored, and follows the Secret for as long as the result is held.
    pub async fn stored(holder: Holder, api: &Api, namespace: &str) -> Result<Self, Error> {
        let name = match holder {
            Holder::Hub => keys::HUB_KEY_SECRET,
            Holder::Agent => keys::AGENT_KEY_SECRET,
        };
        let store = Store { api: api.clone(), namespace: namespace.to_owned(), name };
        let ring = watch::Sender::new(Keyring::new(holder, store.load_or_create().await?));
        let followed = ring.clone();
        let follower = supervisor::spawn("keys", move || store.clone().follow(followed.clone()));
        Ok(Self { ring, _follower: Some(follower.into()) })
    }

    /// With a key that ends with the process.
    pub fn unstored(holder: Holder) -> Self {
        Self { ring: watch::Sender::new(Keyring::new(holder, Key::generate())), _follower: None }
    }

    pub fn ring(&self) -> Keyring {
        self.ring.borrow().clone()
    }

    /// Tells of each new key.
    pub fn subscribe(&self) -> watch::Receiver<Keyring> {
        self.ring.subscribe()
    }
}

impl Store {
    /// Never returns.
    async fn follow(self, ring: watch::Sender<Keyring>) {
        let queue: Arc<Queue<String>> = Queue::new("keys");
        let woken = queue.clone();
        let scope = Scope::within(Resource::of::<Secret>(), &self.namespace).named(self.name);
        let _watch = Cache::start(
            &self.api,
            scope,
            |_: &Raw| Ok(Some(())),
            move |event| {
                if !matches!(event, Event::Failed) {
                    woken.wake(self.name.to_owned());
                }
            },
        );
        let reconcile = |_| {
            let (store, ring) = (self.clone(), ring.clone());
            async move {
                let key = store.load_or_create().await?;
                if ring.send_if_modified(|ring| ring.adopt(&key)) {
                    tracing::info!(secret = store.name, "Secrets are now sealed to a new key");
                }
                Ok(())
            }
        };
        queue.run(1, reconcile).await;
    }

    async fn load_or_create(&self) -> Result<Key, Error> {
        let secrets = Resource::of::<Secret>();
        let endpoint = self.api.at(&secrets, &self.namespace, self.name);
        // A hub and its shards may all find it missing, and then one of them creates it.
        loop {
            if let Some(raw) = endpoint.get().await? {
                let stored = raw.parse::<Secret>()?.data.and_then(|mut data| data.remove(DATA_KEY));
                if let Some(key) = stored.and_then(|bytes| Key::from_bytes(&bytes.0)) {
                    return Ok(key);
                }
                if endpoint.start_deleting(raw.uid(), Some(raw.resource_version())).await?.is_some() {
                    return Err(Error::Failed(format!("the Secret {} holds no key, and has a finalizer", self.name)));
                }
            }
            let key = Key::generate();
            if self.api.ensure(&self.secret(&key)).await? {
                return Ok(key);
            }
        }
    }

    fn secret(&self, key: &Key) -> Secret {
        let (name, namespace) = (Some(self.name.to_owned()), Some(self.namespace.clone()));
        Secret {
            metadata: ObjectMeta { name, namespace, ..ObjectMeta::default() },
            data: Some([(DATA_KEY.to_owned(), ByteString(key.as_bytes().to_vec()))].into()),
            immutable: Some(true),
            ..Secret::default()
        }
    }
}
