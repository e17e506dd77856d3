//! How kinds and objects are named.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};

/// A kind, whatever its version.
#[derive(Clone, Debug, Default, Deserialize, Eq, Serialize)]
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

    /// What kinds are compared by. The core group is none, since glibc's AVX-512 `memcmp` takes a hundred times as
    /// long over the dangling pointer of an empty string.
    fn key(&self) -> (Option<&str>, &str) {
        (Some(self.group.as_str()).filter(|group| !group.is_empty()), &self.name)
    }
}

impl PartialEq for Kind {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Ord for Kind {
    fn cmp(&self, other: &Self) -> Ordering {
        self.key().cmp(&other.key())
    }
}

impl PartialOrd for Kind {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Kind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.group, &self.name).hash(state);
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

#[cfg(test)]
mod tests {
    use super::*;

    /// AppliedWorks are stored in this order, so another one would rewrite them all.
    #[test]
    fn kinds_go_by_group_and_then_by_name_with_the_core_group_first() {
        let kinds = [("", "Event"), ("", "Service"), ("apps", "Deployment"), ("events.k8s.io", "Event")];
        for left in kinds {
            for right in kinds {
                let (one, other) = (Kind::new(left.0, left.1), Kind::new(right.0, right.1));
                assert_eq!((one.cmp(&other), one == other), (left.cmp(&right), left == right), "{one}, {other}");
            }
        }
    }
}
