//! Mends the `managedFields` of an object of ours where they would keep an apply from having its effect.

use leeway_api::keys::fleet::FIELD_MANAGER;
use leeway_engine::judge::{Case, Tolerated};
use leeway_engine::{fields, kinds};
use serde_json::json;

use super::ObjectPass;
use crate::applier::write::conditional;
use crate::server::{Error, is_unconvertible};

impl ObjectPass<'_> {
    /// If it writes, it fails with [`Error::Stale`], to have the object read again.
    pub(super) async fn mend_managed_fields(&self, case: Case<'_>, tolerated: &Tolerated) -> Result<(), Error> {
        let may_write = case.standing.ours && !self.pass.work.strategy.only_reports();
        let Some(live) = case.live.filter(|_| may_write) else { return Ok(()) };
        let (id, desired, member) = (&case.wanted.id, tolerated.desired(case), &self.pass.applier.member);
        let endpoint = || member.api.at(self.resource, &id.namespace, &id.name);

        let mut mended = None;
        if !case.standing.created {
            mended = fields::take_departing_fields(live, desired, FIELD_MANAGER);
        }
        // A CRD with no conversion webhook has the same paths in all versions, but the server still tries to fit a
        // new version's field into the old one's schema.
        if mended.is_none()
            && !kinds::is_built_in(&id.kind)
            && let Some(entries) = fields::at_own_version(live)
            && let Err(Error::Invalid(refusal)) = endpoint().managed_by(FIELD_MANAGER).dry_run(desired).await
            && is_unconvertible(&refusal)
        {
            mended = Some(entries);
        }
        let Some(entries) = mended else { return Ok(()) };
        member.verify(false).await?;
        endpoint().merge(&conditional(json!({"metadata": {"managedFields": entries}}), Some(live))).await?;
        Err(Error::Stale)
    }
}
