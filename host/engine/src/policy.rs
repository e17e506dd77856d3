//! Policies: which are in force, in what order, and how one is called.

mod call;
mod list;
mod loader;
mod source;

use std::sync::Arc;

use leeway_api::Kind;
use leeway_api::placement::PlacementId;
use leeway_api::policy::{Mode, WasmPolicySpec};
use leeway_sandbox::answer::RelatedKind;
use leeway_sandbox::{Failure, HookName};
use serde::{Deserialize, Serialize};

pub(crate) use call::Loaded;
pub use call::{CallReport, Observer};
pub use list::{Blob, PolicyList, describe_enforced};
pub use loader::{Builtins, Loader, limits_of};
pub use source::ModuleSource;

use crate::{Cluster, label_selector_fits};

/// The policy that is in force unless a WasmPolicy of this name replaces it. Repair by watch would otherwise fight
/// every HorizontalPodAutoscaler.
pub const DEFAULT_POLICY: &str = "autoscaler";

/// One version of a policy. Once loaded, its module is `builtin:NAME` or a digest. Stored on Works.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Version {
    pub name: String,
    #[serde(flatten)]
    pub spec: WasmPolicySpec,
    /// Set on loading, if `health` is its only hook for an applier. One that cannot load it may then still write.
    #[serde(default, rename = "healthOnly", skip_serializing_if = "std::ops::Not::not")]
    pub is_health_only: bool,
    /// Set by the hub on a Shadow policy, and different after each edit of it.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub trial: String,
}

impl Version {
    pub fn new(name: String, spec: WasmPolicySpec) -> Self {
        Self { name, spec, is_health_only: false, trial: String::new() }
    }

    pub fn builtin(name: &str) -> Self {
        Self::of_module(name, format!("builtin:{name}"))
    }

    /// A policy with no settings that applies to everything.
    pub fn of_module(name: &str, module: String) -> Self {
        Self::new(name.to_owned(), WasmPolicySpec { module, ..WasmPolicySpec::default() })
    }

    pub fn is_enforced(&self) -> bool {
        self.spec.mode == Mode::Enforce
    }

    /// What a Shadow policy's counts belong to. Its module can change with no edit.
    pub fn trial_id(&self) -> String {
        format!("{}-{}", self.trial, leeway_api::short_hash_of(&self.spec.module))
    }

    /// This version, in the trial that has this ID.
    pub fn in_trial(self, id: &str) -> Self {
        Self { trial: id.split_once('-').map_or("", |(trial, _)| trial).to_owned(), ..self }
    }

    /// The digest under which its module is stored; none if it is bundled, or has not been loaded.
    pub fn stored_module(&self) -> Option<&str> {
        Some(self.spec.module.as_str()).filter(|module| module.starts_with("sha256:"))
    }

    pub fn matches_cluster(&self, cluster: &Cluster) -> bool {
        let Some(selector) = self.spec.matches.as_ref().and_then(|matches| matches.clusters.as_ref()) else {
            return true;
        };
        // A policy whose selector cannot be read does not load, and then holds every cluster.
        label_selector_fits(selector, &cluster.labels) || crate::validate::label_selector(selector).is_err()
    }

    /// Whether its answers could depend on a cluster's properties. A bundled policy reads only those that its settings
    /// name, and of any other that cannot be known.
    pub fn may_read_properties(&self) -> bool {
        let settings = || serde_json::json!(self.spec.settings).to_string();
        match self.spec.module.strip_prefix("builtin:") {
            None => true,
            // An expression can also take the cluster whole.
            Some("cel") => {
                let is_other_field =
                    |rest: &str| [".name", ".labels", ".annotations"].iter().any(|it| rest.starts_with(it));
                !settings().split("cluster").skip(1).all(is_other_field)
            }
            Some(_) => settings().contains("${properties."),
        }
    }

    pub fn matches_kind(&self, kind: &Kind) -> bool {
        let resources = self.spec.matches.as_ref().and_then(|matches| matches.resources.as_ref());
        resources.is_none_or(|resources| resources.iter().any(|resource| resource.fits(kind)))
    }
}

/// A policy without its module. Stored in revisions.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub version: Version,
    pub renders: bool,
    pub runs_on_members: bool,
    /// Why it has never loaded, if so. It then holds what it matches.
    pub problem: Option<String>,
}

pub struct Policy {
    pub version: Version,
    loaded: Result<Loaded, String>,
}

/// Why a chain gave no answer.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PolicyError {
    #[error("policy {policy} {failure}")]
    Failed { policy: String, failure: Failure },
    #[error("policy {policy} is not loaded, and holds what it matches: {problem}")]
    NotLoaded { policy: String, problem: String },
}

impl Policy {
    /// A policy that could not be loaded. It fails everything that it matches, and is never skipped.
    pub fn not_loaded(version: Version, problem: String) -> Self {
        Self { version, loaded: Err(problem) }
    }

    pub fn name(&self) -> &str {
        &self.version.name
    }

