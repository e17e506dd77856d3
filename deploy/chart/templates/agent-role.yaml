{{- if eq .Values.role "agent" }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ include "leeway.name" . }}
  labels: {{- include "leeway.labels" . | nindent 4 }}
rules:
  # The UID of kube-system says which cluster this is.
  - {apiGroups: [""], resources: [namespaces], resourceNames: [kube-system], verbs: [get]}
  # It installs the AppliedWork CRD, and keeps its inventory there.
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [create]}
  - apiGroups: [placement.kubernetes-fleet.io]
    resources: [appliedworks, appliedworks/status]
    verbs: [get, list, watch, create, patch, delete]
  - {apiGroups: [placement.kubernetes-fleet.io], resources: [appliedworks/finalizers], verbs: [update]}
  # Before it deletes anything, it finds out whether that owns one of these.
  - {apiGroups: [""], resources: [persistentvolumeclaims, persistentvolumes, namespaces], verbs: [list, watch]}
  - {apiGroups: [apiextensions.k8s.io], resources: [customresourcedefinitions], verbs: [list, watch]}
  - {apiGroups: [snapshot.storage.k8s.io], resources: [volumesnapshots, volumesnapshotcontents], verbs: [list, watch]}
  # It counts CPU and memory. It also looks for the pods of an earlier StatefulSet, whose claims a new one might delete.
  - {apiGroups: [""], resources: [nodes, pods], verbs: [list, watch]}
  # Each repair leaves an event on its object.
  - {apiGroups: ["", events.k8s.io], resources: [events], verbs: [create, patch]}
  # The default autoscaler policy reads these.
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list, watch]}
  {{- range .Values.agent.rules }}
  - {{ toJson . }}
  {{- end }}
---
# The record of which hub the member belongs to.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ include "leeway.name" . }}
  namespace: kube-public
  labels: {{- include "leeway.labels" . | nindent 4 }}
rules:
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch, create]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [leeway-hub], verbs: [patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ include "leeway.name" . }}
  namespace: kube-public
  labels: {{- include "leeway.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ include "leeway.name" . }}}
subjects:
  - {kind: ServiceAccount, name: {{ include "leeway.name" . }}, namespace: {{ .Release.Namespace }}}
{{- end }}
