//! What cannot be delivered. A cluster keeps what it has of a held namespace, and the other namespaces go on.

use std::collections::BTreeMap;

use leeway_api::ObjectId;
use serde::{Deserialize, Serialize};

/// By scope: a namespace's name, or [`Holds::ALL`].
#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Holds(BTreeMap<String, Hold>);

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Hold {
    pub stage: Stage,
    pub message: String,
}

/// Which condition of the placement a hold makes False.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Serialize)]
pub enum Stage {
    Overridden,
    WorkSynchronized,
}

impl Hold {
    pub fn of_render(message: String) -> Self {
        Self { stage: Stage::Overridden, message }
    }

    pub fn of_envelope(message: String) -> Self {
        Self { stage: Stage::WorkSynchronized, message }
    }

    pub fn over_budget(message: String) -> Self {
        Self { stage: Stage::WorkSynchronized, message }
    }
}

impl Holds {
    /// Objects in any namespace may depend on a cluster-scoped one, so its failure holds them all.
    pub const ALL: &str = "";

    /// The scope that an object's failure holds.
    pub fn scope_of(id: &ObjectId) -> &str {
        if id.kind.is_namespace() { &id.name } else { &id.namespace }
    }

    /// The first hold of a scope is the one that is shown.
    pub fn add(&mut self, scope: &str, hold: Hold) {
        self.0.entry(scope.to_owned()).or_insert(hold);
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|(scope, hold)| self.add(scope, hold.clone()));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, id: &ObjectId) -> bool {
        self.on(id).is_some()
    }

    pub fn on(&self, id: &ObjectId) -> Option<&Hold> {
        self.of_all().or_else(|| self.0.get(Self::scope_of(id)))
    }

    pub fn of_all(&self) -> Option<&Hold> {
        self.0.get(Self::ALL)
    }

    pub fn first(&self) -> Option<&Hold> {
        self.0.values().next()
    }

    pub fn scopes(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }
}
