//! Gets a WasmPolicy's module from where its spec says, and admits it by the signatures that are there.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use leeway_api::keys;
use leeway_api::policy::WasmPolicySpec;
use leeway_engine::policy::ModuleSource;
use leeway_sandbox::digest_of;

use crate::hub::Config;
use crate::modules::folder::stamp_of;
use crate::modules::{self, VerifyingLoader};
use crate::oci::{Artifact, Logins};
use crate::server::cache::{Cache, Scope};
use crate::server::{Api, Error, Raw, Resource};
use crate::signing::{BUNDLE_SUFFIX, Signature};

/// Placements that a new policy matches wait for it, and a slow registry must not keep them for long.
const PULL_DEADLINE: Duration = Duration::from_secs(120);

pub struct Fetcher {
    api: Api,
    namespace: String,
    module_dir: Option<PathBuf>,
    loader: Arc<VerifyingLoader>,
    /// The resource version of each in the hub's namespace.
    config_maps: Cache<String>,
}

impl Fetcher {
    pub fn new(config: &Config, config_map_changed: impl Fn() + Send + Sync + 'static) -> Self {
        let scope =
            Scope::within(Resource::of::<ConfigMap>(), &config.namespace).labelled(&format!("!{}", keys::MODULE));
        let read = |raw: &Raw| Ok(Some(raw.resource_version().to_owned()));
        let config_maps = Cache::start(&config.api, scope, read, move |_| config_map_changed());
        Self {
            api: config.api.clone(),
            namespace: config.namespace.clone(),
            module_dir: config.module_dir.clone(),
            loader: config.loader.clone(),
            config_maps,
        }
    }

    pub async fn ready(&self) -> Result<(), Error> {
        self.config_maps.ready().await
    }

    pub async fn catch_up(&self) -> Result<(), Error> {
        self.config_maps.catch_up(&self.api, &self.namespace).await
    }

    /// Changes when the module or its bundle does, though the spec has not.
    pub fn stamp(&self, spec: &WasmPolicySpec) -> String {
        match spec.module.parse() {
            Ok(ModuleSource::File(name)) => {
                let files = [self.file(&name), self.bundle_file(&name)];
                files.into_iter().flatten().map(|path| stamp_of(&path)).collect()
            }
            Ok(ModuleSource::ConfigMap { name, .. }) => {
                self.config_maps.get(&self.namespace, &name).as_deref().cloned().unwrap_or_default()
            }
            _ => String::new(),
        }
    }

    /// None for a bundled module.
    pub async fn fetch(&self, spec: &WasmPolicySpec) -> Result<Option<Vec<u8>>> {
        let source = spec.module.parse().map_err(|problem: String| anyhow!(problem))?;
        ensure!(
            spec.pull_secret.is_none() || matches!(source, ModuleSource::Oci(_)),
            "pullSecret goes with an oci:// module alone"
        );
        let bytes = match source {
            ModuleSource::Builtin(_) => return Ok(None),
            ModuleSource::File(name) => {
                let bytes = modules::read_file(&self.file(&name)?).with_context(|| format!("reading {name}"))?;
                let read = || self.bundle_file(&name).map_or(Ok(Vec::new()), |file| modules::read_signatures(&file));
                self.admit(&bytes, read)?;
                bytes
            }
            ModuleSource::ConfigMap { name, key } => {
                let holder = self.get::<ConfigMap>(&name).await?.parse()?;
                let bytes = modules::in_config_map(&holder, &key)?;
                self.admit(&bytes, || modules::signatures_in_config_map(&holder, &key))?;
                bytes
            }
            ModuleSource::Oci(reference) => {
                let logins = self.logins(spec.pull_secret.as_deref()).await?;
                tokio::time::timeout(PULL_DEADLINE, self.pull(&reference, &logins)).await??
            }
            ModuleSource::Digest(_) => {
                bail!("a digest alone does not say where the module is; use oci://REF@sha256:DIGEST")
            }
        };
        Ok(Some(bytes))
    }

    fn admit(&self, module: &[u8], signatures: impl FnOnce() -> Result<Vec<Signature>>) -> Result<()> {
        if self.loader.verifies() { self.loader.admit(&digest_of(module), &signatures()?) } else { Ok(()) }
    }

    /// The signatures come first, so that waiting for one never downloads the module.
    async fn pull(&self, reference: &str, logins: &Logins) -> Result<Vec<u8>> {
        let artifact = Artifact::find(reference, logins).await.context("pulling the module")?;
        if self.loader.verifies() {
            artifact
                .signatures()
                .await?
                .verify(|signatures| self.loader.admit(artifact.module_digest(), signatures))?;
        }
        artifact.pull().await.context("pulling the module")
    }

    fn bundle_file(&self, name: &str) -> Result<PathBuf> {
        self.file(&format!("{name}{BUNDLE_SUFFIX}"))
    }

    fn file(&self, name: &str) -> Result<PathBuf> {
        let folder = self.module_dir.as_ref().context("file: modules need a hub that was started with --module-dir")?;
        let (folder, path) = (folder.canonicalize()?, folder.join(name).canonicalize());
        // One message for both, so that it tells nothing about files elsewhere.
        path.ok()
            .filter(|path| path.starts_with(&folder))
            .with_context(|| format!("there is no {name} under --module-dir"))
    }

    async fn logins(&self, secret: Option<&str>) -> Result<Logins> {
        let Some(name) = secret else { return Ok(Logins::default()) };
        let config =
            self.get::<Secret>(name).await?.parse::<Secret>()?.data.unwrap_or_default().remove(".dockerconfigjson");
        Logins::parse(&config.with_context(|| format!("the Secret {name} has no .dockerconfigjson"))?.0)
    }

    async fn get<K: kube::Resource<DynamicType = ()>>(&self, name: &str) -> Result<Raw> {
        let resource = Resource::of::<K>();
        let found = self.api.at(&resource, &self.namespace, name).get().await?;
        found.with_context(|| format!("there is no {} {}/{name}", resource.kind, self.namespace))
    }
}
