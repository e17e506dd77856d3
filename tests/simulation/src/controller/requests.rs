//! What the hub's API server does with a reconcile's reads and writes.

use std::collections::BTreeMap;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use leeway_api::eviction::{DisruptionBudget, Eviction};
use leeway_api::placement::Placement;
use leeway_engine::plan::{Definition, HubObject, PublishedIndexes, Read, Reads, Rendering, Witness};

use super::Write;
use crate::hub::{Conflict, Hub, Ticks};
use crate::policies;

pub fn answer(read: Read, hub: &Hub, index: usize, placement: &Placement, reads: &mut Reads) {
    let server = &mut reads.server;
    match read {
        Read::Revision(digest) => drop(reads.revisions.insert(digest.clone(), hub.revisions.get(&digest).cloned())),
        Read::Render(revision, cluster) => {
            let rendered = policies::render(&revision.deliverable(), &revision.overrides, &revision.policies, &cluster);
            let renders = reads.renders.entry(revision.digest.clone()).or_default();
            renders.insert(cluster.name.clone(), Rendering { cluster, rendered });
        }
        Read::Object(id) => {
            let found = hub.objects.get(&id).map_or(HubObject::Absent, |source| HubObject::Present {
                source: Some(source.clone().into()),
                is_terminating: false,
                is_namespaced: id.namespace().is_some(),
                owners: Vec::new(),
            });
            server.objects.insert(id, Some(found));
        }
        Read::Definition(kind) => {
            drop(server.definitions.insert(kind, Some(Definition::Present { uid: String::new() })))
        }
        Read::Placement => {
            let is_same =
                |fresh: &Placement| fresh.metadata.uid == placement.metadata.uid && fresh.spec == placement.spec;
            server.is_placement_current = Some(hub.placements[index].as_ref().is_some_and(|(_, fresh)| is_same(fresh)));
        }
        Read::Restrictions => server.are_restrictions_confirmed = true,
        Read::DisruptionBudget => {
            let budget =
                |least| DisruptionBudget { min_available: Some(IntOrString::Int(least)), max_unavailable: None };
            server.disruption_budget = Some(hub.budget.filter(|_| index == 0).map(budget));
        }
        Read::Eviction(name) => {
            let fresh = hub.evictions.get(&name).map(|eviction| Eviction::clone(eviction));
            server.evictions.insert(name, fresh);
        }
        Read::Member(name) => {
            let fresh = hub.members.values().find(|(_, member)| member.name() == name);
            server.members.insert(name, fresh.map(|(_, member)| member.object.clone()));
        }
        Read::Witness => server.witness = Some(Witness::Owned),
        Read::PublishedIndexes => server.published = Some(PublishedIndexes::default()),
        Read::WorksOf(other) => drop(server.works_of.insert(other, BTreeMap::new())),
    }
}

pub fn make(
    write: &Write,
    index: usize,
    uid: &Option<String>,
    hub: &mut Hub,
    ticks: &mut Ticks,
    now: Timestamp,
) -> Result<(), Conflict> {
    let is_same_placement = hub.placements[index].as_ref().is_some_and(|(_, placement)| placement.metadata.uid == *uid);
    match write {
        Write::Revision(revision) => drop(hub.revisions.insert(revision.digest.clone(), revision.clone())),
        Write::Schedule { seen, schedule } => {
            if hub.schedules[index].as_ref().map(|(version, _)| *version) != *seen {
                return Err(Conflict);
            }
            let earlier = hub.schedules[index].replace((ticks.next(), schedule.clone()));
            for dropped in earlier.iter().flat_map(|(_, earlier)| &earlier.revisions) {
                if schedule.revisions.iter().all(|kept| kept.digest != dropped.digest) {
                    hub.revisions.remove(&dropped.digest);
                }
            }
        }
        Write::Work { cluster, op } => hub.write_work(*cluster, op, ticks, now)?,
        Write::Staged(op) => hub.write_staged(op, ticks, now)?,
        Write::Eviction(op) => hub.write_eviction(op, ticks)?,
        Write::DeleteRecords => hub.schedules[index] = None,
        Write::Status(_) | Write::RemoveFinalizer if !is_same_placement => return Err(Conflict),
        Write::Status(status) => hub.edit_placement(index, |_, placement| placement.status.clone_from(status)),
        Write::RemoveFinalizer => hub.placements[index] = None,
    }
    Ok(())
}
