//! Deserialises so that a field which nothing reads is an error.

use std::fmt::Display;

use anyhow::anyhow;
use serde::de::DeserializeOwned;
use serde_ignored::Path;
use serde_json::Value;

use super::Origin;

pub enum Problem {
    /// The keys that lead to the field.
    Unknown(Vec<String>),
    /// The keys that lead to a field, and the rule that it breaks.
    Refused(Vec<String>, String),
    Invalid(String),
}

impl Problem {
    /// The error for a user, where `subject` starts at `origin`.
    pub fn at(self, origin: &Origin, subject: impl Display) -> anyhow::Error {
        let at = |keys: &[String]| origin.at_key(keys.iter().filter(|key| !key.starts_with('[')).map(String::as_str));
        let path = |keys: &[String]| keys.join(".").replace(".[", "[");
        match self {
            Self::Invalid(message) => anyhow!("{origin}: {subject}: {message}"),
            Self::Unknown(keys) => anyhow!("{}: {subject}: unknown field {}", at(&keys), path(&keys)),
            // A search by key cannot tell one item of a list from the next.
            Self::Refused(keys, message) => {
                let outside_lists = keys.split(|key| key.starts_with('[')).next().unwrap_or_default();
                anyhow!("{}: {subject}: {}: {message}", at(outside_lists), path(&keys))
            }
        }
    }
}

/// Only what is under the top-level keys in `passed_over` may go unread.
pub fn deserialize<T: DeserializeOwned>(value: &Value, passed_over: &[&str]) -> Result<T, Problem> {
    // Kubernetes' own types skip unknown fields without reading them, so this hears of those too.
    let mut unknown = None;
    let mut note = |path: Path| {
        let keys = keys_of(&path);
        unknown = unknown.take().or_else(|| (!passed_over.contains(&keys[0].as_str())).then_some(keys));
    };
    let parsed = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(value, &mut note));
    // A misspelt field comes first, because it is the cause of the missing one.
    match unknown {
        Some(keys) => Err(Problem::Unknown(keys)),
        None => parsed.map_err(|error| Problem::Invalid(error.to_string())),
    }
}

fn keys_of(path: &Path) -> Vec<String> {
    match path {
        Path::Root => Vec::new(),
        Path::Seq { parent, index } => [keys_of(parent), vec![format!("[{index}]")]].concat(),
        Path::Map { parent, key } => [keys_of(parent), vec![key.clone()]].concat(),
        Path::Some { parent } | Path::NewtypeStruct { parent } | Path::NewtypeVariant { parent } => keys_of(parent),
    }
}
