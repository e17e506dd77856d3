//! `leeway hub` and `leeway agent`

mod process;

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use leeway_api::{Kind, keys};
use leeway_controller::agent::{self, Agent};
use leeway_controller::hub;
use leeway_controller::modules::VerifyingLoader;
use leeway_controller::modules::folder::{self, LocalPolicies};
use leeway_controller::server::lease::{Election, Fence};
use leeway_controller::server::{Api, Side};
use leeway_controller::signing::Signers;
use leeway_controller::telemetry::health::Health;
use leeway_controller::telemetry::recording::Recorder;
use leeway_controller::telemetry::{Telemetry, metrics};
use leeway_engine::select::Exclusions;
use leeway_sandbox::HookName;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tracing_subscriber::filter::{LevelFilter, filter_fn};
use tracing_subscriber::prelude::*;
use tracing_subscriber::{EnvFilter, fmt};

use crate::access::connect;
use crate::{Outcome, policies};

#[derive(clap::Args)]
pub struct HubArgs {
    #[command(flatten)]
    common: Common,
    /// The only folder from which WasmPolicies may name file: modules
    #[arg(long, value_name = "DIR")]
    module_dir: Option<PathBuf>,
    /// Load only bundled modules, and those signed by the keys or identities in this file
    #[arg(long, value_name = "FILE")]
    trusted_signers: Option<PathBuf>,
    /// Only serve the push members labelled leeway.dev/shard=NAME
    #[arg(long, value_name = "NAME", conflicts_with_all = ["policies", "module_dir", "reserved", "skipped"])]
    shard: Option<String>,
    /// Another namespace that may never be placed; may be repeated
    #[arg(long = "reserve-namespace", value_name = "NAMESPACE")]
    reserved: Vec<String>,
    /// Another kind that is never selected; may be repeated
    #[arg(long = "skip-kind", value_name = "KIND.GROUP")]
    skipped: Vec<String>,
    /// Accept members' kubeconfigs that skip the check of the server's certificate
    #[arg(long)]
    allow_insecure_members: bool,
}

#[derive(clap::Args)]
pub struct AgentArgs {
    /// This cluster's MemberCluster
    #[arg(long, value_name = "MEMBER")]
    name: String,
    /// The hub, as the MemberCluster's identity
    #[arg(long, value_name = "FILE")]
    hub_kubeconfig: PathBuf,
    /// Another namespace that no Work may touch; may be repeated
    #[arg(long = "reserve-namespace", value_name = "NAMESPACE")]
    reserved: Vec<String>,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// The cluster that this runs for; by default KUBECONFIG, ~/.kube/config or the pod's own
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// That cluster's context; by default the current one
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// Its own namespace there
    #[arg(long, default_value = "leeway-system")]
    namespace: String,
    /// A .wasm policy, or a folder of them, that applies to everything and is reloaded when it changes
    #[arg(long = "policy", value_name = "PATH")]
    policies: Vec<PathBuf>,
    /// Record policy calls in this folder, for `leeway policy replay`
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// The size at which the oldest recordings go
    #[arg(long, value_name = "MIB", default_value_t = 64, requires = "record", value_parser = clap::value_parser!(u32).range(1..))]
    record_limit_mib: u32,
    /// Serve /metrics and /healthz here; with no host, on every IPv4 and IPv6 address
    #[arg(long, value_name = "[HOST]:PORT", value_parser = addresses)]
    metrics_address: Option<Addresses>,
    /// How long a standby waits for a leader that has gone silent
    #[arg(long, value_name = "SECONDS", default_value_t = 15, value_parser = clap::value_parser!(u32).range(1..=3600))]
    lease_seconds: u32,
    #[arg(long, value_enum, default_value = "text")]
    log_format: LogFormat,
    #[arg(skip)]
    health: Health,
}

/// The first that can be bound is used.
#[derive(Clone, Debug, PartialEq)]
struct Addresses(Vec<SocketAddr>);

