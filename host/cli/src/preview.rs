//! Does offline what a hub would do: selects, picks and renders. Both `render` and `diff` start here.

use std::collections::{BTreeSet, HashMap};

use anyhow::{Result, bail, ensure};
use kube::ResourceExt;
use kube::api::ObjectMeta;
use leeway_api::ObjectId;
use leeway_api::overrides::Override;
use leeway_api::placement::{Placement, PlacementId};
use leeway_api::strategy::ApplyStrategy;
use leeway_engine::envelope::{self, Item};
use leeway_engine::inventory::{Inventory, Shelf, ShelfId, Source};
use leeway_engine::pick::{self, Candidate};
use leeway_engine::policy::{Chain, Policy};
use leeway_engine::render::{Edit, Job, Rendered};
use leeway_engine::select::{self, Exclusions};
use leeway_engine::warnings::{self, Summary};
use leeway_engine::{Cluster, Object, id_of, strip};
use leeway_sandbox::HookName;

use crate::input::{Args, Fleet};
use crate::{output, policies};

/// Clusters are rendered together up to this much output, so that memory does not grow with what is printed.
const BYTES_AT_A_TIME: usize = 32 << 20;
const CLUSTERS_AT_A_TIME: usize = 128;

pub struct Preview {
    pub fleet: Fleet,
    pub chain: Chain,
    clusters: Vec<Cluster>,
    pub routes: Vec<Route>,
}

/// What one placement selects and picks. An input with no placement has one route, of everything to everywhere.
pub struct Route {
    pub placement: Option<PlacementId>,
    pub strategy: ApplyStrategy,
    /// The placement's.
    pub metadata: ObjectMeta,
    pub items: Result<Vec<Item>, String>,
    /// What its selectors match, but a hub's controllers made.
    pub byproducts: BTreeSet<ObjectId>,
    /// Before anything is rendered.
    summary: Summary,
}

/// What one cluster gets, by route.
pub type Deliveries<'a> = Vec<(&'a Route, Rendered)>;

impl Preview {
    pub fn new(args: &Args, hook: HookName) -> Result<Self> {
        let mut fleet = Fleet::read(args)?;
        ensure!(!fleet.members.is_empty(), "the input has no MemberCluster, so there is no cluster to render for");
        let chain = policies::chain(args, &mut fleet, hook)?;
        let clusters: Vec<Cluster> = fleet.members.iter().map(Cluster::from).collect();
        let objects = std::mem::take(&mut fleet.objects).into_iter().map(|entry| entry.value());
        let routes = if fleet.placements.is_empty() {
            let stripped = objects.map(|mut object| {
                strip::for_hub(&mut object);
                Object::from_value(&object)
            });
            vec![Route::of(Ok(stripped.collect()), clusters.iter())]
        } else {
            let inventory = inventory_of(objects, &fleet);
            let exclusions = Exclusions { namespaces: vec![args.hub_namespace.clone()], kinds: Vec::new() };
            fleet
                .placements
                .iter()
                .map(|placement| Route::new(placement, &fleet, &clusters, &inventory, &exclusions))
                .collect()
        };
        Ok(Self { fleet, chain, clusters, routes })
    }

    /// The indexes of these clusters; with none named, of all.
    pub fn choose(&self, names: &[String]) -> Result<Vec<usize>> {
        if let Some(unknown) = names.iter().find(|name| self.clusters.iter().all(|cluster| cluster.name != **name)) {
            let known: Vec<&str> = self.clusters.iter().take(10).map(|cluster| cluster.name.as_str()).collect();
            bail!("the input has no MemberCluster {unknown}; it has {}", known.join(", "));
        }
        Ok((0..self.clusters.len()).filter(|at| names.is_empty() || names.contains(&self.clusters[*at].name)).collect())
    }

