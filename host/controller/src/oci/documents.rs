//! Reads a repository's manifests and indexes, up to a limit. `oci-client` would buffer an answer of any length.

use anyhow::{Result, ensure};
use http::StatusCode;
use http::header::ACCEPT;
use oci_client::Reference;
use oci_client::manifest::{OCI_IMAGE_INDEX_MEDIA_TYPE, OCI_IMAGE_MEDIA_TYPE};
use oci_client::secrets::RegistryAuth;

use super::{PATIENCE, origin_of};

pub struct Documents {
    client: reqwest::Client,
    base: String,
    auth: RegistryAuth,
}

impl Documents {
    pub fn of(reference: &Reference, auth: RegistryAuth) -> Result<Self> {
        let client = reqwest::Client::builder().timeout(PATIENCE).user_agent("leeway").build()?;
        Ok(Self { client, base: format!("{}/v2/{}", origin_of(reference), reference.repository()), auth })
    }

    /// None if the registry has nothing at this path.
    pub async fn get(&self, path: &str, most_bytes: usize) -> Result<Option<Vec<u8>>> {
        let accepted = format!("{OCI_IMAGE_MEDIA_TYPE}, {OCI_IMAGE_INDEX_MEDIA_TYPE}");
        let request = self.client.get(format!("{}/{path}", self.base)).header(ACCEPT, accepted);
        let request = match &self.auth {
            RegistryAuth::Anonymous => request,
            RegistryAuth::Basic(username, password) => request.basic_auth(username, Some(password)),
            RegistryAuth::Bearer(token) => request.bearer_auth(token),
        };
        let mut response = request.send().await?;
        if response.status() == StatusCode::NOT_FOUND {
            return Ok(None);
        }
        ensure!(response.status().is_success(), "the registry answered {}", response.status());
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await? {
            body.extend_from_slice(&chunk);
            ensure!(body.len() <= most_bytes, "a manifest is larger than the limit of {} KiB", most_bytes >> 10);
        }
        Ok(Some(body))
    }
}
