//! Points every container image at the registry that suits the cluster. Tags and digests stay as they are.

mod route;
mod workload;

use leeway_sdk::path::Path;
use leeway_sdk::prelude::*;
use leeway_sdk::render::{Context, PrepareRender};
use leeway_sdk::selector::LabelSelector;
use leeway_sdk::template;
use serde::Deserialize;

use route::{Prefix, Route, Routes};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Images {
    /// The first that fits an image moves it.
    rules: Vec<Rule>,
    /// Where custom resources name an image outside a pod template.
    #[serde(default)]
    extra_paths: Vec<Path>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    /// With none, any registry.
    from: Option<Prefix>,
    /// A template for the prefix that replaces it.
    to: String,
    #[serde(default)]
    clusters: LabelSelector,
}

impl Policy for Images {
    const NAME: &str = "images";

    fn check(&self) -> Result<()> {
        if self.rules.is_empty() {
            return Err("rules is empty; add one, such as {from: docker.io, to: mirror.example.com}".into());
        }
        for (number, rule) in (1..).zip(&self.rules) {
            rule.check().map_err(|problem| format!("rule {number}: {problem}"))?;
        }
        Ok(())
    }
}

impl Rule {
    fn check(&self) -> Result<()> {
        self.clusters.check()?;
        if let Some(to) = template::check(&self.to)? {
            Routes::new(vec![Route { rule: 1, from: self.from.as_ref(), to: to.try_into()? }])?;
        }
        Ok(())
    }
}

impl PrepareRender for Images {
    fn prepare(self, context: Context) -> Result<impl Render> {
        Ok(Prepared { images: self, explain: context.explain })
    }
}

struct Prepared {
    images: Images,
    explain: bool,
}

impl Render for Prepared {
    fn render(&self, object: &mut Document, cluster: &Cluster) -> Result<render::Answer> {
        let answer = render::Answer::from(render::Verdict::Deliver);
        let images = workload::images(object, &self.images.extra_paths)?;
        if images.is_empty() {
            return Ok(answer);
        }
        let routes = self.images.routes(cluster)?;
        let mut edits = Vec::new();
        for (path, image) in images {
            if let Some((moved, rule)) = routes.moved(&image)? {
                object.set(&path, moved)?;
                edits.extend(self.explain.then(|| json!({"path": path, "by": format!("rule {rule}")})));
            }
        }
        Ok(if edits.is_empty() { answer } else { answer.with_details(&json!({"edits": edits})) })
    }
}

impl Images {
    fn routes(&self, cluster: &Cluster) -> Result<Routes<'_>> {
        let mut routes = Vec::new();
        for (number, rule) in (1..).zip(&self.rules).filter(|(_, rule)| rule.clusters.matches(&cluster.labels)) {
            let to = template::fill(&rule.to, cluster).and_then(|to| Ok(to.try_into()?));
            let to = to.map_err(|problem| format!("rule {number}: {problem}"))?;
            routes.push(Route { rule: number, from: rule.from.as_ref(), to });
        }
        Routes::new(routes)
    }
}

leeway_sdk::export!(Images: render);
