//! What an applier is started with.

use std::sync::Arc;

use leeway_api::keys;

use crate::modules::VerifyingLoader;
use crate::modules::folder::LocalPolicies;
use crate::server::Api;

#[derive(Clone)]
pub struct Config {
    /// The MemberCluster's.
    pub name: String,
    pub hub: Api,
    /// Where on the hub it finds modules.
    pub module_namespace: String,
    pub loader: Arc<VerifyingLoader>,
    /// Policies of its own, beside those that Works name.
    pub local_policies: Option<LocalPolicies>,
    /// More namespaces that it stays out of.
    pub reserved: Vec<String>,
}

impl Config {
    /// The hub namespace that holds the member's Works.
    pub(crate) fn namespace(&self) -> String {
        keys::fleet::member_namespace(&self.name)
    }
}
