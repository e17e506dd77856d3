//! The `render` hook: what each cluster gets.

use serde::Deserialize;
use serde_json::value::RawValue;

use crate::{Because, Cluster, Document, Placement, Result};

/// Renders one object for one cluster.
pub trait Render {
    /// Edits this cluster's own copy of the object. An error fails the placement on this cluster alone.
    fn render(&self, object: &mut Document, cluster: &Cluster) -> Result<Answer>;
}

/// For a policy that reads the overrides or the placement, or has work to do once per batch.
/// Every [`Render`] has this already.
pub trait PrepareRender {
    /// Returns what renders the object for each cluster of the batch. An error fails them all.
    fn prepare(self, context: Context) -> Result<impl Render>;
}

impl<P: Render> PrepareRender for P {
    fn prepare(self, _: Context) -> Result<impl Render> {
        Ok(self)
    }
}

/// What all clusters of a batch have in common.
#[derive(Debug, Default)]
pub struct Context {
    /// The placement; none when the CLI's input has none.
    pub placement: Option<Placement>,
    /// The overrides that fit the placement and target the object.
    pub overrides: Vec<Override>,
    /// Whether someone will read `edits` in the answer's details.
    pub explain: bool,
}

/// A ClusterResourceOverride or a ResourceOverride.
#[derive(Debug, Deserialize)]
pub struct Override {
    /// Which of the two it is.
    pub kind: String,
    /// Its name.
    pub name: String,
    /// Set for a ResourceOverride.
    pub namespace: Option<String>,
    /// Its `spec`.
    pub spec: Box<RawValue>,
}

/// Whether the cluster gets the object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// It does, with any edits.
    Deliver,
    /// It does not.
    Drop,
}

impl Because for Verdict {}

/// The answer for one cluster.
pub type Answer = crate::Answer<Verdict>;
