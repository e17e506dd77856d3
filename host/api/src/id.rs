//! How kinds and objects are named.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A kind, whatever its version.
#[derive(Clone, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct Kind {
    pub group: String,
    pub name: String,
}

impl Kind {
    pub fn new(group: &str, name: &str) -> Self {
        Self { group: group.to_owned(), name: name.to_owned() }
    }

    /// The kind of an object with this `apiVersion` and `kind`.
    pub fn of(api_version: &str, name: &str) -> Self {
        Self::new(Self::split(api_version).0, name)
    }

    /// The group and the version in an `apiVersion`.
    pub fn split(api_version: &str) -> (&str, &str) {
        api_version.split_once('/').unwrap_or(("", api_version))
    }

    pub fn is(&self, group: &str, name: &str) -> bool {
        self.group == group && self.name == name
    }

    pub fn is_namespace(&self) -> bool {
        self.is("", "Namespace")
    }

    pub fn is_secret(&self) -> bool {
        self.is("", "Secret")
    }

    pub fn is_crd(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    pub fn is_claim(&self) -> bool {
        self.is("", "PersistentVolumeClaim")
    }

    pub fn is_stateful_set(&self) -> bool {
        self.is("apps", "StatefulSet")
    }

    /// Whether deleting one also deletes the objects that it holds.
    pub fn is_container(&self) -> bool {
        self.is_namespace() || self.is_crd()
    }

    /// Whether one stands for stored bytes, which the hub cannot bring back.
    pub fn is_storage(&self) -> bool {
        self.is_claim()
            || self.is("", "PersistentVolume")
            || self.is("snapshot.storage.k8s.io", "VolumeSnapshot")
            || self.is("snapshot.storage.k8s.io", "VolumeSnapshotContent")
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.group.as_str() {
            "" => write!(formatter, "{}", self.name),
            group => write!(formatter, "{}.{group}", self.name),
        }
    }
}

/// What makes two objects the same one. The version is no part of it, so changing that recreates nothing.
#[derive(Clone, Debug, Default, Deserialize, Eq, Hash, Ord, PartialEq, PartialOrd, Serialize)]
pub struct ObjectId {
    pub kind: Kind,
    /// Empty for a cluster-scoped object.
    pub namespace: String,
    pub name: String,
}

impl ObjectId {
    pub fn new(kind: Kind, namespace: &str, name: &str) -> Self {
        Self { kind, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn of_namespace(name: &str) -> Self {
        Self::new(Kind::new("", "Namespace"), "", name)
    }

    pub fn namespace(&self) -> Option<&str> {
        Some(self.namespace.as_str()).filter(|namespace| !namespace.is_empty())
    }
}

impl fmt::Display for ObjectId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.namespace() {
            Some(namespace) => write!(formatter, "{} {namespace}/{}", self.kind.name, self.name),
            None => write!(formatter, "{} {}", self.kind.name, self.name),
        }
    }
}
