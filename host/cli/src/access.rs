//! Reaching a cluster as the person who runs the command.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};
use leeway_controller::server::lease::Fence;
use leeway_controller::server::{Api, Side};

const DEADLINE: Duration = Duration::from_secs(30);

#[derive(clap::Args)]
pub struct HubArgs {
    /// The hub's kubeconfig; by default the one that kubectl uses
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The hub's context; by default the current one
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
}

impl HubArgs {
    pub async fn open(&self) -> Result<Access> {
        Access::open(self.kubeconfig.as_deref(), self.context.as_deref()).await.context("the hub's kubeconfig")
    }

    /// The controllers' client, for its lists and watches. It refuses to write.
    pub async fn read_only(&self) -> Result<Api> {
        self.api(Fence::shut()).await
    }

    pub async fn read_write(&self) -> Result<Api> {
        self.api(Fence::default()).await
    }

    async fn api(&self, fence: Fence) -> Result<Api> {
        let configured = configure(self.kubeconfig.as_deref(), self.context.as_deref()).await;
        let api = configured.and_then(|(config, _)| Ok(Api::new(config, Side::Hub, fence)?));
        api.context("the hub's kubeconfig")
    }
}

/// An empty name, as from a variable that is not set, would mean every namespace.
pub fn namespace(name: &str) -> Result<String> {
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    ensure!(!name.is_empty() && name.chars().all(is_allowed), "a namespace has lower-case letters, digits and dashes");
    Ok(name.to_owned())
}

pub struct Access {
    pub client: kube::Client,
    /// Its current context is the chosen one.
    pub kubeconfig: Kubeconfig,
}

impl Access {
    pub async fn open(file: Option<&Path>, context: Option<&str>) -> Result<Self> {
        let (mut config, kubeconfig) = configure(file, context).await?;
        (config.connect_timeout, config.read_timeout) = (Some(DEADLINE), Some(DEADLINE));
        Ok(Self { client: config.try_into()?, kubeconfig })
    }
}

async fn configure(file: Option<&Path>, context: Option<&str>) -> Result<(kube::Config, Kubeconfig)> {
    let mut kubeconfig = read_kubeconfig(file)?;
    kubeconfig.current_context = context.map(str::to_owned).or(kubeconfig.current_context);
    Ok((kube::Config::from_custom_kubeconfig(kubeconfig.clone(), &KubeConfigOptions::default()).await?, kubeconfig))
}

/// With no file, the one that kubectl uses.
pub fn read_kubeconfig(file: Option<&Path>) -> Result<Kubeconfig> {
    let listed = std::env::var_os("KUBECONFIG").unwrap_or_default();
    // kubectl skips the listed files that do not exist, and kube does not.
    let existing: Vec<PathBuf> = std::env::split_paths(&listed).filter(|path| path.exists()).collect();
    let read = match file {
        Some(file) => Kubeconfig::read_from(file),
        None if existing.is_empty() => Kubeconfig::read(),
        None => existing.iter().try_fold(Kubeconfig::default(), |all, path| all.merge(Kubeconfig::read_from(path)?)),
    };
    read.map_err(|error| match error {
        // The parser would quote the lines around the fault, which may hold a credential.
        KubeconfigError::Parse(_) => anyhow!("it is not a valid kubeconfig"),
        other => anyhow!("{other}"),
    })
}

/// The controllers' client. The kubeconfig is the user's own, and may run programs as any kubectl's may.
pub async fn connect(file: Option<&Path>, context: Option<&str>, side: Side, fence: Fence) -> Result<Api> {
    let config = match (configure(file, context).await, file) {
        (Ok((config, _)), _) => config,
        (Err(error), Some(file)) => return Err(error.context(file.display().to_string())),
        (Err(error), None) => {
            let in_a_pod = kube::Config::incluster().ok().filter(|_| context.is_none());
            in_a_pod.ok_or(error).context("no cluster was found; give --kubeconfig")?
        }
    };
    Ok(Api::new(config, side, fence)?)
}

/// The server's own words, without the dump of its whole reply that kube appends.
pub fn plainly(error: kube::Error) -> anyhow::Error {
    match error {
        kube::Error::Api(status) => anyhow!("{}", status.message),
        other => anyhow!("{other}"),
    }
}
