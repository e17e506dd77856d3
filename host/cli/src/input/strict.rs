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
    Invalid(String),
}

impl Problem {
    /// The error for a user, where `subject` starts at `origin`.
    pub fn at(self, origin: &Origin, subject: impl Display) -> anyhow::Error {
        match self {
            Self::Invalid(message) => anyhow!("{origin}: {subject}: {message}"),
            Self::Unknown(keys) => {
                let names = keys.iter().filter(|key| !key.starts_with('[')).map(String::as_str);
                anyhow!("{}: {subject}: unknown field {}", origin.at_key(names), keys.join(".").replace(".[", "["))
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
