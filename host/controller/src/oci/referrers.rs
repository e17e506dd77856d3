//! Finds the Sigstore bundles that refer to an artifact.

use anyhow::{Context, Result, anyhow};
use leeway_sandbox::digest_of;

use super::manifest::Document;
use super::{Artifact, Repository};
use crate::signing::{MOST_BUNDLE_BYTES, MOST_BUNDLES, Signature};

/// How the media type of each version of a bundle starts.
const BUNDLE: &str = "application/vnd.dev.sigstore.bundle";
/// In a registry without the referrers API, cosign lists a bundle under the type of its empty config.
const EMPTY: &str = "application/vnd.oci.empty.v1+json";
/// The most that the OCI distribution specification expects of a registry.
const MOST_INDEX_BYTES: usize = 4 << 20;

/// Signatures that are not verified yet.
pub struct Found {
    pub signatures: Vec<Signature>,
    /// Why there may be more.
    pub problem: Option<anyhow::Error>,
}

impl Found {
    /// A refusal also names what could not be read, since the trusted signature may be there.
    pub fn verify<T>(&self, verify: impl FnOnce(&[Signature]) -> Result<T>) -> Result<T> {
        verify(&self.signatures).map_err(|refusal| match &self.problem {
            Some(problem) => anyhow!("{refusal:#}; not all its signatures were read: {problem:#}"),
            None => refusal,
        })
    }
}

impl Artifact {
    /// The bundles on the pinned digest and, if that is an index, on its manifest.
    pub async fn signatures(&self) -> Result<Found> {
        let mut signatures = Vec::new();
        // A referrer that cannot be read, such as a large attestation, must not hide a signature beside it.
        let mut problem = None;
        for (position, manifest) in self.manifests.iter().enumerate() {
            let referrers = self.repository.referrers(&digest_of(manifest.as_bytes())).await;
            let referrers = referrers.context("listing its referrers").unwrap_or_else(|error| {
                problem = Some(error);
                Vec::new()
            });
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
            problem => Ok(Found { signatures, problem }),
        }
    }
}

impl Repository {
    /// The digests of the referrers that may hold a bundle.
    async fn referrers(&self, digest: &str) -> Result<Vec<String>> {
        let fallback = format!("manifests/{}", digest.replace(':', "-"));
        let index = match self.index(&format!("referrers/{digest}")).await {
            Ok(Some(index)) => Some(index),
            Ok(None) => self.index(&fallback).await?,
            // Some registries without the referrers API answer other than 404.
            Err(error) => Some(self.index(&fallback).await.ok().flatten().ok_or(error)?),
        };
        let may_be_bundle = |kind: &String| kind.starts_with(BUNDLE) || kind == EMPTY;
        let entries = index.into_iter().flat_map(|index| index.manifests);
        Ok(entries.filter(|it| it.artifact_type.as_ref().is_none_or(may_be_bundle)).map(|it| it.digest).collect())
    }

    async fn index(&self, path: &str) -> Result<Option<Document>> {
        self.documents.get(path, MOST_INDEX_BYTES).await?.as_deref().map(Document::parse).transpose()
    }

    async fn bundle_in(&self, referrer: &str) -> Result<Option<String>> {
        let layers = Document::parse(self.manifest(referrer).await?.as_bytes())?.layers;
        let Some(layer) = layers.iter().find(|layer| layer.media_type.starts_with(BUNDLE)) else { return Ok(None) };
        Ok(Some(String::from_utf8(self.blob(&layer.digest, MOST_BUNDLE_BYTES).await?)?))
    }
}
