//! The placement that a command is about, and asking the hub whether it has seen all that was written so far.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use jiff::SignedDuration;
use leeway_api::placement::{ClusterResourcePlacement, Placement, PlacementId, ResourcePlacement};
use leeway_api::{keys, progress};
use leeway_controller::server::cache::{Cache, Scope};
use leeway_controller::server::{Api, Endpoint, Error, Resource};
use leeway_engine::controls;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::Instant;

use crate::access::{self, HubArgs};

/// How often a watched copy is looked at. That makes no request.
pub const TICK: Duration = Duration::from_millis(100);
/// Longer than a standby takes to lead.
const ANSWER_WITHIN: Duration = Duration::from_secs(30);
/// The hub's status writes change the placement too, and each makes a conditional write start again.
pub const ATTEMPTS: usize = 20;

#[derive(clap::Args)]
pub struct TargetArgs {
    /// A ClusterResourcePlacement, or with -n a ResourcePlacement
    placement: String,
    /// The ResourcePlacement's namespace
    #[arg(short, long, value_parser = access::namespace)]
    namespace: Option<String>,
    #[command(flatten)]
    hub: HubArgs,
}

pub struct Target {
    pub api: Api,
    pub id: PlacementId,
    resource: Resource,
}

impl TargetArgs {
    pub async fn open(&self) -> Result<Target> {
        let id = parse(&self.placement, self.namespace.as_deref())?;
        let resource = Resource::in_scope_of::<ClusterResourcePlacement, ResourcePlacement>(&id);
        Ok(Target { api: self.hub.read_write().await?, id, resource })
    }
}

/// For `--timeout`. As in kubectl, 0 means never.
pub fn timeout(text: &str) -> Result<Duration> {
    let given =
        if text == "0" { SignedDuration::ZERO } else { text.parse().context("give a duration such as 90s or 10m")? };
    Duration::try_from(given).ok().context("it is negative")
}

/// Takes kubectl's `crp/NAME` and `rp/NAME`, and the `NAMESPACE/NAME` that `leeway status` prints.
pub fn parse(given: &str, namespace: Option<&str>) -> Result<PlacementId> {
    let (prefix, name) = given.split_once('/').map_or((None, given), |(prefix, name)| (Some(prefix), name));
    let namespace = match (prefix, namespace) {
        (None | Some("crp" | "clusterresourceplacement"), None) => None,
        (None | Some("rp" | "resourceplacement"), Some(namespace)) => Some(namespace),
        (Some("rp" | "resourceplacement"), None) => bail!("{given} is in a namespace; give it with -n"),
        (Some(namespace), None) => Some(namespace),
        (Some(_), Some(_)) => bail!("with -n, give a ResourcePlacement's name, and not {given}"),
    };
    let is_allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || matches!(c, '-' | '.');
    if name.is_empty() || !name.chars().all(is_allowed) {
        bail!("{given:?} is not a placement's name");
    }
    Ok(PlacementId { namespace: namespace.map(access::namespace).transpose()?, name: name.to_owned() })
}

impl Target {
    pub fn at<'a>(&'a self, resource: &'a Resource, name: &str) -> Endpoint<'a> {
        self.api.at(resource, self.id.scope(), name)
    }

    pub async fn get(&self) -> Result<Placement> {
        let hint = if self.id.namespace.is_none() { "; for a ResourcePlacement, give -n" } else { "" };
        let found = self.at(&self.resource, &self.id.name).get().await?;
        Ok(found.ok_or_else(|| anyhow!("there is no {} {}{hint}", self.id.kind(), self.id))?.parse()?)
    }

    pub fn watch_all<T: DeserializeOwned + Send + Sync + 'static>(&self, resource: Resource) -> Cache<T> {
        Cache::start(&self.api, Scope::within(resource, self.id.scope()), |raw| raw.parse().map(Some), |_| {})
    }

    pub async fn watch(&self) -> Result<Watched> {
        let scope = Scope::within(self.resource.clone(), self.id.scope()).named(&self.id.name);
        let cache = Cache::start(&self.api, scope, |raw| raw.parse().map(Some), |_| {});
        cache.ready().await.with_context(|| format!("watching {} {}", self.id.kind(), self.id))?;
        Ok(Watched { cache, id: self.id.clone() })
    }

    /// Merges in the annotations that `edit` makes of the placement, unless that changes meanwhile.
    pub async fn edit_annotations(&self, mut edit: impl FnMut(&Placement) -> Result<Value>) -> Result<()> {
        for _ in 0..ATTEMPTS {
            let placement = self.get().await?;
            let endpoint = self.at(&self.resource, &self.id.name);
            match endpoint.edit_metadata(&placement.metadata, json!({"annotations": edit(&placement)?})).await {
                Ok(_) => return Ok(()),
                Err(Error::Stale) => {}
                Err(Error::Forbidden(why)) => {
                    let instead = "`leeway status` only reads, and so does `leeway rollout status --no-refresh`";
                    bail!("this annotates the placement, so that the hub answers; {instead}. {why}")
                }
                Err(error) => return Err(error.into()),
            }
        }
        bail!("the placement keeps changing; try again")
    }

    /// Merges these annotations in, and asks the hub for a refresh. Returns that refresh's number.
    pub async fn annotate(&self, mut annotations: Value) -> Result<u64> {
        let mut number = 0;
        let with_refresh = |placement: &Placement| {
            let last = controls::refresh(placement).max(progress::refreshed(&placement.status.conditions));
            number = last
                .checked_add(1)
                .with_context(|| format!("take the annotation {} off the placement", keys::REFRESH))?;
            annotations[keys::REFRESH] = number.to_string().into();
            Ok(annotations.clone())
        };
        self.edit_annotations(with_refresh).await?;
        Ok(number)
    }

    /// As [`Self::annotate`]. Returns the placement once the hub has answered, or none if it does not in time.
    pub async fn tell(&self, annotations: Value) -> Result<Option<Arc<Placement>>> {
        let number = self.annotate(annotations).await?;
        let watched = self.watch().await?;
        let deadline = Instant::now() + ANSWER_WITHIN;
        while Instant::now() < deadline {
            if let Some(placement) = watched.get().filter(|it| progress::refreshed(&it.status.conditions) >= number) {
                return Ok(Some(placement));
            }
            tokio::time::sleep(TICK).await;
        }
        Ok(None)
    }
}

pub struct Watched {
    pub cache: Cache<Placement>,
    id: PlacementId,
}

impl Watched {
    pub fn get(&self) -> Option<Arc<Placement>> {
        self.cache.get(self.id.scope(), &self.id.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_placement_is_named_as_kubectl_or_status_names_it() {
        let parsed = |given, namespace| parse(given, namespace).map(|id| id.to_string()).ok();
        assert_eq!([parsed("shop", None), parsed("crp/shop", None)], [Some("shop".into()), Some("shop".into())]);
        for (given, namespace) in [("shop", Some("team")), ("rp/shop", Some("team")), ("team/shop", None)] {
            assert_eq!(parsed(given, namespace).as_deref(), Some("team/shop"));
        }
        for (given, namespace) in [("rp/shop", None), ("crp/shop", Some("team")), ("", None), ("/shop", None)] {
            assert_eq!(parsed(given, namespace), None, "{given}");
        }
    }
}
