apiVersion: v2
name: leeway
description: Delivers Kubernetes objects to many clusters, under sandboxed Wasm policies
version: 0.2.0
appVersion: 0.2.0
# Discovery in one request, in the form that the hub reads, came with 1.30.
kubeVersion: ">=1.30.0-0"
