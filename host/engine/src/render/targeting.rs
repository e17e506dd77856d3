//! Which overrides a policy is given with an object. What they then do is the `fleet` policy's business.

use std::collections::HashMap;

use leeway_api::overrides::{NamedResource, Override, PlacementScope};
use leeway_api::placement::PlacementId;
use leeway_api::selector::ClusterSelector;
use leeway_api::{Kind, ObjectId};

use crate::inventory::Source;
use crate::{Cluster, Object, label_selector_fits};

pub fn fits_placement(given: &Override, placement: Option<&PlacementId>) -> bool {
    let Some(reference) = &given.placement else { return true };
    placement.is_some_and(|placement| {
        reference.name == placement.name
            && match (reference.scope, &given.id.namespace) {
                (PlacementScope::Cluster, _) => placement.namespace.is_none(),
                (PlacementScope::Namespaced, Some(_)) => placement.namespace == given.id.namespace,
                // A cluster override may not say this. It has to reach `fleet` to be refused.
                (PlacementScope::Namespaced, None) => true,
            }
    })
}

/// Whether a rule with this selector is aimed at the cluster.
pub fn fits_cluster(selector: &ClusterSelector, cluster: &Cluster) -> bool {
    let terms = &selector.cluster_selector_terms;
    let mut labels = terms.iter().filter_map(|term| term.label_selector.as_ref());
    terms.is_empty() || labels.any(|labels| label_selector_fits(labels, &cluster.labels))
}

/// The object that one of an override's selectors names.
pub fn named_by(given: &Override, target: &NamedResource) -> ObjectId {
    let namespace = given.id.namespace.as_deref().unwrap_or_default();
    ObjectId::new(Kind::new(&target.group, &target.kind), namespace, &target.name)
}

/// The overrides that fit a placement, by what they name.
pub struct Index<'a>(HashMap<ObjectId, Vec<(usize, &'a str)>>);

impl<'a> Index<'a> {
    pub fn new(overrides: &[&'a Override], placement: Option<&PlacementId>) -> Self {
        let mut index: HashMap<_, Vec<_>> = HashMap::new();
        for (position, given) in overrides.iter().enumerate().filter(|(_, given)| fits_placement(given, placement)) {
            for target in &given.targets {
                index.entry(named_by(given, target)).or_default().push((position, target.version.as_str()));
            }
        }
        Self(index)
    }

    /// The positions of the overrides that name the object or its Namespace.
    pub fn targeting(&self, object: &Object) -> Vec<usize> {
        let namespace = object.id().namespace().map(|name| (ObjectId::of_namespace(name), "v1"));
        let mut found = Vec::new();
        for (id, version) in std::iter::once((object.id().clone(), object.version())).chain(namespace) {
            // A selector with no name is invalid, and has to reach `fleet` to be refused.
            let named = [self.0.get(&id), self.0.get(&ObjectId { name: String::new(), ..id.clone() })];
            found.extend(named.into_iter().flatten().flatten().filter(|(_, its)| *its == version).map(|(at, _)| *at));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

/// For each object that its overrides name only at another API version in which it was written, that version. Read at
/// that version, it is what `leeway render` makes of the user's files.
pub fn versions_to_read(
    sources: &[&Source],
    overrides: &[&Override],
    placement: Option<&PlacementId>,
) -> Vec<(ObjectId, String)> {
    let mut converted = sources.iter().filter(|source| !source.written_in.is_empty()).peekable();
    if converted.peek().is_none() {
        return Vec::new();
    }
    let Index(index) = Index::new(overrides, placement);
    let version_to_read = |source: &&Source| {
        let mut named = index.get(source.object.id())?.iter().map(|(_, version)| *version);
        if named.clone().any(|version| version == source.object.version()) {
            return None;
        }
        let version = named.find(|version| source.written_in.iter().any(|written| written == version))?;
        Some((source.object.id().clone(), version.to_owned()))
    };
    converted.filter_map(version_to_read).collect()
}
