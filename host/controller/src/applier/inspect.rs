//! Judges an object on a member, and writes nothing. The applier acts on this, and `leeway diff` prints it.

use k8s_openapi::api::core::v1::ConfigMap;
use leeway_api::cluster::{MemberCluster, membership};
use leeway_api::strategy::Comparison;
use leeway_api::work::AppliedWork;
use leeway_api::{ObjectId, keys};
use leeway_engine::judge::{Case, DryRun, Judge, Judgement, Tolerated, Wanted, explain, now};
use leeway_engine::ownership::Ownership;
use leeway_engine::policy::PolicyError;
use leeway_engine::removal::{self, Leaving, Observed, Situation, Step};
use leeway_sandbox::HookName;
use serde_json::Value;
use tokio::sync::Semaphore;

use super::reader::Reader;
use crate::server::{Api, Catalog, Error, Raw, Resource};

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
            Err(Error::Invalid(_) | Error::Immutable(_) | Error::Forbidden(_)) => DryRun::Refused,
            Err(error) => return Err(error.into()),
        });
    }
    Ok((call_policies(|| judge.judge(case, tolerated, dry_run.as_ref(), None)).await?, dry_run))
}

/// The engine's plan, with the `remove` hook asked.
pub async fn plan_removal(
    judge: Judge<'_>,
    leaving: &[Leaving],
    leaving_elsewhere: &[ObjectId],
    wanted: &[&ObjectId],
    observed: &Observed,
) -> Vec<Step> {
    call_policies(|| {
        let policies = |object: &Leaving, rule| {
            let answer = judge.remove(&object.live, object.ownership.created, object.request.reason, rule);
            let (verdict, remarks) = answer.map_err(|error| error.to_string())?;
            Ok((verdict, explain(&remarks, HookName::Remove)))
        };
        removal::plan(&Situation { leaving, leaving_elsewhere, wanted, observed, policies: &policies })
    })
    .await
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

    /// The member's record of its hub, if it has one that may be read.
    pub async fn membership(&self) -> Option<ConfigMap> {
        let config_maps = Resource::of::<ConfigMap>();
        self.api.at(&config_maps, membership::NAMESPACE, membership::NAME).get().await.ok()??.parse().ok()
    }

    /// Whether the cluster is a hub that has a member of this name.
    pub async fn is_hub_of(&self, member: &str) -> bool {
        self.api.at(&Resource::of::<MemberCluster>(), "", member).get().await.is_ok_and(|found| found.is_some())
    }

    /// What each Work may own on the member, by the Work's name.
    pub async fn placed(&self) -> Result<Vec<(String, Vec<ObjectId>)>, Error> {
        let listed = match self.api.at(&Resource::of::<AppliedWork>(), "", "").list().await {
            Err(Error::NotFound(_)) => Vec::new(),
            listed => listed?,
        };
        let read = |raw: &Raw| {
            let entries = raw.parse::<AppliedWork>()?.status.unwrap_or_default().applied_resources;
            Ok((raw.name().to_owned(), entries.iter().map(|entry| entry.identifier.id()).collect()))
        };
        listed.iter().map(read).collect()
    }

    /// The whole plan for objects that a placement no longer wants. `examine` passes over those that are not its own.
    pub async fn plan_removal(
        &self,
        judge: Judge<'_>,
        unwanted: &[ObjectId],
        wanted: &[&ObjectId],
        examine: &dyn Fn(&ObjectId, Value) -> Option<Leaving>,
    ) -> Result<Vec<Step>, Error> {
        let reader = Reader { api: &self.api, catalog: &self.catalog };
        let mut leaving = Vec::new();
        for (id, found) in unwanted.iter().zip(reader.objects(unwanted).await) {
            leaving.extend(found?.and_then(|(_, live)| examine(id, live)));
        }
        let mut observed = reader.observe(&leaving).await?;
        for container in leaving.iter().filter(|object| object.id.kind.is_container()) {
            observed.contents.insert(container.id.clone(), reader.contents(container).await?);
        }
        Ok(plan_removal(judge, &leaving, &[], wanted, &observed).await)
    }

    pub async fn judge(
        &self,
        judge: Judge<'_>,
        wanted: &Wanted,
        ownership: &dyn Fn(&Value) -> Ownership,
    ) -> Result<Judgement, Trouble> {
        let mut attempts = 1..super::object::ATTEMPTS;
        loop {
            match self.attempt(judge, wanted, ownership).await {
                Err(Trouble::Server(Error::Stale)) if attempts.next().is_some() => {}
                result => return result,
            }
        }
    }

    async fn attempt(
        &self,
        by: Judge<'_>,
        wanted: &Wanted,
        ownership: &dyn Fn(&Value) -> Ownership,
    ) -> Result<Judgement, Trouble> {
        let (id, api_version) = (&wanted.id, wanted.manifest["apiVersion"].as_str().unwrap_or_default());
        let absent = Case { wanted, live: None, ownership: &Ownership::default(), completed: false };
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
        let case = Case { live: Some(&live), ownership: &ownership(&live), ..absent };
        let tolerated = by.tolerate(case, &related, now())?;
        Ok(judge(&self.api, &served.resource, by, case, &tolerated).await?.0)
    }
}
