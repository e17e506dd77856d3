//! An object on the member, and the hashes by which the applier tells whether anything has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use leeway_sdk::pointer;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::server::{Error, Raw, Resource};

pub struct Live {
    uid: Box<str>,
    resource_version: Box<str>,
    /// A hub holds every placed object of every push member, and reads one only when something has changed.
    compressed_json: Box<[u8]>,
    fingerprint: OnceLock<u64>,
}

impl From<&Raw> for Live {
    fn from(raw: &Raw) -> Self {
        Self {
            uid: raw.uid().into(),
            resource_version: raw.resource_version().into(),
            // A copy, since shrinking the compressor's larger buffer would leave a hole beside each object.
            compressed_json: lz4_flex::block::compress_prepend_size(raw.json().as_bytes()).as_slice().into(),
            fingerprint: OnceLock::new(),
        }
    }
}

impl Live {
    pub fn uid(&self) -> &str {
        &self.uid
    }

    pub fn resource_version(&self) -> &str {
        &self.resource_version
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let json = lz4_flex::block::decompress_size_prepended(&self.compressed_json).expect("it was compressed here");
        serde_json::from_slice(&json).map_err(Error::unreadable)
    }

    pub fn to_value(&self, resource: &Resource) -> Result<Value, Error> {
        Ok(resource.with_kind(self.parse()?))
    }

    /// The same for two revisions that differ only in status.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let mut object: Value = self.parse().unwrap_or_default();
            for field in ["/apiVersion", "/kind", "/status", "/metadata/resourceVersion", "/metadata/managedFields"] {
                pointer::remove(&mut object, field);
            }
            hash(&object)
        })
    }
}

pub fn hash(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
