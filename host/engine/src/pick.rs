//! Which clusters a placement picks, and why it leaves the others.

mod filter;
mod score;
mod spread;
#[cfg(test)]
mod tests;
mod verdict;

pub use filter::{Filter, tolerates};
use leeway_api::cluster::MemberCluster;
use leeway_api::placement::{PlacementPolicy, PlacementType};
use leeway_api::removal::Reason;
use leeway_api::schedule::Score;
use spread::Spread;
pub use verdict::{Rejection, Verdict, why_picked};

use crate::Cluster;

pub struct Candidate<'a> {
    pub cluster: &'a Cluster,
    pub member: &'a MemberCluster,
    pub tenure: Tenure,
    /// What keeps it out, whatever the policy says.
    pub bar: Option<Rejection>,
    /// Whether it is known to lack a ResourcePlacement's namespace.
    pub lacks_namespace: bool,
    /// The policy that it was last picked by, if that has just been edited.
    pub earlier: Option<&'a PlacementPolicy>,
    /// What it scored when it was picked.
    pub score: Option<Score>,
}

/// What a cluster has to show in order to be picked, from the most to the least.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum Tenure {
    /// It must meet the affinity and have the namespace, and its taints must be tolerated.
    New,
    /// It has Works of the placement, but there is no record that it was picked. So it must qualify as a new one does.
    Unrecorded,
    /// It was picked under other [`criteria`], and must meet today's affinity or names.
    Holding,
    /// It was picked under today's, then lost its place, and still has its Works.
    Leaving,
    /// It is picked under today's, and has been given nothing yet.
    Scheduled,
    /// It is picked under today's.
    Bound,
}

impl Tenure {
    /// Affinity is ignored during execution, so such a cluster qualifies whatever its labels and properties are.
    fn is_settled(self) -> bool {
        self >= Self::Leaving
    }
}

impl<'a> Candidate<'a> {
    pub fn new(cluster: &'a Cluster, member: &'a MemberCluster, tenure: Tenure) -> Self {
        Self { cluster, member, tenure, bar: None, lacks_namespace: false, earlier: None, score: None }
    }

    /// Whether it may be picked, if there is room and nothing bars it. `filter` is the policy's.
    pub fn qualifies(&self, policy: &PlacementPolicy, filter: &Filter) -> Result<(), Rejection> {
        if self.tenure.is_settled() {
            return Ok(());
        }
        filter.check_again(self.cluster, self.member, self.earlier)?;
        if self.tenure == Tenure::Holding || policy.placement_type == PlacementType::PickFixed {
            return Ok(());
        }
        if let Some(taint) = self.member.spec.taints.iter().find(|taint| !tolerates(policy, taint)) {
            return Err(Rejection::Taint(taint.key.clone()));
        }
        if self.lacks_namespace && self.tenure == Tenure::New { Err(Rejection::Namespace) } else { Ok(()) }
    }
}

/// How many clusters a placement has, and how many it asks for.
#[derive(Clone, Debug, PartialEq)]
pub struct Picked {
    /// Indexes of candidates, ascending.
    pub clusters: Vec<usize>,
    pub wanted: usize,
}

impl Picked {
    pub fn of(policy: &PlacementPolicy, verdicts: &[Verdict]) -> Self {
        let clusters: Vec<usize> = (0..verdicts.len()).filter(|index| verdicts[*index].is_ok()).collect();
        Self { wanted: wanted(policy).unwrap_or(clusters.len()), clusters }
    }
}

/// How many clusters the policy asks for. None for `PickAll`.
pub fn wanted(policy: &PlacementPolicy) -> Option<usize> {
    match policy.placement_type {
        PlacementType::PickAll => None,
        PlacementType::PickFixed => Some(policy.cluster_names.iter().collect::<std::collections::BTreeSet<_>>().len()),
        PlacementType::PickN => Some(policy.number_of_clusters.and_then(|number| number.try_into().ok()).unwrap_or(0)),
    }
}

