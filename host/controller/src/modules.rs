//! Gets the bytes of policies, and their signatures: from files, from ConfigMaps, and from the hub's store.

pub mod folder;
mod loader;
mod signatures;
pub(crate) mod store;

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::MultiGzDecoder;
use leeway_engine::policy::{Policy, Version};
use leeway_sandbox::MAX_MODULE_BYTES;
use serde_json::Value;

use crate::signing::{BUNDLE_SUFFIX, MOST_BUNDLE_BYTES, MOST_BUNDLES, Signature};
pub use loader::VerifyingLoader;

/// Loads a policy on a thread of its own, so that no pass waits behind a compile.
pub(crate) async fn compile(
    loader: &Arc<VerifyingLoader>,
    version: Version,
    bytes: Option<Vec<u8>>,
) -> Result<Arc<Policy>, String> {
    let loader = loader.clone();
    let loaded = tokio::task::spawn_blocking(move || loader.load(version, bytes.as_deref())).await;
    loaded.map_err(|error| error.to_string())?.map(Arc::new)
}

/// The files that `--policy` names: each file, and the `.wasm` files of each folder.
pub fn wasm_files(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for path in paths {
        if !path.is_dir() {
            files.push(path.clone());
            continue;
        }
        for entry in fs::read_dir(path).with_context(|| format!("--policy {}", path.display()))? {
            let file = entry?.path();
            // Tools copy to a hidden name first, and then rename.
            let is_hidden = file.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            files.extend((!is_hidden && file.extension().is_some_and(|extension| extension == "wasm")).then_some(file));
        }
    }
    files.sort();
    Ok(files)
}

/// A `--policy` file as a policy, named after the file.
pub fn version_of_file(file: &Path) -> Version {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    Version::of_module(&name, format!("file:{name}"))
}

/// Reads no more than it takes to see that a module is too large.
pub fn read_file(file: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(file)?.take(MAX_MODULE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Where the bundles of a module's file are.
pub fn bundle_file(module: &Path) -> PathBuf {
    let mut name = module.as_os_str().to_owned();
    name.push(BUNDLE_SUFFIX);
    name.into()
}

/// None if there is no such file.
pub fn read_signatures(bundle_file: &Path) -> Result<Vec<Signature>> {
    let mut bytes = Vec::new();
    match File::open(bundle_file) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
        file => file?.take((MOST_BUNDLES * MOST_BUNDLE_BYTES) as u64).read_to_end(&mut bytes)?,
    };
    Signature::all_in(&bytes)
}

/// The signatures of the module under `key`. They are of the module itself, even if it is stored compressed.
pub fn signatures_in_config_map(config_map: &Value, key: &str) -> Result<Vec<Signature>> {
    let key = format!("{}{BUNDLE_SUFFIX}", key.strip_suffix(".gz").unwrap_or(key));
    match config_map["binaryData"][&key].as_str() {
        Some(encoded) => Signature::all_in(&STANDARD.decode(encoded)?),
        None => Signature::all_in(config_map["data"][&key].as_str().unwrap_or_default().as_bytes()),
    }
}

/// A key that ends in `.gz` holds the module compressed, which is how one written in Go fits.
pub fn in_config_map(config_map: &Value, key: &str) -> Result<Vec<u8>> {
    let encoded = config_map["binaryData"][key].as_str();
    let encoded =
        encoded.with_context(|| format!("the ConfigMap has no key {key} in binaryData; make it with --from-file"))?;
    let stored = STANDARD.decode(encoded).with_context(|| format!("the ConfigMap's key {key} is not base64"))?;
    if !key.ends_with(".gz") {
        return Ok(stored);
    }
    let mut module = Vec::new();
    (MultiGzDecoder::new(&stored[..]).take(MAX_MODULE_BYTES as u64 + 1).read_to_end(&mut module))
        .with_context(|| format!("the ConfigMap's key {key} ends in .gz, and is not a whole gzip file"))?;
    let limit = MAX_MODULE_BYTES >> 20;
    ensure!(module.len() <= MAX_MODULE_BYTES, "the ConfigMap's key {key} inflates past the limit of {limit} MiB");
    Ok(module)
}
