//! Adds bounds and rules to a generated schema, by path.
//!
//! A path is written as `spec.taints[].key`, where `[]` stands for a list's items and `{}` for a map's values.

use std::ops::RangeInclusive;

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::{
    JSONSchemaProps, JSONSchemaPropsOrArray, JSONSchemaPropsOrBool, ValidationRule,
};
use serde_json::json;

use super::forms::Form;

pub struct Schema<'a> {
    pub root: &'a mut JSONSchemaProps,
    pub has_status: bool,
}

impl Schema<'_> {
    pub fn at(&mut self, path: &str) -> &mut JSONSchemaProps {
        let mut field = &mut *self.root;
        for step in path.replace("[]", ".[]").replace("{}", ".{}").split('.') {
            field = match (step, &mut field.items, &mut field.additional_properties, &mut field.properties) {
                ("[]", Some(JSONSchemaPropsOrArray::Schema(items)), ..) => items,
                ("{}", _, Some(JSONSchemaPropsOrBool::Schema(values)), _) => values,
                (name, .., properties) => {
                    let named = properties.as_mut().and_then(|properties| properties.get_mut(name));
                    named.unwrap_or_else(|| panic!("the schema has no {path}"))
                }
            };
        }
        field
    }

    pub fn limit_name(&mut self, longest: i64) {
        let metadata = json!({"type": "object", "properties": {"name": {"type": "string", "maxLength": longest}}});
        let metadata = serde_json::from_value(metadata).expect("the literal is a schema");
        self.root.properties.get_or_insert_default().insert("metadata".into(), metadata);
    }

    pub fn form(&mut self, path: &str, form: Form) {
        let field = self.at(path);
        field.pattern = Some(form.pattern.into());
        field.max_length = Some(form.longest);
    }

    pub fn range(&mut self, path: &str, range: RangeInclusive<i64>) {
        let field = self.at(path);
        field.minimum = Some(*range.start() as f64);
        field.maximum = Some(*range.end() as f64);
    }

    pub fn one_of(&mut self, path: &str, values: &[&str]) {
        self.at(path).enum_ = serde_json::from_value(json!(values)).expect("texts are JSON");
    }

    /// A CEL rule on `self`. An object that was stored before the rule, and breaks it, can still be written.
    pub fn require(&mut self, path: &str, rule: &str, message: &str) {
        if !self.has_status {
            return self.push(path, rule.into(), message, None);
        }
        // The server forgives what a write leaves unchanged, but before Kubernetes 1.33 not in a write of status. So
        // the rule asks for the old value itself, which only a field outside every list can do.
        let (path, rule) = match path.split_once("[]") {
            Some((list, _)) => (list, for_each(&path[list.len()..], "self", rule)),
            None => (path, rule.to_owned()),
        };
        // These are two rules because the server cannot bound the cost of a loop over an optional value.
        self.push(path, format!("oldSelf.hasValue() || ({rule})"), message, Some(true));
        self.require_of_edit(path, &format!("({rule}) || !({})", of_old(&rule)), message);
    }

    /// A CEL rule on `self` and `oldSelf`, which is asked only if the field was there and still is.
    pub fn require_of_edit(&mut self, path: &str, rule: &str, message: &str) {
        self.push(path, rule.into(), message, None);
    }

    fn push(&mut self, path: &str, rule: String, message: &str, optional_old_self: Option<bool>) {
        let rule = ValidationRule { rule, message: Some(message.into()), optional_old_self, ..Default::default() };
        self.at(path).x_kubernetes_validations.get_or_insert_default().push(rule);
    }
}

/// The same rule, on the value before an edit.
pub fn of_old(rule: &str) -> String {
    rule.replace("self", "oldSelf")
}

/// Asks the rule of every value that the path leads to from `value`.
fn for_each(path: &str, value: &str, rule: &str) -> String {
    if let Some(rest) = path.strip_prefix("[]") {
        let item = format!("item{}", rest.matches("[]").count());
        return format!("{value}.all({item}, {})", for_each(rest, &item, rule));
    }
    let Some(rest) = path.strip_prefix('.') else { return format!("({})", rule.replace("self", value)) };
    let (name, rest) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
    let field = format!("{value}.{name}");
    format!("!has({field}) || {}", for_each(rest, &field, rule))
}
