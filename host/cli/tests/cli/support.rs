//! A folder to run `leeway` in, and the inputs that several subjects share.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use leeway_tests::{Ran, guest};
use serde_json::{Value, json};
use tempfile::TempDir;

pub const CLUSTERS: &str = "\
apiVersion: cluster.kubernetes-fleet.io/v1beta1
kind: MemberCluster
metadata: {name: east, labels: {region: eu}}
spec: {identity: {kind: ServiceAccount, name: east}}
---
apiVersion: cluster.kubernetes-fleet.io/v1beta1
kind: MemberCluster
metadata: {name: west, labels: {region: us}}
spec: {identity: {kind: ServiceAccount, name: west}}
";

pub const CONFIG: &str = "\
apiVersion: v1
kind: ConfigMap
metadata: {name: web, namespace: shop}
data: {colour: blue}
";

/// The value of `password` in [`SECRET`].
pub const PASSWORD: &str = "aHVudGVyMg==";

pub const SECRET: &str = "\
apiVersion: v1
kind: Secret
metadata: {name: db, namespace: shop, labels: {}}
data: {password: aHVudGVyMg==}
";

/// A placement of the namespace `shop` on every cluster, with that Namespace.
pub fn placement(apply_strategy: Value) -> String {
    let placement = json!({
        "apiVersion": "placement.kubernetes-fleet.io/v1beta1",
        "kind": "ClusterResourcePlacement",
        "metadata": {"name": "shop"},
        "spec": {
            "resourceSelectors": [{"group": "", "version": "v1", "kind": "Namespace", "name": "shop"}],
            "strategy": {"applyStrategy": apply_strategy},
        },
    });
    format!("{placement}\n{}", json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "shop"}}))
}

pub fn wasm_policy(name: &str, spec: Value) -> String {
    json!({"apiVersion": "leeway.dev/v1alpha1", "kind": "WasmPolicy", "metadata": {"name": name}, "spec": spec})
        .to_string()
}

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With two clusters and a ConfigMap in `hub`.
    pub fn fleet() -> Self {
        Self::new().with("hub/clusters.yaml", CLUSTERS).with("hub/object.yaml", CONFIG)
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn with_misbehave(self) -> Self {
        self.with("misbehave.wasm", fs::read(guest("misbehave")).unwrap())
    }

    /// With a WasmPolicy `bad` in `hub`, of the misbehaving guest and this much more of a spec.
    pub fn with_bad_policy(self, mut spec: Value) -> Self {
        spec["module"] = "file:../misbehave.wasm".into();
        self.with_misbehave().with("hub/policy.json", wasm_policy("bad", spec))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `leeway` with these arguments, which spaces separate.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_leeway"));
        command.current_dir(&self.0).args(arguments.split_whitespace()).env_remove("CLICOLOR_FORCE");
        command.env("LEEWAY_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("compiled"));
        command.env("DOCKER_CONFIG", self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// What kubectl makes of a file, with no server.
    pub fn read_with_kubectl(&self, name: &str) -> Vec<Value> {
        let folder = env::var_os("KUBEBUILDER_ASSETS").expect("KUBEBUILDER_ASSETS names the folder that has kubectl");
        let mut kubectl = Command::new(Path::new(&folder).join("kubectl"));
        kubectl.args(["label", "--local", "-f", "-", "-o", "json", "read=true"]).env("KUBECONFIG", self.path("none"));
        let ran = Ran::of(kubectl.stdin(fs::File::open(self.path(name)).unwrap())).exits(0);
        serde_json::Deserializer::from_str(&ran.out).into_iter().map(Result::unwrap).collect()
    }
}
