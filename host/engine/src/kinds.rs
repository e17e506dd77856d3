//! Tables of kinds: their scope, their order, and those that are never placed.

use leeway_api::{CLUSTER_GROUP, Kind, LEEWAY_GROUP, PLACEMENT_GROUP, envelope};

/// The order of objects in a Work. Other kinds come last.
const ORDER: &str = "PriorityClass Namespace NetworkPolicy ResourceQuota LimitRange PodDisruptionBudget ServiceAccount \
    Secret ConfigMap StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition ClusterRole \
    ClusterRoleBinding Role RoleBinding Service DaemonSet Pod ReplicationController ReplicaSet Deployment \
    HorizontalPodAutoscaler StatefulSet Job CronJob IngressClass Ingress APIService MutatingWebhookConfiguration \
    ValidatingWebhookConfiguration";

/// The applier finishes one wave before it starts the next. Other kinds come last.
const WAVES: [&str; 6] = [
    "Namespace PriorityClass",
    "NetworkPolicy ResourceQuota LimitRange PodSecurityPolicy PodDisruptionBudget ServiceAccount Secret ConfigMap \
     StorageClass PersistentVolume PersistentVolumeClaim CustomResourceDefinition IngressClass",
    "ClusterRole Role",
    "ClusterRoleBinding RoleBinding",
    "Service DaemonSet Pod ReplicationController ReplicaSet Deployment HorizontalPodAutoscaler StatefulSet Job CronJob \
     Ingress",
    "APIService MutatingWebhookConfiguration ValidatingWebhookConfiguration",
];

/// Each built-in group with its namespaced kinds, then its cluster-scoped ones.
const SCOPES: [(&str, &str, &str); 21] = [
    (
        "",
        "ConfigMap Endpoints Event LimitRange PersistentVolumeClaim Pod PodTemplate ReplicationController \
         ResourceQuota Secret Service ServiceAccount",
        "ComponentStatus Namespace Node PersistentVolume",
    ),
    (
        "admissionregistration.k8s.io",
        "",
        "MutatingAdmissionPolicy MutatingAdmissionPolicyBinding MutatingWebhookConfiguration \
         ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration",
    ),
    ("apiextensions.k8s.io", "", "CustomResourceDefinition"),
    ("apiregistration.k8s.io", "", "APIService"),
    ("apps", "ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet", ""),
    ("autoscaling", "HorizontalPodAutoscaler", ""),
    ("batch", "CronJob Job", ""),
    ("certificates.k8s.io", "PodCertificateRequest", "CertificateSigningRequest ClusterTrustBundle"),
    ("coordination.k8s.io", "Lease LeaseCandidate", ""),
    ("discovery.k8s.io", "EndpointSlice", ""),
    ("events.k8s.io", "Event", ""),
    ("flowcontrol.apiserver.k8s.io", "", "FlowSchema PriorityLevelConfiguration"),
    ("networking.k8s.io", "Ingress NetworkPolicy", "IngressClass IPAddress ServiceCIDR"),
    ("node.k8s.io", "", "RuntimeClass"),
    ("policy", "PodDisruptionBudget", "PodSecurityPolicy"),
    ("rbac.authorization.k8s.io", "Role RoleBinding", "ClusterRole ClusterRoleBinding"),
    ("resource.k8s.io", "ResourceClaim ResourceClaimTemplate", "DeviceClass ResourceSlice"),
    ("scheduling.k8s.io", "", "PriorityClass"),
    ("storage.k8s.io", "CSIStorageCapacity", "CSIDriver CSINode StorageClass VolumeAttachment VolumeAttributesClass"),
    (
        PLACEMENT_GROUP,
        "ResourceEnvelope ResourceOverride ResourcePlacement Work",
        "AppliedWork ClusterResourceEnvelope ClusterResourceOverride ClusterResourcePlacement",
    ),
    (CLUSTER_GROUP, "InternalMemberCluster", "MemberCluster"),
];

fn lists(names: &str, kind: &Kind) -> bool {
    names.split(' ').any(|name| name == kind.name)
}

/// Whether a built-in kind is namespaced; none for any other.
pub fn is_namespaced(kind: &Kind) -> Option<bool> {
    let (_, namespaced, cluster_scoped) = SCOPES.iter().find(|(group, ..)| *group == kind.group)?;
    (lists(namespaced, kind) || lists(cluster_scoped, kind)).then(|| lists(namespaced, kind))
}

/// Whether Kubernetes itself defines it.
pub fn is_built_in(kind: &Kind) -> bool {
    is_namespaced(kind).is_some() && ![PLACEMENT_GROUP, CLUSTER_GROUP].contains(&kind.group.as_str())
}

pub fn position(kind: &Kind) -> usize {
    ORDER.split(' ').position(|name| name == kind.name).unwrap_or(usize::MAX)
}

/// A custom resource that shares a built-in kind's name still waits for its CRD.
pub fn wave(kind: &Kind) -> usize {
    let wave = WAVES.iter().position(|names| lists(names, kind));
    wave.filter(|_| is_namespaced(kind).is_some()).unwrap_or(WAVES.len())
}

/// Whether its group is a built-in one, which as far as the table knows has no such kind.
pub fn seems_misspelt(kind: &Kind) -> bool {
    SCOPES.iter().any(|(group, ..)| *group == kind.group) && is_namespaced(kind).is_none()
}

/// The kinds that steer the fleet. Envelopes are not among them.
pub fn is_fleets_own(kind: &Kind) -> bool {
    [PLACEMENT_GROUP, CLUSTER_GROUP, LEEWAY_GROUP].contains(&kind.group.as_str()) && !envelope::is_envelope(kind)
}

pub fn is_never_selected(kind: &Kind) -> bool {
    match kind.group.as_str() {
        "" => lists("Pod Node Event", kind),
        "events.k8s.io" | "coordination.k8s.io" | "metrics.k8s.io" => true,
        "networking.fleet.azure.com" => lists("ServiceImport TrafficManagerProfile TrafficManagerBackend", kind),
        _ => is_fleets_own(kind),
    }
}
