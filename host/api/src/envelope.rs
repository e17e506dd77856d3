//! ResourceEnvelope and ClusterResourceEnvelope: objects that are delivered but must not take effect on the hub.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::{Kind, PLACEMENT_GROUP};

pub const NAMESPACED: &str = "ResourceEnvelope";
pub const CLUSTER_SCOPED: &str = "ClusterResourceEnvelope";
pub const MOST_OBJECTS: usize = 50;

pub fn is_envelope(kind: &Kind) -> bool {
    kind.is(PLACEMENT_GROUP, NAMESPACED) || kind.is(PLACEMENT_GROUP, CLUSTER_SCOPED)
}

/// An envelope of either kind.
#[derive(Deserialize)]
pub struct Envelope {
    pub metadata: kube::api::ObjectMeta,
    /// Whole objects, under any keys.
    pub data: BTreeMap<String, Value>,
}
