//! When an automatic rollback may begin and end.

use std::collections::BTreeSet;

use leeway_api::schedule::{Rollback, RollbackCause};

use super::Proof;
use super::grants::{Grants, Prior};
use crate::catalog::CLUSTERS;
use crate::catalog::controls::Mode;
use crate::checks::Violation;
use crate::checks::evidence::{Evidence, Fitness};
use crate::coverage::Reached;

#[derive(Clone, Default)]
pub struct Rollbacks {
    automatic: Option<Automatic>,
    pub taken_back: BTreeSet<i64>,
}

#[derive(Clone, Copy)]
struct Automatic {
    failed: i64,
    to: i64,
}

impl Rollbacks {
    /// The revision that is to be delivered in place of the latest, if any.
    pub fn target(&self, seen: Evidence) -> Option<i64> {
        seen.controls().rollback_to.or(self.automatic.map(|automatic| automatic.to))
    }

    /// The failed revision, if its rollback begins in this plan.
    pub fn begins_for(&self, seen: Evidence) -> Option<i64> {
        self.automatic.filter(|_| has_changed(seen)).map(|automatic| automatic.failed)
    }

    pub fn follow(
        &mut self,
        seen: Evidence,
        proof: &Proof,
        grants: &Grants,
        reached: &mut Reached,
    ) -> Result<(), Violation> {
        let begun = match &seen.schedule.rollback {
            Some(Rollback { to, cause: Some(cause) }) => Some((*to, cause)),
            _ => None,
        };
        if !has_changed(seen) {
            return Ok(());
        }
        if let Some(Automatic { failed, .. }) = self.automatic.take() {
            reached.insert(why_it_ends(seen, failed).ok_or_else(|| {
                Violation::new(
                    "an automatic rollback lasts until a user acts",
                    format!("that of revision {failed} ends"),
                )
            })?);
        }
        let Some((to, cause)) = begun else { return Ok(()) };
        let describe = || format!("revision {} is taken back to {to}, for {}", cause.revision, cause.cluster);
        Violation::unless(self.taken_back.insert(cause.revision), "a revision is taken back once", describe)?;
        let is_wanted = seen.controls().auto_rollback && !seen.controls().is_paused;
        let is_right = is_wanted && proof.good.contains(&to) && is_to_blame(seen, grants, cause);
        Violation::unless(is_right, "only a revision that fails is taken back, to a good one", describe)?;
        reached.insert("automatic rollback: begins");
        self.automatic = Some(Automatic { failed: cause.revision, to });
        Ok(())
    }
}

fn has_changed(seen: Evidence) -> bool {
    seen.caches.shop_schedule().is_none_or(|earlier| earlier.rollback != seen.schedule.rollback)
}

fn why_it_ends(seen: Evidence, failed: i64) -> Option<&'static str> {
    let controls = seen.controls();
    let earlier_run = seen.caches.shop_schedule().and_then(|schedule| schedule.run.as_ref());
    let has_new_run = seen
        .schedule
        .run
        .as_ref()
        .is_some_and(|run| !run.is_automatic && earlier_run.is_none_or(|earlier| earlier.uid != run.uid));
    let has_newer = seen.schedule.latest().is_some_and(|latest| latest.number > failed);
    if controls.retry == Some(failed) {
        Some("automatic rollback: ends with a retry")
    } else if controls.rollback_to.is_some() {
        Some("automatic rollback: ends with an undo")
    } else if has_new_run || (has_newer && controls.mode != Mode::External) {
        Some("automatic rollback: ends with a release")
    } else {
        None
    }
}

fn is_to_blame(seen: Evidence, grants: &Grants, cause: &RollbackCause) -> bool {
    let Some(cluster) = CLUSTERS.iter().position(|(name, _)| *name == cause.cluster) else { return false };
    let Some((grant, content)) = grants.get(cluster).zip(seen.content(cause.revision, cluster)) else { return false };
    // A cluster that has been relabelled keeps what it was given until a run reaches it.
    let content = if grant.revision == cause.revision { grant.content.clone() } else { content };
    let is_down = seen.members[cluster].has_lied || !matches!(seen.fitness(cluster, &content), Fitness::Ready { .. });
    seen.holds(cluster, &content) && is_down && grant.prior != Prior::Failed
}
