//! Credentials and kubeconfigs.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD, Engine};
use ring::rand::{self, SystemRandom};
use ring::signature::{ECDSA_P256_SHA256_ASN1_SIGNING as P256, EcdsaKeyPair, KeyPair};
use serde_json::{Value, json};

use crate::{Cluster, asset, unique};

/// All have every right. The audit log tells them apart, by their names in lower case.
#[derive(Clone, Copy, Debug)]
pub enum User {
    /// The test itself.
    Admin,
    /// What a fleet's processes use.
    Leeway,
    /// For a rotated credential, or for a second process.
    Second,
}

impl User {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    pub fn token(self) -> String {
        static SECRET: LazyLock<[u8; 18]> = LazyLock::new(|| rand::generate(&SystemRandom::new()).unwrap().expose());
        format!("{}-{}", self.name(), BASE64_URL_SAFE_NO_PAD.encode(*SECRET))
    }
}

/// Writes `tokens`, and the pair `accounts.key` and `accounts.pub` that signs ServiceAccount tokens.
pub fn write_credentials(folder: &Path) {
    let line = |user: User| format!("{},{1},{1},system:masters\n", user.token(), user.name());
    fs::write(folder.join("tokens"), [User::Admin, User::Leeway, User::Second].map(line).concat()).unwrap();

    // What precedes a P-256 point in a SubjectPublicKeyInfo.
    const HEADER: &[u8] = b"\x30\x59\x30\x13\x06\x07\x2a\x86\x48\xce\x3d\x02\x01\
                            \x06\x08\x2a\x86\x48\xce\x3d\x03\x01\x07\x03\x42\x00";
    let private = EcdsaKeyPair::generate_pkcs8(&P256, &SystemRandom::new()).unwrap();
    let pair = EcdsaKeyPair::from_pkcs8(&P256, private.as_ref(), &SystemRandom::new()).unwrap();
    let pem = |label, der: &[u8]| {
        format!("-----BEGIN {label}-----\n{}\n-----END {label}-----\n", BASE64_STANDARD.encode(der))
    };
    fs::write(folder.join("accounts.key"), pem("PRIVATE KEY", private.as_ref())).unwrap();
    fs::write(folder.join("accounts.pub"), pem("PUBLIC KEY", &[HEADER, pair.public_key().as_ref()].concat())).unwrap();
}

pub fn kubeconfig(url: &str, folder: &Path, token: &str) -> Value {
    let authority = BASE64_STANDARD.encode(fs::read(folder.join("apiserver.crt")).unwrap());
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority-data": authority}}],
        "users": [{"name": "test", "user": {"token": token}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    })
}

impl Cluster {
    /// A self-contained kubeconfig file.
    pub fn kubeconfig(&self, user: User) -> PathBuf {
        self.write_kubeconfig(&self.kubeconfig_with(&user.token()))
    }

    /// A kubeconfig file for a ServiceAccount that exists.
    #[track_caller]
    pub fn service_account_kubeconfig(&self, namespace: &str, name: &str) -> PathBuf {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{name}/token");
        let reply = self.request("POST", &path, &json!({"spec": {"expirationSeconds": 86_400}}));
        self.write_kubeconfig(&self.kubeconfig_with(reply["status"]["token"].as_str().unwrap()))
    }

    pub fn kubeconfig_with(&self, token: &str) -> Value {
        kubeconfig(&self.url, &self.folder, token)
    }

    /// The files with the server's certificates and its key.
    pub fn serving_certificate(&self) -> (PathBuf, PathBuf) {
        (self.folder.join("apiserver.crt"), self.folder.join("apiserver.key"))
    }

    pub fn write_kubeconfig(&self, kubeconfig: &Value) -> PathBuf {
        let file = self.folder.join(unique("kubeconfig"));
        fs::write(&file, kubeconfig.to_string()).unwrap();
        file
    }

    /// kubectl, as the administrator.
    pub fn kubectl(&self) -> Command {
        let mut command = Command::new(asset("kubectl"));
        command.env("KUBECONFIG", self.kubeconfig(User::Admin)).env("KUBECACHEDIR", self.folder.join("cache"));
        command
    }
}
