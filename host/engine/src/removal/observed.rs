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

    /// The owners that stand for data if this does. A Pod's ephemeral claim is scratch space that goes with each
    /// restart, so it does not make a Deployment a volume.
    pub fn lasting_owners(&self) -> impl Iterator<Item = &OwnerReference> {
        let is_its_pod = |owner: &OwnerReference| {
            let volume = self.id.name.strip_prefix(&owner.name);
            owner.kind == "Pod" && self.id.kind.is_claim() && volume.is_some_and(|rest| rest.starts_with('-'))
        };
        self.owners.iter().filter(move |owner| !is_its_pod(owner))
    }
}

/// What an owner reference leads to, from the namespace of the object that has it.
#[derive(Debug)]
pub enum Lookup {
    Found(Found),
    Gone,
    /// Its kind is not served, or is namespaced where the object is not. The garbage collector then leaves the object.
    Unresolvable,
}

/// Some objects, and their owners all the way up.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    pub objects: Vec<Found>,
    /// By UID. An owner that is gone is none.
    pub owners: HashMap<String, Option<Found>>,
    /// The namespaces from which each owner has been looked up in vain.
    missed: HashMap<String, HashSet<String>>,
}

impl Graph {
    pub fn of(objects: Vec<Found>) -> Self {
        let owners = objects.iter().map(|found| (found.uid.clone(), Some(found.clone()))).collect();
        Self { objects, owners, missed: HashMap::new() }
    }

    /// The owners that have yet to be read, each with the namespace of an object that names it. A reference that leads
    /// nowhere from one namespace may lead to the owner from another.
    pub fn unread_owners(&self) -> Vec<(String, OwnerReference)> {
        let mut unread = BTreeMap::new();
        for found in self.owners.values().flatten() {
            let is_unread = |owner: &&OwnerReference| {
                self.owners.get(&owner.uid).is_none_or(Option::is_none)
                    && self.missed.get(&owner.uid).is_none_or(|namespaces| !namespaces.contains(&found.id.namespace))
            };
            for owner in found.owners.iter().filter(is_unread) {
                unread.insert(&owner.uid, (found.id.namespace.clone(), owner.clone()));
            }
        }
        unread.into_values().collect()
    }

    /// Takes in the answer for one of the [unread owners](Self::unread_owners).
    pub fn note_owner(&mut self, namespace: String, uid: String, lookup: Lookup) {
        match lookup {
            Lookup::Found(found) => {
                self.owners.insert(uid, Some(found));
                return;
            }
            Lookup::Gone => self.owners.insert(uid.clone(), None),
            Lookup::Unresolvable => self.owners.remove(&uid),
        };
        self.missed.entry(uid).or_default().insert(namespace);
    }

    /// The UIDs whose deletion would make the garbage collector delete one of the objects.
    pub fn ancestors(&self) -> HashSet<String> {
        let (mut ancestors, mut visited) = (HashSet::new(), HashSet::new());
        let mut children: Vec<&Found> = self.objects.iter().filter(|found| !found.is_terminating).collect();
        while let Some(child) = children.pop() {
            ancestors.extend(child.owners.iter().map(|owner| owner.uid.clone()));
            for owner in child.lasting_owners().filter(|owner| visited.insert(&owner.uid)) {
                children.extend(self.owners.get(&owner.uid).into_iter().flatten());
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
                found.is_terminating || (!is_kept_on_purpose && (is_orphaned || is_a_services))
            };
            let unsettled = self.owners.values().flatten().filter(|found| !going.contains(found.uid.as_str()));
            let next: Vec<&str> = unsettled.filter(goes).map(|found| found.uid.as_str()).collect();
            if next.is_empty() {
                // What an ambient object owns is not ambient itself.
                let matters = |found: &&Found| !is_ambient(&found.id) || leaving.contains(found.uid.as_str());
                return self.objects.iter().filter(matters).find(|found| !going.contains(found.uid.as_str()));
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

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// `id` is `KIND/NAMESPACE/NAME`, and each owner `KIND/NAME`. A name serves as UID.
    fn found(id: &str, owners: &[&str]) -> Found {
        let [kind, namespace, name] = id.split('/').collect::<Vec<_>>()[..] else { panic!("{id}") };
        let owners = owners.iter().filter_map(|owner| owner.split_once('/'));
        let owners: Value = owners.map(|(kind, name)| json!({"kind": kind, "name": name, "uid": name})).collect();
        Found::new(
            &Kind::new("", kind),
            &json!({"namespace": namespace, "name": name, "uid": name, "ownerReferences": owners}),
        )
    }

    /// Reads owners from a member that has these, all in `shop`.
    fn with_owners(objects: Vec<Found>, in_shop: &[Found]) -> Graph {
        let mut graph = Graph::of(objects);
        while let Some((namespace, owner)) = graph.unread_owners().pop() {
            let lookup = match (namespace.as_str(), in_shop.iter().find(|found| found.uid == owner.uid)) {
                ("", _) => Lookup::Unresolvable,
                ("shop", Some(found)) => Lookup::Found(found.clone()),
                _ => Lookup::Gone,
            };
            graph.note_owner(namespace, owner.uid, lookup);
        }
        graph
    }

    #[test]
    fn references_that_lead_nowhere_do_not_hide_an_owner() {
        let mut data = vec![found("PersistentVolumeClaim/shop/disk", &["Set/db"])];
        data.extend((0..20).map(|at| found(&format!("PersistentVolume//pv-{at}"), &["Set/db"])));
        data.extend((0..20).map(|at| found(&format!("PersistentVolumeClaim/copy-{at}/{at}"), &["Set/db"])));
        assert!(with_owners(data, &[found("Set/shop/db", &["Widget/one"])]).ancestors().contains("one"));
    }

    #[test]
    fn a_pods_owner_is_a_volume_unless_the_pods_claim_is_ephemeral() {
        let pod = [found("Pod/shop/run", &["Job/backup"])];
        let is_volume = |id| with_owners(vec![found(id, &["Pod/run"])], &pod).ancestors().contains("backup");
        assert!(!is_volume("PersistentVolumeClaim/shop/run-scratch"));
        assert!(is_volume("PersistentVolumeClaim/shop/rows") && is_volume("VolumeSnapshot/shop/run-1"));
    }

    #[test]
    fn an_object_survives_an_owner_that_is_unresolvable_or_ambient_and_not_one_that_is_gone() {
        let survives = |objects| with_owners(objects, &[]).survivor(&HashSet::new(), &HashSet::new()).is_some();
        let account = found("ServiceAccount/shop/default", &[]);
        assert!(survives(vec![found("Widget//one", &["Deployment/operator"])]));
        assert!(survives(vec![account.clone(), found("PersistentVolumeClaim/shop/disk", &["ServiceAccount/default"])]));
        assert!(!survives(vec![account, found("Widget/shop/one", &["Deployment/operator"])]));
    }
}
