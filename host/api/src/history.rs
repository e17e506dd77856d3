//! PlacementRevision: what one revision changed and where it runs, for those who may not read the hub's own records.
//!
//! The hub writes these for people, without Secret values, and delivers nothing from them.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use kube::api::ObjectMeta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One revision of a ClusterResourcePlacement.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "leeway.dev", version = "v1alpha1", kind = "ClusterPlacementRevision", category = "fleet")]
#[kube(status = "EntryStatus")]
#[serde(transparent)]
pub struct ClusterEntrySpec(pub EntrySpec);

/// One revision of a ResourcePlacement.
#[derive(Clone, CustomResource, Debug, Deserialize, JsonSchema, Serialize)]
#[kube(group = "leeway.dev", version = "v1alpha1", kind = "PlacementRevision", category = "fleet", namespaced)]
#[kube(status = "EntryStatus")]
#[serde(transparent)]
pub struct NamespacedEntrySpec(pub EntrySpec);

/// A revision's entry in the history, of either kind.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Entry {
    #[serde(skip_serializing)]
    pub metadata: ObjectMeta,
    pub spec: EntrySpec,
    #[serde(default)]
    pub status: EntryStatus,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EntrySpec {
    /// The placement's name.
    pub placement: String,
    /// Counts from 1 for each placement.
    pub number: i64,
    /// Names its content.
    pub digest: String,
    /// When the hub cut it.
    pub created: Time,
    /// The index of the resource snapshot that shows its objects.
    pub resource_index: i64,
    /// The revision that the changes are against. With none, all that it has counts as added.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub base: Option<i64>,
    /// What it added, changed and removed.
    #[serde(default)]
    pub changes: Vec<Change>,
    /// How many more changes there are than fit.
    #[serde(default)]
    pub omitted: usize,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Change {
    /// An object, an override or a policy.
    pub subject: String,
    /// `Added`, `Changed` or `Removed`.
    #[serde(rename = "type")]
    pub change_type: ChangeType,
    /// For `Changed`: the fields that differ.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<FieldChange>,
    /// How many more fields have changed than fit.
    #[serde(default)]
    pub omitted: usize,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum ChangeType {
    Added,
    Changed,
    Removed,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct FieldChange {
    /// A JSON pointer.
    pub path: String,
    /// The value before, if there was one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub from: Option<String>,
    /// The value after, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct EntryStatus {
    /// The clusters that have been given it.
    pub clusters: Vec<String>,
    /// Whether its rollout has succeeded.
    pub is_good: bool,
    /// Whether it failed, and was rolled back automatically.
    pub was_taken_back: bool,
}
