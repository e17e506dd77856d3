//! The hash on a live object that says which manifest was last applied to it.

use leeway_sdk::pointer;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

/// On a Secret, the host hides an annotation under `leeway.dev/` that ends in `-hash`.
const ANNOTATION: &str = "leeway.dev/ocm-hash";

/// The manager is included because a new one has to apply once to own anything.
pub fn of(mut reduced: Value, field_manager: &str) -> String {
    reduced.sort_all_objects();
    hex::encode(Sha256::new().chain_update(reduced.to_string()).chain_update(field_manager).finalize())
}

pub fn stored(live: &Value) -> Option<&str> {
    live["metadata"]["annotations"][ANNOTATION].as_str()
}

pub fn store(body: &mut Value, hash: &str) {
    let annotated = json!({"metadata": {"annotations": {ANNOTATION: hash}}});
    pointer::copy(&annotated, body, &pointer::child("/metadata/annotations", ANNOTATION));
}
