//! The signatures of stored modules, a ConfigMap for each. Whoever reads one verifies it again.

use k8s_openapi::api::core::v1::ConfigMap;
use kube::api::ObjectMeta;
use leeway_api::keys;

use super::store::{label_of, name_of};
use crate::server::{Api, Error, Raw, Resource};
use crate::signing::Signature;

const KEY: &str = "signature";

pub async fn fetch(api: &Api, namespace: &str, digest: &str) -> Result<Vec<Signature>, Error> {
    let holders = api.at(&Resource::of::<ConfigMap>(), namespace, "").list_labelled(&selector(digest)).await?;
    let read = |raw: &Raw| serde_json::from_str(raw.parse::<ConfigMap>().ok()?.data?.get(KEY)?).ok();
    Ok(holders.iter().filter_map(read).collect())
}

/// Replaces a module's signatures. The new ones are written first, so that a crash never leaves it with none.
pub async fn replace(api: &Api, namespace: &str, digest: &str, signatures: &[Signature]) -> Result<(), Error> {
    let config_maps = Resource::of::<ConfigMap>();
    let mut outdated = api.at(&config_maps, namespace, "").list_metadata(&selector(digest)).await?;
    for signature in signatures {
        // The name and the first label have it swept along with its module's chunks.
        let name = name_of(digest, format_args!("signature-{}", leeway_api::short_hash_of(signature)));
        if outdated.extract_if(.., |stored| stored.name() == name).count() > 0 {
            continue;
        }
        let labels = [(keys::MODULE, KEY), (keys::SIGNATURE_OF, label_of(digest))];
        let metadata = ObjectMeta {
            name: Some(name),
            namespace: Some(namespace.to_owned()),
            labels: Some(labels.map(|(key, value)| (key.to_owned(), value.to_owned())).into()),
            ..ObjectMeta::default()
        };
        let data = Some([(KEY.to_owned(), serde_json::json!(signature).to_string())].into());
        api.ensure(&ConfigMap { metadata, data, immutable: Some(true), binary_data: None }).await?;
    }
    for stored in outdated {
        api.at(&config_maps, namespace, stored.name()).delete(stored.uid(), None).await?;
    }
    Ok(())
}

fn selector(digest: &str) -> String {
    format!("{}={}", keys::SIGNATURE_OF, label_of(digest))
}
