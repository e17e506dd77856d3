//! Builds a tree, but gives up on an oversized object at once. As a tree, it could take a hundred times its text.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// Keys and values in one object. Ordinary manifests reach the limit on bytes first.
const MOST_NODES: usize = 500_000;

/// A document that is one object within the limit, or a List of such.
pub struct Bounded(pub Value);

impl<'de> Deserialize<'de> for Bounded {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Node { counted: &mut 0, place: Place::Root }.deserialize(deserializer).map(Self)
    }
}

struct Node<'a> {
    counted: &'a mut usize,
    place: Place,
}

#[derive(Clone, Copy, PartialEq)]
enum Place {
    Root,
    /// The root's `items`. Whether the root is a List is not known yet, since `kind` may come later.
    Items,
    Elsewhere,
}

impl Node<'_> {
    fn child(&mut self, place: Place) -> Node<'_> {
        Node { counted: self.counted, place }
    }
}

impl<'de> DeserializeSeed<'de> for Node<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        *self.counted += 1;
        if *self.counted > MOST_NODES {
            return Err(Error::custom(format_args!(
                "the object is larger than the limit of {MOST_NODES} keys and values"
            )));
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Node<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any valid JSON value")
    }

    scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str, visit_string: String);

    // kubectl reads an integer past 64 bits as a float.
    fn visit_i128<E>(self, value: i128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_u128<E>(self, value: u128) -> Result<Value, E> {
        Ok((value as f64).into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_none<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut given: A) -> Result<Value, A::Error> {
        let (mut items, before) = (Vec::new(), *self.counted);
        while let Some(item) = given.next_element_seed(self.child(Place::Elsewhere))? {
            // Each object in a List has the limit to itself.
            if self.place == Place::Items && item["metadata"]["name"].is_string() {
                *self.counted = before;
            }
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut given: A) -> Result<Value, A::Error> {
        let mut map = Map::new();
        while let Some(key) = given.next_key::<String>()? {
            *self.counted += 1;
            let place = if self.place == Place::Root && key == "items" { Place::Items } else { Place::Elsewhere };
            map.insert(key, given.next_value_seed(self.child(place))?);
        }
        Ok(map.into())
    }
}
