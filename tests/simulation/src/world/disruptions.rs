//! What users do to take placements off clusters, and what members report of their room.

use std::sync::Arc;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use leeway_api::eviction::{Eviction, EvictionSpec};

use super::World;
use crate::action::Disruption;
use crate::catalog::{CLUSTERS, ENOUGH_CPU, PLACEMENTS};

impl World {
    pub(super) fn disrupt(&mut self, disruption: Disruption) {
        match disruption {
            Disruption::Evict(cluster) => {
                let spec =
                    EvictionSpec { placement_name: PLACEMENTS[0].into(), cluster_name: CLUSTERS[cluster].0.into() };
                let eviction = Eviction::new(&self.ticks.uid(), spec);
                self.create_eviction(eviction);
            }
            Disruption::CopyEvictions => {
                let judged = self.hub.evictions.values().filter(|eviction| eviction.is_marked());
                let copies: Vec<_> = judged.map(|it| Eviction { status: None, ..Eviction::clone(it) }).collect();
                copies.into_iter().for_each(|copy| self.create_eviction(copy));
            }
            Disruption::SetBudget { min_available } => self.hub.budget = min_available,
            Disruption::Drain(cluster) => self.edit_member(cluster, |member| member.is_drained = true),
            Disruption::Uncordon(cluster) => self.edit_member(cluster, |member| member.is_drained = false),
            Disruption::ReportCpu(cluster, cpu) => self.edit_member(cluster, |member| member.cpu = cpu),
        }
    }

    /// Says whether any member was drained.
    pub(super) fn uncordon_all(&mut self) -> bool {
        let drained: Vec<usize> =
            self.hub.members.values().filter(|(it, _)| it.is_drained).map(|(it, _)| it.index).collect();
        drained.iter().for_each(|cluster| self.disrupt(Disruption::Uncordon(*cluster)));
        !drained.is_empty()
    }

    /// Turns the members' order round, and keeps each on its side of the selector's bound.
    pub(super) fn change_readings(&mut self) {
        for cluster in 0..CLUSTERS.len() {
            self.edit_member(cluster, |member| {
                member.cpu = if member.cpu < ENOUGH_CPU { ENOUGH_CPU - 1 - member.cpu } else { 99 - member.cpu };
            });
        }
    }

    fn create_eviction(&mut self, mut eviction: Eviction) {
        eviction.metadata.uid = Some(self.ticks.uid());
        eviction.metadata.resource_version = Some(self.ticks.next().to_string());
        eviction.metadata.creation_timestamp = Some(Time(self.now));
        self.hub.evictions.insert(eviction.name().to_owned(), Arc::new(eviction));
    }
}
