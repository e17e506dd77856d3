//! Tells what the hub's controllers made from what its users wrote. A member's controllers make their own.

use std::collections::HashMap;

use leeway_api::{Kind, ObjectId};
use serde_json::Value;

use crate::inventory::{Inventory, ShelfId, Source};
use crate::{id_of, strip};

/// Longer than any real chain of controllers, and an end to one that is a circle.
const LONGEST_CHAIN: usize = 16;
/// A label on EndpointSlices. Kubernetes asks users to set it on their own too.
pub const SLICE_MANAGER: &str = "endpointslice.kubernetes.io/managed-by";

/// What an object itself says about who made it.
#[derive(Clone, Debug, PartialEq)]
pub enum Maker {
    /// A user, for all that the object says.
    Unknown,
    /// The object of this kind and name, which its owner references name as its controller.
    Controller(Kind, String),
    /// Something that each cluster runs for itself, such as Helm or a volume provisioner.
    Cluster,
    /// A user, though each cluster makes objects of this sort for itself.
    User,
}

impl Maker {
    pub fn of(object: &Value) -> Self {
        let (ObjectId { kind, name, .. }, metadata) = (id_of(object), &object["metadata"]);
        let is_helms = || metadata["labels"]["owner"] == "helm" && name.starts_with("sh.helm.release.");
        let is_the_clusters = match (kind.group.as_str(), kind.name.as_str()) {
            ("", "Secret") => object["type"] == "helm.sh/release.v1" || is_helms(),
            ("", "ConfigMap") => is_helms() || is_in_every_namespace(&kind, &name),
            // Users write that annotation on static volumes too.
            ("", "PersistentVolume") => {
                name.starts_with("pvc-") && metadata["annotations"]["pv.kubernetes.io/provisioned-by"].is_string()
            }
            // A StatefulSet's claims outlive it.
            ("", "PersistentVolumeClaim") => strip::managers(object)
                .any(|entry| entry["manager"] == "kube-controller-manager" && strip::made_claim(entry)),
            _ => is_in_every_namespace(&kind, &name),
        };
        let mut owners = metadata["ownerReferences"].as_array().into_iter().flatten();
        match owners.find(|owner| owner["controller"] == true) {
            _ if is_written_by_hand(&kind, &name, object) => Self::User,
            _ if is_the_clusters => Self::Cluster,
            None => Self::Unknown,
            Some(owner) => {
                let text = |field: &str| owner[field].as_str().unwrap_or_default();
                Self::Controller(Kind::of(text("apiVersion"), text("kind")), text("name").to_owned())
            }
        }
    }
}

/// Whether a user wrote what a cluster's controllers usually do. An object exported with no `managedFields` seems to
/// have an author for every field, so its content has to show it too.
fn is_written_by_hand(kind: &Kind, name: &str, object: &Value) -> bool {
    let has = |field: &str| !object[field].is_null() && strip::was_authored(object, &format!("/f:{field}"));
    match (kind.group.as_str(), kind.name.as_str()) {
        ("", "ServiceAccount") => name == "default" && (has("imagePullSecrets") || has("automountServiceAccountToken")),
        ("", "Secret") => object["type"] == "kubernetes.io/service-account-token" && has("type"),
        ("", "Endpoints") => {
            let address = &object["subsets"][0]["addresses"][0];
            has("subsets") && address.is_object() && address["targetRef"].is_null()
        }
        ("discovery.k8s.io", "EndpointSlice") => {
            let metadata = &object["metadata"];
            metadata["labels"][SLICE_MANAGER].is_string() && metadata["ownerReferences"].is_null() && has("endpoints")
        }
        _ => false,
    }
}

/// Whether Kubernetes, OpenShift or Istio puts an object of this name in each namespace.
pub fn is_in_every_namespace(kind: &Kind, name: &str) -> bool {
    match (kind.group.as_str(), kind.name.as_str()) {
        ("", "ConfigMap") => ["kube-root-ca.crt", "openshift-service-ca.crt", "istio-ca-root-cert"].contains(&name),
        ("", "ServiceAccount") => name == "default",
        ("rbac.authorization.k8s.io", "RoleBinding") => {
            ["system:deployers", "system:image-builders", "system:image-pullers"].contains(&name)
        }
        _ => false,
    }
}

/// What one placement's selectors match, before its by-products are left out.
pub struct Matched<'a> {
    pub sources: HashMap<&'a ObjectId, &'a Source>,
    pub inventory: &'a Inventory,
    /// Whether the placement selects objects of a kind.
    pub selects_kind: &'a dyn Fn(&Kind) -> bool,
}

impl Matched<'_> {
    pub fn is_byproduct(&self, source: &Source) -> bool {
        let id = source.object.id();
        source.maker == Maker::Cluster
            || self.has_placed_controller(source)
            || (id.kind.is_claim() && self.sources.values().any(|other| is_claim_of(source, other)))
    }

    fn has_placed_controller(&self, source: &Source) -> bool {
        let mut child = source;
        for _ in 0..LONGEST_CHAIN {
            let Maker::Controller(kind, name) = &child.maker else { return false };
            // What is made for a Pod is of no use without it, and no Pod is selected.
            if kind.is("", "Pod") {
                return true;
            }
            let Some(shelf) = self.inventory.shelves.get(&ShelfId::preferred(kind.clone())) else {
                return self.sources.keys().any(|id| id.kind == *kind && id.name == *name);
            };
            match shelf.get(&child.object.id().namespace, name).or_else(|| shelf.get("", name)) {
                Some(controller) if self.sources.contains_key(controller.object.id()) => return true,
                Some(controller) => child = controller,
                // A CronJob that was just deleted leaves its Jobs to the garbage collector, and not to the members.
                None => return (self.selects_kind)(kind),
            }
        }
        false
    }
}

/// Whether the claim has the name and the labels that a StatefulSet gives those that it makes.
fn is_claim_of(claim: &Source, other: &Source) -> bool {
    let (id, set) = (claim.object.id(), other.object.id());
    if !set.kind.is_stateful_set() || set.namespace != id.namespace {
        return false;
    }
    let numbered = id.name.rsplit_once('-').filter(|(_, ordinal)| ordinal.parse::<u32>().is_ok());
    let Some(template) = numbered.and_then(|(stem, _)| stem.strip_suffix(&set.name)?.strip_suffix('-')) else {
        return false;
    };
    let spec = &other.object.to_value().unwrap_or_default()["spec"];
    let mut templates = spec["volumeClaimTemplates"].as_array().into_iter().flatten();
    let mut labels = spec["selector"]["matchLabels"].as_object().into_iter().flatten();
    templates.any(|it| it["metadata"]["name"] == template)
        && labels.all(|(key, value)| claim.labels.get(key).map(String::as_str) == value.as_str())
}
