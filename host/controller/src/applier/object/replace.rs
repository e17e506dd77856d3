//! Makes an object again that was made again on the hub, and cannot be changed in place.

use leeway_api::keys;
use leeway_engine::judge::{Case, Tolerated};
use leeway_engine::ownership::Ownership;
use leeway_engine::removal::{Leaving, Outcome, Reason, key_of};

use super::ObjectPass;
use crate::applier::inspect::{Trouble, call_policies, plan_removal};
use crate::applier::reader::Reader;
use crate::applier::removal::confirm_with_hub;
use crate::server::Error;
use crate::server::events::EventType;

impl ObjectPass<'_> {
    /// Follows the server's `refusal` to change an object. If it deletes the object, the result is [`Error::Stale`],
    /// and the next attempt creates it. Otherwise the result says why not, and what a user can do.
    pub(super) async fn replace(&self, case: Case<'_>, refusal: &str) -> Trouble {
        match self.delete_old(case).await {
            Ok(None) => Error::Stale.into(),
            Ok(Some(advice)) => Error::Invalid(format!("it cannot be changed in place. {advice}: {refusal}")).into(),
            Err(trouble) => trouble,
        }
    }

    /// None if it is deleted, and otherwise the advice.
    async fn delete_old(&self, case: Case<'_>) -> Result<Option<String>, Trouble> {
        let (id, pass, member) = (&case.wanted.id, self.pass, &self.pass.applier.member);
        if id.kind.is_stateful_set() {
            return Ok(Some("Delete it on the member with --cascade=orphan, which keeps its pods and claims".into()));
        }
        if id.kind.is_storage() || id.kind.is_container() {
            return Ok(Some("Undo the change, or save its data and delete it on the member".into()));
        }
        let is_made_again = case.ownership.ours && pass.receipts.is_made_again(&key_of(id), &pass.sources);
        let Some(live) = case.live.filter(|_| is_made_again) else {
            return Ok(Some("To have it made again, delete it on the member".into()));
        };

        let old = [Leaving {
            id: id.clone(),
            live: live.clone(),
            ownership: case.ownership.clone(),
            request: Reason::Deleted.into(),
        }];
        let observed = Reader { api: &member.api, catalog: &member.catalog }.observe(&old).await?;
        for step in plan_removal(pass.judge, &old, &[], &[], &observed).await {
            if let Outcome::Release(why) | Outcome::Hold(why) = step.outcome {
                return Ok(Some(format!("It is not made again, since {why}; you can delete it on the member")));
            }
        }
        let absent = Case { live: None, ownership: &Ownership::default(), ..case };
        let creation = call_policies(|| pass.judge.judge(absent, &Tolerated::default(), None, None)).await?.action;
        let Some(new) = creation.body() else { return Ok(Some("No policy would create it again".into())) };
        let collection = member.api.at(self.resource, &id.namespace, "").managed_by(keys::fleet::FIELD_MANAGER);
        match collection.check_create(new).await {
            Err(error @ Error::Unreachable(_)) => return Err(error.into()),
            Err(error) => {
                return Ok(Some(format!("The old one stays, since the member refuses the new one ({error})")));
            }
            Ok(()) => {}
        }

        confirm_with_hub(pass).await?;
        let version = live["metadata"]["resourceVersion"].as_str();
        self.endpoint().delete(old[0].uid(), version).await?;
        pass.publish(
            EventType::Normal,
            "Replaced",
            &format!("deleted {id} to create it again, as was done on the hub"),
        )
        .await;
        Ok(None)
    }
}
