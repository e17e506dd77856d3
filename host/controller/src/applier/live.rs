//! An object on the member, and the hashes by which the applier tells whether anything has changed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::OnceLock;

use leeway_sdk::pointer;

use crate::server::Raw;

pub struct Live {
    pub raw: Raw,
    fingerprint: OnceLock<u64>,
}

impl From<Raw> for Live {
    fn from(raw: Raw) -> Self {
        Self { raw, fingerprint: OnceLock::new() }
    }
}

impl Live {
    /// The same for two revisions that differ only in status.
    pub fn fingerprint(&self) -> u64 {
        *self.fingerprint.get_or_init(|| {
            let mut object: serde_json::Value = self.raw.parse().unwrap_or_default();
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
