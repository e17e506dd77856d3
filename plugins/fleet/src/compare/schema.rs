//! What comparison needs to know about the built-in kinds. A custom resource gets none of these rules.

use leeway_sdk::{object, pointer};
use serde_json::Value;

use Step::{Index, Key};

/// One step from an object's root towards a field.
#[derive(Clone, Copy)]
pub enum Step<'a> {
    Key(&'a str),
    Index(usize),
}

pub fn pointer_to(path: &[Step]) -> String {
    path.iter().fold(String::new(), |parent, step| match step {
        Key(key) => pointer::child(&parent, key),
        Index(index) => format!("{parent}/{index}"),
    })
}

/// The rules for one kind.
#[derive(Clone, Copy)]
pub struct Schema<'a> {
    /// None for a custom resource.
    kind: Option<&'a str>,
}

/// A list whose items have an identity.
#[derive(Clone, Copy)]
pub struct KeyedList {
    keys: &'static [&'static str],
    pub order_matters: bool,
}

/// Groups under `k8s.io` that CRDs may also use are left out.
const BUILT_IN_K8S_GROUPS: [&str; 14] = [
    "admissionregistration",
    "apiextensions",
    "apiregistration",
    "certificates",
    "coordination",
    "discovery",
    "flowcontrol.apiserver",
    "internal.apiserver",
    "networking",
    "node",
    "rbac.authorization",
    "resource",
    "scheduling",
    "storage",
];

/// Fields whose `false` or `0` the server does not store. Elsewhere, as in `privileged: false`, it differs from absence.
const ZERO_IS_UNSET: [&str; 24] = [
    "deprecated",
    "failureThreshold",
    "globalDefault",
    "healthCheckNodePort",
    "hostIPC",
    "hostNetwork",
    "hostPID",
    "hostPort",
    "initialDelaySeconds",
    "insecureSkipTLSVerify",
    "minReadySeconds",
    "nodePort",
    "nullable",
    "paused",
    "periodSeconds",
    "preserveUnknownFields",
    "priority",
    "publishNotReadyAddresses",
    "readOnly",
    "stdin",
    "stdinOnce",
    "successThreshold",
    "targetPort",
    "tty",
];

/// Fields that the server defaults or allocates when they are `0` or `""`.
const FILLED_IN: [&str; 22] = [
    "clusterIP",
    "concurrencyPolicy",
    "dnsPolicy",
    "externalTrafficPolicy",
    "failureThreshold",
    "healthCheckNodePort",
    "imagePullPolicy",
    "nodePort",
    "periodSeconds",
    "podManagementPolicy",
    "protocol",
    "restartPolicy",
    "schedulerName",
    "scheme",
    "sessionAffinity",
    "successThreshold",
    "targetPort",
    "terminationMessagePath",
    "terminationMessagePolicy",
    "timeoutSeconds",
    "type",
    "volumeName",
];

impl<'a> Schema<'a> {
    pub fn of(object: &'a Value) -> Self {
        let group = object::group(object);
        let built_in = match group.strip_suffix(".k8s.io") {
            Some(prefix) => BUILT_IN_K8S_GROUPS.contains(&prefix),
            None => !group.contains('.'),
        };
        Self { kind: object["kind"].as_str().filter(|_| built_in) }
    }

    fn is_built_in(self) -> bool {
        self.kind.is_some()
    }

    pub fn keyed_list(self, path: &[Step]) -> Option<KeyedList> {
        let (keys, order_matters): (&[&str], bool) = match (self.kind?, path) {
            ("CustomResourceDefinition", _) | ("ServiceAccount", [Key("imagePullSecrets")]) => return None,
            // They are called in parallel, unlike those that mutate.
            ("ValidatingWebhookConfiguration", [Key("webhooks")]) => (&["name"], false),
            ("Service", [Key("spec"), Key("ports")]) => (&["port", "protocol"], false),
            (_, [.., Key("containers" | "initContainers"), Index(_), Key("ports")]) => {
                (&["containerPort", "protocol"], false)
            }
            (_, [.., Key(list)]) => match *list {
                "containers" | "initContainers" | "env" | "webhooks" | "matchConditions" => (&["name"], true),
                "volumes" | "imagePullSecrets" | "secrets" | "resourceClaims" | "schedulingGates" => (&["name"], false),
                "volumeMounts" => (&["mountPath"], false),
                "volumeDevices" => (&["devicePath"], false),
                "hostAliases" => (&["ip"], false),
                "topologySpreadConstraints" => (&["topologyKey", "whenUnsatisfiable"], false),
                _ => return None,
            },
            _ => return None,
        };
        Some(KeyedList { keys, order_matters })
    }

