//! What a placement's history shows of each revision: what it changed, with no Secret value, and where it runs.

use std::collections::{BTreeMap, BTreeSet};

use leeway_api::condition::shortened;
use leeway_api::history::{Change, ChangeType, EntrySpec, EntryStatus, FieldChange};
use leeway_api::overrides::Override;
use leeway_api::schedule::{RevisionRef, Schedule};
use leeway_sdk::pointer;
use serde_json::{Value, json};

use crate::policy::Descriptor;
use crate::revision::Revision;
use crate::{Object, secrets, snapshots};

/// Together these keep an entry far below etcd's limit.
const MOST_CHANGES: usize = 500;
const MOST_FIELDS: usize = 50;
const LONGEST_TEXT: usize = 1024;
const ROOM_FOR_FIELDS: usize = 128 << 10;

/// `base` is the revision before it, with its number, if that is still to be had.
pub fn entry(placement: &str, stored: &RevisionRef, revision: &Revision, base: Option<(i64, &Revision)>) -> EntrySpec {
    let (before, after) = (base.map(|(_, base)| parts(base)).unwrap_or_default(), parts(revision));
    let subjects: BTreeSet<&String> = before.keys().chain(after.keys()).collect();
    let mut changed = subjects.into_iter().filter(|subject| before.get(*subject) != after.get(*subject));
    let mut room = ROOM_FOR_FIELDS;
    let describe = |subject: &String| change(subject, before.get(subject), after.get(subject), &mut room);
    EntrySpec {
        placement: placement.to_owned(),
        number: stored.number,
        digest: stored.digest.clone(),
        created: stored.created.clone(),
        resource_index: stored.resource_index,
        base: base.map(|(number, _)| number),
        changes: changed.by_ref().take(MOST_CHANGES).map(describe).collect(),
        omitted: changed.count(),
    }
}

pub fn status(schedule: &Schedule, stored: &RevisionRef) -> EntryStatus {
    let clusters = schedule.clusters.iter();
    let given =
        clusters.filter(|(_, entry)| entry.target.as_ref().is_some_and(|it| it.revision == Some(stored.number)));
    EntryStatus {
        clusters: given.map(|(name, _)| name.clone()).collect(),
        is_good: stored.good.is_some(),
        was_taken_back: stored.was_taken_back,
    }
}

#[derive(PartialEq)]
enum Part<'a> {
    Object(&'a Object),
    Override(&'a Override),
    Policy(&'a Descriptor),
}

fn parts(revision: &Revision) -> BTreeMap<String, Part<'_>> {
    let objects = revision.items.iter().map(|item| (item.object.id().to_string(), Part::Object(&item.object)));
    let overrides = revision.overrides.iter().map(|given| {
        let namespace = given.id.namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
        (format!("{} {namespace}{}", given.id.kind(), given.id.name), Part::Override(given))
    });
    let policies = revision.policies.iter().map(|it| (format!("WasmPolicy {}", it.version.name), Part::Policy(it)));
    objects.chain(overrides).chain(policies).collect()
}

impl Part<'_> {
    /// As it is, and as it may be shown.
    fn trees(&self) -> (Value, Value) {
        match self {
            Self::Object(object) => (object.to_value().unwrap_or_default(), snapshots::redacted(object)),
            Self::Override(given) => {
                let spec: Value = serde_json::from_str(given.spec.get()).unwrap_or_default();
                (json!({"spec": spec}), json!({"spec": snapshots::redacted_spec(given)}))
            }
            // A tenant may read its placement's history, and need not be allowed to read a policy's settings.
            Self::Policy(policy) => {
                let spec = &policy.version.spec;
                (json!({"spec": spec}), json!({"spec": {"module": spec.module, "order": spec.order}}))
            }
        }
    }
}

fn change(subject: &str, before: Option<&Part>, after: Option<&Part>, room: &mut usize) -> Change {
    let mut change =
        Change { subject: subject.to_owned(), change_type: ChangeType::Changed, fields: Vec::new(), omitted: 0 };
    let Some(((old, old_shown), (new, new_shown))) = before.zip(after).map(|(old, new)| (old.trees(), new.trees()))
    else {
        change.change_type = if after.is_some() { ChangeType::Added } else { ChangeType::Removed };
        return change;
    };
    let mut paths = Vec::new();
    differing_paths(String::new(), Some(&old), Some(&new), &mut paths);
    for path in paths {
        let (from, to) = (text_at(&path, &old, &old_shown), text_at(&path, &new, &new_shown));
        let field = FieldChange { path: shortened(&path, LONGEST_TEXT), from, to };
        let size = field.path.len() + field.from.iter().chain(&field.to).map(String::len).sum::<usize>();
        if change.fields.len() < MOST_FIELDS && size <= *room {
            *room -= size;
            change.fields.push(field);
        } else {
            change.omitted += 1;
        }
    }
    change
}

