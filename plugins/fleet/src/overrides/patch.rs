//! One JSON Patch operation, with the liberties that KubeFleet's patch library takes with list indexes.

use leeway_sdk::document::Opened;
use leeway_sdk::{Document, Result, pointer};

use super::spec::{Op, Operation};

pub struct Applied {
    /// Where the edit landed, with `-` and negative indexes resolved. Only when asked for.
    pub path: Option<String>,
    /// The keys of a map that an `add` overwrote, which its author probably meant to keep.
    pub lost_keys: Vec<String>,
}

pub fn apply(object: &mut Document, operation: &Operation, value: Document, trace: bool) -> Result<Applied> {
    let Operation { op, segments, .. } = operation;
    let (last, parents) = segments.split_last().ok_or("the path is empty")?;
    let mut applied = Applied { path: trace.then(String::new), lost_keys: Vec::new() };
    let prefix = |depth: usize| segments[..depth].iter().fold(String::new(), |path, key| pointer::child(&path, key));
    let absent = |depth: usize| format!("{} does not exist", prefix(depth));
    let not_a_parent = |depth: usize| format!("{} is not a map or a list", prefix(depth));

    let mut parent = object;
    for (depth, segment) in parents.iter().enumerate() {
        parent = match parent.open() {
            Opened::Map(map) => {
                applied.step(segment);
                map.get_mut(segment).ok_or_else(|| absent(depth + 1) + ", and a patch does not create parents")?
            }
            Opened::List(items) => {
                let index = position(segment, items.len()).ok_or_else(|| absent(depth + 1))?;
                applied.step(index);
                &mut items[index]
            }
            Opened::Scalar => return Err(not_a_parent(depth).into()),
        };
    }
    match parent.open() {
        Opened::Map(map) => {
            applied.step(last);
            match (op, map.get(last)) {
                (Op::Add, Some(old)) => applied.lost_keys = lost_keys(old, &value),
                (Op::Remove | Op::Replace, None) => return Err(absent(segments.len()).into()),
                _ => {}
            }
            match op {
                Op::Remove => map.remove(last),
                Op::Add | Op::Replace => map.insert(last, value),
            };
        }
        Opened::List(items) => {
            let index = match op {
                Op::Add if last == "-" => Some(items.len()),
                Op::Add => position(last, items.len() + 1),
                Op::Remove | Op::Replace => position(last, items.len()),
            };
            let index = index.ok_or_else(|| format!("{last} is no index into a list of {}", items.len()))?;
            applied.step(index);
            match op {
                Op::Add => items.insert(index, value),
                Op::Remove => drop(items.remove(index)),
                Op::Replace => items[index] = value,
            }
        }
        Opened::Scalar => return Err(not_a_parent(parents.len()).into()),
    }
    Ok(applied)
}

impl Applied {
    fn step(&mut self, segment: impl ToString) {
        if let Some(path) = &mut self.path {
            *path = pointer::child(path, &segment.to_string());
        }
    }
}

/// A negative index counts from the end, and `01` and `+1` are 1.
fn position(segment: &str, places: usize) -> Option<usize> {
    let index: isize = segment.parse().ok()?;
    let from_start = if index < 0 { places.checked_add_signed(index)? } else { index.unsigned_abs() };
    (from_start < places).then_some(from_start)
}

fn lost_keys(old: &Document, new: &Document) -> Vec<String> {
    let (Some(old), Some(new)) = (old.as_map(), new.as_map()) else { return Vec::new() };
    old.keys().filter(|key| new.get(key).is_none()).map(String::from).collect()
}
