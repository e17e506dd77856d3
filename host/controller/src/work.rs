//! A Work on its way from and to a server.

use kube::api::ObjectMeta;
use leeway_api::keys;
use leeway_api::work::{Work, WorkSpec};
use leeway_engine::Object;
use leeway_engine::sealing::Sealer;
use leeway_engine::work::WorkView;
use serde::Deserialize;

use crate::server::{Error, Raw};

/// Its Secrets stay sealed.
pub fn read(raw: &Raw) -> Result<WorkView, Error> {
    #[derive(Deserialize)]
    struct WithoutStatus {
        metadata: ObjectMeta,
        spec: WorkSpec,
    }
    // An agent writes the status. One that cannot be read, as with a time past the year 9999, counts as none.
    let without_status = |WithoutStatus { metadata, spec }| Work { metadata, spec, status: None };
    let mut work = WorkView::from(raw.parse().or_else(|_| raw.parse().map(without_status))?);
    // A cache holds these for every object of every member, and the parser leaves room for as many again.
    work.status.conditions.shrink_to_fit();
    work.status.manifest_conditions.shrink_to_fit();
    work.status.manifest_conditions.iter_mut().for_each(|manifest| manifest.conditions.shrink_to_fit());
    Ok(work)
}

/// Gives a Work these objects as its manifests, with Secrets sealed.
pub fn seal(mut work: Work, objects: &[Object], sealer: &Sealer) -> Result<Work, Error> {
    work.spec.workload.manifests = sealer.manifests(objects).map_err(|error| Error::Invalid(error.to_string()))?;
    if let Some(hash) = work.metadata.annotations.as_mut().and_then(|it| it.get_mut(keys::CONTENT_HASH)) {
        *hash = sealer.content_hash(objects, hash);
    }
    Ok(work)
}
