//! The facts about a member that selectors and policies read.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;
use kube::ResourceExt;
use kube::core::{Selector, SelectorExt};
use leeway_api::cluster::{MemberCluster, NODE_COUNT};
use leeway_api::keys;
use serde::{Deserialize, Serialize};

pub type Labels = BTreeMap<String, String>;

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Cluster {
    pub name: String,
    pub labels: Labels,
    pub annotations: Labels,
    pub properties: Labels,
}

impl Cluster {
    /// A cluster of which only the name is known.
    pub fn named(name: &str) -> Self {
        let labels = [(keys::fleet::MEMBER_NAME.to_owned(), name.to_owned())].into();
        Self { name: name.to_owned(), labels, ..Self::default() }
    }

    /// What the hooks that run on a member get. An autoscaler changes the node count all day, and each change would
    /// cost a dry run of every object that a custom policy judges.
    pub fn for_applier(&self) -> Self {
        let mut cluster = self.clone();
        cluster.properties.remove(NODE_COUNT);
        cluster
    }

    /// All the facts but the properties, which change on their own and which few policies read.
    pub fn metadata(&self) -> (&str, &Labels, &Labels) {
        (&self.name, &self.labels, &self.annotations)
    }
}

impl From<&MemberCluster> for Cluster {
    fn from(member: &MemberCluster) -> Self {
        let mut cluster = Self::named(&member.name_any());
        cluster.labels = member.labels().clone().into_iter().chain(cluster.labels).collect();
        cluster.annotations = member.annotations().clone();
        // Bookkeeping would make the hub render differently from the CLI.
        let bookkeeping =
            [keys::KUBECTL_LAST_APPLIED, keys::CLUSTER_UID, keys::AGENT_KEY, keys::DRAIN, keys::DRAIN_APPROVED];
        cluster.annotations.retain(|key, _| !bookkeeping.contains(&key.as_str()));
        let properties = member.status.iter().flat_map(|status| &status.properties);
        cluster.properties = properties.map(|(name, property)| (name.clone(), property.value.clone())).collect();
        cluster
    }
}

/// A selector that [`validate`](crate::validate) would refuse fits nothing.
pub fn label_selector_fits(selector: &LabelSelector, labels: &Labels) -> bool {
    Selector::try_from(selector.clone()).is_ok_and(|selector| selector.matches(labels))
}
