//! Finds the Sigstore bundles that refer to an artifact.

use anyhow::{Context, Result, anyhow};
use leeway_sandbox::digest_of;
use oci_client::Reference;
use oci_client::manifest::OCI_IMAGE_INDEX_MEDIA_TYPE;

use super::manifest::Document;
use super::{Artifact, Repository};
use crate::signing::{MOST_BUNDLE_BYTES, MOST_BUNDLES, Signature};

/// How the media type of each version of a bundle starts.
const BUNDLE: &str = "application/vnd.dev.sigstore.bundle";
/// In a registry without the referrers API, cosign lists a bundle under the type of its empty config.
const EMPTY: &str = "application/vnd.oci.empty.v1+json";

impl Artifact {
    /// The bundles on the pinned digest and, if that is an index, on its manifest. None of them is verified yet.
    pub async fn signatures(&self) -> Result<Vec<Signature>> {
        let mut signatures = Vec::new();
        // A referrer that cannot be read, such as a large attestation, must not hide a signature beside it.
        let mut problem = None;
        for (position, manifest) in self.manifests.iter().enumerate() {
            let referrers = self.repository.referrers(&digest_of(manifest.as_bytes())).await;
            let referrers = referrers.context("listing its signatures")?;
            // The newest are usually last.
            for referrer in referrers.iter().rev().take(MOST_BUNDLES) {
                match self.repository.bundle_in(referrer).await {
                    Ok(Some(bundle)) => {
                        signatures.push(Signature { bundle, manifests: self.manifests[position..].to_vec() });
                    }
                    Ok(None) => {}
                    Err(error) => problem = Some(error),
                }
            }
            if referrers.len() > MOST_BUNDLES {
                problem = Some(anyhow!("it has more referrers than the limit of {MOST_BUNDLES}"));
            }
        }
        match problem {
            Some(problem) if signatures.is_empty() => Err(problem.context("reading its signatures")),
            _ => Ok(signatures),
        }
    }
}

impl Repository {
    /// The digests of the referrers that may hold a bundle.
    async fn referrers(&self, digest: &str) -> Result<Vec<String>> {
        let subject = self.reference.clone_with_digest(digest.to_owned());
        let entries: Vec<(Option<String>, String)> = match self.client.pull_referrers(&subject, None).await {
            Ok(index) => index.manifests.into_iter().map(|entry| (entry.artifact_type, entry.digest)).collect(),
            // The client falls back to the tag only after a 404. Some registries without the API answer otherwise.
            Err(error) => {
                let index = self.fallback_index(digest).await.map_err(|_| error)?;
                index.manifests.into_iter().map(|entry| (entry.artifact_type, entry.digest)).collect()
            }
        };
        let may_be_bundle =
            |kind: &Option<String>| kind.as_ref().is_none_or(|it| it.starts_with(BUNDLE) || it == EMPTY);
        Ok(entries.into_iter().filter(|(kind, _)| may_be_bundle(kind)).map(|(_, digest)| digest).collect())
    }

    async fn fallback_index(&self, digest: &str) -> Result<Document> {
        let (registry, repository) = (self.reference.registry(), self.reference.repository());
        let tag = Reference::with_tag(registry.to_owned(), repository.to_owned(), digest.replace(':', "-"));
        Document::parse(&self.client.pull_manifest_raw(&tag, &self.auth, &[OCI_IMAGE_INDEX_MEDIA_TYPE]).await?.0)
    }

    async fn bundle_in(&self, referrer: &str) -> Result<Option<String>> {
        let layers = Document::parse(self.manifest(referrer).await?.as_bytes())?.layers;
        let Some(layer) = layers.iter().find(|layer| layer.media_type.starts_with(BUNDLE)) else { return Ok(None) };
        Ok(Some(String::from_utf8(self.blob(&layer.digest, MOST_BUNDLE_BYTES).await?)?))
    }
}
