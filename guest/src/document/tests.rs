use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn any_json() -> impl Strategy<Value = Value> {
    let text = || "[ab~/\"\\\\\n é0-]{0,3}";
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        any::<i64>().prop_map(Value::from),
        any::<u64>().prop_map(Value::from),
        any::<f64>().prop_map(Value::from),
        text().prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 40, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..5).prop_map(Value::from),
            prop::collection::btree_map(text(), inner, 0..5).prop_map(Value::from_iter),
        ]
    })
}

fn pointers(value: &Value, at: String) -> Vec<String> {
    let beneath: Vec<String> = match value {
        Value::Object(map) => map.iter().flat_map(|(key, child)| pointers(child, pointer::child(&at, key))).collect(),
        Value::Array(items) => (0..).zip(items).flat_map(|(i, item)| pointers(item, format!("{at}/{i}"))).collect(),
        _ => Vec::new(),
    };
    [vec![at], beneath].concat()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn reads_as_serde_json_does(value in any_json()) {
        let document = Document::from_json(format!(" {value:#}\n")).unwrap();
        for at in pointers(&value, String::new()) {
            for at in [format!("{at}/0"), format!("{at}/00"), format!("{at}/a"), at] {
                let read: Option<Value> = document.get(&at).map(|found| found.parse().unwrap());
                prop_assert_eq!(read.as_ref(), value.pointer(&at));
            }
        }
    }

    #[test]
    fn edits_as_json_patch_does_and_leaves_other_copies_alone(
        original in any_json(),
        edits in prop::collection::vec((any::<Index>(), 0..3, any_json()), 1..6),
    ) {
        let shared = Document::from(&original);
        let (mut document, mut expected) = (shared.clone(), original.clone());
        for (choice, form, value) in edits {
            let at = choice.get(&pointers(&expected, String::new())).clone();
            let (op, at) = match (form, expected.pointer(&at).unwrap()) {
                (0, _) if !at.is_empty() => ("remove", at),
                (1, Value::Array(_)) => ("add", format!("{at}/-")),
                (1, Value::Object(_)) => ("add", pointer::child(&at, "a/")),
                _ => ("replace", at),
            };
            match op {
                "remove" => drop(document.remove(&at)),
                _ => document.set(&at, &value).unwrap(),
            }
            let patch = serde_json::from_value(json!({"op": op, "path": at, "value": value})).unwrap();
            json_patch::patch(&mut expected, &[patch]).unwrap();
            prop_assert_eq!(document.to_string(), expected.to_string());
        }
        prop_assert_eq!(shared.to_string(), original.to_string());
    }
}

#[test]
fn set_creates_parents_but_does_not_overwrite_a_scalar_with_one() {
    let mut document = Document::from(json!({"name": "web", "labels": null}));
    document.set("/labels/tier", "gold").unwrap();
    document.set("/spec/args/-", 1).unwrap();
    assert!(document.set("/name/first", "x").is_err());
    assert_eq!(document.to_string(), r#"{"labels":{"tier":"gold"},"name":"web","spec":{"args":[1]}}"#);
}
