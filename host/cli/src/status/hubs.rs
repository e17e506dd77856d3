//! Whether a hub process is running, as its Lease shows.

use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::coordination::v1::Lease;
use kube::api::ListParams;
use kube::{Api, Client, ResourceExt};
use leeway_api::keys::HUB_LEASE;
use serde::Serialize;

use crate::access::plainly;

/// A leader with the default term renews its Lease every 2.5 seconds.
const SECOND_LOOK_AFTER: Duration = Duration::from_secs(3);

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hub {
    /// Its Lease's.
    pub name: String,
    pub running: bool,
    pub leader: Option<String>,
    pub last_renewed: Option<Timestamp>,
}

/// The hub, and then its shards.
pub async fn read(client: &Client, namespace: &str) -> Result<Vec<Hub>> {
    let leases = Api::<Lease>::namespaced(client.clone(), namespace);
    let listed = match leases.list(&ListParams::default()).await {
        Ok(listed) => listed.items,
        // Whoever may see the fleet need not be let into the hub's namespace.
        Err(kube::Error::Api(status)) if status.code == 403 => return Ok(Vec::new()),
        Err(error) => return Err(plainly(error).context("reading the hub's Lease")),
    };
    let mut hubs: Vec<Hub> = listed.into_iter().filter(|it| it.name_any().starts_with(HUB_LEASE)).map(of).collect();
    if hubs.first().is_none_or(|hub| hub.name != HUB_LEASE) {
        hubs.insert(0, Hub { name: HUB_LEASE.into(), running: false, leader: None, last_renewed: None });
    }
    // A Lease also looks old if this machine's clock is ahead, but then it is renewed meanwhile.
    let doubtful: Vec<&mut Hub> = hubs.iter_mut().filter(|hub| hub.leader.is_some() && !hub.running).collect();
    if !doubtful.is_empty() {
        tokio::time::sleep(SECOND_LOOK_AFTER).await;
    }
    for hub in doubtful {
        let later = leases.get_opt(&hub.name).await.map_err(plainly)?.map(of);
        hub.running = later.is_some_and(|later| later.last_renewed != hub.last_renewed);
    }
    Ok(hubs)
}

fn of(lease: Lease) -> Hub {
    let name = lease.name_any();
    let spec = lease.spec.unwrap_or_default();
    let term = SignedDuration::from_secs(spec.lease_duration_seconds.unwrap_or(0).into());
    let last_renewed = spec.renew_time.map(|time| time.0);
    let is_recent = last_renewed.is_some_and(|time| Timestamp::now().duration_since(time).abs() < term);
    Hub { name, running: is_recent && spec.holder_identity.is_some(), leader: spec.holder_identity, last_renewed }
}
