//! Syncs a Work's objects in waves, so that each finds what it depends on.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use k8s_openapi::api::core::v1::Namespace;
use leeway_api::ObjectId;
use leeway_engine::apply::Report;
use leeway_engine::kinds;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::context::Context;
use super::object::{self, ObjectMemory};
use super::watches::Watched;
use crate::server::{Error, Resource};

/// Objects that the process handles at once. Each holds a connection and several trees.
const IN_ALL: usize = 256;
/// The bounds of one Work's share. It never waits for another Work, whose member may be silent.
const FEWEST_AT_ONCE: usize = 2;
const MOST_AT_ONCE: usize = 16;
/// Bounded, since two Works can each hold the other's Namespace.
const WAIT_FOR_NAMESPACE: Duration = Duration::from_secs(5);

/// How many Works are being synced, on any member.
static WORKS: AtomicUsize = AtomicUsize::new(0);

/// One Work's part of [`IN_ALL`].
struct Share;

impl Share {
    fn take() -> Self {
        WORKS.fetch_add(1, Ordering::Relaxed);
        Self
    }

    fn size(&self) -> usize {
        (IN_ALL / WORKS.load(Ordering::Relaxed)).clamp(FEWEST_AT_ONCE, MOST_AT_ONCE)
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        WORKS.fetch_sub(1, Ordering::Relaxed);
    }
}

/// The Work with a Namespace may be only moments ahead of this one, in which every write would fail until then.
pub async fn wait_for_namespaces(Context { state, work, .. }: &Context<'_>) {
    let namespaces: HashSet<&str> = work.objects.iter().filter_map(|object| object.id().namespace()).collect();
    let is_under_way = |namespace: &str| {
        let names = state.interest.works_wanting(&ObjectId::of_namespace(namespace));
        let mut others =
            names.iter().filter(|name| *name != work.name()).filter_map(|name| state.works.get(work.namespace(), name));
        others.any(|other| !other.strategy.only_reports() && other.status.conditions.is_empty())
    };
    if !namespaces.iter().any(|name| is_under_way(name)) {
        return;
    }
    let placed = state.watches.get(&Resource::of::<Namespace>(), Watched::Placed);
    let deadline = Instant::now() + WAIT_FOR_NAMESPACE;
    while namespaces.iter().any(|name| is_under_way(name) && placed.slot("", name).is_none())
        && Instant::now() < deadline
    {
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
}

/// A report for each manifest, and the error if the member went out of reach.
pub async fn apply(
    context: &Context<'_>,
    memories: &mut HashMap<ObjectId, ObjectMemory>,
) -> (Vec<Report>, Option<Error>) {
    let objects = &context.work.objects;
    let mut earlier = std::mem::take(memories);
    let mut seen = HashSet::new();
    let mut waves: BTreeMap<usize, Vec<(usize, ObjectMemory)>> = BTreeMap::new();
    for (index, object) in objects.iter().enumerate().filter(|(_, object)| seen.insert(object.id())) {
        let memory = earlier.remove(object.id()).unwrap_or_default();
        waves.entry(kinds::wave(&object.id().kind)).or_default().push((index, memory));
    }
    let mut reports: Vec<Option<Report>> = vec![None; objects.len()];
    let unreachable: Mutex<Option<Error>> = Mutex::new(None);
    let share = Share::take();
    for wave in waves.into_values() {
        let mut waiting = wave.into_iter().map(|(index, memory)| sync(context, index, memory, &unreachable));
        let mut running = FuturesUnordered::new();
        loop {
            running.extend(waiting.by_ref().take(share.size().saturating_sub(running.len())));
            let Some((index, memory, report)) = running.next().await else { break };
            memories.insert(objects[index].id().clone(), memory);
            reports[index] = Some(report);
        }
    }
    let duplicate = || Report::failed("Duplicated", "an earlier manifest in this Work is the same object");
    (reports.into_iter().map(|report| report.unwrap_or_else(duplicate)).collect(), unreachable.into_inner())
}

/// Once the member is out of reach, the remaining objects do not each wait for their deadline.
async fn sync(
    context: &Context<'_>,
    index: usize,
    mut memory: ObjectMemory,
    unreachable: &Mutex<Option<Error>>,
) -> (usize, ObjectMemory, Report) {
    let known = unreachable.lock().clone();
    let result = match known {
        Some(error) => Err(error),
        None => object::sync(context, &context.work.objects[index], &mut memory).await,
    };
    let report = result.unwrap_or_else(|error| {
        context.state.member.invalidate();
        Report::failed("FailedToFindObjInMemberCluster", unreachable.lock().get_or_insert(error))
    });
    (index, memory, report)
}
