//! Policies in OCI registries, laid out as the CNCF's Wasm artifact.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use futures::TryStreamExt;
use leeway_sandbox::{MAX_MODULE_BYTES, digest_of};
use oci_client::client::{ClientConfig, ClientProtocol, Config, ImageLayer};
use oci_client::manifest::OciImageManifest;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference};
use serde::Deserialize;
use serde_json::json;

const LAYER: &str = "application/wasm";
const CONFIG: &str = "application/vnd.wasm.config.v0+json";
const PATIENCE: Duration = Duration::from_secs(30);

/// The logins in a Docker `config.json`, or in a Secret of type `kubernetes.io/dockerconfigjson`.
#[derive(Default, Deserialize)]
pub struct Logins {
    #[serde(default)]
    auths: BTreeMap<String, Login>,
}

#[derive(Deserialize)]
struct Login {
    auth: Option<String>,
    username: Option<String>,
    password: Option<String>,
}

impl Logins {
    pub fn parse(json: &[u8]) -> Result<Self> {
        // The parser's own message might quote a password.
        serde_json::from_slice(json).ok().context("the registry credentials are not a Docker config.json")
    }

    fn for_registry(&self, reference: &Reference) -> RegistryAuth {
        let is_its = |address: &str| {
            let host = address.rsplit("://").next().and_then(|rest| rest.split('/').next());
            host == Some(reference.registry()) || host == Some(reference.resolve_registry())
        };
        let basic = |login: &Login| match (&login.username, &login.password) {
            (Some(username), Some(password)) => Some(RegistryAuth::Basic(username.clone(), password.clone())),
            _ => {
                let joined = String::from_utf8(STANDARD.decode(login.auth.as_ref()?).ok()?).ok()?;
                joined.split_once(':').map(|(username, password)| RegistryAuth::Basic(username.into(), password.into()))
            }
        };
        let mut logins = self.auths.iter().filter(|(address, _)| is_its(address));
        logins.find_map(|(_, login)| basic(login)).unwrap_or(RegistryAuth::Anonymous)
    }
}

/// Fetches the component that `REF@sha256:DIGEST` names, checking each step against that digest.
pub async fn pull(reference: &str, logins: &Logins) -> Result<Vec<u8>> {
    let reference: Reference = reference.parse()?;
    let (client, auth) = (client(&reference)?, logins.for_registry(&reference));
    let accepted = [oci_client::manifest::OCI_IMAGE_MEDIA_TYPE];
    let (manifest, _) = client.pull_manifest_raw(&reference, &auth, &accepted).await?;
    ensure!(Some(digest_of(&manifest).as_str()) == reference.digest(), "the registry's manifest has another digest");
    let manifest: OciImageManifest = serde_json::from_slice(&manifest).context("reading the manifest")?;
    let layer = manifest.layers.iter().find(|layer| layer.media_type == LAYER);
    let mut layer =
        layer.with_context(|| format!("it has no {LAYER} layer; push it with `leeway policy push`"))?.clone();
    // A manifest may point elsewhere for a layer, but the hub talks to the registry that it was given and no other.
    layer.urls = None;

    let mut chunks = client.pull_blob_stream(&reference, &layer).await?.stream;
    let mut module = Vec::new();
    while let Some(chunk) = chunks.try_next().await? {
        module.extend_from_slice(&chunk);
        ensure!(module.len() <= MAX_MODULE_BYTES, "it is larger than the limit of {} MiB", MAX_MODULE_BYTES >> 20);
    }
    ensure!(digest_of(&module) == layer.digest, "the registry's layer has another digest");
    Ok(module)
}

/// Uploads a component, and returns the `oci://` address that pins it.
pub async fn push(reference: &str, module: Vec<u8>, logins: &Logins) -> Result<String> {
    let reference: Reference = reference.trim_start_matches("oci://").parse()?;
    if reference.digest().is_some() {
        bail!("push to a tag; the digest comes from the content");
    }
    let (client, auth) = (client(&reference)?, logins.for_registry(&reference));
    // With no time in it, the same component always gets the same digest.
    let config = json!({
        "created": "1970-01-01T00:00:00Z",
        "architecture": "wasm",
        "os": "wasip2",
        "layerDigests": [digest_of(&module)],
        "component": {},
    });
    let config = Config::new(config.to_string().into_bytes(), CONFIG.into(), None);
    client.push(&reference, &[ImageLayer::new(module, LAYER.into(), None)], config, &auth, None).await?;
    let digest = client.fetch_manifest_digest(&reference, &auth).await?;
    Ok(format!("oci://{}/{}@{digest}", reference.registry(), reference.repository()))
}

/// As with Docker, a registry on this machine is spoken to without TLS.
fn client(reference: &Reference) -> Result<Client> {
    let host = reference.registry().rsplit_once(':').map_or(reference.registry(), |(host, _)| host);
    let protocol = if matches!(host, "localhost" | "127.0.0.1") { ClientProtocol::Http } else { ClientProtocol::Https };
    let (connect_timeout, read_timeout) = (Some(PATIENCE), Some(PATIENCE));
    Ok(ClientConfig { protocol, connect_timeout, read_timeout, ..ClientConfig::default() }.try_into()?)
}
