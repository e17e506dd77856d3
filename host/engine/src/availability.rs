//! Whether an applied object is up, by KubeFleet's rules.

use leeway_api::Kind;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Availability {
    Available,
    NotYet,
    Untrackable,
}

pub fn of(kind: &Kind, live: &Value) -> Availability {
    let (spec, status) = (&live["spec"], &live["status"]);
    let count = |field: &str| status[field].as_i64().unwrap_or(0);
    let observed = status["observedGeneration"] == live["metadata"]["generation"];
    let replicas = spec["replicas"].as_i64().unwrap_or(1);
    let available = match (kind.group.as_str(), kind.name.as_str()) {
        ("apps", "Deployment") => {
            observed
                && count("availableReplicas") == replicas
                && count("updatedReplicas") == replicas
                && count("unavailableReplicas") == 0
        }
        ("apps", "StatefulSet") => {
            observed
                && count("availableReplicas") == replicas
                && count("currentReplicas") == count("updatedReplicas")
                && status["currentRevision"] == status["updateRevision"]
        }
        ("apps", "DaemonSet") => {
            observed
                && count("numberAvailable") == count("desiredNumberScheduled")
                && count("currentNumberScheduled") == count("updatedNumberScheduled")
        }
        ("", "Service") => match spec["type"].as_str() {
            Some("ExternalName") => return Availability::Untrackable,
            Some("LoadBalancer") => {
                ["ip", "hostname"].iter().any(|key| is_set(&status["loadBalancer"]["ingress"][0][key]))
            }
            _ => is_set(&spec["clusterIPs"][0]),
        },
        _ if kind.is_crd() => {
            ["Established", "NamesAccepted"].iter().all(|name| condition(live, name)["status"] == "True")
        }
        ("policy", "PodDisruptionBudget") => {
            let allowed = condition(live, "DisruptionAllowed");
            let expected = if count("disruptionsAllowed") > 0 { "True" } else { "False" };
            allowed["observedGeneration"] == live["metadata"]["generation"] && allowed["status"] == expected
        }
        ("", "Namespace" | "Secret" | "ConfigMap" | "ServiceAccount" | "LimitRange" | "ResourceQuota")
        | ("rbac.authorization.k8s.io", _)
        | ("networking.k8s.io", "NetworkPolicy" | "IngressClass")
        | ("storage.k8s.io", "CSIDriver" | "CSINode" | "CSIStorageCapacity" | "StorageClass")
        | ("apps", "ControllerRevision")
        | ("scheduling.k8s.io", "PriorityClass") => true,
        _ => return Availability::Untrackable,
    };
    if available { Availability::Available } else { Availability::NotYet }
}

/// Whether a Job has run to its end, well or badly.
pub fn has_finished(job: &Value) -> bool {
    ["Complete", "Failed"].iter().any(|name| condition(job, name)["status"] == "True")
}

fn condition<'a>(live: &'a Value, name: &str) -> &'a Value {
    let mut conditions = live["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == name).unwrap_or(&Value::Null)
}

fn is_set(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}
