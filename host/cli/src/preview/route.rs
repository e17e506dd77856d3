//! What one placement selects and picks.

use std::collections::{BTreeSet, HashMap};

use kube::api::ObjectMeta;
use leeway_api::ObjectId;
use leeway_api::cluster::MemberCluster;
use leeway_api::overrides::Override;
use leeway_api::placement::{Placement, PlacementId, PlacementPolicy};
use leeway_api::removal::Reason;
use leeway_api::strategy::ApplyStrategy;
use leeway_engine::confinement::Confinement;
use leeway_engine::envelope::{self, Item};
use leeway_engine::pick::{self, Candidate, Picked, Rejection, Tenure, Verdict};
use leeway_engine::policy::Chain;
use leeway_engine::render::{Job, Rendered};
use leeway_engine::select::Selected;
use leeway_engine::warnings::Summary;
use leeway_engine::{Cluster, Object};

use super::Preview;
use crate::input::Warnings;

/// An input with no placement has one route, of everything to everywhere.
pub struct Route {
    pub placement: Option<PlacementId>,
    pub policy: PlacementPolicy,
    pub confinement: Confinement,
    pub strategy: ApplyStrategy,
    /// The placement's.
    pub metadata: ObjectMeta,
    pub items: Result<Vec<Item>, String>,
    /// Where each object is among the items.
    positions: HashMap<ObjectId, usize>,
    /// What its selectors match, but a hub's controllers made.
    pub byproducts: BTreeSet<ObjectId>,
    /// For each of the preview's clusters. With no placement, there is none.
    pub verdicts: Vec<Verdict>,
    /// Before anything is rendered.
    pub(super) summary: Summary,
}

impl Route {
    /// Of these objects to these clusters, with no placement.
    pub(super) fn of<'a>(selected: Result<Vec<Object>, String>, clusters: impl Iterator<Item = &'a Cluster>) -> Self {
        let unwrapped = selected.and_then(|selected| envelope::unwrap(&selected, &[]));
        let mut summary = Summary {
            items: unwrapped.as_ref().ok().map(|unwrapped| unwrapped.items.clone()),
            clusters: clusters.map(|cluster| cluster.name.clone()).collect(),
            ..Summary::default()
        };
        summary.note_envelopes(unwrapped.as_ref().map_or(&[], |unwrapped| &unwrapped.passed_over));
        let items = unwrapped.map(|unwrapped| unwrapped.items);
        Self {
            placement: None,
            policy: PlacementPolicy::default(),
            confinement: Confinement::default(),
            strategy: ApplyStrategy::default(),
            metadata: ObjectMeta::default(),
            positions: items.iter().flatten().map(|item| item.object.id().clone()).zip(0..).collect(),
            items,
            byproducts: BTreeSet::new(),
            verdicts: Vec::new(),
            summary,
        }
    }

    /// `earlier` is the same placement's route on the hub before this input.
    pub(super) fn new(placement: &Placement, preview: &Preview, earlier: Option<&Self>, warnings: &Warnings) -> Self {
        let (id, spec, policy) = (placement.id(), &placement.spec, placement.spec.policy());
        let selected = preview.select(placement);
        let byproducts = selected.iter().flat_map(|it| &it.byproducts).map(|it| it.object.id().clone()).collect();
        let written_in_vain = selected.as_ref().map(Selected::written_in_vain).unwrap_or_default();
        let selected = selected.map(|selected| selected.objects());
        for selector in &spec.resource_selectors {
            let mut of_its_kind = selected.iter().flatten().filter(|object| object.id().kind == selector.kind());
            if let Some(object) = of_its_kind.find(|object| object.version() != selector.version) {
                let (asked, written) = (&selector.version, object.version());
                warnings.add(format_args!(
                    "{} {id} selects {} at version {asked}, but that has version {written}; a hub converts it, or \
                     refuses a version that it does not serve",
                    id.kind(),
                    object.id()
                ));
            }
        }
        let confinement = preview.fleet.confinement_of(placement);
        let verdicts = pick::pick(&policy, &candidates(placement, &confinement, preview, earlier));
        let picked = Picked::of(&policy, &verdicts);
        let mut route = Self {
            placement: Some(id.clone()),
            policy,
            confinement,
            strategy: spec.apply_strategy(),
            metadata: placement.metadata.clone(),
            byproducts,
            verdicts,
            ..Self::of(selected.clone(), picked.clusters.iter().map(|at| &preview.clusters[*at]))
        };
        route.summary.placement = Some(id);
        if let Ok(selected) = &selected {
            route.summary.note_selection(&spec.resource_selectors, selected, &picked);
            route.summary.note_written_in_vain(&written_in_vain);
        }
        route
    }

    pub fn picked(&self) -> &BTreeSet<String> {
        &self.summary.clusters
    }

    pub fn picks(&self, cluster: &str) -> bool {
        self.picked().contains(cluster)
    }

    /// Why it does not pick a cluster that the same placement's `earlier` route did.
    pub fn why_unpicked(&self, earlier: &Self, cluster: &Cluster) -> Reason {
        if self.confinement.admits(cluster) {
            pick::why_unpicked(&earlier.policy, &self.policy, cluster)
        } else {
            Reason::Confined
        }
    }

    /// A selected object as the user wrote it.
    pub fn source(&self, id: &ObjectId) -> Option<&Item> {
        Some(&self.items.as_ref().ok()?[*self.positions.get(id)?])
    }

    pub(super) fn render(
        &self,
        overrides: &[&Override],
        chain: &Chain,
        explain: bool,
        clusters: &[&Cluster],
    ) -> Vec<Result<Rendered, String>> {
        match &self.items {
            Ok(items) => Job { placement: self.placement.as_ref(), items, overrides, chain, explain }.render(clusters),
            Err(problem) => vec![Err(problem.clone()); clusters.len()],
        }
    }

    pub fn titled(&self, text: &str) -> String {
        self.placement.as_ref().map_or_else(|| text.to_owned(), |id| format!("{} {id}: {text}", id.kind()))
    }
}

