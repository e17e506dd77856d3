//! Modules kept on the hub by digest, so that agents can read them and a restart loses none.
//!
//! A module is gzipped and cut into immutable ConfigMaps, since one holds 1 MiB and a component can be 18 MB.
//! A pull agent looks in its own namespace, which has either a copy or the name of the namespace that has the original.

use std::collections::HashMap;
use std::fmt::Display;
use std::io::{Read, Write};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ObjectMeta;
use leeway_api::keys;
use leeway_engine::policy::{Policy, Version};
use leeway_sandbox::{MAX_MODULE_BYTES, digest_of};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio::task::block_in_place;

use super::{VerifyingLoader, signatures};
use crate::server::{Api, Error, Raw, Resource};
use crate::signing::Signature;

/// The last chunk is the first that is shorter than this, and may be empty.
const CHUNK_BYTES: usize = 900 << 10;
const KEY: &str = "chunk";
/// The ConfigMap in a member's namespace that names the hub's, and its key.
const REFERRAL: &str = "leeway-modules";
const REFERRAL_KEY: &str = "namespace";
/// An API server learns of a new RoleBinding a moment after it is written, and the Work may reach the agent first.
const WAITS_FOR_GRANT: [Duration; 3] = [Duration::from_millis(50), Duration::from_millis(200), Duration::from_secs(1)];

/// The part of a digest that fits in a name and a label.
pub fn label_of(digest: &str) -> &str {
    let hex = digest.trim_start_matches("sha256:");
    hex.get(..40).unwrap_or(hex)
}

/// The name of an object that belongs to a module.
pub fn name_of(digest: &str, part: impl Display) -> String {
    format!("leeway-module-{}-{part}", label_of(digest))
}

/// The names of as many chunks as any module can have.
pub fn chunk_names(digest: &str) -> impl Iterator<Item = String> {
    (0..=MAX_MODULE_BYTES / CHUNK_BYTES + 1).map(move |index| name_of(digest, index))
}

/// Loads a policy whose module is bundled, or is stored in this namespace of the hub.
pub async fn load(
    loader: &Arc<VerifyingLoader>,
    api: &Api,
    namespace: &str,
    mut version: Version,
) -> Result<Arc<Policy>, String> {
    /// After a restart thousands of Works ask for a module at once. The first fetches it, and the rest find it compiled.
    static FETCHING: Mutex<()> = Mutex::const_new(());

    if let Some(digest) = version.stored_module() {
        loader.admit_stored(api, namespace, digest).await?;
    }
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
    let mut compressed = fetch_chunks(api, namespace, digest).await;
    if matches!(compressed, Ok(None))
        && let Some(shared) = referral_in(api, namespace).await?.and_then(|it| it.data?.remove(REFERRAL_KEY))
    {
        compressed = fetch_chunks(api, &shared, digest).await;
        for wait in WAITS_FOR_GRANT {
            if matches!(compressed, Err(Error::Forbidden(_))) {
                tokio::time::sleep(wait).await;
                compressed = fetch_chunks(api, &shared, digest).await;
            }
        }
    }
    let compressed = compressed?.with_context(|| format!("the module {digest} is not in {namespace}"))?;
    let mut module = Vec::new();
    block_in_place(|| GzDecoder::new(&compressed[..]).take(MAX_MODULE_BYTES as u64).read_to_end(&mut module))?;
    ensure!(digest_of(&module) == digest, "the stored module {digest} has another digest");
    Ok(module)
}

/// None if a chunk is missing.
async fn fetch_chunks(api: &Api, namespace: &str, digest: &str) -> Result<Option<Vec<u8>>, Error> {
    let mut compressed = Vec::new();
    for name in chunk_names(digest) {
        let Some(found) = api.at(&Resource::of::<ConfigMap>(), namespace, &name).get().await? else { return Ok(None) };
        let chunk = found.parse::<ConfigMap>()?.binary_data.and_then(|mut data| data.remove(KEY)).unwrap_or_default().0;
        compressed.extend(&chunk);
        if chunk.len() < CHUNK_BYTES {
            break;
        }
    }
    Ok(Some(compressed))
}

async fn referral_in(api: &Api, namespace: &str) -> Result<Option<ConfigMap>, Error> {
    api.at(&Resource::of::<ConfigMap>(), namespace, REFERRAL).get().await?.as_ref().map(Raw::parse).transpose()
}

/// What a namespace is known to have of a module.
enum Holding {
    /// Its chunks, and these signatures if any have been stored.
    Chunks(Vec<Signature>),
    /// No chunks, but the name of the namespace that has them.
    Referral,
    /// A referral, and then a copy all the same. It stays while the module is in use, since an agent can say which of
    /// the two it needs, and must not have the hub upload and delete a module over and over.
    Both,
}

/// By namespace and label.
type Holdings = HashMap<(String, String), Holding>;

/// The hub's side: puts modules where they are needed, and clears away those that are not.
pub struct Store {
    api: Api,
    /// Held while writing, so that a module is stored once and not swept meanwhile.
    stored: Mutex<Holdings>,
}

