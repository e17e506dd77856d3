//! Decides whether a module has a Sigstore signature by a trusted signer. Nothing here uses the network.

mod keyless;
mod keys;

use anyhow::{Context, Result, anyhow, bail, ensure};
use leeway_api::condition::shortened;
use leeway_sandbox::digest_of;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use sigstore_verify::crypto::parse_certificate_info;
use sigstore_verify::types::{Bundle, Sha256Hash, SignatureContent, Statement, VerificationMaterialContent};

use crate::oci::manifest::{Target, target_of};
use keyless::{Identity, Keyless};
use keys::{Key, NamedKey};

/// After a module's file name or ConfigMap key, this names its bundles.
pub const BUNDLE_SUFFIX: &str = ".sigstore.json";
/// Of one file, or on one manifest.
pub const MOST_BUNDLES: usize = 32;
/// A keyless bundle takes about 10 KiB. One of this size, with two manifests as large, still fits a ConfigMap.
pub const MOST_BUNDLE_BYTES: usize = 128 << 10;
/// What `cosign sign` states. An attestation, such as a failed scan's, is about a module and does not approve it.
const SIGNATURE_PREDICATE: &str = "https://sigstore.dev/cosign/sign/v1";

/// A bundle, with all that ties it to a module. So it can be verified again without its source.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Signature {
    pub bundle: String,
    /// From the index or manifest that was signed to the one that names the module. Empty if the module itself was.
    pub manifests: Vec<String>,
}

/// A signature that has been verified.
#[derive(Clone)]
pub struct Verified {
    /// `key NAME`, or `SUBJECT (ISSUER)`.
    pub signer: String,
    pub signature: Signature,
}

/// The file that `--trusted-signers` names.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SignersFile {
    keys: Vec<NamedKey>,
    identities: Vec<Identity>,
    /// The text of a Sigstore `trusted_root.json`.
    trusted_root: String,
}

pub struct Signers {
    keys: Vec<Key>,
    keyless: Option<Keyless>,
}

impl TryFrom<SignersFile> for Signers {
    type Error = anyhow::Error;

    fn try_from(SignersFile { keys, identities, trusted_root }: SignersFile) -> Result<Self> {
        ensure!(!keys.is_empty() || !identities.is_empty(), "it names no keys and no identities");
        ensure!(identities.is_empty() == trusted_root.is_empty(), "identities and trustedRoot go together");
        let keyless = if identities.is_empty() { None } else { Some(Keyless::new(identities, &trusted_root)?) };
        Ok(Self { keys: keys.into_iter().map(Key::try_from).collect::<Result<_>>()?, keyless })
    }
}

impl Signers {
    /// One signature for each trusted signer of the module with this digest. It is an error if there is none.
    pub fn verify(&self, module: &str, signatures: &[Signature]) -> Result<Vec<Verified>> {
        ensure!(!signatures.is_empty(), "the module {module} is not signed");
        let mut verified: Vec<Verified> = Vec::new();
        let mut problems = Vec::new();
        for signature in signatures {
            match self.signer_of(module, signature) {
                Ok(signer) if verified.iter().any(|other| other.signer == signer) => {}
                Ok(signer) => verified.push(Verified { signer, signature: signature.clone() }),
                Err(problem) => problems.push(format!("{problem:#}")),
            }
        }
        problems.sort();
        problems.dedup();
        let problems = shortened(&problems.join("; "), 600);
        ensure!(!verified.is_empty(), "the module {module} has no trusted signature: {problems}");
        verified.sort_by(|left, right| left.signer.cmp(&right.signer));
        Ok(verified)
    }

    fn signer_of(&self, module: &str, signature: &Signature) -> Result<String> {
        let subject = signature.subject(module)?;
        let bundle = signature.parse()?;
        check_is_about(&bundle, &subject)?;
        if bundle.signing_certificate().is_some() {
            let keyless = self.keyless.as_ref().context("a bundle is keyless, and no identity is trusted")?;
            return keyless.signer_of(&bundle, subject);
        }
        let key = self.keys.iter().find(|key| key.has_signed(&bundle, &subject));
        Ok(format!("key {}", key.context("a bundle was not signed by a trusted key")?.name))
    }
}

