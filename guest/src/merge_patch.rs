//! JSON merge patches (RFC 7386).

use serde_json::{Map, Value};

/// The smallest merge patch that turns `from` into `to`: `{}` when two objects are equal.
pub fn between(from: &Value, to: &Value) -> Value {
    let (Value::Object(from), Value::Object(to)) = (from, to) else { return to.clone() };
    let mut patch: Map<String, Value> =
        from.keys().filter(|key| !to.contains_key(*key)).map(|key| (key.clone(), Value::Null)).collect();
    for (key, value) in to {
        match from.get(key) {
            Some(old) if equal(old, value) => {}
            Some(old) => drop(patch.insert(key.clone(), between(old, value))),
            None => drop(patch.insert(key.clone(), value.clone())),
        }
    }
    patch.into()
}

/// Equality as an API server sees it: 1 equals 1.0, and integers are compared exactly.
pub fn equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => match (left.as_i128(), right.as_i128()) {
            (Some(whole), None) => is_exactly(right.as_f64(), whole),
            (None, Some(whole)) => is_exactly(left.as_f64(), whole),
            _ => left == right,
        },
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(key, left)| right.get(key).is_some_and(|right| equal(left, right)))
        }
        _ => left == right,
    }
}

fn is_exactly(float: Option<f64>, whole: i128) -> bool {
    float.is_some_and(|float| float.fract() == 0.0 && float as i128 == whole)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_patch_holds_only_what_changed() {
        let from = json!({"same": 1, "gone": 1, "map": {"a": 1, "b": 1}, "list": [1, 2]});
        let to = json!({"same": 1.0, "map": {"a": 1, "b": 2}, "list": [1]});
        assert_eq!(between(&from, &to), json!({"gone": null, "map": {"b": 2}, "list": [1]}));
    }

    #[test]
    fn integers_beyond_a_float_stay_apart() {
        assert!(!equal(&json!(9_007_199_254_740_993_i64), &json!(9_007_199_254_740_992.0)));
    }
}
