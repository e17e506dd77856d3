apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ResourceOverride
metadata:
  name: web
  namespace: shop
spec:
  placement: {name: shop}
  resourceSelectors:
    - {group: apps, version: v1, kind: Deployment, name: web}
  policy:
    overrideRules:
      # Every cluster pulls from its own region.
      - clusterSelector: {clusterSelectorTerms: []}
        jsonPatchOverrides:
          - op: replace
            path: /spec/template/spec/containers/0/image
            value: ${MEMBER-CLUSTER-LABEL-KEY-region}.registry.example.com/shop/web:1.0
      - clusterSelector:
          clusterSelectorTerms:
            - labelSelector: {matchLabels: {env: production}}
        jsonPatchOverrides:
          - {op: replace, path: /spec/replicas, value: 3}
---
apiVersion: placement.kubernetes-fleet.io/v1beta1
kind: ClusterResourcePlacement
metadata:
  name: shop
spec:
  resourceSelectors:
    - {group: "", version: v1, kind: Namespace, name: shop}
  strategy:
    rollingUpdate: {maxUnavailable: 100%}
