//! The only way by which a hub or an agent compiles a module, so that none gets past the check of its signature.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use anyhow::Result;
use leeway_engine::policy::{Loader, Policy, Version};
use leeway_sandbox::digest_of;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::signatures;
use crate::server::Api;
use crate::signing::{Signature, Signers, Verified};

/// Every Work and every cluster that names a refused module asks about it, again and again.
const REMEMBER_REFUSALS_FOR: Duration = Duration::from_secs(5);

pub struct VerifyingLoader {
    loader: Loader,
    /// With none, any module loads. They last as long as the process, so a module that is admitted stays so.
    signers: Option<Signers>,
    /// By module digest, and then by signer.
    admitted: Mutex<HashMap<String, BTreeMap<String, Signature>>>,
    /// By module digest: when its stored signatures were last found wanting, and why.
    refused: tokio::sync::Mutex<HashMap<String, (Instant, String)>>,
}

impl VerifyingLoader {
    pub fn new(loader: Loader, signers: Option<Signers>) -> Self {
        Self { loader, signers, admitted: Mutex::default(), refused: tokio::sync::Mutex::default() }
    }

    /// Whether it is worth fetching signatures.
    pub(crate) fn verifies(&self) -> bool {
        self.signers.is_some()
    }

    /// Lets the module with this digest load, if one of the signatures is a trusted signer's.
    pub(crate) fn admit(&self, digest: &str, signatures: &[Signature]) -> Result<()> {
        let Some(signers) = &self.signers else { return Ok(()) };
        let verified = signers.verify(digest, signatures)?;
        let by_signer = verified.into_iter().map(|Verified { signer, signature }| (signer, signature));
        self.admitted.lock().entry(digest.to_owned()).or_default().extend(by_signer);
        Ok(())
    }

    /// As [`Self::admit`], for a module that was stored in this namespace, perhaps while other signers were trusted.
    pub(crate) async fn admit_stored(&self, api: &Api, namespace: &str, digest: &str) -> Result<(), String> {
        if self.allows(digest) {
            return Ok(());
        }
        let mut refused = self.refused.lock().await;
        refused.retain(|_, (time, _)| time.elapsed() < REMEMBER_REFUSALS_FOR);
        if self.allows(digest) {
            return Ok(());
        }
        if let Some((_, problem)) = refused.get(digest) {
            return Err(problem.clone());
        }
        let stored = signatures::fetch(api, namespace, digest).await;
        let stored = stored.map_err(|error| format!("reading the signatures of {digest}: {error}"))?;
        let admitted = self.admit(digest, &stored).map_err(|error| format!("{error:#}"));
        if let Err(problem) = &admitted {
            refused.insert(digest.to_owned(), (Instant::now(), problem.clone()));
        }
        admitted
    }

    /// By signer, the signatures by which a module was admitted.
    pub(crate) fn signatures_of(&self, digest: &str) -> BTreeMap<String, Signature> {
        self.admitted.lock().get(digest).cloned().unwrap_or_default()
    }

    /// Rises whenever a module is first admitted.
    pub(crate) fn admissions(&self) -> usize {
        self.admitted.lock().len()
    }

    pub(crate) fn needs_bytes(&self, module: &str) -> bool {
        self.loader.needs_bytes(module)
    }

    /// As [`Loader::load`], for a module that is bundled or has been admitted.
    pub(crate) fn load(&self, version: Version, bytes: Option<&[u8]>) -> Result<Policy, String> {
        if self.verifies() && !version.spec.module.starts_with("builtin:") {
            let digest = bytes.map_or_else(|| version.spec.module.clone(), digest_of);
            if !self.allows(&digest) {
                return Err(format!("the module {digest} is not signed"));
            }
        }
        self.loader.load(version, bytes)
    }

    fn allows(&self, digest: &str) -> bool {
        !self.verifies() || self.admitted.lock().contains_key(digest)
    }
}
