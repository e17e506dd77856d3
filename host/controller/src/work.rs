//! Reads a Work as a server sent it.

use kube::api::ObjectMeta;
use leeway_api::work::{Work, WorkSpec};
use leeway_engine::work::WorkView;
use serde::Deserialize;

use crate::server::{Error, Raw};

pub fn read(raw: &Raw) -> Result<WorkView, Error> {
    #[derive(Deserialize)]
    struct WithoutStatus {
        metadata: ObjectMeta,
        spec: WorkSpec,
    }
    // An agent writes the status. One that cannot be read, as with a time past the year 9999, counts as none.
    let without_status = |WithoutStatus { metadata, spec }| Work { metadata, spec, status: None };
    raw.parse().or_else(|_| raw.parse().map(without_status)).map(WorkView::from)
}
