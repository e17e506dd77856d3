//! Works out what has to happen to one cluster's Works. Nothing here writes.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use leeway_api::policy::Mode;
use leeway_api::{ObjectId, keys};
use leeway_engine::pack::{self, Layout, Parcel};
use leeway_engine::policy::Version;
use leeway_engine::removal::{self, Held, Reason, Reasons, key_of};
use leeway_engine::rollout::{Change, Health};
use leeway_engine::select::Item;
use leeway_engine::{Object, pick};
use leeway_sandbox::answer::Removal;

use super::{LOOK_AGAIN, Memory, Pass, Site};
use crate::work::WorkView;

/// Removals wait until nothing has left the selection for this long. `kubectl delete` of many objects is then one change.
const QUIET_BEFORE_REMOVAL: Duration = Duration::from_secs(2);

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
    pub removed: HashMap<ObjectId, Reason>,
}

impl Plan<'_> {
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
        let (kept, tampered) = (Vec::new(), tampered(site, memory));
        let mut plan =
            Plan { site, is_picked: true, step: Step::Keep, health: Health::Pending, policies, kept, tampered };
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
        plan.health = self.health(site, !matches!(plan.step, Step::Keep), memory);
        plan
    }

    pub(super) fn plan_withdrawal<'a>(&self, site: Site<'a>, memory: &Memory) -> Plan<'a> {
        let reason = match self.placed_earlier_by(site) {
            Some(earlier) if earlier.uid != self.placed_by.uid => Reason::Unknown,
            Some(earlier) if !pick::admission(&earlier.policy)(&site.member.cluster) => Reason::Relabelled,
            None if !pick::admission(&self.placed_by.policy)(&site.member.cluster) => Reason::Relabelled,
            Some(_) => Reason::PlacementEdited,
            // Nobody edited it: there are too many, as when a member is restored after another has taken its place.
            None => Reason::Unknown,
        };
        let placed: Vec<&ObjectId> =
            site.standing_works().flat_map(|work| &work.objects).map(|object| object.id()).collect();
        let kept: Vec<_> = placed
            .iter()
            .filter(|id| would_lose_data(site, id, reason))
            .map(|id| ((*id).clone(), STOCK_AGENT))
            .collect();
        let step = if site.standing_works().next().is_none() || !kept.is_empty() {
            Step::Settling
        } else if let Some(problem) = self.unloaded_policy(site) {
            Step::Unrendered(problem)
        } else {
            self.guard(site, &placed, placed.len()).map_or(Step::Withdraw(reason), Step::Held)
        };
        // One that is on its way out must not lend the picked clusters its readiness while it is held.
        let health = if matches!(step, Step::Withdraw(_)) { self.health(site, true, memory) } else { Health::Pending };
        Plan { site, is_picked: false, step, health, policies: Vec::new(), kept, tampered: tampered(site, memory) }
    }

    /// Why a policy that matches this cluster and any of its objects holds them.
    pub(super) fn unloaded_policy(&self, site: Site) -> Option<String> {
        let unloaded = self
            .chain
            .enforced()
            .filter(|policy| policy.check_loaded().is_err() && policy.matches_cluster(&site.member.cluster));
        let placed = || site.standing_works().flat_map(|work| &work.objects);
        let mut holding = unloaded.filter(|policy| placed().any(|object| policy.matches_kind(&object.id().kind)));
        holding.next()?.check_loaded().err().map(|error| error.to_string())
    }

    async fn step_towards(&self, mut items: Vec<Item>, plan: &mut Plan<'_>, memory: &mut Memory) -> Step {
        let site = plan.site;
        let rendered: HashSet<ObjectId> = items.iter().map(|item| item.object.id().clone()).collect();
        let placed: Vec<_> =
            site.standing_works().flat_map(|work| work.objects.iter().map(move |object| (work, object))).collect();
        let leaving: Vec<_> = placed.iter().copied().filter(|(_, object)| !rendered.contains(object.id())).collect();
        let quiet_in =
            memory.renders.shrank_at.map(|at| QUIET_BEFORE_REMOVAL.saturating_sub(at.elapsed())).unwrap_or_default();
        if !leaving.is_empty() && !quiet_in.is_zero() {
            self.look_again(quiet_in);
            return Step::Settling;
        }
        let (earlier, mut removed) = (leaving.first().and_then(|_| self.placed_earlier_by(site)), HashMap::new());
        for (work, object) in leaving {
            let id = object.id();
            let reason = match memory.renders.items.iter().flatten().any(|item| item.object.id() == id) {
                true => Some(Reason::Dropped),
                false => memory.reasons.reason(self, id, work.envelope.as_deref(), earlier.as_ref()).await,
            };
            let why_kept = match reason {
                Some(reason) if !would_lose_data(site, id, reason) => {
                    // Nothing is removed or guarded now, so the applier must guard it if the strategy changes back.
                    removed.insert(id.clone(), if self.only_reports(site) { Reason::Unknown } else { reason });
                    continue;
                }
                Some(_) => STOCK_AGENT,
                None => {
                    self.look_again(LOOK_AGAIN);
                    "its absence from the hub is not confirmed"
                }
            };
            plan.kept.push((id.clone(), why_kept));
            items.push(Item { object: object.clone(), envelope: work.envelope.clone() });
        }
        if let Some(held) = self.guard(site, &removed.keys().collect::<Vec<_>>(), placed.len()) {
            return Step::Held(held);
        }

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
        Step::Deliver(Delivery { parcels, removed })
    }

    fn guard(&self, site: Site, removed: &[&ObjectId], total: usize) -> Option<Held> {
        Held::of(removed, total, &self.placement.metadata).filter(|_| !self.only_reports(site))
    }

    /// Whether nothing will be removed. A stock agent may still own what it applied before the strategy changed.
    fn only_reports(&self, site: Site) -> bool {
        self.placement.spec.apply_strategy().only_reports()
            && (site.member.enforces() || site.standing_works().all(|work| work.strategy.only_reports()))
    }

    /// An override that cannot be read might have changed anything that it could reach.
    pub(super) fn unreadable_override(&self, memory: &Memory) -> Option<String> {
        let reaches = |namespace: &str| {
            namespace.is_empty()
                || memory.renders.items.iter().flatten().any(|item| item.object.id().namespace == namespace)
        };
        let (_, name) = self
            .hub
            .overrides
            .iter()
            .flat_map(|mirror| mirror.unreadable())
            .find(|(namespace, _)| reaches(namespace))?;
        Some(format!("the override {name} cannot be read"))
    }
}

