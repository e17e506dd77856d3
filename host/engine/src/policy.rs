//! Policies: which are in force, in what order, and how one is called.

mod call;
mod loader;
mod source;

use std::sync::Arc;

use leeway_api::Kind;
use leeway_api::placement::PlacementId;
use leeway_api::policy::{Match, Mode, WasmPolicySpec};
use leeway_api::selector::FreeForm;
use leeway_sandbox::answer::RelatedKind;
use leeway_sandbox::{Failure, HookName};
use serde::{Deserialize, Serialize};

pub(crate) use call::Loaded;
pub use call::{CallReport, Observer};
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
}

impl Version {
    pub fn builtin(name: &str) -> Self {
        Self::of_module(name, format!("builtin:{name}"))
    }

    /// A policy with no settings that applies to everything.
    pub fn of_module(name: &str, module: String) -> Self {
        Self { name: name.to_owned(), spec: WasmPolicySpec { module, ..WasmPolicySpec::default() } }
    }
}

/// The most that a Work's policies may take of its annotations, which hold 256 KiB in all.
const MOST_INLINE_BYTES: usize = 128 << 10;
/// The only key of settings that are stored like a module. Its value is their digest.
const STORED_SETTINGS: &str = "leeway.dev/stored";

impl Version {
    /// The digest under which its settings are stored, if they are not in it.
    pub fn stored_settings(&self) -> Option<&str> {
        self.spec.settings.as_ref()?.0.get(STORED_SETTINGS)?.as_str()
    }

    /// Its settings as they are stored.
    pub fn settings_json(&self) -> Vec<u8> {
        serde_json::to_vec(&self.spec.settings).expect("settings serialise")
    }
}

/// Names the enforced ones among these policies, settings and all. The applier puts this in the `PoliciesApplied`
/// condition, since a change of policy leaves the Work's generation as it was.
pub fn describe_enforced(policies: &[Version]) -> String {
    let enforced: Vec<&Version> = policies.iter().filter(|policy| policy.spec.mode == Mode::Enforce).collect();
    let names: String =
        enforced.iter().take(8).map(|policy| format!(" {}={}", policy.name, policy.spec.module)).collect();
    leeway_api::condition::shortened(&format!("{}{names}", leeway_api::short_hash_of(&enforced)), 900)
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
        let names = self.matches().and_then(|matches| matches.placements.as_ref());
        names.is_none_or(|names| placement.is_some_and(|placement| names.contains(&placement.to_string())))
    }

    pub fn matches_cluster(&self, cluster: &Cluster) -> bool {
        let selector = self.matches().and_then(|matches| matches.clusters.as_ref());
        // A selector that cannot be read is why the policy did not load, and it then holds every cluster.
        let is_unreadable = |selector| self.loaded.is_err() && crate::validate::label_selector(selector).is_err();
        selector.is_none_or(|selector| label_selector_fits(selector, &cluster.labels) || is_unreadable(selector))
    }

    pub fn matches_kind(&self, kind: &Kind) -> bool {
        let resources = self.matches().and_then(|matches| matches.resources.as_ref());
        resources.is_none_or(|resources| resources.iter().any(|resource| resource.fits(kind)))
    }

    /// Whether a chain of this hook must call it. One that is not loaded might have any hook.
    pub(crate) fn joins(&self, hook: HookName) -> bool {
        self.loaded.is_err() || self.hooks().contains(&hook)
    }

    pub(crate) fn loaded(&self) -> Result<&Loaded, PolicyError> {
        let not_loaded =
            |problem: &String| PolicyError::NotLoaded { policy: self.name().into(), problem: problem.clone() };
        self.loaded.as_ref().map_err(not_loaded)
    }

    fn matches(&self) -> Option<&Match> {
        self.version.spec.matches.as_ref()
    }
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

    /// What a Work tells its applier to run. The hub has matched the placement and the cluster, so only kinds remain.
    pub fn for_applier(&self, placement: &PlacementId, cluster: &Cluster) -> Vec<Version> {
        let runs_there = |policy: &&Arc<Policy>| {
            policy.hooks().iter().any(|hook| !matches!(hook, HookName::Describe | HookName::Render))
                && policy.matches_placement(Some(placement))
                && policy.matches_cluster(cluster)
        };
        let narrow = |policy: &Arc<Policy>| {
            let mut version = policy.version.clone();
            let resources = version.spec.matches.take().and_then(|matches| matches.resources);
            version.spec.matches = resources.map(|resources| Match { resources: Some(resources), ..Match::default() });
            version
        };
        let mut versions: Vec<Version> = self.custom().iter().filter(runs_there).map(narrow).collect();
        if serde_json::to_vec(&versions).is_ok_and(|json| json.len() > MOST_INLINE_BYTES) {
            for version in versions.iter_mut().filter(|version| version.spec.settings.is_some()) {
                let digest = leeway_sandbox::digest_of(&version.settings_json());
                version.spec.settings = Some(FreeForm([(STORED_SETTINGS.into(), digest.into())].into_iter().collect()));
            }
        }
        versions
    }
}
