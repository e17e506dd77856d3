//! Plans what leaves a cluster: why each object does, and whether the guard lets it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use leeway_api::{ObjectId, keys};
use leeway_engine::removal::guard::{self, Held, History};
use leeway_engine::removal::{Reason, Request, Sources, key_of};
use leeway_engine::rollout::Health;
use leeway_engine::{Object, judge, pack, pick};
use tokio::time::Instant;

use super::plan::{Plan, Step};
use super::requests::stock_agent_would_lose;
use super::{LOOK_AGAIN, Memory, Pass, Site};
use crate::work::WorkView;

/// How long a removal waits for the next. What one `kubectl` command deletes or renames is then one change.
const QUIET_BEFORE_REMOVAL: Duration = Duration::from_secs(2);
const STOCK_AGENT: &str = "it should be released, and the member's stock agent would delete it";

impl Pass<'_> {
    pub(super) fn plan_withdrawal<'a>(&self, site: Site<'a>, memory: &Memory) -> Plan<'a> {
        let reason = match self.placed_earlier_by(site) {
            Some(earlier) if earlier.uid != self.placed_by.uid => Reason::Unrequested,
            Some(earlier) if !pick::admission(&earlier.policy)(&site.member.cluster) => Reason::Relabelled,
            None if !pick::admission(&self.placed_by.policy)(&site.member.cluster) => Reason::Relabelled,
            Some(_) => Reason::PlacementEdited,
            // Nobody edited it: there are too many, as when a member is restored after another has taken its place.
            None => Reason::Unrequested,
        };
        let mut plan = Plan::new(site, false, memory);
        plan.kept = self.lost_by_stock_agent(site, reason).into_iter().map(|id| (id.clone(), STOCK_AGENT)).collect();
        plan.step = if site.standing_works().next().is_none() || !plan.kept.is_empty() {
            Step::Settling
        } else if let Some(problem) = self.unloaded_policy(site) {
            Step::Unrendered(problem)
        } else {
            let removed = site.placed().filter(|_| reason.may_delete()).map(|(_, object)| (object.id(), "")).collect();
            self.guard(site, &guard::Change { removed, staying: 0, added: 0 })
                .map_or_else(Step::Held, |_| Step::Withdraw(reason))
        };
        // One that is on its way out must not lend the picked clusters its readiness while it is held.
        if matches!(plan.step, Step::Withdraw(_)) {
            plan.health = self.health(site, true, memory);
        }
        plan
    }

    pub(super) fn guard_withdrawals(&self, plans: &mut [Plan]) {
        let deletes = |plan: &Plan| {
            matches!(plan.step, Step::Withdraw(reason) if reason.may_delete()) && !self.only_reports(plan.site)
        };
        let holding = plans.iter().filter(|plan| plan.site.standing_works().next().is_some()).count();
        let withdrawn = plans.iter().filter(|plan| deletes(plan)).count();
        if let Err(held) = guard::check_withdrawal(withdrawn, holding, &self.placement.metadata) {
            for plan in plans.iter_mut().filter(|plan| deletes(plan)) {
                (plan.step, plan.health) = (Step::Held(held.clone()), Health::Pending);
            }
        }
    }

    /// A request for each object that may leave the cluster. The others are noted in the plan as kept.
    pub(super) async fn explain_removals(
        &self,
        leaving: &[(&Arc<WorkView>, &Object)],
        plan: &mut Plan<'_>,
        memory: &mut Memory,
    ) -> HashMap<ObjectId, Request> {
        let (site, mut removed) = (plan.site, HashMap::new());
        if leaving.is_empty() {
            return removed;
        }
        let earlier = self.placed_earlier_by(site);
        let sources: Sources = site.standing_works().flat_map(|work| work.sources()).collect();
        for (work, object) in leaving {
            let (id, envelope) = (object.id(), work.envelope.as_deref());
            let mut source = sources.get(&key_of(id)).cloned().unwrap_or_default();
            // An object also goes with the owners of its Namespace.
            if let Some(home) = id.namespace().and_then(|name| sources.get(&key_of(&ObjectId::of_namespace(name)))) {
                source.owners.extend_from_slice(&home.owners);
            }
            let reason = if memory.renders.sources.contains_key(id) {
                Some(Reason::Dropped)
            } else if memory.renders.byproducts.contains(envelope.unwrap_or(id)) {
                Some(Reason::Excluded)
            } else {
                memory.reasons.reason(self, id, envelope, &source, earlier.as_ref()).await
            };
            let Some(reason) = reason else {
                self.look_again(LOOK_AGAIN);
                plan.kept.push((id.clone(), "its absence from the hub is not confirmed"));
                continue;
            };
            let deletes_volumes = source.deletes_volumes || self.deletes_volumes();
            let request = Request { reason, uid: source.uid, generation: None, deletes_volumes };
            if self.only_reports(site) {
                // Nothing is guarded now, so nothing may be deleted if the strategy changes back.
                removed.insert(id.clone(), Request { reason: Reason::Unrequested, ..request });
            } else if stock_agent_would_lose(site, object, &request) {
                plan.kept.push((id.clone(), STOCK_AGENT));
            } else {
                removed.insert(id.clone(), request);
            }
        }
        // A stock agent deletes a Namespace or a CRD whatever it holds.
        if !site.member.enforces() && !plan.kept.is_empty() {
            let containers = removed.extract_if(|id, _| id.kind.is_container());
            plan.kept.extend(containers.map(|(id, _)| (id, STOCK_AGENT)));
        }
        removed
    }

    pub(super) fn guard(&self, site: Site, change: &guard::Change) -> Result<History, Held> {
        let main = pack::main_work(self.id);
        let recorded = site
            .standing_works()
            .find(|work| work.name() == main)
            .and_then(|work| work.recorded(keys::REMOVAL_HISTORY));
        let history = recorded.unwrap_or_default();
        if self.only_reports(site) {
            Ok(history)
        } else {
            guard::check(change, &history, &self.placement.metadata, judge::now())
        }
    }

    /// Whether nothing will be removed. A stock agent may still own what it applied before the strategy changed.
    fn only_reports(&self, site: Site) -> bool {
        self.placement.spec.apply_strategy().only_reports()
            && (site.member.enforces() || site.standing_works().all(|work| work.strategy.only_reports()))
    }

    /// If not, the placement is looked at again when it is.
    pub(super) fn is_quiet_since(&self, change: Option<Instant>) -> bool {
        let left = change.map(|at| QUIET_BEFORE_REMOVAL.saturating_sub(at.elapsed())).unwrap_or_default();
        if !left.is_zero() {
            self.look_again(left);
        }
        left.is_zero()
    }
}
