//! Gets a WasmPolicy's module from where its spec says.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use leeway_api::keys;
use leeway_api::policy::WasmPolicySpec;
use leeway_engine::policy::ModuleSource;

use crate::hub::Config;
use crate::modules;
use crate::modules::folder::stamp_of;
use crate::oci::{self, Logins};
use crate::server::cache::{Cache, Scope};
use crate::server::{Api, Error, Raw, Resource};

/// Placements that a new policy matches wait for it, and a slow registry must not keep them for long.
const PULL_DEADLINE: Duration = Duration::from_secs(120);

pub struct Fetcher {
    api: Api,
    namespace: String,
    module_dir: Option<PathBuf>,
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
            config_maps,
        }
    }

    pub async fn ready(&self) -> Result<(), Error> {
        self.config_maps.ready().await
    }

    pub async fn catch_up(&self) -> Result<(), Error> {
        self.config_maps.catch_up(&self.api, &self.namespace).await
    }

    /// Changes when the module does, though the spec has not.
    pub fn stamp(&self, spec: &WasmPolicySpec) -> String {
        match spec.module.parse() {
            Ok(ModuleSource::File(name)) => self.file(&name).map(|path| stamp_of(&path)).unwrap_or_default(),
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
                modules::read_file(&self.file(&name)?).with_context(|| format!("reading {name}"))?
            }
            ModuleSource::ConfigMap { name, key } => {
                modules::in_config_map(&self.get::<ConfigMap>(&name).await?.parse()?, &key)?
            }
            ModuleSource::Oci(reference) => {
                let logins = self.logins(spec.pull_secret.as_deref()).await?;
                tokio::time::timeout(PULL_DEADLINE, oci::pull(&reference, &logins))
                    .await?
                    .context("pulling the module")?
            }
            ModuleSource::Digest(_) => {
                bail!("a digest alone does not say where the module is; use oci://REF@sha256:DIGEST")
            }
        };
        Ok(Some(bytes))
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
