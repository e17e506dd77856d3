//! Which Works want which objects, and so which of them a change wakes.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use leeway_api::ObjectId;
use parking_lot::{Mutex, RwLock};
use serde_json::Value;

use super::live::Live;
use crate::queue::Queue;
use leeway_engine::work::WorkView;

/// How long a status that someone else wrote stands. Two agents that serve one member must not fight at full speed.
const FOREIGN_STATUS_STANDS: Duration = Duration::from_secs(2);

pub struct Interest {
    pub queue: Arc<Queue<String>>,
    index: RwLock<Index>,
    /// For each wanted Job that was seen to go, its last state.
    deleted_jobs: Mutex<HashMap<ObjectId, Arc<Live>>>,
    /// For each Work whose status we are writing, the resource version that the write is conditional on.
    reports: Mutex<HashMap<String, Option<String>>>,
}

#[derive(Default)]
struct Index {
    by_object: HashMap<ObjectId, Vec<String>>,
    /// Each Work, with the namespaces of its objects.
    namespaces: HashMap<String, HashSet<String>>,
}

impl Interest {
    pub fn new(queue: Arc<Queue<String>>) -> Self {
        Self { queue, index: RwLock::default(), deleted_jobs: Mutex::default(), reports: Mutex::default() }
    }

    /// Wakes the Work, and any other that shares an object with it.
    pub fn work_changed(&self, name: &str, old: Option<&Arc<WorkView>>, new: Option<&Arc<WorkView>>) {
        self.reports.lock().remove(name);
        let mut index = self.index.write();
        for id in old.iter().flat_map(|work| &work.objects).map(|object| object.id()) {
            let mut works = index.by_object.remove(id).unwrap_or_default();
            works.retain(|other| other != name);
            works.iter().for_each(|other| self.queue.wake(other.clone()));
            if !works.is_empty() {
                index.by_object.insert(id.clone(), works);
            }
        }
        let wanted =
            || new.iter().filter(|work| !work.is_deleted()).flat_map(|work| &work.objects).map(|object| object.id());
        wanted().for_each(|id| index.by_object.entry(id.clone()).or_default().push(name.to_owned()));
        match new {
            Some(_) => index.namespaces.insert(name.to_owned(), wanted().map(|id| id.namespace.clone()).collect()),
            None => index.namespaces.remove(name),
        };
        self.queue.wake(name.to_owned());
    }

    /// The next change to this version of the Work is our own report, or else makes that fail and be tried again.
    pub fn expect_report(&self, work: &WorkView) {
        self.reports.lock().insert(work.name().to_owned(), work.metadata.resource_version.clone());
    }

    /// For a change that asks nothing new. The hub goes by a Work's status, so one that is not ours is put back.
    pub fn work_touched(&self, old: &WorkView, new: &WorkView) {
        let is_ours = self.reports.lock().remove(old.name()).is_some_and(|seen| seen == old.metadata.resource_version);
        if !is_ours && old.status != new.status {
            self.queue.wake_after(old.name().to_owned(), FOREIGN_STATUS_STANDS);
        }
    }

    pub fn works_wanting(&self, id: &ObjectId) -> Vec<String> {
        self.index.read().by_object.get(id).cloned().unwrap_or_default()
    }

    pub fn wake_all(&self) {
        self.wake_namespace("");
    }

    /// Wakes the Works with objects in a namespace; with none named, all.
    pub fn wake_namespace(&self, namespace: &str) {
        let index = self.index.read();
        let works =
            index.namespaces.iter().filter(|(_, namespaces)| namespace.is_empty() || namespaces.contains(namespace));
        works.for_each(|(name, _)| self.queue.wake(name.clone()));
    }

    pub fn take_deleted_job(&self, id: &ObjectId) -> Option<Value> {
        let last = self.deleted_jobs.lock().remove(id)?;
        Some(last.parse().unwrap_or_default())
    }

    pub fn object_changed(&self, id: ObjectId, seen_to_go: Option<&Arc<Live>>) {
        let works = self.works_wanting(&id);
        if let Some(last) = seen_to_go.filter(|_| id.kind.is("batch", "Job") && !works.is_empty()) {
            self.deleted_jobs.lock().insert(id, last.clone());
        }
        works.into_iter().for_each(|name| self.queue.wake(name));
    }
}
