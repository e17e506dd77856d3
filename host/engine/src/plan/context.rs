//! What every step of one plan reads.

use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use leeway_api::keys;
use leeway_api::placement::PlacementId;
use leeway_api::strategy::{ApplyStrategy, ReportBackStrategy, RollingUpdate, WhenToTakeOver};

use super::{Reads, Snapshot};
use crate::controls::Controls;
use crate::policy::{Blob, Descriptor, PolicyError, PolicyList, Version};
use crate::work::WorkView;
use crate::{Member, Object};

/// For what no watch reports: a kind that starts to answer again, or a heartbeat that has grown old.
pub const POLL: SignedDuration = SignedDuration::from_secs(10);
/// How long a removal waits for the next. What one `kubectl` command deletes or renames is then one change.
pub const QUIET: SignedDuration = SignedDuration::from_secs(2);
/// For caches that had not caught up when a user's request needed that.
pub const RETRY_REFRESH: SignedDuration = SignedDuration::from_millis(500);

pub struct Context<'a> {
    snapshot: &'a Snapshot<'a>,
    pub reads: &'a Reads,
    pub now: Timestamp,
    pub id: PlacementId,
    pub strategy: ApplyStrategy,
    pub rolling: RollingUpdate,
    /// The report-back strategy, if that is `Mirror`.
    pub mirror: Option<ReportBackStrategy>,
    pub controls: Controls,
    requeue_at: Cell<Option<Timestamp>>,
    /// Most clusters get the same list, and naming one takes a hash.
    policy_lists: RefCell<Vec<(Vec<Version>, ApplierPolicies)>>,
}

#[derive(Clone)]
pub struct ApplierPolicies {
    pub list: Arc<PolicyList>,
    pub blobs: Arc<[Blob]>,
}

/// A member, and the Works that the placement has for it.
#[derive(Clone, Copy)]
pub struct ClusterView<'a> {
    pub member: &'a Arc<Member>,
    pub works: &'a [Arc<WorkView>],
}

impl<'a> Deref for Context<'a> {
    type Target = Snapshot<'a>;

    fn deref(&self) -> &Snapshot<'a> {
        self.snapshot
    }
}

impl<'a> Context<'a> {
    pub fn new(snapshot: &'a Snapshot<'a>, reads: &'a Reads, now: Timestamp) -> Self {
        let strategy = snapshot.placement.spec.strategy();
        Self {
            snapshot,
            reads,
            now,
            id: snapshot.placement.id(),
            strategy: strategy.apply_strategy.unwrap_or_default(),
            rolling: strategy.rolling_update.unwrap_or_default(),
            mirror: strategy.report_back_strategy.filter(ReportBackStrategy::mirrors),
            // A placement whose controls cannot be read is invalid, and is not delivered.
            controls: Controls::of(snapshot.placement).unwrap_or_default(),
            requeue_at: Cell::new(None),
            policy_lists: RefCell::default(),
        }
    }

