//! Kubernetes events, for `kubectl describe`.

use k8s_openapi::api::core::v1::{Event, ObjectReference};
use kube::api::ObjectMeta;
use leeway_api::condition;

use super::{Api, Resource};

/// Logs what happened, and records it on the object. An event that cannot be written is not worth failing for.
pub async fn publish(
    api: &Api,
    resource: &Resource,
    about: &ObjectMeta,
    is_warning: bool,
    reason: &str,
    message: &str,
) {
    let (name, message) = (about.name.as_deref().unwrap_or_default(), condition::shortened(message, 1024));
    tracing::info!(kind = resource.kind.name, namespace = about.namespace, name, reason, "{}", message.escape_debug());
    let event = Event {
        metadata: ObjectMeta {
            generate_name: Some(format!("{}-", name.trim_end_matches(['.', '-']))),
            // Events about cluster-scoped objects live there.
            namespace: Some(about.namespace.clone().unwrap_or_else(|| "default".into())),
            ..ObjectMeta::default()
        },
        involved_object: ObjectReference {
            api_version: Some(resource.api_version()),
            kind: Some(resource.kind.name.clone()),
            namespace: about.namespace.clone(),
            name: about.name.clone(),
            uid: about.uid.clone(),
            ..ObjectReference::default()
        },
        type_: Some(if is_warning { "Warning" } else { "Normal" }.into()),
        reason: Some(reason.into()),
        message: Some(message),
        reporting_component: Some("leeway".into()),
        first_timestamp: Some(condition::now()),
        last_timestamp: Some(condition::now()),
        count: Some(1),
        ..Event::default()
    };
    if let Err(error) = api.ensure(&event).await {
        tracing::debug!(%error, "could not write an event");
    }
}
