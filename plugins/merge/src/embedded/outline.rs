//! A YAML or JSON document's values, each with its place in the text.

use std::collections::BTreeSet;
use std::ops::Range;

use granit_parser::{Event, Parser, ScalarStyle, StructureStyle};
use leeway_sdk::prelude::*;

/// Deeper than any real file, and shallow enough to recurse over.
const MAX_DEPTH: usize = 64;

pub struct Node {
    pub shape: Shape,
    /// In bytes. Empty for a value that is left out, as in `key:`.
    pub span: Range<usize>,
    /// Whether it is laid out by indentation.
    pub is_block: bool,
}

pub enum Shape {
    Scalar(Value),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

pub struct Entry {
    pub key: String,
    pub key_end: usize,
    pub value: Node,
}

impl Node {
    pub fn value(&self) -> Value {
        match &self.shape {
            Shape::Scalar(value) => value.clone(),
            Shape::List(items) => items.iter().map(Self::value).collect(),
            Shape::Map(entries) => entries.iter().map(|entry| (&entry.key, entry.value.value())).collect(),
        }
    }

    /// Whether it has children, and all of them have a place in `wanted`.
    pub fn can_grow_into(&self, wanted: &Value) -> bool {
        match (&self.shape, wanted) {
            (Shape::List(items), Value::Array(values)) => (1..=values.len()).contains(&items.len()),
            (Shape::Map(entries), Value::Object(map)) => {
                !entries.is_empty() && entries.iter().all(|entry| map.contains_key(&entry.key))
            }
            _ => false,
        }
    }

    pub fn last_child_end(&self) -> usize {
        let last = match &self.shape {
            Shape::Scalar(_) => None,
            Shape::List(items) => items.last(),
            Shape::Map(entries) => entries.last().map(|entry| &entry.value),
        };
        last.unwrap_or(self).span.end
    }
}

/// None if the text holds no document.
pub fn parse(text: &str) -> Result<Option<Node>> {
    let mut events = Vec::new();
    for next in Parser::new_from_str(text) {
        let (event, span) =
            next.map_err(|error| format!("line {} is not valid YAML or JSON", error.marker().line()))?;
        if event.is_node() || matches!(event, Event::SequenceEnd { .. } | Event::MappingEnd { .. }) {
            let span = span.byte_range().filter(|span| text.get(span.clone()).is_some());
            events.push((event, span.ok_or("the text cannot be edited in place")?));
        }
    }
    let mut reader = Reader { text, events: events.into_iter().peekable() };
    let root = reader.events.peek().is_some().then(|| reader.node(0)).transpose()?;
    match reader.events.next() {
        None => Ok(root),
        Some(_) => Err("the text holds several YAML documents, and inside works on one".into()),
    }
}

struct Reader<'a> {
    text: &'a str,
    events: std::iter::Peekable<std::vec::IntoIter<(Event<'a>, Range<usize>)>>,
}

impl Reader<'_> {
    fn node(&mut self, depth: usize) -> Result<Node> {
        if depth > MAX_DEPTH {
            return Err(format!("the text nests deeper than {MAX_DEPTH} levels").into());
        }
        let (event, span) = self.events.next().ok_or("the text ends early")?;
        let (shape, style) = match event {
            Event::SequenceStart { style, .. } => (Shape::List(self.items(depth)?), style),
            Event::MappingStart { style, .. } => (Shape::Map(self.entries(depth)?), style),
            Event::Scalar { value, style, .. } => return Ok(self.scalar(&value, style, span)),
            // An alias stays as its text, so that it can be replaced but not edited through.
            _ => return Ok(Node { shape: Shape::Scalar(self.text[span.clone()].into()), span, is_block: false }),
        };
        let (_, closing) = self.events.next().ok_or("the text ends early")?;
        let mut node = Node { shape, span: span.start..closing.end, is_block: style == StructureStyle::Block };
        if node.is_block {
            node.span.end = node.last_child_end();
        }
        Ok(node)
    }

    fn scalar(&self, content: &str, style: ScalarStyle, span: Range<usize>) -> Node {
        let value = match (style, content) {
            (ScalarStyle::Plain { .. }, "" | "~") => Value::Null,
            (ScalarStyle::Plain { .. }, _) => content.parse().unwrap_or_else(|_| content.into()),
            _ => content.into(),
        };
        let end = span.start + self.text[span.clone()].trim_end().len();
        let is_block = matches!(style, ScalarStyle::Literal { .. } | ScalarStyle::Folded { .. });
        Node { shape: Shape::Scalar(value), span: span.start..end, is_block }
    }

    fn items(&mut self, depth: usize) -> Result<Vec<Node>> {
        let mut items = Vec::new();
        while !matches!(self.events.peek(), Some((Event::SequenceEnd { .. }, _))) {
            items.push(self.node(depth + 1)?);
        }
        Ok(items)
    }

    fn entries(&mut self, depth: usize) -> Result<Vec<Entry>> {
        let (mut entries, mut keys) = (Vec::new(), BTreeSet::new());
        while !matches!(self.events.peek(), Some((Event::MappingEnd { .. }, _))) {
            let Some((Event::Scalar { value: key, .. }, key_span)) = self.events.next() else {
                return Err("the text has a key that is not a scalar".into());
            };
            if !keys.insert(key.clone()) {
                return Err("the text has a map with the same key twice".into());
            }
            let mut value = self.node(depth + 1)?;
            if value.span.is_empty() && !value.is_block {
                let after_colon = key_span.end + usize::from(self.text[key_span.end..].starts_with(':'));
                value.span = after_colon..after_colon;
            } else if value.is_block && matches!(value.shape, Shape::List(_)) {
                // The parser starts a list that is level with its key after the first dash, and not at it.
                let before_dash = self.text[..value.span.start].trim_end().strip_suffix('-');
                let indented = before_dash.filter(|before| before.trim_end_matches(' ').ends_with('\n'));
                value.span.start = indented.map_or(value.span.start, str::len);
            }
            entries.push(Entry { key: key.into_owned(), key_end: key_span.end, value });
        }
        Ok(entries)
    }
}
