{{- if eq .Values.role "hub" }}
# It leaves out Works, envelopes and overrides, which can hold Secret values.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leeway-viewer
  labels: {{- include "leeway.labels" . | nindent 4 }}
rules:
  - apiGroups: [placement.kubernetes-fleet.io]
    resources:
      - clusterresourceplacements
      - resourceplacements
      - clusterresourceplacementstatuses
      - clusterstagedupdatestrategies
      - stagedupdatestrategies
      - clusterstagedupdateruns
      - stagedupdateruns
      - clusterapprovalrequests
      - approvalrequests
      - clusterresourceplacementevictions
      - clusterresourceplacementdisruptionbudgets
    verbs: [get, list, watch]
  - {apiGroups: [cluster.kubernetes-fleet.io], resources: [memberclusters], verbs: [get, list, watch]}
  - apiGroups: [leeway.dev]
    resources: [clusterplacementrevisions, placementrevisions, placementconfinements, placementschedules, wasmpolicies]
    verbs: [get, list, watch]
  # Whether a hub is running.
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [list, watch]}
---
# For a RoleBinding. It writes no status, and so approves nothing.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leeway-tenant
  labels: {{- include "leeway.labels" . | nindent 4 }}
rules:
  - apiGroups: [placement.kubernetes-fleet.io]
    resources: [resourceplacements, resourceoverrides, resourceenvelopes, stagedupdatestrategies, stagedupdateruns]
    verbs: [get, list, watch, create, update, patch, delete, deletecollection]
  - apiGroups: [placement.kubernetes-fleet.io]
    resources:
      - approvalrequests
      - clusterresourceplacementstatuses
      - resourcesnapshots
      - resourceoverridesnapshots
      - schedulingpolicysnapshots
    verbs: [get, list, watch]
  - {apiGroups: [leeway.dev], resources: [placementrevisions], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: leeway-approver
  labels: {{- include "leeway.labels" . | nindent 4 }}
rules:
  - {apiGroups: [placement.kubernetes-fleet.io], resources: [clusterapprovalrequests, approvalrequests], verbs: [get, list, watch]}
  - apiGroups: [placement.kubernetes-fleet.io]
    resources: [clusterapprovalrequests/status, approvalrequests/status]
    verbs: [get, update, patch]
{{- end }}
