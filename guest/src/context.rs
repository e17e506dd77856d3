//! The facts that come with an object: its cluster, placement and apply strategy.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::Result;

/// What the hub knows about a member cluster.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Cluster {
    /// The MemberCluster's name.
    pub name: String,
    /// Its labels.
    pub labels: BTreeMap<String, String>,
    /// Its annotations.
    pub annotations: BTreeMap<String, String>,
    /// The values in its `status.properties`. Only `render` gets `kubernetes-fleet.io/node-count`.
    pub properties: BTreeMap<String, String>,
}

impl Cluster {
    /// A label's value, or an error that names the cluster and the label.
    pub fn label(&self, key: &str) -> Result<&str> {
        match self.labels.get(key) {
            Some(value) => Ok(value),
            None => Err(format!("cluster {} has no label {key:?}", self.name).into()),
        }
    }
}

/// The placement that delivers the object.
#[derive(Clone, Debug, Deserialize)]
pub struct Placement {
    /// Its name.
    pub name: String,
    /// Set for a ResourcePlacement.
    pub namespace: Option<String>,
}

/// The placement's `applyStrategy`.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Strategy {
    /// How objects are written.
    #[serde(rename = "type")]
    pub apply_type: ApplyType,
    /// Which fields count as differences.
    pub comparison_option: Comparison,
    /// Whether drift is overwritten.
    pub when_to_apply: WhenToApply,
    /// Whether objects that were there first are adopted.
    pub when_to_take_over: WhenToTakeOver,
    /// Whether an object may have other owners too.
    pub allow_co_ownership: bool,
    server_side_apply_config: ServerSideApplyConfig,
}

impl Strategy {
    /// Whether server-side apply may take fields from other managers.
    pub fn force(&self) -> bool {
        self.server_side_apply_config.force
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ServerSideApplyConfig {
    force: bool,
}

/// How objects are written.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum ApplyType {
    /// Overwrite others' edits to our fields.
    #[default]
    ClientSideApply,
    /// Report others' edits to our fields as conflicts, unless forced.
    ServerSideApply,
    /// Write nothing.
    ReportDiff,
}

/// Which fields count as differences.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum Comparison {
    /// Those that the manifest sets.
    #[default]
    PartialComparison,
    /// All, including what the member's API server added.
    FullComparison,
}

/// Whether drift is overwritten.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum WhenToApply {
    /// It is.
    #[default]
    Always,
    /// Only by a new version of the manifest.
    IfNotDrifted,
}

/// Whether objects that were there first are adopted.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum WhenToTakeOver {
    /// They are.
    #[default]
    Always,
    /// Only if they do not differ from the manifest.
    IfNoDiff,
    /// They are not.
    Never,
}
