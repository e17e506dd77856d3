//! Loads the policies that a Work names.

use std::sync::Arc;

use leeway_engine::policy::{Chain, Policy, PolicyList, Version};

use super::config::Config;
use crate::modules::store;
use leeway_engine::work::{Format, WorkView};

/// A Work's chain, and what it was made from.
#[derive(Clone)]
pub struct Policies {
    pub chain: Chain,
    named: Arc<PolicyList>,
    local: Vec<Arc<Policy>>,
    complete: bool,
}

impl Policies {
    /// A policy that cannot be loaded is in the chain all the same, and holds what it matches.
    pub async fn load(config: &Config, work: &WorkView) -> Self {
        let (named, mut others) = match &work.orders.format {
            Format::Unreadable(problem) => {
                (Vec::new(), vec![Arc::new(Policy::not_loaded(Version::builtin("unknown"), problem.clone()))])
            }
            _ => (work.orders.policies.versions.clone(), Vec::new()),
        };
        for version in &named {
            others.push(load_one(config, version.clone()).await);
        }
        let fleet = load_one(config, Version::builtin("fleet")).await;
        let complete = others.iter().chain([&fleet]).all(|policy| policy.check_loaded().is_ok());
        let local = local_policies(config);
        let chain = Chain::new(fleet, [others, local.clone()].concat());
        Self { chain, named: work.orders.policies.clone(), local, complete }
    }

    /// Whether loading again would give the same.
    pub fn are_current(&self, config: &Config, work: &WorkView) -> bool {
        self.complete
            && self.named == work.orders.policies
            && !matches!(work.orders.format, Format::Unreadable(_))
            && self.local.iter().map(Arc::as_ptr).eq(local_policies(config).iter().map(Arc::as_ptr))
    }

    pub fn are_complete(&self) -> bool {
        self.complete
    }
}

fn local_policies(config: &Config) -> Vec<Arc<Policy>> {
    config.local_policies.as_ref().map(|policies| policies.borrow().clone()).unwrap_or_default()
}

async fn load_one(config: &Config, version: Version) -> Arc<Policy> {
    let loaded = store::load(&config.loader, &config.hub, &config.module_namespace, version.clone()).await;
    loaded.unwrap_or_else(|problem| Arc::new(Policy::not_loaded(version, problem)))
}
