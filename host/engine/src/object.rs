//! A Kubernetes object as JSON text, with its identity beside it.

mod pool;

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use leeway_api::work::Manifest;
use leeway_api::{Kind, ObjectId};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

pub use pool::Pool;

/// Cheap to clone, and a tenth of the size of a tree. The text is always valid JSON.
#[derive(Clone, Debug)]
pub struct Object {
    head: Arc<Head>,
    text: Arc<Text>,
}

#[derive(Debug)]
struct Text {
    json: String,
    digest: OnceLock<[u8; 32]>,
    stored_size: OnceLock<usize>,
}

impl Text {
    fn new(json: String) -> Arc<Self> {
        Arc::new(Self { json, digest: OnceLock::new(), stored_size: OnceLock::new() })
    }
}

#[derive(Clone, Debug, PartialEq)]
struct Head {
    id: ObjectId,
    api_version: String,
    owners: Value,
}

/// The fields that say what an object is. Reading them also checks that the rest is JSON.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Identity<'a> {
    #[serde(borrow)]
    api_version: Cow<'a, str>,
    #[serde(borrow)]
    kind: Cow<'a, str>,
    #[serde(default, borrow)]
    metadata: Metadata<'a>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Metadata<'a> {
    #[serde(default, borrow)]
    name: Cow<'a, str>,
    namespace: Option<String>,
    #[serde(default)]
    owner_references: Value,
}

impl Identity<'_> {
    fn into_head(self) -> Head {
        let Metadata { name, namespace, owner_references } = self.metadata;
        let id = ObjectId::new(Kind::of(&self.api_version, &self.kind), &namespace.unwrap_or_default(), &name);
        Head { id, api_version: self.api_version.into_owned(), owners: owner_references }
    }
}

/// The identity of an object held as a tree. What is missing is empty.
pub fn id_of(object: &Value) -> ObjectId {
    let text = |pointer| object.pointer(pointer).and_then(Value::as_str).unwrap_or_default();
    ObjectId::new(Kind::of(text("/apiVersion"), text("/kind")), text("/metadata/namespace"), text("/metadata/name"))
}

/// Whether an `apiVersion` is of this group, spelt as an API server spells it.
pub(crate) fn names_group(api_version: &str, group: &str) -> bool {
    Kind::split(api_version).0 == group && !api_version.starts_with('/')
}

impl Object {
    pub fn from_value(object: &Value) -> Self {
        let api_version = object["apiVersion"].as_str().unwrap_or_default().to_owned();
        let head = Head { id: id_of(object), api_version, owners: object["metadata"]["ownerReferences"].clone() };
        let mut text = serde_json::to_string(object).expect("a tree serialises");
        text.shrink_to_fit();
        Self { head: Arc::new(head), text: Text::new(text) }
    }

    pub fn from_manifest(manifest: &Manifest) -> Self {
        let text = manifest.0.get();
        // One that names no kind gets an empty identity, for the applier to report.
        let unnamed = |_| Head { id: ObjectId::default(), api_version: String::new(), owners: Value::Null };
        let head = serde_json::from_str(text).map_or_else(unnamed, Identity::into_head);
        Self { head: Arc::new(head), text: Text::new(text.to_owned()) }
    }

    /// This object with a policy's text in place of its own, unless that is not JSON or is another object.
    pub(crate) fn replaced(&self, text: String) -> Result<Self, String> {
        let found: Identity = serde_json::from_str(&text).map_err(|error| format!("it is not an object ({error})"))?;
        let Head { id, api_version, owners } = &*self.head;
        let changed = match &found.metadata {
            _ if !text.trim_start().starts_with('{') => "shape",
            _ if !names_group(&found.api_version, &id.kind.group) => "group",
            _ if found.kind != id.kind.name => "kind",
            metadata if metadata.namespace.as_deref().unwrap_or_default() != id.namespace => "namespace",
            metadata if metadata.name != id.name => "name",
            metadata if metadata.owner_references != *owners => "owners",
            _ => {
                let head = if found.api_version == *api_version { self.head.clone() } else { found.into_head().into() };
                return Ok(Self { head, text: Text::new(text) });
            }
        };
        Err(format!("it changes the object's {changed}, which no policy may do"))
    }

    pub fn id(&self) -> &ObjectId {
        &self.head.id
    }

    pub fn api_version(&self) -> &str {
        &self.head.api_version
    }

    pub fn version(&self) -> &str {
        Kind::split(self.api_version()).1
    }

    pub fn text(&self) -> &str {
        &self.text.json
    }

    /// Fails only on what a policy may have written: nesting past 128 levels, or a broken escape.
    pub fn to_value(&self) -> serde_json::Result<Value> {
        serde_json::from_str(self.text())
    }

    pub fn to_manifest(&self) -> Manifest {
        Manifest(RawValue::from_string(self.text().to_owned()).expect("the text is JSON"))
    }

    /// The bytes that it takes in etcd, where Go's encoder has written each of five characters as a `\uXXXX` escape.
    pub fn stored_size(&self) -> usize {
        *self.text.stored_size.get_or_init(|| {
            let escaped = self.text().matches(['<', '>', '&', '\u{2028}', '\u{2029}']);
            self.text().len() + escaped.map(|found| 6 - found.len()).sum::<usize>()
        })
    }

    /// The SHA-256 of the text, worked out once for all clones.
    pub fn digest(&self) -> &[u8; 32] {
        self.text.digest.get_or_init(|| Sha256::digest(self.text()).into())
    }
}

impl PartialEq for Object {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.text, &other.text) || self.text() == other.text()
    }
}
