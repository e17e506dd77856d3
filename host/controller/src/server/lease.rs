//! Leader election by Lease. It reads only this process's monotonic clock, so skew between nodes does not matter.

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use k8s_openapi::api::coordination::v1::{Lease, LeaseSpec};
use k8s_openapi::api::core::v1::Namespace;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::MicroTime;
use kube::api::ObjectMeta;
use parking_lot::Mutex;
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::{Api, Error, Resource};
use crate::telemetry::health::{Check, Health, Stalled};
use crate::telemetry::metrics::METRICS;

/// Lets writes through only while the lease is known to be ours, even if the process was paused and has not yet noticed.
#[derive(Clone, Default)]
pub struct Fence(Option<Arc<Mutex<Instant>>>);

impl Fence {
    /// One that stays shut until an [`Election`] opens it. The default is always open.
    pub fn shut() -> Self {
        Self(Some(Arc::new(Mutex::new(Instant::now()))))
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.as_ref().is_none_or(|until| Instant::now() < *until.lock())
    }

    fn open_until(&self, time: Instant) {
        self.0.iter().for_each(|until| *until.lock() = time);
    }
}

pub struct Election {
    api: Api,
    fence: Fence,
    name: String,
    namespace: String,
    identity: String,
    duration: Duration,
    health: Health,
    /// The lease as last read, and since when it has been so.
    seen: Option<(Lease, Instant)>,
}

impl Election {
    /// Opens and shuts the fence of `api`, which other servers' clients may share.
    pub fn new(api: &Api, namespace: &str, name: &str, duration: Duration, health: Health) -> anyhow::Result<Self> {
        let host = std::env::var("HOSTNAME").unwrap_or_else(|_| "leeway".into());
        Ok(Self {
            api: api.apart(Fence::default()),
            fence: api.fence().clone(),
            name: name.to_owned(),
            namespace: namespace.to_owned(),
            identity: format!("{host}_{:016x}", getrandom::u64().map_err(anyhow::Error::msg)?),
            duration,
            health,
            seen: None,
        })
    }

    /// Runs `work` whenever this process leads. Work that has [`Stalled`] gives another replica its turn. Returns when
    /// `work` ends otherwise or `stop` does, having given the lease up.
    pub async fn lead(
        mut self,
        work: impl AsyncFn() -> anyhow::Result<()>,
        stop: impl Future<Output = ()>,
    ) -> anyhow::Result<()> {
        let terms = async {
            loop {
                let until = self.acquire().await?;
                tracing::info!(lease = self.name, identity = self.identity, "leading");
                METRICS.leader.set(1);
                let ended = tokio::select! {
                    () = self.keep(until) => None,
                    result = work() => Some(result),
                };
                METRICS.leader.set(0);
                match ended {
                    None => tracing::warn!(lease = self.name, "lost the lease, and stopped writing"),
                    Some(Err(error)) if error.is::<Stalled>() => {
                        tracing::warn!(lease = self.name, "giving up the lease: {error}");
                        self.step_down().await;
                        sleep(self.duration).await;
                    }
                    Some(result) => return result,
                }
            }
        };
        let result = tokio::select! {
            result = terms => result,
            () = stop => Ok(()),
        };
        self.step_down().await;
        result
    }

    async fn acquire(&mut self) -> anyhow::Result<Instant> {
        let mut said = None;
        let mut last_answer = Instant::now();
        loop {
            let answer = self.try_once().await;
            if matches!(answer, Ok(_) | Err(Error::Stale)) {
                last_answer = Instant::now();
                self.health.set(Check::Lease, None);
            }
            let why = match answer {
                Ok(Some(until)) => return Ok(until),
                Ok(None) | Err(Error::Stale) => {
                    // A standby has no work that could be stalled.
                    self.health.set(Check::Work, None);
                    "another process leads".to_owned()
                }
                Err(error @ (Error::Forbidden(_) | Error::Invalid(_))) => anyhow::bail!("taking the lease: {error}"),
                Err(error) => {
                    if last_answer.elapsed() >= self.duration {
                        self.health.set(Check::Lease, Some(format!("cannot read the lease: {error}")));
                    }
                    error.to_string()
                }
            };
            if said.as_ref() != Some(&why) {
                tracing::info!(lease = self.name, "standing by: {why}");
                said = Some(why);
            }
            sleep(self.duration / 10).await;
        }
    }

