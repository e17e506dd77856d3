//! From documents to Kubernetes objects, with what an API server would check and fill in.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use leeway_api::{Kind, ObjectId};
use leeway_engine::{Object, id_of, kinds};
use leeway_sdk::pointer;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::documents::Document;
use super::{DEEPEST, Origin};

/// What an API server takes in one request.
const LARGEST_OBJECT: usize = 3 << 20;
/// Each level is one more pass over the text.
const MOST_NESTED_LISTS: usize = 4;

/// An object of the input.
#[derive(Clone)]
pub struct Entry {
    pub object: Object,
    pub origin: Origin,
}

impl Entry {
    pub fn value(&self) -> Value {
        self.object.to_value().expect("its text was written from a tree")
    }

    fn set_namespace(&mut self, namespace: Option<&str>) {
        let mut object = self.value();
        match namespace {
            Some(namespace) => object["metadata"]["namespace"] = namespace.into(),
            None => drop(pointer::remove(&mut object, "/metadata/namespace")),
        }
        self.object = Object::from_value(&object);
    }
}

/// Which kinds are namespaced, by the built-in table and the input's CRDs.
#[derive(Default)]
pub struct Scopes(HashMap<Kind, bool>);

impl Scopes {
    pub fn of(entries: &[Entry]) -> Self {
        let scope = |spec: &Value| {
            Some((Kind::new(spec["group"].as_str()?, spec["names"]["kind"].as_str()?), spec["scope"] == "Namespaced"))
        };
        let definitions = entries.iter().filter(|entry| entry.object.id().kind.is_crd());
        Self(definitions.filter_map(|definition| scope(&definition.value()["spec"])).collect())
    }

    /// Takes the user's word for a kind whose CRD is not in the input.
    pub fn assume(&mut self, kind: Kind, is_namespaced: bool) {
        self.0.entry(kind).or_insert(is_namespaced);
    }

    pub fn is_namespaced(&self, kind: &Kind) -> Option<bool> {
        kinds::is_namespaced(kind).or_else(|| self.0.get(kind).copied())
    }
}

/// Opens Lists, and checks that all else is an object.
pub fn flatten(documents: Vec<Document>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for Document { json, origin } in documents {
        let mut add = |object| entries.push(Entry { object, origin: origin.clone() });
        open(&json, None, MOST_NESTED_LISTS, &mut add).with_context(|| origin.to_string())?;
    }
    Ok(entries)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct List<'a> {
    api_version: Option<String>,
    kind: String,
    #[serde(borrow)]
    items: &'a RawValue,
}

/// Only one object at a time is ever a tree.
fn open(json: &str, within: Option<&List>, lists_left: usize, add: &mut dyn FnMut(Object)) -> Result<()> {
    if let Some(list) = serde_json::from_str::<List>(json).ok().filter(|list| list.kind.ends_with("List")) {
        ensure!(lists_left > 0, "Lists are nested deeper than {MOST_NESTED_LISTS} levels");
        let items: Option<Vec<&RawValue>> =
            serde_json::from_str(list.items.get()).ok().context("items must be a list")?;
        return (1..).zip(items.unwrap_or_default()).try_for_each(|(number, item)| {
            open(item.get(), Some(&list), lists_left - 1, add).with_context(|| format!("item {number} of a List"))
        });
    }
    let is_oversized = json.bytes().filter(|byte| !byte.is_ascii_whitespace()).nth(LARGEST_OBJECT).is_some();
    ensure!(!is_oversized, "the object is larger than the limit of {} MiB", LARGEST_OBJECT >> 20);
    let mut object: Value = serde_json::from_str(json).context("within this object")?;
    // An API server leaves these out of the items of a list such as ConfigMapList.
    if let Some(list) = within.filter(|list| list.kind != "List" && object.is_object() && object["kind"].is_null()) {
        object["kind"] = list.kind.strip_suffix("List").into();
        object["apiVersion"] = list.api_version.as_deref().into();
    }
    check(&mut object)?;
    add(Object::from_value(&object));
    Ok(())
}

/// Gives each object the namespace that it would have on a server, and refuses two forms of one object.
pub fn settle(entries: Vec<Entry>, scopes: &Scopes, default_namespace: &str) -> Result<Vec<Entry>> {
    let mut settled: Vec<Entry> = Vec::new();
    let mut positions: HashMap<ObjectId, usize> = HashMap::new();
    for mut entry in entries {
        let id = entry.object.id();
        match scopes.is_namespaced(&id.kind) {
            Some(true) if id.namespace.is_empty() => entry.set_namespace(Some(default_namespace)),
            Some(false) => entry.set_namespace(None),
            _ => {}
        }
        let id = entry.object.id().clone();
        match positions.get(&id).map(|position| &settled[*position]) {
            Some(earlier) if earlier.object == entry.object => {}
            Some(earlier) => bail!("{}: {id} is also at {}, with other content", entry.origin, earlier.origin),
            None => {
                positions.insert(id, settled.len());
                settled.push(entry);
            }
        }
    }
    Ok(settled)
}

/// Refuses what an API server would not take for an object.
pub fn check(object: &mut Value) -> Result<()> {
    ensure!(object.is_object(), "this is not a Kubernetes object, which is a map with apiVersion and kind");
    for field in ["apiVersion", "kind", "metadata.name"] {
        match object.pointer(&format!("/{}", field.replace('.', "/"))) {
            Some(Value::String(text)) if !text.is_empty() => {}
            None | Some(Value::Null | Value::String(_)) => bail!("the object has no {field}"),
            Some(_) => bail!("{field} must be text; put it in quotes"),
        }
    }
    let (id, metadata) = (id_of(object), &object["metadata"]);
    let is_text = |value: &Value| value.is_string() || value.is_null();
    ensure!(is_text(&metadata["namespace"]), "{id}: metadata.namespace must be text; put it in quotes");
    for map in ["labels", "annotations"] {
        ensure!(metadata[map].is_object() || metadata[map].is_null(), "{id}: metadata.{map} must be a map");
        if let Some((key, _)) = metadata[map].as_object().into_iter().flatten().find(|(_, value)| !is_text(value)) {
            bail!("{id}: the value of {key} in metadata.{map} must be text; put it in quotes");
        }
    }
    let bytes = normalise(object, DEEPEST).with_context(|| format!("{id} is nested deeper than {DEEPEST} levels"))?;
    ensure!(bytes <= LARGEST_OBJECT, "{id} is larger than the limit of {} MiB", LARGEST_OBJECT >> 20);
    Ok(())
}

/// Writes `1.0` as `1`, as kubectl sends it. Returns a lower bound on the size in JSON, or none if it is too deep.
fn normalise(value: &mut Value, levels_left: usize) -> Option<usize> {
    /// Up to here, a float holds every integer.
    const EXACT: f64 = (1_u64 << 53) as f64;
    let deeper = |child| normalise(child, levels_left.checked_sub(1)?);
    match value {
        Value::Object(map) => map.iter_mut().map(|(key, child)| Some(key.len() + 4 + deeper(child)?)).sum(),
        Value::Array(items) => items.iter_mut().map(|item| Some(1 + deeper(item)?)).sum(),
        Value::String(text) => Some(text.len() + 2),
        _ => {
            if let Some(whole) =
                value.as_f64().filter(|float| value.is_f64() && float.fract() == 0.0 && float.abs() < EXACT)
            {
                *value = (whole as i64).into();
            }
            Some(1)
        }
    }
}
