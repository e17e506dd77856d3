//! Whether a hub process is running, as its Lease shows.

use std::collections::HashMap;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::coordination::v1::Lease;
use kube::ResourceExt;
use leeway_api::keys::HUB_LEASE;
use serde::Serialize;

/// A leader with the default term renews its Lease every 2.5 seconds.
pub const SECOND_LOOK_AFTER: Duration = Duration::from_secs(3);

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hub {
    /// Its Lease's.
    pub name: String,
    pub running: bool,
    pub leader: Option<String>,
    pub last_renewed: Option<Timestamp>,
}

impl Hub {
    /// A Lease also looks old if this machine's clock is off, but then it is renewed meanwhile.
    pub fn needs_second_look(&self) -> bool {
        self.leader.is_some() && !self.running
    }
}

/// By Lease.
#[derive(Default)]
pub struct Renewals(HashMap<String, Renewal>);

struct Renewal {
    /// By the leader's clock.
    stated: Option<Timestamp>,
    /// When `stated` was seen to change, by this machine's clock.
    noticed: Option<Timestamp>,
}

impl Renewals {
    /// The hub, and then its shards. `leases` are in order of name.
    pub fn hubs<'a>(&mut self, leases: impl Iterator<Item = &'a Lease>, now: Timestamp) -> Vec<Hub> {
        let ours = leases.filter(|lease| lease.name_any().starts_with(HUB_LEASE));
        let mut hubs: Vec<Hub> = ours.map(|lease| self.hub(lease, now)).collect();
        if hubs.first().is_none_or(|hub| hub.name != HUB_LEASE) {
            hubs.insert(0, Hub { name: HUB_LEASE.into(), running: false, leader: None, last_renewed: None });
        }
        hubs
    }

    fn hub(&mut self, lease: &Lease, now: Timestamp) -> Hub {
        let (name, spec) = (lease.name_any(), lease.spec.clone().unwrap_or_default());
        let stated = spec.renew_time.map(|time| time.0);
        let renewal = self.0.entry(name.clone()).or_insert(Renewal { stated, noticed: None });
        if renewal.stated != stated {
            *renewal = Renewal { stated, noticed: Some(now) };
        }
        let term = SignedDuration::from_secs(spec.lease_duration_seconds.unwrap_or(0).into());
        let is_recent = renewal.noticed.or(stated).is_some_and(|time| now.duration_since(time).abs() < term);
        let running = is_recent && spec.holder_identity.is_some();
        Hub { name, running, leader: spec.holder_identity, last_renewed: stated }
    }
}
