//! Does offline what a hub would do: selects, picks and renders. Both `render` and `diff` start here.

mod route;

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use kube::ResourceExt;
use leeway_api::overrides::Override;
use leeway_api::placement::{Placement, PlacementId};
use leeway_engine::inventory::{Inventory, Shelf, ShelfId, Source};
use leeway_engine::policy::{Chain, Policy};
use leeway_engine::render::{Edit, Rendered};
use leeway_engine::select::{self, Exclusions, Selected};
use leeway_engine::warnings::{self, Summary};
use leeway_engine::{Cluster, Object, id_of, strip};
use leeway_sandbox::HookName;
pub use route::Route;

use crate::input::{Args, Fleet, Warnings};
use crate::{output, policies};

/// Clusters are rendered together up to this much output, so that memory does not grow with what is printed.
const BYTES_AT_A_TIME: usize = 32 << 20;
const CLUSTERS_AT_A_TIME: usize = 128;

pub struct Preview {
    pub fleet: Fleet,
    pub chain: Chain,
    /// By name, as the fleet's members are.
    pub clusters: Vec<Cluster>,
    /// By placement.
    pub routes: Vec<Route>,
    /// What the placements select from.
    pub inventory: Inventory,
    exclusions: Exclusions,
}

/// How objects come to clusters.
#[derive(Clone, Copy)]
pub enum Routing<'a> {
    /// Every object to every cluster.
    Everywhere,
    /// By the placements, on a hub that has had none before.
    Placements,
    /// By the placements, on a hub that held this input before, and keeps the clusters that it picked then.
    PlacementsAfter(&'a Preview),
}

/// What one cluster gets, by route.
pub type Deliveries<'a> = Vec<(&'a Route, Rendered)>;

/// Renders a preview's clusters a few at a time, and gathers what the warnings need.
pub struct Renderer<'a> {
    preview: &'a Preview,
    overrides: Vec<&'a Override>,
    /// For each route.
    summaries: Vec<Summary>,
    clusters_done: usize,
}

impl Preview {
    pub fn new(args: &Args, hook: HookName, warnings: &Warnings) -> Result<Self> {
        let mut fleet = Fleet::read(&args.files, args, warnings)?;
        require_members(&fleet)?;
        let loader = policies::loader(Arc::new(policies::PrintLogs))?;
        let chain = policies::chain(&loader, args, &mut fleet, hook)?;
        let routing = if fleet.placements.is_empty() { Routing::Everywhere } else { Routing::Placements };
        Ok(Self::of(fleet, chain, args, routing, warnings))
    }

    pub fn of(mut fleet: Fleet, chain: Chain, args: &Args, routing: Routing, warnings: &Warnings) -> Self {
        let objects = std::mem::take(&mut fleet.objects).into_iter().map(|entry| entry.value());
        let mut preview = Self {
            clusters: fleet.members.iter().map(Cluster::from).collect(),
            fleet,
            chain,
            routes: Vec::new(),
            inventory: Inventory::default(),
            exclusions: Exclusions { namespaces: vec![args.hub_namespace.clone()], kinds: Vec::new() },
        };
        let earlier = match routing {
            Routing::Everywhere => {
                let stripped = objects.map(|mut object| {
                    strip::for_hub(&mut object);
                    Object::from_value(&object)
                });
                preview.routes = vec![Route::of(Ok(stripped.collect()), preview.clusters.iter())];
                return preview;
            }
            Routing::Placements => None,
            Routing::PlacementsAfter(earlier) => Some(earlier),
        };
        preview.inventory = inventory_of(objects, &preview.fleet);
        for placement in &preview.fleet.placements {
            let earlier = earlier.and_then(|earlier| earlier.route(Some(&placement.id())));
            let route = Route::new(placement, &preview, earlier, warnings);
            preview.routes.push(route);
        }
        preview
    }

    pub fn route(&self, placement: Option<&PlacementId>) -> Option<&Route> {
        let found = self.routes.binary_search_by(|route| route.placement.as_ref().cmp(&placement));
        found.ok().map(|at| &self.routes[at])
    }

