//! The values of the Secrets that a member is given, for as long as some Work reports statuses that could quote them.

use std::sync::Arc;

use k8s_openapi::api::core::v1::Secret;
use leeway_engine::mirror::{self, Redactor};
use leeway_engine::secrets::SecretValues;
use leeway_engine::work::WorkView;
use parking_lot::Mutex;

use super::live::hash;
use super::watches::{Watch, Watched, Watches};
use crate::server::Resource;

#[derive(Default)]
pub struct KnownSecrets(Mutex<Option<Known>>);

struct Known {
    inputs: u64,
    values: Arc<SecretValues>,
    /// Held, so that the watch goes on.
    _placed: Option<Watch>,
}

impl KnownSecrets {
    /// None if the Work reports no status. `works` are all of the member's.
    pub async fn redactor(&self, work: &WorkView, works: &[Arc<WorkView>], watches: &Watches) -> Option<Redactor> {
        if !work.reports_status() {
            if !works.iter().any(|other| other.reports_status()) {
                self.0.lock().take();
            }
            return None;
        }
        // A placed Secret can have other values on the member. Statuses are still reported if those cannot be listed.
        let placed = mirror::secrets_in(works).next().map(|_| watches.get(&Resource::of::<Secret>(), Watched::Placed));
        let mut live = Vec::new();
        if let Some(watch) = &placed {
            drop(watch.ready().await);
            live = watch.all();
        }
        let digests: Vec<_> = mirror::secrets_in(works).map(|secret| secret.digest()).collect();
        let inputs = hash(&(digests, live.iter().map(|it| it.resource_version()).collect::<Vec<_>>()));

        let mut known = self.0.lock();
        let values = match known.as_ref() {
            Some(known) if known.inputs == inputs => known.values.clone(),
            earlier => {
                let wanted = mirror::secrets_in(works).filter_map(|secret| secret.to_value().ok());
                let secrets = wanted.chain(live.iter().filter_map(|it| it.parse().ok()));
                SecretValues::of(secrets, earlier.map(|known| known.values.as_ref()))
            }
        };
        *known = Some(Known { inputs, values: values.clone(), _placed: placed });
        Some(Redactor::new(work, works, values))
    }
}
