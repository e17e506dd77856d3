//! An asynchronous client, for what the harness's own would do too slowly.

use std::path::{Path, PathBuf};

use anyhow::Result;
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig};
use leeway_tests::{Cluster, User};

/// Not the administrator's, whose requests the server would spare the audit log that Leeway's go to.
pub fn kubeconfig(cluster: &Cluster) -> PathBuf {
    cluster.kubeconfig(User::Second)
}

pub async fn connect(kubeconfig: &Path) -> Result<kube::Client> {
    let kubeconfig = Kubeconfig::read_from(kubeconfig)?;
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
    config.proxy_url = None;
    Ok(config.try_into()?)
}
