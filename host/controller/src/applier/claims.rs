//! Watches for the objects that the member's claims name as owners. The garbage collector must not reach those.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use k8s_openapi::api::core::v1::PersistentVolumeClaim;
use leeway_engine::removal::{Found, Graph};
use serde_json::Value;
use tokio::sync::Mutex;

use super::Connection;
use super::interest::Interest;
use super::reader::Reader;
use crate::server::mirror::{Event, Mirror, Scope};
use crate::server::{Raw, Resource};

pub struct ClaimOwners {
    member: Arc<Connection>,
    /// The claims that have an owner.
    claims: Mirror<Found>,
    is_outdated: Arc<AtomicBool>,
    known: Mutex<(Graph, Arc<HashSet<String>>)>,
}

impl ClaimOwners {
    pub fn watch(member: Arc<Connection>, interest: Arc<Interest>) -> Self {
        let resource = Resource::of::<PersistentVolumeClaim>();
        let kind = resource.kind.clone();
        let read = move |raw: &Raw| {
            Ok(Some(Found::new(&kind, &raw.parse::<Value>()?["metadata"])).filter(|claim| !claim.owners.is_empty()))
        };
        let is_outdated = Arc::new(AtomicBool::new(false));
        let flag = is_outdated.clone();
        let claims = Mirror::start(&member.api, Scope::all(resource), read, move |event| match event {
            Event::Changed { old, new, .. } if old != new => {
                flag.store(true, Ordering::Relaxed);
                interest.wake_all();
            }
            _ => {}
        });
        Self { member, claims, is_outdated, known: Mutex::default() }
    }

    /// Their UIDs, with those of their own owners. Removal asks the member itself, so a failure here holds up nothing.
    pub async fn current(&self) -> Arc<HashSet<String>> {
        let mut known = self.known.lock().await;
        if self.is_outdated.swap(false, Ordering::Relaxed) {
            let claims = Graph::of(self.claims.all().into_iter().map(Arc::unwrap_or_clone).collect());
            let reader = Reader { api: &self.member.api, catalog: &self.member.catalog };
            let graph = reader.with_owners(claims.clone(), &known.0.owners).await.unwrap_or(claims);
            let owners = Arc::new(graph.ancestors());
            *known = (graph, owners);
        }
        known.1.clone()
    }
}
