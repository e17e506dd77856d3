//! One pass over one placement: select, pick, render, plan each cluster, write what the rollout admits, and report.

mod cluster_status;
mod deletion;
mod health;
mod inherited;
mod intent;
mod plan;
mod reasons;
mod removals;
mod rename;
mod renders;
mod requests;
mod status;
mod trim;
mod write;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use leeway_api::placement::{Placement, PlacementId, PlacementPolicy};
use leeway_api::selector::ResourceSelector;
use leeway_api::{condition, keys};
use leeway_engine::pick::{self, Candidate};
use leeway_engine::policy::Chain;
use leeway_engine::{Object, rollout, validate};
use serde::{Deserialize, Serialize};
use tokio::task::block_in_place;
use tokio::time::Instant;

use super::Hub;
use super::members::Member;
use super::sources::Unselected;
use crate::server::Error;
use crate::telemetry::metrics::METRICS;
use crate::work::WorkView;
use plan::{Plan, Step};

pub const WORKERS: usize = 4;
/// Clusters whose Works are written at once.
const AT_ONCE: usize = 8;
/// For what no watch reports: a kind that starts to answer again, or a heartbeat that has grown old.
const LOOK_AGAIN: Duration = Duration::from_secs(10);

/// What is remembered of a placement between passes. Losing it costs time, and nothing else.
#[derive(Default)]
pub struct Memory {
    renders: renders::Renders,
    reasons: reasons::Confirmed,
    inherited: inherited::Comparisons,
    intent: intent::Evidence,
    /// By the Work's UID.
    written: HashMap<String, LastWrite>,
}

/// Of a Work's spec, by the hub.
#[derive(Clone, Copy)]
struct LastWrite {
    generation: Option<i64>,
    /// None if it was before this process.
    at: Option<Instant>,
}

impl Memory {
    /// A stock hub's Work has no record of it, and is taken as it is found.
    fn last_write(&self, work: &WorkView) -> LastWrite {
        self.written.get(work.uid()).copied().unwrap_or_else(|| {
            let found = work.metadata.generation;
            // A restored Work starts counting again.
            LastWrite { generation: work.recorded(keys::WRITTEN_GENERATION).or(found).min(found), at: None }
        })
    }
}

/// What a Work was placed by. Set against the placement as it is now, it tells an edit from a changed label.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
struct PlacedBy {
    uid: Option<String>,
    selectors: Vec<ResourceSelector>,
    policy: PlacementPolicy,
}

/// What all clusters share during a pass.
struct Pass<'a> {
    hub: &'a Hub,
    placement: &'a Placement,
    id: &'a PlacementId,
    chain: &'a Chain,
    placed_by: PlacedBy,
    /// `placed_by`, as Works carry it.
    placed_by_json: String,
}

/// A member, and the Works that the placement has for it.
#[derive(Clone, Copy)]
struct Site<'a> {
    member: &'a Member,
    works: &'a [Arc<WorkView>],
}

pub async fn reconcile(hub: Arc<Hub>, id: PlacementId) -> Result<(), Error> {
    if !hub.is_current() {
        return Ok(());
    }
    let memory = hub.memories.lock().remove(&id);
    // A placement that is merely absent, as on a hub that is being restored, removes nothing.
    let Some(placement) = hub.placements_like(&id).get(id.namespace.as_deref().unwrap_or_default(), &id.name) else {
        hub.policies.tally_shadows(&id, BTreeMap::new());
        hub.warnings.publish(&hub.waker, &id, None);
        METRICS.placement_reconciles.remove(&[("placement", id.to_string())]);
        METRICS.placement_renders.remove(&[("placement", id.to_string())]);
        return Ok(());
    };
    let mut memory = memory.unwrap_or_default();
    let result = async {
        let Some(chain) = hub.policies.chain(&id) else { return Ok(()) };
        METRICS.placement_reconciles.get_or_create(&[("placement", id.to_string())]).inc();
        let spec = &placement.spec;
        let placed_by = PlacedBy {
            uid: placement.metadata.uid.clone(),
            selectors: spec.resource_selectors.clone(),
            policy: spec.policy(),
        };
        let placed_by_json = serde_json::json!(placed_by).to_string();
        Pass { hub: &hub, placement: &placement, id: &id, chain: &chain, placed_by, placed_by_json }
            .run(&mut memory)
            .await
    };
    let result = result.await;
    hub.memories.lock().insert(id, memory);
    result
}