fn tampered(site: Site, memory: &Memory) -> HashSet<String> {
    let edited = site.standing_works().filter(|work| memory.last_write(work).generation < work.metadata.generation);
    edited.map(|work| work.name().to_owned()).collect()
}

/// The deleted Works that would remove what is wanted again. One that holds other objects' home comes first, since
/// that may be waiting only for the others to go.
fn reprieved(site: Site, parcels: &BTreeMap<String, Parcel>) -> Vec<Arc<WorkView>> {
    let is_wanted = |id: &ObjectId| parcels.values().flat_map(|parcel| &parcel.objects).any(|it| it.id() == id);
    let is_reprieved = |work: &&Arc<WorkView>| {
        // What left the Work before it was deleted is handed over in the usual way.
        let left: Reasons = work.recorded(keys::REMOVALS).unwrap_or_default();
        let mut withdrawn = work.objects.iter().map(Object::id).filter(|id| !left.contains_key(&key_of(id)));
        parcels.contains_key(work.name()) || withdrawn.any(is_wanted)
    };
    let removing =
        site.works.iter().filter(|work| work.is_deleted() && work.annotation(keys::DELETED_BECAUSE).is_some());
    let mut works: Vec<_> = removing.filter(|_| site.member.enforces()).filter(is_reprieved).cloned().collect();
    works.sort_by_key(|work| !work.objects.iter().any(|it| it.id().kind.is_namespace() || it.id().kind.is_crd()));
    works
}

const STOCK_AGENT: &str = "it is data that should be released, and the member's stock agent would delete it";

/// A stock agent deletes whatever leaves its Works, so data that the rules would release has to stay in them.
fn would_lose_data(site: Site, id: &ObjectId, reason: Reason) -> bool {
    !site.member.enforces() && removal::rule(&id.kind, true, false, reason) == Removal::Release
}

/// A Shadow policy changes nothing, so it comes and goes outside the rollout.
fn enforced(policies: &[Version]) -> impl Iterator<Item = &Version> {
    policies.iter().filter(|policy| policy.spec.mode == Mode::Enforce)
}
