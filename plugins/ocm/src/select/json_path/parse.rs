//! Parses a JSONPath. Filters do not nest, which bounds the recursion.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::num::NonZeroUsize;

use serde_json::Value;

use super::{Pick, Step, Test};

type Parsed<T> = Result<T, &'static str>;

/// Each comes before any that it starts with.
const OPERATORS: [(&str, &[Ordering]); 6] = [
    ("==", &[Equal]),
    ("!=", &[Less, Greater]),
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
];

pub fn path(text: &str) -> Parsed<Vec<Step>> {
    let mut parser = Parser { rest: text.trim(), in_filter: false };
    parser.eat("$");
    match parser.steps()? {
        steps if steps.is_empty() => Err("must start with a dot and have no braces, as in .spec.replicas"),
        steps if parser.rest.is_empty() => Ok(steps),
        _ => Err("has a character that does not belong in a key; quote the key, as in ['a b']"),
    }
}

struct Parser<'a> {
    rest: &'a str,
    in_filter: bool,
}

impl<'a> Parser<'a> {
    fn steps(&mut self) -> Parsed<Vec<Step>> {
        let mut steps = Vec::new();
        loop {
            if self.eat("..") {
                steps.push(Step::Descend);
                if !self.rest.starts_with('[') {
                    steps.push(self.field()?);
                }
            } else if self.eat(".") {
                steps.push(self.field()?);
            } else if self.eat("[?(") {
                steps.push(self.filter()?);
            } else if self.eat("[") {
                steps.push(self.union()?);
            } else {
                return Ok(steps);
            }
        }
    }

    fn field(&mut self) -> Parsed<Step> {
        if self.eat("*") {
            return Ok(Step::Union(vec![Pick::All]));
        }
        match self.escaped_until(|c| c.is_whitespace() || ".,[](){}$@=!<>&|*'\"".contains(c))? {
            key if key.is_empty() => Err("needs a key after each dot"),
            key => Ok(Step::Union(vec![Pick::Key(key)])),
        }
    }

    fn union(&mut self) -> Parsed<Step> {
        let mut picks = vec![self.pick()?];
        while self.token(",") {
            picks.push(self.pick()?);
        }
        self.token("]").then_some(Step::Union(picks)).ok_or("needs a ] to close each [")
    }

    fn pick(&mut self) -> Parsed<Pick> {
        if self.token("*") {
            return Ok(Pick::All);
        }
        if let Some(key) = self.quoted()? {
            return Ok(Pick::Key(key));
        }
        let start = self.integer()?;
        if !self.token(":") {
            return start.map(Pick::Index).ok_or("needs an index, a slice, *, a quoted key or ?( after [");
        }
        let end = self.integer()?;
        let step = if self.token(":") { self.integer()? } else { None };
        let step = usize::try_from(step.unwrap_or(1)).ok().and_then(NonZeroUsize::new);
        Ok(Pick::Slice(start, end, step.ok_or("needs a slice's step to be 1 or more")?))
    }

    fn filter(&mut self) -> Parsed<Step> {
        if self.in_filter {
            return Err("has a filter inside a filter; use jqPathExpressions for that");
        }
        if !self.token("@") {
            return Err("needs a filter to start with @, as in [?(@.name==\"app\")]");
        }
        self.in_filter = true;
        let steps = self.steps()?;
        self.in_filter = false;
        let test = match OPERATORS.into_iter().find(|(operator, _)| self.token(operator)) {
            Some((_, accepts)) => Some(Test { accepts, operand: self.operand()? }),
            None => None,
        };
        match self.token(")]") {
            true => Ok(Step::Filter(steps, test)),
            false => Err("needs )] after one of == != < <= > >=; use jqPathExpressions for and, or and patterns"),
        }
    }

    fn operand(&mut self) -> Parsed<Value> {
        if let Some(text) = self.quoted()? {
            return Ok(text.into());
        }
        let literal = self.word().parse().ok().filter(|value: &Value| value.is_number() || value.is_boolean());
        literal.ok_or("needs a quoted string, a number, true or false after the operator")
    }

    fn integer(&mut self) -> Parsed<Option<i64>> {
        match self.word() {
            "" => Ok(None),
            word => word.parse().map(Some).map_err(|_| "needs an index to be a whole number, and a key to be quoted"),
        }
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !"+-.".contains(c)).unwrap_or(text.len());
        self.rest = &text[end..];
        &text[..end]
    }

    fn quoted(&mut self) -> Parsed<Option<String>> {
        let Some(quote) = ["'", "\""].into_iter().find(|quote| self.token(quote)) else { return Ok(None) };
        let text = self.escaped_until(|c| quote.starts_with(c))?;
        self.eat(quote).then_some(Some(text)).ok_or("needs a closing quote")
    }

    /// A backslash takes the next character as it is.
    fn escaped_until(&mut self, is_end: impl Fn(char) -> bool) -> Parsed<String> {
        let mut text = String::new();
        let mut chars = self.rest.chars();
        while let Some(next) = chars.next().filter(|next| !is_end(*next)) {
            text.push(if next == '\\' { chars.next().ok_or("ends in a backslash")? } else { next });
            self.rest = chars.as_str();
        }
        Ok(text)
    }

    /// Like [`eat`](Self::eat), after any spaces.
    fn token(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.eat(token)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }
}
