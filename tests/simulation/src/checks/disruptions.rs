//! Evictions, drains and changing properties. Each new schedule of `shop` is compared with the one before.

use std::collections::{BTreeSet, HashSet};

use leeway_api::drain::Report;
use leeway_api::schedule::{ClusterState, Schedule};
use leeway_api::work::conditions;

use super::{Violation, is_serving, works_on};
use crate::catalog::{CLUSTERS, PLACEMENTS, Strategy};
use crate::controller::Plan;
use crate::coverage::Reached;
use crate::hub::Hub;
use crate::world::Member;

/// What users are asking for on the server, whatever the caches hold.
#[derive(Default)]
pub struct Asked {
    /// The name and the cluster of each eviction that has never been judged.
    evictions: Vec<(String, usize)>,
    drained: BTreeSet<usize>,
    budget: Option<i32>,
}

#[derive(Default)]
pub struct Disruptions {
    /// The names of the evictions that have taken a cluster.
    used: HashSet<String>,
}

impl Asked {
    pub fn on(hub: &Hub) -> Self {
        let index_of = |name: &str| CLUSTERS.iter().position(|(other, _)| *other == name).expect("it is a cluster");
        let open = hub.evictions.values().filter(|eviction| !eviction.has_verdict() && !eviction.is_marked());
        Self {
            evictions: open.map(|it| (it.name().to_owned(), index_of(&it.spec.cluster_name))).collect(),
            drained: hub.members.values().filter(|(it, _)| it.is_drained).map(|(it, _)| it.index).collect(),
            budget: hub.budget,
        }
    }

    pub fn names(&self, cluster: usize) -> bool {
        self.drained.contains(&cluster) || self.evictions.iter().any(|(_, on)| *on == cluster)
    }
}

impl Disruptions {
    /// Follows a plan whose schedule has been written.
    pub fn follow(&mut self, plan: &Plan, members: &[Member], reached: &mut Reached) -> Result<(), Violation> {
        let (Some(before), Some(after), Some((intent, _))) =
            (plan.caches.shop_schedule(), plan.new_schedule.as_deref(), &plan.caches.placements[0])
        else {
            return Ok(());
        };
        let picked = |schedule: &Schedule| schedule.clusters.values().filter(|it| it.state.is_picked()).count();
        let was_edited = before.policy != after.policy || before.placement_uid != after.placement_uid;
        let has_too_many = intent.picking.number().is_some_and(|number| picked(before) > number);
        for (&cluster, (registration, _)) in &plan.caches.members {
            let name = CLUSTERS[cluster].0;
            let earlier = before.clusters.get(name).filter(|entry| entry.member_uid == registration.uid);
            if was_edited || !earlier.is_some_and(|entry| entry.state.is_picked()) {
                continue;
            }
            let state = after.clusters.get(name).map(|entry| entry.state);
            if state.is_some_and(ClusterState::is_picked) {
                if !intent.picking.fits(registration) {
                    reached.insert("pick: a cluster stays that no longer qualifies");
                }
                continue;
            }
            let describe = || format!("{name} is {state:?}");
            let is_given_up = registration.is_drained && works_on(&plan.caches, 0, cluster).next().is_none();
            let eviction = plan.asked.evictions.iter().find(|(name, on)| *on == cluster && !self.used.contains(name));
            let may_be_surplus = has_too_many || (registration.is_drained && picked(after) > picked(before) - 1);
            let is_surplus = may_be_surplus && intent.picking.number().is_some_and(|number| picked(after) >= number);
            let has_replacement = before.clusters.values().any(|entry| entry.replaces.as_deref() == Some(name));
            if is_given_up || (is_surplus && !has_replacement) {
                continue;
            }
            if let Some((eviction, _)) = eviction {
                reached.insert("eviction: takes a cluster");
                self.used.extend((!plan.asked.drained.contains(&cluster)).then(|| eviction.clone()));
            } else if plan.asked.drained.contains(&cluster) {
                reached.insert(if has_replacement { "drain: replaces a cluster" } else { "drain: takes a cluster" });
                let may_do_with_fewer = intent.picking.number().is_none() || plan.asked.budget.is_some();
                let is_replaced = may_do_with_fewer || serving_beside(plan, members, cluster) > 0;
                Violation::unless(is_replaced, "a drain brings a replacement up first", describe)?;
            } else {
                let rule = "only an edit, a drain or an eviction, once, unpicks a cluster";
                return Err(Violation::new(rule, describe()));
            }
            let is_exempt = intent.strategy == Strategy::ReportDiff
                || works_on(&plan.caches, 0, cluster).any(|(_, work)| !is_serving(&work.view) || has_failure(work));
            if let Some(least) = plan.asked.budget.filter(|_| !is_exempt) {
                reached.insert("eviction or drain: keeps to a budget");
                let is_kept = serving_beside(plan, members, cluster) >= least as usize;
                Violation::unless(is_kept, "a disruption budget is kept", describe)?;
            }
        }
        Ok(())
    }
}

fn has_failure(work: &crate::hub::StoredWork) -> bool {
    work.view.status.conditions.iter().any(|it| it.type_ != conditions::REMOVAL_HELD && it.status == "False")
}

/// The other clusters that stay, and whose agents have reported their Works as serving.
fn serving_beside(plan: &Plan, members: &[Member], cluster: usize) -> usize {
    let serves = |other: &usize| {
        let entry = plan.new_schedule.as_ref().and_then(|schedule| schedule.clusters.get(CLUSTERS[*other].0));
        let mut works = works_on(&plan.caches, 0, *other).map(|(_, work)| &work.view).filter(|it| !it.is_deleted());
        let has_report = |kind| works.clone().any(|work| work.current(kind).is_some());
        let is_reported = has_report(conditions::APPLIED) || has_report(conditions::DIFF_REPORTED);
        entry.is_some_and(|entry| entry.state != ClusterState::Withdrawing)
            && (members[*other].has_lied || (is_reported && works.all(|work| is_serving(work))))
    };
    (0..CLUSTERS.len()).filter(|other| *other != cluster).filter(serves).count()
}

/// For a fleet at rest: each eviction has its verdict, and each drain has ended or says what is in its way.
pub fn requests_are_answered(hub: &Hub) -> Result<(), Violation> {
    if let Some(open) = hub.evictions.values().find(|eviction| !eviction.has_verdict() || !eviction.is_marked()) {
        return Err(Violation::new("each eviction gets a verdict", open.name().to_owned()));
    }
    for (index, (_, placement)) in hub.placements.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?))) {
        for cluster in Asked::on(hub).drained.into_iter().filter(|it| works_on(hub, index, *it).next().is_some()) {
            let report = Report::on(CLUSTERS[cluster].0, &placement.status.conditions);
            // Nothing else is in the way of `vault`.
            let is_explained = report.is_some() && index == 0;
            Violation::unless(is_explained, "a drain ends, or says what it waits for", || {
                format!("{} is on {}: {report:?}", PLACEMENTS[index], CLUSTERS[cluster].0)
            })?;
        }
    }
    Ok(())
}