fn entry_of(namespace: &str, digest: &str) -> (String, String) {
    (namespace.to_owned(), label_of(digest).to_owned())
}

fn selector(label: &str) -> String {
    format!("{}={label}", keys::MODULE)
}

fn note_chunks(stored: &mut Holdings, entry: &(String, String)) {
    let was_referred = matches!(stored.get(entry), Some(Holding::Referral));
    stored.insert(entry.clone(), if was_referred { Holding::Both } else { Holding::Chunks(Vec::new()) });
}

impl Store {
    pub fn new(api: Api) -> Self {
        Self { api, stored: Mutex::default() }
    }

    pub async fn keep(&self, namespace: &str, digest: &str, module: &[u8]) -> Result<(), Error> {
        let (mut stored, entry) = (self.stored.lock().await, entry_of(namespace, digest));
        if !self.is_kept(&mut stored, &entry).await? {
            // What is there was cut short, and another release may not compress the rest in the same way.
            self.delete(namespace, &selector(&entry.1), |_, _| true).await?;
            self.upload(namespace, digest, module).await?;
            note_chunks(&mut stored, &entry);
        }
        Ok(())
    }

    /// For a module that is kept. With none, as on a hub that names no signers, those that are stored stay.
    pub async fn keep_signatures(&self, namespace: &str, digest: &str, wanted: &[Signature]) -> Result<(), Error> {
        if let Some(Holding::Chunks(known)) = self.stored.lock().await.get_mut(&entry_of(namespace, digest))
            && !wanted.is_empty()
            && known != wanted
        {
            signatures::replace(&self.api, namespace, digest, wanted).await?;
            *known = wanted.to_vec();
        }
        Ok(())
    }

    /// Has whoever looks for a module in `namespace` find it in `shared`, and deletes a copy from before that.
    pub async fn refer(&self, namespace: &str, shared: &str, digest: &str) -> Result<(), Error> {
        let (mut stored, entry) = (self.stored.lock().await, entry_of(namespace, digest));
        if matches!(stored.get(&entry), Some(Holding::Referral | Holding::Both)) {
            return Ok(());
        }
        let data = Some([(REFERRAL_KEY.to_owned(), shared.to_owned())].into());
        let existing = referral_in(&self.api, namespace).await?;
        if existing.as_ref().is_none_or(|existing| existing.data != data) {
            if existing.is_some() {
                self.api.at(&Resource::of::<ConfigMap>(), namespace, REFERRAL).delete_if_present().await?;
            }
            let (name, namespace) = (Some(REFERRAL.to_owned()), Some(namespace.to_owned()));
            let metadata = ObjectMeta { name, namespace, ..ObjectMeta::default() };
            self.api.ensure(&ConfigMap { metadata, data, immutable: Some(true), binary_data: None }).await?;
        }
        // If the deletion fails halfway, the copy must not pass for whole.
        stored.remove(&entry);
        self.delete(namespace, &selector(&entry.1), |_, _| true).await?;
        stored.insert(entry, Holding::Referral);
        Ok(())
    }

    /// As [`Self::keep`], for a module that is at hand only in the namespace `from`.
    pub async fn copy(&self, from: &str, to: &str, digest: &str) -> Result<(), Error> {
        if self.is_kept(&mut *self.stored.lock().await, &entry_of(to, digest)).await? {
            return Ok(());
        }
        let module = fetch(&self.api, from, digest).await.map_err(|error| Error::Failed(format!("{error:#}")))?;
        self.keep(to, digest, &module).await
    }

    /// Deletes each module that `is_needed`, given a namespace and a label, turns down.
    pub async fn sweep(&self, is_needed: impl Fn(&str, &str) -> bool) -> Result<(), Error> {
        let mut stored = self.stored.lock().await;
        stored.retain(|(namespace, label), _| is_needed(namespace, label));
        self.delete("", keys::MODULE, |namespace, label| !is_needed(namespace, label)).await
    }

    /// For a namespace that has been deleted.
    pub async fn forget(&self, namespace: &str) {
        self.stored.lock().await.retain(|(other, _), _| other != namespace);
    }

    /// Whether the namespace has every chunk.
    async fn is_kept(&self, stored: &mut Holdings, entry: &(String, String)) -> Result<bool, Error> {
        if matches!(stored.get(entry), Some(Holding::Chunks(_) | Holding::Both)) {
            return Ok(true);
        }
        let chunks = self.api.at(&Resource::of::<ConfigMap>(), &entry.0, "").list_metadata(&selector(&entry.1)).await?;
        let first = chunks.first().map(Raw::parse::<Value>).transpose()?.unwrap_or_default();
        let expected = first["metadata"]["labels"][keys::MODULE_CHUNKS].as_str().and_then(|count| count.parse().ok());
        let is_whole = expected == Some(chunks.len());
        if is_whole {
            note_chunks(stored, entry);
        }
        Ok(is_whole)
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
