//! A user's run, and a user's question whether the rollout is complete, are about what the hub held at that moment.

use std::collections::{BTreeMap, HashMap};

use leeway_api::placement::PlacementStatus;
use leeway_api::progress::{self, Phase};
use leeway_api::staged::Run;

use super::evidence::{Content, Evidence, Fitness};
use super::{Violation, expected};
use crate::catalog::CLUSTERS;
use crate::coverage::Reached;
use crate::hub::{EditTicks, Hub};

#[derive(Default)]
pub struct Requests {
    /// By number.
    refreshes: BTreeMap<u64, EditTicks>,
    /// By UID.
    runs: HashMap<String, EditTicks>,
}

impl Requests {
    pub fn note_refresh(&mut self, number: u64, hub: &Hub) {
        self.refreshes.insert(number, hub.edited);
    }

    pub fn note_run(&mut self, run: &Run, hub: &Hub) {
        self.runs.insert(run.uid().to_owned(), hub.edited);
    }

    /// For a user's run that has just been planned for this revision.
    pub fn run_is_as_asked(&self, seen: Evidence, run: &Run, revision: i64) -> Result<(), Violation> {
        let is_right = match run.spec.resource_snapshot_index.parse::<i64>() {
            Ok(index) => seen.schedule.revision(revision).is_some_and(|stored| stored.resource_index == index),
            Err(_) => {
                let is_latest = |cluster| seen.content(revision, cluster) == latest(seen, cluster);
                seen.caches.edited.covers(self.runs[run.uid()]) && seen.picked().all(is_latest)
            }
        };
        Violation::unless(is_right, "a run releases what its user asked for", || {
            format!("{} is planned for revision {revision}", run.name())
        })
    }

    pub fn complete_is_true(
        &self,
        seen: Evidence,
        status: &PlacementStatus,
        reached: &mut Reached,
    ) -> Result<(), Violation> {
        const RULE: &str = "Complete is true";
        let Some((intent, _)) = &seen.caches.placements[0] else { return Ok(()) };
        if Phase::of(&status.conditions) != Some(Phase::Complete) {
            return Ok(());
        }
        let answered = progress::refreshed(&status.conditions);
        reached.insert(if answered > 0 { "status: Complete after a refresh" } else { "status: Complete" });
        let is_fresh = self.refreshes.get(&answered).is_none_or(|asked| seen.caches.edited.covers(*asked));
        Violation::unless(is_fresh, RULE, || format!("refresh {answered} is answered from caches older than it"))?;
        if let Some(number) = intent.picking.number() {
            let drained = seen.picked().filter(|cluster| seen.caches.members[cluster].0.is_drained).count();
            let is_right = (number..=number + drained).contains(&seen.picked().count());
            Violation::unless(is_right, RULE, || "too few or too many clusters are picked".into())?;
        }
        seen.picked().try_for_each(|cluster| {
            let is_ready = |content: Content| {
                content.is_whole
                    && seen.holds_only(cluster, &content)
                    && matches!(seen.fitness(cluster, &content), Fitness::Ready { .. })
            };
            let has_strategy = seen.works(cluster).all(|work| work.view.strategy == seen.caches.shop_strategy());
            Violation::unless(has_strategy && latest(seen, cluster).is_some_and(is_ready), RULE, || {
                format!("{} is not ready on what the hub holds", CLUSTERS[cluster].0)
            })
        })
    }
}

fn latest(seen: Evidence, cluster: usize) -> Option<Content> {
    let (_, placement) = seen.caches.placements[0].as_ref()?;
    Some(Content::new(expected(seen.caches, placement, cluster), &seen.caches.policies))
}