    /// Renders the chosen clusters a few at a time, hands each over in order, and then prints any warnings.
    pub fn each_cluster<'a>(
        &'a self,
        chosen: &[usize],
        explain: bool,
        mut take: impl FnMut(&'a Cluster, Result<Deliveries<'a>, String>) -> Result<()>,
    ) -> Result<()> {
        let overrides: Vec<&Override> = self.fleet.overrides.iter().collect();
        let is_rendered = chosen.len() == self.clusters.len();
        let mut summaries: Vec<Summary> =
            self.routes.iter().map(|route| Summary { is_rendered, ..route.summary.clone() }).collect();
        let items = self.routes.iter().flat_map(|route| route.items.iter().flatten());
        let bytes: usize = items.map(|item| item.object.text().len()).sum();
        for some in chosen.chunks((BYTES_AT_A_TIME / bytes.max(1)).clamp(1, CLUSTERS_AT_A_TIME)) {
            let mut results: Vec<Result<Deliveries, String>> = some.iter().map(|_| Ok(Vec::new())).collect();
            for (route, summary) in self.routes.iter().zip(&mut summaries) {
                let is_picked = |at: &usize| summary.clusters.contains(&self.clusters[some[*at]].name);
                let picked: Vec<usize> = (0..some.len()).filter(is_picked).collect();
                let clusters: Vec<&Cluster> = picked.iter().map(|at| &self.clusters[some[*at]]).collect();
                let rendered = route.render(&overrides, &self.chain, explain, &clusters);
                for (at, rendered) in picked.into_iter().zip(rendered) {
                    match &rendered {
                        Ok(rendered) => summary.note_render(rendered, &overrides),
                        Err(_) => summary.is_rendered = false,
                    }
                    match (&mut results[at], rendered) {
                        (Ok(deliveries), Ok(rendered)) => deliveries.push((route, rendered)),
                        (result @ Ok(_), Err(problem)) => *result = Err(route.titled(&problem)),
                        (Err(_), _) => {}
                    }
                }
            }
            for (at, result) in some.iter().zip(results) {
                take(&self.clusters[*at], result.and_then(without_repeats))?;
            }
        }
        self.warn(&summaries, &overrides);
        Ok(())
    }

    fn warn(&self, summaries: &[Summary], overrides: &[&Override]) {
        let is_given =
            |policy: &&Policy| self.fleet.policies.iter().any(|(given, _)| given.name_any() == policy.name());
        let policies: Vec<&Policy> = self.chain.custom().iter().map(AsRef::as_ref).filter(is_given).collect();
        for policy in policies.iter().filter(|policy| policy.is_shadow()) {
            output::warning(format_args!("WasmPolicy {} is in Shadow mode, so it changes nothing here", policy.name()));
        }
        let (placements, clusters): (Vec<_>, Vec<_>) = (summaries.iter().collect(), self.clusters.iter().collect());
        let fleet = warnings::Fleet { placements: &placements, overrides, policies: &policies, clusters: &clusters };
        fleet.warnings().into_iter().for_each(|warning| output::warning(warning.text));
    }
}

