//! Takes a Secret's values out as bytes, and puts them back.
//!
//! The rest of the metadata stays in the manifest. The API server then tidies it as it would a clear one, so sealing a
//! manifest does not make it a new version.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::secrets::{is_public_field, is_revealing};

/// The bytes are padded to a multiple of this, which hides the exact length of a password.
const BLOCK: usize = 64;

/// As JSON, it comes first. The decoded values of `data` follow it, since a large Secret has no room for base64 twice.
#[derive(Default, Deserialize, Serialize)]
struct Header {
    fields: Map<String, Value>,
    annotations: Map<String, Value>,
    /// The key and the length of each decoded value.
    decoded: Vec<(String, usize)>,
}

pub fn has_any(secret: &Value) -> bool {
    let mut fields = secret.as_object().into_iter().flat_map(Map::keys);
    let mut annotations = secret["metadata"]["annotations"].as_object().into_iter().flat_map(Map::keys);
    fields.any(|field| !is_public_field(field)) || annotations.any(|key| is_revealing(key))
}

pub fn take(secret: &mut Value) -> Vec<u8> {
    let mut header = Header {
        fields: take_entries(secret, |field| !is_public_field(field)),
        annotations: (secret.pointer_mut("/metadata/annotations"))
            .map(|annotations| take_entries(annotations, is_revealing))
            .unwrap_or_default(),
        decoded: Vec::new(),
    };
    let mut decoded = Vec::new();
    if let Some(Value::Object(data)) = header.fields.get_mut("data") {
        // The decoder takes only the text that the encoder would write, so what it refuses stays in the header.
        data.retain(|key, value| {
            let Some(Ok(bytes)) = value.as_str().map(|text| BASE64_STANDARD.decode(text)) else { return true };
            header.decoded.push((key.clone(), bytes.len()));
            decoded.extend(bytes);
            false
        });
    }
    let mut bytes = serde_json::to_vec(&header).expect("a tree serialises");
    bytes.extend(decoded);
    bytes.resize(bytes.len().next_multiple_of(BLOCK), 0);
    bytes
}

/// None if [`take`] did not make these bytes.
pub fn put_back(mut secret: Value, bytes: &[u8]) -> Option<Value> {
    let mut stream = serde_json::Deserializer::from_slice(bytes).into_iter::<Header>();
    let Header { mut fields, annotations, decoded } = stream.next()?.ok()?;
    let mut rest = &bytes[stream.byte_offset()..];
    for (key, length) in decoded {
        let value = rest.split_off(..length)?;
        fields.get_mut("data")?.as_object_mut()?.insert(key, BASE64_STANDARD.encode(value).into());
    }
    if fields.keys().any(|field| is_public_field(field)) {
        return None;
    }
    secret.as_object_mut()?.extend(fields);
    if !annotations.is_empty() {
        let metadata = secret.get_mut("metadata")?.as_object_mut()?;
        metadata.entry("annotations").or_insert_with(|| Map::new().into()).as_object_mut()?.extend(annotations);
    }
    Some(secret)
}

fn take_entries(object: &mut Value, is_taken: fn(&str) -> bool) -> Map<String, Value> {
    let Value::Object(entries) = object else { return Map::new() };
    let (taken, left) = std::mem::take(entries).into_iter().partition(|(key, _)| is_taken(key));
    *entries = left;
    taken
}
