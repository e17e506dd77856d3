//! What must hold. Each check goes by what the model knows to be true, and not by what the planner has recorded.

mod convergence;
mod disruptions;
mod evidence;
mod green;
mod releases;
mod requests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

pub use convergence::{describe, describe_schedule, has_converged};
use disruptions::Disruptions;
pub use disruptions::{Asked, requests_are_answered};
use evidence::{Evidence, Revisions};
pub use green::green_is_true;
use jiff::Timestamp;
use leeway_api::placement::{Placement, PlacementStatus};
use leeway_api::schedule::Schedule;
use leeway_api::work::conditions;
use leeway_engine::render::Rendered;
use leeway_engine::work::WorkView;
use leeway_engine::{Object, envelope};
pub use releases::Releases;
use requests::Requests;

use crate::catalog::{BAD_IMAGE, CLUSTERS, Name, PLACEMENTS, Picking, Registration};
use crate::controller::Plan;
use crate::coverage::Reached;
use crate::hub::{Hub, StoredWork, WorkKey};
use crate::member::Origin;
use crate::policies;
use crate::world::{Member, Setup, World};

#[derive(Debug)]
pub struct Violation {
    pub rule: &'static str,
    pub detail: String,
}

impl Violation {
    pub fn new(rule: &'static str, detail: String) -> Self {
        Self { rule, detail }
    }

    fn unless(holds: bool, rule: &'static str, detail: impl FnOnce() -> String) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::new(rule, detail())) }
    }
}

#[derive(Default)]
pub struct Checks {
    /// Each state that each member has ever been in.
    registrations: Vec<Registration>,
    /// The clusters that were serving `shop`, as far as the hub could see, when the rollout last moved them.
    moved_while_serving: BTreeSet<usize>,
    /// Those of them that it has since told to run a bad image.
    taken_down: BTreeSet<usize>,
    pub disruptions: Disruptions,
    pub releases: Releases,
    pub requests: Requests,
    pub revisions: Revisions,
    pub reached: Reached,
}

/// One placement's part of the hub before a write.
pub struct Before {
    placement: usize,
    schedule: Option<Arc<Schedule>>,
    works: BTreeMap<WorkKey, StoredWork>,
    /// Their names.
    approvals: BTreeSet<String>,
}

impl Before {
    pub fn of(hub: &Hub, placement: usize) -> Self {
        Self {
            placement,
            schedule: hub.schedules[placement].clone().map(|(_, it)| it),
            works: hub.works.clone(),
            approvals: hub.approvals.keys().cloned().collect(),
        }
    }

    pub fn has_other_schedule(&self, hub: &Hub) -> bool {
        self.schedule.as_ref() != hub.schedules[self.placement].as_ref().map(|(_, schedule)| schedule)
    }
}

/// What the placement should give a member, by the hub's objects alone.
fn expected(hub: &Hub, placement: &Placement, cluster: usize) -> Rendered {
    let items = envelope::unwrap(&hub.select(placement).objects, &[]).expect("the envelope is well formed").items;
    policies::render(&items, &hub.overrides, &hub.policies, &hub.members[&cluster].1.cluster)
}

fn works_on(hub: &Hub, placement: usize, cluster: usize) -> impl Iterator<Item = (&WorkKey, &StoredWork)> + Clone {
    hub.works.iter().filter(move |((on, name), _)| *on == cluster && name.starts_with(PLACEMENTS[placement]))
}

