//! A watch cannot say how far behind it is. A list can, so a cache catches up by waiting until it has what one shows.

use std::collections::BTreeMap;
use std::time::Duration;

use tokio::time::Instant;

use super::{Cache, Key, key_of};
use crate::server::{Api, Error};

/// How long [`Cache::catch_up`] waits for a watch, and how often it looks.
const CATCH_UP_DEADLINE: Duration = Duration::from_secs(5);
const CATCH_UP_POLL: Duration = Duration::from_millis(20);

impl<T: Send + Sync + 'static> Cache<T> {
    /// Waits until the watch has delivered every change made so far in a namespace, or with none in all its scope.
    pub async fn catch_up(&self, api: &Api, namespace: &str) -> Result<(), Error> {
        let scope = &self.shared.scope;
        let held = |key: &Key| self.shared.contents.read().objects.get(key).map(|(version, _)| *version);
        // Whatever the cache has before the list, and the list lacks, has been deleted.
        let mut deleted: BTreeMap<Key, Option<u64>> = {
            let contents = self.shared.contents.read();
            let within = contents.objects.iter().filter(|((of, _), _)| namespace.is_empty() || of == namespace);
            within.map(|(key, (version, _))| (key.clone(), *version)).collect()
        };
        let labels = scope.labels.as_deref().unwrap_or_default();
        let listed = api.at(&scope.resource, namespace, "").list_metadata(labels).await?;
        let mut awaited: BTreeMap<Key, Option<u64>> = listed.iter().map(|raw| (key_of(raw), raw.revision())).collect();
        deleted.retain(|key, _| !awaited.contains_key(key));
        let deadline = Instant::now() + CATCH_UP_DEADLINE;
        loop {
            let seen = self.shared.contents.read().seen;
            awaited.retain(|key, version| held(key).map_or(seen < *version, |held| held < *version));
            deleted.retain(|key, version| held(key) == Some(*version));
            if awaited.is_empty() && deleted.is_empty() {
                return Ok(());
            } else if Instant::now() > deadline {
                return Err(Error::Stale);
            }
            tokio::time::sleep(CATCH_UP_POLL).await;
        }
    }
}
