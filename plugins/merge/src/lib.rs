//! Sets values by name and not by index, in an object or in the YAML or JSON that one of its strings holds.

mod embedded;
mod rule;
mod set;

use leeway_sdk::prelude::*;
use leeway_sdk::render::{Context, PrepareRender};
use serde::Deserialize;

use rule::Rule;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Merge {
    /// Run in order, each on the result of the last.
    rules: Vec<Rule>,
}

impl Policy for Merge {
    const NAME: &str = "merge";

    fn check(&self) -> Result<()> {
        if self.rules.is_empty() {
            return Err("rules is empty; add one, such as {path: /metadata/labels/tier, value: gold}".into());
        }
        for (number, rule) in (1..).zip(&self.rules) {
            rule.check().map_err(|problem| format!("rule {number}: {problem}"))?;
        }
        Ok(())
    }
}

impl PrepareRender for Merge {
    fn prepare(self, context: Context) -> Result<impl Render> {
        Ok(Prepared { rules: self.rules, explain: context.explain })
    }
}

struct Prepared {
    rules: Vec<Rule>,
    explain: bool,
}

impl Render for Prepared {
    fn render(&self, object: &mut Document, cluster: &Cluster) -> Result<render::Answer> {
        let answer = render::Answer::from(render::Verdict::Deliver);
        let name = object.string("/metadata/name").unwrap_or_default();
        let mut rules = (1..).zip(&self.rules).filter(|(_, rule)| rule.fits(&name, cluster)).peekable();
        if rules.peek().is_none() {
            return Ok(answer);
        }
        let mut edited: Value = object.parse()?;
        let mut edits = Vec::new();
        for (number, rule) in rules {
            let changed = rule.apply(&mut edited, cluster).map_err(|problem| format!("rule {number}: {problem}"))?;
            edits.extend(changed.into_iter().map(|path| json!({"path": path, "by": format!("rule {number}")})));
        }
        if !edits.is_empty() {
            *object = edited.into();
        }
        Ok(if self.explain { answer.with_details(&json!({"edits": edits})) } else { answer })
    }
}

leeway_sdk::export!(Merge: render);

#[cfg(test)]
mod tests;
