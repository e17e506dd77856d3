{{- $isAgent := eq .Values.role "agent" }}
{{- if and $isAgent .Values.hub.shards }}{{ fail "hub.shards needs role=hub" }}{{ end }}
{{- if and (not $isAgent) .Values.agent.name }}{{ fail "agent.name needs role=agent" }}{{ end }}
{{- $signers := .Values.hub.trustedSigners | default dict }}
{{- $verifies := values $signers | compact }}
{{- if and $isAgent $verifies }}{{ fail "hub.trustedSigners needs role=hub" }}{{ end }}
{{- $annotations := .Values.podAnnotations | default dict | deepCopy }}
{{- if $verifies }}{{ $_ := set $annotations "leeway.dev/trusted-signers" (toJson $signers) }}{{ end }}
{{- range $shard := prepend .Values.hub.shards "" }}
{{- $name := list (include "leeway.name" $) $shard | compact | join "-" }}
{{- with $ }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "leeway.labels" . | nindent 4 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app.kubernetes.io/instance: {{ $name }}}
  template:
    metadata:
      labels: {{- include "leeway.labels" . | nindent 8 }}
        app.kubernetes.io/instance: {{ $name }}
      annotations: {{ toJson $annotations }}
    spec:
      serviceAccountName: {{ include "leeway.name" . }}
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      priorityClassName: {{ quote .Values.priorityClassName }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/instance: {{ $name }}}
      securityContext:
        runAsNonRoot: true
        {{- /* OpenShift gives each namespace its own range of users, and refuses any other. */}}
        {{- if not (.Capabilities.APIVersions.Has "security.openshift.io/v1") }}
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        {{- end }}
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: leeway
          image: {{ required "set image to one built from deploy/Dockerfile" .Values.image | quote }}
          args: {{- include "leeway.args" . | nindent 12 }}
            {{- if $verifies }}
            - --trusted-signers=/etc/leeway/signers/signers.json
            {{- end }}
            {{- if $shard }}
            - --shard={{ $shard }}
            {{- else if not $isAgent }}
            {{- range .Values.hub.reservedNamespaces }}
            - --reserve-namespace={{ . }}
            {{- end }}
            {{- range .Values.hub.skippedKinds }}
            - --skip-kind={{ . }}
            {{- end }}
            {{- with .Values.hub.moduleDir }}
            - --module-dir={{ . }}
            {{- end }}
            {{- end }}
          env:
            - {name: RUST_LOG, value: {{ quote .Values.logLevel }}}
            - {name: LEEWAY_CACHE_DIR, value: /var/cache/leeway/compiled}
            {{- range .Values.extraEnv }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - {name: metrics, containerPort: {{ .Values.metricsPort }}}
          # The bundled policies are compiled first, which is slow on a small share of a core.
          startupProbe:
            httpGet: {path: /healthz, port: metrics}
            periodSeconds: 2
            failureThreshold: 90
          readinessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
          # A process that cannot see the hub is unhealthy and recovers by itself, so a restart is the last resort.
          livenessProbe:
            httpGet: {path: /healthz, port: metrics}
            timeoutSeconds: 5
            failureThreshold: 60
          resources: {{ toJson .Values.resources }}
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/leeway}
            {{- if $isAgent }}
            - {name: hub, mountPath: /etc/leeway/hub, readOnly: true}
            {{- end }}
            {{- if $verifies }}
            - {name: signers, mountPath: /etc/leeway/signers, readOnly: true}
            {{- end }}
            {{- range .Values.extraVolumeMounts }}
            - {{ toJson . }}
            {{- end }}
      volumes:
        # Compiled policies are native code, so no other pod may write here.
        - name: cache
          emptyDir: {sizeLimit: 2Gi}
        {{- if $isAgent }}
        - name: hub
          secret: {secretName: {{ quote .Values.agent.hubKubeconfigSecret }}}
        {{- end }}
        {{- if $verifies }}
        # Not a ConfigMap, since the authors of configmap: modules can write those. A change also restarts the pods.
        - name: signers
          downwardAPI:
            items: [{path: signers.json, fieldRef: {fieldPath: "metadata.annotations['leeway.dev/trusted-signers']"}}]
        {{- end }}
        {{- range .Values.extraVolumes }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $name }}
  namespace: {{ .Release.Namespace }}
  labels: {{- include "leeway.labels" . | nindent 4 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/instance: {{ $name }}}
{{- end }}
{{- end }}
