{{- $name := include "leeway.name" . }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "leeway.labels" . | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "leeway.labels" . | nindent 4 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, create, update]}
  {{- if eq .Values.role "hub" }}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [leeway-warnings], verbs: [patch]}
  # Revisions, and the hub's keys.
  - {apiGroups: [""], resources: [secrets], verbs: [create, delete]}
  # Pull agents' rights to read their modules.
  - {apiGroups: [rbac.authorization.k8s.io], resources: [roles], verbs: [delete]}
  - {apiGroups: [rbac.authorization.k8s.io], resources: [rolebindings], verbs: [patch, delete]}
  {{- else }}
  # The key that opens sealed Secrets.
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], resourceNames: [leeway-agent-key], verbs: [get, list, watch, delete]}
  {{- end }}
{{- range $kind := list "Role" "ClusterRole" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- if eq $kind "Role" }}
  namespace: {{ $.Release.Namespace }}
  {{- end }}
  labels: {{- include "leeway.labels" $ | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ $.Release.Namespace }}}
{{- end }}
