//! WasmPolicy: a component, its settings, and where it applies.

use std::cmp::Ordering;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{LabelSelector, Time};
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Kind;
use crate::condition::Condition;
use crate::selector::FreeForm;

/// A sandboxed policy that takes part in rendering, drift, takeover or removal.
#[derive(Clone, CustomResource, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[kube(
    group = "leeway.dev",
    version = "v1alpha1",
    kind = "WasmPolicy",
    status = "WasmPolicyStatus",
    category = "fleet"
)]
#[serde(rename_all = "camelCase")]
pub struct WasmPolicySpec {
    /// `builtin:NAME`, `file:NAME.wasm`, `configmap:NAME/KEY` or `oci://REF@sha256:DIGEST`.
    pub module: String,
    /// For an `oci://` module: a Secret of type `kubernetes.io/dockerconfigjson` in the hub's namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pull_secret: Option<String>,
    /// The policy's own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub settings: Option<FreeForm>,
    /// Where it applies. With none, everywhere.
    #[serde(rename = "match", skip_serializing_if = "Option::is_none")]
    pub matches: Option<Match>,
    /// Policies run after `fleet`, by ascending order and then by name.
    #[serde(default)]
    pub order: i32,
    /// A `Shadow` policy runs on live inputs and changes nothing.
    #[serde(default)]
    pub mode: Mode,
    /// Whether it sees Secret values, and not masks.
    #[serde(default)]
    pub read_secrets: bool,
    /// The budget of one call, where it differs from the default.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limits: Option<PolicyLimits>,
}

/// All the parts that are given must fit.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Match {
    /// `NAME` for a ClusterResourcePlacement, `NAMESPACE/NAME` for a ResourcePlacement.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub placements: Option<Vec<String>>,
    /// The labels that a cluster must have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub clusters: Option<LabelSelector>,
    /// The kinds of object, of which one must fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<Vec<ResourceMatch>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ResourceMatch {
    /// Empty for the core group. With none, any group.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group: Option<String>,
    /// With none, any kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
}

impl ResourceMatch {
    pub fn fits(&self, kind: &Kind) -> bool {
        self.group.as_ref().is_none_or(|group| *group == kind.group)
            && self.kind.as_ref().is_none_or(|name| *name == kind.name)
    }
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
pub enum Mode {
    #[default]
    Enforce,
    Shadow,
}

/// The budget of one call, where it differs from the default.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PolicyLimits {
    /// Roughly, Wasm instructions.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fuel: Option<i64>,
    /// Running time, including any that the policy sleeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<i64>,
    /// All of the component's memories together.
    #[serde(rename = "memoryMiB", skip_serializing_if = "Option::is_none")]
    pub memory_mib: Option<i64>,
    /// The size of its answer.
    #[serde(rename = "outputMiB", skip_serializing_if = "Option::is_none")]
    pub output_mib: Option<i64>,
    /// What it may print.
    #[serde(rename = "logKiB", skip_serializing_if = "Option::is_none")]
    pub log_kib: Option<i64>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WasmPolicyStatus {
    /// `Ready` says how the last load went.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
    /// The version in force: the last that loaded, with its module pinned by digest. It outlasts a restart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub active: Option<WasmPolicySpec>,
    /// The hooks that the version in force exports.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub hooks: Vec<String>,
    /// The trusted signers of the version in force, on a hub that names any: `key NAME`, or `SUBJECT (ISSUER)`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub signers: Vec<String>,
    /// In `Shadow` mode: what enforcing it would have changed since its spec or its module last changed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadow: Option<ShadowStatus>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ShadowStatus {
    /// Names the version of the policy that is counted.
    pub trial: String,
    /// When counting began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<Time>,
    /// An object counts once for each cluster on which it would have changed.
    pub objects: i64,
    /// The clusters on which it would have changed an object.
    pub clusters: i64,
    /// Those of the objects that it would change at this moment.
    pub objects_now: i64,
    /// The clusters on which it would change one at this moment.
    pub clusters_now: i64,
    /// Ten of the changes, with failures first.
    pub samples: Vec<ShadowSample>,
}

#[derive(Clone, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
pub struct ShadowSample {
    /// The MemberCluster's name.
    pub cluster: String,
    /// The object's kind, namespace and name.
    pub object: String,
    /// What the policy would have done.
    pub change: String,
}

impl ShadowSample {
    /// How a `change` starts if the policy failed on the object.
    pub const FAILURE: &str = "would fail: ";

    pub fn is_failure(&self) -> bool {
        self.change.starts_with(Self::FAILURE)
    }
}

/// Failures come first, so that they are the last to be left out.
impl Ord for ShadowSample {
    fn cmp(&self, other: &Self) -> Ordering {
        let [this, other] = [self, other].map(|it| (!it.is_failure(), &it.cluster, &it.object, &it.change));
        this.cmp(&other)
    }
}

impl PartialOrd for ShadowSample {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
