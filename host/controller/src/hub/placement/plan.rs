//! Works out what has to happen to one cluster's Works. Nothing here writes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use leeway_api::policy::Mode;
use leeway_api::{ObjectId, keys};
use leeway_engine::Object;
use leeway_engine::envelope::Item;
use leeway_engine::pack::{self, Layout, Parcel};
use leeway_engine::policy::Version;
use leeway_engine::removal::guard::{self, Held, History};
use leeway_engine::removal::{Reason, Request, key_of};
use leeway_engine::rollout::{Change, Health};

use super::requests::ItemSources;
use super::{Memory, Pass, Site};
use crate::work::WorkView;

pub struct Plan<'a> {
    pub site: Site<'a>,
    pub is_picked: bool,
    pub step: Step,
    pub health: Health,
    /// The policies that its applier is to run.
    pub policies: Vec<Version>,
    /// Objects that are no longer rendered but stay in its Works, with why.
    pub kept: Vec<(ObjectId, &'static str)>,
    /// The Works that someone else has edited.
    pub tampered: HashSet<String>,
    pub sources: Arc<ItemSources>,
    /// The objects whose manifests stay as an earlier hub wrote them.
    pub inherited: HashSet<ObjectId>,
}

pub enum Step {
    /// Its Works hold what they should.
    Keep,
    Deliver(Delivery),
    /// It is no longer picked.
    Withdraw(Reason),
    /// These Works are being deleted, and what they hold is wanted again.
    Reprieve(Vec<Arc<WorkView>>),
    /// It is out of date, and the rollout has not reached it.
    Wait,
    /// Something is under way, after which it will be planned again.
    Settling,
    Held(Held),
    /// Rendering failed, so it keeps what it has.
    Unrendered(String),
    Unsynchronized(String),
}

pub struct Delivery {
    /// By Work.
    pub parcels: BTreeMap<String, Parcel>,
    /// Why each object that leaves the cluster does.
    pub removed: HashMap<ObjectId, Request>,
    /// For the guard, once this is delivered.
    pub history: History,
}

impl<'a> Plan<'a> {
    pub(super) fn new(site: Site<'a>, is_picked: bool, memory: &Memory) -> Self {
        let edited = site.standing_works().filter(|work| memory.last_write(work).generation < work.metadata.generation);
        Self {
            site,
            is_picked,
            step: Step::Keep,
            health: Health::Pending,
            policies: Vec::new(),
            kept: Vec::new(),
            tampered: edited.map(|work| work.name().to_owned()).collect(),
            sources: memory.renders.sources.clone(),
            inherited: HashSet::new(),
        }
    }

    pub fn change(&self) -> Change {
        match self.step {
            Step::Deliver(_) if self.site.works.is_empty() => Change::Add,
            Step::Deliver(_) => Change::Update,
            Step::Withdraw(_) => Change::Remove,
            _ => Change::None,
        }
    }

    /// How it counts in the rollout.
    pub fn standing(&self) -> (Change, Health) {
        // A dead cluster never finishes its removal, and must not keep another from taking its place.
        let is_written_off =
            !self.is_picked && self.site.standing_works().next().is_none() && self.site.member.is_away();
        if is_written_off { (Change::Remove, Health::Away) } else { (self.change(), self.health) }
    }

    /// Whether its Works will hold what they should once this pass has written them.
    pub fn is_current(&self) -> bool {
        matches!(self.step, Step::Keep | Step::Deliver(_))
    }

    /// Whether they will also hold nothing else.
    pub fn is_exact(&self) -> bool {
        self.is_current() && self.kept.is_empty()
    }
}

