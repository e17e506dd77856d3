//! Replaces envelopes with the objects that they hold.

use std::collections::HashSet;
use std::sync::Arc;

use leeway_api::envelope::{self, Envelope};
use leeway_api::{Kind, ObjectId};
use serde_json::Value;

use crate::{Object, kinds, select};

/// An object to deliver, and the envelope that it came in.
#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub object: Object,
    pub envelope: Option<Arc<ObjectId>>,
}

#[derive(Debug, Default)]
pub struct Unwrapped {
    /// In a Work's order.
    pub items: Vec<Item>,
    /// Each envelope that holds an object which is not delivered, with a sentence about that object.
    pub passed_over: Vec<(ObjectId, String)>,
}

/// An object that cannot be delivered is passed over. A malformed envelope is an error, since a slip of the hand must
/// not read as the deletion of what it held.
pub fn unwrap(selected: &[Object], skipped_kinds: &[Kind]) -> Result<Unwrapped, String> {
    let (envelopes, plain): (Vec<&Object>, Vec<&Object>) =
        selected.iter().partition(|object| envelope::is_envelope(&object.id().kind));
    let mut items: Vec<Item> =
        plain.into_iter().map(|object| Item { object: object.clone(), envelope: None }).collect();
    let mut seen: HashSet<ObjectId> = items.iter().map(|item| item.object.id().clone()).collect();
    let mut passed_over = Vec::new();
    for wrapper in envelopes {
        let envelope = Arc::new(wrapper.id().clone());
        for (key, object) in open(wrapper).map_err(|problem| format!("{envelope}: {problem}"))? {
            let id = object.id();
            let why = if id.name.is_empty() {
                "it has only a generateName".to_owned()
            } else if skipped_kinds.contains(&id.kind) {
                format!("the hub skips the kind {}", id.kind)
            } else if !seen.insert(id.clone()) {
                format!("{id} is delivered already")
            } else {
                items.push(Item { object, envelope: Some(envelope.clone()) });
                continue;
            };
            passed_over.push((wrapper.id().clone(), format!("the object under {key:?} is not delivered: {why}")));
        }
    }
    items.sort_by_cached_key(|item| select::order(&item.object));
    Ok(Unwrapped { items, passed_over })
}

fn open(wrapper: &Object) -> Result<Vec<(String, Object)>, String> {
    // The parser's own message might quote a Secret.
    let Envelope { data, .. } =
        serde_json::from_str(wrapper.text()).map_err(|_| "its data must be a map of objects")?;
    if !(1..=envelope::MOST_OBJECTS).contains(&data.len()) {
        return Err(format!("it must hold 1 to {} objects", envelope::MOST_OBJECTS));
    }
    let check = |(key, value): (String, Value)| {
        let object = Object::from_value(&value);
        let id = object.id();
        let is_named = !id.name.is_empty() || value["metadata"]["generateName"].is_string();
        let problem = match wrapper.id().namespace() {
            _ if object.api_version().is_empty() || id.kind.name.is_empty() || !is_named => {
                "needs apiVersion, kind and metadata.name".to_owned()
            }
            // Saying a namespace must not let a tenant slip in something cluster-wide.
            Some(_) if kinds::is_namespaced(&id.kind) == Some(false) => "is of a cluster-scoped kind".to_owned(),
            Some(namespace) if id.namespace != namespace => format!("must state the envelope's namespace, {namespace}"),
            None if id.namespace().is_some() => "states a namespace, so it belongs in a ResourceEnvelope".to_owned(),
            _ => return Ok((key, object)),
        };
        Err(format!("the object under {key:?} {problem}"))
    };
    data.into_iter().map(check).collect()
}
