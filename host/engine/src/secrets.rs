//! Keeps a Secret's values out of what Leeway shows, and away from policies that may not read them.

mod echoes;

use std::borrow::Cow;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
pub use echoes::SecretValues;
use leeway_api::{Kind, keys};
use leeway_sandbox::answer::Difference;
use leeway_sdk::pointer;
use serde_json::Value;

pub const REDACTED: &str = "(redacted for security reasons)";

/// With six digits after it, a mask is valid base64, so a policy can treat it as any other value of `data`.
const MASK: &str = "LEEWAYMASK";

/// A place where a Secret holds a value.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slot {
    Data,
    StringData,
    Annotation,
    /// An override's value, which can be looked at but has no place to go back to.
    Elsewhere,
}

/// Whether a top-level field of a Secret holds no value.
pub(crate) fn is_public_field(field: &str) -> bool {
    matches!(field, "apiVersion" | "kind" | "metadata" | "type" | "immutable")
}

/// A hash counts too, since guessing a short password from one is easy.
pub(crate) fn is_revealing(annotation: &str) -> bool {
    [keys::KUBECTL_LAST_APPLIED, keys::fleet::LAST_APPLIED].contains(&annotation)
        || annotation.ends_with("/last-applied-configuration")
        || annotation.ends_with("/last-applied")
        || annotation == "kapp.k14s.io/original"
        || keys::is_manifest_hash(annotation)
}

/// Visits every secret value of a Secret, or of a patch to one.
fn each_value(secret: &mut Value, mut visit: impl FnMut(Slot, &mut Value)) {
    for (field, content) in secret.as_object_mut().into_iter().flatten() {
        let slot = match field.as_str() {
            field if is_public_field(field) => continue,
            "data" => Slot::Data,
            // Anything else is this, or a misspelling of it.
            _ => Slot::StringData,
        };
        match content {
            Value::Object(map) => {
                map.values_mut().filter(|value| !value.is_null()).for_each(|value| visit(slot, value))
            }
            Value::Null => {}
            malformed => visit(slot, malformed),
        }
    }
    revealing_annotations(secret).for_each(|value| visit(Slot::Annotation, value));
}

fn revealing_annotations(object: &mut Value) -> impl Iterator<Item = &mut Value> {
    let annotations = object.pointer_mut("/metadata/annotations").and_then(Value::as_object_mut).into_iter().flatten();
    annotations.filter(|(key, value)| is_revealing(key) && !value.is_null()).map(|(_, value)| value)
}

/// For an object that may have a Secret inside it, and so in the copies that tools keep in its annotations.
pub fn redact_annotations(object: &mut Value) {
    revealing_annotations(object).for_each(|value| *value = REDACTED.into());
}

/// Makes a Secret, or a patch to one, fit to show.
pub fn redact(secret: &mut Value) {
    each_value(secret, |_, value| *value = REDACTED.into());
}

/// The patch operations in an override's spec.
pub(crate) fn operations(spec: &mut Value) -> impl Iterator<Item = &mut Value> {
    let rules = spec.pointer_mut("/policy/overrideRules").and_then(Value::as_array_mut).into_iter().flatten();
    rules.filter_map(|rule| rule.get_mut("jsonPatchOverrides")?.as_array_mut()).flatten()
}

/// Whether the value at this path of a Secret may be or hold a secret value.
pub fn is_secret_path(path: &str) -> bool {
    match &pointer::segments(path).collect::<Vec<_>>()[..] {
        [metadata, map, rest @ ..] if metadata == "metadata" => {
            map == "annotations" && rest.first().is_none_or(|key| is_revealing(key))
        }
        [field] => field != "type" && field != "immutable",
        _ => true,
    }
}

pub(crate) fn redact_difference(difference: &mut Difference) {
    let values = [&mut difference.value_in_hub, &mut difference.value_in_member];
    let missing_object = leeway_sdk::drift::Difference::missing_object().value_in_hub;
    for value in values.into_iter().filter(|value| value.is_some() && **value != missing_object) {
        *value = Some(REDACTED.to_owned());
    }
}

/// Stands between one call and the Secrets in its request.
///
/// Masks are numbered in the order in which values are met. That tells nothing about a value, and makes calls repeat.
pub(crate) struct Masker {
    /// False for a policy that may read Secrets.
    masks: bool,
    has_secrets: bool,
    hidden: Vec<Hidden>,
}

struct Hidden {
    bytes: Vec<u8>,
    /// How it was written in each kind of slot in which it was met.
    forms: Vec<(Slot, Value)>,
}

impl Masker {
    pub fn new(reads_secrets: bool) -> Self {
        Self { masks: !reads_secrets, has_secrets: false, hidden: Vec::new() }
    }

    /// Whether the request holds a Secret in the clear.
    pub fn exposes_secrets(&self) -> bool {
        self.has_secrets && !self.masks
    }

