//! Where a policy's module comes from.

use std::str::FromStr;

/// A WasmPolicy's `spec.module`.
#[derive(Clone, Debug, PartialEq)]
pub enum ModuleSource {
    Builtin(String),
    File(String),
    ConfigMap {
        name: String,
        key: String,
    },
    /// A reference that ends in its digest.
    Oci(String),
    /// A module that the hub has stored. Works and status name modules this way.
    Digest(String),
}

impl FromStr for ModuleSource {
    type Err = String;

    fn from_str(module: &str) -> Result<Self, String> {
        let is_digest =
            |hex: &str| hex.len() == 64 && hex.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        match module.split_once(':') {
            Some(("builtin", name)) => Ok(Self::Builtin(name.into())),
            Some(("file", path)) => Ok(Self::File(path.into())),
            Some(("configmap", path)) => match path.split_once('/') {
                Some((name, key)) => Ok(Self::ConfigMap { name: name.into(), key: key.into() }),
                None => Err(format!("{module} needs a key, as in configmap:NAME/KEY")),
            },
            Some(("oci", reference)) => match (reference.strip_prefix("//"), reference.split_once("@sha256:")) {
                (Some(reference), Some((_, hex))) if is_digest(hex) => Ok(Self::Oci(reference.into())),
                _ => Err(format!("{module} must be oci://REF@sha256:DIGEST, as `leeway policy push` prints it")),
            },
            Some(("sha256", hex)) if is_digest(hex) => Ok(Self::Digest(module.into())),
            _ => Err(format!("the module {module:?} must start with builtin:, file:, configmap: or oci://")),
        }
    }
}
