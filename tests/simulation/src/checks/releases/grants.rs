//! What each cluster was last allowed to have. Its Works may get that, and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use leeway_api::ObjectId;
use leeway_api::removal::Reason;
use leeway_api::schedule::{ClusterEntry, ClusterState, Schedule};
use leeway_api::strategy::ApplyStrategy;
use leeway_engine::Object;

use crate::catalog::{CLUSTERS, Name, PLACEMENTS};
use crate::checks::evidence::{Content, Evidence, Fitness};
use crate::checks::{Before, Violation, works_on};
use crate::coverage::Reached;
use crate::hub::Hub;

#[derive(Clone, Default)]
pub struct Grants {
    by_cluster: BTreeMap<usize, Grant>,
    withdrawn: BTreeSet<usize>,
    revived_scratch: BTreeSet<usize>,
    /// The clusters that were last changed by a rollback, or by a run that goes back.
    undone: BTreeSet<usize>,
}

#[derive(Clone)]
pub struct Grant {
    pub revision: i64,
    pub content: Content,
    pub strategy: ApplyStrategy,
    is_first: bool,
    /// The earliest revision that the cluster has been given. None if its Works were found.
    pub earliest: Option<i64>,
    pub went_back: bool,
    /// The revision that it had before, if that was the last good one.
    pub from_good: Option<i64>,
    /// What going back must delete on the member.
    pub dropped: Vec<ObjectId>,
    /// How the cluster was doing before.
    pub prior: Prior,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Prior {
    Ready,
    Failed,
    Unknown,
}

/// A change of one cluster's target.
pub struct Move {
    pub cluster: usize,
    pub is_first: bool,
    pub from: Option<i64>,
    pub to: i64,
    pub content: Content,
    pub strategy: ApplyStrategy,
    /// False if the cluster only gets another number for what it has.
    pub changes_works: bool,
}

pub fn is_bolder(strategy: &ApplyStrategy, than: &ApplyStrategy) -> bool {
    strategy.clone().no_bolder_than(than) != *strategy
}

impl Grants {
    pub fn get(&self, cluster: usize) -> Option<&Grant> {
        self.by_cluster.get(&cluster)
    }

    pub fn has_revived_scratch(&self, cluster: usize) -> bool {
        self.revived_scratch.contains(&cluster)
    }

    pub fn was_undone(&self, cluster: usize) -> bool {
        self.undone.contains(&cluster)
    }

    pub fn excuse_removals(&mut self) {
        self.by_cluster.values_mut().for_each(|grant| grant.dropped.clear());
    }

    pub fn moves(&self, seen: Evidence) -> Vec<Move> {
        let move_of = |cluster: usize| {
            let (name, target) = (CLUSTERS[cluster].0, seen.target(cluster)?);
            let entry = seen.caches.shop_schedule().and_then(|schedule| schedule.clusters.get(name));
            let entry = entry.filter(|entry| entry.member_uid == seen.caches.members[&cluster].0.uid);
            let is_empty = works_on(seen.caches, 0, cluster).next().is_none();
            let was_evicted = |entry: &ClusterEntry| {
                is_empty && entry.state == ClusterState::Withdrawing && entry.unpicked_because == Some(Reason::Evicted)
            };
            let earlier = entry.filter(|entry| !was_evicted(entry)).and_then(|entry| entry.target.as_ref());
            let (from, to) = (earlier.and_then(|it| it.revision), target.revision?);
            let strategy_before =
                earlier.map(|it| &it.strategy).or(seen.works(cluster).next().map(|it| &it.view.strategy));
            let writes_more = strategy_before.is_some_and(|before| is_bolder(&target.strategy, before));
            let is_same_render = earlier.is_some_and(|it| it.digest == target.digest);
            if from == Some(to) && is_same_render && !writes_more {
                return None;
            }
            let content = seen.content(to, cluster).expect("a target's revision is kept");
            // What a held namespace or an unconfirmed removal keeps in the Works is no part of the content.
            let is_renamed = earlier.is_none_or(|it| it.since == target.since) && seen.holds(cluster, &content);
            let changes_works = writes_more || !(is_same_render || is_renamed && strategy_before.is_some());
            let (is_first, strategy) = (strategy_before.is_none(), target.strategy.clone());
            Some(Move { cluster, is_first, from, to, content, strategy, changes_works })
        };
        seen.caches.members.keys().copied().filter_map(move_of).collect()
    }

    /// The clusters that have Works, and whose withdrawal begins in this plan.
    pub fn withdrawals(&self, seen: Evidence) -> Vec<usize> {
        let begins = |cluster: &usize| {
            is_withdrawing(seen.schedule, *cluster)
                && !seen.caches.shop_schedule().is_some_and(|earlier| is_withdrawing(earlier, *cluster))
        };
        (0..CLUSTERS.len()).filter(begins).filter(|cluster| seen.works(*cluster).next().is_some()).collect()
    }