    async fn step_down(&self) {
        self.fence.open_until(Instant::now());
        if !matches!(timeout(self.duration / 3, self.resign()).await, Ok(Ok(()))) {
            tracing::warn!("could not give up the lease; it will expire");
        }
    }

    /// Returns once the lease may have been lost.
    async fn keep(&mut self, mut until: Instant) {
        loop {
            sleep(self.duration / 6).await;
            match timeout_at(until, self.try_once()).await {
                Ok(Ok(Some(later))) => until = later,
                Ok(Err(_)) if Instant::now() < until => {}
                Err(_) => {
                    self.api.connections().renew();
                    return self.fence.open_until(Instant::now());
                }
                _ => return self.fence.open_until(Instant::now()),
            }
        }
    }

    /// Takes or renews the lease, and says until when writes are safe: a third of its term before anyone may take it.
    async fn try_once(&mut self) -> Result<Option<Instant>, Error> {
        let (started, leases) = (Instant::now(), Resource::of::<Lease>());
        let current = self.api.at(&leases, &self.namespace, &self.name).get().await?;
        let mut lease: Lease = current.as_ref().map(|raw| raw.parse()).transpose()?.unwrap_or_default();
        let since = self.seen.take().filter(|(seen, _)| *seen == lease).map_or_else(Instant::now, |(_, since)| since);
        self.seen = Some((lease.clone(), since));
        let spec = lease.spec.get_or_insert_default();
        let term = Duration::from_secs(spec.lease_duration_seconds.unwrap_or(0).unsigned_abs().into());
        if spec.holder_identity.as_ref().is_some_and(|holder| *holder != self.identity) && since.elapsed() < term {
            return Ok(None);
        }
        *spec = LeaseSpec {
            holder_identity: Some(self.identity.clone()),
            lease_duration_seconds: self.duration.as_secs().try_into().ok(),
            renew_time: Some(MicroTime(jiff::Timestamp::now())),
            ..LeaseSpec::default()
        };
        if current.is_some() {
            self.api.at(&leases, &self.namespace, &self.name).replace(&lease).await?;
        } else {
            self.create(lease).await?;
        }
        let until = started + self.duration * 2 / 3;
        self.fence.open_until(until);
        Ok(Some(until))
    }

    async fn create(&self, mut lease: Lease) -> Result<(), Error> {
        lease.metadata.name = Some(self.name.clone());
        let created = self.api.at(&Resource::of::<Lease>(), &self.namespace, "").create(&lease).await;
        if let Err(Error::NotFound(_)) = created {
            let metadata = ObjectMeta { name: Some(self.namespace.clone()), ..ObjectMeta::default() };
            self.api.ensure(&Namespace { metadata, ..Namespace::default() }).await?;
            return self.api.at(&Resource::of::<Lease>(), &self.namespace, "").create(&lease).await.map(drop);
        }
        created.map(drop)
    }

    async fn resign(&self) -> Result<(), Error> {
        let leases = Resource::of::<Lease>();
        let endpoint = self.api.at(&leases, &self.namespace, &self.name);
        let Some(mut lease) = endpoint.get().await?.map(|raw| raw.parse::<Lease>()).transpose()? else { return Ok(()) };
        if lease.spec.get_or_insert_default().holder_identity.take_if(|holder| *holder == self.identity).is_some() {
            endpoint.replace(&lease).await?;
        }
        Ok(())
    }
}
