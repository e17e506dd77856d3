//! Follows what Leeway has released on a member, so that the heartbeat can tell the hub what is still there.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use leeway_api::cluster::Released;
use leeway_api::{Kind, keys};
use parking_lot::Mutex;
use tokio::time::Instant;

use super::connection::Connection;
use crate::server::cache::{Cache, Event, Scope};
use crate::server::{Error, Raw, Resource};

const MOST_NAMED: usize = 5;
/// Together these keep a heartbeat's message within the API's 32 KiB.
const MOST_KINDS: usize = 40;
const LONGEST_NAME: usize = 120;
/// A watch that finds nothing may only be behind the last release, so it is kept this long.
const LINGER: Duration = Duration::from_secs(60);

/// The names of one kind's released objects, and when one was last added.
type Watch = (Arc<Cache<String>>, Instant);

pub struct ReleasedObjects {
    member: Arc<Connection>,
    watches: Mutex<BTreeMap<Kind, Watch>>,
}

impl ReleasedObjects {
    pub fn new(member: Arc<Connection>) -> Self {
        Self { member, watches: Mutex::default() }
    }

    /// Follows the kinds that an earlier process reported.
    pub async fn resume(&self, reported: &[Released]) -> Result<(), Error> {
        for Released { group, kind, .. } in reported {
            match self.member.catalog.find_fresh(&Kind::new(group, kind)).await {
                Ok(Some(served)) => self.follow(&served.resource),
                Err(error @ Error::Unreachable(_)) => return Err(error),
                Ok(None) | Err(_) => {}
            }
        }
        Ok(())
    }

    /// For a kind of which an object has just been released.
    pub fn follow(&self, resource: &Resource) {
        let start = || {
            let read =
                |raw: &Raw| Ok(Some(format!("{}/{}", raw.namespace(), raw.name()).trim_start_matches('/').into()));
            let (scope, member) = (Scope::all(resource.clone()).labelled(keys::RELEASED), self.member.clone());
            let cache = Cache::start(&self.member.api, scope, read, move |event| match event {
                Event::Changed { old, new, .. } if old == new => {}
                _ => member.call_agent(),
            });
            (Arc::new(cache), Instant::now())
        };
        self.watches.lock().entry(resource.kind.clone()).or_insert_with(start).1 = Instant::now();
    }

    pub async fn summary(&self) -> Vec<Released> {
        let (watches, mut summary) = (self.watches.lock().clone(), Vec::new());
        for (kind, (cache, _)) in watches {
            let names = match cache.ready().await {
                Err(Error::NotFound(_)) => Vec::new(),
                _ => cache.all(),
            };
            if names.is_empty() {
                self.watches.lock().retain(|other, (_, noted)| *other != kind || noted.elapsed() < LINGER);
                continue;
            }
            let first = names.iter().take(MOST_NAMED).map(|name| leeway_api::condition::shortened(name, LONGEST_NAME));
            summary.push(Released { group: kind.group, kind: kind.name, count: names.len(), names: first.collect() });
        }
        summary.truncate(MOST_KINDS);
        summary
    }
}
