{{- if eq .Values.role "hub" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "leeway.name" . }}
  labels: {{- include "leeway.labels" . | nindent 4 }}
rules:
  # A placement can select any kind.
  - {apiGroups: ["*"], resources: ["*"], verbs: [get, list, watch]}
  # Finalizers, labels and status on what users write.
  - apiGroups: [placement.kubernetes-fleet.io]
    resources: [clusterresourceplacements, clusterresourceplacements/status, resourceplacements, resourceplacements/status]
    verbs: [patch]
  - {apiGroups: [cluster.kubernetes-fleet.io], resources: [memberclusters, memberclusters/status], verbs: [patch]}
  - {apiGroups: [leeway.dev], resources: [wasmpolicies/status], verbs: [patch]}
  # Each placement's schedule, and the snapshots that show its revisions.
  - {apiGroups: [leeway.dev], resources: [placementschedules], verbs: [create, update, delete]}
  - apiGroups: [placement.kubernetes-fleet.io]
    resources:
      - clusterresourcesnapshots
      - resourcesnapshots
      - clusterresourceoverridesnapshots
      - resourceoverridesnapshots
      - clusterschedulingpolicysnapshots
      - clusterschedulingpolicysnapshots/status
      - schedulingpolicysnapshots
      - schedulingpolicysnapshots/status
    verbs: [create, patch, delete]
  - {apiGroups: [leeway.dev], resources: [clusterplacementrevisions, placementrevisions], verbs: [create, patch, delete]}
  # Staged runs, which it starts for leeway.dev/staged-strategy, and their approval requests.
  - apiGroups: [placement.kubernetes-fleet.io]
    resources: [clusterstagedupdateruns, stagedupdateruns, clusterapprovalrequests, approvalrequests]
    verbs: [create, patch, delete]
  - apiGroups: [placement.kubernetes-fleet.io]
    resources: [clusterstagedupdateruns/status, stagedupdateruns/status, clusterapprovalrequests/status, approvalrequests/status]
    verbs: [patch]
  # Each eviction's verdict.
  - apiGroups: [placement.kubernetes-fleet.io]
    resources: [clusterresourceplacementevictions, clusterresourceplacementevictions/status]
    verbs: [patch]
  # For statusReportingScope: NamespaceAccessible. A copy blocks its owner's deletion, which takes the second right.
  - {apiGroups: [placement.kubernetes-fleet.io], resources: [clusterresourceplacementstatuses], verbs: [create, update, patch, delete]}
  - {apiGroups: [placement.kubernetes-fleet.io], resources: [clusterresourceplacements/finalizers], verbs: [update]}
  # For the destination OriginalResource: the built-in kinds whose status may be mirrored, and the chosen custom ones.
  - {apiGroups: [""], resources: [replicationcontrollers/status, services/status], verbs: [patch]}
  - {apiGroups: [apps], resources: [daemonsets/status, deployments/status, replicasets/status, statefulsets/status], verbs: [patch]}
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers/status], verbs: [patch]}
  - {apiGroups: [batch], resources: [cronjobs/status, jobs/status], verbs: [patch]}
  - {apiGroups: [networking.k8s.io], resources: [ingresses/status], verbs: [patch]}
  {{- range .Values.hub.statusResources }}
  {{- $name := splitn "." 2 . }}
  - {apiGroups: [{{ quote $name._1 }}], resources: [{{ printf "%s/status" $name._0 | quote }}], verbs: [patch]}
  {{- end }}
  # Each placement's dependent, which shows a deletion with --cascade=orphan.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [create, delete]}
  # The finalizers that a stock hub left behind.
  - apiGroups: [placement.kubernetes-fleet.io]
    resources: [clusterresourceoverrides, resourceoverrides, clusterresourcebindings, resourcebindings]
    verbs: [patch]
  # Each member's namespace and what is in it. RBAC cannot match the prefix of a namespace's name.
  - {apiGroups: [""], resources: [namespaces], verbs: [create, patch, delete]}
  - {apiGroups: [""], resources: [configmaps], verbs: [create, delete]}
  - {apiGroups: [placement.kubernetes-fleet.io], resources: [works], verbs: [create, update, patch, delete]}
  - {apiGroups: [cluster.kubernetes-fleet.io], resources: [internalmemberclusters], verbs: [create, patch, delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles, rolebindings], verbs: [create]}
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [roles, rolebindings]
    resourceNames: [leeway-agent]
    verbs: [patch, delete]
  # What it does for push members. It can grant an agent only the rights that it has itself.
  - {apiGroups: [placement.kubernetes-fleet.io], resources: [works/status], verbs: [update, patch]}
  - {apiGroups: [cluster.kubernetes-fleet.io], resources: [internalmemberclusters/status], verbs: [update, patch]}
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
  {{- if not .Values.hub.installCRDs }}
  # For Leeway's own kinds, which KubeFleet's CRDs lack.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [create]}
  {{- end }}
{{- end }}
