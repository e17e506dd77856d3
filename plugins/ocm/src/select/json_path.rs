//! `jsonPaths`: kubectl's dialect, without the braces.

mod parse;

use std::cmp::Ordering;
use std::num::NonZeroUsize;

use leeway_sdk::{Result, pointer};
use serde::Deserialize;
use serde_json::Value;

use super::{Selector, position, slice};

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct JsonPath(Vec<Step>);

enum Step {
    /// Each of these children.
    Union(Vec<Pick>),
    /// The value and everything beneath it.
    Descend,
    /// The list items that have a value at this path, and one that passes the test if there is a test.
    Filter(Vec<Step>, Option<Test>),
}

enum Pick {
    Key(String),
    All,
    Index(i64),
    Slice(Option<i64>, Option<i64>, NonZeroUsize),
}

struct Test {
    /// How the item's value may compare with the operand.
    accepts: &'static [Ordering],
    operand: Value,
}

type Found<'a> = (String, &'a Value);

impl TryFrom<String> for JsonPath {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        parse::path(&text).map(Self).map_err(|problem| format!("jsonPaths: {text:?} {problem}"))
    }
}

impl Selector for JsonPath {
    /// As in Open Cluster Management, a path removes named keys only: never a list item, nor all that `*` matches.
    fn find(&self, object: &Value) -> Result<Vec<String>> {
        let is_key = |pick: &Pick| matches!(pick, Pick::Key(_));
        Ok(match self.0.last() {
            Some(Step::Union(picks)) if picks.iter().all(is_key) => {
                follow(&self.0, object).into_iter().map(|(path, _)| path).collect()
            }
            _ => Vec::new(),
        })
    }
}

fn follow<'a>(steps: &[Step], root: &'a Value) -> Vec<Found<'a>> {
    steps.iter().fold(vec![(String::new(), root)], |found, step| {
        let mut next: Vec<Found> = found.into_iter().flat_map(|parent| step.from(parent)).collect();
        // Unions and descents can reach a value twice, which would multiply at every step.
        next.sort_by(|(left, _), (right, _)| left.cmp(right));
        next.dedup_by(|(left, _), (right, _)| left == right);
        next
    })
}

impl Step {
    fn from<'a>(&self, parent: Found<'a>) -> Vec<Found<'a>> {
        match self {
            Self::Union(picks) => picks.iter().flat_map(|pick| pick.from(&parent)).collect(),
            Self::Descend => {
                let (mut found, mut pending) = (Vec::new(), vec![parent]);
                while let Some(next) = pending.pop() {
                    pending.extend(Pick::All.from(&next));
                    found.push(next);
                }
                found
            }
            Self::Filter(steps, test) if parent.1.is_array() => {
                let passes = |(_, value): &Found| test.as_ref().is_none_or(|test| test.passes(value));
                Pick::All.from(&parent).into_iter().filter(|(_, item)| follow(steps, item).iter().any(passes)).collect()
            }
            Self::Filter(..) => Vec::new(),
        }
    }
}

impl Pick {
    fn from<'a>(&self, (path, parent): &Found<'a>) -> Vec<Found<'a>> {
        let entry = |(key, child): (&String, &'a Value)| (pointer::child(path, key), child);
        let item = |at: usize| (format!("{path}/{at}"), &parent[at]);
        match (self, parent) {
            (Self::Key(key), Value::Object(map)) => map.get_key_value(key).into_iter().map(entry).collect(),
            (Self::All, Value::Object(map)) => map.iter().map(entry).collect(),
            (Self::All, Value::Array(items)) => (0..items.len()).map(item).collect(),
            (Self::Index(index), Value::Array(items)) => position(*index, items.len()).into_iter().map(item).collect(),
            (Self::Slice(start, end, step), Value::Array(items)) => {
                slice(*start, *end, items.len()).step_by(step.get()).map(item).collect()
            }
            _ => Vec::new(),
        }
    }
}

impl Test {
    /// A value of another type fails every test, `!=` included.
    fn passes(&self, value: &Value) -> bool {
        let order = match (value, &self.operand) {
            (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
            (Value::Bool(left), Value::Bool(right)) => Some(left.cmp(right)),
            (Value::Number(left), Value::Number(right)) => match (left.as_i128(), right.as_i128()) {
                (Some(left), Some(right)) => Some(left.cmp(&right)),
                _ => left.as_f64().partial_cmp(&right.as_f64()),
            },
            _ => None,
        };
        order.is_some_and(|order| self.accepts.contains(&order))
    }
}
