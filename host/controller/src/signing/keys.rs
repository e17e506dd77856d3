//! Signatures by a key that the operator names.

use anyhow::{Context, Result};
use serde::Deserialize;
use sigstore_verify::crypto::{KeyAlgorithm, verify_signature, verify_signature_prehashed};
use sigstore_verify::types::{Bundle, DerPublicKey, HashAlgorithm, Sha256Hash, SignatureContent};

#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NamedKey {
    name: String,
    /// In PEM.
    public_key: String,
}

pub struct Key {
    pub name: String,
    der: DerPublicKey,
    algorithm: KeyAlgorithm,
}

impl TryFrom<NamedKey> for Key {
    type Error = anyhow::Error;

    fn try_from(NamedKey { name, public_key }: NamedKey) -> Result<Self> {
        // The parser's message is dropped, in case this is the private key.
        let der = DerPublicKey::from_pem(&public_key).ok();
        let der = der.with_context(|| format!("the key {name} is not a public key in PEM, such as cosign.pub"))?;
        let algorithm = KeyAlgorithm::from_spki(&der).with_context(|| format!("the key {name}"))?;
        Ok(Self { name, der, algorithm })
    }
}

impl Key {
    /// For a bundle that is known to be about `subject`.
    ///
    /// The crate's `Verifier` refuses a bundle with neither a log entry nor a timestamp. Those date a certificate,
    /// and a named key has no dates, so only the signature is checked.
    pub fn has_signed(&self, bundle: &Bundle, subject: &Sha256Hash) -> bool {
        let checked = match &bundle.content {
            SignatureContent::MessageSignature(message) => {
                self.algorithm.resolve_signing_scheme(HashAlgorithm::Sha2256).and_then(|scheme| {
                    verify_signature_prehashed(&self.der, subject.as_bytes(), &message.signature, scheme)
                })
            }
            SignatureContent::DsseEnvelope(envelope) => {
                let scheme = self.algorithm.default_signing_scheme();
                verify_signature(&self.der, &envelope.pae(), &envelope.signature.sig, scheme)
            }
            _ => return false,
        };
        checked.is_ok()
    }
}
