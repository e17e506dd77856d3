//! An `ignoreFields` rule, and the fields that it selects.

mod jq;
mod json_path;

use leeway_sdk::{Result, pointer};
use serde::Deserialize;
use serde_json::Value;

use jq::Jq;
use json_path::JsonPath;

const IDENTITY: [&str; 4] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    pub condition: Condition,
    json_paths: Vec<JsonPath>,
    json_pointers: Vec<JsonPointer>,
    jq_path_expressions: Vec<Jq>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq)]
pub enum Condition {
    /// The fields are sent only when the object is created.
    #[default]
    OnSpokePresent,
    /// The fields are sent only with a new version of the manifest.
    OnSpokeChange,
}

trait Selector {
    /// The JSON pointers of the values that it finds. An error quotes none of them, since they may be secret.
    fn find(&self, object: &Value) -> Result<Vec<String>>;
}

impl Rule {
    pub fn check(&self) -> Result<()> {
        if self.selectors().next().is_none() {
            return Err("an ignoreFields rule needs jsonPaths, jsonPointers or jqPathExpressions".into());
        }
        self.jq_path_expressions.iter().try_for_each(Jq::check)
    }

    /// The JSON pointers of the fields that the rule selects in a manifest.
    pub fn select(&self, manifest: &Value) -> Result<Vec<String>> {
        let selected = self.in_order(manifest, |selector, rest| selector.find(rest))?;
        let is_lost = |field: &&str| selected.iter().any(|path| pointer::is_within(field, path));
        match IDENTITY.into_iter().find(is_lost) {
            Some(field) => Err(format!("ignoreFields selects {field}, which every apply needs; narrow it").into()),
            None => Ok(selected),
        }
    }

    /// The same for a live object, where a selector that does not suit it finds nothing: a member that deletes a list
    /// must not thereby stop its repair.
    pub fn select_leniently(&self, live: &Value) -> Vec<String> {
        self.in_order(live, |selector, rest| selector.find(rest).or(Ok(Vec::new()))).unwrap_or_default()
    }

    /// Each selector sees the object without what the earlier ones found. The pointers are into the whole object.
    fn in_order(
        &self,
        object: &Value,
        find: impl Fn(&dyn Selector, &Value) -> Result<Vec<String>>,
    ) -> Result<Vec<String>> {
        let mut rest = object.clone();
        let mut removed_items: Vec<String> = Vec::new();
        let mut selected = Vec::new();
        for selector in self.selectors() {
            let mut found = find(selector, &rest)?;
            pointer::sort(&mut found);
            for path in found.into_iter().rev() {
                selected.push(removed_items.iter().rfold(path.clone(), |path, item| before_removal_of(item, path)));
                pointer::remove(&mut rest, &path);
                if path.rsplit_once('/').and_then(|(parent, _)| rest.pointer(parent)).is_some_and(Value::is_array) {
                    removed_items.push(path);
                }
            }
        }
        Ok(selected)
    }

    fn selectors(&self) -> impl Iterator<Item = &dyn Selector> {
        let paths = self.json_paths.iter().map(|path| path as &dyn Selector);
        let pointers = self.json_pointers.iter().map(|pointer| pointer as &dyn Selector);
        paths.chain(pointers).chain(self.jq_path_expressions.iter().map(|jq| jq as &dyn Selector))
    }
}

/// Where `path` was while its list still held `item`.
fn before_removal_of(item: &str, path: String) -> String {
    let shifted = || {
        let (list, removed) = item.rsplit_once('/')?;
        let rest = path.strip_prefix(list)?.strip_prefix('/')?;
        let (index, beneath) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let index: usize = index.parse().ok()?;
        (index >= removed.parse().ok()?).then(|| format!("{list}/{}{beneath}", index + 1))
    };
    shifted().unwrap_or(path)
}

/// The position of an index that counts from the end if it is negative.
fn position(index: i64, length: usize) -> Option<usize> {
    let distance = usize::try_from(index.unsigned_abs()).ok()?;
    if index < 0 { length.checked_sub(distance) } else { Some(distance).filter(|at| *at < length) }
}

/// The positions from `start` up to `end`, each counted as in [`position`] and cut to the list.
fn slice(start: Option<i64>, end: Option<i64>, length: usize) -> std::ops::Range<usize> {
    let bound = |index: i64| position(index, length).unwrap_or(if index < 0 { 0 } else { length });
    start.map_or(0, bound)..end.map_or(length, bound)
}

/// RFC 6901, with negative indexes.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct JsonPointer(String);

impl TryFrom<String> for JsonPointer {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        match text.starts_with('/') && text.split('~').skip(1).all(|rest| rest.starts_with(['0', '1'])) {
            true => Ok(Self(text)),
            false => Err(format!("jsonPointers: {text:?} must start with /, and write ~ as ~0 and / in a key as ~1")),
        }
    }
}

impl Selector for JsonPointer {
    fn find(&self, object: &Value) -> Result<Vec<String>> {
        let (mut path, mut value) = (String::new(), object);
        for segment in pointer::segments(&self.0) {
            let child = match value {
                Value::Array(items) => {
                    let no_index = |_| format!("jsonPointers: {:?} needs an index in place of {segment:?}", self.0);
                    position(segment.parse().map_err(no_index)?, items.len()).map(|at| (at.to_string(), &items[at]))
                }
                _ => value.get(segment.as_ref()).map(|child| (segment.into_owned(), child)),
            };
            let Some((key, child)) = child else { return Ok(Vec::new()) };
            (path, value) = (pointer::child(&path, &key), child);
        }
        Ok(vec![path])
    }
}

#[cfg(test)]
mod tests;
