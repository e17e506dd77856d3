//! An object as the server sent it, with just enough parsed to file it.

use std::fmt;

use kube::api::ObjectMeta;
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Error, Resource};

#[derive(Clone)]
pub struct Raw {
    metadata: ObjectMeta,
    json: Box<RawValue>,
}

impl Raw {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn namespace(&self) -> &str {
        self.metadata.namespace.as_deref().unwrap_or_default()
    }

    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn resource_version(&self) -> &str {
        self.metadata.resource_version.as_deref().unwrap_or_default()
    }

    /// The resource version as a number, which orders the changes to one kind. None from a server that has others.
    pub(crate) fn revision(&self) -> Option<u64> {
        self.resource_version().parse().ok()
    }

    /// Only the name, namespace, UID and resource version.
    pub(crate) fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    pub(crate) fn json(&self) -> &str {
        self.json.get()
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        serde_json::from_str(self.json.get()).map_err(Error::unreadable)
    }

    pub fn to_value(&self, resource: &Resource) -> Result<Value, Error> {
        Ok(resource.with_kind(self.parse()?))
    }
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Head {
            metadata: Metadata,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Metadata {
            name: Option<String>,
            namespace: Option<String>,
            uid: Option<String>,
            resource_version: Option<String>,
        }
        let json = Box::<RawValue>::deserialize(deserializer)?;
        let head: Head =
            serde_json::from_str(json.get()).map_err(|_| D::Error::custom("not an object with metadata"))?;
        let Metadata { name, namespace, uid, resource_version } = head.metadata;
        Ok(Self { metadata: ObjectMeta { name, namespace, uid, resource_version, ..ObjectMeta::default() }, json })
    }
}

/// Leaves the content out, since it may be a Secret's.
impl fmt::Debug for Raw {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.namespace(), self.name())
    }
}
