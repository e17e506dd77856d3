//! Finds Secrets' values in the status of other objects, where a controller may have quoted them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use serde_json::Value;

use super::{REDACTED, Slot, each_value};
use crate::work::Interner;

/// A shorter value is in too many ordinary statuses, as a count or a part of a date.
const SHORTEST: usize = 4;
/// A shorter value counts only as a word of its own.
const SHORTEST_INSIDE_WORDS: usize = 8;
/// Of a longer value only the start is looked for, which also finds a quote that was cut short.
const LONGEST: usize = 64;
/// A status can go on quoting a value after the Secret has changed.
const MOST_REPLACED: usize = 256;
/// Of patterns, up to three for each value. A searcher takes many times their size, and tenants write Secrets.
const MOST_IN_NAMESPACE: usize = 3_000;
const MOST_IN_ALL: usize = 30_000;

/// A Secret's namespace, and one way to write one of its values.
type Pattern = (String, Vec<u8>);

pub struct SecretValues {
    /// Those of today's Secrets, and then those that were replaced, the latest first.
    patterns: Vec<Pattern>,
    searcher: AhoCorasick,
    /// The namespaces whose Secrets have too many values to look for.
    pub unsearched: BTreeSet<String>,
    pub digest: String,
}

impl SecretValues {
    /// The values of these Secrets, and the last of the `earlier` ones that they no longer have.
    pub fn of(secrets: impl IntoIterator<Item = Value>, earlier: Option<&Self>) -> Arc<Self> {
        /// Most members get the same Secrets, and a hub serves many.
        static SHARED: LazyLock<Interner<SecretValues>> = LazyLock::new(Interner::new);

        let (current, unsearched) = within_limits(secrets.into_iter().flat_map(patterns_of));
        let replaced = earlier.iter().flat_map(|it| &it.patterns).filter(|pattern| !current.contains(pattern));
        let patterns: Vec<Pattern> = current.iter().chain(replaced.take(MOST_REPLACED)).cloned().collect();
        let digest = leeway_api::hash_of(&(&patterns, &unsearched));
        let build = |digest: &str| {
            // The default for few patterns is a DFA, which takes many times the memory.
            let kind = Some(AhoCorasickKind::ContiguousNFA);
            let searcher = AhoCorasick::builder().kind(kind).dense_depth(1).build(patterns.iter().map(|(_, it)| it));
            searcher.map(|searcher| Self { patterns, searcher, unsearched, digest: digest.to_owned() })
        };
        SHARED.parse(&digest, build).expect("the patterns are far fewer than a searcher can hold")
    }

    /// Replaces each string that holds a value of a Secret in a namespace that `counts`. A number that is such a value,
    /// and a field whose name holds one, are taken out.
    pub fn redact(&self, value: &mut Value, counts: &impl Fn(&str) -> bool) {
        let is_secret_number = |value: &Value| value.is_number() && self.is_in(&value.to_string(), counts);
        match value {
            Value::String(text) if self.is_in(text, counts) => REDACTED.clone_into(text),
            Value::Array(items) => {
                items.retain(|item| !is_secret_number(item));
                items.iter_mut().for_each(|item| self.redact(item, counts));
            }
            Value::Object(fields) => {
                fields.retain(|name, field| !is_secret_number(field) && !self.is_in_name(name, counts));
                fields.values_mut().for_each(|field| self.redact(field, counts));
            }
            _ => {}
        }
    }

    fn is_in(&self, text: &str, counts: &impl Fn(&str) -> bool) -> bool {
        self.has(text, counts, SHORTEST_INSIDE_WORDS)
    }

    /// A user name such as `admin` must not take the field `adminEndpoint` out, nor `Replicas` all the counts.
    fn is_in_name(&self, name: &str, counts: &impl Fn(&str) -> bool) -> bool {
        self.has(name, counts, 2 * SHORTEST_INSIDE_WORDS)
    }

    fn has(&self, text: &str, counts: &impl Fn(&str) -> bool, shortest_inside_words: usize) -> bool {
        let is_in_word = |index: Option<usize>| {
            index.and_then(|index| text.as_bytes().get(index)).is_some_and(u8::is_ascii_alphanumeric)
        };
        self.searcher.find_overlapping_iter(text).any(|found| {
            let stands_alone = !is_in_word(found.start().checked_sub(1)) && !is_in_word(Some(found.end()));
            (stands_alone || found.len() >= shortest_inside_words) && counts(&self.patterns[found.pattern()].0)
        })
    }
}

