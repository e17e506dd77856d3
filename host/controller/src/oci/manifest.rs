//! The JSON of a Wasm artifact: what is pushed, and where a pulled manifest leads.

use anyhow::{Context, Result, bail, ensure};
use leeway_engine::policy::ModuleSource;
use leeway_sandbox::{Module, digest_of};
use oci_client::manifest::OCI_IMAGE_MEDIA_TYPE;
use serde::Deserialize;
use serde_json::json;

const LAYER: &str = "application/wasm";
const CONFIG: &str = "application/vnd.wasm.config.v0+json";

/// The digest that comes next on the way to a component.
#[derive(Debug, PartialEq)]
pub enum Target {
    Manifest(String),
    Module(String),
}

/// A manifest, or an index. Its `mediaType` cannot say which, since Leeway 0.1 pushed none.
#[derive(Deserialize)]
pub struct Document {
    #[serde(default)]
    pub layers: Vec<Descriptor>,
    #[serde(default)]
    pub manifests: Vec<Descriptor>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub media_type: String,
    pub digest: String,
    pub artifact_type: Option<String>,
    platform: Option<Platform>,
}

#[derive(Deserialize)]
struct Platform {
    architecture: String,
}

impl Document {
    pub fn parse(json: &[u8]) -> Result<Self> {
        serde_json::from_slice(json).context("reading the manifest")
    }
}

pub fn target_of(manifest: &str) -> Result<Target> {
    let Document { layers, manifests } = Document::parse(manifest.as_bytes())?;
    if manifests.is_empty() {
        let layer = layers.into_iter().find(|layer| layer.media_type == LAYER);
        let layer = layer.with_context(|| format!("it has no {LAYER} layer; push it with `leeway policy push`"))?;
        return Ok(Target::Module(layer.digest));
    }
    ensure!(layers.is_empty(), "it is both an index and a manifest");
    let is_wasm = |entry: &&Descriptor| entry.platform.as_ref().is_none_or(|platform| platform.architecture == "wasm");
    match manifests.iter().filter(is_wasm).collect::<Vec<_>>()[..] {
        [entry] => Ok(Target::Manifest(entry.digest.clone())),
        [] => bail!("it is an index with no manifest for the architecture wasm"),
        _ => bail!("it is an index with several manifests that could be Wasm; name the digest of one"),
    }
}

/// A digest from a registry becomes part of a URL, so it must be nothing more than a digest.
pub fn checked(digest: &str) -> Result<&str> {
    ensure!(matches!(digest.parse(), Ok(ModuleSource::Digest(_))), "a manifest names a digest that is not SHA-256");
    Ok(digest)
}

/// With no time in it, the same component always gets the same digest.
pub fn config_of(module: &Module) -> String {
    let config = json!({
        "created": "1970-01-01T00:00:00Z",
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [module.digest()],
        "component": {"exports": module.exports(), "imports": module.imports()},
    });
    config.to_string()
}

pub fn manifest_of(module: &Module, config: &str) -> String {
    // `oras pull` passes over a layer that has no title.
    let annotations = json!({"org.opencontainers.image.title": "policy.wasm"});
    let manifest = json!({
        "schemaVersion": 2,
        "mediaType": OCI_IMAGE_MEDIA_TYPE,
        "config": {"mediaType": CONFIG, "digest": digest_of(config.as_bytes()), "size": config.len()},
        "layers": [{"mediaType": LAYER, "digest": module.digest(), "size": module.size(), "annotations": annotations}],
    });
    manifest.to_string()
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn entry(digest: &str, architecture: Option<&str>) -> Value {
        let platform = architecture.map(|it| json!({"architecture": it}));
        json!({"mediaType": OCI_IMAGE_MEDIA_TYPE, "digest": digest, "platform": platform})
    }

    #[test]
    fn an_index_leads_to_its_one_wasm_manifest_and_is_never_guessed_at() {
        let target = |document: Value| target_of(&document.to_string()).map_err(|error| error.to_string());
        let (native, wasm) = (entry("native", Some("amd64")), entry("wasm", Some("wasm")));
        assert_eq!(target(json!({"manifests": [native, wasm]})), Ok(Target::Manifest("wasm".into())));
        assert_eq!(target(json!({"manifests": [entry("only", None)]})), Ok(Target::Manifest("only".into())));
        assert!(target(json!({"manifests": [native]})).unwrap_err().contains("no manifest"));
        assert!(target(json!({"manifests": [wasm, entry("other", None)]})).unwrap_err().contains("several"));
        let layer = json!({"mediaType": LAYER, "digest": "module"});
        assert!(target(json!({"manifests": [wasm], "layers": [layer]})).unwrap_err().contains("both"));
    }

    #[test]
    fn a_digest_cannot_carry_a_path() {
        let digest = digest_of(b"");
        assert!(checked(&digest).is_ok());
        assert!(checked(&format!("../../other/blobs/{digest}")).is_err());
    }
}
