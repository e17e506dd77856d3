//! What a member's API server says that objects hold or own, and so what a delete would take along.

use std::collections::{BTreeMap, HashMap, HashSet};

use leeway_api::{Kind, ObjectId};
use serde::Deserialize;
use serde_json::Value;

use crate::byproducts;

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
pub struct OwnerReference {
    pub api_version: String,
    pub kind: String,
    pub name: String,
    pub uid: String,
}

/// An object on the member, as far as removal cares.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    pub id: ObjectId,
    pub uid: String,
    pub owners: Vec<OwnerReference>,
    pub is_terminating: bool,
}

impl Found {
    pub fn new(kind: &Kind, metadata: &Value) -> Self {
        let text = |field: &str| metadata[field].as_str().unwrap_or_default();
        Self {
            id: ObjectId::new(kind.clone(), text("namespace"), text("name")),
            uid: text("uid").to_owned(),
            owners: Deserialize::deserialize(&metadata["ownerReferences"]).unwrap_or_default(),
            is_terminating: !metadata["deletionTimestamp"].is_null(),
        }
    }
}

/// Some objects, and their owners all the way up.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub objects: Vec<Found>,
    /// By UID. An owner that is gone is none.
    pub owners: HashMap<String, Option<Found>>,
}

impl Graph {
    pub fn of(objects: Vec<Found>) -> Self {
        let owners = objects.iter().map(|found| (found.uid.clone(), Some(found.clone()))).collect();
        Self { objects, owners }
    }

    /// The owners that have yet to be read, each with the namespace of an object that names it.
    pub fn unread_owners(&self) -> Vec<(String, OwnerReference)> {
        let mut unread = BTreeMap::new();
        for found in self.owners.values().flatten() {
            for owner in found.owners.iter().filter(|owner| !self.owners.contains_key(&owner.uid)) {
                unread.insert(&owner.uid, (found.id.namespace.clone(), owner.clone()));
            }
        }
        unread.into_values().collect()
    }

    /// The UIDs whose deletion would make the garbage collector delete one of the objects.
    pub fn ancestors(&self) -> HashSet<String> {
        let mut ancestors = HashSet::new();
        let mut children: Vec<&Found> = self.objects.iter().filter(|found| !found.is_terminating).collect();
        while let Some(child) = children.pop() {
            for owner in child.owners.iter().filter(|owner| ancestors.insert(owner.uid.clone())) {
                // A Pod's claim is scratch space that goes with each restart, so it does not make a Deployment a volume.
                children
                    .extend(self.owners.get(&owner.uid).into_iter().flatten().filter(|it| !it.id.kind.is("", "Pod")));
            }
        }
        ancestors
    }

    /// The first of the objects that would be there still, once those with the UIDs `deleted` have gone.
    pub(super) fn survivor(&self, deleted: &HashSet<&str>, leaving: &HashSet<&str>) -> Option<&Found> {
        let mut going: HashSet<&str> = deleted.clone();
        going.extend(self.owners.iter().filter(|(_, found)| found.is_none()).map(|(uid, _)| uid.as_str()));
        let services = self.objects.iter().filter(|found| found.id.kind.is("", "Service"));
        let services: HashMap<&str, &str> =
            services.map(|found| (found.id.name.as_str(), found.uid.as_str())).collect();
        loop {
            let goes = |found: &&Found| {
                let is_orphaned =
                    !found.owners.is_empty() && found.owners.iter().all(|it| going.contains(it.uid.as_str()));
                let is_a_services = found.id.kind.is("", "Endpoints")
                    && services.get(found.id.name.as_str()).is_some_and(|service| going.contains(service));
                let is_kept_on_purpose = leaving.contains(found.uid.as_str());
                found.is_terminating || (!is_kept_on_purpose && (is_orphaned || is_a_services || is_ambient(&found.id)))
            };
            let unsettled = self.owners.values().flatten().filter(|found| !going.contains(found.uid.as_str()));
            let next: Vec<&str> = unsettled.filter(goes).map(|found| found.uid.as_str()).collect();
            if next.is_empty() {
                return self.objects.iter().find(|found| !going.contains(found.uid.as_str()));
            }
            going.extend(next);
        }
    }
}

/// Whether any namespace has such an object, which holds nothing that its maker cannot make again.
fn is_ambient(id: &ObjectId) -> bool {
    byproducts::is_in_every_namespace(&id.kind, &id.name) || id.kind.is("coordination.k8s.io", "Lease")
}

/// The member's answers. An error is why it gave none.
#[derive(Debug)]
pub struct Observed {
    /// The UIDs of the objects that own a volume, a Namespace or a CRD, directly or through others.
    pub volume_owners: Result<HashSet<String>, String>,
    /// What each Namespace or CRD holds. One that is missing has not been read yet.
    pub contents: HashMap<ObjectId, Result<Graph, String>>,
}
