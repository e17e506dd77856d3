//! Does to a new object what an API server does with its CRD's schema: fills in defaults, and asks bounds and rules.
//!
//! Types, enums of the types and unknown fields are left to [`strict`](super::strict), which has better words for them.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use cel::extractors::This;
use cel::objects::OptionalValue;
use cel::{Context, Env, ExecutionError, Program};
use leeway_api::{Kind, crds};
use parking_lot::Mutex;
use regex_bites::Regex;
use serde_json::{Value, json};

use super::strict::Problem;

/// Null for a kind that users do not write. A kind's versions share one schema.
fn schema_of(kind: &Kind) -> Arc<Value> {
    static SCHEMAS: LazyLock<Mutex<HashMap<Kind, Arc<Value>>>> = LazyLock::new(Mutex::default);
    let generate = || {
        let validation = crds::of_written(&kind.name).and_then(|mut crd| crd.spec.versions.remove(0).schema);
        Arc::new(json!(validation.and_then(|validation| validation.open_api_v3_schema)))
    };
    SCHEMAS.lock().entry(kind.clone()).or_insert_with(generate).clone()
}

/// Takes a field that is null for one that is absent, and gives each absent field its default.
pub fn fill_in(kind: &Kind, object: &mut Value) {
    fill(object, &schema_of(kind));
}

/// Finds the first bound or rule that the object breaks. A server takes no status from a new object.
pub fn check(kind: &Kind, mut object: Value) -> Result<(), Problem> {
    let schema = schema_of(kind);
    object["status"] = Value::Null;
    fill(&mut object, &schema);
    walk(&object, &schema, &mut Vec::new())
}

/// The schema of a field, or of a map's value.
fn field_of<'a>(schema: &'a Value, key: &str) -> Option<&'a Value> {
    schema["properties"].get(key).or(schema.get("additionalProperties"))
}

fn fill(value: &mut Value, schema: &Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| fill(item, &schema["items"])),
        Value::Object(fields) => {
            fields.retain(|key, value| !value.is_null() || field_of(schema, key).is_none());
            for (key, field) in schema["properties"].as_object().into_iter().flatten() {
                if let Some(default) = field.get("default") {
                    fields.entry(key).or_insert_with(|| default.clone());
                }
            }
            for (key, value) in fields {
                if let Some(field) = field_of(schema, key) {
                    fill(value, field);
                }
            }
        }
        _ => {}
    }
}

/// As on a server, a list's bound is asked before the rules that go through it.
fn walk(value: &Value, schema: &Value, keys: &mut Vec<String>) -> Result<(), Problem> {
    check_bounds(value, schema).map_err(|message| Problem::Refused(keys.clone(), message))?;
    let items = value.as_array().into_iter().flatten().enumerate();
    let items = items.filter_map(|(index, item)| Some((format!("[{index}]"), item, schema.get("items")?)));
    let fields = value.as_object().into_iter().flatten();
    let fields = fields.filter_map(|(key, field)| Some((key.clone(), field, field_of(schema, key)?)));
    for (key, child, schema) in items.chain(fields) {
        keys.push(key);
        walk(child, schema, keys)?;
        keys.pop();
    }
    let mut rules = schema["x-kubernetes-validations"].as_array().into_iter().flatten();
    rules.try_for_each(|rule| check_rule(value, rule)).map_err(|message| Problem::Refused(keys.clone(), message))
}

fn check_bounds(value: &Value, schema: &Value) -> Result<(), String> {
    let (size, least, most, unit) = match value {
        Value::Array(items) => (items.len() as f64, "minItems", "maxItems", " items"),
        Value::Object(fields) => (fields.len() as f64, "minProperties", "maxProperties", " entries"),
        Value::String(text) => (text.chars().count() as f64, "minLength", "maxLength", " characters"),
        Value::Number(number) => (number.as_f64().unwrap_or_default(), "minimum", "maximum", ""),
        Value::Bool(_) | Value::Null => return Ok(()),
    };
    if let Some((text, pattern)) = value.as_str().zip(schema["pattern"].as_str())
        && !matches(text, pattern)
    {
        return Err(format!("it must be {}", crds::words_for(pattern).unwrap_or(pattern)));
    }
    if let Some(choices) = schema["enum"].as_array().filter(|choices| !choices.contains(value)) {
        let choices: Vec<&str> = choices.iter().filter_map(Value::as_str).collect();
        return Err(format!("it must be one of {}", choices.join(", ")));
    }
    let verb = if value.is_number() { "be" } else { "have" };
    let range = match (schema[least].as_f64(), schema[most].as_f64()) {
        (Some(least), Some(most)) if size < least || size > most => format!("from {least} to {most}"),
        (Some(least), _) if size < least => format!("at least {least}"),
        (_, Some(most)) if size > most => format!("at most {most}"),
        _ => return Ok(()),
    };
    Err(format!("it must {verb} {range}{unit}"))
}

fn check_rule(value: &Value, rule: &Value) -> Result<(), String> {
    static PROGRAMS: LazyLock<Mutex<HashMap<String, Program>>> = LazyLock::new(Mutex::default);
    static LIBRARY: LazyLock<Arc<Env>> = LazyLock::new(|| Arc::new(Env::stdlib()));

    let source = rule["rule"].as_str().unwrap_or_default();
    let is_for_edits = source.contains("oldSelf") && rule["optionalOldSelf"] != true;
    if is_for_edits {
        return Ok(());
    }
    let mut context = Context::with_env(LIBRARY.clone());
    context.add_function("matches", cel_matches).expect("the library has no such function");
    context.add_variable("self", value).map_err(|error| error.to_string())?;
    context.add_variable_from_value("oldSelf", cel::Value::Opaque(Arc::new(OptionalValue::none())));
    let mut programs = PROGRAMS.lock();
    let program =
        programs.entry(source.into()).or_insert_with(|| Program::compile(source).expect("the CRDs' rules parse"));
    match program.execute(&context) {
        Ok(cel::Value::Bool(true)) => Ok(()),
        _ => Err(rule["message"].as_str().unwrap_or(source).to_owned()),
    }
}

fn cel_matches(This(text): This<Arc<String>>, pattern: Arc<String>) -> Result<bool, ExecutionError> {
    Ok(matches(&text, &pattern))
}

fn matches(text: &str, pattern: &str) -> bool {
    static PATTERNS: LazyLock<Mutex<HashMap<String, Regex>>> = LazyLock::new(Mutex::default);
    let mut patterns = PATTERNS.lock();
    patterns
        .entry(pattern.into())
        .or_insert_with(|| Regex::new(pattern).expect("the CRDs' patterns parse"))
        .is_match(text)
}
