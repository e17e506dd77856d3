//! Refuses the takeovers that tend to end badly, and never deletes what Leeway did not create.

mod tools;

use leeway_sdk::object;
use leeway_sdk::prelude::*;
use serde::Deserialize;

use tools::Tool;

/// Overwriting one of these can lose what it stores.
const DATA: [(&str, &str); 3] =
    [("", "PersistentVolume"), ("", "PersistentVolumeClaim"), ("apiextensions.k8s.io", "CustomResourceDefinition")];

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct SafeTakeover {
    /// The tools whose objects may be adopted all the same, as in a migration.
    adopt_from: Vec<Tool>,
    /// Names, or prefixes that end in `*`.
    system_namespaces: Vec<String>,
}

impl Default for SafeTakeover {
    fn default() -> Self {
        let system_namespaces = ["kube-*", "openshift", "openshift-*", "fleet-system", "leeway-system"];
        Self { adopt_from: Vec::new(), system_namespaces: system_namespaces.map(String::from).into() }
    }
}

impl Policy for SafeTakeover {
    const NAME: &str = "safe-takeover";

    fn check(&self) -> Result<()> {
        let fits_a_name = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
        for pattern in &self.system_namespaces {
            if pattern.is_empty() || !pattern.strip_suffix('*').unwrap_or(pattern).chars().all(fits_a_name) {
                return Err(format!("systemNamespaces: {pattern:?} must be a name, or a prefix as in kube-*").into());
            }
        }
        Ok(())
    }
}

impl Takeover for SafeTakeover {
    fn takeover(&self, request: &takeover::Request) -> Result<takeover::Answer> {
        use takeover::Verdict;

        let takeover::Request { live, differences, previous, .. } = request;
        let mut tools = Tool::ALL.into_iter().filter(|tool| !self.adopt_from.contains(tool));
        Ok(if *previous == Some(Verdict::Leave) {
            // Nothing is being taken over, so there is no failure to report.
            Verdict::Pass.into()
        } else if let Some((tool, sign)) = tools.find_map(|tool| Some((tool, tool.sign_on(live)?))) {
            Verdict::Refuse
                .because(format!("{tool:?} manages it, by {sign}; add {tool:?} to adoptFrom to take it over"))
        } else if let Some(namespace) = namespace_of(live).filter(|namespace| self.is_system(namespace)) {
            Verdict::Refuse.because(format!("{namespace} is one of the systemNamespaces"))
        } else if !differences.is_empty() && DATA.iter().any(|(group, kind)| object::is(live, group, kind)) {
            Verdict::Refuse.because("it holds data and differs from the manifest; make the two agree to take it over")
        } else {
            Verdict::Pass.into()
        })
    }
}

impl SafeTakeover {
    fn is_system(&self, namespace: &str) -> bool {
        self.system_namespaces.iter().any(|pattern| match pattern.strip_suffix('*') {
            Some(prefix) => namespace.starts_with(prefix),
            None => namespace == pattern,
        })
    }
}

/// The namespace that an object is in, or is.
fn namespace_of(object: &Value) -> Option<&str> {
    object["metadata"][if object::is(object, "", "Namespace") { "name" } else { "namespace" }].as_str()
}

impl Remove for SafeTakeover {
    fn remove(&self, request: &remove::Request) -> Result<remove::Answer> {
        use remove::{Reason, Verdict};

        let would_delete = matches!(request.previous, None | Some(Verdict::Delete));
        Ok(match would_delete && !request.created && request.reason != Reason::Moved {
            true => Verdict::Release.because("Leeway did not create it"),
            false => Verdict::Pass.into(),
        })
    }
}

leeway_sdk::export!(SafeTakeover: takeover, remove);
