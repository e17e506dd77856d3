//! Finds the overrides, and the parts of them, that reach nothing.

use std::collections::{HashMap, HashSet};

use leeway_api::overrides::{NamedResource, Override, PlacementScope};

use super::{Fleet, Holders, Summary, Warning};
use crate::label_selector_fits;
use crate::render::targeting::{fits_placement, named_by};

pub(super) fn warnings(fleet: &Fleet, holders: &Holders) -> Vec<Warning> {
    let mut in_namespace: HashMap<&str, Vec<&Summary>> = HashMap::new();
    for summary in fleet.placements {
        let names =
            summary.objects().map(|it| if it.id().kind.is_namespace() { &it.id().name } else { &it.id().namespace });
        let names: HashSet<&String> = names.collect();
        names.into_iter().for_each(|name| in_namespace.entry(name).or_default().push(summary));
    }
    let finder = Finder { fleet, holders, in_namespace };
    let of_override = |given: &&Override| {
        let texts = finder.problems(given);
        let affected = if texts.is_empty() { Vec::new() } else { finder.affected(given) };
        texts.into_iter().map(|text| Warning::new(given.id.object_id(), text, affected.clone())).collect::<Vec<_>>()
    };
    fleet.overrides.iter().flat_map(of_override).collect()
}

struct Finder<'a> {
    fleet: &'a Fleet<'a>,
    holders: &'a Holders<'a>,
    /// The placements that deliver each Namespace, or something in it.
    in_namespace: HashMap<&'a str, Vec<&'a Summary>>,
}

impl<'a> Finder<'a> {
    fn problems(&self, given: &Override) -> Vec<String> {
        let reaches_nothing = |cause: String| vec![format!("{} reaches nothing: {cause}", given.id)];
        if let Some(cause) = self.misses_placement(given) {
            return reaches_nothing(cause);
        }
        let mut misses: Vec<String> = given.targets.iter().filter_map(|it| self.misses_object(given, it)).collect();
        let might_hold_its_objects = |summary: &&Summary| summary.items.is_none() && fits(given, summary);
        let is_certain = !self.fleet.placements.iter().any(might_hold_its_objects);
        if !is_certain {
            misses.clear();
        }
        let idle = self.idle_rules(given);
        let is_unused = |summary: &&Summary| summary.is_rendered && !summary.fitted.contains(&given.id);
        if misses.len() == given.targets.len() {
            reaches_nothing(misses.join("; "))
        } else if idle.len() == given.cluster_selectors.len() {
            reaches_nothing(idle.join("; "))
        } else if is_certain && self.affected(given).iter().all(is_unused) {
            reaches_nothing("no cluster that it fits gets its objects".into())
        } else {
            misses.iter().chain(&idle).map(|problem| format!("{}: {problem}", given.id)).collect()
        }
    }

    /// The placements that its author may have meant: the one that it names, or else those near what it names.
    fn affected(&self, given: &Override) -> Vec<&'a Summary> {
        let all = self.fleet.placements.iter().copied();
        let named: Vec<&Summary> = all.filter(|it| given.placement.is_some() && fits(given, it)).collect();
        if !named.is_empty() {
            return named;
        }
        let mut near: Vec<&Summary> = Vec::new();
        for id in given.targets.iter().map(|target| named_by(given, target)) {
            let namespace = if id.kind.is_namespace() { Some(id.name.as_str()) } else { id.namespace() };
            match namespace.and_then(|namespace| self.in_namespace.get(namespace)) {
                Some(placements) => near.extend(placements),
                None if id.namespace().is_some() => {}
                None => near
                    .extend(self.fleet.placements.iter().filter(|it| it.objects().any(|it| it.id().kind == id.kind))),
            }
        }
        near
    }

    fn misses_placement(&self, given: &Override) -> Option<String> {
        let reference = given.placement.as_ref().filter(|_| !self.fleet.placements.iter().any(|it| fits(given, it)))?;
        let mut placements = self.fleet.placements.iter().filter_map(|summary| summary.placement.as_ref());
        Some(match (placements.find(|placement| placement.name == reference.name), reference.scope) {
            (Some(other), PlacementScope::Cluster) if other.namespace == given.id.namespace => format!(
                "its placement scope is Cluster, but {other} is a ResourcePlacement; set placement.scope to Namespaced"
            ),
            (Some(other), PlacementScope::Namespaced) if other.namespace.is_none() => {
                format!("its placement scope is Namespaced, but {other} is not a ResourcePlacement in its namespace")
            }
            (_, scope) => format!("there is no placement {} of scope {scope:?}", reference.name),
        })
    }

    fn misses_object(&self, given: &Override, target: &NamedResource) -> Option<String> {
        let id = named_by(given, target);
        let contents =
            self.in_namespace.get(id.name.as_str()).filter(|_| id.kind.is_namespace() && target.version == "v1");
        // A selector with no name is invalid, which rendering reports.
        if id.name.is_empty() || contents.into_iter().flatten().any(|summary| fits(given, summary)) {
            return None;
        }
        let holders = self.holders.get(&id).into_iter().flatten().filter(|(summary, _)| fits(given, summary));
        let versions: Vec<&str> = holders.map(|(_, object)| object.version()).collect();
        match versions.iter().find(|version| **version != target.version) {
            Some(version) => {
                Some(format!("it names {id} at version {}, but that has version {version}", target.version))
            }
            None if !versions.is_empty() => None,
            None if leeway_api::envelope::is_envelope(&id.kind) => {
                Some(format!("it names {id}, and not an object inside that"))
            }
            None => Some(format!("{id} (group {:?}) is not among the selected objects", id.kind.group)),
        }
    }

    /// For each rule whose selector no cluster's labels meet, why.
    fn idle_rules(&self, given: &Override) -> Vec<String> {
        let idle = (1..).zip(&given.cluster_selectors).filter_map(|(number, selector)| {
            let Some(selector) = selector else {
                return Some(format!(
                    "rule {number} has no clusterSelector; for every cluster, write clusterSelectorTerms: []"
                ));
            };
            let wanted: Vec<_> =
                selector.cluster_selector_terms.iter().filter_map(|term| term.label_selector.as_ref()).collect();
            let is_met =
                |labels: &&_| self.fleet.clusters.iter().any(|cluster| label_selector_fits(labels, &cluster.labels));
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

fn fits(given: &Override, summary: &Summary) -> bool {
    fits_placement(given, summary.placement.as_ref())
}
