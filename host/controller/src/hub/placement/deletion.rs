//! Deletes Works, and sees a deleted placement out.

use std::sync::Arc;

use futures::{StreamExt, stream};
use leeway_api::keys;
use leeway_engine::removal::Reason;
use serde_json::{Value, json};

use super::write::{Notes, strategy_patch};
use super::{AT_ONCE, Memory, Pass, Site, requests};
use crate::server::{Error, events};
use crate::work::{WorkView, policies_annotation};

impl Pass<'_> {
    /// Deletes its Works, and lets the placement go once they are gone.
    pub(super) async fn see_out(&self, sites: &[Site<'_>], memory: &mut Memory) -> Result<(), Error> {
        let metadata = &self.placement.metadata;
        let is_ours = |finalizer: &&String| {
            [keys::fleet::PLACEMENT_FINALIZER, keys::fleet::SCHEDULER_FINALIZER].contains(&finalizer.as_str())
        };
        let (ours, others): (Vec<&String>, Vec<&String>) = metadata.finalizers.iter().flatten().partition(is_ours);
        if ours.is_empty() {
            return Ok(());
        }
        let Some(reason) = self.deletion_reason(&mut memory.intent).await? else { return Ok(()) };
        // A stock agent deletes the objects of any Work that goes, so a Work with something to keep has to stay.
        let holding = sites.iter().filter(|site| !site.works.is_empty());
        let (left, awaited): (Vec<Site>, Vec<Site>) =
            holding.partition(|site| !self.lost_by_stock_agent(**site, reason).is_empty());
        if awaited.is_empty() {
            if let Some(site) = left.first() {
                let message =
                    format!("the Works of {} stock agents stay, as in {}", left.len(), site.member.namespace());
                events::publish(
                    &self.hub.api,
                    self.hub.placements_like(self.id).resource(),
                    metadata,
                    events::EventType::Normal,
                    "Abandoned",
                    &message,
                )
                .await;
            }
            return match self.endpoint().edit_metadata(metadata, json!({"finalizers": others})).await {
                Ok(_) | Err(Error::NotFound(_)) => self.discard_witness().await,
                Err(error) => Err(error),
            };
        }

        for site in &awaited {
            self.follow_up_deleted(*site).await?;
        }
        let held: Vec<Option<String>> =
            awaited.iter().map(|site| self.unloaded_policy(*site).filter(|_| reason.may_delete())).collect();
        let due: Vec<usize> = (0..awaited.len())
            .filter(|at| held[*at].is_none() && awaited[*at].standing_works().next().is_some())
            .collect();
        if !due.is_empty() {
            self.confirm_placement().await?;
        }
        let results: Vec<_> =
            stream::iter(due).map(|at| self.withdraw(awaited[at], reason)).buffer_unordered(AT_ONCE).collect().await;
        self.report_deletion(&awaited, held.into_iter().flatten().next()).await?;
        results.into_iter().collect()
    }

    pub(super) async fn withdraw(&self, site: Site<'_>, reason: Reason) -> Result<(), Error> {
        let works = site
            .standing_works()
            .map(|work| (&**work, requests::for_withdrawal(self.hub, work, self.deletes_volumes())));
        self.delete(site, works.collect(), reason).await
    }

    /// Deletes Works, each given with why its objects left. They are all explained first, since an applier removes
    /// nothing for a Work that goes with no reason. They also get today's strategy and policies, which a rollout may
    /// not have brought them yet, and which may be there to stop this very removal.
    pub(super) async fn delete(
        &self,
        site: Site<'_>,
        works: Vec<(&WorkView, Notes)>,
        reason: Reason,
    ) -> Result<(), Error> {
        if works.is_empty() {
            return Ok(());
        }
        let (because, policies) = (json!(reason.for_old_agents()).to_string(), self.todays_policies(site).await?);
        let mut explained = Vec::new();
        for (work, mut notes) in works {
            notes.push((keys::DELETED_BECAUSE, Some(because.clone())));
            notes.push((keys::POLICIES, Some(policies.clone())));
            notes.push((keys::DELETE_VOLUMES, self.annotation(keys::DELETE_VOLUMES).map(String::from)));
            let annotations = Value::from_iter(notes);
            let mut patch = strategy_patch(work, self.strategy(site, Some(work), false));
            patch["metadata"] = json!({"resourceVersion": work.metadata.resource_version, "annotations": annotations});
            explained.push(self.at(work.namespace(), work.name()).merge(&patch).await?);
        }
        for work in explained {
            self.at(work.namespace(), work.name()).delete(work.uid(), None).await?;
        }
        Ok(())
    }

    /// A deletion cannot be undone. But a Work that goes with no reason takes nothing along, and is then written again.
    pub(super) async fn reprieve(&self, works: &[Arc<WorkView>]) -> Result<(), Error> {
        for work in works {
            let patch = json!({"metadata": {"uid": work.uid(), "annotations": {keys::DELETED_BECAUSE: null}}});
            self.at(work.namespace(), work.name()).merge(&patch).await?;
        }
        Ok(())
    }

    /// Publishes the site's policies, and returns the annotation that names them.
    async fn todays_policies(&self, site: Site<'_>) -> Result<String, Error> {
        let policies = self.chain.for_applier(self.id, &site.member.cluster);
        self.publish(site.member, &policies).await?;
        Ok(policies_annotation(&policies))
    }

    /// A policy that holds a deleted Work's removal must let go when that policy is changed or deleted.
    pub(super) async fn follow_up_deleted(&self, site: Site<'_>) -> Result<(), Error> {
        let all_have_loaded = self.chain.enforced().all(|policy| policy.check_loaded().is_ok());
        for work in site.works.iter().filter(|work| work.is_deleted() && all_have_loaded) {
            let policies = self.todays_policies(site).await?;
            if work.annotation(keys::POLICIES) != Some(&policies) {
                let annotations = json!({"annotations": {keys::POLICIES: policies}});
                self.at(work.namespace(), work.name()).edit_metadata(&work.metadata, annotations).await?;
            }
        }
        Ok(())
    }
}