impl Pass<'_> {
    pub(super) async fn plan_delivery<'a>(
        &self,
        site: Site<'a>,
        unreadable: Option<&String>,
        memory: &mut Memory,
    ) -> Plan<'a> {
        let policies = self.chain.for_applier(self.id, &site.member.cluster);
        let mut plan = Plan { policies, ..Plan::new(site, true, memory) };
        plan.step = match (&memory.renders.items, memory.renders.of(site.member.name()), unreadable) {
            (Err(problem), ..) => Step::Unsynchronized(problem.clone()),
            (_, _, Some(problem)) => Step::Unrendered(problem.clone()),
            (_, Some(Err(problem)), _) => Step::Unrendered(problem.clone()),
            (_, Some(Ok(rendered)), _) => self.step_towards(rendered.items.clone(), &mut plan, memory).await,
            (_, None, _) => Step::Settling,
        };
        // A policy that has never loaded may be one that would hold a removal.
        if let (Step::Deliver(_), Some(problem)) = (&plan.step, self.unloaded_policy(site)) {
            plan.step = Step::Unrendered(problem);
        }
        if matches!(plan.step, Step::Deliver(_)) {
            plan.step = self.wait_for_rename(site, memory).unwrap_or(plan.step);
        }
        plan.health = self.health(site, !matches!(plan.step, Step::Keep), memory);
        plan
    }

    /// Why a policy that matches this cluster and any of its objects holds them.
    pub(super) fn unloaded_policy(&self, site: Site) -> Option<String> {
        let unloaded = self
            .chain
            .enforced()
            .filter(|policy| policy.check_loaded().is_err() && policy.matches_cluster(&site.member.cluster));
        let mut holding =
            unloaded.filter(|policy| site.placed().any(|(_, object)| policy.matches_kind(&object.id().kind)));
        holding.next()?.check_loaded().err().map(|error| error.to_string())
    }

    async fn step_towards(&self, mut items: Vec<Item>, plan: &mut Plan<'_>, memory: &mut Memory) -> Step {
        let site = plan.site;
        let rendered: HashSet<ObjectId> = items.iter().map(|item| item.object.id().clone()).collect();
        let placed: Vec<_> = site.placed().collect();
        let leaving: Vec<_> = placed.iter().copied().filter(|(_, object)| !rendered.contains(object.id())).collect();
        if !leaving.is_empty() && !self.is_quiet_since(memory.renders.shrank_at) {
            return Step::Settling;
        }
        plan.inherited = memory.inherited.substitute(site, &plan.tampered, &mut items);
        let removed = self.explain_removals(&leaving, plan, memory).await;
        let kept = leaving.iter().filter(|(_, object)| !removed.contains_key(object.id()));
        items.extend(kept.map(|(work, object)| Item { object: (*object).clone(), envelope: work.envelope.clone() }));
        let deletable = removed.iter().filter(|(_, request)| request.reason.may_delete());
        let staying = placed.len().saturating_sub(leaving.len()) + plan.kept.len();
        let change = guard::Change {
            removed: deletable.map(|(id, request)| (id, request.uid.as_str())).collect(),
            staying,
            added: items.len().saturating_sub(staying),
        };
        let history = match self.guard(site, &change) {
            Ok(history) => history,
            Err(held) => return Step::Held(held),
        };

        let layout = Layout {
            objects: placed.iter().map(|(work, object)| (object.id(), work.name())).collect(),
            envelopes: site.standing_works().filter_map(|work| Some((work.name(), work.envelope.as_ref()?))).collect(),
            frozen: !site.member.enforces(),
        };
        let parcels = pack::pack(self.id, &items, &layout);
        let (reprieved, is_name_taken) =
            (reprieved(site, &parcels), |work: &Arc<WorkView>| work.is_deleted() && parcels.contains_key(work.name()));
        if !reprieved.is_empty() {
            return Step::Reprieve(reprieved);
        } else if site.works.iter().any(is_name_taken) {
            return Step::Settling;
        }
        let is_current = |work: &WorkView| {
            parcels.get(work.name()).is_some_and(|parcel| work.annotation(keys::CONTENT_HASH) == Some(&parcel.hash()))
                && work.policies().is_ok_and(|policies| enforced(&policies).eq(enforced(&plan.policies)))
        };
        if plan.tampered.is_empty()
            && site.standing_works().count() == parcels.len()
            && site.standing_works().all(|work| is_current(work))
        {
            return Step::Keep;
        }
        Step::Deliver(Delivery { parcels, removed, history })
    }

    /// An override that cannot be read might have changed anything that it could reach.
    pub(super) fn unreadable_override(&self, memory: &Memory) -> Option<String> {
        let reaches = |namespace: &str| {
            namespace.is_empty()
                || memory.renders.items.iter().flatten().any(|item| item.object.id().namespace == namespace)
        };
        let (_, name) =
            self.hub.overrides.iter().flat_map(|cache| cache.unreadable()).find(|(namespace, _)| reaches(namespace))?;
        Some(format!("the override {name} cannot be read"))
    }
}

/// The deleted Works that would remove what is wanted again. One that holds other objects' home comes first, since
/// that may be waiting only for the others to go.
fn reprieved(site: Site, parcels: &BTreeMap<String, Parcel>) -> Vec<Arc<WorkView>> {
    let is_wanted = |id: &ObjectId| parcels.values().flat_map(|parcel| &parcel.objects).any(|it| it.id() == id);
    let is_reprieved = |work: &&Arc<WorkView>| {
        // What left the Work before it was deleted is handed over in the usual way.
        let left = work.requests();
        let mut withdrawn = work.objects.iter().map(Object::id).filter(|id| !left.contains_key(&key_of(id)));
        parcels.contains_key(work.name()) || withdrawn.any(is_wanted)
    };
    let removing =
        site.works.iter().filter(|work| work.is_deleted() && work.annotation(keys::DELETED_BECAUSE).is_some());
    let mut works: Vec<_> = removing.filter(|_| site.member.enforces()).filter(is_reprieved).cloned().collect();
    works.sort_by_key(|work| !work.objects.iter().any(|it| it.id().kind.is_container()));
    works
}

/// A Shadow policy changes nothing, so it comes and goes outside the rollout.
fn enforced(policies: &[Version]) -> impl Iterator<Item = &Version> {
    policies.iter().filter(|policy| policy.spec.mode == Mode::Enforce)
}
