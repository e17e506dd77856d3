//! The process's TLS provider.

use std::sync::Arc;

use rustls::crypto::{CryptoProvider, KeyProvider};
use rustls::pki_types::PrivateKeyDer;
use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};

/// Without a default, rustls panics when two dependencies enable different providers.
pub fn install_provider() {
    let provider = CryptoProvider { key_provider: &AnyCertificate, ..ring() };
    provider.install_default().expect("nothing has installed one yet");
}

#[allow(deprecated, reason = "ring is kube's own default, and builds with nothing but a C compiler")]
fn ring() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// rustls parses our own certificate only to compare it with the public key, and cannot parse the X.509 v1 ones that
/// MicroK8s issues. For a key that does not tell its public half, it leaves that check to the server.
#[derive(Debug)]
struct AnyCertificate;

#[derive(Debug)]
struct PrivateOnly(Arc<dyn SigningKey>);

impl KeyProvider for AnyCertificate {
    fn load_private_key(&self, der: PrivateKeyDer<'static>) -> Result<Arc<dyn SigningKey>, rustls::Error> {
        Ok(Arc::new(PrivateOnly(ring().key_provider.load_private_key(der)?)))
    }
}

impl SigningKey for PrivateOnly {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        self.0.choose_scheme(offered)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        self.0.algorithm()
    }
}
