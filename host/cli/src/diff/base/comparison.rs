//! Sets what one cluster gets from the base against what it gets from the new tree.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};

use leeway_api::ObjectId;
use leeway_api::placement::PlacementId;
use leeway_engine::Cluster;
use leeway_engine::envelope::Item;
use leeway_engine::render::Rendered;

use super::causes::{Inputs, Target, Tree};
use super::change::{Action, Cause, Causes, Change};
use super::removals::{Loss, Succession};
use super::tally::Tally;
use super::{fields, redact};
use crate::preview::{self, Deliveries, Preview, Route};

/// So many differences are remembered, with the entries that they came to.
const MOST_REMEMBERED: usize = 50_000;

pub struct Comparison<'a> {
    /// The base and the new tree, as in every pair here.
    trees: [Tree<'a>; 2],
    successions: HashMap<Option<&'a PlacementId>, Succession<'a>>,
    /// What any placement of the base selects.
    selected: HashSet<&'a ObjectId>,
    /// Of each object that has changed so far, for each pair of routes.
    inputs: HashMap<ObjectId, Vec<Inputs<'a>>>,
    /// By a hash of an object's identity, its differences and their circumstances.
    remembered: HashMap<u64, Vec<usize>>,
    differences_remembered: usize,
    hasher: RandomState,
    pub tally: Tally,
}

