//! One parsed copy of each annotation, however many Works have it. Most are the same for every cluster.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

/// By text. It keeps no value alive.
pub struct Interner<T>(Mutex<HashMap<Box<str>, Weak<T>>>);

impl<T> Interner<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn parse<E>(&self, text: &str, parse: impl FnOnce(&str) -> Result<T, E>) -> Result<Arc<T>, E> {
        if let Some(known) = self.0.lock().get(text).and_then(Weak::upgrade) {
            return Ok(known);
        }
        let value = Arc::new(parse(text)?);
        let mut known = self.0.lock();
        if known.len() == known.capacity() {
            known.retain(|_, value| value.strong_count() > 0);
            // With room for as many again, sweeps are rare.
            let alive = known.len();
            known.reserve(alive);
        }
        known.insert(text.into(), Arc::downgrade(&value));
        Ok(value)
    }
}
