//! Which objects a placement selects.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use leeway_api::selector::{ResourceSelector, SelectionScope};
use leeway_api::{Kind, ObjectId};

use crate::byproducts::{Maker, Matched};
use crate::inventory::{Inventory, Source};
use crate::removal::Provenance;
use crate::{Object, kinds, label_selector_fits};

/// What the operator keeps out of every placement.
#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    /// Reserved, beside `default` and those that start with `kube-` or `fleet-`. Leeway's own is one.
    pub namespaces: Vec<String>,
    /// Skipped, beside the kinds that never are selected.
    pub kinds: Vec<Kind>,
}

/// Whether the namespace is Kubernetes' or the fleet's, on a hub and a member alike.
pub fn has_reserved_prefix(namespace: &str) -> bool {
    namespace.starts_with("kube-") || namespace.starts_with("fleet-")
}

impl Exclusions {
    pub fn reserves(&self, namespace: &str) -> bool {
        namespace == "default"
            || has_reserved_prefix(namespace)
            || self.namespaces.iter().any(|reserved| reserved == namespace)
    }

    pub fn skips(&self, kind: &Kind) -> bool {
        kinds::is_never_selected(kind) || self.kinds.contains(kind)
    }

    fn check(&self, namespace: &str) -> Result<(), String> {
        match self.reserves(namespace) {
            true => Err(format!("the namespace {namespace} is reserved, so neither it nor its objects can be placed")),
            false => Ok(()),
        }
    }
}

/// What a placement selects on a hub, with what the planner needs to know of that hub.
#[derive(Default)]
pub struct Selection {
    /// In a Work's order.
    pub objects: Vec<Object>,
    /// For each of the objects.
    pub provenance: Vec<Provenance>,
    /// What the selectors match, but is for a cluster's own controllers to make.
    pub byproducts: HashSet<ObjectId>,
    /// Those of them that a user wrote.
    pub written_in_vain: Vec<ObjectId>,
    /// The kinds and API versions that could not be listed, each with its group. What was placed of those groups stays.
    pub unlisted: BTreeMap<String, String>,
    /// The namespaces that hold more than the hub keeps of one. Some of their objects have no content here.
    pub oversized: BTreeSet<String>,
    pub exclusions: Arc<Exclusions>,
    /// The kinds that the hub serves with no namespace.
    pub cluster_scoped: Arc<HashSet<Kind>>,
}

/// Why a placement selects nothing. Every cluster keeps what it has.
#[derive(Clone, Debug)]
pub enum Unselected {
    InvalidPlacement(String),
    InvalidSelectors(String),
    InvalidConfinement(String),
    OverBudget(String),
    /// The hub does not know yet.
    Pending(String),
}

impl Unselected {
    pub fn message(&self) -> &str {
        let (Self::InvalidPlacement(it)
        | Self::InvalidSelectors(it)
        | Self::InvalidConfinement(it)
        | Self::OverBudget(it)
        | Self::Pending(it)) = self;
        it
    }
}

#[derive(Debug, Default)]
pub struct Selected<'a> {
    /// In a Work's order.
    pub sources: Vec<&'a Source>,
    /// What the selectors match, but is for a cluster's own controllers to make.
    pub byproducts: Vec<&'a Source>,
}

impl Selected<'_> {
    pub fn objects(&self) -> Vec<Object> {
        self.sources.iter().map(|source| source.object.clone()).collect()
    }

    /// The by-products that a user wrote, and so expects on the members.
    pub fn written_in_vain(&self) -> Vec<ObjectId> {
        let by_a_user = self.byproducts.iter().filter(|source| source.maker == Maker::User);
        by_a_user.map(|source| source.object.id().clone()).collect()
    }
}

