//! `jqPathExpressions`, run by jaq.

mod library;

use jaq_core::data::JustLut;
use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Filter, Vars};
use jaq_json::Val;
use leeway_sdk::{Result, pointer};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Selector, position, slice};

/// jaq's parser recurses, so these two bound its stack.
const MAX_BYTES: usize = 512;
const MAX_BRACKETS: usize = 32;

const NO_PATH: &str = "must select fields, and not compute or change values";

#[derive(Deserialize)]
#[serde(try_from = "String")]
pub struct Jq {
    text: String,
    paths: Filter<JustLut<Val>>,
}

impl TryFrom<String> for Jq {
    type Error = String;

    fn try_from(text: String) -> std::result::Result<Self, String> {
        let paths = compile(&text).map_err(|problem| format!("jqPathExpressions: {text:?} {problem}"))?;
        Ok(Self { text, paths })
    }
}

fn compile(text: &str) -> std::result::Result<Filter<JustLut<Val>>, String> {
    if text.len() > MAX_BYTES || text.matches(['(', '[', '{']).count() > MAX_BRACKETS {
        return Err(format!("has over {MAX_BYTES} bytes or {MAX_BRACKETS} pairs of brackets; split it into several"));
    }
    let invalid = || "is not valid jq; an example is .spec.volumes[]? | select(.name == \"cache\")".to_owned();
    // Parsed alone first, so that it cannot close the bracket around it.
    load::parse(text, |parser| parser.term()).ok_or_else(invalid)?;
    let (code, arena) = (format!("path({text}\n)"), Arena::default());
    let modules = Loader::new(library::definitions())
        .load(&arena, File { code: code.as_str(), path: () })
        .map_err(|_| invalid())?;
    Compiler::default().with_funs(library::functions()).compile(modules).map_err(|errors| {
        let names: Vec<&str> = errors.iter().flat_map(|(_, undefined)| undefined).map(|(name, _)| *name).collect();
        format!("uses {}, which is not supported, or not with those arguments", names.join(", "))
    })
}

impl Jq {
    /// Refuses what shows itself to be no path expression without an object to run on.
    pub fn check(&self) -> Result<()> {
        match self.run(&json!({})) {
            Err(NO_PATH) => Err(self.error(NO_PATH)),
            _ => Ok(()),
        }
    }

    /// jaq's own messages quote the object's values, so only their kind is passed on.
    fn run(&self, object: &Value) -> std::result::Result<Vec<Vec<Value>>, &'static str> {
        let input = Val::deserialize(object).map_err(|_| "cannot read the object")?;
        let context = Ctx::<JustLut<Val>>::new(&self.paths.lut, Vars::new([]));
        let outputs = self.paths.id.run((context, input)).map(|output| match output.map_err(|stop| stop.get_err()) {
            Ok(path) => serde_json::from_str(&path.to_string()).map_err(|_| NO_PATH),
            Err(Ok(error)) if error.to_string().starts_with("invalid path expression") => Err(NO_PATH),
            Err(_) => Err("meets a bad pattern or a value of the wrong type; write []? for a list that may be absent"),
        });
        outputs.collect()
    }

    fn error(&self, problem: &str) -> leeway_sdk::Error {
        format!("jqPathExpressions: {:?} {problem}", self.text).into()
    }
}

impl Selector for Jq {
    fn find(&self, object: &Value) -> Result<Vec<String>> {
        let paths = self.run(object).map_err(|problem| self.error(problem))?;
        if paths.iter().any(|steps| steps.iter().rev().skip(1).any(Value::is_object)) {
            return Err(self.error("goes on after a slice, which is not supported; list the indexes, as in [0,1]"));
        }
        Ok(paths.iter().filter_map(|steps| pointers(object, steps)).flatten().collect())
    }
}

/// None if the object has nothing there.
fn pointers(object: &Value, steps: &[Value]) -> Option<Vec<String>> {
    let (mut path, mut value) = (String::new(), object);
    for step in steps {
        (path, value) = match (step, value) {
            (Value::String(key), _) => (pointer::child(&path, key), value.get(key)?),
            (Value::Number(index), Value::Array(items)) => {
                let at = position(index.as_i64()?, items.len())?;
                (format!("{path}/{at}"), &items[at])
            }
            (Value::Object(_), Value::Array(items)) => {
                let range = slice(step["start"].as_i64(), step["end"].as_i64(), items.len());
                return Some(range.map(|at| format!("{path}/{at}")).collect());
            }
            _ => return None,
        };
    }
    Some(vec![path])
}
