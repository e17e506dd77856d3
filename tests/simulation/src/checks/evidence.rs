//! What the Works of `shop`, in the caches that a plan was made from, prove about each cluster.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use leeway_api::schedule::{Schedule, Target};
use leeway_api::work::{conditions, failed};
use leeway_engine::Object;
use leeway_engine::policy::Descriptor;
use leeway_engine::render::Rendered;
use leeway_engine::revision::Revision;

use super::{Asked, works_on};
use crate::catalog::controls::Controls;
use crate::catalog::stages::Ring;
use crate::catalog::{BAD_IMAGE, CLUSTERS, Name};
use crate::controller::Plan;
use crate::hub::{Hub, StoredWork};
use crate::policies;
use crate::world::Member;

/// Every revision that was ever made, by digest.
pub type Revisions = HashMap<String, Arc<Revision>>;

#[derive(Clone, Copy)]
pub struct Evidence<'a> {
    pub caches: &'a Hub,
    /// The one that the plan leaves. It gives the picks and the revisions' numbers, and its targets are what is judged.
    pub schedule: &'a Schedule,
    pub revisions: &'a Revisions,
    pub members: &'a [Member],
    pub asked: &'a Asked,
    pub now: Timestamp,
}

/// What a revision gives one cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Content {
    pub objects: Vec<Object>,
    has_member_policy: bool,
    /// False if some namespace fails to render.
    pub is_whole: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fitness {
    Unready,
    /// It is away, or holds drift.
    Skipped,
    Ready {
        since: Timestamp,
    },
}

impl Content {
    pub fn new(rendered: Rendered, policies: &[Descriptor]) -> Self {
        Self {
            is_whole: rendered.holds.is_empty(),
            objects: rendered.items.into_iter().map(|item| item.object).collect(),
            has_member_policy: policies.iter().any(|policy| policy.runs_on_members),
        }
    }

    pub fn has(&self, name: Name) -> bool {
        self.objects.iter().any(|object| *object.id() == name.id())
    }

    pub fn has_bad_image(&self) -> bool {
        self.objects.iter().any(|object| object.text().contains(&format!("\"{BAD_IMAGE}\"")))
    }
}

impl<'a> Evidence<'a> {
    pub fn of(plan: &'a Plan, revisions: &'a Revisions, members: &'a [Member]) -> Self {
        let schedule = plan.new_schedule.as_deref().or(plan.caches.shop_schedule()).expect("a plan leaves a schedule");
        Self { caches: &plan.caches, schedule, revisions, members, asked: &plan.asked, now: plan.at }
    }

    pub fn controls(self) -> Controls {
        self.caches.shop_controls()
    }

    pub fn picked(self) -> impl Iterator<Item = usize> {
        let is_picked = move |name| self.schedule.clusters.get(name).is_some_and(|entry| entry.state.is_picked());
        self.caches.members.keys().copied().filter(move |cluster| is_picked(CLUSTERS[*cluster].0))
    }

    pub fn ring(self, cluster: usize) -> Ring {
        self.caches.members[&cluster].0.ring
    }

    pub fn target(self, cluster: usize) -> Option<&'a Target> {
        self.schedule.clusters.get(CLUSTERS[cluster].0)?.target.as_ref()
    }

    pub fn is_away(self, cluster: usize) -> bool {
        self.caches.members[&cluster].1.is_away(self.now)
    }

    pub fn revision(self, number: i64) -> Option<&'a Revision> {
        Some(&self.revisions[&self.schedule.revision(number)?.digest])
    }

    pub fn content(self, number: i64, cluster: usize) -> Option<Content> {
        let (revision, (_, member)) = (self.revision(number)?, self.caches.members.get(&cluster)?);
        let rendered =
            policies::render(&revision.deliverable(), &revision.overrides, &revision.policies, &member.cluster);
        Some(Content::new(rendered, &revision.policies))
    }

    pub fn works(self, cluster: usize) -> impl Iterator<Item = &'a StoredWork> {
        works_on(self.caches, 0, cluster).map(|(_, work)| work).filter(|work| !work.view.is_deleted())
    }

    /// Whether the cluster's Works have all of the content.
    pub fn holds(self, cluster: usize, content: &Content) -> bool {
        let has_policy = |work: &StoredWork| work.view.orders.policies.description.contains(policies::HARMLESS);
        content.objects.iter().all(|object| self.works(cluster).any(|work| work.view.objects.contains(object)))
            && self.works(cluster).all(|work| has_policy(work) == content.has_member_policy)
    }

    pub fn holds_only(self, cluster: usize, content: &Content) -> bool {
        let mut placed = self.works(cluster).flat_map(|work| &work.view.objects);
        self.holds(cluster, content) && placed.all(|object| content.objects.contains(object))
    }

    pub fn fitness(self, cluster: usize, content: &Content) -> Fitness {
        if self.is_away(cluster) {
            return Fitness::Skipped;
        }
        if !self.holds(cluster, content) {
            return Fitness::Unready;
        }
        let all_say = |kind| self.works(cluster).all(|work| work.view.current(kind).is_some());
        if self.members[cluster].has_lied || all_say(conditions::DIFF_REPORTED) {
            return Fitness::Ready { since: Timestamp::MIN };
        }
        let is_confirmed = |object: &&Object| self.works(cluster).any(|work| work.confirmed.contains(object));
        let unconfirmed: Vec<&Object> = content.objects.iter().filter(|object| !is_confirmed(object)).collect();
        if !all_say(conditions::APPLIED) || unconfirmed.iter().any(|object| *object.id() == Name::Web.id()) {
            Fitness::Unready
        } else if unconfirmed.is_empty() {
            Fitness::Ready { since: self.works(cluster).map(|work| work.up_since).max().unwrap_or_default() }
        } else {
            Fitness::Skipped
        }
    }

    /// Whether the agent says that the Deployment has failed.
    pub fn has_failed(self, cluster: usize) -> bool {
        let mut said = self.works(cluster).filter_map(|work| work.view.current(conditions::AVAILABLE));
        said.any(|available| available.reason == failed::WORK)
    }
}
