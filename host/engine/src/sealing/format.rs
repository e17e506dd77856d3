//! How sealed values are written in a Work. Works outlive releases, so none of this may change.

use k8s_openapi::ByteString;
use leeway_api::{ObjectId, keys};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::values;
use crate::Object;

/// Starts a sealed content hash. A plain one would let a reader test guesses at a value.
pub const SEALED_HASH: &str = "sealed:";
/// What a [`Sealed`] adds to a manifest, with the most padding.
const OVERHEAD: usize = 600;

/// The only entry in a sealed Secret's `data`. No API server takes an object there, so an agent that knows nothing of
/// sealing cannot write it over the member's values.
#[derive(Deserialize, Serialize)]
pub struct Sealed {
    #[serde(flatten)]
    pub data_key: WrappedKey,
    pub values: ByteString,
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WrappedKey {
    pub for_hub: ByteString,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub for_agent: Option<ByteString>,
    /// The public key that `for_agent` is sealed to. A weak one stands here alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_key: Option<String>,
}

impl Sealed {
    /// For a Secret whose values have been taken out.
    pub fn put_into(&self, secret: &mut Value) {
        secret["data"] = json!({keys::SEALED: self});
    }

    /// The seal and the rest of the Secret. None if it is not sealed, or has a value beside the seal.
    pub fn of(object: &Object) -> Option<(Self, Value)> {
        if !object.id().kind.is_secret() || !object.text().contains(keys::SEALED) {
            return None;
        }
        let mut secret = object.to_value().ok()?;
        let data = secret.as_object_mut()?.remove("data")?;
        let sealed = data.as_object().filter(|data| data.len() == 1)?.get(keys::SEALED)?;
        let sealed = Self::deserialize(sealed).ok()?;
        (!values::has_any(&secret)).then_some((sealed, secret))
    }
}

/// Whether the object is a Secret whose values have not been opened.
pub fn is_sealed(object: &Object) -> bool {
    Sealed::of(object).is_some()
}

/// A Secret that could not be opened, with the values of another version of it.
pub fn with_values_of(sealed: &Object, other: &Object) -> Option<Object> {
    let (_, secret) = Sealed::of(sealed)?;
    let values = values::take(&mut other.to_value().ok()?);
    Some(Object::from_value(&values::put_back(secret, &values)?))
}

/// The most bytes that an object takes in a Work in etcd.
pub fn size_in_work(object: &Object) -> usize {
    match object.id().kind.is_secret() {
        // The ciphertext is base64, as `data` is already and `stringData` is not.
        true if object.text().contains("\"stringData\"") => object.stored_size() / 3 * 4 + OVERHEAD,
        true => object.stored_size() + OVERHEAD,
        false => object.stored_size(),
    }
}

/// What each ciphertext is bound to. It opens nowhere else.
pub mod context {
    use super::*;

    pub fn of_data_key(cluster: &str) -> Vec<u8> {
        of(&["data key", cluster])
    }

    pub fn of_values(cluster: &str, secret: &ObjectId) -> Vec<u8> {
        of(&["values", cluster, &secret.namespace, &secret.name])
    }

    pub fn of_content_hash(cluster: &str) -> Vec<u8> {
        of(&["content hash", cluster])
    }

    fn of(parts: &[&str]) -> Vec<u8> {
        json!([keys::SEALED, parts]).to_string().into_bytes()
    }
}