pub fn nothing_is_lost(world: &mut World) -> Result<(), Violation> {
    for (index, member) in world.members.iter_mut().enumerate() {
        for (id, live) in member.cluster.destroyed.drain(..) {
            // The request that deleted a volume is used up, and is not about the one that a rollback has brought back.
            let used_until =
                if world.checks.releases.has_revived_scratch(index) { member.cluster.scratch_deleted_at } else { 0 };
            if id == Name::Scratch.id() {
                member.cluster.scratch_deleted_at = world.ticks.0;
            }
            let was_requested =
                |made_at: u64| id == Name::Scratch.id() && world.hub.scratch_requested_at > made_at.max(used_until);
            let is_lost = match live.origin {
                Origin::Foreign => true,
                Origin::Placed(made_at) => id.kind.is_claim() && !was_requested(made_at),
            };
            if is_lost {
                let detail = format!("{id} on {}, which was {:?}", CLUSTERS[index].0, live.origin);
                return Err(Violation::new("no volume or foreign object is lost", detail));
            }
        }
    }
    Ok(())
}

impl Checks {
    pub fn note_member(&mut self, member: &Registration) {
        self.registrations.push(member.clone());
    }

    fn has_ever_qualified(&self, member: &Registration, picking: Picking) -> bool {
        self.registrations.iter().any(|earlier| earlier.uid == member.uid && picking.fits(earlier))
    }

    /// The restored hub knows nothing of what the rollout has done since its backup.
    pub fn note_restore(&mut self) {
        self.disruptions = Disruptions::default();
        self.moved_while_serving.clear();
        self.taken_down.clear();
    }

    /// Under `ReportDiff`, only the schedule says which clusters are down.
    pub fn note_lost_schedule(&mut self, hub: &Hub) {
        self.taken_down.retain(|cluster| works_on(hub, 0, *cluster).all(|(_, it)| !it.view.strategy.only_reports()));
    }

    /// Follows each plan for `shop` in a seed with releases. `status` is what it would say.
    pub fn after_plan(&mut self, plan: &Plan, status: &PlacementStatus, members: &[Member]) -> Result<(), Violation> {
        self.revisions.extend(plan.new_revision.iter().map(|revision| (revision.digest.clone(), revision.clone())));
        let seen = Evidence::of(plan, &self.revisions, members);
        self.requests.complete_is_true(seen, status, &mut self.reached)?;
        if plan.new_schedule.is_none() {
            self.after_schedule(plan, members)?;
        }
        Ok(())
    }

    /// Follows such a plan once its schedule is stored.
    pub fn after_schedule(&mut self, plan: &Plan, members: &[Member]) -> Result<(), Violation> {
        self.releases.after_plan(Evidence::of(plan, &self.revisions, members), &self.requests, &mut self.reached)
    }

    /// Follows each write that the hub took. `planned_on` is the caches that it was planned from.
    pub fn after_write(
        &mut self,
        before: &Before,
        planned_on: &Hub,
        hub: &Hub,
        members: &[Member],
        setup: Setup,
        now: Timestamp,
    ) -> Result<(), Violation> {
        self.only_picked_clusters_get_objects(before, planned_on, hub)?;
        if before.placement == 0 {
            if setup.releases.is_some() {
                self.releases.after_write(before, planned_on, hub)?;
            }
            self.note_moves(before, planned_on, hub);
            // A run keeps to `maxConcurrency` instead.
            if planned_on.shop_controls().is_staged() {
                self.moved_while_serving.clear();
                self.taken_down.clear();
            }
            self.budget_is_kept(before, hub, members, setup, now)?;
        }
        Ok(())
    }

    fn only_picked_clusters_get_objects(&self, before: &Before, planned_on: &Hub, hub: &Hub) -> Result<(), Violation> {
        let Some((intent, _)) = &planned_on.placements[before.placement] else { return Ok(()) };
        for (key @ (cluster, name), work) in &hub.works {
            let had = before.works.get(key).map_or(&[][..], |earlier| &earlier.view.objects);
            let Some(gained) = work.view.objects.iter().find(|object| !had.contains(object)) else { continue };
            let member = planned_on.members.get(cluster);
            let qualifies = member.is_some_and(|(member, _)| self.has_ever_qualified(member, intent.picking));
            if !qualifies || !name.starts_with(PLACEMENTS[before.placement]) {
                let detail = format!("{name} on {} got {}", CLUSTERS[*cluster].0, gained.id());
                return Err(Violation::new("no cluster holds a placement that does not pick it", detail));
            }
        }
        Ok(())
    }

