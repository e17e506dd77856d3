//! Digests that may be shown. A plain hash of a Secret would let a reader test guesses at its value.

use serde::Serialize;
use sha2::{Digest, Sha256};

/// The hub keeps it in a Secret.
#[derive(Clone, Default)]
pub struct DigestKey(pub Vec<u8>);

pub struct Hasher(Sha256);

impl DigestKey {
    pub fn hasher(&self) -> Hasher {
        Hasher(Sha256::new_with_prefix(&self.0))
    }

    pub fn digest_of(&self, value: &impl Serialize) -> String {
        let mut hasher = self.hasher();
        hasher.add(value);
        hasher.finish()
    }
}

impl Hasher {
    pub fn add(&mut self, value: &impl Serialize) {
        serde_json::to_writer(&mut self.0, value).expect("Leeway's own types serialise");
    }

    pub fn add_object(&mut self, object: &crate::Object) {
        self.0.update(object.digest());
    }

    /// Half of the hash, which also keeps anyone from extending it.
    pub fn finish(self) -> String {
        hex::encode(&self.0.finalize()[..16])
    }
}
