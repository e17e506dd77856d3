//! The namespaces that a member keeps for itself. The hub has its own list, but it knows less of the member, and a Work
//! may not have come from it.

use leeway_api::{ObjectId, keys};

use super::Report;
use crate::Cluster;
use crate::revision::Holds;
use crate::select::has_reserved_prefix;

#[derive(Clone, Copy)]
pub struct Reserved<'a> {
    /// The namespaces that the applier was started with.
    pub given: &'a [String],
    /// Its annotations name more.
    pub cluster: &'a Cluster,
}

impl Reserved<'_> {
    /// Whether the object is a reserved Namespace, or is in one.
    pub fn holds(self, id: &ObjectId) -> bool {
        let namespace = Holds::scope_of(id);
        let lists = [keys::MEMBER_NAMESPACE, keys::RESERVED_NAMESPACES].map(|key| self.cluster.annotations.get(key));
        let annotated = lists.into_iter().flatten().flat_map(|list| list.split(',')).map(str::trim);
        let mut named = self.given.iter().map(String::as_str).chain(annotated).chain([keys::DEFAULT_MEMBER_NAMESPACE]);
        has_reserved_prefix(namespace) || (!namespace.is_empty() && named.any(|name| name == namespace))
    }

    pub fn check(self, id: &ObjectId) -> Result<(), Box<Report>> {
        if !self.holds(id) {
            return Ok(());
        }
        let namespace = Holds::scope_of(id);
        let message = format!("the member reserves the namespace {namespace}; take the object out of its placement");
        Err(Report::failed("ReservedNamespace", message).into())
    }
}

#[cfg(test)]
mod tests {
    use leeway_api::Kind;

    use super::*;

    #[test]
    fn a_reserved_namespace_and_its_contents_are_held_and_nothing_else() {
        let mut cluster = Cluster::named("east");
        cluster.annotations.insert(keys::MEMBER_NAMESPACE.into(), "joined".into());
        cluster.annotations.insert(keys::RESERVED_NAMESPACES.into(), "mesh, vault,".into());
        let reserved = Reserved { given: &["agent".into()], cluster: &cluster };
        let answers = |name: &str| {
            let inside = ObjectId::new(Kind::new("", "ConfigMap"), name, "web");
            [reserved.holds(&ObjectId::of_namespace(name)), reserved.holds(&inside)]
        };
        for name in ["kube-system", "fleet-system", "leeway-system", "agent", "joined", "mesh", "vault"] {
            assert_eq!(answers(name), [true, true], "{name}");
        }
        for name in ["shop", "default", "kubeflow", "vault-2"] {
            assert_eq!(answers(name), [false, false], "{name}");
        }
        let cluster_scoped = ObjectId::new(Kind::new("storage.k8s.io", "StorageClass"), "", "kube-fast");
        assert!(!reserved.holds(&cluster_scoped));
    }
}
