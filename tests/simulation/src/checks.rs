//! What must hold. Each check goes by what the model knows to be true, and not by what the planner has recorded.

mod convergence;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::Arc;

pub use convergence::{describe, describe_schedule, has_converged};
use jiff::Timestamp;
use leeway_api::condition;
use leeway_api::placement::{Placement, PlacementStatus};
use leeway_api::schedule::Schedule;
use leeway_api::work::conditions;
use leeway_engine::render::Rendered;
use leeway_engine::work::WorkView;
use leeway_engine::{Object, envelope};

use crate::catalog::{BAD_IMAGE, CLUSTERS, Name, PLACEMENTS, Picking, Registration};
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
}

#[derive(Default)]
pub struct Checks {
    /// Each region that each member's UID has ever been in.
    regions: HashSet<(String, &'static str)>,
    /// The clusters that were serving `shop`, as far as the hub could see, when the rollout last moved them.
    moved_while_serving: BTreeSet<usize>,
    /// Those of them that it has since told to run a bad image.
    taken_down: BTreeSet<usize>,
}

/// One placement's part of the hub before a write.
pub struct Before {
    placement: usize,
    schedule: Option<Arc<Schedule>>,
    works: BTreeMap<WorkKey, StoredWork>,
}

impl Before {
    pub fn of(hub: &Hub, placement: usize) -> Self {
        Self { placement, schedule: hub.schedules[placement].clone().map(|(_, it)| it), works: hub.works.clone() }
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

fn works_on(hub: &Hub, placement: usize, cluster: usize) -> impl Iterator<Item = (&WorkKey, &StoredWork)> {
    hub.works.iter().filter(move |((on, name), _)| *on == cluster && name.starts_with(PLACEMENTS[placement]))
}

pub fn nothing_is_lost(world: &mut World) -> Result<(), Violation> {
    for (index, member) in world.members.iter_mut().enumerate() {
        for (id, live) in member.cluster.destroyed.drain(..) {
            let was_requested = |made_at| id == Name::Scratch.id() && world.hub.scratch_requested_at > made_at;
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

/// `status` has just been planned from the controller's caches.
pub fn green_is_true(world: &World, index: usize, status: &PlacementStatus) -> Result<(), Violation> {
    let caches = &world.controller.caches;
    let Some((_, placement)) = &caches.placements[index] else { return Ok(()) };
    for (cluster, (name, _)) in CLUSTERS.iter().enumerate().filter(|(cluster, _)| !world.members[*cluster].has_lied) {
        let said = status.placement_statuses.iter().find(|it| it.cluster_name == *name);
        if !said.is_some_and(|it| condition::is_true(&it.conditions, conditions::AVAILABLE)) {
            continue;
        }
        let wanted = expected(caches, placement, cluster);
        let confirmed: Vec<&Object> =
            works_on(caches, index, cluster).flat_map(|(_, it)| it.confirmed.iter()).collect();
        let lacking = wanted.items.iter().find(|item| !confirmed.contains(&&item.object));
        let has_moved_on = works_on(caches, index, cluster).any(|(key, seen)| {
            world
                .hub
                .works
                .get(key)
                .is_some_and(|now| now.view.uid() == seen.view.uid() && now.written_at != seen.written_at)
        });
        if lacking.is_some() || has_moved_on || !wanted.holds.is_empty() {
            let detail = format!("{} on {name} lacks {:?}", PLACEMENTS[index], lacking.map(|item| item.object.text()));
            return Err(Violation::new("status is never green for a revision that a cluster lacks", detail));
        }
    }
    Ok(())
}

impl Checks {
    pub fn note_member(&mut self, member: &Registration) {
        self.regions.insert((member.uid.clone(), member.region));
    }

    /// The restored hub knows nothing of what the rollout has done since its backup.
    pub fn note_restore(&mut self) {
        self.moved_while_serving.clear();
        self.taken_down.clear();
    }

    /// Under `ReportDiff`, only the schedule says which clusters are down.
    pub fn note_lost_schedule(&mut self, hub: &Hub) {
        self.taken_down.retain(|cluster| works_on(hub, 0, *cluster).all(|(_, it)| !it.view.strategy.only_reports()));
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
            self.note_moves(before, planned_on, hub);
            self.budget_is_kept(before, hub, members, setup, now)?;
        }
        Ok(())
    }

    fn only_picked_clusters_get_objects(&self, before: &Before, planned_on: &Hub, hub: &Hub) -> Result<(), Violation> {
        let Some((intent, _)) = &planned_on.placements[before.placement] else { return Ok(()) };
        for (key @ (cluster, name), work) in &hub.works {
            let had = before.works.get(key).map_or(&[][..], |earlier| &earlier.view.objects);
            let Some(gained) = work.view.objects.iter().find(|object| !had.contains(object)) else { continue };
            let qualifies = match (intent.picking, planned_on.members.get(cluster)) {
                (_, None) => false,
                (Picking::Region(region), Some((member, _))) => self.regions.contains(&(member.uid.clone(), region)),
                _ => true,
            };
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
