//! What is kept of each of a member's namespaces.

use kube::api::ObjectMeta;
use leeway_api::{Kind, PLACEMENT_GROUP, keys};
use serde::Deserialize;

/// It deserialises from a whole Namespace.
#[derive(Debug, Deserialize)]
#[serde(from = "NamespaceObject")]
pub struct Namespace {
    pub name: Box<str>,
    /// The AppliedWork that owns it, or empty.
    pub owner: Box<str>,
    pub is_terminating: bool,
}

#[derive(Deserialize)]
struct NamespaceObject {
    metadata: ObjectMeta,
}

impl From<NamespaceObject> for Namespace {
    fn from(NamespaceObject { metadata }: NamespaceObject) -> Self {
        let mark = metadata.annotations.as_ref().and_then(|annotations| annotations.get(keys::OWNER));
        let marked = mark.and_then(|mark| mark.split_once('/')).map(|(name, _)| name);
        // A stock agent leaves an owner reference where Leeway leaves the annotation.
        let mut references = metadata.owner_references.iter().flatten();
        let referred = references.find(|it| Kind::of(&it.api_version, &it.kind).is(PLACEMENT_GROUP, "AppliedWork"));
        Self {
            name: metadata.name.as_deref().unwrap_or_default().into(),
            owner: marked.or(referred.map(|reference| reference.name.as_str())).unwrap_or_default().into(),
            is_terminating: metadata.deletion_timestamp.is_some(),
        }
    }
}
