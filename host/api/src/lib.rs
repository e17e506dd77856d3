//! The Kubernetes types that Leeway reads and writes: KubeFleet's API, and Leeway's own kinds.
//!
//! Schema defaults fire only when the parent object is present, so every type applies them again when it is read.

pub mod cluster;
pub mod condition;
pub mod confinement;
pub mod crds;
pub mod drain;
pub mod drift;
pub mod envelope;
pub mod eviction;
pub mod history;
mod id;
pub mod keys;
pub mod overrides;
pub mod placement;
pub mod policy;
pub mod progress;
pub mod removal;
pub mod schedule;
pub mod selector;
pub mod snapshots;
pub mod staged;
pub mod status_copy;
pub mod strategy;
pub mod work;

pub use id::{Kind, ObjectId};

use kube::api::ObjectMeta;
use serde::Serialize;
use sha2::{Digest, Sha256};

pub const PLACEMENT_GROUP: &str = "placement.kubernetes-fleet.io";
pub const CLUSTER_GROUP: &str = "cluster.kubernetes-fleet.io";
pub const LEEWAY_GROUP: &str = "leeway.dev";
pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub fn annotation<'a>(metadata: &'a ObjectMeta, key: &str) -> Option<&'a str> {
    metadata.annotations.as_ref()?.get(key).map(String::as_str)
}

/// The hex SHA-256 of a value's JSON.
pub fn hash_of(value: &impl Serialize) -> String {
    let mut hasher = Sha256::new();
    serde_json::to_writer(&mut hasher, value).expect("Leeway's own types serialise");
    hex::encode(hasher.finalize())
}

/// The first 64 bits of [`hash_of`], for names that people type or that are stored by the thousand.
pub fn short_hash_of(value: &impl Serialize) -> String {
    hash_of(value)[..16].to_owned()
}
