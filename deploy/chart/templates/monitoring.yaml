{{- /* An upgrade with --reuse-values from a chart that lacked these values leaves them unset. */}}
{{- $monitor := .Values.podMonitor | default dict }}
{{- $rule := .Values.prometheusRule | default dict }}
{{- $labels := include "leeway.labels" . | fromYaml }}

{{- if $monitor.enabled }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ include "leeway.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{ merge dict ($monitor.labels | default dict) $labels | toJson }}
spec:
  selector:
    matchLabels: {{ omit $labels "app.kubernetes.io/version" | toJson }}
  podMetricsEndpoints:
    - {port: metrics, path: /metrics, interval: {{ $monitor.interval | default "30s" }}}
{{- end }}

{{- if $rule.enabled }}
{{- if ne .Values.role "hub" }}{{ fail "prometheusRule needs role=hub, which reports on pull members too" }}{{ end }}
{{- $group := (.Files.Get "files/alerts.yaml" | fromYaml).groups | first }}
{{- $changes := $rule.alerts | default dict }}
{{- $names := list }}
{{- $alerts := list }}
{{- range $alert := $group.rules }}
{{- $names = append $names $alert.alert }}
{{- $change := get $changes $alert.alert | default dict }}
{{- if dig "enabled" true $change }}
{{- $_ := set $alert "for" (dig "for" $alert.for $change) }}
{{- $_ := set $alert "labels" (merge (pick $change "severity") ($rule.alertLabels | default dict) $alert.labels) }}
{{- $alerts = append $alerts $alert }}
{{- end }}
{{- end }}
{{- range $name, $_ := $changes }}
{{- if not (has $name $names) }}{{ fail (printf "prometheusRule.alerts: %s is none of %s" $name (join ", " $names)) }}{{ end }}
{{- end }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "leeway.name" . }}
  namespace: {{ .Release.Namespace }}
  labels: {{ merge dict ($rule.labels | default dict) $labels | toJson }}
spec:
  groups:
    - name: {{ $group.name }}
      rules: {{- toYaml $alerts | nindent 8 }}
{{- end }}
