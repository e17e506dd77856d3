//! One copy of each manifest, however many Works hold it. Most objects are the same for every cluster.

use std::collections::HashMap;
use std::hash::BuildHasher;
use std::sync::{Arc, LazyLock, Weak};

use leeway_api::work::Manifest;
use parking_lot::Mutex;

use super::{Head, Object, Text};

/// By the hash of the text. It keeps no object alive.
#[derive(Default)]
pub struct Pool(Mutex<HashMap<u64, WeakObject>>);

type WeakObject = (Weak<Head>, Weak<Text>);

impl Pool {
    /// One for the process, so that the hub and the appliers of its push members share too.
    pub(crate) fn shared() -> &'static Self {
        static POOL: LazyLock<Pool> = LazyLock::new(Pool::default);
        &POOL
    }

    pub fn object_of(&self, manifest: &Manifest) -> Object {
        let (mut known, text) = (self.0.lock(), manifest.0.get());
        let hash = known.hasher().hash_one(text);
        let found =
            known.get(&hash).and_then(|(head, text)| Some(Object { head: head.upgrade()?, text: text.upgrade()? }));
        found.filter(|object| object.text() == text).unwrap_or_else(|| {
            if known.len() == known.capacity() {
                known.retain(|_, (_, text)| text.strong_count() > 0);
                // With room for as many again, sweeps are rare.
                let alive = known.len();
                known.reserve(alive);
            }
            let object = Object::from_manifest(manifest);
            known.insert(hash, (Arc::downgrade(&object.head), Arc::downgrade(&object.text)));
            object
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn manifest(name: usize) -> Manifest {
        Object::from_value(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": name.to_string()}}))
            .to_manifest()
    }

    #[test]
    fn equal_manifests_share_their_text_and_unused_ones_are_forgotten() {
        let pool = Pool::default();
        let held = pool.object_of(&manifest(0));
        for name in 1..1000 {
            assert_eq!(pool.object_of(&manifest(name)).id().name, name.to_string());
        }
        assert!(Arc::ptr_eq(&held.text, &pool.object_of(&manifest(0)).text));
        assert!(pool.0.lock().len() < 10);
    }
}
