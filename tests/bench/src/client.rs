//! An asynchronous client, for what the harness's own would do too slowly.

use anyhow::Result;
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig};
use leeway_tests::{Cluster, User};

/// Not as the administrator, whose requests the server would spare the audit log that Leeway's go to.
pub async fn connect(cluster: &Cluster) -> Result<kube::Client> {
    let kubeconfig = Kubeconfig::read_from(cluster.kubeconfig(User::Second))?;
    let mut config = Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await?;
    config.proxy_url = None;
    Ok(config.try_into()?)
}
