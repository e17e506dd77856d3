//! What one cluster's Works are to hold under one revision.

mod requests;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use leeway_api::ObjectId;
use leeway_api::strategy::ApplyStrategy;
pub use requests::{Kept, lost_by_stock_agent, needs_todays_rules};

use super::NeedsReads;
use super::assess::Rollout;
use super::context::{ApplierPolicies, ClusterView};
use crate::Object;
use crate::envelope::Item;
use crate::pack::{self, Layout, WorkContent};
use crate::removal::Request;
use crate::revision::{Hold, Holds, Revision};
use crate::work::WorkView;

/// Separates the two parts of a digest: what is rendered, and what is kept.
const KEPT: char = '+';

#[derive(Clone)]
pub struct Output {
    pub revision: Arc<Revision>,
    /// Names what the cluster would run.
    pub digest: String,
    /// By name, each with its [hash](WorkContent::hash).
    pub works: BTreeMap<String, (WorkContent, String)>,
    pub policies: ApplierPolicies,
    /// Why each object that leaves the cluster does.
    pub removed: HashMap<ObjectId, Request>,
    /// The objects that are not rendered, and stay in the Works as they are.
    pub kept: Vec<(ObjectId, Kept)>,
    /// The objects whose manifests stay as an earlier hub wrote them.
    pub inherited: HashSet<ObjectId>,
    /// The namespaces that could not be rendered.
    pub holds: Holds,
}

impl Output {
    /// The inner error is why nothing at all can be rendered. `strategy` is the one that the Works would have.
    pub fn of(
        rollout: &Rollout,
        cluster: ClusterView,
        revision: &Arc<Revision>,
        strategy: &ApplyStrategy,
    ) -> Result<Result<Self, Hold>, NeedsReads> {
        let context = rollout.context;
        let rendered = context.reads.render(revision, &cluster.member.cluster)?;
        let mut holds = revision.holds.clone();
        holds.extend(&rendered.holds);
        // With nothing left to deliver, a cluster that is new would get an empty Work.
        if let Some(hold) = holds.of_all().or(holds.first().filter(|_| rendered.items.is_empty())) {
            return Ok(Err(hold.clone()));
        }

        let ids: HashSet<&ObjectId> = rendered.items.iter().map(|item| item.object.id()).collect();
        let leaving: Vec<_> = cluster.placed().filter(|(_, object)| !ids.contains(object.id())).collect();
        let (removed, kept) = requests::explain(rollout, cluster, revision, &holds, strategy, &leaving);
        let policies = context.applier_policies(&revision.policies, cluster.member);

        let mut hasher = context.key.hasher();
        for Item { object, envelope } in &rendered.items {
            hasher.add_object(object);
            envelope.iter().for_each(|envelope| hasher.add(envelope));
        }
        hasher.add(&policies.list.description);
        // An object that moves between Works must not change the digest.
        let mut kept_ids: Vec<&ObjectId> = kept.iter().map(|(id, _)| id).collect();
        kept_ids.sort();
        kept_ids.dedup();
        let mut digest = hasher.finish();
        if !kept_ids.is_empty() {
            digest = format!("{digest}{KEPT}{}", context.key.digest_of(&kept_ids));
        }

        let mut items = rendered.items.clone();
        let inherited = rollout.comparisons.substitute(cluster, &mut items);
        let mut seen = HashSet::new();
        let staying =
            leaving.iter().filter(|(_, object)| !removed.contains_key(object.id()) && seen.insert(object.id()));
        items.extend(staying.map(|(work, object)| Item { object: (*object).clone(), envelope: work.envelope.clone() }));
        let layout = Layout {
            objects: cluster.placed().map(|(work, object)| (object.id(), work.name())).collect(),
            envelopes: cluster.live_works().filter_map(|work| Some((work.name(), work.envelope.as_ref()?))).collect(),
            frozen: !cluster.member.enforces(),
        };
        let with_hash = |(name, content): (String, WorkContent)| {
            let hash = content.hash();
            (name, (content, hash))
        };
        let works = pack::pack(&context.id, &items, &layout).into_iter().map(with_hash).collect();
        Ok(Ok(Self { revision: revision.clone(), digest, works, policies, removed, kept, inherited, holds }))
    }

    /// Whether it may be written for a target with this digest. A kept object goes with a Work that someone deletes, and
    /// that must not keep the rest from being put back.
    pub fn stands_for(&self, digest: &str) -> bool {
        let is_same_render = self.digest.split(KEPT).next() == digest.split(KEPT).next();
        self.digest == digest || (is_same_render && self.removed.is_empty() && self.holds.is_empty())
    }

    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.works.values().flat_map(|(content, _)| &content.objects)
    }

    /// Whether the Work has the manifests that it should.
    pub fn matches(&self, work: &WorkView) -> bool {
        let Some((content, hash)) = self.works.get(work.name()) else { return false };
        if work.is_edited() || work.orders.content.is_empty() {
            return false;
        }
        // The API server tidies the manifests of a Work, so those that are kept hash otherwise than they did.
        work.orders.content == *hash || (!self.kept.is_empty() && is_same_content(content, work))
    }

    /// Whether the cluster's Works have these manifests and these enforced policies.
    pub fn is_delivered(&self, cluster: ClusterView) -> bool {
        let has_policies = |work: &WorkView| work.orders.policies.description == self.policies.list.description;
        cluster.live_works().count() == self.works.len()
            && cluster.live_works().all(|work| self.matches(work) && has_policies(work))
    }
}

pub fn is_same_content(content: &WorkContent, work: &WorkView) -> bool {
    let stored: HashMap<&ObjectId, &Object> = work.objects.iter().map(|object| (object.id(), object)).collect();
    let is_same = |wanted: &Object| {
        stored
            .get(wanted.id())
            .is_some_and(|stored| *stored == wanted || stored.to_value().ok() == wanted.to_value().ok())
    };
    content.objects.len() == work.objects.len() && content.objects.iter().all(is_same)
}