/// `earlier` is as for [`Route::new`].
fn candidates<'a>(
    placement: &Placement,
    confinement: &Confinement,
    preview: &'a Preview,
    earlier: Option<&'a Route>,
) -> Vec<Candidate<'a>> {
    let has_same_criteria =
        earlier.is_some_and(|it| pick::criteria(&it.policy) == pick::criteria(&placement.spec.policy()));
    let namespace = placement.metadata.namespace.as_deref();
    // A namespace that a ClusterResourcePlacement of the input delivers will be there. Their routes come first.
    let brings_it =
        |route: &&Route| namespace.is_some_and(|name| route.source(&ObjectId::of_namespace(name)).is_some());
    let bringers: Vec<&Route> = preview.routes.iter().filter(brings_it).collect();
    let candidate = |(cluster, member): (&'a Cluster, &'a MemberCluster)| {
        let earlier = earlier.filter(|earlier| earlier.picks(&cluster.name));
        let tenure = match earlier {
            Some(_) if has_same_criteria => Tenure::Bound,
            Some(_) => Tenure::Holding,
            None => Tenure::New,
        };
        let is_lacking =
            namespace.zip(member.status.as_ref()).is_some_and(|(name, status)| status.lacks_namespace(name));
        Candidate {
            bar: (!confinement.admits(cluster)).then_some(Rejection::Confined),
            lacks_namespace: is_lacking && !bringers.iter().any(|route| route.picks(&cluster.name)),
            earlier: earlier.map(|earlier| &earlier.policy),
            ..Candidate::new(cluster, member, tenure)
        }
    };
    preview.clusters.iter().zip(&preview.fleet.members).map(candidate).collect()
}
