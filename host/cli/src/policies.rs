//! The sandbox, and the chain of policies that the CLI's input asks for.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use kube::ResourceExt;
use leeway_api::{Kind, ObjectId};
use leeway_controller::modules;
use leeway_controller::oci::{Artifact, Logins};
use leeway_controller::signing::{Signers, SignersFile};
use leeway_engine::policy::{
    Builtins, CallReport, Chain, DEFAULT_POLICY, Loader, ModuleSource, Observer, Policy, Version,
};
use leeway_sandbox::{HookName, Sandbox};

use crate::input::{Args, Fleet, yaml};
use crate::output;

const BUILTINS: Builtins = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

/// A loader whose compiled code is kept in `LEEWAY_CACHE_DIR`, or else in the user's cache folder.
pub fn loader(observer: Arc<dyn Observer>) -> Result<Loader> {
    let chosen = std::env::var_os("LEEWAY_CACHE_DIR").map(PathBuf::from);
    let folder = chosen.or_else(|| Some(dirs::cache_dir()?.join("leeway")));
    let sandbox = Sandbox::new(folder.as_deref()).or_else(|error| {
        let folder = folder.unwrap_or_default();
        output::warning(format_args!("not caching compiled policies in {}: {error}", folder.display()));
        Sandbox::new(None)
    })?;
    Ok(Loader::new(sandbox, BUILTINS, observer))
}

/// Passes policies' logs on to standard error.
pub struct PrintLogs;

impl Observer for PrintLogs {
    fn called(&self, report: &CallReport) {
        // A trap's error holds its last words, and finding the cluster at fault would print them many times.
        for line in report.log.lines().filter(|_| report.failure.is_none()) {
            eprintln!("[{}] {}", report.policy, output::one_line(line));
        }
    }
}

/// The chain for a command whose last hook is `hook`. A ConfigMap that holds a module is taken out of the objects.
pub fn chain(loader: &Loader, args: &Args, fleet: &mut Fleet, hook: HookName) -> Result<Chain> {
    let load = |version, bytes: Option<Vec<u8>>| {
        loader.load(version, bytes.as_deref()).map(Arc::new).map_err(|problem| anyhow!(problem))
    };
    let mut others: Vec<Arc<Policy>> = Vec::new();
    for file in modules::wasm_files(&args.policies)? {
        let policy = modules::read_file(&file).and_then(|bytes| load(modules::version_of_file(&file), Some(bytes)));
        others.push(policy.with_context(|| format!("--policy {}", file.display()))?);
    }
    let mut used = Vec::new();
    for (policy, origin) in &fleet.policies {
        let version = Version::new(policy.name_any(), policy.spec.clone());
        let bytes = fetch(&version.spec.module, &origin.file, args, fleet, &mut used);
        let loaded = bytes.and_then(|bytes| load(version, bytes));
        others.push(loaded.with_context(|| format!("{origin}: WasmPolicy {}", policy.name_any()))?);
    }
    fleet.objects.retain(|entry| !used.contains(entry.object.id()));
    // The default policy has no part in rendering or removal, which then need not wait for it to load.
    if !matches!(hook, HookName::Render | HookName::Remove)
        && others.iter().all(|policy| policy.name() != DEFAULT_POLICY)
    {
        others.push(load(Version::builtin(DEFAULT_POLICY), None)?);
    }
    Ok(Chain::new(load(Version::builtin("fleet"), None)?, others))
}

/// A module's bytes; none for a bundled one.
fn fetch(module: &str, beside: &Path, args: &Args, fleet: &Fleet, used: &mut Vec<ObjectId>) -> Result<Option<Vec<u8>>> {
    let bytes = match module.parse().map_err(|problem: String| anyhow!(problem))? {
        ModuleSource::Builtin(_) => return Ok(None),
        ModuleSource::File(name) => {
            let path = beside.with_file_name("").join(name);
            modules::read_file(&path).with_context(|| path.display().to_string())?
        }
        ModuleSource::ConfigMap { name, key } => {
            let id = ObjectId::new(Kind::new("", "ConfigMap"), &args.hub_namespace, &name);
            let holder = fleet.objects.iter().find(|entry| *entry.object.id() == id);
            let holder = holder.with_context(|| format!("{id} is not in the input"))?;
            used.push(id);
            modules::in_config_map(&holder.value(), &key)?
        }
        ModuleSource::Oci(reference) => pull(&reference)?,
        ModuleSource::Digest(_) => bail!("only a hub has modules by digest alone; name a file or a registry"),
    };
    Ok(Some(bytes))
}

pub fn pull(reference: &str) -> Result<Vec<u8>> {
    crate::block_on(async { artifact(reference).await?.pull().await })
}

pub async fn artifact(reference: &str) -> Result<Artifact> {
    Artifact::find(reference, &docker_logins()?).await
}

/// Reads the file of `--trusted-signers`.
pub fn trusted_signers(file: &Path) -> Result<Signers> {
    let read = || {
        let parsed = yaml::single::<SignersFile>(&std::fs::read_to_string(file)?);
        Signers::try_from(parsed.map_err(|(line, cause)| anyhow!("line {line}: {cause}"))?)
    };
    read().with_context(|| format!("--trusted-signers {}", file.display()))
}

/// The logins in the user's Docker `config.json`, if there is one.
pub fn docker_logins() -> Result<Logins> {
    let folder =
        std::env::var_os("DOCKER_CONFIG").map(PathBuf::from).or_else(|| Some(dirs::home_dir()?.join(".docker")));
    match folder.map(|folder| folder.join("config.json")).filter(|file| file.exists()) {
        Some(file) => Logins::parse(&std::fs::read(&file)?).with_context(|| file.display().to_string()),
        None => Ok(Logins::default()),
    }
}