/// One cluster in both trees.
pub struct Pair<'a> {
    /// Its place among the clusters of both.
    pub number: u32,
    /// None in a tree that lacks it.
    pub clusters: [Option<&'a Cluster>; 2],
    pub deliveries: [Deliveries<'a>; 2],
}

/// An object that a cluster gets, and the route by which it does.
#[derive(Clone, Copy)]
struct Delivered<'a, 'p> {
    route: &'a Route,
    rendered: &'p Rendered,
    item: &'p Item,
}

impl<'a> Pair<'a> {
    fn objects(&self, side: usize) -> impl Iterator<Item = Delivered<'a, '_>> {
        let deliveries = self.deliveries[side].iter();
        deliveries.flat_map(|(route, rendered)| rendered.items.iter().map(|item| Delivered { route, rendered, item }))
    }

    fn rendered(&self, side: usize, route: &Route) -> Option<&Rendered> {
        self.deliveries[side].iter().find(|(other, _)| other.placement == route.placement).map(|(_, it)| it)
    }

    /// For a cluster that is in both trees.
    fn targets<'p>(&'p self, rendered: [&'p Rendered; 2]) -> [Target<'p>; 2] {
        [0, 1].map(|side| Target { cluster: self.clusters[side].expect("it was rendered"), rendered: rendered[side] })
    }
}

impl<'a> Comparison<'a> {
    pub fn new(base: &'a Preview, new: &'a Preview) -> Self {
        let items = base.routes.iter().flat_map(|route| route.items.iter().flatten());
        let succession = |route: &'a Route| (route.placement.as_ref(), Succession::of(route, base, new));
        Self {
            trees: [Tree::of(base), Tree::of(new)],
            successions: base.routes.iter().map(succession).collect(),
            selected: items.map(|item| item.object.id()).collect(),
            inputs: HashMap::new(),
            remembered: HashMap::new(),
            differences_remembered: 0,
            hasher: RandomState::new(),
            tally: Tally::default(),
        }
    }

    pub fn add(&mut self, pair: &Pair<'a>) -> Result<(), String> {
        let Some(cluster) = pair.clusters[1] else {
            for object in preview::objects(&pair.deliveries[0]) {
                let reason = "since the cluster leaves the fleet".to_owned();
                let change = Change::Removed { action: Action::Leave, reason };
                self.tally.add(pair.number, object.id(), change, Cause::Cluster.into());
            }
            return Ok(());
        };
        let has_cluster_changed = pair.clusters[0] != pair.clusters[1];
        let mut earlier: HashMap<&ObjectId, Delivered> = pair.objects(0).map(|it| (it.item.object.id(), it)).collect();
        // The objects that their placement no longer delivers, each with the placement that now does.
        let mut lost: HashMap<&ObjectId, Option<&PlacementId>> = HashMap::new();
        for after in pair.objects(1) {
            let id = after.item.object.id();
            let Some(before) = earlier.remove(id) else {
                self.add_new(pair, after)?;
                continue;
            };
            if before.item.object != after.item.object {
                self.add_fields(pair, [before, after], has_cluster_changed)?;
            }
            if before.route.placement != after.route.placement {
                let next = self.successions[&before.route.placement.as_ref()].next;
                if next.is_none_or(|next| !next.picks(&cluster.name) || next.source(id).is_none()) {
                    lost.insert(id, after.route.placement.as_ref());
                }
            }
        }
        lost.extend(earlier.into_keys().map(|id| (id, None)));
        if !lost.is_empty() {
            self.add_losses(pair, cluster, &lost);
        }
        Ok(())
    }

    fn add_fields(
        &mut self,
        pair: &Pair,
        forms: [Delivered<'a, '_>; 2],
        has_cluster_changed: bool,
    ) -> Result<(), String> {
        let id = forms[1].item.object.id();
        let [before, after] = redact::pair(&forms[0].item.object, &forms[1].item.object)?;
        let differences = fields::differences(&before, &after);
        let targets = pair.targets(forms.map(|form| form.rendered));
        let routes = forms.map(|form| form.route);
        let inputs = inputs_of(&mut self.inputs, &self.trees, routes, id);
        let circumstances = inputs.circumstances(targets, has_cluster_changed);

        let key = self.hasher.hash_one((id, routes.map(|route| &route.placement), &differences, &circumstances));
        if let Some(entries) = self.remembered.get(&key) {
            entries.iter().for_each(|entry| self.tally.add_again(pair.number, *entry));
            return Ok(());
        }
        let causes = inputs.of_fields(&differences, &circumstances, targets);
        let add = |(difference, causes)| self.tally.add(pair.number, id, Change::of_field(difference), causes);
        let entries = differences.iter().zip(causes).map(add).collect();
        self.differences_remembered += differences.len();
        if self.differences_remembered > MOST_REMEMBERED {
            self.differences_remembered = 0;
            self.remembered.clear();
        }
        self.remembered.insert(key, entries);
        Ok(())
    }

    fn add_new(&mut self, pair: &Pair, Delivered { route, rendered, item }: Delivered<'a, '_>) -> Result<(), String> {
        let id = item.object.id();
        let [base, new] = [self.trees[0].preview, self.trees[1].preview];
        let earlier = base.route(route.placement.as_ref());
        let placement = || route.placement.clone().map_or(Cause::Source, Cause::Placement).into();
        let on_hub = item.envelope.as_deref().unwrap_or(id);
        let is_new = !self.selected.contains(id);
        let causes = match (earlier, pair.rendered(0, route)) {
            // An object that was on the hub as it is now came in by a selector.
            _ if is_new => match base.inventory.get(on_hub).zip(new.inventory.get(on_hub)) {
                Some((before, after)) if before.object == after.object => placement(),
                _ => Cause::Source.into(),
            },
            _ if pair.clusters[0].is_none() => Cause::Cluster.into(),
            (Some(earlier), None) if earlier.confinement != route.confinement => {
                Cause::Confinement(id.namespace.clone()).into()
            }
            (Some(earlier), None) if earlier.policy == route.policy => Cause::Cluster.into(),
            (Some(earlier), Some(before)) if earlier.source(id).is_some() => {
                self.causes_of_drop(pair, [earlier, route], [before, rendered], id)
            }
            _ => placement(),
        };
        let manifest = if is_new { Some(redact::one(&item.object)?.into_owned()) } else { None };
        self.tally.add(pair.number, id, Change::Added(manifest), causes);
        Ok(())
    }

    fn add_losses(&mut self, pair: &Pair<'a>, cluster: &Cluster, lost: &HashMap<&ObjectId, Option<&PlacementId>>) {
        let wanted: Vec<&ObjectId> = preview::objects(&pair.deliveries[1]).map(|object| object.id()).collect();
        for (route, before) in &pair.deliveries[0] {
            let items: Vec<&Item> = before.items.iter().filter(|item| lost.contains_key(item.object.id())).collect();
            if items.is_empty() {
                continue;
            }
            let after = pair.rendered(1, route);
            let has = after.map_or(0, |after| after.items.len());
            let placement = route.placement.as_ref();
            let loss = Loss { cluster, items: &items, had: before.items.len(), has, wanted: &wanted };
            let mut removals: HashMap<ObjectId, Change> = self.successions[&placement].foresee(&loss);
            for item in items {
                let id = item.object.id();
                let succession = &self.successions[&placement];
                let causes = match (succession.why(item, cluster).1, succession.next.zip(after)) {
                    (Some(cause), _) => cause.into(),
                    (None, Some((next, after))) => self.causes_of_drop(pair, [route, next], [before, after], id),
                    (None, None) => Cause::Source.into(),
                };
                if let Some(change) = removals.remove(id).or_else(|| lost[id].cloned().map(Change::Moved)) {
                    self.tally.add(pair.number, id, change, causes);
                }
            }
        }
    }

    fn causes_of_drop(
        &mut self,
        pair: &Pair,
        routes: [&'a Route; 2],
        rendered: [&Rendered; 2],
        id: &ObjectId,
    ) -> Causes {
        let targets = pair.targets(rendered);
        let inputs = inputs_of(&mut self.inputs, &self.trees, routes, id);
        let circumstances = inputs.circumstances(targets, pair.clusters[0] != pair.clusters[1]);
        inputs.of_drop(&circumstances, targets)
    }
}

fn inputs_of<'a, 'k>(
    known: &'k mut HashMap<ObjectId, Vec<Inputs<'a>>>,
    trees: &[Tree<'a>; 2],
    routes: [&'a Route; 2],
    id: &ObjectId,
) -> &'k mut Inputs<'a> {
    if !known.contains_key(id) {
        known.insert(id.clone(), Vec::new());
    }
    let all = known.get_mut(id).expect("it is there now");
    let position = all.iter().position(|inputs| inputs.are_of(routes)).unwrap_or_else(|| {
        all.push(Inputs::of(trees, routes, id));
        all.len() - 1
    });
    &mut all[position]
}
