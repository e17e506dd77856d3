use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::set;

fn set(text: &str, path: &str, value: Value) -> Result<String> {
    edit(text, |document| set::merge(document, &path.to_owned().try_into()?, &value).map(drop))
}

#[test]
fn only_the_text_of_what_changed_is_replaced() {
    let text = "# café\nmode: 0644\ntls: on\nbase: &base {a: 1.10}\ncopy: *base\nname: 'old'  # why\n";
    assert_eq!(set(text, "/name", json!("new")).unwrap(), text.replace("'old'", "\"new\""));
    assert_eq!(set(text, "/name", json!("old")).unwrap(), text);
}

#[test]
fn values_are_set_in_every_layout() {
    let cases = [
        ("a:\n  b: 1 # one\nc: 2\n", "/a/x/y", "a:\n  b: 1 # one\n  x: {\"y\":7}\nc: 2\n"),
        ("a:\nb: 1\n", "/a", "a: 7\nb: 1\n"),
        ("a: # none\n", "/on", "a: # none\n\"on\": 7\n"),
        ("a:\n- 1\n- 2\nb: 1", "/a", "a: 7\nb: 1"),
        ("a: |\n  text\n\nb: 1\n", "/a", "a: 7\n\nb: 1\n"),
        ("a: |\n  text\n", "/b", "a: |\n  text\nb: 7\n"),
        ("l:\n- name: a\n- name: b\n", "/l[name=a]/n1", "l:\n- name: a\n  n1: 7\n- name: b\n"),
        ("l:\n- name: a\nb: 1\n", "/l[name=c]/v", "l:\n- name: a\n- {\"name\":\"c\",\"v\":7}\nb: 1\n"),
        ("l:\n  - name: a\n", "/l[name=c]/v", "l:\n  - name: a\n  - {\"name\":\"c\",\"v\":7}\n"),
        ("a: 1\r\n", "/b", "a: 1\r\nb: 7\r\n"),
        ("a: {} # none\n", "/a/b", "a: {\"b\":7} # none\n"),
        ("{\n\t\"a\":{\"b\":\"\\ud83d\\ude00\"}\n}", "/a/c", "{\n\t\"a\":{\"b\":\"\\ud83d\\ude00\", \"c\": 7}\n}"),
        ("", "/a", "{\n  \"a\": 7\n}\n"),
        ("---\n# empty", "/a", "---\n# empty\n{\n  \"a\": 7\n}\n"),
    ];
    for (text, path, expected) in cases {
        assert_eq!(set(text, path, json!(7)).map_err(|error| error.to_string()).as_deref(), Ok(expected), "{text:?}");
    }
}

#[test]
fn what_cannot_be_edited_safely_is_refused() {
    let cases = [
        ("a: [", "line"),
        ("a: {}\n---\nb: 1\n", "several"),
        ("a: {}\na: {}\n", "twice"),
        ("x: &x {c: 1}\na: *x\n", "not a map"),
        ("x: &x {a: {c: 1}}\n<<: *x\n", "inherits"),
        ("key=value\n", "not a map"),
        (&format!("{}{}", "[".repeat(200), "]".repeat(200)), "deeper"),
        (&"- ".repeat(100_000), "line"),
    ];
    for (text, expected) in cases {
        let error = set(text, "/a/b", json!(7)).unwrap_err().to_string();
        assert!(error.contains(expected), "{text:.40}: {error}");
    }
}

fn any_json() -> impl Strategy<Value = Value> {
    let scalars = vec![json!(null), json!(-1), json!(1.5), json!(u64::MAX), json!(true), json!(""), json!("é: #\"\n")];
    prop::sample::select(scalars).prop_recursive(3, 20, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::btree_map("[abc]", inner, 0..3).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

    #[test]
    fn json_stays_json(before in any_json(), after in any_json()) {
        for text in [before.to_string(), format!("{before:#}")] {
            let edited = edit(&text, |document| {
                document.clone_from(&after);
                Ok(())
            });
            prop_assert_eq!(&edited.unwrap().parse::<Value>().unwrap(), &after);
        }
    }

    #[test]
    fn any_text_is_refused_or_edited_once(parts in prop::collection::vec(prop::sample::select(vec![
        "a:", "b:", " ", "\n", "\n  ", "- ", "é", "|", "{", "}", "[", "]", ",", " # c", "&x ", "*x", "!t ", "? ", "''",
    ]), 0..10)) {
        if let Ok(edited) = set(&parts.concat(), "/a/b", json!(7)) {
            prop_assert_eq!(set(&edited, "/a/b", json!(7)).unwrap(), edited);
        }
    }
}
