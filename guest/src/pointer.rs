//! JSON pointers (RFC 6901), and edits by pointer on a [`Value`].

use std::borrow::Cow;

use serde_json::Value;

/// The pointer to `key` beneath `parent`.
pub fn child(parent: &str, key: &str) -> String {
    format!("{parent}/{}", key.replace('~', "~0").replace('/', "~1"))
}

/// The keys and indexes along a pointer, unescaped.
pub fn segments(pointer: &str) -> impl Iterator<Item = Cow<'_, str>> {
    pointer.split('/').skip(1).map(|segment| match segment.contains('~') {
        true => Cow::Owned(segment.replace("~1", "/").replace("~0", "~")),
        false => Cow::Borrowed(segment),
    })
}

/// Whether `pointer` is `ancestor` or lies beneath it.
pub fn is_within(pointer: &str, ancestor: &str) -> bool {
    pointer.strip_prefix(ancestor).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// Takes the value at `pointer` out of its map or list.
pub fn remove(value: &mut Value, pointer: &str) -> Option<Value> {
    // This also refuses an index with a sign or a leading zero.
    value.pointer(pointer)?;
    let (parent, _) = pointer.rsplit_once('/')?;
    let key = segments(pointer).last()?;
    match value.pointer_mut(parent)? {
        Value::Object(map) => map.remove(key.as_ref()),
        Value::Array(items) => key.parse().ok().map(|index| items.remove(index)),
        _ => None,
    }
}

/// Orders pointers as a document does: a parent before what it holds, and `/2` before `/10`. Drops repeats.
pub fn sort(pointers: &mut Vec<String>) {
    pointers
        .sort_by_cached_key(|pointer| pointer.split('/').map(|key| (key.len(), key.to_owned())).collect::<Vec<_>>());
    pointers.dedup();
}

/// Takes out several values at once, so that removing one list item does not shift the others.
pub fn remove_all(value: &mut Value, mut pointers: Vec<String>) {
    sort(&mut pointers);
    for pointer in pointers.iter().rev() {
        remove(value, pointer);
    }
}

/// Makes `target` agree with `source` at `pointer`: the same value there, or none in both.
///
/// Missing maps on the way are created. Where `target` lacks a list or one of its items, it gets that whole.
pub fn copy(source: &Value, target: &mut Value, pointer: &str) {
    if source.pointer(pointer).is_none() {
        remove(target, pointer);
        return;
    }
    let (mut source, mut target) = (source, target);
    for segment in segments(pointer) {
        match (source, segment.parse::<usize>()) {
            (Value::Array(items), Ok(index)) => match target {
                Value::Array(own) => {
                    if index >= own.len() {
                        own.push(items[index].clone());
                        return;
                    }
                    (source, target) = (&items[index], &mut own[index]);
                }
                _ => break,
            },
            _ => {
                if !target.is_object() {
                    *target = Value::Object(Default::default());
                }
                (source, target) = (&source[segment.as_ref()], &mut target[segment.as_ref()]);
            }
        }
    }
    *target = source.clone();
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_sibling_with_the_same_prefix_is_not_within() {
        assert!(is_within("/spec/replicas", "/spec"));
        assert!(is_within("/spec", "/spec"));
        assert!(!is_within("/specs", "/spec"));
    }

    #[test]
    fn escaping_round_trips() {
        let pointer = child("/metadata", "a/~1b");
        assert_eq!(segments(&pointer).collect::<Vec<_>>(), ["metadata", "a/~1b"]);
    }

    #[test]
    fn what_a_pointer_does_not_find_is_not_removed() {
        for pointer in ["/00", "/+0", "/1"] {
            assert_eq!(remove(&mut json!([566]), pointer), None, "{pointer}");
        }
    }

    #[test]
    fn removing_several_items_shifts_none_of_them() {
        let mut list = Value::from_iter(0..12);
        remove_all(&mut list, ["/2", "/10", "/2", "/0"].map(String::from).into());
        assert_eq!(list, json!([1, 3, 4, 5, 6, 7, 8, 9, 11]));
    }

    #[test]
    fn copy_creates_parents_appends_items_and_carries_absence() {
        let source = json!({"a": {"b": 1, "c": 2}, "list": [1, 2]});
        let mut target = json!({"gone": true, "list": [0]});
        for pointer in ["/a/b", "/list/1", "/gone"] {
            copy(&source, &mut target, pointer);
        }
        assert_eq!(target, json!({"a": {"b": 1}, "list": [0, 2]}));
    }
}
