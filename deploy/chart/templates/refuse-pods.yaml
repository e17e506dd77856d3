{{- /* With --reuse-values, a release of an earlier chart has neither value. */}}
{{- if and (eq .Values.role "hub") (ne (toString .Values.hub.refusePods) "false") }}
{{- /* No placement can select the first four, or a reserved namespace. */}}
{{- $exempt := concat (list "default" "kube-*" "fleet-*" .Release.Namespace) .Values.hub.reservedNamespaces (default list .Values.hub.podNamespaces) }}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leeway-refuse-pods
  labels: {{- include "leeway.labels" . | nindent 4 }}
spec:
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [pods], operations: [CREATE]}
    namespaceSelector:
      matchExpressions:
        - {key: leeway.dev/run-pods, operator: NotIn, values: ["true"]}
  validations:
    - expression: request.namespace.matches('^({{ join "|" $exempt | replace "*" ".*" }})$')
      reason: Forbidden
      messageExpression: >-
        'this cluster is a Leeway hub, whose workloads are there to be placed on members; to let Pods run here too, run:
        kubectl label namespace ' + request.namespace + ' leeway.dev/run-pods=true'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leeway-refuse-pods
  labels: {{- include "leeway.labels" . | nindent 4 }}
spec:
  policyName: leeway-refuse-pods
  validationActions: [Deny]
{{- end }}
