# What the demo's override makes of its application for the cluster `east`.
resources: [../../../../examples/demo/hub/shop.yaml]
patches:
  - target: {group: apps, version: v1, kind: Deployment, name: web}
    patch: |
      - {op: replace, path: /spec/template/spec/containers/0/image, value: "eu.registry.example.com/shop/web:1.0"}
      - {op: replace, path: /spec/replicas, value: 3}
