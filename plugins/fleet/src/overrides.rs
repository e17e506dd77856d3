//! The `render` hook: runs an object's overrides for each cluster.

mod patch;
mod spec;
mod variables;

use leeway_sdk::prelude::*;
use leeway_sdk::render::{Context, Override, PrepareRender};
use serde::Serialize;

use crate::Fleet;
use spec::{Effect, Operation, Rule};

/// An object's overrides, checked and in the order in which they run.
struct Overrides {
    checked: Vec<Checked>,
    explain: bool,
}

struct Checked {
    /// Its position in the request, by which the host knows it.
    index: usize,
    title: String,
    rules: Vec<Rule>,
}

#[derive(Default, Serialize)]
struct Details {
    overrides: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    edits: Vec<Edit>,
}

#[derive(Serialize)]
struct Edit {
    path: String,
    by: String,
}

impl PrepareRender for Fleet {
    fn prepare(self, context: Context) -> Result<impl Render> {
        let mut ordered: Vec<(usize, &Override)> = context.overrides.iter().enumerate().collect();
        // Cluster overrides have no namespace, so they run first.
        ordered.sort_by_key(|(_, given)| (&given.namespace, &given.name));
        let check = |(index, given): (usize, &Override)| {
            let title = match &given.namespace {
                Some(namespace) => format!("{} {namespace}/{}", given.kind, given.name),
                None => format!("{} {}", given.kind, given.name),
            };
            let rules = spec::rules(given).map_err(|problem| format!("{title} is invalid: {problem}"))?;
            Ok(Checked { index, title, rules })
        };
        Ok(Overrides { checked: ordered.into_iter().map(check).collect::<Result<_>>()?, explain: context.explain })
    }
}

impl Render for Overrides {
    fn render(&self, object: &mut Document, cluster: &Cluster) -> Result<render::Answer> {
        let mut details = Details::default();
        let mut answer = render::Answer::from(render::Verdict::Deliver);
        'overrides: for Checked { index, title, rules } in &self.checked {
            for (number, rule) in (1..).zip(rules).filter(|(_, rule)| rule.fits(cluster)) {
                if details.overrides.last() != Some(index) {
                    details.overrides.push(*index);
                }
                let source = || format!("{title}, rule {number}");
                match &rule.effect {
                    Effect::Patch(operations) => self.patch(object, cluster, operations, &source, &mut details)?,
                    Effect::Delete => {
                        answer = render::Verdict::Drop.because(format!("{} deletes it", source()));
                        break 'overrides;
                    }
                }
            }
        }
        if !details.overrides.is_empty() {
            answer.details = Some(serde_json::to_string(&details)?);
        }
        Ok(answer)
    }
}

impl Overrides {
    fn patch(
        &self,
        object: &mut Document,
        cluster: &Cluster,
        operations: &[Operation],
        source: &dyn Fn() -> String,
        details: &mut Details,
    ) -> Result<()> {
        for (number, operation) in (1..).zip(operations) {
            let Operation { op, path, .. } = operation;
            let step = || format!("{}, operation {number} ({op} {path})", source());
            let applied = operation
                .value
                .fill(cluster)
                .and_then(|value| patch::apply(object, operation, value, self.explain))
                .map_err(|problem| format!("{}: {problem}", step()))?;
            if !applied.lost_keys.is_empty() {
                let keys = applied.lost_keys.join(", ");
                details.warnings.push(format!("{} replaces the whole map, and so removes {keys}", step()));
            }
            if operation.has_misspelt_variable {
                details.warnings.push(format!(
                    "{} has a misspelt variable, which is delivered as text; the variables are ${{MEMBER-CLUSTER-NAME}} \
                     and ${{MEMBER-CLUSTER-LABEL-KEY-key}}",
                    step()
                ));
            }
            details.edits.extend(applied.path.map(|path| Edit { path, by: source() }));
        }
        Ok(())
    }
}
