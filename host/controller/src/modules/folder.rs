//! The `--policy` files of a hub or an agent, reloaded when they change.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use leeway_engine::policy::Policy;
use leeway_sandbox::digest_of;
use tokio::sync::watch;

use super::{VerifyingLoader, bundle_file, read_file, read_signatures, version_of_file, wasm_files};

/// Polling works on every kind of volume, and through the symbolic links by which Kubernetes swaps a ConfigMap's files.
pub const POLL_EVERY: Duration = Duration::from_millis(500);

/// The policies as they are now.
pub type LocalPolicies = watch::Receiver<Vec<Arc<Policy>>>;

/// Changes whenever the file does.
pub fn stamp_of(file: &Path) -> String {
    let stamp = |it: std::fs::Metadata| format!("{} {} {}.{}", it.ino(), it.len(), it.ctime(), it.ctime_nsec());
    file.metadata().map(stamp).unwrap_or_default()
}

struct Folder {
    paths: Vec<PathBuf>,
    loader: Arc<VerifyingLoader>,
    files: BTreeMap<PathBuf, (String, Arc<Policy>)>,
}

/// Loads the policies, and keeps them current for as long as anyone holds the receiver.
pub fn watch(paths: Vec<PathBuf>, loader: Arc<VerifyingLoader>) -> anyhow::Result<LocalPolicies> {
    for path in &paths {
        path.metadata().with_context(|| format!("--policy {}", path.display()))?;
    }
    let mut folder = Folder { paths, loader, files: BTreeMap::new() };
    folder.scan()?;
    let (sender, receiver) = watch::channel(folder.policies());
    std::thread::Builder::new().name("policy-files".into()).spawn(move || {
        while !sender.is_closed() {
            std::thread::sleep(POLL_EVERY);
            match catch_unwind(AssertUnwindSafe(|| folder.scan())) {
                Ok(Ok(true)) => drop(sender.send_replace(folder.policies())),
                Ok(Ok(false)) => {}
                Ok(Err(error)) => tracing::warn!("keeping the policies as they are: {error:#}"),
                Err(_) => crate::supervisor::note_death("policy-files"),
            }
        }
    })?;
    Ok(receiver)
}

impl Folder {
    fn policies(&self) -> Vec<Arc<Policy>> {
        self.files.values().map(|(_, policy)| policy.clone()).collect()
    }

    /// Says whether anything changed.
    fn scan(&mut self) -> anyhow::Result<bool> {
        let present = wasm_files(&self.paths)?;
        let removed: Vec<_> = self.files.extract_if(.., |file, _| !present.contains(file)).collect();
        removed.iter().for_each(|(file, _)| tracing::info!(file = %file.display(), "a policy was removed"));
        let mut changed = !removed.is_empty();
        for file in present {
            let stamp = stamp_of(&file) + &stamp_of(&bundle_file(&file));
            if self.files.get(&file).is_none_or(|(loaded, _)| *loaded != stamp) {
                let policy = self.load(&file);
                self.files.insert(file, (stamp, policy));
                changed = true;
            }
        }
        Ok(changed)
    }

    fn read(&self, path: &Path) -> anyhow::Result<Vec<u8>> {
        let bytes = read_file(path)?;
        if self.loader.verifies() {
            self.loader.admit(&digest_of(&bytes), &read_signatures(&bundle_file(path))?)?;
        }
        Ok(bytes)
    }

    fn load(&self, path: &Path) -> Arc<Policy> {
        let (file, version) = (path.display(), version_of_file(path));
        let bytes = self.read(path).map_err(|error| format!("{error:#}"));
        let last_good = self.files.get(path).map(|(_, policy)| policy).filter(|policy| policy.check_loaded().is_ok());
        match (bytes.and_then(|bytes| self.loader.load(version.clone(), Some(&bytes))), last_good) {
            (Ok(policy), _) => {
                tracing::info!(%file, digest = policy.version.spec.module, hooks = ?policy.hooks(), "loaded a policy");
                Arc::new(policy)
            }
            (Err(problem), Some(last_good)) => {
                tracing::warn!(%file, "keeping the last good version of this policy: {problem}");
                last_good.clone()
            }
            (Err(problem), None) => {
                tracing::error!(%file, "this policy has never loaded, and holds everything: {problem}");
                Arc::new(Policy::not_loaded(version, problem))
            }
        }
    }
}