    pub fn is_quantity(self, path: &[Step]) -> bool {
        self.kind.is_some_and(|kind| {
            matches!(
                (kind, path),
                (_, [.., Key("resources"), Key("limits" | "requests"), Key(_)])
                    | (_, [.., Key("spec"), Key("overhead"), Key(_)])
                    | (_, [.., Key("emptyDir"), Key("sizeLimit")] | [.., Key("resourceFieldRef"), Key("divisor")])
                    | ("ResourceQuota", [Key("spec"), Key("hard"), Key(_)])
                    | ("PersistentVolume", [Key("spec"), Key("capacity"), Key(_)])
                    | ("LimitRange", [Key("spec"), Key("limits"), Index(_), Key(_), Key(_)])
                    | ("RuntimeClass", [Key("overhead"), Key("podFixed"), Key(_)])
                    | ("CSIStorageCapacity", [Key("capacity" | "maximumVolumeSize")])
                    | ("HorizontalPodAutoscaler", [.., Key("target"), Key("value" | "averageValue")])
                    | ("HorizontalPodAutoscaler", [.., Key("scaleUp" | "scaleDown"), Key("tolerance")])
            )
        })
    }

    /// Whether the server treats this value as if the manifest had not set the field.
    fn is_unset(self, path: &[Step], value: &Value) -> bool {
        let (parent, field) = match path {
            [.., Key(parent), Key(field)] => (*parent, *field),
            [.., Key(field)] => ("", *field),
            _ => return false,
        };
        let is_free_form = matches!(
            parent,
            "data"
                | "binaryData"
                | "labels"
                | "annotations"
                | "matchLabels"
                | "nodeSelector"
                | "selector"
                | "parameters"
        );
        match value {
            Value::Null => true,
            _ if !self.is_built_in() || is_free_form => false,
            Value::String(text) => text.is_empty() && field != "storageClassName",
            Value::Bool(_) | Value::Number(_) => (*value == false || *value == 0) && ZERO_IS_UNSET.contains(&field),
            Value::Array(_) | Value::Object(_) => false,
        }
    }

    /// Whether any live value agrees with this one, since the server fills the field in. Elsewhere an unset field must
    /// stay unset: `hostNetwork: false` does not allow `true`.
    pub fn is_left_to_server(self, path: &[Step], value: &Value) -> bool {
        let is_filled_in = matches!(path.last(), Some(Key(field)) if FILLED_IN.contains(field));
        value.is_null() || (is_filled_in && self.is_unset(path, value))
    }

    /// Whether the server may drop this field altogether, since it holds nothing.
    pub fn is_hollow(self, path: &mut Vec<Step<'a>>, value: &'a Value) -> bool {
        // An empty selector selects everything, and an empty volume source chooses the kind of volume.
        let means_something = matches!(path.last(), Some(Key("emptyDir"))) || self.is_label_selector(path);
        match value {
            _ if !self.is_built_in() => value.is_null(),
            Value::Array(items) => items.is_empty(),
            Value::Object(_) if means_something => false,
            Value::Object(map) => map.iter().all(|(key, value)| {
                path.push(Key(key));
                let hollow = self.is_hollow(path, value);
                path.pop();
                hollow
            }),
            _ => self.is_unset(path, value),
        }
    }

    /// Whether a map holds one of several alternatives, so that merging two that chose differently is invalid.
    pub fn is_choice(self, path: &[Step]) -> bool {
        self.is_built_in()
            && match path {
                [.., Key("env" | "volumes"), Index(_)] | [Key("spec"), Key("strategy" | "updateStrategy")] => true,
                [.., Key("lifecycle"), Key(_)] => true,
                [.., Index(_), Key(field)] => field.ends_with("Probe"),
                _ => false,
            }
    }

    /// Whether a map is one value, so that a key which only the member has changes its meaning.
    pub fn is_atomic_map(self, path: &[Step]) -> bool {
        let holds_labels = matches!(path, [selector @ .., Key("matchLabels")] if self.is_label_selector(selector));
        holds_labels
            || self.is_label_selector(path)
            || matches!(
                (self.kind, path),
                (Some("Service"), [Key("spec"), Key("selector")])
                    | (Some(_), [.., Key("spec"), Key("nodeSelector")] | [.., Key("tolerations"), Index(_)])
                    | (Some("Role" | "ClusterRole"), [Key("rules"), Index(_)])
                    | (
                        Some("NetworkPolicy"),
                        [.., Key("ingress" | "egress" | "from" | "to"), Index(_)] | [.., Key("ipBlock")]
                    )
            )
    }

    /// A workload's own `selector` is left out: it cannot change, and the server generates a Job's.
    fn is_label_selector(self, path: &[Step]) -> bool {
        match (self.kind, path) {
            (Some("PodDisruptionBudget"), [Key("spec"), Key("selector")]) => true,
            (Some(_), [.., Key(field)]) => field.ends_with("Selector") && *field != "nodeSelector",
            _ => false,
        }
    }
}

impl KeyedList {
    /// For each hub item, the index of the member's item with the same keys. Repeated keys pair up in order.
    pub fn pair(self, hub: &[Value], member: &[Value]) -> Vec<Option<usize>> {
        let mut taken = vec![false; member.len()];
        let find = |item| {
            let index = (0..member.len()).find(|index| !taken[*index] && self.same_item(item, &member[*index]))?;
            taken[index] = true;
            Some(index)
        };
        hub.iter().map(find).collect()
    }

    fn same_item(self, left: &Value, right: &Value) -> bool {
        let is_tcp = |item: &Value| item["protocol"].is_null() || item["protocol"] == "TCP";
        self.keys.iter().all(|key| left[key] == right[key] || (*key == "protocol" && is_tcp(left) && is_tcp(right)))
    }
}