    /// Any object, as the policy may see it. The kind is the host's own, since a policy may have written the object.
    pub fn object<'a>(&mut self, kind: &Kind, object: &'a Value) -> Cow<'a, Value> {
        if kind.is_secret() { self.secret(object) } else { Cow::Borrowed(object) }
    }

    /// A Secret or a patch to one, as the policy may see it.
    pub fn secret<'a>(&mut self, secret: &'a Value) -> Cow<'a, Value> {
        self.has_secrets = true;
        let mut secret = Cow::Borrowed(secret);
        if self.masks {
            each_value(secret.to_mut(), |slot, value| self.hide(slot, value));
        }
        secret
    }

    pub fn hide(&mut self, slot: Slot, value: &mut Value) {
        self.has_secrets = true;
        if !self.masks {
            return;
        }
        let text = value.as_str().map_or_else(|| value.to_string(), String::from);
        let bytes = STANDARD.decode(&text).ok().filter(|_| slot == Slot::Data).unwrap_or(text.into_bytes());
        let number = self.hidden.iter().position(|hidden| hidden.bytes == bytes).unwrap_or_else(|| {
            self.hidden.push(Hidden { bytes, forms: Vec::new() });
            self.hidden.len() - 1
        });
        self.hidden[number].forms.push((slot, std::mem::replace(value, format!("{MASK}{number:06}").into())));
    }

    /// Puts the values back in an object or patch that the policy returned. A mask anywhere else is an error.
    pub fn restore(&self, body: &mut Value, is_secret: bool) -> Result<(), String> {
        if self.hidden.is_empty() {
            return Ok(());
        }
        let mut rest = body.clone();
        if is_secret {
            each_value(&mut rest, |slot, value| drop(self.original(slot, value).map(|_| value.take())));
            each_value(body, |slot, value| *value = self.original(slot, value).unwrap_or_else(|| value.take()));
        }
        self.check(&rest.to_string())
    }

    /// Refuses text that holds a mask, also one that was encoded as a value for `data` would be.
    pub fn check(&self, text: &str) -> Result<(), String> {
        let encoded = STANDARD.encode(&MASK[..9]);
        match !self.hidden.is_empty() && (text.contains(MASK) || text.contains(&encoded)) {
            true => Err("it uses a Secret's mask other than as a whole value of a Secret; see readSecrets".into()),
            false => Ok(()),
        }
    }

    fn original(&self, slot: Slot, mask: &Value) -> Option<Value> {
        let digits = mask.as_str()?.strip_prefix(MASK).filter(|digits| digits.len() == 6)?;
        let Hidden { bytes, forms } = self.hidden.get(digits.parse::<usize>().ok()?)?;
        let form = |slot: Slot| forms.iter().find(|(met, _)| *met == slot).map(|(_, form)| form.clone());
        form(slot).or_else(|| match slot {
            Slot::Data => form(Slot::StringData).map(|_| STANDARD.encode(bytes).into()),
            Slot::StringData => form(Slot::Data).and(str::from_utf8(bytes).ok().map(Value::from)),
            Slot::Annotation | Slot::Elsewhere => None,
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn masked() -> (Masker, Value, Value) {
        let secret = json!({
            "apiVersion": "v1", "kind": "Secret",
            "metadata": {"annotations": {keys::KUBECTL_LAST_APPLIED: "{hunter2}"}},
            "data": {"a": STANDARD.encode("hunter2"), "b": STANDARD.encode("other")},
            "stringData": {"c": "hunter2", "pin": 1234},
            "stringdata": {"misspelt": "hunter2"},
        });
        let mut masker = Masker::new(false);
        let masked = masker.object(&Kind::new("", "Secret"), &secret).into_owned();
        (masker, secret, masked)
    }

    #[test]
    fn masks_are_equal_where_values_are_and_restore_exactly() {
        let (masker, secret, mut masked) = masked();
        assert!(["hunter2", "aHVudGVy", "1234"].iter().all(|value| !masked.to_string().contains(value)));
        assert_eq!(masked["data"]["a"], masked["stringData"]["c"]);
        assert_ne!(masked["data"]["a"], masked["data"]["b"]);
        masker.restore(&mut masked, true).unwrap();
        assert_eq!(masked, secret);
    }

    #[test]
    fn a_mask_moves_between_whole_values_and_nowhere_else() {
        let (masker, _, masked) = masked();
        let mask = masked["data"]["b"].as_str().unwrap();
        let mut moved = json!({"stringData": {"copy": mask}});
        masker.restore(&mut moved, true).unwrap();
        assert_eq!(moved["stringData"]["copy"], "other");
        for mut misplaced in [
            json!({"metadata": {"labels": {"leak": mask}}}),
            json!({"metadata": {"annotations": {keys::KUBECTL_LAST_APPLIED: mask}}}),
            json!({"stringData": {"url": format!("db://{mask}")}}),
            json!({"data": {"twice": STANDARD.encode(mask)}}),
        ] {
            assert!(masker.restore(&mut misplaced, true).is_err(), "{misplaced}");
        }
        assert!(masker.restore(&mut json!({"data": {"in-a-config-map": mask}}), false).is_err());
    }
}