/// Names the part of a policy whose edit has picked clusters judged again.
pub fn criteria(policy: &PlacementPolicy) -> String {
    match policy.topology_spread_constraints.as_slice() {
        [] => leeway_api::short_hash_of(&(&policy.affinity, &policy.cluster_names)),
        spread => leeway_api::short_hash_of(&(&policy.affinity, spread)),
    }
}

/// A verdict for each candidate. The same inputs give the same verdicts, so a restart moves nothing.
pub fn pick(policy: &PlacementPolicy, candidates: &[Candidate]) -> Vec<Verdict> {
    let filter = Filter::of(policy);
    let qualify = |candidate: &Candidate| {
        candidate.qualifies(policy, &filter)?;
        candidate.bar.clone().map_or(Ok(None), Err)
    };
    let mut verdicts: Vec<Verdict> = candidates.iter().map(qualify).collect();
    if let (PlacementType::PickN, Some(wanted)) = (policy.placement_type, wanted(policy)) {
        let (indexes, qualified): (Vec<usize>, Vec<&Candidate>) =
            candidates.iter().enumerate().filter(|(index, _)| verdicts[*index].is_ok()).unzip();
        for (index, verdict) in indexes.into_iter().zip(rank(policy, &qualified, wanted)) {
            verdicts[index] = verdict;
        }
    }
    verdicts
}

/// Picks the best of the qualified, one at a time, since each pick changes the spread.
fn rank(policy: &PlacementPolicy, qualified: &[&Candidate], wanted: usize) -> Vec<Verdict> {
    let recorded = |index: usize| qualified[index].score.filter(|_| qualified[index].tenure.is_settled());
    let mut affinity = score::of_each(policy, qualified);
    for (index, score) in affinity.iter_mut().enumerate() {
        // A placement uses up the very resources that it was drawn to, so a picked cluster keeps the score that it had.
        *score = recorded(index).map_or(*score, |recorded| recorded.affinity);
    }
    let seniority = |index: usize| Some(qualified[index].tenure).filter(|tenure| tenure.is_settled());
    // The best is last. As in KubeFleet, the greatest name wins a tie.
    let mut waiting: Vec<usize> = (0..qualified.len()).collect();
    waiting.sort_by_key(|&it| (seniority(it), affinity[it], qualified[it].tenure, &qualified[it].cluster.name));

    let mut spread = Spread::new(policy, qualified);
    let mut verdicts: Vec<Verdict> = vec![Err(Rejection::Outranked); qualified.len()];
    for room in (1..=wanted).rev() {
        let Some(first) = waiting.last().map(|index| seniority(*index)) else { break };
        let start = waiting.partition_point(|index| seniority(*index) < first);
        let has_room_for_all = first.is_some() && waiting.len() - start <= room;
        let position = if has_room_for_all || spread.is_empty() {
            Some(waiting.len() - 1)
        } else {
            let allowed = (start..waiting.len()).filter(|at| first.is_some() || spread.check(waiting[*at]).is_ok());
            allowed.max_by_key(|at| spread.rank(waiting[*at]))
        };
        let Some(position) = position else {
            for index in waiting {
                verdicts[index] = spread.check(index).map(|()| None);
            }
            break;
        };
        let index = waiting.remove(position);
        let score = Score { affinity: affinity[index], spread: spread.rank(index).score };
        verdicts[index] = Ok(Some(recorded(index).unwrap_or(score)));
        spread.add(index);
    }
    verdicts
}

/// Why a cluster that was picked under the `earlier` policy is not picked under today's.
pub fn why_unpicked(earlier: &PlacementPolicy, policy: &PlacementPolicy, cluster: &Cluster) -> Reason {
    if earlier == policy {
        // Nobody edited the placement. A member came back after another had taken its place.
        Reason::Unrequested
    } else if Filter::of(earlier).fits_labels(cluster) {
        Reason::PlacementEdited
    } else {
        Reason::Relabelled
    }
}
