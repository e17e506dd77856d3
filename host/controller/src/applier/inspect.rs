//! Judges an object on a member, and writes nothing. The applier acts on this, and `leeway diff` prints it.

use leeway_api::keys;
use leeway_api::strategy::Comparison;
use leeway_engine::judge::{Case, DryRun, Judge, Judgement, Tolerated, Wanted, now};
use leeway_engine::ownership::Standing;
use leeway_engine::policy::PolicyError;
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::server::{Api, Catalog, Error, Resource};

#[derive(Debug, thiserror::Error)]
pub enum Trouble {
    #[error(transparent)]
    Server(#[from] Error),
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

/// A call that waits for the sandbox holds a thread. Were a slow policy to take them all, the lease would lapse.
pub async fn call_policies<T>(call: impl FnOnce() -> T) -> T {
    static THREADS: Semaphore = Semaphore::const_new(64);
    let _thread = THREADS.acquire().await;
    tokio::task::block_in_place(call)
}

/// Asks the member for a dry run if the comparison needs one, and then runs `drift` and `takeover`.
pub async fn judge(
    api: &Api,
    resource: &Resource,
    judge: Judge<'_>,
    case: Case<'_>,
    tolerated: &Tolerated,
) -> Result<(Judgement, Option<DryRun>), Trouble> {
    let mut dry_run = None;
    if case.live.is_some() && judge.strategy.comparison_option == Comparison::PartialComparison {
        let endpoint =
            api.at(resource, &case.wanted.id.namespace, &case.wanted.id.name).managed_by(keys::fleet::FIELD_MANAGER);
        dry_run = Some(match endpoint.dry_run(tolerated.desired(case)).await {
            // If the object has changed since it was read, so has the ground for comparing the two.
            Ok(predicted)
                if case
                    .live
                    .is_some_and(|live| live["metadata"]["resourceVersion"] != predicted.resource_version()) =>
            {
                return Err(Error::Stale.into());
            }
            Ok(predicted) => DryRun::Object(predicted.to_value(resource)?),
            Err(Error::Invalid(_) | Error::Forbidden(_)) => DryRun::Refused,
            Err(error) => return Err(error.into()),
        });
    }
    Ok((call_policies(|| judge.judge(case, tolerated, dry_run.as_ref(), None)).await?, dry_run))
}

/// Reads a member directly, where the applier has watches.
pub struct Inspector {
    api: Api,
    catalog: Catalog,
}

impl Inspector {
    pub fn new(api: Api) -> Self {
        Self { catalog: Catalog::new(api.clone()), api }
    }

    /// Fails once for a member that is out of reach, where each object would fail after its own deadline.
    pub async fn check(&self) -> Result<(), Error> {
        self.catalog.find("v1", "Namespace").await.map(drop)
    }

    pub async fn judge(
        &self,
        judge: Judge<'_>,
        wanted: &Wanted,
        standing: &dyn Fn(&Value) -> Standing,
    ) -> Result<Judgement, Trouble> {
        let mut attempts = 1..super::object::ATTEMPTS;
        loop {
            match self.attempt(judge, wanted, standing).await {
                Err(Trouble::Server(Error::Stale)) if attempts.next().is_some() => {}
                result => return result,
            }
        }
    }

    async fn attempt(
        &self,
        by: Judge<'_>,
        wanted: &Wanted,
        standing: &dyn Fn(&Value) -> Standing,
    ) -> Result<Judgement, Trouble> {
        let (id, api_version) = (&wanted.id, wanted.manifest["apiVersion"].as_str().unwrap_or_default());
        let absent = Case { wanted, live: None, standing: &Standing::default(), completed: false };
        // A kind that the member lacks may be one whose CRD comes with the object.
        let served = self.catalog.find(api_version, &id.kind.name).await?;
        let found = match &served {
            Some(served) => self.api.at(&served.resource, &id.namespace, &id.name).get().await?,
            None => None,
        };
        let (Some(served), Some(found)) = (served, found) else {
            return Ok(by.judge(absent, &Tolerated::default(), None, None)?);
        };

        let mut related = Vec::new();
        for kind in by.related_kinds(&id.kind) {
            let Some(served) = self.catalog.find(&kind.api_version, &kind.kind).await? else { continue };
            if served.namespaced && id.namespace.is_empty() {
                continue;
            }
            let namespace = if served.namespaced { id.namespace.as_str() } else { "" };
            for raw in self.api.at(&served.resource, namespace, "").list().await? {
                related.push(raw.to_value(&served.resource)?);
            }
        }
        let live = found.to_value(&served.resource)?;
        let case = Case { live: Some(&live), standing: &standing(&live), ..absent };
        let tolerated = by.tolerate(case, &related, now())?;
        Ok(judge(&self.api, &served.resource, by, case, &tolerated).await?.0)
    }
}
