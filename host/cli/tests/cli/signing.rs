//! `policy inspect` names a module's signer, by the same check as a hub's.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use leeway_tests::registry::{Registry, Reply};
use leeway_tests::{Cosign, Ran, SigningKey, guest, optional_program};
use serde_json::{Value, json};

use crate::registry::push_index;
use crate::support::Folder;

fn inspect(module: &str, signers: &str) -> Ran {
    Folder::new().run(&format!("policy inspect {module} --trusted-signers {signers}"))
}

fn with_module() -> Folder {
    Folder::new().with("mine.wasm", fs::read(guest("opinionated")).unwrap())
}

#[test]
fn a_files_signer_is_shown_and_counts_as_verified_only_against_trusted_signers() {
    let Some(cosign) = Cosign::find() else { return };
    let (folder, release, stranger) = (with_module(), cosign.key("release"), cosign.key("stranger"));
    let signers = SigningKey::trust(&[&release]);
    let verify = |folder: &Folder| inspect(folder.path("mine.wasm").to_str().unwrap(), &signers);
    folder.run("policy inspect mine.wasm").exits(0).prints("signer:   none\n");
    verify(&folder).exits(1).prints("is not signed");

    let strangers = stranger.sign_file(&folder.path("mine.wasm"));
    folder.run("policy inspect mine.wasm").exits(0).prints("signer:   not verified");
    verify(&folder).exits(1).prints("not signed by a trusted key");
    let both = strangers + &release.sign_file(&folder.path("mine.wasm"));
    verify(&folder.with("mine.wasm.sigstore.json", both)).exits(0).prints("signer:   key release\n");
    inspect("builtin:autoscaler", &signers).exits(0).prints("built in");
}

#[test]
fn an_artifact_is_signed_by_its_manifest_or_its_index_and_not_by_an_attestation() {
    let Some(((cosign, registry), oras)) = Cosign::find().zip(Registry::start()).zip(optional_program("oras")) else {
        return;
    };
    let (of_index, of_manifest) = (cosign.key("of-index"), cosign.key("of-manifest"));
    let signers = SigningKey::trust(&[&of_index, &of_manifest]);
    let manifest = registry.push("mine:1", &guest("opinionated"));
    let index = push_index(&oras, &registry, &manifest);
    of_manifest.attest_artifact(&manifest);
    inspect(&manifest, &signers).exits(1).prints("is an attestation");
    of_index.sign_artifact(&index);
    of_manifest.sign_artifact(&manifest);
    inspect(&index, &signers).exits(0).prints("signer:   key of-index\nsigner:   key of-manifest\n");
}

#[test]
fn the_referrers_api_is_used_and_its_word_ties_no_signature_to_another_artifact() {
    let Some(((cosign, registry), oras)) = Cosign::find().zip(Registry::start()).zip(optional_program("oras")) else {
        return;
    };
    let key = cosign.key("release");
    let signers = SigningKey::trust(&[&key]);
    let [signed, other] = ["opinionated", "gate"].map(|name| registry.push(&format!("mine:{name}"), &guest(name)));
    key.sign_artifact(&signed);
    let tag = signed.trim_start_matches("oci://").replace("@sha256:", ":sha256-");
    let mut referrers = Ran::of(Command::new(oras).args(["manifest", "fetch", "--plain-http", &tag])).exits(0).json();
    referrers["manifests"][0]["artifactType"] = "application/vnd.dev.sigstore.bundle.v0.3+json".into();
    let through = |address: &str, referrers: Value, fallback: u16| {
        let front = registry.behind(move |_, request| match &request.head {
            head if head.contains("/referrers/") && referrers.is_null() => Some(Reply::json(400, &referrers)),
            head if head.contains("/referrers/") => Some(Reply::json(200, &referrers)),
            head if head.contains("/manifests/sha256-") && fallback != 200 => Some(Reply::json(fallback, &Value::Null)),
            _ => None,
        });
        inspect(&address.replace(&registry.address, &front), &signers)
    };
    through(&signed, referrers.clone(), 404).exits(0).prints("key release");
    through(&other, referrers.clone(), 404).exits(1).prints("signs other content");
    through(&signed, Value::Null, 200).exits(0).prints("key release");

    let mut dangling = referrers["manifests"][0].clone();
    dangling["digest"] = leeway_sandbox::digest_of(b"").into();
    referrers["manifests"].as_array_mut().unwrap().extend(vec![dangling.clone(); 31]);
    through(&signed, referrers.clone(), 404).exits(0).prints("key release");
    through(&other, referrers.clone(), 404)
        .exits(1)
        .prints("signs other content")
        .prints("not all its signatures were read");
    let mut crowded = referrers.clone();
    crowded["manifests"].as_array_mut().unwrap().insert(0, dangling.clone());
    through(&other, crowded, 404).exits(1).prints("signs other content").prints("limit of 32");
    referrers["manifests"].as_array_mut().unwrap().push(dangling);
    through(&signed, referrers, 404).exits(1).prints("limit of 32");
}

const ISSUER: &str = "https://issuer.example.com";
const WORKFLOW: &str = "https://git.example.com/policies/release@refs/tags/v1";

const OPENSSL_CONFIG: &str = "
[req]
distinguished_name = name
[name]
[ca]
basicConstraints = critical, CA:true
keyUsage = critical, keyCertSign
subjectKeyIdentifier = hash
[leaf]
keyUsage = critical, digitalSignature
extendedKeyUsage = codeSigning
subjectAltName = critical, URI:https://git.example.com/policies/release@refs/tags/v1
1.3.6.1.4.1.57264.1.8 = ASN1:UTF8String:https://issuer.example.com
[clock]
keyUsage = critical, digitalSignature
extendedKeyUsage = critical, timeStamping
[stamps]
serial = serial
signer_digest = sha256
default_policy = 1.2.3.4
digests = sha256
ess_cert_id_alg = sha256
";