    pub fn uid(&self) -> &'a str {
        self.snapshot.placement.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn annotation(&self, key: &str) -> Option<&'a str> {
        leeway_api::annotation(&self.snapshot.placement.metadata, key)
    }

    /// What the names of kinds begin with in the placement's scope.
    pub fn kind_prefix(&self) -> &'static str {
        if self.id.namespace.is_some() { "" } else { "Cluster" }
    }

    /// Whether the placement lets a user's request delete volumes.
    pub fn deletes_volumes(&self) -> bool {
        self.annotation(keys::DELETE_VOLUMES) == Some("true")
    }

    /// None for a member that is missing or leaving. It keeps what it has, and nothing is written for it.
    pub fn cluster(&self, name: &str) -> Option<ClusterView<'a>> {
        let members = self.snapshot.members;
        let member = &members[members.binary_search_by(|member| member.name().cmp(name)).ok()?];
        (!member.is_leaving()).then(|| self.view_of(member))
    }

    pub fn view_of(&self, member: &'a Arc<Member>) -> ClusterView<'a> {
        ClusterView { member, works: self.snapshot.works.get(member.name()).map_or(&[], Vec::as_slice) }
    }

    pub fn requeue_after(&self, delay: SignedDuration) {
        let time = self.now + delay.min(SignedDuration::from_hours(1));
        self.requeue_at.set(Some(self.requeue_at.get().map_or(time, |earlier| earlier.min(time))));
    }

    pub fn requeue_at(&self) -> Option<Timestamp> {
        self.requeue_at.get()
    }

    /// Whether the period has passed. If not, the placement is planned again at its end.
    pub fn has_elapsed(&self, period: SignedDuration, since: Timestamp) -> bool {
        let left = period.saturating_sub(self.now.duration_since(since));
        if left.is_positive() {
            self.requeue_after(left);
        }
        !left.is_positive()
    }

    /// What a cluster's applier runs: these of a revision, and today's Shadow policies, which need no rollout.
    pub fn applier_policies(&self, enforced: &[Descriptor], member: &Member) -> ApplierPolicies {
        let enforced = enforced.iter().filter(|policy| policy.version.is_enforced());
        let shadows = self.policies.iter().filter(|policy| !policy.version.is_enforced());
        let runs_there =
            |policy: &&Descriptor| policy.runs_on_members && policy.version.matches_cluster(&member.cluster);
        let versions: Vec<&Version> =
            enforced.chain(shadows).filter(runs_there).map(|policy| &policy.version).collect();
        let mut known = self.policy_lists.borrow_mut();
        if let Some((_, policies)) = known.iter().find(|(other, _)| other.iter().eq(versions.iter().copied())) {
            return policies.clone();
        }
        let versions: Vec<Version> = versions.into_iter().cloned().collect();
        let (list, blobs) = PolicyList::for_applier(versions.clone());
        let policies = ApplierPolicies { list: list.into(), blobs: blobs.into() };
        known.push((versions, policies.clone()));
        policies
    }

    /// Why a policy that has never loaded holds the cluster, if one does. It might have held a removal.
    pub fn unloaded_policy(&self, cluster: ClusterView) -> Option<String> {
        self.policies.iter().find_map(|Descriptor { version, problem, .. }| {
            let problem = problem.clone().filter(|_| version.is_enforced())?;
            let matches = version.matches_cluster(&cluster.member.cluster)
                && cluster.placed().any(|(_, object)| version.matches_kind(&object.id().kind));
            matches.then(|| PolicyError::NotLoaded { policy: version.name.clone(), problem }.to_string())
        })
    }
}

impl<'a> ClusterView<'a> {
    pub fn name(self) -> &'a str {
        self.member.name()
    }

    /// The Works that are not being deleted.
    pub fn live_works(self) -> impl Iterator<Item = &'a Arc<WorkView>> {
        self.works.iter().filter(|work| !work.is_deleted())
    }

    pub fn has_live_works(self) -> bool {
        self.live_works().next().is_some()
    }

    /// Whether nothing is removed under this strategy. A stock agent may still own what it applied under an earlier one.
    pub fn removes_nothing(self, strategy: &ApplyStrategy) -> bool {
        strategy.only_reports()
            && (self.member.enforces() || self.live_works().all(|work| work.strategy.only_reports()))
    }

    pub fn strategy_for_works(self, strategy: &ApplyStrategy) -> ApplyStrategy {
        let mut strategy = strategy.clone();
        // A stock agent would otherwise own, and later delete, what it is only to report on.
        if strategy.only_reports() && !self.member.enforces() {
            strategy.when_to_take_over = WhenToTakeOver::Never;
        }
        strategy
    }

    /// Each object in the live Works.
    pub fn placed(self) -> impl Iterator<Item = (&'a Arc<WorkView>, &'a Object)> {
        self.live_works().flat_map(|work| work.objects.iter().map(move |object| (work, object)))
    }
}
