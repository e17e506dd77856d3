//! From documents to Kubernetes objects, with what an API server would check and fill in.

use std::collections::HashMap;

use anyhow::{Context, Result, bail, ensure};
use leeway_api::{Kind, ObjectId};
use leeway_engine::{id_of, kinds};
use serde_json::Value;

use super::documents::{DEEPEST, Document};

/// What an API server takes in one request.
const LARGEST_OBJECT: usize = 3 << 20;

/// Which kinds are namespaced, by the built-in table and the input's CRDs.
#[derive(Default)]
pub struct Scopes(HashMap<Kind, bool>);

impl Scopes {
    pub fn of(objects: &[Document]) -> Self {
        let scope = |spec: &Value| {
            Some((Kind::new(spec["group"].as_str()?, spec["names"]["kind"].as_str()?), spec["scope"] == "Namespaced"))
        };
        let definitions = objects.iter().filter(|object| id_of(&object.value).kind.is_crd());
        Self(definitions.filter_map(|definition| scope(&definition.value["spec"])).collect())
    }

    pub fn is_namespaced(&self, kind: &Kind) -> Option<bool> {
        kinds::is_namespaced(kind).or_else(|| self.0.get(kind).copied())
    }
}

/// Opens Lists, and checks that all else is an object.
pub fn flatten(documents: Vec<Document>) -> Result<Vec<Document>> {
    let mut objects = Vec::new();
    for Document { mut value, origin } in documents {
        let is_list = value["kind"].as_str().is_some_and(|kind| kind.ends_with("List")) && value.get("items").is_some();
        if !is_list {
            check(&mut value).with_context(|| origin.to_string())?;
            objects.push(Document { value, origin });
            continue;
        }
        let items: Option<Vec<Value>> = serde_json::from_value(value["items"].take())
            .ok()
            .with_context(|| format!("{origin}: items must be a list"))?;
        for (number, mut item) in (1..).zip(items.unwrap_or_default()) {
            // An API server leaves these out of the items of a list such as ConfigMapList.
            if item.is_object() && item["kind"].is_null() && value["kind"] != "List" {
                item["kind"] = value["kind"].as_str().and_then(|kind| kind.strip_suffix("List")).into();
                item["apiVersion"] = value["apiVersion"].clone();
            }
            let inner = flatten(vec![Document { value: item, origin: origin.clone() }]);
            objects.extend(inner.with_context(|| format!("item {number} of a List"))?);
        }
    }
    Ok(objects)
}

/// Gives each object the namespace that it would have on a server, and refuses two forms of one object.
pub fn settle(objects: Vec<Document>, scopes: &Scopes, namespace: &str) -> Result<Vec<Document>> {
    let mut settled: Vec<Document> = Vec::new();
    let mut positions: HashMap<ObjectId, usize> = HashMap::new();
    for mut object in objects {
        let id = id_of(&object.value);
        match (scopes.is_namespaced(&id.kind), object.value["metadata"].as_object_mut()) {
            (Some(true), Some(metadata)) if id.namespace.is_empty() => {
                metadata.insert("namespace".into(), namespace.into())
            }
            (Some(false), Some(metadata)) => metadata.remove("namespace"),
            _ => None,
        };
        let id = id_of(&object.value);
        match positions.get(&id).map(|position| &settled[*position]) {
            Some(earlier) if earlier.value == object.value => {}
            Some(earlier) => bail!("{}: {id} is also at {}, with other content", object.origin, earlier.origin),
            None => {
                positions.insert(id, settled.len());
                settled.push(object);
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
