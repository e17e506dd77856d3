//! Kubernetes events, for `kubectl describe`.

use std::collections::HashMap;

use http::Method;
use k8s_openapi::api::core::v1::{self as core, ObjectReference};
use kube::api::ObjectMeta;
pub use kube::runtime::events::EventType;
use kube::runtime::events::{Event, Recorder};
use leeway_api::condition;
use parking_lot::Mutex;

use super::api::DEADLINE;
use super::{Api, Error, Resource};

/// The API takes 1,024 bytes, and a text that was cut says by how much.
const LONGEST_NOTE: usize = 990;
const MOST_RECORDERS: usize = 256;
const CONTROLLER: &str = "leeway";

/// By note. A recorder folds all events of one reason into the first, and each released object must keep its own.
#[derive(Default)]
pub(super) struct Recorders(Mutex<HashMap<String, Recorder>>);

impl Recorders {
    pub fn clear(&self) {
        self.0.lock().clear();
    }

    fn of(&self, api: &Api, note: &str) -> Recorder {
        let mut recorders = self.0.lock();
        if recorders.len() >= MOST_RECORDERS {
            recorders.clear();
        }
        recorders
            .entry(note.to_owned())
            .or_insert_with(|| Recorder::new(api.connections().for_request(), CONTROLLER.into()))
            .clone()
    }
}

/// Logs what happened, and records it on the object. An event that cannot be written is not worth failing for.
pub async fn publish(api: &Api, resource: &Resource, about: &ObjectMeta, kind: EventType, reason: &str, note: &str) {
    let note = condition::shortened(note, LONGEST_NOTE);
    let (namespace, name) = (about.namespace.clone(), about.name.clone());
    tracing::info!(kind = resource.kind.name, namespace, name, reason, "{}", note.escape_debug());
    let regarding = ObjectReference {
        api_version: Some(resource.api_version()),
        kind: Some(resource.kind.name.clone()),
        namespace,
        name,
        uid: about.uid.clone(),
        ..ObjectReference::default()
    };
    let event =
        Event { type_: kind, reason: reason.into(), note: Some(note), action: "Reconcile".into(), secondary: None };
    let recorded = match record(api, &event, &regarding).await {
        Err(Error::Forbidden(_) | Error::Invalid(_)) => record_in_core_group(api, event, regarding).await,
        other => other,
    };
    if let Err(error) = recorded {
        tracing::debug!(%error, "could not write an event");
    }
}

async fn record(api: &Api, event: &Event, regarding: &ObjectReference) -> Result<(), Error> {
    api.check_fence(&Method::POST)?;
    api.count(&Method::POST);
    let recorder = api.connections().recorders.of(api, event.note.as_deref().unwrap_or_default());
    match tokio::time::timeout(DEADLINE, recorder.publish(event, regarding)).await {
        Ok(result) => result.map_err(|error| Error::from_kube(error, false)),
        Err(_) => Err(api.no_answer("no answer")),
    }
}

/// A stock hub, or one of version 0.1, lets an agent write events only there. And only there may an event be named
/// after an object such as the ClusterRole `system:reader`.
async fn record_in_core_group(api: &Api, event: Event, regarding: ObjectReference) -> Result<(), Error> {
    let name = regarding.name.as_deref().unwrap_or_default().trim_end_matches(['.', '-']);
    let event = core::Event {
        metadata: ObjectMeta {
            generate_name: Some(format!("{name}-")),
            // Events about cluster-scoped objects live in `default`.
            namespace: Some(regarding.namespace.clone().unwrap_or_else(|| "default".into())),
            ..ObjectMeta::default()
        },
        involved_object: regarding,
        type_: Some(format!("{:?}", event.type_)),
        reason: Some(event.reason),
        message: event.note,
        reporting_component: Some(CONTROLLER.into()),
        last_timestamp: Some(condition::now()),
        ..core::Event::default()
    };
    api.ensure(&event).await.map(drop)
}