    pub fn is_shadow(&self) -> bool {
        self.version.spec.mode == Mode::Shadow
    }

    /// Its hooks; none if it is not loaded.
    pub fn hooks(&self) -> &[HookName] {
        self.loaded.as_ref().map_or(&[], |loaded| loaded.module.hooks())
    }

    /// Its component, unless it is bundled or not loaded.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.loaded
            .as_ref()
            .ok()
            .filter(|_| !self.version.spec.module.starts_with("builtin:"))
            .map(|loaded| loaded.module.bytes())
    }

    pub fn related(&self) -> &[RelatedKind] {
        self.loaded.as_ref().map_or(&[], |loaded| &loaded.related)
    }

    pub fn check_loaded(&self) -> Result<(), PolicyError> {
        self.loaded().map(drop)
    }

    pub fn matches_placement(&self, placement: Option<&PlacementId>) -> bool {
        let names = self.version.spec.matches.as_ref().and_then(|matches| matches.placements.as_ref());
        names.is_none_or(|names| placement.is_some_and(|placement| names.contains(&placement.to_string())))
    }

    pub fn matches_cluster(&self, cluster: &Cluster) -> bool {
        self.version.matches_cluster(cluster)
    }

    pub fn matches_kind(&self, kind: &Kind) -> bool {
        self.version.matches_kind(kind)
    }

    /// What the planner needs to know of it.
    pub fn descriptor(&self) -> Descriptor {
        Descriptor {
            version: self.version.clone(),
            renders: self.joins(HookName::Render),
            runs_on_members: for_applier(self.hooks()).next().is_some(),
            problem: self.loaded.as_ref().err().cloned(),
        }
    }

    /// Whether a chain of this hook must call it. One that is not loaded might have any hook, unless the hub knew better.
    pub(crate) fn joins(&self, hook: HookName) -> bool {
        match &self.loaded {
            Ok(loaded) => loaded.module.hooks().contains(&hook),
            Err(_) => matches!(hook, HookName::Render | HookName::Health) || !self.version.is_health_only,
        }
    }

    pub(crate) fn loaded(&self) -> Result<&Loaded, PolicyError> {
        let not_loaded =
            |problem: &String| PolicyError::NotLoaded { policy: self.name().into(), problem: problem.clone() };
        self.loaded.as_ref().map_err(not_loaded)
    }
}

/// Those of these hooks that an applier calls about a member's objects.
fn for_applier(hooks: &[HookName]) -> impl Iterator<Item = HookName> {
    hooks.iter().copied().filter(|hook| !matches!(hook, HookName::Describe | HookName::Render))
}

/// `fleet`, then the other policies by order and name. Cheap to clone.
#[derive(Clone)]
pub struct Chain {
    policies: Arc<[Arc<Policy>]>,
    /// The one Shadow policy that this chain runs as if it were enforced.
    trying: Option<usize>,
}

impl Chain {
    pub fn new(fleet: Arc<Policy>, mut others: Vec<Arc<Policy>>) -> Self {
        others.sort_by(|a, b| (a.version.spec.order, a.name()).cmp(&(b.version.spec.order, b.name())));
        Self { policies: std::iter::once(fleet).chain(others).collect(), trying: None }
    }

    /// Every policy but `fleet`, whatever its mode.
    pub fn custom(&self) -> &[Arc<Policy>] {
        &self.policies[1..]
    }

    /// The policies whose answers count, `fleet` first.
    pub fn enforced(&self) -> impl Iterator<Item = &Policy> {
        let counts = |(index, policy): &(usize, &Arc<Policy>)| !policy.is_shadow() || self.trying == Some(*index);
        self.policies.iter().enumerate().filter(counts).map(|(_, policy)| &**policy)
    }

    /// Each loaded Shadow policy, with the chain as it would be were that one enforced.
    pub fn shadows(&self) -> impl Iterator<Item = (&Policy, Self)> {
        let shadows =
            self.policies.iter().enumerate().filter(|(_, policy)| policy.is_shadow() && policy.loaded.is_ok());
        shadows.map(|(index, policy)| (&**policy, Self { policies: self.policies.clone(), trying: Some(index) }))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn only_a_bundled_policy_is_known_not_to_read_properties() {
        let reads = |module: &str, settings: Value| {
            let spec = serde_json::from_value(json!({"module": module, "settings": settings})).unwrap();
            Version::new("test".into(), spec).may_read_properties()
        };
        assert!(reads("sha256:00", json!({})) && !Version::builtin(DEFAULT_POLICY).may_read_properties());
        assert!(reads("builtin:merge", json!({"rules": [{"patch": {"a": "${properties.size}"}}]})));
        assert!(!reads("builtin:merge", json!({"rules": [{"patch": {"properties": "${labels.size}"}}]})));
        let cel = |expression: &str| reads("builtin:cel", json!({"render": [{"set": "/a", "to": expression}]}));
        assert!(cel("cluster.properties.size") && cel("cluster['properties']") && cel("[cluster.name, cluster]"));
        assert!(!cel("cluster.labels.size + cluster.name"));
    }
}
