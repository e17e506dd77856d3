//! What users and operators do on the hub.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::api::ObjectMeta;
use leeway_api::placement::{Placement, PlacementStatus};
use leeway_api::{ObjectId, keys};
use leeway_engine::inventory::Source;
use leeway_engine::volumes;
use serde_json::Value;

use super::World;
use crate::action::Edit;
use crate::catalog::stages::RINGS;
use crate::catalog::{self, BAD_IMAGE, CLUSTERS, Intent, Name, PLACEMENTS, Registration, Strategy};
use crate::hub::raise_generation;
use crate::member::agent::Agent;
use crate::policies;

impl World {
    pub(super) fn populate(&mut self) {
        for namespace in ["a", "b", "v"] {
            self.put(catalog::object(&ObjectId::of_namespace(namespace), ""));
        }
        Name::ALL.into_iter().for_each(|name| self.edit(Edit::Put(name)));
        (0..CLUSTERS.len() - 1).for_each(|index| self.edit(Edit::Join(index)));
        (0..PLACEMENTS.len()).for_each(|index| self.create_placement(index));
    }

    pub(super) fn edit(&mut self, edit: Edit) {
        let version = self.ticks.next().to_string();
        if matches!(edit, Edit::ToggleOverride(_) | Edit::TogglePolicy { .. }) {
            self.hub.edited.overrides = self.ticks.0;
        }
        match edit {
            Edit::Put(name) => {
                // An earlier request may not have been carried out yet.
                if name == Name::Scratch && self.is_scratch_protected() {
                    self.hub.scratch_requested_at = self.ticks.0;
                }
                self.put(name.manifest(&version));
            }
            Edit::Revoke if self.hub.objects.contains_key(&Name::Scratch.id()) => {
                self.put(catalog::object(&Name::Scratch.id(), &version));
            }
            Edit::BadImage => self.put(Name::Web.manifest(BAD_IMAGE)),
            Edit::Delete(name) => {
                // A permission that goes a moment before its object does may never be seen to have gone.
                if self.delete(name).is_some() && name == Name::Scratch {
                    self.hub.scratch_requested_at = self.ticks.0;
                }
            }
            Edit::DeleteWithOrphan(name) => {
                let uid = self.delete(name);
                self.controller.orphans.extend(uid);
            }
            Edit::MoveDisk => {
                let mut bundle = Name::Bundle.manifest(&version);
                match self.delete(Name::Disk) {
                    Some(_) => bundle["data"]["disk"] = Name::Disk.manifest(&version),
                    None => self.put(Name::Disk.manifest(&version)),
                }
                self.put(bundle);
            }
            Edit::ToggleNamespace(name) => self.edit_shop(|intent| toggle(&mut intent.namespaces, name)),
            Edit::Pick(picking) => self.edit_shop(|intent| intent.picking = picking),
            Edit::SetStrategy(strategy) => {
                let requested_at = self.hub.scratch_requested_at;
                self.edit_shop(|intent| intent.strategy = strategy);
                self.hub.scratch_requested_at = requested_at;
            }
            Edit::ToggleOverride(effect) => toggle(&mut self.hub.overrides, effect.to_override().into()),
            Edit::TogglePolicy { breaks_image } => toggle(&mut self.hub.policies, policies::descriptor(breaks_image)),
            Edit::DeletePlacement => {
                self.edit_shop(|_| {});
                self.hub.edit_placement(0, |_, shop| {
                    shop.metadata.deletion_timestamp.get_or_insert(Time(self.now));
                });
            }
            Edit::CreatePlacement if self.hub.placements[0].is_none() => {
                self.create_placement(0);
                self.set_first_controls();
            }
            Edit::Relabel(index) => {
                self.edit_member(index, |it| it.region = if it.region == "eu" { "us" } else { "eu" })
            }
            Edit::Taint(index) => self.edit_member(index, |it| it.is_tainted = !it.is_tainted),
            Edit::Leave(index) => {
                self.hub.members.remove(&index);
                self.hub.works.retain(|(cluster, _), _| *cluster != index);
                self.members[index].agent = Agent::default();
            }
            Edit::Join(index) if !self.hub.members.contains_key(&index) => {
                let (uid, region) = (self.ticks.uid(), CLUSTERS[index].1);
                self.members[index].is_silent = false;
                self.register(Registration {
                    index,
                    uid,
                    region,
                    ring: RINGS[index],
                    is_tainted: false,
                    is_drained: false,
                    cpu: 2 * index as u32,
                    silent_since: None,
                });
            }
            Edit::Join(_) | Edit::Revoke | Edit::CreatePlacement => {}
            Edit::DeleteWork(index) => self.hub.delete_work(&(index, "shop-work".into()), &mut self.ticks, self.now),
            Edit::LoseSchedule => {
                self.hub.schedules[0] = None;
                self.checks.note_lost_schedule(&self.hub);
                self.checks.disruptions = Default::default();
            }
            Edit::LoseRevisions => self.hub.revisions.clear(),
            Edit::Backup => self.backup = Some((self.hub.clone(), self.checks.releases.clone())),
            Edit::Restore => self.restore(),
        }
        if matches!(
            edit,
            Edit::DeleteWork(_)
                | Edit::Leave(_)
                | Edit::Restore
                | Edit::LoseSchedule
                | Edit::SetStrategy(Strategy::ReportDiff)
        ) {
            self.checks.releases.excuse_removals();
        }
    }

