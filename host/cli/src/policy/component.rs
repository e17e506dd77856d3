//! The component that a command works on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail, ensure};
use kube::ResourceExt;
use leeway_api::policy::WasmPolicySpec;
use leeway_controller::modules;
use leeway_controller::oci::Found;
use leeway_engine::policy::{Loader, ModuleSource};
use leeway_sandbox::{Module, digest_of};

use super::project::Project;
use crate::input::{self, documents};
use crate::{output, policies};

#[derive(clap::Args)]
#[group(skip)]
pub struct Choice {
    /// A .wasm file, builtin:NAME, an oci:// address, or a YAML file with a WasmPolicy [default: the build in this folder]
    module: Option<String>,
}

impl Choice {
    pub fn open(&self, loader: &Loader) -> Result<Component> {
        match &self.module {
            Some(address) if address.starts_with("oci://") => return Component::pull(loader, address),
            Some(file) if documents::is_manifest(file.as_ref()) => return Component::of_policy(loader, file.as_ref()),
            Some(module) => return Component::open(loader, module, Path::new("")),
            None => {}
        }
        let project = Project::here().context("name a WasmPolicy's file, a .wasm file or builtin:NAME")?;
        let file = project.component.to_string_lossy();
        ensure!(project.component.exists(), "there is no {file} yet; run `leeway policy build`");
        if let Some(source) = project.newer_source() {
            output::warning(format_args!("{} is newer than {file}; run `leeway policy build`", source.display()));
        }
        Component::open(loader, &file, Path::new(""))
    }
}

pub struct Component {
    /// The WasmPolicy's or the bundled policy's name, or the file's without `.wasm`.
    pub name: String,
    /// What the loader knows it by: `builtin:NAME` or its digest.
    pub key: String,
    pub module: Arc<Module>,
    /// That of the WasmPolicy by which it was named.
    pub spec: Option<WasmPolicySpec>,
    origin: Origin,
}

enum Origin {
    Builtin,
    File(PathBuf),
    /// `REF@sha256:DIGEST`
    Registry(String),
}

impl Component {
    /// Compiles and checks `builtin:NAME`, or a file from `folder`.
    pub fn open(loader: &Loader, module: &str, folder: &Path) -> Result<Self> {
        if let Some(name) = module.strip_prefix("builtin:") {
            let bytes = loader.builtin(name).map_err(|problem| anyhow!(problem))?;
            return Self::compile(loader, name, module.to_owned(), bytes, Origin::Builtin);
        }
        let file = folder.join(module);
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let opened = modules::read_file(&file)
            .and_then(|bytes| Self::compile(loader, &name, digest_of(&bytes), &bytes, Origin::File(file.clone())));
        opened.with_context(|| file.display().to_string())
    }

    /// The signatures that a hub would find with it; none for a bundled policy, which needs none.
    pub fn signatures(&self) -> Result<Option<Found>> {
        match &self.origin {
            Origin::Builtin => Ok(None),
            Origin::File(file) => {
                Ok(Some(Found { signatures: modules::read_signatures(&modules::bundle_file(file))?, problem: None }))
            }
            Origin::Registry(reference) => {
                crate::block_on(async { policies::artifact(reference).await?.signatures().await }).map(Some)
            }
        }
    }

    fn pull(loader: &Loader, address: &str) -> Result<Self> {
        let Ok(ModuleSource::Oci(reference)) = address.parse() else {
            bail!("{address} must be oci://REF@sha256:DIGEST, as `leeway policy push` prints it");
        };
        let bytes = policies::pull(&reference).with_context(|| format!("pulling {address}"))?;
        let name = reference.rsplit('/').next().and_then(|last| last.split(['@', ':']).next()).unwrap_or_default();
        Self::compile(loader, name, digest_of(&bytes), &bytes, Origin::Registry(reference.clone()))
    }

    fn of_policy(loader: &Loader, file: &Path) -> Result<Self> {
        let policy = input::policy_in(file)?;
        let module = match policy.spec.module.parse().map_err(|problem: String| anyhow!(problem))? {
            ModuleSource::Builtin(_) => policy.spec.module.clone(),
            ModuleSource::File(name) => name,
            _ => bail!("{}: its module is not on this machine; name the .wasm file instead", file.display()),
        };
        let component = Self::open(loader, &module, &file.with_file_name(""))?;
        Ok(Self { name: policy.name_any(), spec: Some(policy.spec), ..component })
    }

    fn compile(loader: &Loader, name: &str, key: String, bytes: &[u8], origin: Origin) -> Result<Self> {
        let module = loader.compile(&key, Some(bytes)).map_err(|problem| anyhow!(problem))?;
        Ok(Self { name: name.to_owned(), key, module, spec: None, origin })
    }
}

pub fn hooks_of(module: &Module) -> String {
    module.hooks().iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

/// Bytes, for people.
pub fn size(bytes: usize) -> String {
    match bytes {
        ..0x10_0000 => format!("{} KiB", bytes.div_ceil(1 << 10)),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}
