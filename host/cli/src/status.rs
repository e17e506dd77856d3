//! `leeway status`

mod hubs;
mod overview;
mod text;

use std::fmt::Debug;
use std::io::Write;

use anyhow::{Context, Result, ensure};
use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::{ApiResource, ListParams, NotUsed, Object};
use kube::{Api, Client, Resource};
use leeway_api::cluster::MemberCluster;
use leeway_api::keys;
use leeway_api::placement::{ClusterResourcePlacement, ResourcePlacement};
use leeway_api::policy::WasmPolicy;
use leeway_api::work::Work;
use serde::de::DeserializeOwned;

use crate::Outcome;
use crate::access::{HubArgs, plainly};
use overview::Overview;

/// A Work can be a megabyte.
const PAGE: u32 = 100;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    hub: HubArgs,
    /// Leeway's namespace on the hub
    #[arg(short, long, default_value = "leeway-system")]
    namespace: String,
    #[arg(short, long, value_enum, default_value = "text")]
    output: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

/// An object without its spec.
type Reported<Status> = Object<NotUsed, Status>;

pub async fn run(args: &Args) -> Result<Outcome> {
    let hub = args.hub.open().await?.client;
    let mut overview = Overview::default();
    let is_hub = each::<MemberCluster, _, _>(&hub, |member| overview.add_member(member)).await?;
    ensure!(is_hub, "this cluster is not a hub: it has no MemberCluster kind");
    each::<ClusterResourcePlacement, _, _>(&hub, |placement| overview.add_placement(placement)).await?;
    each::<ResourcePlacement, _, _>(&hub, |placement| overview.add_placement(placement)).await?;
    each::<WasmPolicy, _, _>(&hub, |policy| overview.add_policy(policy)).await?;
    // Drift is read here, since a large placement's own status leaves clusters out.
    each::<Work, _, _>(&hub, |work| overview.add_work(work)).await?;

    overview.hubs = hubs::read(&hub, &args.namespace).await?;

    let labelled = ListParams::default().labels(keys::WARNINGS);
    match Api::<ConfigMap>::namespaced(hub, &args.namespace).list(&labelled).await {
        Ok(holders) => holders.into_iter().for_each(|holder| overview.add_warnings(holder)),
        // Whoever may see the fleet need not be let into the hub's namespace.
        Err(kube::Error::Api(status)) if status.code == 403 => {}
        Err(error) => return Err(plainly(error).context("reading the hub's warnings")),
    }

    match args.output {
        Format::Text => text::write(&overview, &mut anstream::stdout().lock())?,
        Format::Json => writeln!(std::io::stdout(), "{}", serde_json::to_string_pretty(&overview)?)?,
    }
    Ok(Outcome::Success)
}

/// Visits every object of a kind, and says whether the server has that kind. A stock hub has no WasmPolicy.
async fn each<K, Spec, Status>(hub: &Client, mut visit: impl FnMut(Object<Spec, Status>)) -> Result<bool>
where
    K: Resource<DynamicType = ()>,
    Spec: Clone + Debug + DeserializeOwned,
    Status: Clone + Debug + Default + DeserializeOwned,
{
    let api = Api::<Object<Spec, Status>>::all_with(hub.clone(), &ApiResource::erase::<K>(&()));
    let mut options = ListParams::default().limit(PAGE);
    loop {
        let page = match api.list(&options).await {
            Err(kube::Error::Api(status)) if status.code == 404 => return Ok(false),
            other => other.map_err(plainly).with_context(|| format!("listing {}", K::plural(&())))?,
        };
        page.items.into_iter().for_each(&mut visit);
        options.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if options.continue_token.is_none() {
            return Ok(true);
        }
    }
}
