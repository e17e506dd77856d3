//! Updates an object that server-side apply refuses, with the results of a client-side apply: our fields are set,
//! those that left the manifest go, and others' additions stay.

use std::collections::HashSet;
use std::sync::LazyLock;

use leeway_sdk::{fields, merge_patch, pointer};
use serde_json::{Map, Value};

use crate::action::FIELD_MANAGER;
use crate::compare::schema::{Schema, Step, pointer_to};

static NO_KEYS: LazyLock<Map<String, Value>> = LazyLock::new(Map::new);

pub fn merge_patch(desired: &Value, live: &Value) -> Value {
    let (ours, theirs): (Vec<_>, Vec<_>) = fields::managed(live).into_iter().partition(|f| f.manager == FIELD_MANAGER);
    let is_shared = |path: &str| theirs.iter().any(|field| pointer::is_within(&field.path, path));
    // The host puts its owner reference and its label under our name, though no manifest has them.
    let is_the_hosts = |path: &str| pointer::is_within(path, "/metadata/ownerReferences") || path == "/metadata/labels";
    let paths = ours.into_iter().map(|field| field.path);
    let ours_alone = paths.filter(|path| !is_shared(path) && !is_the_hosts(path)).collect();
    let mut merge = Merge { schema: Schema::of(desired), ours_alone, path: Vec::new() };
    merge_patch::between(live, &merge.values(desired, live))
}

struct Merge<'a> {
    schema: Schema<'a>,
    ours_alone: HashSet<String>,
    path: Vec<Step<'a>>,
}

impl<'a> Merge<'a> {
    fn values(&mut self, desired: &'a Value, live: &'a Value) -> Value {
        match (desired, live) {
            (Value::Object(chosen), _) if !chosen.is_empty() && self.schema.is_choice(&self.path) => desired.clone(),
            (Value::Object(desired), Value::Object(live)) if !self.schema.is_atomic_map(&self.path) => {
                self.maps(desired, live)
            }
            (Value::Array(desired), Value::Array(live)) => self.lists(desired, live),
            _ => desired.clone(),
        }
    }

    fn maps(&mut self, desired: &'a Map<String, Value>, live: &'a Map<String, Value>) -> Value {
        let mut merged = desired.clone();
        for (key, value) in live {
            let step = Step::Key(key);
            let value = match (desired.get(key), value) {
                (Some(wanted), _) => self.at(step, |merge| merge.values(wanted, value)),
                (None, _) if self.left_the_manifest(step) => continue,
                // A map that others share may still hold keys of ours.
                (None, Value::Object(shared)) => self.at(step, |merge| merge.maps(&NO_KEYS, shared)),
                (None, _) => value.clone(),
            };
            merged.insert(key.clone(), value);
        }
        merged.into()
    }

    fn lists(&mut self, desired: &'a [Value], live: &'a [Value]) -> Value {
        let Some(list) = self.schema.keyed_list(&self.path) else { return desired.into() };
        let pairs = list.pair(desired, live);
        let mut merged = desired.to_vec();
        for (position, index) in pairs.iter().enumerate().filter_map(|(position, pair)| Some((position, (*pair)?))) {
            merged[position] = self.at(Step::Index(index), |merge| merge.values(&desired[position], &live[index]));
        }
        for (index, item) in live.iter().enumerate().filter(|(index, _)| !pairs.contains(&Some(*index))) {
            // A port that cannot stand beside ours is one of them, renumbered.
            let is_renumbered = desired.iter().any(|wanted| self.ports_clash(wanted, item));
            if !is_renumbered && !self.left_the_manifest(Step::Index(index)) {
                merged.insert(index.min(merged.len()), item.clone());
            }
        }
        merged.into()
    }

    /// No two ports may share a name, and a Service's may go without one only if it is alone.
    fn ports_clash(&self, left: &Value, right: &Value) -> bool {
        match (&self.path[..], left["name"].as_str().zip(right["name"].as_str())) {
            ([.., Step::Key("ports")], Some((left, right))) => left == right,
            ([Step::Key("spec"), Step::Key("ports")], None) => true,
            _ => false,
        }
    }

    fn left_the_manifest(&mut self, step: Step<'a>) -> bool {
        self.at(step, |merge| merge.ours_alone.contains(&pointer_to(&merge.path)))
    }

    fn at<T>(&mut self, step: Step<'a>, visit: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(step);
        let result = visit(self);
        self.path.pop();
        result
    }
}
