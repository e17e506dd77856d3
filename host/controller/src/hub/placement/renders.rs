//! Runs the `render` chain for the planner. A render is kept for as long as its revision, and the facts about its cluster
//! that its policies may read, are the same. So a reconcile for status calls no policy.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use leeway_api::overrides::Override;
use leeway_api::placement::PlacementId;
use leeway_engine::Cluster;
use leeway_engine::plan::{Reads, Rendering};
use leeway_engine::policy::{Chain, Policy};
use leeway_engine::render::{Allowance, Job, Rendered};
use leeway_engine::revision::{Hold, Holds, Revision};
use leeway_sandbox::HookName;
use tokio::task::block_in_place;
use tokio::time::Instant;

use super::Reconcile;
use crate::telemetry::metrics::METRICS;

/// Only a time limit, a shared budget or a new signature can give another answer to the same inputs, so a failure is
/// rarely worth another try.
const RETRY_FAILURES_AFTER: Duration = Duration::from_secs(300);

#[derive(Default)]
pub struct Memory {
    /// Rises whenever anything is rendered.
    pub count: u64,
    pub retry_at: Option<Instant>,
    /// How many modules had been admitted by their signatures at the last look.
    admissions: usize,
}

impl Memory {
    pub fn retry_failures(&mut self, reads: &mut Reads, admissions: usize) {
        let is_newly_signed = std::mem::replace(&mut self.admissions, admissions) != admissions;
        if self.retry_at.take_if(|time| is_newly_signed || *time <= Instant::now()).is_some() {
            for renders in reads.renders.values_mut() {
                renders.retain(|_, rendering| rendering.rendered.holds.is_empty());
            }
        }
    }
}

/// The planner keeps a render whose enforced policies read no property. A Shadow policy is tried on the same facts.
pub fn refresh_for_shadows(reconcile: &Reconcile, reads: &mut Reads) {
    if shadows_follow_properties(reconcile.chain, reconcile.id) {
        for renders in reads.renders.values_mut() {
            renders.retain(|name, it| reconcile.hub.members.get("", name).is_none_or(|now| now.cluster == it.cluster));
        }
    }
}

pub fn shadows_follow_properties(chain: &Chain, id: &PlacementId) -> bool {
    let renders_here = |it: &Policy| it.hooks().contains(&HookName::Render) && it.matches_placement(Some(id));
    chain.shadows().any(|(policy, _)| renders_here(policy) && policy.version.may_read_properties())
}

pub async fn render(reconcile: &Reconcile<'_>, wanted: Vec<(Arc<Revision>, Arc<Cluster>)>, memory: &mut super::Memory) {
    let mut by_revision: BTreeMap<String, (Arc<Revision>, Vec<Arc<Cluster>>)> = BTreeMap::new();
    for (revision, cluster) in wanted {
        by_revision.entry(revision.digest.clone()).or_insert_with(|| (revision, Vec::new())).1.push(cluster);
    }
    for (digest, (revision, clusters)) in by_revision {
        let placement = [("placement", reconcile.id.to_string())];
        METRICS.placement_renders.get_or_create(&placement).inc_by(clusters.len() as u64);
        let results = match reconcile.hub.policies.chain_of(&revision.policies, reconcile.chain).await {
            Ok(chain) => block_in_place(|| run(reconcile, &revision, &chain, &clusters)),
            Err(problem) => {
                let mut failed = Rendered::default();
                failed.holds.add(Holds::ALL, Hold::of_render(problem));
                vec![failed; clusters.len()]
            }
        };
        if results.iter().any(|rendered| !rendered.holds.is_empty()) {
            memory.renders.retry_at.get_or_insert(Instant::now() + RETRY_FAILURES_AFTER);
        }
        memory.renders.count += 1;
        let renders = memory.reads.renders.entry(digest).or_default();
        for (cluster, rendered) in clusters.into_iter().zip(results) {
            renders.insert(cluster.name.clone(), Rendering { cluster, rendered });
        }
    }
}

pub fn run(reconcile: &Reconcile, revision: &Revision, chain: &Chain, clusters: &[Arc<Cluster>]) -> Vec<Rendered> {
    let Reconcile { hub, id, .. } = *reconcile;
    let scheduled = hub.schedule(id).map_or(0, |schedule| schedule.spec.clusters.len());
    let allowance = Allowance::new(scheduled.max(clusters.len()), hub.rendered_bytes.of_neighbours(id));
    let overrides: Vec<&Override> = revision.overrides.iter().map(Arc::as_ref).collect();
    let job = Job { placement: Some(id), items: &revision.deliverable(), overrides: &overrides, chain, explain: false };
    job.render_within(&clusters.iter().map(Arc::as_ref).collect::<Vec<_>>(), allowance)
}
