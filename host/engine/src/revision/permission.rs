//! A revision records the permission to delete a volume. A user may have taken it back since.

use crate::volumes::is_deletable;
use crate::{Object, envelope};

/// Whether a volume that could be deleted still can. `source` is today's hub object behind it: itself, or its envelope.
pub fn is_still_deletable(volume: &Object, source: &Object) -> bool {
    if source.id() == volume.id() {
        return is_deletable(source);
    }
    let items = envelope::unwrap(std::slice::from_ref(source), &[]).map(|opened| opened.items).unwrap_or_default();
    let wrapped = items.iter().map(|item| &item.object).find(|object| object.id() == volume.id());
    is_deletable(source) || is_deletable(wrapped.unwrap_or(volume))
}

#[cfg(test)]
mod tests {
    use leeway_api::{PLACEMENT_GROUP, keys};
    use serde_json::{Value, json};

    use super::*;

    fn object(api_version: &str, kind: &str, name: &str, is_allowed: bool) -> Value {
        let annotations = json!({keys::DELETE_VOLUMES: is_allowed.to_string()});
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "shop", "annotations": annotations}})
    }

    #[test]
    fn a_wrapped_volume_goes_by_its_envelope_or_by_its_own_latest_annotation() {
        let claim = |name, is_allowed| object("v1", "PersistentVolumeClaim", name, is_allowed);
        let check = |was_allowed: bool, envelope_allows: bool, wrapped: Value| {
            let mut source = object(&format!("{PLACEMENT_GROUP}/v1beta1"), "ResourceEnvelope", "all", envelope_allows);
            source["data"] = json!({"claim": wrapped});
            is_still_deletable(&Object::from_value(&claim("disk", was_allowed)), &Object::from_value(&source))
        };
        assert!(check(false, true, claim("disk", false)) && check(true, false, claim("disk", true)));
        assert!(!check(true, false, claim("disk", false)));
        assert!(check(true, false, claim("other", false)) && !check(false, false, claim("other", true)));
    }
}
