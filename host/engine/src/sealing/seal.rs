//! Seals what the hub writes in a Work.

use base64::prelude::{BASE64_STANDARD, Engine};
use k8s_openapi::ByteString;
use leeway_api::ObjectId;
use leeway_api::work::Manifest;

use super::format::{SEALED_HASH, Sealed, WrappedKey, context, is_sealed};
use super::{Key, Protection, values};
use crate::Object;

#[derive(Debug, thiserror::Error)]
#[error("{0} is nested too deeply to be sealed, or has a broken escape")]
pub struct SealError(ObjectId);

/// For one member's Works.
pub struct Sealer<'a> {
    pub hub: &'a Key,
    pub cluster: &'a str,
    pub protection: Protection,
}

impl Sealer<'_> {
    pub fn manifests(&self, objects: &[Object]) -> Result<Vec<Manifest>, SealError> {
        if !self.protection.seals(objects) {
            return Ok(objects.iter().map(Object::to_manifest).collect());
        }
        let data_key = Key::generate();
        let wrapped = self.wrap(&data_key);
        let manifest = |object: &Object| {
            // The agent may still open a Secret that the hub no longer can.
            if !object.id().kind.is_secret() || is_sealed(object) {
                return Ok(object.to_manifest());
            }
            let mut secret = object.to_value().map_err(|_| SealError(object.id().clone()))?;
            let values = data_key.encrypt(&context::of_values(self.cluster, object.id()), &values::take(&mut secret));
            Sealed { data_key: wrapped.clone(), values: ByteString(values) }.put_into(&mut secret);
            Ok(Manifest::of(&secret))
        };
        objects.iter().map(manifest).collect()
    }

    /// The content hash as it is written on a Work with these objects.
    pub fn content_hash(&self, objects: &[Object], hash: &str) -> String {
        if hash.is_empty() || !self.protection.seals(objects) {
            return hash.to_owned();
        }
        let encrypted = self.hub.encrypt(&context::of_content_hash(self.cluster), hash.as_bytes());
        format!("{SEALED_HASH}{}", BASE64_STANDARD.encode(encrypted))
    }

    fn wrap(&self, data_key: &Key) -> WrappedKey {
        let context = context::of_data_key(self.cluster);
        let agent = match self.protection {
            Protection::Sealed(agent) => agent,
            Protection::Clear | Protection::Unknown => None,
        };
        WrappedKey {
            for_hub: ByteString(self.hub.encrypt(&context, data_key.as_bytes())),
            for_agent: agent.and_then(|agent| agent.seal(&context, data_key.as_bytes())).map(ByteString),
            agent_key: agent.map(|agent| agent.to_string()),
        }
    }
}
