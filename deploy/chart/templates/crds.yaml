{{- if and (eq .Values.role "hub") .Values.hub.installCRDs }}
{{- /* As templates they are upgraded. They are kept on uninstall, since deleting them would delete every placement. */}}
{{ .Files.Get "files/crds.yaml" | replace "\nmetadata:\n" "\nmetadata:\n  annotations:\n    helm.sh/resource-policy: keep\n" }}
{{- end }}