/// The patterns that fit, and the namespaces that were left out for that, the largest first.
fn within_limits(patterns: impl Iterator<Item = Pattern>) -> (BTreeSet<Pattern>, BTreeSet<String>) {
    let mut by_namespace: BTreeMap<String, BTreeSet<Vec<u8>>> = BTreeMap::new();
    for (namespace, pattern) in patterns {
        let found = by_namespace.entry(namespace).or_default();
        if found.len() <= MOST_IN_NAMESPACE {
            found.insert(pattern);
        }
    }
    let mut smallest_first: Vec<_> = by_namespace.into_iter().collect();
    smallest_first.sort_by_key(|(_, found)| found.len());
    let (mut kept, mut left_out) = (BTreeSet::new(), BTreeSet::new());
    for (namespace, found) in smallest_first {
        if found.len() > MOST_IN_NAMESPACE || kept.len() + found.len() > MOST_IN_ALL {
            left_out.insert(namespace);
        } else {
            kept.extend(found.into_iter().map(|pattern| (namespace.clone(), pattern)));
        }
    }
    (kept, left_out)
}

/// Each value as it is, as a quoted string has it, and in base64.
fn patterns_of(mut secret: Value) -> Vec<Pattern> {
    let namespace = secret["metadata"]["namespace"].as_str().unwrap_or_default().to_owned();
    let mut patterns = Vec::new();
    each_value(&mut secret, |slot, value| {
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        let bytes = STANDARD.decode(&text).ok().filter(|_| slot == Slot::Data).unwrap_or(text.into_bytes());
        let plain = bytes.trim_ascii();
        let is_boolean = plain.eq_ignore_ascii_case(b"true") || plain.eq_ignore_ascii_case(b"false");
        if slot == Slot::Annotation || plain.len() < SHORTEST || is_boolean {
            return;
        }
        let start = |bytes: &[u8]| bytes[..bytes.len().min(LONGEST)].to_vec();
        let quoted = Value::from(String::from_utf8_lossy(plain)).to_string();
        let encoded = STANDARD_NO_PAD.encode(start(&bytes));
        let forms = [plain, &quoted.as_bytes()[1..quoted.len() - 1], encoded.as_bytes()];
        patterns.extend(forms.map(|form| (namespace.clone(), start(form))));
    });
    patterns
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn secret(namespace: &str, values: &[&str]) -> Value {
        let data: Value = values.iter().enumerate().map(|(key, it)| (key.to_string(), STANDARD.encode(it))).collect();
        json!({"kind": "Secret", "metadata": {"namespace": namespace}, "data": data})
    }

    fn redacted(values: &SecretValues, mut status: Value) -> Value {
        values.redact(&mut status, &|namespace| namespace == "shop");
        status
    }

    #[test]
    fn a_value_is_found_however_a_controller_quotes_it() {
        let key = format!("-----BEGIN KEY-----\n{}\n-----END KEY-----\n", "k3y".repeat(100));
        let values = SecretValues::of([secret("shop", &["hunter2\n", "pa\"ss-word", "73915468", &key])], None);
        for echo in [
            "postgres://app:hunter2@db".to_owned(),
            format!("bad data {}", STANDARD.encode("hunter2\n")),
            format!("login {:?} failed", "pa\"ss-word"),
            "pin73915468x".to_owned(),
            format!("cannot parse {:?}…", &key[..100]),
            STANDARD.encode(&key),
        ] {
            let status = json!({"conditions": [{"message": echo, "type": "Ready"}]});
            let expected = json!({"conditions": [{"message": REDACTED, "type": "Ready"}]});
            assert_eq!(redacted(&values, status), expected, "{echo}");
        }
        let status = json!({"pin": 73_915_468, "pins": [73_915_468, 1], "users": {"hunter2": "ok", "other": "ok"}});
        assert_eq!(redacted(&values, status), json!({"pins": [1], "users": {"other": "ok"}}));
    }

    #[test]
    fn ordinary_words_and_other_tenants_secrets_leave_a_status_alone() {
        let secrets = [secret("shop", &["1", "True", "admin", "Replicas"]), secret("other", &["Available"])];
        let status = json!({"readyReplicas": 1, "status": "True", "type": "Available", "message": "1 administrator"});
        assert_eq!(redacted(&SecretValues::of(secrets, None), status.clone()), status);
    }

    #[test]
    fn the_namespaces_with_the_most_values_are_left_out_past_the_limits() {
        let patterns = |sizes: Vec<usize>| {
            let of =
                |(name, size): (usize, usize)| (0..size).map(move |it| (name.to_string(), it.to_be_bytes().into()));
            let (kept, left_out) = within_limits(sizes.into_iter().enumerate().flat_map(of));
            (kept.len(), Vec::from_iter(left_out).join(" "))
        };
        assert_eq!(patterns(vec![MOST_IN_NAMESPACE + 1, MOST_IN_NAMESPACE]), (MOST_IN_NAMESPACE, "0".into()));
        assert_eq!(patterns([vec![3_000], vec![2_800; 10]].concat()), (28_000, "0".into()));
    }

    #[test]
    fn a_replaced_value_is_still_found() {
        let earlier = SecretValues::of([secret("shop", &["old-password"])], None);
        let values = SecretValues::of([secret("shop", &["new-password"])], Some(&earlier));
        assert_eq!(redacted(&values, json!(["old-password", "new-password"])), json!([REDACTED, REDACTED]));
    }
}
