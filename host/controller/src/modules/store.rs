//! Modules kept on the hub by digest, so that agents can read them and a restart loses none.
//!
//! A module is gzipped and cut into immutable ConfigMaps, since one holds 1 MiB and a component can be 18 MB.

use std::collections::HashSet;
use std::io::{Read, Write};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ObjectMeta;
use leeway_api::keys;
use leeway_engine::policy::{Loader, Policy, Version};
use leeway_sandbox::{MAX_MODULE_BYTES, digest_of};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::task::block_in_place;

use crate::server::{Api, Error, Raw, Resource};

/// The last chunk is the first that is shorter than this, and may be empty.
const CHUNK_BYTES: usize = 900 << 10;
const KEY: &str = "chunk";

/// The part of a digest that fits in a name and a label.
pub fn label_of(digest: &str) -> &str {
    let hex = digest.trim_start_matches("sha256:");
    hex.get(..40).unwrap_or(hex)
}

fn name_of(digest: &str, index: usize) -> String {
    format!("leeway-module-{}-{index}", label_of(digest))
}

/// Loads a policy whose module is bundled, or is stored in this namespace of the hub.
pub async fn load(
    loader: &Arc<Loader>,
    api: &Api,
    namespace: &str,
    mut version: Version,
) -> Result<Arc<Policy>, String> {
    /// After a restart thousands of Works ask for a module at once. The first fetches it, and the rest find it compiled.
    static FETCHING: Mutex<()> = Mutex::const_new(());

    if let Some(digest) = version.stored_settings() {
        let json = fetch(api, namespace, digest).await.map_err(|error| format!("its settings: {error:#}"))?;
        version.spec.settings = serde_json::from_slice(&json).map_err(|_| "its stored settings cannot be read")?;
    }
    let (mut _turn, mut bytes) = (None, None);
    if loader.needs_bytes(&version.spec.module) {
        _turn = Some(FETCHING.lock().await);
    }
    if loader.needs_bytes(&version.spec.module) {
        bytes = Some(fetch(api, namespace, &version.spec.module).await.map_err(|error| format!("{error:#}"))?);
    }
    super::compile(loader, version, bytes).await
}

async fn fetch(api: &Api, namespace: &str, digest: &str) -> Result<Vec<u8>> {
    let mut compressed = Vec::new();
    for index in 0..=MAX_MODULE_BYTES / CHUNK_BYTES + 1 {
        let found = api.at(&Resource::of::<ConfigMap>(), namespace, &name_of(digest, index)).get().await?;
        let holder: ConfigMap = found.with_context(|| format!("the module {digest} is not in {namespace}"))?.parse()?;
        let chunk = holder.binary_data.and_then(|mut data| data.remove(KEY)).unwrap_or_default().0;
        compressed.extend(&chunk);
        if chunk.len() < CHUNK_BYTES {
            break;
        }
    }
    let mut module = Vec::new();
    block_in_place(|| GzDecoder::new(&compressed[..]).take(MAX_MODULE_BYTES as u64).read_to_end(&mut module))?;
    ensure!(digest_of(&module) == digest, "the stored module {digest} has another digest");
    Ok(module)
}

/// The hub's side: puts modules where they are needed, and clears away those that are not.
pub struct Store {
    api: Api,
    /// Namespaces and labels. Held while writing, so that a module is stored once and not swept meanwhile.
    stored: Mutex<HashSet<(String, String)>>,
}

impl Store {
    pub fn new(api: Api) -> Self {
        Self { api, stored: Mutex::default() }
    }

    pub async fn keep(&self, namespace: &str, digest: &str, module: &[u8]) -> Result<(), Error> {
        let (mut stored, entry) = (self.stored.lock().await, (namespace.to_owned(), label_of(digest).to_owned()));
        if stored.contains(&entry) {
            return Ok(());
        }
        let labels = format!("{}={}", keys::MODULE, entry.1);
        let chunks = self.api.at(&Resource::of::<ConfigMap>(), namespace, "").list_metadata(&labels).await?;
        let first = chunks.first().map(Raw::parse::<Value>).transpose()?.unwrap_or_default();
        let expected = first["metadata"]["labels"][keys::MODULE_CHUNKS].as_str().and_then(|count| count.parse().ok());
        if expected != Some(chunks.len()) {
            // What is there was cut short, and another release may not compress the rest in the same way.
            self.delete(namespace, &labels, |_, _| true).await?;
            self.upload(namespace, digest, module).await?;
        }
        stored.insert(entry);
        Ok(())
    }

    /// As [`Self::keep`], for a module that is at hand only in the namespace `from`.
    pub async fn copy(&self, from: &str, to: &str, digest: &str) -> Result<(), Error> {
        if from == to || self.stored.lock().await.contains(&(to.to_owned(), label_of(digest).to_owned())) {
            return Ok(());
        }
        let module = fetch(&self.api, from, digest).await.map_err(|error| Error::Failed(format!("{error:#}")))?;
        self.keep(to, digest, &module).await
    }

    /// Deletes each module that `is_needed`, given a namespace and a label, turns down.
    pub async fn sweep(&self, is_needed: impl Fn(&str, &str) -> bool) -> Result<(), Error> {
        let mut stored = self.stored.lock().await;
        stored.retain(|(namespace, label)| is_needed(namespace, label));
        self.delete("", keys::MODULE, |namespace, label| !is_needed(namespace, label)).await
    }

    /// For a namespace that has been deleted.
    pub async fn forget(&self, namespace: &str) {
        self.stored.lock().await.retain(|(other, _)| other != namespace);
    }

    async fn upload(&self, namespace: &str, digest: &str, module: &[u8]) -> Result<(), Error> {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        let compressed = block_in_place(|| encoder.write_all(module).and_then(|()| encoder.finish()))
            .expect("memory takes any write");
        let whole_chunks = compressed.chunks_exact(CHUNK_BYTES);
        let (last, count) = (whole_chunks.remainder(), whole_chunks.len() + 1);
        let labels = [(keys::MODULE, label_of(digest).to_owned()), (keys::MODULE_CHUNKS, count.to_string())];
        for (index, chunk) in whole_chunks.chain([last]).enumerate() {
            let metadata = ObjectMeta {
                name: Some(name_of(digest, index)),
                namespace: Some(namespace.to_owned()),
                labels: Some(labels.clone().map(|(key, value)| (key.to_owned(), value)).into()),
                ..ObjectMeta::default()
            };
            let binary_data = Some([(KEY.to_owned(), ByteString(chunk.to_vec()))].into());
            self.api.ensure(&ConfigMap { metadata, binary_data, immutable: Some(true), data: None }).await?;
        }
        Ok(())
    }

    async fn delete(&self, namespace: &str, labels: &str, is_doomed: impl Fn(&str, &str) -> bool) -> Result<(), Error> {
        let config_maps = Resource::of::<ConfigMap>();
        for chunk in self.api.at(&config_maps, namespace, "").list_metadata(labels).await? {
            let label = chunk.name().strip_prefix("leeway-module-").and_then(|rest| rest.split('-').next());
            if label.is_some_and(|label| is_doomed(chunk.namespace(), label)) {
                self.api.at(&config_maps, chunk.namespace(), chunk.name()).delete(chunk.uid(), None).await?;
            }
        }
        Ok(())
    }
}