fn addresses(text: &str) -> Result<Addresses> {
    Ok(Addresses(match text.strip_prefix(':') {
        // An IPv6 socket takes IPv4 connections too, but a kernel may have no IPv6.
        Some(port) => {
            vec![(Ipv6Addr::UNSPECIFIED, port.parse()?).into(), (Ipv4Addr::UNSPECIFIED, port.parse()?).into()]
        }
        None => vec![text.parse()?],
    }))
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn hub(args: HubArgs) -> Result<Outcome> {
    let HubArgs { common, module_dir, trusted_signers, shard, reserved, skipped, allow_insecure_members } = args;
    if let Some(folder) = &module_dir {
        folder.read_dir().with_context(|| format!("--module-dir {}", folder.display()))?;
    }
    let signers = trusted_signers.as_deref().map(policies::trusted_signers).transpose()?;
    let (loader, local_policies) = common.prepare(signers)?;
    let kinds = skipped
        .iter()
        .map(|text| text.split_once('.').map_or(Kind::new("", text), |(kind, group)| Kind::new(group, kind)));
    let exclusions =
        Exclusions { namespaces: [reserved, vec![common.namespace.clone()]].concat(), kinds: kinds.collect() };
    let lease =
        shard.as_ref().map_or_else(|| keys::HUB_LEASE.to_owned(), |shard| format!("{}-{shard}", keys::HUB_LEASE));
    crate::block_on(async {
        let api = common.connect(Side::Hub).await?;
        let namespace = common.namespace.clone();
        let config = hub::Config {
            api,
            namespace,
            loader,
            local_policies,
            module_dir,
            exclusions,
            shard,
            allow_insecure_members,
            health: common.health.clone(),
        };
        common.lead(&config.api, &lease, async || hub::run(&config).await).await
    })
}

pub fn agent(AgentArgs { name, hub_kubeconfig, mut reserved, common }: AgentArgs) -> Result<Outcome> {
    reserved.push(common.namespace.clone());
    let (loader, local_policies) = common.prepare(None)?;
    for policy in local_policies.borrow().iter().filter(|policy| policy.hooks().contains(&HookName::Render)) {
        tracing::warn!(policy = policy.name(), "its render hook does not run here: rendering happens on the hub");
    }
    crate::block_on(async {
        let member = common.connect(Side::Member).await?;
        let hub = connect(Some(&hub_kubeconfig), None, Side::Hub, member.fence().clone()).await?;
        let module_namespace = keys::fleet::member_namespace(&name);
        let config =
            agent::Config { name, hub, module_namespace, loader, local_policies: Some(local_policies), reserved };
        let serve =
            async || Agent::run_in_member(config.clone(), member.clone(), &common.namespace, &common.health).await;
        common.lead(&member, "leeway-agent", serve).await
    })
}

impl Common {
    async fn connect(&self, side: Side) -> Result<Api> {
        connect(self.kubeconfig.as_deref(), self.context.as_deref(), side, Fence::shut()).await
    }

    fn prepare(&self, signers: Option<Signers>) -> Result<(Arc<VerifyingLoader>, LocalPolicies)> {
        self.start_logging();
        process::raise_open_file_limit();
        process::limit_malloc_arenas();
        let recorder = self.record.as_ref().map(|folder| {
            Recorder::new(folder, (self.record_limit_mib as usize) << 20)
                .with_context(|| format!("--record {}", folder.display()))
        });
        let loader = policies::loader(Arc::new(Telemetry { recorder: recorder.transpose()? }))?;
        let loader = Arc::new(VerifyingLoader::new(loader, signers));
        Ok((loader.clone(), folder::watch(self.policies.clone(), loader)?))
    }

    fn start_logging(&self) {
        let levels = EnvFilter::builder().with_default_directive(LevelFilter::INFO.into()).from_env_lossy();
        let layer = fmt::layer().with_writer(std::io::stderr).with_target(false);
        let layer = match self.log_format {
            LogFormat::Text => layer.with_ansi(std::io::IsTerminal::is_terminal(&std::io::stderr())).boxed(),
            LogFormat::Json => layer.json().flatten_event(true).boxed(),
        };
        // kube logs the bodies of answers, so at no level may it be heard.
        let is_ours = filter_fn(|event| event.target().starts_with("leeway"));
        tracing_subscriber::registry().with(layer.with_filter(is_ours).with_filter(levels)).init();
    }

    /// Runs `work` while this process holds the lease, until it is told to stop.
    async fn lead(&self, api: &Api, lease: &str, work: impl AsyncFn() -> Result<()>) -> Result<Outcome> {
        let mut server = JoinSet::new();
        if let Some(Addresses(addresses)) = &self.metrics_address {
            let listener = tokio::net::TcpListener::bind(&addresses[..]).await;
            let listener = listener.with_context(|| format!("--metrics-address {}", addresses[0]))?;
            server.spawn(metrics::serve(listener, self.health.clone()));
        }
        let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
        let stop = async {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {}
                Some(_) = server.join_next() => tracing::error!("the server of metrics and probes has died"),
            }
            tracing::info!("stopping");
        };
        let term = Duration::from_secs(self.lease_seconds.into());
        Election::new(api, &self.namespace, lease, term, self.health.clone())?.lead(work, stop).await?;
        Ok(Outcome::Success)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_alone_means_both_families_of_address() {
        let parsed = |text| addresses(text).unwrap().0.iter().map(ToString::to_string).collect::<Vec<_>>();
        assert_eq!(parsed(":8080"), ["[::]:8080", "0.0.0.0:8080"]);
        assert_eq!(parsed("127.0.0.1:1"), ["127.0.0.1:1"]);
    }
}
