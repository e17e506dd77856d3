//! Finding, building and running the programs that tests need.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

use parking_lot::Mutex;
use serde_json::Value;

pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Such as `target/debug`. A test runs from a folder directly beneath it.
fn profile_folder() -> PathBuf {
    let program = env::current_exe().unwrap();
    let folder = program.parent().unwrap();
    if folder.ends_with("deps") || folder.ends_with("examples") { folder.parent().unwrap() } else { folder }.to_owned()
}

/// The binary under test. It sees none of the user's clusters.
pub fn leeway() -> Command {
    leeway_at(&env::var_os("LEEWAY_BIN").map_or_else(|| profile_folder().join("leeway"), PathBuf::from))
}

/// As [`leeway`], for another build.
pub fn leeway_at(binary: &Path) -> Command {
    assert!(binary.exists(), "{} is missing: run `cargo build --workspace --bins --examples`", binary.display());
    let mut command = Command::new(binary);
    command.env("LEEWAY_CACHE_DIR", profile_folder().with_file_name("tmp").join("compiled"));
    command.env("KUBECONFIG", "/dev/null").env_remove("KUBERNETES_SERVICE_HOST").env("NO_COLOR", "1");
    command
}

/// The component of `tests/guests/NAME`, built once per run.
pub fn guest(name: &str) -> PathBuf {
    static BUILT: Mutex<BTreeMap<String, PathBuf>> = Mutex::new(BTreeMap::new());
    let build = || {
        let target = profile_folder().with_file_name("policies");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(checkout()).env_remove("CARGO_ENCODED_RUSTFLAGS").env_remove("RUSTFLAGS");
        cargo.args(["build", "--package", name, "--profile", "policy", "--target", "wasm32-wasip2", "--target-dir"]);
        Ran::of(cargo.arg(&target)).exits(0);
        target.join(format!("wasm32-wasip2/policy/{}.wasm", name.replace('-', "_")))
    };
    BUILT.lock().entry(name.to_owned()).or_insert_with(build).clone()
}

/// One of the Kubernetes binaries.
pub fn asset(name: &str) -> PathBuf {
    let folder = env::var_os("KUBEBUILDER_ASSETS").expect("KUBEBUILDER_ASSETS is not set; `just test` sets it");
    Path::new(&folder).join(name)
}

/// A program among the Kubernetes binaries or on the PATH. Without it the test should return, and is named as skipped.
pub fn optional_program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = [asset(name)].into_iter().chain(env::split_paths(&path).map(|folder| folder.join(name)));
    candidates.find(|file| file.is_file()).or_else(|| skip(name))
}

/// Whether clusters can collect garbage and finish deleting a namespace. If not, the test should return, and is
/// named as skipped.
pub fn has_controllers() -> bool {
    let name = "kube-controller-manager";
    Some(asset(name)).filter(|file| file.is_file()).or_else(|| skip(name)).is_some()
}

fn skip(missing: &str) -> Option<PathBuf> {
    assert!(env::var_os("LEEWAY_NO_SKIP").is_none(), "{missing} is missing, and LEEWAY_NO_SKIP is set");
    #[allow(clippy::explicit_write, reason = "the test runner hides what `eprintln!` writes in a test that passes")]
    writeln!(io::stderr(), "SKIPPED {}: it needs {missing}", thread::current().name().unwrap_or("a test")).unwrap();
    None
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.out.contains(text), "standard output lacks {text:?}:\n{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.err.contains(text), "standard error lacks {text:?}:\n{}", self.err);
        self
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        assert!(!self.out.contains(text) && !self.err.contains(text), "found {text:?}:\n{}{}", self.out, self.err);
        self
    }

    /// One of the clusters of `-o json`.
    #[track_caller]
    pub fn cluster(&self, name: &str) -> Value {
        self.json()["clusters"].as_array().unwrap().iter().find(|cluster| cluster["name"] == name).unwrap().clone()
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