impl Signature {
    /// The bundles of a file, which may hold several, one after another.
    pub fn all_in(file: &[u8]) -> Result<Vec<Self>> {
        let mut values = serde_json::Deserializer::from_slice(file).into_iter::<IgnoredAny>();
        let mut signatures = Vec::new();
        let mut start = 0;
        while let Some(value) = values.next() {
            value.map_err(|_| anyhow!("its bundle is not JSON, or is cut short"))?;
            ensure!(signatures.len() < MOST_BUNDLES, "it has more bundles than the limit of {MOST_BUNDLES}");
            let bundle = String::from_utf8_lossy(&file[start..values.byte_offset()]).trim().to_owned();
            signatures.push(Self { bundle, manifests: Vec::new() });
            start = values.byte_offset();
        }
        Ok(signatures)
    }

    /// Who the bundle says made it. Anyone can write that.
    pub fn claimed_signer(&self) -> Result<String> {
        let bundle = self.parse()?;
        if let VerificationMaterialContent::PublicKey(key) = &bundle.verification_material.content {
            return Ok(format!("the key with the hint {}", key.hint));
        }
        let certificate = parse_certificate_info(bundle.signing_certificate().context("a bundle names no signer")?)?;
        let subject = certificate.identity.as_ref().map_or("", |subject| subject.as_str());
        Ok(format!("{subject} ({})", certificate.issuer.as_deref().unwrap_or_default()))
    }

    fn parse(&self) -> Result<Bundle> {
        let limit = MOST_BUNDLE_BYTES >> 10;
        let is_small = self.manifests.iter().chain([&self.bundle]).all(|json| json.len() <= MOST_BUNDLE_BYTES);
        ensure!(is_small, "a bundle or its manifest is larger than the limit of {limit} KiB");
        // The parser's message may quote a file that the reader of a status cannot read.
        Bundle::from_json(&self.bundle).map_err(|_| anyhow!("a bundle is not in Sigstore's format"))
    }

    /// The digest that must have been signed, having checked each step from there to the module.
    fn subject(&self, module: &str) -> Result<Sha256Hash> {
        let mut digest = module.to_owned();
        for (steps, manifest) in self.manifests.iter().rev().enumerate() {
            let expected = if steps == 0 { Target::Module(digest) } else { Target::Manifest(digest) };
            ensure!(target_of(manifest).is_ok_and(|it| it == expected), "a signed manifest names another module");
            digest = digest_of(manifest.as_bytes());
        }
        let hash = digest.strip_prefix("sha256:").and_then(|hex| Sha256Hash::from_hex(hex).ok());
        hash.context("its digest is not SHA-256")
    }
}

/// Checks what a bundle says, and not yet who says it.
fn check_is_about(bundle: &Bundle, subject: &Sha256Hash) -> Result<()> {
    let is_about = match &bundle.content {
        SignatureContent::MessageSignature(message) => {
            let stated = message.message_digest.as_ref().map(|it| it.digest.as_bytes());
            ensure!(stated.is_none_or(|it| it.len() == 32), "a bundle signs a digest that is not SHA-256");
            stated.is_none_or(|stated| stated == subject.as_bytes())
        }
        SignatureContent::DsseEnvelope(envelope) => {
            let statement = serde_json::from_slice::<Statement>(envelope.payload.as_bytes()).ok();
            let is_in_toto = envelope.payload_type == "application/vnd.in-toto+json";
            let statement = statement.filter(|it| is_in_toto && it.predicate_type == SIGNATURE_PREDICATE);
            statement.context("a bundle is an attestation, and not a signature")?.matches_sha256(subject)
        }
        _ => bail!("a bundle holds an unknown kind of signature"),
    };
    ensure!(is_about, "a bundle signs other content");
    Ok(())
}

#[cfg(test)]
mod tests;