impl Route {
    /// Of these objects to these clusters, with no placement.
    fn of<'a>(selected: Result<Vec<Object>, String>, clusters: impl Iterator<Item = &'a Cluster>) -> Self {
        let unwrapped = selected.and_then(|selected| envelope::unwrap(&selected, &[]));
        let mut summary = Summary {
            items: unwrapped.as_ref().ok().map(|unwrapped| unwrapped.items.clone()),
            clusters: clusters.map(|cluster| cluster.name.clone()).collect(),
            ..Summary::default()
        };
        summary.note_envelopes(unwrapped.as_ref().map_or(&[], |unwrapped| &unwrapped.passed_over));
        Self {
            placement: None,
            strategy: ApplyStrategy::default(),
            metadata: ObjectMeta::default(),
            items: unwrapped.map(|unwrapped| unwrapped.items),
            byproducts: BTreeSet::new(),
            summary,
        }
    }

    fn new(
        placement: &Placement,
        fleet: &Fleet,
        clusters: &[Cluster],
        inventory: &Inventory,
        exclusions: &Exclusions,
    ) -> Self {
        let (id, spec) = (placement.id(), &placement.spec);
        let selected = select::select(&spec.resource_selectors, id.namespace.as_deref(), inventory, exclusions);
        let byproducts = selected.iter().flat_map(|it| &it.byproducts).map(|it| it.object.id().clone()).collect();
        let written_in_vain = selected.as_ref().map(select::Selected::written_in_vain).unwrap_or_default();
        let selected = selected.map(|selected| selected.objects());
        for selector in &spec.resource_selectors {
            let mut of_its_kind = selected.iter().flatten().filter(|object| object.id().kind == selector.kind());
            if let Some(object) = of_its_kind.find(|object| object.version() != selector.version) {
                let (asked, written) = (&selector.version, object.version());
                output::warning(format_args!(
                    "{} {id} selects {} at version {asked}, but that has version {written}; a hub converts it, or \
                     refuses a version that it does not serve",
                    id.kind(),
                    object.id()
                ));
            }
        }
        let candidates: Vec<Candidate> = (clusters.iter().zip(&fleet.members))
            .map(|(cluster, member)| Candidate { cluster, taints: &member.spec.taints, tenure: pick::Tenure::New })
            .collect();
        let picked = pick::pick(&id, &spec.policy(), &candidates);
        let mut route = Self {
            placement: Some(id.clone()),
            strategy: spec.apply_strategy(),
            metadata: placement.metadata.clone(),
            byproducts,
            ..Self::of(selected.clone(), picked.clusters.iter().map(|at| &clusters[*at]))
        };
        route.summary.placement = Some(id);
        if let Ok(selected) = &selected {
            route.summary.note_selection(&spec.resource_selectors, selected, &picked);
            route.summary.note_written_in_vain(&written_in_vain);
        }
        route
    }

    fn render(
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

    fn titled(&self, text: &str) -> String {
        self.placement.as_ref().map_or_else(|| text.to_owned(), |id| format!("{} {id}: {text}", id.kind()))
    }
}

fn inventory_of(objects: impl Iterator<Item = serde_json::Value>, fleet: &Fleet) -> Inventory {
    let mut inventory = Inventory::default();
    for object in objects {
        let id = id_of(&object);
        let Some(mut source) = Source::new(object) else { continue };
        if id.kind.is_namespace() {
            // An API server adds this one, and selectors use it.
            source.labels.insert("kubernetes.io/metadata.name".into(), id.name);
        }
        let empty = Shelf::new(fleet.scopes.is_namespaced(&id.kind));
        inventory.shelves.entry(ShelfId::preferred(id.kind)).or_insert(empty).insert(source);
    }
    inventory
}

/// On a member, the first placement to arrive keeps an object. That can be previewed only if they agree on it.
fn without_repeats<'a>(mut deliveries: Deliveries<'a>) -> Result<Deliveries<'a>, String> {
    if deliveries.len() < 2 {
        return Ok(deliveries);
    }
    let mut seen: HashMap<_, (&Route, Object)> = HashMap::new();
    for (route, rendered) in &mut deliveries {
        for item in std::mem::take(&mut rendered.items) {
            let id = item.object.id();
            let Some((first, earlier)) = seen.get(id) else {
                seen.insert(id.clone(), (route, item.object.clone()));
                rendered.items.push(item);
                continue;
            };
            if *earlier != item.object {
                let other = first.placement.as_ref().map(ToString::to_string).unwrap_or_default();
                return Err(route.titled(&format!("{id} is also placed by {other}, and only one can own it")));
            }
        }
    }
    Ok(deliveries)
}

/// Each object that a cluster gets.
pub fn objects<'a>(deliveries: &'a Deliveries) -> impl Iterator<Item = &'a Object> {
    deliveries.iter().flat_map(|(_, rendered)| &rendered.items).map(|item| &item.object)
}

/// Each change that a policy made for a cluster.
pub fn edits<'a>(deliveries: &'a Deliveries) -> impl Iterator<Item = &'a Edit> {
    deliveries.iter().flat_map(|(_, rendered)| &rendered.edits)
}
