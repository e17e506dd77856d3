//! Policies in OCI registries, laid out as the CNCF's Wasm artifact.

mod documents;
mod logins;
pub(crate) mod manifest;
mod referrers;
mod token;

use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use futures::TryStreamExt;
use http::HeaderValue;
use leeway_sandbox::{MAX_MODULE_BYTES, Module, digest_of};
use oci_client::client::{ClientConfig, ClientProtocol};
use oci_client::manifest::OCI_IMAGE_MEDIA_TYPE;
use oci_client::secrets::RegistryAuth;
use oci_client::{Client, Reference, RegistryOperation};

use crate::signing::MOST_BUNDLE_BYTES;
use documents::Documents;
use logins::Credential;
pub use logins::Logins;
use manifest::Target;
pub use referrers::Found;

const PATIENCE: Duration = Duration::from_secs(30);
/// An upload is one request, and the wait for its answer includes the time to send it.
const UPLOAD_PATIENCE: Duration = Duration::from_mins(15);

/// What `REF@sha256:DIGEST` names. Each step from that digest to the component is checked.
pub struct Artifact {
    repository: Repository,
    /// The pinned manifest, or the pinned index and then its manifest.
    manifests: Vec<String>,
    module_digest: String,
}

impl Artifact {
    /// Reads the manifest, and not yet the component.
    pub async fn find(reference: &str, logins: &Logins) -> Result<Self> {
        let reference: Reference = reference.parse()?;
        let mut digest = reference.digest().context("the address has no digest")?.to_owned();
        let repository = Repository::open(reference, logins, RegistryOperation::Pull).await?;
        let mut manifests = Vec::new();
        loop {
            let manifest = repository.manifest(&digest).await?;
            let target = manifest::target_of(&manifest)?;
            manifests.push(manifest);
            match target {
                Target::Module(module_digest) => return Ok(Self { repository, manifests, module_digest }),
                Target::Manifest(next) if manifests.len() == 1 => digest = next,
                Target::Manifest(_) => bail!("it is an index of indexes; name the digest of the component's manifest"),
            }
        }
    }

    pub fn module_digest(&self) -> &str {
        &self.module_digest
    }

    pub async fn pull(&self) -> Result<Vec<u8>> {
        self.repository.blob(&self.module_digest, MAX_MODULE_BYTES).await
    }
}

/// Uploads a component, and returns the `oci://` address that pins it.
pub async fn push(reference: &str, module: &Module, logins: &Logins) -> Result<String> {
    let reference: Reference = reference.trim_start_matches("oci://").parse()?;
    ensure!(reference.digest().is_none(), "push to a tag; the digest comes from the content");
    let Repository { client, reference, .. } = Repository::open(reference, logins, RegistryOperation::Push).await?;
    let config = manifest::config_of(module);
    let manifest = manifest::manifest_of(module, &config);
    for blob in [module.bytes(), config.as_bytes()] {
        client.push_blob(&reference, blob.to_vec(), &digest_of(blob)).await?;
    }
    let digest = digest_of(manifest.as_bytes());
    client.push_manifest_raw(&reference, manifest, HeaderValue::from_static(OCI_IMAGE_MEDIA_TYPE)).await?;
    Ok(format!("oci://{}/{}@{digest}", reference.registry(), reference.repository()))
}

struct Repository {
    client: Client,
    reference: Reference,
    documents: Documents,
}

impl Repository {
    async fn open(reference: Reference, logins: &Logins, operation: RegistryOperation) -> Result<Self> {
        let auth = match logins.for_repository(&reference) {
            None => RegistryAuth::Anonymous,
            Some(Credential::Password { username, password }) => RegistryAuth::Basic(username, password),
            Some(Credential::IdentityToken(token)) => {
                let exchanged = token::exchange(&reference, &token, operation).await;
                RegistryAuth::Bearer(exchanged.context("logging in with the identitytoken")?)
            }
        };
        let config = ClientConfig {
            protocol: if is_on_this_machine(&reference) { ClientProtocol::Http } else { ClientProtocol::Https },
            connect_timeout: Some(PATIENCE),
            read_timeout: Some(if operation == RegistryOperation::Push { UPLOAD_PATIENCE } else { PATIENCE }),
            // Some registries refuse chunks, or have a least size for one. All take a blob whole.
            use_monolithic_push: true,
            ..ClientConfig::default()
        };
        let client = Client::try_from(config)?;
        // A registry may need no token for what is asked of it, and says so itself if it does.
        let token = client.auth(&reference, &auth, operation).await.ok().flatten();
        let documents = Documents::of(&reference, token.map_or(auth, RegistryAuth::Bearer))?;
        Ok(Self { client, reference, documents })
    }

    /// A manifest or an index, no larger than can be stored with a signature.
    async fn manifest(&self, digest: &str) -> Result<String> {
        let path = format!("manifests/{}", manifest::checked(digest)?);
        let manifest = self.documents.get(&path, MOST_BUNDLE_BYTES).await?;
        let manifest = manifest.with_context(|| format!("the registry has no manifest {digest}"))?;
        ensure!(digest_of(&manifest) == digest, "the registry's manifest has another digest");
        String::from_utf8(manifest).context("reading the manifest")
    }

    /// A manifest may give other addresses for a blob, but only the registry that was named is asked.
    async fn blob(&self, digest: &str, most_bytes: usize) -> Result<Vec<u8>> {
        let mut chunks = self.client.pull_blob_stream(&self.reference, manifest::checked(digest)?).await?.stream;
        let mut blob = Vec::new();
        while let Some(chunk) = chunks.try_next().await? {
            blob.extend_from_slice(&chunk);
            ensure!(blob.len() <= most_bytes, "a layer is larger than the limit of {} KiB", most_bytes >> 10);
        }
        ensure!(digest_of(&blob) == digest, "the registry's layer has another digest");
        Ok(blob)
    }
}

fn origin_of(reference: &Reference) -> String {
    let scheme = if is_on_this_machine(reference) { "http" } else { "https" };
    format!("{scheme}://{}", reference.resolve_registry())
}

/// As with Docker, such a registry is spoken to without TLS.
fn is_on_this_machine(reference: &Reference) -> bool {
    let host = reference.registry().rsplit_once(':').map_or(reference.registry(), |(host, _)| host);
    is_loopback(host)
}

fn is_loopback(host: &str) -> bool {
    matches!(host, "localhost" | "127.0.0.1")
}
