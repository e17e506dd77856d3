//! A cluster that is picked during a rollout starts at the last good revision, and then waits its turn like any other.

use std::collections::HashSet;
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::schedule::ClusterState;
use leeway_api::selector::ClusterSelector;

use crate::plan::NeedsReads;
use crate::plan::assess::{Blocked, ClusterPlan, Next, Rollout};
use crate::plan::output::Output;
use crate::plan::reads::all;
use crate::removal::Reason;
use crate::revision::Revision;
use crate::{Cluster, Object, label_selector_fits};

const WAITS: &str = "the cluster is new, and waits for the rollout to succeed on the others";

pub fn redirect(rollout: &Rollout, clusters: &mut [ClusterPlan]) -> Result<(), NeedsReads> {
    let last_good = rollout.schedule.last_good;
    let holders = holders(clusters);
    all(clusters.iter_mut().filter(|cluster| is_newcomer(cluster)).map(|cluster| {
        let next = last_good.map(|number| towards(rollout, cluster, number, &holders)).transpose()?.flatten();
        cluster.next = next.unwrap_or_else(|| Next::Blocked(Blocked::ByStrategy(WAITS.into())));
        Ok(())
    }))?;
    Ok(())
}

pub fn is_newcomer(cluster: &ClusterPlan) -> bool {
    cluster.entry.target.is_none() && matches!(cluster.next, Next::Move(_))
}

pub fn holders(clusters: &[ClusterPlan]) -> Vec<Arc<Cluster>> {
    let holders = clusters.iter().filter(|cluster| cluster.entry.state == ClusterState::Bound);
    holders.map(|cluster| cluster.view.member.cluster.clone()).collect()
}

/// None if the revision is lost, or does not suit the cluster.
pub fn towards(
    rollout: &Rollout,
    cluster: &ClusterPlan,
    number: i64,
    holders: &[Arc<Cluster>],
) -> Result<Option<Next>, NeedsReads> {
    let (Some(revision), Some(latest)) = (rollout.revision(number)?, &cluster.wanted) else { return Ok(None) };
    let Ok(output) = Output::of(rollout, cluster.view, revision, &rollout.goal.strategy)? else { return Ok(None) };
    let suits = !gives_more(rollout, &output, latest)
        && !lacks_own_settings(&cluster.view.member.cluster, holders, revision, &latest.revision);
    Ok(suits.then(|| rollout.next_towards(cluster, number, output.into())))
}

/// Whether the older output has an object that someone has since kept from this cluster. One that was deleted on the
/// hub was meant for every picked cluster, and the older workloads may need it.
fn gives_more(rollout: &Rollout, older: &Output, latest: &Output) -> bool {
    let wanted: HashSet<&ObjectId> = latest.objects().map(Object::id).collect();
    let was_deleted = |id: &ObjectId| rollout.departures.get(id).is_some_and(|it| it.reason == Some(Reason::Deleted));
    older.objects().map(Object::id).any(|id| !wanted.contains(id) && !was_deleted(id))
}

/// Whether an override or a policy has changed that is aimed at this cluster and at none that has the placement. It is
/// then no part of what is being rolled out, but how this cluster is meant to be set up.
fn lacks_own_settings(cluster: &Cluster, holders: &[Arc<Cluster>], older: &Revision, latest: &Revision) -> bool {
    let is_its_own = |fits: &dyn Fn(&Cluster) -> bool| fits(cluster) && !holders.iter().any(|holder| fits(holder));
    let overrides = latest.overrides.iter().filter(|given| !older.overrides.contains(given));
    let mut selectors = overrides.flat_map(|given| given.cluster_selectors.iter().flatten());
    let mut policies = latest.policies.iter().filter(|policy| !older.policies.contains(policy));
    selectors.any(|selector| is_its_own(&|cluster| fits(selector, cluster)))
        || policies.any(|policy| is_its_own(&|cluster| policy.version.matches_cluster(cluster)))
}

fn fits(selector: &ClusterSelector, cluster: &Cluster) -> bool {
    let terms = &selector.cluster_selector_terms;
    let mut labels = terms.iter().filter_map(|term| term.label_selector.as_ref());
    terms.is_empty() || labels.any(|labels| label_selector_fits(labels, &cluster.labels))
}