/// The objects that these selectors pick. `home` is a ResourcePlacement's namespace.
pub fn select<'a>(
    selectors: &[ResourceSelector],
    home: Option<&str>,
    inventory: &'a Inventory,
    exclusions: &Exclusions,
) -> Result<Selected<'a>, String> {
    let opened = opened_namespace(selectors, inventory)?;
    let within = home.or(opened);
    within.map_or(Ok(()), |namespace| exclusions.check(namespace))?;

    let mut picked: Vec<&Source> = Vec::new();
    for selector in selectors.iter().filter(|selector| !exclusions.skips(&selector.kind())) {
        let shelf = inventory.shelf(selector.kind(), &selector.version);
        let namespaced = shelf.and_then(|shelf| shelf.namespaced).or(kinds::is_namespaced(&selector.kind()));
        let kind = &selector.kind;
        let namespaces = match (namespaced, within) {
            (Some(false), _) if home.is_some() => {
                return Err(format!("{kind} is cluster-scoped, so a ResourcePlacement cannot select it"));
            }
            (Some(true), None) => {
                return Err(format!(
                    "{kind} is namespaced: select its Namespace, use selectionScope NamespaceWithResourceSelectors, or \
                     use a ResourcePlacement"
                ));
            }
            (Some(false), _) | (None, None) => vec![""],
            (None, Some(namespace)) if home.is_none() => vec!["", namespace],
            (_, Some(namespace)) => vec![namespace],
        };
        let candidates = namespaces.into_iter().filter_map(|namespace| Some(shelf?.in_namespace(namespace))).flatten();
        for source in candidates.filter(|source| fits(selector, source)) {
            picked.push(source);
            if source.object.id().kind.is_namespace() {
                let namespace = &source.object.id().name;
                exclusions.check(namespace)?;
                if selector.selection_scope == SelectionScope::NamespaceWithResources {
                    let shelves = inventory.preferred().filter(|(kind, _)| !exclusions.skips(kind));
                    picked.extend(shelves.flat_map(|(_, shelf)| shelf.in_namespace(namespace)));
                }
            }
        }
    }
    let never_placed: Vec<&Source> = picked.extract_if(.., |source| is_never_placed(source, inventory)).collect();
    let mut sources = HashMap::new();
    if let Some(twice) = picked.iter().find_map(|source| sources.insert(source.object.id(), *source)) {
        return Err(format!("{} is selected twice", twice.object.id()));
    }

    let selects_kind = |kind: &Kind| {
        let is_content = || inventory.is_namespaced(kind) && selectors.iter().any(takes_contents);
        !exclusions.skips(kind) && (selectors.iter().any(|selector| selector.kind() == *kind) || is_content())
    };
    let matched = Matched { sources, inventory, selects_kind: &selects_kind };
    let is_named = |id: &ObjectId| selectors.iter().any(|it| it.name == id.name && it.kind() == id.kind);
    let (mut byproducts, mut sources): (Vec<&Source>, Vec<&Source>) =
        picked.into_iter().partition(|source| matched.is_byproduct(source) && !is_named(source.object.id()));
    byproducts.extend(never_placed);
    sources.sort_by_cached_key(|source| order(&source.object));
    Ok(Selected { sources, byproducts })
}

/// Whether a selector picks a Namespace with all that it holds.
pub fn takes_contents(selector: &ResourceSelector) -> bool {
    selector.kind().is_namespace() && selector.selection_scope == SelectionScope::NamespaceWithResources
}

/// Whether a selector of the object's kind picks it.
pub fn fits(selector: &ResourceSelector, source: &Source) -> bool {
    (selector.name.is_empty() || selector.name == source.object.id().name)
        && selector.label_selector.as_ref().is_none_or(|labels| label_selector_fits(labels, &source.labels))
}

/// The namespace in which a cluster placement's other selectors are resolved, if it has one.
pub fn namespace_with_selectors(selectors: &[ResourceSelector]) -> Option<&ResourceSelector> {
    let opens =
        |selector: &&ResourceSelector| selector.selection_scope == SelectionScope::NamespaceWithResourceSelectors;
    selectors.iter().filter(|selector| selector.kind().is_namespace()).find(opens)
}

fn opened_namespace<'a>(selectors: &'a [ResourceSelector], inventory: &Inventory) -> Result<Option<&'a str>, String> {
    let Some(ResourceSelector { name, .. }) = namespace_with_selectors(selectors) else { return Ok(None) };
    if name.is_empty() || selectors.iter().filter(|selector| selector.kind().is_namespace()).count() > 1 {
        return Err(
            "NamespaceWithResourceSelectors needs one Namespace, by name, as the only Namespace selector".into()
        );
    }
    inventory.get(&ObjectId::of_namespace(name)).ok_or_else(|| format!("the namespace {name} does not exist"))?;
    Ok(Some(name))
}

/// KubeFleet leaves these out, even if a selector names them.
fn is_never_placed(source: &Source, inventory: &Inventory) -> bool {
    let id = source.object.id();
    if id.kind.is("", "Endpoints") {
        inventory.get(&ObjectId { kind: Kind::new("", "Service"), ..id.clone() }).is_some()
    } else {
        source.maker == Maker::User
    }
}

/// Sorts the objects of a Work.
pub(crate) fn order(object: &Object) -> (usize, ObjectId) {
    (kinds::position(&object.id().kind), object.id().clone())
}
