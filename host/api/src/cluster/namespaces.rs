//! The namespaces that a member reports.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize, Serializer};

/// A map from a namespace to the AppliedWork that owns it, or to `""`. A hub holds two for each member, so the names
/// share one string, which takes a quarter of the memory of a map of strings.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(from = "BTreeMap<String, String>")]
pub struct Namespaces {
    /// Each name and then its owner, in the order of the names.
    text: Box<str>,
    entries: Box<[Entry]>,
}

/// Offsets into the text.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Entry {
    name: u32,
    owner: u32,
    end: u32,
}

impl Namespaces {
    pub fn contains_key(&self, name: &str) -> bool {
        self.entries.binary_search_by(|entry| self.slice(entry.name..entry.owner).cmp(name)).is_ok()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Each name with its owner, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (&str, &str)> {
        self.entries.iter().map(|entry| (self.slice(entry.name..entry.owner), self.slice(entry.owner..entry.end)))
    }

    fn slice(&self, range: Range<u32>) -> &str {
        &self.text[range.start as usize..range.end as usize]
    }
}

impl<T: AsRef<str>> From<BTreeMap<T, T>> for Namespaces {
    fn from(owners: BTreeMap<T, T>) -> Self {
        owners.iter().map(|(name, owner)| (name.as_ref(), owner.as_ref())).collect()
    }
}

impl<'a> FromIterator<(&'a str, &'a str)> for Namespaces {
    fn from_iter<I: IntoIterator<Item = (&'a str, &'a str)>>(owners: I) -> Self {
        let mut text = String::new();
        let mut append = |part: &str| {
            text.push_str(part);
            u32::try_from(text.len()).expect("an object is far smaller than 4 GiB")
        };
        let sorted: BTreeMap<&str, &str> = owners.into_iter().collect();
        let entry = |(name, owner)| Entry { name: append(""), owner: append(name), end: append(owner) };
        let entries = sorted.into_iter().map(entry).collect();
        Self { text: text.into(), entries }
    }
}

impl Serialize for Namespaces {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl JsonSchema for Namespaces {
    fn schema_name() -> Cow<'static, str> {
        "Namespaces".into()
    }

    /// Atomic, or `managedFields` would list every name again.
    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "additionalProperties": {"type": "string"}, "x-kubernetes-map-type": "atomic"})
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn it_is_read_and_written_as_a_map_and_finds_names_but_not_owners() {
        let map = json!({"shop": "shop-work", "a": "", "shop-2": "é"});
        let namespaces: Namespaces = serde_json::from_value(map.clone()).unwrap();
        assert_eq!(json!(namespaces), map);
        assert_eq!(namespaces, [("shop-2", "é"), ("shop", "shop-work"), ("a", "")].into_iter().collect());
        assert!(["a", "shop", "shop-2"].iter().all(|name| namespaces.contains_key(name)));
        assert!(!["", "sho", "shop-work", "z"].iter().any(|name| namespaces.contains_key(name)));
    }
}
