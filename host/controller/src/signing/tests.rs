use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sigstore_verify::crypto::KeyPair;
use sigstore_verify::types::pae;

use super::*;

fn trusting(file: Value) -> Result<Signers> {
    serde_json::from_value::<SignersFile>(file)?.try_into()
}

struct Author(KeyPair);

impl Author {
    fn new() -> Self {
        Self(KeyPair::generate_ecdsa_p256().unwrap())
    }

    fn trusted(&self) -> Signers {
        trusting(json!({"keys": [{"name": "mine", "publicKey": self.0.public_key_der().unwrap().to_pem()}]})).unwrap()
    }

    fn sign(&self, data: &[u8]) -> String {
        BASE64_STANDARD.encode(self.0.sign(data).unwrap().as_bytes())
    }

    /// With no `messageDigest`, so that only the signature itself tells what was signed.
    fn sign_file(&self, module: &[u8]) -> Signature {
        signature("messageSignature", json!({"signature": self.sign(module)}), &[])
    }

    fn state(&self, predicate: &str, about: &str, manifests: &[&str]) -> Signature {
        let subject = json!([{"digest": {"sha256": digest_of(about.as_bytes())["sha256:".len()..]}}]);
        let payload =
            json!({"_type": "https://in-toto.io/Statement/v1", "subject": subject, "predicateType": predicate});
        let (kind, payload) = ("application/vnd.in-toto+json", payload.to_string());
        let signatures = json!([{"sig": self.sign(&pae(kind, payload.as_bytes()))}]);
        let envelope =
            json!({"payloadType": kind, "payload": BASE64_STANDARD.encode(payload), "signatures": signatures});
        signature("dsseEnvelope", envelope, manifests)
    }
}

fn signature(kind: &str, content: Value, manifests: &[&str]) -> Signature {
    let bundle = json!({
        "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
        "verificationMaterial": {"publicKey": {"hint": "any"}},
        kind: content,
    });
    Signature { bundle: bundle.to_string(), manifests: manifests.iter().map(ToString::to_string).collect() }
}

fn manifest_of(module: &[u8]) -> String {
    json!({"layers": [{"mediaType": "application/wasm", "digest": digest_of(module)}]}).to_string()
}

/// The signers of the module `good`, or why it is refused.
fn verdict(signers: &Signers, signatures: &[Signature]) -> String {
    match signers.verify(&digest_of(b"good"), signatures) {
        Ok(verified) => verified.iter().map(|it| it.signer.as_str()).collect::<Vec<_>>().join(", "),
        Err(problem) => problem.to_string(),
    }
}

#[test]
fn one_trusted_signature_is_enough_among_any_others() {
    let (author, stranger) = (Author::new(), Author::new());
    let garbage = Signature { bundle: "{}".into(), manifests: Vec::new() };
    let mut signatures = vec![garbage, stranger.sign_file(b"good"), author.sign_file(b"other")];
    assert!(verdict(&author.trusted(), &signatures).contains("not signed by a trusted key"));
    signatures.extend([author.sign_file(b"good"), author.sign_file(b"good")]);
    assert_eq!(verdict(&author.trusted(), &signatures), "key mine");
}

#[test]
fn a_signed_manifest_vouches_only_for_the_module_that_it_leads_to() {
    let (author, good, other) = (Author::new(), manifest_of(b"good"), manifest_of(b"other"));
    let index_of = |manifest: &str| {
        json!({"manifests": [{"mediaType": "any", "digest": digest_of(manifest.as_bytes())}]}).to_string()
    };
    let verdict = |signed: &str, manifests: &[&str]| {
        verdict(&author.trusted(), &[author.state(SIGNATURE_PREDICATE, signed, manifests)])
    };
    assert_eq!(verdict(&good, &[&good]), "key mine");
    assert_eq!(verdict(&index_of(&good), &[&index_of(&good), &good]), "key mine");
    assert!(verdict(&other, &[&good]).contains("signs other content"));
    assert!(verdict(&other, &[&other]).contains("names another module"));
    assert!(verdict(&index_of(&other), &[&index_of(&other), &good]).contains("names another module"));
    let forged = Author::new().state(SIGNATURE_PREDICATE, &good, &[&good]);
    assert!(self::verdict(&author.trusted(), &[forged]).contains("not signed by a trusted key"));
}

#[test]
fn an_attestation_by_a_trusted_key_is_no_signature() {
    let author = Author::new();
    let scan = author.state("https://example.com/scan/v1", "good", &[]);
    assert!(verdict(&author.trusted(), &[scan]).contains("is an attestation"));
}

#[test]
fn bundles_are_bounded_in_number_and_in_size() {
    let author = Author::new();
    let mut signature = author.sign_file(b"good");
    let file = |count| Signature::all_in(format!("{}\n", signature.bundle).repeat(count).as_bytes());
    assert_eq!(file(MOST_BUNDLES).unwrap(), vec![signature.clone(); MOST_BUNDLES]);
    assert!(file(MOST_BUNDLES + 1).is_err());
    signature.bundle.push_str(&" ".repeat(MOST_BUNDLE_BYTES));
    assert!(verdict(&author.trusted(), &[signature]).contains("limit of 128 KiB"));
}

#[test]
fn a_file_of_signers_that_could_mislead_is_refused() {
    let identity = |subject| json!({"identities": [{"issuer": "a", "subject": subject}], "trustedRoot": "{}"});
    for (file, cause) in [
        (json!({}), "no keys and no identities"),
        (json!({"key": []}), "unknown field"),
        (json!({"keys": [{"name": "mine", "publicKey": "text"}]}), "not a public key"),
        (json!({"identities": [{"issuer": "a", "subject": "b"}]}), "go together"),
        (identity("*"), "other than *"),
        (identity("*@example.com"), "only at its end"),
    ] {
        let problem = trusting(file).err().unwrap().to_string();
        assert!(problem.contains(cause), "{problem}");
    }
}
