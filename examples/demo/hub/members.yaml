# `leeway join` writes these on a hub. They are here so that `leeway render` works without one.
apiVersion: cluster.kubernetes-fleet.io/v1beta1
kind: MemberCluster
metadata:
  name: east
  labels: {region: eu, env: production}
spec:
  identity: {kind: ServiceAccount, name: leeway-member-east, namespace: leeway-system}
---
apiVersion: cluster.kubernetes-fleet.io/v1beta1
kind: MemberCluster
metadata:
  name: west
  labels: {region: us, env: staging}
spec:
  identity: {kind: ServiceAccount, name: leeway-member-west, namespace: leeway-system}