/// A private Sigstore with no logs, made with OpenSSL: a certificate authority and a timestamp authority.
struct Authority {
    folder: Folder,
    openssl: PathBuf,
    cosign: Cosign,
}

impl Authority {
    fn new() -> Option<Self> {
        let folder = with_module().with("openssl.cnf", OPENSSL_CONFIG).with("serial", "01");
        let authority = Self { folder, openssl: optional_program("openssl")?, cosign: Cosign::find()? };
        for (name, signer) in [("ca", ""), ("leaf", "-CA ca.pem -CAkey ca.key"), ("clock", "-CA ca.pem -CAkey ca.key")]
        {
            authority.openssl(&format!(
                "req -x509 -config openssl.cnf -extensions {name} -subj /O=test/CN={name} -days 1 {signer} \
                 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -out {name}.pem"
            ));
        }
        fs::write(
            authority.folder.path("chain.pem"),
            ["clock.pem", "ca.pem"].map(|it| authority.folder.read(it)).concat(),
        )
        .unwrap();
        authority.openssl("pkey -in ca.key -pubout -out log.pub");
        Some(authority)
    }

    fn openssl(&self, arguments: &str) {
        Ran::of(Command::new(&self.openssl).current_dir(self.folder.path("")).args(arguments.split_whitespace()))
            .exits(0);
    }

    fn cosign(&self, arguments: &str) -> Ran {
        Ran::of(self.cosign.command(&self.folder.path("")).args(arguments.split_whitespace())).exits(0)
    }

    fn trusted_root(&self, more: &str) -> String {
        let since = "url=https://sigstore.example.com,start-time=2020-01-01T00:00:00Z";
        let services = format!("--fulcio {since},certificate-chain=ca.pem --tsa {since},certificate-chain=chain.pem");
        let more = if more.is_empty() { String::new() } else { format!("{more} {since},public-key=log.pub") };
        self.cosign(&format!("trusted-root create {services} {more}")).out
    }

    fn sign(&self) -> Value {
        self.openssl("dgst -sha256 -binary -out digest mine.wasm");
        self.openssl("dgst -sha256 -sign leaf.key -out signature mine.wasm");
        self.openssl("ts -query -data signature -sha256 -cert -out query");
        self.openssl(
            "ts -reply -config openssl.cnf -section stamps -queryfile query \
             -signer clock.pem -inkey clock.key -out stamp",
        );
        self.openssl("x509 -in leaf.pem -outform der -out leaf.der");
        let encoded = |name| BASE64_STANDARD.encode(fs::read(self.folder.path(name)).unwrap());
        json!({
            "mediaType": "application/vnd.dev.sigstore.bundle.v0.3+json",
            "verificationMaterial": {
                "certificate": {"rawBytes": encoded("leaf.der")},
                "timestampVerificationData": {"rfc3161Timestamps": [{"signedTimestamp": encoded("stamp")}]},
            },
            "messageSignature": {
                "messageDigest": {"algorithm": "SHA2_256", "digest": encoded("digest")},
                "signature": encoded("signature"),
            },
        })
    }
}

#[test]
fn a_keyless_signature_needs_the_named_identity_and_every_proof_that_the_root_provides_for() {
    let Some((authority, other)) = Authority::new().zip(Authority::new()) else { return };
    let (folder, root, bundle) = (&authority.folder, authority.trusted_root(""), authority.sign());
    let verify = |bundle: &Value, issuer: &str, subject: &str, root: &str| {
        let signers = json!({"identities": [{"issuer": issuer, "subject": subject}], "trustedRoot": root});
        fs::write(folder.path("signers.json"), signers.to_string()).unwrap();
        fs::write(folder.path("mine.wasm.sigstore.json"), bundle.to_string()).unwrap();
        folder.run("policy inspect mine.wasm --trusted-signers signers.json")
    };
    verify(&bundle, ISSUER, WORKFLOW, &root).exits(0).prints(&format!("signer:   {WORKFLOW} ({ISSUER})\n"));
    // cosign agrees that this is a real keyless bundle.
    fs::write(folder.path("root.json"), &root).unwrap();
    authority.cosign(&format!(
        "verify-blob mine.wasm --bundle mine.wasm.sigstore.json --trusted-root root.json --use-signed-timestamps \
         --certificate-identity {WORKFLOW} --certificate-oidc-issuer {ISSUER} \
         --insecure-ignore-tlog --insecure-ignore-sct"
    ));
    verify(&bundle, ISSUER, "https://git.example.com/policies/release@refs/tags/*", &root).exits(0);
    verify(&bundle, ISSUER, "https://git.example.com/policies/release", &root)
        .exits(1)
        .prints("not a trusted identity");
    verify(&bundle, "https://other.example.com", WORKFLOW, &root).exits(1).prints("not a trusted identity");

    for root in [other.trusted_root(""), authority.trusted_root("--rekor"), authority.trusted_root("--ctfe")] {
        verify(&bundle, ISSUER, WORKFLOW, &root).exits(1).prints("does not verify");
    }
    let mut undated = bundle.clone();
    undated["verificationMaterial"]["timestampVerificationData"] = json!({});
    let mut self_made = bundle;
    self_made["verificationMaterial"]["certificate"] = other.sign()["verificationMaterial"]["certificate"].take();
    for bundle in [undated, self_made] {
        verify(&bundle, ISSUER, WORKFLOW, &root).exits(1).prints("does not verify");
    }
}
