//! Edits YAML or JSON text in place.
//!
//! Parsing a file and writing it out again would drop its comments and respell values such as `0644` and `on`. So only
//! the text of what changed is replaced. New values are written as JSON, which is valid in both formats.

mod outline;

use std::ops::Range;

use leeway_sdk::prelude::*;

use outline::{Entry, Node, Shape};

/// Applies `change` to the document that `text` holds. Errors quote none of it.
pub fn edit(text: &str, change: impl FnOnce(&mut Value) -> Result<()>) -> Result<String> {
    let root = outline::parse(text)?;
    let before = root.as_ref().map_or(Value::Null, Node::value);
    let mut wanted = before.clone();
    change(&mut wanted)?;
    if wanted == before {
        return Ok(text.to_owned());
    }

    let mut splices = Splices { text, made: Vec::new() };
    match root.filter(|root| !root.span.is_empty()) {
        Some(root) => splices.node(&root, &wanted)?,
        None if text.is_empty() || text.ends_with('\n') => splices.insert(text.len(), format!("{wanted:#}\n")),
        None => splices.insert(text.len(), format!("\n{wanted:#}\n")),
    }
    // YAML has more layouts than the splices know, so the result is read back before it is trusted.
    let reads_back = |edited: &String| matches!(outline::parse(edited), Ok(Some(root)) if root.value() == wanted);
    Ok(splices.apply().filter(reads_back).ok_or("the text cannot be edited in place there; set it as a whole")?)
}

struct Splices<'a> {
    text: &'a str,
    /// In the text's order.
    made: Vec<(Range<usize>, String)>,
}

impl Splices<'_> {
    fn node(&mut self, node: &Node, wanted: &Value) -> Result<()> {
        match (&node.shape, wanted) {
            _ if node.value() == *wanted => {}
            (Shape::Map(entries), Value::Object(map)) if node.can_grow_into(wanted) => {
                for entry in entries {
                    self.entry(entry, &wanted[&entry.key])?;
                }
                let has = |key: &str| entries.iter().any(|entry| entry.key == key);
                for (key, value) in map.iter().filter(|(key, _)| !has(key)) {
                    if has("<<") && (value.is_object() || value.is_array()) {
                        return Err(format!("adding {key} could hide what the map inherits through <<").into());
                    }
                    let key = if node.is_block && is_plain(key) { key.clone() } else { json!(key).to_string() };
                    self.append(node, &format!("{key}: {value}"));
                }
            }
            (Shape::List(items), Value::Array(values)) if node.can_grow_into(wanted) => {
                for (item, value) in items.iter().zip(values) {
                    self.node(item, value)?;
                }
                for value in &values[items.len()..] {
                    self.append(node, &format!("{}{value}", if node.is_block { "- " } else { "" }));
                }
            }
            _ => self.made.push((node.span.clone(), wanted.to_string())),
        }
        Ok(())
    }

    /// A value that is absent, or laid out beneath its key, is replaced from the colon on.
    fn entry(&mut self, Entry { key_end, value: node, .. }: &Entry, wanted: &Value) -> Result<()> {
        if node.value() == *wanted || node.can_grow_into(wanted) || !(node.is_block || node.span.is_empty()) {
            return self.node(node, wanted);
        }
        self.made.push((*key_end..node.span.end, format!(": {wanted}")));
        Ok(())
    }

    /// Adds an entry or item after the last one, and in a block after that one's comment.
    fn append(&mut self, parent: &Node, addition: &str) {
        let end = parent.last_child_end();
        if !parent.is_block {
            return self.insert(end, format!(", {addition}"));
        }
        let line_start = self.text[..parent.span.start].rfind('\n').map_or(0, |newline| newline + 1);
        let line_end = self.text[end..].find(['\r', '\n']).map_or(self.text.len(), |length| end + length);
        let newline = if self.text.contains("\r\n") { "\r\n" } else { "\n" };
        self.insert(line_end, format!("{newline}{}{addition}", " ".repeat(parent.span.start - line_start)));
    }

    fn insert(&mut self, at: usize, addition: String) {
        self.made.push((at..at, addition));
    }

    fn apply(self) -> Option<String> {
        let (mut edited, mut copied) = (String::new(), 0);
        for (range, replacement) in &self.made {
            edited.extend([self.text.get(copied..range.start)?, replacement]);
            copied = range.end;
        }
        Some(edited + self.text.get(copied..)?)
    }
}

/// Whether every version of YAML reads this key as a string without quotes.
fn is_plain(key: &str) -> bool {
    const SPECIAL: [&str; 9] = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"];

    key.starts_with(|c: char| c.is_ascii_alphabetic())
        && key.chars().all(|c| c.is_ascii_alphanumeric() || "_-./".contains(c))
        && !SPECIAL.iter().any(|word| word.eq_ignore_ascii_case(key))
}

#[cfg(test)]
mod tests;
