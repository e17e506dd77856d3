//! Keeps revisions in Secrets in the hub's namespace, gzipped and cut into chunks.
//!
//! The hub reads a revision back only from here. Its snapshots lack the Secret values and the policies, and a tenant
//! may be able to write those in its own namespace.

use std::collections::BTreeMap;
use std::io::{BufWriter, Read};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::Secret;
use kube::api::ObjectMeta;
use leeway_api::placement::PlacementId;
use leeway_api::schedule::RevisionRef;
use leeway_api::{keys, short_hash_of};
use leeway_engine::revision::{DigestKey, Revision};
use tokio::task::block_in_place;

use crate::server::{Api, Error, Resource};

/// A Secret holds 1 MiB. The last chunk is the first that is shorter than this, and may be empty.
const CHUNK_BYTES: usize = 900 << 10;
const DATA_KEY: &str = "data";
const KEY_SECRET: &str = "leeway-digest-key";

pub struct Revisions {
    api: Api,
    namespace: String,
    secrets: Resource,
}

impl Revisions {
    pub fn new(api: &Api, namespace: &str) -> Self {
        Self { api: api.clone(), namespace: namespace.to_owned(), secrets: Resource::of::<Secret>() }
    }

    /// Makes one if there is none. A new key costs each placement a revision, and changes nothing on any member.
    pub async fn digest_key(&self) -> Result<DigestKey, Error> {
        if let Some(key) = self.read(KEY_SECRET).await? {
            return Ok(DigestKey(key));
        }
        let mut key = vec![0; 32];
        getrandom::fill(&mut key).map_err(|error| Error::Failed(error.to_string()))?;
        self.api.at(&self.secrets, &self.namespace, "").create(&self.secret(KEY_SECRET, BTreeMap::new(), &key)).await?;
        Ok(DigestKey(key))
    }

    pub async fn store(&self, id: &PlacementId, revision: &Revision) -> Result<(), Error> {
        let compressed = block_in_place(|| {
            let mut encoder = BufWriter::new(GzEncoder::new(Vec::new(), Compression::fast()));
            revision.write(&mut encoder).ok().and_then(|()| encoder.into_inner().ok()?.finish().ok())
        });
        let compressed = compressed.expect("memory takes any write");
        let labels = BTreeMap::from([
            (keys::REVISION_OF.to_owned(), short_hash_of(id)),
            (keys::REVISION.to_owned(), revision.digest.clone()),
        ]);
        let whole_chunks = compressed.chunks_exact(CHUNK_BYTES);
        let last = whole_chunks.remainder();
        for (index, chunk) in whole_chunks.chain([last]).enumerate() {
            let name = name_of(&revision.digest, index);
            let secret = self.secret(&name, labels.clone(), chunk);
            // What is there is of the same revision. But it may be damaged, or another release may have compressed it.
            if !self.api.ensure(&secret).await? && self.read(&name).await?.as_deref() != Some(chunk) {
                self.api.at(&self.secrets, &self.namespace, &name).delete_if_present().await?;
                self.api.ensure(&secret).await?;
            }
        }
        Ok(())
    }

    /// None if it is missing or damaged.
    pub async fn load(&self, digest: &str) -> Result<Option<Revision>, Error> {
        let mut compressed = Vec::new();
        for index in 0.. {
            let Some(chunk) = self.read(&name_of(digest, index)).await? else { break };
            compressed.extend(&chunk);
            if chunk.len() < CHUNK_BYTES {
                break;
            }
        }
        let revision = block_in_place(|| {
            let mut json = Vec::new();
            GzDecoder::new(&compressed[..]).read_to_end(&mut json).ok()?;
            Revision::read(&json).filter(|revision| revision.digest == digest)
        });
        if revision.is_none() {
            tracing::warn!(digest, "a revision is lost; the clusters that have it keep their Works as they are");
        }
        Ok(revision)
    }

    /// Deletes each of the placement's revisions but these.
    pub async fn prune(&self, id: &PlacementId, kept: &[RevisionRef]) -> Result<(), Error> {
        let labels = format!("{}={}", keys::REVISION_OF, short_hash_of(id));
        for chunk in self.api.at(&self.secrets, &self.namespace, "").list_metadata(&labels).await? {
            if !kept.iter().any(|revision| chunk.name().contains(&revision.digest)) {
                self.api.at(&self.secrets, &self.namespace, chunk.name()).delete(chunk.uid(), None).await?;
            }
        }
        Ok(())
    }

    async fn read(&self, name: &str) -> Result<Option<Vec<u8>>, Error> {
        let Some(raw) = self.api.at(&self.secrets, &self.namespace, name).get().await? else { return Ok(None) };
        Ok(Some(raw.parse::<Secret>()?.data.and_then(|mut data| data.remove(DATA_KEY)).unwrap_or_default().0))
    }

    fn secret(&self, name: &str, labels: BTreeMap<String, String>, data: &[u8]) -> Secret {
        let (name, namespace) = (Some(name.to_owned()), Some(self.namespace.clone()));
        Secret {
            metadata: ObjectMeta { name, namespace, labels: Some(labels), ..ObjectMeta::default() },
            data: Some([(DATA_KEY.to_owned(), ByteString(data.to_vec()))].into()),
            immutable: Some(true),
            ..Secret::default()
        }
    }
}

/// A digest covers the placement's UID, so no two placements share a name.
fn name_of(digest: &str, index: usize) -> String {
    format!("leeway-revision-{digest}-{index}")
}
