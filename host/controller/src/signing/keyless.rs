//! Signatures by a short-lived certificate, for an identity that the operator names.

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use sigstore_verify::trust_root::TrustedRoot;
use sigstore_verify::types::{Bundle, Sha256Hash};
use sigstore_verify::{VerificationPolicy, Verifier};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Identity {
    /// The OIDC issuer.
    issuer: String,
    /// The certificate's email address or URI. It may end in `*`, since a workflow's ends in the tag that it ran for.
    subject: String,
}

pub struct Keyless {
    identities: Vec<Identity>,
    verifier: Verifier,
    policy: VerificationPolicy,
}

impl Keyless {
    pub fn new(identities: Vec<Identity>, trusted_root: &str) -> Result<Self> {
        for Identity { issuer, subject } in &identities {
            let start = subject.strip_suffix('*').unwrap_or(subject);
            ensure!(!issuer.is_empty() && !start.is_empty(), "an identity needs an issuer, and a subject other than *");
            ensure!(!start.contains('*'), "the subject {subject} may have a * only at its end");
        }
        let root = TrustedRoot::from_json(trusted_root).context("trustedRoot")?;
        ensure!(!root.certificate_authorities.is_empty(), "trustedRoot has no certificate authority");
        // The root decides which proofs are needed, and a bundle never does. A private Sigstore may have no logs, and
        // its timestamp authority then dates each signature.
        let mut policy = VerificationPolicy::any_identity();
        if root.tlogs.is_empty() {
            ensure!(!root.timestamp_authorities.is_empty(), "trustedRoot has neither a log nor a timestamp authority");
            policy = policy.skip_tlog_unsafe();
        }
        if root.ctlogs.is_empty() {
            policy = policy.skip_sct();
        }
        Ok(Self { identities, verifier: Verifier::new(&root).context("trustedRoot")?, policy })
    }

    pub fn signer_of(&self, bundle: &Bundle, subject: Sha256Hash) -> Result<String> {
        let verified = self.verifier.verify(subject, bundle, &self.policy);
        let verified = verified.map_err(|error| anyhow!("a keyless bundle does not verify: {error}"))?;
        let (subject, issuer) = verified.identity().zip(verified.issuer()).context("a certificate has no identity")?;
        let signer = format!("{} ({issuer})", subject.as_str());
        let is_trusted = self.identities.iter().any(|identity| identity.covers(subject.as_str(), issuer));
        ensure!(is_trusted, "{signer} signed it, and is not a trusted identity");
        Ok(signer)
    }
}

impl Identity {
    fn covers(&self, subject: &str, issuer: &str) -> bool {
        let is_its_subject = match self.subject.strip_suffix('*') {
            Some(start) => subject.starts_with(start),
            None => subject == self.subject,
        };
        is_its_subject && issuer == self.issuer
    }
}
