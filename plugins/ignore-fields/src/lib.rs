//! Leaves chosen fields to the member: by path, by field manager or both, for good or until a given time.

mod keep;
mod rule;

use leeway_sdk::prelude::*;
use leeway_sdk::tolerate::{Request, Verdict};
use serde::Deserialize;

use keep::Fields;
use rule::Rule;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct IgnoreFields {
    rules: Vec<Rule>,
}

impl Policy for IgnoreFields {
    const NAME: &str = "ignore-fields";

    fn check(&self) -> Result<()> {
        if self.rules.is_empty() {
            return Err("rules is empty; add one, such as {path: /spec/replicas}".into());
        }
        for (number, rule) in (1..).zip(&self.rules) {
            rule.check().map_err(|problem| format!("rule {number}: {problem}"))?;
        }
        Ok(())
    }
}

impl Tolerate for IgnoreFields {
    fn tolerate(&self, Request { desired, live, now, .. }: &Request) -> Result<tolerate::Answer> {
        let mut answer = tolerate::Answer::from(Verdict::default());
        let mut ignored = Fields::default();
        for rule in self.rules.iter().filter(|rule| rule.ends_at().is_none_or(|end| *now < end)) {
            let fields = rule.fields(desired, live);
            if !fields.is_empty() {
                ignored.extend(fields);
                answer.reasons.push(rule.to_string());
                answer.verdict.ask_again_at = answer.verdict.ask_again_at.into_iter().chain(rule.ends_at()).min();
            }
        }
        if !ignored.is_empty() {
            let (kept, paths) = ignored.keep(desired, live);
            (answer.verdict.desired, answer.verdict.paths) = (Some(kept), paths);
        }
        Ok(answer)
    }
}

leeway_sdk::export!(IgnoreFields: tolerate);

#[cfg(test)]
mod tests;