fn differing_paths(path: String, old: Option<&Value>, new: Option<&Value>, paths: &mut Vec<String>) {
    match (old, new) {
        _ if old == new => {}
        (Some(Value::Object(old)), Some(Value::Object(new))) => {
            for key in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
                differing_paths(pointer::child(&path, key), old.get(key), new.get(key), paths);
            }
        }
        (Some(Value::Array(old)), Some(Value::Array(new))) => {
            for index in 0..old.len().max(new.len()) {
                differing_paths(format!("{path}/{index}"), old.get(index), new.get(index), paths);
            }
        }
        _ => paths.push(path),
    }
}

/// Every value comes from the `shown` tree. The other says only whether there is one.
fn text_at(path: &str, whole: &Value, shown: &Value) -> Option<String> {
    whole.pointer(path)?;
    Some(match shown.pointer(path) {
        Some(Value::String(text)) => shortened(text, LONGEST_TEXT),
        Some(other) => shortened(&other.to_string(), LONGEST_TEXT),
        None => secrets::REDACTED.to_owned(),
    })
}

#[cfg(test)]
mod tests {
    use leeway_api::overrides::ResourceOverride;

    use super::*;
    use crate::policy::Version;

    fn fields(before: Part, after: Part) -> Vec<(String, Option<String>, Option<String>)> {
        let change = change("it", Some(&before), Some(&after), &mut { ROOM_FOR_FIELDS });
        change.fields.into_iter().map(|field| (field.path, field.from, field.to)).collect()
    }

    fn object(kind: &str, content: Value) -> Object {
        let mut object = json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "login", "namespace": "shop"}});
        object.as_object_mut().unwrap().extend(content.as_object().cloned().unwrap());
        Object::from_value(&object)
    }

    #[test]
    fn a_change_names_each_field_with_both_values() {
        let old = object("ConfigMap", json!({"data": {"a/b": "1", "gone": "x"}, "list": [1]}));
        let new = object("ConfigMap", json!({"data": {"a/b": "2"}, "list": [1, {"new": true}]}));
        let text = |text: &str| Some(text.to_owned());
        assert_eq!(
            fields(Part::Object(&old), Part::Object(&new)),
            [
                ("/data/a~1b".into(), text("1"), text("2")),
                ("/data/gone".into(), text("x"), None),
                ("/list/1".into(), None, text(r#"{"new":true}"#)),
            ]
        );
    }

    #[test]
    fn a_secret_value_shows_as_changed_and_never_as_itself() {
        let old = object("Secret", json!({"data": {"key": "hunter1"}}));
        let new = object("Secret", json!({"data": {"key": "hunter2"}, "stringData": {"other": "hunter3"}}));
        let of_secret = fields(Part::Object(&old), Part::Object(&new));

        let [old, new] = [json!("hunter1"), json!({"key": "hunter2"})].map(|value| {
            let target = json!({"group": "", "version": "v1", "kind": "Secret", "name": "login"});
            let rule = json!({"jsonPatchOverrides": [{"op": "add", "path": "/stringData", "value": value}]});
            let spec = json!({"resourceSelectors": [target], "policy": {"overrideRules": [rule]}});
            let given = json!({"metadata": {"name": "mine", "namespace": "shop"}, "spec": spec});
            Override::from(serde_json::from_value::<ResourceOverride>(given).unwrap())
        });
        let of_override = fields(Part::Override(&old), Part::Override(&new));

        let [old, new] = ["hunter1", "hunter2"].map(|token| {
            let version = json!({"name": "mine", "module": "builtin:merge", "settings": {"token": token}});
            let version: Version = serde_json::from_value(version).unwrap();
            Descriptor { version, renders: true, runs_on_members: false, problem: None }
        });
        let of_policy = fields(Part::Policy(&old), Part::Policy(&new));

        assert_eq!([of_secret.len(), of_override.len(), of_policy.len()], [2, 1, 1]);
        let all = format!("{of_secret:?}{of_override:?}{of_policy:?}");
        assert!(all.contains("/data/key") && all.contains("/spec/settings/token") && !all.contains("hunter"), "{all}");
    }
}
