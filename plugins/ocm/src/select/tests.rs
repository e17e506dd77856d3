use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::*;

fn pod() -> Value {
    json!({"kind": "Pod", "metadata": {"name": "p", "labels": {"a.b/c": "hunter2"}}, "spec": {"containers": [
        {"name": "app", "image": "a", "port": 80},
        {"name": "istio-proxy", "image": "b", "port": "http"},
        {"name": "log", "image": "c", "port": 80.5},
    ]}})
}

fn select(rule: Value) -> Result<Vec<String>> {
    let rule: Rule = serde_json::from_value(rule)?;
    rule.check()?;
    let mut selected = rule.select(&pod())?;
    pointer::sort(&mut selected);
    Ok(selected.into_iter().map(|path| path.replace("/spec/containers/", "")).collect())
}

#[test]
fn json_paths_select_keys() {
    let cases: [(&str, &[&str]); 9] = [
        (r"$.metadata.labels.a\.b/c", &["/metadata/labels/a.b~1c"]),
        (".metadata.labels['a.b/c']", &["/metadata/labels/a.b~1c"]),
        ("..image", &["0/image", "1/image", "2/image"]),
        (".spec.*[::2].image", &["0/image", "2/image"]),
        (".spec.containers[-1, 7].image", &["2/image"]),
        (".spec.containers[?(@.port >= 80)].image", &["0/image", "2/image"]),
        (".spec.containers[?(@.port!=80)].image", &["2/image"]),
        (".spec.containers[0]", &[]),
        (".metadata.labels.*", &[]),
    ];
    for (path, expected) in cases {
        assert_eq!(select(json!({"jsonPaths": [path]})).unwrap(), expected, "{path}");
    }
}

#[test]
fn malformed_json_paths_are_refused() {
    let nested = format!(".a{}", "[?(@".repeat(100_000));
    for path in ["", "spec", "{.spec}", ".a.", ".a[", ".a[x]", ".a[::0]", ".a['b]", ".a[?(@.b==1&&@.c)].d", &nested] {
        assert!(select(json!({"jsonPaths": [path]})).is_err(), "{path:.40}");
    }
}

#[test]
fn jq_selects_keys_and_items() {
    let cases: [(&str, &[&str]); 7] = [
        (r#".metadata.labels["a.b/c"]"#, &["/metadata/labels/a.b~1c"]),
        (r#".spec.containers[] | select(.port == 80.0 or (.name | startswith("istio-")))"#, &["0", "1"]),
        (r#".spec.containers[] | select(.name | test("^l.g$")) | .image, .port"#, &["2/port", "2/image"]),
        (".spec.containers[-1], .spec.containers[9]", &["2"]),
        (".spec.containers[1:]", &["1", "2"]),
        (".spec.volumes[]?", &[]),
        (".absent.deeper # a comment", &[]),
    ];
    for (expression, expected) in cases {
        assert_eq!(select(json!({"jqPathExpressions": [expression]})).unwrap(), expected, "{expression}");
    }
}

#[test]
fn jq_errors_say_what_is_wrong_and_quote_no_value() {
    let cases = [
        (".spec.volumes[]", "write []?"),
        (".metadata.labels[][]", "wrong type"),
        (".metadata.labels[] | error", "wrong type"),
        (".metadata.labels[] | ascii_upcase", "must select fields"),
        (".spec = 1", "must select fields"),
        (".a) | (.b", "not valid jq"),
        ("select(now > 1)", "uses now"),
        (".metadata", "/metadata/name"),
    ];
    for (expression, expected) in cases {
        let error = select(json!({"jqPathExpressions": [expression]})).unwrap_err().to_string();
        assert!(error.contains(expected) && !error.to_lowercase().contains("hunter2"), "{expression}: {error}");
    }
}

#[test]
fn deeply_nested_jq_is_refused() {
    for opening in ["(", "-", ".|", "try ", "\"\\("] {
        let error = select(json!({"jqPathExpressions": [opening.repeat(100_000)]})).unwrap_err().to_string();
        assert!(error.ends_with("split it into several"), "{opening}");
    }
}

#[test]
fn later_selectors_see_earlier_removals() {
    let pointers = ["/spec/containers/0", "/spec/containers/0/image", "/spec/containers/-1"];
    assert_eq!(select(json!({"jsonPointers": pointers})).unwrap(), ["0", "1/image", "2"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn a_json_path_is_refused_or_finds_what_exists(parts in prop::collection::vec(prop::sample::select(vec![
        ".", "..", ".spec", ".containers", ".image", "[", "]", "[*]", "[?(@", ")]", "==", "'", "\\", "é",
        ":", ",", "0", "-9223372036854775808",
    ]), 0..8)) {
        if let Ok(path) = JsonPath::try_from(parts.concat()) {
            prop_assert!(path.find(&pod()).unwrap().iter().all(|found| pod().pointer(found).is_some()));
        }
    }
}
