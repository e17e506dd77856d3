//! A kind as one server serves it, and the URLs of its objects.

use leeway_api::Kind;
use leeway_api::placement::PlacementId;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

/// Names come from manifests, and one with a slash or a question mark must not address something else.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.');

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Resource {
    pub kind: Kind,
    pub version: String,
    pub plural: String,
}

impl Resource {
    pub fn of<K: kube::Resource<DynamicType = ()>>() -> Self {
        Self {
            kind: Kind::new(&K::group(&()), &K::kind(&())),
            version: K::version(&()).into(),
            plural: K::plural(&()).into(),
        }
    }

    /// The first kind for a ClusterResourcePlacement, and the second for a ResourcePlacement.
    pub fn in_scope_of<Cluster, Namespaced>(placement: &PlacementId) -> Self
    where
        Cluster: kube::Resource<DynamicType = ()>,
        Namespaced: kube::Resource<DynamicType = ()>,
    {
        if placement.namespace.is_some() { Self::of::<Namespaced>() } else { Self::of::<Cluster>() }
    }

    pub fn api_version(&self) -> String {
        if self.kind.group.is_empty() { self.version.clone() } else { format!("{}/{}", self.kind.group, self.version) }
    }

    /// With no namespace, of a cluster-scoped kind or across all; with no name, of the collection.
    pub(super) fn path(&self, namespace: &str, name: &str) -> String {
        let mut path = version_path(&self.kind.group, &self.version);
        if !namespace.is_empty() {
            path += &format!("/namespaces/{}", escape(namespace));
        }
        path += &format!("/{}", self.plural);
        if !name.is_empty() {
            path += &format!("/{}", escape(name));
        }
        path
    }

    /// The items of a list come without their kind, so it is put back.
    pub(crate) fn with_kind(&self, mut object: Value) -> Value {
        (object["apiVersion"], object["kind"]) = (self.api_version().into(), self.kind.name.clone().into());
        object
    }
}

pub(super) fn version_path(group: &str, version: &str) -> String {
    if group.is_empty() {
        format!("/api/{}", escape(version))
    } else {
        format!("/apis/{}/{}", escape(group), escape(version))
    }
}

pub(super) fn escape(text: &str) -> String {
    utf8_percent_encode(text, ESCAPED).to_string()
}
