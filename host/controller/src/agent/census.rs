//! Follows a member's Nodes, Pods and namespaces, so that a heartbeat only has to add them up.
//!
//! Listing a few thousand Pods is tens of megabytes, which a hub cannot parse for each member each minute. So they are
//! listed once and then watched, and a few numbers are kept of each.

use std::time::Duration;

use k8s_openapi::api::core::v1 as core;
use leeway_engine::census::{Census, Namespace, Node, Pod, Reading, Totals};
use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

use crate::server::cache::{Change, Extracts, Pace, Scope};
use crate::server::{Api, Resource};

/// Those that take up room on a Node.
const BOUND_PODS: &str = "spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed";
/// A member that allows the list and refuses the watch would otherwise be listed every few seconds.
const SLOWEST_RETRY: Duration = Duration::from_mins(5);
/// The time from one heartbeat to an early one. It doubles with each in a row that has news.
const FIRST_GAP: Duration = Duration::from_secs(1);
const LONGEST_GAP_FOR_PLACED: Duration = Duration::from_secs(5);

/// A hub starts on all of its members at once, and each list holds a page of megabytes.
static LARGE_LISTS: Semaphore = Semaphore::const_new(4);

pub struct CensusTaker {
    nodes: Extracts<Node>,
    pods: Extracts<Pod>,
    namespaces: Extracts<Namespace>,
    /// The most urgent since the last heartbeat.
    news: watch::Sender<Option<News>>,
    /// How many heartbeats in a row had news.
    streak: u32,
}

/// A reason for an early heartbeat.
#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
enum News {
    /// A first count, or a namespace that someone else made. Under constant churn, these wait for the regular heartbeat.
    Routine,
    /// A namespace that a placement made, for which a ResourcePlacement is likely to wait.
    Placed,
}

impl CensusTaker {
    pub fn start(member: &Api) -> Self {
        let news = watch::Sender::new(None);
        let pace = Pace { slowest_retry: SLOWEST_RETRY, turns: None };
        let in_turn = Pace { turns: Some(&LARGE_LISTS), ..pace };
        let (nodes, namespaces) = (Resource::of::<core::Node>(), Resource::of::<core::Namespace>());
        let pods = Scope::all(Resource::of::<core::Pod>()).with_fields(BOUND_PODS);
        let of_namespace = |added: &Namespace| Some(if added.owner.is_empty() { News::Routine } else { News::Placed });
        Self {
            nodes: Extracts::start(member, Scope::all(nodes), in_turn, announce(&news, |_| None)),
            pods: Extracts::start(member, pods, in_turn, announce(&news, |_| None)),
            namespaces: Extracts::start(member, Scope::all(namespaces), pace, announce(&news, of_namespace)),
            news,
            streak: 0,
        }
    }

    /// For a heartbeat. It makes no request.
    pub fn take(&mut self) -> Census {
        self.streak = if self.news.send_replace(None).is_some() { self.streak.saturating_add(1) } else { 0 };
        let nodes = self.nodes.read(|nodes| Totals::of(nodes));
        let available = match &nodes {
            Reading::Known(totals) => self.pods.read(|pods| totals.available(pods)),
            Reading::Pending | Reading::Failed(_) => Reading::Pending,
        };
        let namespaces = self.namespaces.read(|namespaces| {
            namespaces.filter(|namespace| !namespace.is_terminating).map(|it| (&*it.name, &*it.owner)).collect()
        });
        Census { nodes, available, namespaces }
    }

    /// Waits until there is a reason for an early heartbeat, and the last one is long enough ago.
    pub async fn early_heartbeat(&self, last: Instant) {
        let mut news = self.news.subscribe();
        loop {
            let doubled = FIRST_GAP * 2_u32.saturating_pow(self.streak);
            let gap = match *news.borrow_and_update() {
                None => Duration::MAX,
                Some(News::Routine) => doubled,
                Some(News::Placed) => doubled.min(LONGEST_GAP_FOR_PLACED),
            };
            if tokio::time::timeout(gap.saturating_sub(last.elapsed()), news.changed()).await.is_err() {
                return;
            }
        }
    }
}

fn announce<T>(news: &watch::Sender<Option<News>>, of_added: fn(&T) -> Option<News>) -> impl Fn(Change<T>) + use<T> {
    let news = news.clone();
    move |change| {
        let latest = match change {
            Change::Started => Some(News::Routine),
            Change::Added(added) => of_added(added),
        };
        news.send_if_modified(|known| {
            let is_more_urgent = latest > *known;
            *known = latest.max(*known);
            is_more_urgent
        });
    }
}

#[cfg(test)]
mod tests;