impl Pass<'_> {
    async fn run(&self, memory: &mut Memory) -> Result<(), Error> {
        let (members, works) = (self.hub.members.all(), self.hub.works.of(self.id));
        let admits = pick::admission(&self.placed_by.policy);
        let concerned = members.iter().filter(|member| admits(&member.cluster) || works.contains_key(member.name()));
        // A member that is leaving keeps what it has, and its Works go with its namespace.
        let staying = concerned.filter(|member| !member.is_leaving());
        let sites: Vec<Site> =
            staying.map(|member| Site { member, works: works.get(member.name()).map_or(&[], Vec::as_slice) }).collect();
        if self.placement.metadata.deletion_timestamp.is_some() {
            return self.see_out(&sites, memory).await;
        }
        let written =
            self.endpoint().set_finalizer(&self.placement.metadata, keys::fleet::PLACEMENT_FINALIZER, true).await?;
        written.iter().for_each(|raw| self.hub.placements_like(self.id).observe(raw));

        self.prepare_for_deletion(&mut memory.intent).await?;

        let overrides = self.hub.all_overrides();
        let selection = match validate::placement(self.placement) {
            Ok(()) => {
                let overrides: Vec<_> = overrides.iter().map(Arc::as_ref).collect();
                self.hub.sources.select(self.id, &self.placed_by.selectors, &overrides).await
            }
            Err(problem) => return self.report_unscheduled(Some("InvalidPlacement"), &problem).await,
        };
        let selection = match selection {
            Ok(selection) => selection,
            Err(Unselected::Invalid(problem)) => {
                return self.report_unscheduled(Some("InvalidResourceSelectors"), &problem).await;
            }
            Err(Unselected::Pending(problem)) => return self.report_unscheduled(None, &problem).await,
        };
        let picked = self.pick(&sites);
        let chosen: Vec<&Member> = picked.clusters.iter().map(|index| sites[*index].member).collect();
        if block_in_place(|| memory.renders.update(self, &selection, &overrides, &chosen))
            || memory.reasons.is_of_another(self.placement)
        {
            memory.reasons = reasons::Confirmed::new(self.placement);
        }
        memory.reasons.forget_doubts();
        memory.inherited.start_pass();
        self.hub.warnings.publish(&self.hub.waker, self.id, Some(memory.renders.summary(self, &selection, &picked)));

        let (mut plans, unreadable) = (Vec::<Plan>::new(), self.unreadable_override(memory));
        for (index, site) in sites.iter().enumerate() {
            match picked.clusters.binary_search(&index) {
                Ok(_) => plans.push(self.plan_delivery(*site, unreadable.as_ref(), memory).await),
                Err(_) if site.works.is_empty() => {}
                Err(_) => plans.push(self.plan_withdrawal(*site, memory)),
            }
        }
        self.guard_withdrawals(&mut plans);
        let rolling = self.placement.spec.strategy().rolling_update.unwrap_or_default();
        let standings: Vec<_> = plans.iter().map(Plan::standing).collect();
        for (plan, admitted) in plans.iter_mut().zip(rollout::admit(&standings, picked.target, &rolling)) {
            if !admitted && plan.change() != rollout::Change::None {
                plan.step = Step::Wait;
            }
        }
        let failure = self.carry_out(&mut plans, memory).await;
        let works_now = self.hub.works.of(self.id);
        memory.written =
            works_now.values().flatten().map(|work| (work.uid().to_owned(), memory.last_write(work))).collect();
        self.hub.policies.tally_shadows(self.id, memory.renders.tallies(&plans));
        self.report(&selection, &picked, &plans, &memory.renders, &works_now).await?;
        failure.map_or(Ok(()), Err)
    }

    fn pick(&self, sites: &[Site]) -> pick::Picked {
        let policy = &self.placed_by.policy;
        let earlier: Vec<Option<PlacedBy>> = sites.iter().map(|site| self.placed_earlier_by(*site)).collect();
        // A cluster whose only Work was deleted by hand is still picked, whatever its labels and taints are by now.
        let generation = self.placement.metadata.generation;
        let on_record = self.placement.status.placement_statuses.iter().filter(|cluster| {
            let scheduled = condition::find(&cluster.conditions, "Scheduled");
            scheduled.is_some_and(|it| it.status == "True" && it.observed_generation == generation)
        });
        let on_record: HashSet<&str> = on_record.map(|cluster| cluster.cluster_name.as_str()).collect();
        let candidates: Vec<Candidate> = (sites.iter().zip(&earlier))
            .map(|(site, earlier)| Candidate {
                cluster: &site.member.cluster,
                taints: &site.member.object.spec.taints,
                eligible: site.member.is_eligible(),
                picked_under: (site.standing_works().next().is_some() || on_record.contains(site.member.name()))
                    .then(|| earlier.as_ref().map_or(policy, |earlier| &earlier.policy)),
            })
            .collect();
        pick::pick(self.id, policy, &candidates)
    }

    /// Whether the placement lets a user's request delete volumes.
    fn deletes_volumes(&self) -> bool {
        self.annotation(keys::DELETE_VOLUMES) == Some("true")
    }

    fn annotation(&self, key: &str) -> Option<&str> {
        self.placement.metadata.annotations.as_ref()?.get(key).map(String::as_str)
    }

    /// What the site's Works were placed by, if that is on record and is not the placement as it is now.
    fn placed_earlier_by(&self, site: Site) -> Option<PlacedBy> {
        let mut recorded = site.standing_works().filter_map(|work| work.annotation(keys::PLACED_BY));
        serde_json::from_str(recorded.find(|json| *json != self.placed_by_json)?).ok()
    }

    /// Returns one of the failures. Each is also put in its cluster's plan, for status.
    async fn carry_out(&self, plans: &mut [Plan<'_>], memory: &mut Memory) -> Option<Error> {
        if plans.iter().any(|plan| matches!(plan.step, Step::Withdraw(_)))
            && let Err(error) = self.confirm_placement().await
        {
            return Some(error);
        }
        let planned = &*plans;
        let writes = stream::iter(0..planned.len()).map(|index| self.write(&planned[index])).buffered(AT_ONCE);
        let results: Vec<_> = writes.collect().await;
        let mut failure = None;
        for (plan, (written, result)) in plans.iter_mut().zip(results) {
            memory.written.extend(
                written.into_iter().map(|(uid, generation)| (uid, LastWrite { generation, at: Some(Instant::now()) })),
            );
            if let Err(error) = result {
                plan.step =
                    if error == Error::Stale { Step::Settling } else { Step::Unsynchronized(error.to_string()) };
                failure = Some(error);
            }
        }
        if plans.iter().any(|plan| matches!(plan.step, Step::Wait)) {
            self.look_again(LOOK_AGAIN);
        }
        failure
    }

    /// Nothing is withdrawn on the word of a cache.
    async fn confirm_placement(&self) -> Result<(), Error> {
        let fresh = self.endpoint().get().await?.map(|raw| raw.parse::<Placement>()).transpose()?;
        let [fresh, cached] =
            [fresh.as_ref(), Some(self.placement)].map(|it| it.map(|it| (&it.metadata.uid, &it.spec)));
        if fresh == cached { Ok(()) } else { Err(Error::Stale) }
    }

    fn endpoint(&self) -> crate::server::Endpoint<'_> {
        self.hub.api.at(
            self.hub.placements_like(self.id).resource(),
            self.id.namespace.as_deref().unwrap_or_default(),
            &self.id.name,
        )
    }

    fn look_again(&self, after: Duration) {
        self.hub.waker.queue.wake_after(self.id.clone(), after);
    }
}

impl<'a> Site<'a> {
    /// The Works that are not being deleted.
    fn standing_works(self) -> impl Iterator<Item = &'a Arc<WorkView>> {
        self.works.iter().filter(|work| !work.is_deleted())
    }

    /// Each object in those Works.
    fn placed(self) -> impl Iterator<Item = (&'a Arc<WorkView>, &'a Object)> {
        self.standing_works().flat_map(|work| work.objects.iter().map(move |object| (work, object)))
    }
}
