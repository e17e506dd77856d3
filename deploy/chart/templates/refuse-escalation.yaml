{{- /*
Asks of an envelope's or an override's author what RBAC would ask, since no API server sees those Roles and bindings
before an applier writes them with its own rights.

The variable `needs` lists the rights, each as "VERB GROUP RESOURCE NAME", and each validation asks the authorizer
about one. A question costs 350,000, of the 1,000,000 that an expression may cost and the 10,000,000 that a policy may.
So there is no loop, and several policies share the list. `needs` itself asks nothing, as a message may not.
*/}}
{{- define "leeway.escalation.common" }}
    - name: roleKind
      expression: "request.kind.kind.startsWith('Cluster') ? 'ClusterRole' : 'Role'"
    - name: bindingKind
      expression: variables.roleKind + 'Binding'
    - name: roles
      expression: "' rbac.authorization.k8s.io ' + variables.roleKind.lowerAscii() + 's '"
    - name: bindings
      expression: "' rbac.authorization.k8s.io ' + variables.bindingKind.lowerAscii() + 's '"
    # For what may grant rights in a way that is not looked into here.
    - name: everything
      expression: "['* rbac.authorization.k8s.io * ']"
    - name: grantingGroups
      expression: "'(?i)rbac[.]authorization[.]k8s[.]io|authorization[.]openshift[.]io|placement[.]kubernetes-fleet[.]io'"
{{- end }}

{{- define "leeway.escalation.envelopes" }}
    - name: keys
      expression: >-
        object.data.filter(key, string(object.data[key].?apiVersion.orValue('')).matches(variables.grantingGroups) &&
        (oldObject == null || !(key in oldObject.data) || oldObject.data[key] != object.data[key]))
    # A map has another order each time that it is read, and the policies must agree on the list that they share.
    - name: ranks
      expression: variables.keys.map(key, size(variables.keys.filter(other, other < key)))
    - name: changed
      expression: >-
        {{ until .most | toJson }}.filter(rank, rank < size(variables.keys))
        .map(rank, object.data[variables.keys[variables.ranks.indexOf(rank)]])
    - name: known
      expression: variables.changed.filter(it, it.apiVersion == 'rbac.authorization.k8s.io/v1' && has(it.kind))
    - name: changedRoles
      expression: variables.known.filter(it, it.kind == variables.roleKind)
    # A binding with half a roleRef would take the rest from a binding that the member has.
    - name: changedBindings
      expression: >-
        variables.known.filter(it, it.kind == variables.bindingKind &&
        it.?roleRef.?kind.orValue('') in ['Role', 'ClusterRole'] && it.?roleRef.?name.orValue('') != '')
    - name: hasPlainRules
      expression: >-
        variables.changedRoles.all(role, !has(role.aggregationRule) && type(role.?rules.orValue(null)) == list &&
        role.rules.all(rule, has(rule.apiGroups) && has(rule.resources) && has(rule.verbs) && !has(rule.nonResourceURLs) &&
        rule.all(field, type(rule[field]) == list && size(rule[field]) > 0 &&
        rule[field].all(word, word.matches('^[!-~]+$') || field == 'apiGroups' && word == ''))))
    - name: direct
      expression: >-
        (size(variables.keys) == size(variables.changedRoles) + size(variables.changedBindings) ? [] : variables.everything) +
        variables.changedBindings.map(it, 'bind rbac.authorization.k8s.io ' + it.roleRef.kind.lowerAscii() + 's ' + it.roleRef.name) +
        (size(variables.changedBindings) == 0 ? [] : ['create' + variables.bindings]) +
        (size(variables.changedRoles) == 0 ? [] : ['create' + variables.roles])
    - name: canListGranted
      expression: >-
        variables.hasPlainRules && size(variables.direct) + variables.changedRoles.map(role, role.rules.map(rule,
        size(rule.verbs) * size(rule.apiGroups) * size(rule.resources) * size(rule.?resourceNames.orValue(['']))).sum()).sum() <= {{ .most }}
    # Kubernetes 1.30 can flatten lists only by way of a text.
    - name: granted
      expression: >-
        !variables.canListGranted ? ['escalate' + variables.roles] :
        variables.changedRoles.map(role, role.rules.map(rule, rule.verbs.map(verb, rule.apiGroups.map(group,
        rule.resources.map(resource, rule.?resourceNames.orValue(['']).map(name, [verb, group, resource, name].join(' '))
        .join('\n')).join('\n')).join('\n')).join('\n')).join('\n')).join('\n').split('\n').filter(need, need != '')
    - name: needs
      expression: variables.direct + variables.granted
{{- end }}