    pub fn record(&mut self, seen: Evidence, moves: Vec<Move>, reached: &mut Reached) {
        self.withdrawn = (0..CLUSTERS.len()).filter(|cluster| is_withdrawing(seen.schedule, *cluster)).collect();
        for Move { cluster, from, to, content, strategy, changes_works, is_first } in moves {
            if seen.schedule.rollback.is_some() || seen.schedule.run.as_ref().is_some_and(|run| run.goes_back) {
                self.undone.insert(cluster);
            } else if changes_works {
                self.undone.remove(&cluster);
            }
            let earlier = self.by_cluster.get(&cluster).filter(|_| from.is_some());
            let prior = match earlier {
                Some(earlier) if changes_works => earlier.prior_to_next(seen, cluster, &strategy),
                _ => Prior::Unknown,
            };
            if from > Some(to) && content.has(Name::Scratch) && earlier.is_some_and(|it| !it.content.has(Name::Scratch))
            {
                reached.insert("rollback: brings a volume back");
                self.revived_scratch.insert(cluster);
            } else if from > Some(to)
                && earlier.is_some_and(|it| it.content.has(Name::Scratch) && !content.has(Name::Scratch))
            {
                reached.insert("rollback: drops a volume");
            }
            let dropped = match earlier {
                Some(earlier) if from > Some(to) && prior == Prior::Ready && !earlier.strategy.only_reports() => {
                    earlier.dropped_by(seen, cluster, &content)
                }
                _ => Vec::new(),
            };
            if !dropped.is_empty() {
                reached.insert("rollback: drops an object that is no volume");
            }
            let earliest = if is_first { Some(to) } else { earlier.and_then(|it| it.earliest).min(Some(to)) };
            let from_good = from.filter(|_| seen.caches.shop_schedule().is_some_and(|it| it.last_good == from));
            self.by_cluster.insert(
                cluster,
                Grant {
                    dropped,
                    revision: to,
                    content,
                    strategy,
                    is_first,
                    earliest,
                    went_back: from > Some(to),
                    from_good,
                    prior,
                },
            );
        }
        self.by_cluster.retain(|cluster, _| seen.target(*cluster).is_some_and(|target| target.revision.is_some()));
    }

    /// Follows one write of the hub.
    pub fn works_follow(&self, before: &Before, planned_on: &Hub, hub: &Hub) -> Result<(), Violation> {
        const RULE: &str = "a Work gets only what its cluster was allowed";
        let is_deleted =
            planned_on.placements[0].as_ref().is_none_or(|(_, it)| it.metadata.deletion_timestamp.is_some());
        for (key @ (cluster, name), earlier) in &before.works {
            let has_gone = !earlier.view.is_deleted() && hub.works.get(key).is_none_or(|work| work.view.is_deleted());
            let is_allowed = !has_gone || name != "shop-work" || is_deleted || self.withdrawn.contains(cluster);
            Violation::unless(is_allowed, RULE, || format!("{name} on {} is deleted", CLUSTERS[*cluster].0))?;
        }
        for (key @ (cluster, name), work) in hub.works.iter().filter(|((_, name), _)| name.starts_with(PLACEMENTS[0])) {
            let earlier = before.works.get(key);
            if earlier.is_some_and(|earlier| earlier.written_at == work.written_at) {
                continue;
            }
            let grant = self.get(*cluster);
            let is_allowed = |object: &&Object| {
                grant.is_some_and(|grant| grant.content.objects.contains(object))
                    || works_on(planned_on, 0, *cluster).any(|(_, had)| had.view.objects.contains(object))
            };
            if let Some(object) = work.view.objects.iter().find(|object| !is_allowed(object)) {
                return Err(Violation::new(RULE, format!("{name} on {} gets {}", CLUSTERS[*cluster].0, object.text())));
            }
            let mut bounds = grant.map(|it| &it.strategy).into_iter().chain(earlier.map(|it| &it.view.strategy));
            let is_bounded = bounds.any(|bound| !is_bolder(&work.view.strategy, bound));
            Violation::unless(is_bounded, RULE, || {
                format!("{name} on {} gets a bolder strategy", CLUSTERS[*cluster].0)
            })?;
        }
        Ok(())
    }
}

impl Grant {
    /// Leaves out what the hub has lost since, which goes by the reason for that, and what was adopted.
    fn dropped_by(&self, seen: Evidence, cluster: usize, next: &Content) -> Vec<ObjectId> {
        let is_dropped = |name: &Name| {
            next.is_whole && self.content.has(*name) && !next.has(*name) && seen.caches.objects.contains_key(&name.id())
        };
        let is_adopted = |id: &ObjectId| {
            let live = seen.members[cluster].cluster.objects.get(id);
            live.is_some_and(|live| live.tree["metadata"]["annotations"][leeway_api::keys::ORIGIN] != "created")
        };
        let dropped = [Name::Web, Name::Settings, Name::Other].into_iter().filter(is_dropped).map(Name::id);
        dropped.filter(|id| !is_adopted(id)).collect()
    }

    fn prior_to_next(&self, seen: Evidence, cluster: usize, next: &ApplyStrategy) -> Prior {
        if seen.members[cluster].has_lied || next.only_reports() || !seen.holds_only(cluster, &self.content) {
            return Prior::Unknown;
        }
        // A cluster that one bad revision broke counts against the next as well.
        let is_good = seen.caches.shop_schedule().is_some_and(|schedule| schedule.last_good == Some(self.revision));
        let was_broken_before = self.prior == Prior::Failed || self.is_first || is_good;
        match seen.fitness(cluster, &self.content) {
            Fitness::Ready { .. } => Prior::Ready,
            _ if seen.has_failed(cluster) && was_broken_before => Prior::Failed,
            _ => Prior::Unknown,
        }
    }
}

fn is_withdrawing(schedule: &Schedule, cluster: usize) -> bool {
    schedule.clusters.get(CLUSTERS[cluster].0).is_some_and(|entry| entry.state == ClusterState::Withdrawing)
}
