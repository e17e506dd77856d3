//! Selectors of objects and of clusters, shared by placements and overrides.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Kind;

/// Selects objects of one kind: by name, by labels, or all.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ResourceSelector {
    /// Empty for the core group.
    pub group: String,
    /// The API version within the group, such as `v1`.
    pub version: String,
    /// Such as `Namespace`.
    pub kind: String,
    /// One object. With none, all that fit `labelSelector`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The objects with these labels, in place of a `name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<LabelSelector>,
    /// For a Namespace: how much of its contents goes with it.
    #[serde(default)]
    pub selection_scope: SelectionScope,
}

impl ResourceSelector {
    pub fn kind(&self) -> Kind {
        Kind::new(&self.group, &self.kind)
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum SelectionScope {
    NamespaceOnly,
    #[default]
    NamespaceWithResources,
    NamespaceWithResourceSelectors,
}

/// Fits a cluster that meets any one term. With no terms, it fits all.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSelector {
    /// A cluster must meet one of these. With none, every cluster fits.
    #[schemars(length(max = 10))]
    pub cluster_selector_terms: Vec<ClusterSelectorTerm>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClusterSelectorTerm {
    /// The labels that a cluster must have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label_selector: Option<LabelSelector>,
    /// In a placement's required term: what the cluster must report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property_selector: Option<PropertySelector>,
    /// In a placement's preferred term: shares the weight out by what each cluster reports.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub property_sorter: Option<PropertySorter>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PropertySelector {
    /// A cluster must meet all of these. One that lacks a property meets no expression about it.
    pub match_expressions: Vec<PropertyRequirement>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct PropertyRequirement {
    /// Such as `kubernetes-fleet.io/node-count` or `resources.kubernetes-fleet.io/available-cpu`.
    pub name: String,
    /// How the cluster's value, on the left, compares with the given one.
    pub operator: PropertyOperator,
    /// One quantity, such as `"4"` or `16Gi`.
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum PropertyOperator {
    Gt,
    Ge,
    Lt,
    Le,
    Eq,
    Ne,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PropertySorter {
    /// Such as `resources.kubernetes-fleet.io/available-memory`.
    pub name: String,
    /// `Descending` gives the whole weight to the cluster with the most, and `Ascending` to the one with the least.
    pub sort_order: SortOrder,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum SortOrder {
    Ascending,
    Descending,
}

/// A map that the API server keeps as it is.
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(transparent)]
pub struct FreeForm(pub serde_json::Map<String, serde_json::Value>);

impl JsonSchema for FreeForm {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "FreeForm".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        schemars::json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}
