//! Files of test cases. docs/testing-policies.md describes their format.

pub mod expectation;
pub mod given;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use leeway_api::placement::PlacementId;
use leeway_api::policy::PolicyLimits;
use leeway_api::selector::FreeForm;
use leeway_sandbox::HookName;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};
use serde_saphyr::Spanned;

use crate::input::{Origin, documents, strict};
use given::Given;

/// Stands for the policy under test in a chain.
pub const THIS: &str = "this";

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    /// A place for anchors.
    #[serde(rename = "fixtures")]
    _fixtures: Option<IgnoredAny>,
    #[serde(default)]
    defaults: Map<String, Value>,
    cases: Vec<Spanned<Map<String, Value>>>,
}

pub struct Case {
    pub name: String,
    pub origin: Origin,
    pub setup: Setup,
    pub hook: HookName,
    pub given: Given,
    pub expect: Option<Value>,
    /// The case as it was read, without `expect`.
    pub written: Map<String, Value>,
}

/// What a file can set for all its cases.
#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Setup {
    pub settings: Option<FreeForm>,
    pub read_secrets: bool,
    pub limits: Option<PolicyLimits>,
    pub placement: Option<PlacementId>,
    pub chain: Vec<Link>,
}

impl Default for Setup {
    fn default() -> Self {
        Self {
            settings: None,
            read_secrets: false,
            limits: None,
            placement: Some(PlacementId { namespace: None, name: "example".into() }),
            chain: vec![Link { module: THIS.into(), ..Link::default() }],
        }
    }
}

/// One policy of a chain.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Link {
    pub module: String,
    pub settings: Option<FreeForm>,
    #[serde(default)]
    pub read_secrets: bool,
    pub limits: Option<PolicyLimits>,
}

/// The cases in the text of a file.
pub fn parse(file: &Path, text: &str) -> Result<Vec<Case>> {
    let (File { defaults, cases, .. }, origin) = documents::single(file, text)?;
    ensure!(!cases.is_empty(), "{origin}: the file has no cases");
    Setup::read(defaults.clone(), &origin.at_key(["defaults"]), "defaults")?;
    let read = |case: Spanned<_>| Case::read(case.value, &defaults, origin.at_line(case.referenced.line()));
    cases.into_iter().map(read).collect()
}

impl Case {
    fn read(mut written: Map<String, Value>, defaults: &Map<String, Value>, origin: Origin) -> Result<Self> {
        let expect = written.remove("expect").filter(|expect| !expect.is_null());
        let mut rest = defaults.clone();
        rest.extend(written.clone());
        let name = rest.remove("name").and_then(|name| name.as_str().map(String::from));
        let hook_of = |key: &str| HookName::deserialize(json!(key)).ok();
        let hooks: Vec<(HookName, Value)> =
            written.keys().filter_map(|key| Some((hook_of(key)?, rest.remove(key)?))).collect();
        // First, because a misspelt key is the cause of a missing one.
        let setup = Setup::read(rest, &origin, "a case")?;
        let name = name.with_context(|| format!("{origin}: a case needs a name"))?;
        let Ok([(hook, given)]) = <[_; 1]>::try_from(hooks) else {
            bail!(
                "{origin}: a case needs exactly one of describe, render, tolerate, drift, takeover, remove and health"
            );
        };
        let given = Given::read(hook, &given, &origin)?;
        expect.iter().try_for_each(|expect| expectation::check(hook, expect, &origin.at_key(["expect"])))?;
        Ok(Self { name, origin, setup, hook, given, expect, written })
    }
}

impl Setup {
    fn read(mut keys: Map<String, Value>, origin: &Origin, subject: &str) -> Result<Self> {
        for link in keys.get_mut("chain").and_then(Value::as_array_mut).into_iter().flatten() {
            if link.is_string() {
                *link = json!({"module": link});
            }
        }
        let setup: Self = strict::deserialize(&keys.into(), &[]).map_err(|problem| problem.at(origin, subject))?;
        let mut own = setup.chain.iter().filter(|link| link.module == THIS);
        let (Some(own), None) = (own.next(), own.next()) else { bail!("{origin}: chain must name `{THIS}` once") };
        let is_bare = own.settings.is_none() && own.limits.is_none() && !own.read_secrets;
        ensure!(is_bare, "{origin}: give the settings of `{THIS}` beside chain, not in it");
        Ok(setup)
    }
}
