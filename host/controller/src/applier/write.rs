//! Carries out an action. Every write is conditional on the object that was judged.

use leeway_api::{ObjectId, keys};
use leeway_engine::fields;
use leeway_engine::ownership::{Marks, Ownership};
use leeway_sandbox::answer::Action;
use serde_json::{Value, json};

use crate::server::{Api, Error, Raw, Resource};

/// Server-side apply has no "only if absent". But it ignores the resource version when it creates, and no object that
/// exists has this one.
const NO_OBJECTS_VERSION: &str = "1";

pub struct Writer<'a> {
    pub api: &'a Api,
    pub resource: &'a Resource,
    pub id: &'a ObjectId,
    pub marks: Marks<'a>,
}

impl Writer<'_> {
    /// Makes a live object ready for this action, and mends its marks if it is ours. None if there is nothing to do.
    pub async fn prepare(&self, live: &Value, ownership: &Ownership, action: &Action) -> Result<Option<Raw>, Error> {
        let mut patch = if ownership.ours { self.marks.claim(live, ownership) } else { None };
        if let Action::Apply { field_manager, .. } = action
            && let Some(folded) = fields::fold_updates_into_apply(live, field_manager)
        {
            patch.get_or_insert_default()["metadata"]["managedFields"] = folded;
        }
        self.patch(live, patch).await
    }

    /// Makes a live object ours, without touching its content. None if it has all the marks already.
    pub async fn claim(&self, live: &Value, ownership: &Ownership) -> Result<Option<Raw>, Error> {
        self.patch(live, self.marks.claim(live, ownership)).await
    }

    async fn patch(&self, live: &Value, patch: Option<Value>) -> Result<Option<Raw>, Error> {
        let Some(patch) = patch else { return Ok(None) };
        self.api
            .at(self.resource, &self.id.namespace, &self.id.name)
            .merge(&conditional(patch, Some(live)))
            .await
            .map(Some)
    }

    /// None if the action is to write nothing.
    pub async fn write(&self, action: &Action, live: Option<&Value>) -> Result<Option<Raw>, Error> {
        let Some(mut body) = action.body().cloned() else { return Ok(None) };
        let at = |name| self.api.at(self.resource, &self.id.namespace, name).managed_by(keys::fleet::FIELD_MANAGER);
        let written = match action {
            Action::Apply { field_manager, force, .. } => {
                self.marks.stamp(&mut body);
                at(&self.id.name).managed_by(field_manager).apply(&conditional(body, live), *force).await
            }
            Action::MergePatch(_) => {
                self.marks.stamp_patch(&mut body);
                at(&self.id.name).merge(&conditional(body, live)).await
            }
            _ => {
                self.marks.stamp(&mut body);
                at("").create(&body).await
            }
        };
        written.map(Some)
    }
}

/// With the UID, an apply cannot bring back an object that was deleted after it was judged.
pub fn conditional(mut body: Value, judged: Option<&Value>) -> Value {
    match judged {
        Some(live) => ["uid", "resourceVersion"]
            .iter()
            .for_each(|field| body["metadata"][field] = live["metadata"][field].clone()),
        None => body["metadata"]["resourceVersion"] = json!(NO_OBJECTS_VERSION),
    }
    body
}
