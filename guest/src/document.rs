//! JSON that is cheap to copy, edit in a few places and write out again.
//!
//! Rendering makes the same few edits to one object for a hundred clusters. A [`Document`] stays text until someone
//! looks inside, and then opens one level only. Copies share that work, and an edit copies only the nodes on its path.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::{Result, pointer};

/// A JSON value. Cloning one costs a reference count.
#[derive(Clone)]
pub struct Document(Rc<Node>);

#[derive(Clone)]
enum Node {
    Text(Text),
    Map(Map),
    List(Vec<Document>),
}

#[derive(Clone)]
struct Text {
    json: Box<str>,
    /// None for a scalar.
    opened: OnceCell<Option<Document>>,
}

/// The entries of a JSON object, sorted by key.
#[derive(Clone, Default)]
pub struct Map(Vec<(Rc<Key>, Document)>);

struct Key {
    name: String,
    /// Quoted, and followed by a colon.
    written: String,
}

/// One level of a document, opened for editing.
pub enum Opened<'a> {
    /// A JSON object.
    Map(&'a mut Map),
    /// A JSON array.
    List(&'a mut Vec<Document>),
    /// A string, number, boolean or null.
    Scalar,
}

impl Document {
    /// Checks JSON text and keeps it.
    pub fn from_json(json: String) -> Result<Self> {
        Ok(RawValue::from_string(json)?.into())
    }

    /// The value at a JSON pointer.
    pub fn get(&self, pointer: &str) -> Option<&Document> {
        check(pointer).ok()?;
        pointer::segments(pointer).try_fold(self, |document, segment| match document.node()? {
            Node::Map(map) => map.get(&segment),
            Node::List(items) => items.get(index(&segment)?),
            Node::Text(_) => None,
        })
    }

    /// The value at a JSON pointer, for editing.
    pub fn get_mut(&mut self, pointer: &str) -> Option<&mut Document> {
        self.get(pointer)?;
        pointer::segments(pointer).try_fold(self, |document, segment| match document.open() {
            Opened::Map(map) => map.get_mut(&segment),
            Opened::List(items) => items.get_mut(index(&segment)?),
            Opened::Scalar => None,
        })
    }

    /// The string at a JSON pointer, if there is one.
    pub fn string(&self, pointer: &str) -> Option<String> {
        self.get(pointer)?.parse().ok()
    }

    /// The items of the list at a JSON pointer; none if it is absent or no list.
    pub fn items(&self, pointer: &str) -> &[Document] {
        match self.get(pointer).and_then(Document::node) {
            Some(Node::List(items)) => items,
            _ => &[],
        }
    }

    /// Sets the value at a JSON pointer, creating the maps on the way. `-` appends to a list, or starts one.
    pub fn set(&mut self, pointer: &str, value: impl Into<Document>) -> Result<()> {
        check(pointer)?;
        let mut document = self;
        for segment in pointer::segments(pointer) {
            if document.is_null() {
                document.0 = Rc::new(if segment == "-" { Node::List(Vec::new()) } else { Node::Map(Map::default()) });
            }
            document = match document.open() {
                Opened::Map(map) => map.entry(&segment),
                Opened::List(items) if segment == "-" => items.push_mut(Value::Null.into()),
                Opened::List(items) => index(&segment)
                    .and_then(|index| items.get_mut(index))
                    .ok_or_else(|| format!("cannot set {pointer}: the list has no item {segment}"))?,
                Opened::Scalar => return Err(format!("cannot set {pointer}: no map or list holds {segment:?}").into()),
            };
        }
        *document = value.into();
        Ok(())
    }

    /// Takes out the value at a JSON pointer.
    pub fn remove(&mut self, pointer: &str) -> Option<Document> {
        self.get(pointer)?;
        let (parent, _) = pointer.rsplit_once('/')?;
        let key = pointer::segments(pointer).last()?;
        match self.get_mut(parent)?.open() {
            Opened::Map(map) => map.remove(&key),
            Opened::List(items) => Some(items.remove(index(&key)?)),
            Opened::Scalar => None,
        }
    }

    /// Opens the top level for editing.
    pub fn open(&mut self) -> Opened<'_> {
        if let Node::Text(text) = &*self.0 {
            let Some(opened) = text.opened() else { return Opened::Scalar };
            *self = opened.clone();
        }
        match Rc::make_mut(&mut self.0) {
            Node::Map(map) => Opened::Map(map),
            Node::List(items) => Opened::List(items),
            Node::Text(_) => Opened::Scalar,
        }
    }

    /// The top level as a map, if it is one.
    pub fn as_map(&self) -> Option<&Map> {
        match self.node()? {
            Node::Map(map) => Some(map),
            _ => None,
        }
    }

    /// Whether this is JSON's null.
    pub fn is_null(&self) -> bool {
        self.unedited() == Some("null")
    }

    /// Deserialises the document, as a [`Value`] or a type of your own.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(match self.unedited() {
            Some(json) => serde_json::from_str(json)?,
            None => serde_json::from_str(&self.to_string())?,
        })
    }

    /// Appends the document to `out` as JSON text.
    pub fn write(&self, out: &mut String) {
        match &*self.0 {
            Node::Text(text) => out.push_str(&text.json),
            Node::Map(map) => write_all(out, ['{', '}'], &map.0, |out, (key, value)| {
                out.push_str(&key.written);
                value.write_child(out);
            }),
            Node::List(items) => write_all(out, ['[', ']'], items, |out, item| item.write_child(out)),
        }
    }

    /// Most children are text, and a call is dear in a sandbox that counts fuel and checks the time on each.
    #[inline(always)]
    fn write_child(&self, out: &mut String) {
        match self.unedited() {
            Some(json) => out.push_str(json),
            None => self.write(out),
        }
    }

    /// The text of a document that nobody has opened for editing.
    pub(crate) fn unedited(&self) -> Option<&str> {
        match &*self.0 {
            Node::Text(text) => Some(&text.json),
            _ => None,
        }
    }

    /// Whether neither was opened for editing, and both have the same text.
    pub fn is_same_text(&self, other: &Self) -> bool {
        // Wasm compares text a byte at a time, so an untouched copy is recognised by its address.
        self.unedited().is_some() && (Rc::ptr_eq(&self.0, &other.0) || self.unedited() == other.unedited())
    }

    /// The top level as a map or a list; none for a scalar.
    fn node(&self) -> Option<&Node> {
        match &*self.0 {
            Node::Text(text) => Some(&text.opened()?.0),
            node => Some(node),
        }
    }

    fn text(json: Box<str>) -> Self {
        Self(Rc::new(Node::Text(Text { json, opened: OnceCell::new() })))
    }
}

