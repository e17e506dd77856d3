//! The real `cosign`, kept from every public service.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};

use crate::{Ran, free_port, optional_program, scratch};

/// No TUF, and no transparency log.
const OFFLINE: [&str; 3] = ["--yes", "--use-signing-config=false", "--tlog-upload=false"];

#[derive(Clone)]
pub struct Cosign {
    program: PathBuf,
    /// A port of ours on which nothing listens.
    dead_end: u16,
}

pub struct SigningKey {
    cosign: Cosign,
    name: String,
    folder: PathBuf,
}

impl Cosign {
    pub fn find() -> Option<Self> {
        Some(Self { program: optional_program("cosign")?, dead_end: free_port() })
    }

    /// Runs in `folder`. Should a flag be forgotten, any request for a host that is not on loopback fails.
    pub fn command(&self, folder: &Path) -> Command {
        let (mut command, proxy) = (Command::new(&self.program), format!("http://127.0.0.1:{}", self.dead_end));
        command.current_dir(folder).env_clear().env("HOME", folder).env("COSIGN_PASSWORD", "");
        command.env("HTTPS_PROXY", &proxy).env("HTTP_PROXY", &proxy);
        command
    }

    pub fn key(&self, name: &str) -> SigningKey {
        let folder = scratch("key");
        Ran::of(self.command(&folder).arg("generate-key-pair")).exits(0);
        SigningKey { cosign: self.clone(), name: name.to_owned(), folder }
    }
}

impl SigningKey {
    pub fn pem(&self) -> String {
        fs::read_to_string(self.folder.join("cosign.pub")).unwrap()
    }

    /// A file for `--trusted-signers`.
    pub fn trust(keys: &[&Self]) -> String {
        let keys: Vec<Value> = keys.iter().map(|key| json!({"name": key.name, "publicKey": key.pem()})).collect();
        let file = scratch("signers").join("signers.yaml");
        fs::write(&file, json!({"keys": keys}).to_string()).unwrap();
        file.display().to_string()
    }

    /// Writes the file's bundle beside it, and returns that.
    pub fn sign_file(&self, file: &Path) -> String {
        Ran::of(self.command("sign-blob").arg("--bundle").arg(bundle_of(file)).arg(file)).exits(0);
        fs::read_to_string(bundle_of(file)).unwrap()
    }

    pub fn sign_artifact(&self, address: &str) {
        Ran::of(self.command("sign").arg(address.trim_start_matches("oci://"))).exits(0);
    }

    pub fn attest_artifact(&self, address: &str) {
        fs::write(self.folder.join("scan.json"), r#"{"passed": false}"#).unwrap();
        let predicate = ["--predicate", "scan.json", "--type", "https://example.com/scan/v1"];
        Ran::of(self.command("attest").args(predicate).arg(address.trim_start_matches("oci://"))).exits(0);
    }

    fn command(&self, verb: &str) -> Command {
        let mut command = self.cosign.command(&self.folder);
        command.args([verb, "--key", "cosign.key"]).args(OFFLINE);
        command
    }
}

pub fn bundle_of(file: &Path) -> PathBuf {
    format!("{}.sigstore.json", file.display()).into()
}
