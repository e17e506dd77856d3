//! The objects that placements select from: a hub's watched kinds, or the CLI's files.

use std::collections::BTreeMap;

use leeway_api::{Kind, ObjectId};
use serde_json::{Value, json};

use crate::byproducts::{Maker, SLICE_MANAGER};
use crate::{Labels, Object, kinds, strip};

/// An object that could be selected, already stripped.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    pub object: Object,
    /// As the hub has them, since a selector may use one that is stripped.
    pub labels: Labels,
    /// Empty in a file.
    pub uid: String,
    /// The API versions other than its own in which its content was written.
    pub written_in: Vec<String>,
    /// The kinds of its owners that Kubernetes does not define.
    pub custom_owners: Vec<Kind>,
    pub(crate) maker: Maker,
    /// If so, the object holds only its identity, which is all that selecting needs of one that is not selected.
    pub is_stub: bool,
}

impl Source {
    /// None for an object that is on its way out, or that each cluster makes for itself.
    pub fn new(mut object: Value) -> Option<Self> {
        if !object["metadata"]["deletionTimestamp"].is_null() {
            return None;
        }
        let maker = Maker::of(&object);
        // What a user wrote in vain is kept, to be warned of.
        if is_never_selected(&object) && maker != Maker::User {
            return None;
        }
        let labels = object["metadata"]["labels"].as_object().into_iter().flatten();
        let labels = labels.filter_map(|(key, value)| Some((key.clone(), value.as_str()?.to_owned()))).collect();
        let uid = object["metadata"]["uid"].as_str().unwrap_or_default().to_owned();
        let writers = strip::managers(&object).filter(|entry| strip::wrote_content(entry));
        let versions = writers.map(|entry| &entry["apiVersion"]).filter(|version| **version != object["apiVersion"]);
        let written_in = versions.filter_map(|version| Some(Kind::split(version.as_str()?).1.to_owned())).collect();
        let owners = object["metadata"]["ownerReferences"].as_array().into_iter().flatten();
        let custom_owners =
            owners.map(|owner| crate::id_of(owner).kind).filter(|kind| !kinds::is_built_in(kind)).collect();
        strip::for_hub(&mut object);
        Some(Self {
            object: Object::from_value(&object),
            labels,
            uid,
            written_in,
            custom_owners,
            maker,
            is_stub: false,
        })
    }

    /// Whether a placement takes it only if a selector names it.
    pub fn is_made_by_cluster(&self) -> bool {
        self.maker == Maker::Cluster
    }

    pub fn into_stub(self) -> Self {
        let ObjectId { kind, namespace, name } = self.object.id();
        let metadata = json!({"namespace": namespace, "name": name});
        let identity = json!({"apiVersion": self.object.api_version(), "kind": kind.name, "metadata": metadata});
        Self { object: Object::from_value(&identity), is_stub: true, ..self }
    }
}

fn is_never_selected(object: &Value) -> bool {
    let (ObjectId { kind, name, .. }, metadata) = (crate::id_of(object), &object["metadata"]);
    match (kind.group.as_str(), kind.name.as_str()) {
        ("apps", "ReplicaSet" | "ControllerRevision") => !metadata["ownerReferences"][0].is_null(),
        ("", "ConfigMap") => name == "kube-root-ca.crt",
        ("", "ServiceAccount") => name == "default",
        ("", "Secret") => object["type"] == "kubernetes.io/service-account-token",
        ("discovery.k8s.io", "EndpointSlice") => !metadata["labels"][SLICE_MANAGER].is_null(),
        _ => false,
    }
}

/// The objects of one kind at one version.
#[derive(Clone, Debug, Default)]
pub struct Shelf {
    /// None when files do not say.
    pub namespaced: Option<bool>,
    objects: BTreeMap<(String, String), Source>,
}

impl Shelf {
    pub fn new(namespaced: Option<bool>) -> Self {
        Self { namespaced, objects: BTreeMap::new() }
    }

    /// Returns the source that it replaces.
    pub fn insert(&mut self, source: Source) -> Option<Source> {
        let id = source.object.id();
        self.objects.insert((id.namespace.clone(), id.name.clone()), source)
    }

    pub fn remove(&mut self, namespace: &str, name: &str) -> Option<Source> {
        self.objects.remove(&(namespace.to_owned(), name.to_owned()))
    }

    pub fn get(&self, namespace: &str, name: &str) -> Option<&Source> {
        self.objects.get(&(namespace.to_owned(), name.to_owned()))
    }

    pub fn sources(&self) -> impl Iterator<Item = &Source> {
        self.objects.values()
    }

    /// The cluster-scoped objects are in the namespace "".
    pub fn in_namespace<'a>(&'a self, namespace: &str) -> impl Iterator<Item = &'a Source> + use<'a> {
        let namespace = namespace.to_owned();
        let from = self.objects.range((namespace.clone(), String::new())..);
        from.take_while(move |((other, _), _)| *other == namespace).map(|(_, source)| source)
    }
}

/// Names a shelf.
#[derive(Clone, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct ShelfId {
    pub kind: Kind,
    /// None for the version that a hub prefers, or that each file happens to have.
    pub version: Option<String>,
}

impl ShelfId {
    pub fn preferred(kind: Kind) -> Self {
        Self { kind, version: None }
    }
}

#[derive(Debug, Default)]
pub struct Inventory {
    pub shelves: BTreeMap<ShelfId, Shelf>,
}

impl Inventory {
    pub fn shelf(&self, kind: Kind, version: &str) -> Option<&Shelf> {
        let exact = ShelfId { kind, version: Some(version.to_owned()) };
        self.shelves.get(&exact).or_else(|| self.shelves.get(&ShelfId::preferred(exact.kind)))
    }

    pub fn get(&self, id: &ObjectId) -> Option<&Source> {
        self.shelves.get(&ShelfId::preferred(id.kind.clone()))?.get(&id.namespace, &id.name)
    }

    pub fn is_namespaced(&self, kind: &Kind) -> bool {
        self.shelves.get(&ShelfId::preferred(kind.clone())).is_some_and(|shelf| shelf.namespaced == Some(true))
    }

    /// Each kind once.
    pub fn preferred(&self) -> impl Iterator<Item = (&Kind, &Shelf)> {
        self.shelves.iter().filter(|(id, _)| id.version.is_none()).map(|(id, shelf)| (&id.kind, shelf))
    }
}
