{{- /*
What the CRDs cannot ask: about annotations, fields with no schema, other objects, or at too great a cost.

Each policy asks only about what a request changes, so that an object which was stored before it can still be labelled
and deleted. The hub checks all of this again, so a policy that cannot be evaluated lets the request pass.
*/}}
{{- define "leeway.policyHead" }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: leeway-{{ .name }}
  labels: {{- include "leeway.labels" .root | nindent 4 }}
spec:
  policyName: leeway-{{ .name }}
  validationActions: [Deny]
  {{- if .withPlacements }}
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
  {{- end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: leeway-{{ .name }}
  labels: {{- include "leeway.labels" .root | nindent 4 }}
spec:
  failurePolicy: Ignore
  {{- if .withPlacements }}
  paramKind: {apiVersion: placement.kubernetes-fleet.io/v1beta1, kind: ClusterResourcePlacement}
  {{- end }}
  matchConstraints:
    resourceRules:
      - apiGroups: [{{ .group | default "placement.kubernetes-fleet.io" }}]
        apiVersions: [{{ .version | default "v1beta1" }}]
        resources: [{{ .resources }}]
        operations: [CREATE, UPDATE]
  {{- if not .anyChange }}
  matchConditions:
    - {name: spec-changes, expression: oldObject == null || object.spec != oldObject.spec}
  {{- end }}
{{- end }}

{{- /* With --reuse-values, a release of an earlier chart has no such value. */}}
{{- if and (eq .Values.role "hub") (ne (toString .Values.hub.refuseInvalid) "false") }}
{{- $placements := "clusterresourceplacements, resourceplacements" }}
{{- $scopes := .Files.Get "files/scopes.yaml" | fromYaml }}

{{- include "leeway.policyHead" (dict "root" . "name" "placements" "resources" $placements) }}
  variables:
    - name: namespacedKinds
      expression: {{ toJson $scopes.namespaced | quote }}
    - name: clusterKinds
      expression: {{ toJson $scopes.cluster | quote }}
    - name: namespaced
      expression: object.spec.resourceSelectors.filter(it, it.kind in variables.namespacedKinds[?it.group].orValue([]))
    - name: clusterScoped
      expression: object.spec.resourceSelectors.filter(it, it.kind in variables.clusterKinds[?it.group].orValue([]))
    - name: affinity
      expression: object.spec.?policy.?affinity.?clusterAffinity.orValue({})
    - name: propertySelectors
      expression: >-
        variables.affinity.?requiredDuringSchedulingIgnoredDuringExecution.?clusterSelectorTerms.orValue([])
        .map(term, term.?propertySelector.?matchExpressions.orValue([]))
    - name: sortedBy
      expression: >-
        variables.affinity.?preferredDuringSchedulingIgnoredDuringExecution.orValue([])
        .map(it, it.preference.?propertySorter.?name.orValue(''))
  validations:
    - expression: >-
        object.kind == 'ResourcePlacement' || size(variables.namespaced) == 0 ||
        variables.clusterScoped.exists(it, it.kind == 'Namespace' && it.selectionScope == 'NamespaceWithResourceSelectors')
      messageExpression: >-
        'in resourceSelectors, ' + variables.namespaced[0].kind + ' is namespaced: select its Namespace, use
        selectionScope NamespaceWithResourceSelectors, or use a ResourcePlacement'
    - expression: object.kind != 'ResourcePlacement' || size(variables.clusterScoped) == 0
      messageExpression: >-
        'in resourceSelectors, ' + variables.clusterScoped[0].kind + ' is cluster-scoped, so a ResourcePlacement cannot select it'
    - expression: >-
        object.spec.statusReportingScope != 'NamespaceAccessible' ||
        variables.clusterScoped.all(it, it.kind != 'Namespace' || it.?name.orValue('') != '')
      message: statusReportingScope NamespaceAccessible needs one Namespace selector, with a name
    - expression: >-
        (variables.propertySelectors.map(expressions, expressions.map(it, it.name)) + [variables.sortedBy]).all(names,
        names.all(name, !name.startsWith('resources.kubernetes-fleet.io/') || name.matches('^[^/]*/(total|allocatable|available)-')))
      message: a property must go on with total-, allocatable- or available- after resources.kubernetes-fleet.io/
    # Takes one as a lower bound and the other as an upper. Every pair comes in both orders.
    - expression: >-
        !variables.propertySelectors.exists(expressions, expressions.exists(one, expressions.exists(other,
        one.name == other.name && [quantity(one.values[0]).compareTo(quantity(other.values[0]))].exists(order,
        one.operator == 'Eq' && other.operator == 'Ne' ? order == 0 :
        one.operator in ['Gt', 'Ge', 'Eq'] && other.operator in ['Lt', 'Le', 'Eq'] &&
        (order > 0 || order == 0 && (one.operator == 'Gt' || other.operator == 'Lt'))))))
      message: in a propertySelector, the expressions on one property contradict each other, so no cluster can meet them

{{- include "leeway.policyHead" (dict "root" . "name" "annotations" "resources" $placements "anyChange" true) }}
  variables:
    - name: given
      expression: object.metadata.?annotations.orValue({})
    - name: changed
      expression: >-
        variables.given.filter(key, oldObject == null || oldObject.metadata.?annotations[?key] != variables.given[?key])
  validations:
    {{- $flag := list "^(true|false)$" "\"true\" or \"false\"" }}
    {{- $revision := list "^[+]?0*[1-9][0-9]{0,17}$" "a revision's number" }}
    {{- $part := "[0-9]+([.][0-9]+)?[hms]" }}
    {{- $duration := list (printf "^(%s)*([0-9]*[1-9][0-9]*([.][0-9]+)?|0+[.]0*[1-9][0-9]*)[hms](%s)*$" $part $part) "a duration such as 15m or 1h30m" }}
    {{- $name := list "." "a strategy's name" }}
    {{- range $key, $form := dict "paused" $flag "auto-rollback" $flag "rollback-to" $revision "retry" $revision "progress-deadline" $duration "staged-strategy" $name }}
    - expression: >-
        !('leeway.dev/{{ $key }}' in variables.changed) || variables.given['leeway.dev/{{ $key }}'].trim().matches('{{ first $form }}')
      message: the annotation leeway.dev/{{ $key }} takes {{ last $form }}
    {{- end }}

{{- include "leeway.policyHead" (dict "root" . "name" "overrides" "resources" "clusterresourceoverrides, resourceoverrides") }}
  validations:
    - expression: >-
        object.spec.policy.overrideRules.all(rule, rule.?jsonPatchOverrides.orValue([]).all(it,
        it.op != 'remove' || !has(it.value) || it.value == null))
      message: in jsonPatchOverrides, remove takes no value

{{- include "leeway.policyHead" (dict "root" . "name" "wasm-policies" "resources" "wasmpolicies" "group" "leeway.dev" "version" "v1alpha1") }}
  validations:
    {{- $builtins := list "autoscaler" "break-glass" "cel" "fleet" "ignore-fields" "images" "merge" "ocm" "safe-takeover" "two-way" }}
    - expression: >-
        !object.spec.module.startsWith('builtin:') || {{ toJson $builtins }}.exists(name, object.spec.module == 'builtin:' + name)
      messageExpression: >-
        'there is no ' + object.spec.module + '; there are {{ join ", " $builtins }}'

{{- include "leeway.policyHead" (dict "root" . "name" "evictions" "resources" "clusterresourceplacementevictions" "withPlacements" true) }}
  validations:
    - expression: params.metadata.name != object.spec.placementName || params.spec.?policy.?placementType.orValue('') != 'PickFixed'
      message: its placement is PickFixed; take the cluster out of clusterNames instead
    - expression: params.metadata.name != object.spec.placementName || !has(params.metadata.deletionTimestamp)
      message: its placement is being deleted, and so leaves every cluster already

{{- include "leeway.policyHead" (dict "root" . "name" "disruption-budgets" "resources" "clusterresourceplacementdisruptionbudgets" "withPlacements" true) }}
  validations:
    - expression: >-
        params.metadata.name != object.metadata.name || params.spec.?policy.?placementType.orValue('PickAll') != 'PickAll' ||
        object.spec.?maxUnavailable.orValue(null) == null && type(object.spec.?minAvailable.orValue(null)) != string
      message: its placement is PickAll, which has no number of clusters to count from; give minAvailable as a number
{{- end }}
