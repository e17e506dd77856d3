{{/* Fixed, like the name of its Lease: a cluster has one hub and one agent, whatever the release is called. */}}
{{- define "leeway.name" -}}
leeway-{{ .Values.role }}
{{- end }}

{{- define "leeway.labels" -}}
app.kubernetes.io/name: leeway
app.kubernetes.io/component: {{ .Values.role }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "leeway.args" -}}
- {{ .Values.role }}
- --namespace={{ .Release.Namespace }}
- --metrics-address=:{{ .Values.metricsPort }}
- --log-format={{ .Values.logFormat }}
{{- if eq .Values.role "agent" }}
- --name={{ required "set agent.name to the member's name in the fleet" .Values.agent.name }}
- --hub-kubeconfig=/etc/leeway/hub/kubeconfig
{{- range .Values.agent.reservedNamespaces }}
- --reserve-namespace={{ . }}
{{- end }}
{{- else if .Values.hub.allowInsecureMembers }}
- --allow-insecure-members
{{- end }}
{{- range .Values.extraArgs }}
- {{ quote . }}
{{- end }}
{{- end }}