    fn note_moves(&mut self, before: &Before, planned_on: &Hub, hub: &Hub) {
        for (cluster, (name, _)) in CLUSTERS.iter().enumerate() {
            let target = |schedule: &Schedule| {
                schedule.clusters.get(*name)?.target.as_ref().map(|it| (it.digest.clone(), it.strategy.only_reports()))
            };
            let schedule = hub.schedules[0].as_ref().map(|(_, schedule)| &**schedule);
            if !schedule.and_then(|it| it.clusters.get(*name)).is_some_and(|entry| entry.state.is_picked()) {
                self.moved_while_serving.remove(&cluster);
                continue;
            }
            if before.schedule.as_deref().and_then(target) == schedule.and_then(target) {
                continue;
            }
            let works: Vec<&WorkView> = works_on(planned_on, 0, cluster).map(|(_, work)| &*work.view).collect();
            if !works.is_empty() && works.iter().all(|work| is_serving(work)) {
                self.moved_while_serving.insert(cluster);
            } else {
                self.moved_while_serving.remove(&cluster);
            }
        }
    }

    fn budget_is_kept(
        &mut self,
        before: &Before,
        hub: &Hub,
        members: &[Member],
        setup: Setup,
        now: Timestamp,
    ) -> Result<(), Violation> {
        let Some((_, schedule)) = &hub.schedules[0] else { return Ok(()) };
        for (cluster, (name, _)) in CLUSTERS.iter().enumerate() {
            let key = (cluster, "shop-work".to_owned());
            let is_told =
                |works: &BTreeMap<WorkKey, StoredWork>| works.get(&key).is_some_and(|it| runs_bad_image(&it.view));
            if is_told(&hub.works) && !is_told(&before.works) && self.moved_while_serving.contains(&cluster) {
                self.taken_down.insert(cluster);
            }
            // A member that is away or lies, or that is no longer picked, is out of the count.
            let counts = !members[cluster].has_lied
                && hub
                    .members
                    .get(&cluster)
                    .is_some_and(|(it, member)| it.silent_since.is_none() && !member.is_away(now))
                && schedule.clusters.get(*name).is_some_and(|entry| entry.state.is_picked());
            let has_it = members[cluster].cluster.objects.get(&Name::Web.id());
            let only_reports = hub.works.get(&key).is_some_and(|it| it.view.strategy.only_reports());
            let keeps_it = only_reports && has_it.is_some_and(|live| live.tree["spec"]["version"] == BAD_IMAGE);
            if !counts {
                self.moved_while_serving.remove(&cluster);
            }
            if !counts || !(is_told(&hub.works) || keeps_it) {
                self.taken_down.remove(&cluster);
            }
        }
        if self.taken_down.len() > setup.max_unavailable as usize {
            let detail = format!("the clusters {:?} were serving, and were given a bad image", self.taken_down);
            return Err(Violation::new("the budget is never exceeded", detail));
        }
        Ok(())
    }
}

/// Whether nothing in a Work's status says that a workload is down.
fn is_serving(work: &WorkView) -> bool {
    let of_manifests = work.status.manifest_conditions.iter().flat_map(|manifest| &manifest.conditions);
    let mut said = work.status.conditions.iter().chain(of_manifests);
    !work.is_deleted() && !said.any(|it| it.type_ == conditions::AVAILABLE && it.status == "False")
}

fn runs_bad_image(work: &WorkView) -> bool {
    let is_bad = |object: &Object| object.id().name == "web" && object.text().contains(&format!("\"{BAD_IMAGE}\""));
    !work.is_deleted() && !work.strategy.only_reports() && work.objects.iter().any(is_bad)
}
