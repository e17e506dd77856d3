//! Loads the policies that a Work names.

use std::sync::Arc;

use leeway_engine::policy::{Chain, Policy, PolicyList, Version, describe_enforced};

use crate::agent::Agent;
use crate::modules::store;
use leeway_engine::work::{Format, WorkView};

/// A Work's chain, and what it was made from.
#[derive(Clone)]
pub struct Policies {
    pub chain: Chain,
    /// For the `PoliciesApplied` condition.
    pub description: String,
    named: Arc<PolicyList>,
    local: Vec<Arc<Policy>>,
    complete: bool,
}

impl Policies {
    /// A policy that cannot be loaded is in the chain all the same, and holds what it matches.
    pub async fn load(agent: &Agent, work: &WorkView) -> Self {
        let (named, mut others) = match &work.orders.format {
            Format::Unreadable(problem) => {
                (Vec::new(), vec![Arc::new(Policy::not_loaded(Version::builtin("unknown"), problem.clone()))])
            }
            _ => (work.orders.policies.versions.clone(), Vec::new()),
        };
        for version in &named {
            others.push(load_one(agent, version.clone()).await);
        }
        let fleet = load_one(agent, Version::builtin("fleet")).await;
        let complete = others.iter().chain([&fleet]).all(|policy| policy.check_loaded().is_ok());
        let local = local_policies(agent);
        let chain = Chain::new(fleet, [others, local.clone()].concat());
        Self { chain, description: describe_enforced(&named), named: work.orders.policies.clone(), local, complete }
    }

    /// Whether loading again would give the same.
    pub fn are_current(&self, agent: &Agent, work: &WorkView) -> bool {
        self.complete
            && self.named == work.orders.policies
            && !matches!(work.orders.format, Format::Unreadable(_))
            && self.local.iter().map(Arc::as_ptr).eq(local_policies(agent).iter().map(Arc::as_ptr))
    }

    pub fn are_complete(&self) -> bool {
        self.complete
    }
}

fn local_policies(agent: &Agent) -> Vec<Arc<Policy>> {
    agent.local_policies.as_ref().map(|policies| policies.borrow().clone()).unwrap_or_default()
}

async fn load_one(agent: &Agent, version: Version) -> Arc<Policy> {
    let loaded = store::load(&agent.loader, &agent.hub, &agent.module_namespace, version.clone()).await;
    loaded.unwrap_or_else(|problem| Arc::new(Policy::not_loaded(version, problem)))
}
