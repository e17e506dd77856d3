# "hub" on the hub cluster, or "agent" on a pull member.
role: hub

# Built from deploy/Dockerfile. Required.
image: ""
imagePullSecrets: []

hub:
  # Turn this off on a cluster that keeps KubeFleet's CRDs. The hub then adds WasmPolicy by itself.
  installCRDs: true
  # One more Deployment for each name. It serves the push members labelled leeway.dev/shard=NAME.
  shards: []
  # Namespaces that no placement may select, beside the built-in ones.
  reservedNamespaces: []
  # Refuse the invalid placements, overrides, policies, evictions and budgets that the CRDs cannot.
  refuseInvalid: true
  # Refuse an envelope or an override of Roles and bindings if its author lacks the rights that RBAC would ask.
  refuseEscalation: true
  # Refuse Pods on the hub, so that workloads which are there to be placed do not run there.
  refusePods: true
  # Where Pods run all the same, beside the reserved namespaces and those labelled leeway.dev/run-pods=true.
  # An entry may end in *.
  podNamespaces: ["openshift*", "gke-*", "gmp-*", calico-system, calico-apiserver, tigera-operator]
  # Kinds that are never placed, as KIND.GROUP.
  skippedKinds: []
  # Custom resources whose status the hub may write for the destination OriginalResource, as PLURAL.GROUP or *.GROUP.
  statusResources: []
  # Where WasmPolicies find file: modules. Mount it with extraVolumes and extraVolumeMounts.
  moduleDir: ""
  # With any of these, a module that is not built in loads only if one of them has signed it.
  trustedSigners:
    # Each has a name, and a publicKey in PEM.
    keys: []
    # For keyless signatures. Each has an issuer and a subject, which may end in *.
    identities: []
    # The text of the trusted_root.json that vouches for the identities.
    trustedRoot: ""
  # Accept member kubeconfigs that skip TLS checks.
  allowInsecureMembers: false

agent:
  # The MemberCluster's name. Required.
  name: ""
  # The Secret that `leeway join --mode pull` writes. Its key is "kubeconfig".
  hubKubeconfigSecret: leeway-hub-kubeconfig
  # Namespaces that no Work may touch, beside the built-in ones.
  reservedNamespaces: []
  # What the agent may place. The default is everything, which includes RBAC.
  rules:
    - apiGroups: ["*"]
      resources: ["*"]
      verbs: [get, list, watch, create, patch, delete, bind, escalate]

# One leads, and the others stand by.
replicas: 2
logFormat: json
logLevel: info
metricsPort: 8080
extraArgs: []
# Such as HTTPS_PROXY and NO_PROXY, or SSL_CERT_FILE for a registry's private CA.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# These two need the Prometheus Operator's CRDs. Give them the labels by which your Prometheus selects them.
podMonitor:
  enabled: false
  labels: {}
  # The alerts need a sample at least every minute.
  interval: 30s
prometheusRule:
  # The alerts of files/alerts.yaml. For role=hub.
  enabled: false
  labels: {}
  # Added to every alert, for routing.
  alertLabels: {}
  # Changes to single alerts, such as {LeewayApprovalWaiting: {for: 4h, severity: warning}} or {enabled: false}.
  alerts: {}

# There is no CPU limit, because throttling would delay the renewal of the lease.
resources:
  requests: {cpu: 100m, memory: 256Mi}
  limits: {memory: 2Gi}

podAnnotations: {}
nodeSelector: {}
tolerations: []
priorityClassName: ""
