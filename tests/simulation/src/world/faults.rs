//! What goes wrong on a member, and what an agent does that it should not.

use leeway_api::condition::Observation;
use leeway_api::work::conditions;
use leeway_api::{ObjectId, keys};
use leeway_engine::Object;
use leeway_engine::work::WorkView;
use serde_json::json;

use super::World;
use crate::action::MemberStep;
use crate::catalog::{self, Name};
use crate::hub::raise_generation;
use crate::member::Origin;

impl World {
    pub(super) fn fault(&mut self, index: usize, fault: MemberStep) {
        let now = self.now;
        let member = &mut self.members[index];
        match fault {
            MemberStep::Drift => member.cluster.patch(&Name::Settings.id(), &json!({"spec": {"version": "hotfix"}})),
            MemberStep::CrashPods => {
                member.cluster.crash_pods();
                self.report(index);
            }
            MemberStep::BreakPods => {
                member.cluster.is_broken = true;
                member.cluster.crash_pods();
            }
            MemberStep::Flap => {
                self.fault(index, MemberStep::CrashPods);
                self.members[index].cluster.start_pods();
                self.report(index);
            }
            MemberStep::PlantForeign => self.plant(index, &ObjectId { name: "theirs".into(), ..Name::Other.id() }),
            MemberStep::PlantWanted => self.plant(index, &Name::Scratch.id()),
            MemberStep::GoSilent if !member.is_silent => {
                member.is_silent = true;
                self.edit_member(index, |member| member.silent_since = Some(now));
            }
            MemberStep::Return => {
                if std::mem::take(&mut member.cluster.is_broken) {
                    member.cluster.crash_pods();
                }
                if std::mem::take(&mut member.is_silent) {
                    self.edit_member(index, |member| member.silent_since = None);
                }
            }
            MemberStep::NewKey => self.reseal(index),
            MemberStep::ClaimAvailable | MemberStep::ClaimFailing => self.lie(index, |work| {
                let seen = Observation { generation: work.metadata.generation, time: now };
                work.status.manifest_conditions.clear();
                work.status.conditions = vec![
                    seen.condition(conditions::APPLIED, true, "Said", ""),
                    seen.condition(conditions::AVAILABLE, matches!(fault, MemberStep::ClaimAvailable), "Said", ""),
                    seen.condition(conditions::POLICIES_APPLIED, true, "Said", &work.orders.policies.description),
                ];
            }),
            MemberStep::RelabelWork => self.lie(index, |work| {
                let mut metadata = work.metadata.clone();
                metadata.labels.get_or_insert_default().insert(keys::fleet::PARENT_PLACEMENT.into(), "vault".into());
                *work = WorkView::new(metadata, work.strategy.clone(), work.objects.clone());
            }),
            MemberStep::EditWork => self.lie(index, |work| {
                work.objects.push(Object::from_value(&Name::Key.manifest("guess")));
                raise_generation(&mut work.metadata);
            }),
            _ => {}
        }
    }

    fn reseal(&mut self, index: usize) {
        let keys: Vec<_> = self.hub.works.keys().filter(|(cluster, _)| *cluster == index).cloned().collect();
        for key in keys {
            self.hub.edit_work(&key, &mut self.ticks, |work| {
                let mut metadata = work.metadata_for_resealing();
                raise_generation(&mut metadata);
                let resealed = WorkView::new(metadata, work.strategy.clone(), work.objects.clone());
                *work = WorkView { status: work.status.clone(), ..resealed };
            });
        }
    }

    fn plant(&mut self, index: usize, id: &ObjectId) {
        let cluster = &mut self.members[index].cluster;
        for id in [&ObjectId::of_namespace(&id.namespace), id] {
            cluster.create(id, catalog::object(id, "theirs"), Origin::Foreign, &mut self.ticks);
        }
    }

    /// Only a pull agent is anyone but the hub.
    fn lie(&mut self, index: usize, edit: impl FnOnce(&mut WorkView)) {
        if !index.is_multiple_of(2) {
            self.members[index].has_lied = true;
            self.hub.edit_work(&(index, "shop-work".into()), &mut self.ticks, edit);
        }
    }
}
