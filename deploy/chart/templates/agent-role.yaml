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
  # The default autoscaler policy reads these.
  - {apiGroups: [autoscaling], resources: [horizontalpodautoscalers], verbs: [get, list, watch]}
  {{- range .Values.agent.rules }}
  - {{ toJson . }}
  {{- end }}
{{- end }}
