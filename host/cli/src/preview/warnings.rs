//! Finds the overrides and policies that reach nothing, and says why.

use std::collections::BTreeSet;

use leeway_api::overrides::{Override, PlacementScope};
use leeway_engine::label_selector_fits;
use leeway_engine::render::targeting::{self, Index};
use leeway_engine::select::Item;

use super::{Deliveries, Preview, Route};

pub struct Warnings<'a> {
    preview: &'a Preview,
    said: BTreeSet<String>,
    fitted: BTreeSet<usize>,
    any_failed: bool,
}

impl<'a> Warnings<'a> {
    pub fn new(preview: &'a Preview) -> Self {
        Self { preview, said: BTreeSet::new(), fitted: BTreeSet::new(), any_failed: false }
    }

    pub fn add(&mut self, warning: String) {
        self.said.insert(warning);
    }

    pub fn observe(&mut self, result: &Result<Deliveries, String>) {
        self.any_failed |= result.is_err();
        for (_, rendered) in result.iter().flatten() {
            self.said.extend(rendered.warnings.iter().cloned());
            self.fitted.extend(&rendered.overrides);
        }
    }

    /// Only a render of every cluster that succeeded shows that a rule fits none.
    pub fn finish(mut self, rendered_all: bool) -> BTreeSet<String> {
        let Preview { fleet, chain, routes, .. } = self.preview;
        for (index, given) in fleet.overrides.iter().enumerate() {
            let fitted = self.fitted.contains(&index);
            let cause = if fitted { None } else { self.misses_placement(given).or_else(|| self.misses_objects(given)) };
            match (cause, self.idle_rules(given)) {
                (Some(cause), _) => self.add(format!("{} reaches nothing: {cause}", given.id)),
                (None, idle) if idle.len() == given.rules.len() => {
                    self.add(format!("{} reaches nothing: {}", given.id, idle.join("; ")));
                }
                (None, _) if !fitted && rendered_all && !self.any_failed => {
                    self.add(format!("{} reaches nothing: no cluster that it fits gets its objects", given.id));
                }
                (None, idle) => self.said.extend(idle.iter().map(|rule| format!("{}: {rule}", given.id))),
            }
        }
        for policy in chain.custom().iter().filter(|policy| {
            fleet.policies.iter().any(|(given, _)| given.metadata.name.as_deref() == Some(policy.name()))
        }) {
            if policy.is_shadow() {
                self.add(format!("WasmPolicy {} is in Shadow mode, so it changes nothing here", policy.name()));
            } else if !routes.iter().any(|route| policy.matches_placement(route.placement.as_ref())) {
                self.add(format!("WasmPolicy {} reaches nothing: no placement in the input matches", policy.name()));
            }
        }
        self.said
    }

    fn routes_of(&self, given: &Override) -> impl Iterator<Item = &Route> {
        self.preview.routes.iter().filter(move |route| targeting::fits_placement(given, route.placement.as_ref()))
    }

    fn misses_placement(&self, given: &Override) -> Option<String> {
        let reference = given.placement.as_ref().filter(|_| self.routes_of(given).next().is_none())?;
        let mut placements = self.preview.routes.iter().filter_map(|route| route.placement.as_ref());
        Some(match (placements.find(|placement| placement.name == reference.name), reference.scope) {
            (Some(other), PlacementScope::Cluster) => {
                format!(
                    "its placement scope is Cluster, but {other} is a ResourcePlacement; set placement.scope to Namespaced"
                )
            }
            (Some(other), PlacementScope::Namespaced) => {
                format!("its placement scope is Namespaced, but {other} is not a ResourcePlacement in its namespace")
            }
            (None, scope) => format!("the input has no placement {} of scope {scope:?}", reference.name),
        })
    }

    fn misses_objects(&self, given: &Override) -> Option<String> {
        let mut items: Vec<&Item> = Vec::new();
        for route in self.routes_of(given) {
            let index = Index::new(&[given], route.placement.as_ref());
            let selected = route.items.as_ref().ok()?;
            if selected.iter().any(|item| !index.targeting(&item.object).is_empty()) {
                return None;
            }
            items.extend(selected);
        }
        let causes = given.targets.iter().map(|target| {
            let id = targeting::named_by(given, target);
            match items.iter().find(|item| *item.object.id() == id) {
                Some(item) => format!(
                    "it names {id} at version {}, but that has version {}",
                    target.version,
                    item.object.version()
                ),
                None if leeway_api::envelope::is_envelope(&id.kind) => {
                    format!("it names {id}, and not an object inside that")
                }
                None => format!("{id} (group {:?}) is not among the selected objects", id.kind.group),
            }
        });
        Some(causes.collect::<Vec<_>>().join("; "))
    }

    /// For each rule whose selector no cluster's labels meet, why.
    fn idle_rules(&self, given: &Override) -> Vec<String> {
        let idle = (1..).zip(&given.rules).filter_map(|(number, rule)| {
            let Some(selector) = &rule.cluster_selector else {
                return Some(format!(
                    "rule {number} has no clusterSelector; for every cluster, write clusterSelectorTerms: []"
                ));
            };
            let wanted: Vec<_> =
                selector.cluster_selector_terms.iter().filter_map(|term| term.label_selector.as_ref()).collect();
            let is_met =
                |labels: &&_| self.preview.clusters.iter().any(|cluster| label_selector_fits(labels, &cluster.labels));
            if wanted.is_empty() || wanted.iter().any(is_met) {
                return None;
            }
            let shown = wanted.into_iter().filter_map(|labels| kube::core::Selector::try_from(labels.clone()).ok());
            let shown: Vec<String> = shown.map(|selector| selector.to_string()).collect();
            Some(format!("no cluster has the labels of rule {number} ({})", shown.join(" or ")))
        });
        idle.collect()
    }
}
