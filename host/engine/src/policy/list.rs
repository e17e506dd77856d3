//! The policies that a Work tells its applier to run.

use std::sync::Arc;

use leeway_api::policy::Match;
use leeway_api::selector::FreeForm;
use serde::{Deserialize, Serialize};

use super::{DEFAULT_POLICY, Version};

/// The most that a Work's policies may take of its annotations, which hold 256 KiB in all.
const MOST_INLINE_BYTES: usize = 128 << 10;
/// The only key of settings that are stored like a module. Its value is their digest.
const STORED_SETTINGS: &str = "leeway.dev/stored";

#[derive(Debug, PartialEq)]
pub struct PolicyList {
    /// They run after `fleet`.
    pub versions: Vec<Version>,
    /// See [`describe_enforced`].
    pub description: String,
}

/// What an agent has to fetch from the hub in order to run a list.
#[derive(Clone, Debug, PartialEq)]
pub enum Blob {
    Module { digest: String },
    Settings { digest: String, json: Arc<[u8]> },
}

/// The form of a list with stored settings. An agent of version 0.1 would run those policies without their settings,
/// but it cannot read this, and so holds their objects.
#[derive(Deserialize, Serialize)]
struct Wrapped<T> {
    policies: T,
}

impl PolicyList {
    pub fn new(versions: Vec<Version>) -> Self {
        Self { description: describe_enforced(&versions), versions }
    }

    /// What an applier runs under a stock hub, which names no policies.
    pub fn of_stock_hub() -> Self {
        Self::new(vec![Version::builtin(DEFAULT_POLICY)])
    }

    /// The list of these policies, whose placement and cluster the hub has matched, so that only kinds remain.
    pub fn for_applier(mut versions: Vec<Version>) -> (Self, Vec<Blob>) {
        versions.sort_by(|left, right| (left.spec.order, &left.name).cmp(&(right.spec.order, &right.name)));
        for version in &mut versions {
            let resources = version.spec.matches.take().and_then(|matches| matches.resources);
            version.spec.matches = resources.map(|resources| Match { resources: Some(resources), ..Match::default() });
        }
        let modules = versions.iter().filter_map(Version::stored_module);
        let mut blobs: Vec<Blob> = modules.map(|digest| Blob::Module { digest: digest.to_owned() }).collect();
        if serde_json::to_vec(&versions).is_ok_and(|json| json.len() > MOST_INLINE_BYTES) {
            for settings in versions.iter_mut().filter_map(|version| version.spec.settings.as_mut()) {
                let json = serde_json::to_vec(settings).expect("settings serialise");
                let digest = leeway_sandbox::digest_of(&json);
                *settings = FreeForm([(STORED_SETTINGS.into(), digest.clone().into())].into_iter().collect());
                blobs.push(Blob::Settings { digest, json: json.into() });
            }
        }
        (Self::new(versions), blobs)
    }

    pub(crate) fn from_json(json: &str) -> serde_json::Result<Self> {
        let versions = match json.starts_with('{') {
            true => serde_json::from_str::<Wrapped<_>>(json)?.policies,
            false => serde_json::from_str(json)?,
        };
        Ok(Self::new(versions))
    }

    pub(crate) fn to_json(&self) -> String {
        match self.versions.iter().any(|version| version.stored_settings().is_some()) {
            true => serde_json::json!(Wrapped { policies: &self.versions }).to_string(),
            false => serde_json::json!(self.versions).to_string(),
        }
    }
}

impl Version {
    /// The digest under which its settings are stored, if they are not in it.
    pub fn stored_settings(&self) -> Option<&str> {
        self.spec.settings.as_ref()?.0.get(STORED_SETTINGS)?.as_str()
    }
}

/// Names the enforced ones among these policies, settings and all. The applier puts this in the `PoliciesApplied`
/// condition, since a change of policy leaves the Work's generation as it was.
pub fn describe_enforced(policies: &[Version]) -> String {
    // An agent of version 0.1 must come to the same hash, and knows only a policy's name and spec.
    let bare = |policy: &Version| Version::new(policy.name.clone(), policy.spec.clone());
    let enforced: Vec<Version> = policies.iter().filter(|policy| policy.is_enforced()).map(bare).collect();
    let names: String =
        enforced.iter().take(8).map(|policy| format!(" {}={}", policy.name, policy.spec.module)).collect();
    leeway_api::condition::shortened(&format!("{}{names}", leeway_api::short_hash_of(&enforced)), 900)
}
