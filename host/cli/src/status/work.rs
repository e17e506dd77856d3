//! What one Work adds to the overview.

use kube::ResourceExt;
use leeway_api::keys::fleet;
use leeway_api::placement::PlacementId;
use leeway_api::work::WorkStatus;
use leeway_engine::summary;

use super::overview::Drift;
use super::sources::Reported;

pub struct WorkReport {
    pub placement: String,
    pub cluster: String,
    pub is_ready: bool,
    pub held_removal: Option<String>,
    pub drift: Vec<Drift>,
}

impl WorkReport {
    pub fn of(work: Reported<serde_json::Value>) -> Self {
        let namespace = work.namespace().unwrap_or_default();
        let cluster = namespace.strip_prefix(fleet::MEMBER_NAMESPACE_PREFIX).unwrap_or(&namespace).to_owned();
        let placement = PlacementId::of_work(&work.metadata).map_or_else(|| work.name_any(), |id| id.to_string());
        // An agent writes it, and a Work whose status cannot be parsed still counts, as not ready.
        let status: WorkStatus = work.status.and_then(|status| serde_json::from_value(status).ok()).unwrap_or_default();

        let drift = status.manifest_conditions.iter().filter_map(|manifest| {
            let drifts = manifest.drift_details.iter().flat_map(|details| &details.observed_drifts);
            let diffs = manifest.diff_details.iter().flat_map(|details| &details.observed_diffs);
            Drift::new(&placement, manifest.identifier.id().to_string(), drifts.chain(diffs))
        });
        Self {
            drift: drift.collect(),
            is_ready: summary::is_work_ready(&work.metadata, &status),
            held_removal: summary::removal_held_by_member(&status).map(String::from),
            placement,
            cluster,
        }
    }
}
