//! Labels each object with its cluster's region, and keeps one annotated `only-in` out of other regions.

use leeway_sdk::prelude::*;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Settings {
    /// Kinds to leave alone.
    skip: Vec<String>,
}

impl Policy for Settings {
    const NAME: &str = "my-policy";
}

impl Render for Settings {
    fn render(&self, object: &mut Document, cluster: &Cluster) -> Result<render::Answer> {
        let kind = object.string("/kind").unwrap_or_default();
        if self.skip.contains(&kind) {
            return Ok(render::Verdict::Deliver.into());
        }
        let region = cluster.label("region")?;
        let only_in = object.string("/metadata/annotations/only-in");
        if let Some(only_in) = only_in.filter(|only_in| only_in != region) {
            return Ok(render::Verdict::Drop.because(format!("it is only for {only_in}")));
        }
        object.set("/metadata/labels/region", region)?;
        Ok(render::Verdict::Deliver.into())
    }
}

leeway_sdk::export!(Settings: render);