impl Text {
    fn opened(&self) -> Option<&Document> {
        self.opened.get_or_init(|| Some(Document(split(&self.json)?.into()))).as_ref()
    }
}

fn split(json: &str) -> Option<Node> {
    match json.as_bytes().first()? {
        b'[' => serde_json::from_str(json).ok().map(Node::List),
        b'{' => {
            let entries: BTreeMap<String, Document> = serde_json::from_str(json).ok()?;
            Some(Node::Map(Map(entries.into_iter().map(|(name, value)| (Key::new(name), value)).collect())))
        }
        _ => None,
    }
}

fn write_all<T>(out: &mut String, [open, close]: [char; 2], items: &[T], write: impl Fn(&mut String, &T)) {
    out.push(open);
    for (position, item) in items.iter().enumerate() {
        if position > 0 {
            out.push(',');
        }
        write(out, item);
    }
    out.push(close);
}

fn check(pointer: &str) -> Result<()> {
    match pointer.is_empty() || pointer.starts_with('/') {
        true => Ok(()),
        false => Err(format!("the JSON pointer {pointer:?} must start with /").into()),
    }
}

/// RFC 6901 allows neither a sign nor a leading zero.
fn index(segment: &str) -> Option<usize> {
    segment.parse().ok().filter(|_| segment == "0" || !segment.starts_with(['0', '+']))
}

impl Key {
    fn new(name: String) -> Rc<Self> {
        Rc::new(Self { written: quote(&name) + ":", name })
    }
}

fn quote(text: &str) -> String {
    serde_json::to_string(text).expect("a string serialises")
}

impl Map {
    /// The value of a key.
    pub fn get(&self, key: &str) -> Option<&Document> {
        self.find(key).ok().map(|at| &self.0[at].1)
    }

    /// The value of a key, for editing.
    pub fn get_mut(&mut self, key: &str) -> Option<&mut Document> {
        self.find(key).ok().map(|at| &mut self.0[at].1)
    }

    /// Sets a key, and returns what it held.
    pub fn insert(&mut self, key: &str, value: Document) -> Option<Document> {
        match self.find(key) {
            Ok(at) => Some(std::mem::replace(&mut self.0[at].1, value)),
            Err(at) => {
                self.0.insert(at, (Key::new(key.to_owned()), value));
                None
            }
        }
    }

    /// Takes a key out.
    pub fn remove(&mut self, key: &str) -> Option<Document> {
        self.find(key).ok().map(|at| self.0.remove(at).1)
    }

    /// The keys in order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(key, _)| key.name.as_str())
    }

    fn entry(&mut self, key: &str) -> &mut Document {
        let at = self.find(key).unwrap_or_else(|at| {
            self.0.insert(at, (Key::new(key.to_owned()), Value::Null.into()));
            at
        });
        &mut self.0[at].1
    }

    fn find(&self, key: &str) -> std::result::Result<usize, usize> {
        self.0.binary_search_by(|(other, _)| other.name.as_str().cmp(key))
    }
}

impl From<Box<RawValue>> for Document {
    fn from(raw: Box<RawValue>) -> Self {
        Self::text(raw.into())
    }
}

impl From<&str> for Document {
    fn from(text: &str) -> Self {
        Self::text(quote(text).into())
    }
}

impl From<String> for Document {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

macro_rules! from_displayed {
    ($($type:ty),*) => {$(
        impl From<$type> for Document {
            fn from(value: $type) -> Self {
                Self::text(value.to_string().into())
            }
        }
    )*};
}
from_displayed!(Value, &Value, bool, i32, i64, u32, u64);

impl<'de> Deserialize<'de> for Document {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Box::<RawValue>::deserialize(deserializer).map(Self::from)
    }
}

impl fmt::Display for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let mut json = String::new();
        self.write(&mut json);
        formatter.write_str(&json)
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests;
