//! Calls the policies about an object on a member, and writes nothing.

use leeway_api::strategy::Comparison;
use leeway_api::{ObjectId, keys};
use leeway_engine::judge::{Case, DryRun, Judge, Judgement, Tolerated, explain};
use leeway_engine::policy::PolicyError;
use leeway_engine::removal::{self, Leaving, Observed, Situation, Step};
use leeway_sandbox::HookName;
use leeway_sandbox::answer::Removal;
use tokio::sync::Semaphore;

use crate::server::{Api, Error, Resource};

/// How often an object is read again when it keeps changing between the read and the write.
pub const ATTEMPTS: usize = 5;

#[derive(Debug, thiserror::Error)]
pub enum ApplyError {
    #[error(transparent)]
    Server(#[from] Error),
    #[error(transparent)]
    Policy(#[from] PolicyError),
}

/// A call that waits for the sandbox holds a thread. Were a slow policy to take them all, the lease would lapse.
pub async fn call_policies<T>(call: impl FnOnce() -> T) -> T {
    static THREADS: Semaphore = Semaphore::const_new(32);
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
) -> Result<(Judgement, Option<DryRun>), ApplyError> {
    let dry_run = dry_run(api, resource, judge, case, tolerated).await?;
    Ok((call_policies(|| judge.judge(case, tolerated, dry_run.as_ref(), None)).await?, dry_run))
}

/// None if the comparison needs none.
pub async fn dry_run(
    api: &Api,
    resource: &Resource,
    judge: Judge<'_>,
    case: Case<'_>,
    tolerated: &Tolerated,
) -> Result<Option<DryRun>, Error> {
    let Some(live) = case.live.filter(|_| judge.strategy.comparison_option == Comparison::PartialComparison) else {
        return Ok(None);
    };
    let id = &case.wanted.id;
    let endpoint = api.at(resource, &id.namespace, &id.name).managed_by(keys::fleet::FIELD_MANAGER);
    match endpoint.dry_run(tolerated.desired(case)).await {
        // If the object has changed since it was read, so has the ground for comparing the two.
        Ok(predicted) if live["metadata"]["resourceVersion"] != predicted.resource_version() => Err(Error::Stale),
        Ok(predicted) => Ok(Some(DryRun::Object(predicted.to_value(resource)?))),
        Err(Error::Invalid(_) | Error::Immutable(_) | Error::Forbidden(_)) => Ok(Some(DryRun::Refused)),
        Err(error) => Err(error),
    }
}

/// The engine's plan, with the `remove` hook asked unless every object is held.
pub async fn plan_removal(
    judge: Judge<'_>,
    held_because: Option<&str>,
    leaving: &[Leaving],
    leaving_elsewhere: &[ObjectId],
    wanted: &[&ObjectId],
    observed: &Observed,
) -> Vec<Step> {
    call_policies(|| {
        let policies = |object: &Leaving, rule| {
            if let Some(why) = held_because {
                return Ok((Removal::Hold, why.to_owned()));
            }
            let answer = judge.remove(&object.live, object.ownership.created, object.request.reason, rule);
            let reply = answer.map_err(|error| error.to_string())?;
            Ok((reply.verdict, explain(&reply.remarks, HookName::Remove)))
        };
        removal::plan(&Situation { leaving, leaving_elsewhere, wanted, observed, policies: &policies })
    })
    .await
}
