//! What must have been done once the faults have stopped, even though users have yet to resume or approve.

use jiff::Timestamp;
use leeway_api::{condition, progress};

use super::Releases;
use super::grants::Prior;
use crate::catalog::CLUSTERS;
use crate::checks::evidence::{Evidence, Revisions};
use crate::checks::{Asked, Violation};
use crate::hub::Hub;
use crate::world::Member;

impl Releases {
    pub fn check_at_rest(
        &self,
        hub: &Hub,
        revisions: &Revisions,
        members: &[Member],
        now: Timestamp,
    ) -> Result<(), Violation> {
        let Some(schedule) = hub.shop_schedule() else { return Ok(()) };
        let seen = Evidence { caches: hub, schedule, revisions, members, asked: &Asked::on(hub), now };
        seen.picked().try_for_each(|cluster| {
            self.works_are_put_back(seen, cluster)?;
            self.dropped_objects_are_gone(seen, cluster)?;
            self.failure_is_taken_back(seen, cluster)
        })?;
        self.rollback_is_delivered(seen)
    }

    fn works_are_put_back(&self, seen: Evidence, cluster: usize) -> Result<(), Violation> {
        let Some(grant) = self.grants.get(cluster) else { return Ok(()) };
        // The hub keeps no render, so it cannot write one again whose revision is lost or whose labels have changed.
        let can_render = is_stored(seen, grant.revision)
            && grant.content.is_whole
            && seen.content(grant.revision, cluster).as_ref() == Some(&grant.content);
        Violation::unless(!can_render || seen.holds(cluster, &grant.content), "an edited Work is put back", || {
            format!("{} lacks its revision {}", CLUSTERS[cluster].0, grant.revision)
        })
    }

    fn dropped_objects_are_gone(&self, seen: Evidence, cluster: usize) -> Result<(), Violation> {
        let member = &seen.members[cluster];
        let Some(grant) =
            self.grants.get(cluster).filter(|it| !member.has_lied && seen.holds_only(cluster, &it.content))
        else {
            return Ok(());
        };
        grant.dropped.iter().try_for_each(|id| {
            Violation::unless(!member.cluster.objects.contains_key(id), "what a rollback drops is deleted", || {
                format!("{} still has {id}", CLUSTERS[cluster].0)
            })
        })
    }

    fn failure_is_taken_back(&self, seen: Evidence, cluster: usize) -> Result<(), Violation> {
        let (controls, schedule) = (seen.controls(), seen.schedule);
        let Some(grant) = self.grants.get(cluster) else { return Ok(()) };
        let released = match &schedule.run {
            Some(run) if controls.is_staged() => Some(run.revision),
            _ => schedule.latest().map(|latest| latest.number),
        };
        let is_due = controls.auto_rollback
            && !controls.is_paused
            && self.rollbacks.target(seen).is_none()
            && schedule.last_good.is_some()
            && released == Some(grant.revision)
            && is_stored(seen, grant.revision)
            && !self.proof.good.contains(&grant.revision)
            && !self.rollbacks.taken_back.contains(&grant.revision);
        let has_failed = grant.prior == Prior::Ready
            && grant.content.has_bad_image()
            && grant.content.is_whole
            && seen.content(grant.revision, cluster).as_ref() == Some(&grant.content)
            && seen.works(cluster).all(|work| work.view.strategy == seen.caches.shop_strategy())
            && !seen.caches.shop_strategy().only_reports();
        Violation::unless(!(is_due && has_failed), "a revision that fails is taken back", || {
            format!("{} stays on revision {}", CLUSTERS[cluster].0, grant.revision)
        })
    }

    fn rollback_is_delivered(&self, seen: Evidence) -> Result<(), Violation> {
        let Some((to, (_, shop))) = self.rollbacks.target(seen).zip(seen.caches.placements[0].as_ref()) else {
            return Ok(());
        };
        let works = |cluster| seen.content(to, cluster).is_some_and(|it| it.is_whole && !it.has_bad_image());
        // The revision may not suit a cluster that never had it.
        let came_later = |cluster| self.grants.get(cluster).is_some_and(|grant| grant.earliest > Some(to));
        // A cluster that is down and has nothing to go back from may use up the budget, and a rollback keeps to that.
        let is_in_the_way = |cluster| {
            let is_later = self.grants.get(cluster).is_some_and(|grant| grant.revision > to) && !came_later(cluster);
            !is_later
                && (seen.works(cluster).next().is_none()
                    || seen.works(cluster).any(|work| work.confirmed.len() < work.view.objects.len()))
        };
        // A revision that left a stage out need reach only the clusters that have just had it.
        let is_partial = seen.schedule.good(to).is_some_and(|good| good.is_partial);
        let was_left_out =
            |cluster| is_partial && self.grants.get(cluster).is_some_and(|grant| grant.from_good != Some(to));
        if !condition::is_true(&shop.status.conditions, progress::ROLLED_BACK)
            || !seen.picked().all(works)
            || seen.picked().any(is_in_the_way)
        {
            return Ok(());
        }
        seen.picked().filter(|cluster| !was_left_out(*cluster) && !came_later(*cluster)).try_for_each(|cluster| {
            let Some(grant) = self.grants.get(cluster).filter(|grant| grant.revision >= to) else { return Ok(()) };
            let is_back = grant.revision == to && (!grant.went_back || seen.holds_only(cluster, &grant.content));
            Violation::unless(is_back, "a rollback delivers its revision", || {
                format!(
                    "{} is at revision {}, and lacks revision {to} or has more",
                    CLUSTERS[cluster].0, grant.revision
                )
            })
        })
    }
}

pub fn is_stored(seen: Evidence, number: i64) -> bool {
    seen.schedule.revision(number).is_some_and(|stored| seen.caches.revisions.contains_key(&stored.digest))
}
