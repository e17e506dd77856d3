//! Which objects a placement selects, and which of them envelopes hold.

use std::collections::BTreeSet;
use std::sync::Arc;

use leeway_api::envelope::{self, Envelope};
use leeway_api::selector::{ResourceSelector, SelectionScope};
use leeway_api::{Kind, ObjectId};

use crate::inventory::{Inventory, Source};
use crate::{Object, kinds, label_selector_fits};

/// What the operator keeps out of every placement.
#[derive(Clone, Debug, Default)]
pub struct Exclusions {
    /// Reserved, beside `default` and those that start with `kube-` or `fleet-`. Leeway's own is one.
    pub namespaces: Vec<String>,
    /// Skipped, beside the kinds that never are selected.
    pub kinds: Vec<Kind>,
}

impl Exclusions {
    pub fn reserves(&self, namespace: &str) -> bool {
        namespace == "default"
            || namespace.starts_with("kube-")
            || namespace.starts_with("fleet-")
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

/// The objects that these selectors pick, in a Work's order. `home` is a ResourcePlacement's namespace.
pub fn select(
    selectors: &[ResourceSelector],
    home: Option<&str>,
    inventory: &Inventory,
    exclusions: &Exclusions,
) -> Result<Vec<Object>, String> {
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
    picked.retain(|source| !is_made_for_a_service(source.object.id(), inventory));
    let mut objects: Vec<Object> = picked.into_iter().map(|source| source.object.clone()).collect();
    if let Some(id) = repeated(&objects, Object::id) {
        return Err(format!("{id} is selected twice"));
    }
    sort(&mut objects, |object| object);
    Ok(objects)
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

fn is_made_for_a_service(id: &ObjectId, inventory: &Inventory) -> bool {
    id.kind.is("", "Endpoints") && inventory.get(&ObjectId { kind: Kind::new("", "Service"), ..id.clone() }).is_some()
}

fn repeated<T>(items: &[T], id: impl Fn(&T) -> &ObjectId) -> Option<&ObjectId> {
    let mut seen = BTreeSet::new();
    items.iter().map(id).find(|id| !seen.insert(*id))
}

fn sort<T>(items: &mut [T], object: impl Fn(&T) -> &Object) {
    items.sort_by_cached_key(|item| (kinds::position(&object(item).id().kind), object(item).id().clone()));
}

/// An object to deliver, and the envelope that it came in.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub object: Object,
    pub envelope: Option<Arc<ObjectId>>,
}

/// Replaces each envelope with the objects that it holds.
pub fn unwrap_envelopes(selected: &[Object]) -> Result<Vec<Item>, String> {
    let mut items = Vec::new();
    for object in selected {
        match envelope::is_envelope(&object.id().kind) {
            true => items.extend(unwrap(object).map_err(|problem| format!("{}: {problem}", object.id()))?),
            false => items.push(Item { object: object.clone(), envelope: None }),
        }
    }
    if let Some(id) = repeated(&items, |item| item.object.id()) {
        return Err(format!("{id} is in an envelope, and is delivered a second time"));
    }
    sort(&mut items, |item| &item.object);
    Ok(items)
}

fn unwrap(wrapper: &Object) -> Result<Vec<Item>, String> {
    let envelope = Arc::new(wrapper.id().clone());
    // The parser's own message might quote a Secret.
    let Envelope { data, .. } =
        serde_json::from_str(wrapper.text()).map_err(|_| "its data must be a map of objects")?;
    if !(1..=envelope::MOST_OBJECTS).contains(&data.len()) {
        return Err(format!("it must hold 1 to {} objects", envelope::MOST_OBJECTS));
    }
    let open = |(key, value)| {
        let object = Object::from_value(value);
        let id = object.id();
        let problem = match envelope.namespace() {
            _ if object.api_version().is_empty() || id.kind.name.is_empty() || id.name.is_empty() => {
                "needs apiVersion, kind and metadata.name".to_owned()
            }
            // Saying a namespace must not let a tenant slip in something cluster-wide.
            Some(_) if kinds::is_namespaced(&id.kind) == Some(false) => "is of a cluster-scoped kind".to_owned(),
            Some(namespace) if id.namespace != namespace => format!("must state the envelope's namespace, {namespace}"),
            None if id.namespace().is_some() => "states a namespace, so it belongs in a ResourceEnvelope".to_owned(),
            _ => return Ok(Item { object, envelope: Some(envelope.clone()) }),
        };
        Err(format!("the object under {key:?} {problem}"))
    };
    data.iter().map(open).collect()
}
