//! Tells whether a live object was last written from this version of its manifest.

use std::borrow::Cow;
use std::collections::BTreeMap;

use leeway_sdk::drift::Request;
use leeway_sdk::pointer;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::action::FIELD_MANAGER;

const OUR_HASH: &str = "leeway.dev/manifest-hash";
/// A stock agent's hash leaves out labels such as `app.kubernetes.io/version`, so it cannot be the only one.
const STOCK_HASH: &str = "kubernetes-fleet.io/spec-hash";

#[derive(PartialEq)]
pub enum Version {
    Same,
    /// The same, as written by a stock KubeFleet agent, and still to be given our hash.
    SameByStockHash,
    Other,
}

pub fn of(live: &Value, request: &Request) -> Version {
    let annotations = &live["metadata"]["annotations"];
    match (annotations[OUR_HASH].as_str(), annotations[STOCK_HASH].as_str()) {
        (Some(hash), _) if hash == request.hash => Version::Same,
        (None, Some(hash)) if hash == stock_hash(&request.manifest) => match live["kind"] == "Deployment" {
            // Adding our hash would raise its generation, and so make it unavailable for a moment.
            true if has_outdated_keys(live, &request.manifest) => Version::Other,
            true => Version::Same,
            false => Version::SameByStockHash,
        },
        _ => Version::Other,
    }
}

/// Whether the agent wrote a label or annotation that the stock hash leaves out, and the manifest has since changed or
/// dropped it. Someone else's edit would have made the key theirs.
fn has_outdated_keys(live: &Value, manifest: &Value) -> bool {
    let entries = live["metadata"]["managedFields"].as_array().into_iter().flatten();
    entries.filter(|entry| entry["manager"] == FIELD_MANAGER).any(|entry| {
        ["labels", "annotations"].into_iter().any(|map| {
            let fields = entry["fieldsV1"]["f:metadata"][format!("f:{map}")].as_object().into_iter().flatten();
            fields
                .filter_map(|(field, _)| field.strip_prefix("f:"))
                .filter(|key| stock_hash_omits(key) && !key.starts_with("kubernetes-fleet.io/"))
                .any(|key| live["metadata"][map][key] != manifest["metadata"][map][key])
        })
    })
}

fn stock_hash_omits(key: &str) -> bool {
    ["kubernetes.io/", "k8s.io/", "kubernetes-fleet.io/"].iter().any(|domain| key.contains(domain))
}

/// Writes both hashes, so that a stock agent can be swapped back in.
pub fn stamp(body: &mut Value, request: &Request) {
    let hashes =
        json!({"metadata": {"annotations": {OUR_HASH: request.hash, STOCK_HASH: stock_hash(&request.manifest)}}});
    for key in [OUR_HASH, STOCK_HASH] {
        pointer::copy(&hashes, body, &pointer::child("/metadata/annotations", key));
    }
}

fn stock_hash(manifest: &Value) -> String {
    let unreserved = |map: &str| -> Map<String, Value> {
        let entries = manifest["metadata"][map].as_object().into_iter().flatten();
        entries.filter(|(key, _)| !stock_hash_omits(key)).map(|(key, value)| (key.clone(), value.clone())).collect()
    };
    let metadata = json!({
        "annotations": unreserved("annotations"),
        "labels": unreserved("labels"),
        "finalizers": [],
        "managedFields": [],
        "ownerReferences": [],
    });
    // Copying a tree costs more than hashing it, so that is done only to take something out.
    let mut manifest = Cow::Borrowed(manifest);
    for field in
        ["/spec/template/metadata/creationTimestamp", "/spec/jobTemplate/spec/template/metadata/creationTimestamp"]
    {
        if manifest.pointer(field).is_some() {
            pointer::remove(manifest.to_mut(), field);
        }
    }
    let fields = manifest.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value));
    let mut cleaned: BTreeMap<&str, &Value> = fields.collect();
    cleaned.insert("metadata", &metadata);
    hex::encode(Sha256::digest(as_go_writes(&cleaned)))
}

fn as_go_writes(value: &BTreeMap<&str, &Value>) -> String {
    let mut json = serde_json::to_string(value).expect("a tree serialises");
    for special in ['<', '>', '&', '\u{2028}', '\u{2029}'] {
        if json.contains(special) {
            json = json.replace(special, &format!("\\u{:04x}", u32::from(special)));
        }
    }
    json
}
