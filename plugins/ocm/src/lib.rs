//! Open Cluster Management's `ServerSideApply` strategy: an apply that withholds chosen fields, and is skipped while
//! nothing that matters has changed.

mod apply;
mod compare;
mod hash;
mod select;
mod withhold;

use leeway_sdk::prelude::*;
use serde::Deserialize;

use select::{Condition, Rule};

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Ocm {
    force: bool,
    field_manager: String,
    ignore_fields: Vec<Rule>,
}

impl Default for Ocm {
    fn default() -> Self {
        Self { force: false, field_manager: "work-agent".into(), ignore_fields: Vec::new() }
    }
}

impl Ocm {
    fn rule(&self, condition: Condition) -> Option<&Rule> {
        self.ignore_fields.iter().find(|rule| rule.condition == condition)
    }
}

impl Policy for Ocm {
    const NAME: &str = "ocm";

    fn check(&self) -> Result<()> {
        // The API server's own limits.
        if !(1..=128).contains(&self.field_manager.len()) || self.field_manager.contains(char::is_control) {
            return Err("fieldManager must be 1 to 128 printable characters; leave it out for work-agent".into());
        }
        for (position, rule) in self.ignore_fields.iter().enumerate() {
            if self.ignore_fields[..position].iter().any(|earlier| earlier.condition == rule.condition) {
                return Err(format!("ignoreFields has two rules for {:?}; join them into one", rule.condition).into());
            }
            rule.check()?;
        }
        Ok(())
    }
}

/// Names the ignored fields, so that `fleet` does not hold an object for them under `IfNotDrifted`.
impl Tolerate for Ocm {
    fn tolerate(&self, tolerate::Request { desired, live, .. }: &tolerate::Request) -> Result<tolerate::Answer> {
        let mut paths = Vec::new();
        for rule in &self.ignore_fields {
            // Before our first apply, an `OnSpokeChange` field is about to be overwritten, and so counts as different.
            if rule.condition == Condition::OnSpokePresent || hash::stored(live).is_some() {
                paths.extend(withhold::Ignored::by(rule, desired, live)?.in_live);
            }
        }
        // The object goes on unchanged: what to send in place of those fields is for `drift` to say.
        let desired = (!paths.is_empty()).then(|| desired.clone());
        Ok(tolerate::Verdict { paths, desired, ask_again_at: None }.into())
    }
}

leeway_sdk::export!(Ocm: tolerate, drift);

#[cfg(test)]
mod tests;