    fn restore(&mut self) {
        let Some(backup) = &self.backup else { return };
        (self.hub, self.checks.releases) = backup.clone();
        for index in 0..CLUSTERS.len() {
            // Heartbeats come long before anything else does.
            let silent_since = self.members[index].is_silent.then_some(self.now);
            self.edit_member(index, |member| member.silent_since = silent_since);
        }
        self.controller.restart(&self.hub);
        self.checks.note_restore();
    }

    fn put(&mut self, mut object: Value) {
        let id = leeway_engine::id_of(&object);
        let uid = self.hub.objects.get(&id).map(|source| source.uid.clone()).unwrap_or_else(|| self.ticks.uid());
        object["metadata"]["uid"] = uid.into();
        self.hub.edited.objects = self.ticks.0;
        Arc::make_mut(&mut self.hub.objects).insert(id, Source::new(object).expect("it can be selected"));
    }

    /// Returns its UID, if there was one.
    fn delete(&mut self, name: Name) -> Option<String> {
        self.hub.edited.objects = self.ticks.0;
        Arc::make_mut(&mut self.hub.objects).remove(&name.id()).map(|source| source.uid)
    }

    fn create_placement(&mut self, index: usize) {
        let intent = Intent::first(index, self.setup);
        let metadata = ObjectMeta {
            name: Some(PLACEMENTS[index].into()),
            uid: Some(self.ticks.uid()),
            generation: Some(1),
            finalizers: Some(vec![keys::fleet::PLACEMENT_FINALIZER.into()]),
            ..ObjectMeta::default()
        };
        let placement =
            Placement { metadata, spec: intent.spec(self.setup), status: PlacementStatus::default(), unreadable: None };
        self.hub.placements[index].get_or_insert((intent, placement.into()));
    }

    fn is_scratch_protected(&self) -> bool {
        self.hub.objects.get(&Name::Scratch.id()).is_some_and(|source| !volumes::is_deletable(&source.object))
    }

    /// Any such edit may be a request to remove the placement's objects.
    fn edit_shop(&mut self, edit: impl FnOnce(&mut Intent)) {
        if !self.is_scratch_protected() {
            self.hub.scratch_requested_at = self.ticks.0;
        }
        self.hub.edit_placement(0, |intent, shop| {
            edit(intent);
            shop.spec = intent.spec(self.setup);
            raise_generation(&mut shop.metadata);
        });
    }

    pub(super) fn edit_member(&mut self, index: usize, edit: impl FnOnce(&mut Registration)) {
        if let Some((mut registration, _)) = self.hub.members.get(&index).cloned() {
            edit(&mut registration);
            self.register(registration);
        }
    }

    fn register(&mut self, registration: Registration) {
        self.checks.note_member(&registration);
        let member = Arc::new(registration.to_member_cluster().into());
        self.hub.members.insert(registration.index, (registration, member));
    }
}

fn toggle<T: PartialEq>(items: &mut Vec<T>, item: T) {
    match items.iter().position(|other| *other == item) {
        Some(position) => drop(items.remove(position)),
        None => items.push(item),
    }
}
