//! The keys, and the two constructions that use them: XChaCha20-Poly1305 and HPKE.

use std::fmt;

use base64::prelude::{BASE64_STANDARD, Engine};
use chacha20poly1305::aead::{Aead, Generate, Payload};
use chacha20poly1305::{KeyInit, XChaCha20Poly1305, XNonce};
use hpke::aead::ChaCha20Poly1305;
use hpke::kdf::HkdfSha256;
use hpke::kem::X25519HkdfSha256 as Kem;
use hpke::{Deserializable, Kem as _, OpModeR, OpModeS, Serializable};
use sha2::{Digest, Sha256};

const KEY_BYTES: usize = 32;
const NONCE_BYTES: usize = 24;

/// The hub's key, a data key, or the seed of an agent's key pair.
#[derive(Clone, PartialEq)]
pub struct Key([u8; KEY_BYTES]);

/// Tells keys apart within one process.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct KeyId([u8; 32]);

/// An agent's X25519 key. As text it is base64.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PublicKey([u8; KEY_BYTES]);

impl Key {
    pub fn generate() -> Self {
        Self(chacha20poly1305::Key::generate().into())
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        bytes.try_into().ok().map(Self)
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub fn id(&self) -> KeyId {
        KeyId(Sha256::digest(self.0).into())
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(Kem::derive_keypair(&self.0).1.to_bytes().into())
    }

    /// The nonce, and then the ciphertext. It opens only in the same `context`.
    pub(super) fn encrypt(&self, context: &[u8], plain: &[u8]) -> Vec<u8> {
        let nonce = XNonce::generate();
        let encrypted = self.cipher().encrypt(&nonce, Payload { msg: plain, aad: context });
        [nonce.as_slice(), &encrypted.expect("the cipher takes up to 256 GiB")].concat()
    }

    pub(super) fn decrypt(&self, context: &[u8], sealed: &[u8]) -> Option<Vec<u8>> {
        let (nonce, encrypted) = sealed.split_first_chunk::<NONCE_BYTES>()?;
        self.cipher().decrypt(&XNonce::from(*nonce), Payload { msg: encrypted, aad: context }).ok()
    }

    /// Opens what [`PublicKey::seal`] sealed to this key's public key.
    pub(super) fn open(&self, context: &[u8], sealed: &[u8]) -> Option<Vec<u8>> {
        let (encapsulated, encrypted) = sealed.split_at_checked(KEY_BYTES)?;
        let encapsulated = Deserializable::from_bytes(encapsulated).ok()?;
        let (private, _) = Kem::derive_keypair(&self.0);
        let open = hpke::single_shot_open::<ChaCha20Poly1305, HkdfSha256, Kem>;
        open(&OpModeR::Base, &private, &encapsulated, context, encrypted, &[]).ok()
    }

    fn cipher(&self) -> XChaCha20Poly1305 {
        XChaCha20Poly1305::new(&self.0.into())
    }
}

impl PublicKey {
    pub fn parse(text: &str) -> Option<Self> {
        BASE64_STANDARD.decode(text).ok()?.try_into().ok().map(Self)
    }

    /// The encapsulated key, and then the ciphertext. None for a weak key, which anyone could open.
    pub(super) fn seal(&self, context: &[u8], plain: &[u8]) -> Option<Vec<u8>> {
        let public = Deserializable::from_bytes(&self.0).ok()?;
        let seal = hpke::single_shot_seal::<ChaCha20Poly1305, HkdfSha256, Kem>;
        let (encapsulated, encrypted) = seal(&OpModeS::Base, &public, context, plain, &[]).ok()?;
        Some([encapsulated.to_bytes().as_slice(), &encrypted].concat())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&BASE64_STANDARD.encode(self.0))
    }
}