{{- define "leeway.escalation.overrides" }}
    # Taking an override away changes its targets too.
    - name: specs
      expression: "[object, oldObject].filter(it, it != null).map(it, it.spec)"
    - name: selectors
      expression: variables.specs.map(spec, spec.?resourceSelectors.orValue(spec.?clusterResourceSelectors.orValue([])))
    - name: targets
      expression: >-
        variables.selectors[0] + variables.selectors[size(variables.selectors) - 1].filter(it, !(it in variables.selectors[0]))
    - name: targetedRoles
      expression: variables.targets.filter(it, it.group == 'rbac.authorization.k8s.io' && it.kind == variables.roleKind)
    - name: targetedBindings
      expression: variables.targets.filter(it, it.group == 'rbac.authorization.k8s.io' && it.kind == variables.bindingKind)
    - name: objects
      expression: >-
        variables.targetedRoles.map(it, variables.roles + it.?name.orValue('')) +
        variables.targetedBindings.map(it, variables.bindings + it.?name.orValue(''))
    - name: deletes
      expression: variables.specs.exists(spec, spec.policy.overrideRules.exists(rule, rule.?overrideType.orValue('') == 'Delete'))
    - name: patches
      expression: variables.specs.exists(spec, spec.policy.overrideRules.exists(rule, has(rule.jsonPatchOverrides)))
    - name: patchesGrants
      expression: >-
        variables.specs.exists(spec, spec.policy.overrideRules.exists(rule, rule.?jsonPatchOverrides.orValue([])
        .exists(it, it.path.matches('^/(rules|aggregationRule|roleRef|subjects)(/|$)'))))
    # An override of a Namespace reaches all that it holds.
    - name: isUnchecked
      expression: >-
        size(variables.targets.filter(it, it.group.matches(variables.grantingGroups))) != size(variables.objects) ||
        variables.patchesGrants && variables.targets.exists(it, it.group == '' && it.kind == 'Namespace')
    # The role that a binding names is not known here. A ClusterRole's labels can add its rules to another.
    - name: direct
      expression: >-
        (variables.isUnchecked ? variables.everything : []) +
        (variables.patchesGrants && size(variables.targetedBindings) > 0 ?
        ['bind rbac.authorization.k8s.io clusterroles ', 'bind' + variables.roles] : []) +
        (variables.patchesGrants || variables.patches && variables.roleKind == 'ClusterRole' ?
        variables.targetedRoles.map(it, 'escalate' + variables.roles + it.?name.orValue('')) : []) +
        (variables.patches ? variables.objects.map(it, 'patch' + it) : []) +
        (variables.deletes ? variables.objects.map(it, 'delete' + it) : [])
    - name: needs
      expression: variables.direct
{{- end }}

{{- /* With --reuse-values, a release of an earlier chart has no such value. */}}
{{- if and (eq .Values.role "hub") (ne (toString .Values.hub.refuseEscalation) "false") }}
{{- $policies := 3 }}
{{- $each := 24 }}
{{- $most := int (mul $policies $each) }}
{{- range $kinds := list "envelopes" "overrides" }}
{{- range $part := until $policies }}
{{- $name := printf "leeway-escalation-%s-%d" $kinds $part }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "leeway.labels" $ | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "leeway.labels" $ | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [placement.kubernetes-fleet.io]
        apiVersions: ["*"]
        resources: [resource{{ $kinds }}, clusterresource{{ $kinds }}]
        operations: [CREATE, UPDATE{{ if eq $kinds "overrides" }}, DELETE{{ end }}]
  matchConditions:
    {{- $content := ternary "data" "spec" (eq $kinds "envelopes") }}
    - name: content-changes
      expression: >-
        object == null || oldObject == null || object.{{ $content }} != oldObject.{{ $content }}
        {{- if eq $kinds "overrides" }} || object.metadata.?ownerReferences.orValue([]) != oldObject.metadata.?ownerReferences.orValue([])
    # Whoever gave an override its owner was asked for the rights to delete it.
    - name: author-is-not-the-garbage-collector
      expression: >-
        !(request.userInfo.username in ['system:serviceaccount:kube-system:generic-garbage-collector', 'system:kube-controller-manager'])
        {{- end }}
    - name: author-lacks-some-right
      expression: >-
        !authorizer.group('rbac.authorization.k8s.io').resource('*').namespace(request.?namespace.orValue('')).check('*').allowed()
  variables:
    {{- include "leeway.escalation.common" . }}
    {{- include (print "leeway.escalation." $kinds) (dict "most" $most) }}
    - name: scope
      expression: request.?namespace.orValue('')
    # The namespace controller has no right but to delete.
    - name: asked
      expression: >-
        object == null && variables.scope != '' && has(namespaceObject.metadata.deletionTimestamp) ? [] :
        variables.needs.map(need, need.split(' ', 4))
    - name: mayEscalate
      expression: >-
        authorizer.group('rbac.authorization.k8s.io').resource(variables.roleKind.lowerAscii() + 's')
        .namespace(variables.scope).check('escalate').allowed()
    - name: refusals
      expression: >-
        variables.asked.map(it, 'this changes Roles or bindings on members, which needs the right to ' + it[0] + ' ' + it[2] +
        (it[1] == '' ? '' : '.' + it[1]) + (it[3] == '' ? '' : ' ' + it[3]) +
        (variables.scope == '' ? '' : ' in the namespace ' + variables.scope) +
        '; ask an administrator for that right, or to make the change')
  validations:
    {{- if eq $part 0 }}
    - expression: size(variables.asked) <= {{ $most }}
      reason: Forbidden
      message: this changes too many Roles and bindings at once to check; split it
    {{- end }}
    {{- range $slot := until $each }}
    {{- $at := add (mul $part $each) $slot }}
    {{- $need := printf "variables.asked[%d]" $at }}
    - expression: >-
        size(variables.asked) <= {{ $at }} || (size(variables.direct) <= {{ $at }} && variables.mayEscalate) ||
        authorizer.group({{ $need }}[1]).resource({{ $need }}[2].split('/', 2)[0])
        .subresource(({{ $need }}[2].split('/', 2) + [''])[1])
        .namespace(variables.scope).name({{ $need }}[3]).check({{ $need }}[0]).allowed()
      reason: Forbidden
      messageExpression: variables.refusals[?{{ $at }}].orValue('')
    {{- end }}
{{- end }}
{{- end }}
{{- end }}