    /// The index of the cluster of this name.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.clusters.binary_search_by(|cluster| cluster.name.as_str().cmp(name)).ok()
    }

    /// What a placement, which need not be one of this input's, would select here.
    pub fn select(&self, placement: &Placement) -> Result<Selected<'_>, String> {
        let home = placement.metadata.namespace.as_deref();
        select::select(&placement.spec.resource_selectors, home, &self.inventory, &self.exclusions)
    }

    /// The indexes of these clusters; with none named, of all.
    pub fn choose(&self, names: &[String]) -> Result<Vec<usize>> {
        if let Some(unknown) = names.iter().find(|name| self.position(name).is_none()) {
            let known: Vec<&str> = self.clusters.iter().take(10).map(|cluster| cluster.name.as_str()).collect();
            bail!("the input has no MemberCluster {unknown}; it has {}", known.join(", "));
        }
        Ok((0..self.clusters.len()).filter(|at| names.is_empty() || names.contains(&self.clusters[*at].name)).collect())
    }

    pub fn clusters_at_a_time(&self) -> usize {
        let items = self.routes.iter().flat_map(|route| route.items.iter().flatten());
        let bytes: usize = items.map(|item| item.object.text().len()).sum();
        (BYTES_AT_A_TIME / bytes.max(1)).clamp(1, CLUSTERS_AT_A_TIME)
    }

    pub fn renderer(&self) -> Renderer<'_> {
        let summary = |route: &Route| Summary { is_rendered: true, ..route.summary.clone() };
        let summaries = self.routes.iter().map(summary).collect();
        Renderer { preview: self, overrides: self.fleet.overrides.iter().collect(), summaries, clusters_done: 0 }
    }

    /// Renders the chosen clusters, hands each over in order, and then gives any warnings.
    pub fn each_cluster<'a>(
        &'a self,
        chosen: &[usize],
        explain: bool,
        warnings: &Warnings,
        mut take: impl FnMut(&'a Cluster, Result<Deliveries<'a>, String>) -> Result<()>,
    ) -> Result<()> {
        let mut renderer = self.renderer();
        for some in chosen.chunks(self.clusters_at_a_time()) {
            for (at, result) in some.iter().zip(renderer.render(some, explain)) {
                take(&self.clusters[*at], result)?;
            }
        }
        renderer.warn(warnings);
        Ok(())
    }
}

pub fn require_members(fleet: &Fleet) -> Result<()> {
    ensure!(!fleet.members.is_empty(), "the input has no MemberCluster, so there is no cluster to render for");
    Ok(())
}

impl<'a> Renderer<'a> {
    /// What each of the clusters with these indexes gets.
    pub fn render(&mut self, some: &[usize], explain: bool) -> Vec<Result<Deliveries<'a>, String>> {
        let Preview { clusters: all, routes, chain, .. } = self.preview;
        let mut results: Vec<Result<Deliveries, String>> = some.iter().map(|_| Ok(Vec::new())).collect();
        for (route, summary) in routes.iter().zip(&mut self.summaries) {
            let picked: Vec<usize> = (0..some.len()).filter(|at| route.picks(&all[some[*at]].name)).collect();
            let clusters: Vec<&Cluster> = picked.iter().map(|at| &all[some[*at]]).collect();
            let rendered = route.render(&self.overrides, chain, explain, &clusters);
            for (at, rendered) in picked.into_iter().zip(rendered) {
                match &rendered {
                    Ok(rendered) => summary.note_render(rendered, &self.overrides),
                    Err(_) => summary.is_rendered = false,
                }
                match (&mut results[at], rendered) {
                    (Ok(deliveries), Ok(rendered)) => deliveries.push((route, rendered)),
                    (result @ Ok(_), Err(problem)) => *result = Err(route.titled(&problem)),
                    (Err(_), _) => {}
                }
            }
        }
        self.clusters_done += some.len();
        results.into_iter().map(|result| result.and_then(without_repeats)).collect()
    }

    pub fn warn(mut self, warnings: &Warnings) {
        let Preview { fleet, chain, clusters, .. } = self.preview;
        for summary in &mut self.summaries {
            summary.is_rendered &= self.clusters_done == clusters.len();
        }
        let is_given = |policy: &&Policy| fleet.policies.iter().any(|(given, _)| given.name_any() == policy.name());
        let policies: Vec<&Policy> = chain.custom().iter().map(AsRef::as_ref).filter(is_given).collect();
        // A policy on trial is no mistake, and so must not fail `--strict`.
        for policy in policies.iter().filter(|policy| policy.is_shadow()) {
            output::note(format_args!("WasmPolicy {} is in Shadow mode, so it changes nothing here", policy.name()));
        }
        let (placements, clusters): (Vec<_>, Vec<_>) = (self.summaries.iter().collect(), clusters.iter().collect());
        let overrides = &self.overrides;
        let fleet = warnings::Fleet { placements: &placements, overrides, policies: &policies, clusters: &clusters };
        fleet.warnings().into_iter().for_each(|warning| warnings.add(warning.text));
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
